"""Tests of values that are taken as observed: people's separate estimates, mean responses or true values."""

from dataclasses import dataclass, field

import numpy as np

from bayesdesign.analysis import regression, statistics
from bayesdesign.analysis.data import StudyData, balanced_order
from bayesdesign.analysis.effects import Effect
from bayesdesign.analysis.statistics import Statistics
from bayesdesign.model.trials import Array


@dataclass(frozen=True)
class Observed:
    """One value per person and session, in many studies of one layout. ``fit`` has one such study."""

    values: Array  # studies x people x sessions, and NaN where a person is not analysed
    groups: tuple[str, ...]  # each person's
    sessions: tuple[str, ...]
    covariates: dict[str, Array] = field(default_factory=dict)  # studies x people

    @classmethod
    def of(cls, data: StudyData, values: Array) -> "Observed":
        """One study's, from people x sessions."""
        covariates = {name: column[None] for name, column in data.covariates.items()}
        return cls(values[None], data.groups, tuple(data.sessions), covariates)

    def statistics(self, effect: Effect, ranks: bool = False) -> Statistics:
        """Each study's test, of the people who have all that the effect needs.

        With ``ranks`` it is Spearman's for a covariate, Mann and Whitney's for two groups, and otherwise Wilcoxon's.
        """
        if not self.groups or set(effect.groups) - set(self.groups):  # as when a whole group has dropped out
            return Statistics.undefined()
        within = effect.within_people(self.sessions)
        used = within.any(axis=0)
        outcomes = self.values[:, :, used] @ within[:, used].T
        analysed = np.all(np.isfinite([*np.moveaxis(outcomes, 2, 0), *self.covariates.values()]), axis=0)
        if ranks:
            return self._by_ranks(effect, outcomes[:, :, 0], analysed)
        groups = list(dict.fromkeys(self.groups))
        columns = [np.broadcast_to(np.array(self.groups) == name, analysed.shape) for name in groups]
        centres = balanced_order(self.sessions)
        for name, values in self.covariates.items():
            is_order = name in centres and len(np.unique(values[analysed])) > 1
            columns.append(
                np.where(analysed, values - centres[name], 0) if is_order else statistics.standardised(values, analysed)
            )
        contrasts = effect.between_people(groups, list(self.covariates), groups)
        outcomes = np.where(analysed[:, :, None], outcomes, np.nan)
        described = regression.Columns.of(len(groups), list(self.covariates), self.sessions)
        return regression.of_observed(np.stack(columns, axis=2) * 1.0, described, outcomes, contrasts, effect.null)

    def _by_ranks(self, effect: Effect, values: Array, analysed: Array) -> Statistics:
        if effect.covariate:
            return statistics.spearman(self.covariates[effect.covariate], values, analysed)
        if effect.groups:
            compared = analysed & np.isin(self.groups, effect.groups)
            return statistics.mann_whitney(values, np.array(self.groups) == effect.groups[0], compared)
        return statistics.signed_rank(values - effect.null, analysed)
