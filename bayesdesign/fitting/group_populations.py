"""A fast hierarchical fit's population, group by group, on the parameters' own scales."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy import special

from bayesdesign.analysis.challenge import needed_gain
from bayesdesign.analysis.effects import NON_LEARNERS, Effect
from bayesdesign.analysis.estimates import Estimate, Mean
from bayesdesign.analysis.hierarchical import SMALLEST_GROUP, HierarchicalAnalysis
from bayesdesign.analysis.intervals import Range
from bayesdesign.analysis.rules import SignificanceTest
from bayesdesign.fitting.dataset import Dataset
from bayesdesign.fitting.effect_records import GroupPopulation, Hierarchy, NonLearners
from bayesdesign.inference.population.fit import PopulationFit

_NORMAL = special.ndtri((np.arange(400) + 0.5) / 400)


def hierarchy(analysis: HierarchicalAnalysis, dataset: Dataset, with_non_learners: bool) -> Hierarchy:
    """Who is in the fit, and its population. A group with too few people in a session is not described there."""
    cells = [
        (group, session, int(analysis.counts[g, s]))
        for (g, group), (s, session) in product(enumerate(analysis.design.groups), enumerate(analysis.sessions))
        if analysis.fitted and analysis.counts[g, s] >= SMALLEST_GROUP
    ]
    shares = [
        NonLearners(
            group=group,
            session=session or None,
            people=people,
            share=mean_in(analysis, Effect((NON_LEARNERS,), (group,), (session,)), (0, 1)),
        )
        for group, session, people in cells
    ]
    return Hierarchy(
        converged=analysis.fitted is not None,
        people=len(analysis.study.people),
        left_out=_left_out(analysis, dataset),
        groups=analysis.design.groups,
        sessions=dict(zip(dataset.sessions, analysis.counts.sum(axis=0).tolist())),
        covariates=list(analysis.design.covariates),
        dropped=analysis.design.dropped,
        population=[row for cell in cells for row in _parameters(analysis, *cell)],
        non_learners=shares if with_non_learners else None,
        shows_learning=_shows_learning(analysis.fitted) if with_non_learners and analysis.fitted else None,
    )


def _shows_learning(fitted: PopulationFit) -> bool:
    """A likelihood-ratio test against the same population with only its non-learners.

    Without it, people who all guess would pass for learners whose rate is near 0.
    """
    marginal = fitted.marginal
    never = slice(marginal.patterns.with_learning, None)
    shares = marginal.shares[:, never] / marginal.shares[:, never].sum(axis=1, keepdims=True)
    without_learning = special.logsumexp(marginal.log_evidence[:, never], b=shares, axis=1).sum()
    return bool(marginal.log_marginal_likelihood - without_learning > needed_gain(fitted.scoring.effective_parameters))


def mean_in(analysis: HierarchicalAnalysis, level: Effect, within: Range) -> Mean:
    """One group's mean, with its 95% interval cut to the quantity's range."""
    found = analysis.statistics(level)
    if np.isnan(found.estimate[0]):
        return Mean(value=None, interval=None)
    value, low, high = np.clip([found.estimate, *SignificanceTest().interval(found)], *within).ravel().tolist()
    return Mean(value=value, interval=[low, high], standard_error=float(found.error[0]))


def _parameters(analysis: HierarchicalAnalysis, group: str, session: str, people: int) -> Iterator[GroupPopulation]:
    """Each free parameter's distribution among the learners, at average covariates."""
    assert analysis.fitted is not None
    population, g = analysis.fitted.marginal.population, list(analysis.design.groups).index(group)
    errors = np.linalg.norm(analysis.fitted.scoring.error_root[: population.means.size], axis=1)
    errors, first = errors.reshape(population.means.shape), analysis.sessions.index(session) * analysis.study.size
    for column, (name, scale) in enumerate(analysis.study.likelihood.scales.items(), start=first):
        centre, half = population.means[g, column], special.stdtrit(people - 1, 0.975) * errors[g, column]
        with np.errstate(over="ignore"):
            low, median, high = scale.value(centre + np.array([-half, 0, half])).tolist()
            values = scale.value(centre + np.sqrt(population.covariances[g, column, column]) * _NORMAL)
        yield GroupPopulation(
            parameter=name,
            group=group,
            session=session or None,
            people=people,
            median=Estimate(value=median, interval=[low, high]),
            mean=mean_in(analysis, Effect((name,), (group,), (session,)), (scale.link.lower, scale.link.upper)).value,
            sd=float(values.std()),
        )


def _left_out(analysis: HierarchicalAnalysis, dataset: Dataset) -> dict[str, list[str]]:
    left_out: dict[str, list[str]] = {}
    attended = dataset.study.present
    for i in np.setdiff1d(np.arange(len(dataset.people)), analysis.study.people).tolist():
        if not attended[i]:
            reason = "no scored trial"
        elif not analysis.design.complete[i]:
            reason = "a missing covariate"
        else:
            reason = "a failed fit"
        left_out.setdefault(reason, []).append(dataset.people[i])
    return left_out
