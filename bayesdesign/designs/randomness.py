"""The ``random`` that a task's draw function gets."""

import math
from collections import Counter
from functools import lru_cache
from typing import Any

import numpy as np

from bayesdesign.designs.exact import checked_ordering
from bayesdesign.designs.ordering import Ordering, shuffled
from bayesdesign.model.draws import Draws
from bayesdesign.model.shares import apportion
from bayesdesign.model.trials import Array, Task


@lru_cache(maxsize=64)
def _ordering(counts: tuple[tuple[int, ...], ...], max_run: int | None) -> Ordering:
    return checked_ordering(Task.choice(len(counts[0]), 2), np.array(counts), max_run)


class Random:
    """Random numbers for many people at once. Every result has the people on its first axis.

    Each call has a stream of its own. Naming the ``stream`` keeps it the same when calls before it come and go.
    """

    def __init__(self, draws: Draws, max_run: int | None) -> None:
        self._draws, self._max_run, self._calls = draws, max_run, Counter[str]()
        self.people = draws.count

    def _label(self, stream: str) -> str:
        self._calls[stream] += 1
        return stream if self._calls[stream] == 1 else f"{stream} {self._calls[stream]}"

    def uniform(self, *shape: int, stream: str = "task") -> Array:
        """Numbers from 0 to 1."""
        return self._draws.uniform(self._label(stream), math.prod(shape)).reshape(self.people, *shape)

    def normal(self, *shape: int, stream: str = "task") -> Array:
        """Standard normal numbers."""
        return self._draws.normal(self._label(stream), math.prod(shape)).reshape(self.people, *shape)

    def shuffled(self, items: Any, block: int | None = None, stream: str = "task") -> Array:
        """The items in an order of each person's own. With ``block``, they stay within blocks of that length."""
        items = np.asarray(items)
        lengths = np.diff([*range(0, len(items), block or max(len(items), 1)), len(items)])
        order = np.tile(np.arange(len(items)), (self.people, 1))
        return items[shuffled(order, lengths, self.uniform(len(items), stream=stream))]

    def evenly(self, trials: int, kinds: int, stream: str = "task") -> Array:
        """Numbers below ``kinds``, equally often in shuffled order. Chance decides which get the trials left over."""
        labels = self.shuffled(np.arange(kinds), stream=stream)
        return np.take_along_axis(labels, self.shuffled(np.arange(trials) % kinds, stream=stream), axis=1)

    def stimuli(self, trials: Any, shares: Any) -> Array:
        """Stimulus numbers in these shares, shuffled within the design's max_run.

        With a list of ``trials``, each is a stage that has its own row of shares.
        """
        lengths = np.atleast_1d(trials)
        rows = np.broadcast_to(np.asarray(shares, float), (len(lengths), np.shape(shares)[-1]))
        counts = tuple(tuple(apportion(int(length), row).tolist()) for length, row in zip(lengths, rows))
        label = self._label("order")
        return _ordering(counts, self._max_run).draw(self._draws if label == "order" else self._draws.within(label))
