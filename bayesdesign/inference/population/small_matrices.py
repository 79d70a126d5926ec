"""Algebra on stacks of small matrices, one for each person. The last two axes are a matrix, and the last one a vector.

NumPy calls LAPACK once for each matrix, which takes ten times as long as the arithmetic. So the dear ones are compiled.
"""

import math

import numpy as np

from bayesdesign import jit
from bayesdesign.model.trials import Array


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
    """The inverses, and the logs of the absolute determinants. A singular matrix gives numbers that are not finite."""
    inverses, size = np.array(matrices, order="C"), matrices.shape[-1]
    log_determinants = _invert(inverses.reshape(math.prod(matrices.shape[:-2]), size, size))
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
def _invert(matrices: Array) -> Array:
    """In place, by Gauss-Jordan elimination with partial pivoting. Gives the log determinants."""
    count, size, _ = matrices.shape
    log_determinants, swapped = np.zeros(count), np.empty(size, np.int64)
    for n in range(count):
        for k in range(size):
            swapped[k] = k
            for i in range(k + 1, size):
                if abs(matrices[n, i, k]) > abs(matrices[n, swapped[k], k]):
                    swapped[k] = i
            for j in range(size):
                matrices[n, k, j], matrices[n, swapped[k], j] = matrices[n, swapped[k], j], matrices[n, k, j]
            log_determinants[n] += np.log(abs(matrices[n, k, k]))
            scale, matrices[n, k, k] = 1 / matrices[n, k, k], 1.0
            for j in range(size):
                matrices[n, k, j] *= scale
            for i in range(size):
                if i != k:
                    multiple, matrices[n, i, k] = matrices[n, i, k], 0.0
                    for j in range(size):
                        matrices[n, i, j] -= multiple * matrices[n, k, j]
        for k in range(size - 1, -1, -1):  # swapping a matrix's rows swaps its inverse's columns
            for i in range(size):
                matrices[n, i, k], matrices[n, i, swapped[k]] = matrices[n, i, swapped[k]], matrices[n, i, k]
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
