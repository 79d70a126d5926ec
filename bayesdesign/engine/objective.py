"""The loop that gives a negative log-likelihood with its exact gradient and its Gauss-Newton curvature.

Derivatives are carried forward through the trials as extra state. A Gaussian response needs only the sums of products
of (1, prediction, the prediction's derivatives, response), from which intercept, slope and sd can be solved exactly.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from bayesdesign.engine import programs
from bayesdesign.engine.equations import Equations
from bayesdesign.engine.llvm import Assignments, Loop, Switch
from bayesdesign.engine.programs import assignments, variable
from bayesdesign.engine.symbols import Node, Value, differentiate, is_constant, substitute
from bayesdesign.engine.traced import Traced, traced, value_of
from bayesdesign.model.priors import Prior

SOLVED = ("intercept", "slope", "sd")


@dataclass
class Objective:
    """A value to minimise over the kernel's inputs. ``solved`` holds the parameters that were found in closed form."""

    initial: dict[str, Value]
    steps: list[Switch]
    value: Any
    gradient: list[Any]
    curvature: list[list[Any]]
    solved: list[Any]

    def loop(self, order: int) -> Loop:
        """Returns the value; from order 1 the gradient; from order 2 the curvature's lower triangle and ``solved``."""
        triangle = [entry for i, row in enumerate(self.curvature) for entry in row[: i + 1]]
        results = [[self.value], self.gradient, [*triangle, *self.solved]][: order + 1]
        return Loop(self.initial, self.steps, results=[value_of(number) for part in results for number in part])

    def add_priors(self, priors: Sequence[Prior]) -> None:
        """Turn the likelihood into a posterior, given each input's prior."""
        for i, prior in enumerate(priors):
            x = Node("parameter", (i,))
            penalty = value_of(-prior.log_density(Traced(x)))
            self.value = self.value + traced(penalty)
            if not self.gradient:
                continue
            (slope,) = differentiate([penalty], {x.digest: 1.0})
            (bend,) = differentiate([slope], {x.digest: 1.0})
            self.gradient[i] = self.gradient[i] + traced(slope)
            self.curvature[i][i] = self.curvature[i][i] + abs(traced(bend))


def solvable(equations: Equations, names: Sequence[str]) -> list[str]:
    """The parameters that have a closed form: those of a Gaussian response that the learner itself does not read."""
    if equations.options:
        return []
    read = equations.parameters_read
    return [name for name in SOLVED if names.index(name) not in read]


def objective(equations: Equations, priors: dict[str, Prior], inputs: Sequence[str], derivatives: bool) -> Objective:
    """The negative log-likelihood as a function of ``inputs``.

    ``priors`` covers all parameters. One that is neither an input nor fixed must be ``solvable``.
    """
    left_out = {name for name, prior in priors.items() if not prior.fixed and name not in inputs}
    assert left_out <= set(solvable(equations, list(priors)))
    p = {name: traced(prior.lower) for name, prior in priors.items()} | programs.parameters_of(inputs)
    leaves = {Node("parameter", (i,)).digest: value_of(p[name]) for i, name in enumerate(priors)}

    def bind(case: Assignments) -> dict[str, Value]:
        return dict(zip(case, substitute(case.values(), leaves)))

    symbols = programs.parameters_of(list(priors))
    scoring = [bind(case) for case in _scoring(equations, symbols)]
    initial = bind(equations.initial)
    updates = [bind(case) for case in programs.learning(equations, programs.RECEIVED)]
    count = len(inputs) if derivatives else 0
    for j in range(count):
        _add_tangents(j, list(equations.initial), initial, updates, scoring)
    sums: Sums = {}
    if equations.options:
        scored, result = _softmax(equations.options, count, scoring[0], sums)
    else:
        scored, result = _gaussian(p, priors, inputs[:count], inputs, scoring[0], sums)
    totals = {name: value_of(variable(name) + term) for name, term in sums.items()}
    result.initial |= initial
    result.steps = [
        Switch(programs.RESET, [initial]),
        Switch(programs.SCORE, scoring),
        Switch(value_of(1.0 * (Traced(programs.SCORE) < 0)), [totals | scored]),
        Switch(programs.LEARN, updates),
        *result.steps,
    ]
    return result


