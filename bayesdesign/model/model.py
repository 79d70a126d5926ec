"""A model: a learner, a response, and its sampling and fitting priors."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from bayesdesign.errors import InputError, require_known, under
from bayesdesign.model.add_ons import ADD_ONS, RIVALS
from bayesdesign.model.functions import Domain
from bayesdesign.model.learner import Learner
from bayesdesign.model.priors import Population, Prior
from bayesdesign.model.response import SMALLEST_NOISE, Response
from bayesdesign.model.scale import ABOUT_ONE
from bayesdesign.model.structure import Structure
from bayesdesign.model.trials import Task, TaskFacts
from bayesdesign.spec.base import validate
from bayesdesign.spec.models import Distribution, ModelSettings, PopulationSettings, Priors


@dataclass(frozen=True)
class Model:
    """Everything needed to simulate people and to fit them."""

    structure: Structure
    sampling: Population
    fitting: tuple[Prior, ...]
    scale_factor: float = 1.0  # by which its stock fitting priors have been widened

    @classmethod
    def declare(cls, learner: Learner, responses: Mapping[str, Response], *layers: ModelSettings) -> "Model":
        """Build a model from settings that are laid over one another."""
        settings = complete(learner, responses, *layers)
        structure = Structure.of(learner, responses[str(settings.response)], settings.vary, settings.add_ons or ())
        fitting = structure.priors(settings.fitting, "fitting")
        sampling = structure.priors(settings.sampling, "sampling")
        for key, priors in (("fitting", fitting), ("sampling", sampling)):
            for name in sorted(set(structure.names) - priors.keys()):
                remedy = f"Give it one under {key}, or give it finite bounds in the learner."
                raise InputError(f"the parameter {name!r} has no {key} prior.", remedy, [key])
        for name, power in structure.noise.items():
            if power > 0 and fitting[name].upper <= 0:
                raise InputError("no likelihood exists without noise.", f"Keep {name} above 0.", ("fitting", name))
            if power > 0 and fitting[name].lower <= 0:
                fitting[name] = replace(fitting[name], lower=min(SMALLEST_NOISE, fitting[name].upper / 1000))
        population = _as_stated(
            Population(structure.names, tuple(sampling[name] for name in structure.names)), settings
        )
        return cls(structure, population, tuple(fitting[name] for name in structure.names))

    @property
    def learner(self) -> Learner:
        return self.structure.learner

    @property
    def response(self) -> Response:
        return self.structure.response

    @property
    def names(self) -> tuple[str, ...]:
        """All parameters: the learner's, then the response's."""
        return self.sampling.names

    @property
    def domains(self) -> dict[str, Domain]:
        """The values that each parameter can take."""
        return self.structure.domains

    @property
    def free(self) -> dict[str, Prior]:
        """The parameters that are fitted, with their priors."""
        return {name: prior for name, prior in zip(self.names, self.fitting) if not prior.fixed}

    def suits(self, task: Task) -> bool:
        """Whether it can do this task."""
        return self.structure.objection_to(task) is None

    def possible_add_ons(self, task: Task) -> list[str]:
        """The usual rival explanations that it could take on in this task, and does not have in effect already."""
        fixed = {name: prior.lower for name, prior in zip(self.names, self.fitting) if prior.fixed}
        return [
            name
            for name in RIVALS
            if ADD_ONS[name].choices == self.response.choices
            and self.lacks(name)
            and self.structure.reason_against(name, task, fixed) is None
        ]

    def lacks(self, add_on: str) -> bool:
        """Whether it is without that habit, or has it switched off by a fixed parameter."""
        return not self._has(add_on) or bool(self._switched_off(add_on))

    def _has(self, add_on: str) -> bool:
        return add_on in self.structure.add_ons or ADD_ONS[add_on].is_among(self.structure.base_domains)

    def _switched_off(self, add_on: str) -> dict[str, str]:
        """The parameters that are fixed where a habit that the model has is absent, with the add-on's name for each."""
        added, fitting = self.structure.added.get(add_on), dict(zip(self.names, self.fitting))
        return {
            name: base
            for base, values in ADD_ONS[add_on].absent_at.items()
            for name in self.structure.of_base(added.names[base] if added else base)
            if fitting[name].fixed and fitting[name].lower in values
        }

    def with_add_on(self, name: str) -> "Model":
        """The same model with an add-on, whose parameters get their default priors.

        A model that has this habit already keeps its structure, and the parameters that switch it off are freed.
        """
        require_known("add-on", name, ADD_ONS, ["with"])
        if self._has(name):
            usual = ADD_ONS[name].fitting
            freed = {each: self._prior(each, usual[base]) for each, base in self._switched_off(name).items()}
            return replace(self, fitting=tuple(freed.get(*pair) for pair in zip(self.names, self.fitting)))
        return self._with_structure(self.structure.with_add_on(name))

    def with_response(self, response: Response) -> "Model":
        """The same model with a response that has all of its own one's parameters, and default priors for the rest."""
        return self._with_structure(replace(self.structure, plain_response=response))

    def _with_structure(self, structure: Structure) -> "Model":
        """Its parameters keep their priors, and further ones get their defaults."""
        new = [base for base in structure.base_domains if base not in self.structure.base_domains]
        written = {key: {base: structure.default_priors(key)[base] for base in new} for key in ("sampling", "fitting")}
        defaults, names = validate(ModelSettings, written), structure.names
        marginals = dict(zip(self.names, self.sampling.marginals)) | structure.priors(defaults.sampling, "sampling")
        fitting = dict(zip(self.names, self.fitting)) | structure.priors(defaults.fitting, "fitting")
        sampling = replace(self.sampling, names=names, marginals=tuple(marginals[each] for each in names))
        extended = Model(structure, sampling, tuple(fitting[each] for each in names), self.scale_factor)
        in_units = [base for base in structure.response.in_response_units if base in new]
        return extended._widened(in_units, self.scale_factor)

    def with_varying(self, base: str, conditions: Sequence[str]) -> "Model":
        """The same model with one more parameter that varies by condition, and has its former priors in each."""
        structure = self.structure.with_varying(base, conditions)
        sampling = self.sampling.split(base, structure.of_base(base))
        fitting = structure.by_condition(dict(zip(self.names, self.fitting)))
        return replace(
            self, structure=structure, sampling=sampling, fitting=tuple(fitting[name] for name in structure.names)
        )

    def resampled(self, changes: Priors) -> "Model":
        """The same model with some sampling priors replaced."""
        return replace(self, sampling=self.sampling.with_marginals(self.structure.priors(changes, "sampling")))

    def with_population(self, settings: PopulationSettings) -> "Model":
        """The same model with some sampling priors replaced, and whatever else the settings state."""
        return replace(self, sampling=_as_stated(self.resampled(settings.sampling).sampling, settings))

    def with_non_learners(self, share: float) -> "Model":
        """The same model in a population of whom this share follow no model."""
        return replace(self, sampling=replace(self.sampling, non_learners=share, share_versions=()))

    def with_non_learners_of(self, other: "Model") -> "Model":
        """The same model with another's share of non-learners, in every study."""
        theirs = other.sampling
        versions = theirs.share_versions if theirs.assured or not theirs.share_versions else (theirs.non_learners or 0,)
        sampling = replace(self.sampling, non_learners=theirs.non_learners, share_versions=versions)
        return replace(self, sampling=replace(sampling, assured=sampling.assured or len(versions) > 1))

    def noisier(self, factor: float) -> "Model":
        """The same model with ``factor`` times the response noise."""
        if factor != 1 and not self.structure.noise:
            remedy = 'Say which of its parameters that is, as in noise = {"sd": 1}.'
            raise InputError(f"the noise of the response {self.response.name} cannot be changed.", remedy)
        return self._multiplied({name: factor**power for name, power in self.structure.noise.items()})

    def in_units(self, factor: float) -> "Model":
        """The same model with its simulated responses multiplied by ``factor``."""
        return self._multiplied(dict.fromkeys(self.structure.expanded(self.response.in_response_units), factor))

    def _multiplied(self, changes: Mapping[str, float]) -> "Model":
        factors = dict(self.sampling.factors)
        factors |= {name: factors.get(name, 1) * factor for name, factor in changes.items() if factor != 1}
        return replace(self, sampling=replace(self.sampling, factors=tuple(factors.items())))

    def settled(self, facts: TaskFacts) -> "Model":
        """The same model with the priors that are written as words set for a task."""
        sampling = replace(self.sampling, marginals=tuple(prior.settled(facts) for prior in self.sampling.marginals))
        return replace(self, sampling=sampling, fitting=tuple(prior.settled(facts) for prior in self.fitting))

    def predicts_amounts(self, task: Task) -> bool:
        """Whether its responses are in the outcomes' units, which its constants may be too.

        A learner may state that. For one of a user's that does not, real responses show it by their size. In a plan,
        the noise is beyond 1 although the slope is about 1.
        """
        if self.learner.in_outcome_units:
            return True
        if not task.amounts or self.learner.is_stock:
            return False
        sizes = self._sampled_sizes
        return task.predicted or (sizes.get("sd", 0) > 1 and sizes.get("slope", 1) < ABOUT_ONE[1])

    @property
    def _sampled_sizes(self) -> dict[str, float]:
        """The typical size of each parameter that is in the responses' units."""
        return {
            base: max(
                float(abs(self.sampling[name].quantile([0.25, 0.75])).mean()) for name in self.structure.of_base(base)
            )
            for base in self.response.in_response_units
        }

    def response_size(self, signal: float) -> float:
        """About the root mean square of simulated responses to predictions up to ``signal``, or 0 without units."""
        sizes = self._sampled_sizes
        noise = sum(size for base, size in sizes.items() if base in self.response.noise)
        level = sum(size * signal / 2 if base == "slope" else size for base, size in sizes.items()) - noise
        return math.hypot(level, noise)

    def with_scale_factor(self, factor: float) -> "Model":
        """The same model with the stock fitting priors that are in the response's units ``factor`` times as wide."""
        return self._widened(self.response.in_response_units, factor)

    def _widened(self, bases: Sequence[str], factor: float) -> "Model":
        if factor == 1:
            return self
        fitting = dict(zip(self.names, self.fitting))
        for base in bases:
            stock = self.structure.default_priors("fitting").get(base)
            for name in self.structure.of_base(base) if isinstance(stock, dict) else ():
                with under("fitting", name):
                    if fitting[name] == self._prior(name, stock):
                        fitting[name] = self._prior(name, _wider(stock, factor, base in self.response.noise))
        return replace(self, fitting=tuple(fitting.values()), scale_factor=factor)

    def _prior(self, name: str, written: Any) -> Prior:
        return Prior.within(self.domains[name], validate(Distribution, written))


