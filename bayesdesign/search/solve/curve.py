"""Where one goal's power curve crosses the target, from noisy points on it.

A test's statistic grows in proportion to x, the effect or the root of the sample size. So near the root x0,

    probit(power) = probit(target) + slope * (x / x0 - 1)

More trials help less and less, so for them log(x / x0) takes the place of the bracket.

This line is fitted by weighted least squares. Points far from x0 weigh less, since the curve may bend. The fit is
integrated over x0 and positive slopes, and not minimised, so it has an answer and an interval even from one point, or
from a curve that is flat.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.special import ndtri

from bayesdesign.model.trials import Array
from bayesdesign.search.solve.records import Power

USUAL_SLOPE, SLOPE_SPREAD = 3.0, 1.2  # a log-normal prior. A t test at the 0.05 level with 90% power has 3.24.
BEND = 0.7  # the SD of the line's relative error, per unit of log(x / x0)
FARTHEST = 5.0  # the probit past which a smoothed power says no more
BEYOND = 4.0  # how many times past its limits x0 is looked for
DISAGREEMENT = 1.4  # in half-widths of the counts' interval, which makes it one of 99.4%
LEAST_VARIANCE = 0.2  # of one study's probit, since no statistic is exactly normal


class Crossing(NamedTuple):
    """The median of x0 with its 95% interval, and the line's slope."""

    x: float
    low: float
    high: float
    slope: float


class _Probits(NamedTuple):
    """Each point's probit, its variance, and the largest size that it could have shown."""

    z: Array
    variance: Array
    bound: Array


def _counted(shares: Array, studies: Array) -> _Probits:
    """Binomial shares, kept half a study away from 0 and 1."""
    shares = np.clip(shares, 0.5 / studies, 1 - 0.5 / studies)
    z = ndtri(shares)
    return _Probits(z, shares * (1 - shares) / stats.norm.pdf(z) ** 2 / studies, -ndtri(0.5 / studies))


def _smoothed(powers: Sequence[Power], studies: Array, counted: _Probits) -> _Probits:
    """A point without a smoothed power keeps its count.

    Each probit is a mean over an SD, so it has the variance of Cohen's d, less what a control variate explains of each.
    """
    shares = np.array([each.smoothed for each in powers], float)
    explained = np.array([each.explained or 0 for each in powers])
    z = np.clip(ndtri(shares), -FARTHEST, FARTHEST)
    variance = np.maximum(1 - explained + (1 - explained**2) * z * z / 2, LEAST_VARIANCE) / studies
    return _Probits(*np.where(np.isnan(shares), counted, [z, variance, np.full(len(z), FARTHEST)]))


def crossing(
    x: Sequence[float],
    powers: Sequence[Power],
    studies: Sequence[int],
    target: float,
    limits: tuple[float, float],
    levels_off: bool,
) -> Crossing:
    """From the power at each x, in so many studies. The result can lie outside the limits of x.

    Smoothing assumes normal statistics, so it is given up if the counts alone clearly put the crossing elsewhere.
    """
    sizes = np.array(studies, float)
    counted = _counted(np.array([each.counted for each in powers]), sizes)
    by_counts = _fitted(x, counted, target, limits, levels_off)
    smoothed = _fitted(x, _smoothed(powers, sizes, counted), target, limits, levels_off)
    lowest, highest = by_counts.x * (np.array([by_counts.low, by_counts.high]) / by_counts.x) ** DISAGREEMENT
    return smoothed if lowest <= smoothed.x <= highest else by_counts


def _fitted(
    x: Sequence[float], probits: _Probits, target: float, limits: tuple[float, float], levels_off: bool
) -> Crossing:
    z, variance, bound = probits
    aim, prior_scores = ndtri(target), np.linspace(-3.5, 3.5, 57)
    slopes = USUAL_SLOPE * np.exp(SLOPE_SPREAD * prior_scores)
    ends = np.log([limits[0] / BEYOND, limits[1] * BEYOND])
    for _ in range(2):  # over the whole range, and then where x0 is likely
        log_roots, width = np.linspace(ends[0], ends[1], 150, retstep=True)
        distance = np.log(x) - log_roots[:, None, None]  # roots x slopes x points
        growth = distance if levels_off else np.expm1(distance)
        line = np.clip(aim + slopes[:, None] * growth, -bound, bound)
        spread = variance + (BEND * distance * (z - aim)) ** 2
        # Power only rises, so no bend explains a point on the wrong side of the target.
        across = (z - aim) ** 2 / variance + (line - aim) ** 2 / spread
        squares = np.where((z - aim) * distance < 0, across, (z - line) ** 2 / spread)
        deviance = (squares + np.log(spread)).sum(axis=2) + prior_scores**2
        weights = np.exp((deviance.min() - deviance) / 2)
        weights /= weights.sum()
        below, upper_edges = weights.sum(axis=1).cumsum(), log_roots + width / 2
        ends = np.interp([1e-4, 1 - 1e-4], below, upper_edges) + 2 * width * np.array([-1, 1])
    median, low, high = np.exp(np.interp([0.5, 0.025, 0.975], below, upper_edges)).tolist()
    return Crossing(median, low, high, float(np.exp(weights.sum(axis=0) @ np.log(slopes))))
