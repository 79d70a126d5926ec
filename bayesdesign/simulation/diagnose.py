"""What `check` finds out about a model on a design: whether its parts agree, and what the design cannot identify."""

import numpy as np

from bayesdesign.designs.schedule import Schedule
from bayesdesign.engine.compiled import compile_model
from bayesdesign.engine.programs import pack
from bayesdesign.model.model import Model
from bayesdesign.model.trials import Array, Trials
from bayesdesign.scoring import intervals
from bayesdesign.scoring.scorer import Cohort, Need
from bayesdesign.simulation.context import Document
from bayesdesign.simulation.fairness import paid_alone
from bayesdesign.simulation.pipeline import Pipeline
from bayesdesign.simulation.setup import Setup
from bayesdesign.spec.models import Analysis

PEOPLE = 200
NOISE = 4.5  # standard errors that a true agreement exceeds about once in 150,000 checks


def diagnose(setup: Setup, name: str, schedule: Schedule) -> Document:
    """Simulate a few people from a model, and fit it back by maximum likelihood."""
    setup = setup.on(schedule.task)
    model, task = setup.models[name], schedule.task
    compiled, people = compile_model(model, task), int(np.clip(400_000 // schedule.length, 30, PEOPLE))
    pipeline = Pipeline.of(setup.changed(analysis=Analysis()), schedule, Need(Cohort(name, model), people, (name,)), 0)
    truth, trials, diverged = pipeline.simulate(0, people)
    fits = pipeline.analyse(0, truth, trials, diverged).fits[name]
    ok = fits.ok & ~diverged
    found: Document = {"people": people, "diverged": int(diverged.sum()), "analysed": int(ok.sum())}
    found |= {"free": list(model.free), "pays_alone": paid_alone(setup, name, task)}
    if ok.sum() < 4:
        return found | {"agrees": None, "unidentified": [], "outside_fitting": [], "recovery": {}}
    truth, trials, fits = truth[ok], trials[ok], fits[ok]
    fields = pack(trials, task.options)
    expected = compiled.expected(truth, fields)[
        np.arange(len(truth))[:, None], trials.type, :, np.arange(schedule.length)
    ]
    surprise = np.where(
        trials.scored, compiled.pointwise.run(truth, fields)[1][:, 0] - _entropy_term(model, truth, expected), 0
    )
    total = intervals.mean(surprise.sum(axis=1)[np.isfinite(surprise).all(axis=1)])
    outside = [
        each for each, sampled, fitted in zip(model.names, model.sampling.marginals, model.fitting)
        if sampled.quantile(0.01) < fitted.lower or sampled.quantile(0.99) > fitted.upper
    ]  # fmt: skip
    columns = {each: model.names.index(each) for each in model.free}
    return found | {
        "agrees": None
        if total["value"] is None
        else bool(abs(total["value"]) <= NOISE * total["standard_error"] + 1e-6),
        "outside_fitting": outside,
        "unidentified": _unidentified(model, schedule, truth[:20], trials[:20]),
        "recovery": {each: intervals.correlation(truth[:, j], fits.estimates[:, j]) for each, j in columns.items()},
    }


@np.errstate(all="ignore")
def _entropy_term(model: Model, truth: Array, expected: Array) -> Array:
    """The log-likelihood that each trial has on average if the simulator draws from the likelihood's distribution."""
    if model.response == "softmax":
        return np.where(expected > 0, expected * np.log(expected), 0).sum(axis=2)
    return -0.5 - np.log(truth[:, [model.names.index("sd")]] * np.sqrt(2 * np.pi))


def _unidentified(model: Model, schedule: Schedule, truth: Array, trials: Trials) -> list[str]:
    """The free parameters whose effect on the scored predictions is nil, or is matched by others', in nearly everyone.

    It is judged at values inside the fitting priors, so that a special true value such as w0 = 0 hides nothing.
    """
    names = [name for name in model.free if name != "sd" or model.response != "gaussian"]
    compiled, fields = compile_model(model, schedule.task), pack(trials, schedule.task.options)
    random, lost = np.random.default_rng(0), np.zeros(len(names))
    for person in range(len(truth)):
        point = np.array([prior.quantile(random.uniform(0.35, 0.65)) for prior in model.fitting])
        steps = np.zeros((len(names), len(point)))
        for row, name in enumerate(names):
            steps[row, model.names.index(name)] = 1e-5 * np.diff(model.free[name].quantile(np.array([0.25, 0.75])))[0]
        expected = compiled.expected(np.vstack([point + steps, point - steps]), fields, np.full(2 * len(names), person))
        scored = np.flatnonzero(trials.scored[person])
        effects = np.moveaxis(expected[:, trials.type[person, scored], :, scored], 1, 0).reshape(2, len(names), -1)
        jacobian = np.nan_to_num((effects[0] - effects[1]).T / 2e-5, posinf=0, neginf=0)
        for j in range(len(names)):
            others = np.delete(jacobian, j, axis=1)
            alone = jacobian[:, j] - others @ np.linalg.lstsq(others, jacobian[:, j], rcond=1e-9)[0]
            lost[j] += np.linalg.norm(alone) <= 1e-6 * max(float(np.linalg.norm(jacobian)), 1e-3)
    return [name for name, count in zip(names, lost) if count >= 0.9 * len(truth)]
