"""A fixed preference for an option, such as a side or a key, whatever it pays. A negative one is an aversion.

logit[0] += preference
logit[k] += preference_k, for the options 1 and 2

Of two steps, it is for the first. The last option needs none, since only differences between logits matter.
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


def _preference(name: str, option: int) -> AddOn:
    def extend(learner: Learner, response: Response, added: Added) -> tuple[Learner, Response]:
        def bonus(p: Parameters, state: Any, cues: Array, trial: Trial) -> Array:
            favoured = 1.0 * (np.arange(task_of(trial).options) == option)
            return getattr(added.own(p), name) * favoured * is_first_step(trial)

        return replace(with_bonus(learner, response, bonus), domains=learner.domains | added.domains), response

    def objection(learner: Learner, response: Response, task: Task, fixed: Mapping[str, float] | None) -> str | None:
        return None if option < task.options else f"the task has no option {option}"

    return AddOn(
        name=name,
        noun=f"a preference for option {option}",
        description=f"option {option} had the fixed bonus {name}",
        choices=True,
        domains={name: REAL},
        sampling={name: {"dist": "Normal", "mu": 0, "sigma": 0.5}},
        fitting={name: {"dist": "TruncatedNormal", "mu": 0, "sigma": 2, "lower": -10, "upper": 10}},
        absent_at={name: (0,)},
        extend=extend,
        objection=objection,
    )


PREFERENCES = (_preference("preference", 0), _preference("preference_1", 1), _preference("preference_2", 2))
