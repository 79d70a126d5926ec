"""Score one design on some goals."""

from collections.abc import Sequence

from bayesdesign.designs.schedule import Schedule
from bayesdesign.engine.workers import Workers
from bayesdesign.errors import under
from bayesdesign.scoring.scorer import Glance
from bayesdesign.simulation.context import Context, Document
from bayesdesign.simulation.pipeline import gather, work
from bayesdesign.simulation.setup import Setup


def score(setup: Setup, schedule: Schedule, seed: int, context: Context, label: str) -> dict[str, Document]:
    """Every goal's reported result, on the scenario's number of simulations."""
    goals = setup.scenario.goals
    scorers = setup.scorers(schedule.task, list(goals), setup.scenario.simulations, seed)
    needs = [need for scorer in scorers.values() for need in scorer.needs(True)]
    with context.progress.task(label, work(needs)) as advance:
        samples = gather(setup, schedule, needs, seed, context.workers, advance)
    scores = {}
    for name, scorer in scorers.items():
        with under("goals", name):
            scores[name] = (
                scorer.score(samples)
                .model_copy(update={"type": goals[name].type, "direction": scorer.direction})
                .document()
            )
    return scores


def glance(
    setup: Setup, schedule: Schedule, goals: Sequence[str], simulations: int, seed: int, workers: Workers
) -> dict[str, Glance]:
    """What a search steers by, with the fitter's lesser effort."""
    scorers = setup.scorers(schedule.task, list(goals), simulations, seed)
    needs = [need for scorer in scorers.values() for need in scorer.needs(False)]
    samples = gather(setup, schedule, needs, seed, workers, lambda amount: None, quick=True)
    return {name: scorer.glance(samples) for name, scorer in scorers.items()}
