"""Summaries of what a fitted model leaves unexplained. A person without a trial for one has NaN."""

from dataclasses import dataclass

import numpy as np

from bayesdesign.model.trials import Array, Trials

PARTS = 6  # of the experiment, in each of which a cue's curve has a point


@dataclass(frozen=True)
class Residuals:
    """People x trials. ``values`` are in units of the person's root mean square residual, and NaN where unscored."""

    trials: Trials
    values: Array

    @classmethod
    def of(cls, trials: Trials, expected: Array) -> "Residuals":
        """The responses less what was expected of them."""
        raw = np.where(trials.scored, trials.response - expected, np.nan)
        spread = np.sqrt(known_mean(raw**2))
        return cls(trials, raw / np.where(spread > 0, spread, np.nan)[:, None])

    def drift(self) -> Array:
        """The change from the first trial to the last, along a straight line through the residuals."""
        time = np.where(np.isfinite(self.values), progress(self.trials), np.nan)
        time -= known_mean(time)[:, None]
        spread = known_mean(time**2)
        return known_mean(time * self.values) / np.where(spread > 0, spread, np.nan)

    def autocorrelation(self) -> Array:
        """Between each scored trial and the next."""
        scored_first = np.argsort(np.isnan(self.values), axis=1, kind="stable")
        in_a_row = np.take_along_axis(self.values, scored_first, axis=1)
        return known_mean(in_a_row[:, 1:] * in_a_row[:, :-1])

    def skew(self) -> Array:
        """The mean cube."""
        return known_mean(self.values**3)

    def share_at(self, value: float) -> Array:
        """The share of responses that have this value."""
        return known_mean(np.where(np.isfinite(self.values), self.trials.response == value, np.nan))

    def curves(self, types: int) -> Array:
        """People x (trial types x parts): the mean residual."""
        part = (progress(self.trials) * PARTS).astype(int)
        cell = (np.arange(len(part))[:, None] * types + self.trials.type) * PARTS + part
        known, size = np.isfinite(self.values), len(part) * types * PARTS
        counts = np.bincount(cell[known], minlength=size)
        sums = np.bincount(cell[known], self.values[known], minlength=size)
        return (sums / np.where(counts > 0, counts, np.nan)).reshape(len(part), -1)


def progress(trials: Trials) -> Array:
    """How far through their own trials a person is, from just over 0 to just under 1."""
    shown = trials.type >= 0
    return (shown.cumsum(axis=1) - 0.5) / np.maximum(shown.sum(axis=1, keepdims=True), 1)


def known_mean(values: Array, axis: int = -1) -> Array:
    """The mean of the finite values, and NaN without a warning if there are none."""
    known = np.isfinite(values)
    counts = known.sum(axis=axis)
    return np.where(known, values, 0).sum(axis=axis) / np.where(counts > 0, counts, np.nan)
