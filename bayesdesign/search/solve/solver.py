"""A whole ``solve``: find the size, confirm it on new simulations, and say why if there is none."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from bayesdesign.analysis.estimates import Estimate, Mean, Share
from bayesdesign.goals.base import validity
from bayesdesign.goals.base.results import GoalResult
from bayesdesign.scenario.solve import Solve
from bayesdesign.search.eligibility import obstacle
from bayesdesign.search.solve.cheapest import cheapest_trials
from bayesdesign.search.solve.powers import PowerSimulator
from bayesdesign.search.solve.records import Failure, Mix, Point, Power, Reason, Solution, StudySize
from bayesdesign.search.solve.request import design_to_solve, goals_to_solve
from bayesdesign.search.solve.root import PRECISION, SCOUT_STUDIES, Axis, Root, find_root
from bayesdesign.search.solve.sizes import Resizable
from bayesdesign.simulation.context import RunContext
from bayesdesign.simulation.setup import StudySetup

ROUGH = 0.15  # the share of the scenario's simulations that each number of trials gets, when it is priced
USUAL_EFFORT = 1.5  # what a root takes, in multiples of the fewest studies that it may
CORRECTIONS = ("corrected report", "last report")  # the labels of their seeds
USUAL_MIXES = 4

Results = Mapping[str, GoalResult]
Report = Callable[[StudySetup, str], Results]  # a study and a label for its seed -> the solved design's results


class _Answer(NamedTuple):
    """A size, the estimate behind it, and what the report's simulations make of it."""

    size: StudySize
    root: Root | None
    results: Results


