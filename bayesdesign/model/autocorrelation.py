"""Noise that carries over from trial to trial, as a first-order autoregression with a constant SD.

The memory holds what is expected of this trial's noise, and the share of its variance that this explains. Both fade
over trials without a response, so gaps are handled exactly.
"""

from typing import Any

import numpy as np

from bayesdesign.model.censored import Censored

DESCRIPTION = "A share autocorrelation of each trial's noise carried over to the next trial, with sd as its total SD."
PARAMETERS = {"autocorrelation": (-0.999, 0.999)}
SAMPLING = {"autocorrelation": {"dist": "Uniform", "lower": 0.1, "upper": 0.5}}
FITTING = {"autocorrelation": {"dist": "TruncatedNormal", "mu": 0, "sigma": 0.5, "lower": -0.95, "upper": 0.95}}
NOTHING_KNOWN = (0.0, 0.0)


def given(memory: Any, plain: Censored) -> Censored:
    """A trial's distribution, given the earlier responses."""
    expected, explained = memory
    return Censored(plain.centre + expected, plain.sd * np.sqrt(1 - explained), plain.ends)


def carried(p: Any, memory: Any, plain: Censored, trial: Any) -> tuple[Any, Any]:
    """The memory for the next trial."""
    expected, explained = memory
    noise = expected + np.where(trial.responded, given(memory, plain).residual(trial.response), 0.0)
    return p.autocorrelation * noise, p.autocorrelation**2 * np.where(trial.responded, 1.0, explained)
