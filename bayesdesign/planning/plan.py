"""Everything that a scenario asks for: checked first, then run."""

from dataclasses import dataclass, field, replace

import numpy as np

from bayesdesign.designs.design import Design
from bayesdesign.designs.marked import Marked
from bayesdesign.designs.schedule import Schedule
from bayesdesign.designs.space import Space
from bayesdesign.engine.compiled import compile_model
from bayesdesign.errors import InputError, under
from bayesdesign.model.draws import seed_for
from bayesdesign.planning.findings import Findings
from bayesdesign.scenario.scenario import OPTIMIZED, OPTIMIZED_STAGES
from bayesdesign.scoring.scores import Score
from bayesdesign.search import verdict
from bayesdesign.search.aim import Aim
from bayesdesign.search.records import SearchRecord
from bayesdesign.search.sequence import search_sequence
from bayesdesign.search.stages import search_stages
from bayesdesign.simulation.context import Context, Document
from bayesdesign.simulation.curves import mean_responses
from bayesdesign.simulation.describe import describe, require_scored
from bayesdesign.simulation.description import Description
from bayesdesign.simulation.evaluate import remembered_score
from bayesdesign.simulation.setup import Setup
from bayesdesign.simulation.suitability import objection
from bayesdesign.sweep import grid, scoring


@dataclass
class _Reported:
    """The designs that have been scored so far."""

    designs: dict[str, dict[str, Score]] = field(default_factory=dict)
    descriptions: dict[str, Description] = field(default_factory=dict)
    robustness: dict[str, dict[str, dict[str, Score]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Plan:
    """A study in which nothing is left to refuse."""

    setup: Setup
    schedules: dict[str, Schedule]
    typical: Schedule | None  # a design from the middle of the search's range
    space: Space | None
    aim: Aim | None
    truths: dict[str, Setup]
    batches: list[list[grid.Cell]]

    @classmethod
    def of(cls, setup: Setup) -> "Plan":
        """Check the models, designs, goals, search, truths and sweep."""
        scenario, schedules = setup.scenario, {}
        for name, design in scenario.designs.items():
            with under("designs", name):
                schedules[name] = setup.schedule(design)
                require_scored(setup, schedules[name])
        space = aim = typical = None
        if scenario.search:
            with under("search", "design"):
                space = Space(scenario.search.design, scenario.measurement, setup.materials)
                typical = setup.schedule(middle := space.design(np.full(space.dimensions, 0.5)))
            if scenario.search.sequence and typical.task.options:
                raise InputError("a sequence search is for conditioning designs.", "Remove it.", ("search", "sequence"))
            if scenario.search.sequence and isinstance(typical, Marked) and not typical.fits_a_sequence:
                remedy = "Remove them, or the sequence search."
                raise InputError("a sequence has no conditions or resets, and no gaps.", remedy, ("search", "sequence"))
            aim = Aim.of(setup, middle)
        tasks = dict.fromkeys(schedule.task for schedule in [*schedules.values(), typical] if schedule)
        truths = {name: replace(setup, truth=truth) for name, truth in scenario.robustness.items()}
        for keys, each in [((), setup), *((("robustness", name), other) for name, other in truths.items())]:
            with under(*keys):
                assert each.generators
                for task in tasks:
                    each.scorers(task, list(scenario.goals), scenario.simulations, 0)
        return cls(setup, schedules, typical, space, aim, truths, grid.batches(setup) if scenario.sweep else [])

    def require_runnable(self) -> None:
        """Refuse a scenario that is fit for `fit` alone."""
        scenario = self.setup.scenario
        if not scenario.goals:
            raise InputError("there are no goals.", "Add one, as in `goals: {selection: {type: model_selection}}`.")
        if not scenario.designs and not scenario.search:
            raise InputError("there are no designs to score.", "Add one under designs, or use `run` on a search.")
        grid.require_plannable(scenario)

    def fingerprint(self) -> list[str]:
        """Text that changes whenever any model's equations do."""
        tasks = [each.task for each in [*self.schedules.values(), self.typical] if each]
        tasks += [batch[0].schedule.task for batch in self.batches]
        models = [model for setup in (self.setup, *self.truths.values()) for model in setup.generators.values()]
        suited = [(m, task) for m in models for task in tasks if not objection(m, task)]
        return sorted({compile_model(model, task).fingerprint for model, task in suited})

    def run(self, context: Context) -> Findings:
        """Score the named designs, search, score the winner beside them, then sweep."""
        reported = _Reported()
        for name, design in self.setup.scenario.designs.items():
            self._report(name, design, reported, context)
        search = self._search(self.aim, self.space, reported, context) if self.aim and self.space else None
        sweep = scoring.run_sweep(self.setup, self.batches, context) if self.batches else None
        return Findings(
            designs=reported.designs,
            descriptions=reported.descriptions,
            robustness=reported.robustness or None,
            search=search,
            sweep=sweep,
        )

    def _search(self, aim: Aim, space: Space, reported: _Reported, context: Context) -> SearchRecord:
        """Search, report the winner, and judge it against each named design and each requirement."""
        winner, history = search_stages(aim, space, context)
        sequence_history = None
        if aim.search.sequence:
            self._report(OPTIMIZED_STAGES, winner, reported, context)
            winner, sequence_history = search_sequence(aim, space, winner, context)
        self._report(OPTIMIZED, winner, reported, context)
        goals, won = self.setup.scenario.goals, reported.designs[OPTIMIZED]
        comparisons = [
            verdict.compared(design, name, goals[name], won[name], reported.designs[design][name])
            for design in self.schedules
            for name in aim.search.goals
        ]
        requirements = {name: verdict.judged(won[name], goals[name], each) for name, each in aim.search.require.items()}
        return SearchRecord(
            history=history, sequence_history=sequence_history, comparisons=comparisons, requirements=requirements
        )

    def _report(self, name: str, design: Design, reported: _Reported, context: Context) -> None:
        """Every design is reported on the same simulated people, whom no search has seen."""
        setup, seed = self.setup, seed_for(self.setup.scenario.seed, "report")
        schedule, key = setup.schedule(design), f"{name}/{seed_for(0, design.model_dump_json()):x}"

        def description() -> Document:
            scorers = setup.scorers(schedule.task, list(setup.scenario.goals), 1, seed)
            curves = mean_responses(setup, schedule, scorers, context.workers)
            return describe(setup, design, schedule).model_copy(update={"curves": curves}).document()

        reported.designs[name] = remembered_score(f"design/{key}", setup, schedule, seed, context, f"Scoring {name}")
        reported.descriptions[name] = Description(**context.checkpoints.remember(f"description/{key}", description))
        for truth, other in self.truths.items():
            scores = remembered_score(
                f"truth/{truth}/{key}", other, schedule, seed, context, f"Scoring {name}: {truth}"
            )
            reported.robustness.setdefault(truth, {})[name] = {
                goal: each.without_plots() for goal, each in scores.items()
            }