Sums = dict[str, Any]


def _sum(sums: Sums, name: str, term: Any) -> Any:
    """The sum of ``term`` over the scored trials."""
    if is_constant(value_of(term), 0):
        return np.float64(0)
    sums[name] = term
    return variable(name)


def _scoring(equations: Equations, p: programs.Parameters) -> list[dict[str, Value]]:
    """By branch: the prediction, or the other options' logits relative to the chosen one's."""
    if not equations.options:
        return [{"signal0": row[0]} for row in equations.predictions]
    cases = []
    for values, biases in zip(equations.predictions, equations.biases):
        for choice in range(equations.options):
            gaps = [
                p["beta"] * (traced(values[k]) - traced(values[choice])) + (traced(biases[k]) - traced(biases[choice]))
                for k in range(equations.options)
                if k != choice
            ]
            cases.append({f"signal{k}": value_of(gap) for k, gap in enumerate(gaps)})
    return cases


def _add_tangents(
    j: int,
    state: list[str],
    initial: dict[str, Value],
    updates: list[dict[str, Value]],
    scoring: list[dict[str, Value]],
) -> None:
    """Add ``name/j``, the derivative by input j, for every variable where it is not always 0."""
    tangents: dict[bytes, Value] = {Node("parameter", (j,)).digest: 1.0}

    def derive(cases: list[dict[str, Value]], names: Sequence[str]) -> list[dict[str, Value]]:
        kept = [[name for name in names if name in case] for case in cases]
        return [dict(zip(ns, differentiate([case[n] for n in ns], tangents))) for case, ns in zip(cases, kept)]

    def nonzero(cases: list[dict[str, Value]]) -> set[str]:
        return {name for case in cases for name, value in case.items() if not is_constant(value, 0)}

    live: set[str] = set()
    while (found := nonzero(derived := derive([initial, *updates], state))) - live:
        live |= found
        tangents |= {variable(name).node.digest: variable(f"{name}/{j}").node for name in live}
    signals = derive(scoring, [name for name in scoring[0] if "/" not in name])
    live |= nonzero(signals)
    for case, extra in zip([initial, *updates, *scoring], [*derived, *signals]):
        case |= {f"{name}/{j}": value for name, value in extra.items() if name in live}


def _signal(case: Assignments, k: int, j: int) -> Any:
    return variable(f"signal{k}/{j}") if f"signal{k}/{j}" in case else np.float64(0)


def _softmax(options: int, count: int, case: Assignments, sums: Sums) -> tuple[dict[str, Value], Objective]:
    others = range(options - 1)
    shares, largest, total = programs.softmax([np.float64(0), *(variable(f"signal{k}") for k in others)])
    slopes = [[_signal(case, k, j) for k in others] for j in range(count)]
    means = [sum(share * slope for share, slope in zip(shares[1:], row)) for row in slopes]
    curvature = [[None] * count for _ in range(count)]
    for i, j in combinations_with_replacement(range(count), 2):
        if options == 2:
            term = means[i] * (shares[0] * slopes[j][0])
        else:
            term = sum(s * a * b for s, a, b in zip(shares[1:], slopes[i], slopes[j])) - means[i] * means[j]
        curvature[i][j] = curvature[j][i] = _sum(sums, f"curvature{i},{j}", term)
    gradient = [_sum(sums, f"gradient{j}", mean) for j, mean in enumerate(means)]
    value = _sum(sums, "value", largest) + np.log(variable("product"))
    flush = Switch(programs.FLUSH, [assignments(value=value, product=1.0)])
    result = Objective({"product": 1.0}, [flush], value, gradient, curvature, [])
    return assignments(product=variable("product") * total), result


