"""People with habits that the plain delta rule leaves out, simulated in plain NumPy as tables for `fit`."""

import numpy as np
import pandas as pd
from scipy import special


def _table(**columns):
    people, trials = np.shape(columns["outcome"])
    columns = {name: np.broadcast_to(values, (people, trials)).ravel() for name, values in columns.items()}
    return pd.DataFrame({"participant": np.repeat(np.arange(people), trials)} | columns)


def choices(random, alpha, beta, *, alpha_neg=None, habit=0, habit_rate=0.3, lags=None, decay=0, lapse=0, **columns):
    """Reversal learning. `alpha` is people x trials, and the other parameters and the columns broadcast to that.

    `habit` weighs a trace of past choices: a running average at `habit_rate`, or their plain mean over `lags` trials.
    """
    people, trials = alpha.shape
    alpha_neg, beta = (np.broadcast_to(each, alpha.shape) for each in (alpha if alpha_neg is None else alpha_neg, beta))
    values, trace, everyone = np.full((people, 2), 0.5), np.zeros(people), np.arange(people)
    chosen, rewards = np.zeros((2, people, trials))
    for t in range(trials):
        of_second = special.expit(beta[:, t] * (values[:, 1] - values[:, 0]) + habit * trace)
        choice = (random.random(people) < (1 - lapse) * of_second + lapse / 2).astype(int)
        reward = random.random(people) < np.where(choice == t // 20 % 2, 0.8, 0.2)
        error = reward - values[everyone, choice]
        values[everyone, choice] += np.where(error > 0, alpha[:, t], alpha_neg[:, t]) * error
        values[everyone, 1 - choice] += decay * (0.5 - values[everyone, 1 - choice])
        chosen[:, t], rewards[:, t] = choice, reward
        if lags:
            trace = (2 * chosen[:, max(t + 1 - lags, 0) : t + 1] - 1).mean(axis=1)
        else:
            trace += habit_rate * (2 * choice - 1 - trace)
    return _table(choice=chosen.astype(int), outcome=rewards, **columns)


def choices_with_favourites(random, alpha, beta, bonuses, trials, **columns):
    """Reversal learning in which the options take turns at being best. `bonuses` is people x options, in logits."""
    values, everyone = np.full(bonuses.shape, 0.5), np.arange(len(bonuses))
    chosen, rewards = np.zeros((2, len(bonuses), trials))
    for t in range(trials):
        choice = np.argmax(beta * values + bonuses + random.gumbel(size=bonuses.shape), axis=1)
        reward = random.random(len(choice)) < np.where(choice == t // 20 % bonuses.shape[1], 0.8, 0.2)
        values[everyone, choice] += alpha * (reward - values[everyone, choice])
        chosen[:, t], rewards[:, t] = choice, reward
    return _table(choice=chosen.astype(int), outcome=rewards, **columns)


def responses(random, alpha, gain, sd=0.25, **columns):
    """Conditioning, in which one of two cues is reinforced 75% of the time and they swap halfway.

    `gain` is people x trials, and multiplies the mean response.
    """
    people, trials = gain.shape
    cues, everyone = random.integers(2, size=gain.shape), np.arange(people)
    outcomes = 1.0 * (random.random(gain.shape) < np.where(cues == (np.arange(trials) >= trials // 2), 0.75, 0))
    intercept, slope = random.normal(0.4, 0.1, people), random.normal(1, 0.2, people)
    weights, made = np.zeros((people, 2)), np.zeros(gain.shape)
    for t in range(trials):
        expected = weights[everyone, cues[:, t]]
        made[:, t] = random.normal((intercept + slope * expected) * gain[:, t], sd)
        weights[everyone, cues[:, t]] += alpha * (outcomes[:, t] - expected)
    return _table(cue=np.array(["A", "B"])[cues], outcome=outcomes, response=made, **columns)
