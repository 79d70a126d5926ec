"""Gaussian sites, which stand in for likelihoods in expectation propagation (Minka, 2001)."""

from typing import NamedTuple

import numpy as np

from bayesdesign import jit
from bayesdesign.inference.population.one_matrix import inner, multiply
from bayesdesign.inference.population.small_matrices import transformed
from bayesdesign.model.trials import Array


class Sites(NamedTuple):
    """Log-likelihoods of z, each as ``constant + natural @ z - z @ precision @ z / 2``.

    The arrays share their leading axes, which count data sets or people.
    """

    precision: Array
    natural: Array
    constant: Array

    @classmethod
    def flat(cls, shape: tuple[int, ...], size: int) -> "Sites":
        """So many that are 0 at any ``size`` z values."""
        return cls(np.zeros((*shape, size, size)), np.zeros((*shape, size)), np.zeros(shape))

    def only(self, rows: Array) -> "Sites":
        """Some of them."""
        return Sites(*(each[rows] for each in self))

    def plus(self, other: "Sites") -> "Sites":
        """The log of the product of two likelihoods."""
        return Sites(*(own + theirs for own, theirs in zip(self, other)))

    def substituted(self, origin: Array, matrix: Array) -> "Sites":
        """The same as functions of u, where ``z = origin + matrix @ u``."""
        return Sites(transformed(self.precision, matrix), *_slopes_and_values(self, origin, matrix))


@jit.inlined
def site_at(precision: Array, natural: Array, constant: float, z: Array, slope: Array) -> float:
    """One site's value at z. Its gradient there is written into ``slope``."""
    multiply(precision, z, slope)
    value = constant + inner(natural, z) - inner(slope, z) / 2
    for i in range(len(z)):
        slope[i] = natural[i] - slope[i]
    return value


@jit.compiled
def _slopes_and_values(sites: Sites, origin: Array, matrix: Array) -> tuple[Array, Array]:
    precision, natural, constant = sites
    slopes, values, by_z = np.empty_like(natural), np.empty_like(constant), np.empty(natural.shape[1])
    for n in range(len(values)):
        values[n] = site_at(precision[n], natural[n], constant[n], origin[n], by_z)
        multiply(matrix[n].T, by_z, slopes[n])
    return slopes, values
