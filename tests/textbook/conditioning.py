"""Rescorla-Wagner and its relatives, on the cues A and B."""

import numpy as np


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


def _on_trials(model):
    def follow(p, trials):
        x = np.array([[float(cue in trial.stimulus) for cue in "AB"] for trial in trials])
        return signals(model, p, x, [trial.outcome for trial in trials], [bool(trial.seen) for trial in trials])

    return follow


rw = _on_trials("rw")
krw = _on_trials("krw")
rwph_v = _on_trials("rwph_v")
rwph_a = _on_trials("rwph_a")
rwph_va = _on_trials("rwph_va")
baseline_gaussian = _on_trials("baseline_gaussian")
