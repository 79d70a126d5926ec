"""What ``solve`` finds."""

from typing import Any, Literal

from bayesdesign.analysis.estimates import EffectSize, Estimate, Mean, Share
from bayesdesign.record import Record, stored_as
from bayesdesign.scenario.solve import Unknown
from bayesdesign.simulation.context import Document

Reason = Literal["effect", "measurement", "limit", "error_rate", "pilot", "unconfirmed"]


class Power(Record):
    """One goal's power in some simulated studies. For model selection, it is that of the weakest true model."""

    counted: float  # the share of studies that succeeded
    smoothed: float | None = None  # from the distribution of their statistics, which is more precise
    explained: float | None = None  # the share of the statistics' variance that a control variate took out of that


class Point(Record):
    """A value of the unknown that was tried."""

    at: float
    studies: int
    goals: dict[str, Power]


class Mix(Record):
    """A number of trials, with about how many people it needs, and what they cost. Both are None if none will do."""

    trials: int
    participants: int | None
    cost: float | None


class StudySize(Record):
    """A study's size. What is None stays as it was declared."""

    participants: int | None = None  # recruited people in all
    trials: int | None = None
    effect: float | None = None  # the factor on the declared effects


class Failure(Record):
    """Why one goal rules out an answer.

    The reason is ``effect`` if perfect measurement would fail too, ``measurement`` if it would not, and ``limit`` if
    the goal has no such figure. The other reasons rule out a size at which the power seemed to be enough.
    """

    goal: str
    reason: Reason
    at: StudySize  # the largest that was tried, or the one that was ruled out
    power: Estimate
    perfect_measurement: Estimate | None = None
    effect_size: EffectSize | None = None


class Solution(StudySize):
    """The answer, under the unknown's name. It is None if there are ``failures``. With a cost, it has two numbers."""

    unknown: Unknown = stored_as("for")
    power: float
    design: str
    solved_goals: list[str]  # those that had to reach the power
    interval: list[float | None] | None = None  # 95%, Monte Carlo. With a cost it is for the participants.
    binding: str | None = None  # the goal that needs most
    is_lowest: bool = False  # whether nothing smaller could be tried
    groups: dict[str, int] | None = None  # their sizes, if all goals with groups agree on them
    cost: float | None = None
    goals: dict[str, Share | Mean]  # on the reported simulations; for model selection, the weakest true model's
    joint: Estimate  # the chance that all solved goals succeed
    corrected_from: StudySize | None = None  # a first answer, which new simulations contradicted
    failures: list[Failure] | None = None
    points: list[Point]
    mixes: list[Mix] | None = None
    scenario: Document  # the study that the designs were scored on, without solve, search and sweep

    def stored(self) -> dict[str, Any]:
        return {self.unknown: None} | super().stored()
