"""A learning rule: three small NumPy functions and the domains of their parameters."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from bayesdesign.errors import InputError, require_known, shorten, suggest
from bayesdesign.model.priors import Domain
from bayesdesign.model.responses import RESPONSES
from bayesdesign.spec import limits

Function = Callable[..., Any]

SIGNATURES = {
    "initial": ("p", "task"),
    "predict": ("p", "state", "cues"),
    "update": ("p", "state", "cues", "choice", "outcome"),
    "bias": ("p", "state", "cues"),
    "error": ("p", "state", "cues", "choice", "outcome"),
    "derived": ("p",),
}
REQUIRED = ("initial", "predict", "update")


class Parameters:
    """The ``p`` that a learner's functions get: each parameter is an attribute."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.__dict__.update(values)

    def __getattr__(self, name: str) -> Any:
        raise InputError(f"p.{name} is not a parameter.", f"Add it to `parameters`. {suggest(name, self.__dict__)}")

    def __setattr__(self, name: str, value: Any) -> None:
        raise InputError(f"p.{name} is assigned to.", "Parameters stay fixed. Keep what changes in the state.")


@dataclass(frozen=True, eq=False)  # each load is traced afresh, since a global that it reads may have changed
class Learner:
    """The functions of a module or class, checked.

    Besides the three required ones, ``bias`` adds to the options' logits, ``error`` defines the reported prediction
    error, and ``derived`` names functions of the parameters that are reported beside them.
    """

    name: str
    domains: tuple[tuple[str, Domain], ...]
    response: str | None
    initial: Function
    predict: Function
    update: Function
    bias: Function | None = None
    error: Function | None = None
    derived: Function | None = None

    @classmethod
    def of(cls, source: object, name: str) -> "Learner":
        """Read a module or a class."""
        functions: dict[str, Any] = {}
        for role, arguments in SIGNATURES.items():
            function = getattr(source, role, None)
            if role not in REQUIRED and not callable(function):
                continue
            try:
                inspect.signature(function).bind(*arguments)  # type: ignore[arg-type]
            except TypeError:
                form = f"{role}({', '.join(arguments)})"
                raise InputError(f"{name} has no function {form}.", "Define it with those arguments.") from None
            functions[role] = function
        response = getattr(source, "response", None)
        if response is not None:
            require_known(f"response in {name}:", response, RESPONSES)
        return cls(name, _domains(getattr(source, "parameters", None), name), response, **functions)


def _domains(parameters: Any, learner: str) -> tuple[tuple[str, Domain], ...]:
    remedy = 'Give each parameter\'s lowest and highest value, as in parameters = {"alpha": (0, 1)}.'
    try:
        domains = tuple((name, (float(low), float(high))) for name, (low, high) in parameters.items())
    except (AttributeError, TypeError, ValueError):
        raise InputError(f"{learner} has parameters = {shorten(parameters)}.", remedy) from None
    for name, (low, high) in domains:
        if not (isinstance(name, str) and name.isidentifier() and low < high):
            raise InputError(f"{learner} has the parameter {name!r} on ({low:g}, {high:g}).", remedy)
    if len(domains) > limits.PARAMETERS:
        raise InputError(f"{learner} has {len(domains)} parameters.", f"Keep it to {limits.PARAMETERS}.")
    return domains
