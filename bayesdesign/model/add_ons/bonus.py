"""Let a habit favour some options, whatever they are worth."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from bayesdesign.model.functions import Parameters, Wrapped
from bayesdesign.model.learner import Learner
from bayesdesign.model.response import Response
from bayesdesign.model.trial import Trial, task_of
from bayesdesign.model.trials import Array

Bonus = Callable[[Parameters, Any, Array, Trial], Array]  # each option's, from the learner's state and the cues


def with_bonus(learner: Learner, response: Response, bonus: Bonus) -> Learner:
    """The bonus is added to the learner's ``bias``.

    A response that takes no bias gets it as a part of the options' values, and prediction errors then leave it out.
    """
    takes_bias = "bias" in response.log_probability.asks_for
    plain = learner.bias if takes_bias else learner.predict

    def raised(p: Parameters, state: Any, cues: Array, trial: Trial) -> Array:
        added = bonus(p, state, cues, trial)
        return added + plain(p, state, cues, trial=trial) if plain else added

    def error(p: Parameters, state: Any, cues: Array, choice: int, outcome: Any, trial: Trial) -> Any:
        return outcome - learner.predict(p, state, cues, trial=trial)[choice]

    if takes_bias:
        return replace(learner, bias=Wrapped.around(plain or learner.predict, raised))
    predict = Wrapped.around(learner.predict, raised)
    return replace(learner, predict=predict, error=learner.error or Wrapped.around(learner.predict, error))


def is_first_step(trial: Trial) -> Any:
    """True of every choice, unless a trial has two."""
    return task_of(trial).steps == 1 or trial.step == 0
