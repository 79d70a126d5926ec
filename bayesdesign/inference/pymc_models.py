"""PyMC models with the declared fitting priors: for one person, and for a population."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.initial_point import make_initial_point_fn
from scipy import integrate, linalg

from bayesdesign.engine.kernel import Kernel
from bayesdesign.inference.links import Link
from bayesdesign.inference.pymc_op import LogLikelihood
from bayesdesign.model.priors import Prior
from bayesdesign.model.trials import Array

SHIFT_WIDTH = 2  # the prior SD of what a predictor adds to a mean, in widths of the fitting prior


def random_variable(name: str, prior: Prior) -> Any:
    """A prior as a variable of the current model."""
    arguments, bounds = dict(prior.arguments), {"lower": prior.lower, "upper": prior.upper}
    finite = {key: value for key, value in bounds.items() if np.isfinite(value)}
    if prior.family == "Uniform":
        return pm.Uniform(name, **bounds)
    if prior.family in ("Normal", "TruncatedNormal", "HalfNormal") and finite:
        return pm.TruncatedNormal(name, mu=arguments.get("mu", 0), sigma=arguments["sigma"], **finite)
    if prior.family == "LogitNormal":  # PyMC's has no lower and upper
        log_mass = np.log(integrate.quad(lambda x: np.exp(prior.log_density(x)), prior.lower, prior.upper)[0])
        return pm.CustomDist(
            name,
            logp=lambda x: pt.switch((x > prior.lower) & (x < prior.upper), prior.log_density(x) - log_mass, -np.inf),
            random=lambda rng, size: prior.quantile(rng.random(size)),
            support_point=lambda rv, size: pt.full_like(rv, prior.quantile(0.5)),
            default_transform=pm.distributions.transforms.Interval(prior.lower, prior.upper),
        )
    family = getattr(pm, "Normal" if prior.family == "TruncatedNormal" else prior.family)
    arguments = {key: value for key, value in arguments.items() if key not in bounds}
    if prior.mass == (0, 1):
        return family(name, **arguments)
    return pm.Truncated(name, family.dist(**arguments), **finite)


def _trials(fields: Array) -> Any:
    """The data variable. Feedback that was not shown is NaN, which pm.Data refuses as a first value."""
    data = pm.Data("trials", np.nan_to_num(fields))
    data.set_value(fields)
    return data


def person_model(kernel: Kernel, priors: Mapping[str, Prior], fields: Array) -> Any:
    """One person's posterior. The trials are the data variable ``trials``, and the likelihood is ``loglik``."""
    with pm.Model() as model:
        parameters = pt.stack([random_variable(name, prior) for name, prior in priors.items()])
        pm.Potential("loglik", LogLikelihood(kernel)(parameters[None], _trials(fields))[0][0])
    return model


def hierarchical_model(
    kernel: Kernel, priors: Mapping[str, Prior], fields: Array, people: Sequence[str], predictors: Array
) -> Any:
    """People's parameters are multivariate normal on the link scale, around means that depend on their predictors.

    Each parameter's population median has its declared fitting prior. Its spread is half-normal, as wide as that prior
    on the link scale, and the correlations are LKJ(2). ``centring`` moves each parameter between the non-centred (0)
    and centred (1) forms, which changes how easily the posterior is sampled and not what it is.

    ``predictors`` has a row for each person. The medians are those of the average row, and ``shift`` is what each
    predictor adds on the link scale. It exists only if people's rows differ.
    """
    names, links = list(priors), [Link.of(prior) for prior in priors.values()]
    with pm.Model(coords={"participant": list(people), "parameter": names, "other_parameter": names}) as model:
        medians = [random_variable(f"{name}_median", prior) for name, prior in priors.items()]
        widths = np.array([link.width(prior) for link, prior in zip(links, priors.values())])
        spread = pm.HalfNormal("spread", widths, dims="parameter")
        factor = _correlation_factor(len(names))
        pm.Deterministic("correlation", factor @ factor.T, dims=("parameter", "other_parameter"))
        mean, root = _linked(links, "forward", pt.stack(medians)), spread[:, None] * factor
        centred, axes = _centred(predictors)
        if axes.shape[1]:
            free_shift = pm.Normal("free_shift", 0, SHIFT_WIDTH * widths, shape=(axes.shape[1], len(names)))
            mean = mean + centred @ pm.Deterministic("shift", axes @ free_shift)
        c, diagonal = pm.Data("centring", np.full(len(names), 0.5), dims="parameter"), np.eye(len(names))
        own = (root * diagonal).sum(axis=1)
        partly = c[:, None] * root * (1 - diagonal) + own**c * diagonal
        offset = pm.MvNormal("offset", c * mean, chol=partly, dims=("participant", "parameter"))
        deviations = root @ pt.linalg.solve_triangular(partly, (offset - c * mean).T, lower=True, check_finite=False)
        parameters = _linked(links, "backward", mean + deviations.T)
        for j, name in enumerate(names):
            pm.Deterministic(name, parameters[:, j], dims="participant")
        pm.Potential("loglik", LogLikelihood(kernel)(parameters, _trials(fields))[0].sum())
    return model


