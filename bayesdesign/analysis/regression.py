"""Contrasts in a regression of people's outcomes on their predictors, in which each group has its own spread.

The test is Welch and James's, as Johansen (1980) gives it. Its special cases are Welch's t test and ANOVA, the
one-sample and paired t tests, and the test of Pearson's r.

Outcomes that were imputed add their uncertainty by Rubin's rules (Mislevy, 1991): the variance of an estimate is the
one that true values would give on average, plus the variance of what those true values could be.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bayesdesign.analysis.data import balanced_order
from bayesdesign.analysis.statistics import Statistics
from bayesdesign.inference.population.imputation import Imputed
from bayesdesign.inference.population.small_matrices import dot, outer
from bayesdesign.model.trials import Array

_ROUNDING = 1e-12  # a relative size below which a number is taken as 0
_FEWEST_DF = 1 - 1e-9


class Columns(NamedTuple):
    """What the predictors are."""

    groups: int  # so many come first, each a group's indicator
    sample_centred: list[int]  # the covariates that have their own mean taken off, by their places

    @classmethod
    def of(cls, groups: int, covariates: Sequence[str], sessions: Sequence[str]) -> "Columns":
        """Only the order of sessions has a centre that is fixed beforehand."""
        fixed = balanced_order(sessions)
        return cls(groups, [groups + k for k, name in enumerate(covariates) if name not in fixed])


class _SpreadTrend(NamedTuple):
    """The factors by which a test changes if people's variance may be linear in the covariates."""

    variance: float = 1.0
    df: float = 1.0


class _Regression(NamedTuple):
    """Weighted least squares. Every array starts with studies."""

    coefficients: Array  # predictors x outcomes
    estimate: Array  # contrasts x outcomes
    fitted: Array  # people x outcomes
    residuals: Array
    influence: Array  # people x contrasts: how far a unit of a person's weighted outcome moves a contrast
    leverage: Array  # people, for a unit of weight
    df: Array  # groups: their people, less what the coefficients take from them


def _regress(rows: Array, groups: int, weights: Array, outcomes: Array, contrasts: Array) -> _Regression:
    weighted = (weights[:, :, None] * rows).mT
    solved = rows @ np.linalg.pinv(weighted @ rows, hermitian=True)
    coefficients = (weights[:, :, None] * solved).mT @ outcomes
    fitted = rows @ coefficients
    leverage, influence = dot(solved, rows), solved @ contrasts.T
    df = ((weights * (1 - leverage))[:, None] @ rows[:, :, :groups])[:, 0]
    return _Regression(coefficients, contrasts @ coefficients, fitted, outcomes - fitted, influence, leverage, df)


def _by_group(members: Array, matrices: Array) -> Array:
    """Studies x groups: the sums of people's matrices."""
    sums = members.mT @ matrices.reshape(*matrices.shape[:2], -1)
    return sums.reshape(*sums.shape[:2], *matrices.shape[2:])


def _kronecker(first: Array, second: Array) -> Array:
    product = first[..., :, None, :, None] * second[..., None, :, None, :]
    size = first.shape[-1] * second.shape[-1]
    return product.reshape(*product.shape[:-4], size, size)


def _sampling_variances(found: _Regression, members: Array, weights: Array, squares: Array) -> tuple[Array, Array]:
    """Studies x groups: each group's part in the estimates' covariance, and its own covariance of outcomes.

    ``squares`` are of people's residuals.
    """
    counted = weights[:, :, None] * members
    spreads = _by_group(counted, squares) / np.maximum(found.df, _ROUNDING)[:, :, None, None]
    return _kronecker(_by_group(counted, outer(found.influence, found.influence)), spreads), spreads


def _spread_trend(found: _Regression, rows: Array, groups: int, weights: Array) -> _SpreadTrend:
    """In one study. It matters where a covariate is skewed, as symptom scores are.

    The sandwich estimator (HC2; MacKinnon and White, 1985) weights each person's squared residual by their squared
    influence, where the usual one takes their group's mean of that. Here the weight is the squared influence as the
    predictors predict it, which is far steadier. Unequal weights leave fewer degrees of freedom (Satterthwaite, 1946).
    """
    if rows.shape[1] == groups:
        return _SpreadTrend()
    influence, root = dot(found.influence[0], found.influence[0]), np.sqrt(weights)

    def predicted(predictors: Array) -> Array:
        """The squared influence, as a share of everyone's."""
        fitted = np.maximum(predictors @ np.linalg.lstsq(root[:, None] * predictors, root * influence)[0], 0)
        return fitted / (weights @ fitted)

    by_group, by_all = predicted(rows[:, :groups]), predicted(rows)
    squares = dot(found.residuals[0], found.residuals[0]) / np.maximum(1 - weights * found.leverage[0], _ROUNDING)
    variance = (weights * by_all) @ squares / ((weights * by_group) @ squares)
    df = (weights @ by_group**2) / (weights @ by_all**2)
    return _SpreadTrend(float(variance), float(df)) if variance > 0 else _SpreadTrend()


def _centring_variance(found: _Regression, rows: Array, columns: Columns, counted: Array, contrasts: Array) -> Array:
    """The covariance that comes from taking means at the sample's average covariates, and not the population's.

    That error is the same in every group, so it cancels from their differences.
    """
    if not (centred := columns.sample_centred):
        return np.zeros(())
    explained = counted[:, :, None] * (rows[:, :, centred] @ found.coefficients[:, centred])
    members = counted[:, :, None] * rows[:, :, : columns.groups]
    group_means = members.mT @ explained / np.maximum(members.sum(axis=1), 1)[:, :, None]
    deviations, people = explained - members @ group_means, counted.sum(axis=1)[:, None, None]
    of_mean = deviations.mT @ deviations / np.maximum(people * (people - columns.groups), 1)
    uncancelled = contrasts[:, : columns.groups].sum(axis=1)
    return _kronecker(outer(uncancelled, uncancelled), of_mean)


