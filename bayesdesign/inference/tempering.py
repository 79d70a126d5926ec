"""Sequential Monte Carlo on normal scores, for the few posteriors that importance sampling cannot cover."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from bayesdesign.engine.integrand import WEIGHT
from bayesdesign.model.trials import Array

PARTICLES = 512
_KEPT = 0.6  # the effective share of particles after each rise in the likelihood's power
_MOVES = 12  # Metropolis steps after each rise
_STAGES = 100


class Particles(NamedTuple):
    """Equally weighted columns of scores, the kernel's results for them, and the log marginal likelihood."""

    scores: Array
    results: Array
    log_evidence: float


def temper(evaluate: Callable[[Array], Array], held: Array, size: int, random: np.random.Generator) -> Particles:
    """Carry particles from the prior to the posterior. The evidence is NaN if they do not get there."""
    scores = random.standard_normal((size, PARTICLES))
    scores[: len(held)] = held[:, None]
    results, left, log_evidence, step = evaluate(scores), 1.0, 0.0, 1.0
    for _ in range(_STAGES if np.isfinite(results[WEIGHT]).any() else 0):
        rise = _next_rise(results[WEIGHT], left)
        total = logsumexp(rise * results[WEIGHT])
        left, log_evidence = left - rise, log_evidence + total - np.log(PARTICLES)
        reached = np.cumsum(np.exp(rise * results[WEIGHT] - total))
        chosen = np.searchsorted(reached, reached[-1] * (np.arange(PARTICLES) + random.random()) / PARTICLES)
        scores, results = scores.take(chosen, axis=1), results.take(chosen, axis=1)
        for _ in range(_MOVES):
            step *= np.exp(_move(evaluate, scores, results, 1 - left, step, random) - 0.3)
        if left == 0:
            return Particles(scores, results, float(log_evidence))
    return Particles(scores, results, np.nan)


def _next_rise(logliks: Array, left: float) -> float:
    possible = logliks[np.isfinite(logliks)] - logliks.max()
    rise = left
    while (weights := np.exp(rise * possible)).sum() ** 2 < _KEPT * len(possible) * (weights * weights).sum():
        rise *= 0.7
    return rise


def _move(
    evaluate: Callable[[Array], Array],
    scores: Array,
    results: Array,
    power: float,
    step: float,
    random: np.random.Generator,
) -> float:
    """Step each particle along the difference of two others, which follows any shape. Returns the share that moved."""
    one, other = random.integers(PARTICLES, size=(2, PARTICLES))
    lengths = np.where(random.random(PARTICLES) < 0.1, 1.0, step * random.random(PARTICLES))  # 1 jumps between modes
    tried = scores + lengths * (scores.take(one, axis=1) - scores.take(other, axis=1))
    found = evaluate(tried)
    gain = power * (found[WEIGHT] - results[WEIGHT]) - (tried * tried - scores * scores).sum(axis=0) / 2
    accepted = gain > -random.standard_exponential(PARTICLES)
    np.copyto(scores, tried, where=accepted)
    np.copyto(results, found, where=accepted)
    return float(accepted.mean())
