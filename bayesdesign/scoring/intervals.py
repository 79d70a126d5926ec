"""Estimates with their 95% Monte Carlo intervals."""

import math
from typing import Any

import numpy as np
from scipy import special

from bayesdesign.model.trials import Array

Estimate = dict[str, Any]
Range = tuple[float, float]
ANY = (-math.inf, math.inf)
Z = float(special.ndtri(0.975))


def proportion(successes: int, total: int) -> Estimate:
    """A share with its Clopper-Pearson interval. With nothing to count, the value is None."""
    k, n = int(successes), int(total)
    low = special.betaincinv(k, n - k + 1, 0.025) if k else 0.0
    high = special.betaincinv(k + 1, n - k, 0.975) if k < n else 1.0
    return {"value": k / n if n else None, "interval": [float(low), float(high)], "successes": k, "total": n}


def share(succeeded: Array) -> Estimate:
    """The share of true items."""
    return proportion(int(np.count_nonzero(succeeded)), succeeded.size)


def mean(values: Array, within: Range = ANY) -> Estimate:
    """A mean with its t interval, cut to the range that the quantity lies in. Fewer than two values give none."""
    if len(values) < 2:
        return {"value": None, "interval": None, "total": len(values)}
    centre, error = float(values.mean()), float(values.std(ddof=1)) / math.sqrt(len(values))
    half = float(special.stdtrit(len(values) - 1, 0.975)) * error
    low, high = max(centre - half, min(within[0], centre)), min(centre + half, max(within[1], centre))
    return {"value": centre, "interval": [float(low), float(high)], "standard_error": error, "total": len(values)}


def apparent_range(values: Array) -> Range:
    """For a quantity that declares no range: the nearest of -1, 0 and 1 on each side that no value passes."""
    low = max((end for end in (-1.0, 0.0, 1.0) if (values >= end).all()), default=-math.inf)
    high = min((end for end in (-1.0, 0.0, 1.0) if (values <= end).all()), default=math.inf)
    return low, high


def root_mean_square(values: Array, within: Range = ANY) -> Estimate:
    """The root of the mean square, and of its interval. ``within`` is the range of the values."""
    squares = mean(values**2, (0, max(end * end for end in within)))
    if squares["value"] is None:
        return squares
    return {"value": math.sqrt(squares["value"]), "interval": [math.sqrt(end) for end in squares["interval"]]}


def correlation(x: Array, y: Array) -> Estimate:
    """Pearson's r, with an interval from its influence function, which does not assume normality."""
    if len(x) < 4 or np.ptp(x) == 0 or np.ptp(y) == 0:
        return {"value": None, "interval": None}
    a, b = (x - x.mean()) / x.std(), (y - y.mean()) / y.std()
    r = float(np.clip(np.mean(a * b), -1, 1))
    half = Z * float(np.std(a * b - r * (a * a + b * b) / 2)) / math.sqrt(len(x))
    return {"value": r, "interval": [max(r - half, -1.0), min(r + half, 1.0)]}


def compare(new: Estimate, old: Estimate) -> Estimate:
    """The odds ratio of two shares (adding a half to each count if one is 0), or the difference of two means."""
    if "successes" not in new:
        difference, half = new["value"] - old["value"], Z * math.hypot(new["standard_error"], old["standard_error"])
        return {"measure": "difference", "value": difference, "interval": [difference - half, difference + half]}
    counts = np.array([[each["successes"], each["total"] - each["successes"]] for each in (new, old)], float)
    counts += 0.5 * (counts == 0).any()
    ratio = float(counts[0, 0] * counts[1, 1] / (counts[0, 1] * counts[1, 0]))
    factor = math.exp(Z * math.sqrt((1 / counts).sum()))
    return {"measure": "odds_ratio", "value": ratio, "interval": [ratio / factor, ratio * factor]}
