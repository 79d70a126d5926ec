"""Apply a scenario's models and analysis to a data set."""

import math
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from bayesdesign.engine.programs import pack
from bayesdesign.fitting import comparison, population, predictions
from bayesdesign.fitting.dataset import Dataset
from bayesdesign.inference.analysis import fitter_for
from bayesdesign.inference.fits import Fits, Flag, count_flags
from bayesdesign.inference.posterior import DIAGNOSTICS, Posterior, PosteriorFitter
from bayesdesign.model.draws import Draws, seed_for
from bayesdesign.scoring.evidence import best_models
from bayesdesign.simulation.context import Context, Document
from bayesdesign.simulation.describe import settled
from bayesdesign.simulation.pipeline import job_size, spans
from bayesdesign.simulation.setup import Setup
from bayesdesign.spec.models import Analysis


@dataclass
class Fitted:
    """The plain results, each model's columns of per-trial values, and each model's ArviZ object."""

    document: Document
    trials: dict[str, dict[str, Any]] = field(default_factory=dict)
    posteriors: dict[str, Any] = field(default_factory=dict)


def fit_dataset(setup: Setup, dataset: Dataset, context: Context, select: bool = True) -> Fitted:
    """Fit every model to everyone. With ``select``, also compare the models for the group."""
    result = Fitted({"reading": dataset.reading, "options": dataset.task.options, "models": {}})
    result.document["scale"] = {
        "outcomes": [dataset.outcomes.zero, dataset.outcomes.one],
        "responses": [dataset.responses.zero, dataset.responses.one],
        "losses": dataset.task.losses,
        "stretch": dataset.stretch,
    }
    setup, fits, records = dataset.settled(setup), {}, []
    for name, model in setup.models.items():
        found, posterior, trace = _fit(setup, name, dataset, context)
        shift = found.scored * math.log(dataset.responses.width)  # from the rescaled responses to the file's
        fits[name] = replace(found, loglik=found.loglik - shift, log_evidence=found.log_evidence - shift)
        records.append(_records(name, fits[name], posterior, dataset))
        result.trials[name] = predictions.per_trial(model, dataset, found)
        result.document["models"][name] = summary = {"free": list(found.free), "fits": count_flags([found.flags])}
        summary |= settled(model)
        summary["derived"] = list(found.derived)
        replicates = predictions.replicates(model, dataset, found, posterior, seed_for(setup.scenario.seed, name))
        summary["_samples"] = {"predictive": predictions.predictive_check(dataset, found, replicates)}
        if posterior:
            result.posteriors[name] = predictions.arviz_object(model, dataset, posterior, trace, replicates)
        if trace is not None:
            mle = _fit(setup.changed(analysis=Analysis()), name, dataset, context)[0]
            summary["population"] = population.estimate(model, trace, mle)
    best = best_models(np.column_stack([each.log_evidence for each in fits.values()])).tolist()
    result.document["fits"] = [
        record | {"best": flag} for person, flags in zip(zip(*records), best) for record, flag in zip(person, flags)
    ]
    if select and len(fits) > 1 and len(dataset.people) > 1:
        result.document["selection"] = comparison.select_for_group(setup, dataset, fits, context)
    result.document["groups"] = comparison.compare_groups(setup, dataset, fits)
    return result


def _fit(setup: Setup, name: str, dataset: Dataset, context: Context) -> tuple[Fits, Posterior | None, Any]:
    analysis, trials, people = setup.scenario.analysis, dataset.trials, len(dataset.people)
    fitter, seed = fitter_for(setup.models[name], dataset.task, analysis), seed_for(setup.scenario.seed, "fit", name)
    fields = pack(trials, dataset.task.options)
    with context.progress.task(f"Fitting {name}", people) as advance:
        if isinstance(fitter, PosteriorFitter) and analysis.pooling == "hierarchical":
            posterior, trace = fitter.together(trials, fields, dataset.people, seed, context.workers.local)
            return posterior.fits, posterior, trace
        most = job_size(analysis, people, fields.shape[2], context.workers)
        job = fitter.separately if isinstance(fitter, PosteriorFitter) else fitter
        jobs = [partial(job, trials[i : i + n], fields[i : i + n], Draws(seed, i, n)) for i, n in spans(people, most)]
        parts: list[Any] = []
        for part in context.workers.map(jobs):
            parts.append(part)
            advance(people / len(jobs))
    if isinstance(fitter, PosteriorFitter):
        posterior = Posterior.join(parts)
        return posterior.fits, posterior, None
    return Fits.join(parts), None, None


def _records(model: str, fits: Fits, posterior: Posterior | None, dataset: Dataset) -> list[Document]:
    columns = {"loglik": fits.loglik, "bic": fits.criterion("bic"), "aic": fits.criterion("aic")}
    columns |= {"log_evidence": fits.log_evidence, "scored": fits.scored}
    records = []
    for i, person in enumerate(dataset.people):
        record: Document = {"participant": person, **({"group": dataset.groups[i]} if dataset.groups else {})}
        record |= {"model": model, **{key: column[i].item() for key, column in columns.items()}}
        record["parameters"] = dict(zip(fits.names, fits.estimates[i].tolist()))
        record["flags"] = [flag.name for flag in Flag(int(fits.flags[i]))]
        record["at_bound"] = [name for name, flag in zip(fits.names, fits.at_bound[i]) if flag]
        if posterior and fits.ok[i]:
            record["diagnostics"] = diagnostics = dict(zip(DIAGNOSTICS, posterior.diagnostics[i].tolist()))
            record["posterior"] = {
                name: {
                    "sd": float(draws.std()),
                    "interval": np.quantile(draws, [0.025, 0.975]).tolist(),
                    "monte_carlo_error": float(draws.std()) / math.sqrt(max(diagnostics["ess"], 1)),
                }
                for name, draws in zip(fits.names, np.moveaxis(posterior.draws[i], -1, 0))
                if np.ptp(draws) > 0
            }
        records.append(record)
    return records
