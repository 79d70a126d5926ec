"""Where the minimiser starts. Starts depend on the bounds alone: never on the data, the seed or the truth."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import qmc

from bayesdesign.engine.lanes import ROUGH_LANES
from bayesdesign.model.priors import Prior
from bayesdesign.model.trials import Array

_FAR = 30.0  # how far out starts go where there is no bound


class Starts(NamedTuple):
    """Points that are screened, one region's after another's."""

    points: Array  # passes of the kernel x inputs x lanes
    regions: int


def box(priors: Sequence[Prior]) -> Array:
    """Rows of lower bounds, upper bounds, typical step sizes, and origins.

    An input that cannot be negative has an origin just below its lower bound. The others' is NaN.
    """
    lower, upper = np.array([(prior.lower, prior.upper) for prior in priors], float).reshape(-1, 2).T
    origin = np.where(lower >= 0, lower - 0.01 * np.minimum(upper - lower, 10), np.nan)
    return np.array([lower, upper, np.minimum(1, 0.3 * (upper - lower)), origin])


def _spread(prior: Prior, share: Array) -> Array:
    """Shares of the unit interval as values inside the bounds.

    Likelihoods change fastest near a rate's ends, and near 0 in a wide range, so starts are denser there.
    """
    low = prior.lower if np.isfinite(prior.lower) else min(-_FAR, prior.upper - _FAR)
    high = prior.upper if np.isfinite(prior.upper) else max(_FAR, prior.lower + _FAR)
    if high - low <= 2:
        return low + (high - low) * np.clip(1.02 * np.sin(share**1.6 * np.pi / 2) ** 2 + 1e-4, 0, 1)
    unit = 0.8 if low < 0 else 0.5
    return np.clip(unit * np.sinh(np.interp(share, (0, 1), np.arcsinh((low / unit, high / unit)))), low, high)


def starts(priors: Sequence[Prior], regions: int, per_region: int, by_prior: bool) -> Starts:
    """Both counts are powers of two, so Sobol points fill the regions evenly."""
    size, count = len(priors), regions * per_region
    if size == 0:
        return Starts(np.empty((1, 0, ROUGH_LANES)), 1)
    shares = qmc.Sobol(size, scramble=False).random(count) + 0.5 / count
    groups = [shares]
    for split in range(regions.bit_length() - 1):
        groups = [half for group in groups for half in np.split(group[np.argsort(group[:, split % size])], 2)]
    shares = np.concatenate(groups)
    columns = [
        prior.quantile(share) if by_prior and not prior.flat else _spread(prior, share)
        for prior, share in zip(priors, shares.T)
    ]
    return Starts(np.column_stack(columns).reshape(-1, ROUGH_LANES, size).mT.copy(), regions)
