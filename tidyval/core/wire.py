"""R's vectors with their attributes, as R's files and the bridge both hold them."""

from typing import Any

import numpy as np
import polars as pl

from tidyval.core.errors import DataError
from tidyval.core.factors import from_codes
from tidyval.core.weights import FREQUENCY, IMPORTANCE

Wire = tuple[str, Any, dict[str, Any]]
"""R's type, the data (bytes, strings or wires), and the attributes as wires."""

NA_INTEGER = -(2**31)
NA_DOUBLE_BITS = 0x7FF00000000007A2
MAX_NESTING = 100
ATOMIC = ("logical", "integer", "double", "character")
_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86400, "weeks": 604800}


def parts_of(wire: Wire) -> dict[str, Wire]:
    """The items of a named list, still as wires."""
    return dict(zip(attribute(wire, "names"), wire[1], strict=True))


def attribute(wire: Wire, name: str) -> list[Any]:
    if name not in wire[2]:
        return []
    held = wire[2][name]
    return list(held[1]) if held[0] == "character" else to_series(held).to_list()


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
