"""The delta rule on a plain task, over whole grids of parameters at once."""

import numpy as np
from scipy import special


def _probes(rows):
    return rows["probe"].to_numpy() == 1 if "probe" in rows else np.zeros(len(rows), bool)


def choice_loglik(p, rows, options=2):
    """Parameters may be arrays of one shape."""
    shape = np.broadcast(*p.values(), 0).shape
    q, total, last = np.zeros((8, options, *shape)) + p.get("q0", 0.5), 0, None
    stimuli = rows["stimulus"] if "stimulus" in rows else [0] * len(rows)
    for stimulus, choice, reward, probe in zip(stimuli, rows["choice"], rows["outcome"], _probes(rows)):
        if np.isnan(choice):
            continue
        logits, choice = p["beta"] * q[stimulus], int(choice)
        logits[0] += p.get("preference", 0)
        if last is not None:
            logits[last] += p.get("stickiness", 0)
        total = total + logits[choice] - special.logsumexp(logits, axis=0)
        if not probe:
            delta, rate = reward - q[stimulus, choice], p.get("alpha", 0)
            q[stimulus, choice] += np.where(delta > 0, p.get("alpha_pos", rate), p.get("alpha_neg", rate)) * delta
            last = choice
    return total


def softmax_profile(rows, rates=400):
    """The delta rule's highest log-likelihood over a dense grid of rates, with the best beta for each."""
    alpha = np.concatenate([np.geomspace(1e-4, 0.02, rates // 4), np.linspace(0.02, 1, rates)])
    q, gaps = np.full((2, 2, len(alpha)), 0.5), []
    for stimulus, choice, reward in zip(rows["stimulus"], rows["choice"].astype(int), rows["outcome"]):
        gaps.append(q[stimulus, choice] - q[stimulus, 1 - choice])
        q[stimulus, choice] += alpha * (reward - q[stimulus, choice])
    gaps, low, high = np.array(gaps), np.zeros(len(alpha)), np.full(len(alpha), 100.0)
    for _ in range(18):
        beta = (low + high) / 2
        rising = (gaps * special.expit(-beta * gaps)).sum(axis=0) > 0
        low, high = np.where(rising, beta, low), np.where(rising, high, beta)
    return special.log_expit(low * gaps).sum(axis=0).max()
