"""One model's likelihood on the scale where its population is normal.

A person's *z values* are their free parameters on the link scale, less the fitting prior's median, over its spread.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from bayesdesign import jit
from bayesdesign.engine.compiled import Compiled, Derived, compile_model, first_trial
from bayesdesign.engine.equations import answered
from bayesdesign.engine.fields import Layout
from bayesdesign.engine.kernel import Kernel
from bayesdesign.engine.lanes import LANES, ROUGH_LANES
from bayesdesign.engine.llvm import Assignments, Loop, Switch
from bayesdesign.engine.native import call_kernel
from bayesdesign.engine.objective import objective
from bayesdesign.engine.symbols import Node, substitute
from bayesdesign.engine.traced import Traced, value_of
from bayesdesign.errors import InputError
from bayesdesign.inference.links import Link, ProbitLink
from bayesdesign.inference.point import Minima, Optimiser, optimiser
from bayesdesign.inference.population.sites import Sites
from bayesdesign.inference.population.small_matrices import concave, outer, times
from bayesdesign.model.model import Model
from bayesdesign.model.priors import Prior
from bayesdesign.model.trials import Array, Task

FARTHEST_START = 6.0  # the largest z value, since a mode on a bound has none
IMPOSSIBLE = -float(np.finfo(np.float32).max)  # a log-likelihood of minus infinity that arithmetic leaves finite


@dataclass(frozen=True)
class ZScale:
    """Turns one parameter into its z value and back."""

    link: Link
    centre: float
    width: float

    @classmethod
    def of(cls, prior: Prior, kind: type[Link] = ProbitLink) -> "ZScale":
        """The scale for a fitting prior."""
        link = kind.of(prior)
        return cls(link, float(link.forward(prior.quantile(0.5))), link.width(prior))

    def value(self, z: Any) -> Any:
        """The parameter."""
        return self.link.backward(self.centre + self.width * z)

    def z(self, value: Array, farthest: float) -> Array:
        """The z value, kept within ``farthest`` of 0."""
        with np.errstate(divide="ignore"):
            linked = self.link.forward(np.clip(value, self.link.lower, self.link.upper))
        return np.clip((linked - self.centre) / self.width, -farthest, farthest)


@dataclass(frozen=True, eq=False)
class Likelihood:
    """It holds text and arrays only, so it can be sent to a worker."""

    layout: Layout
    quantities: tuple[str, ...]  # all parameters, then what is derived from them
    scales: dict[str, ZScale]  # of the free parameters
    kernel: Kernel
    rough_kernel: Kernel  # up to twice as fast, and right to four digits
    mode: Optimiser
    log_prior_mass: float  # the constant that the objective of ``mode`` leaves out
    derive: Derived
    non_learner: "Likelihood | None" = None  # its free parameters are those of ours that a non-learner still has
    guesses: bool = False  # whether every option is equally likely, whatever the parameters

    @classmethod
    def of(cls, model: Model, task: Task, link: type[Link] = ProbitLink) -> "Likelihood":
        """The likelihood of a model on a task."""
        if not model.free:
            remedy = "Give a parameter a distribution under the model's fitting."
            raise InputError("a model without free parameters has no population to fit.", remedy)
        return _with_non_learner(compile_model(model, task), model.fitting, link)  # type: ignore[arg-type]  # a class is hashable

    def values(self, z: Array) -> Array:
        """Rows of z values as rows of all quantities."""
        with np.errstate(over="ignore"):
            return self.completed([scale.value(column) for scale, column in zip(self.scales.values(), z.T)])

    def completed(self, free: Sequence[Array]) -> Array:
        """A column for each free parameter, as rows of all quantities."""
        parameters = np.tile(self.mode.template, (len(free[0]), 1))
        for column, values in zip(self.mode.inputs, free):
            parameters[:, column] = values
        return self.derive(parameters)

    def z(self, free: Array) -> Array:
        """Rows of the free parameters as rows of z values."""
        z = np.empty_like(free)
        for j, scale in enumerate(self.scales.values()):
            z[:, j] = scale.z(free[:, j], FARTHEST_START)
        return np.nan_to_num(z)

    def first_sites(self, fields: Array, modes: Minima) -> tuple[Sites, Array]:
        """A rough site at each data set's posterior mode, and which data sets have a finite likelihood."""
        z = self.z(modes.parameters[:, self.mode.inputs])
        slopes = np.empty_like(z)
        for j, scale in enumerate(self.scales.values()):
            slopes[:, j] = (scale.value(z[:, j] + 1e-4) - scale.value(z[:, j] - 1e-4)) / 2e-4
        precision = concave(np.nan_to_num(modes.curvatures() * outer(slopes, slopes), posinf=0, neginf=0))
        natural, peak = times(precision, z), self.at(fields, z)
        return Sites(precision, natural, peak - (natural * z).sum(axis=1) / 2), np.isfinite(modes.value + peak)

    def at(self, fields: Array, z: Array) -> Array:
        """The log-likelihood, or minus infinity where there is none. ``z`` is (points x) data sets x z values."""
        points = np.ascontiguousarray(z if z.ndim == 3 else z[None])
        found = np.empty(points.shape[:2])
        _at_points(self.kernel.address, fields, points, found)
        return found.reshape(z.shape[:-1])

    def around(self, fields: Array, means: Array, roots: Array, nodes: Array) -> Array:
        """Data sets x nodes: the same at ``mean + root @ node``, with far less error than a sum over nodes has."""
        found = np.empty((len(fields), nodes.shape[1]))
        _at_nodes(self.rough_kernel.address, fields, np.ascontiguousarray(means), roots, nodes, found)
        return found


