"""Whether a scored study can be recommended: its error rates, and how it does in its weakest case."""

import math
from collections.abc import Mapping
from typing import Any

from bayesdesign.model.trials import Array

Score = dict[str, Any]
ERROR_RATES = {
    "false_positive_rate": "false positives",
    "false_winner_rate": "false winners",
    "wrong_winner_rate": "wrong winners",
}
TOLERANCE = 1.2  # a rate is clearly too high when its whole interval is over this many times the nominal one


def nominal_rate(goal: Mapping[str, Any]) -> float:
    """The error rate that a goal's test or rule claims."""
    return goal["level"] if "level" in goal else 1 - goal["threshold"]


def goal_at(goal: Mapping[str, Any], cell: Score) -> dict[str, Any]:
    """A goal's settings in one cell of a sweep, whose axes may have changed them."""
    prefix = f"goals.{cell['goal']}."
    return {**goal, **{axis.removeprefix(prefix): value for axis, value in cell["at"].items()}}


def inflated_rates(score: Score, goal: Mapping[str, Any]) -> list[str]:
    """The keys of the error rates that are clearly above nominal. A study with any is never recommended."""
    rates = [key for key in ERROR_RATES if key in score]
    return [key for key in rates if score[key]["interval"][0] > TOLERANCE * nominal_rate(goal)]


def weakest_model(score: Score, goal: Mapping[str, Any]) -> str | None:
    """The true model that is found least often. A group drawn from a stated population has no one true model."""
    shares = goal.get("population")
    if "by_model" not in score or (shares and goal.get("participants", 1) > 1):
        return None
    present = [name for name in score["by_model"] if not shares or shares.get(name)]
    return min(present, key=lambda name: score["by_model"][name]["value"])


def weakest_case(score: Score, goal: Mapping[str, Any]) -> Score:
    """The estimate that must reach a target."""
    model = weakest_model(score, goal)
    return score if model is None else score["by_model"][model]


def excess(errors: Array, nominal: float) -> float:
    """How far the share of studies that erred lies above what chance explains, in multiples of the nominal rate."""
    allowed = TOLERANCE * nominal + 1.5 * math.sqrt(nominal * (1 - nominal) / errors.size)
    return max(float(errors.mean()) - allowed, 0.0) / nominal
