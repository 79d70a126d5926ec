"""Everything that a scenario asks for: checked first, then run."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from bayesdesign.designs.design import Design
from bayesdesign.designs.schedule import Schedule
from bayesdesign.engine.compiled import compile_model
from bayesdesign.errors import InputError, under
from bayesdesign.goals.base.results import GoalResult
from bayesdesign.model.draws import seed_for
from bayesdesign.results.findings import Findings
from bayesdesign.scenario.scenario import OPTIMIZED
from bayesdesign.search import verdict
from bayesdesign.search.run import Searcher
from bayesdesign.search.signs import with_signed_contrasts
from bayesdesign.search.solve.records import Solution
from bayesdesign.search.solve.solver import Solver
from bayesdesign.search.sweep import grid
from bayesdesign.search.sweep.cheapest import run_sweep
from bayesdesign.simulation.challenge import with_challenge
from bayesdesign.simulation.context import Document, RunContext
from bayesdesign.simulation.curves import mean_responses
from bayesdesign.simulation.describe import describe, require_scored
from bayesdesign.simulation.description import Description
from bayesdesign.simulation.evaluate import Detail, remembered_results
from bayesdesign.simulation.setup import StudySetup
from bayesdesign.simulation.suitability import objection
from bayesdesign.spec.base import validate

Results = dict[str, GoalResult]


def _truths(setup: StudySetup) -> dict[str, StudySetup]:
    return {name: replace(setup, truth=truth) for name, truth in setup.scenario.robustness.items()}


class _Scoring(NamedTuple):
    """One design under one truth, with the key of its checkpoint."""

    key: str
    setup: StudySetup
    schedule: Schedule
    seed: int

    def description(self, design: Design, context: RunContext) -> Document:
        evaluators = self.setup.evaluators(self.schedule.task, list(self.setup.scenario.goals), 1, self.seed)
        curves = mean_responses(self.setup, self.schedule, evaluators, context.workers)
        return describe(self.setup, design, self.schedule).model_copy(update={"curves": curves}).document()


@dataclass
class _Reported:
    """The designs that have been scored so far. ``scorings`` is by design and truth, and None is the planned truth."""

    context: RunContext
    designs: dict[str, Results] = field(default_factory=dict)
    descriptions: dict[str, Description] = field(default_factory=dict)
    robustness: dict[str, dict[str, Results]] = field(default_factory=dict)
    scorings: dict[tuple[str, str | None], _Scoring] = field(default_factory=dict)

    def add(self, setup: StudySetup, designs: dict[str, Design], seed_label: str = "report") -> None:
        """Every design is scored on the same simulated people, whom no search has seen."""
        context, seed, truths = self.context, seed_for(setup.scenario.seed, seed_label), _truths(setup)
        for name, design in designs.items():
            schedule, key = setup.schedule(design), f"{name}/{seed_for(0, seed_label, design.model_dump_json()):x}"
            scoring = self.scorings[name, None] = _Scoring(f"design/{key}", setup, schedule, seed)
            self.designs[name] = remembered_results(*scoring, context, f"Scoring {name}", Detail.DETECTABLE_EFFECTS)
            about = context.checkpoints.remember(f"description/{key}", partial(scoring.description, design, context))
            self.descriptions[name] = Description(**about)
            for truth, other in truths.items():
                scoring = self.scorings[name, truth] = _Scoring(f"truth/{truth}/{key}", other, schedule, seed)
                found = remembered_results(*scoring, context, f"Scoring {name}: {truth}", Detail.ERROR_RATES).items()
                self.robustness.setdefault(truth, {})[name] = {goal: each.without_plots() for goal, each in found}

    def challenge(self) -> None:
        """Add what the challenge costs to each design's final results, under each truth."""
        for (name, truth), scoring in self.scorings.items():
            results = self.designs if truth is None else self.robustness[truth]
            results[name] = with_challenge(results[name], *scoring, self.context)


