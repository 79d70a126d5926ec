"""Numbers in lanes for Numba: one value holds a number for each of several descents, and arithmetic acts on them all.

Numba would work through so short a loop one number at a time. Here each operation is one vector instruction, or as
few as the processor allows. A plain number stands for itself in every lane.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 8
ROUGH_LANES = 2 * LANES  # a rough kernel's steps are short, and wait less for each other when there are two sets

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _Type(types.Type):
    """A Numba type that LLVM holds as one value."""

    def __init__(self, name: str, held_as: ir.Type) -> None:
        super().__init__(name)
        self.held_as = held_as


@register_model(_Type)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Type) -> None:
        super().__init__(manager, kind, kind.held_as)


_NUMBERS = _Type("numbers in lanes", _VECTOR)
_TRUTHS = _Type("truths in lanes", ir.VectorType(ir.IntType(1), LANES))
_ROWS = _Type("rows of lanes", _VECTOR.as_pointer())


def _in_lanes(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if isinstance(kind, _Type):
        return value
    number = context.cast(builder, value, kind, types.float64)
    first = builder.insert_element(_VECTOR(None), number, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))


def _typed(result: Any, kinds: tuple[Any, ...], emit: Callable[..., Any]) -> Any:
    """An intrinsic's signature and code. ``emit`` takes LLVM's builder and the arguments in lanes."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit(builder, *(_in_lanes(context, builder, value, kind) for value, kind in zip(args, kinds)))

    return result(*kinds), generate


def _define(function: Any, result: _Type, emit: Callable[..., Any]) -> None:
    """Extend a function of two numbers to lanes."""

    @intrinsic
    def instruction(context: Any, a: Any, b: Any) -> Any:
        return _typed(result, (a, b), emit)

    @overload(function)
    def on_lanes(a, b):  # type: ignore[no-untyped-def]  # Numba compares its signature with the lambda's
        if isinstance(a, _Type) or isinstance(b, _Type):
            return lambda a, b: instruction(a, b)


_define(operator.add, _NUMBERS, ir.IRBuilder.fadd)
_define(operator.sub, _NUMBERS, ir.IRBuilder.fsub)
_define(operator.mul, _NUMBERS, ir.IRBuilder.fmul)
_define(operator.truediv, _NUMBERS, ir.IRBuilder.fdiv)
_define(operator.and_, _TRUTHS, ir.IRBuilder.and_)
_define(operator.or_, _TRUTHS, ir.IRBuilder.or_)
_define(operator.lt, _TRUTHS, lambda builder, a, b: builder.fcmp_ordered("<", a, b))
_define(operator.le, _TRUTHS, lambda builder, a, b: builder.fcmp_ordered("<=", a, b))
_define(operator.gt, _TRUTHS, lambda builder, a, b: builder.fcmp_ordered(">", a, b))
_define(operator.ge, _TRUTHS, lambda builder, a, b: builder.fcmp_ordered(">=", a, b))
_define(operator.ne, _TRUTHS, lambda builder, a, b: builder.fcmp_unordered("!=", a, b))
_define(max, _NUMBERS, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", b, a), b, a))
_define(min, _NUMBERS, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", b, a), b, a))


def _built_in(name: str) -> Any:
    """One of LLVM's functions of a vector."""

    def emit(builder: Any, x: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f64"), [x])

    return intrinsic(lambda context, x: _typed(_NUMBERS, (x,), emit))


sqrt, magnitude = _built_in("sqrt"), _built_in("fabs")


@intrinsic
def everywhere(context: Any, number: Any) -> Any:
    """The number in every lane."""
    return _typed(_NUMBERS, (number,), lambda builder, lanes: lanes)


@intrinsic
def where(context: Any, condition: Any, yes: Any, no: Any) -> Any:
    """As ``np.where``."""
    return _typed(_NUMBERS, (condition, yes, no), ir.IRBuilder.select)


@intrinsic
def anywhere(context: Any, condition: Any) -> Any:
    """Whether it holds in some lane."""
    bits = ir.IntType(LANES)

    def emit(builder: Any, truths: Any) -> Any:
        return builder.icmp_unsigned("!=", builder.bitcast(truths, bits), bits(0))

    return _typed(types.boolean, (condition,), emit)


@intrinsic
def rows(context: Any, array: Any) -> Any:
    """A view of a contiguous array whose last axis is the lanes, to read and write by row.

    It does not keep the array alive, so take it only of a function's arguments.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(context.make_array(array)(context, builder, args[0]).data, _ROWS.held_as)

    return _ROWS(array), generate


@intrinsic
def _load(context: Any, table: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(builder.gep(args[0], [args[1]]), align=8)

    return _NUMBERS(table, types.intp), generate


@intrinsic
def _store(context: Any, table: Any, row: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(_in_lanes(context, builder, args[2], value), builder.gep(args[0], [args[1]]), align=8)

    return types.void(table, types.intp, value), generate


@overload(operator.getitem)
def _read_row(table, row):  # type: ignore[no-untyped-def]
    if table == _ROWS:
        return lambda table, row: _load(table, row)


@overload(operator.setitem)
def _write_row(table, row, value):  # type: ignore[no-untyped-def]
    if table == _ROWS:
        return lambda table, row, value: _store(table, row, value)
