"""Refit each data set's site where its posterior lies, by matching moments over a few nodes.

This is the update of expectation propagation (Minka, 2001), with quasi-Monte Carlo in place of exact moments. A site
changes by the difference between the moments under the true likelihood and under the site, both taken on the same
nodes. Most of the nodes' error cancels in that difference, and all of it if the likelihood is Gaussian.
"""

from typing import NamedTuple

import numpy as np

from bayesdesign.inference.population.nodes import PlacedNodes
from bayesdesign.inference.population.sites import Sites
from bayesdesign.inference.population.small_matrices import (
    concave,
    dot,
    identity,
    inverted,
    softmax,
    times,
    transformed,
)
from bayesdesign.model.trials import Array

NODES_PER_DIMENSION = 4  # the fewest effective ones that moments are taken from
MOST_FLATTENINGS = 12


class Tilted(NamedTuple):
    """Each data set's posterior under its true likelihood, as weights on nodes. All else is a function of the node."""

    placed: PlacedNodes
    weights: Array  # data sets x nodes
    sites: Sites  # scaled to the true evidence
    normal_mean: Array  # of the posterior that the site gives
    normal_precision: Array
    normal_weights: Array

    @classmethod
    def of(cls, placed: PlacedNodes, sites: Sites, means: Array, covariances: Array) -> "Tilted":
        """Correct the normal posteriors that the sites gave, by the true likelihood over the site."""
        rule, (mean, covariance) = placed.rule, placed.standardised(means, covariances)
        precision = inverted(covariance).inverse
        normal = rule.log_weights + rule.quadratic(precision - identity(mean.shape[1]), times(precision, mean))
        normal_weights, normal_total = softmax(normal)
        own = sites.substituted(placed.means, placed.roots)
        ratios = placed.log_likelihoods - rule.quadratic(own.precision, own.natural)
        impossible = ~np.isfinite(ratios.max(axis=1))  # at every node, so the site stays as it was
        ratios[impossible] = own.constant[impossible, None]
        weights, total = softmax(normal + ratios)
        return cls(placed, weights, own._replace(constant=total - normal_total), mean, precision, normal_weights)

    def matching_sites(self, slack: Array, share: float) -> Sites:
        """The sites that give these posteriors' evidence, and go that share of the way to their means and covariances.

        A likelihood need not be log-concave, so a site's precision may be negative, down to minus its ``slack``.
        """
        placed, old, mean = self.placed, self.sites, self.normal_mean
        # Taken about the old mean, a spread is the same once the mean has settled, and does not collapse on the way.
        old_centre, old_spread = placed.rule.moments(self.normal_weights, mean)
        centre, spread = placed.rule.moments(share * self._tempered() + (1 - share) * self.normal_weights, mean)
        precision = old.precision + inverted(spread).inverse - inverted(old_spread).inverse
        slack = transformed(slack, placed.roots)
        change = concave(precision + slack) - slack - old.precision

        posterior_precision, shift = self.normal_precision + change, centre - old_centre
        slope = times(posterior_precision, shift)
        narrowing = inverted(posterior_precision).log_determinant - inverted(self.normal_precision).log_determinant
        from_mean = Sites(change, slope, (narrowing - dot(shift, slope)) / 2)
        to_node = placed.inverse_roots
        origin = -times(to_node, placed.means)  # the node where z is 0
        return old.substituted(origin, to_node).plus(from_mean.substituted(origin - mean, to_node))

    def _tempered(self) -> Array:
        """Weights on too few effective nodes give wild moments, and are flattened until they do not."""
        weights, fewest = self.weights.copy(), NODES_PER_DIMENSION * self.normal_mean.shape[1]
        for _ in range(MOST_FLATTENINGS):
            if not (few := dot(weights, weights) > 1 / fewest).any():
                break
            halfway = np.sqrt(np.maximum(weights[few], np.finfo(float).tiny) * self.normal_weights[few])
            weights[few] = halfway / halfway.sum(axis=1, keepdims=True)
        return weights
