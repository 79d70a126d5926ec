"""Simulated studies whose people follow several models, and are compared under those models' fitted populations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bayesdesign.analysis.hierarchical_evidence import hierarchical_evidence
from bayesdesign.analysis.selection import draw_models
from bayesdesign.goals.base.evaluator import Cohort, Part, Studies
from bayesdesign.inference.population.likelihood import Likelihood
from bayesdesign.model.trials import Array, joined

Cells = Sequence[tuple[Cohort, int]]  # who is in one study if everyone follows one model


@dataclass(frozen=True)
class _Analysis:
    """A study is simulated under each true model, and each of its places is filled from one of them."""

    likelihoods: tuple[Likelihood, ...]
    shares: tuple[float, ...]
    seed: int

    def __call__(self, parts: Sequence[Part]) -> Array:
        trials, stayed = joined([part.trials for part in parts]), np.concatenate([part.stayed for part in parts])
        people, study = len(trials) // len(self.shares), parts[0].start // len(parts[0].stayed)
        chosen = draw_models(list(self.shares), people, self.seed, study * people) * people + np.arange(people)
        return hierarchical_evidence(self.likelihoods, trials[chosen], stayed[chosen]).of_learners


def mixed_studies(
    likelihoods: Sequence[Likelihood], cells: Mapping[str, Cells], shares: Mapping[str, float], count: int, seed: int
) -> Studies:
    """Each study gives its log evidence, as people x candidates. ``shares`` are the true models'."""
    sizes = tuple(cell for name in shares for cell in cells[name])
    return Studies(sizes, count, _Analysis(tuple(likelihoods), tuple(shares.values()), seed))
