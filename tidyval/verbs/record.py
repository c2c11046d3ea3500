"""The record of the call that made an object, from which R can make the same object."""

import math
import threading
from collections import deque
from collections.abc import Callable, Mapping
from copy import copy, deepcopy
from dataclasses import field, replace
from functools import cached_property
from itertools import count
from time import time_ns
from typing import TYPE_CHECKING, Any, Self, SupportsIndex, TypeVar
from weakref import ref

import polars as pl

from tidyval.core.frozen import frozen
from tidyval.core.habits import ATTRIBUTES, KEEP_THE_FIT
from tidyval.core.row_data import with_fields, without_rows
from tidyval.random.stream import Position
from tidyval.verbs.r_form import RForm
from tidyval.verbs.recent import PLAIN_RESULTS, recalled, remember

Value = TypeVar("Value")
# Starting from the clock keeps calls that were pickled by an earlier process in order too.
_serials = count(time_ns())

SCALARS = frozenset({str, int, float, bool, type(None)})
_LONGEST_SETTING = 100
_MOST_FIRM_CELLS, _LEAST_CELLS, _FEWEST_FIRM = 2_000_000, 200, 8
_firm: deque[tuple["ref[Origin]", int]] = deque()
"""The latest origins, which still hold their arguments, each with the cells that it counts for."""
_firm_cells = 0
_lock = threading.Lock()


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

    row_summaries = ("cells",)

    @property
    def is_classic(self) -> bool:
        return self.form is not None and self.form.classic

    @cached_property
    def cells(self) -> int:
        """The size of the largest data that the record keeps alive."""
        return max(map(_cells, (*self.args, *self.kwargs.values())), default=0)

    @property
    def package(self) -> str | None:
        return None if self.form is None else self.form.package

    @property
    def is_sent(self) -> bool:
        """Whether R is given the result, so that both sides have the same, and not the call."""
        return self.form is not None and self.form.replay == "sent"

    def __repr__(self) -> str:
        return f"<call of {self.name}()>"


def _cells(value: object) -> int:
    if type(value) in SCALARS:
        return 0
    if isinstance(value, Recorded):
        return value._call.cells if value._call else 0
    if isinstance(value, list | tuple | dict):
        parts = value.values() if isinstance(value, dict) else value
        return max(map(_cells, parts), default=0) if len(value) <= _LONGEST_SETTING else len(value)
    if isinstance(value, pl.DataFrame):
        origin: Origin | None = vars(value).get("_origin")
        return max(math.prod(value.shape), origin.cells if origin else 0)
    is_array = hasattr(type(value), "__array__") and hasattr(value, "shape")
    return math.prod(value.shape) if is_array else 0  # type: ignore[attr-defined]


class Recorded:
    """The base of tidyval's objects. `dataclasses.replace` gives an object with no record.

    A pickle leaves out the training rows and any record that holds data, unless the class
    `keeps_data`: see `core/row_data.py`.
    """

    _call: Call | None = None
    keeps_data = False
    """Whether the data are what the object is for, as with a split."""

    def _as_recorded(self, call: Call) -> Call:
        """The record to keep of the call that made this object."""
        return call

    def _without_own_rows(self) -> Self:
        holds_data = self._call is not None and self._call.cells
        return with_fields(self, _call=None) if holds_data else self

    def _notebook_table(self) -> pl.DataFrame | None:
        """What a notebook shows below the printout."""
        return None

    def _repr_html_(self) -> str:
        from tidyval.core.notebook import printout_html

        return printout_html(repr(self), self._notebook_table())

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name in ATTRIBUTES:
                raise AttributeError(f"A {type(self).__name__} has no `{name}`. {ATTRIBUTES[name]}")
            if name in ("predict", "augment") and hasattr(type(self), "fit"):
                raise AttributeError(f"This {type(self).__name__} is not fitted. {KEEP_THE_FIT}")
            return object.__getattribute__(self, name)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = copy(self)
        vars(twin).update(deepcopy(vars(self), memo))
        return twin

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        stored = self if self.keeps_data else without_rows(self)
        return object.__reduce_ex__(stored, max(int(protocol), 2))


class Origin:
    """The call that made a frame, and the frame as it was made, since frames can be changed.

    A small table must not keep a large fit alive for ever. So once later tables hold enough data,
    an origin keeps the objects among its arguments only as long as something else does.
    """

    def __init__(self, call: Call, as_made: pl.DataFrame, firmly: bool) -> None:
        self._held, self.as_made, self.cells = call, as_made, call.cells
        arguments = (*call.args, *call.kwargs.values())
        if not firmly and any(isinstance(each, Recorded) for each in arguments):
            _admit(self)

    @property
    def call(self) -> Call | None:
        held = self._held
        if not any(type(each) is ref for each in (*held.args, *held.kwargs.values())):
            return held
        gone = []

        def strong(value: Any) -> Any:
            if type(value) is ref and (value := value()) is None:
                gone.append(True)
            return value

        call = _with_arguments(held, strong)
        return None if gone else call

    def loosen(self) -> None:
        def weak(value: Any) -> Any:
            return ref(value) if isinstance(value, Recorded) and _cells(value) else value

        self._held = _with_arguments(self._held, weak)


def _with_arguments(call: Call, change: Callable[[Any], Any]) -> Call:
    kwargs = {name: change(value) for name, value in call.kwargs.items()}
    return replace(call, args=tuple(map(change, call.args)), kwargs=kwargs)


def _admit(origin: Origin) -> None:
    global _firm_cells
    cells = max(origin.cells, _LEAST_CELLS)
    with _lock:
        _firm.append((ref(origin), cells))
        _firm_cells += cells
        while _firm_cells > _MOST_FIRM_CELLS and len(_firm) > _FEWEST_FIRM:
            oldest, cells = _firm.popleft()
            _firm_cells -= cells
            if (alive := oldest()) is not None:
                alive.loosen()


def with_record(value: Value, call: Call, *, firmly: bool = False) -> Value:
    """A shallow copy that carries the record. Values that cannot carry one pass through.

    A frame that holds its record `firmly` never lets go of it: see `Origin`.
    """
    marked: Any
    if isinstance(value, Recorded):
        marked = value.__copy__()
        kept = vars(marked)["_call"] = value._as_recorded(call)
        # Measured now, so that a long chain of calls is never followed to its start.
        _ = kept.cells
    elif isinstance(value, pl.DataFrame):
        marked = value.clone()
        vars(marked)["_origin"] = Origin(call, value.clone(), firmly)
    elif isinstance(value, pl.Series) and call.is_classic:
        marked = value.clone()
        vars(marked)["_origin"] = Origin(call, value.to_frame(), firmly)
    else:
        marked = value
        if type(value) in PLAIN_RESULTS and call.is_classic:
            remember(value, call)
    result: Value = marked
    return result


def record_of(value: object) -> Call | None:
    """The call that made an object, or that made a frame which is still as it was made."""
    if isinstance(value, Recorded):
        return value._call
    if isinstance(value, pl.DataFrame | pl.Series) and "_origin" in vars(value):
        origin: Origin = vars(value)["_origin"]
        table = value if isinstance(value, pl.DataFrame) else value.to_frame()
        is_same = table.schema == origin.as_made.schema and table.equals(origin.as_made)
        return origin.call if is_same else None
    call: Call | None = recalled(value)
    return call


def snapshot(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame as it is now, with its record. It shares the buffers."""
    clone = frame.clone()
    if "_origin" in vars(frame):
        vars(clone)["_origin"] = vars(frame)["_origin"]
    return clone
