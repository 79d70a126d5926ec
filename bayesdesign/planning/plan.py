"""Everything that a scenario asks for: checked first, then run."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from bayesdesign.designs.schedule import Schedule
from bayesdesign.designs.space import Space
from bayesdesign.engine.compiled import compile_model
from bayesdesign.errors import InputError, under
from bayesdesign.model.draws import seed_for
from bayesdesign.scenario.goals import read_score
from bayesdesign.scenario.scenario import OPTIMIZED, OPTIMIZED_STAGES, Requirement
from bayesdesign.scoring import intervals, validity
from bayesdesign.search.aim import Aim
from bayesdesign.search.sequence import search_sequence
from bayesdesign.search.stages import search_stages
from bayesdesign.simulation.context import Context, Document
from bayesdesign.simulation.describe import describe, mean_responses, require_scored
from bayesdesign.simulation.evaluate import score
from bayesdesign.simulation.setup import Setup
from bayesdesign.spec.designs import Design
from bayesdesign.sweep import grid, scoring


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
                space = Space(scenario.search.design, scenario.measurement)
                typical = setup.schedule(middle := space.design(np.full(space.dimensions, 0.5)))
            if scenario.search.sequence and typical.task.options:
                raise InputError("a sequence search is for conditioning designs.", "Remove it.", ("search", "sequence"))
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
        grid.require_separate_fits(scenario)

    def fingerprint(self) -> list[str]:
        """Text that changes whenever any model's equations do."""
        tasks = [each.task for each in [*self.schedules.values(), self.typical] if each]
        tasks += [batch[0].schedule.task for batch in self.batches]
        models = [model for setup in (self.setup, *self.truths.values()) for model in setup.generators.values()]
        suited = [(m, task) for m in models for task in tasks if m.suits(task)]
        return sorted({compile_model(model, task).fingerprint for model, task in suited})

    def run(self, context: Context) -> Document:
        """Score the named designs, search, score the winner beside them, then sweep."""
        document: Document = {"designs": {}, "descriptions": {}}
        for name, design in self.setup.scenario.designs.items():
            self._report(name, design, document, context)
        if self.aim and self.space:
            winner, history = search_stages(self.aim, self.space, context)
            document["search"] = {"history": history}
            if self.aim.search.sequence:
                self._report(OPTIMIZED_STAGES, winner, document, context)
                winner, document["search"]["sequence_history"] = search_sequence(self.aim, self.space, winner, context)
            self._report(OPTIMIZED, winner, document, context)
            document["search"] |= self._verdict(document["designs"])
        if self.batches:
            document["sweep"] = scoring.run_sweep(self.setup, self.batches, context)
        return document

    def _report(self, name: str, design: Design, document: Document, context: Context) -> None:
        """Every design is reported on the same simulated people, whom no search has seen."""
        setup, seed = self.setup, seed_for(self.setup.scenario.seed, "report")
        schedule, key = setup.schedule(design), f"{name}/{seed_for(0, design.model_dump_json()):x}"

        def description() -> Document:
            scorers = setup.scorers(schedule.task, list(setup.scenario.goals), 1, seed)
            return describe(setup, design, schedule) | {
                "_curves": mean_responses(setup, schedule, scorers, context.workers)
            }

        remember = context.checkpoints.remember
        document["designs"][name] = remember(
            f"design/{key}", partial(score, setup, schedule, seed, context, f"Scoring {name}")
        )
        document["descriptions"][name] = remember(f"description/{key}", description)
        for truth, other in self.truths.items():
            scores = remember(
                f"truth/{truth}/{key}", partial(score, other, schedule, seed, context, f"Scoring {name}: {truth}")
            )
            for each in scores.values():
                each.pop("_samples", None), each.pop("recovery", None)
            document.setdefault("robustness", {}).setdefault(truth, {})[name] = scores

    def _verdict(self, scores: dict[str, Document]) -> Document:
        """The winner against each named design, and against each requirement."""
        assert self.aim is not None
        search, won = self.aim.search, scores[OPTIMIZED]
        goals = {name: goal.document() for name, goal in self.setup.scenario.goals.items()}
        comparisons = []
        for design in self.schedules:
            for goal in search.goals:
                compared = intervals.compare(
                    read_score(won[goal]).estimate, read_score(scores[design][goal]).estimate
                ).document()
                even = 1 if compared["measure"] == "odds_ratio" else 0
                side = (compared["interval"][0] > even) - (compared["interval"][1] < even)
                verdict = {1: "better", 0: "unclear", -1: "worse"}[side * won[goal]["direction"]]
                ours, theirs = (validity.inflated_rates(each[goal], goals[goal]) for each in (won, scores[design]))
                if ours or theirs:
                    verdict = "not valid" if ours else "the valid one"
                comparisons.append({"design": design, "goal": goal, **compared, "verdict": verdict})
        requirements = {goal: _judge(won[goal], goals[goal], each) for goal, each in search.require.items()}
        return {"comparisons": comparisons, "requirements": requirements}


def _judge(score: Document, goal: Document, requirement: Requirement) -> Document:
    """A floor must hold for each true model, and no requirement is met with too high an error rate."""
    low = -np.inf if requirement.min is None else requirement.min
    high = np.inf if requirement.max is None else requirement.max
    weakest, valid = validity.weakest_case(score, goal), not validity.inflated_rates(score, goal)
    met = valid and low <= weakest["value"] and score["value"] <= high
    clear = met and low <= weakest["interval"][0] and score["interval"][1] <= high
    return requirement.document() | {"met": bool(met), "beyond_doubt": bool(clear)}
