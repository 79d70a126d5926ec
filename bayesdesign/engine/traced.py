"""Numbers and arrays that record what NumPy code does to them."""

import math
from collections.abc import Callable
from functools import cache, reduce
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from scipy import special

from bayesdesign.engine.symbols import Node, Value, apply
from bayesdesign.errors import InputError

_CONCRETE = "Use NumPy's version (np.exp, not math.exp), and build arrays with np.array, np.zeros or np.full."


class Traced(NDArrayOperatorsMixin):
    """A number whose value is not known until the kernel runs."""

    shape, ndim, size = (), 0, 1

    def __init__(self, node: Node, boolean: bool = False) -> None:
        self.node = node
        self.boolean = boolean

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if isinstance(options.get("out", (None,))[0], Traced):  # `x += y` makes a new number, as it does for floats
            del options["out"]
        return _ufunc(ufunc, method, inputs, options)

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        return _function(function, args, options)

    def __bool__(self) -> NoReturn:
        raise InputError(
            "`if`, `and`, `or`, min() and max() cannot test a value that depends on parameters, state or outcome.",
            "Write np.where(condition, a, b), np.minimum(a, b) or np.maximum(a, b), and join conditions with & or |.",
        )

    def __float__(self) -> NoReturn:
        raise InputError("a value that depends on parameters, state or outcome is used as a plain float.", _CONCRETE)

    def __index__(self) -> NoReturn:
        raise InputError(
            "a value that depends on parameters, state or outcome is used as an index or a whole number.",
            "Keep a vector of 0 and 1, such as np.eye(n)[choice], and multiply by it.",
        )

    def __getattr__(self, name: str) -> Any:
        if name in _RULES:  # NumPy calls x.exp() and the like on the items of a plain object array
            return lambda *others: _RULES[name](self, *others)
        if name in ("sum", "mean", "max", "min", "copy", "item", "clip", "astype"):
            return getattr(symbolic(self), name)
        raise AttributeError(name)


