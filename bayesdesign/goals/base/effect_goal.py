"""The settings and wording that goals share if their value is the power of a test."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Literal, Self

from pydantic import model_validator

from bayesdesign.analysis.effects import Effect
from bayesdesign.analysis.hypothesis import Hypothesis
from bayesdesign.analysis.rules import Alternative, SignificanceTest
from bayesdesign.errors import InputError
from bayesdesign.goals.base.goal import Account, Goal
from bayesdesign.goals.base.parameter_goal import OneQuantity
from bayesdesign.spec.base import Level, Positive
from bayesdesign.spec.models import Test
from bayesdesign.words import exact

Sign = Literal["positive", "negative"]


class Sided(Goal):
    """A goal that is a statistical test."""

    level: Level = 0.05
    """The significance level."""
    alternative: Alternative = "two-sided"
    """`greater` expects a positive effect, or a larger mean in the first group. `less` expects the opposite."""


class Signed(Sided):
    """A test that may be of mean responses. A design can reverse such an effect, as by swapping two cues."""

    sign: Sign | None = None
    """Only an effect of this sign counts for a two-sided test. A search on mean responses sets one."""

    @model_validator(mode="after")
    def _one_sign(self) -> Self:
        if self.sign and self.alternative != "two-sided":
            raise InputError(f"`alternative: {self.alternative}` already has a sign.", "Remove this key.", ["sign"])
        return self

    @property
    def lacks_sign(self) -> bool:
        """Whether the reversed effect would count as a success too."""
        return self.alternative == "two-sided" and not self.sign


class Scalable(Goal):
    """A goal whose effect follows from sampling priors, and so has no one setting that ``solve`` could change."""

    effect_factor: Positive | None = None
    """A factor on the true effect, which `solve` sets."""

    def with_effect_times(self, factor: float) -> Self:
        return self.model_copy(update={"effect_factor": factor * (self.effect_factor or 1)})

    def factor_sentences(self, moved: str) -> Iterator[str]:
        """For the methods."""
        if self.effect_factor:
            yield f"We then moved {moved}, to make the true effect {exact(self.effect_factor)} times as large."


class EffectGoal(Sided, OneQuantity):
    """A goal that is one test of a parameter, in a study of its own."""

    test: Test = "hierarchical"
    """`hierarchical` fits everyone in one model. `separate` fits each person alone, and tests the estimates."""
    ranks: bool = False
    """With `test: separate`, whether to use Mann-Whitney, Wilcoxon or Spearman."""

    @model_validator(mode="after")
    def _ranks_of_estimates(self) -> Self:
        if self.ranks and self.test != "separate":
            raise InputError("a rank test needs separate estimates.", "Add `test: separate`.", ["ranks"])
        return self

    @abstractmethod
    def tested_effect(self) -> Effect:
        """What it tests."""

    def effect_words(self) -> str:
        """The effect in a sentence, after "the"."""
        return f"effect on {self.parameter}"

    def hypothesis(self, models: Sequence[str]) -> Hypothesis:
        (model,) = self.fitted_models(models)
        return Hypothesis(
            model=model,
            model_is_ambiguous=len(models) > 1 and not (self.model or self.fit_with),
            effect=self.tested_effect(),
            rule=SignificanceTest(self.level, self.alternative),
            test=self.test,
            ranks=self.ranks,
        )

    @property
    def is_hierarchical(self) -> bool:
        return self.test == "hierarchical"

    def nominal_rate(self) -> float:
        return self.level

    def by_test(self, measure: str) -> str:
        """A measure's name, which says so if the test is not the default one."""
        return measure if self.is_hierarchical else f"{measure} from separate fits"

    def hierarchical_sentences(self, account: Account[Any], predictor: str | None, sides: str) -> Iterator[str]:
        """The hierarchical model and its test. ``predictor`` is what the means depend on."""
        if account.computed_in_format < 3:
            yield (
                f"The effect on {self.parameter}, taken at the median parameters of one normal population, was tested "
                f"by a score test against random signs of people's contributions, {sides}."
            )
            return
        means = f" Every parameter's mean, and that share, could depend on {predictor}." if predictor else ""
        yield (
            "Each study was analysed by one hierarchical model, fitted by marginal likelihood, in which people's "
            "parameters were jointly normal on the probit or log scale, each group had its own spreads, and a share of "
            f"people did not learn.{means}"
        )
        yield (
            f"The effect on the mean of {self.parameter} was tested by a t test that allowed for unequal spreads and "
            f"for the uncertainty of each person's value (Mislevy, 1991), {sides}."
        )