@dataclass(frozen=True)
class Solver:
    """A ``solve`` whose settings have been checked, ready to run."""

    solve: Solve
    study: Resizable
    goals: list[str]  # those that must reach the power
    axis: Axis
    trials: Axis | None  # if there is a cost

    @classmethod
    def of(cls, setup: StudySetup) -> "Solver":
        """Check the scenario's ``solve``. A search's winner, or a design like it, must be among its designs."""
        scenario, solve = setup.scenario, setup.scenario.solve
        assert solve is not None
        study, goals = Resizable(setup, design_to_solve(scenario, solve)), goals_to_solve(scenario, solve)
        if solve.cost:
            return cls(solve, study, goals, study.axis("participants"), study.axis("trials"))
        return cls(solve, study, goals, study.axis(solve.unknown), None)

    @property
    def effort(self) -> float:
        """About how many times the scenario's simulations it will run, for the forecast."""
        return USUAL_EFFORT * (1 + USUAL_MIXES * ROUGH * bool(self.trials))

    def run(self, context: RunContext, report: Report) -> Solution:
        """``report`` is last called with the study that the solution describes: the declared one if none will do."""
        simulator = PowerSimulator(self.study, self.goals, context)
        if self._has_unclear_pilot():
            answer = _Answer(StudySize(), None, report(self.study.setup, "report"))
            return self._solution(answer, self._ruled_out(answer))
        trials, mixes = self._cheapest_trials(simulator)
        root = self._root(simulator, self.axis, trials, 1)
        if root.value is None:
            answer = _Answer(StudySize(), root, report(self.study.setup, "report"))
            return self._solution(answer, self._out_of_reach(simulator, root, trials, answer.results), mixes)
        first = self._size(root.value, trials)
        answer = _Answer(first, root, report(self.study.at(first), "report"))
        for label in CORRECTIONS:
            corrected = self._corrected(answer)
            if corrected is None or corrected.value is None:
                break
            size = self._size(corrected.value, trials)
            if size == answer.size:
                break
            answer = _Answer(size, corrected, report(self.study.at(size), label))
        return self._solution(answer, self._ruled_out(answer), mixes, first if first != answer.size else None)

    def _size(self, value: float, trials: int | None) -> StudySize:
        return StudySize.model_validate({"trials": trials, self.axis.unknown: value})

    def _root(self, simulator: PowerSimulator, axis: Axis, trials: int | None, share: float) -> Root:
        def measure(value: float, studies: int) -> Point:
            return simulator.point(self._size(value, trials), value, studies)

        return find_root(axis, measure, self.solve.power, share * self.study.setup.scenario.simulations)

    def _cost(self, people: float | None, trials: int | None) -> float | None:
        if not (self.solve.cost and people and trials):
            return None
        sessions = max(self.study.setup.scenario.goals[name].attendance().sessions for name in self.goals)
        return self.solve.cost.of(int(people), trials * sessions)

    def _cheapest_trials(self, simulator: PowerSimulator) -> tuple[int | None, list[Mix] | None]:
        def mix_at(trials: int, guess: int | None) -> Mix:
            people = self._root(simulator, replace(self.axis, start=guess or self.axis.start), trials, ROUGH).value
            return Mix(trials=trials, participants=int(people) if people else None, cost=self._cost(people, trials))

        return cheapest_trials(self.trials, mix_at) if self.trials else (None, None)

    def _weakest(self, results: Results, name: str) -> Share | Mean:
        return validity.weakest_case(results[name], self.study.setup.scenario.goals[name])

    def _corrected(self, answer: _Answer) -> Root | None:
        """The estimate with the report's simulations added, if they clearly miss the power on either side.

        A size that fell short is not tried again. One with power to spare stays, unless a clearly smaller one will do.
        """
        root, target = answer.root, self.solve.power
        assert root is not None and root.value is not None
        powers = {name: self._weakest(answer.results, name) for name in self.goals}
        is_short = any(each.high < target for each in powers.values())
        is_ample = all(each.low > target for each in powers.values())
        if not (is_short or is_ample) or any(each.reason != "unconfirmed" for each in self._ruled_out(answer)):
            return None
        counted = {name: Power(counted=each.number) for name, each in powers.items()}
        point = Point(at=root.value, studies=self.study.setup.scenario.simulations, goals=counted)
        if is_short:
            larger = replace(root.axis, lowest=root.axis.usable(root.value * 1.001))
            return Root.of(larger, [*root.points, point], target)
        corrected = Root.of(root.axis, [*root.points, point], target)
        return corrected if corrected.value and corrected.value < (1 - PRECISION) * root.value else None

    def _has_unclear_pilot(self) -> bool:
        """Whether a pilot leaves the sign of an effect open, which is known before anything is simulated."""
        setup = self.study.setup
        task = setup.schedule(setup.scenario.designs[self.study.design]).task
        evaluators = setup.evaluators(task, self.goals, 1, 0).values()
        return any(validity.may_be_zero(each.pilot_effect) for each in evaluators)

    def _ruled_out(self, answer: _Answer) -> list[Failure]:
        """What the report's simulations have against a size."""
        failures = []
        for name, result in answer.results.items():
            power = self._weakest(answer.results, name)
            reason: Reason | None = obstacle(result, self.study.setup.scenario.goals[name])
            if not reason and answer.root and name in self.goals and power.high < self.solve.power:
                reason = "unconfirmed"
            if reason:
                failures.append(Failure(goal=name, reason=reason, at=answer.size, power=power))
        return failures

    def _out_of_reach(
        self, simulator: PowerSimulator, root: Root, trials: int | None, declared: Results
    ) -> list[Failure]:
        """Why the highest value is not enough. Trials make no difference to perfect measurement."""
        size, failures = self._size(self.axis.highest, trials), []
        results = simulator.results(size, SCOUT_STUDIES)
        for name in root.out_of_reach:
            known = (results if size.participants or size.effect else declared)[name]
            perfect = known.perfect_measurement
            reason: Reason = (
                "limit" if not perfect else "effect" if perfect.number < self.solve.power else "measurement"
            )
            power, effect = self._weakest(results, name), known.effect_size
            failures.append(
                Failure(goal=name, reason=reason, at=size, power=power, perfect_measurement=perfect, effect_size=effect)
            )
        return failures

    def _joint(self, results: Results) -> Estimate:
        """Hypotheses are decided on the same people. Other goals are taken to be independent."""
        together = [joint for name in self.goals if (joint := results[name].joint)]
        alone = [self._weakest(results, name) for name in self.goals if not results[name].joint]
        parts = together[:1] + alone
        return parts[0] if len(parts) == 1 else Estimate(value=math.prod(each.number for each in parts), interval=None)

    def _solution(
        self, answer: _Answer, failures: list[Failure], mixes: list[Mix] | None = None, first: StudySize | None = None
    ) -> Solution:
        size, root, results = answer
        scenario = self.study.at(size).changed(solve=None, search=None, sweep=None).scenario
        solution = Solution(
            unknown=self.solve.unknown,
            power=self.solve.power,
            design=self.study.design,
            solved_goals=self.goals,
            goals={name: self._weakest(results, name) for name in results},
            joint=self._joint(results),
            corrected_from=first,
            failures=failures or None,
            points=root.points if root else [],
            mixes=mixes,
            scenario=scenario.document(),
        )
        if failures or root is None:
            return solution
        groups = [sizes for name in self.goals if (sizes := scenario.goals[name].group_sizes())]
        low, high = root.interval
        details = {
            "interval": [self.axis.usable(low), self.axis.usable(high) if high <= self.axis.highest else None],
            "binding": root.binding,
            "is_lowest": root.value == self.axis.lowest,
            "groups": groups[0] if groups and all(each == groups[0] for each in groups) else None,
            "cost": self._cost(size.participants, size.trials),
        }
        return solution.model_copy(update=size.stored() | details)
