"""What a fitted model says about each trial of the data."""

import warnings
from typing import Any

import numpy as np

from bayesdesign.analysis.design_matrix import DesignMatrix
from bayesdesign.engine.compiled import compile_model
from bayesdesign.fitting.dataset import Dataset
from bayesdesign.goals.base.evaluator import rounded
from bayesdesign.inference.fits import Fits
from bayesdesign.inference.posterior import Posterior
from bayesdesign.model.model import Model
from bayesdesign.model.table import by_step, data_columns
from bayesdesign.model.trials import Array
from bayesdesign.simulation.context import Document

REPLICATES = 200  # posterior predictive data sets, or fewer if they would pass STORED
STORED = 10_000_000  # the most numbers in one per-trial group of an ArviZ object
PLOTTED_TRIALS = 400  # longer sequences are averaged in bins


def per_trial(model: Model, dataset: Dataset, fits: Fits) -> dict[str, Any]:
    """Columns with a row per trial: the data, then the prediction, error and state before learning from it.

    With two steps, ``scored`` counts the choices, ``loglik`` is their sum, and the error is the second step's.
    """
    compiled, trials, task = compile_model(model, dataset.task), dataset.trials, dataset.task
    latents, steps = compiled.follow(fits.estimates, trials), task.steps
    observations = compiled.layout.observations(trials)
    loglik = np.where(observations, latents.loglik - dataset.log_units(model), 0)
    scored, loglik = (each.reshape(len(trials), -1, steps).sum(axis=2) for each in (observations, loglik))
    found = {"loglik": np.where(scored, loglik, np.nan), "prediction_error": latents.error[:, steps - 1 :: steps]}
    by_row = {"prediction": latents.predictions[0], "expected_response": latents.means[0]}
    if task.options:
        chosen, by_row = np.nan_to_num(trials.response).astype(int)[None], {}
        for name, values in (("prediction", latents.predictions), ("choice_probability", latents.means)):
            by_row[name] = np.where(trials.scored, np.take_along_axis(values, chosen, axis=0)[0], np.nan)
        by_row |= {f"probability[{k}]": latents.means[k] for k in range(task.options)}
    for name, values in by_row.items():
        found |= {column: values[:, i::steps] for i, column in enumerate(by_step(name, steps))}
    found |= {f"state.{name}": values[:, ::steps] for name, values in zip(compiled.equations.state, latents.state)}
    shown = trials.type[:, ::steps] >= 0
    columns = data_columns(task, trials, dataset.people, model.response.columns)
    columns = {"participant": columns["participant"], "trial": shown.cumsum(axis=1)[shown]} | columns
    estimated = {name: np.where(fits.ok[:, None], values, np.nan)[shown] for name, values in found.items()}
    return columns | {"scored": scored[shown]} | estimated


