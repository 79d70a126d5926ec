"""Simulate a study at one size, without its null hypotheses, on people whom the report never uses."""

from dataclasses import dataclass

from bayesdesign.errors import under
from bayesdesign.goals.base.evaluator import Evaluator, Samples
from bayesdesign.goals.base.results import GoalResult
from bayesdesign.model.draws import seed_for
from bayesdesign.record import plain
from bayesdesign.search.solve.records import Point, Power, StudySize
from bayesdesign.search.solve.sizes import Resizable
from bayesdesign.simulation.context import Document, RunContext
from bayesdesign.simulation.evaluate import Detail, remembered_results, simulated_samples


def _power(evaluator: Evaluator, samples: Samples) -> Power:
    """Model selection's stand-in is a softened count, and no estimate of its accuracy."""
    found = evaluator.surrogate_objective(samples)
    if found.weakest:
        return Power(counted=found.weakest[0])
    smoothed, explained = evaluator.controlled_power(samples) or (found.smoothed, None)
    return Power(counted=found.value, smoothed=smoothed, explained=explained)


def _words(size: StudySize) -> str:
    return " and ".join(
        f"{value:g} times the effect" if name == "effect" else f"{value:,} {name}"
        for name, value in size.stored().items()
    )


@dataclass
class PowerSimulator:
    """Gives each simulation of a run its own seed and checkpoint."""

    study: Resizable
    goals: list[str]
    context: RunContext
    calls: int = 0

    def _key(self, size: StudySize, studies: int) -> str:
        self.calls += 1
        return f"solve/{self.calls}/{_words(size)}/{studies}"

    def point(self, size: StudySize, at: float, studies: int) -> Point:
        """Each goal's power. ``at`` is the unknown's value in that size."""
        key = self._key(size, studies)

        def powers() -> Document:
            setup = self.study.at(size)
            schedule = setup.schedule(setup.scenario.designs[self.study.design])
            seed, label = seed_for(setup.scenario.seed, key), f"Trying {_words(size)}"
            evaluators = setup.evaluators(schedule.task, self.goals, studies, seed, with_null=False)
            samples = simulated_samples(setup, schedule, evaluators.values(), seed, self.context, label, full=False)
            found = {}
            for name, evaluator in evaluators.items():
                with under("goals", name):
                    found[name] = _power(evaluator, samples)
            return plain(found)

        return Point(at=at, studies=studies, goals=self.context.checkpoints.remember(key, powers))

    def results(self, size: StudySize, studies: int) -> dict[str, GoalResult]:
        """Each goal's whole result, which has the power under perfect measurement."""
        key, setup = self._key(size, studies), self.study.at(size).changed(simulations=studies)
        schedule = setup.schedule(setup.scenario.designs[self.study.design])
        seed, label = seed_for(setup.scenario.seed, key), f"Finding out why {_words(size)} will not do"
        return remembered_results(key, setup, schedule, seed, self.context, label, Detail.POWER)
