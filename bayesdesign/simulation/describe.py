"""What a design looks like when it is run: its stages, a sample sequence, and the models' mean responses."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from bayesdesign.designs.design import Design
from bayesdesign.designs.limits import longest_runs
from bayesdesign.designs.schedule import Lists, Schedule, measured
from bayesdesign.engine.compiled import compile_model
from bayesdesign.engine.workers import Workers
from bayesdesign.errors import InputError
from bayesdesign.model.draws import Draws, seed_for
from bayesdesign.model.model import Model
from bayesdesign.model.trials import Array, Trials
from bayesdesign.scoring.scorer import Need, Scorer, rounded
from bayesdesign.simulation.context import Document
from bayesdesign.simulation.pipeline import Pipeline
from bayesdesign.simulation.setup import Setup
from bayesdesign.spec.models import Analysis

DESCRIBED_TRIALS = 400_000  # over all the sequences that a description averages
CURVE_PEOPLE = 48
CURVE_POINTS = 300
CURVE_TYPES = 12


def sample_of(setup: Setup, schedule: Schedule, trials: int = DESCRIBED_TRIALS) -> Trials:
    """Sequences as they would be measured, about this many trials in all."""
    people = int(np.clip(trials // schedule.length, 8, 4000))
    return measured(schedule, setup.measurement, Draws(seed_for(setup.scenario.seed, "describe"), 0, people))


def require_scored(setup: Setup, schedule: Schedule) -> None:
    """Refuse a design that would give no data."""
    if not sample_of(setup, schedule, 20_000).scored.any():
        remedy = "Add trials without an outcome or probes, or change `measurement`."
        raise InputError("no trial is scored, so nothing could be fitted.", remedy)


def _spread(values: Array) -> Document:
    return {"mean": float(values.mean()), "min": int(values.min()), "max": int(values.max())}


def _ends(low: float, high: float) -> list[float | None]:
    return [end if math.isfinite(end) else None for end in (low, high)]


def settled(model: Model) -> Document:
    """A model's fitting priors and bounds as they are used, and its parameters' ranges. None is an open end."""
    return {
        "ranges": {name: _ends(*ends) for name, ends in model.domains.items()},
        "fitting": {name: prior.document() for name, prior in zip(model.names, model.fitting)},
        "bounds": {name: _ends(prior.lower, prior.upper) for name, prior in model.free.items()},
    }


def _truth_ranges(setup: Setup) -> Document:
    found: Document = {}
    for name, truth in setup.scenario.robustness.items():
        generators = replace(setup, truth=truth).generators
        found[name] = {model: settled(generators[model])["ranges"] for model in truth.models}
    return found


def _lists(schedule: Lists) -> Document:
    """What the lists hold, from the one with the fewest of each kind of trial to the one with the most."""
    trials, types = schedule.lists, {}
    for k, label in enumerate(schedule.task.labels):
        own = trials.type == k
        types[label] = {"trials": _spread(own.sum(axis=1)), "probes": _spread((own & ~trials.learns).sum(axis=1))}
        if not schedule.task.options:
            types[label]["reinforced"] = _spread((own & trials.learns & (trials.outcome != 0)).sum(axis=1))
    outcomes = schedule.scale.to_file(trials.outcome[trials.learns].astype(float))
    return {
        "count": len(trials),
        "trials": _spread((trials.type >= 0).sum(axis=1)),
        "types": types,
        "outcomes": [float(outcomes.min()), float(outcomes.max())] if outcomes.size else None,
        "scale": [schedule.scale.zero, schedule.scale.one],
    }


def _sample_outcomes(first: Trials, options: int) -> Array:
    """Whether each trial is reinforced, or which option pays most. It is -1 on a probe, and where options tie."""
    if not options:
        return np.where(first.learns, first.outcome != 0, -1)
    alone = (first.outcome == first.outcome.max(axis=1, keepdims=True)).sum(axis=1) == 1
    return np.where(first.learns & alone, first.outcome.argmax(axis=1), -1)


def describe(setup: Setup, design: Design, schedule: Schedule) -> Document:
    """Means over many drawn sequences. In a choice task, ``p_us`` is how often option 0 is rewarded."""
    setup = setup.on(schedule.task)
    task, trials = schedule.task, sample_of(setup, schedule)
    outcome = trials.outcome[..., 0] > 0 if task.options else trials.outcome
    shown = trials.type >= 0
    cell = (trials.stage * len(task.types) + trials.type)[shown]

    def table(counted: Array) -> Array:
        size = (trials.stage.max() + 1) * len(task.types)
        return np.bincount(cell, counted[shown], size).reshape(-1, len(task.types)) / len(trials)

    counts, taught, scored = table(shown), table(trials.learns), table(trials.scored)
    reinforced = table(trials.learns & (outcome != 0))
    stages = [
        {
            "trials": float(counts[s].sum()),
            "p_cs": {label: float(n / counts[s].sum()) for label, n in zip(task.labels, counts[s]) if n},
            "p_us": {label: float(r / n) for label, r, n in zip(task.labels, reinforced[s], taught[s]) if n},
            "scored": dict(zip(task.cue_names, (scored[s] @ task.presence).tolist())),
        }
        for s in range(len(counts))
        if counts[s].any()
    ]
    first = schedule.draw(Draws(seed_for(setup.scenario.seed, "describe"), 0, 1))[0]
    outcomes = _sample_outcomes(first, task.options)
    return {
        "design": design.document(),
        "options": task.options,
        "types": task.labels,
        "trials": schedule.length // task.steps,
        "sequences": len(trials),
        "scored_trials": _spread(trials.scored.sum(axis=1)),
        "outcomes": None if task.options else _spread((trials.learns & (outcome != 0)).sum(axis=1)),
        "longest_run": int(longest_runs(trials.type).max()),
        "unseen_cues": [cue for cue, n in zip(task.cue_names, counts.sum(axis=0) @ task.presence) if not n],
        "stages": stages,
        "lists": _lists(schedule) if isinstance(schedule, Lists) else None,
        "losses": task.losses,
        "models": {name: settled(model) for name, model in setup.models.items()},
        "truth_ranges": _truth_ranges(setup),
        "_samples": {
            "type": first.type[first.type >= 0].tolist(),
            "outcome": outcomes[first.type >= 0].astype(int).tolist(),
        },
    }


def _pictured(scorers: dict[str, Scorer]) -> dict[str, Need]:
    """Each true model's first population, with every model that any goal fits to its data."""
    first: dict[str, Need] = {}
    for need in (need for scorer in scorers.values() for need in scorer.needs(False)):
        if not need.cohort.by_likelihood:  # those only calibrate the evidence
            known = first.get(need.cohort.name, need)
            fitted = tuple(dict.fromkeys(known.fitted + need.fitted))
            first[need.cohort.name] = Need(known.cohort, CURVE_PEOPLE, fitted)
    return first


