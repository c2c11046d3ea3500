"""Python values as R vectors with attributes, and back."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.errors import DataError
from tidyval.core.factors import codes, is_ordered, levels_of
from tidyval.core.frames import check_distinct
from tidyval.core.intake import as_column, as_frame, is_frame
from tidyval.core.series import unnamed
from tidyval.core.weights import FREQUENCY, weights_kind
from tidyval.core.wire import MAX_NESTING as MAX_NESTING
from tidyval.core.wire import NA_DOUBLE_BITS as NA_DOUBLE_BITS
from tidyval.core.wire import NA_INTEGER as NA_INTEGER
from tidyval.core.wire import Wire as Wire
from tidyval.core.wire import attribute as attribute
from tidyval.core.wire import parts_of as parts_of
from tidyval.core.wire import to_series as to_series
from tidyval.outcomes.censored import CensoredOutcome
from tidyval.verbs.foreign import InR
from tidyval.verbs.record import Recorded

_LARGEST_EXACT = 2**53


def check_text(text: str, owner: str) -> None:
    if "\0" in text:
        raise DataError(f"{owner} holds a NUL character, which R's strings cannot. Remove it.")


def to_wire(
    value: Any, name: str, depth: int = 0, special: Callable[[Any], Wire | None] | None = None
) -> Wire:
    """Frames as tibbles, mappings and nested lists as lists, and the rest as vectors.

    `special` gives the wire of each value that has a form of its own, and None for the others.
    """
    if depth > MAX_NESTING:
        raise DataError(f"`{name}` is nested more than {MAX_NESTING} levels deep.")
    if value is None:
        return "NULL", None, {}
    if special and (wire := special(value)):
        return wire
    if is_frame(value):
        return _tibble(as_frame(value, name))
    if isinstance(value, Mapping):
        items = [to_wire(item, str(key), depth + 1, special) for key, item in value.items()]
        return "list", items, {"names": _strings(map(str, value), "A name")}
    if isinstance(value, list | tuple) and _needs_a_list(value):
        return "list", [to_wire(item, name, depth + 1, special) for item in value], {}
    if isinstance(value, np.ndarray) and value.ndim > 1:
        kind, data, _ = _vector(as_column(value.ravel("F"), name), name)
        return kind, data, {"dim": _vector(pl.Series(value.shape), name)}
    return _vector(as_vector(value, name), name)


def _needs_a_list(items: Sequence[Any]) -> bool:
    """Whether no one vector of R's can hold the items."""
    if any(is_collection(item) or isinstance(item, Recorded | InR) for item in items):
        return True
    return len({isinstance(item, str) for item in items if not _is_missing(item)}) > 1


def _is_missing(item: Any) -> bool:
    return item is None or (isinstance(item, float) and np.isnan(item))


def is_collection(value: Any) -> bool:
    is_scalar = isinstance(value, str | bytes) or getattr(value, "ndim", None) == 0
    return not is_scalar and hasattr(value, "__len__")


def as_vector(value: Any, name: str) -> pl.Series:
    """A vector as a series, and a single value as a series of one."""
    if is_collection(value):
        return as_column(value, name)
    return as_column([value.item() if isinstance(value, np.generic | np.ndarray) else value], name)


def _strings(values: Iterable[str | None], owner: str = "Text") -> Wire:
    texts = list(values)
    check_text("".join(filter(None, texts)), owner)
    return "character", texts, {}


def _tibble(frame: pl.DataFrame) -> Wire:
    compact_rows = pl.Series([None, -frame.height] if frame.height else [], dtype=pl.Int32)
    attributes = {
        "names": _strings(frame.columns, "A column name"),
        "class": _strings(["tbl_df", "tbl", "data.frame"]),
        "row.names": _vector(compact_rows, ""),
    }
    return "list", [_vector(column, column.name) for column in frame.get_columns()], attributes


def _vector(values: pl.Series, name: str) -> Wire:
    column, dtype = unnamed(values), values.dtype
    if isinstance(dtype, pl.Enum):
        numbers = codes(column)
        data = np.where(numbers < 0, NA_INTEGER, numbers + 1).astype(np.int32).tobytes()
        levels = _strings(levels_of(dtype), f"A level of {name!r}")
        classes = ["ordered", "factor"] if is_ordered(dtype) else ["factor"]
        return "integer", data, {"levels": levels, "class": _strings(classes)}
    if dtype in (pl.String, pl.Categorical):
        return _strings(column.to_list(), f"Column {name!r}")
    if dtype in (pl.Boolean, pl.Null):
        return "logical", _integers(column), {}
    if dtype.is_integer():
        return _whole_numbers(column, name)
    if dtype.is_numeric():
        return "double", _doubles(column), {}
    if dtype.is_temporal():
        return _times(column, name)
    if kind := weights_kind(dtype):
        weights = column.struct.field(kind)
        whole = kind == FREQUENCY and not (weights % 1 != 0).any()
        base, data, _ = _vector(weights.cast(pl.Int64) if whole else weights, name)
        classes = [f"hardhat_{kind}", "hardhat_case_weights", "vctrs_vctr"]
        return base, data, {"class": _strings(classes)}
    if CensoredOutcome.takes(dtype):
        times = to_wire(CensoredOutcome.read(column).values, name)
        return with_attributes(
            times, dimnames=[None, ["time", "status"]], type="right", class_="Surv"
        )
    if isinstance(dtype, pl.Struct):
        return _tibble(column.struct.unnest())
    if isinstance(dtype, pl.List | pl.Array):
        return "list", [to_wire(cell, name) for cell in column], {}
    raise DataError(
        f"Column {name!r} has type {dtype}, which R has no vector for. "
        "Drop it, or convert it to numbers, strings or dates."
    )


