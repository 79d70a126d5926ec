"""The stock models' likelihoods as the papers write them, in plain NumPy and with no code from the product."""

import numpy as np
from scipy import special, stats


def signals(model, p, x, us, learns):
    """A conditioning model's signal before each trial."""
    w, a = np.full(x.shape[1], p.get("w0", 0.0)), np.full(x.shape[1], p.get("alpha0", 0.0))
    cov, found = np.exp(p.get("log_prior_var", 0)) * np.eye(len(w)), []
    mix = {"rwph_a": 0, "rwph_va": p.get("mix")}.get(model, 1)
    for cues, outcome, teaches in zip(x, us, learns):
        found.append(cues @ (mix * w + (1 - mix) * a))
        delta = outcome - cues @ w
        if not teaches or model == "baseline_gaussian":
            continue
        if model == "rw":
            w = w + p["alpha"] * delta * cues
        elif model == "krw":
            cov = cov + np.exp(p["log_diffusion_var"]) * np.eye(len(w))
            gain = cov @ cues / (cues @ cov @ cues + np.exp(p["log_outcome_var"]))
            w, cov = w + gain * delta, cov - np.outer(gain, cues @ cov)
        else:
            w = w + p["kappa"] * a * delta * cues
            a = np.where(cues > 0, np.minimum(1, p["eta"] * abs(delta) + (1 - p["eta"]) * a), a)
    return np.array(found)


def _probes(rows):
    return rows["probe"].to_numpy() == 1 if "probe" in rows else np.zeros(len(rows), bool)


def conditioning_loglik(model, p, rows):
    x = np.array([[float(cue in label) for cue in "AB"] for label in rows["cue"]])
    mean = p["intercept"] + p["slope"] * signals(model, p, x, rows["outcome"], ~_probes(rows))
    return np.nansum(stats.norm.logpdf(rows["response"], mean, p["sd"]))


def choice_loglik(p, rows, options=2):
    """Any stock choice model. Parameters may be arrays of one shape, for a whole grid at once."""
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


def loglik(model, p, rows):
    return float(choice_loglik(p, rows) if "choice" in rows else conditioning_loglik(model, p, rows))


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
