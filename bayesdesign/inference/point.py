"""Point estimates: maximum likelihood inside the fitting priors' bounds, and MAP.

A fixed quasi-random set of starts is screened, and bounded Levenberg-Marquardt with exact derivatives runs from the
best start in each region. MAP also starts from the maximum-likelihood estimate, and so takes fewer regions.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bayesdesign.engine.compiled import Compiled, Derived
from bayesdesign.engine.fields import Layout
from bayesdesign.engine.kernel import Kernel
from bayesdesign.engine.lanes import LANES, ROUGH_LANES
from bayesdesign.engine.machine import processor
from bayesdesign.engine.native import minimise
from bayesdesign.engine.objective import objective
from bayesdesign.engine.paths import path_for
from bayesdesign.engine.paths.gaussian import SOLVED
from bayesdesign.engine.paths.general import General
from bayesdesign.engine.screening import screening
from bayesdesign.engine.starts import Starts, box, starts
from bayesdesign.engine.symbols import in_order
from bayesdesign.inference.curvature import StandardErrors, is_flat, prior_spreads, standard_errors
from bayesdesign.inference.fits import Fits, Flag, penalised
from bayesdesign.inference.posterior import Posterior
from bayesdesign.model.draws import Draws
from bayesdesign.model.priors import Prior
from bayesdesign.model.trials import RATING, Array, Trials

_AT_BOUND = 1e-6  # as a share of the range, or absolute if that is wider than 1


class Minima(NamedTuple):
    """Each person's lowest point. ``curvature`` is the lower triangle over the inputs, row by row."""

    parameters: Array
    value: Array
    curvature: Array
    converged: Array

    def curvatures(self) -> Array:
        """The whole matrices, with 0 for whatever is not finite."""
        size = math.isqrt(2 * self.curvature.shape[1])
        rows, columns = np.tril_indices(size)
        whole = np.zeros((len(self.value), size, size))
        whole[:, rows, columns] = whole[:, columns, rows] = np.where(np.isfinite(self.curvature), self.curvature, 0)
        return whole


