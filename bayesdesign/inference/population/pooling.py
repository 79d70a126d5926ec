"""People's estimates, each informed by the rest of their study."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bayesdesign.inference.fits import Fits, Flag
from bayesdesign.inference.population.fit import FINER, fit_population
from bayesdesign.inference.population.likelihood import Likelihood
from bayesdesign.inference.population.mixture import LEARNER, NON_LEARNER, Predictors
from bayesdesign.inference.population.study import StudySites
from bayesdesign.model.trials import Array, Trials

_OF_A_MAXIMUM = np.uint16(Flag.at_bound | Flag.unconverged | Flag.unidentified)


class Pooled(NamedTuple):
    """Everyone's fits, and the posteriors of those who have one, as weights on nodes."""

    fits: Fits
    values: Array  # people with a fit x nodes x quantities
    weights: Array  # people with a fit x nodes


def pooled(separate: Fits, likelihood: Likelihood, trials: Trials, usable: Array, predictors: Predictors) -> Pooled:
    """One study's posterior means and SDs in place of its separate estimates, whose likelihood and evidence stay.

    If its population cannot be fitted, everyone's fit has failed. A non-learner's data say nothing about how they would
    learn, so those parameters stay near the population's.
    """
    estimates, errors = np.full_like(separate.estimates, np.nan), np.full(separate.estimates.shape, np.nan)
    flags = separate.flags & ~_OF_A_MAXIMUM | np.uint16(Flag.failed)
    fits = replace(separate, estimates=estimates, errors=errors, at_bound=np.zeros_like(separate.at_bound), flags=flags)
    fitted = fit_population(StudySites.of(likelihood, [trials], (usable & separate.ok)[None]), predictors)
    if fitted is None or not fitted.converged:
        return Pooled(fits, np.empty((0, 0, len(separate.names))), np.empty((0, 0)))
    study, chances = fitted.study, fitted.marginal.not_learning
    learning = study.tilted(fitted.marginal, LEARNER, FINER)
    means, covariances = study.normal_posteriors(fitted.marginal, NON_LEARNER)
    not_learning = means[:, None] + (np.linalg.cholesky(covariances) @ learning.placed.rule.points).mT
    weights = np.hstack([(1 - chances) * learning.weights, chances * np.exp(learning.placed.rule.log_weights)])
    points = np.concatenate([learning.placed.points(), not_learning], axis=1)
    values = likelihood.values(points.reshape(-1, study.size)).reshape(*weights.shape, -1)

    deviations = values - values[:, :1]  # so that a fixed parameter stays exact
    shift = (weights[:, None] @ deviations)[:, 0]
    estimates[study.people] = values[:, 0] + shift
    errors[study.people] = np.sqrt(np.maximum((weights[:, None] @ deviations**2)[:, 0] - shift**2, 0))
    flags[study.people] &= ~np.uint16(Flag.failed)
    return Pooled(fits, values, weights)


def pooled_fits(separate: Fits, likelihood: Likelihood, trials: Trials, stayed: Array, size: int) -> Fits:
    """The same for studies of ``size`` people in a row, each of one group."""
    studies = [slice(first, first + size) for first in range(0, len(trials), size)]
    one_group = Predictors.one_group(size)
    return Fits.join([pooled(separate[own], likelihood, trials[own], stayed[own], one_group).fits for own in studies])
