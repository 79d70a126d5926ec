"""The rule that selects one model for a group, in a plan and in a fit alike."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import softmax

from bayesdesign.analysis.random_effects import random_effects
from bayesdesign.model.draws import Draws, seed_for
from bayesdesign.model.trials import Array

INCONCLUSIVE = "inconclusive"
Method = Literal["random_effects", "fixed_effects"]
# From a true model and a mask of the places that its people take, to their log evidence as people x models.
EvidenceOf = Callable[[str, Array], Array]
# From the true models' shares, to simulated studies' log evidence as studies x people x models.
EvidenceIn = Callable[[Mapping[str, float]], Array]


@dataclass(frozen=True)
class Selection:
    """What a rule makes of some studies."""

    probabilities: Array  # studies x models
    decisions: Array  # each study's index among the rule's outcomes
    included: Array  # studies x people: who has evidence for every model


@dataclass(frozen=True)
class SelectionRule:
    """A model wins if its probability is above the threshold. Otherwise the study is inconclusive.

    Under random effects that is its protected exceedance probability (Rigoux et al. 2014). Under fixed effects everyone
    follows one model, whose posterior from a flat prior is softmax(the sum of people's log evidence).
    """

    models: tuple[str, ...]
    method: Method = "random_effects"
    threshold: float = 0.95

    @property
    def outcomes(self) -> tuple[str, ...]:
        """What a study can conclude."""
        return (*self.models, INCONCLUSIVE)

    @property
    def equal_shares(self) -> dict[str, float]:
        """The population in which no model should win."""
        return dict.fromkeys(self.models, 1.0)

    def __call__(self, evidence: Array) -> Selection:
        """``evidence`` is studies x people x models of log evidence. A person with any NaN is left out."""
        included = np.isfinite(evidence.sum(axis=2))
        if self.method == "random_effects":
            probabilities = random_effects(evidence, included).protected
        else:
            probabilities = softmax(np.where(included[..., None], evidence, 0).sum(axis=1), axis=1)
        wins = probabilities.max(axis=1) > self.threshold
        return Selection(probabilities, np.where(wins, probabilities.argmax(axis=1), len(self.models)), included)

    def names_a_winner(self, evidence: Array) -> Array:
        """Whether it does so in each study. The result is empty if nobody is analysed."""
        found = self(evidence)
        return found.decisions < len(self.models) if found.included.any() else np.empty(0, bool)


@dataclass(frozen=True)
class SeparateEvidence:
    """Simulated studies' log evidence, where a person's does not depend on who else is in the study."""

    evidence_of: EvidenceOf
    studies: int
    people: int
    seed: int

    def __call__(self, shares: Mapping[str, float]) -> Array:
        true_model = draw_models(list(shares.values()), self.studies * self.people, self.seed)
        by_model = [self.evidence_of(name, true_model == k) for k, name in enumerate(shares) if k in true_model]
        evidence = np.empty((len(true_model), by_model[0].shape[1]))
        evidence[np.argsort(true_model, kind="stable")] = np.vstack(by_model)
        return evidence.reshape(self.studies, self.people, -1)


def regrouped(evidence: Array, studies: int, seed: int) -> Array:
    """So many studies from the people of fewer, who are shuffled into new studies as often as it takes.

    Nobody is in one study twice, so each study is distributed like one of new people. Both arrays are studies x
    people x models.
    """
    random, people = np.random.default_rng(seed_for(seed, "regrouped")), np.vstack(list(evidence))
    shuffled = [random.permutation(people).reshape(evidence.shape) for _ in range(math.ceil(studies / len(evidence)))]
    return np.vstack(shuffled)[:studies]


def draw_models(shares: list[float], people: int, seed: int, start: int = 0) -> Array:
    """The index of each person's true model, for the people from ``start`` on."""
    uniform = Draws(seed_for(seed, "population"), start, people).uniform("luck", 1)[:, 0]
    return np.searchsorted(np.cumsum(shares)[:-1], uniform * sum(shares), side="right")
