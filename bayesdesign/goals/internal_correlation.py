"""COMPASS's first criterion: whether the estimates put people in their true order."""

from collections.abc import Iterator
from typing import ClassVar, Literal

from bayesdesign.scoring import power, statistics
from bayesdesign.scoring.goal import Account
from bayesdesign.scoring.parameter import Target
from bayesdesign.scoring.parameter_goal import OneQuantity
from bayesdesign.scoring.scorer import Glance, Samples, Scorer, Setting
from bayesdesign.scoring.scores import PowerScore
from bayesdesign.spec.base import Correlation
from bayesdesign.words import exact, people


class InternalCorrelation(OneQuantity):
    """How often true and estimated values correlate at least as highly as the threshold."""

    example: ClassVar = {"model": "rw", "parameter": "alpha", "participants": 8, "threshold": 0.5}
    score_class: ClassVar = PowerScore
    position: ClassVar = 3

    type: Literal["internal_correlation"]
    participants: power.SampleSize
    threshold: Correlation

    def scorer(self, setting: Setting) -> Scorer:
        return _Scorer(self, setting)

    def measure(self) -> str:
        return f"power to recover {self.parameter} at r \u2265 {self.threshold:g} in {people(self.participants)}"

    def methods(self, account: Account[PowerScore]) -> Iterator[str]:
        yield (
            f"{account.subject} was the chance that Pearson's correlation between the true and estimated "
            f"{self.parameter} was at least {exact(self.threshold)} in a study of {people(self.participants)} "
            f"{power.COMPASS}."
        )
        yield from self.simulation_sentences(account)
        yield from self.pooling_sentences(account, self.participants)


class _Scorer(power.OneSample):
    """Pearson's r between true and estimated values reaches the threshold."""

    def __init__(self, spec: InternalCorrelation, setting: Setting) -> None:
        super().__init__(Target(spec, setting, pool=spec.participants), spec.participants)
        self.spec = spec
        self.target.require_variation()

    def glance(self, samples: Samples) -> Glance:
        measured, threshold = self.measure(samples), self.spec.threshold
        r = statistics.pearson(measured.true, measured.estimated, measured.analysed).r
        return power.glance_at_correlation(r, threshold)

    def score(self, samples: Samples) -> PowerScore:
        measured, threshold = self.measure(samples), self.spec.threshold
        r = statistics.pearson(measured.true, measured.estimated, measured.analysed).r
        return PowerScore(
            **power.passes(r >= threshold, "r", r, [threshold]),
            perfect_measurement=power.perfect(measured.stayed.sum(axis=1) >= 3),
            drawn=measured.drawn,
            **self.target.details([measured.sample]),
        )
