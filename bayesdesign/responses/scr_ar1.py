"""The response scr, with noise[t] = autocorrelation * noise[t - 1] + new noise.

A response at an end hides its noise, so what carries over from it is the expected noise.
"""

from typing import Any

from bayesdesign.model import autocorrelation
from bayesdesign.responses import scr

description = f"{scr.description} {autocorrelation.DESCRIPTION}"
parameters = scr.parameters | autocorrelation.PARAMETERS
sampling = scr.sampling | autocorrelation.SAMPLING
fitting = scr.fitting | autocorrelation.FITTING
noise = scr.noise
in_response_units = scr.in_response_units
ends = scr.ends
memory = autocorrelation.NOTHING_KNOWN


def mean(p: Any, prediction: Any, memory: Any, trial: Any) -> Any:
    return autocorrelation.given(memory, scr.distribution(p, prediction, trial)).mean()


def log_probability(p: Any, prediction: Any, response: Any, memory: Any, trial: Any) -> Any:
    return autocorrelation.given(memory, scr.distribution(p, prediction, trial)).log_probability(response)


def sample(p: Any, prediction: Any, noise: Any, memory: Any, trial: Any) -> Any:
    return autocorrelation.given(memory, scr.distribution(p, prediction, trial)).sample(noise)


def remember(p: Any, prediction: Any, memory: Any, trial: Any) -> Any:
    return autocorrelation.carried(p, memory, scr.distribution(p, prediction, trial), trial)
