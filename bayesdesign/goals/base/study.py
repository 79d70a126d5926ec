"""A simulated study's layout: its groups, sessions and covariates, and how cohorts' people become its data."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from bayesdesign.analysis.data import EVERYONE, ONLY_SESSION, StudyData, order_covariates
from bayesdesign.analysis.separate import Observed
from bayesdesign.goals.base.evaluator import Cohort, Part, Sample
from bayesdesign.goals.base.outside import OutsideMeasure
from bayesdesign.model.model import Model
from bayesdesign.model.trials import Array, joined
from bayesdesign.spec.study import recruitment_order

T = TypeVar("T")


@dataclass(frozen=True)
class SimulatedStudy:
    """``cells`` has a cohort and its size for each arm in each session, with one arm's sessions together.

    An arm is a group, or the part of one that does the sessions in one order.
    """

    cells: tuple[tuple[Cohort, int], ...]
    groups: tuple[str, ...] = (EVERYONE,)  # each arm's
    sessions: tuple[str, ...] = (ONLY_SESSION,)
    covariates: tuple[tuple[str, tuple[OutsideMeasure, ...]], ...] = ()  # each has a measure for each arm
    first_sessions: tuple[int, ...] = ()  # each arm's, if the analysis allows for the order

    def with_last(self, generator: Model) -> "SimulatedStudy":
        """The same study with other people in its last cell."""
        *others, (cohort, size) = self.cells
        return replace(self, cells=(*others, (replace(cohort, generator=generator), size)))

    def assured(self) -> "SimulatedStudy":
        """The same, but each simulated study has its own version of any population that a pilot leaves uncertain."""
        return replace(self, cells=tuple((cohort.in_studies_of(size), size) for cohort, size in self.cells))

    def in_session(self, of_cells: Sequence[T], session: int) -> Sequence[T]:
        """Of something for each cell, what belongs to each arm in one session."""
        return of_cells[session :: len(self.sessions)]

    def in_arm(self, of_cells: Sequence[T], arm: int) -> Sequence[T]:
        """The same for each session of one arm."""
        return of_cells[arm * len(self.sessions) :][: len(self.sessions)]

    @property
    def sizes(self) -> list[int]:
        """Of the arms."""
        return [size for _, size in self.in_session(self.cells, 0)]

    @property
    def members(self) -> tuple[str, ...]:
        """Each person's group."""
        return tuple(np.repeat(self.groups, self.sizes).tolist())

    @property
    def places_in_group(self) -> Array:
        """How many of each person's group are recruited before them. The orders take turns."""
        arms = enumerate(zip(self.groups, self.sizes))
        return np.concatenate(
            [self.groups[:arm].count(group) + self.groups.count(group) * np.arange(size) for arm, (group, size) in arms]
        )

    def recruited(self, people: int) -> Array:
        """Who is among the first so many. Groups keep their ratio, and within one the orders take turns."""
        sizes = Counter(self.members)
        counts = dict(zip(sizes, np.bincount(recruitment_order(list(sizes.values()), people), minlength=len(sizes))))
        return np.asarray(self.places_in_group < np.repeat([counts[group] for group in self.groups], self.sizes))

    def by_session(self, of_cells: Sequence[Array]) -> Array:
        """Each cell's values, whose last axis is people, as one array that ends with everyone x sessions."""
        sessions = range(len(self.sessions))
        return np.stack([np.concatenate(self.in_session(of_cells, each), axis=-1) for each in sessions], axis=-1)

    def stayed(self, parts: Sequence[Part]) -> Array:
        """Whoever drops out or is excluded in any session does not."""
        return np.asarray(self.by_session([part.stayed for part in parts]).all(axis=1))

    def everyone(self, parts: Sequence[Part]) -> StudyData:
        """One study's recruited people, whether they stayed or not."""
        sessions = {name: joined([p.trials for p in self.in_session(parts, k)]) for k, name in enumerate(self.sessions)}
        covariates = {
            name: np.concatenate(
                [
                    _measured(each, self.in_session(parts, 0)[arm].start, self.in_arm(parts, arm))
                    for arm, each in enumerate(measures)
                ]
            )
            for name, measures in self.covariates
        }
        if self.first_sessions:
            covariates |= order_covariates(np.repeat(self.first_sessions, self.sizes), self.sessions)
        return StudyData(sessions, self.members, covariates)

    def data(self, parts: Sequence[Part]) -> StudyData:
        """One study, as it would reach ``fit``."""
        return self.everyone(parts).only(self.stayed(parts))

    def observed(self, samples: Sequence[Sample], values: Sequence[Array]) -> Observed:
        """All studies at once, from each cell's people and their ``values``, which are studies x people."""
        covariates = {
            name: np.hstack(
                [
                    _measured(each, 0, self.in_arm(samples, arm)).reshape(-1, self.sizes[arm])
                    for arm, each in enumerate(measures)
                ]
            )
            for name, measures in self.covariates
        }
        return Observed(self.by_session(values), self.members, self.sessions, covariates)


def _measured(measure: OutsideMeasure, start: int, sessions: Sequence[Part] | Sequence[Sample]) -> Array:
    return measure(start, [each.truth for each in sessions], sessions[0].non_learner)
