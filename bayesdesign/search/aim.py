"""A search's aim as one number to minimise, from a design's surrogate objectives."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from bayesdesign.designs.design import Design
from bayesdesign.errors import InputError
from bayesdesign.goals.base.evaluator import Evaluator, SurrogateObjective
from bayesdesign.model.draws import Draws
from bayesdesign.scenario.cost import TRIALS_RUN
from bayesdesign.scenario.scenario import Search
from bayesdesign.simulation.objectives import Objectives
from bayesdesign.simulation.setup import StudySetup

MARGIN = 3.0  # standard errors of the final evaluation by which the search tries to clear a requirement
PENALTY = 4.0
SEQUENCES = 200  # over which a design's outcomes are averaged
SMALLEST_LOSS = 0.002  # as a share of a goal's value. Less is never thought measurable.


class _Threshold(NamedTuple):
    """A value, and what it must reach: a required limit with its margin. ``sign`` is 1 for a floor."""

    goal: str
    value: float
    target: float
    sign: int

    @property
    def missing(self) -> float:
        """How far short the value is, as a share of the target. It is below 0 once the threshold is passed."""
        return self.sign * (self.target - self.value) / (abs(self.target) or 1)


def _blend(value: float, smoothed: float, trust: float) -> float:
    return trust * value + (1 - trust) * smoothed


@dataclass(frozen=True)
class Aim:
    """Gives a design's loss. ``trust`` is the weight of goals' own values against their smooth stand-ins."""

    setup: StudySetup
    search: Search
    size: str | None  # what is minimised, if that is the study's size
    weights: Mapping[str, float]  # of the goals, in the sum that is otherwise maximised
    evaluators: Mapping[str, Evaluator]  # of every goal that is weighed or required

    @classmethod
    def of(cls, setup: StudySetup, design: Design) -> "Aim":
        """The aim of the scenario's search, checked on one of its designs."""
        search, analysis = setup.scenario.search, setup.scenario.analysis
        assert search is not None
        if search.method:
            setup = setup.changed(analysis=analysis.by_faster(search.method))
        size = search.size(setup.scenario.goals)
        weights = {} if size else search.weights
        goals = list(dict.fromkeys([*weights, *search.require]))
        task = setup.schedule(design).task
        evaluators = setup.evaluators(task, goals, search.simulations, 0, approximate=search.ranking_goals)
        for goal, weight in weights.items():
            direction = evaluators[goal].direction
            at = ("search", "minimize" if goal in search.aims("minimize") else "maximize", goal)
            if direction * weight < 0:
                remedy = f"Put it under {'maximize' if direction > 0 else 'minimize'}, with a weight above 0."
                raise InputError(f"this would make {goal} worse.", remedy, at)
            if direction == 0:
                remedy = "Use `loss: absolute`, or bound the bias under require."
                raise InputError(f"{goal} is best at 0, not at an extreme.", remedy, at)
        return cls(setup, search, size, weights, evaluators)

    @property
    def goals(self) -> list[str]:
        """Every goal that the search must evaluate."""
        return list(self.evaluators)

    def size_of(self, design: Design, participants: int | None) -> float:
        """One person's trials or mean outcomes, or the cost of the dearest study that a required goal describes."""
        schedule = self.setup.schedule(design)
        trials = schedule.length // schedule.task.steps
        if self.size == "trials":
            return trials
        if self.size == "outcomes":
            if not schedule.task.is_conditioning:
                problem = "outcomes are counted only in conditioning."
                raise InputError(problem, "Minimise trials or cost.", ("search", "minimize"))
            drawn = schedule.draw(Draws(0, 0, SEQUENCES))
            return float((drawn.learns & (drawn.outcome != 0)).sum(axis=1).mean())
        scenario = self.setup.with_participants(participants).scenario
        cost = self.search.cost or (scenario.sweep.cost if scenario.sweep else None) or TRIALS_RUN
        studies = (scenario.goals[name].attendance() for name in self.goals)
        return max(cost.of(people, trials * sessions) for people, sessions in studies)

    def loss(self, seen: Objectives | None, trust: float = 0.0) -> float:
        """Lower is better: the weighted goals with penalties, or where size is the aim, the shortfall."""
        if seen is None:
            return math.inf
        if self.size:
            return self.shortfall(seen, trust)
        regret = scale = 0.0
        for goal, weight in self.weights.items():
            best, value = self.evaluators[goal].best, _blend(seen[goal].value, seen[goal].smoothed, trust)
            regret += weight * ((best or 0) - value)
            scale += abs(weight * (best or value))
        shortfalls = [max(each.excess_error, 0) / 5 for each in seen.values()]
        shortfalls += [max(threshold.missing, 0) for threshold in self._thresholds(seen, trust, by_weakest=True)]
        return regret + sum(PENALTY * (scale or 1) * short / (1 + short) for short in shortfalls)

    def shortfall(self, seen: Objectives, trust: float) -> float:
        """How far the hardest requirement is from being met, which it is at 0 and below.

        Where a goal has a best value, this is the log of how many times too far from it the design is. A stand-in
        can be low for one true model on every design, so unless the values are fully trusted their mean counts.
        """
        shortfalls = [each.excess_error for each in seen.values() if each.excess_error > 0]
        for threshold in self._thresholds(seen, trust, by_weakest=trust == 1):
            best = self.evaluators[threshold.goal].best
            if best is None or (allowed := threshold.sign * (best - threshold.target)) <= 0:
                shortfalls.append(threshold.missing)
            else:
                shortfalls.append(math.log(0.2 + 0.8 * abs(best - threshold.value) / allowed))
        return max(shortfalls)

    def error(self, seen: Objectives | None) -> float:
        """The worst error rate's excess, as a loss. It is above 0 if that rate is too high."""
        if seen is None:
            return math.inf
        return max(seen[goal].excess_error for goal in self.tested)

    @property
    def tested(self) -> list[str]:
        """The goals whose error rate the search watches. It cannot exploit that of a test that it never runs."""
        claiming = (goal for goal in self.goals if self.setup.scenario.goals[goal].nominal_rate() is not None)
        return [goal for goal in claiming if goal not in self.approximated]

    @property
    def approximated(self) -> list[str]:
        """The goals for which an approximation steers the search."""
        return [goal for goal, evaluator in self.evaluators.items() if evaluator.is_approximate]

    def meets(self, seen: Objectives | None) -> bool:
        """Whether every requirement is met with its margin, and no error rate is too high."""
        return seen is not None and self.shortfall(seen, 1) <= 0

    def _thresholds(self, seen: Objectives, trust: float, by_weakest: bool) -> Iterator[_Threshold]:
        for goal, requirement in self.search.require.items():
            each, best = seen[goal], self.evaluators[goal].best
            overall = _blend(each.value, each.smoothed, trust)
            weakest = _blend(*each.weakest, trust) if each.weakest and by_weakest else overall
            for limit, sign, value in ((requirement.min, 1, weakest), (requirement.max, -1, overall)):
                if limit is None:
                    continue
                spread = math.sqrt(limit * (1 - limit)) if best == 1 and 0 <= limit <= 1 else each.spread
                margin = MARGIN * spread / math.sqrt(self.setup.scenario.simulations)
                if requirement.min is not None and requirement.max is not None:
                    margin = min(margin, (requirement.max - requirement.min) / 2)
                elif best is not None and sign * (best - limit) >= 0:
                    margin = min(margin, 0.8 * abs(best - limit))
                yield _Threshold(goal, value, limit + sign * margin, sign)

    def no_worse(self, seen: Objectives | None, original: Objectives) -> bool:
        """Whether a design loses nothing measurable against another, on the same simulated people."""
        if seen is None or any(seen[goal].excess_error > max(original[goal].excess_error, 0) for goal in seen):
            return False
        if any(self._measurably_worse(goal, seen[goal], original[goal]) for goal in self.weights):
            return False
        unmet = [threshold for threshold in self._thresholds(seen, 1, by_weakest=True) if threshold.missing > 0]
        return not any(
            self._measurably_worse(threshold.goal, seen[threshold.goal], original[threshold.goal], threshold.sign)
            for threshold in unmet
        )

    def _measurably_worse(
        self, goal: str, seen: SurrogateObjective, original: SurrogateObjective, sign: int | None = None
    ) -> bool:
        """By more than half a standard error of the final evaluation."""
        error = original.spread / math.sqrt(self.setup.scenario.simulations)
        change = _blend(seen.value - original.value, seen.smoothed - original.smoothed, 0.25)
        return -(sign or self.evaluators[goal].direction) * change > max(error / 2, SMALLEST_LOSS * abs(original.value))

    def warped(self, loss: float) -> float:
        """A loss on a scale that keeps differences between good designs visible to the surrogate."""
        bests = [(self.evaluators[goal].best, abs(weight)) for goal, weight in self.weights.items()]
        if any(best is None for best, _ in bests):
            return loss
        return math.log(loss + 1e-9 + 0.02 * sum(weight * (best or 0) for best, weight in bests))
