"""Decide one simulated study as ``fit`` would: by the planned tests alone, and after the challenge."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bayesdesign.analysis.challenge import Challenge, Refit
from bayesdesign.analysis.effects import Effect
from bayesdesign.analysis.extensions import Extensions, in_extended_model
from bayesdesign.analysis.mean_responses import Contrasts
from bayesdesign.analysis.other_scale import on_other_scale, p_on_other_scale
from bayesdesign.analysis.plan import AnalysisPlan, Decided
from bayesdesign.analysis.rules import EFFECT, INCONCLUSIVE
from bayesdesign.analysis.separate import Observed
from bayesdesign.analysis.statistics import Statistics
from bayesdesign.goals.base.evaluator import Part
from bayesdesign.goals.base.study import SimulatedStudy
from bayesdesign.goals.base.study_analysis import EffectTest
from bayesdesign.model.model import Model


class BeforeAndAfter(NamedTuple):
    """One study's decisions at its last look."""

    before: Decided
    after: Decided
    adopted: Extensions = ()


@dataclass(frozen=True)
class PlannedTests:
    """A study and its hypotheses, of which those about parameters are all tested hierarchically."""

    study: SimulatedStudy
    plan: AnalysisPlan
    tests: tuple[EffectTest, ...]  # for each hypothesis

    def decided(self, parts: Sequence[Part], model: Model, possible: Extensions, refit: Refit) -> BeforeAndAfter:
        """``refit`` is asked for the same population more than once."""
        adopted = Challenge.of(possible, refit).adopted

        def statistics(effect: Effect, extensions: Extensions) -> Statistics:
            return refit(extensions).statistics(in_extended_model(effect, extensions))

        def at_last_look(extensions: Extensions) -> Decided:
            found = [
                self._of_responses(parts, contrast, effect) if contrast else statistics(effect, extensions)
                for effect, _, contrast in self.tests
            ]
            return self.plan.decide_at(len(self.plan.looks.fractions), found)

        before, after = at_last_look(()), at_last_look(adopted)
        for k, each in enumerate(self.plan.hypotheses):
            rescaled = None if each.responses else on_other_scale(each.effect, model.domains)
            if rescaled and after.decisions[k, -1, 0] == EFFECT:
                p = p_on_other_scale(statistics(each.effect, adopted), statistics(rescaled, adopted))[0]
                after.decisions[k, -1, 0] = EFFECT if p <= each.rule.level else INCONCLUSIVE
        return BeforeAndAfter(before, after, adopted)

    def without_data(self) -> BeforeAndAfter:
        """For a study in which nobody stayed."""
        undecided = self.plan.decide_at(0, [Statistics.undefined()] * len(self.plan.hypotheses))
        return BeforeAndAfter(undecided, undecided)

    def _of_responses(self, parts: Sequence[Part], contrast: Contrasts, effect: Effect) -> Statistics:
        values = self.study.by_session([contrast(part.trials) for part in parts])
        return Observed.of(self.study.data(parts), values[self.study.stayed(parts)]).statistics(effect)
