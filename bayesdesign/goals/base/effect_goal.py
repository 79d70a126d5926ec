"""What the goals that test a parameter share: the choice of test, and its power beside its false-positive rate."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from bayesdesign.analysis import intervals
from bayesdesign.analysis.effects import Effect
from bayesdesign.analysis.estimates import EffectSize, Estimate
from bayesdesign.analysis.hypothesis import Hypothesis
from bayesdesign.analysis.plan import AnalysisPlan
from bayesdesign.analysis.rules import Alternative, SignificanceTest
from bayesdesign.analysis.separate import Observed
from bayesdesign.analysis.statistics import Statistics
from bayesdesign.errors import InputError
from bayesdesign.goals.base import power
from bayesdesign.goals.base.evaluator import Need, Samples, Studies, SurrogateObjective
from bayesdesign.goals.base.goal import Account
from bayesdesign.goals.base.parameter import Measured, ShareTarget, Target, twice
from bayesdesign.goals.base.parameter_goal import OneQuantity
from bayesdesign.goals.base.plan_evaluator import Criterion, PlanEvaluator
from bayesdesign.goals.base.results import PowerResult
from bayesdesign.goals.base.study import SimulatedStudy
from bayesdesign.spec.base import Level
from bayesdesign.spec.models import Test


class EffectGoal(OneQuantity):
    """A goal whose value is the power of a test."""

    test: Test = "hierarchical"
    """`hierarchical` fits everyone in one model. `separate` fits each person alone, and tests the estimates."""
    ranks: bool = False
    """With `test: separate`, whether to use Mann-Whitney, Wilcoxon or Spearman."""
    level: Level = 0.05
    """The significance level."""
    alternative: Alternative = "two-sided"
    """`greater` expects a positive effect, or a larger mean in the first group. `less` expects the opposite."""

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

    def nominal_rate(self) -> float:
        return self.level

    def by_test(self, measure: str) -> str:
        """A measure's name, which says so if the test is not the default one."""
        return measure if self.test == "hierarchical" else f"{measure} from separate fits"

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


class Theory(NamedTuple):
    """The effect as it was drawn, and the textbook's power for it. Neither exists if true values do not vary."""

    effect_size: EffectSize
    closed_form: float | None = None


class EffectEvaluator(PlanEvaluator):
    """A plan of one test. Its result also has the recovery of separate estimates, and the textbook's power."""

    def __init__(
        self,
        goal: EffectGoal,
        target: Target | ShareTarget,
        declared: SimulatedStudy,
        null: SimulatedStudy,
        pilot_effect: Estimate | None = None,
    ):
        self.target, self.rule = target, SignificanceTest(goal.level, goal.alternative)
        if pilot_effect:
            self.rule = self.rule.in_direction_of(pilot_effect.number)
        declared, null = (
            replace(study, cells=tuple((target.in_studies(cohort, size), size) for cohort, size in study.cells))
            for study in (declared, null)
        )
        plan = AnalysisPlan((goal.hypothesis(list(target.inputs.fitted)),))
        super().__init__(plan, 0, [Criterion("effect", pilot_effect)], declared, null, target.inputs)

    @abstractmethod
    def theory(self, true: Observed, measured: Sequence[Measured]) -> Theory:
        """From the true values of those who count, and from each cell's people."""

    def studies(self, full: bool) -> list[Studies]:
        """A test of separate estimates takes all studies at once, from people whom other goals and sizes can share."""
        return [] if self.fits_alone else super().studies(full)

    def needs(self, full: bool) -> list[Need]:
        """A hierarchical test needs no separate fits, which then only serve the report's account of recovery."""
        if self.fits_alone:
            cells = dict.fromkeys(cell for study in self.simulated for cell in study.cells)
            return [self.target.need(*cell) for cell in cells]
        return [self.target.need(*cell) for cell in self.study.cells] if full else super().needs(full)

    def statistics(self, samples: Samples) -> list[list[Statistics]]:
        if not self.fits_alone:
            return super().statistics(samples)
        found = []
        for study in self.simulated:
            measured = [self.target.measure(samples, *cell) for cell in study.cells]
            values = [np.where(each.analysed, each.estimated, np.nan) for each in measured]
            estimates = study.observed([each.sample for each in measured], values)
            found.append([_indexed(estimates.statistics(self.hypothesis.effect, self.hypothesis.ranks), np.newaxis)])
        return found

    def smoothed_power(self, real: Sequence[Statistics]) -> SurrogateObjective:
        return power.objective_of_test(_indexed(real[0], -1), self.rule)

    def passes(self, real: Statistics) -> power.Passes:
        """The power, with the statistics behind it."""
        return power.passes_test(real, self.rule, "z" if self.hypothesis.ranks else "t")

    def result(self, samples: Samples) -> PowerResult:
        study, measured = self.study, [self.target.measure(samples, *cell) for cell in self.study.cells]
        real, *null = self.statistics(samples)
        self.require_statistic(real)
        values = [np.where(each.counted, each.true, np.nan) for each in measured]
        true = study.observed([each.sample for each in measured], values)
        theory, perfect = self.theory(true, measured), None
        if theory.closed_form is not None:
            perfect = power.perfect(self.rule.rejects(true.statistics(self.hypothesis.effect)), theory.closed_form)
        details = self.target.details([each.sample for each in measured])
        if paired := len(study.sessions) > 1:
            details["people"] = twice(*measured)
        names = study.sessions if paired else study.groups
        return PowerResult(
            **self.passes(_indexed(real[0], -1)),
            false_positive_rate=intervals.share(self.false_claims(*null)) if null else None,
            effect_size=theory.effect_size,
            perfect_measurement=perfect,
            pilot_effect=self.pilot_effect,
            drawn={name: each.drawn for name, each in zip(names, measured)} if len(names) > 1 else measured[0].drawn,
            sessions=2 if paired else None,
            **details,
        )


def _indexed(found: Statistics, look: int | None) -> Statistics:
    """The statistics at one look, or with ``np.newaxis`` as those of a study's only look."""
    return Statistics(found.estimate[look], found.error[look], found.statistic[look], found.df[look])


def people_counted(true: Observed, members: Any = True) -> float:
    """How many of these people count in a study on average, and at least 2."""
    return max(float((np.isfinite(true.values).all(axis=2) & members).sum(axis=1).mean()), 2.0)
