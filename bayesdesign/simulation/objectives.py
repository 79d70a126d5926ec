"""Score a batch of designs roughly, for a search. All their jobs go to the workers as one stream."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, tee
from typing import Any, NamedTuple, TypeVar

from bayesdesign.designs.design import Design
from bayesdesign.engine.workers import Workers
from bayesdesign.errors import InputError
from bayesdesign.goals.base.evaluator import Evaluator, Studies, SurrogateObjective, studies_of
from bayesdesign.simulation.pipeline import Gathering
from bayesdesign.simulation.setup import StudySetup
from bayesdesign.simulation.studies import study_jobs

T = TypeVar("T")
Objectives = dict[str, SurrogateObjective]


class Request(NamedTuple):
    """A design, and the simulated people to try it on."""

    setup: StudySetup
    design: Design
    simulations: int
    seed: int
    approximate: frozenset[str] = frozenset()  # the goals that need only rank designs


@dataclass(frozen=True)
class _Order:
    """The work behind one request."""

    evaluators: dict[str, Evaluator]
    people: Gathering
    studies: dict[Studies, list[Callable[[], list[Any]]]]

    @classmethod
    def of(cls, request: Request, goals: list[str], cores: int) -> "_Order":
        setup, design, simulations, seed, approximate = request
        schedule = setup.schedule(design)
        evaluators = setup.evaluators(schedule.task, goals, simulations, seed, approximate=approximate)
        needs = [need for evaluator in evaluators.values() for need in evaluator.needs(False)]
        wanted = studies_of(evaluators.values(), full=False)
        studies = {each: study_jobs(setup, schedule, each, seed, cores) for each in wanted}
        return cls(evaluators, Gathering.of(setup, schedule, needs, seed, cores, quick=True), studies)

    @property
    def jobs(self) -> list[Callable[[], Any]]:
        return [*self.people.jobs, *(job for jobs in self.studies.values() for job in jobs)]

    def objectives(self, results: Iterator[Any]) -> Objectives:
        samples = self.people.collect(results, lambda amount: None)
        for studies, jobs in self.studies.items():
            samples.studies[studies] = [found for batch in islice(results, len(jobs)) for found in batch]
        return {name: evaluator.surrogate_objective(samples) for name, evaluator in self.evaluators.items()}


def _unless_refused(step: Callable[[], T]) -> T | None:
    """None if the design is at fault. A fault in the user's own code is raised."""
    try:
        return step()
    except InputError as error:
        if error.source:
            raise
        return None


def surrogate_objective(requests: Sequence[Request], goals: list[str], workers: Workers) -> Iterator[Objectives | None]:
    """What a search steers by, with the fitter's lesser effort. None stands for a design that cannot be scored.

    Later designs are prepared while the workers are busy with earlier ones.
    """
    cores = math.ceil(workers.count() / max(len(requests), 1))
    sent, awaited = tee(_unless_refused(partial(_Order.of, request, goals, cores)) for request in requests)
    stream = workers.map(partial(_unless_refused, job) for order in sent if order for job in order.jobs)
    for order in awaited:
        results = list(islice(stream, len(order.jobs))) if order else []
        if order is None or any(result is None for result in results):
            yield None
        else:
            yield _unless_refused(partial(order.objectives, iter(results)))
