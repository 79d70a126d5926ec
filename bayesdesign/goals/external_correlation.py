"""COMPASS's second criterion: the power to relate a parameter to an outside measure."""

import math
from collections.abc import Iterator, Sequence
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from bayesdesign.analysis import intervals, statistics
from bayesdesign.analysis.effects import THE_COVARIATE, Effect
from bayesdesign.analysis.estimates import EffectSize
from bayesdesign.analysis.separate import Observed
from bayesdesign.analysis.statistics import Statistics
from bayesdesign.errors import InputError, under
from bayesdesign.goals.base import power
from bayesdesign.goals.base.effect_evaluator import EffectEvaluator, Theory, people_counted
from bayesdesign.goals.base.effect_goal import EffectGoal
from bayesdesign.goals.base.evaluator import Evaluator, GoalInputs
from bayesdesign.goals.base.goal import Account
from bayesdesign.goals.base.outside import OutsideMeasure
from bayesdesign.goals.base.parameter import Measured, Target
from bayesdesign.goals.base.results import PowerResult
from bayesdesign.goals.base.study import SimulatedStudy
from bayesdesign.model.draws import seed_for
from bayesdesign.model.trials import Array
from bayesdesign.spec.base import Correlation, Name, validate
from bayesdesign.words import exact, listed, people


class ExternalCorrelation(EffectGoal):
    """How often a parameter is found to correlate with an outside measure."""

    example: ClassVar = {"model": "rw", "parameter": "alpha", "participants": 8, "correlation": 0.5}
    result_class: ClassVar = PowerResult
    position: ClassVar = 4

    type: Literal["external_correlation"]
    participants: power.SampleSize
    """The sample size."""
    correlation: Correlation
    """The outside measure's correlation with the true values."""
    also: dict[Name, Correlation] = Field(default_factory=dict)
    """Its other correlations, as in `{beta: -0.4, non_learners: 0.3}`. Those with parameters hold among learners."""
    covariate: Name | None = None
    """The measure's name in real data, if they have several covariates."""

    def tested_effect(self) -> Effect:
        return Effect((self.parameter,), covariate=self.covariate or THE_COVARIATE)

    def with_effect_times(self, factor: float) -> Self:
        return validate(type(self), self.document() | {"correlation": round(factor * self.correlation, 12)})

    def evaluator(self, inputs: GoalInputs) -> Evaluator:
        return _ExternalCorrelationEvaluator(self, inputs)

    def measure(self) -> str:
        effect = f"a correlation of {self.correlation:g} with {self.parameter}"
        return self.by_test(f"power to detect {effect} in {people(self.participants)}")

    def quantity(self) -> str:
        return self.by_test(f"power to detect a correlation with {self.parameter}")

    def methods(self, account: Account[PowerResult]) -> Iterator[str]:
        yield (
            f"{account.subject} was the power to detect, in {people(self.participants)}, a correlation between the "
            f"estimated {self.parameter} and an outside measure whose correlation with the true values was "
            f"{exact(self.correlation)} {power.COMPASS}."
        )
        sides = power.sidedness(self.level, self.alternative, "a positive value", "a negative value")
        if self.is_hierarchical:
            yield from self.hierarchical_sentences(account, "the outside measure", sides)
        else:
            yield f"{'Spearman' if self.ranks else 'Pearson'}'s correlation was tested {sides}."
        if self.also:
            others = listed(f"{exact(value)} with {name}" for name, value in self.also.items())
            yield f"The outside measure also had a correlation of {others}."
            yield f"The false-positive rate came from the same studies with only the one with {self.parameter} removed."
        else:
            yield "The false-positive rate came from the same studies with an unrelated outside measure."
        yield from self.simulation_sentences(account)


class _ExternalCorrelationEvaluator(EffectEvaluator):
    """The null simulation has the same people, and a measure that has lost its correlation with the quantity."""

    def __init__(self, spec: ExternalCorrelation, inputs: GoalInputs) -> None:
        self.spec, target = spec, Target(spec, inputs)
        target.require_variation()
        self.name, cells = spec.covariate or THE_COVARIATE, ((target.cohort, spec.participants),)
        generator, studies = target.cohort.generator, []
        share, seed = inputs.share_of_non_learners(generator), seed_for(inputs.seed, target.name)
        with under("also"):
            if target.truth.text in spec.also:
                raise InputError(f"{target.truth.text} has its correlation already.", "Leave it out of `also`.")
            for correlation in (spec.correlation, 0):
                wanted = {target.truth.text: correlation, **spec.also}
                measure = OutsideMeasure.of(wanted, [generator.sampling], target.world, share, spec.participants, seed)
                studies.append(SimulatedStudy(cells, covariates=((self.name, (measure,)),)))
        self.target, (declared, null) = target, studies
        super().__init__(spec.hypothesis(list(inputs.fitted)), declared, null, inputs)

    def theory(self, true: Observed, measured: Sequence[Measured]) -> Theory:
        counted, size = measured[0].counted, max(round(people_counted(true)), 3)
        drawn = intervals.correlation(true.covariates[self.name][counted], measured[0].true[counted])
        closed_form = statistics.correlation_power(self.spec.correlation, size, self.rule.level, self.rule.alternative)
        return Theory(EffectSize(name="r", value=drawn.value, interval=drawn.interval), closed_form)

    def shown_statistic(self, found: Statistics) -> tuple[str, Array, list[float]]:
        """Separate estimates are shown by their r, as COMPASS shows them."""
        if not self.fits_alone:
            return super().shown_statistic(found)
        df = max(round(np.nanmean(found.df)), 1)
        r = np.sin(np.arctan2(found.statistic, np.sqrt(found.df)))  # t / sqrt(t^2 + df), even if t is infinite
        return "r", r, [t / math.sqrt(t * t + df) for t in self.critical_values(df)]
