"""Random numbers that depend on the seed, a label and a person's index, and on nothing else."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from bayesdesign.model.trials import Array

Label = str | int


def seed_for(seed: int, *labels: Label) -> int:
    """A seed of its own for each distinct list of labels."""
    return int.from_bytes(hashlib.sha256(repr((seed, *labels)).encode()).digest()[:16], "little")


@dataclass(frozen=True)
class Draws:
    """The random numbers of the people numbered ``start`` to ``start + count - 1``.

    Each person owns a fixed stretch of each stream, so results do not depend on how people are split into jobs.
    """

    seed: int
    start: int
    count: int

    def within(self, *labels: Label) -> "Draws":
        """Independent numbers for the same people."""
        return replace(self, seed=seed_for(self.seed, *labels))

    def uniform(self, label: Label, each: int) -> Array:
        """People x ``each`` numbers in [0, 1)."""
        stream = np.random.PCG64(seed_for(self.seed, label)).advance(self.start * each)
        return np.random.Generator(stream).random((self.count, each))

    def normal(self, label: Label, each: int) -> Array:
        """People x ``each`` standard normal numbers, by inversion, which takes one uniform number apiece."""
        return ndtri(np.maximum(self.uniform(label, each), 2.0**-54))

    def logistic(self, label: Label, each: int) -> Array:
        """People x ``each`` standard logistic numbers."""
        u = np.maximum(self.uniform(label, each), 2.0**-54)
        return np.log(u / (1 - u))
