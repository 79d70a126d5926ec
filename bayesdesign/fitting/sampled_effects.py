"""An effect's posterior in PyMC's hierarchical model, which has one covariance and no non-learners."""

from typing import Any

import numpy as np

from bayesdesign.analysis.effects import NON_LEARNERS, Effect
from bayesdesign.analysis.estimates import Estimate
from bayesdesign.analysis.hierarchical import HierarchicalAnalysis
from bayesdesign.analysis.quantity import Quantity
from bayesdesign.analysis.regression import Columns
from bayesdesign.inference.links import Link
from bayesdesign.inference.population.nodes import fewest_nodes, nodes
from bayesdesign.model.trials import Array

MOST_DRAWS = 1000


def posterior_of(effect: Effect, fast: HierarchicalAnalysis, trace: Any) -> Estimate | None:
    """The posterior mean and 95% credible interval of the same contrast of means. That model has no sessions."""
    if len(fast.sessions) > 1 or effect.parameters == (NON_LEARNERS,):
        return None
    likelihood, rows, posterior = fast.study.likelihood, fast.design.rows, trace.posterior
    links = {name: Link(scale.link.lower, scale.link.upper) for name, scale in likelihood.scales.items()}
    size, rule = len(links), nodes(len(links), fewest_nodes(len(links)))
    centres = np.column_stack(
        [link.forward(posterior[f"{name}_median"].values.ravel()) for name, link in links.items()]
    )
    spreads, correlations = posterior["spread"].values, posterior["correlation"].values
    roots = spreads.reshape(-1, size, 1) * np.linalg.cholesky(correlations.reshape(-1, size, size))
    shifts = posterior["shift"].values if "shift" in posterior else np.zeros((len(centres), rows.shape[1], size))
    shifts = shifts.reshape(len(centres), -1, size)
    person_weights, quantities = fast.least_squares_weights(effect), likelihood.quantities
    analysed, chosen = rows[fast.study.people], range(0, len(centres), max(len(centres) // MOST_DRAWS, 1))
    draws = []
    for draw, error in zip(chosen, _errors_of_average(analysed, fast.columns, len(chosen))):
        means = centres[draw] + (analysed + error - rows.mean(axis=0)) @ shifts[draw]
        linked = (means[:, None] + (roots[draw] @ rule.points).T).reshape(-1, size)
        table = likelihood.completed([link.backward(column) for link, column in zip(links.values(), linked.T)])
        values = np.array([Quantity(text, quantities)(table).reshape(len(means), -1) for text in effect.parameters])
        draws.append(effect.within_people(fast.sessions)[0] @ (values @ np.exp(rule.log_weights)) @ person_weights)
    return Estimate(value=float(np.mean(draws)), interval=np.quantile(draws, [0.025, 0.975]).tolist())


def _errors_of_average(rows: Array, columns: Columns, draws: int) -> Array:
    """Draws x predictors: how far the population's average covariates might lie from the sample's.

    They come from the Bayesian bootstrap. The groups' sizes were chosen, so only variation within groups counts.
    """
    members, covariates = rows[:, : columns.groups], rows[:, columns.sample_centred]
    within_groups = covariates - members @ np.linalg.lstsq(members, covariates)[0]
    errors = np.zeros((draws, rows.shape[1]))
    errors[:, columns.sample_centred] = np.random.default_rng(0).dirichlet(np.ones(len(rows)), draws) @ within_groups
    return errors
