"""Choice without values."""

import numpy as np


def baseline_softmax(p, trials):
    for trial in trials:
        yield np.array([np.exp(p["preference"])] + [1] * (len(trial.offered) - 1))


def biased_guess(p, trials):
    for trial in trials:
        others = len(trial.offered) - 1
        yield np.array([p["bias"]] + [(1 - p["bias"]) / others] * others)


def win_stay_lose_shift(p, trials):
    last = {}
    for trial in trials:
        wanted = offered = list(np.flatnonzero(trial.offered))
        if trial.stimulus in last:
            choice, won = last[trial.stimulus]
            wanted = [option for option in offered if (option == choice) == won] or offered
        chances = np.zeros(len(trial.offered))
        chances[offered] += p["epsilon"] / len(offered)
        chances[wanted] += (1 - p["epsilon"]) / len(wanted)
        yield chances
        if trial.seen:
            last[trial.stimulus] = trial.response, trial.seen[trial.response] >= p["aspiration"]