def mean_responses(setup: Setup, schedule: Schedule, scorers: dict[str, Scorer], workers: Workers) -> Document:
    """True model -> the truth's and each fitted model's mean response to every trial type on every trial.

    In a choice task it is the probability of option 0. Fits are by maximum likelihood, whatever the method.
    """
    setup, first = setup.on(schedule.task), _pictured(scorers)
    task, by_likelihood = schedule.task, setup.changed(analysis=Analysis())
    kept = np.unique(np.linspace(0, schedule.length - 1, CURVE_POINTS).round().astype(int))
    pipelines = [
        Pipeline.of(by_likelihood, schedule, n, seed_for(setup.scenario.seed, "curves"), True) for n in first.values()
    ]
    people = int(np.clip(20_000_000 // (schedule.length * len(task.types) * (task.options or 1)), 2, CURVE_PEOPLE))
    curves = {}
    for need, pipeline, sample in zip(
        first.values(), pipelines, workers.map(partial(run, 0, people) for run in pipelines)
    ):
        trials = pipeline.simulate(0, people)[1]
        ok = np.flatnonzero(np.all([fits.ok for fits in sample.fits.values()], axis=0))
        if not len(ok):
            continue
        sources = [
            (need.cohort.generator, sample.truth),
            *((setup.models[m], f.estimates) for m, f in sample.fits.items()),
        ]
        means = [
            compile_model(model, task).expected(values[ok], trials[ok])[:, :CURVE_TYPES, 0, kept].mean(axis=0)
            for model, values in sources
        ]
        true, *fitted = [dict(zip(task.labels, map(rounded, mean))) for mean in means]
        curves[need.cohort.name] = {"true": true, "fitted": dict(zip(sample.fits, fitted))}
    left_out = [name for name in first if name not in curves]
    return {"trial": (kept + 1).tolist(), "people": people, "models": curves, "left_out": left_out}
