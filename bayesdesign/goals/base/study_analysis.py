"""One simulated study's statistics, for all its hypotheses at every look."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bayesdesign.analysis.data import StudyData
from bayesdesign.analysis.effects import NON_LEARNERS, Effect
from bayesdesign.analysis.hierarchical import HierarchicalAnalysis
from bayesdesign.analysis.looks import Looks
from bayesdesign.analysis.mean_responses import Contrasts
from bayesdesign.analysis.plan import AnalysisPlan
from bayesdesign.analysis.quantity import Quantity
from bayesdesign.analysis.separate import Observed
from bayesdesign.analysis.statistics import Statistics
from bayesdesign.goals.base.approximation import Approximation
from bayesdesign.goals.base.evaluator import Part
from bayesdesign.goals.base.study import SimulatedStudy
from bayesdesign.inference.estimators import Fitter
from bayesdesign.inference.population.likelihood import Likelihood
from bayesdesign.model.draws import Draws
from bayesdesign.model.trials import Array
from bayesdesign.spec.models import Test

NUMBERS = 5  # of one statistic


class EffectTest(NamedTuple):
    """How a hypothesis's statistics are computed, whichever rule then decides on them."""

    effect: Effect
    method: Test
    contrast: Contrasts | None  # if it is about mean responses


class AnalysedStudy(NamedTuple):
    """What is found in one study. The arrays are tests x numbers x looks, and ``by_test`` reads them."""

    stayed: int
    excluded: int
    statistics: Array
    if_perfect: Array  # those of people's true values


def by_test(tests: Sequence[EffectTest], studies: Sequence[Array]) -> list[Statistics]:
    """Each test's statistics as looks x studies, from one of every ``AnalysedStudy``'s arrays."""
    return [
        Statistics(estimate, error, statistic, df, test.effect.terms, spread)
        for test, (estimate, error, statistic, df, spread) in zip(tests, np.stack(studies, axis=-1))
    ]


@dataclass(frozen=True, kw_only=True)
class StudyAnalysis:
    """Gives one simulated study's statistics. It can be sent to a worker.

    Decision rules affect statistics only by stopping a study early. So without looks, goals that differ only in their
    rules have equal analyses, and share their studies.
    """

    study: SimulatedStudy
    tests: tuple[EffectTest, ...]
    sequential: AnalysisPlan | None  # the plan, if it has several looks
    likelihood: Likelihood
    fitter: Fitter | None = field(compare=False)  # of the same model, if separate estimates are tested
    approximation: Approximation | None  # if it takes the place of the hierarchical fit
    tests_true_values: bool  # or else the statistics under perfect measurement are NaN
    seed: int

    @property
    def look_sizes(self) -> list[int]:
        """The people who are recruited by each look."""
        looks = self.sequential.looks if self.sequential else Looks()
        return [round(fraction * sum(self.study.sizes)) for fraction in looks.fractions]

    def __call__(self, parts: Sequence[Part]) -> AnalysedStudy:
        everyone, stayed = self.study.everyone(parts), self.study.stayed(parts)
        observed, true = self._observed(parts), self._true(parts) if self.tests_true_values else []
        statistics, if_perfect = np.full((2, len(self.tests), NUMBERS, len(self.look_sizes)), np.nan)
        has_stopped = False
        for look, size in enumerate(self.look_sizes):
            kept, is_last = stayed & self.study.recruited(size), size == self.look_sizes[-1]
            data = everyone.only(kept)
            for k, values in enumerate(true):
                if_perfect[k, :, look] = _numbers(Observed.of(data, values[kept]).statistics(self.tests[k].effect))
            if is_last or not has_stopped:  # the last look always serves the power curve
                found = self._at_look(data, [None if each is None else each[kept] for each in observed])
                statistics[:, :, look] = [_numbers(each) for each in found]
            if self.sequential and not (is_last or has_stopped):
                decided = self.sequential.decide(by_test(self.tests, [statistics]))
                has_stopped = bool(decided.settled[:, look].all())
        excluded = self.study.by_session([part.excluded for part in parts]).any(axis=1)
        return AnalysedStudy(int(stayed.sum()), int(excluded.sum()), statistics, if_perfect)

    def _at_look(self, data: StudyData, observed: Sequence[Array | None]) -> list[Statistics]:
        """One population serves all hierarchical tests."""
        population = None
        if data.attended.any() and any(values is None for values in observed):
            population = HierarchicalAnalysis.of(self.likelihood, data)
        found = []
        for test, values in zip(self.tests, observed):
            if values is not None:
                found.append(Observed.of(data, values).statistics(test.effect))
            else:
                found.append(population.statistics(test.effect) if population else Statistics.undefined())
        return found

    def _observed(self, parts: Sequence[Part]) -> list[Array | None]:
        """People x sessions for each test, or None for one that needs the population."""
        estimates = [_estimates(self.fitter, part, self.seed) for part in parts] if self.fitter else []
        found: list[Array | None] = []
        for effect, method, contrast in self.tests:
            if contrast:
                found.append(self.study.by_session([contrast(part.trials) for part in parts]))
            elif method == "separate":
                quantity = Quantity(effect.parameter, self.likelihood.quantities)
                found.append(self.study.by_session([quantity(each) for each in estimates]))
            elif self.approximation:
                found.append(self.study.by_session(self.approximation.observed(parts, effect.parameter)))
            else:
                found.append(None)
        return found

    def _true(self, parts: Sequence[Part]) -> list[Array]:
        """The learners' true values. A mean response has none but itself."""
        found = []
        for effect, _, contrast in self.tests:
            if contrast:
                values = [contrast(part.trials) for part in parts]
            elif effect.parameter == NON_LEARNERS:
                values = [1.0 * part.non_learner for part in parts]
            else:
                quantity = Quantity(effect.parameter, self.likelihood.quantities)
                values = [np.where(part.non_learner, np.nan, quantity(part.truth)) for part in parts]
            found.append(self.study.by_session(values))
        return found


def _estimates(fitter: Fitter, part: Part, seed: int) -> Array:
    """People x quantities, and NaN where a fit failed."""
    fits = fitter(part.trials, fitter.layout.pack(part.trials), Draws(seed, part.start, len(part.trials)))
    return np.where(fits.ok[:, None], fits.estimates, np.nan)


def _numbers(found: Statistics) -> list[float]:
    return [*found.numbers()[0].tolist(), np.nan if found.spread is None else float(found.spread[0])]
