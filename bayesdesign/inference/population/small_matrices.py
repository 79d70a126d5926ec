"""Algebra on stacks of small matrices, one for each person. The last two axes are a matrix, and the last one a vector.

NumPy calls LAPACK once for each matrix, which takes ten times as long as the arithmetic. So the dear ones are compiled.
"""

import math
from functools import cache

import numpy as np

from bayesdesign import jit
from bayesdesign.inference.population.one_matrix import invert, multiply, transform
from bayesdesign.model.trials import Array


@cache
def identity(size: int) -> Array:
    """One that is shared, and so cannot be changed."""
    matrix = np.eye(size)
    matrix.flags.writeable = False
    return matrix


def times(matrices: Array, vectors: Array) -> Array:
    """Each matrix times its vector."""
    return np.einsum("...ij,...j->...i", matrices, vectors)


def dot(first: Array, second: Array) -> Array:
    """Each pair of vectors' inner product."""
    return np.einsum("...i,...i->...", first, second)


def outer(first: Array, second: Array) -> Array:
    """Each pair of vectors' outer product."""
    return first[..., :, None] * second[..., None, :]


def inverted(matrices: Array) -> tuple[Array, Array]:
    """The inverses of positive definite matrices, and the logs of their determinants."""
    inverses, size = np.array(matrices, order="C"), matrices.shape[-1]
    log_determinants = _invert_each(inverses.reshape(math.prod(matrices.shape[:-2]), size, size))
    return inverses, log_determinants.reshape(matrices.shape[:-2])


def concave(precisions: Array) -> Array:
    """The nearest symmetric matrices that have no negative eigenvalue."""
    if not precisions.size:
        return precisions
    nearest = np.array(precisions, order="C").reshape(-1, *precisions.shape[-2:])
    if (indefinite := ~_are_positive_definite(nearest)).any():
        values, axes = np.linalg.eigh(nearest[indefinite])
        nearest[indefinite] = (axes * np.maximum(values, 0)[:, None]) @ axes.mT
    return nearest.reshape(precisions.shape)


@jit.compiled
def transformed(forms: Array, matrices: Array) -> Array:
    """Each ``matrix.T @ form @ matrix``."""
    results = np.empty_like(forms)
    for n in range(len(forms)):
        transform(forms[n], matrices[n], results[n])
    return results


@jit.compiled
def standardised(means: Array, covariances: Array, origins: Array, inverse_roots: Array) -> tuple[Array, Array]:
    """Normal distributions of z, as distributions of ``inverse_root @ (z - origin)``.

    Each person has one origin and one root, and a row of distributions.
    """
    centres, spreads, deviation = np.empty_like(means), np.empty_like(covariances), np.empty(means.shape[2])
    for n, c in np.ndindex(means.shape[:2]):
        for i in range(len(deviation)):
            deviation[i] = means[n, c, i] - origins[n, i]
        multiply(inverse_roots[n], deviation, centres[n, c])
        transform(covariances[n, c], inverse_roots[n].T, spreads[n, c])
    return centres, spreads


@jit.compiled
def _invert_each(matrices: Array) -> Array:
    log_determinants = np.empty(len(matrices))
    for n in range(len(matrices)):
        log_determinants[n] = invert(matrices[n])
    return log_determinants


@jit.compiled
def _are_positive_definite(matrices: Array) -> Array:
    """Those whose Cholesky factorisation succeeds."""
    count, size, _ = matrices.shape
    definite, root = np.empty(count, np.bool_), np.empty((size, size))
    for n in range(count):
        for i in range(size):
            for j in range(i + 1):
                rest = matrices[n, i, j]
                for k in range(j):
                    rest -= root[i, k] * root[j, k]
                root[i, j] = np.sqrt(rest) if i == j else rest / root[j, j]
        definite[n] = root[size - 1, size - 1] > 0  # an earlier failure makes it NaN
    return definite
