"""Count a goal that is one significance test, in a study of its own."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from bayesdesign.analysis import intervals, statistics
from bayesdesign.analysis.estimates import EffectSize, Estimate
from bayesdesign.analysis.hypothesis import Hypothesis
from bayesdesign.analysis.plan import AnalysisPlan
from bayesdesign.analysis.rules import SignificanceTest
from bayesdesign.analysis.separate import Observed
from bayesdesign.analysis.statistics import Statistics
from bayesdesign.errors import InputError, under
from bayesdesign.goals.base import power
from bayesdesign.goals.base.effect_goal import EffectGoal, Sign
from bayesdesign.goals.base.evaluator import GoalInputs, Need, Samples, Studies, SurrogateObjective
from bayesdesign.goals.base.null import Centre
from bayesdesign.goals.base.parameter import Measured, ShareTarget, Target, twice
from bayesdesign.goals.base.plan_evaluator import Criterion, PlanEvaluator
from bayesdesign.goals.base.results import PowerResult
from bayesdesign.goals.base.study import SimulatedStudy
from bayesdesign.model.trials import Array


class OneTestEvaluator(PlanEvaluator):
    """A plan of one significance test. Values that are taken as observed are tested in all studies at once."""

    def __init__(
        self,
        hypothesis: Hypothesis,
        declared: SimulatedStudy,
        null: SimulatedStudy | None,
        inputs: GoalInputs,
        sign: Sign | None = None,
        pilot_effect: Estimate | None = None,
    ) -> None:
        criterion, rule = Criterion.of_effect(hypothesis, sign, pilot_effect), hypothesis.rule
        assert isinstance(rule, SignificanceTest)
        self.rule = rule.in_direction_of(criterion.sign) if criterion.sign else rule  # rejects when a study succeeds
        self.pilot_effect = pilot_effect
        super().__init__(
            AnalysisPlan((hypothesis,)), 0, [criterion], declared.assured(), null and null.assured(), inputs
        )

    @abstractmethod
    def observed(self, samples: Samples) -> Iterator[Observed]:
        """The values that a separate test takes: in the declared studies, and then in any under the null."""

    def statistics(self, samples: Samples) -> list[list[Statistics]]:
        if self.hypothesis.test == "hierarchical":
            return super().statistics(samples)
        found = [each.statistics(self.hypothesis.effect, self.hypothesis.ranks) for each in self.observed(samples)]
        return [[each.mapped(np.atleast_2d)] for each in found]

    def smoothed_power(self, real: Sequence[Statistics]) -> SurrogateObjective:
        found, rule = real[0].mapped(np.ravel), self.rule
        critical = statistics.critical_t(found.df, rule.level, rule.alternative)
        margins = [sign * np.clip(found.statistic, -100, 100) - critical for sign in statistics.signs(rule.alternative)]
        return power.surrogate_objective(rule.rejects(found), *margins)

    def shown_statistic(self, found: Statistics) -> tuple[str, Array, list[float]]:
        """Its name, its value in each study, and its cut-offs, which are for the median degrees of freedom."""
        df = np.median(found.df[np.isfinite(found.statistic)])
        return "z" if self.hypothesis.ranks else "t", found.statistic, self.critical_values(df)

    def critical_values(self, df: float) -> list[float]:
        """The values of t beyond which a study succeeds."""
        size = float(statistics.critical_t(df, self.rule.level, self.rule.alternative))
        return [sign * size for sign in statistics.signs(self.rule.alternative)]

    def power_result(self, samples: Samples, **details: Any) -> PowerResult:
        """The power and the false-positive rate, with the further fields that the goal gives."""
        real, *null = self.statistics(samples)
        self.require_statistic(real)
        found = real[0].mapped(np.ravel)
        return PowerResult(
            **power.passes(self.rule.rejects(found), *self.shown_statistic(found)),
            false_positive_rate=intervals.share(self.false_claims(*null)) if null else None,
            pilot_effect=self.pilot_effect,
            **details,
        )


class Theory(NamedTuple):
    """The effect as it was drawn, and the textbook's power for it. Neither exists if true values do not vary."""

    effect_size: EffectSize
    closed_form: float | None = None


