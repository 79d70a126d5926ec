"""The hierarchical analysis, for simulated studies and real ones alike.

It fits one population to the whole study. That gives each person's posterior, and their probability of being a learner.
An effect is then a contrast in a regression of the learners' values on the design matrix, in the parameter's own units.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from bayesdesign.analysis import regression
from bayesdesign.analysis.data import StudyData
from bayesdesign.analysis.design_matrix import DesignMatrix
from bayesdesign.analysis.effects import NON_LEARNERS, Effect
from bayesdesign.analysis.quantity import Quantity
from bayesdesign.analysis.statistics import Statistics
from bayesdesign.inference.population import imputation
from bayesdesign.inference.population.fit import PopulationFit, fit_population
from bayesdesign.inference.population.imputation import Imputed
from bayesdesign.inference.population.likelihood import Likelihood
from bayesdesign.inference.population.study import StudySites
from bayesdesign.model.trials import Array
from bayesdesign.words import people

SMALLEST_GROUP = 3  # in a smaller one, the spread of its own people says next to nothing about its mean's error
FAILED = "the hierarchical fit failed"


@dataclass(frozen=True)
class HierarchicalAnalysis:
    """One model's population in one study."""

    design: DesignMatrix
    sessions: tuple[str, ...]
    study: StudySites
    ended: PopulationFit | None  # where the fit ended, whether or not it converged
    _imputed: dict[tuple[str, ...], Imputed] = field(default_factory=dict)

    @classmethod
    def of(cls, likelihood: Likelihood, data: StudyData) -> "HierarchicalAnalysis":
        """Fit the population. Every parameter's mean, and the share of non-learners, depends on every predictor."""
        design = DesignMatrix.of(data)
        study = StudySites.of(likelihood, list(data.sessions.values()), data.attended & design.complete)
        return cls(design, tuple(data.sessions), study, fit_population(study, design.predictors))

    @property
    def fitted(self) -> PopulationFit | None:
        """The fit, if it converged."""
        return self.ended if self.ended and self.ended.converged else None

    @property
    def log_marginal_likelihood(self) -> float:
        """Where the fit ended, or NaN if there was none."""
        return self.ended.marginal.log_marginal_likelihood if self.ended else np.nan

    @property
    def effective_parameters(self) -> float:
        """Of the population, likewise."""
        return self.ended.scoring.effective_parameters if self.ended else np.nan

    @property
    def parameters(self) -> int:
        """The population's means and covariances. The groups' covariances are drawn together, so they count once."""
        values = self.study.size * self.study.sessions
        return values * len(self.design.names) + values * (values + 1) // 2

    @property
    def columns(self) -> regression.Columns:
        """What the design matrix holds."""
        covariates = [each.name for each in self.design.covariates]
        return regression.Columns.of(len(self.design.groups), covariates, self.sessions)

    @cached_property
    def counts(self) -> Array:
        """Groups x sessions: the people who were analysed."""
        members = self.design.rows[self.study.people[self.study.person], : len(self.design.groups)]
        return (members.T @ np.eye(len(self.sessions))[self.study.session]).round().astype(int)

    def not_learning(self) -> Array:
        """Everyone's probability of being a non-learner, averaged over their sessions, or NaN if they have none."""
        chances = np.full((len(self.design.rows), len(self.sessions)), np.nan)
        if self.fitted:
            own = self.fitted.marginal.not_learning[self.study.person, self.study.session]
            chances[self.study.people[self.study.person], self.study.session] = own
        return np.ma.masked_invalid(chances).mean(axis=1).filled(np.nan)

    def imputed(self, parameters: tuple[str, ...]) -> Imputed:
        """The analysed people's values of these parameters in each session."""
        assert self.fitted is not None
        if parameters in self._imputed:
            return self._imputed[parameters]
        if parameters == (NON_LEARNERS,):
            self._imputed[parameters] = imputation.of_not_learning(self.fitted)
        else:
            quantities = [Quantity(text, self.study.likelihood.quantities) for text in parameters]
            self._imputed[parameters] = imputation.of_learners(self.fitted, quantities)
        return self._imputed[parameters]

    def obstacle(self, effect: Effect) -> str | None:
        """Why an effect cannot be estimated, if it cannot."""
        if effect.covariate in self.design.dropped:
            return (
                f"the covariate {effect.covariate} is not in the model, since {self.design.dropped[effect.covariate]}"
            )
        counts = dict(zip(self.design.groups, self.counts))
        for group in effect.groups or self._averaged():
            for session in effect.sessions or self.sessions:
                size = int(counts[group][self.sessions.index(session)]) if group in counts else 0
                if size < SMALLEST_GROUP:
                    who = f"the group {group} has" if effect.groups or len(counts) > 1 else "there are data from"
                    where = f" in session {session}" if len(self.sessions) > 1 else ""
                    return f"{who} {people(size)}{where}, and a test needs {SMALLEST_GROUP}"
        return None if self.fitted else FAILED

    def statistics(self, effect: Effect) -> Statistics:
        """An effect's estimate and test statistic, which are NaN if there is an obstacle."""
        if self.obstacle(effect):
            return Statistics.undefined()
        outcomes = self.imputed(effect.parameters).combined(effect.within_people(self.sessions))
        rows = self.design.rows[self.study.people]
        return regression.of_imputed(rows, self.columns, outcomes, self._contrasts(effect), effect.null)

    def least_squares_weights(self, effect: Effect) -> Array:
        """Each analysed person's weight in an effect's estimate, if all of them were learners."""
        return self._contrasts(effect)[0] @ np.linalg.pinv(self.design.rows[self.study.people])

    def _contrasts(self, effect: Effect) -> Array:
        covariates = [each.name for each in self.design.covariates]
        return effect.between_people(list(self.design.groups), covariates, self._averaged())

    def _averaged(self) -> list[str]:
        """The groups that are large enough to test, if any is."""
        sizes = self.design.groups
        return [name for name, size in sizes.items() if size >= SMALLEST_GROUP] or list(sizes)
