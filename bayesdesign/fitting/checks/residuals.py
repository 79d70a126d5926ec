"""Summaries of what a fitted conditioning model leaves unexplained."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayesdesign.fitting.checks.misfit import CheckedSummary, Points, known_mean
from bayesdesign.model.trials import Array, Task, Trials

PARTS = 6  # of the experiment, in each of which a curve has a point
PART_NAMES = [str(part + 1) for part in range(PARTS)]


@dataclass(frozen=True)
class Residuals:
    """People x trials. ``values`` are in units of the person's root mean square residual, and NaN where unscored."""

    task: Task
    trials: Trials
    responses: Array
    values: Array
    piles: tuple[float, float]  # the real data's lowest and highest response, each NaN if it was given only once

    @classmethod
    def of(cls, task: Task, trials: Trials, responses: Array, expected: Array) -> "Residuals":
        """The responses, which are NaN where there is none, less what was expected of them."""
        raw = responses - expected
        spread = np.sqrt(known_mean(raw**2))
        given, counts = np.unique(responses[np.isfinite(responses)], return_counts=True)
        low, high = (given[end] if len(given) and counts[end] > 1 else np.nan for end in (0, -1))
        return cls(task, trials, responses, raw / np.where(spread > 0, spread, np.nan)[:, None], (low, high))

    def within(self, mask: Array) -> "Residuals":
        """With only these trials counted."""
        return replace(self, values=np.where(mask, self.values, np.nan))

    def _slope(self, mask: Array) -> Array:
        time = np.where(np.isfinite(self.values) & mask, progress(self.trials), np.nan)
        return self._slope_on(time - known_mean(time)[:, None])

    def _slope_on(self, centred: Array) -> Array:
        """Each person's, by least squares."""
        spread = known_mean(centred**2)
        return known_mean(centred * self.values) / np.where(spread > 0, spread, np.nan)

    def drift(self) -> Points:
        """The change from the first trial to the last, along a straight line: over all cues, and then for each."""
        labels = self.task.labels if len(self.task.labels) > 1 else []
        masks = [self.trials.type >= 0, *(self.trials.type == k for k in range(len(labels)))]
        slopes = np.stack([self._slope(mask) for mask in masks], axis=1)
        return Points(slopes[..., None], ["", *(f"for {label}" for label in labels)])

    def autocorrelation(self) -> Points:
        """Between each scored trial and the next."""
        scored_first = np.argsort(np.isnan(self.values), axis=1, kind="stable")
        in_a_row = np.take_along_axis(self.values, scored_first, axis=1)
        return _mean(in_a_row[:, 1:] * in_a_row[:, :-1])

    def skew(self) -> Points:
        """The mean cube."""
        return _mean(self.values * self.values * self.values)

    def outcome(self) -> Points:
        """How much higher they are on reinforced trials than on the same cue's others, in that part of the experiment.

        A response that comes before its outcome cannot know of it. One that is measured too late does.
        """
        reinforced = np.where(np.isfinite(self.values), self.trials.outcome > 0, np.nan)
        usual = self.by_cue(reinforced).values.reshape(len(reinforced), -1)
        surprise = reinforced - np.take_along_axis(usual, np.maximum(self._cells, 0), axis=1)
        return Points(self._slope_on(surprise)[:, None, None])

    def floor(self) -> Points:
        """The share of responses that have the lowest real value."""
        return self._share_at(self.piles[0])

    def ceiling(self) -> Points:
        """The share that have the highest."""
        return self._share_at(self.piles[1])

    def _share_at(self, value: float) -> Points:
        return _mean(np.where(np.isfinite(self.values + value), self.responses == value, np.nan))

    def curves(self) -> Points:
        """Each cue's mean residual in each part of the experiment."""
        return self.by_cue(self.values)

    def by_cue(self, values: Array) -> Points:
        """The mean of any values on the counted trials, for each cue in each part."""
        counted, person = np.where(np.isfinite(self.values), values, np.nan), np.arange(len(values))[:, None]
        means = Points.means(counted, person, len(values), self._cells, self.task.labels, PART_NAMES)
        return replace(means, trials=None)

    @cached_property
    def _cells(self) -> Array:
        return self.trials.type * PARTS + (progress(self.trials) * PARTS).astype(int)


def _mean(values: Array) -> Points:
    return Points(known_mean(values)[:, None, None])


def progress(trials: Trials) -> Array:
    """How far through their own trials a person is, from just over 0 to just under 1."""
    shown = trials.type >= 0
    return (shown.cumsum(axis=1) - 0.5) / np.maximum(shown.sum(axis=1, keepdims=True), 1)


SUMMARIES: dict[str, CheckedSummary[Residuals]] = {
    "drift": CheckedSummary(Residuals.drift, "drift", 0.05, point="{series}", unit="SD"),
    "curves": CheckedSummary(
        Residuals.curves, "cues' curves", 0.15, point=f"{{series}} in part {{x}} of {PARTS}", unit="SD"
    ),
    "autocorrelation": CheckedSummary(Residuals.autocorrelation, "autocorrelation", 0.05, unit=""),
    "outcome": CheckedSummary(Residuals.outcome, "effect of a trial's own outcome", 0.15, unit="SD"),
    "floor": CheckedSummary(Residuals.floor, "share at the lowest value", 0.02),
    "ceiling": CheckedSummary(Residuals.ceiling, "share at the highest value", 0.02),
    "skew": CheckedSummary(Residuals.skew, "skew", 0.1, unit=""),
}
