"""Expected information gain (Lindley 1956): how far one person's data move the posterior from the sampling prior.

The prior is the sampling prior with its correlations, or that of another truth, so ``analysis`` and the fitting priors
play no part. People who drop out or whose fit fails are left out of the mean.
"""

import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator
from scipy.special import entr, softmax

from bayesdesign.analysis import intervals
from bayesdesign.analysis.evidence import require_same_measures
from bayesdesign.errors import InputError, require_known
from bayesdesign.goals.base.evaluator import (
    Cohort,
    Evaluator,
    Fitting,
    GoalInputs,
    Need,
    Sample,
    Samples,
    SurrogateObjective,
    bookkeeping,
    excluded_of,
    require_analysable,
)
from bayesdesign.goals.base.goal import Account, Goal
from bayesdesign.goals.base.parameter import model_named
from bayesdesign.goals.base.results import GoalResult, Headcount
from bayesdesign.inference.information import Gains, Observer
from bayesdesign.model.model import Model
from bayesdesign.model.trials import Array
from bayesdesign.spec.base import Name
from bayesdesign.spec.models import Priors
from bayesdesign.words import listed, people


class InformationResult(GoalResult):
    """The mean gain from one person, in nats."""

    about: list[str]  # parameters, or models


class Information(Goal):
    """How much one person's data are expected to tell about their parameters, or about their model, in nats."""

    example: ClassVar = {"model": "rw", "parameters": ["alpha"]}
    result_class: ClassVar = InformationResult
    position: ClassVar = 6

    type: Literal["information"]
    model: Name | None = None
    """The model that makes the data, if there are several."""
    parameters: Annotated[tuple[Name, ...], Field(min_length=1)] | None = None
    """The parameters in question. By default, all that vary between people."""
    sampling: Priors = Field(default_factory=dict)
    """Changes to the model's sampling prior, for this goal alone."""
    models: Annotated[tuple[Name, ...], Field(min_length=2)] | None = None
    """Asks instead which of these equally probable models is true."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for key in ("model", "parameters", "sampling") if self.models else ():
            if getattr(self, key):
                remedy = f"Remove {key} to ask which model is true, or remove models to ask about parameters."
                raise InputError(f"models and {key} belong to different questions.", remedy, [key])
        for key in ("parameters", "models"):
            names = getattr(self, key) or ()
            if twice := [name for name in names if names.count(name) > 1]:
                raise InputError(f"{twice[0]} is listed twice.", "Name each once.", [key])
        return self

    def evaluator(self, inputs: GoalInputs) -> Evaluator:
        return _AboutModels(self.models, inputs) if self.models else _AboutParameters(self, inputs)

    def simulated_models(self, models: Sequence[str]) -> list[str]:
        return list(self.models or [self.model or models[0]])

    def fitted_models(self, models: Sequence[str]) -> list[str]:
        """None: the scenario's analysis and fitting priors play no part."""
        return []

    def populations(self) -> list[Priors]:
        return [self.sampling]

    def measure(self) -> str:
        subject = "which model is true" if self.models else listed(self.parameters or ["all parameters"])
        return f"expected information about {subject} (in nats)"

    def methods(self, account: Account[InformationResult]) -> Iterator[str]:
        simulated, about = people(account.simulations), listed(account.result.about)
        question = f"which of {about} was their model" if self.models else about
        yield (
            f"{account.subject} was the expected information that one person's data gave about {question}: "
            "the mean Kullback-Leibler divergence of the posterior from the prior, in nats."
        )
        if self.models:
            most = math.log(len(self.models))
            yield f"The models were equally probable beforehand, so certainty would be worth {most:.2f} nats."
            yield f"We simulated {simulated} from each model."
        else:
            (model,) = self.simulated_models(account.models)
            yield f"We simulated {simulated} from {model}."
            if self.sampling:
                yield f"For this goal, {account.drawn(model, self.sampling)}."
            if self.parameters:
                yield "Any other parameters that varied were integrated out."
        yield (
            "The parameters' priors were the distributions that people were simulated from, and each posterior was "
            "integrated by adaptive importance sampling, or by sequential Monte Carlo where that was too imprecise."
        )