def replicates(model: Model, dataset: Dataset, posterior: Posterior, seed: int, count: int | None = None) -> Array:
    """Replicates x people x trials of responses, each drawn given the person's real history up to that trial.

    Their parameters are ``count`` evenly spaced draws from the posterior, and by default enough for a plot.
    """
    trials, fits = dataset.trials, posterior.fits
    pool = posterior.draws.reshape(len(trials), -1, len(fits.names))
    count = count or int(np.clip(STORED // 4 // trials.type.size, 4, REPLICATES))
    rows = np.moveaxis(pool[:, np.linspace(0, pool.shape[1] - 1, count).astype(int)], 1, 0)
    made = compile_model(model, dataset.task).replicate(rows, trials, seed)
    made[:, ~(trials.scored & fits.ok[:, None])] = np.nan
    return made


def predictive_check(model: Model, dataset: Dataset, posterior: Posterior, seed: int) -> Document:
    """For each trial type of a conditioning task: the mean response by trial, with the replicates' band."""
    trials, fits = dataset.trials, posterior.fits
    made, width = replicates(model, dataset, posterior, seed), -(-trials.type.shape[1] // PLOTTED_TRIALS)
    curves = {}
    for k, label in enumerate(dataset.task.labels):
        people, at = np.nonzero(trials.scored & fits.ok[:, None] & (trials.type == k))
        if not len(at):
            continue
        responses = np.vstack([trials.response[people, at], made[:, people, at]])
        _, bins, counts = np.unique(at // width, return_inverse=True, return_counts=True)
        observed, *replicated = (np.bincount(bins, row) / counts for row in responses)
        low, middle, high = np.quantile(replicated, [0.025, 0.5, 0.975], axis=0)
        columns = {"trial": np.bincount(bins, at + 1) / counts, "observed": observed}
        columns |= {"low": low, "middle": middle, "high": high}
        curves[label] = {key: rounded(column) for key, column in columns.items()}
    return {"curves": curves, "bin": width}


def arviz_object(model: Model, dataset: Dataset, posterior: Posterior, trace: Any, seed: int) -> Any:
    """The posterior by participant, with the scored trials as observations.

    If there is room, every draw has its log-likelihood and its replicate, which ArviZ's ``loo_pit`` pairs. Otherwise
    there are fewer replicates.
    """
    from bayesdesign.inference.samplers import to_arviz

    fits, trials, names = posterior.fits, dataset.trials, posterior.fits.estimated
    groups: dict[str, dict[str, Array]] = {
        "posterior": {name: np.moveaxis(posterior.draws[..., fits.names.index(name)], 0, -1) for name in names},
        "sample_stats": {"diverging": posterior.diverging.sum(axis=0) > 0},
        "observed_data": {"response": trials.response[trials.scored]},
        "constant_data": dict(zip(("participant_index", "trial_index"), np.nonzero(trials.scored))),
    }
    dims = {name: ["participant"] for name in names}
    dims |= {name: ["observation"] for name in ("response", *groups["constant_data"])}
    if posterior.energy is not None:  # independent people's Hamiltonians add up to that of their joint posterior
        groups["sample_stats"]["energy"] = posterior.energy.sum(axis=0)
    if trace is not None:
        shared = ["spread", "correlation", *(f"{name}_median" for name in fits.free)]
        if "shift" in trace.posterior:
            shared.append("shift")
            dims["shift"] = ["predictor", "parameter"]
        groups["posterior"] |= {name: trace.posterior[name].values for name in shared}
        groups["sample_stats"] = {name: trace.sample_stats[name].values for name in ("diverging", "energy")}
        dims |= {"spread": ["parameter"], "correlation": ["parameter", "other_parameter"]}
    shape = posterior.draws.shape[1:3]
    if np.prod(shape) * trials.scored.sum() <= STORED:
        compiled = compile_model(model, dataset.task)
        kernel, fields = compiled.pointwise, compiled.layout.pack(trials)
        rows = posterior.draws[..., : len(model.names)].reshape(len(trials), -1, len(model.names))
        each = [kernel.run(r, fields, np.full(len(r), i))[1][:, 0, trials.scored[i]] for i, r in enumerate(rows)]
        groups["log_likelihood"] = {"response": np.hstack(each).reshape(*shape, -1).astype(np.float32)}
        every = replicates(model, dataset, posterior, seed, int(np.prod(shape)))
        groups["posterior_predictive"] = {"response": every[:, trials.scored].reshape(*shape, -1)}
    else:
        some = replicates(model, dataset, posterior, seed)
        groups["posterior_predictive"] = {"response": some[None][:, :, trials.scored]}
    coords = {"participant": list(dataset.people), "parameter": list(fits.free), "other_parameter": list(fits.free)}
    if "shift" in dims:
        coords["predictor"] = DesignMatrix.of(dataset.study).names
    with warnings.catch_warnings(action="ignore"):  # of a failed fit's NaN
        return to_arviz({name: group for name, group in groups.items() if group}, coords=coords, dims=dims)
