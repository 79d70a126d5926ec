"""The delta rule with a choice kernel (Wilson & Collins 2019, model 5).

logit[option] = beta * Q[stimulus, option] + beta_kernel * K[stimulus, option]

Q learns as in `q`, and K as in `choice_kernel`, which give the ranges.
"""

from typing import Any

from bayesdesign.learners import choice_kernel, q
from bayesdesign.model.trial import Finished, Trial
from bayesdesign.model.trials import Array, Task

response = "softmax"
parameters = {**q.parameters, **choice_kernel.parameters}

State = dict[str, Array]


def initial(p: Any, task: Task) -> State:
    return {"q": q.initial(p, task), "kernel": choice_kernel.initial(p, task)}


def predict(p: Any, state: State, cues: Array, trial: Trial) -> Array:
    return q.predict(p, state["q"], cues, trial)


def bias(p: Any, state: State, cues: Array) -> Array:
    return choice_kernel.bias(p, state["kernel"], cues)


def update(p: Any, state: State, cues: Array, choice: int, reward: float, trial: Finished) -> State:
    return {
        "q": q.update(p, state["q"], cues, choice, reward, trial),
        "kernel": choice_kernel.update(p, state["kernel"], cues, choice, reward, trial),
    }