class _InformationEvaluator(Evaluator):
    """The mean gain over people from each of the observer's models."""

    best: float | None = None

    def __init__(self, observer: Observer, about: Sequence[str], inputs: GoalInputs) -> None:
        self.about, self.names = list(about), tuple(name for name, _ in observer.models)
        self._needs, fitting = [], Fitting(by_likelihood=True, observer=observer)
        for name, model in observer.models:
            _require_noise(name, model)
            self._needs.append(Need(Cohort(name, model), inputs.simulations, self.names, fitting=fitting))

    def needs(self, full: bool) -> list[Need]:
        return self._needs

    @abstractmethod
    def gains(self, sample: Sample, analysed: Array) -> Array:
        """What each analysed person's data taught."""

    def _all_gains(self, samples: Samples) -> Array:
        parts = []
        for need in self._needs:
            sample = samples.of(need)
            analysed = sample.stayed & sample.fits[need.cohort.name].ok
            require_analysable(int(analysed.sum()), 2)
            gains = self.gains(sample, analysed)
            parts.append(np.where(sample.non_learner[analysed], 0, gains))  # a non-learner shows nothing
        return np.concatenate(parts)

    def surrogate_objective(self, samples: Samples) -> SurrogateObjective:
        gains = self._all_gains(samples)
        return replace(SurrogateObjective.of_mean(gains), spread=float(gains.std()) / math.sqrt(len(self._needs)))

    def result(self, samples: Samples) -> InformationResult:
        gains = self._all_gains(samples)
        scored = [samples.of(need) for need in self._needs]
        analysed = len(gains) / sum(need.people for need in self._needs)
        return InformationResult(
            estimate=intervals.mean(gains, (0, self.best or math.inf)),
            people=Headcount(recruited=1, analysed=analysed, excluded=excluded_of(scored, 1)),
            fits=bookkeeping(scored, self.names),
            about=self.about,
        )


class _AboutParameters(_InformationEvaluator):
    def __init__(self, spec: Information, inputs: GoalInputs) -> None:
        name = model_named(spec.model, inputs.fitted)
        model = inputs.generators[name].resampled(spec.sampling)
        varying = [each for each in model.names if not model.sampling[each].fixed]
        remedy = f"Give it a distribution under models.{name}.sampling."
        for each in spec.parameters or ():
            require_known("parameter", each, model.names, ["parameters"])
            if each not in varying:
                problem = f"{each} is the same for everyone, so there is nothing to learn about it."
                raise InputError(problem, remedy, ["parameters"])
        if not varying:
            raise InputError(f"no parameter of {name} varies, so there is nothing to learn about one.", remedy)
        super().__init__(Observer(((name, model),), spec.parameters or ()), spec.parameters or varying, inputs)

    def gains(self, sample: Sample, analysed: Array) -> Array:
        fits = sample.fits[self.names[0]]
        assert isinstance(fits, Gains)
        return fits.gain[analysed]


class _AboutModels(_InformationEvaluator):
    def __init__(self, names: Sequence[str], inputs: GoalInputs) -> None:
        for name in names:
            require_known("model", name, inputs.fitted, ["models"])
        models = {name: inputs.generators[name] for name in names}
        require_same_measures(models)
        super().__init__(Observer(tuple(models.items())), names, inputs)
        self.best = math.log(len(names))

    def gains(self, sample: Sample, analysed: Array) -> Array:
        """A rival whose fit failed could not have made the data."""
        fits = [sample.fits[name][analysed] for name in self.names]
        evidence = np.column_stack([np.where(each.ok, each.log_evidence, -np.inf) for each in fits])
        return math.log(len(fits)) - entr(softmax(evidence, axis=1)).sum(axis=1)


def _require_noise(name: str, model: Model) -> None:
    for parameter, power in model.structure.noise.items():
        if power > 0 and model.sampling[parameter].upper <= 0:
            problem = f"{parameter} is 0 in {name}, and data without noise have no likelihood."
            raise InputError(problem, f"Keep {parameter} above 0 under models.{name}.sampling.")
