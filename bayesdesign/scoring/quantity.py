"""A parameter, or arithmetic on several, such as ``alpha_pos - alpha_neg``."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.special import logit, ndtri
from scipy.stats import qmc

from bayesdesign.engine.compiled import Derived
from bayesdesign.errors import InputError, require_known
from bayesdesign.model.priors import Population
from bayesdesign.model.trials import Array

MANY, FEW = 2**14, 2**10  # the people who stand for a population, and for each version of an uncertain one

_OPERATORS: dict[type, Any] = {
    ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide, ast.Pow: np.power,
    ast.USub: np.negative, ast.UAdd: np.positive,
}  # fmt: skip
_FUNCTIONS: dict[str, Any] = {"log": np.log, "logit": logit, "exp": np.exp, "sqrt": np.sqrt, "abs": np.abs}


@dataclass(frozen=True)
class Quantity:
    """Checked text over the columns of a table."""

    text: str
    columns: tuple[str, ...]

    def __post_init__(self) -> None:
        self(np.ones((1, len(self.columns))))

    def __call__(self, table: Array) -> Array:
        with np.errstate(all="ignore"):
            return np.broadcast_to(self._evaluate(self._tree(), table), len(table))

    def _tree(self) -> ast.expr:
        try:
            return ast.parse(self.text, mode="eval").body
        except SyntaxError:
            raise self._unreadable() from None

    def _evaluate(self, node: ast.expr, table: Array) -> Any:
        match node:
            case ast.Name(id=name):
                require_known("parameter", name, self.columns)
                return table[:, self.columns.index(name)]
            case ast.Constant(value=int() | float() as number):
                return float(number)
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](self._evaluate(left, table), self._evaluate(right, table))
            case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](self._evaluate(operand, table))
            case ast.Call(func=ast.Name(id=name), args=[argument], keywords=[]) if name in _FUNCTIONS:
                return _FUNCTIONS[name](self._evaluate(argument, table))
        raise self._unreadable()

    def _unreadable(self) -> InputError:
        remedy = f"Write a parameter, or join several with + - * / **. The functions are {', '.join(_FUNCTIONS)}."
        return InputError(f"{self.text!r} cannot be read.", remedy)

    def depends_on(self, parameters: Sequence[str], derive: Derived) -> list[str]:
        """The parameters that move it, directly or through a derived quantity."""
        base = np.linspace(0.3, 0.7, len(parameters))
        values = self(derive(np.vstack([base, base + 0.01 * np.eye(len(parameters))])))
        return [name for name, value in zip(parameters, values[1:]) if value != values[0]]


@lru_cache(maxsize=32)
def _even_scores(size: int, count: int) -> Array:
    return ndtri(qmc.Sobol(size, scramble=False).random(count) + 0.5 / count)


@lru_cache(maxsize=32)
def everyone(population: Population, count: int = MANY) -> Array:
    """Rows of parameters that stand for a whole population, by quasi-Monte Carlo."""
    return population.values(_even_scores(len(population.names), count))


@lru_cache(maxsize=256)
def moments(quantity: Quantity, population: Population, derive: Derived) -> tuple[float, float]:
    """The population's mean and SD of a quantity."""
    values = quantity(derive(everyone(population)))
    if not np.isfinite(values).all():
        raise InputError(f"{quantity.text} is not finite for some people.", "Keep the sampling prior away from 0.")
    return float(values.mean()), float(values.std()) if np.ptp(values) else 0.0
