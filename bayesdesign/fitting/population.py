"""The population that a hierarchical fit estimates, and that population as a sampling prior."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from scipy.special import ndtri

from bayesdesign.analysis.estimates import Estimate
from bayesdesign.fitting.records import Convergence, PopulationParameter, SampledPopulation
from bayesdesign.goals.base.evaluator import rounded
from bayesdesign.inference.fits import Fits
from bayesdesign.inference.links import Link
from bayesdesign.inference.population.fit import PopulationFit
from bayesdesign.inference.population.gibbs import Chains
from bayesdesign.model.model import Model
from bayesdesign.model.trials import Array
from bayesdesign.simulation.context import Document, Progress
from bayesdesign.spec.models import Analysis

PLOTTED_DRAWS = 1000
WARM_UP = 200  # sweeps, which is many for chains that start near the fit
MOST_THINNING = 128  # sweeps for each draw that is kept
_SCORES = ndtri((np.arange(400) + 0.5) / 400)


@dataclass(frozen=True)
class PopulationPosterior:
    """Draws x free parameters of the learners' normal population, on the link scale."""

    mu: Array
    sigma: Array
    correlations: Array  # draws x parameters x parameters
    diagnostics: Convergence
    people: Array | None = None  # the Gibbs sampler's chains x draws x people x z values
    share: Array | None = None  # its draws of the share of non-learners
    not_learning: Array | None = None  # and each person's probability of being one

    @classmethod
    def of_trace(cls, model: Model, trace: Any) -> "PopulationPosterior":
        """From PyMC's hierarchical fit."""
        from bayesdesign.inference.samplers import population_convergence

        posterior, size = trace.posterior, len(model.free)
        mu = [Link.of(prior).forward(posterior[f"{name}_median"].values.ravel()) for name, prior in model.free.items()]
        rhat, ess = population_convergence(trace, list(model.free))
        return cls(
            np.column_stack(mu),
            posterior["spread"].values.reshape(-1, size),
            posterior["correlation"].values.reshape(-1, size, size),
            Convergence(rhat=rhat, ess=ess, divergences=int(trace.sample_stats["diverging"].sum())),
        )

    @classmethod
    def by_gibbs(
        cls, fitted: PopulationFit, analysis: Analysis, seed: int, progress: Progress, name: str
    ) -> "PopulationPosterior":
        """From the fast fit of one group. The chains double in length until they have converged.

        That length cannot be forecast, so each doubling shows its own progress, under the population's ``name``.
        """
        from bayesdesign.inference.convergence import convergence

        chains, size, thinning = Chains(fitted, analysis.chains, seed), fitted.study.size, 1
        chains.run(1, WARM_UP)
        with progress.task(f"Sampling {name}", analysis.draws) as advance:
            draws = chains.run(analysis.draws, thinning, advance)
        while True:
            rhat, ess = convergence(draws.of_population())
            diagnostics = Convergence(rhat=rhat, ess=ess)
            if diagnostics.warning is None or thinning >= MOST_THINNING:
                break
            with progress.task(f"Sampling {name} for longer, to converge", analysis.draws) as advance:
                draws = draws.followed_by(chains.run(analysis.draws, thinning, advance))
            thinning *= 2
        centres, widths = np.array([(each.centre, each.width) for each in fitted.study.likelihood.scales.values()]).T
        return cls(
            mu=centres + widths * draws.means.reshape(-1, size),
            sigma=widths * draws.sds.reshape(-1, size),
            correlations=draws.correlations.reshape(-1, size, size),
            diagnostics=diagnostics,
            people=draws.people,
            share=draws.share.ravel(),
            not_learning=draws.not_learning.mean(axis=(0, 1)),
        )


def _summary(draws: Array) -> Estimate:
    return Estimate(value=float(draws.mean()), interval=np.quantile(draws, [0.025, 0.975]).tolist())


def estimate(model: Model, trace: Any, separate: Fits) -> SampledPopulation:
    """The summary of PyMC's hierarchical fit."""
    return summarise(model, PopulationPosterior.of_trace(model, trace), separate.estimates[separate.ok])


def summarise(model: Model, posterior: PopulationPosterior, separate: Array) -> SampledPopulation:
    """Posterior means with 95% credible intervals, beside the SD of the people's separate estimates."""
    parameters = {}
    draws = {}
    sampling: Document = {name: prior.word or prior.lower for name, prior in zip(model.names, model.fitting)}
    for (name, prior), mu, sigma in zip(model.free.items(), posterior.mu.T, posterior.sigma.T):
        link = Link.of(prior)
        with np.errstate(over="ignore"):
            people = link.backward(mu[:, None] + sigma[:, None] * _SCORES)
        parameters[name] = PopulationParameter(
            median=_summary(link.backward(mu)),
            mean=_summary(people.mean(axis=1)),
            sd=_summary(people.std(axis=1)),
            sd_of_separate_fits=float(separate[:, model.names.index(name)].std()),
        )
        shown = slice(None, None, max(len(mu) // PLOTTED_DRAWS, 1))
        draws[f"mean of {name}"] = rounded(people.mean(axis=1)[shown])
        draws[f"SD of {name}"] = rounded(people.std(axis=1)[shown])
        sampling[name] = link.population(float(mu.mean()), float(sigma.mean()))
    correlations: dict[str, dict[str, Estimate]] = {}
    for (i, first), (j, second) in combinations(enumerate(model.free), 2):
        correlations.setdefault(first, {})[second] = _summary(posterior.correlations[:, i, j])
    declared = {a: {b: round(r.number, 3) for b, r in row.items()} for a, row in correlations.items()}
    settings: Document = {"sampling": sampling, "correlations": declared}
    share = None if posterior.share is None else _summary(posterior.share)
    return SampledPopulation(
        people=len(separate),
        parameters=parameters,
        samples=draws,
        correlations=correlations,
        diagnostics=posterior.diagnostics,
        non_learners=share,
        prior=settings | ({"non_learners": float(f"{share.number:.3g}")} if share else {}),
    )
