"""COMPASS's third criterion: the power to find a difference between two groups, or two conditions."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from bayesdesign.analysis.effects import NON_LEARNERS, Effect
from bayesdesign.errors import InputError
from bayesdesign.goals.base import power
from bayesdesign.goals.base.effect_evaluator import MeansEvaluator
from bayesdesign.goals.base.effect_goal import EffectGoal, Scalable
from bayesdesign.goals.base.evaluator import Evaluator, GoalInputs
from bayesdesign.goals.base.goal import Account, Attendance
from bayesdesign.goals.base.groups import InGroups
from bayesdesign.goals.base.parameter import ShareTarget, Target
from bayesdesign.goals.base.results import PowerResult
from bayesdesign.goals.base.study import SimulatedStudy
from bayesdesign.spec.base import Correlation, Name, Spec
from bayesdesign.spec.models import Priors
from bayesdesign.spec.study import Group
from bayesdesign.words import exact, listed, people

_TESTS = {  # by whether the study is paired, and whether the test is on ranks
    (False, False): "Welch's t test",
    (True, False): "a paired t test",
    (False, True): "the Mann-Whitney test",
    (True, True): "Wilcoxon's signed-rank test",
}


class Pairing(Spec):
    """The same people take part in both conditions. A non-learner in the one with the smaller share is one in both."""

    correlation: Correlation
    """How each parameter correlates between the conditions, on the normal scale."""


class GroupDifference(EffectGoal, InGroups, Scalable):
    """How often two groups differ significantly."""

    example: ClassVar = {
        "model": "rw",
        "parameter": "alpha",
        "groups": {
            "patients": {"participants": 4, "sampling": {"alpha": {"dist": "Uniform", "lower": 0.6, "upper": 0.9}}},
            "controls": {"participants": 4},
        },
    }
    result_class: ClassVar = PowerResult
    position: ClassVar = 5

    type: Literal["group_difference"]
    groups: Annotated[dict[Name, Group], Field(min_length=2, max_length=2)]
    """The two groups, written as in a study."""
    paired: Pairing | None = None
    """Makes them two conditions of the same people, whose parameters correlate as in `{correlation: 0.6}`."""

    @model_validator(mode="after")
    def _same_people(self) -> Self:
        sizes = [group.participants for group in self.groups.values()]
        if self.paired and sizes[0] != sizes[1]:
            problem = f"paired conditions have {sizes[0]} and {sizes[1]} participants."
            raise InputError(problem, "Give both the same number, since they are the same people.", ["groups"])
        if self.parameter == NON_LEARNERS and self.test != "hierarchical":
            raise InputError("separate fits do not tell who learns.", "Remove this key.", ["test"])
        return self

    def tested_effect(self) -> Effect:
        if self.paired:
            return Effect((self.parameter,), sessions=tuple(self.groups))
        return Effect((self.parameter,), groups=tuple(self.groups))

    def effect_words(self) -> str:
        first, second = self.groups
        return f"difference in the mean of {self.truth or self.parameter} ({first} less {second})"

    def evaluator(self, inputs: GoalInputs) -> Evaluator:
        target = ShareTarget(self, inputs) if self.parameter == NON_LEARNERS else Target(self, inputs)
        first, (second, size) = self.cohorts(target.cohort)
        if self.paired:
            second = replace(second, pairing=self.paired.correlation)
            study = SimulatedStudy((first, (second, size)), sessions=tuple(self.groups))
        else:
            study = SimulatedStudy((first, (second, size)), groups=tuple(self.groups))
        return MeansEvaluator(self, self.effect_factor, target, study)

    def attendance(self) -> Attendance:
        return Attendance(self.headcount() // 2, sessions=2) if self.paired else super().attendance()

    def resized(self, people: int) -> dict[str, Any]:
        """Paired conditions each have all the people."""
        return super().resized(2 * people if self.paired else people)

    def group_sizes(self) -> dict[str, int]:
        return {} if self.paired else super().group_sizes()

    def resizing_note(self) -> str | None:
        return None if self.paired else "The people were divided between the groups in the ratio given above."

    def _shared_sampling(self) -> Priors:
        """Without the priors that both groups replace."""
        first, second = self.groups.values()
        replaced = first.sampling.keys() & second.sampling.keys()
        return {name: prior for name, prior in self.sampling.items() if name not in replaced}

    def measure(self) -> str:
        groups = listed(f"{name} ({group.participants})" for name, group in self.groups.items())
        return self.by_test(f"power to detect a difference in {self.parameter} between {groups}")

    def quantity(self) -> str:
        return self.by_test(f"power to detect a difference in {self.parameter} between {listed(self.groups)}")

    def methods(self, account: Account[PowerResult]) -> Iterator[str]:
        (first, a), (second, b) = self.groups.items()
        if self.paired:
            between = f"the conditions {first} and {second}, in the same {people(a.participants)}"
        else:
            between = f"the groups {first} ({people(a.participants)}) and {second} ({people(b.participants)})"
        effect = f"a difference in {self.parameter} between {between}"
        yield f"{account.subject} was the power to detect {effect} {power.COMPASS}."
        sides = power.sidedness(self.level, self.alternative, f"a higher mean in {first}", f"a lower mean in {first}")
        if self.is_hierarchical:
            yield from self.hierarchical_sentences(account, "the condition" if self.paired else "the group", sides)
        else:
            yield f"The estimates were compared by {_TESTS[bool(self.paired), self.ranks]}, {sides}."
        if self.paired:
            yield (
                "Each person did the whole design once in each condition, and each parameter that varied had a "
                f"correlation of {exact(self.paired.correlation)} between the conditions, on the normal scale."
            )
        same = "distribution" if account.computed_in_format < 3 else "centre" if self.ranks else "mean"
        yield (
            f"The false-positive rate came from studies in which {second} had the same {same} of "
            f"{self.truth or self.parameter} as {first}, and kept any other differences."
        )
        yield from self.simulation_sentences(account)
        yield from self.group_sentences(account, "condition" if self.paired else "group")
        yield from self.factor_sentences(f"the mean in {second}")