@lru_cache(maxsize=256)
def _with_non_learner(compiled: Compiled, fitting: tuple[Prior, ...], link: type[Link]) -> Likelihood:
    kept = compiled.non_learner.response_parameters
    fewer = [prior if name in kept else _at_median(prior) for name, prior in zip(compiled.names, fitting)]
    non_learner = _likelihood(compiled.non_learner, tuple(fewer), link)
    non_learner = replace(non_learner, guesses=_guesses(compiled.non_learner, fitting))
    return replace(_likelihood(compiled, fitting, link), non_learner=non_learner)


def _guesses(compiled: Compiled, fitting: tuple[Prior, ...]) -> bool:
    """A response may have preferences of its own. They are sought away from the priors' middle, where they are 0."""
    if not compiled.task.options or compiled.equations.response.memory:
        return False
    parameters = np.array([[prior.quantile(0.7) for prior in fitting]])
    chances = compiled.expected(parameters, first_trial(answered(compiled.structure, compiled.task)))
    return bool(np.allclose(chances, 1 / compiled.task.options))


def _at_median(prior: Prior) -> Prior:
    median = float(prior.quantile(0.5))
    return Prior(median, median)


def _likelihood(compiled: Compiled, fitting: tuple[Prior, ...], link: type[Link]) -> Likelihood:
    priors = dict(zip(compiled.names, fitting))
    scales = {name: ZScale.of(prior, link) for name, prior in priors.items() if not prior.fixed}
    loop = objective(compiled.equations, priors, list(scales), derivatives=False).loop(0)
    inputs = [Node("parameter", (j,)) for j in range(len(scales))]
    leaves = {node.digest: value_of(scale.value(Traced(node))) for node, scale in zip(inputs, scales.values())}

    def by_z(case: Assignments) -> Assignments:
        return dict(zip(case, substitute(case.values(), leaves)))

    steps = [Switch(step.selector, [by_z(case) for case in step.cases]) for step in loop.steps]
    loop = Loop(by_z(loop.initial), steps, results=substitute(loop.results, leaves))
    kernels = compiled.kernel(loop, LANES), compiled.kernel(replace(loop, rough=True), ROUGH_LANES)
    mode = optimiser(compiled, fitting, with_priors=True, quick=True)
    log_prior_mass = sum(priors[name].log_mass for name in scales)
    return Likelihood(compiled.layout, compiled.quantities, scales, *kernels, mode, log_prior_mass, compiled.derive)


@jit.compiled
def _at_points(kernel: int, fields: Array, points: Array, found: Array) -> float:
    count, _, size = points.shape
    z, result = np.zeros((size + 1, LANES)), np.empty(LANES)  # never empty, even without parameters
    for row in range(len(fields)):
        for first in range(0, count, LANES):
            lanes = min(LANES, count - first)
            for lane in range(lanes):
                for i in range(size):
                    z[i, lane] = points[first + lane, row, i]
            call_kernel(kernel, z.ctypes.data, fields[row].ctypes.data, fields.shape[2], result.ctypes.data, 0)
            for lane in range(lanes):
                found[first + lane, row] = -result[lane] if np.isfinite(result[lane]) else -np.inf
    return z[0, 0]  # keeps the array alive while the kernel holds its address


@jit.compiled
def _at_nodes(kernel: int, fields: Array, means: Array, roots: Array, nodes: Array, found: Array) -> float:
    size = means.shape[1]
    z, result = np.zeros((size, ROUGH_LANES)), np.empty(ROUGH_LANES)
    for row in range(len(means)):
        for first in range(0, nodes.shape[1], ROUGH_LANES):
            for i in range(size):
                z[i, :] = means[row, i]
                for j in range(size):
                    for lane in range(ROUGH_LANES):
                        z[i, lane] += roots[row, i, j] * nodes[j, first + lane]
            call_kernel(kernel, z.ctypes.data, fields[row].ctypes.data, fields.shape[2], result.ctypes.data, 0)
            for lane in range(ROUGH_LANES):
                found[row, first + lane] = -result[lane] if np.isfinite(result[lane]) else -np.inf
    return z[0, 0]
