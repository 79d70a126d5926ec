"""How long a plan or a fit will take, from timing a few people."""

import time
from collections.abc import Iterable
from dataclasses import replace

from bayesdesign.api.plan import Plan
from bayesdesign.designs.schedule import Schedule
from bayesdesign.fitting import comparison, recovery
from bayesdesign.fitting.challenge import CONTENDERS
from bayesdesign.fitting.dataset import Dataset
from bayesdesign.fitting.split_half import SPLITS
from bayesdesign.goals.base.detectable import further_studies
from bayesdesign.goals.base.evaluator import Evaluator, Need, Studies, studies_of
from bayesdesign.goals.base.plan_evaluator import PlanEvaluator
from bayesdesign.inference.estimators import fitter_for
from bayesdesign.model.draws import Draws
from bayesdesign.model.model import Model
from bayesdesign.simulation import challenge
from bayesdesign.simulation.pipeline import Pipeline, merge
from bayesdesign.simulation.setup import StudySetup
from bayesdesign.simulation.studies import StudyPipeline
from bayesdesign.spec.models import Analysis

# Rough costs in seconds, measured with the stock models, of what a few people cannot show.
START_UP = 3.0
SURROGATE_STEP, CHANGE = 0.01, 0.005
SAMPLER_COMPILE = 20.0
NUTS_STEP, NUTS_TRIAL = 2e-5, 1.5e-7  # per iteration and free parameter; the second is also per trial
SMC_PARTICLE = 8e-4
LOO_TRIAL = 2e-3
MODEL_START_UP = 0.5  # in a fit: to trace, check and load one model and its extensions
POPULATION_TRIAL = 2e-6  # per person and free parameter, in a population's fit
POPULATION_POINT_FITS = 3  # what that fit costs besides, in point fits of the same people
CHALLENGE_POPULATIONS = 6  # what a model's challenge costs, in fits of its population
CHALLENGED_STUDY = 15  # what one costs in a plan, in plain studies
TIMED_PEOPLE = 16


def sampling_seconds(analysis: Analysis, parameters: int, trials: int) -> float:
    """What sampling one person's posterior adds to a point fit."""
    if not analysis.uses_mcmc:
        return 0.0
    nuts = analysis.chains * (analysis.draws + analysis.tune) * parameters * (NUTS_STEP + NUTS_TRIAL * trials) / 3
    extra = {"smc": SMC_PARTICLE * analysis.chains * analysis.draws, "loo": LOO_TRIAL * trials}
    return 0.05 + nuts + extra.get(analysis.evidence, 0.0)


