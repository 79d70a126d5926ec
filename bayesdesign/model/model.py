"""A model: a learner, a response distribution, and its sampling and fitting priors."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from bayesdesign.errors import InputError, require_known, under
from bayesdesign.model.learner import Learner
from bayesdesign.model.priors import Domain, Population, Prior
from bayesdesign.model.responses import IN_RESPONSE_UNITS, RESPONSES, SMALLEST_SD
from bayesdesign.model.trials import Task
from bayesdesign.spec.base import validate
from bayesdesign.spec.models import Distribution, ModelSettings, Priors


@dataclass(frozen=True)
class Model:
    """Everything needed to simulate people and to fit them."""

    learner: Learner
    response: str
    sampling: Population
    fitting: tuple[Prior, ...]

    @classmethod
    def declare(cls, learner: Learner, settings: ModelSettings) -> "Model":
        """Build a model from settings that ``complete`` has filled in."""
        assert settings.response is not None
        domains = _domains(learner, settings.response)
        fitting = _priors(domains, settings.fitting, "fitting")
        sampling = _priors(domains, settings.sampling, "sampling")
        for key, priors in (("fitting", fitting), ("sampling", sampling)):
            for name in sorted(domains.keys() - priors.keys()):
                remedy = f"Give it one under {key}, or give it finite bounds in the learner."
                raise InputError(f"the parameter {name!r} has no {key} prior.", remedy, [key])
        if settings.response == "gaussian":
            if fitting["sd"].upper <= 0:
                raise InputError("no likelihood exists without noise.", "Use an sd above 0.", ("fitting", "sd"))
            if fitting["sd"].lower <= 0:
                fitting["sd"] = replace(fitting["sd"], lower=min(SMALLEST_SD, fitting["sd"].upper / 1000))
        pairs = tuple((a, b, value) for a, row in (settings.correlations or {}).items() for b, value in row.items())
        population = Population(tuple(domains), tuple(sampling[name] for name in domains), pairs)
        return cls(learner, settings.response, population, tuple(fitting[name] for name in domains))

    @property
    def names(self) -> tuple[str, ...]:
        """All parameters: the learner's, then the response's."""
        return self.sampling.names

    @property
    def free(self) -> dict[str, Prior]:
        """The parameters that are fitted, with their priors."""
        return {name: prior for name, prior in zip(self.names, self.fitting) if not prior.fixed}

    @property
    def smallest_task(self) -> Task:
        """A task to try the model on when no design is given."""
        return Task.choice(1, 2) if self.response == "softmax" else Task(("A", "B"), ((0,), (1,), (0, 1)))

    def suits(self, task: Task) -> bool:
        """A softmax response needs a choice task, and a Gaussian one conditioning."""
        return (self.response == "softmax") == bool(task.options)

    def resampled(self, changes: Priors) -> "Model":
        """The same model with some sampling priors replaced."""
        priors = _priors(_domains(self.learner, self.response), changes, "sampling")
        return replace(self, sampling=self.sampling.with_marginals(priors))

    def noisier(self, factor: float) -> "Model":
        """The same model with ``factor`` times the response noise."""
        name, power = RESPONSES[self.response].noise
        return self._multiplied([name], factor**power)

    def in_units(self, factor: float) -> "Model":
        """The same model with its simulated responses multiplied by ``factor``."""
        return self._multiplied(IN_RESPONSE_UNITS, factor) if self.response == "gaussian" else self

    def _multiplied(self, names: Sequence[str], factor: float) -> "Model":
        if factor == 1:
            return self
        factors = dict(self.sampling.factors)
        factors |= {name: factors.get(name, 1) * factor for name in names}
        return replace(self, sampling=replace(self.sampling, factors=tuple(factors.items())))

    def settled(self, losses: bool) -> "Model":
        """The same model with its neutral values set for a task with or without losses."""
        sampling = replace(self.sampling, marginals=tuple(prior.settled(losses) for prior in self.sampling.marginals))
        return replace(self, sampling=sampling, fitting=tuple(prior.settled(losses) for prior in self.fitting))

    @property
    def response_size(self) -> float:
        """About the root mean square of a typical simulated person's responses, or 0 for choices."""
        if self.response != "gaussian":
            return 0.0
        quartiles = [abs(self.sampling[name].quantile([0.25, 0.75])).mean() for name in IN_RESPONSE_UNITS]
        intercept, slope, sd = map(float, quartiles)
        return math.hypot(intercept + slope / 2, sd)

    def stretched(self, factor: float) -> "Model":
        """The same model with the stock fitting priors of the intercept, slope and sd ``factor`` times as wide."""
        if factor == 1 or self.response != "gaussian":
            return self
        domains, fitting = _domains(self.learner, self.response), dict(zip(self.names, self.fitting))
        for name in IN_RESPONSE_UNITS:
            stock = RESPONSES["gaussian"].fitting[name]
            if fitting[name].family == stock["dist"] and fitting[name].arguments == _arguments(stock):
                wider = {key: float(f"{value * factor:g}") for key, value in _arguments(stock)}
                if name == "sd":  # large responses can still vary little
                    wider["lower"] = min(wider["lower"], stock["lower"])
                with under("fitting", name):
                    fitting[name] = Prior.within(domains[name], validate(Distribution, stock | wider))
        return replace(self, fitting=tuple(fitting.values()))


def complete(learner: Learner, *layers: ModelSettings) -> ModelSettings:
    """Lay settings over one another, and over the defaults: flat priors for bounded parameters, and the response's."""
    response = next((layer.response for layer in reversed(layers) if layer.response), learner.response)
    if response is None:
        raise InputError(f"{learner.name} names no response.", 'Add response = "gaussian" or "softmax" to it.')
    flat = {
        name: {"dist": "Uniform", "lower": low, "upper": high}
        for name, (low, high) in learner.domains
        if math.isfinite(high - low)
    }
    order = list(_domains(learner, response))
    merged: dict[str, Any] = {"response": response}
    for key in ("fitting", "sampling"):  # a parameter with no other sampling prior is drawn from its fitting prior
        priors = merged.get("fitting", {}) | getattr(RESPONSES[response], key) | flat
        for layer in layers:
            priors |= getattr(layer, key)
        merged[key] = {name: priors[name] for name in [*order, *priors] if name in priors}
    merged["correlations"] = next((c for layer in reversed(layers) if (c := layer.correlations) is not None), None)
    return validate(ModelSettings, merged)


def check_priors(learner: Learner, settings: ModelSettings) -> None:
    """Refuse a declaration's own faults, before a scenario's overrides are laid over it."""
    domains = _domains(learner, str(complete(learner, settings).response))
    _priors(domains, settings.sampling, "sampling")
    _priors(domains, settings.fitting, "fitting")


def _arguments(prior: dict[str, Any]) -> tuple[tuple[str, float], ...]:
    return tuple((key, value) for key, value in prior.items() if key != "dist")


def _domains(learner: Learner, response: str) -> dict[str, Domain]:
    """A learner that lists one of the response's parameters sets that parameter's domain."""
    own, shared = dict(learner.domains), RESPONSES[response].domains
    return {name: domain for name, domain in own.items() if name not in shared} | {
        name: own.get(name, domain) for name, domain in shared.items()
    }


def _priors(domains: Mapping[str, Domain], specs: Priors, key: str) -> dict[str, Prior]:
    priors = {}
    for name, spec in specs.items():
        with under(key, name):
            require_known("parameter", name, domains)
            priors[name] = Prior.within(domains[name], spec)
    return priors
