"""The power of the ordinary t test of mean responses, for which no model is fitted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from bayesdesign.analysis.data import EVERYONE
from bayesdesign.analysis.effects import Effect
from bayesdesign.analysis.hypothesis import Hypothesis
from bayesdesign.analysis.mean_responses import CORRECT, Contrasts, described, require_some
from bayesdesign.analysis.rules import SignificanceTest
from bayesdesign.analysis.separate import Observed
from bayesdesign.errors import InputError
from bayesdesign.goals.base import power
from bayesdesign.goals.base.effect_evaluator import OneTestEvaluator
from bayesdesign.goals.base.effect_goal import Scalable, Signed
from bayesdesign.goals.base.evaluator import Evaluator, GoalInputs, Part, Samples
from bayesdesign.goals.base.goal import Account
from bayesdesign.goals.base.groups import InGroups
from bayesdesign.goals.base.parameter import Subject
from bayesdesign.goals.base.results import Headcount, PowerResult
from bayesdesign.goals.base.study import SimulatedStudy
from bayesdesign.model.trials import Array
from bayesdesign.spec.base import Number
from bayesdesign.spec.contrasts import Contrast
from bayesdesign.words import counted, exact, people


class ResponseContrast(Signed, InGroups, Contrast, Scalable):
    """How often a contrast of mean responses, such as CS+ against CS-, is significant."""

    example: ClassVar = {"model": "rw", "plus": {"cue": "A"}, "minus": {"cue": "B"}, "participants": 8}
    result_class: ClassVar = PowerResult
    position: ClassVar = 7

    type: Literal["response_contrast"]
    participants: power.SampleSize | None = None
    """The sample size, if there are no groups."""
    against: Number = 0.0
    """The value under the null hypothesis."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(self.groups) != (0 if self.participants else 2):
            raise InputError("it needs either participants or two groups.", "Give one of them.", ["participants"])
        if self.fit_with:
            raise InputError("this goal fits no model.", "Remove this key.", ["fit_with"])
        return self

    def evaluator(self, inputs: GoalInputs) -> Evaluator:
        return _ContrastEvaluator(self, inputs)

    def hypothesis(self, models: Sequence[str]) -> Hypothesis:
        effect = Effect((described(self),), groups=tuple(self.groups), null=self.against)
        rule, (model,) = SignificanceTest(self.level, self.alternative), self.simulated_models(models)
        return Hypothesis(model=model, effect=effect, rule=rule, test="separate", responses=self)

    def nominal_rate(self) -> float | None:
        """Only a balanced contrast of responses in one group has a plain null hypothesis: that nobody learns."""
        of_responses = self.option is None and self.of not in ("outcome", CORRECT)
        balanced = len(self.plus) == len(self.minus) and not self.against
        return self.level if of_responses and balanced and not self.groups else None

    def measure(self) -> str:
        return f"{self.quantity()} in {people(self.headcount())}"

    def quantity(self) -> str:
        kind = "group difference in mean responses" if self.groups else "contrast of mean responses"
        return f"power to detect a {self.sign} {kind}" if self.sign else f"power to detect a {kind}"

    def methods(self, account: Account[PowerResult]) -> Iterator[str]:
        yield f"{account.subject} was the power of a test of each person's {described(self)}, over scored trials."
        sides = power.sidedness(self.level, self.alternative, "a higher value", "a lower value")
        if self.groups:
            first, second = (f"{name} ({people(group.participants)})" for name, group in self.groups.items())
            what = f"The difference between {first} and {second} was tested against {exact(self.against)}"
            yield f"{what} by Welch's t test, {sides}."
        else:
            yield f"In {people(self.headcount())}, it was tested against {exact(self.against)} by a t test, {sides}."
        if self.sign:
            yield f"A significant result counted only if it was {self.sign}."
        if self.nominal_rate():
            yield "The false-positive rate came from studies in which nobody learned."
        (model,) = self.simulated_models(account.models)
        yield f"We simulated {counted(account.simulations, 'study', 'studies')} from {model}."
        if self.sampling:
            yield f"For this goal, {account.drawn(model, self.sampling)}."
        yield from self.group_sentences(account)
        yield from self.factor_sentences(f"everyone's contrast{' in the first group' if self.groups else ''} equally")


class _StudyContrasts(NamedTuple):
    values: Array  # each person's, or NaN if they are not analysed
    excluded: int


@dataclass(frozen=True)
class _EveryonesContrast:
    """What a worker does with one study."""

    contrasts: Contrasts

    def __call__(self, parts: Sequence[Part]) -> _StudyContrasts:
        values = [np.where(part.stayed, self.contrasts(part.trials), np.nan) for part in parts]
        return _StudyContrasts(np.concatenate(values), sum(part.excluded.sum() for part in parts))


class _ContrastEvaluator(OneTestEvaluator):
    """Nobody learns under the null, which shows an exclusion rule that favours the contrast, or a drift."""

    def __init__(self, spec: ResponseContrast, inputs: GoalInputs) -> None:
        self.spec, cohort = spec, replace(Subject(spec, inputs).cohort, with_accuracy=spec.of == CORRECT)
        study = SimulatedStudy(tuple(spec.cohorts(cohort)), tuple(spec.groups) or (EVERYONE,))
        null = study.with_last(cohort.generator.with_non_learners(1.0)) if spec.nominal_rate() else None
        super().__init__(spec.hypothesis(list(inputs.fitted)), study, null, inputs, spec.sign)

    def analysis(self, study: SimulatedStudy) -> _EveryonesContrast:
        return _EveryonesContrast(Contrasts.of(self.spec, self.inputs.task, study.cells[0][0].generator))

    def observed(self, samples: Samples) -> Iterator[Observed]:
        """Any factor on the declared effect is added to the first group's contrasts."""
        for study, studies in zip(self.simulated, self._studies):
            values = np.array([each.values for each in samples.studies[studies]])
            if self.spec.effect_factor and study is self.study:
                first, second = np.hsplit(values, study.sizes[:1])
                effect = np.nanmean(first) - (np.nanmean(second) if self.spec.groups else 0) - self.spec.against
                first += (self.spec.effect_factor - 1) * effect
            yield Observed(values[:, :, None], study.members, study.sessions)

    def result(self, samples: Samples) -> PowerResult:
        values, members = next(self.observed(samples)).values[:, :, 0], np.array(self.study.members)
        by_group = [values[np.isfinite(values) & (members == group)] for group in self.study.groups]
        require_some(min(map(len, by_group)))
        excluded = float(np.mean([each.excluded for each in samples.studies[self._studies[0]]]))
        analysed = sum(map(len, by_group)) / len(values)
        return self.power_result(
            samples,
            effect_size=power.cohens_d(by_group, self.spec.against),
            people=Headcount(recruited=len(members), analysed=analysed, excluded=excluded or None),
            fits={},
            model=self.hypothesis.model,
            fit_with=self.hypothesis.model,
        )
