"""Algebra on one small matrix, for compiled loops over people.

A new array would cost more than the arithmetic, so each function writes into one that it is given.
"""

import numpy as np

from bayesdesign import jit
from bayesdesign.model.trials import Array


@jit.inlined
def inner(first: Array, second: Array) -> float:
    """``first @ second``, of two vectors."""
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@jit.inlined
def multiply(matrix: Array, vector: Array, result: Array) -> None:
    """``matrix @ vector``."""
    for i in range(len(result)):
        total = 0.0
        for j in range(len(vector)):
            total += matrix[i, j] * vector[j]
        result[i] = total


@jit.inlined
def transform(form: Array, matrix: Array, result: Array) -> None:
    """``matrix.T @ form @ matrix``."""
    size = len(form)
    for k in range(size):
        for j in range(size):
            entry = 0.0  # of form @ matrix
            for m in range(size):
                entry += form[k, m] * matrix[m, j]
            for i in range(size):
                result[j, i] = entry * matrix[k, i] + (result[j, i] if k else 0.0)


@jit.inlined
def invert(matrix: Array) -> float:
    """A positive definite matrix in place, by Gauss-Jordan elimination. Gives the log of its determinant."""
    size, log_determinant = len(matrix), 0.0
    for k in range(size):
        log_determinant += np.log(abs(matrix[k, k]))
        scale, matrix[k, k] = 1 / matrix[k, k], 1.0
        for j in range(size):
            matrix[k, j] *= scale
        for i in range(size):
            if i != k:
                multiple, matrix[i, k] = matrix[i, k], 0.0
                for j in range(size):
                    matrix[i, j] -= multiple * matrix[k, j]
    return log_determinant
