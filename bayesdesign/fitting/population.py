"""The population that a hierarchical fit estimates, and that population as a sampling prior."""

from itertools import combinations
from typing import Any

import numpy as np
from scipy.special import ndtri

from bayesdesign.fitting.records import Convergence, Population, PopulationParameter
from bayesdesign.inference.fits import Fits
from bayesdesign.inference.links import Link
from bayesdesign.model.model import Model
from bayesdesign.model.trials import Array
from bayesdesign.scoring.estimates import Estimate
from bayesdesign.scoring.scorer import rounded
from bayesdesign.simulation.context import Document
from bayesdesign.spec.models import NEUTRAL

PLOTTED_DRAWS = 1000
_SCORES = ndtri((np.arange(400) + 0.5) / 400)


def _summary(draws: Array) -> Estimate:
    return Estimate(value=float(draws.mean()), interval=np.quantile(draws, [0.025, 0.975]).tolist())


def estimate(model: Model, trace: Any, separate: Fits) -> Population:
    """Posterior means with 95% credible intervals, beside the SD of the people's separate estimates."""
    from bayesdesign.inference.samplers import population_convergence

    names, posterior = list(model.free), trace.posterior
    parameters = {}
    draws = {}
    sampling: Document = {
        name: NEUTRAL if prior.neutral else prior.lower for name, prior in zip(model.names, model.fitting)
    }
    for j, (name, prior) in enumerate(model.free.items()):
        link, median = Link.of(prior), posterior[f"{name}_median"].values.ravel()
        mu, sigma = link.forward(median), posterior["spread"].values[..., j].ravel()
        with np.errstate(over="ignore"):
            people = link.backward(mu[:, None] + sigma[:, None] * _SCORES)
        parameters[name] = PopulationParameter(
            median=_summary(median),
            mean=_summary(people.mean(axis=1)),
            sd=_summary(people.std(axis=1)),
            sd_of_separate_fits=float(separate.estimates[separate.ok, model.names.index(name)].std()),
        )
        shown = slice(None, None, max(len(median) // PLOTTED_DRAWS, 1))
        draws[f"mean of {name}"] = rounded(people.mean(axis=1)[shown])
        draws[f"SD of {name}"] = rounded(people.std(axis=1)[shown])
        sampling[name] = link.population(float(mu.mean()), float(sigma.mean()))
    correlations: dict[str, dict[str, Estimate]] = {}
    pairs = list(combinations(range(len(names)), 2))
    for i, j in pairs:
        correlations.setdefault(names[i], {})[names[j]] = _summary(posterior["correlation"].values[..., i, j])
    rhat, ess = population_convergence(trace, names)
    declared = {a: {b: round(r.number, 3) for b, r in row.items()} for a, row in correlations.items()}
    return Population(
        parameters=parameters,
        samples=draws,
        correlations=correlations,
        diagnostics=Convergence(rhat=rhat, ess=ess, divergences=int(trace.sample_stats["diverging"].sum())),
        prior={"sampling": sampling, "correlations": declared},
    )
