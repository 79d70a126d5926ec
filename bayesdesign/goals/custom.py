"""The mean of a user's own statistic."""

import inspect
import numbers
import operator
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import model_validator

from bayesdesign.analysis import intervals
from bayesdesign.analysis.estimates import Mean, Share
from bayesdesign.engine.blame import blamed
from bayesdesign.errors import InputError, shorten
from bayesdesign.goals.base.evaluator import (
    Evaluator,
    GoalInputs,
    Kept,
    Need,
    Sample,
    Samples,
    SurrogateObjective,
    rounded,
)
from bayesdesign.goals.base.goal import Account
from bayesdesign.goals.base.groups import InGroups
from bayesdesign.goals.base.parameter import Subject
from bayesdesign.goals.base.results import ParameterResult
from bayesdesign.inference.fits import Fits, Flag
from bayesdesign.model.trials import CONDITION, Array
from bayesdesign.spec.base import People
from bayesdesign.words import listed, people


class Custom(InGroups):
    """The mean of the user's own function of one study's true and estimated values."""

    example: ClassVar = {
        "model": "rw",
        "function": lambda true, estimated: estimated["alpha"].mean(),
        "participants": 3,
    }
    result_class: ClassVar = ParameterResult
    position: ClassVar = 9
    function_keys: ClassVar = ("function",)

    type: Literal["custom"]
    function: str
    """Your function, as `file.py:name`, or in Python the function itself."""
    participants: People = 1
    """The sample size."""
    better: Literal["higher", "lower"] = "higher"
    """`lower` makes a search minimise the value."""

    @model_validator(mode="after")
    def _one_size(self) -> Self:
        if self.groups and self.participants != 1:
            raise InputError("each group has its own participants.", "Remove this key.", ["participants"])
        return self

    def evaluator(self, inputs: GoalInputs) -> Evaluator:
        return _CustomEvaluator(self, inputs)

    def _function_name(self) -> str:
        return self.function.rpartition(":")[2]

    def measure(self) -> str:
        return f"mean of {self._function_name()}"

    def methods(self, account: Account[ParameterResult]) -> Iterator[str]:
        function = f"our own function {self._function_name()}"
        what = f"the share of studies that passed {function}" if account.result.is_share else f"the mean of {function}"
        yield (
            f"{account.subject} was {what}, which took the true and estimated parameters of "
            f"{people(self.headcount())}. {self.better.capitalize()} values were better."
        )
        yield from self.simulation_sentences(account)
        if self.groups:
            sizes = listed(f"{name} ({group.participants})" for name, group in self.groups.items())
            yield f"They were in the groups {sizes}."
        else:
            yield from self.pooling_sentences(account, self.participants)
        yield from self.group_sentences(account)


class _CustomEvaluator(Evaluator):
    """``function(true, estimated)`` gets one study's people as DataFrames, and returns a number or a bool.

    One with the argument ``errors`` also gets standard errors, and with ``trials`` the trials. Groups are never
    pooled, since a test of estimates that were shrunk together is invalid.
    """

    best = None

    def __init__(self, spec: Custom, inputs: GoalInputs) -> None:
        self.spec, self.function = spec, inputs.functions[spec.function]
        self.direction = 1 if spec.better == "higher" else -1
        self.subject = Subject(spec, inputs, pool=None if spec.groups else spec.participants)
        if self.subject.fitting.pooled and spec.participants < 3:
            remedy = "Set participants to the people in one study."
            raise InputError("hierarchical pooling needs at least 3 people.", remedy, ["participants"])
        self.wants = [name for name in ("errors", "trials") if name in inspect.signature(self.function).parameters]
        self.kept = Kept(errors="errors" in self.wants, trials="trials" in self.wants)
        self.sizes = spec.cohorts(replace(self.subject.cohort, with_accuracy=self.kept.trials))

    def needs(self, full: bool) -> list[Need]:
        return [replace(self.subject.need(cohort, size), kept=self.kept) for cohort, size in self.sizes]

    def _samples(self, samples: Samples) -> list[Sample]:
        return [samples.of(need) for need in self.needs(True)]

    def _tables(self, groups: list[Sample], study: int) -> dict[str, Any]:
        """The function's arguments, for those who are analysed in one study."""
        import pandas as pd

        kept = []
        for sample, (_, size) in zip(groups, self.sizes):
            rows = np.arange(study * size, (study + 1) * size)
            rows = rows[sample.stayed[rows] & (sample.fits[self.subject.fitted].flags[rows] & Flag.failed == 0)]
            kept.append(sample.mapped(operator.itemgetter(rows)))
        fits = Fits.join([sample.fits[self.subject.fitted] for sample in kept])
        tables = {
            "true": pd.DataFrame(np.vstack([sample.truth for sample in kept]), columns=kept[0].names),
            "estimated": pd.DataFrame(fits.estimates, columns=fits.names),
        }
        if "errors" in self.wants:
            tables["errors"] = pd.DataFrame(fits.errors, columns=fits.names)
        if self.spec.groups:
            labels = np.repeat(list(self.spec.groups), [len(sample.truth) for sample in kept])
            tables = {name: table.assign(group=labels) for name, table in tables.items()}
        if "trials" in self.wants:
            tables["trials"] = pd.DataFrame(self._trials(kept))
        return tables

    def _trials(self, groups: list[Sample]) -> dict[str, Array]:
        """A row for each trial. ``person`` is the row of the other tables."""
        task = self.subject.inputs.task
        wide = {name: np.vstack([sample.trials[name] for sample in groups]) for name in groups[0].trials}
        person, trial = np.nonzero(wide["type"] >= 0)
        long = {name: column[person, trial] for name, column in wide.items()}
        named = {"cue": np.array(task.labels)[long.pop("type")], "stage": long.pop("stage") + 1}
        if task.conditions:
            long[CONDITION] = np.array(task.conditions)[long[CONDITION].astype(int)]
        return {"person": person, "trial": trial + 1, **named, **long}

    def _values(self, samples: Samples) -> Array:
        """The statistic of every study that has one."""
        groups, values = self._samples(samples), []
        for study in range(self.subject.inputs.simulations):
            tables = self._tables(groups, study)
            if len(tables["true"]):
                with blamed(self.function, "Correct that line. The function gets two DataFrames: true and estimated."):
                    value = self.function(tables.pop("true"), tables.pop("estimated"), **tables)
                    if not isinstance(value, numbers.Real | np.bool_):
                        raise InputError(f"it returns {shorten(value)}.", "Return one number, or True or False.")
                values.append(value)
        finite = np.array(values)[np.isfinite(np.array(values))]
        if len(finite) < 2:
            raise InputError(
                f"the function gave a finite value for {len(finite)} studies.", "Check it, or raise simulations."
            )
        return finite

    def surrogate_objective(self, samples: Samples) -> SurrogateObjective:
        return SurrogateObjective.of_mean(self._values(samples))

    def result(self, samples: Samples) -> ParameterResult:
        values, studies = self._values(samples), self.subject.inputs.simulations
        estimate: Share | Mean
        if values.dtype == bool:
            estimate = intervals.proportion(values.sum(), studies)
        else:
            estimate = intervals.mean(values, intervals.apparent_range(values))
        details = self.subject.details(self._samples(samples))
        return ParameterResult(
            estimate=estimate, undefined=studies - len(values), samples=rounded(values.astype(float)), **details
        )
