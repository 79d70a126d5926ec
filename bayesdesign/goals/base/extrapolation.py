"""A study's power at other sizes and for other effects, from the simulations of one.

An estimate is nearly normal, and its standard error nearly lognormal. Their ratio is the test's statistic, whose mean
grows as the effect times the root of the sample size. So stand-in statistics are drawn from such a distribution, fitted
to the simulated ones, and the plan's own rules decide on them. That is smoother than counting, and is exact only near
the size that was simulated.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import special
from scipy.stats import qmc

from bayesdesign.analysis.plan import AnalysisPlan, Decided
from bayesdesign.analysis.statistics import Statistics
from bayesdesign.model.trials import Array

FEWEST_STUDIES = 5


@cache
def _normals(dimensions: int, count: int) -> Array:
    return special.ndtri(qmc.Sobol(dimensions, seed=0).random(count)).T


@dataclass(frozen=True)
class _Typical:
    """One hypothesis's statistics at the last look. An omnibus test's ``shift`` is the root of its noncentrality."""

    shift: float
    sd: float
    error: float
    log_error_sd: float
    df: float
    spread: float
    terms: int

    @classmethod
    def of(cls, found: Statistics, defined: Array) -> "_Typical":
        statistic, df = found.statistic[-1, defined], float(np.median(found.df[-1, defined]))
        if found.terms > 1:
            noncentrality = max(found.terms * (statistic.mean() - 1), 0)
            return cls(np.sqrt(noncentrality), max(np.sqrt(found.terms * statistic).std(), 1), 1, 0, df, 1, found.terms)
        assert found.spread is not None
        logs, spread = np.log(found.error[-1, defined]), float(np.median(found.spread[-1, defined]))
        return cls(statistic.mean(), statistic.std(ddof=1), np.exp(logs.mean()), logs.std(), df, spread, 1)

    @property
    def sd_if_error_were_known(self) -> float:
        """The statistic's, without what the standard error's own variation between studies adds."""
        return float(np.sqrt(max((self.sd**2 + self.shift**2) * np.exp(-(self.log_error_sd**2)) - self.shift**2, 0)))


@dataclass(frozen=True)
class Extrapolation:
    """``defined`` is the share of studies in which every hypothesis had a statistic."""

    plan: AnalysisPlan
    typical: tuple[_Typical, ...]
    correlation_root: Array
    defined: float
    effects_vary: bool  # between studies, as under a pilot's uncertainty

    @classmethod
    def of(cls, plan: AnalysisPlan, found: Sequence[Statistics], effects_vary: bool) -> "Extrapolation | None":
        """From each hypothesis's statistics by look and study. There is none if too few studies have them."""
        last = np.array([np.sqrt(each.statistic[-1]) if each.terms > 1 else each.statistic[-1] for each in found])
        defined = np.asarray(np.isfinite(last).all(axis=0))
        if defined.sum() < FEWEST_STUDIES:
            return None
        values, axes = np.linalg.eigh(np.atleast_2d(np.corrcoef(last[:, defined])))
        root = axes * np.sqrt(np.maximum(values, 0)) @ axes.T  # symmetric, so that rounding cannot flip an axis
        return cls(plan, tuple(_Typical.of(each, defined) for each in found), root, float(defined.mean()), effects_vary)

    def decide(self, size: float = 1.0, shifts: dict[int, float] | None = None, studies: int = 1024) -> Decided:
        """Stand-in studies with ``size`` times the people. ``shifts`` replaces some hypotheses' mean statistics."""
        fractions = np.array(self.plan.looks.fractions)[:, None]
        count, terms = len(self.typical), max(each.terms for each in self.typical)
        normals = _normals(count * (len(fractions) * terms + 2), studies).reshape(-1, count, studies)
        lasting, of_errors, steps = self.correlation_root @ normals[0], normals[1], normals[2:]
        steps = (self.correlation_root @ steps).reshape(terms, len(fractions), count, studies)
        walks = np.cumsum(steps * np.sqrt(np.diff(fractions, axis=0, prepend=0))[:, :, None], axis=1)
        walks, found = walks / np.sqrt(fractions)[:, :, None], []
        for k, (own, hypothesis) in enumerate(zip(self.typical, self.plan.hypotheses)):
            shift, people = (shifts or {}).get(k, own.shift), size * fractions
            error_factor = np.exp(own.log_error_sd * of_errors[k])
            if self.effects_vary:  # which is what an SD over 1 then shows
                excess = np.sqrt(max(own.sd**2 - 1, 0))
                statistic = (shift + excess * lasting[k]) * np.sqrt(people) + min(own.sd, 1) * walks[0, :, k]
            else:
                statistic = shift * np.sqrt(people) + own.sd_if_error_were_known * walks[0, :, k]
                statistic = statistic / error_factor / np.exp(own.log_error_sd**2 / 2)  # which keeps its mean
            error = own.error * error_factor / np.sqrt(people)
            df = np.broadcast_to(np.maximum((own.df + 1) * people - 1, 1), statistic.shape)
            if own.terms > 1:
                statistic = (statistic**2 + (walks[1 : own.terms, :, k] ** 2).sum(axis=0)) / own.terms
            estimate, spread = hypothesis.effect.null + statistic * error, np.full(statistic.shape, own.spread)
            found.append(Statistics(estimate, error, statistic, df, own.terms, spread))
        return self.plan.decide(found)
