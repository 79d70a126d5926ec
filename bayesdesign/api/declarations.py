"""The declarations that a pilot writes: for each model, one for everyone and one for each group."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from bayesdesign.api.results.simulation import Simulation
from bayesdesign.files.disk import distinct_file_names
from bayesdesign.files.scenarios import Loaded
from bayesdesign.fitting.dataset import Dataset
from bayesdesign.fitting.people import Fitted, fit_dataset
from bayesdesign.fitting.pilot import PilotFit, declared_groups
from bayesdesign.fitting.pooling import FEWEST_PEOPLE
from bayesdesign.model.trials import Array
from bayesdesign.record import plain
from bayesdesign.simulation.context import Document, RunContext
from bayesdesign.words import listed

MOST_NAMED = 3  # files in a declaration's source


def source_of(sources: Sequence[Any]) -> str:
    """Where data came from, without the folders that lead there."""
    names = []
    for each in sources:
        if isinstance(each, str | PathLike):
            names.append(Path(each).absolute().name)
        else:
            names.append("simulated data" if isinstance(each, Simulation) else "a DataFrame")
    names = list(dict.fromkeys(names))
    return listed(names) if len(names) <= MOST_NAMED else f"{len(sources):,} files"


@dataclass(frozen=True)
class Declarations:
    """``files`` has a name for each model and group. The group None is everyone."""

    loaded: Loaded
    dataset: Dataset
    source: str
    files: dict[tuple[str, str | None], str]

    @classmethod
    def of(cls, loaded: Loaded, dataset: Dataset, source: str) -> "Declarations":
        """Those that a pilot of these data will write."""
        keys = [(model, group) for group in (None, *declared_groups(dataset)) for model in loaded.setup.models]
        stems = distinct_file_names([model if group is None else f"{model}_{group}" for model, group in keys])
        return cls(loaded, dataset, source, {key: f"{stem}_pilot.yaml" for key, stem in zip(keys, stems)})

    def added_to(self, fitted: Fitted, context: RunContext) -> Document:
        """The fit's findings, with the populations and their declarations. The fit gains any new posterior."""
        found, setup = fitted.document, self.dataset.settled(self.loaded.setup)
        for (model, group), file in self.files.items():
            with_nuts = group is None and setup.scenario.analysis.uses_mcmc
            by_nuts = partial(self._trace, model, fitted, context) if with_nuts else None
            estimated = PilotFit(setup, model, self.dataset, self.source, context.progress).estimate(group, by_nuts)
            population, settings, posterior, not_learning = estimated
            summary = found["models"][model]
            declaration = self._declaration(model, settings, summary["fitting"])
            declared = {"population": plain(population), "declaration": declaration}
            if group is None:
                summary |= declared
                fitted.posteriors[model] = posterior
                found["fits"] = [
                    fit.model_copy(update={"non_learner": not_learning.get(fit.participant)})
                    if fit.model == model
                    else fit
                    for fit in found["fits"]
                ]
                found.setdefault("declarations", {})[model] = file
            else:
                summary.setdefault("pilot_groups", {})[group] = declared | {"file": file}
        return found

    def _trace(self, model: str, fitted: Fitted, context: RunContext, learners: Array) -> Any:
        """PyMC's posterior for these people. The fit already has everyone's."""
        if not learners.all():
            setup = self.loaded.setup.changed(models={model: self.loaded.setup.scenario.models[model]})
            fitted = fit_dataset(setup, self.dataset.only(learners), context, select=False)
        return fitted.posteriors[model]

    def _declaration(self, model: str, settings: Document, fitting: Document) -> Document:
        entry, pilot = self.loaded.setup.scenario.models[model].document(), settings["pilot"]
        among = f" in the group {pilot['group']}" if "group" in pilot else ""
        words = {key: prior for key, prior in entry["fitting"].items() if isinstance(prior, str)}
        return {
            "description": f"{model}, as estimated from {pilot['participants']} pilot participants{among}",
            "learner": self.loaded.found[entry["use"]].source,
            **{key: entry[key] for key in ("response", "with", "vary") if key in entry},
            "sampling": settings["sampling"],
            "correlations": settings["correlations"],
            "non_learners": settings["non_learners"],
            "fitting": fitting | words,
            "pilot": pilot,
        }

    def notes(self) -> list[str]:
        """On whom the populations include, and on the groups that have none."""
        notes = []
        if self.loaded.setup.measurement.exclude:
            notes.append("A pilot keeps everyone, since a plan applies measurement.exclude to the population it gives.")
        groups = dict.fromkeys(self.dataset.groups or ())
        small = [group for group in groups if group not in declared_groups(self.dataset)]
        if len(groups) > 1 and small:
            why = f"a group needs {FEWEST_PEOPLE} people with data"
            notes.append(f"No population is written for {listed(small, 'or')}: {why}.")
        return notes