@np.errstate(all="ignore")
def of_observed(rows: Array, columns: Columns, outcomes: Array, contrasts: Array, null: float = 0.0) -> Statistics:
    """The test in many studies at once, of the people who have all outcomes.

    ``rows`` is (studies x) people x predictors, ``outcomes`` is studies x people x outcomes, and ``contrasts`` is
    contrasts x predictors. Every contrast of every outcome is tested at once.
    """
    rows, groups = np.broadcast_to(rows, (*outcomes.shape[:2], rows.shape[-1])), columns.groups
    complete: Array = np.asarray(np.isfinite(outcomes).all(axis=2))
    weights, outcomes = complete.astype(float), np.where(complete[:, :, None], outcomes, 0)
    found, members = _regress(rows, groups, weights, outcomes, contrasts), rows[:, :, :groups]
    variances, spreads = _sampling_variances(found, members, weights, outer(found.residuals, found.residuals))
    varies = np.einsum("sgii->s", variances) > (_ROUNDING * np.abs(outcomes).max(axis=(1, 2))) ** 2
    of_centring = _centring_variance(found, rows, columns, weights, contrasts)
    tested = _welch_james(found, variances, of_centring, varies & _enough_people(found, contrasts[:, :groups]), null)
    return tested._replace(spread=_pooled_sd(found, spreads, contrasts[:, :groups]))


@np.errstate(all="ignore")
def of_imputed(rows: Array, columns: Columns, imputed: Imputed, contrasts: Array, null: float = 0.0) -> Statistics:
    """The same test in one study, of outcomes that a fitted population gives. Spreads may change with covariates."""
    groups = columns.groups
    weights, members = imputed.weights[None], rows[None, :, :groups]
    found = _regress(rows[None], groups, weights, imputed.means[None], contrasts)
    squares, weight = outer(found.residuals, found.residuals), weights[:, :, None, None]
    variances, spreads = _sampling_variances(found, members, weights, squares + imputed.covariances)
    of_people = weight * (imputed.covariances + (1 - weight) * squares)
    variances += _by_group(members, _kronecker(outer(found.influence, found.influence), of_people))
    moved = imputed.sensitivity - outer(found.fitted[0], imputed.weight_sensitivity)
    of_population = np.tensordot(found.influence[0], moved, (0, 0)).reshape(variances.shape[-1], -1)
    usable = _enough_people(found, contrasts[:, :groups])
    of_centring = _centring_variance(found, rows[None], columns, np.ones_like(weights), contrasts)
    trend = _spread_trend(found, rows, groups, imputed.weights)
    added = trend.variance * of_population @ of_population.T + of_centring
    fewer = found._replace(df=np.maximum(trend.df * found.df, np.minimum(found.df, 1)))
    tested = _welch_james(fewer, trend.variance * variances, added, usable, null)
    return tested._replace(spread=_pooled_sd(found, spreads, contrasts[:, :groups]))


def _pooled_sd(found: _Regression, spreads: Array, of_groups: Array) -> Array:
    """Of the first outcome, over the groups that are compared, or over all."""
    df = np.maximum(found.df, 0) * (of_groups.any(axis=0) if of_groups.any() else 1)
    return np.asarray(np.sqrt((df * spreads[:, :, 0, 0]).sum(axis=1) / df.sum(axis=1)))


def _enough_people(found: _Regression, of_groups: Array) -> Array:
    """The studies in which every group that is compared has a spread, and so has the study as a whole."""
    compared = np.flatnonzero(np.abs(of_groups).sum(axis=0))
    return np.column_stack([found.df[:, compared], found.df.sum(axis=1)]).min(axis=1) >= _FEWEST_DF


def _welch_james(found: _Regression, variances: Array, added: Array, usable: Array, null: float) -> Statistics:
    """From each group's part in the covariance, and one that belongs to no group."""
    studies, _, terms, _ = variances.shape
    usable = usable & np.isfinite(variances).all(axis=(1, 2, 3))
    variances = np.where(usable[:, None, None, None], variances, np.eye(terms))
    total = variances.sum(axis=1)
    parts = np.linalg.pinv(total, hermitian=True)[:, None] @ variances
    sizes = np.einsum("sgij,sgji->sg", parts, parts) + np.einsum("sgii->sg", parts) ** 2
    unsteadiness = (sizes / np.maximum(found.df, _ROUNDING)).sum(axis=1) / 2
    df = np.where(usable, terms * (terms + 2) / (3 * unsteadiness), np.nan)
    estimate, total = np.where(usable[:, None], found.estimate.reshape(studies, -1), np.nan), total + added
    if terms == 1:
        error = np.sqrt(total[:, 0, 0])
        return Statistics(estimate[:, 0], error, (estimate[:, 0] - null) / error, df)
    wald = dot(estimate - null, (np.linalg.pinv(total, hermitian=True) @ (estimate - null)[:, :, None])[:, :, 0])
    nothing = np.full(studies, np.nan)
    return Statistics(nothing, nothing, wald / (terms + 2 * unsteadiness - 6 * unsteadiness / (terms + 2)), df, terms)
