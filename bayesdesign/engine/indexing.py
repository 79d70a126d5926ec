"""Read and assign at a position that is not known until the kernel runs, by trying every position.

``before`` and ``after`` are the parts of the index on either side of that position.
"""

import math
from typing import Any

import numpy as np

Key = tuple[Any, ...]


def _matches(items: np.ndarray, before: Key, position: Any, after: Key) -> list[Any]:
    """For each place along the axis, whether the position names it. A negative one counts from the end."""

    def axes(parts: Key) -> int:
        return sum(part is not None for part in parts)

    from_the_end = any(part is Ellipsis for part in before)
    length = items.shape[-1 - axes(after) if from_the_end else axes(before)]
    position = np.where(position < 0, position + length, position)
    return [position == place for place in range(length)]


def read(items: np.ndarray, before: Key, position: Any, after: Key) -> Any:
    """A kernel cannot raise an IndexError, so a position that is out of range reads NaN."""
    result: Any = math.nan
    for place, match in enumerate(_matches(items, before, position, after)):
        result = np.where(match, items[(*before, place, *after)], result)
    return result


def assign(items: np.ndarray, before: Key, position: Any, after: Key, value: Any) -> None:
    """A position that is out of range changes nothing."""
    for place, match in enumerate(_matches(items, before, position, after)):
        key = (*before, place, *after)
        items[key] = np.where(match, value, items[key])
