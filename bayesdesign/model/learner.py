"""A learning rule: three small NumPy functions and the domains of their parameters."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bayesdesign.model.functions import Domain, Function, domains_of, functions_of, reason_against
from bayesdesign.model.trials import Task

_ONCE = {"initial": ("p", "task"), "derived": ("p",)}
_EACH_TRIAL = {
    "predict": ("p", "state", "cues"),
    "update": ("p", "state", "cues", "choice", "outcome"),
    "bias": ("p", "state", "cues"),
    "error": ("p", "state", "cues", "choice", "outcome"),
}
_REQUIRED = ("initial", "predict", "update")


@dataclass(frozen=True, eq=False)  # each load is traced afresh, since a global that it reads may have changed
class Learner:
    """The functions of a module or class, checked.

    Besides the three required ones, ``bias`` adds to the options' logits, ``error`` defines the reported prediction
    error, and ``derived`` names functions of the parameters that are reported beside them. ``unsuitable(task)``
    gives the reason why it cannot do a task, or None. A learner for a two-step task sets ``steps = 2``. The flags below
    are set in the same way. Set ``few_maxima`` only if the log-likelihoods stay the same with a quarter of the starts.

    Listing one of the response's parameters among its own changes that one's range. A learner with a parameter called
    stickiness, forgetting, lapse, contaminants, preference or habituation, or with both of the kernel's, counts as
    having that add-on already. The challenge tries no preferences on one that fits a bias, go_bias or side_bias.
    """

    name: str
    domains: dict[str, Domain]
    response: Any  # its usual response, as the source names it
    steps: int
    unsuitable: Callable[[Task], str | None]
    contexts_as_cues: bool  # it gets the contexts among its cues, and makes of them what it will
    in_outcome_units: bool  # its predictions and the responses are in the units of the outcomes, which are not divided
    by_set_size: bool  # data are read for it as blocks of new stimuli, each with its set size
    few_maxima: bool  # its likelihood has been found to need fewer starts than its parameters suggest
    initial: Function
    predict: Function
    update: Function
    bias: Function | None = None
    error: Function | None = None
    derived: Function | None = None

    @classmethod
    def of(cls, source: object, name: str) -> "Learner":
        """Read a module or a class."""
        functions = functions_of(source, name, _ONCE, _REQUIRED, optional=())
        functions |= functions_of(source, name, _EACH_TRIAL, _REQUIRED)
        response, steps = getattr(source, "response", None), getattr(source, "steps", 1)
        as_cues = bool(getattr(source, "contexts_as_cues", False))
        in_units = bool(getattr(source, "in_outcome_units", False))
        by_set_size = bool(getattr(source, "by_set_size", False))
        few_maxima = bool(getattr(source, "few_maxima", False))
        domains, unsuitable = domains_of(source, name), reason_against(source)
        return cls(name, domains, response, steps, unsuitable, as_cues, in_units, by_set_size, few_maxima, **functions)

    @property
    def is_stock(self) -> bool:
        """Whether its update is one of this package's, which are all written for outcomes of about 1."""
        return str(getattr(self.update.code, "__module__", "")).startswith("bayesdesign.learners.")

    @property
    def state_name(self) -> str:
        """What its functions call their state."""
        return list(inspect.signature(self.predict.code).parameters)[1]

    @property
    def code(self) -> list[Callable[..., Any]]:
        """The user's functions."""
        functions = (self.initial, self.predict, self.update, self.bias, self.error, self.derived)
        return [function.code for function in functions if function]
