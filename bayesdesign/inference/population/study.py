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
from bayesdesign.inference.population.places import Places
from bayesdesign.inference.population.sites import Sites
from bayesdesign.inference.population.small_matrices import Normals, inverted
from bayesdesign.model.trials import Array, Trials

SLACK = 0.2  # the share of the population's precision that a site with a negative precision may take away


def _columns(likelihoods: tuple[Likelihood, Likelihood], kind: int) -> list[int]:
    names = list(likelihoods[LEARNER].scales)
    return [] if kind == OUTLIER else [names.index(name) for name in likelihoods[kind].scales]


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
    places: tuple[Places, ...]  # for each kind of person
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
        kinds, first = patterns(len(usable)).kinds.T[session], len(likelihood.scales) * session[:, None]
        places = tuple(
            Places(person, kinds == kind, first + np.array(_columns(likelihoods, kind), int)) for kind in KINDS
        )
        return cls(likelihoods, sites, outliers, as_outlier, fields, person, session, len(usable), places, people, rank)

    @property
    def likelihood(self) -> Likelihood:
        """A learner's."""
        return self.likelihoods[LEARNER]

    @property
    def size(self) -> int:
        """The free parameters in one session."""
        return len(self.likelihood.scales)

    def columns(self, kind: int) -> list[int]:
        """The z values of one session that a person of this kind has."""
        return _columns(self.likelihoods, kind)

    def by_pattern(self) -> Sites:
        """People x patterns: a person's site over all their sessions."""
        joint = Sites.flat((len(self.people), len(patterns(self.sessions).kinds)), self.sessions * self.size)
        of_outliers = Sites.flat(self.as_outlier.shape, 0)._replace(constant=self.as_outlier)
        for places, sites in zip(self.places, (*self.sites, of_outliers)):
            places.add(sites, joint)
        return joint

    def normal_posteriors(self, marginal: Marginal, kind: int) -> Normals:
        """Each data set's posterior mean and covariance of all z values, if it is a learner's, or a non-learner's."""
        return self.places[kind]._replace(columns=self.places[LEARNER].columns).posteriors(marginal)

    def tilted(self, marginal: Marginal, kind: int, fineness: int) -> Tilted:
        """The posteriors of that kind's own z values under the true likelihood, on so many times the fewest nodes."""
        likelihood, normal = self.likelihoods[kind], self.places[kind].posteriors(marginal)
        size, placed = len(likelihood.scales), self.placed[kind]
        rule = nodes(size, fineness * fewest_nodes(size))
        if placed and placed.rule is rule:
            placed = placed.following(likelihood, self.fields, *normal)
        else:
            turned = rotations(size, len(self.rank))[self.rank]
            placed = PlacedNodes.under(likelihood, self.fields, *normal, rule, turned)
        return Tilted.of(placed, self.sites[kind], *normal)

    def _slack(self, marginal: Marginal, kind: int) -> Array:
        """How far below 0 each site's precision may lie, so that no posterior is much wider than the population."""
        columns = self.size * np.arange(self.sessions)[:, None] + self.columns(kind)
        precisions = inverted(marginal.population.covariances[:, columns[:, :, None], columns[:, None]]).inverse
        return (SLACK / self.sessions * precisions)[marginal.predictors.group[self.person], self.session]

    def refined(self, marginal: Marginal, fineness: int, share: float) -> "StudySites":
        """The study with its sites moved that share of the way to those that suit a population."""
        sites, placed = list(self.sites), list(self.placed)
        for kind, likelihood in enumerate(self.likelihoods):
            if likelihood.scales:  # without a parameter, the site is exact
                tilted = self.tilted(marginal, kind, fineness)
                sites[kind], placed[kind] = tilted.matching_sites(self._slack(marginal, kind), share), tilted.placed
        as_outlier = self.outliers.log_evidence(marginal.not_learning[self.person, self.session])
        return replace(self, sites=tuple(sites), as_outlier=as_outlier, placed=tuple(placed))
