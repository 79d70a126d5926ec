"""Correlations and rank tests over many studies at once, and the power of tests in closed form.

Arrays are studies x people, with a mask of who is analysed. A statistic that does not exist is NaN.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import integrate, special, stats

from bayesdesign.model.trials import Array

_ENDLESS = 1e9


class Statistics(NamedTuple):
    """One effect in each study. The statistic is t, or F if several ``terms`` are tested at once.

    An omnibus test has no estimate, and a test of ranks no standard error.
    """

    estimate: Array
    error: Array
    statistic: Array
    df: Array
    terms: int = 1
    spread: Array | None = None  # the SD of people's true values of what is compared

    @classmethod
    def undefined(cls) -> "Statistics":
        """Those of one study that could not be analysed."""
        return cls(*np.full((4, 1), np.nan))

    def mapped(self, function: Callable[[Array], Array]) -> "Statistics":
        """With a function applied to every array."""
        estimate, error, statistic, df = map(function, (self.estimate, self.error, self.statistic, self.df))
        spread = None if self.spread is None else function(self.spread)
        return Statistics(estimate, error, statistic, df, self.terms, spread)

    def numbers(self) -> Array:
        """Studies x the four arrays."""
        return np.column_stack([self.estimate, self.error, self.statistic, self.df])


class _Centred(NamedTuple):
    people: Array
    mean: Array
    deviations: Array


def _centred(values: Array, mask: Array) -> _Centred:
    """The count, the mean, and the deviations, which are exactly 0 if all values are equal."""
    count = mask.sum(axis=1)
    first = np.take_along_axis(values, mask.argmax(axis=1)[:, None], axis=1)
    shifted = np.where(mask, values - first, 0)
    offset = shifted.sum(axis=1) / count
    return _Centred(count, first[:, 0] + offset, (shifted - offset[:, None]) * mask)


@np.errstate(all="ignore")
def standardised(values: Array, mask: Array) -> Array:
    """Less their mean and over their SD, among those analysed. The others, and values that never vary, are 0."""
    count, _, deviations = _centred(values, mask)
    return np.nan_to_num(deviations / np.sqrt((deviations**2).sum(axis=1) / (count - 1))[:, None], posinf=0, neginf=0)


@np.errstate(all="ignore")
def pearson(x: Array, y: Array, mask: Array) -> Array:
    """Pearson's r, of at least three people."""
    count, _, a = _centred(x, mask)
    b = _centred(y, mask).deviations
    r = np.clip((a * b).sum(axis=1) / np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1)), -1, 1)
    return np.where(count >= 3, r, np.nan)


def _ranked(values: Array, mask: Array) -> Array:
    """Ranks among those analysed. Ties share their mean rank."""
    return stats.rankdata(np.where(mask, values, np.inf), axis=1)


def _by_z(z: Array) -> Statistics:
    """A z is a t with endless degrees of freedom."""
    nothing = np.full(len(z), np.nan)
    return Statistics(nothing, nothing, z, np.full(len(z), _ENDLESS))


@np.errstate(all="ignore")
def spearman(x: Array, y: Array, mask: Array) -> Statistics:
    """Spearman's correlation, with its t."""
    r, df = pearson(_ranked(x, mask), _ranked(y, mask), mask), mask.sum(axis=1) - 2.0
    return Statistics(r, np.full(len(r), np.nan), r * np.sqrt(df / (1 - r * r)), df)


def mann_whitney(values: Array, in_first: Array, mask: Array) -> Statistics:
    """The rank-sum test's z for the first group over the rest, corrected for ties."""
    r = pearson(_ranked(values, mask), np.broadcast_to(1.0 * in_first, values.shape), mask)
    return _by_z(r * np.sqrt(np.maximum(mask.sum(axis=1) - 1, 0)))


@np.errstate(all="ignore")
def signed_rank(differences: Array, mask: Array) -> Statistics:
    """Wilcoxon's z, without the differences that are 0."""
    mask = mask & (differences != 0)
    signed = np.where(mask, np.sign(differences) * _ranked(np.abs(differences), mask), 0)
    return _by_z(signed.sum(axis=1) / np.sqrt((signed**2).sum(axis=1)))


def critical_t(df: Array | float, level: float, alternative: str) -> Array:
    """The size of t that is just significant."""
    return special.stdtrit(df, 1 - (level / 2 if alternative == "two-sided" else level))


def signs(alternative: str) -> tuple[int, ...]:
    """The directions in which a test rejects."""
    return {"two-sided": (1, -1), "greater": (1,), "less": (-1,)}[alternative]


def t_power(noncentrality: float, df: float, level: float, alternative: str) -> float:
    """The power of a t test, from the noncentral t distribution."""
    critical, shift = critical_t(df, level, alternative), float(np.clip(noncentrality, -1e4, 1e4))
    return float(sum(stats.nct.sf(critical, df, sign * shift) for sign in signs(alternative)))


def correlation_power(rho: float, people: int, level: float, alternative: str) -> float:
    """The exact power of the test of r under bivariate normality.

    Given the first variable, t is noncentral, and that variable's sum of squares is chi-squared.
    """
    ratio = rho / math.sqrt(max(1 - rho * rho, 1e-300))
    critical = critical_t(people - 2, level, alternative)

    def given(share: Array) -> Array:
        shift = np.clip(ratio * np.sqrt(stats.chi2.ppf(share, people - 1)), -1e4, 1e4)
        return np.sum([stats.nct.sf(critical, people - 2, sign * shift) for sign in signs(alternative)], axis=0)

    return min(float(integrate.fixed_quad(given, 0, 1, n=96)[0]), 1.0)
