"""response = Normal(intercept + slope * prediction, sd), censored to 0 and 1

A rating, with 0 and 1 for the ends of its scale. Its parameters are on that scale, whatever the units of a file.
"""

from typing import Any

from bayesdesign.model.censored import Censored
from bayesdesign.model.functions import UNIT
from bayesdesign.responses import gaussian

description = (
    "Ratings were normally distributed, with the standard deviation sd, around a linear function of the model's "
    "prediction (intercept and slope), and were censored at the ends of the scale, which counted as 0 and 1."
)
parameters = gaussian.parameters
sampling = gaussian.sampling
fitting = gaussian.fitting
noise = gaussian.noise
ends = UNIT


def distribution(p: Any, prediction: Any) -> Censored:
    return Censored(gaussian.mean(p, prediction), p.sd, ends)


def mean(p: Any, prediction: Any) -> Any:
    return distribution(p, prediction).mean()


def log_probability(p: Any, prediction: Any, response: Any) -> Any:
    return distribution(p, prediction).log_probability(response)


def sample(p: Any, prediction: Any, noise: Any) -> Any:
    return distribution(p, prediction).sample(noise)
