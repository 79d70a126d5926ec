"""The delta rule with a bonus for repeating the last choice, whatever the stimulus was.

logit[option] = beta * Q[stimulus, option] + stickiness * (option was chosen last)
"""

from typing import Any

import numpy as np

from bayesdesign.learners import q
from bayesdesign.model.functions import REAL
from bayesdesign.model.trials import Array, Task

response = "softmax"
parameters = {**q.parameters, "stickiness": REAL}


def initial(p: Any, task: Task) -> dict[str, Array]:
    return {"q": q.initial(p, task), "last": np.zeros(task.options)}


def predict(p: Any, state: dict[str, Array], cues: Array) -> Array:
    return q.predict(p, state["q"], cues)


def bias(p: Any, state: dict[str, Array], cues: Array) -> Array:
    return p.stickiness * state["last"]


def update(p: Any, state: dict[str, Array], cues: Array, choice: int, reward: float) -> dict[str, Array]:
    return {"q": q.update(p, state["q"], cues, choice, reward), "last": np.eye(len(state["last"]))[choice]}
