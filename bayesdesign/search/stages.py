"""Search a design's free values with a Gaussian process, then race the most promising designs."""

import math
from functools import partial

import numpy as np

from bayesdesign.designs.design import Design
from bayesdesign.designs.space import Space
from bayesdesign.errors import InputError
from bayesdesign.model.draws import seed_for
from bayesdesign.model.trials import Array
from bayesdesign.search.aim import Aim, values_of
from bayesdesign.search.records import Step
from bayesdesign.simulation.context import Context

FINALISTS = 16
BROOD = 12
RACE_FACTOR = 2  # the race's first round has this many times the search's simulations


def finalist_count(iterations: int) -> int:
    """How many designs are raced."""
    return min(FINALISTS, max(iterations // 8, 2))


def search_stages(aim: Aim, space: Space, context: Context) -> tuple[Design, list[Step]]:
    """The winner, and the history of the designs tried.

    Every iteration has simulations of its own. A resumed search replays its stored scores, and so takes the same path.
    """
    from bayesdesign.search.optimiser import explore

    search, seed = aim.search, seed_for(aim.setup.scenario.seed, "search")
    points: list[Array] = []
    designs: list[Design] = []
    history: list[Step] = []
    warped: list[float] = []
    with context.progress.task("Searching", search.iterations) as advance:

        def try_design(point: Array) -> float:
            points.append(point)
            designs.append(design := space.design(point))
            look = partial(aim.look, design, search.simulations, seed_for(seed, len(history)), context)
            key = f"search/{len(history)}/{seed_for(0, design.model_dump_json()):x}"
            loss = aim.loss(glances := context.checkpoints.remember(key, look))
            history.append(Step(goals=values_of(glances), design=design.document()))
            advance(1)
            if math.isfinite(loss):
                warped.append(aim.warped(loss))
                return warped[-1]
            return max(warped, default=1.0)

        expected = explore(try_design, space.dimensions, search.iterations, seed)
    ranked = [i for i in np.argsort(expected, kind="stable") if history[i].goals]
    if not ranked:
        remedy = "Leave some trials scored, and raise search.simulations."
        raise InputError("nobody could be analysed on any design that was tried.", remedy, ["search"])
    first = {designs[i].model_dump_json(): i for i in reversed(ranked)}
    finalists = [i for i in ranked if i in first.values()][: finalist_count(search.iterations)]
    raced = aim.race(
        [designs[i] for i in finalists],
        RACE_FACTOR * search.simulations,
        seed_for(seed, "race"),
        context,
        "Racing finalists",
    )
    refined = _refine(aim, space, points[designs.index(raced)], seed_for(seed, "refine"), context)
    simulations = 8 * RACE_FACTOR * search.simulations
    return aim.race([raced, *refined], simulations, seed_for(seed, "final"), context, "Choosing the winner"), history


def generations(iterations: int) -> int:
    """How many steps the refinement takes."""
    return iterations // 12


def _refine(aim: Aim, space: Space, start: Array, seed: int, context: Context) -> list[Design]:
    """An evolution strategy near the best design. It returns its last centre, if it takes any step.

    Each generation's designs are mirrored pairs, scored on the same people, so that small differences show.
    """
    count = generations(aim.search.iterations) if space.dimensions else 0
    centre = start
    weights = np.log(BROOD / 3 + 0.5) - np.log(np.arange(1, BROOD // 3 + 1))
    with context.progress.task("Refining", count) as advance:
        for number in range(count):
            steps = np.random.default_rng(seed_for(seed, number)).standard_normal((BROOD // 2, len(centre)))
            brood = np.clip(centre + 0.16 * 0.4 ** (number / count) * np.vstack([steps, -steps]), 0, 1)
            losses = aim.losses(
                list(map(space.design, brood)), 2 * aim.search.simulations, seed_for(seed, number), context
            )
            centre = np.average(brood[np.argsort(losses, kind="stable")[: len(weights)]], axis=0, weights=weights)
            advance(1)
    return [space.design(centre)] if count else []
