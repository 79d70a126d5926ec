"""The posterior of one group's population, with its share of non-learners, by Gibbs sampling.

The fit's sites shape the proposals, which the true likelihood then accepts or refuses. So a poor site slows the chains
and does not bias them.

In z values, each mean has a standard t prior. Under a normal one, people who all lie far from the fitting prior's
median would be explained by a large SD. The covariance has the prior of Huang and Wand (2013): half-t SDs of scale 1.
The shares have the Dirichlet prior of the fast fit, and an outlier's evidence stays as that fit found it.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from bayesdesign.inference.population.fit import PopulationFit
from bayesdesign.inference.population.mixture import KINDS, LEARNER, NON_LEARNER, OUTLIER, PRIOR_PEOPLE, patterns
from bayesdesign.inference.population.sites import Sites
from bayesdesign.inference.population.small_matrices import concave, dot, outer, times
from bayesdesign.model.trials import Array

FREEDOM = 4  # of the t and half-t priors. Each correlation's density is then proportional to 1 - r^2.
STEP_LENGTHS = (0.35, 2.5)  # the range of a random walk's, in SDs of the posterior under the sites
MOVING = 0.35  # the chance that a parameter takes part in a move
REPEATS = 3  # of the cheap moves, in each sweep


class PopulationDraws(NamedTuple):
    """In z values. Each array starts with chains x draws."""

    means: Array  # parameters
    sds: Array  # parameters
    correlations: Array  # parameters x parameters
    share: Array  # of non-learners
    people: Array  # people x parameters
    not_learning: Array  # people: the probability of being a non-learner, given the rest of the draw

    def followed_by(self, later: "PopulationDraws") -> "PopulationDraws":
        """Every second draw of both runs."""
        return PopulationDraws(*(np.concatenate(both, axis=1)[:, 1::2] for both in zip(self, later)))

    def of_population(self) -> Array:
        """Chains x draws x all the numbers that describe the population."""
        rows, columns = np.triu_indices(self.means.shape[2], 1)
        return np.dstack([self.means, self.sds, self.correlations[..., rows, columns], self.share])


class Chains:
    """All chains at once, along each array's first axis, for a study with one session and one mean.

    They start apart, near the fit.
    """

    def __init__(self, fitted: PopulationFit, chains: int, seed: int) -> None:
        self.study, self.sites, self.random = fitted.study, _concave_sites(fitted), np.random.default_rng(seed)
        marginal, size = fitted.marginal, fitted.study.size
        self.columns = [self.study.columns(kind) for kind in (LEARNER, NON_LEARNER)]
        self.person = np.arange(len(self.study.people))
        errors = np.linalg.norm(fitted.scoring.error_root[:size], axis=1)
        self.mean = marginal.population.means[0] + 2 * errors * self.random.normal(size=(chains, size))
        stretch = self.random.lognormal(0, 0.3, (chains, size))
        self.precision = np.linalg.inv(marginal.population.covariances[0]) * outer(stretch, stretch)
        self.kind = self._drawn_kinds(np.tile(marginal.log_evidence + np.log(marginal.shares), (chains, 1, 1)))
        self.people = marginal.means[self.person, self.kind]  # chains x people x z values
        self.logliks = self._logliks(self.people)  # chains x people x kinds
        self.shares = self._drawn_shares()  # chains x 1 x kinds

    def run(self, draws: int, thinning: int = 1, advance: Callable[[int], None] = lambda _: None) -> PopulationDraws:
        """Go on for so many draws, with ``thinning`` sweeps for each. ``advance`` is told of every draw."""
        kept = []
        with np.errstate(invalid="ignore"):  # a move between two impossible points is refused
            for _ in range(draws):
                for _ in range(thinning):
                    self._sweep()
                learning = softmax(np.log(self.shares) + self.logliks, axis=2)[..., LEARNER]
                kept.append((self.mean, self.precision, 1 - self.shares[:, 0, LEARNER], self.people, 1 - learning))
                advance(1)
        means, precisions, *rest = (np.stack(each, axis=1) for each in zip(*kept))
        covariances = np.linalg.inv(precisions)
        sds = np.sqrt(np.diagonal(covariances, axis1=2, axis2=3))
        return PopulationDraws(means, sds, covariances / outer(sds, sds), *rest)

    def _sweep(self) -> None:
        self._people_near_sites()
        for _ in range(REPEATS):
            self._people_from_population()
        self.shares = self._drawn_shares()
        hidden_precisions = self._draw_mean()
        self._move_everyone(hidden_precisions, self._draw_covariance())

    def _drawn_kinds(self, log_weights: Array) -> Array:
        """Chains x people, in proportion to the weights along the last axis (the Gumbel-max method)."""
        return (log_weights + self.random.gumbel(size=log_weights.shape)).argmax(axis=2)

    def _accepted(self, gain: Array) -> Array:
        return gain > -self.random.exponential(size=gain.shape)

    def _steps(self, shape: tuple[int, ...]) -> Array:
        """Normal vectors along the last axis. Their lengths vary at random, so none has to be tuned."""
        shortest, longest = np.log(STEP_LENGTHS)
        lengths = np.exp(self.random.uniform(shortest, longest, (*shape[:-1], 1)))
        return lengths * self.random.normal(size=shape)

    def _logliks(self, people: Array) -> Array:
        """Chains x people x kinds, and minus infinity where there is none."""
        found = np.empty((len(KINDS), *people.shape[:2]))
        found[OUTLIER] = self.study.as_outlier
        for kind, likelihood in enumerate(self.study.likelihoods):
            found[kind] = likelihood.at(self.study.fields, people[..., self.columns[kind]])
        return found.transpose(1, 2, 0)

    def _excess(self, kind: Array, people: Array, logliks: Array) -> Array:
        """How far each person's true log-likelihood lies above their site."""
        precision, natural, constant = (each[self.person, kind] for each in self.sites)
        return _of_kind(logliks, kind) - constant - dot(natural - times(precision, people) / 2, people)

    def _take(self, accepted: Array, kind: Array, people: Array, logliks: Array) -> None:
        self.kind = np.where(accepted, kind, self.kind)
        self.people = np.where(accepted[..., None], people, self.people)
        self.logliks = np.where(accepted[..., None], logliks, self.logliks)

    def _people_near_sites(self) -> None:
        """Propose each person's kind and z values together, from their posterior under the sites.

        A random walk in steps of that posterior's shape then frees whoever is where a site is too low.
        """
        root = np.linalg.inv(np.linalg.cholesky(self.sites.precision + self.precision[:, None, None])).mT
        centre = times(root.mT, self.sites.natural + times(self.precision, self.mean)[:, None, None])
        evidence = self.sites.constant + dot(centre, centre) / 2 + np.log(np.einsum("...ii->...i", root)).sum(axis=3)
        kind = self._drawn_kinds(np.log(self.shares) + evidence)
        people = times(_of_kind(root, kind), _of_kind(centre, kind) + self.random.normal(size=self.people.shape))
        logliks = self._logliks(people)
        gain = self._excess(kind, people, logliks) - self._excess(self.kind, self.people, self.logliks)
        self._take(self._accepted(gain), kind, people, logliks)

        step = times(_of_kind(root, self.kind), self._steps(self.people.shape))
        logliks = self._logliks(self.people + step)
        prior_loss = dot((self.people + step / 2 - self.mean[:, None]) @ self.precision, step)
        gain = _of_kind(logliks - self.logliks, self.kind) - prior_loss
        self._take(self._accepted(gain), self.kind, self.people + step, logliks)

    def _people_from_population(self) -> None:
        """Redraw some of each person's z values from the population, given their others, and then their kind.

        This reaches the tails and second modes that a site leaves out.
        """
        moves = self._some_parameters()
        root = _root_among(moves, self.precision)
        to_centre = (self.mean[:, None] - self.people) @ self.precision @ root
        people = self.people + (to_centre + self.random.normal(size=self.people.shape)) @ root.mT
        logliks, log_shares = self._logliks(people), np.log(self.shares)
        new, old = (np.logaddexp.reduce(log_shares + each, axis=2) for each in (logliks, self.logliks))
        self._take(self._accepted(new - old), self.kind, people, logliks)
        self.kind = self._drawn_kinds(log_shares + self.logliks)

    def _some_parameters(self) -> Array:
        """Chains x parameters: a random choice of at least one."""
        lots = self.random.random(self.mean.shape)
        return lots <= np.maximum(lots.min(axis=1, keepdims=True), MOVING)

    def _drawn_shares(self) -> Array:
        counts = np.eye(len(KINDS))[self.kind].sum(axis=1, keepdims=True)
        gammas = self.random.gamma(PRIOR_PEOPLE * patterns(1).prior + counts)
        return gammas / gammas.sum(axis=2, keepdims=True)

    def _draw_mean(self) -> Array:
        """A t prior is a normal one with a hidden precision. Draw those, which are returned, and then the means."""
        _, count, size = self.people.shape
        hidden = self.random.gamma((FREEDOM + 1) / 2, 2 / (FREEDOM + self.mean**2))
        root = np.linalg.inv(np.linalg.cholesky(count * self.precision + hidden[:, None] * np.eye(size)))
        centre = times(root, times(self.precision, self.people.sum(axis=1)))
        self.mean = times(root.mT, centre + self.random.normal(size=centre.shape))
        return hidden

    def _draw_covariance(self) -> Array:
        """Draw the prior's hidden scales, which are returned, and then the inverse-Wishart covariance."""
        chains, count, size = self.people.shape
        rates = (1 + FREEDOM * np.diagonal(self.precision, axis1=1, axis2=2)) / 2
        scales = np.sqrt(self.random.gamma((FREEDOM + size) / 2, 1 / rates))
        deviations = self.people - self.mean[:, None]
        scatter = deviations.mT @ deviations + FREEDOM * outer(scales, scales) * np.eye(size)
        noise = self.random.normal(size=(chains, FREEDOM + size - 1 + count, size))
        rows = noise @ np.linalg.inv(np.linalg.cholesky(scatter))
        self.precision = rows.mT @ rows
        return scales

    def _move_everyone(self, hidden_precisions: Array, scales: Array) -> None:
        """Shift and stretch the population with its people in it, without which chains stick at a small SD.

        The means and scales take a random walk whose shape comes from the sites, and so follows their ridges. Each
        step moves only some parameters, so that one with poor sites holds up no other.
        """
        chains, _, size = self.people.shape
        offsets = (self.people - self.mean[:, None]) / scales[:, None]
        terms = np.concatenate([np.ones_like(offsets), offsets], axis=2)
        of_sites = np.tile(self.sites.precision[self.person, self.kind], (2, 2))
        of_prior = np.hstack([hidden_precisions, np.ones_like(scales)])
        precision = np.einsum("cni,cnij,cnj->cij", terms, of_sites, terms) + of_prior[:, None] * np.eye(2 * size)
        now = np.hstack([self.mean, scales])
        for _ in range(REPEATS):
            root = _root_among(np.tile(self._some_parameters(), 2), precision)
            then = now + times(root, self._steps((chains, 2 * size)))
            people = then[:, None, :size] + then[:, None, size:] * offsets
            logliks = self._logliks(people)
            prior_loss = dot(of_prior, then**2 - now**2) / 2
            accepted = self._accepted(_of_kind(logliks - self.logliks, self.kind).sum(axis=1) - prior_loss)[:, None]
            self._take(accepted, self.kind, people, logliks)
            now = np.where(accepted, then, now)
        shrinking = scales / now[:, size:]
        self.mean, self.precision = now[:, :size], self.precision * outer(shrinking, shrinking)


def _root_among(moves: Array, precision: Array) -> Array:
    """A root of the covariance of the coordinates that move, given the others, whose rows and columns are 0."""
    both = outer(moves, moves)
    return both * np.linalg.inv(np.linalg.cholesky(np.where(both, precision, np.eye(moves.shape[1])))).mT


def _of_kind(by_kind: Array, kind: Array) -> Array:
    """From chains x people x kinds, each person's own."""
    return by_kind[np.arange(len(kind))[:, None], np.arange(kind.shape[1]), kind]


def _concave_sites(fitted: PopulationFit) -> Sites:
    """People x kinds. Without negative curvature they suit any population. They agree with the fit's at its means."""
    sites, means = fitted.study.by_pattern(), fitted.marginal.means
    precision = concave(sites.precision)
    added = times(precision - sites.precision, means)
    return Sites(precision, sites.natural + added, sites.constant - dot(added, means) / 2)
