"""Learners that track their uncertainty, with one filter for each cue or option."""

from collections import defaultdict

import numpy as np
from scipy.special import expit, softmax


def kalman_bandit(p, trials):
    options = len(trials[0].offered)
    beliefs = defaultdict(lambda: (np.full(options, p["q0"]), np.full(options, np.exp(p["log_prior_var"]))))
    for trial in trials:
        mean, variance = beliefs[trial.stimulus]
        yield softmax(p["beta"] * (mean + p["bonus"] * np.sqrt(variance)) * trial.magnitudes)
        for option, outcome in trial.seen.items():
            precision = 1 / variance[option] + 1
            mean[option], variance[option] = (mean[option] / variance[option] + outcome) / precision, 1 / precision
        if trial.seen:
            mean[:] = p["decay"] * mean + (1 - p["decay"]) * p["q0"]
            variance[:] = p["decay"] ** 2 * variance + np.exp(p["log_diffusion_var"])


def _volatile_kalman(p, outcomes):
    m, w, v = p["m0"], p["noise"], p["v0"]
    while True:
        yield m
        k = (w + v) / (w + v + p["noise"])
        old_m, old_w, covariance = m, w, (1 - k) * w
        m, w = m + k * (outcomes.pop() - m), (1 - k) * (w + v)
        v += p["lam"] * ((m - old_m) ** 2 + w + old_w - 2 * covariance - v)


def _binary_hgf(p, outcomes):
    mu2, pi2, mu3, pi3, kappa = p["m2_0"], 1 / p["s2_0"], p["m3_0"], 1 / p["s3_0"], p["kappa"]
    while True:
        mu1 = expit(mu2) if pi3 > 0 else np.nan
        yield mu1
        v = np.exp(kappa * mu3 + p["omega2"])
        predicted = 1 / (1 / pi2 + v)
        pi2 = predicted + mu1 * (1 - mu1)
        change = (outcomes.pop() - mu1) / pi2
        w, delta = v * predicted, (1 / pi2 + change**2) * predicted - 1
        pi3 = 1 / (1 / pi3 + np.exp(p["omega3"])) + kappa**2 / 2 * w * (w + (2 * w - 1) * delta)
        mu2, mu3 = mu2 + change, mu3 + kappa * w * delta / (2 * pi3)


def _each_by_itself(follow):
    """``follow`` yields one filter's expectation, and then takes its next outcome from the list."""

    def model(p, trials):
        filters, expected, outcomes = {}, {}, []
        for trial in trials:
            keys = [(trial.stimulus, option) for option in range(len(trial.offered))]
            for key in set(keys) - set(filters):
                filters[key] = follow(p, outcomes)
                expected[key] = next(filters[key])
            values = np.array([expected[key] for key in keys])
            yield softmax(p["beta"] * values * trial.magnitudes) if "beta" in p else values[0]
            for option, outcome in trial.seen.items():
                outcomes.append(outcome)
                expected[keys[option]] = next(filters[keys[option]])

    return model


volatile_kalman = volatile_kalman_softmax = _each_by_itself(_volatile_kalman)
binary_hgf = binary_hgf_softmax = _each_by_itself(_binary_hgf)
