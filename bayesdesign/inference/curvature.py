"""Standard errors of point estimates, from the curvature of the likelihood or posterior at its peak."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from bayesdesign.engine.compiled import Compiled, Derived
from bayesdesign.engine.kernel import Kernel
from bayesdesign.engine.objective import objective
from bayesdesign.model.priors import Prior
from bayesdesign.model.trials import Array

_RIDGE = 1e-12  # on a unit diagonal, so that a singular curvature has an inverse
_UNDETERMINED = 1e9  # a variance this many times what it would be with the other parameters known is the ridge's
_FLAT = 1e-6  # a curvature per squared spread of the prior, at which the standard error is 1,000 such spreads
_STEP = 1e-6


def prior_spreads(priors: Iterable[Prior]) -> Array:
    """Their interquartile ranges, which say what is small in each parameter's own unit."""
    return np.array([np.ptp(prior.quantile([0.25, 0.75])) for prior in priors])


def is_flat(curvature: Array, spreads: Array) -> Array:
    """People x parameters: whether a parameter makes no difference, whatever its unit."""
    return curvature * spreads**2 < _FLAT


@dataclass(frozen=True)
class StandardErrors:
    """Each error allows for all other free parameters, except those at a bound, which count as known."""

    kernel: Kernel
    free: list[int]
    spreads: Array  # of the free parameters' priors
    parameters: int
    derive: Derived

    def __call__(self, estimates: Array, at_bound: Array, fields: Array) -> Array:
        """People x quantities. It is NaN for what is fixed, at a bound or not determined by the data."""
        parameters, curvature = estimates[:, : self.parameters], self.curvature(estimates, fields)
        with np.errstate(all="ignore"):
            covariance, known = _inverse(curvature, ~at_bound[:, self.free], self.spreads)
            slopes = self._slopes(parameters)
            variance = ((slopes @ covariance) * slopes).sum(axis=2)
            exists = (variance > 0) & ~((slopes != 0) & ~known[:, None]).any(axis=2)
            return np.where(exists, np.sqrt(variance), np.nan).astype(np.float32)

    def curvature(self, values: Array, fields: Array) -> Array:
        """People x free parameters x free parameters, at each person's row of values."""
        size = len(self.free)
        rows, columns = np.tril_indices(size)
        triangle = self.kernel.run(values[:, self.free], fields)[0][:, 1 + size :]
        curvature = np.zeros((len(fields), size, size))
        curvature[:, rows, columns] = curvature[:, columns, rows] = triangle
        return curvature

    def _slopes(self, parameters: Array) -> Array:
        """People x quantities x free parameters of derivatives, which carry errors over to derived quantities."""
        here = self.derive(parameters)
        slopes = np.empty((*here.shape, len(self.free)))
        for k, j in enumerate(self.free):
            moved = parameters.copy()
            moved[:, j] += _STEP * np.maximum(abs(moved[:, j]), 1e-3 * self.spreads[k])
            slopes[:, :, k] = (self.derive(moved) - here) / (moved - parameters)[:, [j]]
        return slopes


def _inverse(curvature: Array, inside: Array, spreads: Array) -> tuple[Array, Array]:
    """Each person's covariance of the parameters that are inside their bounds, and which of them have a variance."""
    diagonal = np.diagonal(curvature, axis1=1, axis2=2)
    used = inside & ~is_flat(diagonal, spreads) & np.isfinite(diagonal)
    scale = np.where(used, diagonal**-0.5, 0)
    scales = scale[:, :, None] * scale[:, None, :]
    unit = np.nan_to_num(curvature * scales, posinf=0, neginf=0)
    every = np.arange(curvature.shape[1])
    unit[:, every, every] = 1 + _RIDGE
    inverse = np.linalg.inv(unit)
    inflation = inverse[:, every, every]
    return inverse * scales, used & (inflation > 0) & (inflation < _UNDETERMINED)


@lru_cache(maxsize=256)
def standard_errors(compiled: Compiled, fitting: tuple[Prior, ...], with_priors: bool) -> StandardErrors:
    """What finds the errors of a model's maximum-likelihood or MAP estimates."""
    priors = dict(zip(compiled.names, fitting))
    free = {name: prior for name, prior in priors.items() if not prior.fixed}
    target = objective(compiled.equations, priors, list(free), derivatives=True)
    if with_priors:
        target = target.with_priors(free)
    size = len(free)
    loop = target.loop(2)
    loop = replace(loop, results=loop.results[: 1 + size + size * (size + 1) // 2])
    columns = [compiled.names.index(name) for name in free]
    return StandardErrors(compiled.kernel(loop), columns, prior_spreads(free.values()), len(fitting), compiled.derive)
