"""A prior over one parameter, and a population over all of them."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.special import ndtr

from bayesdesign.errors import InputError, require_known
from bayesdesign.model.distributions import FAMILIES, Built, cutting_arguments, standard_arguments
from bayesdesign.model.draws import Draws
from bayesdesign.model.functions import Domain
from bayesdesign.model.scale import neutral_value
from bayesdesign.model.trials import Array, TaskFacts
from bayesdesign.spec.models import AS_IN_TASK, NEUTRAL, Distribution


@lru_cache(maxsize=1024)
def _build(family: str, arguments: tuple[tuple[str, float], ...]) -> Built:
    return FAMILIES[family](**dict(arguments))


def _narrowed(domain: Domain, cuts: Mapping[str, float]) -> Domain:
    low, high = max(domain[0], cuts.get("lower", -math.inf)), min(domain[1], cuts.get("upper", math.inf))
    if low >= high:
        remedy = f"Put lower below upper, and keep them within [{domain[0]:g}, {domain[1]:g}]."
        raise InputError(f"no value lies from {low:g} to {high:g}.", remedy)
    return low, high


@dataclass(frozen=True)
class Prior:
    """A distribution truncated to [lower, upper], or one value if the two are equal.

    One written as a ``word`` is a single value that depends on the task. An uncertain one has ``versions`` of its mu
    and sigma, which simulated studies take in turn.
    """

    lower: float
    upper: float
    family: str = ""
    arguments: tuple[tuple[str, float], ...] = ()
    word: str = ""
    versions: tuple[tuple[float, float], ...] = ()

    @classmethod
    def within(cls, domain: Domain, spec: float | str | Distribution) -> "Prior":
        """The prior as written, truncated to the parameter's domain."""
        remedy = f"The parameter lies in [{domain[0]:g}, {domain[1]:g}], so move the prior there."
        if spec == NEUTRAL and not domain[0] <= neutral_value(True) < neutral_value(False) <= domain[1]:
            raise InputError("neutral stands for 0.5 or 0, and one of them is impossible.", remedy)
        if spec == AS_IN_TASK and not (domain[0] <= 0 and domain[1] >= 1):
            raise InputError(f"{AS_IN_TASK} stands for any probability, and some are impossible.", remedy)
        if isinstance(spec, str):
            return cls(0.0, 0.0, word=spec).settled(TaskFacts())
        if not isinstance(spec, Distribution):
            if not domain[0] <= spec <= domain[1]:
                raise InputError(f"{spec:g} is impossible.", remedy)
            return cls(float(spec), float(spec))
        given = dict(spec.model_extra or {})
        domain = _narrowed(domain, {key: given.pop(key) for key in cutting_arguments(spec.dist) if key in given})
        arguments = standard_arguments(spec.dist, given)
        distribution = _build(spec.dist, tuple(arguments.items())).distribution
        low, high = (arguments["lower"], arguments["upper"]) if "lower" in arguments else distribution.support()
        low, high = float(max(low, domain[0])), float(min(high, domain[1]))
        if not distribution.cdf(high) - distribution.cdf(low) > 1e-3:
            raise InputError(f"this {spec.dist} prior lies almost wholly on impossible values.", remedy)
        return cls(low, high, spec.dist, tuple(arguments.items()))

    def settled(self, facts: TaskFacts) -> "Prior":
        """The prior in a task."""
        if not self.word:
            return self
        value = neutral_value(facts.losses) if self.neutral else facts.common
        return replace(self, lower=value, upper=value)

    def in_study(self, study: int) -> "Prior":
        """The version that a simulated study has."""
        if not self.versions:
            return self
        mu, sigma = self.versions[study % len(self.versions)]
        return replace(self, arguments=tuple((dict(self.arguments) | {"mu": mu, "sigma": sigma}).items()), versions=())

    def document(self) -> float | dict[str, Any]:
        """The prior as a scenario would state it."""
        if self.fixed:
            return self.lower
        arguments = dict(self.arguments)
        if self.family in ("Uniform", "TruncatedNormal") or (cutting_arguments(self.family) and self.mass != (0, 1)):
            arguments |= {"lower": self.lower, "upper": self.upper}
        return {"dist": self.family} | {name: value for name, value in arguments.items() if math.isfinite(value)}

    @property
    def neutral(self) -> bool:
        """Whether it was written as ``neutral``."""
        return self.word == NEUTRAL

    @property
    def fixed(self) -> bool:
        """Whether it is a single value."""
        return self.lower == self.upper

    @property
    def flat(self) -> bool:
        """Whether its bounds say all there is to say."""
        return self.family in ("", "Uniform") or (self.family == "Beta" and {v for _, v in self.arguments} == {1})

    @property
    def mass(self) -> tuple[float, float]:
        """The untruncated distribution function at the two bounds."""
        return _mass(self)

    def quantile(self, share: Any) -> Array:
        """The inverse distribution function."""
        if self.fixed:
            return np.full(np.shape(share), self.lower)
        low, high = self.mass
        inside = np.clip(low + np.asarray(share) * (high - low), 1e-16, 1 - 1e-16)
        return np.clip(_build(self.family, self.arguments).distribution.ppf(inside), self.lower, self.upper)

    def log_density(self, x: Any) -> Any:
        """The log density inside the bounds, up to a constant."""
        return _build(self.family, self.arguments).log_density(x)

    @property
    def log_mass(self) -> float:
        """That constant: the log of the integral of ``exp(log_density)``."""
        below, median, above = self.quantile(np.array([0.499, 0.5, 0.501]))
        return float(self.log_density(median) + np.log((above - below) / 0.002))


