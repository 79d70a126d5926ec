"""Evaluate one design on some goals."""

from collections.abc import Collection
from enum import IntEnum

import numpy as np

from bayesdesign.analysis import intervals
from bayesdesign.designs.schedule import Schedule
from bayesdesign.errors import under
from bayesdesign.goals.base.detectable import detectable_effects
from bayesdesign.goals.base.evaluator import Evaluator, Samples, studies_of
from bayesdesign.goals.base.hypothesis_evaluator import HypothesisEvaluator
from bayesdesign.goals.base.results import GoalResult
from bayesdesign.goals.base.selection import StudySelectionEvaluator
from bayesdesign.record import plain
from bayesdesign.scenario.goals import read_result
from bayesdesign.simulation.context import RunContext
from bayesdesign.simulation.pipeline import gather, work
from bayesdesign.simulation.setup import StudySetup
from bayesdesign.simulation.studies import analyse_studies, study_work


class Detail(IntEnum):
    """How much is found of a test. Each level takes further simulations, and includes those before it."""

    POWER = 1
    ERROR_RATES = 2
    DETECTABLE_EFFECTS = 3


def simulated_samples(
    setup: StudySetup,
    schedule: Schedule,
    evaluators: Collection[Evaluator],
    seed: int,
    context: RunContext,
    label: str,
    full: bool = True,
) -> Samples:
    """What the evaluators need for their results if ``full``, and otherwise for their surrogate objectives."""
    needs = [need for evaluator in evaluators for need in evaluator.needs(full)]
    studies = studies_of(evaluators, full)
    with context.progress.task(label, work(needs) + study_work(studies)) as advance:
        samples = gather(setup, schedule, needs, seed, context.workers, advance)
        samples.studies = analyse_studies(setup, schedule, studies, seed, context.workers, advance)
    return samples


def evaluate_design(
    setup: StudySetup, schedule: Schedule, seed: int, context: RunContext, label: str, detail: Detail
) -> dict[str, GoalResult]:
    """Every goal's reported result, on the scenario's number of simulations."""
    goals, with_null = setup.scenario.goals, detail >= Detail.ERROR_RATES
    evaluators = setup.evaluators(schedule.task, list(goals), setup.scenario.simulations, seed, with_null=with_null)
    samples = simulated_samples(setup, schedule, evaluators.values(), seed, context, label)

    def simulate(evaluator: Evaluator) -> Samples:
        return simulated_samples(setup, schedule, [evaluator], seed, context, "Finding the detectable effects")

    results = {}
    for name, evaluator in evaluators.items():
        with under("goals", name):
            found = evaluator.result(samples)
            if isinstance(evaluator, HypothesisEvaluator) and detail == Detail.DETECTABLE_EFFECTS:
                found = found.model_copy(update={"detectable": detectable_effects(evaluator, samples, simulate)})
        results[name] = found.model_copy(update={"type": goals[name].type, "direction": evaluator.direction})
    return results | _with_selections_in_joint(results, evaluators, samples)


def _with_selections_in_joint(
    results: dict[str, GoalResult], evaluators: dict[str, Evaluator], samples: Samples
) -> dict[str, GoalResult]:
    """The results of a study's goals, if a model selection is among them. Its ``joint`` needs them all to succeed."""
    selections = {name: each for name, each in evaluators.items() if isinstance(each, StudySelectionEvaluator)}
    if not selections:
        return {}
    hypotheses = {name: each for name, each in evaluators.items() if isinstance(each, HypothesisEvaluator)}
    members = hypotheses | selections
    successes = [each.successes(samples) for each in members.values()]
    shared = min(map(len, successes))  # a selection under fitted populations is simulated in fewer studies
    joint = intervals.share(np.all([each[:shared] for each in successes], axis=0))
    return {name: results[name].model_copy(update={"joint": joint}) for name in members}


def remembered_results(
    key: str, setup: StudySetup, schedule: Schedule, seed: int, context: RunContext, label: str, detail: Detail
) -> dict[str, GoalResult]:
    """The same, kept under ``key`` in the run's checkpoints."""
    stored = context.checkpoints.remember(
        key, lambda: plain(evaluate_design(setup, schedule, seed, context, label, detail))
    )
    return {name: read_result(each) for name, each in stored.items()}