class _Clock:
    def __init__(self) -> None:
        self.per_trial: dict[tuple[object, ...], float] = {}

    def seconds(self, setup: StudySetup, schedule: Schedule, evaluators: list[Evaluator], quick: bool = False) -> float:
        """What the goals' results take on one core, or their surrogate objectives if ``quick``."""
        needs = [need for evaluator in evaluators for need in evaluator.needs(not quick)]
        approximated = studies_of(each for each in evaluators if each.is_approximate)
        whole = sum(
            self._whole(setup, schedule, each, each in approximated) for each in studies_of(evaluators, not quick)
        )
        return whole + self._separate(setup, schedule, needs, quick)

    def challenge_seconds(self, setup: StudySetup, schedule: Schedule, evaluators: list[Evaluator]) -> float:
        """What the challenge of some of their studies adds to the goals' final results."""
        if not challenge.is_wanted(setup):
            return 0.0
        testers = [each for each in evaluators if isinstance(each, PlanEvaluator) and each.challenged_tests]
        plain = sum(self._whole(setup, schedule, each, approximate=False) for each in studies_of(testers))
        return CHALLENGED_STUDY * plain / challenge.PLAIN_PER_CHALLENGED

    def _whole(self, setup: StudySetup, schedule: Schedule, studies: Studies, approximate: bool) -> float:
        key = (schedule.task, type(studies.analysis), studies.sizes[0][0].name, approximate)
        if key not in self.per_trial:
            pipeline = StudyPipeline.of(setup, schedule, studies, 0)
            pipeline(0, 1)
            start = time.perf_counter()
            pipeline(1, 1)
            self.per_trial[key] = (time.perf_counter() - start) * studies.count / studies.people / schedule.length
        return self.per_trial[key] * studies.people * schedule.length

    def _separate(self, setup: StudySetup, schedule: Schedule, needs: Iterable[Need], quick: bool) -> float:
        analysis, total = setup.scenario.analysis, 0.0
        pointwise = setup.changed(analysis=Analysis(method="map" if analysis.uses_mcmc else analysis.method))
        for need in merge(needs):
            alone = replace(need, fitting=replace(need.fitting, pooled=False))
            if (key := (schedule.task, need.fitted, alone.fitting, quick)) not in self.per_trial:
                pipeline, people = Pipeline.of(pointwise, schedule, alone, 0, quick), max(4000 // schedule.length, 2)
                pipeline(0, 1)
                times = [time.perf_counter()]
                for count in (1, people + 1):  # the difference leaves out what a job costs whatever its size
                    pipeline(0, count)
                    times.append(time.perf_counter())
                self.per_trial[key] = (
                    max(times[2] - 2 * times[1] + times[0], (times[2] - times[1]) / 3) / people / schedule.length
                )
            sampled = () if need.fitting.by_likelihood else need.fitted
            sampling = sum(sampling_seconds(analysis, len(setup.models[m].free), schedule.length) for m in sampled)
            total += need.people * (self.per_trial[key] * schedule.length + sampling)
        return total


def forecast(plan: Plan, workers: int) -> float:
    """Seconds of wall time, good to a factor of about two."""
    setup, scenario, clock = plan.setup, plan.setup.scenario, _Clock()
    reported, parallel, serial = list(plan.schedules.values()), 0.0, START_UP
    if searcher := plan.searcher:
        aim, typical = searcher.aim, searcher.typical
        reported += [typical] * (2 if aim.search.sequence else 1)
        effort = searcher.effort()
        one = list(aim.evaluators.values())
        parallel += effort.simulations / aim.search.simulations * clock.seconds(aim.setup, typical, one, quick=True)
        serial += SURROGATE_STEP * aim.search.iterations + CHANGE * effort.changes
    for schedule in reported:
        final = list(setup.evaluators(schedule.task, list(scenario.goals), scenario.simulations, 0).values())
        once = clock.seconds(setup, schedule, final) + clock.challenge_seconds(setup, schedule, final)
        hypotheses = [name for name, goal in scenario.goals.items() if goal.type == "hypothesis"]
        further = setup.evaluators(schedule.task, hypotheses, further_studies(scenario.simulations), 0, with_null=False)
        detecting = sum(clock.seconds(setup, schedule, [each]) for each in further.values())
        parallel, serial = parallel + once * (1 + len(scenario.robustness)) + detecting, serial + 1
    if solver := plan.solver:  # at the declared size, since the answer is not known yet
        schedule = setup.schedule(solver.study.setup.scenario.designs[solver.study.design])
        tried = setup.evaluators(schedule.task, solver.goals, scenario.simulations, 0, with_null=False)
        parallel += solver.effort * clock.seconds(setup, schedule, list(tried.values()), quick=True)
    for batch in plan.batches:
        wanted = [evaluator for cell in batch for evaluator in cell.evaluators(0).values()]
        parallel += clock.seconds(batch[0].setup, batch[0].schedule, wanted)
    if scenario.analysis.uses_mcmc:
        serial += SAMPLER_COMPILE * len(scenario.models)
    return serial + parallel / (1 if scenario.analysis.evidence == "smc" else workers)


def fitting_seconds(setup: StudySetup, dataset: Dataset, workers: int, select: bool) -> float:
    """Seconds of wall time for ``fit_dataset``, good to a factor of about two.

    It leaves out the second comparison of models, which is made only if they turn out to need extensions.
    """
    setup, (people, trials) = dataset.settled(setup), dataset.trials.type.shape
    alone = {name: _point_fit_seconds(model, dataset) for name, model in setup.models.items()}
    in_population = {
        name: POPULATION_POINT_FITS * alone[name] + POPULATION_TRIAL * trials * len(model.free)
        for name, model in setup.models.items()
    }
    parallel, serial = people * sum(alone.values()), people * sum(in_population.values())
    if select:
        compared = comparison.effort(setup, people)
        each = in_population if compared.hierarchical else alone
        parallel += compared.people * sum(each[name] for name in compared.models)
    if select and setup.scenario.analysis.check_fit:
        parallel += (recovery.PEOPLE + 2 * SPLITS * people) * sum(alone.values())
        serial += CHALLENGE_POPULATIONS * people * sum(sorted(in_population.values())[-CONTENDERS:])
    return MODEL_START_UP * len(alone) + serial + parallel / workers + _posterior_seconds(setup, dataset, workers)


def _point_fit_seconds(model: Model, dataset: Dataset) -> float:
    """For one person, from timing a few. The first call loads the kernels that the fit needs anyway."""
    fitter, trials = fitter_for(model, dataset.task, Analysis()), dataset.trials[:TIMED_PEOPLE]
    fields, times = fitter.layout.pack(trials), []
    for _ in range(2):
        start = time.perf_counter()
        fitter(trials, fields, Draws(0, 0, len(trials)))
        times.append(time.perf_counter() - start)
    return min(times) / len(trials)


def _posterior_seconds(setup: StudySetup, dataset: Dataset, workers: int) -> float:
    """What MCMC adds."""
    analysis, (people, trials) = setup.scenario.analysis, dataset.trials.type.shape
    each = sum(sampling_seconds(analysis, len(model.free), trials) for model in setup.models.values())
    compiling = SAMPLER_COMPILE * len(setup.models) * analysis.uses_mcmc
    if analysis.pools_by_mcmc:
        # Larger graphs compile slowly, and trajectories grow with the parameters.
        each, compiling = 3 * each, compiling + 10 * sum(len(model.free) for model in setup.models.values())
        workers = min(workers, analysis.chains)
    return compiling + people * each / (1 if analysis.evidence == "smc" else workers)