@lru_cache(maxsize=1024)
def _mass(prior: Prior) -> tuple[float, float]:
    distribution = _build(prior.family, prior.arguments).distribution
    return float(distribution.cdf(prior.lower)), float(distribution.cdf(prior.upper))


Shifts = tuple[tuple[str, Callable[[Array], Array]], ...]


@dataclass(frozen=True)
class Population:
    """A joint sampling prior: one marginal per parameter, tied together by a Gaussian copula.

    If it is uncertain, it stands for its best estimate, and ``in_study`` gives what each simulated study has.
    """

    names: tuple[str, ...]
    marginals: tuple[Prior, ...]
    correlations: tuple[tuple[str, str, float], ...] = ()
    factors: tuple[tuple[str, float], ...] = ()  # a drawn parameter is multiplied by its factor
    shifts: Shifts = ()  # and then moved by its shifts in turn, to make an effect or a null true
    correlation_versions: tuple[tuple[float, ...], ...] = ()  # each has a value for each of the correlations
    shift_versions: tuple[Shifts, ...] = ()
    non_learners: float | None = None  # the share who follow no model, if not the one in the scenario's measurement
    share_versions: tuple[float, ...] = ()  # of that share, if it is a pilot's
    assured: bool = True  # if not, every study has the best estimate, and the versions only say how uncertain it is

    def __post_init__(self) -> None:
        if self.correlations and np.linalg.eigvalsh(self._matrix())[0] < -1e-9:
            raise InputError("these correlations cannot all hold at once.", "Weaken some.", ["correlations"])

    def __getitem__(self, name: str) -> Prior:
        return self.marginals[self.names.index(name)]

    def with_marginals(self, changed: Mapping[str, Prior]) -> "Population":
        """The same population with some parameters' priors replaced."""
        return replace(self, marginals=tuple(changed.get(name, self[name]) for name in self.names))

    def split(self, name: str, into: Sequence[str]) -> "Population":
        """The same population with copies of a parameter in its place. The first copy keeps its correlations."""

        def copies(pairs: Iterable[tuple[str, Any]]) -> tuple[tuple[str, Any], ...]:
            return tuple((each, value) for old, value in pairs for each in (into if old == name else [old]))

        names, marginals = zip(*copies(zip(self.names, self.marginals)))
        first = {name: into[0]}
        return replace(
            self,
            names=names,
            marginals=marginals,
            correlations=tuple((first.get(a, a), first.get(b, b), value) for a, b, value in self.correlations),
            factors=copies(self.factors),
            shifts=copies(self.shifts),
            shift_versions=tuple(map(copies, self.shift_versions)),
        )

    @property
    def versions(self) -> int:
        """After how many studies its versions repeat, or 0 if it is certain."""
        counts = [len(prior.versions) for prior in self.marginals if prior.versions]
        counts += [len(self.share_versions)] if self.share_versions else []
        counts = [*counts, len(self.correlation_versions) or 1] if counts and self.assured else []
        counts += [len(self.shift_versions)] if self.shift_versions else []
        return math.lcm(*counts) if counts else 0

    def share_of_non_learners(self, planned: float) -> float:
        """Its own share replaces the one in the scenario's measurement, but a pilot's can only raise it."""
        if self.non_learners is None:
            return planned
        return max(self.non_learners, planned) if self.share_versions else self.non_learners

    def shares_by_study(self, planned: float) -> Array:
        """The same for simulated studies, which take these in turn."""
        if self.share_versions and self.assured:
            return np.maximum(self.share_versions, planned)
        return np.array([self.share_of_non_learners(planned)])

    def in_study(self, study: int) -> "Population":
        """The certain population of parameters that a simulated study has."""
        if not self.versions:
            return self
        correlations, shifts = self.correlations, self.shifts
        if self.correlation_versions and self.assured:
            values = self.correlation_versions[study % len(self.correlation_versions)]
            correlations = tuple((first, second, value) for (first, second, _), value in zip(correlations, values))
        if self.shift_versions:
            shifts = self.shift_versions[study % len(self.shift_versions)]
        marginals = tuple(prior.in_study(study) if self.assured else prior for prior in self.marginals)
        return Population(self.names, marginals, correlations, self.factors, shifts, assured=False)

    def values_by_study(self, scores: Array, start: int, size: int) -> Array:
        """The same as ``values`` for the people from ``start`` on, where person i is in study ``i // size``."""
        studies, firsts = np.unique((start + np.arange(len(scores))) // size, return_index=True)
        parts = zip(studies.tolist(), np.split(scores, firsts[1:]))
        return np.vstack([self.in_study(study).values(own) for study, own in parts])

    def scores(self, draws: Draws) -> Array:
        """Independent standard normal scores, people x parameters, with a stream for each parameter's name."""
        return np.hstack([draws.normal(f"parameter {name}", 1) for name in self.names])

    def values(self, scores: Array) -> Array:
        """People x parameters, from independent standard normal scores."""
        if self.correlations:
            root = self.root(self.names)
            # A matrix product's rounding can depend on the number of rows, and so on how jobs are split.
            scores = sum((scores[:, [j]] * root[:, j] for j in range(len(root))), np.zeros_like(scores))
        factors = dict(self.factors)
        columns = zip(self.names, self.marginals, ndtr(scores).T)
        drawn = {name: prior.quantile(share) * factors.get(name, 1) for name, prior, share in columns}
        for name, shift in self.shifts:
            drawn[name] = shift(drawn[name])
        return np.column_stack(list(drawn.values()))

    def root(self, names: Sequence[str]) -> Array:
        """The Cholesky factor of these parameters' correlations."""
        order = [self.names.index(name) for name in names]
        matrix = self._matrix()[np.ix_(order, order)]
        return np.linalg.cholesky(matrix + 1e-8 * np.eye(len(order))) / math.sqrt(1 + 1e-8)

    def _matrix(self) -> Array:
        matrix = np.eye(len(self.names))
        for first, second, value in self.correlations:
            for name in (first, second):
                require_known("parameter", name, self.names, ("correlations", first, second))
            i, j = self.names.index(first), self.names.index(second)
            if matrix[i, j] not in (0, value):
                raise InputError("this correlation is already set.", "Remove it.", ("correlations", first, second))
            matrix[i, j] = matrix[j, i] = value
        return matrix
