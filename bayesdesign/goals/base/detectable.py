"""The smallest effects that a study detects with 80%, 90% and 95% power.

A statistic grows in proportion to the effect only over a short range, since estimates are shrunk and parameters have
bounds. So these effects are extrapolated only from studies with a similar effect. If the declared one is far weaker or
stronger, or is a pilot's uncertain one, such studies are simulated first. They are also if a bound is so near that
the further move would change the population's shape.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from bayesdesign.analysis.intervals import Z
from bayesdesign.analysis.rules import BayesFactor, SignificanceTest
from bayesdesign.goals.base.evaluator import Evaluator, Samples
from bayesdesign.goals.base.extrapolation import FEWEST_STUDIES, Extrapolation
from bayesdesign.goals.base.hypothesis_evaluator import HypothesisEvaluator
from bayesdesign.goals.base.hypothesis_results import Detectable
from bayesdesign.goals.base.null import log_stretch
from bayesdesign.model.trials import Array

POWERS = (0.8, 0.9, 0.95)
SHIFTS = np.linspace(1.5, 7.5, 13)  # the mean statistics at which the power is worked out
SIMILAR = math.log(1.2)  # the farthest that an effect is extrapolated
MOST_STUDIES, MOST_ATTEMPTS = 200, 3  # of the further simulations, for each power
CLEAR_SLOPE = 3  # in its standard errors


class Slope(NamedTuple):
    """How far the mean statistic moves with a unit of the true effect."""

    value: float
    error: float

    @classmethod
    def of_t(cls, statistics: Array, true_effects: Array) -> "Slope":
        """By regression through the origin on each sample's own true effect, which varies even if none is declared."""
        known = np.isfinite(statistics + true_effects)
        statistics, true_effects = statistics[known], true_effects[known]
        if known.sum() < FEWEST_STUDIES or not true_effects.any():
            return cls(0.0, 0.0)
        slope = statistics @ true_effects / (true_effects @ true_effects)
        return cls(
            float(slope), float(np.std(statistics - slope * true_effects, ddof=1) / np.linalg.norm(true_effects))
        )

    @classmethod
    def of_f(cls, statistics: Array, shift: float, terms: int, true_effect: float) -> "Slope":
        """``shift`` is the root of the noncentrality that the F statistics show."""
        known = statistics[np.isfinite(statistics)]
        if not (shift and true_effect):
            return cls(0.0, 0.0)
        of_noncentrality = terms * known.std(ddof=1) / math.sqrt(len(known))
        return cls(shift / abs(true_effect), float(of_noncentrality / (2 * shift * abs(true_effect))))


def further_studies(simulations: int) -> int:
    """How many are simulated at each further effect, in a scenario with so many simulations."""
    return max(min(simulations // 2, MOST_STUDIES), FEWEST_STUDIES)


def detectable_effects(
    declared: HypothesisEvaluator, samples: Samples, simulate: Callable[[Evaluator], Samples]
) -> list[Detectable] | None:
    """There are none if the simulations do not show that the statistic grows with the effect."""
    rule, criterion = declared.hypothesis.rule, declared.criteria[declared.number]
    if criterion.success != "effect" or not isinstance(rule, SignificanceTest | BayesFactor):
        return None
    is_negative = rule.alternative == "less" or (rule.alternative == "two-sided" and (declared.true_effect or 0) < 0)
    sign = criterion.sign or (-1 if is_negative else 1)
    if (first := _Growth.of(declared, samples, sign, is_uncertain=bool(declared.pilot_effect))) is None:
        return None
    if declared.hypothesis.responses:  # they are observed directly, so their test scales as in a textbook
        return [first.detectable(power, None) for power in POWERS]
    known, studies = [first], further_studies(declared.inputs.simulations)

    def with_power(power: float) -> Detectable:
        """It is out of reach if no population has the effect that it would take, or if larger effects do not help."""
        nearest = min(known, key=lambda each: each.distance(power))
        for attempts_left in reversed(range(MOST_ATTEMPTS + 1)):
            moved = declared.with_effect(sign * nearest.needed(power) / nearest.slope.value, studies)
            if moved and nearest.distance(power) < SIMILAR and _reshaping(nearest.evaluator, moved) < SIMILAR:
                return nearest.detectable(power, declared.sd)
            if not (moved and attempts_left) or (further := _Growth.of(moved, simulate(moved), sign)) is None:
                break
            known.append(nearest := further)
        return Detectable(power=power, by=None, d=None)

    return [with_power(power) for power in POWERS]


def _reshaping(first: HypothesisEvaluator, second: HypothesisEvaluator) -> float:
    """The most by which a cell's population is stretched in one study beyond the other, as a log ratio."""
    stretches = [[log_stretch(cohort.generator.sampling) for cohort, _ in each.study.cells] for each in (first, second)]
    return float(np.ptp(stretches, axis=0).max())


class _Growth(NamedTuple):
    """How one set of simulated studies says that the power grows with the effect."""

    evaluator: HypothesisEvaluator
    line: Extrapolation
    slope: Slope
    sign: int  # of the effects that are sought
    powers: list[float]  # at each of SHIFTS
    is_uncertain: bool  # whether each study has another effect, so that together they give only a first guess

    @classmethod
    def of(
        cls, evaluator: HypothesisEvaluator, samples: Samples, sign: int, is_uncertain: bool = False
    ) -> "_Growth | None":
        real, number = evaluator.statistics(samples)[0], evaluator.number
        if (line := evaluator.extrapolation(evaluator.controlled_statistics(samples)[0])) is None:
            return None
        statistics, typical, declared = real[number].statistic[-1], line.typical[number], evaluator.true_effect or 0.0
        if typical.terms > 1:
            slope = Slope.of_f(statistics, typical.shift, typical.terms, declared)
        else:
            in_samples = evaluator.if_perfect(samples)[number].estimate[-1] - evaluator.hypothesis.effect.null
            slope = Slope.of_t(statistics, np.where(np.isnan(in_samples), declared, in_samples))
        if not slope.value > CLEAR_SLOPE * slope.error:
            return None
        powers = [evaluator.extrapolated(line, shifts={number: sign * each}, studies=512) for each in SHIFTS]
        return cls(evaluator, line, slope, sign, powers, is_uncertain)

    def needed(self, power: float) -> float:
        """The mean statistic that has this power, or the largest that is tried."""
        return float(np.interp(power, self.powers, SHIFTS))

    def distance(self, power: float) -> float:
        """How far these studies' effect is from the one with this power, as the log of their ratio."""
        typical = self.line.typical[self.evaluator.number]
        shift = typical.shift * (self.sign if typical.terms == 1 else 1)
        return math.inf if self.is_uncertain or shift <= 0 else abs(math.log(shift / self.needed(power)))

    def detectable(self, power: float, sd: float | None) -> Detectable:
        """Its interval takes in the errors of the slope and of the statistic's SD."""
        if self.powers[-1] < power:
            return Detectable(power=power, by=None, d=None)
        shift, studies = self.needed(power), self.evaluator.inputs.simulations
        of_sd = special.ndtri(power) * self.line.typical[self.evaluator.number].sd / math.sqrt(2 * studies)
        by = shift / self.slope.value
        factor = math.exp(Z * math.hypot(self.slope.error / self.slope.value, of_sd / shift))
        return Detectable(power=power, by=by, d=by / sd if sd else None, interval=[by / factor, by * factor])
