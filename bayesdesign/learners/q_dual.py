"""The delta rule with one rate for positive prediction errors and another for negative ones.

Q[stimulus, choice] += (alpha_pos if delta > 0 else alpha_neg) * delta
"""

from typing import Any

import numpy as np

from bayesdesign.learners.q import initial, predict, response
from bayesdesign.model.functions import REAL, UNIT
from bayesdesign.model.trials import Array

__all__ = ["initial", "parameters", "predict", "response", "update"]

parameters = {"alpha_pos": UNIT, "alpha_neg": UNIT, "q0": REAL}


def update(p: Any, q: Array, cues: Array, choice: int, reward: float) -> Array:
    delta = reward - cues @ q[:, choice]
    q[:, choice] += np.where(delta > 0, p.alpha_pos, p.alpha_neg) * delta * cues
    return q
