"""The evidence that a data set is an *outlier's*: a non-learner's whose responses are unlike the learners'.

Someone who rates at random around the middle of the scale, or always presses one key, is neither a learner nor a
learner who expects nothing. Counted as either, they would widen the population, and bias a group that has many of them.

An outlier's response parameters, such as the level and noise of their ratings, come from the fitting priors or resemble
those of the study's other non-learners. Without that resemblance, a crowd of careless people would be explained more
cheaply by a wider population. Laplace's approximation gives both integrals.

Where a non-learner would guess, an outlier has a favourite option. They take it on some share of the trials that offer
it, and otherwise they guess.
"""

from typing import NamedTuple

import numpy as np

from bayesdesign.engine.fields import Layout
from bayesdesign.inference.point import Minima
from bayesdesign.inference.population.likelihood import IMPOSSIBLE, Likelihood
from bayesdesign.inference.population.small_matrices import concave, inverted
from bayesdesign.model.trials import OFFERED, Array

# Equally likely shares. With two options, the chance of the first then has Jeffreys's prior.
FAVOURING = np.sin(np.pi / 2 * (np.arange(16) + 0.5) / 16)


class Outliers(NamedTuple):
    """A row for each data set, as if it were an outlier's. The evidence is on the log scale."""

    estimates: Array  # of the response parameters
    variances: Array  # of those estimates
    under_flat_prior: Array  # the evidence if the parameters had a density of 1
    under_fitting_priors: Array

    @classmethod
    def of(cls, non_learner: Likelihood, fields: Array, modes: Minima) -> "Outliers":
        """From each data set's posterior mode as a non-learner's."""
        estimates = np.nan_to_num(modes.parameters[:, non_learner.mode.inputs])
        least = np.diag(non_learner.mode.spreads**-2.0)  # so that no posterior is wider than its prior
        covariances, log_determinant = inverted(concave(modes.curvatures()) + least)
        log_volume = (len(least) * np.log(2 * np.pi) - log_determinant) / 2
        if non_learner.guesses:
            log_volume += _favourite_over_guessing(non_learner.layout, fields)
        peaks = np.array([non_learner.at(fields, non_learner.z(estimates)), -modes.value - non_learner.log_prior_mass])
        evidence = np.where(np.isfinite(peaks), peaks + log_volume, IMPOSSIBLE)
        return cls(estimates, np.einsum("nii->ni", covariances), *evidence)

    def log_evidence(self, not_learning: Array) -> Array:
        """Given each data set's probability of being a non-learner's.

        The non-learners' estimates are taken as normal. The fitting priors count as one more of them, and so does
        everyone's spread.
        """
        if not self.estimates.size:
            return self.under_fitting_priors
        count = not_learning.sum() + np.finfo(float).tiny
        squares = (self.estimates - not_learning @ self.estimates / count) ** 2
        variances = self.variances + (not_learning @ squares + self.estimates.var(axis=0)) / (count + 1)
        log_density = -(squares / variances + np.log(2 * np.pi * variances)).sum(axis=1) / 2
        like_the_others = np.log(count) + self.under_flat_prior + log_density
        return np.logaddexp(like_the_others, self.under_fitting_priors) - np.log(count + 1)


def _favourite_over_guessing(layout: Layout, fields: Array) -> Array:
    """Each data set's log Bayes factor."""
    columns = dict(zip(layout.names, fields.transpose(1, 0, 2)))
    options, scored = np.arange(layout.options), columns["score"] >= 0
    offered = np.array([scored & (columns.get(f"{OFFERED}_{option}", 1) > 0) for option in options])
    chosen, rivals = offered & (columns["response"] == options[:, None, None]), offered.sum(axis=0) - 1
    logs = (offered & ~chosen).sum(axis=2)[..., None] * np.log1p(-FAVOURING)  # favourites x data sets x shares
    for count in options[1:]:
        logs += (chosen & (rivals == count)).sum(axis=2)[..., None] * np.log1p(count * FAVOURING)
    most = logs.max(axis=(0, 2))
    return most + np.log(np.exp(logs - most[:, None]).mean(axis=(0, 2)))
