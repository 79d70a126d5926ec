"""Compare models for a whole data set, and groups of people with one another."""

from collections.abc import Mapping

import numpy as np
from scipy import stats

from bayesdesign.designs.schedule import Lists, Schedule
from bayesdesign.goals import intervals, statistics
from bayesdesign.goals.scorer import Cohort, Need
from bayesdesign.goals.selection import best_models
from bayesdesign.inference.fits import Fits
from bayesdesign.inference.group import INCONCLUSIVE, model_probabilities, random_effects
from bayesdesign.model.draws import seed_for
from bayesdesign.model.trials import Array
from bayesdesign.planning.context import Context, Document
from bayesdesign.planning.dataset import Dataset
from bayesdesign.planning.pipeline import gather, work
from bayesdesign.planning.study import Study
from bayesdesign.spec.designs import Measurement
from bayesdesign.spec.goals import ModelSelection

FALSE_WINNER_PEOPLE = 8000  # over all the simulated studies behind a false-winner rate


def select_for_group(study: Study, dataset: Dataset, fits: Mapping[str, Fits], context: Context) -> Document:
    """The group's model, by the rule of the scenario's first model-selection goal or else the default one."""
    goals = (goal for goal in study.scenario.goals.values() if goal.type == "model_selection")
    spec = next(goals, ModelSelection(type="model_selection"))
    names = [name for name in fits if name in (spec.models or fits)]
    evidence = np.column_stack([fits[name].log_evidence for name in names])
    included = np.isfinite(evidence).all(axis=1)
    effects = random_effects(evidence[None], included[None])
    probability = model_probabilities(evidence[None], included[None], spec.rule)[0]
    best_for = best_models(evidence[included]).sum(axis=0)
    models = {
        name: {
            "best_for": int(best_for[k]),
            "summed_log_evidence": float(evidence[included, k].sum()),
            "alpha": float(effects.alpha[0, k]),
            "frequency": float(effects.alpha[0, k] / effects.alpha.sum()),
            "exceedance": float(effects.exceedance[0, k]),
            "protected_exceedance": float(effects.protected[0, k]),
            "probability": float(probability[k]),
        }
        for k, name in enumerate(names)
    }
    return {
        "rule": spec.rule,
        "threshold": spec.threshold,
        "people": int(included.sum()),
        "left_out": [person for person, kept in zip(dataset.people, included) if not kept],
        "winner": names[probability.argmax()] if probability.max() > spec.threshold else INCONCLUSIVE,
        "omnibus_risk": float(effects.omnibus_risk[0]),
        "models": models,
        "false_winner_rate": _false_winner_rate(study, dataset, names, spec, max(int(included.sum()), 1), context),
    }


def _schedule_of(study: Study, dataset: Dataset) -> tuple[Schedule, str] | None:
    """Choice data lack the outcomes of the options not chosen, so they need a design that says what those were."""
    if not dataset.task.options:
        return Lists(dataset.task, dataset.trials), "these people's own trials"
    found = [(study.schedule(design), f"the design {name}") for name, design in study.scenario.designs.items()]
    found = [each for each in found if each[0].task == dataset.task]
    return min(found, key=lambda each: abs(each[0].length - dataset.trials.type.shape[1]), default=None)


def _false_winner_rate(
    study: Study, dataset: Dataset, names: list[str], spec: ModelSelection, people: int, context: Context
) -> Document | None:
    """How often a study like this one names a winner when the models are equally common. Its fits are by likelihood."""
    if (found := _schedule_of(study, dataset)) is None:
        return None
    analysis = study.scenario.analysis.by_point("mle")
    measurement = Measurement(missed=study.measurement.missed if dataset.task.options else 0)
    study, seed = study.changed(analysis=analysis, measurement=measurement), study.scenario.seed
    studies = int(np.clip(FALSE_WINNER_PEOPLE // people, 20, 400))
    owner = np.random.default_rng(seed_for(seed, "owners")).integers(len(names), size=studies * people)
    needs = [
        Need(Cohort(name, study.models[name]), max(int((owner == k).sum()), 1), tuple(names))
        for k, name in enumerate(names)
    ]
    with context.progress.task("Simulating the false-winner rate", work(needs)) as advance:
        samples = gather(study, found[0], needs, seed_for(seed, "false winners"), context.workers, advance)
    table = np.empty((studies, people, len(names)))
    for k, need in enumerate(needs):
        columns = [samples[need.cohort].fits[name].log_evidence for name in names]
        table.reshape(-1, len(names))[owner == k] = np.column_stack(columns)[: (owner == k).sum()]
    named = model_probabilities(table, np.isfinite(table.sum(axis=2)), spec.rule).max(axis=1) > spec.threshold
    return intervals.share(named) | {"simulated_on": found[1], "evidence": analysis.evidence}


def _mean(estimates: Array, separate: bool) -> Document | float | None:
    """Pooled estimates are drawn towards one another, so a t interval of their mean would be too narrow."""
    if separate and len(estimates) > 1:
        return intervals.mean(estimates)
    return float(estimates.mean()) if len(estimates) else None


def compare_groups(study: Study, dataset: Dataset, fits: Mapping[str, Fits]) -> list[Document]:
    """Each estimate's mean by group, with Welch's test for two groups whose people were fitted separately."""
    groups = dataset.groups or ("everyone",) * len(dataset.people)
    members = {group: np.array(groups) == group for group in dict.fromkeys(groups)}
    rows: list[Document] = []
    separate = study.scenario.analysis.pooling == "none"
    for model, each in fits.items():
        for name in each.estimated:
            column = each.estimates[:, each.names.index(name)]
            masks = {group: mask & each.ok & np.isfinite(column) for group, mask in members.items()}
            means = {group: _mean(column[mask], separate) for group, mask in masks.items()}
            rows.append({"model": model, "parameter": name, "means": means})
            if len(masks) == 2 and separate:
                (t,), (df,) = statistics.welch(column[None], column[None], *(mask[None] for mask in masks.values()))
                rows[-1] |= {"t": float(t), "df": float(df), "p": float(2 * stats.t.sf(abs(t), df))}
    return rows