class EffectEvaluator(OneTestEvaluator):
    """Tests a parameter. Its result also has the recovery of separate estimates, and the textbook's power."""

    target: Target | ShareTarget

    @abstractmethod
    def theory(self, true: Observed, measured: Sequence[Measured]) -> Theory:
        """From the true values of those who count, and from each cell's people."""

    def studies(self, full: bool) -> list[Studies]:
        """Separate estimates come from ``needs``, whose people other goals and sizes can share."""
        return [] if self.fits_alone else super().studies(full)

    def needs(self, full: bool) -> list[Need]:
        """A hierarchical test needs no separate fits, which then only serve the report's account of recovery."""
        if self.fits_alone:
            cells = dict.fromkeys(cell for study in self.simulated for cell in study.cells)
            return [self.target.need(*cell) for cell in cells]
        return [self.target.need(*cell) for cell in self.study.cells] if full else super().needs(full)

    def observed(self, samples: Samples) -> Iterator[Observed]:
        for study in self.simulated:
            measured = [self.target.measure(samples, *cell) for cell in study.cells]
            values = [np.where(each.analysed, each.estimated, np.nan) for each in measured]
            yield study.observed([each.sample for each in measured], values)

    def result(self, samples: Samples) -> PowerResult:
        study, measured = self.study, [self.target.measure(samples, *cell) for cell in self.study.cells]
        values = [np.where(each.counted, each.true, np.nan) for each in measured]
        true = study.observed([each.sample for each in measured], values)
        theory, perfect = self.theory(true, measured), None
        if theory.closed_form is not None:
            perfect = power.perfect(self.rule.rejects(true.statistics(self.hypothesis.effect)), theory.closed_form)
        details = self.target.details([each.sample for each in measured])
        if paired := len(study.sessions) > 1:
            details["people"] = twice(*measured)
        names = study.sessions if paired else study.groups
        return self.power_result(
            samples,
            effect_size=theory.effect_size,
            perfect_measurement=perfect,
            drawn={name: each.drawn for name, each in zip(names, measured)} if len(names) > 1 else measured[0].drawn,
            sessions=2 if paired else None,
            **details,
        )


def people_counted(true: Observed, members: Any = True) -> float:
    """How many of these people count in a study on average, and at least 2."""
    return max(float((np.isfinite(true.values).all(axis=2) & members).sum(axis=1).mean()), 2.0)


class MeansEvaluator(EffectEvaluator):
    """Tests one cell's mean against a value, or the difference between two cells' means.

    Only the last cell's people are ever moved: by the ``factor`` on the effect, and in the null simulation until the
    hypothesis that the test makes is true.
    """

    def __init__(
        self, goal: EffectGoal, factor: float | None, target: Target | ShareTarget, study: SimulatedStudy
    ) -> None:
        models, against = [cohort.generator for cohort, _ in study.cells], goal.tested_effect().null
        values, moved, compares = target.values, models[-1], len(models) > 1
        centre: Centre = "mean" if not goal.ranks else "median" if len(study.groups) > 1 else "pseudomedian"
        with under("groups" if compares else "against"):
            null = study.with_last(values.centred(moved, models[0] if compares else np.array([against]), centre))
        if factor is not None:
            means = values.means_by_version(models)
            reference = means[0] if compares else against
            wanted = reference + factor * (means[-1] - reference)
            with under("effect_factor"):
                if isinstance(target, ShareTarget) and not 0 <= wanted[0] < 1:
                    raise InputError(f"it makes the share of non-learners {wanted[0]:g}.", "Lower it.")
                study = study.with_last(values.centred(moved, wanted))
        weights = np.array([1.0, -1.0] if compares else [1.0])
        self.target, pilot_effect = target, values.pilot_effect(weights, models, -against)
        super().__init__(goal.hypothesis(list(target.inputs.fitted)), study, null, target.inputs, None, pilot_effect)

    def theory(self, true: Observed, measured: Sequence[Measured]) -> Theory:
        """Cohen's d (d_z if paired), and the noncentral t power. For one sample, Welch's df are the usual ones."""
        means, sds = np.array([self.target.values.moments(cohort.generator) for cohort, _ in self.study.cells]).T
        drawn, paired, against = [each.true for each in measured], len(true.sessions) > 1, self.hypothesis.effect.null
        name, drawn = ("d_z", [drawn[0] - drawn[1]]) if paired else ("d", drawn)
        spread = math.sqrt(np.mean([each.var() for each in drawn]))
        if sds.sum() == 0 or spread < 1e-9 * sds.sum():
            return Theory(EffectSize(name=name, value=None, interval=None))
        sizes = np.array([people_counted(true, np.array(true.groups) == group) for group in self.study.groups])
        variances = (spread if paired else sds) ** 2 / sizes
        df = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
        shift = (means[0] - means[1:].sum() - against) / math.sqrt(variances.sum())
        closed_form = statistics.t_power(shift, df, self.rule.level, self.rule.alternative)
        return Theory(power.cohens_d(drawn, against, name), closed_form)
