"""People's posteriors in a population, and its marginal likelihood, when their likelihoods are Gaussian sites."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayesdesign import jit
from bayesdesign.inference.population.mixture import Mixture, Patterns, Predictors
from bayesdesign.inference.population.one_matrix import inner, invert, multiply
from bayesdesign.inference.population.sites import Sites, site_at
from bayesdesign.inference.population.small_matrices import Inverted, Normals, softmax, standardised
from bayesdesign.model.trials import Array


@dataclass(frozen=True)
class Marginal:
    """Arrays start with people x patterns, and go on with a person's z values in all sessions."""

    population: Mixture
    predictors: Predictors
    patterns: Patterns
    shares: Array  # the chance of each pattern, before a person's data
    probabilities: Array  # and after
    means: Array  # of the posterior under each pattern
    covariances: Array  # likewise
    log_evidence: Array  # of each person's data under each pattern
    log_marginal_likelihood: float  # of everyone's data
    log_posterior: float  # of the population, up to a constant

    @classmethod
    def of(cls, sites: Sites, population: Mixture, predictors: Predictors, patterns: Patterns) -> "Marginal":
        """``sites`` has one for each person and pattern. A posterior is the product of a site and the population."""
        prior_means = predictors.rows @ population.means
        means, covariances, evidence = _posteriors(sites, predictors.group, prior_means, population.inverted)
        logits = predictors.rows @ (population.logits @ patterns.features.T)
        shares, log_totals = softmax(logits)
        log_shares = logits - log_totals[:, None]
        probabilities, of_people = softmax(evidence + log_shares)
        log_prior = population.log_prior + predictors.prior_people @ log_shares @ patterns.prior
        chances, total = (shares, probabilities), float(of_people.sum())
        return cls(population, predictors, patterns, *chances, means, covariances, evidence, total, total + log_prior)

    @cached_property
    def inverse_roots(self) -> Array:
        """People x z values x z values: of the covariance of the population that each comes from."""
        return self.population.inverse_roots[self.predictors.group]

    @cached_property
    def standardised(self) -> Normals:
        """The posterior means and covariances, on the scale where a person's population is standard normal."""
        prior_means = self.predictors.rows @ self.population.means
        return standardised(self.means, self.covariances, prior_means, self.inverse_roots)

    @property
    def not_learning(self) -> Array:
        """People x sessions: the probability of being a non-learner there."""
        return self.probabilities @ self.patterns.not_learning


@jit.compiled
def _posteriors(sites: Sites, group: Array, prior_means: Array, of_groups: Inverted) -> tuple[Array, Array, Array]:
    """The means, covariances and log evidence, from each person's prior mean and each group's inverted covariance."""
    precision, natural, constant = sites
    means, covariances, evidence = np.empty_like(natural), np.empty_like(precision), np.empty_like(constant)
    size = natural.shape[2]
    slope, shift = np.empty(size), np.empty(size)
    for n, c in np.ndindex(evidence.shape):
        for i in range(size):
            for j in range(size):
                covariances[n, c, i, j] = precision[n, c, i, j] + of_groups.inverse[group[n], i, j]
        narrowing = invert(covariances[n, c]) + of_groups.log_determinant[group[n]]
        at_prior_mean = site_at(precision[n, c], natural[n, c], constant[n, c], prior_means[n], slope)
        multiply(covariances[n, c], slope, shift)
        evidence[n, c] = at_prior_mean + (inner(slope, shift) - narrowing) / 2
        for i in range(size):
            means[n, c, i] = prior_means[n, i] + shift[i]
    return means, covariances, evidence
