"""The response rating, with noise[t] = autocorrelation * noise[t - 1] + new noise.

A response at an end hides its noise, so what carries over from it is the expected noise.
"""

from typing import Any

from bayesdesign.model import autocorrelation
from bayesdesign.responses import rating

description = f"{rating.description} {autocorrelation.DESCRIPTION}"
parameters = rating.parameters | autocorrelation.PARAMETERS
sampling = rating.sampling | autocorrelation.SAMPLING
fitting = rating.fitting | autocorrelation.FITTING
noise = rating.noise
ends = rating.ends
memory = autocorrelation.NOTHING_KNOWN


def mean(p: Any, prediction: Any, memory: Any) -> Any:
    return autocorrelation.given(memory, rating.distribution(p, prediction)).mean()


def log_probability(p: Any, prediction: Any, response: Any, memory: Any) -> Any:
    return autocorrelation.given(memory, rating.distribution(p, prediction)).log_probability(response)


def sample(p: Any, prediction: Any, noise: Any, memory: Any) -> Any:
    return autocorrelation.given(memory, rating.distribution(p, prediction)).sample(noise)


def remember(p: Any, prediction: Any, memory: Any, trial: Any) -> Any:
    return autocorrelation.carried(p, memory, rating.distribution(p, prediction), trial)
