"""Fisher scoring for a population: the gradient of its log posterior, its information, and a step.

The population is one vector here: the means, each group's covariance, and the logits. A covariance is written as
``root @ (I + U) @ root.T`` around the present one, and the vector holds U in an orthonormal basis.

The information is what it would be if everyone's pattern were known, less what not knowing them takes away (Louis,
1982).
"""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate

import numpy as np

from bayesdesign.inference.population.marginal import Marginal
from bayesdesign.inference.population.mixture import MEANS_PRECISION, Mixture
from bayesdesign.inference.population.small_matrices import concave, dot, outer, times
from bayesdesign.model.trials import Array

LEAST_INFORMATION = 0.05  # as a share of that with known patterns; far from the maximum it could even be negative
FACTORS = (0.25, 1.5)  # by which a variance may change in one step; more could make a posterior improper
LOGIT_REACH = 2.0  # the most that a pattern's log odds may change in one step


@cache
def _symmetric_basis(size: int) -> Array:
    """Flattened matrices x basis."""
    rows, columns = np.tril_indices(size)
    basis = np.zeros((size, size, len(rows)))
    basis[rows, columns, np.arange(len(rows))] = np.where(rows == columns, 1, np.sqrt(0.5))
    return np.maximum(basis, basis.transpose(1, 0, 2)).reshape(size * size, -1)


def _block_diagonal(*blocks: Array) -> Array:
    """SciPy's takes ten times as long for matrices this small."""
    ends = list(accumulate(map(len, blocks)))
    whole = np.zeros((ends[-1], ends[-1]))
    for block, end in zip(blocks, ends):
        whole[end - len(block) : end, end - len(block) : end] = block
    return whole


