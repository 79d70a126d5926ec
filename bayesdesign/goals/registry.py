"""Which class scores which type of goal."""

from collections.abc import Callable
from typing import Any

from bayesdesign.errors import InputError
from bayesdesign.goals import estimation, power, selection
from bayesdesign.scoring.scorer import Scorer, Setting
from bayesdesign.spec import limits
from bayesdesign.spec.goals import Goal, ModelSelection


def _selection(spec: ModelSelection, setting: Setting) -> Scorer:
    return (selection.GroupSelection if (spec.participants or 1) > 1 else selection.PersonSelection)(spec, setting)


SCORERS: dict[str, Callable[[Any, Setting], Scorer]] = {
    "model_selection": _selection,
    "estimation_error": estimation.EstimationError,
    "internal_correlation": power.InternalCorrelation,
    "external_correlation": power.ExternalCorrelation,
    "group_difference": power.GroupDifference,
    "custom": estimation.Custom,
}


def scorer_for(spec: Goal, setting: Setting) -> Scorer:
    """The goal's scorer, checked against the setting."""
    scorer = SCORERS[spec.type](spec, setting)
    if (people := sum(need.people for need in scorer.needs(False))) > limits.SIMULATED_PEOPLE:
        remedy = f"The limit is {limits.SIMULATED_PEOPLE:,}. Lower simulations or participants."
        raise InputError(f"it needs {people:,} simulated people.", remedy)
    return scorer
