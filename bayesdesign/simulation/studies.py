"""Simulate whole studies, and analyse each as one."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from bayesdesign.designs.schedule import Schedule
from bayesdesign.engine.workers import Workers
from bayesdesign.goals.base.evaluator import Part, Studies
from bayesdesign.simulation.context import Advance
from bayesdesign.simulation.people import CohortSimulator
from bayesdesign.simulation.pipeline import job_size, spans
from bayesdesign.simulation.setup import StudySetup
from bayesdesign.spec.models import Analysis

FITS_PER_PERSON = 3  # what a person costs in a study that is analysed whole, for the progress bar


@dataclass(frozen=True)
class StudyPipeline:
    """Everything needed to simulate and analyse any of the studies. It can be sent to a worker."""

    parts: list[tuple[CohortSimulator, int]]
    analysis: Callable[[Sequence[Part]], Any]

    @classmethod
    def of(cls, setup: StudySetup, schedule: Schedule, studies: Studies, seed: int) -> "StudyPipeline":
        """The pipeline for some studies."""
        parts = [(CohortSimulator.of(setup, schedule, cohort, seed), size) for cohort, size in studies.sizes]
        return cls(parts, studies.analysis)

    def __call__(self, first: int, count: int) -> list[Any]:
        batches = [people.parts(first * size, count, size) for people, size in self.parts]
        return [self.analysis(parts) for parts in zip(*batches)]


def study_work(wanted: Iterable[Studies]) -> int:
    """About as many separate fits as these studies cost."""
    return FITS_PER_PERSON * sum(studies.people for studies in wanted)


def study_jobs(
    setup: StudySetup, schedule: Schedule, studies: Studies, seed: int, cores: int
) -> list[Callable[[], list[Any]]]:
    """Jobs that each analyse a few studies."""
    pipeline, each = StudyPipeline.of(setup, schedule, studies, seed), studies.people // studies.count
    most = job_size(Analysis(), studies.people, schedule.length, cores) // each
    return [partial(pipeline, *span) for span in spans(studies.count, most)]


def analyse_studies(
    setup: StudySetup, schedule: Schedule, wanted: Iterable[Studies], seed: int, workers: Workers, advance: Advance
) -> dict[Studies, list[Any]]:
    """What was found in every study."""
    found: dict[Studies, list[Any]] = {studies: [] for studies in wanted}
    workers = workers.for_python()
    for studies in found:
        for batch in workers.map(study_jobs(setup, schedule, studies, seed, workers.count())):
            found[studies] += batch
            advance(FITS_PER_PERSON * (studies.people // studies.count) * len(batch))
    return found
