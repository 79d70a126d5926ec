"""Trials as a data table."""

from typing import Any

import numpy as np

from bayesdesign.model.trials import Task, Trials


def data_columns(task: Task, trials: Trials, people: tuple[str, ...]) -> dict[str, Any]:
    """Trials as the columns of a data table, under the default names."""
    shown = trials.type >= 0
    columns: dict[str, Any] = {"participant": np.repeat(np.array(people, object), shown.sum(axis=1))}
    if task.options:
        outcome = np.where(trials.learns, trials.outcome, np.nan)[shown]
        return columns | {"stimulus": trials.type[shown], "choice": trials.response[shown], "outcome": outcome}
    cue = np.array(task.labels, object)[trials.type[shown]]
    return columns | {"cue": cue, "outcome": trials.outcome[shown], "response": trials.response[shown]}
