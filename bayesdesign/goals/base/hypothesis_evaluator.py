"""One of a study's hypotheses: what counts as its success, its null simulation, and what is reported of it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from bayesdesign.analysis import intervals
from bayesdesign.analysis.estimates import EffectSize, Estimate
from bayesdesign.analysis.hypothesis import Hypothesis
from bayesdesign.analysis.mean_responses import CORRECT
from bayesdesign.analysis.plan import AnalysisPlan, Decided
from bayesdesign.analysis.rules import DECISIONS, BayesFactor, Equivalence, Precision
from bayesdesign.analysis.statistics import Statistics
from bayesdesign.errors import InputError, under
from bayesdesign.goals.base import power
from bayesdesign.goals.base.control_variates import controlled
from bayesdesign.goals.base.declared import DeclaredStudy
from bayesdesign.goals.base.effect_goal import Sign
from bayesdesign.goals.base.evaluator import GoalInputs, Samples, SurrogateObjective
from bayesdesign.goals.base.extrapolation import Extrapolation
from bayesdesign.goals.base.hypothesis_results import FinalSize, HypothesisPower, Outcomes, PowerCurve
from bayesdesign.goals.base.plan_evaluator import Criterion, PlanEvaluator
from bayesdesign.goals.base.results import Headcount
from bayesdesign.goals.base.study_analysis import AnalysedStudy, by_test
from bayesdesign.model.trials import Array

CURVE = (0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1, 1.25, 1.5, 2)  # times the study's size


def _true_effect(declared: DeclaredStudy, hypothesis: Hypothesis) -> float | None:
    return None if hypothesis.responses else declared.true_effect(hypothesis.effect)


def _pilot_effect(declared: DeclaredStudy, hypothesis: Hypothesis) -> Estimate | None:
    if hypothesis.responses or isinstance(hypothesis.rule, Equivalence | Precision):
        return None
    return declared.pilot_effect(hypothesis.effect)


def _criterion(
    declared: DeclaredStudy, hypothesis: Hypothesis, sign: Sign | None, pilot_effect: Estimate | None
) -> Criterion:
    """A Bayes factor succeeds by finding what is declared to be true."""
    rule = hypothesis.rule
    if isinstance(rule, Precision):
        return Criterion("precision")
    is_absent = isinstance(rule, BayesFactor) and _true_effect(declared, hypothesis) == 0 and not pilot_effect
    if is_absent or isinstance(rule, Equivalence):
        return Criterion("no_effect")
    return Criterion.of_effect(hypothesis, sign, pilot_effect)


def null_study(declared: DeclaredStudy, hypothesis: Hypothesis) -> DeclaredStudy | None:
    """The study in which a claim would be false, if the rule makes one whose null can be simulated."""
    rule, effect = hypothesis.rule, hypothesis.effect
    if isinstance(rule, Precision):
        return None
    if hypothesis.responses:
        return None if isinstance(rule, Equivalence) or effect.null else declared.without_differences(effect)
    margin = rule.margin if isinstance(rule, Equivalence) else 0.0
    with under(*(["equivalence"] if margin else ["against"] if effect.null else [])):
        return declared.with_effect(effect, math.copysign(margin, declared.true_effect(effect) or 1))


class HypothesisEvaluator(PlanEvaluator):
    """Besides the power it reports how studies end, and extrapolates to other sizes and effects."""

    tests_true_values = True

    def __init__(
        self, declared: DeclaredStudy, plan: AnalysisPlan, number: int, signs: Sequence[Sign | None], inputs: GoalInputs
    ) -> None:
        self.declared, self.signs, own = declared, signs, plan.hypotheses[number]
        pilot_effects = [_pilot_effect(declared, each) for each in plan.hypotheses]
        self.pilot_effect = pilot_effects[number]
        reads_accuracy = any(each.responses and each.responses.of == CORRECT for each in plan.hypotheses)
        study, null = declared.simulated(own.model, inputs.seed, reads_accuracy), None
        if inputs.with_null and (without := null_study(declared, own)):
            null = study if without is declared else without.simulated(own.model, inputs.seed, reads_accuracy)
        criteria = [_criterion(declared, *each) for each in zip(plan.hypotheses, signs, pilot_effects)]
        super().__init__(plan, number, criteria, study, null, inputs)

    @cached_property
    def true_effect(self) -> float | None:
        """In the parameter's own units. That of a mean response is not declared."""
        return _true_effect(self.declared, self.hypothesis)

    @cached_property
    def sd(self) -> float | None:
        """Of people's true values, likewise."""
        return None if self.hypothesis.responses else self.declared.sd(self.hypothesis.effect)

    def with_effect(self, value: float, simulations: int) -> "HypothesisEvaluator | None":
        """The same hypothesis, without its null simulation, if a study can have this true effect."""
        inputs = replace(self.inputs, simulations=simulations, with_null=False)
        try:
            moved = self.declared.with_effect_scaled(self.hypothesis.effect, value)
            return HypothesisEvaluator(moved, self.plan, self.number, self.signs, inputs) if moved else None
        except InputError:
            return None

    def successes(self, samples: Samples) -> Array:
        """Whether it succeeds in each simulated study."""
        return self.succeeds(self.plan.decide(self.statistics(samples)[0]))

    def _analysed(self, samples: Samples) -> list[AnalysedStudy]:
        """The declared studies."""
        return samples.studies[self._studies[0]]

    def if_perfect(self, samples: Samples) -> list[Statistics]:
        """Each hypothesis's statistics in the declared studies, from people's true values."""
        return by_test(self.tests, [each.if_perfect for each in self._analysed(samples)])

    @property
    def _effects_vary(self) -> bool:
        """Between studies, as under a pilot's uncertainty."""
        return any(cohort.assured for cohort, _ in self.study.cells)

    def extrapolation(self, found: Sequence[Statistics]) -> Extrapolation | None:
        """From these statistics to other sizes and effects, if enough studies have them."""
        return Extrapolation.of(self.plan, found, self._effects_vary)

    def extrapolated(self, line: Extrapolation, **changes: Any) -> float:
        """The power after the changes that ``Extrapolation.decide`` takes."""
        return line.defined * float(self.succeeds(line.decide(**changes)).mean())

    def smoothed_power(self, real: Sequence[Statistics]) -> SurrogateObjective:
        value, line = float(self.succeeds(self.plan.decide(real)).mean()), self.extrapolation(real)
        smoothed = self.extrapolated(line, studies=4096) if line else value
        return SurrogateObjective(value, smoothed, math.sqrt(value * (1 - value)))

    def controlled_power(self, samples: Samples) -> tuple[float, float] | None:
        real, explained = self.controlled_statistics(samples)
        return (self.smoothed_power(real).smoothed, explained) if explained else None

    def controlled_statistics(self, samples: Samples) -> tuple[list[Statistics], float]:
        """The declared studies' statistics, with the share of this one's variance that a control variate explains.

        That is 0 unless the test is of means whose true values are known, and are the same in every study.
        """
        effect, real = self.hypothesis.effect, self.statistics(samples)[0]
        is_of_means = effect.terms == 1 and not effect.covariate and not isinstance(self.hypothesis.rule, Precision)
        excludes = any(each.excluded for each in self._analysed(samples))
        if self.true_effect is None or not is_of_means or self._effects_vary or excludes:
            return real, 0.0
        perfect = self.if_perfect(samples)[self.number]
        real[self.number], explained = controlled(real[self.number], perfect, effect.null + self.true_effect)
        return real, explained

    def _outcomes(self, decided: Decided) -> Outcomes:
        sizes, last = np.array(self.declared.settings.look_sizes), decided.last_look
        final = decided.decisions[self.number, -1]
        return Outcomes(
            decisions={name: intervals.share(final == code) for code, name in enumerate(DECISIONS)},
            expected_participants=intervals.mean(1.0 * sizes[last], (sizes[0], sizes[-1])),
            final_sizes=[
                FinalSize(participants=n, share=intervals.share(last == k)) for k, n in enumerate(sizes.tolist())
            ],
        )

    def result(self, samples: Samples) -> HypothesisPower:
        hypothesis, settings, analysed = self.hypothesis, self.declared.settings, self._analysed(samples)
        real, *null = self.statistics(samples)
        perfect = self.if_perfect(samples)
        self.require_statistic(real)
        own, decided = real[self.number], self.plan.decide(real)
        stayed, excluded = np.mean([(each.stayed, each.excluded) for each in analysed], axis=0).tolist()
        true_effect, sd, rule = self.true_effect, self.sd, hypothesis.rule
        has_truth = bool(sd) and np.isfinite(perfect[self.number].statistic).any()
        line = None if self.inputs.summary_only else self.extrapolation(real)
        d = true_effect / sd if sd and true_effect is not None else None
        return HypothesisPower(
            **power.passes(self.succeeds(decided), "F" if own.terms > 1 else "t", own.statistic[-1], []),
            **dict(self._outcomes(decided)),
            success=self.criteria[self.number].success,
            joint=intervals.share(np.all([self.succeeds(decided, k) for k in range(len(real))], axis=0)),
            under_null=self._outcomes(self.plan.decide(*null)) if null else None,
            false_positive_rate=intervals.share(self.false_claims(*null)) if null else None,
            perfect_measurement=power.perfect(self.succeeds(self.plan.decide(perfect))) if has_truth else None,
            effect_size=EffectSize(name="d", value=d, interval=None),
            true_effect=true_effect,
            pilot_effect=self.pilot_effect,
            sd=sd,
            margin=rule.margin if isinstance(rule, Equivalence | Precision) else None,
            curve=self._curve(line, self.extrapolation(perfect) if has_truth else None) if line else None,
            people=Headcount(recruited=settings.headcount, analysed=stayed, excluded=excluded or None),
            sessions=len(settings.sessions) if len(settings.sessions) > 1 else None,
            fits={},
            model=hypothesis.model,
            fit_with=hypothesis.model,
        )

    def _curve(self, real: Extrapolation, perfect: Extrapolation | None) -> PowerCurve:
        people = self.declared.settings.headcount
        sizes = sorted({round(people * factor) for factor in CURVE if factor == 1 or people * factor >= 10})

        def powers(line: Extrapolation) -> list[float]:
            return [round(self.extrapolated(line, size=size / people, studies=512), 4) for size in sizes]

        return PowerCurve(
            participants=sizes, power=powers(real), perfect_measurement=powers(perfect) if perfect else None
        )
