"""What power goals share. Power is the share of simulated studies whose statistic passes its cut-off.

A study whose statistic does not exist (too few people left, or identical estimates) does not pass, and is counted.
"""

import math
from collections.abc import Sequence
from typing import Annotated, TypedDict

import numpy as np
from pydantic import Field
from scipy.special import ndtr

from bayesdesign.analysis import intervals
from bayesdesign.analysis.estimates import EffectSize, PerfectPower, Share
from bayesdesign.analysis.rules import Alternative
from bayesdesign.goals.base.evaluator import Evaluator, Need, Samples, SurrogateObjective, rounded
from bayesdesign.goals.base.parameter import Measured, Target
from bayesdesign.goals.base.results import Plotted, Statistic
from bayesdesign.model.trials import Array
from bayesdesign.spec.base import People
from bayesdesign.words import exact

SampleSize = Annotated[People, Field(ge=3)]
COMPASS = "(Beeckmans et al., 2023)"


class Passes(TypedDict):
    """The fields of a ``PowerResult`` that come from the studies' statistics."""

    estimate: Share
    statistic: Statistic
    undefined: int
    samples: Plotted


def surrogate_objective(passed: Array, *margins: Array) -> SurrogateObjective:
    """The stand-in is the power that a normal distribution with the margins' mean and SD would have."""
    smoothed = 0.0
    for margin in margins:
        if len(finite := margin[np.isfinite(margin)]) > 1:
            smoothed += ndtr(finite.mean() / max(finite.std(), 1e-9)) * len(finite) / len(margin)
    power = float(passed.mean())
    return SurrogateObjective(power, min(float(smoothed), 1.0), math.sqrt(power * (1 - power)))


def objective_of_correlation(r: Array, threshold: float) -> SurrogateObjective:
    """The surrogate objective of a correlation that must reach a threshold."""
    return surrogate_objective(r >= threshold, np.arctanh(0.999999 * r) - np.arctanh(0.999999 * threshold))


def passes(passed: Array, name: str, values: Array, cutoffs: list[float]) -> Passes:
    """From whether each study passed, and its value of the statistic with this name."""
    defined = values[np.isfinite(values)]
    mean = intervals.mean(defined, (-1, 1) if name == "r" else intervals.ANY)
    return Passes(
        estimate=intervals.share(passed),
        statistic=Statistic(name=name, mean=mean, cutoffs=cutoffs),
        undefined=len(values) - len(defined),
        samples=rounded(values, len(values)),
    )


def cohens_d(groups: Sequence[Array], against: float = 0.0, name: str = "d") -> EffectSize:
    """One group's mean, or the first's less the second's, against a value, over all simulated people."""
    gap = groups[0].mean() - sum(other.mean() for other in groups[1:]) - against
    variance = np.mean([group.var() for group in groups])
    d = float(gap / np.sqrt(variance))
    of_means = sum(group.var() / group.size for group in groups) / variance
    half = intervals.Z * math.sqrt(of_means + d * d / (2 * sum(group.size for group in groups)))
    return EffectSize(name=name, value=d, interval=[d - half, d + half])


def perfect(passed: Array, closed_form: float | None = None) -> PerfectPower:
    """From whether each study would pass on its people's true values."""
    return PerfectPower(**intervals.share(passed).stored(), closed_form=closed_form)


def sidedness(level: float, alternative: Alternative, greater: str, less: str) -> str:
    """A test's sides and level in words. ``greater`` and ``less`` say what a one-sided test looks for."""
    at_level = f"at the {exact(level)} level"
    if alternative == "two-sided":
        return f"two-sided {at_level}"
    return f"one-sided {at_level}, for {greater if alternative == 'greater' else less}"


class OneSample(Evaluator):
    """The start of an evaluator whose studies each have one group of people."""

    def __init__(self, target: Target, size: int) -> None:
        self.target, self.size = target, size

    def needs(self, full: bool) -> list[Need]:
        return [self.target.need(self.target.cohort, self.size)]

    def measure(self, samples: Samples) -> Measured:
        """The quantity in every study."""
        return self.target.measure(samples, self.target.cohort, self.size)
