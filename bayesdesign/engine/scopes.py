"""Find the globals of a user's functions, and of the helper files that they import."""

import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

Scope = dict[str, Any]

_PRODUCT = Path(__file__).parents[1]
_MACHINERY = ("bayesdesign.engine", "bayesdesign.model")  # these run during tracing, and need the real NumPy


def scopes_of(functions: Iterable[Any]) -> list[Scope]:
    """Each file's globals, once. Libraries are left out."""
    waiting = [function.__globals__ for function in functions if hasattr(function, "__globals__")]
    found: dict[int, Scope] = {}
    while waiting:
        scope = waiting.pop()
        if id(scope) not in found:
            found[id(scope)] = scope
            waiting += [other for other in _imported(scope) if _is_helper(other, scope)]
    return list(found.values())


def _imported(scope: Scope) -> Iterator[Scope]:
    for value in list(scope.values()):
        if issubclass(type(value), ModuleType):
            yield vars(value)
        members = vars(value).values() if issubclass(type(value), type) else [value]
        for member in members:
            function = member.__func__ if type(member) in (staticmethod, classmethod) else member
            if type(function) is FunctionType:
                yield function.__globals__


def _is_helper(scope: Scope, importer: Scope) -> bool:
    """A file of the user's own, or a neighbour in the same installed package."""
    package = scope.get("__package__")
    if package and package == importer.get("__package__"):
        return package not in _MACHINERY
    return bool(scope.get("__file__")) and not _is_library(scope["__file__"])


@cache
def _is_library(file: str) -> bool:
    path = Path(file)
    installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return installed or path.is_relative_to(_PRODUCT) or path.is_relative_to(sysconfig.get_path("stdlib"))
