"""From data sets to people, and back.

A site belongs to one data set, which is one person's session. A posterior belongs to a person under one pattern, and is
about their z values in all sessions.
"""

from typing import NamedTuple

import numpy as np

from bayesdesign import jit
from bayesdesign.inference.population.marginal import Marginal
from bayesdesign.inference.population.sites import Sites
from bayesdesign.inference.population.small_matrices import Normals
from bayesdesign.model.trials import Array

_TINY = float(np.finfo(float).tiny)


class Places(NamedTuple):
    """Where the data sets of one kind of person (a learner, say) lie in arrays of people x patterns x z values."""

    person: Array  # of each data set
    suits: Array  # data sets x patterns: whether the pattern makes it one of this kind
    columns: Array  # data sets x its z values: their places among the person's

    def add(self, sites: Sites, joint: Sites) -> None:
        """Add the data sets' sites to the people's, in place."""
        _add(self, sites, joint)

    def posteriors(self, marginal: Marginal) -> Normals:
        """Each data set's posterior mean and covariance, averaged over the patterns that suit it."""
        return _averaged(self, marginal.probabilities, Normals(marginal.means, marginal.covariances))


@jit.compiled
def _add(places: Places, sites: Sites, joint: Sites) -> None:
    for row, c in np.ndindex(places.suits.shape):
        if places.suits[row, c]:
            n, own = places.person[row], places.columns[row]
            joint.constant[n, c] += sites.constant[row]
            for i in range(len(own)):
                joint.natural[n, c, own[i]] += sites.natural[row, i]
                for j in range(len(own)):
                    joint.precision[n, c, own[i], own[j]] += sites.precision[row, i, j]


@jit.compiled
def _averaged(places: Places, probabilities: Array, joint: Normals) -> Normals:
    person, suits, columns = places
    rows, size = columns.shape
    means, covariances, totals = np.zeros((rows, size)), np.zeros((rows, size, size)), np.zeros(rows)
    for row, c in np.ndindex(suits.shape):
        totals[row] += (probabilities[person[row], c] + _TINY) * suits[row, c]
    for row, c in np.ndindex(suits.shape):
        if suits[row, c]:
            n, own = person[row], columns[row]
            weight = (probabilities[n, c] + _TINY) / totals[row]
            for i in range(size):
                means[row, i] += weight * joint.means[n, c, own[i]]
                for j in range(size):
                    covariances[row, i, j] += weight * joint.covariances[n, c, own[i], own[j]]
    return Normals(means, covariances)
