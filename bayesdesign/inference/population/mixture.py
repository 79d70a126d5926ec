"""The population model: a normal distribution of people's parameters, and a share of people who do not learn.

For a person with the predictors x in the group g,

    z ~ Normal(x @ means, covariances[g])
    P(pattern) = softmax(features @ (x @ logits))

z holds their z values in all sessions. A *pattern* says in which sessions they do not learn, and whether they are then
an outlier (``outliers.py``). So with one session this is a logistic regression of a person's *kind*. A non-learner's z
matters only through the response's parameters, and an outlier's does not matter.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from bayesdesign.inference.population.small_matrices import Inverted, identity, inverted, outer
from bayesdesign.model.trials import Array

MEANS_PRECISION = 0.25  # their prior is twice as wide as one person's, and only settles what the data leave open
PRIOR_PEOPLE, PRIOR_SHARE = 5.0, 0.1  # a group's share has a prior worth so many people, of whom so many do not learn
PRIOR_OUTLYING = 0.2  # the share of those who are outliers
FIRST_VARIANCE = 0.25
KINDS = LEARNER, NON_LEARNER, OUTLIER = range(3)


@dataclass(frozen=True)
class Predictors:
    """``rows`` is people x predictors: an indicator for each group, and then standardised covariates."""

    rows: Array
    groups: int

    @classmethod
    def one_group(cls, people: int) -> "Predictors":
        """No predictor but the mean."""
        return cls(np.ones((people, 1)), 1)

    @cached_property
    def group(self) -> Array:
        """Each person's, by its number."""
        return self.rows[:, : self.groups].argmax(axis=1)

    @cached_property
    def members(self) -> list[Array]:
        """Each group's people."""
        return [np.flatnonzero(self.group == number) for number in range(self.groups)]

    @cached_property
    def products(self) -> Array:
        """Pairs of predictors x people."""
        return outer(self.rows, self.rows).reshape(len(self.rows), -1).T

    @cached_property
    def prior_people(self) -> Array:
        """The prior people of a group are spread over its real ones, and take their covariates."""
        return PRIOR_PEOPLE / np.bincount(self.group)[self.group]

    def only(self, people: Array) -> "Predictors":
        """Those of some people."""
        return Predictors(self.rows[people], self.groups)


class Patterns(NamedTuple):
    """The ways of not learning in some sessions. The first is to learn in all."""

    kinds: Array  # patterns x sessions
    features: Array  # where they do not learn; in how many pairs of sessions, so that those can go together; outlying
    prior: Array  # how the prior's people divide among the patterns

    @property
    def not_learning(self) -> Array:
        """Patterns x sessions, of 0 and 1."""
        return np.minimum(self.kinds, 1)

    @property
    def with_learning(self) -> int:
        """How many have a session with learning. They come before the two that have none."""
        return len(self.kinds) - 2


@cache
def patterns(sessions: int) -> Patterns:
    """All of them. In the prior, half of the non-learners learn in no session."""
    none, *some = np.array(list(product((0, 1), repeat=sessions)))
    kinds = np.array([none, *(kind * where for where in some for kind in (NON_LEARNER, OUTLIER))])
    not_learning, outlying = kinds != LEARNER, (kinds == OUTLIER).any(axis=1)
    count = not_learning.sum(axis=1)
    pairs = [count * (count - 1) / 2] if sessions > 1 else []
    prior = PRIOR_SHARE / 2 * (1 / len(some) + (count == sessions))
    prior *= np.where(outlying, PRIOR_OUTLYING, 1 - PRIOR_OUTLYING)
    prior[0] = 1 - PRIOR_SHARE
    return Patterns(kinds, np.column_stack([not_learning, *pairs, outlying]).astype(float), prior)


@dataclass(frozen=True)
class Mixture:
    """One population."""

    means: Array  # predictors x z values
    covariances: Array  # groups x z values x z values
    logits: Array  # predictors x features

    @classmethod
    def first(cls, predictors: Predictors, size: int, sessions: int) -> "Mixture":
        """Where a fit starts: at the fitting priors' medians, with the prior's share of non-learners."""
        kinds, count = patterns(sessions), predictors.rows.shape[1]
        logits = np.zeros((count, kinds.features.shape[1]))
        logits[: predictors.groups] = np.linalg.lstsq(kinds.features, np.log(kinds.prior / kinds.prior[0]))[0]
        covariances = np.tile(FIRST_VARIANCE * np.eye(size * sessions), (predictors.groups, 1, 1))
        return cls(np.zeros((count, size * sessions)), covariances, logits)

    @cached_property
    def roots(self) -> Array:
        """The covariances' Cholesky factors."""
        return np.linalg.cholesky(self.covariances)

    @cached_property
    def inverse_roots(self) -> Array:
        """The inverses of those."""
        return self.roots.mT @ self.inverted.inverse

    @cached_property
    def inverted(self) -> Inverted:
        """The covariances."""
        return inverted(self.covariances)

    @cached_property
    def _average(self) -> Array:
        """Of the groups' covariances."""
        return self.covariances.sum(axis=0) / len(self.covariances)

    @cached_property
    def _inverted_average(self) -> Inverted:
        return inverted(self._average)

    @property
    def shrinkage(self) -> int:
        """As how many people of a group its likeness to the other groups counts. More parameters need more."""
        return self.means.shape[1] + 1

    @property
    def prior_weight(self) -> int:
        """As how many people the prior of the groups' average covariance counts.

        It has one for each predictor, to make up for fitting the means, as restricted maximum likelihood does.
        """
        return len(self.means) + 1

    @cached_property
    def log_prior(self) -> float:
        """Of the means and covariances, up to a constant. The share's prior enters as further people.

        Each group's covariance is Wishart around the groups' average. That has a weak Wishart prior too, which keeps
        it away from 0 (Chung et al., 2015).
        """
        log_determinant = self._inverted_average.log_determinant
        of_groups = self.shrinkage * (self.inverted.log_determinant - log_determinant).sum()
        of_average = self.prior_weight * (log_determinant - self._average.trace())
        return float(of_groups + of_average - MEANS_PRECISION * np.vdot(self.means, self.means)) / 2

    def covariance_prior_slope(self) -> Array:
        """The derivative of ``log_prior`` by each group's covariance."""
        average_inverse = self._inverted_average.inverse
        of_groups = self.shrinkage * (self.inverted.inverse - average_inverse)
        of_average = self.prior_weight * (average_inverse - identity(len(average_inverse))) / len(self.covariances)
        return (of_groups + of_average) / 2
