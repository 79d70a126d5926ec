"""Contaminant reaction times (Ratcliff & Tuerlinckx 2002): a share of responses are guesses, at an arbitrary time.

density(choice, rt) = (1 - contaminants) * the model's density + contaminants * exp(-rt) / options on offer

Times are in seconds, so a contaminant is exponential with a mean of one. That covers fast guesses and lapses of
attention alike. Without it, a single fast guess takes a person's non-decision time below that guess. If the real
contaminants are all fast, their share is overestimated.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from bayesdesign.errors import InputError
from bayesdesign.model.add_ons.add_on import Added, AddOn
from bayesdesign.model.functions import UNIT, Parameters, Wrapped
from bayesdesign.model.learner import Learner
from bayesdesign.model.response import Response
from bayesdesign.model.table import RT
from bayesdesign.model.trial import vector_like
from bayesdesign.model.trials import Array, Task

_NO_TIMES = "that is for a response that gives a choice and its reaction time"


def _extend(learner: Learner, plain: Response, added: Added) -> tuple[Learner, Response]:
    if plain.columns != (RT,):
        raise InputError(f"it cannot take contaminants: {_NO_TIMES}.", "Remove it, or use a diffusion.", ["with"])

    def log_mixture(p: Parameters, of_model: Any, of_contaminant: Any) -> Any:
        share, larger = added.own(p).contaminants, np.maximum(of_model, of_contaminant)
        return larger + np.log((1 - share) * np.exp(of_model - larger) + share * np.exp(of_contaminant - larger))

    def mean(p: Parameters, values: Array, **optional: Any) -> Array:
        share, trial = added.own(p).contaminants, optional["trial"]
        return (1 - share) * vector_like(trial, plain.mean(p, values, **optional)) + share * _guess(trial)

    def log_probability(p: Parameters, values: Array, choice: int, **optional: Any) -> Any:
        trial = optional["trial"]
        of_contaminant = -trial.rt - np.log(trial.offered.sum())
        return log_mixture(p, plain.log_probability(p, values, choice, **optional), of_contaminant)

    def log_survival(p: Parameters, values: Array, time: Any, **optional: Any) -> Any:
        assert plain.log_survival is not None
        return log_mixture(p, plain.log_survival(p, values, time, **optional), -time)

    def sample(p: Parameters, values: Array, noise: Any, **optional: Any) -> tuple[Any, Any]:
        choice, time = plain.sample(p, values, noise, **optional)
        guessed = noise.uniform() < added.own(p).contaminants
        guess, wait = noise.choice(_guess(optional["trial"])), -np.log(1 - noise.uniform())
        return np.where(guessed, guess, choice), np.where(guessed, wait, time)

    return learner, replace(
        plain,
        domains=plain.domains | added.domains,
        mean=Wrapped.around(plain.mean, mean),
        log_probability=Wrapped.around(plain.log_probability, log_probability),
        log_survival=Wrapped.around(plain.log_survival, log_survival) if plain.log_survival else None,
        sample=Wrapped.around(plain.sample, sample),
    )


def _guess(trial: Any) -> Array:
    return trial.offered / trial.offered.sum()


def _objection(learner: Learner, response: Response, task: Task, fixed: Mapping[str, float] | None) -> str | None:
    return None if response.columns == (RT,) else _NO_TIMES


CONTAMINANTS = AddOn(
    name="contaminants",
    noun="contaminant reaction times",
    description="a share contaminants of the responses were guesses, whose times were exponential with a mean of 1 s",
    choices=True,
    domains={"contaminants": UNIT},
    sampling={"contaminants": {"dist": "Uniform", "lower": 0, "upper": 0.05}},
    fitting={"contaminants": {"dist": "Beta", "alpha": 1, "beta": 30}},
    absent_at={"contaminants": (0,)},
    extend=_extend,
    objection=_objection,
)
