"""What a fitted population says about quantities of each person that were not observed directly."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bayesdesign.inference.population.fit import PopulationFit
from bayesdesign.inference.population.nodes import fewest_nodes, nodes
from bayesdesign.inference.population.small_matrices import outer
from bayesdesign.model.trials import Array

Function = Callable[[Array], Array]  # rows of all a model's quantities -> one number each


@dataclass(frozen=True)
class Imputed:
    """Some outcomes of each person, and all that is uncertain about them.

    The sensitivities are derivatives by independent standard normal errors of the fitted population.
    """

    weights: Array  # people: the probability that a person counts
    means: Array  # people x outcomes: the posterior mean, if they count
    covariances: Array  # people x outcomes x outcomes: the posterior covariance, likewise
    sensitivity: Array  # people x outcomes x errors: of the weight times the mean
    weight_sensitivity: Array  # people x errors

    def combined(self, matrix: Array) -> "Imputed":
        """The outcomes that a matrix's rows make of these."""
        return replace(
            self,
            means=self.means @ matrix.T,
            covariances=matrix @ self.covariances @ matrix.T,
            sensitivity=matrix @ self.sensitivity,
        )


@np.errstate(all="ignore")
def of_learners(fitted: PopulationFit, quantities: Sequence[Function]) -> Imputed:
    """Each quantity in each session, session by session within a quantity.

    A person counts if they learn in some session. A session in which they do not is filled in, as a missed one is.
    """
    marginal, scoring = fitted.marginal, fitted.scoring
    counted = slice(marginal.patterns.with_learning)
    chances = np.maximum(marginal.probabilities[:, counted], np.finfo(float).tiny)
    weights = chances.sum(axis=1)
    of_chances = chances[:, :, None] * scoring.of_log_probabilities[:, counted]
    by_pattern = [_under_pattern(fitted, quantities, pattern) for pattern in range(chances.shape[1])]
    means, covariances, sensitivities = (np.stack(each, axis=1) for each in zip(*by_pattern))
    given_learning = chances / weights[:, None]
    mean = np.einsum("nc,ncm->nm", given_learning, means)
    deviations = means - mean[:, None]
    covariance = np.einsum("nc,ncij->nij", given_learning, covariances + outer(deviations, deviations))
    sensitivity = np.einsum("nc,ncmp->nmp", chances, sensitivities) + means.mT @ of_chances
    root = scoring.error_root
    return Imputed(weights, mean, covariance, sensitivity @ root, of_chances.sum(axis=1) @ root)


def _under_pattern(fitted: PopulationFit, quantities: Sequence[Function], pattern: int) -> tuple[Array, Array, Array]:
    """The outcomes' posterior means and covariances, and the means' derivatives by the population.

    The derivatives follow from Stein's lemma: an outcome's covariances with the node and with its square are its
    average slope and curvature over the posterior. They are taken on the scale where the population is standard normal.
    """
    marginal, study = fitted.marginal, fitted.study
    centres, roots = marginal.means[:, pattern], np.linalg.cholesky(marginal.covariances[:, pattern])
    people, size = centres.shape
    rule = nodes(size, 2 * fewest_nodes(size))
    points = centres[:, None] + (roots @ rule.points).mT
    table = study.likelihood.values(points.reshape(-1, study.size))
    values = np.concatenate([each(table).reshape(people, -1, study.sessions).mT for each in quantities], axis=1)

    node_weights = np.exp(rule.log_weights)
    means = values @ node_weights
    deviations = values - means[:, :, None]
    weighted = deviations * node_weights
    to_prior = (marginal.inverse_roots @ roots).mT
    by_mean = weighted @ rule.points.T @ to_prior
    curvature = (weighted @ rule.squares).reshape(people, -1, size, size)
    by_covariance = outer(by_mean, marginal.standardised.means[:, None, pattern])
    by_covariance += to_prior.mT[:, None] @ curvature @ to_prior[:, None] / 2
    by_logits = np.zeros((*means.shape, marginal.patterns.features.shape[1]))
    return means, weighted @ deviations.mT, fitted.scoring.by_population(by_mean, by_covariance, by_logits)


def of_not_learning(fitted: PopulationFit) -> Imputed:
    """Whether a person is a non-learner in each session, as 1 or 0. Everyone counts.

    Half a person's variance is added to each group, so that one without any non-learner still has an uncertain share.
    """
    marginal, scoring = fitted.marginal, fitted.scoring
    chances, group = marginal.probabilities, marginal.predictors.group
    deviations = marginal.patterns.not_learning - marginal.not_learning[:, None]
    weighted = (chances[:, :, None] * deviations).mT
    added = 0.5 / np.bincount(group)[group, None, None] * np.eye(fitted.study.sessions)
    sensitivity = weighted @ scoring.of_log_probabilities @ scoring.error_root
    everyone, unmoved = np.ones(len(group)), np.zeros_like(sensitivity[:, 0])
    return Imputed(everyone, marginal.not_learning, weighted @ deviations + added, sensitivity, unmoved)