def _as_stated(population: Population, settings: PopulationSettings) -> Population:
    """With the settings' correlations and non-learners, and the posterior draws of whatever is still their pilot's."""
    pilot = settings.pilot
    if settings.non_learners is not None:
        shares = pilot.non_learners.values if pilot and pilot.non_learners and settings.has_pilots_share else ()
        population = replace(population, non_learners=settings.non_learners, share_versions=shares)
    if settings.correlations is not None:
        pairs = tuple((a, b, value) for a, row in settings.correlations.items() for b, value in row.items())
        population = replace(population, correlations=pairs, correlation_versions=())
    if pilot or settings.assurance is False:
        population = replace(population, assured=settings.assurance is not False)
    if pilot is None:
        return population
    if population.correlations == tuple((*each.between, each.estimate) for each in pilot.correlations):
        population = replace(population, correlation_versions=tuple(zip(*(each.values for each in pilot.correlations))))
    uncertain = {}
    for name in settings.still_pilots():
        draws = pilot.parameters[name]
        uncertain[name] = replace(population[name], versions=tuple(zip(draws.mu, draws.sigma)))
    return population.with_marginals(uncertain)


def _wider(prior: Any, factor: float, is_noise: bool) -> dict[str, Any]:
    wider = {key: value if key == "dist" else float(f"{value * factor:g}") for key, value in prior.items()}
    if is_noise and "lower" in wider:  # large responses can still vary little
        wider["lower"] = min(wider["lower"], prior["lower"])
    return wider


