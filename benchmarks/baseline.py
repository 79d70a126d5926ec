"""What a researcher would write: a loop in plain NumPy under scipy.optimize.minimize."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import optimize

Bounds = list[tuple[float, float]]
RESPONSE: Bounds = [(-10, 10), (-10, 10), (-10, 10), (0.001, 10)]  # w0, intercept, slope, sd


def rw(p: Any, w: Any, x: Any, us: Any) -> Any:
    signal = np.empty(len(us))
    for t, cues in enumerate(x):
        signal[t] = cues @ w
        w = w + p[0] * (us[t] - signal[t]) * cues
    return signal


def krw(p: Any, w: Any, x: Any, us: Any) -> Any:
    prior, diffusion, noise = np.exp(p)
    signal, cov = np.empty(len(us)), prior * np.eye(len(w))
    for t, cues in enumerate(x):
        signal[t], cov = cues @ w, cov + diffusion * np.eye(len(w))
        gain = cov @ cues / (cues @ cov @ cues + noise)
        w, cov = w + gain * (us[t] - signal[t]), cov - np.outer(gain, cues @ cov)
    return signal


def rwph(p: Any, w: Any, x: Any, us: Any) -> Any:
    start, eta, kappa, mix = p
    signal, a = np.empty(len(us)), np.full(len(w), start)
    for t, cues in enumerate(x):
        signal[t], delta = cues @ (mix * w + (1 - mix) * a), us[t] - cues @ w
        w, a = w + kappa * a * delta * cues, np.where(cues, np.minimum(1, eta * abs(delta) + (1 - eta) * a), a)
    return signal


LEARNERS: dict[str, tuple[Callable[..., Any], Bounds]] = {
    "rw": (rw, [(0, 1)]),
    "krw": (krw, [(-30, 30)] * 3),
    "rwph_va": (rwph, [(0, 1)] * 4),
}


def fit_conditioning(name: str, x: Any, us: Any, response: Any, random: np.random.Generator) -> float:
    """The best log-likelihood from five random starts."""
    learner, own = LEARNERS[name]

    def cost(p: Any) -> float:
        w0, intercept, slope, sd = p[-4:]
        z = (response - intercept - slope * learner(p[:-4], np.full(x.shape[1], w0), x, us)) / sd
        return float(0.5 * z @ z + len(z) * np.log(sd * np.sqrt(2 * np.pi)))

    low, high = np.clip(own + RESPONSE, -2, 2).T
    with np.errstate(all="ignore"):
        return -min(optimize.minimize(cost, random.uniform(low, high), bounds=own + RESPONSE).fun for _ in range(5))


def softmax_participant(trials: int, random: np.random.Generator) -> Any:
    """Simulate one person on a reversal task, and fit them by Nelder-Mead from one random start."""
    stimuli, misleading = random.integers(2, size=trials), random.random(trials) > 0.9
    rewarded = (stimuli + np.arange(trials) * 26 // trials + misleading) % 2

    def follow(alpha: float, beta: float, choices: Any, simulate: bool) -> float:
        q, total = np.full((2, 2), 0.5), 0.0
        for t, stimulus in enumerate(stimuli):
            weights = np.exp(beta * q[stimulus])
            shares = weights / weights.sum()
            if simulate:
                choices[t] = random.random() < shares[1]
            total -= np.log(shares[choices[t]])
            q[stimulus, choices[t]] += alpha * ((choices[t] == rewarded[t]) - q[stimulus, choices[t]])
        return total

    choices = np.zeros(trials, int)
    follow(random.normal(0.55, 0.1), random.normal(1.5, 0.5), choices, True)
    start = random.uniform([0, 0], [1, 7])
    return optimize.minimize(
        lambda p: follow(p[0], p[1], choices, False), start, method="Nelder-Mead", bounds=[(0, 1), (0, 100)]
    ).x
