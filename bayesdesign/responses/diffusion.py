"""A choice between two options with its reaction time, from a diffusion process (Ratcliff 1978).

drift = beta * (value[1] - value[0]) + bias[1] - bias[0]

Evidence starts halfway between 0 and ``boundary``, and moves with that drift and unit noise. The upper bound is
choice 1. ``rt``, in seconds, is the time to reach a bound plus ``non_decision``.
From halfway, choice and time are independent.
"""

from typing import Any

import numpy as np
from scipy.special import expit

from bayesdesign.model.functions import POSITIVE
from bayesdesign.model.trials import Array, Task

description = (
    "Choices and reaction times came from a diffusion process with unit noise, from halfway between bounds that lay "
    "boundary apart. Its drift was beta times the difference in value, and non_decision seconds were added."
)
choices = True
columns = ("rt",)
parameters = {"beta": POSITIVE, "boundary": POSITIVE, "non_decision": POSITIVE}
sampling = {
    "beta": {"dist": "Uniform", "lower": 1, "upper": 5},
    "boundary": {"dist": "Uniform", "lower": 1, "upper": 2},
    "non_decision": {"dist": "Uniform", "lower": 0.2, "upper": 0.4},
}
fitting = {
    "beta": {"dist": "TruncatedNormal", "mu": 0, "sigma": 6, "lower": 0, "upper": 50},
    "boundary": {"dist": "TruncatedNormal", "mu": 1.5, "sigma": 1, "lower": 0.1, "upper": 8},
    "non_decision": {"dist": "TruncatedNormal", "mu": 0.2, "sigma": 0.25, "lower": 0, "upper": 2},
}
noise = {"beta": -1}

SHORTEST = 1e-5  # in units of boundary squared; below it the log density goes on as a straight line
TERMS = 4


def unsuitable(task: Task) -> str | None:
    return "a diffusion has two bounds, so it needs two options" if task.options != 2 else None


def _drift(p: Any, values: Array, bias: Array) -> Any:
    return p.beta * (values[1] - values[0]) + bias[1] - bias[0]


def mean(p: Any, values: Array, bias: Array) -> list[Any]:
    upper = expit(_drift(p, values, bias) * p.boundary)
    return [1 - upper, upper]


def _log_passage(time: Any) -> Any:
    """The density at one bound, without drift and with a boundary of 1 (Navarro & Fuss 2009).

    From halfway, the series for short and for long times have one form, and three terms of it are good to 1e-15.
    """
    u = np.maximum(time, SHORTEST)
    short = u < 1 / (2 * np.pi)
    ratio = np.exp(np.where(short, -1 / u, -4 * np.pi**2 * u))
    scale = np.where(short, 0.5 / np.sqrt(2 * np.pi * u**3), np.pi)
    exponent = np.where(short, -0.125 / u, -0.5 * np.pi**2 * u)
    return exponent + np.log(scale * (1 - 3 * ratio + 5 * ratio**3)) + (time - u) * (0.125 / SHORTEST**2)


def log_probability(p: Any, values: Array, choice: int, bias: Array, trial: Any) -> Any:
    towards, time = _drift(p, values, bias) * (2 * choice - 1), trial.rt - p.non_decision
    tilt = towards * (p.boundary - towards * np.maximum(time, 0)) / 2
    return _log_passage(time * (1 / p.boundary**2)) - 2 * np.log(p.boundary) + tilt


def sample(p: Any, values: Array, noise: Any, bias: Array) -> tuple[Any, Any]:
    """The passage time is an endless sum of exponential times (Biane et al. 2001).

    The first few are drawn. The small rest is log-normal, with the mean and variance that make the whole's exact.
    """
    drift = _drift(p, values, bias)
    choice = 1.0 * (noise.logistic() >= -drift * p.boundary)
    z = np.maximum(abs(drift) * p.boundary / 2, 0.01)
    tanh = np.tanh(z)
    means = [2 / ((k + 0.5) ** 2 * np.pi**2 + z * z) for k in range(TERMS)]
    rest = tanh / z - sum(means)
    variance = (tanh - z * (1 - tanh * tanh)) / z**3 - sum(each * each for each in means)
    spread = np.log(1 + variance / rest**2)
    time = rest * np.exp(np.sqrt(spread) * noise.normal() - spread / 2)
    time -= sum(each * np.log(1 - noise.uniform()) for each in means)
    return choice, p.non_decision + time * p.boundary**2 / 4