def _gaussian(
    p: programs.Parameters,
    priors: dict[str, Prior],
    varied: Sequence[str],
    inputs: Sequence[str],
    case: Assignments,
    sums: Sums,
) -> tuple[dict[str, Value], Objective]:
    columns = [np.float64(1), variable("signal0"), Traced(programs.RESPONSE)]
    columns += [_signal(case, 0, j) for j in range(len(varied))]
    gram: Any = np.empty((len(columns), len(columns)), object)
    for i, j in combinations_with_replacement(range(len(columns)), 2):
        gram[i, j] = gram[j, i] = _sum(sums, f"gram{i},{j}", columns[i] * columns[j])
    n = gram[0, 0]
    bounds = {
        name: (p[name], p[name]) if name in inputs else (priors[name].lower, priors[name].upper) for name in SOLVED
    }
    intercept, slope, squares = _least_squares(gram, bounds)
    sd = p["sd"] if "sd" in inputs else np.clip(np.sqrt(squares / n), *bounds["sd"])
    precision = 1 / (sd * sd)
    value = n * np.log(sd * math.sqrt(2 * math.pi)) + 0.5 * squares * precision

    residual = gram[2] - gram[0] * intercept - gram[1] * slope  # each column's product with the residuals
    for pivot, (name, found) in enumerate((("intercept", intercept), ("slope", slope))):
        if name not in inputs and not priors[name].fixed:  # project out what the solved parameter absorbs
            inside = (found > priors[name].lower) & (found < priors[name].upper) & (gram[pivot, pivot] > 1e-200)
            gram = gram - np.outer(gram[pivot], gram[pivot]) * np.where(inside, 1 / gram[pivot, pivot], 0.0)
    # The mean's derivative by each input, as weights on the columns.
    moves = [{3 + j: slope} | {k: 1.0 for k in (0, 1) if name == SOLVED[k]} for j, name in enumerate(varied)]
    gradient = [-precision * sum(weight * residual[k] for k, weight in move.items()) for move in moves]
    curvature = [
        [precision * sum(a * b * gram[i, j] for i, a in row.items() for j, b in column.items()) for column in moves]
        for row in moves
    ]
    if "sd" in varied:
        at = varied.index("sd")
        gradient[at] = gradient[at] + (n - squares * precision) / sd
        curvature[at][at] = curvature[at][at] + 2 * precision * np.maximum(n, squares * precision)
    solved = [found for name, found in zip(SOLVED, (intercept, slope, sd)) if name not in inputs]
    return {}, Objective({}, [], value, gradient, curvature, solved)


def _least_squares(gram: Any, bounds: dict[str, tuple[Any, Any]]) -> tuple[Any, Any, Any]:
    """The best intercept and slope inside their bounds, and the residual sum of squares.

    The problem is convex, so if the intercept is out of bounds at the best bounded slope, it belongs on that bound.
    """
    n, mean_signal, mean_response = gram[0, 0], gram[0, 1] / gram[0, 0], gram[0, 2] / gram[0, 0]
    spread = np.maximum(gram[1, 1] - gram[0, 1] * mean_signal, 0.0)
    overlap = gram[1, 2] - gram[0, 1] * mean_response
    slope = np.clip(np.where(spread > 1e-13 * gram[1, 1], overlap / spread, 0.0), *bounds["slope"])
    wanted = mean_response - slope * mean_signal
    intercept = np.clip(wanted, *bounds["intercept"])
    refitted = np.where(gram[1, 1] > 0, (gram[1, 2] - intercept * gram[0, 1]) / gram[1, 1], 0.0)
    slope = np.where(intercept == wanted, slope, np.clip(refitted, *bounds["slope"]))
    offset = mean_response - intercept - slope * mean_signal
    squares = gram[2, 2] - gram[0, 2] * mean_response - slope * (2 * overlap - slope * spread) + n * offset * offset
    return intercept, slope, np.maximum(squares, 0.0)
