"""NumPy's and SciPy's array functions, rewritten with np.where wherever the originals branch on values.

Each takes the original's arguments, of which the first is an array that can hold traced numbers.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import special


def choose(condition: Any, yes: Any, no: Any) -> Any:
    """One of two numbers. A condition that is already known leaves the number as it is."""
    if isinstance(condition, bool | np.bool_):
        return yes if condition else no
    return np.where(condition, yes, no)


def _along(rule: Callable[[list[Any]], list[Any]], items: Any, axis: int | None) -> np.ndarray:
    """Apply a rule from list to list along an axis, or to all items if it is None."""
    items = np.asarray(items, dtype=object)
    rows = items.ravel() if axis is None else np.moveaxis(items, axis, -1)
    results = np.array([rule(list(rows[place])) for place in np.ndindex(rows.shape[:-1])], dtype=object)
    return np.moveaxis(results.reshape(*rows.shape[:-1], -1), -1, axis or 0)


def _reduced(rule: Callable[[list[Any]], Any], items: Any, axis: int | None, keepdims: bool) -> np.ndarray:
    results = _along(lambda row: [rule(row)], items, axis)
    if not keepdims:
        return results.squeeze(axis)
    return results.reshape([1] * np.ndim(items)) if axis is None else results


def _whole(positions: np.ndarray) -> Any:
    """Positions that are all known become ordinary integers."""
    known = all(isinstance(position, int) for position in positions.flat)
    return positions.astype(int)[()] if known else positions


def _first_largest(row: list[Any]) -> Any:
    largest, position = row[0], 0
    for k, item in enumerate(row[1:], 1):
        larger = largest < item
        largest, position = choose(larger, item, largest), choose(larger, k, position)
    return position


def _sorted(row: list[Any]) -> tuple[list[Any], list[Any]]:
    """The items in order, and where each came from. Only neighbours are exchanged, so ties keep their order."""
    positions: list[Any] = list(range(len(row)))
    for end in range(1, len(row)):
        for k in range(end, 0, -1):
            exchange = row[k] < row[k - 1]
            for each in (row, positions):
                each[k - 1], each[k] = choose(exchange, each[k], each[k - 1]), choose(exchange, each[k - 1], each[k])
    return row, positions


def _middle(row: list[Any]) -> Any:
    ordered, _ = _sorted(row)
    return (ordered[(len(row) - 1) // 2] + ordered[len(row) // 2]) / 2


def argmax(a: Any, axis: int | None = None, *, keepdims: bool = False) -> Any:
    return _whole(_reduced(_first_largest, a, axis, keepdims))


def argmin(a: Any, axis: int | None = None, *, keepdims: bool = False) -> Any:
    return argmax(-1.0 * a, axis, keepdims=keepdims)


def sort(a: Any, axis: int | None = -1, kind: str | None = None, *, stable: bool | None = None) -> Any:
    return _along(lambda row: _sorted(row)[0], a, axis)


def argsort(a: Any, axis: int | None = -1, kind: str | None = None, *, stable: bool | None = None) -> Any:
    return _whole(_along(lambda row: _sorted(row)[1], a, axis))


def median(a: Any, axis: int | None = None, *, keepdims: bool = False) -> Any:
    return _reduced(_middle, a, axis, keepdims)


def any_(a: Any, axis: int | None = None, *, keepdims: bool = False) -> Any:
    return count_nonzero(a, axis, keepdims=keepdims) > 0


def all_(a: Any, axis: int | None = None, *, keepdims: bool = False) -> Any:
    return count_nonzero(a == 0, axis, keepdims=keepdims) == 0


def count_nonzero(a: Any, axis: int | None = None, *, keepdims: bool = False) -> Any:
    return np.sum(a != 0, axis=axis, keepdims=keepdims)


def ptp(a: Any, axis: int | None = None, *, keepdims: bool = False) -> Any:
    return a.max(axis=axis, keepdims=keepdims) - a.min(axis=axis, keepdims=keepdims)


def var(a: Any, axis: Any = None, *, ddof: float = 0, keepdims: bool = False) -> Any:
    squares = np.sum((a - a.mean(axis=axis, keepdims=True)) ** 2, axis=axis, keepdims=keepdims)
    return squares / (a.size // np.size(squares) - ddof)


def std(a: Any, axis: Any = None, *, ddof: float = 0, keepdims: bool = False) -> Any:
    return np.sqrt(var(a, axis, ddof=ddof, keepdims=keepdims))


def round_(a: Any, decimals: int = 0) -> Any:
    scale = 10.0 ** abs(decimals)
    return np.rint(a * scale) / scale if decimals >= 0 else np.rint(a / scale) * scale


def take(a: Any, indices: Any, axis: int | None = None) -> Any:
    if axis is None:
        return a.ravel()[indices]
    return a[(*[slice(None)] * (axis % a.ndim), indices)]


def searchsorted(a: Any, v: Any, side: str = "left") -> Any:
    return sum(np.where(edge < v if side == "left" else edge <= v, 1, 0) for edge in a)


def interp(x: Any, xp: Sequence[Any], fp: Sequence[Any]) -> Any:
    result = fp[0]
    for k in range(1, len(xp)):
        line = fp[k - 1] + (x - xp[k - 1]) * (fp[k] - fp[k - 1]) / (xp[k] - xp[k - 1])
        result = np.where(x >= xp[k - 1], line, result)
    return np.where(x >= xp[-1], fp[-1], result)


def isclose(a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8) -> Any:
    return (a == b) | ((np.abs(a - b) <= atol + rtol * np.abs(b)) & np.isfinite(b))


def allclose(a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8) -> Any:
    return np.all(isclose(a, b, rtol, atol))


def nan_to_num(x: Any, *, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None) -> Any:
    largest = np.finfo(float).max
    x = np.where(x == math.inf, largest if posinf is None else posinf, x)
    x = np.where(x == -math.inf, -largest if neginf is None else neginf, x)
    return np.where(np.isnan(x), nan, x)


def logsumexp(a: Any, axis: Any = None, b: Any = 1.0, keepdims: bool = False) -> Any:
    largest = a.max(axis=axis, keepdims=True)
    shift = np.where(np.isfinite(largest), largest, 0.0)
    total = np.sum(b * np.exp(a - shift), axis=axis, keepdims=True)
    result = shift + np.log(total)
    return result if keepdims or not np.ndim(result) else np.squeeze(result, axis)


def softmax(x: Any, axis: Any = None) -> Any:
    weights = np.exp(x - x.max(axis=axis, keepdims=True))
    return weights / np.sum(weights, axis=axis, keepdims=True)


def log_softmax(x: Any, axis: Any = None) -> Any:
    return x - logsumexp(x, axis, keepdims=True)


# What replaces each function when its arguments hold traced numbers.
REWRITTEN: dict[Any, Callable[..., Any]] = {
    np.argmax: argmax,
    np.argmin: argmin,
    np.sort: sort,
    np.argsort: argsort,
    np.median: median,
    np.any: any_,
    np.all: all_,
    np.count_nonzero: count_nonzero,
    np.ptp: ptp,
    np.var: var,
    np.std: std,
    np.round: round_,
    np.around: round_,
    np.take: take,
    np.searchsorted: searchsorted,
    np.interp: interp,
    np.isclose: isclose,
    np.allclose: allclose,
    np.nan_to_num: nan_to_num,
    special.logsumexp: logsumexp,
    special.softmax: softmax,
    special.log_softmax: log_softmax,
}
