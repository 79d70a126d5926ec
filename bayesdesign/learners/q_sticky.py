"""The delta rule with a bonus for repeating the last choice, whatever the stimulus was.

logit[option] = beta * Q[stimulus, option] + stickiness * (option was chosen last)

A negative stickiness is a tendency to switch.
"""

from typing import Any

import numpy as np

from bayesdesign.learners import q
from bayesdesign.model.functions import REAL
from bayesdesign.model.trial import Finished, Trial
from bayesdesign.model.trials import Array, Task

response = "softmax"
parameters = {**q.parameters, "stickiness": REAL}

State = dict[str, Array]


def initial(p: Any, task: Task) -> State:
    return {"q": q.initial(p, task), "last": np.zeros(task.options)}


def predict(p: Any, state: State, cues: Array, trial: Trial) -> Array:
    return q.predict(p, state["q"], cues, trial)


def bias(p: Any, state: State, cues: Array) -> Array:
    return p.stickiness * state["last"]


def update(p: Any, state: State, cues: Array, choice: int, reward: float, trial: Finished) -> State:
    return {"q": q.update(p, state["q"], cues, choice, reward, trial), "last": np.eye(len(state["last"]))[choice]}