@dataclass(frozen=True)
class Plan:
    """A study in which nothing is left to refuse."""

    setup: StudySetup
    schedules: dict[str, Schedule]
    searcher: Searcher | None
    batches: list[list[grid.Cell]]
    solver: Solver | None  # with a search, it is for a design from the middle of the ranges

    @classmethod
    def of(cls, setup: StudySetup) -> "Plan":
        """Check the models, designs, goals, search, truths, sweep and solve."""
        scenario, schedules = setup.scenario, {}
        for name, design in scenario.designs.items():
            with under("designs", name):
                schedules[name] = setup.schedule(design)
                require_scored(setup, schedules[name])
        searcher = Searcher.of(setup) if scenario.search else None
        typical = searcher.typical if searcher else None
        tasks = dict.fromkeys(schedule.task for schedule in [*schedules.values(), typical] if schedule)
        for keys, each in [((), setup), *((("robustness", name), other) for name, other in _truths(setup).items())]:
            with under(*keys):
                assert each.generators
                for task in tasks:
                    each.evaluators(task, list(scenario.goals), scenario.simulations, 0)
        designs = scenario.designs | ({OPTIMIZED: searcher.middle} if searcher else {})
        solver = Solver.of(setup.changed(designs=designs)) if scenario.solve and scenario.goals and designs else None
        return cls(setup, schedules, searcher, grid.batches(setup) if scenario.sweep else [], solver)

    def with_signs(self) -> "Plan":
        """The plan in which every contrast that the search aims at has a sign. Finding one takes some simulations."""
        signed = with_signed_contrasts(self.setup, self.searcher) if self.searcher else self.setup
        return self if signed is self.setup else Plan.of(signed)

    @property
    def typical(self) -> Schedule | None:
        """A design from the middle of the search's ranges."""
        return self.searcher.typical if self.searcher else None

    def require_runnable(self) -> None:
        """Refuse a scenario that is fit for `fit` alone."""
        scenario = self.setup.scenario
        if not scenario.goals:
            raise InputError("there are no goals.", "Add one, as in `goals: {selection: {type: model_selection}}`.")
        if scenario.study and not any(goal.uses_study for goal in scenario.goals.values()):
            remedy = "Add a hypothesis, or a model selection with `study: true`, or remove the study."
            raise InputError("no goal uses the study.", remedy, ["study"])
        if not scenario.designs and not scenario.search:
            raise InputError("there are no designs to score.", "Add one under designs, or use `run` on a search.")
        grid.require_plannable(scenario)

    def fingerprint(self) -> list[str]:
        """Text that changes whenever any model's equations do."""
        tasks = [each.task for each in [*self.schedules.values(), self.typical] if each]
        tasks += [batch[0].schedule.task for batch in self.batches]
        models = [model for setup in (self.setup, *_truths(self.setup).values()) for model in setup.generators.values()]
        suited = [(m, task) for m in models for task in tasks if not objection(m, task)]
        return sorted({compile_model(model, task).fingerprint for model, task in suited})

    def run(self, context: RunContext) -> Findings:
        """Score the named designs, search, score the winner beside them, then sweep.

        If the search or ``solve`` chooses the size, the named designs wait for it.
        """
        reported, waiting = _Reported(context), dict(self.setup.scenario.designs)
        if not (self.solver or (self.searcher and self.searcher.aim.search.participants)):
            reported.add(self.setup, waiting)
            waiting = {}
        outcome, solution = self.searcher.run(context) if self.searcher else None, None
        if self.solver:
            solution = self._solve(waiting | (outcome.designs if outcome else {}), reported)
            if outcome:
                solved = {name: validate(Design, solution.scenario["designs"][name]) for name in outcome.designs}
                outcome = replace(outcome, designs=solved)
        elif outcome:
            reported.add(self.setup.with_participants(outcome.participants), waiting | outcome.designs)
        reported.challenge()
        search = verdict.record(self.searcher.aim, outcome, reported.designs) if self.searcher and outcome else None
        sweep = run_sweep(self.setup, self.batches, context) if self.batches else None
        return Findings(
            designs=reported.designs,
            descriptions=reported.descriptions,
            robustness=reported.robustness or None,
            search=search,
            sweep=sweep,
            solution=solution,
        )

    def _solve(self, designs: dict[str, Design], reported: _Reported) -> Solution:
        """Reporting the designs at the size that was found is what confirms it."""
        solver = Solver.of(self.setup.changed(designs=designs)) if self.searcher else self.solver
        assert solver is not None

        def report(setup: StudySetup, seed_label: str) -> Results:
            reported.add(setup, setup.scenario.designs, seed_label)
            return reported.designs[solver.study.design]

        return solver.run(reported.context, report)
