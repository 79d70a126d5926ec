"""Count how a planned test fares, as its study is declared and under its own null hypothesis."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bayesdesign.analysis.estimates import Estimate
from bayesdesign.analysis.mean_responses import Contrasts
from bayesdesign.analysis.plan import AnalysisPlan, Decided
from bayesdesign.analysis.rules import DECISIONS, EFFECT, NO_EFFECT, Equivalence, SignificanceTest
from bayesdesign.analysis.statistics import Statistics
from bayesdesign.errors import InputError
from bayesdesign.goals.base import validity
from bayesdesign.goals.base.approximation import Approximation
from bayesdesign.goals.base.challenged import PlannedTests
from bayesdesign.goals.base.evaluator import Evaluator, GoalInputs, Need, Samples, Studies, SurrogateObjective
from bayesdesign.goals.base.hypothesis_results import Success
from bayesdesign.goals.base.study import SimulatedStudy
from bayesdesign.goals.base.study_analysis import SharedFitter, StudyAnalysis, unpacked
from bayesdesign.inference.estimators import fitter_for
from bayesdesign.inference.population.likelihood import Likelihood
from bayesdesign.model.trials import Array

NULLS = 2  # all hypotheses' null simulations together have at most so many times the scenario's studies


class Criterion(NamedTuple):
    """What one hypothesis must show. A pilot leaves its effect's sign uncertain, so only the likelier one counts."""

    success: Success
    pilot_effect: Estimate | None
    sign: int = 0  # the only one that counts, if the goal states one


def _as_far_as_it_affects_statistics(plan: AnalysisPlan) -> AnalysisPlan:
    """Rules affect them only by stopping a study early. Without looks, plans with other rules share their studies."""
    if len(plan.looks.fractions) > 1:
        return plan
    return AnalysisPlan(tuple(replace(each, rule=SignificanceTest()) for each in plan.hypotheses))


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
        self.hypothesis, self.pilot_effect = plan.hypotheses[number], criteria[number].pilot_effect
        self.model = inputs.fitted[self.hypothesis.model]
        self.fits_alone = any(each.test == "separate" and not each.responses for each in plan.hypotheses)
        self.contrasts = tuple(
            Contrasts.of(each.responses, inputs.task, self.model) if each.responses else None
            for each in plan.hypotheses
        )
        effects = [each.effect for each in plan.hypotheses if each.test != "separate"]
        self.approximation = Approximation.of(inputs, self.model, study, effects)  # which needs no null simulation
        self.is_approximate = self.approximation is not None
        self.simulated = [study, null] if null and inputs.with_null and not self.is_approximate else [study]

    def studies(self, full: bool) -> list[Studies]:
        return self._studies

    @cached_property
    def _studies(self) -> list[Studies]:
        """The declared ones, and then any under the null."""
        inputs, found = self.inputs, []
        likelihood = Likelihood.of(self.model, inputs.task)
        fitter = SharedFitter(fitter_for(self.model, inputs.task, inputs.analysis)) if self.fits_alone else None
        for study in self.simulated:
            share = 1 if study is self.study else min(NULLS / len(self.plan.hypotheses), 1)
            analysis = StudyAnalysis(
                study,
                _as_far_as_it_affects_statistics(self.plan),
                likelihood,
                self.contrasts,
                inputs.seed,
                fitter,
                self.approximation,
                self.tests_true_values,
            )
            found.append(Studies(study.cells, math.ceil(share * inputs.simulations), analysis))
        return found

    def needs(self, full: bool) -> list[Need]:
        """Only for the report's picture of what the model does."""
        cohort = self.study.cells[0][0]
        return [Need(cohort, cohort.study, (self.hypothesis.model,))]

    def statistics(self, samples: Samples) -> list[list[Statistics]]:
        """Each hypothesis's by look and study: in the declared studies, and then in any under the null."""
        return [unpacked(self.plan, samples.studies[each])[0] for each in self._studies]

    def require_statistic(self, real: Sequence[Statistics]) -> None:
        """Refuse to report a power if no study could be tested."""
        if not np.isfinite(real[self.number].statistic).any():
            raise InputError("no simulated study had enough people, or estimates that vary.", "Add trials or people.")

    def succeeds(self, decided: Decided, number: int | None = None) -> Array:
        """Whether its own hypothesis, or the one with this number, succeeds in each study."""
        k = self.number if number is None else number
        (success, pilot, sign), hypothesis = self.criteria[k], self.plan.hypotheses[k]
        if success == "precision":
            return decided.settled[k, -1]
        found = decided.decisions[k, -1] == DECISIONS.index(success)
        if sign:
            found &= decided.signs[k, -1] == sign
        elif pilot and hypothesis.effect.terms == 1 and getattr(hypothesis.rule, "alternative", None) == "two-sided":
            found &= decided.signs[k, -1] == math.copysign(1, pilot.number)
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
        return PlannedTests(self.study, self.plan, self.contrasts)
