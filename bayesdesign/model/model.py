"""A model: a learner, a response distribution, and its sampling and fitting priors."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from bayesdesign.errors import InputError, require_known, under
from bayesdesign.model.learner import Learner
from bayesdesign.model.priors import Domain, Population, Prior
from bayesdesign.model.responses import RESPONSES, SMALLEST_SD
from bayesdesign.model.trials import Task
from bayesdesign.spec.base import validate
from bayesdesign.spec.models import ModelSettings, Priors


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
            if fitting["sd"].upper < SMALLEST_SD:
                raise InputError("no likelihood exists without noise.", "Use an sd above 0.", ("fitting", "sd"))
            fitting["sd"] = replace(fitting["sd"], lower=max(fitting["sd"].lower, SMALLEST_SD))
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
        return self if factor == 1 else replace(self, sampling=replace(self.sampling, factors=((name, factor**power),)))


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
