"""Algebra on stacks of small matrices, one for each person. The last two axes are a matrix, and the last one a vector.

NumPy calls LAPACK once for each matrix, which takes ten times as long as the arithmetic. So the dear ones are compiled.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from bayesdesign import jit
from bayesdesign.inference.population.one_matrix import invert, multiply, transform
from bayesdesign.model.trials import Array


class Inverted(NamedTuple):
    """Positive definite matrices' inverses, and the logs of the matrices' determinants."""

    inverse: Array
    log_determinant: Array


class Normals(NamedTuple):
    """Normal distributions."""

    means: Array
    covariances: Array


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


def inverted(matrices: Array) -> Inverted:
    """They must be positive definite. A singular matrix gives numbers that are not finite."""
    inverses, size = np.array(matrices, order="C"), matrices.shape[-1]
    log_determinants = _invert_each(inverses.reshape(math.prod(matrices.shape[:-2]), size, size))
    return Inverted(inverses, log_determinants.reshape(matrices.shape[:-2]))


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


def softmax(logs: Array) -> tuple[Array, Array]:
    """Each row's exponentials over their sum, and the log of that sum."""
    shares, largest = _less_the_largest(logs)
    np.exp(shares, out=shares)  # NumPy's takes several numbers at once, and Numba's does not
    return shares, largest + np.log(_divide_by_sums(shares))


@jit.compiled
def standardised(means: Array, covariances: Array, origins: Array, inverse_roots: Array) -> Normals:
    """Normal distributions of z, as distributions of ``inverse_root @ (z - origin)``.

    Each person has one origin and one root, and a row of distributions.
    """
    centres, spreads, deviation = np.empty_like(means), np.empty_like(covariances), np.empty(means.shape[2])
    for n, c in np.ndindex(means.shape[:2]):
        for i in range(len(deviation)):
            deviation[i] = means[n, c, i] - origins[n, i]
        multiply(inverse_roots[n], deviation, centres[n, c])
        transform(covariances[n, c], inverse_roots[n].T, spreads[n, c])
    return Normals(centres, spreads)


@jit.compiled
def _less_the_largest(rows: Array) -> tuple[Array, Array]:
    differences, largest = np.empty_like(rows), np.full(len(rows), -np.inf)
    for n in range(len(rows)):
        for k in range(rows.shape[1]):
            largest[n] = max(largest[n], rows[n, k])
        for k in range(rows.shape[1]):
            differences[n, k] = rows[n, k] - largest[n]
    return differences, largest


@jit.compiled
def _divide_by_sums(rows: Array) -> Array:
    """In place. Gives the sums."""
    sums = np.empty(len(rows))
    for n in range(len(rows)):
        sums[n] = total = rows[n].sum()
        for k in range(rows.shape[1]):
            rows[n, k] /= total
    return sums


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
