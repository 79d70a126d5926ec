"""Daw et al. 2011, with any kernel, forgetting and parameters by step. The trials alternate between the two steps."""

import numpy as np
from scipy.special import softmax


def two_step_hybrid(p, trials):
    q1, q2, last = np.full(2, p["q0"]), np.full((2, 2), p["q0"]), None
    kernel, weight, forgetting = np.zeros((3, 2)), p.get("beta_kernel", 0), p.get("forgetting", 0)
    alpha1, alpha2 = (p.get(f"alpha_{step}", p.get("alpha")) for step in ("first", "second"))
    beta1, beta2 = (p.get(f"beta_{step}", p["beta"]) for step in ("first", "second"))
    for first, second in zip(trials[::2], trials[1::2]):
        planned = np.array([p["common"] * q2[a].max() + (1 - p["common"]) * q2[1 - a].max() for a in (0, 1)])
        repeated = np.array([last == 0, last == 1])
        habits = p["stickiness"] * repeated + weight * kernel[0] + [p.get("preference", 0), 0]
        yield softmax(beta1 * (p["weight"] * planned + (1 - p["weight"]) * q1) + habits)
        state, c1, c2 = second.stimulus - 1, first.response, second.response
        yield softmax(beta2 * q2[state] + weight * kernel[1 + state])
        last = last if c1 is None else c1
        for row, choice in ((0, c1), (1 + state, c2)):
            if choice is not None:
                kernel[row] += p.get("alpha_kernel", 0) * (np.eye(2)[choice] - kernel[row])
        if c2 is not None:
            d1, d2 = q2[state, c2] - q1[c1], second.outcome - q2[state, c2]
            updated = q1[c1] + alpha1 * (d1 + p["trace"] * d2), q2[state, c2] + alpha2 * d2
            q1, q2 = q1 + forgetting * (p["q0"] - q1), q2 + forgetting * (p["q0"] - q2)
            q1[c1], q2[state, c2] = updated


two_step_separate = two_step_hybrid
