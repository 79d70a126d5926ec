"""A hidden Markov model of what options pay, fitted by the Baum-Welch algorithm.

Arrays over trials are (states x) time x sequences. A sequence's hidden state gives each of its options a level, and
each level has its own chances of the kinds of outcome. On any trial the state may move, with a chance called the
hazard.
"""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from bayesdesign.model.trials import Array

ITERATIONS, TOLERANCE = 30, 2e-4  # the tolerance is in log-likelihood per outcome
PRIOR_COUNT = 0.5  # is added to each count, so that nothing becomes impossible
FIRST_HAZARD = 0.05


@dataclass(frozen=True)
class Observations:
    """``kind`` has a last axis over options, and is -1 for an outcome that was not seen.

    Trials with one ``setting`` share their chances. ``start`` numbers the sequences that begin alike.
    """

    kind: Array
    setting: Array  # -1 after a sequence's end
    start: Array


@dataclass(frozen=True)
class PayoffChain:
    """The first two fields are its structure, and the rest are fitted."""

    levels: Array  # states x options
    moves: Array  # states x states: where a state goes if it moves, which is symmetric
    hazard: Array  # by setting
    emission: Array  # settings x levels x kinds
    initial: Array  # starts x states

    @classmethod
    def untrained(cls, levels: Array, moves: Array, settings: int, kinds: int, starts: int) -> "PayoffChain":
        """A start for fitting, in which higher levels give higher outcomes."""
        tilt = np.exp(np.outer(np.linspace(-1, 1, levels.max() + 1), np.linspace(-1, 1, kinds)) * kinds / 2)
        emission = np.broadcast_to(_normalised(tilt), (settings, *tilt.shape))
        return cls(levels, moves, np.full(settings, FIRST_HAZARD), emission, _normalised(np.ones((starts, len(moves)))))

    def _cells(self, seen: Observations) -> Array:
        """Options x time x sequences: a number for each setting and kind. An unseen outcome is the first kind."""
        return np.maximum(seen.setting, 0) * (self.emission.shape[2] + 1) + 1 + np.moveaxis(seen.kind, 2, 0)

    def _likelihoods(self, cells: Array) -> Array:
        """Of each trial's outcomes, in each state."""
        by_cell = np.insert(self.emission, 0, 1.0, axis=2).transpose(1, 0, 2).reshape(self.emission.shape[1], -1)
        return reduce(np.multiply, (by_cell[levels].take(own, axis=1) for levels, own in zip(self.levels.T, cells)))

    def _hazards(self, seen: Observations) -> Array:
        """There is none after a sequence's end, whose setting is -1."""
        return np.append(self.hazard, 0)[seen.setting]

    def _moved(self, chances: Array, hazard: Array) -> Array:
        return chances + hazard * (self.moves @ chances - chances)

    def _filtered(self, seen: Observations, likelihood: Array) -> tuple[Array, Array]:
        """The forward pass: each state's chance given the outcomes so far, and each trial's likelihood."""
        filtered, total, hazard = np.empty_like(likelihood), np.empty(seen.setting.shape), self._hazards(seen)
        for t in range(len(total)):
            joint = likelihood[:, t] * (self._moved(filtered[:, t - 1], hazard[t]) if t else self.initial[seen.start].T)
            total[t] = joint.sum(axis=0)
            filtered[:, t] = joint / total[t]
        return filtered, total

    def loglik(self, seen: Observations) -> float:
        """Of all the outcomes that were seen."""
        return float(np.log(self._filtered(seen, self._likelihoods(self._cells(seen)))[1]).sum())

    def _improved(self, seen: Observations, cells: Array) -> tuple["PayoffChain", float]:
        """One step of expectation and maximisation, and the log-likelihood before it."""
        likelihood, hazard = self._likelihoods(cells), self._hazards(seen)
        smoothed, total = self._filtered(seen, likelihood)  # which the backward pass completes
        backward, moved = np.ones_like(smoothed[:, 0]), np.zeros_like(total)
        for t in range(len(total) - 1, 0, -1):
            ahead = backward * likelihood[:, t] / total[t]
            moved[t] = hazard[t] * (smoothed[:, t - 1] * (self.moves @ ahead)).sum(axis=0)
            backward = self._moved(ahead, hazard[t])
            smoothed[:, t - 1] *= backward
        settings, count, kinds = self.emission.shape
        later = seen.setting[1:].ravel() + 1
        moves, trials = (np.bincount(later, each, settings + 1)[1:] for each in (moved[1:].ravel(), None))
        counts, initial = np.zeros((count, settings * (kinds + 1))), np.full(self.initial.shape, PRIOR_COUNT)
        for levels, own in zip(self.levels.T, cells):
            for level, weights in zip(levels, smoothed):
                counts[level] += np.bincount(own.ravel(), weights.ravel(), counts.shape[1])
        emission = PRIOR_COUNT + counts.reshape(count, settings, -1).transpose(1, 0, 2)[..., 1:]
        np.add.at(initial, seen.start, smoothed[:, 0].T)
        improved = replace(
            self, hazard=moves / np.maximum(trials, 1), emission=_normalised(emission), initial=_normalised(initial)
        )
        return improved, float(np.log(total).sum())

    def fitted(self, seen: Observations) -> "PayoffChain":
        """Near the maximum of the likelihood."""
        model, before, cells, outcomes = self, -np.inf, self._cells(seen), np.count_nonzero(seen.kind >= 0)
        for _ in range(ITERATIONS):
            model, loglik = model._improved(seen, cells)
            if loglik - before < TOLERANCE * outcomes:
                break
            before = loglik
        return model

    def aic(self, seen: Observations) -> float:
        """A hazard of 0 counts as no parameter."""
        used = np.unique(seen.setting[seen.setting >= 0])
        parameters = self.emission[used, :, 1:].size + np.count_nonzero(self.hazard[used])
        parameters += self.initial[np.unique(seen.start), 1:].size
        return 2 * (parameters - self.loglik(seen))

    def sampled_levels(self, seen: Observations, random: np.random.Generator) -> Array:
        """Time x sequences x options: one draw from the posterior, by forward filtering and backward sampling."""
        filtered, hazard = self._filtered(seen, self._likelihoods(self._cells(seen)))[0], self._hazards(seen)
        states, uniform = np.empty(seen.setting.shape, np.int64), random.random(seen.setting.shape)
        identity = np.eye(len(self.moves))
        for t in reversed(range(len(states))):
            leads_on = self._moved(identity[:, states[t + 1]], hazard[t + 1]) if t + 1 < len(states) else 1
            cumulative = np.cumsum(filtered[:, t] * leads_on, axis=0)
            states[t] = (cumulative > uniform[t] * cumulative[-1]).argmax(axis=0)
        return self.levels[states]


def _normalised(counts: Array) -> Array:
    return counts / counts.sum(axis=-1, keepdims=True)
