"""Rescorla-Wagner (1972) with one rate for reinforced trials and another for unreinforced ones.

rate = alpha_acquisition if there is an outcome, and otherwise alpha_extinction
w += rate * (outcome - cues . w) * cues
"""

from typing import Any

import numpy as np

from bayesdesign.model.functions import REAL, UNIT
from bayesdesign.model.trials import Array, Task

response = "gaussian"
parameters = {"alpha_acquisition": UNIT, "alpha_extinction": UNIT, "w0": REAL}


def initial(p: Any, task: Task) -> Array:
    return np.full(task.cues, p.w0)


def predict(p: Any, w: Array, cues: Array) -> Any:
    return cues @ w


def update(p: Any, w: Array, cues: Array, choice: None, us: float) -> Array:
    rate = np.where(us != 0, p.alpha_acquisition, p.alpha_extinction)
    return w + rate * (us - cues @ w) * cues
