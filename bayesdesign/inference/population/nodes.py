"""Quasi-Monte Carlo nodes under each data set's posterior, and the true likelihood at them.

The likelihood is the dear part of a fit, so nodes stay where they are for as long as they cover the posterior.
"""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from scipy import special
from scipy.stats import qmc

from bayesdesign.inference.population.likelihood import Likelihood
from bayesdesign.inference.population.small_matrices import Normals, dot, inverted, outer, standardised
from bayesdesign.model.trials import Array

MOST_DIVERGENCE = 0.2  # of a posterior from the normal distribution that placed its nodes (Kullback-Leibler, in nats)


class Nodes(NamedTuple):
    """A rule for integrals over the standard normal, which is exact for its first two moments."""

    points: Array  # dimensions x nodes
    log_weights: Array
    squares: Array  # nodes x flattened outer products

    def quadratic(self, precision: Array, natural: Array) -> Array:
        """Data sets x nodes: ``natural @ node - node @ precision @ node / 2``."""
        return natural @ self.points - (precision / 2).reshape(len(natural), -1) @ self.squares.T

    def moments(self, weights: Array, about: Array) -> tuple[Array, Array]:
        """The nodes' mean, and their second moment about a point, under each data set's weights."""
        mean = weights @ self.points.T
        squares = (weights @ self.squares).reshape(*about.shape, -1)
        return mean, squares - outer(mean, mean) + outer(mean - about, mean - about)


@cache
def nodes(size: int, count: int) -> Nodes:
    """Mirrored Sobol points, spread a little wider than the normal so that a heavier tail is seen."""
    half = special.ndtri(qmc.Sobol(size, seed=0).random(count // 2))
    points, widening = np.vstack([half, -half]), 1 + 0.9 / size
    weights = special.softmax(-0.5 * (points**2).sum(axis=1) * (widening**2 - 1))
    points = points @ np.linalg.inv(np.linalg.cholesky((points.T * weights) @ points)).T
    return Nodes(np.ascontiguousarray(points.T), np.log(weights), outer(points, points).reshape(count, -1))


def fewest_nodes(size: int) -> int:
    """Enough for a rough fit of this many z values."""
    return 16 << (size - 1).bit_length()


@lru_cache(maxsize=32)
def rotations(size: int, count: int) -> Array:
    """So many random orthogonal matrices, which are the same in every study."""
    return np.linalg.qr(np.random.default_rng(0).normal(size=(count, size, size)))[0]


class PlacedNodes(NamedTuple):
    """Each data set's log-likelihood at the z values ``mean + root @ node``.

    Each has the nodes in a rotation of its own. The same error in everyone would add up, and in a large study would
    outweigh what the data say about a spread.
    """

    rule: Nodes
    rotations: Array
    means: Array
    roots: Array
    inverse_roots: Array
    log_likelihoods: Array  # data sets x nodes

    @classmethod
    def under(
        cls, likelihood: Likelihood, fields: Array, means: Array, covariances: Array, rule: Nodes, rotations: Array
    ) -> "PlacedNodes":
        """Under these normal posteriors."""
        roots = np.linalg.cholesky(covariances) @ rotations
        found = likelihood.around(fields, means, roots, rule.points)
        return cls(rule, rotations, means, roots, roots.mT @ inverted(covariances).inverse, found)

    def following(self, likelihood: Likelihood, fields: Array, means: Array, covariances: Array) -> "PlacedNodes":
        """The same, but placed anew for the data sets whose posteriors have moved away."""
        centre, spread = self.standardised(means, covariances)
        traces = np.einsum("nii->n", spread)
        divergence = (traces - centre.shape[1] + dot(centre, centre) - inverted(spread).log_determinant) / 2
        moved = np.flatnonzero(divergence > MOST_DIVERGENCE)
        if not len(moved):
            return self
        anew = self.under(likelihood, fields[moved], means[moved], covariances[moved], self.rule, self.rotations[moved])
        arrays = [each.copy() for each in self[1:]]
        for array, new in zip(arrays, anew[1:]):
            array[moved] = new
        return PlacedNodes(self.rule, *arrays)

    def standardised(self, means: Array, covariances: Array) -> Normals:
        """Normal distributions of z, as distributions of the node."""
        centres, spreads = standardised(means[:, None], covariances[:, None], self.means, self.inverse_roots)
        return Normals(centres[:, 0], spreads[:, 0])

    def points(self) -> Array:
        """Data sets x nodes x z values."""
        return self.means[:, None, :] + (self.roots @ self.rule.points).mT
