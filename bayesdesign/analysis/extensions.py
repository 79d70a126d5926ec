"""The usual rival explanations of a finding, each as a change to a model."""

import re
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, ClassVar, Protocol

import numpy as np

from bayesdesign.analysis.effects import Effect
from bayesdesign.model import autocorrelation
from bayesdesign.model.add_ons import ADD_ONS
from bayesdesign.model.add_ons.preference import PREFERENCES
from bayesdesign.model.functions import POSITIVE, REAL, Domain
from bayesdesign.model.model import Model
from bayesdesign.model.response import Response
from bayesdesign.model.trials import Task, Trials
from bayesdesign.model.two_measures import measures_in
from bayesdesign.stock import stock_response

PILE = 0.01  # the share of responses at one end of their range past which that end is a limit of the scale
OWN_PREFERENCES = {"bias", "go_bias", "side_bias"}  # a model that fits one of these has its own


class Extension(Protocol):
    """One thing that a model may leave out."""

    is_evident: ClassVar[bool]  # whether the data show it without any fit

    @property
    def noun(self) -> str:
        """For a sentence, as in "once perseveration is allowed for"."""

    def suits(self, model: Model, task: Task) -> bool:
        """Whether the model lacks it, and can take it."""

    def applied(self, model: Model) -> Model:
        """The model with it."""


Extensions = tuple[Extension, ...]


@dataclass(frozen=True)
class Habit:
    """An add-on, such as perseveration or habituation."""

    add_on: str
    is_evident: ClassVar[bool] = False

    @property
    def noun(self) -> str:
        return ADD_ONS[self.add_on].noun

    def suits(self, model: Model, task: Task) -> bool:
        return self.add_on in model.possible_add_ons(task)

    def applied(self, model: Model) -> Model:
        return model.with_add_on(self.add_on)


@dataclass(frozen=True)
class Preferences:
    """Fixed preferences among up to four options, which are tried together."""

    options: int
    is_evident: ClassVar[bool] = False
    noun: ClassVar[str] = "option preferences"

    def suits(self, model: Model, task: Task) -> bool:
        has_own = bool(OWN_PREFERENCES & model.free.keys())
        return self.options <= len(PREFERENCES) + 1 and not has_own and bool(self._lacking(model))

    def applied(self, model: Model) -> Model:
        return reduce(Model.with_add_on, self._lacking(model), model)

    def _lacking(self, model: Model) -> list[str]:
        return [each.name for each in PREFERENCES[: self.options - 1] if model.lacks(each.name)]


@dataclass(frozen=True)
class Varying:
    """Another parameter that differs between the conditions."""

    parameter: str
    conditions: tuple[str, ...]
    is_evident: ClassVar[bool] = False

    @property
    def noun(self) -> str:
        return f"a change in {self.parameter} between conditions"

    def suits(self, model: Model, task: Task) -> bool:
        return self.parameter in model.free and self.parameter in model.structure.base_domains

    def applied(self, model: Model) -> Model:
        return model.with_varying(self.parameter, self.conditions)

    def averaged_in(self, text: str) -> str:
        """Arithmetic on parameters, with this one replaced by its mean over the conditions."""
        total = " + ".join(f"{self.parameter}_{condition}" for condition in self.conditions)
        return re.sub(rf"\b{self.parameter}\b", f"(({total}) / {len(self.conditions)})", text)


@dataclass(frozen=True)
class Autocorrelation:
    """Noise that carries over from trial to trial."""

    is_evident: ClassVar[bool] = False
    noun: ClassVar[str] = "autocorrelated noise"

    def suits(self, model: Model, task: Task) -> bool:
        return self.response_for(model) is not None

    def applied(self, model: Model) -> Model:
        return model.with_response(self.response_for(model) or model.structure.plain_response)

    def response_for(self, model: Model) -> Response | None:
        """The ``_ar1`` form of its first measure, if that has one."""
        measure, ratings = measures_in(model.response.name)
        return stock_response(
            measure + autocorrelation.SUFFIX + (f"+{ratings}" if ratings else ""), model.response.ends
        )


@dataclass(frozen=True)
class Censoring:
    """Responses that pile up at an end of their scale. A model without that end gives any such tie no chance at all."""

    ends: Domain
    is_evident: ClassVar[bool] = True
    noun: ClassVar[str] = "the ends of the response scale"

    @classmethod
    def seen_in(cls, trials: Trials) -> "Censoring":
        """At the lowest and the highest response, if they hold a pile."""
        responses = trials.response[trials.scored]
        ends = []
        for end, no_end in zip((responses.min(), responses.max()), REAL):
            ties = np.count_nonzero(responses == end) - 1
            ends.append(float(end) if ties > PILE * len(responses) else no_end)
        return cls((ends[0], ends[1]))

    def suits(self, model: Model, task: Task) -> bool:
        return model.response.ends == REAL != self.ends and self._response_for(model).ends == self.ends

    def applied(self, model: Model) -> Model:
        return model.with_response(self._response_for(model))

    def _response_for(self, model: Model) -> Response:
        return stock_response(model.response.name, self.ends) or model.structure.plain_response


def possible_extensions(model: Model, task: Task, trials: Trials) -> Extensions:
    """All that could explain what this model finds in these trials."""
    every: list[Extension] = [Habit(name) for name in model.possible_add_ons(task)]
    if task.options:
        every += [Preferences(task.options)]
    else:
        every += [Censoring.seen_in(trials), Autocorrelation()]
    for _, conditions in model.structure.vary[:1]:
        every += [Varying(name, conditions) for name in model.free]
    return tuple(each for each in every if each.suits(model, task))


def suitable(extensions: Extensions, model: Model, task: Task) -> Extensions:
    """Those that a model lacks and can take, each on top of the ones before it."""
    kept = []
    for extension in extensions:
        if extension.suits(model, task):
            model = extension.applied(model)
            kept.append(extension)
    return tuple(kept)


def extended(model: Model, extensions: Extensions) -> Model:
    """The model with these suitable extensions."""
    for extension in extensions:
        model = extension.applied(model)
    return model


def settings_of(model: Model, extensions: Extensions) -> dict[str, Any]:
    """The keys that give a model's entry in a scenario these extensions. The stock responses stand for censoring."""
    after, settings = extended(model, extensions), dict[str, Any]()
    response, add_ons = after.response.name, list(after.structure.add_ons)
    if after.response.ends == POSITIVE != model.response.ends:
        response, add_ons = response.replace("gaussian", "scr"), []  # it has habituation of its own
    elif after.response.ends != model.response.ends:
        response = response.replace("gaussian", "rating")
    if response != model.response.name:
        settings["response"] = response
    if set(add_ons) - set(model.structure.add_ons):
        settings["with"] = add_ons
    if after.structure.vary != model.structure.vary:
        settings["vary"] = {name: list(conditions) for name, conditions in after.structure.vary}
    usual = {name: prior for add_on in ADD_ONS.values() for name, prior in add_on.fitting.items()}
    if freed := [name for name in after.free if name in model.names and name not in model.free and name in usual]:
        settings["fitting"] = {name: usual[name] for name in freed}
    return settings


def in_extended_model(effect: Effect, extensions: Extensions) -> Effect:
    """The same effect in a model with these extensions."""
    for extension in extensions:
        if isinstance(extension, Varying):
            effect = replace(effect, parameters=tuple(map(extension.averaged_in, effect.parameters)))
    return effect
