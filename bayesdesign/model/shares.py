"""Share a whole number of things out."""

from collections.abc import Sequence

import numpy as np

from bayesdesign.model.trials import Array


def apportion(total: int, shares: Array) -> Array:
    """Whole numbers that sum to ``total``, by largest remainder."""
    wanted = np.round(total * shares / shares.sum(), 9)
    counts = np.floor(wanted).astype(np.int64)
    counts[np.argsort(counts - wanted, kind="stable")[: total - counts.sum()]] += 1
    return counts


def in_proportion(total: int, lengths: Sequence[int]) -> list[int]:
    """Stages' lengths with a new total. A short one, such as a test, keeps one trial."""
    shares = apportion(total, np.array(lengths))
    while shares.min() == 0 and shares.max() > 1:
        shares[[shares.argmin(), shares.argmax()]] += [1, -1]
    return shares.tolist()
