"""A fixed preference for the first option, such as a side or a key, whatever it pays. A negative one is an aversion.

logit[0] += preference

Of two steps, it is for the first.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from bayesdesign.model.add_ons.add_on import Added, AddOn
from bayesdesign.model.add_ons.bonus import is_first_step, with_bonus
from bayesdesign.model.functions import REAL, Parameters
from bayesdesign.model.learner import Learner
from bayesdesign.model.response import Response
from bayesdesign.model.trial import Trial, task_of
from bayesdesign.model.trials import Array, Task

OTHER_NAMES = {"bias", "go_bias", "side_bias"}  # under which a model may have one of its own


def _extend(learner: Learner, response: Response, added: Added) -> tuple[Learner, Response]:
    def bonus(p: Parameters, state: Any, cues: Array, trial: Trial) -> Array:
        return added.own(p).preference * np.eye(task_of(trial).options)[0] * is_first_step(trial)

    return replace(with_bonus(learner, response, bonus), domains=learner.domains | added.domains), response


def _objection(learner: Learner, response: Response, task: Task, fixed: Mapping[str, float] | None) -> str | None:
    """It can be declared on any task, but only with two options does it stand for everyone's favourite."""
    if fixed is None:
        return None
    if OTHER_NAMES & (learner.domains | response.domains).keys() - fixed.keys():
        return "it has a bias of its own"
    return None if task.options == 2 else "the task has more than two options"


PREFERENCE = AddOn(
    name="preference",
    noun="a preference for one option",
    description="the first option had the fixed bonus preference",
    choices=True,
    domains={"preference": REAL},
    sampling={"preference": {"dist": "Normal", "mu": 0, "sigma": 0.5}},
    fitting={"preference": {"dist": "TruncatedNormal", "mu": 0, "sigma": 2, "lower": -10, "upper": 10}},
    absent_at={"preference": (0,)},
    extend=_extend,
    objection=_objection,
)