def _integers(column: pl.Series) -> bytes:
    return column.cast(pl.Int32).fill_null(NA_INTEGER).to_numpy().tobytes()


def _doubles(column: pl.Series) -> bytes:
    values = column.cast(pl.Float64).to_numpy(writable=column.has_nulls())
    if column.has_nulls():
        values.view(np.uint64)[column.is_null().to_numpy()] = NA_DOUBLE_BITS
    return values.tobytes()


def _whole_numbers(column: pl.Series, name: str) -> Wire:
    ends: list[Any] = [column.min() or 0, column.max() or 0]
    largest = max(ends, key=abs)
    if abs(largest) < -NA_INTEGER:
        return "integer", _integers(column), {}
    if abs(largest) > _LARGEST_EXACT:
        raise DataError(
            f"Column {name!r} holds {largest}, and R holds integers exactly only up to 2^53. "
            "Cast it to pl.String, or to pl.Float64 if rounding does no harm."
        )
    return "double", _doubles(column), {}


def _times(column: pl.Series, name: str) -> Wire:
    dtype, ticks = column.dtype, column.to_physical()
    if dtype == pl.Date:
        return "double", _doubles(ticks), {"class": _strings(["Date"])}
    per_second = {"ms": 10**3, "us": 10**6, "ns": 10**9}[getattr(dtype, "time_unit", "ns")]
    if per_second == 10**9 and (ticks % 1000 != 0).any():
        raise DataError(
            f"Column {name!r} has times finer than a microsecond, which R cannot hold. "
            'Round them with .dt.round("1us").'
        )
    seconds = _doubles(ticks // per_second + ticks % per_second / per_second)
    if isinstance(dtype, pl.Datetime):
        # R's local time, which the worker sets to UTC, stands for a time with no zone.
        zone = _strings([dtype.time_zone or ""])
        return "double", seconds, {"class": _strings(["POSIXct", "POSIXt"]), "tzone": zone}
    classes = ["hms", "difftime"] if dtype == pl.Time else ["difftime"]
    return "double", seconds, {"class": _strings(classes), "units": _strings(["secs"])}


def from_wire(wire: Wire, special: Callable[[Wire], Any] | None = None) -> Any:
    """Frames and factors as polars, matrices as numpy, and the rest as plain Python values.

    `special` gives the value of each wire that has a form of its own, and None for the others.
    """
    if special and (value := special(wire)) is not None:
        return value
    kind, data, attributes = wire
    classes, shape = attribute(wire, "class"), attribute(wire, "dim")
    if kind == "NULL":
        return None
    if "data.frame" in classes:
        return _frame(wire)
    if kind == "list":
        items = [from_wire(item, special) for item in data]
    elif "factor" in classes:
        return to_series(wire)
    elif len(shape) > 1:
        return to_series(wire).to_numpy().reshape(shape, order="F")
    else:
        items = to_series(wire).to_list()
    if "names" in attributes:
        named = dict(zip(attribute(wire, "names"), items, strict=True))
        # Names that repeat would lose values as the keys of a dict.
        return named if len(named) == len(items) else items
    return items[0] if len(items) == 1 and kind != "list" else items


def _frame(wire: Wire) -> pl.DataFrame:
    names = ["NA" if name is None else name for name in attribute(wire, "names")]
    check_distinct(names, "R's data frame")
    if not names:
        return pl.DataFrame(height=sum(attribute(wire, "rows")))
    columns = zip(names, wire[1], strict=True)
    return pl.DataFrame({name: _column(column, name) for name, column in columns})


def _column(wire: Wire, name: str) -> pl.Series:
    if "data.frame" in attribute(wire, "class"):
        return _frame(wire).to_struct()
    if wire[0] == "list":
        cells = [None if cell[0] == "NULL" else _column(cell, name) for cell in wire[1]]
        if len({cell.dtype for cell in cells if cell is not None and len(cell)}) > 1:
            raise DataError(f"R's list column {name!r} mixes types. Drop or unnest it in R.")
        return pl.Series(cells)
    series, shape = to_series(wire, name), attribute(wire, "dim")
    if "Surv" in attribute(wire, "class") and shape[1:] == [2]:
        return CensoredOutcome(name, series.to_numpy().reshape(shape, order="F")).to_column()
    if len(shape) > 1 and len(series) > shape[0]:
        return pl.Series(series.to_numpy().reshape(shape, order="F"))
    return series


def with_attributes(wire: Wire, **attributes: Any) -> Wire:
    """The wire with more attributes. `class_` is R's `class`, and `row_names` its `row.names`."""
    spelled = {"class_": "class", "row_names": "row.names"}
    added = {spelled.get(name, name): to_wire(value, name) for name, value in attributes.items()}
    return wire[0], wire[1], wire[2] | added
