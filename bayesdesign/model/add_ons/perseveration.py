"""Perseveration: people repeat their choices, whatever those paid. A negative weight is a tendency to switch.

The choice kernel (Wilson & Collins 2019, models 4 and 5) starts at 0, and is kept for each stimulus:

K[stimulus, option] += alpha_kernel * ((option was chosen) - K[stimulus, option]), for every option on offer
logit[option] += beta_kernel * K[stimulus, option]

Stickiness is for the last choice alone, whatever the stimulus was. Of two steps, it is for the first:

logit[option] += stickiness * (option was chosen last)
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bayesdesign.model.add_ons.add_on import Added, AddOn, unused
from bayesdesign.model.add_ons.bonus import is_first_step, with_bonus
from bayesdesign.model.functions import REAL, UNIT, Function, Parameters, Wrapped
from bayesdesign.model.learner import Learner
from bayesdesign.model.response import Response
from bayesdesign.model.states import UNNAMED, leaves
from bayesdesign.model.trial import Trial, task_of
from bayesdesign.model.trials import Array, Task


@dataclass(frozen=True)
class _ChoiceTrace:
    """A record of past choices that is kept beside a learner's state, and the bonus that it gives each option."""

    name: str
    initial: Callable[[Task], Array]
    bonus: Callable[[Parameters, Array, Array, Trial], Array]
    update: Callable[[Parameters, Array, Array, Array, Trial], Array]

    def extend(self, learner: Learner, response: Response, added: Added) -> tuple[Learner, Response]:
        def initial(p: Parameters, task: Task) -> dict[str, Any]:
            own = learner.initial(p, task)
            taken = {learner.state_name, *(key for path in leaves(own) for key in path)}
            return {UNNAMED: own, unused(self.name, taken): self.initial(task)}

        def update(p: Parameters, state: Any, cues: Array, choice: int, outcome: Any, trial: Trial) -> dict[str, Any]:
            _, (name, trace) = state.items()
            trace = self.update(added.own(p), trace, cues, np.eye(task_of(trial).options)[choice], trial)
            return {UNNAMED: learner.update(p, state[UNNAMED], cues, choice, outcome, trial=trial), name: trace}

        def bonus(p: Parameters, state: Any, cues: Array, trial: Trial) -> Array:
            _, trace = state.values()
            return self.bonus(added.own(p), trace, cues, trial)

        functions: dict[str, Any] = {
            role: _on_own_state(getattr(learner, role)) for role in ("predict", "bias", "error")
        }
        functions["initial"] = Wrapped.around(learner.initial, initial)
        functions["update"] = Wrapped.around(learner.update, update)
        with_trace = replace(learner, domains=learner.domains | added.domains, **functions)
        return with_bonus(with_trace, response, bonus), response


def _on_own_state(function: Function | None) -> Function | None:
    if function is None:
        return None
    return Wrapped.around(function, lambda p, state, *more, trial: function(p, state[UNNAMED], *more, trial=trial))


def _empty_kernel(task: Task) -> Array:
    return np.zeros((task.cues, task.options))


def _kernel_bonus(p: Parameters, kernel: Array, cues: Array, trial: Trial) -> Array:
    return p.beta_kernel * (cues @ kernel)


def _next_kernel(p: Parameters, kernel: Array, cues: Array, chosen: Array, trial: Trial) -> Array:
    return kernel + np.outer(cues, p.alpha_kernel * (chosen - cues @ kernel) * trial.offered)


def _no_choice(task: Task) -> Array:
    return np.zeros(task.options)


def _sticky_bonus(p: Parameters, last: Array, cues: Array, trial: Trial) -> Array:
    return p.stickiness * last * is_first_step(trial)


def _next_last(p: Parameters, last: Array, cues: Array, chosen: Array, trial: Trial) -> Array:
    return np.where(is_first_step(trial), chosen, last)


KERNEL = AddOn(
    name="kernel",
    noun="perseveration",
    description=(
        "a choice kernel (Wilson & Collins, 2019) followed the recent choices for each stimulus at the rate "
        "alpha_kernel, and favoured them with the weight beta_kernel"
    ),
    choices=True,
    domains={"alpha_kernel": UNIT, "beta_kernel": REAL},
    sampling={
        "alpha_kernel": {"dist": "Uniform", "lower": 0, "upper": 1},
        "beta_kernel": {"dist": "Uniform", "lower": 0, "upper": 3},
    },
    fitting={
        "alpha_kernel": {"dist": "Uniform", "lower": 0, "upper": 1},
        "beta_kernel": {"dist": "TruncatedNormal", "mu": 0, "sigma": 2, "lower": -20, "upper": 20},
    },
    absent_at={"alpha_kernel": (0, 1), "beta_kernel": (0,)},  # at a rate of 1 it is no longer gradual
    extend=_ChoiceTrace("kernel", _empty_kernel, _kernel_bonus, _next_kernel).extend,
    pace="alpha_kernel",
)

STICKINESS = AddOn(
    name="stickiness",
    noun="stickiness",
    description="the option that was chosen last had the bonus stickiness",
    choices=True,
    domains={"stickiness": REAL},
    sampling={"stickiness": {"dist": "Uniform", "lower": 0, "upper": 2}},
    fitting={"stickiness": {"dist": "TruncatedNormal", "mu": 0, "sigma": 2, "lower": -10, "upper": 10}},
    absent_at={"stickiness": (0,)},
    extend=_ChoiceTrace("last", _no_choice, _sticky_bonus, _next_last).extend,
)
