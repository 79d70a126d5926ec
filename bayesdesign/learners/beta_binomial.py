"""The beta-binomial observer: the posterior mean of a cue's fixed chance of an outcome.

A cue starts with prior_trials imagined trials, of which a share p0 were reinforced. A compound pools its cues' counts.

signal = cues . outcomes / cues . trials
outcomes += outcome * cues
trials += cues
"""

from typing import Any

import numpy as np

from bayesdesign.model.functions import POSITIVE, UNIT
from bayesdesign.model.trials import Array, Task

response = "gaussian"
parameters = {"p0": UNIT, "prior_trials": POSITIVE}

TINY = 1e-12


def initial(p: Any, task: Task) -> dict[str, Array]:
    return {"outcomes": np.full(task.cues, p.p0 * p.prior_trials), "trials": np.full(task.cues, p.prior_trials)}


def predict(p: Any, state: dict[str, Array], cues: Array) -> Any:
    return cues @ state["outcomes"] / np.maximum(cues @ state["trials"], TINY)  # the US alone has no counts


def update(p: Any, state: dict[str, Array], cues: Array, choice: None, us: float) -> dict[str, Array]:
    return {"outcomes": state["outcomes"] + us * cues, "trials": state["trials"] + cues}
