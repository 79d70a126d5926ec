"""Estimate everyone's parameters under one model, separately or together."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from bayesdesign.analysis.design_matrix import DesignMatrix
from bayesdesign.fitting import pooling
from bayesdesign.fitting.dataset import Dataset
from bayesdesign.inference.estimators import fitter_for
from bayesdesign.inference.fits import Fits
from bayesdesign.inference.nuts import NutsFitter
from bayesdesign.inference.posterior import Posterior
from bayesdesign.model.draws import Draws, seed_for
from bayesdesign.model.model import Model
from bayesdesign.model.trials import Array, Task, Trials
from bayesdesign.simulation.context import RunContext
from bayesdesign.simulation.pipeline import job_size, spans
from bayesdesign.simulation.setup import StudySetup
from bayesdesign.spec.models import Analysis

T = TypeVar("T")


def fit_model(setup: StudySetup, name: str, dataset: Dataset, design: DesignMatrix, context: RunContext) -> Posterior:
    """Everyone's posterior under the scenario's analysis."""
    analysis, model, seed = setup.scenario.analysis, setup.models[name], seed_for(setup.scenario.seed, "fit", name)
    if analysis.pooling == "none":
        return fit_separately(setup, name, dataset, context)
    pooling.require_poolable(model, dataset)
    if analysis.pools_by_likelihood:
        separate = fit_separately(setup, name, dataset, context).fits
        return pooling.pooled_posterior(model, dataset, design, separate, seed)
    fitter = NutsFitter.of(model, dataset.task, analysis)
    trials, fields = dataset.trials, fitter.layout.pack(dataset.trials)
    with context.progress.task(f"Fitting {name}", len(dataset.people)):
        return fitter.together(trials, fields, dataset.people, design.rows, seed, context.workers.local)


def fit_separately(setup: StudySetup, name: str, dataset: Dataset, context: RunContext) -> Posterior:
    """Everyone's posterior from their own data alone."""
    analysis, seed = setup.scenario.analysis, seed_for(setup.scenario.seed, "fit", name)
    fitter, trials = fitter_for(setup.models[name], dataset.task, analysis), dataset.trials
    fields = fitter.layout.pack(trials)
    return Posterior.join(_in_batches(fitter.posterior, trials, fields, analysis, seed, context, f"Fitting {name}"))


def point_fits(
    model: Model, task: Task, trials: Trials, analysis: Analysis, context: RunContext, label: str, quick: bool = False
) -> Fits:
    """Estimates from any trials, for a check. The label names the work while it runs."""
    fitter = fitter_for(model, task, analysis, quick)
    return Fits.join(_in_batches(fitter, trials, fitter.layout.pack(trials), analysis, 0, context, label))


def _in_batches(
    fit: Callable[..., T], trials: Trials, fields: Array, analysis: Analysis, seed: int, context: RunContext, label: str
) -> list[T]:
    people, parts = len(trials), []
    batches = spans(people, job_size(analysis, people, fields.shape[2], context.workers.count()))
    jobs = [partial(fit, trials[i : i + n], fields[i : i + n], Draws(seed, i, n)) for i, n in batches]
    with context.progress.task(label, len(jobs)) as advance:
        for part in context.workers.map(jobs):
            parts.append(part)
            advance(1)
    return parts
