"""The power to show that a parameter's estimates agree between two sessions."""

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar, Literal

from bayesdesign.analysis import statistics
from bayesdesign.goals.base import power
from bayesdesign.goals.base.evaluator import (
    Evaluator,
    GoalInputs,
    Need,
    Samples,
    SurrogateObjective,
    require_analysable,
)
from bayesdesign.goals.base.goal import Account, Attendance
from bayesdesign.goals.base.parameter import Measured, Target, twice
from bayesdesign.goals.base.parameter_goal import OneQuantity
from bayesdesign.goals.base.results import PowerResult
from bayesdesign.model.trials import Array
from bayesdesign.spec.base import Correlation
from bayesdesign.words import exact, people


class Reliability(OneQuantity):
    """How often the estimates from two sessions of the same people correlate well enough."""

    example: ClassVar = {"model": "rw", "parameter": "alpha", "participants": 8, "stability": 0.9, "threshold": 0.3}
    result_class: ClassVar = PowerResult
    position: ClassVar = 6

    type: Literal["reliability"]
    participants: power.SampleSize
    """The sample size."""
    stability: Correlation
    """Each true parameter's correlation between the sessions, on the normal scale."""
    threshold: Correlation = 0.7
    """The test-retest correlation that a study must reach."""

    def evaluator(self, inputs: GoalInputs) -> Evaluator:
        return _ReliabilityEvaluator(self, inputs)

    def attendance(self) -> Attendance:
        return Attendance(self.headcount(), sessions=2)

    def measure(self) -> str:
        reliability = f"a test-retest r \u2265 {self.threshold:g} for {self.parameter}"
        return f"power to find {reliability} in {people(self.participants)}"

    def quantity(self) -> str:
        return f"power to find that {self.parameter} is reliable on retest"

    def methods(self, account: Account[PowerResult]) -> Iterator[str]:
        yield (
            f"{account.subject} was the chance that Pearson's correlation between two sessions' estimates of "
            f"{self.parameter} was at least {exact(self.threshold)} in a study of {people(self.participants)}."
        )
        yield (
            "Each person did the whole design once in each session, and each session was fitted alone. Each parameter "
            f"that varied had a correlation of {exact(self.stability)} between the sessions, on the normal scale."
        )
        yield from self.simulation_sentences(account)


class _ReliabilityEvaluator(Evaluator):
    """Estimates are never pooled here: those that were shrunk together would agree for that reason alone."""

    def __init__(self, spec: Reliability, inputs: GoalInputs) -> None:
        self.spec, self.target = spec, Target(spec, inputs)
        self.target.require_variation()
        self.sessions = [self.target.cohort, replace(self.target.cohort, group=1, pairing=spec.stability)]

    def needs(self, full: bool) -> list[Need]:
        return [self.target.need(cohort, self.spec.participants) for cohort in self.sessions]

    def _measure(self, samples: Samples) -> tuple[Measured, Measured, Array]:
        """Both sessions, and each study's correlation between them."""
        first, second = (self.target.measure(samples, cohort, self.spec.participants) for cohort in self.sessions)
        both = first.analysed & second.analysed
        require_analysable(int(both.sum()))
        return first, second, statistics.pearson(first.estimated, second.estimated, both)

    def surrogate_objective(self, samples: Samples) -> SurrogateObjective:
        return power.objective_of_correlation(self._measure(samples)[2], self.spec.threshold)

    def result(self, samples: Samples) -> PowerResult:
        (first, second, r), threshold = self._measure(samples), self.spec.threshold
        details = self.target.details([first.sample, second.sample])
        details["people"] = twice(first, second)
        true_r = statistics.pearson(first.true, second.true, first.stayed)
        return PowerResult(
            **power.passes(r >= threshold, "r", r, [threshold]),
            perfect_measurement=power.perfect(true_r >= threshold),
            drawn=first.drawn,
            sessions=2,
            **details,
        )
