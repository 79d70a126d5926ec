"""The mean of a user's own statistic."""

import inspect
import numbers
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from bayesdesign.engine.blame import blamed
from bayesdesign.errors import InputError, shorten, under
from bayesdesign.goals.group_difference import Group, resized_groups
from bayesdesign.inference.fits import Fits
from bayesdesign.model.trials import Array
from bayesdesign.scoring import intervals
from bayesdesign.scoring.estimates import Mean, Share
from bayesdesign.scoring.goal import Account
from bayesdesign.scoring.parameter import Subject
from bayesdesign.scoring.parameter_goal import OneModel
from bayesdesign.scoring.scorer import Cohort, Glance, Need, Sample, Samples, Scorer, Setting, rounded
from bayesdesign.scoring.scores import ParameterScore
from bayesdesign.spec.base import Name, People
from bayesdesign.spec.models import Priors
from bayesdesign.words import listed, people


class Custom(OneModel):
    """The mean of the user's own function of one study's true and estimated values."""

    example: ClassVar = {
        "model": "rw",
        "function": lambda true, estimated: estimated["alpha"].mean(),
        "participants": 3,
    }
    score_class: ClassVar = ParameterScore
    position: ClassVar = 9
    function_keys: ClassVar = ("function",)

    type: Literal["custom"]
    function: str
    """file.py:name, or in Python the function itself."""
    participants: People = 1
    groups: dict[Name, Group] = Field(default_factory=dict)
    """In place of participants. The function's tables then have the column `group`."""
    better: Literal["higher", "lower"] = "higher"

    @model_validator(mode="after")
    def _one_size(self) -> Self:
        if self.groups and self.participants != 1:
            raise InputError("each group has its own participants.", "Remove this key.", ["participants"])
        return self

    def headcount(self) -> int:
        return sum(group.participants for group in self.groups.values()) or self.participants

    def resized(self, people: int) -> dict[str, Any]:
        return {"groups": resized_groups(self.groups, people)} if self.groups else {"participants": people}

    def group_settings(self) -> dict[str, Group]:
        return self.groups

    def populations(self) -> list[Priors]:
        return [self.sampling | group.sampling for group in self.groups.values()] or [self.sampling]

    def scorer(self, setting: Setting) -> Scorer:
        return _Scorer(self, setting)

    def _function_name(self) -> str:
        return self.function.rpartition(":")[2]

    def measure(self) -> str:
        return f"mean of {self._function_name()}"

    def methods(self, account: Account[ParameterScore]) -> Iterator[str]:
        function = f"our own function {self._function_name()}"
        what = f"the share of studies that passed {function}" if account.score.is_share else f"the mean of {function}"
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
        for name, group in self.groups.items():
            if group.sampling:
                yield f"In the group {name}, {account.drawn(self.simulated_models(account.models)[0], group.sampling)}."


class _Scorer:
    """``function(true, estimated)`` gets one study's people as DataFrames, and returns a number or a bool.

    One that has an argument ``errors`` also gets the standard errors. Groups are never pooled, since a test of
    estimates that were shrunk together is invalid.
    """

    best = None

    def __init__(self, spec: Custom, setting: Setting) -> None:
        self.spec, self.function = spec, setting.functions[spec.function]
        self.direction = 1 if spec.better == "higher" else -1
        self.subject = Subject(spec, setting, pool=None if spec.groups else spec.participants)
        if self.subject.cohort.pooled and spec.participants < 3:
            remedy = "Set participants to the people in one study."
            raise InputError("hierarchical pooling needs at least 3 people.", remedy, ["participants"])
        self.wants_errors = "errors" in inspect.signature(self.function).parameters
        cohort = replace(self.subject.cohort, with_errors=self.wants_errors)
        self.sizes: list[tuple[Cohort, int]] = [] if spec.groups else [(cohort, spec.participants)]
        for number, (name, group) in enumerate(spec.groups.items()):
            with under("groups", name):
                generator = cohort.generator.with_population(group)
            self.sizes.append((replace(cohort, generator=generator, group=number), group.participants))

    def needs(self, full: bool) -> list[Need]:
        return [self.subject.need(cohort, size) for cohort, size in self.sizes]

    def _samples(self, samples: Samples) -> list[Sample]:
        return [samples[need.cohort].first(need.people) for need in self.needs(True)]

    def _tables(self, groups: list[Sample], study: int) -> list[Any]:
        """The true values, the estimates and perhaps the errors of those who are analysed in one study."""
        import pandas as pd

        true, fitted = [], []
        for sample, (_, size) in zip(groups, self.sizes):
            rows = slice(study * size, (study + 1) * size)
            fits = sample.fits[self.subject.fitted][rows]
            analysed = sample.stayed[rows] & fits.ok
            true.append(sample.truth[rows][analysed])
            fitted.append(fits[analysed])
        fits = Fits.join(fitted)
        tables = [pd.DataFrame(np.vstack(true), columns=groups[0].names)]
        tables += [pd.DataFrame(each, columns=fits.names) for each in (fits.estimates, fits.errors) if each is not None]
        if self.spec.groups:
            labels = np.repeat(list(self.spec.groups), [len(each) for each in true])
            tables = [table.assign(group=labels) for table in tables]
        return tables

    def _values(self, samples: Samples) -> Array:
        """The statistic of every study that has one."""
        groups, values = self._samples(samples), []
        for study in range(self.subject.setting.simulations):
            true, estimated, *errors = self._tables(groups, study)
            if len(true):
                with blamed(self.function, "Correct that line. The function gets two DataFrames: true and estimated."):
                    value = self.function(true, estimated, **{"errors": errors[0]} if self.wants_errors else {})
                    if not isinstance(value, numbers.Real | np.bool_):
                        raise InputError(f"it returns {shorten(value)}.", "Return one number, or True or False.")
                values.append(value)
        finite = np.array(values)[np.isfinite(np.array(values))]
        if len(finite) < 2:
            raise InputError(
                f"the function gave a finite value for {len(finite)} studies.", "Check it, or raise simulations."
            )
        return finite

    def glance(self, samples: Samples) -> Glance:
        return Glance.of_mean(self._values(samples))

    def score(self, samples: Samples) -> ParameterScore:
        values, studies = self._values(samples), self.subject.setting.simulations
        estimate: Share | Mean
        if values.dtype == bool:
            estimate = intervals.proportion(values.sum(), studies)
        else:
            estimate = intervals.mean(values, intervals.apparent_range(values))
        details = self.subject.details(self._samples(samples))
        return ParameterScore(
            estimate=estimate, undefined=studies - len(values), samples=rounded(values.astype(float)), **details
        )