def complete(learner: Learner, responses: Mapping[str, Response], *layers: ModelSettings) -> ModelSettings:
    """Lay settings over one another, and over the defaults: flat priors for bounded parameters, and the response's."""

    def last(key: str) -> Any:
        return next((value for layer in reversed(layers) if (value := getattr(layer, key)) is not None), None)

    if (name := last("response")) is None:
        raise InputError(f"{learner.name} names no response.", 'Add response = "gaussian" or "softmax" to it.')
    add_ons = [add_on for layer in layers for add_on in layer.add_ons or ()]
    structure = Structure.of(learner, responses[name], last("vary"), add_ons)
    merged = {key: last(key) for key in ModelSettings.model_fields if key not in ("fitting", "sampling", "add_ons")}
    merged["with"] = structure.add_ons or None
    for key in ("fitting", "sampling"):  # a parameter with no other sampling prior is drawn from its fitting prior
        defaults = _flat(structure.response.domains) | structure.default_priors(key) | _flat(learner.domains)
        priors = merged.get("fitting", {}) | structure.by_condition(defaults)
        for layer in layers:
            priors |= structure.by_condition(_still_meant(layer, key, structure, responses))
        merged[key] = {each: priors[each] for each in [*structure.names, *priors] if each in priors}
    return validate(ModelSettings, merged)


def check_priors(learner: Learner, responses: Mapping[str, Response], *layers: ModelSettings) -> None:
    """Refuse a declaration's own faults, before a scenario's overrides are laid over it."""
    settings = complete(learner, responses, *layers)
    structure = Structure.of(learner, responses[str(settings.response)], settings.vary, settings.add_ons or ())
    structure.priors(layers[-1].sampling, "sampling")
    structure.priors(layers[-1].fitting, "fitting")


def _flat(domains: Mapping[str, Domain]) -> dict[str, Any]:
    bounded = {name: (low, high) for name, (low, high) in domains.items() if math.isfinite(high - low)}
    return {name: {"dist": "Uniform", "lower": low, "upper": high} for name, (low, high) in bounded.items()}


def _still_meant(layer: ModelSettings, key: str, structure: Structure, responses: Mapping[str, Response]) -> Priors:
    """A layer's priors. If its response has been replaced, that one's defaults and own parameters go with it."""
    priors = getattr(layer, key)
    if layer.response in (None, structure.response.name):
        return priors
    replaced = responses[str(layer.response)]
    defaults = getattr(validate(ModelSettings, {key: getattr(replaced, key)}), key)
    gone = replaced.domains.keys() - structure.base_domains.keys()
    return {name: prior for name, prior in priors.items() if name not in gone and prior != defaults.get(name)}
