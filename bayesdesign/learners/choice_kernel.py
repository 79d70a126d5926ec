"""A choice kernel (Wilson & Collins 2019, model 4): people repeat what they chose lately, whatever it paid.

K[stimulus, option] += alpha_kernel * ((option was chosen) - K[stimulus, option]), for every option on offer
logit[option] = beta_kernel * K[stimulus, option]

K starts at 0. alpha_kernel lies between 0 and 1. A negative beta_kernel is a tendency to switch.
"""

from typing import Any

import numpy as np

from bayesdesign.model.functions import REAL, UNIT
from bayesdesign.model.trial import Finished
from bayesdesign.model.trials import Array, Task

response = "softmax"
parameters = {"alpha_kernel": UNIT, "beta_kernel": REAL}


def initial(p: Any, task: Task) -> Array:
    return np.zeros((task.cues, task.options))


def predict(p: Any, kernel: Array, cues: Array) -> Array:
    return np.zeros(kernel.shape[1])


def bias(p: Any, kernel: Array, cues: Array) -> Array:
    return p.beta_kernel * (cues @ kernel)


def update(p: Any, kernel: Array, cues: Array, choice: int, reward: float, trial: Finished) -> Array:
    chosen = np.eye(kernel.shape[1])[choice]
    return kernel + np.outer(cues, p.alpha_kernel * (chosen - cues @ kernel) * trial.offered)
