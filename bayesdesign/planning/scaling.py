"""Put a design's trial lists on the scale that the models meet."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from bayesdesign.designs.schedule import Lists
from bayesdesign.engine.compiled import compile_model
from bayesdesign.engine.programs import pack
from bayesdesign.errors import under
from bayesdesign.model.model import Model
from bayesdesign.model.scale import Scale, outcome_unit
from bayesdesign.model.trials import Array, Task, Trials
from bayesdesign.spec.scenario import Scenario


def declared_outcomes(scenario: Scenario) -> Scale | None:
    """The scenario's ``data.outcome_range``."""
    return Scale(*scenario.data.outcome_range) if scenario.data and scenario.data.outcome_range else None


def declared_responses(scenario: Scenario) -> Scale | None:
    """The scenario's ``data.response_range``."""
    return Scale(*scenario.data.response_range) if scenario.data and scenario.data.response_range else None


def typical_predictions(model: Model, task: Task, trials: Trials) -> Array:
    """People x trials: the signal, or the first option's value, at the middle of the fitting priors."""
    middle = np.tile([prior.quantile(0.5) for prior in model.fitting], (len(trials), 1))
    return compile_model(model, task).latents.run(middle, pack(trials, task.options))[1][:, 1]


def written_for_points(models: Mapping[str, Model], task: Task) -> bool:
    """Whether some model starts from a value beyond 1, which shows that it expects the outcomes as they are."""
    first = np.zeros((1, 1), np.int64)
    trials = Trials.planned(first, np.zeros((1, 1)), True, first)
    for name, model in models.items():
        with under("models", name):
            if model.suits(task) and abs(typical_predictions(model, task, trials)[0, 0]) > 1:
                return True
    return False


def scaled_lists(given: Lists, scenario: Scenario, models: Mapping[str, Model]) -> Lists:
    """The lists with their outcomes divided by their unit, or mapped from a declared range."""
    outcomes = given.lists.taught()
    every = np.concatenate(outcomes)
    in_points = bool(abs(every).max(initial=0) > 1)
    if np.isin(every, (0, 1)).all() or (scenario.scale == "as_written" and not in_points):
        return given
    if declared := declared_outcomes(scenario):
        in_same_units = in_points or max(abs(declared.zero), abs(declared.one)) <= 1
        scale = declared if in_same_units else Scale()
    else:
        scale = Scale() if written_for_points(models, given.task) else Scale(0, outcome_unit(outcomes))
    task = replace(given.task, losses=bool((scale.to_model(every) < 0).any()))
    return Lists(task, scale.applied(given.lists), scale)