def _centred(predictors: Array) -> tuple[Array, Array]:
    """The predictors less their average, and the directions in which they vary. No group is a reference."""
    centred = predictors - predictors.mean(axis=0)
    return centred, linalg.orth(centred.T, rcond=1e-9)


def chain_starts(
    model: Any, priors: Mapping[str, Prior], modes: Array, predictors: Array, centring: Array
) -> Callable[[int], Array]:
    """What gives a chain of the hierarchical model its start, on PyMC's own scale, from the chain's seed.

    Everyone starts at their own posterior mode, where their likelihood is finite, in a population that suits the modes.
    ``modes`` lie inside the priors' ranges, and are NaN for a person who has none.
    """
    links = [Link.of(prior) for prior in priors.values()]
    widths = np.array([link.width(prior) for link, prior in zip(links, priors.values())])
    linked = np.column_stack([link.forward(column) for link, column in zip(links, modes.T)])
    middle = np.nanmedian(linked, axis=0)
    linked = np.where(np.isfinite(linked), linked, middle)
    spread = np.clip(linked.std(axis=0), widths / 10, widths)
    medians = {f"{name}_median": link.backward(centre) for name, link, centre in zip(priors, links, middle)}
    point = make_initial_point_fn(model=model, overrides=medians, return_transformed=True)(0)
    centred, axes = _centred(predictors)

    def start(seed: int) -> Array:
        random = np.random.default_rng(seed)
        own_spread = spread * np.exp(random.uniform(-0.5, 0.5, len(spread)))
        free_shift = spread * random.uniform(-0.5, 0.5, (axes.shape[1], len(spread)))
        mean = middle + centred @ axes @ free_shift
        offset = centring * mean + own_spread ** (centring - 1) * (linked - mean)
        values = point | {"spread_log__": np.log(own_spread), "free_shift": free_shift, "offset": offset}
        return np.concatenate([np.ravel(values[variable.name]) for variable in model.value_vars])

    return start


def _linked(links: Sequence[Link], direction: str, x: Any) -> Any:
    """Apply each link along the last axis. The usual case is one operation, since every node costs compile time."""
    lower, upper = np.array([(link.lower, link.upper) for link in links]).T
    if np.isfinite(upper - lower).all():
        return getattr(Link(lower, upper), direction)(x)
    return pt.stack([getattr(link, direction)(x[..., j]) for j, link in enumerate(links)], axis=-1)


def _correlation_factor(size: int) -> Any:
    """The Cholesky factor of an LKJ(2) matrix, from its partial correlations (Lewandowski et al. 2009)."""
    rows, columns = np.tril_indices(size, -1)
    partial = pt.zeros((size, size))
    if size > 1:
        shapes = 2 + (size - 2 - columns) / 2
        placed = np.eye(size * size)[:, rows * size + columns]
        partial = (placed @ (2 * pm.Beta("partial_correlation", shapes, shapes) - 1)).reshape((size, size))
    return (partial + np.eye(size)) * pt.exp(0.5 * pt.log1p(-(partial**2)) @ np.triu(np.ones((size, size)), 1))
