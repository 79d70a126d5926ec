"""The mean of a user's own statistic."""

import numbers
from collections.abc import Iterator
from typing import ClassVar, Literal

import numpy as np

from bayesdesign.engine.blame import blamed
from bayesdesign.errors import InputError, shorten
from bayesdesign.model.trials import Array
from bayesdesign.scoring import intervals
from bayesdesign.scoring.estimates import Mean, Share
from bayesdesign.scoring.goal import Account
from bayesdesign.scoring.parameter import Subject
from bayesdesign.scoring.parameter_goal import OneModel
from bayesdesign.scoring.scorer import Glance, Need, Samples, Scorer, Setting, rounded
from bayesdesign.scoring.scores import ParameterScore
from bayesdesign.spec.base import People
from bayesdesign.words import people


class Custom(OneModel):
    """The mean of the user's own function of one study's true and estimated values."""

    example: ClassVar = {
        "model": "rw",
        "function": lambda true, estimated: estimated["alpha"].mean(),
        "participants": 3,
    }
    score_class: ClassVar = ParameterScore
    position: ClassVar = 6
    function_keys: ClassVar = ("function",)

    type: Literal["custom"]
    function: str
    """file.py:name, or in Python the function itself."""
    participants: People = 1
    better: Literal["higher", "lower"] = "higher"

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
            f"{people(self.participants)}. {self.better.capitalize()} values were better."
        )
        yield from self.simulation_sentences(account)


class _Scorer:
    """``function(true, estimated)`` gets one study's people as two DataFrames, and returns a number or a bool."""

    best = None

    def __init__(self, spec: Custom, setting: Setting) -> None:
        self.spec, self.subject, self.function = spec, Subject(spec, setting), setting.functions[spec.function]
        self.direction = 1 if spec.better == "higher" else -1

    def needs(self, full: bool) -> list[Need]:
        return [self.subject.need(self.subject.cohort, self.spec.participants)]

    def _values(self, samples: Samples) -> Array:
        """The statistic of every study that has one."""
        import pandas as pd

        sample = samples[self.subject.cohort].first(self.needs(False)[0].people)
        fits, values = sample.fits[self.subject.fitted], []
        for study, analysed in enumerate((sample.stayed & fits.ok).reshape(-1, self.spec.participants)):
            if len(rows := np.flatnonzero(analysed) + study * self.spec.participants):
                true = pd.DataFrame(sample.truth[rows], columns=sample.names)
                with blamed(self.function, "Correct that line. The function gets two DataFrames: true and estimated."):
                    value = self.function(true, pd.DataFrame(fits.estimates[rows], columns=fits.names))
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
        details = self.subject.details([samples[self.subject.cohort].first(self.needs(True)[0].people)])
        return ParameterScore(
            estimate=estimate, undefined=studies - len(values), samples=rounded(values.astype(float)), **details
        )
