"""Fit a study's population by marginal likelihood, in turn with its people's sites.

A study of choices takes about four rounds. Longer steps, or Newton's, need no fewer.
"""

from dataclasses import dataclass, replace

import numpy as np

from bayesdesign.inference.population.marginal import Marginal
from bayesdesign.inference.population.mixture import OUTLIER, Mixture, Predictors, patterns
from bayesdesign.inference.population.scoring import Scoring
from bayesdesign.inference.population.sites import Sites
from bayesdesign.inference.population.study import StudySites

ROUGH_ROUNDS, MOST_ROUNDS = 4, 200
DAMPINGS = (0, *4.0 ** np.arange(-4, 5))
FAR_DAMPING = 1 / 16  # the least while the maximum is far, where the sites understate the information
FINER = 4  # times as many nodes, once the fit is near its end
REACH = 2.0  # of a step in the means, in population SDs; a site is true only near where it was fitted
FAR, LAST = 2.0, 0.2  # a step's largest part, in standard errors; one below LAST hardly changes the sites
MOST_OUTLYING = 0.5  # a larger share of outliers suggests a local maximum
LEAST_FIRST_VARIANCE = 1e-4


@dataclass(frozen=True)
class PopulationFit:
    """A fitted population. ``study`` holds the sites that suit it."""

    study: StudySites
    scoring: Scoring
    converged: bool

    @property
    def marginal(self) -> Marginal:
        """The population, and each person's posterior in it."""
        return self.scoring.at

    @property
    def outlying(self) -> float:
        """The share of people who are outliers in some session."""
        is_outlying = (self.marginal.patterns.kinds == OUTLIER).any(axis=1)
        return float(self.marginal.probabilities.mean(axis=0) @ is_outlying)


@np.errstate(all="ignore")
def fit_population(study: StudySites, predictors: Predictors) -> PopulationFit | None:
    """The most probable population, or None if there is none to find.

    ``predictors`` has a row for everyone who was offered to the study. People who learn weakly and respond much
    alike can all pass for outliers while the population is still wide. So such a fit is made again from a narrow one.
    """
    predictors = predictors.only(study.people)
    people, count = predictors.rows.shape
    if people <= count or np.linalg.matrix_rank(predictors.rows) < count:
        return None
    try:
        found = _alternate(study, predictors, is_narrow=False)
        if found.outlying > MOST_OUTLYING:
            again = _alternate(study, predictors, is_narrow=True)
            found = max(found, again, key=lambda each: each.marginal.log_posterior)
    except np.linalg.LinAlgError:
        return None
    return found if np.isfinite(found.marginal.log_posterior) else None


def _start(study: StudySites, sites: Sites, predictors: Predictors, is_narrow: bool) -> Marginal:
    """At the median of people's posterior means. If it ``is_narrow``, it has only their variance."""
    first = Mixture.first(predictors, study.size, study.sessions)
    estimates = Marginal.of(sites, first, predictors, patterns(study.sessions)).means[:, 0]
    typical = np.zeros_like(first.means)
    typical[: predictors.groups] = np.median(estimates, axis=0)
    if is_narrow:
        variances = np.maximum(estimates.var(axis=0), LEAST_FIRST_VARIANCE)
        first = replace(first, covariances=np.tile(np.diag(variances), (predictors.groups, 1, 1)))
    return Marginal.of(sites, replace(first, means=typical), predictors, patterns(study.sessions))


def _alternate(study: StudySites, predictors: Predictors, is_narrow: bool) -> PopulationFit:
    sites = study.by_pattern()
    marginal, fineness = _improved(Scoring(_start(study, sites, predictors, is_narrow)), sites), 1
    for number in range(MOST_ROUNDS):
        length = _step_length(number)
        study = study.refined(marginal, fineness, share=min(2 * length, 1))
        sites = study.by_pattern()
        scoring = Scoring(Marginal.of(sites, marginal.population, predictors, marginal.patterns))
        marginal = _improved(scoring, sites, length)
        if fineness == FINER and scoring.distance < LAST:
            return PopulationFit(study, Scoring(marginal), converged=True)
        if scoring.distance < FAR or number + 1 >= ROUGH_ROUNDS:
            fineness = FINER
    return PopulationFit(study, scoring, converged=False)


def _step_length(round_number: int) -> float:
    """Later rounds move the population only part of the way, which calms a fit that swings.

    The sites move twice as far. If they lagged behind the population, it would circle its maximum.
    """
    if round_number < 8:
        return 1.0
    return 0.5 if round_number < 24 else 0.25


def _improved(scoring: Scoring, sites: Sites, length: float = 1.0) -> Marginal:
    """A step of Fisher scoring, damped until it is within the sites' reach and makes the population more probable."""
    now, least = scoring.at, FAR_DAMPING if scoring.distance > FAR else 0
    for damping in (each for each in DAMPINGS if each >= least):
        step = length * scoring.damped_step(damping)
        if scoring.reach(step) <= REACH:
            then = Marginal.of(sites, scoring.moved(step), now.predictors, now.patterns)
            if then.log_posterior >= now.log_posterior:
                return then
    return now
