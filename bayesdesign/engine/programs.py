"""The loops that simulate a model and follow it through a data set, and the trial fields that loops read."""

import math
from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from bayesdesign.engine.equations import OUTCOME, Equations
from bayesdesign.engine.llvm import Assignments, Loop, Switch
from bayesdesign.engine.symbols import Node, Value, substitute
from bayesdesign.engine.traced import Traced, traced, value_of
from bayesdesign.model.trials import Array, Trials

# The fields of a data set. The first five select a case, and -1 selects none.
RESET, FLUSH, TYPE, SCORE, LEARN, RECEIVED, RESPONSE = (Node("field", (i,)) for i in range(7))
FIELDS = 7
FLUSH_EVERY = 128  # trials between logarithms of a softmax's running product, which 16 options cannot overflow

Parameters = dict[str, Any]


def pack(trials: Trials, options: int) -> Array:
    """A data set as people x fields x trials."""
    people, length = trials.type.shape
    fields = np.empty((people, FIELDS, length))
    fields[:, 0] = trials.reset - 1.0
    fields[:, 1] = np.where(np.arange(length) % FLUSH_EVERY == FLUSH_EVERY - 1, 0, -1)
    fields[:, 2] = trials.type
    fields[:, 6] = np.where(np.isfinite(trials.response), trials.response, 0)
    branch = trials.type * options + fields[:, 6] if options else trials.type
    fields[:, 3] = np.where(trials.scored, branch, -1)
    fields[:, 4] = np.where(trials.learns, branch, -1)
    fields[:, 5] = trials.outcome
    return fields


def variable(name: str) -> Any:
    """A loop variable as a traced number."""
    return Traced(Node("variable", (name,)))


def assignments(**numbers: Any) -> dict[str, Value]:
    """Traced numbers as the assignments of a case."""
    return {name: value_of(number) for name, number in numbers.items()}


def parameters_of(names: Sequence[str]) -> Parameters:
    """Every parameter as an input of the kernel."""
    return {name: Traced(Node("parameter", (i,))) for i, name in enumerate(names)}


def drive(equations: Equations, p: Parameters, kind: int) -> list[Any]:
    """What sets the response on a trial type: the Gaussian's mean, or each option's logit."""
    predictions, biases = map(traced, equations.predictions[kind]), map(traced, equations.biases[kind])
    if equations.options:
        return [p["beta"] * value + bias for value, bias in zip(predictions, biases)]
    return [p["intercept"] + p["slope"] * next(predictions)]


def softmax(logits: Sequence[Any]) -> tuple[list[Any], Any, Any]:
    """The probabilities, the largest logit, and the sum of exp(logit - largest)."""
    largest = reduce(np.maximum, logits)
    if len(logits) == 2:  # one exp does for both
        gap = logits[1] - logits[0]
        small = np.exp(-abs(gap))
        weights, total = [np.where(gap > 0, small, 1.0), np.where(gap > 0, 1.0, small)], 1 + small
    else:
        weights = [np.exp(logit - largest) for logit in logits]
        total = sum(weights)
    return [weight * (1 / total) for weight in weights], largest, total


def learning(equations: Equations, outcome: Value) -> list[Assignments]:
    """Each branch's update, given where the outcome comes from."""
    return [dict(zip(u, substitute(u.values(), {OUTCOME.digest: outcome}))) for u in equations.updates]


