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
from scipy.linalg import lapack

from bayesdesign import jit
from bayesdesign.inference.population.marginal import Marginal
from bayesdesign.inference.population.mixture import MEANS_PRECISION, Mixture
from bayesdesign.inference.population.small_matrices import concave, dot, identity, outer, times, transformed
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


@cache
def _prior_information(groups: int, size: int, shrinkage: int, weight: int) -> Array:
    """About the covariances, as it is where all groups have the same."""
    among_groups = shrinkage * (np.eye(groups) - 1 / groups) + weight / groups**2
    return np.kron(among_groups, np.eye(size * (size + 1) // 2)) / 2


@jit.compiled
def _times_predictors(rows: Array, groups: int, by_mean: Array, by_basis: Array, by_logits: Array) -> Array:
    """Each derivative times each predictor that it depends on. The covariance depends only on the group."""
    parts = (by_mean, rows.shape[1]), (by_basis, groups), (by_logits, rows.shape[1])
    length = sum([part.shape[2] * predictors for part, predictors in parts])
    vectors = np.empty((*by_mean.shape[:2], length))
    for n, c in np.ndindex(vectors.shape[:2]):
        place = 0
        for part, predictors in parts:
            for k in range(predictors):
                for i in range(part.shape[2]):
                    vectors[n, c, place] = rows[n, k] * part[n, c, i]
                    place += 1
    return vectors


def _block_diagonal(*blocks: Array) -> Array:
    """SciPy's takes ten times as long for matrices this small."""
    ends = list(accumulate(map(len, blocks)))
    whole = np.zeros((ends[-1], ends[-1]))
    for block, end in zip(blocks, ends):
        whole[end - len(block) : end, end - len(block) : end] = block
    return whole


def inverse_root(complete: Array, lost: Array) -> Array:
    """A root of the inverse of ``complete - lost``, where every direction keeps LEAST_INFORMATION of ``complete``.

    Mostly they all do anyway, and then no eigenvectors are needed.
    """
    _, keeps_too_little = lapack.dpotrf((1 - LEAST_INFORMATION) * complete - lost)
    if not keeps_too_little:
        return _whitening(complete - lost)
    whiten = _whitening(complete)
    shares, axes = np.linalg.eigh(whiten.T @ lost @ whiten)
    return whiten @ axes / np.sqrt(np.maximum(1 - shares, LEAST_INFORMATION))


def _whitening(matrix: Array) -> Array:
    """The inverse of the upper Cholesky factor."""
    return np.asarray(lapack.dtrtri(np.linalg.cholesky(matrix).T)[0])


@dataclass(frozen=True)
class Scoring:
    """The derivatives at one population."""

    at: Marginal

    @property
    def _size(self) -> int:
        return int(self.at.means.shape[-1])

    @cached_property
    def _weights(self) -> Array:
        """People x patterns x matrix: the share of the population's variance that a person's data take away."""
        return identity(self._size) - self.at.standardised.covariances

    @cached_property
    def _by_logits(self) -> Array:
        """People x patterns x features: each pattern's, less those that are expected of the person."""
        features = self.at.patterns.features
        return features - (self.at.shares @ features)[:, None]

    def by_population(self, by_mean: Array, by_covariance: Array, by_logits: Array) -> Array:
        """Derivatives by a person's own prior mean, covariance and logits, as derivatives by the population's vector.

        All arrays start with the same two axes, of which the first is people. The mean and the covariance are on the
        scale where the person's population is standard normal.
        """
        predictors, start = self.at.predictors, by_mean.shape[:2]
        by_basis = (by_covariance.reshape(-1, self._size**2) @ _symmetric_basis(self._size)).reshape(*start, -1)
        return _times_predictors(
            predictors.rows, predictors.groups, by_mean @ self.at.inverse_roots, by_basis, by_logits
        )

    @cached_property
    def _by_pattern(self) -> Array:
        """People x patterns x vector: the gradient of a person's log-likelihood if their pattern were known."""
        deviations = self.at.standardised.means
        return self.by_population(deviations, (outer(deviations, deviations) - self._weights) / 2, self._by_logits)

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
        by_covariances = transformed(population.covariance_prior_slope(), population.roots)
        by_basis = by_covariances.reshape(len(by_covariances), -1) @ _symmetric_basis(self._size)
        by_logits = (at.predictors.rows.T * at.predictors.prior_people) @ (at.patterns.prior @ self._by_logits)
        of_priors = np.concatenate([-MEANS_PRECISION * population.means, by_basis, by_logits], axis=None)
        return self._by_person.sum(axis=(0, 1)) + of_priors

    @cached_property
    def uncertainty_root(self) -> Array:
        """A matrix whose product with its transpose is the inverse of the information."""
        complete = _block_diagonal(self._of_means, self._of_covariances(), self._of_logits)
        missing = np.sqrt(self.at.probabilities)[:, :, None] * self.of_log_probabilities
        missing = missing.reshape(-1, len(complete))
        return inverse_root(complete, missing.T @ missing)

    @cached_property
    def error_root(self) -> Array:
        """The same for the covariance of the population's errors, which is larger in a small study.

        The means are weighted by covariances that are themselves estimated. That adds to their variance, and hides as
        much again from the information (Kenward and Roger, 1997).
        """
        at, size, rows = self.at, self._size, self.at.predictors.rows
        deviations = at.probabilities[:, :, None] * at.standardised.means
        products = self._weights.reshape(*deviations.shape[:2], -1).mT @ deviations
        of_people = at.inverse_roots.mT @ products.reshape(len(rows), size, -1) @ _symmetric_basis(size)
        places = outer(rows, rows[:, : at.predictors.groups])
        across = np.tensordot(places, of_people, (0, 0)).transpose(0, 2, 1, 3).reshape(at.population.means.size, -1)
        means, covariances = across.shape
        root = self.uncertainty_root.copy()
        root[:means] -= np.sqrt(2) * np.linalg.solve(self._of_means, across) @ root[means : means + covariances]
        return root

    def _by_predictors(self, matrices: Array) -> Array:
        """The sum over people of the Kronecker product of their predictors' outer product and their matrix."""
        count, size = self.at.predictors.rows.shape[1], matrices.shape[-1]
        total = self.at.predictors.products @ matrices.reshape(len(matrices), -1)
        return total.reshape(count, count, size, size).transpose(0, 2, 1, 3).reshape(count * size, -1)

    @cached_property
    def _of_means(self) -> Array:
        weights = np.einsum("nc,ncij->nij", self.at.probabilities, self._weights)
        information = self._by_predictors(transformed(weights, self.at.inverse_roots))
        return concave(information) + MEANS_PRECISION * identity(len(information))

    @cached_property
    def _of_logits(self) -> Array:
        counts = (1 + self.at.predictors.prior_people)[:, None] * self.at.shares
        return self._by_predictors((counts[:, :, None] * self._by_logits).mT @ self._by_logits)

    def _of_covariances(self) -> Array:
        """A person gives tr(W E W F) / 2 for the changes E and F."""
        size, basis = self._size, _symmetric_basis(self._size)
        weights = np.sqrt(self.at.probabilities)[:, :, None, None] * self._weights
        of_groups = (weights[members].reshape(-1, size * size) for members in self.at.predictors.members)
        products = np.array([own.T @ own for own in of_groups]).reshape(-1, size, size, size, size)
        blocks = basis.T @ products.transpose(0, 1, 3, 2, 4).reshape(-1, size * size, size * size) @ basis
        return _block_diagonal(*concave(blocks / 2)) + self._of_covariances_prior

    @property
    def _of_covariances_prior(self) -> Array:
        population = self.at.population
        return _prior_information(*population.covariances.shape[:2], population.shrinkage, population.prior_weight)

    @property
    def effective_parameters(self) -> float:
        """The number of means and covariances, each counted by the share of its information that is not the prior's."""
        of_means = MEANS_PRECISION * np.eye(self.at.population.means.size)
        prior = _block_diagonal(of_means, self._of_covariances_prior)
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
        group = self.at.predictors.group
        of_means = self._by_predictors(self.at.population.inverted.inverse[group])
        of_covariances = np.diag(np.repeat(np.bincount(group) / 2, self._size * (self._size + 1) // 2))
        information = _block_diagonal(of_means, of_covariances, self._of_logits)
        return self.uncertainty_root.T @ information @ self.uncertainty_root

    @cached_property
    def distance(self) -> float:
        """The step's largest part, in standard errors."""
        return float((np.abs(self.step) / np.linalg.norm(self.uncertainty_root, axis=1)).max())

    def reach(self, step: Array) -> float:
        """The farthest that a step moves anyone's prior mean, in population SDs."""
        means = self.at.population.means
        moves = times(self.at.inverse_roots, self.at.predictors.rows @ step[: means.size].reshape(means.shape))
        return float(np.sqrt(dot(moves, moves).max()))

    def moved(self, step: Array) -> Mixture:
        """The population after a step, whose changes of variances and shares are limited."""
        now = self.at.population
        first, last, size = now.means.size, len(step) - now.logits.size, self._size
        means, covariances, logits = step[:first], step[first:last], step[last:]
        changes = covariances.reshape(len(now.roots), -1) @ _symmetric_basis(size).T
        factors, axes = np.linalg.eigh(identity(size) + changes.reshape(-1, size, size))
        axes = now.roots @ axes
        covariances = (axes * factors.clip(*FACTORS)[:, None]) @ axes.mT
        logits = logits.reshape(now.logits.shape)
        farthest = np.abs(self.at.predictors.rows @ logits @ self.at.patterns.features.T).max()
        logits = logits * LOGIT_REACH / max(farthest, LOGIT_REACH)
        return Mixture(now.means + means.reshape(-1, size), covariances, now.logits + logits)
