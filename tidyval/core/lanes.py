"""Sums over rows that use vector instructions, yet add in one fixed order.

So they have the same bits on every processor, and in numpy as in compiled code. This module loads
numba.
"""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from tidyval.core.arrays import Floats

_LANES = 8


def by_lanes(function: Callable[..., tuple[Any, ...]]) -> Callable[..., tuple[float, ...]]:
    """For kernels to call: the sum over the rows of each term that `function` returns.

    It is written as for numpy, with `+`, `-`, `*` and `-=` alone. It takes contiguous vectors of
    doubles, all as long as the first argument, and numbers. Every eighth row goes to one partial
    sum; those are then added in turn, and last the rows that are left over.
    """
    signature = inspect.signature(function)
    count = len(function(*np.zeros((len(signature.parameters), 1))))

    def typed(context: Any, *kinds: Any) -> Any:
        allowed = (kind == types.float64 or _is_vector(kind) for kind in kinds)
        result = types.UniTuple(types.float64, count)
        return (result(types.StarArgTuple(kinds)), emit) if all(allowed) else None

    def emit(context: Any, builder: Any, called: Any, packed: Any) -> Any:
        values = zip(called.args[0], cgutils.unpack_tuple(builder, packed[0]), strict=True)
        arguments = [
            context.make_array(kind)(context, builder, value) if _is_vector(kind) else value
            for kind, value in values
        ]
        sums = _emit_sums(builder, function, arguments, count)
        return context.make_tuple(builder, called.return_type, sums)

    compiled: Any = intrinsic(typed)
    compiled.on_arrays = lambda *arguments: tuple(map(_ordered_sum, function(*arguments)))
    return compiled  # type: ignore[no-any-return]


def _is_vector(kind: Any) -> bool:
    is_array = isinstance(kind, types.Array)
    return is_array and (kind.dtype, kind.ndim, kind.layout) == (types.float64, 1, "C")


def _ordered_sum(terms: Floats) -> float:
    whole = len(terms) - len(terms) % _LANES
    lanes = terms[:whole].reshape(-1, _LANES).cumsum(axis=0)[-1:].ravel()
    total: float = np.concatenate([[0.0], lanes, terms[whole:]]).cumsum()[-1]
    return total


class _Traced:
    """Some rows of an argument or a term. Arithmetic on it writes the instructions."""

    def __init__(self, builder: Any, value: Any, place: Any = None) -> None:
        self.builder, self.value, self.place = builder, value, place

    def __add__(self, other: "_Traced") -> "_Traced":
        return _Traced(self.builder, self.builder.fadd(self.value, other.value))

    def __sub__(self, other: "_Traced") -> "_Traced":
        return _Traced(self.builder, self.builder.fsub(self.value, other.value))

    def __mul__(self, other: "_Traced") -> "_Traced":
        return _Traced(self.builder, self.builder.fmul(self.value, other.value))

    def __isub__(self, other: "_Traced") -> "_Traced":
        self.value = (self - other).value
        self.builder.store(self.value, self.place, align=8)
        return self


def _rows_of(builder: Any, argument: Any, start: Any, kind: Any) -> _Traced:
    if not isinstance(argument, ir.Value):
        place = builder.bitcast(builder.gep(argument.data, [start]), kind.as_pointer())
        return _Traced(builder, builder.load(place, align=8), place)
    repeated = kind(None)
    for lane in range(kind.count):
        repeated = builder.insert_element(repeated, argument, cgutils.int32_t(lane))
    return _Traced(builder, repeated)


def _emit_sums(
    builder: Any, function: Callable[..., tuple[Any, ...]], arguments: list[Any], count: int
) -> list[Any]:
    rows = arguments[0].nitems
    whole = builder.and_(rows, rows.type(-_LANES))
    totals = [ir.DoubleType()(0)] * count
    for start, stop, lanes in ((rows.type(0), whole, _LANES), (whole, rows, 1)):
        kind = ir.VectorType(ir.DoubleType(), lanes)
        # The first lane carries on from the rows before.
        starts = (builder.insert_element(kind(None), each, cgutils.int32_t(0)) for each in totals)
        sums = [cgutils.alloca_once_value(builder, each) for each in starts]
        with cgutils.for_range_slice(builder, start, stop, rows.type(lanes)) as (at, _):
            terms = function(*(_rows_of(builder, each, at, kind) for each in arguments))
            for held, term in zip(sums, terms, strict=True):
                builder.store(builder.fadd(builder.load(held), term.value), held)
        totals = [_across(builder, builder.load(held)) for held in sums]
    return totals


def _across(builder: Any, vector: Any) -> Any:
    total = builder.extract_element(vector, cgutils.int32_t(0))
    for lane in range(1, vector.type.count):
        total = builder.fadd(total, builder.extract_element(vector, cgutils.int32_t(lane)))
    return total
