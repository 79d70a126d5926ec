"""The response gaussian, with noise[t] = autocorrelation * noise[t - 1] + new noise."""

from typing import Any

from bayesdesign.model import autocorrelation
from bayesdesign.responses import gaussian

description = f"{gaussian.description} {autocorrelation.DESCRIPTION}"
parameters = gaussian.parameters | autocorrelation.PARAMETERS
sampling = gaussian.sampling | autocorrelation.SAMPLING
fitting = gaussian.fitting | autocorrelation.FITTING
noise = gaussian.noise
in_response_units = gaussian.in_response_units
memory = autocorrelation.NOTHING_KNOWN


def mean(p: Any, prediction: Any, memory: Any) -> Any:
    return autocorrelation.given(memory, gaussian.distribution(p, prediction)).mean()


def log_probability(p: Any, prediction: Any, response: Any, memory: Any) -> Any:
    return autocorrelation.given(memory, gaussian.distribution(p, prediction)).log_probability(response)


def sample(p: Any, prediction: Any, noise: Any, memory: Any) -> Any:
    return autocorrelation.given(memory, gaussian.distribution(p, prediction)).sample(noise)


def remember(p: Any, prediction: Any, memory: Any, trial: Any) -> Any:
    return autocorrelation.carried(p, memory, gaussian.distribution(p, prediction), trial)
