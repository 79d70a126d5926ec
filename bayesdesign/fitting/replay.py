"""The task that real people did, as something to simulate other people on."""

from dataclasses import replace

import numpy as np

from bayesdesign.designs.schedule import Lists
from bayesdesign.model.trials import FEEDBACK, Array, Task, Trials

NEIGHBOURS = 2  # on each side


def replayed(task: Task, trials: Trials, seed: int) -> Lists:
    """Everyone's own trials, handed out in turn.

    Choice data lack the outcomes of the options not chosen. Each is taken from one of the nearest trials on which the
    person did choose that option for that stimulus, which keeps the task's rates and roughly when they changed.
    """
    if not task.options:
        return Lists(task, trials)
    random = np.random.default_rng(seed)
    outcome = np.zeros((*trials.type.shape, task.options))
    for person in range(len(trials)):
        own = trials[person]
        for kind in np.unique(own.type[own.learns]):
            met = np.flatnonzero(own.learns & (own.type == kind))
            for option in range(task.options):
                chosen = own.response[met] == option
                known = met[chosen] if chosen.any() else met
                outcome[person, met, option] = own.outcome[np.where(chosen, met, _nearby(known, met, random))]
    for option, name in enumerate(task.numbered(FEEDBACK)):
        outcome[..., option] = np.where(np.isnan(trials.columns[name]), outcome[..., option], trials.columns[name])
    return Lists(task, replace(trials, outcome=outcome))


def _nearby(known: Array, wanted: Array, random: np.random.Generator) -> Array:
    place = np.searchsorted(known, wanted) + random.integers(-NEIGHBOURS, NEIGHBOURS, len(wanted))
    return known[np.clip(place, 0, len(known) - 1)]
