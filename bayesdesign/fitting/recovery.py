"""Parameter recovery for real people: on their trials, and in the population that was fitted to them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
from scipy.special import ndtri

from bayesdesign.analysis.data import EVERYONE, ONLY_SESSION, StudyData
from bayesdesign.fitting.analyses import Analyses
from bayesdesign.fitting.dataset import Dataset
from bayesdesign.fitting.records import FitRecovery
from bayesdesign.fitting.replications import Replications
from bayesdesign.goals.base.evaluator import GoalInputs, bookkeeping
from bayesdesign.goals.base.parameter import Subject, recovery
from bayesdesign.goals.estimation_error import EstimationError
from bayesdesign.inference.population.fit import PopulationFit
from bayesdesign.inference.population.likelihood import ZScale
from bayesdesign.model.model import Model
from bayesdesign.model.priors import Population, Prior
from bayesdesign.model.trials import Array
from bayesdesign.simulation.context import RunContext
from bayesdesign.simulation.setup import StudySetup

FEWEST_PEOPLE = 10  # real ones, below which neither a population nor a correlation is worth reporting
PEOPLE, POOLED_PEOPLE = 400, 200  # simulated from each model


@dataclass(frozen=True, kw_only=True)
class _NormalZ(Prior):
    """A parameter whose z value is normal."""

    scale: ZScale
    mean: float
    sd: float

    def quantile(self, share: Any) -> Array:
        return np.asarray(self.scale.value(self.mean + self.sd * ndtri(np.clip(share, 1e-16, 1 - 1e-16))))


def in_fitted_populations(analyses: Analyses) -> dict[str, Model]:
    """The models, each with its fitted population of learners in place of its sampling prior.

    That is one population for everyone, over all their sessions. The spread of people's separate estimates would not
    do, since it includes their errors. A model whose population cannot be fitted is left out.
    """
    everyone = StudyData({ONLY_SESSION: analyses.dataset.trials}, (EVERYONE,) * len(analyses.dataset.people))
    models = {}
    for name, model in analyses.setup.models.items():
        population = Population(model.names, model.fitting, non_learners=0.0)
        if not model.free:
            models[name] = replace(model, sampling=population)
        elif fitted := analyses.hierarchical(name, everyone).fitted:
            models[name] = replace(model, sampling=_as_fitted(population, fitted))
    return models


def _as_fitted(population: Population, fitted: PopulationFit) -> Population:
    scales, mixture = fitted.study.likelihood.scales, fitted.marginal.population
    means, covariance = mixture.means[0], mixture.covariances[0]
    sds = np.sqrt(np.diag(covariance))
    marginals = {
        name: _NormalZ(population[name].lower, population[name].upper, scale=scale, mean=float(mean), sd=float(sd))
        for (name, scale), mean, sd in zip(scales.items(), means, sds)
    }
    correlations = tuple(
        (first, second, float(covariance[i, j] / (sds[i] * sds[j])))
        for (i, first), (j, second) in combinations(enumerate(scales), 2)
    )
    return replace(population.with_marginals(marginals), correlations=correlations)


def recover(
    setup: StudySetup, dataset: Dataset, generators: Mapping[str, Model], context: RunContext
) -> dict[str, FitRecovery]:
    """Simulate people from each model and fit it to them, as the goal ``estimation_error`` does."""
    analysis = setup.scenario.analysis.by_nearest_point()
    replications = Replications.of(setup, dataset, context).fitted_by(analysis)
    pooled = setup.scenario.analysis.pooling == "hierarchical"
    people = POOLED_PEOPLE if pooled else PEOPLE
    inputs = GoalInputs(
        setup.models, generators, {}, dataset.task, people, replications.seed, analysis=setup.scenario.analysis
    )
    found = {}
    for name, generator in generators.items():
        if not generator.free:
            continue
        goal = EstimationError(type="estimation_error", model=name, parameter=next(iter(generator.free)))
        subject = Subject(goal, inputs, pool=len(dataset.people) + replications.excluded)
        need = subject.need(subject.cohort, 1)
        sample = replications.people([need], f"Recovering the parameters of {name}").of(need)
        if (sample.stayed & sample.fits[name].ok).sum() >= FEWEST_PEOPLE:
            found[name] = FitRecovery(
                **dict(recovery([sample], subject)),
                simulated_on=replications.source,
                method="hierarchical" if pooled else analysis.method,
                fits=bookkeeping([sample], [name])[name],
            )
    return found
