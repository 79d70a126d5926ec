"""A response: how a learner's prediction becomes what a person does."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bayesdesign.errors import InputError, shorten
from bayesdesign.model.functions import Domain, Function, domains_of, functions_of, reason_against
from bayesdesign.model.trials import Task

_SIGNATURES = {
    "mean": ("p", "prediction"),
    "log_probability": ("p", "prediction", "response"),
    "sample": ("p", "prediction", "noise"),
}
SMALLEST_NOISE = 1e-6


@dataclass(frozen=True, eq=False)
class Response:
    """The functions and settings of a module or class, checked. ``name`` is what a scenario calls it."""

    name: str
    description: str
    choices: bool
    domains: dict[str, Domain]
    sampling: dict[str, Any]
    fitting: dict[str, Any]
    noise: dict[str, float]  # more noise multiplies each of these parameters by the factor to this power
    in_response_units: tuple[str, ...]
    columns: tuple[str, ...]  # what is measured beside the response itself
    fast_path: str | None
    unsuitable: Callable[[Task], str | None]
    mean: Function
    log_probability: Function
    sample: Function

    @classmethod
    def of(cls, source: object, name: str) -> "Response":
        """Read a module or a class."""
        domains = domains_of(source, name)

        def setting(key: str, default: Any) -> Any:
            value = getattr(source, key, default)
            if not isinstance(value, (tuple | list) if isinstance(default, tuple) else type(default)):
                raise InputError(f"{name} has {key} = {shorten(value)}.", f"Make it a {type(default).__name__}.")
            if key in ("noise", "in_response_units") and (unknown := set(value) - domains.keys()):
                raise InputError(f"{name} has {unknown.pop()!r} under {key}.", "Name only its own parameters there.")
            return type(default)(value)

        return cls(
            name=name,
            description=setting("description", ""),
            choices=setting("choices", False),
            domains=domains,
            sampling=setting("sampling", {}),
            fitting=setting("fitting", {}),
            noise=setting("noise", {}),
            in_response_units=setting("in_response_units", ()),
            columns=setting("columns", ()),
            fast_path=getattr(source, "fast_path", None),
            unsuitable=reason_against(source),
            **functions_of(source, name, _SIGNATURES, list(_SIGNATURES), ("trial", "bias")),
        )

    @property
    def code(self) -> list[Callable[..., Any]]:
        """The user's functions."""
        return [function.code for function in (self.mean, self.log_probability, self.sample)]
