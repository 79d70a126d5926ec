"""The response distributions: their parameters and default priors.

gaussian: ``response ~ Normal(intercept + slope * prediction, sd)``
softmax:  ``choice ~ softmax(beta * prediction + bias)``

The default fitting priors have the published bounds, which are all that maximum likelihood uses, and a weakly
informative shape inside them for MAP and PyMC. The Gaussian's are for responses of about 1, and stretch for others.
"""

import math
from dataclasses import dataclass
from typing import Any

from bayesdesign.model.priors import Domain

REAL = (-math.inf, math.inf)
UNIT = (0.0, 1.0)
POSITIVE = (0.0, math.inf)
SMALLEST_SD = 1e-6
IN_RESPONSE_UNITS = ("intercept", "slope", "sd")


@dataclass(frozen=True)
class Response:
    """A response distribution's own parameters."""

    domains: dict[str, Domain]
    sampling: dict[str, Any]
    fitting: dict[str, Any]
    noise: tuple[str, int]  # more noise multiplies this parameter by the factor to this power


RESPONSES = {
    "gaussian": Response(
        domains={"intercept": REAL, "slope": REAL, "sd": POSITIVE},
        sampling={"intercept": 0, "slope": 1, "sd": {"dist": "Uniform", "lower": 0.05, "upper": 0.5}},
        fitting={
            "intercept": {"dist": "TruncatedNormal", "mu": 0, "sigma": 2, "lower": -10, "upper": 10},
            "slope": {"dist": "TruncatedNormal", "mu": 1, "sigma": 1, "lower": -10, "upper": 10},
            "sd": {"dist": "TruncatedNormal", "mu": 0, "sigma": 1, "lower": 0.001, "upper": 10},
        },
        noise=("sd", 1),
    ),
    "softmax": Response(
        domains={"beta": POSITIVE},
        sampling={"beta": {"dist": "Uniform", "lower": 1, "upper": 10}},
        fitting={"beta": {"dist": "TruncatedNormal", "mu": 0, "sigma": 10, "lower": 0, "upper": 100}},
        noise=("beta", -1),
    ),
}