@dataclass(frozen=True)
class Optimiser:
    """Minimises one objective. It holds text and arrays only, so it can be sent to a worker."""

    screen: Kernel
    descent: Kernel
    starts: Starts
    box: Array
    spreads: Array  # the interquartile range of each input's prior
    inputs: list[int]  # which parameters it searches over
    solved: list[int]  # which ones the kernel solves for
    template: Array  # all parameters, with the fixed ones in place

    def __call__(self, fields: Array, own_starts: Array | None = None) -> Minima:
        """``own_starts`` is one more start for each person."""
        people, size = len(fields), len(self.inputs)
        x, results = np.full((people, size), np.nan), np.full((people, self.descent.results), np.nan)
        own = np.empty((people, 0, size)) if own_starts is None else np.ascontiguousarray(own_starts[:, None])
        converged = minimise(self.screen.address, self.descent.address, fields, self.starts, own, self.box, x, results)
        parameters = np.tile(self.template, (people, 1))
        parameters[:, self.inputs] = x
        parameters[:, self.solved] = results[:, self.descent.results - len(self.solved) :]
        return Minima(parameters, results[:, 0], results[:, 1 + size : 1 + size + size * (size + 1) // 2], converged)

    def is_flat(self, found: Minima) -> Array:
        """For whom some input makes no difference, whatever its unit."""
        diagonal = np.cumsum(np.arange(1, len(self.inputs) + 1)) - 1
        return np.asarray(is_flat(found.curvature[:, diagonal], self.spreads).any(axis=1))


def effort(compiled: Compiled, inputs: Sequence[str], quick: bool) -> tuple[int, int]:
    """The regions that are searched, and the starts that are screened in each.

    Kinks in the update (abs, min, where) multiply the maxima. A design search takes half as many. With fewer still, it
    would favour designs on which a rival model's best fit is hard to find. For the simplest choice models, half as many
    starts would save a fifth of the time, but miss the maximum about three times as often on weak data.
    """
    updates = (value for update in compiled.equations.updates for value in update.values())
    kinked = any(node.op in ("fabs", "select") and node.varying for node in in_order(updates))
    is_regression = not (compiled.task.options or compiled.equations.response.fast_path)
    hard = len(inputs)  # how many can multiply the maxima
    if is_regression:  # a stock one has only one, even if censored, but its intercept, slope and sd must be searched
        hard = max(sum(name.removeprefix(f"{RATING}_") not in SOLVED for name in inputs), min(len(inputs), 3))
    if hard <= 2 and not kinked:
        return (4, 8) if compiled.task.options else (8, 32)
    if hard <= 3 or (hard == 4 and not kinked):
        regions = 32 if is_regression else 16
    elif hard <= 6:
        regions = 64
    else:
        regions = 128
    if compiled.structure.learner.few_maxima:
        regions = max(regions // 4, 16)
    regions //= 2 if quick else 1
    return regions, 16 if regions <= 16 else 8


@lru_cache(maxsize=256)
def optimiser(
    compiled: Compiled, fitting: tuple[Prior, ...], with_priors: bool, quick: bool = False, led: bool = False
) -> Optimiser:
    """The optimiser of a model's likelihood, or of its posterior.

    One that is ``led`` will be given a good start for each person, and so needs fewer of its own.
    """
    equations, priors = compiled.equations, dict(zip(compiled.names, fitting))
    path = path_for(equations)
    free = [name for name, prior in priors.items() if not prior.fixed]
    left_to_path = path.proposable(priors) if with_priors else path.solvable()
    spread = [name for name in free if name not in left_to_path]  # what the starts cover
    inputs = free if with_priors else spread
    target = objective(equations, priors, inputs, derivatives=True)
    if with_priors:
        target = target.with_priors(priors)
        priors = {name: p if p.flat else _inside(p, 1e-9) for name, p in priors.items()}  # many are 0 on a bound
    regions, per_region = effort(compiled, spread, quick)
    if led:
        regions = regions // 2 if regions >= 32 else max(regions // 4, 2)
    few_passes = compiled.task.options > 0 and regions <= 4
    screen = replace(screening(equations, priors, inputs, spread, with_priors), few_passes=few_passes)
    descent = replace(target.loop(2), few_passes=few_passes)
    # The general path's long formulas keep even a narrow processor busier with all the lanes at once.
    width = LANES if isinstance(path, General) or not inputs else processor().width
    return Optimiser(
        compiled.kernel(screen, ROUGH_LANES),
        Kernel.of(descent, compiled.layout.names, LANES, width),
        starts([priors[name] for name in spread], regions, per_region, by_prior=with_priors),
        box([priors[name] for name in inputs]),
        prior_spreads(priors[name] for name in inputs),
        [compiled.names.index(name) for name in inputs],
        [compiled.names.index(name) for name in target.totals.solved],
        np.array([prior.lower for prior in fitting]),
    )


def _inside(prior: Prior, margin: float) -> Prior:
    gap = margin * min(prior.upper - prior.lower, 1)
    return replace(prior, lower=prior.lower + gap, upper=prior.upper - gap)


@dataclass(frozen=True)
class PointFitter:
    """Fits one model to each person separately."""

    layout: Layout
    names: tuple[str, ...]
    fitting: tuple[Prior, ...]
    likelihood: Optimiser
    mode: Optimiser | None  # of the posterior, for MAP
    derive: Derived
    criterion: str
    errors: StandardErrors | None = None

    @classmethod
    def of(
        cls, compiled: Compiled, fitting: tuple[Prior, ...], use_priors: bool, criterion: str, quick: bool
    ) -> "PointFitter":
        """The fitter of a compiled model."""
        mode = optimiser(compiled, fitting, True, quick, led=True) if use_priors else None
        likelihood = optimiser(compiled, fitting, False, quick)
        return cls(compiled.layout, compiled.quantities, fitting, likelihood, mode, compiled.derive, criterion)

    def posterior(self, trials: Trials, fields: Array, draws: Draws) -> Posterior:
        """A point mass on each estimate."""
        return Posterior.point_mass(self(trials, fields, draws))

    def with_errors(self, compiled: Compiled) -> "PointFitter":
        """The same fitter, whose fits also have standard errors."""
        return replace(self, errors=standard_errors(compiled, self.fitting, self.mode is not None))

    def __call__(self, trials: Trials, fields: Array, draws: Draws) -> Fits:
        """Fit packed trials. No random numbers are used."""
        found = self.likelihood(fields)
        minimum, converged = found.value, found.converged
        scored = self.layout.observations(trials).sum(axis=1)
        failed = ~np.isfinite(minimum) | (scored == 0)
        if self.mode:
            lower, upper = self.mode.box[:2]
            margin = 1e-3 * np.minimum(upper - lower, 1)
            start = np.clip(found.parameters[:, self.mode.inputs], lower + margin, upper - margin)
            found = self.mode(fields, start)
            failed, converged = failed | ~np.isfinite(found.value), converged & found.converged
        parameters = found.parameters
        parameters[failed] = np.nan
        loglik = np.where(failed, np.nan, -minimum)
        free = tuple(name for name, prior in zip(self.names, self.fitting) if not prior.fixed)
        at_bound = np.zeros((len(fields), len(self.names)), bool)
        for j, prior in enumerate(self.fitting):
            inner = _inside(prior, _AT_BOUND)
            at_bound[:, j] = (not prior.fixed) & ((parameters[:, j] <= inner.lower) | (parameters[:, j] >= inner.upper))
        first = np.take_along_axis(trials.response, trials.scored.argmax(axis=1)[:, None], axis=1)
        constant = ~(trials.scored & (trials.response != first)).any(axis=1)
        flags = (
            (constant | (scored <= len(free))) * Flag.degenerate.value
            + (self.mode or self.likelihood).is_flat(found) * Flag.unidentified.value
            + at_bound.any(axis=1) * Flag.at_bound.value
            + ~converged * Flag.unconverged.value
        )
        flags = np.where(failed, Flag.failed.value, flags).astype(np.uint16)
        evidence = -penalised(loglik, len(free), scored, self.criterion) / 2
        estimates, derived = self.derive(parameters), self.names[len(self.fitting) :]
        fits = Fits(self.names, free, derived, estimates, at_bound, loglik, scored.astype(np.int32), evidence, flags)
        return replace(fits, errors=self.errors(estimates, at_bound, fields)) if self.errors else fits
