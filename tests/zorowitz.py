"""The model of Zorowitz et al. (2023), written as a user would."""

import numpy as np
from scipy.special import expit

response = "softmax"
parameters = dict.fromkeys(("a", "b", "beta"), (-np.inf, np.inf))


def phi(x):
    return expit(0.07056 * x**3 + 1.5976 * x)


def derived(p):
    return {"eta_p": phi(p.a + p.b), "eta_n": phi(p.a - p.b)}


def initial(p, task):
    return np.full(task.options, 0.5)


def predict(p, q, cues):
    return q


def update(p, q, cues, choice, outcome):
    delta = outcome - q[choice]
    q[choice] += np.where(delta > 0, phi(p.a + p.b), phi(p.a - p.b)) * delta
    return q
