"""The delta rule over stimuli and options: only the chosen entry moves.

Q[stimulus, choice] += alpha * (reward - Q[stimulus, choice])
"""

from typing import Any

import numpy as np

from bayesdesign.model.functions import REAL, UNIT
from bayesdesign.model.trials import Array, Task

response = "softmax"
parameters = {"alpha": UNIT, "q0": REAL}


def initial(p: Any, task: Task) -> Array:
    return np.full((task.cues, task.options), p.q0)


def predict(p: Any, q: Array, cues: Array) -> Array:
    return cues @ q


def update(p: Any, q: Array, cues: Array, choice: int, reward: float) -> Array:
    q[:, choice] += p.alpha * (reward - cues @ q[:, choice]) * cues
    return q
