"""Choice by the delta rule and by choice kernels."""

from collections import defaultdict

import numpy as np
from scipy.special import softmax


def forget(p, q, trial, start):
    """Every value decays, but for those of the options whose outcome was just seen."""
    for stimulus, values in q.items():
        for option in range(len(values)):
            if stimulus != trial.stimulus or option not in trial.seen:
                values[option] += p.get("forgetting", 0) * (start - values[option])


def rw_softmax(p, trials):
    """With two rates, stickiness, a kernel, a preference or forgetting if their parameters are there."""
    options, last = len(trials[0].offered), None
    q, kernel = defaultdict(lambda: np.full(options, p.get("q0", 0.5))), defaultdict(lambda: np.zeros(options))
    for trial in trials:
        values, habits = q[trial.stimulus], kernel[trial.stimulus]
        logits = p["beta"] * values * trial.magnitudes + p.get("beta_kernel", 0) * habits
        logits[:2] += p.get("preference", 0), p.get("preference_1", 0)
        if last is not None:
            logits[last] += p.get("stickiness", 0)
        yield softmax(logits)
        for option, outcome in trial.seen.items():
            delta = outcome - values[option]
            values[option] += p.get("alpha_pos" if delta > 0 else "alpha_neg", p.get("alpha", 0)) * delta
        if trial.seen:
            last = trial.response
            forget(p, q, trial, p.get("q0", 0.5))
            for option in np.flatnonzero(trial.offered):
                habits[option] += p.get("alpha_kernel", 0) * ((option == last) - habits[option])


rw_softmax_dual = rw_softmax_sticky = dual_sticky = choice_kernel = rw_choice_kernel = rw_diffusion = rw_softmax


def rw_counterfactual(p, trials):
    q = defaultdict(lambda: np.full(len(trials[0].offered), p["q0"]))
    for trial in trials:
        values = q[trial.stimulus]
        yield softmax(p["beta"] * values * trial.magnitudes)
        if trial.seen:
            opposite = 2 * p["midpoint"] - trial.seen[trial.response]
            for option, outcome in (dict.fromkeys(np.flatnonzero(trial.offered), opposite) | trial.seen).items():
                rate = p["alpha"] if option == trial.response else p["alpha_unchosen"]
                values[option] += rate * (outcome - values[option])


def go_no_go(p, trials):
    q, v = defaultdict(lambda: np.zeros(2)), defaultdict(float)
    for trial in trials:
        s = trial.stimulus
        yield softmax([p["beta"] * q[s][0], p["beta"] * (q[s][1] + p["pavlovian"] * v[s]) + p["go_bias"]])
        for action, outcome in trial.seen.items():
            q[s][action] += p["alpha"] * (outcome - q[s][action])
        if trial.seen:
            v[s] += p["alpha"] * (trial.outcome - v[s])
            forget(p, q, trial, 0)
            for other in v.keys() - {s}:
                v[other] *= 1 - p.get("forgetting", 0)
