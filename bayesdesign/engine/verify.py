"""Compare a traced learner with plain NumPy running the same functions.

Random numbers, mutated globals and the like trace without complaint into something else. This is what catches them.
"""

import copy
from collections.abc import Sequence

import numpy as np

from bayesdesign.engine import programs
from bayesdesign.engine.blame import blamed, source_of
from bayesdesign.engine.equations import branches, leaves
from bayesdesign.engine.kernel import Kernel
from bayesdesign.errors import InputError
from bayesdesign.model.learner import Learner, Parameters
from bayesdesign.model.trials import Array, Task, Trials

_PEOPLE, _TRIALS = 3, 24


def disagreement(learner: Learner) -> InputError:
    """The refusal of a learner whose functions do not always do the same thing."""
    return InputError(
        f"{learner.name} does not give the same numbers when it is run again, or when it is compiled.",
        "Its functions must depend on their arguments alone: no random numbers, no globals that change, and no "
        "array shared between parts of the state. Start arrays from floats (0.0, not 0).",
        source=source_of(learner.update),
    )


def verify(learner: Learner, names: Sequence[str], task: Task, latents: Kernel) -> None:
    """Follow a few random people through every branch both ways, and refuse the learner if they differ."""
    random = np.random.default_rng(0)
    low, high = np.array([dict(learner.domains).get(name, (0, 1)) for name in names]).T
    near = np.clip(0, low, high)
    parameters = random.uniform(np.maximum(low, near - 1), np.minimum(high, near + 1), (_PEOPLE, len(names)))
    every = np.array([(kind, choice or 0) for kind, choice in branches(task)])
    length = max(_TRIALS, -(-len(every) // _PEOPLE))
    types, choices = every[random.permutation(_PEOPLE * length) % len(every)].T.reshape(2, _PEOPLE, length)
    outcomes = random.integers(0, 2, types.shape).astype(float)
    on = np.ones(types.shape, bool)
    trials = Trials(types, outcomes, choices.astype(float), on, on, ~on, types * 0)
    compiled = latents.run(parameters, programs.pack(trials, task.options))[1][:, 1:]
    for person, row in enumerate(parameters):
        with np.errstate(all="ignore"):
            plain = _plain_run(learner, Parameters(dict(zip(names, row))), task, trials[person])
        tame = np.logical_and.accumulate((np.abs(plain) < 1e6).all(axis=0))
        if not np.allclose(compiled[person][:, tame], plain[:, tame], rtol=1e-6, atol=1e-8):
            raise disagreement(learner)


def _plain_run(learner: Learner, p: Parameters, task: Task, trials: Trials) -> Array:
    """Rows of predictions, biases and the state before each trial."""
    with blamed(learner.initial):
        state = learner.initial(p, task)
    order, presence, columns = list(leaves(state)), task.presence, []
    for kind, choice, outcome in zip(trials.type, trials.response, trials.outcome):
        with blamed(learner.predict):
            prediction = learner.predict(p, copy.deepcopy(state), presence[kind].copy())
            bias = np.zeros(np.size(prediction))
            if learner.bias:
                bias = learner.bias(p, copy.deepcopy(state), presence[kind].copy())
        parts = [prediction, bias, *(leaves(state)[path] for path in order)]
        columns.append(np.concatenate([np.ravel(part) for part in parts], dtype=float))
        with blamed(learner.update):
            state = learner.update(p, state, presence[kind].copy(), int(choice) if task.options else None, outcome)
    return np.array(columns).T
