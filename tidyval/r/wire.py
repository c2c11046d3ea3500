"""Python values as R vectors with attributes, and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.errors import DataError
from tidyval.core.factors import codes, from_codes, is_ordered, levels_of
from tidyval.core.frames import as_column, as_frame, is_frame
from tidyval.core.weights import weights_kind

Wire = tuple[str, Any, dict[str, Any]]

_NA_INTEGER = -(2**31)
_NA_DOUBLE_BITS = 0x7FF00000000007A2


def _strings(values: Any) -> Wire:
    return "character", list(values), {}


def to_wire(value: Any, name: str) -> Wire:
    if value is None:
        return "NULL", None, {}
    if is_frame(value):
        frame = as_frame(value, name)
        attributes = {
            "names": _strings(frame.columns),
            "class": _strings(["tbl_df", "tbl", "data.frame"]),
            "row.names": _column(
                pl.Series([None, -frame.height] if frame.height else [], dtype=pl.Int32)
            ),
        }
        return "list", [_column(column) for column in frame.get_columns()], attributes
    if isinstance(value, Mapping):
        items = [to_wire(item, str(key)) for key, item in value.items()]
        return "list", items, {"names": _strings(map(str, value))}
    if isinstance(value, np.ndarray) and value.ndim > 1:
        kind, data, _ = _column(pl.Series(name, value.ravel("F")))
        return kind, data, {"dim": _column(pl.Series(value.shape))}
    is_scalar = isinstance(value, str) or not hasattr(value, "__len__")
    return _column(as_column([value] if is_scalar else value, name))


def _column(named: pl.Series) -> Wire:
    column, dtype = named.alias(""), named.dtype
    if isinstance(dtype, pl.Enum):
        numbers = codes(column)
        data = np.where(numbers < 0, _NA_INTEGER, numbers + 1).astype(np.int32).tobytes()
        classes = ["ordered", "factor"] if is_ordered(dtype) else ["factor"]
        return "integer", data, {"levels": _strings(levels_of(dtype)), "class": _strings(classes)}
    if dtype in (pl.String, pl.Categorical):
        return _strings(column)
    if dtype in (pl.Boolean, pl.Null):
        return "logical", column.cast(pl.Int32).fill_null(_NA_INTEGER).to_numpy().tobytes(), {}
    if dtype.is_integer() and column.is_between(_NA_INTEGER + 1, -_NA_INTEGER - 1).all():
        return "integer", column.cast(pl.Int32).fill_null(_NA_INTEGER).to_numpy().tobytes(), {}
    if dtype == pl.Date:
        return "double", _doubles(column.to_physical()), {"class": _strings(["Date"])}
    if isinstance(dtype, pl.Datetime):
        classes, zone = ["POSIXct", "POSIXt"], dtype.time_zone or "UTC"
        seconds = _doubles(column.dt.epoch("us") / 1e6)
        return "double", seconds, {"class": _strings(classes), "tzone": _strings([zone])}
    if kind := weights_kind(dtype):
        values = column.struct.field(kind)
        base, data, _ = _column(values.cast(pl.Int64) if kind == "frequency_weights" else values)
        classes = [f"hardhat_{kind}", "hardhat_case_weights", "vctrs_vctr"]
        return base, data, {"class": _strings(classes)}
    if dtype.is_numeric():
        return "double", _doubles(column), {}
    raise DataError(f"Column {named.name!r} has type {dtype}, which R has no vector for.")


def _doubles(column: pl.Series) -> bytes:
    values = column.cast(pl.Float64).to_numpy(writable=True)
    values.view(np.uint64)[column.is_null().to_numpy()] = _NA_DOUBLE_BITS
    return values.tobytes()


def from_wire(wire: Wire) -> Any:
    """Frames and factors as polars, matrices as numpy, and the rest as plain Python values."""
    kind, data, attributes = wire
    classes = attributes["class"][1] if "class" in attributes else []
    names = attributes["names"][1] if "names" in attributes else None
    if kind == "NULL":
        return None
    if "data.frame" in classes:
        return pl.DataFrame(
            [_series(n, column) for n, column in zip(names or [], data, strict=True)]
        )
    if kind == "list":
        items = [from_wire(item) for item in data]
        return items if names is None else dict(zip(names, items, strict=True))
    series = _series("", wire)
    if "factor" in classes:
        return series
    shape = _series("", attributes["dim"]).to_list() if "dim" in attributes else []
    if len(shape) > 1:
        return series.to_numpy().reshape(shape, order="F")
    if names is not None:
        return dict(zip(names, series, strict=True))
    return series[0] if len(series) == 1 else series.to_list()


def _series(name: str, wire: Wire) -> pl.Series:
    kind, data, attributes = wire
    classes = attributes["class"][1] if "class" in attributes else []
    if kind == "character":
        return pl.Series(name, data, dtype=pl.String)
    if kind == "double":
        values = np.frombuffer(data, np.float64)
        # Arithmetic changes the high bits of NA, so only the low word tells it from NaN.
        missing = np.isnan(values) & (values.view(np.uint64) & 0xFFFFFFFF == 1954)
    elif kind in ("integer", "logical"):
        values = np.frombuffer(data, np.int32).astype(np.int64)
        missing = values == _NA_INTEGER
    else:
        raise DataError(
            f"R's value {name!r} is of type {kind}, which has no Python form. Drop it in R."
        )
    if "factor" in classes:
        return from_codes(
            name, values.astype(np.int64) - 1, attributes["levels"][1], "ordered" in classes
        )
    series = pl.Series(name, values)
    if missing.any():
        series = series.scatter(np.flatnonzero(missing), None)
    if "Date" in classes:
        return series.floor().cast(pl.Int32).cast(pl.Date)
    if "POSIXct" in classes:
        zone = (attributes["tzone"][1][0] if "tzone" in attributes else "") or "UTC"
        return (
            (series * 1e6)
            .round()
            .cast(pl.Int64)
            .cast(pl.Datetime("us", "UTC"))
            .dt.convert_time_zone(zone)
        )
    return series.cast(pl.Boolean) if kind == "logical" else series
