"""Take the luck of who was recruited out of simulated studies' statistics, by a control variate.

Most of what makes one study's statistic larger than another's is the effect in its own people's true values. Over all
possible studies, that effect's mean is the declared one, and its variance is the mean squared standard error. So each
statistic is moved, along its regression on that effect, to where it would be if these studies had just those moments.
"""

from typing import NamedTuple

import numpy as np

from bayesdesign.analysis.statistics import Statistics

FEWEST_STUDIES = 20


class Controlled(NamedTuple):
    """Statistics by look and study. Their mean and SD are more precise than before, and nothing else about them is."""

    statistics: Statistics
    explained: float  # the share of their variance that the true values account for


def controlled(real: Statistics, perfect: Statistics, true_value: float) -> Controlled:
    """``perfect`` is the same test of people's true values, whose estimate has the mean ``true_value``."""
    statistic, estimate, error = real.statistic[-1], perfect.estimate[-1], perfect.error[-1]
    if len(statistic) < FEWEST_STUDIES or not np.isfinite([statistic, estimate, error]).all():
        return Controlled(real, 0.0)
    luck = (estimate - true_value) / np.sqrt(np.mean(error**2))
    slope, _ = np.polyfit(luck, statistic, 1)
    typical_luck = (luck - luck.mean()) / luck.std(ddof=1)
    moved = real.statistic + slope * (typical_luck - luck)
    return Controlled(real._replace(statistic=moved), float(np.corrcoef(luck, statistic)[0, 1] ** 2))
