"""Daw et al. 2011. The trials alternate between the two steps."""

import numpy as np
from scipy.special import softmax


def two_step_hybrid(p, trials):
    q1, q2, last = np.full(2, p["q0"]), np.full((2, 2), p["q0"]), None
    for first, second in zip(trials[::2], trials[1::2]):
        planned = np.array([p["common"] * q2[a].max() + (1 - p["common"]) * q2[1 - a].max() for a in (0, 1)])
        repeated = np.array([last == 0, last == 1])
        yield softmax(p["beta"] * (p["weight"] * planned + (1 - p["weight"]) * q1) + p["stickiness"] * repeated)
        state, c1, c2 = second.stimulus - 1, first.response, second.response
        yield softmax(p["beta"] * q2[state])
        last = last if c1 is None else c1
        if c2 is not None:
            d1, d2 = q2[state, c2] - q1[c1], second.outcome - q2[state, c2]
            q1[c1] += p["alpha"] * (d1 + p["trace"] * d2)
            q2[state, c2] += p["alpha"] * d2
