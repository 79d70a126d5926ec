"""Guessing with a bias (Wilson & Collins 2019, model 1): `preference`, stated as a probability.

P(option 0) = bias, and the other options share the rest evenly

Under a limited offer these chances are rescaled over the options on offer. bias lies between 0 and 1.
"""

from typing import Any

import numpy as np

from bayesdesign.learners.preference import initial, predict, response, update
from bayesdesign.model.functions import UNIT
from bayesdesign.model.trials import Array

__all__ = ["bias", "initial", "parameters", "predict", "response", "update"]

parameters = {"bias": UNIT}

RAREST = 1e-12  # keeps the logits finite when bias is 0 or 1


def bias(p: Any, values: Array, cues: Array) -> Array:
    first = np.arange(len(values)) == 0
    return np.log(np.maximum(np.where(first, p.bias, (1 - p.bias) / (len(values) - 1)), RAREST))
