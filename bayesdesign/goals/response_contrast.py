"""The power of the ordinary t test of mean responses, for which no model is fitted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import model_validator

from bayesdesign.analysis import intervals
from bayesdesign.analysis.data import EVERYONE, ONLY_SESSION
from bayesdesign.analysis.effects import Effect
from bayesdesign.analysis.hypothesis import Hypothesis
from bayesdesign.analysis.mean_responses import CORRECT, Contrasts, described, require_some
from bayesdesign.analysis.rules import Alternative, SignificanceTest
from bayesdesign.analysis.separate import Observed
from bayesdesign.analysis.statistics import Statistics
from bayesdesign.errors import InputError
from bayesdesign.goals.base import power, validity
from bayesdesign.goals.base.evaluator import Evaluator, GoalInputs, Need, Part, Samples, Studies, SurrogateObjective
from bayesdesign.goals.base.goal import Account
from bayesdesign.goals.base.groups import InGroups
from bayesdesign.goals.base.parameter import Subject
from bayesdesign.goals.base.results import Headcount, PowerResult
from bayesdesign.goals.base.scaled import Scalable
from bayesdesign.model.trials import Array
from bayesdesign.spec.base import Level, Number
from bayesdesign.spec.contrasts import Contrast
from bayesdesign.words import counted, exact, people


class ResponseContrast(InGroups, Contrast, Scalable):
    """How often a contrast of mean responses, such as CS+ against CS-, is significant."""

    example: ClassVar = {"model": "rw", "plus": {"cue": "A"}, "minus": {"cue": "B"}, "participants": 8}
    result_class: ClassVar = PowerResult
    position: ClassVar = 7

    type: Literal["response_contrast"]
    participants: power.SampleSize | None = None
    """The sample size, if there are no groups."""
    against: Number = 0.0
    """The value under the null hypothesis."""
    level: Level = 0.05
    """The significance level."""
    alternative: Alternative = "two-sided"
    """`greater` expects a positive effect, or a larger mean in the first group. `less` expects the opposite."""
    sign: Literal["positive", "negative"] | None = None
    """Only a significant result of this sign counts for a two-sided test. By default both do, but a search sets one."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(self.groups) != (0 if self.participants else 2):
            raise InputError("it needs either participants or two groups.", "Give one of them.", ["participants"])
        if self.fit_with:
            raise InputError("this goal fits no model.", "Remove this key.", ["fit_with"])
        if self.sign and self.alternative != "two-sided":
            raise InputError(f"`alternative: {self.alternative}` already has a sign.", "Remove this key.", ["sign"])
        return self

    @property
    def lacks_sign(self) -> bool:
        """Whether a design could reverse its effect, which would count as a success too."""
        return self.alternative == "two-sided" and not self.sign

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


@dataclass(frozen=True)
class _EveryonesContrast:
    """Gives the count of a study's excluded people, then everyone's contrast, or NaN if they are not analysed."""

    contrasts: Contrasts

    def __call__(self, parts: Sequence[Part]) -> list[float]:
        values = [np.where(part.stayed, self.contrasts(part.trials), np.nan) for part in parts]
        return [sum(part.excluded.sum() for part in parts), *np.concatenate(values).tolist()]


class _ContrastEvaluator(Evaluator):
    def __init__(self, spec: ResponseContrast, inputs: GoalInputs) -> None:
        self.spec, self.subject = spec, Subject(spec, inputs)
        self.hypothesis = spec.hypothesis(list(inputs.fitted))
        self.rule = SignificanceTest(spec.level, spec.alternative)
        self.success = self.rule.in_direction_of(1 if spec.sign == "positive" else -1) if spec.sign else self.rule
        cohort = replace(self.subject.cohort, with_accuracy=spec.of == CORRECT)
        self.sizes = tuple((self.subject.in_studies(each, size), size) for each, size in spec.cohorts(cohort))
        analysis = _EveryonesContrast(Contrasts.of(spec, inputs.task, cohort.generator))
        self._studies = [Studies(self.sizes, inputs.simulations, analysis)]
        self.has_null = inputs.with_null and spec.nominal_rate() is not None
        if self.has_null:
            ((cohort, size),) = self.sizes
            non_learners = replace(cohort, generator=cohort.generator.with_non_learners(1.0))
            self._studies.append(Studies(((non_learners, size),), inputs.simulations, analysis))

    def studies(self, full: bool) -> list[Studies]:
        return self._studies

    def needs(self, full: bool) -> list[Need]:
        """Only for the report's picture of what the model does."""
        cohort = self.sizes[0][0]
        return [Need(cohort, cohort.study, (self.subject.fitted,))]

    def _values(self, samples: Samples, studies: Studies) -> Array:
        """Studies x people. Any factor on the declared effect is added to the first group's contrasts."""
        values, first_size = samples.studies[studies][:, 1:].copy(), self.sizes[0][1]
        first, second = np.hsplit(values, [first_size])
        if self.spec.effect_factor and studies is self._studies[0]:
            effect = np.nanmean(first) - (np.nanmean(second) if self.spec.groups else 0) - self.spec.against
            values[:, :first_size] += (self.spec.effect_factor - 1) * effect
        return values

    def _observed(self, samples: Samples, studies: Studies) -> Observed:
        groups = np.repeat(list(self.spec.groups) or [EVERYONE], [size for _, size in self.sizes])
        return Observed(self._values(samples, studies)[:, :, None], tuple(groups.tolist()), (ONLY_SESSION,))

    def _statistics(self, samples: Samples, studies: Studies) -> Statistics:
        return self._observed(samples, studies).statistics(self.hypothesis.effect)

    def surrogate_objective(self, samples: Samples) -> SurrogateObjective:
        found = power.objective_of_test(self._statistics(samples, self._studies[0]), self.success)
        errors = self._false_positives(samples)
        return found if errors is None else replace(found, excess_error=validity.excess(errors, self.spec.level))

    def _false_positives(self, samples: Samples) -> Array | None:
        """They show an exclusion rule that favours the contrast, or a drift that it takes for learning."""
        if not self.has_null:
            return None
        return self.rule.rejects(self._statistics(samples, self._studies[1]))

    def result(self, samples: Samples) -> PowerResult:
        spec, values = self.spec, self._values(samples, self._studies[0])
        analysed = [own[np.isfinite(own)] for own in np.hsplit(values, [self.sizes[0][1]])[: len(self.sizes)]]
        require_some(min(map(len, analysed)))
        found = self._statistics(samples, self._studies[0])
        if not np.isfinite(found.statistic).any():
            raise InputError("no simulated study had enough people, or contrasts that vary.", "Add people or noise.")
        excluded = float(samples.studies[self._studies[0]][:, 0].mean()) or None
        errors = self._false_positives(samples)
        return PowerResult(
            **power.passes_test(found, self.success),
            false_positive_rate=None if errors is None else intervals.share(errors),
            effect_size=power.cohens_d(analysed, spec.against),
            people=Headcount(
                recruited=spec.headcount(), analysed=sum(map(len, analysed)) / len(values), excluded=excluded
            ),
            fits={},
            model=self.subject.name,
            fit_with=self.subject.fitted,
        )
