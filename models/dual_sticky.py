"""An example of your own model: two learning rates, and a bonus for repeating the last choice."""

import numpy as np

response = "softmax"
parameters = {"alpha_pos": (0, 1), "alpha_neg": (0, 1), "stickiness": (-5, 5)}


def initial(p, task):
    start = 0.0 if task.losses else 0.5
    return {"q": np.full((task.cues, task.options), start), "last": np.zeros(task.options)}


def predict(p, state, cues, trial):
    return (cues @ state["q"]) * trial.magnitudes  # these are 1 unless the task shows them


def bias(p, state, cues):
    return p.stickiness * state["last"]


def update(p, state, cues, choice, outcome, trial):
    q, stimulus, outcomes = state["q"], cues.argmax(), trial.outcomes
    if trial.has("magnitudes"):  # learn the chance of a payout
        outcomes = np.sign(outcomes * trial.magnitudes)
    delta = outcomes - q[stimulus]
    q[stimulus] += np.where(delta > 0, p.alpha_pos, p.alpha_neg) * delta * trial.seen
    return {"q": q, "last": np.eye(q.shape[1])[choice]}
