"""COMPASS's second criterion: the power to relate a parameter to an outside measure."""

import math
from collections.abc import Iterator
from typing import ClassVar, Literal

from bayesdesign.model.draws import Draws, seed_for
from bayesdesign.model.trials import Array
from bayesdesign.scoring import intervals, power, statistics
from bayesdesign.scoring.estimates import EffectSize
from bayesdesign.scoring.goal import Account
from bayesdesign.scoring.parameter import Measured, Target
from bayesdesign.scoring.parameter_goal import OneQuantity
from bayesdesign.scoring.scorer import (
    Glance,
    Samples,
    Scorer,
    Setting,
)
from bayesdesign.scoring.scores import PowerScore
from bayesdesign.spec.base import Correlation, Level
from bayesdesign.words import exact, people


class ExternalCorrelation(OneQuantity):
    """How often the estimates correlate significantly with an outside measure."""

    example: ClassVar = {"model": "rw", "parameter": "alpha", "participants": 8, "correlation": 0.5}
    score_class: ClassVar = PowerScore
    position: ClassVar = 4

    type: Literal["external_correlation"]
    participants: power.SampleSize
    correlation: Correlation
    """The outside measure's correlation with the true values."""
    level: Level = 0.05
    alternative: power.Alternative = "two-sided"

    def scorer(self, setting: Setting) -> Scorer:
        return _Scorer(self, setting)

    def nominal_rate(self) -> float:
        return self.level

    def measure(self) -> str:
        effect = f"a correlation of {self.correlation:g} with {self.parameter}"
        return f"power to detect {effect} in {people(self.participants)}"

    def methods(self, account: Account[PowerScore]) -> Iterator[str]:
        yield (
            f"{account.subject} was the power to detect, in {people(self.participants)}, a correlation between the "
            f"estimated {self.parameter} and an outside measure whose correlation with the true values was "
            f"{exact(self.correlation)} {power.COMPASS}."
        )
        sides = power.sidedness(self.level, self.alternative, "a positive value", "a negative value")
        yield f"Pearson's correlation was tested {sides}."
        yield "The false-positive rate came from the same studies with an unrelated outside measure."
        yield from self.simulation_sentences(account)


class _Scorer(power.OneSample):
    """The estimates correlate significantly with rho * z + sqrt(1 - rho^2) * noise, z being the standardised truth."""

    def __init__(self, spec: ExternalCorrelation, setting: Setting) -> None:
        super().__init__(Target(spec, setting), spec.participants)
        self.spec = spec
        self.target.require_variation()

    def _outside(self, measured: Measured, rho: float) -> Array:
        mean, sd = self.target.moments(self.target.cohort.generator)
        draws = Draws(seed_for(self.target.setting.seed, self.target.name), 0, measured.true.size)
        noise = draws.normal("outside measure", 1).reshape(measured.true.shape)
        return rho * (measured.true - mean) / sd + math.sqrt(1 - rho * rho) * noise

    def _significant(self, found: statistics.Correlations) -> Array:
        return statistics.significant(found.t, found.df, self.spec.level, self.spec.alternative)

    def glance(self, samples: Samples) -> Glance:
        spec, measured = self.spec, self.measure(samples)
        found = statistics.pearson(self._outside(measured, spec.correlation), measured.estimated, measured.analysed)
        return power.glance_at_test(found.t, found.df, spec.level, spec.alternative)

    def score(self, samples: Samples) -> PowerScore:
        spec, measured = self.spec, self.measure(samples)
        outside = self._outside(measured, spec.correlation)
        found = statistics.pearson(outside, measured.estimated, measured.analysed)
        perfect = statistics.pearson(outside, measured.true, measured.stayed)
        unrelated = statistics.pearson(self._outside(measured, 0), measured.estimated, measured.analysed)
        size = max(round(measured.stayed.sum(axis=1).mean()), 3)
        t = float(statistics.critical_t(size - 2, spec.level, spec.alternative))
        cutoffs = [sign * t / math.sqrt(t * t + size - 2) for sign in statistics.signs(spec.alternative)]
        closed_form = statistics.correlation_power(spec.correlation, size, spec.level, spec.alternative)
        effect = intervals.correlation(outside.ravel(), measured.true.ravel())
        return PowerScore(
            **power.passes(self._significant(found), "r", found.r, cutoffs),
            perfect_measurement=power.perfect(self._significant(perfect), closed_form),
            false_positive_rate=intervals.share(self._significant(unrelated)),
            effect_size=EffectSize(name="r", value=effect.value, interval=effect.interval),
            drawn=measured.drawn,
            **self.target.details([measured.sample]),
        )
