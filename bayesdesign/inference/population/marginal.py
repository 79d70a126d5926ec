"""People's posteriors in a population, and its marginal likelihood, when their likelihoods are Gaussian sites."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayesdesign.inference.population.mixture import Mixture, Patterns, Predictors
from bayesdesign.inference.population.sites import Sites
from bayesdesign.inference.population.small_matrices import dot, inverted, times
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
        prior = population.as_sites(predictors)
        natural = sites.natural + prior.natural[:, None]
        covariances, log_determinants = inverted(sites.precision + prior.precision[:, None])
        means = times(covariances, natural)
        evidence = sites.constant + prior.constant[:, None] + (dot(natural, means) - log_determinants) / 2

        log_shares = predictors.rows @ population.logits @ patterns.features.T
        log_shares -= np.logaddexp.reduce(log_shares, axis=1, keepdims=True)
        joint = evidence + log_shares
        totals = np.logaddexp.reduce(joint, axis=1, keepdims=True)
        log_prior = population.log_prior + predictors.prior_people @ log_shares @ patterns.prior
        chances, total = (np.exp(log_shares), np.exp(joint - totals)), float(totals.sum())
        return cls(population, predictors, patterns, *chances, means, covariances, evidence, total, total + log_prior)

    @cached_property
    def _precision(self) -> Array:
        """People x z values x z values: of the population that each comes from."""
        return self.population.precisions[self.predictors.group]

    @cached_property
    def slopes(self) -> Array:
        """Of the log evidence under each pattern, by the person's prior mean."""
        return (self.means - (self.predictors.rows @ self.population.means)[:, None]) @ self._precision

    @cached_property
    def remaining(self) -> Array:
        """How much of a change in the prior mean reaches the posterior mean."""
        return self.covariances @ self._precision[:, None]

    @cached_property
    def weights(self) -> Array:
        """Minus its second derivative: the inverse of the person's own variance plus the population's."""
        return self._precision[:, None] - self._precision[:, None] @ self.remaining

    @property
    def not_learning(self) -> Array:
        """People x sessions: the probability of being a non-learner there."""
        return self.probabilities @ self.patterns.not_learning
