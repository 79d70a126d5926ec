"""A study's data sets under one model, with their sites."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bayesdesign.inference.population.likelihood import IMPOSSIBLE, Likelihood
from bayesdesign.inference.population.marginal import Marginal
from bayesdesign.inference.population.mixture import KINDS, LEARNER, OUTLIER, patterns
from bayesdesign.inference.population.moments import Tilted
from bayesdesign.inference.population.nodes import PlacedNodes, fewest_nodes, nodes, rotations
from bayesdesign.inference.population.outliers import Outliers
from bayesdesign.inference.population.sites import Sites
from bayesdesign.model.trials import Array, Trials

SLACK = 0.2  # the share of the population's precision that a site with a negative precision may take away


@dataclass(frozen=True)
class StudySites:
    """One row per data set that can be analysed. A person has one in each session, or lacks some.

    A person's z values in all sessions form one vector, so the population's covariance says how sessions go together.
    """

    likelihoods: tuple[Likelihood, Likelihood]  # of a learner and of a non-learner
    sites: tuple[Sites, ...]  # likewise
    outliers: Outliers
    as_outlier: Array  # each data set's log evidence, which is its whole site
    fields: Array
    person: Array  # each data set's, counted over the people who have any
    session: Array
    sessions: int
    people: Array  # each analysed person's place among those who were offered
    rank: Array  # each data set's, by its likelihood, so that its nodes do not depend on the order of people
    placed: tuple[PlacedNodes | None, ...] = (None, None)  # the nodes on which the sites were last fitted

    @classmethod
    def of(cls, likelihood: Likelihood, sessions: Sequence[Trials], usable: Array) -> "StudySites":
        """From everyone's trials in each session. ``usable`` is sessions x people.

        A data set without a finite likelihood is left out too.
        """
        assert likelihood.non_learner is not None
        length = max(trials.type.shape[1] for trials in sessions)
        fields = np.concatenate([likelihood.layout.pack(trials.padded_to(length)) for trials in sessions])
        rows = np.flatnonzero(usable)
        fields = fields if usable.all() else fields[rows]
        learner, finite = likelihood.first_sites(fields, likelihood.mode(fields))
        fields, rows = fields if finite.all() else fields[finite], rows[finite]
        modes = likelihood.non_learner.mode(fields)
        non_learner, possible = likelihood.non_learner.first_sites(fields, modes)
        non_learner.constant[~possible] = IMPOSSIBLE
        session, offered = np.divmod(rows, usable.shape[1])
        people, person = np.unique(offered, return_inverse=True)
        sites = (learner.only(finite), non_learner)
        rank = np.argsort(np.argsort(sites[LEARNER].constant))
        likelihoods, outliers = (likelihood, likelihood.non_learner), Outliers.of(likelihood.non_learner, fields, modes)
        as_outlier = outliers.log_evidence(np.ones(len(fields)))
        return cls(likelihoods, sites, outliers, as_outlier, fields, person, session, len(usable), people, rank)

    @property
    def likelihood(self) -> Likelihood:
        """A learner's."""
        return self.likelihoods[LEARNER]

    @property
    def size(self) -> int:
        """The free parameters in one session."""
        return len(self.likelihood.scales)

    def selector(self, kind: int) -> Array:
        """The rows of the identity that pick the z values that a learner has, or a non-learner."""
        names = list(self.likelihood.scales)
        return np.eye(self.size)[[names.index(name) for name in self.likelihoods[kind].scales]]

    def by_pattern(self) -> Sites:
        """People x patterns: a person's site over all their sessions."""
        start, size = (len(self.people), self.sessions, len(KINDS)), self.size
        precision, natural, constant = np.zeros((*start, size, size)), np.zeros((*start, size)), np.zeros(start)
        for kind, sites in enumerate(self.sites):
            place, selector = (self.person, self.session, kind), self.selector(kind)
            precision[place] = selector.T @ sites.precision @ selector
            natural[place], constant[place] = sites.natural @ selector, sites.constant
        constant[self.person, self.session, OUTLIER] = self.as_outlier
        chosen = (slice(None), np.arange(self.sessions), patterns(self.sessions).kinds)
        joint = natural[chosen].reshape(len(self.people), -1, self.sessions * size)
        on_diagonal = precision[chosen][:, :, :, :, None, :] * np.eye(self.sessions)[:, None, :, None]
        return Sites(on_diagonal.reshape(*joint.shape, -1), joint, constant[chosen].sum(axis=2))

    def normal_posteriors(self, marginal: Marginal, kind: int) -> tuple[Array, Array]:
        """Each data set's posterior mean and covariance, if it is a learner's, or a non-learner's."""
        suits = marginal.patterns.kinds.T[self.session] == kind
        chances = suits * np.maximum(marginal.probabilities[self.person], np.finfo(float).tiny)
        chances /= chances.sum(axis=1, keepdims=True)
        shape = (*marginal.probabilities.shape, self.sessions, self.size)
        means = marginal.means.reshape(shape)[self.person, :, self.session]
        covariances = marginal.covariances.reshape(*shape, *shape[2:])[self.person, :, self.session, :, self.session]
        return np.einsum("nc,nci->ni", chances, means), np.einsum("nc,ncij->nij", chances, covariances)

    def tilted(self, marginal: Marginal, kind: int, fineness: int) -> Tilted:
        """The same posteriors under the true likelihood, on so many times the fewest nodes."""
        (means, covariances), selector = self.normal_posteriors(marginal, kind), self.selector(kind)
        own = means @ selector.T, selector @ covariances @ selector.T
        rule, placed = nodes(len(selector), fineness * fewest_nodes(len(selector))), self.placed[kind]
        if placed and placed.rule is rule:
            placed = placed.following(self.likelihoods[kind], self.fields, *own)
        else:
            turned = rotations(len(selector), len(self.rank))[self.rank]
            placed = PlacedNodes.under(self.likelihoods[kind], self.fields, *own, rule, turned)
        return Tilted.of(placed, self.sites[kind], *own)

    def _slack(self, marginal: Marginal, kind: int) -> Array:
        """How far below 0 each site's precision may lie, so that no posterior is much wider than the population."""
        shape, selector = (self.sessions, self.size), self.selector(kind)
        blocks = np.einsum("gsisj->gsij", marginal.population.covariances.reshape(-1, *shape, *shape))
        precisions = np.linalg.inv(selector @ blocks @ selector.T)
        return SLACK / self.sessions * precisions[marginal.predictors.group[self.person], self.session]

    def refined(self, marginal: Marginal, fineness: int, share: float) -> "StudySites":
        """The study with its sites moved that share of the way to those that suit a population."""
        sites, placed = list(self.sites), list(self.placed)
        for kind, likelihood in enumerate(self.likelihoods):
            if likelihood.scales:  # without a parameter, the site is exact
                tilted = self.tilted(marginal, kind, fineness)
                sites[kind], placed[kind] = tilted.matching_sites(self._slack(marginal, kind), share), tilted.placed
        as_outlier = self.outliers.log_evidence(marginal.not_learning[self.person, self.session])
        return replace(self, sites=tuple(sites), as_outlier=as_outlier, placed=tuple(placed))