def simulation(equations: Equations, names: Sequence[str]) -> Loop:
    """Reads type, learns + 2 x reset, noise and each option's outcome. Records the response and the outcome received.

    Noise is normal, logistic for two options (which spares an exp) and uniform for more.
    Returns the largest drive in absolute value, which shows whether the learner diverged.
    """
    kind, marks, noise, *outcomes = (Traced(Node("field", (i,))) for i in range(3 + (equations.options or 1)))
    p, response = parameters_of(names), variable("response")
    cases = []
    for k in range(len(equations.predictions)):
        drives = drive(equations, p, k)
        if equations.options == 2:
            cases.append(assignments(response=1.0 * (noise >= drives[0] - drives[1]), drive=sum(drives)))
        elif equations.options:
            shares = softmax(drives)[0]
            drawn = sum(1.0 * (noise >= sum(shares[: option + 1])) for option in range(equations.options - 1))
            cases.append(assignments(response=drawn, drive=sum(drives)))
        else:
            cases.append(assignments(response=drives[0] + p["sd"] * noise, drive=drives[0]))
    branch = kind * equations.options + response if equations.options else kind
    received: Any = outcomes[0]
    for option, outcome in enumerate(outcomes[1:], 1):
        received = np.where(response == option, outcome, received)
    size = abs(variable("drive"))
    steps = [
        Switch(value_of(1.0 * (marks < 2)), [equations.initial]),
        Switch(kind.node, cases),
        Switch(value_of(np.where((marks == 1) | (marks == 3), branch, -1)), learning(equations, value_of(received))),
        Switch(0.0, [assignments(peak=np.maximum(variable("peak"), np.where(size == size, size, math.inf)))]),
    ]
    return Loop(equations.initial, steps, [response.node, value_of(received)], [variable("peak").node])


def _scoring(equations: Equations, p: Parameters) -> list[Switch]:
    """Sets ``loglik`` to the trial's log-likelihood, or to 0 if it is not scored."""
    cases = []
    for kind in range(len(equations.predictions)):
        drives = drive(equations, p, kind)
        if equations.options:
            _, largest, total = softmax(drives)
            cases += [assignments(loglik=logit - largest - np.log(total)) for logit in drives]
        else:
            z = (Traced(RESPONSE) - drives[0]) / p["sd"]
            cases.append(assignments(loglik=-0.5 * z * z - np.log(p["sd"] * math.sqrt(2 * math.pi))))
    return [Switch(0.0, [{"loglik": 0.0}]), Switch(SCORE, cases)]


def _following(equations: Equations, steps: list[Switch], records: Sequence[str]) -> Loop:
    """Take ``steps`` on each trial of a data set, before the model learns from it."""
    steps = [Switch(RESET, [equations.initial]), *steps, Switch(LEARN, learning(equations, RECEIVED))]
    return Loop(equations.initial, steps, [variable(name).node for name in records])


def pointwise(equations: Equations, names: Sequence[str]) -> Loop:
    """Records each trial's log-likelihood."""
    return _following(equations, _scoring(equations, parameters_of(names)), ["loglik"])


def expectations(equations: Equations, names: Sequence[str]) -> Loop:
    """Records, for every trial type, the mean response or each option's probability, had that type been shown."""
    p = parameters_of(names)
    rows = [drive(equations, p, kind) for kind in range(len(equations.predictions))]
    numbers = [number for row in rows for number in (softmax(row)[0] if equations.options else row)]
    case = {f"expected{i}": value_of(number) for i, number in enumerate(numbers)}
    return _following(equations, [Switch(0.0, [case])], list(case))


def latents(equations: Equations) -> Loop:
    """Records the prediction error (NaN where nothing is learned), the predictions, the biases, then the state."""
    errors = substitute(equations.errors, {OUTCOME.digest: RECEIVED})
    rows = [[*values, *biases] for values, biases in zip(equations.predictions, equations.biases)]
    predictions = [{f"prediction{i}": value for i, value in enumerate(row)} for row in rows]
    state = {f"item{i}": value for i, value in enumerate(equations.state.values())}
    steps = [
        Switch(0.0, [{"error": math.nan, **state}]),
        Switch(LEARN, [{"error": error} for error in errors]),
        Switch(TYPE, predictions),
    ]
    return _following(equations, steps, ["error", *predictions[0], *state])


def derivation(equations: Equations) -> Loop:
    """Returns the derived quantities of a parameter vector."""
    return Loop({}, [], results=list(equations.derived.values()))
