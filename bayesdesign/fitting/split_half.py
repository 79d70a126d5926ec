"""The split-half reliability of real people's estimates.

Learning cannot be cut in two, so the learner sees every trial, and only the scoring is split. Each half is fitted to
each person alone: estimates that were shrunk together would agree for that reason. The halves' correlation is
averaged over several random splits, and corrected by the Spearman-Brown formula.
"""

import numpy as np

from bayesdesign.analysis import intervals
from bayesdesign.analysis.estimates import Estimate
from bayesdesign.fitting.dataset import Dataset
from bayesdesign.fitting.estimation import point_fits
from bayesdesign.fitting.records import ParameterReliability, SplitHalf
from bayesdesign.inference.fits import Fits, count_flags
from bayesdesign.model.draws import seed_for
from bayesdesign.model.trials import CONDITION, Array, Trials, joined
from bayesdesign.simulation.context import RunContext
from bayesdesign.simulation.setup import StudySetup

SPLITS = 5


def first_half(trials: Trials, random: np.random.Generator) -> Array:
    """People x trials: a random one of every two successive scored trials of the same kind and condition.

    Odd and even trials would not do, since a task can alternate between cues, outcomes or its two steps.
    """
    labels = np.broadcast_arrays(np.arange(len(trials))[:, None], trials.columns.get(CONDITION, 0), trials.type)
    people, conditions, kinds = (each[trials.observed] for each in labels)
    order = np.lexsort((kinds, conditions, people))  # stable, so each kind's trials stay in their order
    starts = np.diff(np.stack([people, conditions, kinds])[:, order], prepend=-1).any(axis=0)
    places = np.arange(len(order))
    is_second = (places - np.maximum.accumulate(places * starts)) % 2
    heads = random.integers(2, size=len(order))[places - is_second]  # one coin for each pair
    half = np.zeros(trials.type.shape, bool)
    half.flat[np.flatnonzero(trials.observed)[order]] = heads == is_second
    return half


def spearman_brown(r: Array) -> Array:
    """The reliability of the whole, 2r / (1 + r), from the correlation of its halves. It cannot be below 0."""
    r = np.maximum(r, 0)
    return 2 * r / (1 + r)


def split_half(setup: StudySetup, dataset: Dataset, context: RunContext) -> dict[str, SplitHalf]:
    """Each model's, over the same random splits."""
    analysis, people = setup.scenario.analysis.by_nearest_point(), len(dataset.people)
    random = np.random.default_rng(seed_for(setup.scenario.seed, "split half"))
    halves = [first_half(dataset.trials, random) for _ in range(SPLITS)]
    trials = joined([dataset.trials.scored_within(mask) for half in halves for mask in (half, ~half)])
    found = {}
    for name, model in setup.models.items():
        if not model.free:
            continue
        fits = point_fits(model, dataset.task, trials, analysis, context, f"Fitting {name} to halves of the trials")
        parameters = {each: _reliability(fits, each, people) for each in fits.estimated}
        found[name] = SplitHalf(
            splits=SPLITS, method=analysis.method, parameters=parameters, fits=count_flags([fits.flags])
        )
    return found


def _reliability(fits: Fits, parameter: str, people: int) -> ParameterReliability:
    """The mean over the splits of the correlation, and of its interval's ends."""
    column = fits.names.index(parameter)
    by_split = []
    for halves in fits.estimates[:, column].reshape(SPLITS, 2, people):
        r = intervals.correlation(*halves[:, np.isfinite(halves).all(axis=0)])
        if r.value is not None:
            by_split.append([r.value, r.low, r.high])
    correlation = reliability = Estimate(value=None, interval=None)
    if by_split:
        mean = np.mean(by_split, axis=0)
        correlation, reliability = (Estimate(value=r[0], interval=r[1:].tolist()) for r in (mean, spearman_brown(mean)))
    at_bound = intervals.share(fits.at_bound[fits.ok, column])
    return ParameterReliability(reliability=reliability, correlation=correlation, at_bound=at_bound)
