"""The power to find that a parameter, or a contrast of parameters, differs from a value in one group."""

from collections.abc import Iterator
from typing import ClassVar, Literal

from bayesdesign.analysis.effects import Effect
from bayesdesign.goals.base import power
from bayesdesign.goals.base.effect_evaluator import MeansEvaluator
from bayesdesign.goals.base.effect_goal import EffectGoal, Scalable
from bayesdesign.goals.base.evaluator import Evaluator, GoalInputs
from bayesdesign.goals.base.goal import Account
from bayesdesign.goals.base.parameter import Target
from bayesdesign.goals.base.results import PowerResult
from bayesdesign.goals.base.study import SimulatedStudy
from bayesdesign.spec.base import Number
from bayesdesign.words import exact, people


class MeanEffect(EffectGoal, Scalable):
    """How often a parameter, or a contrast such as alpha_pos - alpha_neg, is found to differ from a value."""

    example: ClassVar = {"model": "rw", "parameter": "alpha", "against": 0.3, "participants": 8}
    result_class: ClassVar = PowerResult
    position: ClassVar = 6

    type: Literal["mean_effect"]
    participants: power.SampleSize
    """The sample size."""
    against: Number = 0.0
    """The value under the null hypothesis."""

    def tested_effect(self) -> Effect:
        return Effect((self.parameter,), null=self.against)

    def effect_words(self) -> str:
        return f"mean of {self.truth or self.parameter}" + (f" less {exact(self.against)}" if self.against else "")

    def evaluator(self, inputs: GoalInputs) -> Evaluator:
        target = Target(self, inputs)
        return MeansEvaluator(self, self.effect_factor, target, SimulatedStudy(((target.cohort, self.participants),)))

    def measure(self) -> str:
        return self.by_test(f"power to tell {self.parameter} from {self.against:g} in {people(self.participants)}")

    def quantity(self) -> str:
        return self.by_test(f"power to tell {self.parameter} from {self.against:g}")

    def methods(self, account: Account[PowerResult]) -> Iterator[str]:
        effect = f"that {self.parameter} differs from {exact(self.against)}"
        yield f"{account.subject} was the power to detect, in {people(self.participants)}, {effect}."
        sides = power.sidedness(self.level, self.alternative, "a higher value", "a lower value")
        if self.is_hierarchical:
            yield from self.hierarchical_sentences(account, None, sides)
        else:
            test = "Wilcoxon's signed-rank test" if self.ranks else "a one-sample t test"
            yield f"The estimates were tested by {test}, {sides}."
        yield (
            f"The false-positive rate came from studies in which the parameters behind {self.truth or self.parameter} "
            "were shifted until the null hypothesis held."
        )
        yield from self.simulation_sentences(account)
        yield from self.factor_sentences("the mean")