class TracedArray(np.ndarray):
    """An object array of floats and traced numbers."""

    def __array_ufunc__(self, ufunc: Any, method: Any, *inputs: Any, **options: Any) -> Any:
        return _ufunc(ufunc, method, inputs, options)

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        return _function(function, args, options)

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(_concrete_index(key))

    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(_concrete_index(key), _plain(value) if np.ndim(value) else _plain(value).item())

    def astype(self, dtype: Any, *args: Any, **options: Any) -> Any:
        return self * 1.0 if np.dtype(dtype).kind == "f" else (self != 0) if dtype is bool else np.trunc(self)

    def mean(self, axis: Any = None, *args: Any, **options: Any) -> Any:
        total = self.sum(axis=axis, keepdims=options.get("keepdims", False))
        return total / (self.size // np.size(total))

    def dot(self, other: Any, out: Any = None) -> Any:
        return np.dot(self, other)


def symbolic(items: Any) -> TracedArray:
    """Items as an array that can hold traced numbers."""
    return _plain(items).view(TracedArray)


def value_of(number: Any) -> Value:
    """The expression behind a traced or ordinary number."""
    return number.node if isinstance(number, Traced) else float(number)


def traced(value: Value) -> Any:
    """An expression as a number that NumPy code can work on."""
    return Traced(value) if isinstance(value, Node) else np.float64(value)


def _concrete_index(key: Any) -> Any:
    for part in key if isinstance(key, tuple) else (key,):
        if isinstance(part, Traced | TracedArray):
            raise InputError(
                "an array is indexed by a value that depends on parameters, state or outcome.",
                "Write np.where(condition, a, b), or multiply by a vector of 0 and 1 such as np.eye(n)[choice].",
            )
    return key


def _plain(items: Any) -> np.ndarray:
    return np.asarray(items, dtype=object)


def _wrap(result: Any) -> Any:
    if isinstance(result, tuple | list):
        return type(result)(map(_wrap, result))
    if not (isinstance(result, np.ndarray) and result.dtype == object):
        return result
    if result.ndim == 0:
        return result.item()
    known = result.size and all(isinstance(item, bool | np.bool_) for item in result.flat)
    return np.asarray(result, dtype=bool) if known else result.view(TracedArray)


def _is_boolean(number: Any) -> bool:
    return number.boolean if isinstance(number, Traced) else isinstance(number, np.bool_ | bool)


def _operation(op: str, boolean: bool = False) -> Callable[..., Any]:
    def run(*args: Any) -> Any:
        value = apply(op, *map(value_of, args))
        if isinstance(value, Node):
            return Traced(value, boolean)
        return np.bool_(value) if boolean else np.float64(value)

    return run


_less, _at_most, _equal = (_operation(op, boolean=True) for op in ("lt", "le", "eq"))
_plus, _minus, _times, _over, _exp, _log = map(_operation, ("add", "sub", "mul", "div", "exp", "log"))
_abs, _floor = _operation("fabs"), _operation("floor")


def _select(condition: Any, yes: Any, no: Any) -> Any:
    return _operation("select", _is_boolean(yes) and _is_boolean(no))(condition, yes, no)


def _add(a: Any, b: Any) -> Any:
    if _is_boolean(a) and _is_boolean(b):
        raise InputError(
            "two conditions are added, which NumPy takes as `or` and not as a count.",
            "Write a | b for `or`, or 1.0 * a + 1.0 * b to count.",
        )
    return _plus(a, b)


def _truth(a: Any) -> Any:
    return _equal(_equal(a, 0), 0)


def _maximum(a: Any, b: Any) -> Any:
    return _select(_less(a, b), b, a)


def _minimum(a: Any, b: Any) -> Any:
    return _select(_less(b, a), b, a)


def _logaddexp(a: Any, b: Any) -> Any:
    """One comparison picks both terms, so that at a tie they are still a and b."""
    swapped = _less(a, b)
    larger, smaller = _select(swapped, b, a), _select(swapped, a, b)
    return larger + _log(1 + _exp(smaller - larger))


def _magnitude(x: Any) -> Any:
    """abs(x) for a rule that also tests x < 0, so that both take the same side at 0."""
    return _select(_less(x, 0), -x, x)


def _expit(x: Any) -> Any:
    small = _exp(-_magnitude(x))
    return _select(_less(x, 0), small, 1.0) / (1 + small)


@cache
def _erfc_series() -> np.ndarray:
    """Chebyshev coefficients of erfcx(x) / t in 2t - 1, where t = 2 / (2 + x) maps x >= 0 onto (0, 1]."""
    return np.polynomial.chebyshev.chebinterpolate(lambda u: special.erfcx(4 / (u + 1) - 2) * 2 / (u + 1), 30)


def _erfc(x: Any) -> Any:
    t = 2 / (2 + _magnitude(x))
    later = last = 0.0
    for coefficient in _erfc_series()[:0:-1]:
        later, last = last, (4 * t - 2) * last - later + coefficient
    tail = t * ((2 * t - 1) * last - later + _erfc_series()[0]) * _exp(-x * x)
    return _select(_less(x, 0), 2 - tail, tail)


def _both(a: Any, b: Any) -> Any:
    return _select(a, _truth(b), False)


def _either(a: Any, b: Any) -> Any:
    return _select(a, True, _truth(b))


_RULES: dict[str, Callable[..., Any]] = {
    "add": _add,
    "subtract": _minus,
    "multiply": lambda a, b: _both(a, b) if _is_boolean(a) and _is_boolean(b) else _times(a, b),
    "divide": _over,
    "power": _operation("pow"),
    "float_power": _operation("pow"),
    "negative": lambda a: _minus(0, a),
    "positive": lambda a: a,
    "conjugate": lambda a: a,
    "reciprocal": lambda a: _over(1, a),
    "square": lambda a: _times(a, a),
    "absolute": _abs,
    "fabs": _abs,
    "sign": lambda a: _minus(_less(0, a), _less(a, 0)),
    "heaviside": lambda a, middle: _select(_equal(a, 0), middle, _times(_less(0, a), 1)),
    "floor": _floor,
    "ceil": lambda a: -_floor(-a),
    "trunc": lambda a: _select(_less(a, 0), -_floor(-a), _floor(a)),
    "remainder": lambda a, b: a - b * _floor(a / b),
    "floor_divide": lambda a, b: _floor(a / b),
    "sqrt": _operation("sqrt"),
    "sin": _operation("sin"),
    "cos": _operation("cos"),
    "exp": _exp,
    "exp2": lambda a: _exp(a * math.log(2)),
    "expm1": lambda a: _exp(a) - 1,
    "log": _log,
    "log2": lambda a: _log(a) / math.log(2),
    "log10": lambda a: _log(a) / math.log(10),
    "log1p": lambda a: _log(1 + a),
    "logaddexp": _logaddexp,
    "tanh": lambda a: 2 * _expit(2 * a) - 1,
    "expit": _expit,
    "logit": lambda a: _log(a / (1 - a)),
    "erfc": _erfc,
    "erf": lambda a: 1 - _erfc(a),
    "ndtr": lambda a: _erfc(-a / math.sqrt(2)) / 2,
    "maximum": _maximum,
    "fmax": _maximum,
    "minimum": _minimum,
    "fmin": _minimum,
    "clip": lambda a, low, high: _minimum(_maximum(a, low), high),
    "less": _less,
    "less_equal": _at_most,
    "greater": lambda a, b: _less(b, a),
    "greater_equal": lambda a, b: _at_most(b, a),
    "equal": _equal,
    "not_equal": lambda a, b: _equal(_equal(a, b), 0),
    "logical_and": _both,
    "bitwise_and": _both,
    "logical_or": _either,
    "bitwise_or": _either,
    "logical_not": lambda a: _equal(a, 0),
    "invert": lambda a: _equal(a, 0),
}


def _ufunc(ufunc: Any, method: str, inputs: tuple[Any, ...], options: dict[str, Any]) -> Any:
    name = ufunc.__name__
    target = options.pop("out", (None,))[0]
    if options.pop("where", True) is not True or method == "at":
        raise InputError(f"np.{name} is applied to only some items.", "Write np.where(condition, a, b).")
    if name == "matmul":
        result = np.matmul(*map(_plain, inputs))
    elif name not in _RULES:
        raise InputError(f"np.{name} cannot be traced.", f"Write it with these: {', '.join(sorted(_RULES))}.")
    elif method == "__call__" and not any(isinstance(each, np.ndarray | list | tuple) for each in inputs):
        result = _RULES[name](*inputs)
    else:
        options.pop("dtype", None)
        rule = _plus if name == "add" and method in ("reduce", "accumulate") else _RULES[name]  # sums do count
        over_items = np.frompyfunc(rule, len(inputs) if method == "__call__" else 2, 1, identity=ufunc.identity)
        result = getattr(over_items, method)(*map(_plain, inputs), **options)
    if target is None:
        return _wrap(result)
    if target.dtype != object:
        raise InputError("an array of plain numbers is changed in place.", "Write x = x + y, not x += y.")
    target[...] = result
    return target


def _where(condition: Any, yes: Any, no: Any) -> Any:
    return np.frompyfunc(_select, 3, 1)(_plain(condition), _plain(yes), _plain(no))


def _clip(items: Any, a_min: Any = None, a_max: Any = None, **named: Any) -> Any:
    low, high = named.get("min", a_min), named.get("max", a_max)
    items = items if low is None else np.maximum(items, low)
    return items if high is None else np.minimum(items, high)


def _filled(like: Any, fill_value: Any, dtype: Any = None) -> Any:
    return np.array(np.broadcast_to(_plain(fill_value), _plain(like).shape))


def _norm(items: Any, ord: None = None, axis: Any = None) -> Any:
    if ord not in (None, 2) or (ord == 2 and axis is None and np.ndim(items) > 1):
        raise InputError("only the Euclidean norm can be traced.", "Write it with np.abs and np.sum.")
    return np.sqrt(np.sum(items * items, axis=axis))


_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.where: _where,
    np.clip: _clip,
    np.full_like: _filled,
    np.zeros_like: lambda like, dtype=None: _filled(like, 0.0),
    np.ones_like: lambda like, dtype=None: _filled(like, 1.0),
    np.linalg.norm: _norm,
    np.any: lambda items: reduce(_either, _plain(items).flat, False),
    np.all: lambda items: reduce(_both, _plain(items).flat, True),
    np.mean: lambda items, *args, **options: symbolic(items).mean(*args, **options),
}
_BY_METHOD = (np.sum, np.prod, np.max, np.amax, np.min, np.amin, np.cumsum, np.cumprod)


def _function(function: Any, args: tuple[Any, ...], options: dict[str, Any]) -> Any:
    if function in _FUNCTIONS:
        return _wrap(_FUNCTIONS[function](*args, **options))
    if function in _BY_METHOD:
        return getattr(symbolic(args[0]), function.__name__.removeprefix("a"))(*args[1:], **options)
    if function.__module__.startswith("numpy.linalg"):
        raise InputError(f"np.linalg.{function.__name__} cannot be traced.", "Write the update with @ and np.outer.")
    return _wrap(function(*_unwrap(args), **{key: _unwrap(value) for key, value in options.items()}))


def _unwrap(items: Any) -> Any:
    if isinstance(items, tuple | list):
        return type(items)(map(_unwrap, items))
    return _plain(items) if isinstance(items, Traced | TracedArray) else items
