"""Count how a planned test fares, as its study is declared and under its own null hypothesis."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bayesdesign.analysis.estimates import Estimate
from bayesdesign.analysis.hypothesis import Hypothesis
from bayesdesign.analysis.mean_responses import Contrasts
from bayesdesign.analysis.plan import AnalysisPlan, Decided
from bayesdesign.analysis.rules import DECISIONS, EFFECT, NO_EFFECT, Equivalence
from bayesdesign.analysis.statistics import Statistics
from bayesdesign.errors import InputError
from bayesdesign.goals.base import validity
from bayesdesign.goals.base.approximation import Approximation
from bayesdesign.goals.base.challenged import PlannedTests
from bayesdesign.goals.base.effect_goal import Sign
from bayesdesign.goals.base.evaluator import Evaluator, GoalInputs, Need, Part, Samples, Studies, SurrogateObjective
from bayesdesign.goals.base.hypothesis_results import Success
from bayesdesign.goals.base.study import SimulatedStudy
from bayesdesign.goals.base.study_analysis import EffectTest, StudyAnalysis, by_test
from bayesdesign.inference.estimators import fitter_for
from bayesdesign.inference.population.likelihood import Likelihood
from bayesdesign.model.model import Model
from bayesdesign.model.trials import Array, Task

NULLS = 2  # all hypotheses' null simulations together have at most so many times the scenario's studies


class Criterion(NamedTuple):
    """What one hypothesis must show."""

    success: Success
    sign: int = 0  # the only one that counts, if there is one

    @classmethod
    def of_effect(cls, hypothesis: Hypothesis, sign: Sign | None, pilot_effect: Estimate | None) -> "Criterion":
        """A two-sided test counts only the sign that its goal states, or else the likelier one of a pilot's effect."""
        if sign:
            return cls("effect", 1 if sign == "positive" else -1)
        is_two_sided = hypothesis.effect.terms == 1 and getattr(hypothesis.rule, "alternative", None) == "two-sided"
        if pilot_effect and is_two_sided:
            return cls("effect", 1 if pilot_effect.number >= 0 else -1)
        return cls("effect")


def _effect_test(hypothesis: Hypothesis, task: Task, generator: Model) -> EffectTest:
    contrast = Contrasts.of(hypothesis.responses, task, generator) if hypothesis.responses else None
    return EffectTest(hypothesis.effect, hypothesis.test, contrast)


class PlanEvaluator(Evaluator):
    """For the plan's hypothesis with this ``number``. The evaluators of all of them share the declared studies.

    A study's hypotheses and the goals that are one test differ only in how they declare the study and what they report.
    """

    tests_true_values = False  # whether each study's analysis also gives the statistics under perfect measurement

    def __init__(
        self,
        plan: AnalysisPlan,
        number: int,
        criteria: Sequence[Criterion],
        study: SimulatedStudy,
        null: SimulatedStudy | None,
        inputs: GoalInputs,
    ) -> None:
        self.plan, self.number, self.criteria, self.study, self.inputs = plan, number, criteria, study, inputs
        self.hypothesis = plan.hypotheses[number]
        self.model, generator = inputs.fitted[self.hypothesis.model], study.cells[0][0].generator
        self.tests = tuple(_effect_test(each, inputs.task, generator) for each in plan.hypotheses)
        self.fits_alone = any(each.method == "separate" and not each.contrast for each in self.tests)
        effects = [each.effect for each in self.tests if each.method == "hierarchical"]
        self.approximation = Approximation.of(inputs, self.model, study, effects)  # which needs no null simulation
        self.is_approximate = self.approximation is not None
        self.simulated = [study, null] if null and inputs.with_null and not self.is_approximate else [study]

    def studies(self, full: bool) -> list[Studies]:
        return self._studies

    @cached_property
    def _studies(self) -> list[Studies]:
        """The declared ones, and then any under the null."""
        found = []
        for study in self.simulated:
            share = 1 if study is self.study else min(NULLS / len(self.tests), 1)
            found.append(Studies(study.cells, math.ceil(share * self.inputs.simulations), self.analysis(study)))
        return found

    def analysis(self, study: SimulatedStudy) -> Callable[[Sequence[Part]], Any]:
        """What a worker does with one such study."""
        inputs = self.inputs
        return StudyAnalysis(
            study=study,
            tests=self.tests,
            sequential=self.plan if len(self.plan.looks.fractions) > 1 else None,
            likelihood=Likelihood.of(self.model, inputs.task),
            fitter=fitter_for(self.model, inputs.task, inputs.analysis) if self.fits_alone else None,
            approximation=self.approximation,
            tests_true_values=self.tests_true_values,
            seed=inputs.seed,
        )

    def needs(self, full: bool) -> list[Need]:
        """Only for the report's picture of what the model does."""
        cohort = self.study.cells[0][0]
        return [Need(cohort, cohort.study, (self.hypothesis.model,))]

    def statistics(self, samples: Samples) -> list[list[Statistics]]:
        """Each hypothesis's by look and study: in the declared studies, and then in any under the null."""
        return [by_test(self.tests, [each.statistics for each in samples.studies[own]]) for own in self._studies]

    def require_statistic(self, real: Sequence[Statistics]) -> None:
        """Refuse to report a power if no study could be tested."""
        if not np.isfinite(real[self.number].statistic).any():
            raise InputError(
                "no simulated study had enough people, or values that vary.", "Add people, trials or noise."
            )

    def succeeds(self, decided: Decided, number: int | None = None) -> Array:
        """Whether its own hypothesis, or the one with this number, succeeds in each study."""
        k = self.number if number is None else number
        success, sign = self.criteria[k]
        if success == "precision":
            return decided.settled[k, -1]
        found = decided.decisions[k, -1] == DECISIONS.index(success)
        if sign:
            found &= decided.signs[k, -1] == sign
        return np.asarray(found)

    def false_claims(self, null: Sequence[Statistics]) -> Array:
        """Which studies under the null make the claim all the same."""
        claim = NO_EFFECT if isinstance(self.hypothesis.rule, Equivalence) else EFFECT
        return np.asarray(self.plan.decide(null).decisions[self.number, -1] == claim)

    @abstractmethod
    def smoothed_power(self, real: Sequence[Statistics]) -> SurrogateObjective:
        """What a search steers by, apart from the error rate."""

    def surrogate_objective(self, samples: Samples) -> SurrogateObjective:
        (real, *null), rule = self.statistics(samples), self.hypothesis.rule
        excess = validity.excess(self.false_claims(*null), rule.level) if null and rule.sides else 0.0
        return replace(self.smoothed_power(real), excess_error=excess)

    @property
    def challenged_tests(self) -> PlannedTests | None:
        """None if it is about mean responses, or if the study tests separate estimates.

        Separate fits are so fast that even a few challenged studies would take longer than the whole run.
        """
        if self.hypothesis.responses or self.fits_alone:
            return None
        return PlannedTests(self.study, self.plan, self.tests)
