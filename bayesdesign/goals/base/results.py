"""Typed results. The report can show each class here, so a goal uses or extends the one that suits it."""

from typing import Any

from pydantic import model_validator

from bayesdesign.analysis.estimates import EffectSize, Estimate, Mean, PerfectPower, Share
from bayesdesign.record import Record, stored_as

FlagCounts = dict[str, int]  # "total", and each flag -> the fits that have it
Counts = dict[str, dict[str, int]]  # true model -> outcome -> how often
Plotted = list[float | None]


class Headcount(Record):
    """The people in one study."""

    recruited: int
    in_group: int | None = None  # of them, if the goal analyses only one of the study's groups
    analysed: float
    fewest_analysed: float | None = None  # under any true model
    excluded: float | None = None  # by the lab's rule


class Summary(Record):
    """A goal's value with all that qualifies it. The estimate's keys are stored beside the others."""

    direction: int = 0  # the evaluator's, filled in for it
    estimate: Share | Mean
    people: Headcount
    fits: dict[str, FlagCounts]
    by_model: dict[str, Share] | None = None
    sessions: int | None = None  # how often each person does the design, if more than once
    false_positive_rate: Share | None = None
    false_winner_rate: Share | None = None
    wrong_winner_rate: Share | None = None
    perfect_measurement: PerfectPower | None = None
    pilot_effect: Estimate | None = None  # in the parameter's own units, if the effect to detect is a pilot's

    @model_validator(mode="before")
    @classmethod
    def _gather_estimate(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "estimate" in given:
            return given
        kind = Share if "successes" in given else Mean
        return given | {"estimate": kind.model_validate(given)}

    def stored(self) -> dict[str, Any]:
        rest = super().stored()
        del rest["estimate"]
        return self.estimate.stored() | rest

    @property
    def value(self) -> float:
        """The goal's value."""
        return self.estimate.number

    @property
    def is_share(self) -> bool:
        """Whether the value is a share of successes."""
        return isinstance(self.estimate, Share)

    @property
    def error_rates(self) -> dict[str, Share]:
        """The error rates that the goal has, by their names in a sentence."""
        return {words: rate for key, words in ERROR_RATES.items() if (rate := getattr(self, key))}


ERROR_RATES = {
    "false_positive_rate": "false positives",
    "false_winner_rate": "false winners",
    "wrong_winner_rate": "wrong winners",
}


class GoalResult(Summary):
    """A goal's result on one design."""

    type: str = ""  # the goal's, filled in for it
    undefined: int | None = None  # the studies that had no statistic
    joint: Share | None = None  # in a scenario's study: how often this and all its other hypotheses succeed
    effect_size: EffectSize | None = None  # of a power
    samples: Plotted | None = stored_as("_samples", default=None)  # the statistic in each study

    def without_plots(self) -> "GoalResult":
        """The result without the data behind its plots."""
        return self.model_copy(update={"samples": None})


class ConfusionResult(GoalResult):
    """The result of a goal that selects among models."""

    confusion: Counts
    inverse: dict[str, dict[str, Share]]  # selected model -> true model -> its share
    outsiders: Counts | None = None  # for true models that are not fitted
    inconclusive: Share | None = None


class PlottedPeople(Record):
    """Some people's values of one parameter."""

    estimated: Plotted
    true: Plotted | None = None


class RecoveredParameter(Record):
    """How one parameter was estimated. It has errors only if the true model has it too."""

    estimate: Mean
    samples: PlottedPeople = stored_as("_samples")
    at_bound: Share
    bias: Mean | None = None
    rmse: Mean | None = None
    correlation: Estimate | None = None


class Recovery(Record):
    """How every fitted parameter was recovered, and how their errors correlate."""

    parameters: dict[str, RecoveredParameter]
    trade_offs: dict[str, dict[str, Estimate]]


class Drawn(Record):
    """The true values as they were drawn."""

    mean: float | None
    sd: float | None


class ParameterResult(GoalResult):
    """The result of a goal about one model's parameters."""

    drawn: Drawn | dict[str, Drawn] | None = None  # for everyone, or by group
    model: str
    fit_with: str
    recovery: Recovery | None = None

    def without_plots(self) -> "ParameterResult":
        return self.model_copy(update={"samples": None, "recovery": None})


class Statistic(Record):
    """What each simulated study computes, and where it passes."""

    name: str
    mean: Mean
    cutoffs: list[float]


class ChallengeCost(Estimate):
    """The power that is lost if a claim must also survive the challenge. It is negative for a gain."""

    studies: int  # that were decided both ways


class PowerResult(ParameterResult):
    """The share of studies whose statistic passes a cut-off."""

    statistic: Statistic
    challenge_cost: ChallengeCost | None = None
