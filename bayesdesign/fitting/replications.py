"""Simulated studies like the one that the data came from."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from bayesdesign.designs.schedule import Schedule
from bayesdesign.fitting.dataset import Dataset
from bayesdesign.fitting.replay import replayed
from bayesdesign.goals.base.evaluator import Need, Samples, Studies
from bayesdesign.model.draws import seed_for
from bayesdesign.model.trials import Array
from bayesdesign.simulation.context import RunContext
from bayesdesign.simulation.pipeline import gather, work
from bayesdesign.simulation.setup import StudySetup
from bayesdesign.simulation.studies import analyse_studies, study_work
from bayesdesign.spec.models import Analysis


def comparable(setup: StudySetup, names: Iterable[str]) -> bool:
    """Whether these models explain the same measures, without which their evidence cannot be compared."""
    responses = [setup.models[name].response for name in names]
    return len({(frozenset(response.columns), response.ends) for response in responses}) == 1


@dataclass(frozen=True)
class Replications:
    """They are on the data's design, with the plan's random numbers, or else on the people's own trials."""

    setup: StudySetup
    schedule: Schedule
    source: str  # which of the two, in words
    excluded: int  # the real people whom the lab's rule left out, if it is applied to simulated ones too
    seed: int
    context: RunContext

    @classmethod
    def of(cls, setup: StudySetup, dataset: Dataset, context: RunContext) -> "Replications":
        """A design is one session, so data with several are simulated on their own trials."""
        seed, excluded = seed_for(setup.scenario.seed, "report"), 0
        if (name := dataset.origin.name) and len(dataset.sessions) < 2:
            schedule, source = dataset.origin.designs[name], f"the design {name}"
            exclude = None  # unless the rule was applied, and any model's people have the measure that it reads
            if dataset.excluded and not dataset.excluded.problem and comparable(setup, setup.models):
                exclude, excluded = setup.measurement.exclude, len(dataset.excluded.people)
            measurement = setup.measurement.model_copy(update={"dropout": 0.0, "exclude": exclude})
        else:
            schedule, measurement = replayed(dataset.task, dataset.trials, seed)
            source = "these people's own trials"
        return cls(setup.changed(measurement=measurement), schedule, source, excluded, seed, context)

    def fitted_by(self, analysis: Analysis) -> "Replications":
        """The same people under another analysis."""
        return replace(self, setup=self.setup.changed(analysis=analysis))

    def people(self, needs: list[Need], label: str) -> Samples:
        """Simulate and fit people. The label names the work while it runs."""
        with self.context.progress.task(label, work(needs)) as advance:
            return gather(self.setup, self.schedule, needs, self.seed, self.context.workers, advance)

    def studies(self, wanted: Studies, label: str) -> Array:
        """Simulate whole studies, and stack what is found in them."""
        with self.context.progress.task(label, study_work([wanted])) as advance:
            found = analyse_studies(self.setup, self.schedule, [wanted], self.seed, self.context.workers, advance)
        return np.array(found[wanted])