@dataclass(frozen=True)
class Scoring:
    """The derivatives at one population."""

    at: Marginal

    @cached_property
    def _bases(self) -> Array:
        """Groups x flattened matrices x basis: how each group's covariance changes with its part of the vector."""
        roots = self.at.population.roots
        groups, size, _ = roots.shape
        basis = _symmetric_basis(size).T.reshape(-1, size, size)
        return (roots[:, None] @ basis @ roots.mT[:, None]).reshape(groups, -1, size * size).mT

    @cached_property
    def _members(self) -> Array:
        return np.eye(self.at.predictors.groups)[self.at.predictors.group]

    def by_population(self, by_mean: Array, by_covariance: Array, by_logits: Array) -> Array:
        """Derivatives by a person's own prior mean, covariance and logits, as derivatives by the population's vector.

        All arrays start with the same two axes, of which the first is people.
        """
        rows, start = self.at.predictors.rows[:, None], by_mean.shape[:2]
        by_basis = np.tensordot(by_covariance.reshape(*start, -1), self._bases, (2, 1))
        parts = outer(rows, by_mean), self._members[:, None, :, None] * by_basis, outer(rows, by_logits)
        return np.concatenate([part.reshape(*start, -1) for part in parts], axis=2)

    @cached_property
    def _by_pattern(self) -> Array:
        """People x patterns x vector: the gradient of a person's log-likelihood if their pattern were known."""
        at, features = self.at, self.at.patterns.features
        by_logits = features - (at.shares @ features)[:, None]
        return self.by_population(at.slopes, (outer(at.slopes, at.slopes) - at.weights) / 2, by_logits)

    @cached_property
    def _by_person(self) -> Array:
        return self.at.probabilities[:, None] @ self._by_pattern

    @cached_property
    def of_log_probabilities(self) -> Array:
        """People x patterns x vector: the gradient of the log of each pattern's posterior probability."""
        return self._by_pattern - self._by_person

    @cached_property
    def gradient(self) -> Array:
        """Of the population's log posterior."""
        at, population = self.at, self.at.population
        by_covariances = population.covariance_prior_slope().reshape(len(self._bases), 1, -1) @ self._bases
        unexpected = at.predictors.prior_people[:, None] * (at.patterns.prior - at.shares)
        by_logits = at.predictors.rows.T @ unexpected @ at.patterns.features
        of_priors = np.concatenate([-MEANS_PRECISION * population.means, by_covariances, by_logits], axis=None)
        return self._by_person.sum(axis=(0, 1)) + of_priors

    @cached_property
    def uncertainty_root(self) -> Array:
        """A matrix whose product with its transpose is the inverse of the information."""
        complete = _block_diagonal(self._of_means, self._of_covariances(), self._of_logits)
        whiten = np.linalg.inv(np.linalg.cholesky(complete)).T
        missing = np.sqrt(self.at.probabilities)[:, :, None] * self.of_log_probabilities
        missing = missing.reshape(-1, len(whiten))
        lost, axes = np.linalg.eigh(whiten.T @ (missing.T @ missing) @ whiten)
        return whiten @ axes / np.sqrt(np.maximum(1 - lost, LEAST_INFORMATION))

    @cached_property
    def error_root(self) -> Array:
        """The same for the covariance of the population's errors, which is larger in a small study.

        The means are weighted by covariances that are themselves estimated. That adds to their variance, and hides as
        much again from the information (Kenward and Roger, 1997).
        """
        at, size = self.at, self.at.slopes.shape[-1]
        roots = at.population.roots[at.predictors.group, None]
        slopes = at.probabilities[:, :, None] * times(roots.mT, at.slopes)
        weights = (at.weights @ roots).reshape(*slopes.shape[:2], -1)
        of_people = (weights.mT @ slopes).reshape(len(slopes), size, -1) @ _symmetric_basis(size)
        places = outer(at.predictors.rows, self._members)
        across = np.tensordot(places, of_people, (0, 0)).transpose(0, 2, 1, 3).reshape(at.population.means.size, -1)
        means, covariances = across.shape
        root = self.uncertainty_root.copy()
        root[:means] -= np.sqrt(2) * np.linalg.solve(self._of_means, across) @ root[means : means + covariances]
        return root

    def _by_predictors(self, matrices: Array) -> Array:
        """The sum over people of the Kronecker product of their predictors' outer product and their matrix."""
        rows, size = self.at.predictors.rows, matrices.shape[-1]
        total = outer(rows, rows).reshape(len(rows), -1).T @ matrices.reshape(len(rows), -1)
        count = rows.shape[1]
        return total.reshape(count, count, size, size).transpose(0, 2, 1, 3).reshape(count * size, -1)

    @cached_property
    def _of_means(self) -> Array:
        information = self._by_predictors(np.einsum("nc,ncij->nij", self.at.probabilities, self.at.weights))
        return concave(information) + MEANS_PRECISION * np.eye(len(information))

    @cached_property
    def _of_logits(self) -> Array:
        at, features = self.at, self.at.patterns.features
        deviations = features - (at.shares @ features)[:, None]
        counts = (1 + at.predictors.prior_people)[:, None] * at.shares
        return self._by_predictors((counts[:, :, None] * deviations).mT @ deviations)

    def _of_covariances(self) -> Array:
        """A person gives tr(W E W F) / 2 for the changes E and F."""
        at, size = self.at, self.at.slopes.shape[-1]
        weights, blocks = np.sqrt(at.probabilities)[:, :, None, None] * at.weights, []
        for members, basis in zip(self._members.T, self._bases):
            own = weights[members > 0].reshape(-1, size * size)
            products = (own.T @ own).reshape((size,) * 4).transpose(0, 2, 1, 3).reshape(size * size, -1)
            blocks.append(concave(basis.T @ products @ basis))
        return _block_diagonal(*blocks) / 2 + self._of_covariances_prior()

    def _of_covariances_prior(self) -> Array:
        """As it is where the groups' covariances are equal."""
        population, groups = self.at.population, self.at.predictors.groups
        entries = _symmetric_basis(self.at.slopes.shape[-1]).shape[1]
        prior = population.shrinkage * (np.eye(groups) - 1 / groups) + population.prior_weight / groups**2
        return (prior[:, None, :, None] * np.eye(entries)[:, None]).reshape(groups * entries, -1) / 2

    @property
    def effective_parameters(self) -> float:
        """The number of means and covariances, each counted by the share of its information that is not the prior's."""
        of_means = MEANS_PRECISION * np.eye(self.at.population.means.size)
        prior = _block_diagonal(of_means, self._of_covariances_prior())
        root = self.uncertainty_root[: len(prior)]
        return float(len(prior) - np.trace(root.T @ prior @ root))

    @cached_property
    def step(self) -> Array:
        """Newton's step towards the maximum."""
        return self.uncertainty_root @ (self.gradient @ self.uncertainty_root)

    def damped_step(self, damping: float) -> Array:
        """Levenberg and Marquardt's step, which adds so many times the information that known z values would give."""
        if not damping:
            return self.step
        root = self.uncertainty_root
        return root @ np.linalg.solve(np.eye(len(root)) + damping * self._if_known, self.gradient @ root)

    @cached_property
    def _if_known(self) -> Array:
        """That information, over the errors of ``uncertainty_root``."""
        size = self.at.slopes.shape[-1]
        of_means = self._by_predictors(self.at.population.precisions[self.at.predictors.group])
        of_covariances = np.diag(np.repeat(self._members.sum(axis=0) / 2, size * (size + 1) // 2))
        information = _block_diagonal(of_means, of_covariances, self._of_logits)
        return self.uncertainty_root.T @ information @ self.uncertainty_root

    @cached_property
    def distance(self) -> float:
        """The step's largest part, in standard errors."""
        return float((np.abs(self.step) / np.linalg.norm(self.uncertainty_root, axis=1)).max())

    def reach(self, step: Array) -> float:
        """The farthest that a step moves anyone's prior mean, in population SDs."""
        means = self.at.population.means
        moves = times(self._whitening, self.at.predictors.rows @ step[: means.size].reshape(means.shape))
        return float(np.sqrt(dot(moves, moves).max()))

    @cached_property
    def _whitening(self) -> Array:
        return np.linalg.inv(self.at.population.roots)[self.at.predictors.group]

    def moved(self, step: Array) -> Mixture:
        """The population after a step, whose changes of variances and shares are limited."""
        now = self.at.population
        means, covariances, logits = np.split(step, [now.means.size, len(step) - now.logits.size])
        size = now.means.shape[1]
        changes = covariances.reshape(len(now.roots), -1) @ _symmetric_basis(size).T
        factors, axes = np.linalg.eigh(np.eye(size) + changes.reshape(-1, size, size))
        axes = now.roots @ axes
        covariances = (axes * np.clip(factors, *FACTORS)[:, None]) @ axes.mT
        logits = logits.reshape(now.logits.shape)
        farthest = np.abs(self.at.predictors.rows @ logits @ self.at.patterns.features.T).max()
        logits = logits * LOGIT_REACH / max(farthest, LOGIT_REACH)
        return Mixture(now.means + means.reshape(-1, size), covariances, now.logits + logits)
