"""Python values as R vectors with attributes, and back."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.errors import DataError
from tidyval.core.factors import codes, from_codes, is_ordered, levels_of
from tidyval.core.frames import check_distinct
from tidyval.core.intake import as_column, as_frame, is_frame
from tidyval.core.series import unnamed
from tidyval.core.weights import FREQUENCY, IMPORTANCE, weights_kind

Wire = tuple[str, Any, dict[str, Any]]
"""R's type, the data (bytes, strings or wires), and the attributes as wires."""

NA_INTEGER = -(2**31)
NA_DOUBLE_BITS = 0x7FF00000000007A2
MAX_NESTING = 100
_LARGEST_EXACT = 2**53
_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86400, "weeks": 604800}


def parts_of(wire: Wire) -> dict[str, Wire]:
    """The items of a named list, still as wires."""
    return dict(zip(attribute(wire, "names"), wire[1], strict=True))


def check_text(text: str, owner: str) -> None:
    if "\0" in text:
        raise DataError(f"{owner} holds a NUL character, which R's strings cannot. Remove it.")


def to_wire(value: Any, name: str, depth: int = 0) -> Wire:
    """Frames as tibbles, mappings and nested lists as lists, and the rest as vectors."""
    if depth > MAX_NESTING:
        raise DataError(f"`{name}` is nested more than {MAX_NESTING} levels deep.")
    if value is None:
        return "NULL", None, {}
    if is_frame(value):
        return _tibble(as_frame(value, name))
    if isinstance(value, Mapping):
        items = [to_wire(item, str(key), depth + 1) for key, item in value.items()]
        return "list", items, {"names": _strings(map(str, value), "A name")}
    if isinstance(value, list | tuple) and any(map(is_collection, value)):
        return "list", [to_wire(item, name, depth + 1) for item in value], {}
    if isinstance(value, np.ndarray) and value.ndim > 1:
        kind, data, _ = _vector(as_column(value.ravel("F"), name), name)
        return kind, data, {"dim": _vector(pl.Series(value.shape), name)}
    return _vector(as_vector(value, name), name)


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


def attribute(wire: Wire, name: str) -> list[Any]:
    if name not in wire[2]:
        return []
    held = wire[2][name]
    return list(held[1]) if held[0] == "character" else to_series(held).to_list()


def from_wire(wire: Wire) -> Any:
    """Frames and factors as polars, matrices as numpy, and the rest as plain Python values."""
    kind, data, attributes = wire
    classes, shape = attribute(wire, "class"), attribute(wire, "dim")
    if kind == "NULL":
        return None
    if "data.frame" in classes:
        return _frame(wire)
    if kind == "list":
        items = [from_wire(item) for item in data]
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
    if len(shape) > 1 and len(series) > shape[0]:
        return pl.Series(series.to_numpy().reshape(shape, order="F"))
    return series


def to_series(wire: Wire, name: str = "value") -> pl.Series:
    """An atomic vector as a series with no name."""
    kind, data, _ = wire
    classes = attribute(wire, "class")
    if kind == "character":
        return pl.Series(data, dtype=pl.String)
    if kind == "double":
        values = np.frombuffer(data, np.float64)
        # Arithmetic changes the high bits of NA, so only the low word tells it from NaN.
        suspects = np.flatnonzero(np.isnan(values))
        missing = suspects[values[suspects].view(np.uint64) & 0xFFFFFFFF == 1954]
    elif kind in ("integer", "logical"):
        values = np.frombuffer(data, np.int32).astype(np.int64)
        missing = np.flatnonzero(values == NA_INTEGER)
    else:
        raise DataError(
            f"R's {name!r} is or holds a {kind}, which has no Python form. "
            "Return data frames, vectors or lists of those."
        )
    if "factor" in classes:
        return _factor(values.astype(np.int64), attribute(wire, "levels"), "ordered" in classes)
    series = pl.Series(values).scatter(missing, None) if len(missing) else pl.Series(values)
    if "Date" in classes:
        return _finite(series).floor().cast(pl.Int32).cast(pl.Date)
    if "POSIXct" in classes:
        zone = next(iter(attribute(wire, "tzone")), None)
        return _microseconds(series).cast(pl.Datetime("us", zone or None))
    if "hms" in classes:
        return (_microseconds(series) * 1000).cast(pl.Time)
    if "difftime" in classes:
        seconds = series * _SECONDS[attribute(wire, "units")[0]]
        return _microseconds(seconds).cast(pl.Duration("us"))
    for weights in (IMPORTANCE, FREQUENCY):
        if f"hardhat_{weights}" in classes:
            return pl.DataFrame({weights: series.cast(pl.Float64)}).to_struct()
    return series.cast(pl.Boolean) if kind == "logical" else series


def _factor(numbers: Any, levels: list[str | None], ordered: bool) -> pl.Series:
    named = [level for level in levels if level is not None]
    if len(named) < len(levels):
        place = levels.index(None) + 1
        numbers = np.where(numbers == place, 0, numbers - (numbers > place))
    return from_codes("", numbers - 1, named, ordered)


def _finite(series: pl.Series) -> pl.Series:
    values = series.cast(pl.Float64)
    return values.set(~values.is_finite().fill_null(True), None)


def _microseconds(series: pl.Series) -> pl.Series:
    seconds = _finite(series)
    whole = seconds.floor()
    return whole.cast(pl.Int64) * 10**6 + ((seconds - whole) * 1e6).round().cast(pl.Int64)
