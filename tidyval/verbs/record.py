"""The record of the call that made an object, from which R can make the same object."""

from collections.abc import Mapping
from copy import copy
from dataclasses import field
from itertools import count
from time import time_ns
from typing import Any, TypeVar

import polars as pl

from tidyval.core.frozen import frozen
from tidyval.random.stream import Position
from tidyval.verbs.r_form import RForm

Value = TypeVar("Value")
# Starting from the clock keeps calls that were pickled by an earlier process in order too.
_serials = count(time_ns())


@frozen
class Call:
    """A verb and the arguments that the user passed, with no defaults filled in.

    `stream` holds the stream's position before and after, for a call that used it. `form` says
    what the verb is in R, and is None for an operator. `module` defines the verb. `corrections`
    names the ways in which the call departed from R on purpose. `serial` puts calls in order.
    """

    name: str
    args: tuple[Any, ...] = ()
    kwargs: Mapping[str, Any] = field(default_factory=dict)
    stream: tuple[Position | None, Position | None] | None = None
    form: RForm | None = None
    module: str = ""
    corrections: tuple[str, ...] = ()
    serial: int = field(default_factory=_serials.__next__)

    @property
    def package(self) -> str | None:
        return None if self.form is None else self.form.package

    @property
    def is_sent(self) -> bool:
        """Whether R is given the result, so that both sides have the same, and not the call."""
        return self.form is not None and self.form.replay == "sent"

    def __repr__(self) -> str:
        return f"<call of {self.name}()>"


class Recorded:
    """The base of tidyval's objects. `dataclasses.replace` gives an object with no record."""

    _call: Call | None = None


def with_record(value: Value, call: Call) -> Value:
    """A shallow copy that carries the record. Values that cannot carry one pass through."""
    marked: Any
    if isinstance(value, Recorded):
        marked = copy(value)
        vars(marked)["_call"] = call
    elif isinstance(value, pl.DataFrame):
        # Frames can be changed in place, so the record keeps the content that it vouches for.
        marked = value.clone()
        vars(marked)["_origin"] = (call, value.clone())
    else:
        marked = value
    result: Value = marked
    return result


def record_of(value: object) -> Call | None:
    """The call that made an object, or that made a frame which is still as it was made."""
    if isinstance(value, Recorded):
        return value._call
    if isinstance(value, pl.DataFrame) and "_origin" in vars(value):
        call: Call
        call, as_made = vars(value)["_origin"]
        return call if value.schema == as_made.schema and value.equals(as_made) else None
    return None


def snapshot(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame as it is now, with its record. It shares the buffers."""
    clone = frame.clone()
    if "_origin" in vars(frame):
        vars(clone)["_origin"] = vars(frame)["_origin"]
    return clone
