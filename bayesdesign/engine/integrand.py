"""The loop that a posterior is integrated with."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bayesdesign.engine.equations import Equations
from bayesdesign.engine.llvm import Loop
from bayesdesign.engine.objective import objective
from bayesdesign.engine.paths import path_for
from bayesdesign.engine.paths.path import Proposal
from bayesdesign.engine.symbols import Node, substitute
from bayesdesign.engine.traced import Traced, traced, value_of
from bayesdesign.model.priors import Prior

WEIGHT, LOGLIK, QUANTITIES = 0, 1, 2  # the rows of the results, of which the quantities take all from theirs on


def integrand(equations: Equations, priors: dict[str, Prior], sampled: Sequence[str], proposed: Sequence[str]) -> Loop:
    """Takes the values of ``sampled``, then a standard normal score for each parameter that the path proposes.

    Returns a log weight whose exponential has the marginal likelihood as its prior mean, the log-likelihood, and then
    the free parameters in the model's order and the derived quantities.
    """
    inputs = [*sampled, *proposed]
    nodes = {name: Node("parameter", (i,)) for i, name in enumerate(inputs)}
    values: dict[str, Any] = {name: Traced(nodes[name]) if name in nodes else p.lower for name, p in priors.items()}
    proposal = Proposal()
    if proposed:
        proposal = path_for(equations).propose(priors, values, {name: values[name] for name in proposed})
    values |= proposal.values
    loop = objective(equations, priors, inputs, derivatives=False).loop(0)
    (loss,) = substitute(loop.results, {nodes[name].digest: value_of(values[name]) for name in proposed})
    leaves = {Node("parameter", (i,)).digest: value_of(values[name]) for i, name in enumerate(priors)}
    results = [proposal.log_ratio - traced(loss), -traced(loss), *(values[name] for name in priors if name in nodes)]
    return replace(loop, results=[*map(value_of, results), *substitute(equations.derived.values(), leaves)])
