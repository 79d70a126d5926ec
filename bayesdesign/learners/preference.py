"""No learning in a choice task: a fixed preference for option 0, in logits, over the others."""

from typing import Any

import numpy as np

from bayesdesign.model.functions import REAL
from bayesdesign.model.trials import Array, Task

response = "softmax"
parameters = {"preference": REAL}


def initial(p: Any, task: Task) -> Array:
    return np.zeros(task.options)


def predict(p: Any, values: Array, cues: Array) -> Array:
    return values


def bias(p: Any, values: Array, cues: Array) -> Array:
    return p.preference * np.eye(len(values))[0]


def update(p: Any, values: Array, cues: Array, choice: int, reward: float) -> Array:
    return values
