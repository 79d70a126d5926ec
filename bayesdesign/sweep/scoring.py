"""Score goals over a grid of scenario values, and name the cheapest study that reaches a target."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from bayesdesign.errors import under
from bayesdesign.model.draws import seed_for
from bayesdesign.scenario.scenario import Sweep
from bayesdesign.scoring import validity
from bayesdesign.simulation.context import Advance, Context, Document
from bayesdesign.simulation.pipeline import gather, work
from bayesdesign.simulation.setup import Setup
from bayesdesign.sweep.grid import Cell, is_choice

_KEPT = (
    "value",
    "interval",
    "successes",
    "people",
    "fits",
    "by_model",
    "sessions",
    *validity.ERROR_RATES,
    "perfect_measurement",
)


def _score(batch: list[Cell], seed: int, context: Context, advance: Advance) -> list[dict[str, Document]]:
    """Each cell's rows, by goal. Goals are scored a cohort at a time, so that few people are held at once."""
    setup, schedule = batch[0].setup, batch[0].schedule
    waiting = [(i, goal, scorer) for i, cell in enumerate(batch) for goal, scorer in cell.scorers(seed).items()]
    waiting.sort(key=lambda item: list(setup.scenario.goals).index(item[1]))
    rows: list[dict[str, Document]] = [{} for _ in batch]
    samples: dict[Any, Any] = {}
    for position, (i, goal, scorer) in enumerate(waiting):
        later = [need for _, _, each in waiting[position:] for need in each.needs(True)]
        missing = {need.cohort for need in scorer.needs(True)} - samples.keys()
        samples = {need.cohort: samples[need.cohort] for need in later if need.cohort in samples}
        samples |= gather(setup, schedule, [n for n in later if n.cohort in missing], seed, context.workers, advance)
        with under("goals", goal):
            score = scorer.score(samples).document()
        rows[i][goal] = {"trials": schedule.length, "direction": scorer.direction} | {
            k: score[k] for k in _KEPT if k in score
        }
    return rows


def run_sweep(setup: Setup, grouped: list[list[Cell]], context: Context) -> Document:
    """The table of all cells, and the cheapest studies."""
    sweep, seed = setup.scenario.sweep, seed_for(setup.scenario.seed, "report")
    assert sweep is not None
    amounts = [work(n for cell in batch for s in cell.scorers(0).values() for n in s.needs(True)) for batch in grouped]
    lengths = [batch[0].schedule.length for batch in grouped]
    scored: list[tuple[Cell, Document]] = []
    with context.progress.task("Sweeping", float(np.dot(amounts, lengths))) as advance:
        for number, (batch, amount, length) in enumerate(zip(grouped, amounts, lengths)):
            done: list[float] = []

            def step(fits: float, length: int = length, done: list[float] = done) -> None:
                done.append(fits)
                advance(fits * length)

            found = context.checkpoints.remember(f"sweep/{number}", partial(_score, batch, seed, context, step))
            advance((amount - sum(done)) * length)
            for cell, rows in zip(batch, found):
                for goal, row in rows.items():
                    scored.append(
                        (
                            cell,
                            {"design": cell.design, "goal": goal, "at": cell.values, **row, "cost": _cost(row, sweep)},
                        )
                    )
    for cell, row in scored:
        row["valid"] = _is_valid(cell, row)
        if sweep.target is not None:
            row["reaches_target"] = _reaches(cell, row, sweep.target)
    cheapest = _cheapest(scored, sweep, seed_for(seed, "confirm"), context) if sweep.target is not None else []
    return {"cells": [row for _, row in scored], "cheapest": cheapest}


def _cost(row: Document, sweep: Sweep) -> float:
    trials = row["trials"] * row.get("sessions", 1)
    each = sweep.cost.participant + sweep.cost.trial * trials if sweep.cost else trials
    return float(row["people"]["recruited"] * each)


def _goal(cell: Cell, row: Document) -> Document:
    return cell.setup.scenario.goals[row["goal"]].document()


def _is_valid(cell: Cell, row: Document) -> bool:
    return not validity.inflated_rates(row, _goal(cell, row))


def _merit(cell: Cell, row: Document) -> float:
    """The weakest case's value, turned so that higher is better."""
    value = validity.weakest_case(row, _goal(cell, row))["value"]
    return row["direction"] * value if row["direction"] else -abs(value)


def _reaches(cell: Cell, row: Document, target: float) -> bool:
    return _is_valid(cell, row) and _merit(cell, row) >= (target if row["direction"] > 0 else -target)


def _cheapest(scored: list[tuple[Cell, Document]], sweep: Sweep, seed: int, context: Context) -> list[Document]:
    """For each goal and set of assumptions. A cell can pass by luck, so it must pass again on new simulations."""
    assert sweep.target is not None
    cases: dict[str, list[tuple[Cell, Document]]] = {}
    for cell, row in scored:
        cases.setdefault(repr((row["goal"], [v for axis, v in cell.values.items() if not is_choice(axis)])), []).append(
            (cell, row)
        )
    answers = []
    with context.progress.task("Confirming the cheapest studies", len(cases)) as advance:
        for number, members in enumerate(cases.values()):
            first = members[0][1]
            assumed = {axis: value for axis, value in first["at"].items() if not is_choice(axis)}
            closest = max(members, key=lambda member: (member[1]["valid"], _merit(*member)))[1]
            answer: Document = {
                "goal": first["goal"],
                "assuming": assumed,
                "study": None,
                "closest": closest,
                "passed_over": [],
                "invalid": sum(not row["valid"] for _, row in members),
            }
            passing = sorted(
                (m for m in members if m[1]["reaches_target"]),
                key=lambda m: (m[1]["cost"], -_merit(*m)),
            )
            for attempt, (cell, row) in enumerate(passing):
                alone = replace(
                    cell, setup=cell.setup.changed(goals={row["goal"]: cell.setup.scenario.goals[row["goal"]]})
                )
                again = partial(_score, [alone], seed_for(seed, attempt), context, lambda fits: None)
                confirmed = row | context.checkpoints.remember(f"confirm/{number}/{attempt}", again)[0][row["goal"]]
                if _reaches(cell, confirmed, sweep.target):
                    designs = {cell.design: cell.setup.scenario.designs[cell.design]}
                    answer |= {"study": confirmed, "scenario": alone.setup.changed(designs=designs).scenario.document()}
                    break
                answer["passed_over"].append(confirmed)
            answers.append(answer)
            advance(1)
    return answers
