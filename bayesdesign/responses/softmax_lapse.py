"""P(choice) = (1 - lapse) * softmax(beta * prediction + bias) + lapse / options on offer"""

from typing import Any

import numpy as np

from bayesdesign.model.functions import UNIT
from bayesdesign.model.trials import Array
from bayesdesign.responses import softmax

description = f"{softmax.description} On a share lapse of the trials, they were random."
choices = True
parameters = softmax.parameters | {"lapse": UNIT}
sampling = softmax.sampling | {"lapse": {"dist": "Uniform", "lower": 0, "upper": 0.2}}
fitting = softmax.fitting | {"lapse": {"dist": "TruncatedNormal", "mu": 0, "sigma": 0.2, "lower": 0, "upper": 1}}
noise = softmax.noise


def mean(p: Any, values: Array, bias: Array, trial: Any) -> Array:
    return (1 - p.lapse) * softmax.mean(p, values, bias, trial) + p.lapse * trial.offered / trial.offered.sum()


def log_probability(p: Any, values: Array, choice: int, bias: Array, trial: Any) -> Any:
    return np.log(mean(p, values, bias, trial)[choice])


def sample(p: Any, values: Array, noise: Any, bias: Array, trial: Any) -> Any:
    return noise.choice(mean(p, values, bias, trial))
