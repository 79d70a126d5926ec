"""What goes on inside a model on each trial of a data set."""

from dataclasses import dataclass

import numpy as np

from bayesdesign.model.trials import Array


@dataclass(frozen=True)
class Latents:
    """Arrays that end in people x trials. All but the error are from before the model learns."""

    loglik: Array  # 0 where nothing is scored
    error: Array  # NaN where nothing is learned
    means: Array  # options (or 1) x ...: each option's probability, or the mean response
    predictions: Array  # options (or 1) x ...
    biases: Array  # options (or 1) x ...
    state: Array  # items x ...

    @classmethod
    def of(cls, records: Array, size: int) -> "Latents":
        """From the records of ``programs.latents``."""
        rows = np.moveaxis(records, 1, 0)
        return cls(rows[0], rows[1], *np.split(rows[2:], [size, 2 * size, 3 * size]))
