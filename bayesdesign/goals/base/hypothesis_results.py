"""What is counted for one hypothesis of a study."""

from typing import Literal

from bayesdesign.analysis.estimates import Estimate, Mean, Share
from bayesdesign.analysis.rules import Decision
from bayesdesign.goals.base.results import PowerResult
from bayesdesign.record import Record

Success = Literal["effect", "no_effect", "precision"]


class FinalSize(Record):
    """How often the study ends at one look."""

    participants: int
    share: Share


class Outcomes(Record):
    """How simulated studies end."""

    decisions: dict[Decision, Share]
    expected_participants: Mean  # recruited in all
    final_sizes: list[FinalSize]


class PowerCurve(Record):
    """The power at other sample sizes, extrapolated from the one that was simulated."""

    participants: list[int]
    power: list[float]
    perfect_measurement: list[float] | None = None


class Detectable(Record):
    """The smallest effect that has a power. An omnibus test's is its largest contrast."""

    power: float
    by: float | None  # in the parameter's own units
    d: float | None
    interval: list[float] | None = None  # of ``by``

    def in_units_of(self, unit: float) -> Estimate | None:
        """With its Monte Carlo interval, unless it is out of reach."""
        if self.by is None:
            return None
        return Estimate(value=self.by / unit, interval=[end / unit for end in self.interval] if self.interval else None)


class HypothesisPower(Outcomes, PowerResult):
    """Its value is the share of studies in which it succeeds."""

    success: Success
    joint: Share  # of studies in which every hypothesis succeeds
    true_effect: float | None = None  # in the parameter's own units
    sd: float | None = None  # of people's true values, which is the unit of d
    margin: float | None = None  # of equivalence or precision, in the parameter's own units
    under_null: Outcomes | None = None  # with only this effect removed, or for equivalence at its margin
    curve: PowerCurve | None = None
    detectable: list[Detectable] | None = None
