"""The delta rule with one rate for positive prediction errors and another for negative ones.

Q[stimulus, option] += (alpha_pos if delta > 0 else alpha_neg) * delta, for every option whose outcome was seen

Both rates lie between 0 and 1.
"""

from typing import Any

import numpy as np

from bayesdesign.learners.q import initial, payouts, predict, response
from bayesdesign.model.functions import REAL, UNIT
from bayesdesign.model.trial import Finished
from bayesdesign.model.trials import Array

__all__ = ["initial", "parameters", "predict", "response", "update"]

parameters = {"alpha_pos": UNIT, "alpha_neg": UNIT, "q0": REAL}


def update(p: Any, q: Array, cues: Array, choice: int, reward: float, trial: Finished) -> Array:
    delta = payouts(trial) - cues @ q
    return q + np.outer(cues, np.where(delta > 0, p.alpha_pos, p.alpha_neg) * delta * trial.seen)
