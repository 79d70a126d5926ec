"""One model's fits to many people."""

import enum
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from bayesdesign.model.trials import Array


class Flag(enum.IntFlag):
    """What can be wrong with a fit. Only a failed fit has no estimates."""

    failed = enum.auto()  # nothing was scored, or the likelihood was nowhere finite
    diverged = enum.auto()  # the simulated learner blew up, so the fit counts as failed too
    degenerate = enum.auto()  # one response throughout, or no more scored trials than parameters
    unidentified = enum.auto()  # the likelihood at its maximum does not depend on some parameter
    at_bound = enum.auto()
    unconverged = enum.auto()
    high_rhat = enum.auto()
    low_ess = enum.auto()
    divergences = enum.auto()
    high_pareto_k = enum.auto()


RHAT = 1.01
ESS_PER_CHAIN = 100


@dataclass(frozen=True)
class Fits:
    """Arrays with one row per person. ``loglik`` always belongs to the maximum-likelihood fit."""

    names: tuple[str, ...]  # the columns of estimates and at_bound: all parameters, then derived quantities
    free: tuple[str, ...]
    derived: tuple[str, ...]
    estimates: Array
    at_bound: Array
    loglik: Array
    scored: Array
    log_evidence: Array  # minus half the BIC or AIC, LOO's elpd, or the log marginal likelihood
    flags: Array
    errors: Array | None = (
        None  # like estimates: posterior SDs, or a point fit's standard errors if they were asked for
    )

    @property
    def ok(self) -> Array:
        """Who has estimates."""
        return self.flags & Flag.failed == 0

    @property
    def estimated(self) -> tuple[str, ...]:
        """The quantities that are worth reporting."""
        return self.free + self.derived

    def criterion(self, name: str) -> Array:
        """BIC or AIC."""
        return penalised(self.loglik, len(self.free), self.scored, name)

    def arrays(self) -> dict[str, Array]:
        """The fields that have a row per person."""
        return {f.name: value for f in fields(self) if isinstance(value := getattr(self, f.name), np.ndarray)}

    def mapped(self, function: Callable[[Array], Any]) -> Self:
        """The same fits with a function applied to every array."""
        return replace(self, **{name: function(array) for name, array in self.arrays().items()})

    def __getitem__(self, people: Array | slice) -> Self:
        return self.mapped(lambda array: array[people])

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """The people of all parts, in order."""
        joined: dict[str, Any] = {name: np.concatenate([getattr(p, name) for p in parts]) for name in parts[0].arrays()}
        return replace(parts[0], **joined)


def penalised(loglik: Array, parameters: int, scored: Array, name: str) -> Array:
    """``k ln n - 2 loglik`` for BIC, and ``2 k - 2 loglik`` for AIC."""
    return parameters * (2 if name == "aic" else np.log(np.maximum(scored, 1))) - 2 * loglik


def count_flags(flags: Sequence[Array]) -> dict[str, int]:
    """How many fits there are, and how many have each flag."""
    counts = {
        name: sum(int(np.count_nonzero(part & flag)) for part in flags) for name, flag in Flag.__members__.items()
    }
    return {"total": sum(part.size for part in flags), **counts}
