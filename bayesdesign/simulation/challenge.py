"""What the challenge of a fit's claims costs in power, from the first of a plan's own simulated studies.

It is found only for the final results: searches, sweeps and ``solve`` aim at the planned test's power. A study with
looks is challenged at its full size, and one with a separate test gets no figure. A negative cost is a gain.
"""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Lock

import numpy as np

from bayesdesign.analysis import intervals
from bayesdesign.analysis.extensions import Extensions, extended, possible_extensions
from bayesdesign.analysis.hierarchical import HierarchicalAnalysis
from bayesdesign.designs.schedule import Schedule
from bayesdesign.engine.workers import Workers
from bayesdesign.goals.base.challenged import BeforeAndAfter, PlannedTests
from bayesdesign.goals.base.evaluator import studies_of
from bayesdesign.goals.base.plan_evaluator import PlanEvaluator
from bayesdesign.goals.base.results import ChallengeCost, GoalResult, PowerResult
from bayesdesign.inference.population.likelihood import Likelihood
from bayesdesign.model.trials import joined
from bayesdesign.simulation.context import Document, RunContext
from bayesdesign.simulation.people import CohortSimulator
from bayesdesign.simulation.setup import StudySetup

PLAIN_PER_CHALLENGED = 60  # a challenged study costs about 15 plain ones, so this adds a quarter to a run
FEWEST_SIMULATIONS = 1000  # with fewer, the interval can be 15 points to each side even if no decision changes


def is_wanted(setup: StudySetup) -> bool:
    """Whether a plan challenges some of its simulated studies."""
    return setup.scenario.analysis.check_fit and setup.scenario.simulations >= FEWEST_SIMULATIONS


def with_challenge(
    results: Mapping[str, GoalResult], key: str, setup: StudySetup, schedule: Schedule, seed: int, context: RunContext
) -> dict[str, GoalResult]:
    """The results of ``evaluate_design`` with that seed, with the challenge's cost for each hierarchical test."""

    def costs(tests: PlannedTests, testers: dict[str, PlanEvaluator]) -> Document:
        count, decided = sum(each.count for each in studies_of(testers.values())) // PLAIN_PER_CHALLENGED, []
        with context.progress.task("Challenging simulated studies", count) as advance:
            for study in challenged_studies(setup, schedule, tests, count, seed, context.workers):
                decided.append(study)
                advance(1)
        return {name: _cost(each, decided).document() for name, each in testers.items()}

    found = dict(results)
    for tests, testers in _testers(results, setup, schedule, seed).items():
        step = f"challenge/{key}/{next(iter(testers))}"
        for name, cost in context.checkpoints.remember(step, partial(costs, tests, testers)).items():
            found[name] = results[name].model_copy(update={"challenge_cost": ChallengeCost.model_validate(cost)})
    return found


def _testers(
    results: Mapping[str, GoalResult], setup: StudySetup, schedule: Schedule, seed: int
) -> dict[PlannedTests, dict[str, PlanEvaluator]]:
    """The evaluators of the goals that are challenged, by the study that they share."""
    scenario, found = setup.scenario, dict[PlannedTests, dict[str, PlanEvaluator]]()
    goals = [name for name, result in results.items() if isinstance(result, PowerResult)]
    if is_wanted(setup):
        for name, each in setup.evaluators(schedule.task, goals, scenario.simulations, seed).items():
            if isinstance(each, PlanEvaluator) and (tests := each.challenged_tests):
                found.setdefault(tests, {})[name] = each
    return found


def challenged_studies(
    setup: StudySetup, schedule: Schedule, tests: PlannedTests, count: int, seed: int, workers: Workers
) -> Iterator[BeforeAndAfter]:
    """The decisions in the first studies.

    Which models a study needs shows only as it goes, and workers cannot compile one. So a local thread leads each
    study through its challenge, and hands the workers its fits.
    """
    task, compiling = schedule.task, Lock()
    model, workers = setup.on(task).models[tests.plan.hypotheses[0].model], workers.for_python()
    cells = [(CohortSimulator.of(setup, schedule, cohort, seed), size) for cohort, size in tests.study.cells]

    def decided(number: int) -> BeforeAndAfter:
        parts = [people(number * size, size) for people, size in cells]
        data = tests.study.data(parts)
        fitted: dict[Extensions, HierarchicalAnalysis] = {}

        def refit(extensions: Extensions) -> HierarchicalAnalysis:
            if extensions not in fitted:
                with compiling:
                    likelihood = Likelihood.of(extended(model, extensions), task)
                fitted[extensions] = workers.submit(partial(HierarchicalAnalysis.of, likelihood, data)).result()
            return fitted[extensions]

        if not data.attended.any():
            return tests.without_data()
        with compiling:
            possible = possible_extensions(model, task, joined(list(data.sessions.values())))
        return tests.decided(parts, model, possible, refit)

    with ThreadPoolExecutor(workers.count()) as threads:
        yield from threads.map(decided, range(count))


def _cost(tester: PlanEvaluator, decided: list[BeforeAndAfter]) -> ChallengeCost:
    before = np.concatenate([tester.succeeds(each.before) for each in decided])
    after = np.concatenate([tester.succeeds(each.after) for each in decided])
    lost = intervals.paired_difference(before, after)
    return ChallengeCost(value=lost.value, interval=lost.interval, studies=len(decided))
