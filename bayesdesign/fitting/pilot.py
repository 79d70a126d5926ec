"""A pilot's populations, for everyone and for each group, each with the uncertainty that a plan draws from."""

import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from bayesdesign.errors import InputError
from bayesdesign.fitting.dataset import Dataset
from bayesdesign.fitting.pilot_draws import PilotDraws
from bayesdesign.fitting.pooling import FEWEST_PEOPLE
from bayesdesign.fitting.population import PopulationPosterior, summarise
from bayesdesign.fitting.records import SampledPopulation
from bayesdesign.inference.estimators import fitter_for
from bayesdesign.inference.links import Link
from bayesdesign.inference.population.fit import fit_population
from bayesdesign.inference.population.likelihood import Likelihood
from bayesdesign.inference.population.mixture import Predictors
from bayesdesign.inference.population.study import StudySites
from bayesdesign.model.draws import Draws, seed_for
from bayesdesign.model.scale import Scale
from bayesdesign.model.trials import Array
from bayesdesign.simulation.context import Document, Progress
from bayesdesign.simulation.scaling import undivided_models
from bayesdesign.simulation.setup import StudySetup
from bayesdesign.spec.models import Analysis
from bayesdesign.spec.pilots import CorrelationDraws, ParameterDraws, Pilot, PilotScale, ShareDraws

MOST_DRAWS, FEWEST_DRAWS = 400, 100  # in a declaration
MOST_NUMBERS = 12_000  # beyond which a model with many parameters gets fewer draws, so that its file loads quickly
LARGEST_SHARE = 0.999  # of non-learners, so that no draw is rounded to 1
TOWARDS_ZERO = 0.999  # keeps drawn correlations possible together once they are rounded


class Estimated(NamedTuple):
    """A population, and the same as a declaration's settings."""

    population: SampledPopulation
    settings: Document
    posterior: Any  # of everyone: PilotDraws, or PyMC's trace
    not_learning: dict[str, float]  # each person's probability of being a non-learner


def declared_groups(dataset: Dataset) -> list[str]:
    """The groups that get a population of their own."""
    if not dataset.groups or len(set(dataset.groups)) < 2:
        return []
    scored = np.flatnonzero(dataset.trials.scored.any(axis=1))
    sizes = Counter(dataset.groups[person] for person in scored)
    return [group for group, size in sizes.items() if size >= FEWEST_PEOPLE]


@dataclass(frozen=True)
class PilotFit:
    """One model on a pilot's data. ``source`` says in words where they came from."""

    setup: StudySetup
    name: str
    dataset: Dataset
    source: str
    progress: Progress

    def estimate(self, group: str | None = None, by_nuts: Callable[[Array], Any] | None = None) -> Estimated:
        """One group's population or everyone's.

        ``by_nuts`` gives PyMC's trace for the people whom a mask picks. Its model has no non-learners, so it gets those
        who more probably learn than not, and the share stays the Gibbs sampler's.
        """
        dataset, model = self.dataset, self.setup.models[self.name]
        members = np.flatnonzero([group is None or own == group for own in dataset.groups or dataset.people])
        trials, seed = dataset.trials[members], seed_for(self.setup.scenario.seed, "pilot", self.name, group or "")
        fitter = fitter_for(model, dataset.task, Analysis())
        separate = fitter(trials, fitter.layout.pack(trials), Draws(seed, 0, len(members)))
        likelihood = Likelihood.of(model, dataset.task, Link)
        study = StudySites.of(likelihood, [trials], separate.ok[None])
        if (fitted := fit_population(study, Predictors.one_group(len(members)))) is None:
            who = "the pilot" if group is None else f"the group {group!r}"
            problem = f"no population could be fitted to {who}, with {len(study.people)} people to analyse."
            raise InputError(problem, "Add people, or fix some parameters under fitting.", ("models", self.name))
        # A plan pairs two pilots' draws, so pilots of different data must not share their random numbers.
        own_seed = seed_for(seed, zlib.crc32(study.fields.tobytes()))
        name = self.name if group is None else f"{self.name} in the group {group}"
        posterior = PopulationPosterior.by_gibbs(fitted, self.setup.scenario.analysis, own_seed, self.progress, name)
        assert posterior.not_learning is not None and posterior.share is not None
        analysed, shares = members[study.people], posterior.share
        not_learning = {dataset.people[i]: float(chance) for i, chance in zip(analysed, posterior.not_learning)}
        stored = None
        if by_nuts:
            stored = by_nuts(self._learners(analysed[posterior.not_learning > 0.5]))
            of_learners = PopulationPosterior.of_trace(model, stored)
            worst = of_learners.diagnostics.with_worst_of(posterior.diagnostics)
            posterior = replace(of_learners, share=shares, diagnostics=worst)
        elif group is None:
            stored = PilotDraws.of(posterior, likelihood, separate.estimated, list(not_learning))
        population = summarise(model, posterior, separate.estimates[separate.ok])
        outcomes = Scale() if undivided_models({self.name: model}, dataset.task) else dataset.outcomes
        responses = dataset.responses
        parameters, correlations = _draws(population, posterior)
        pilot = Pilot(
            source=self.source,
            group=group,
            participants=int(separate.ok.sum()),
            scale=PilotScale(outcomes=(outcomes.zero, outcomes.one), responses=(responses.zero, responses.one)),
            warning=posterior.diagnostics.warning,
            parameters=parameters,
            correlations=correlations,
            non_learners=ShareDraws(
                estimate=population.prior["non_learners"],
                values=_written(np.minimum(shares[_kept(posterior)], LARGEST_SHARE), ".3f"),
            ),
        )
        return Estimated(population, population.prior | {"pilot": pilot.document()}, stored, not_learning)

    def _learners(self, non_learners: Array) -> Array:
        """A mask of everyone else."""
        learners = ~np.isin(np.arange(len(self.dataset.people)), non_learners)
        if learners.sum() < FEWEST_PEOPLE:
            problem = f"{len(non_learners)} of {len(learners)} people show no learning, which leaves too few for PyMC."
            raise InputError(problem, "Add people, or remove `method: pymc`.", ("models", self.name))
        return learners


def _kept(posterior: PopulationPosterior) -> Array:
    """The draws that a declaration holds."""
    total, size = posterior.mu.shape
    count = np.clip(MOST_NUMBERS // (size * (size + 3) // 2), FEWEST_DRAWS, MOST_DRAWS)
    return np.linspace(0, total - 1, min(count, total)).astype(int)


def _draws(
    population: SampledPopulation, posterior: PopulationPosterior
) -> tuple[dict[str, ParameterDraws], tuple[CorrelationDraws, ...]]:
    """Some of the posterior's draws, moved so that each mu and sigma has the mean of them all."""
    kept, parameters = _kept(posterior), {}
    for name, mu, sigma in zip(population.parameters, posterior.mu[kept].T, posterior.sigma[kept].T):
        prior = population.prior["sampling"][name]
        parameters[name] = ParameterDraws(
            estimate=(prior["mu"], prior["sigma"]),
            mu=_written(mu - mu.mean() + prior["mu"], ".5g"),
            sigma=_written(sigma / sigma.mean() * prior["sigma"], ".3g"),
        )
    correlations = tuple(
        CorrelationDraws(
            between=(first, second),
            estimate=population.prior["correlations"][first][second],
            values=_written(TOWARDS_ZERO * posterior.correlations[kept, i, j], ".4f"),
        )
        for (i, first), (j, second) in combinations(enumerate(population.parameters), 2)
    )
    return parameters, correlations


def _written(values: Array, form: str) -> tuple[float, ...]:
    return tuple(float(format(value, form)) for value in values)
