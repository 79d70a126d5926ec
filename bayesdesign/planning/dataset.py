"""Real people's trials, and putting them on the scale that the models' priors assume."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from bayesdesign.designs.schedule import check_measurement, scoreable
from bayesdesign.engine.compiled import compile_model
from bayesdesign.engine.programs import pack
from bayesdesign.errors import InputError, under
from bayesdesign.model.model import Model
from bayesdesign.model.trials import Array, Task, Trials
from bayesdesign.planning.study import Study
from bayesdesign.spec.data import Data

Range = tuple[float, float]
UNIT = (0.0, 1.0)


@dataclass(frozen=True)
class Dataset:
    """``reading`` says in words how the files were read. The ranges are the files' values that count as 0 and 1."""

    task: Task
    trials: Trials
    people: tuple[str, ...]
    groups: tuple[str, ...] | None
    reading: list[str]
    outcome_range: Range = UNIT
    response_range: Range = UNIT


def prepared(dataset: Dataset, study: Study) -> Dataset:
    """The data as they are fitted: scored as the scenario says, and rescaled where the priors could not reach them."""
    spec, trials, reading = study.scenario.data or Data(), dataset.trials, list(dataset.reading)
    for name, model in study.models.items():
        with under("models", name):
            compile_model(model, dataset.task)
    check_measurement(dataset.task, study.measurement)
    taught = trials.outcome[trials.learns]
    outcomes = spec.outcome_range or _outcome_range(taught, dataset, study.models)
    outcome = np.where(trials.learns, (trials.outcome - outcomes[0]) / (outcomes[1] - outcomes[0]), 0)
    scored = scoreable(replace(trials, outcome=outcome), study.measurement)
    if not scored.any():
        raise InputError("no trial in the data is scored.", "Check the response column, data.missed and measurement.")
    if (scored != trials.scored).any():
        reading.append(f"Responses on {(scored != trials.scored).sum()} reinforced trials are not scored.")
    responses = UNIT if dataset.task.options else spec.response_range or _response_range(trials.response[scored], study)
    if not taught.any():
        reading.append("No outcome is ever given, so these data say little about learning.")
    else:
        reading.append(f"Outcomes run from {taught.min():g} to {taught.max():g}.")
    if outcomes != UNIT:
        reading.append(
            f"Outcomes are rescaled so that {outcomes[0]:g} is 0 and {outcomes[1]:g} is 1. Parameters, predictions and "
            "errors are on that scale. `data.outcome_range: [0, 1]` would leave them as they are."
        )
    if responses != UNIT:
        reading.append(
            f"Responses are rescaled so that {responses[0]:g} is 0 and {responses[1]:g} is 1. The intercept, slope and "
            "sd are on that scale, and log-likelihoods on the file's."
        )
    response = (trials.response - responses[0]) / (responses[1] - responses[0])
    trials = replace(trials, outcome=outcome, response=response, scored=scored)
    return replace(dataset, trials=trials, reading=reading, outcome_range=outcomes, response_range=responses)


def _outcome_range(outcomes: Array, dataset: Dataset, models: Mapping[str, Model]) -> Range:
    """In conditioning 0 stays 0, since it means that there is no outcome."""
    low, high = min(float(outcomes.min(initial=0)), 0.0), float(outcomes.max(initial=0))
    if np.array_equal(np.unique(outcomes), [1, 2]):
        remedy = "Say what they mean under data.codes.outcome, as in {1: 0, 2: 1}, or set data.outcome_range."
        raise InputError("the outcomes are all 1 or 2, which could be codes or amounts.", remedy, ["data"])
    if low == high or (low == 0 and 0.25 < high <= 1) or any(_starts_off_scale(m, dataset) for m in models.values()):
        return UNIT
    return (low, high) if dataset.task.options else (0.0, max(high, -low))


def _starts_off_scale(model: Model, dataset: Dataset) -> bool:
    """Whether a model's first prediction shows that it was written for the outcomes as they are."""
    typical = np.array([[prior.quantile(0.5) for prior in model.fitting]])
    records = compile_model(model, dataset.task).latents.run(typical, pack(dataset.trials[:1], dataset.task.options))[1]
    return bool(abs(records[0, 1, 0]) > 1)


def _response_range(responses: Array, study: Study) -> Range:
    """0 to 1, unless some model's bounds could not hold responses of this size."""
    low, high = np.quantile(responses, [0.02, 0.98])
    for model in study.models.values():
        intercept, slope, sd = (model.fitting[model.names.index(name)] for name in ("intercept", "slope", "sd"))
        too_wide = (not slope.fixed and high - low > slope.upper - slope.lower) or responses.std() > sd.upper > sd.lower
        too_far = not intercept.fixed and not intercept.lower <= (low + high) / 2 <= intercept.upper
        if np.ptp(responses) and (too_wide or too_far or (not sd.fixed and responses.std() < 10 * sd.lower)):
            return float(responses.min()), float(responses.max())
    return UNIT
