"""Data frames that R saved."""

from typing import Any

import numpy as np
import polars as pl

from tidyval.core.errors import DataError, import_extra
from tidyval.core.factors import from_codes
from tidyval.core.names import repaired
from tidyval.datasets.sources import File, content_of

_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}
_VECTORS = {"LGL": pl.Boolean, "INT": pl.Int64, "REAL": pl.Float64}


def read_rds(file: File) -> pl.DataFrame:
    """Read a data frame that R saved with `saveRDS` or `write_rds`. Needs `tidyval[data]`.

    Factors, dates, times with their zones, and durations keep their types. A matrix column becomes
    one column for each of its own, and repeated names are told apart as `read_csv` does it.
    """
    rdata = import_extra("rdata", "data", "Reading an RDS file")
    content = content_of(file)
    try:
        value = rdata.parser.parse_data(content, extension=".rds").object
    except (NotImplementedError, ValueError, EOFError, OSError, AssertionError) as error:
        raise DataError(f"{file} is not an RDS file that can be read ({error}).") from error
    if "data.frame" not in _texts(_attributes(value).get("class")):
        raise DataError(f"{file} holds no data frame. Save one from R, or use tidyval.r.eval().")
    return _frame(value)


def _attributes(value: Any) -> dict[str, Any]:
    found, link = {}, value.attributes
    while link is not None and link.info.type.name == "LIST":
        found[_text((link.tag.referenced_object or link.tag).value)] = link.value[0]
        link = link.value[1]
    return {str(name): each for name, each in found.items()}


def _text(value: Any) -> str | None:
    is_latin1 = value.info.gp & 0b100
    return None if value.value is None else str(value.value, "cp1252" if is_latin1 else "utf-8")


def _texts(value: Any) -> list[Any]:
    return [] if value is None or value.value is None else list(map(_text, value.value))


def _frame(value: Any) -> pl.DataFrame:
    names = (name or "" for name in _texts(_attributes(value).get("names")))
    columns = [one for pair in zip(names, value.value, strict=True) for one in _columns(*pair)]
    return pl.DataFrame(dict(zip(repaired([c.name for c in columns]), columns, strict=True)))


def _columns(name: str, value: Any) -> list[pl.Series]:
    """One column, or those of a matrix or a frame, named as R prints them."""
    attributes = _attributes(value)
    if "data.frame" in _texts(attributes.get("class")):
        return [column.alias(f"{name}.{column.name}") for column in _frame(value)]
    column = _vector(name, value, attributes)
    rows, *others = attributes["dim"].value.tolist() if "dim" in attributes else [len(column)]
    width = int(np.prod(others))
    if width == 1:
        return [column.alias(name)]
    labels = _texts(attributes["dimnames"].value[1]) if "dimnames" in attributes else []
    labels = labels if len(labels) == width else list(range(1, width + 1))
    return [column.slice(at * rows, rows).alias(f"{name}.{each}") for at, each in enumerate(labels)]


def _vector(name: str, value: Any, attributes: dict[str, Any]) -> pl.Series:
    kind, classes = value.info.type.name, _texts(attributes.get("class"))
    if kind == "STR":
        return pl.Series(_texts(value), dtype=pl.String)
    if kind == "VEC" and "POSIXlt" not in classes:
        return _as_lists([_item(name, each) for each in value.value])
    if kind not in _VECTORS:
        raise DataError(f"Column {name!r} is of a kind that polars cannot hold. Drop it in R.")
    values = np.ma.getdata(value.value)
    if "integer64" in classes:
        whole = values.view(np.int64)
        return pl.Series(whole).scatter(np.flatnonzero(whole == np.iinfo(np.int64).min), None)
    column = pl.Series(values, nan_to_null=True).cast(_VECTORS[kind])
    column = column.scatter(np.flatnonzero(np.ma.getmaskarray(value.value)), None)
    if "factor" in classes:
        levels = [each or ("NA" if each is None else "") for each in _texts(attributes["levels"])]
        return from_codes("", column.fill_null(0).to_numpy() - 1, levels, "ordered" in classes)
    if "Date" in classes:
        return column.cast(pl.Float64).floor().cast(pl.Int32, strict=False).cast(pl.Date)
    if "POSIXct" in classes:
        zone = next(iter(_texts(attributes.get("tzone"))), None) or "UTC"
        return _in_zone(name, _microseconds(column).cast(pl.Datetime("us", "UTC")), zone)
    if "difftime" in classes:
        unit = _SECONDS[_texts(attributes["units"])[0]]
        return _microseconds(column.cast(pl.Float64) * unit).cast(pl.Duration("us"))
    return column


def _microseconds(seconds: pl.Series) -> pl.Series:
    return (seconds.cast(pl.Float64) * 1e6).round().cast(pl.Int64, strict=False)


def _in_zone(name: str, times: pl.Series, zone: str) -> pl.Series:
    try:
        return times.dt.convert_time_zone(zone)
    except pl.exceptions.ComputeError as error:
        raise DataError(
            f"Column {name!r} is in the unknown time zone {zone!r}. Give it a named one in R."
        ) from error


def _item(name: str, value: Any) -> pl.Series | None:
    if value.value is None:
        return None
    attributes = _attributes(value)
    if "data.frame" in _texts(attributes.get("class")):
        return _frame(value).to_struct()
    return _vector(name, value, attributes)


def _as_lists(items: list[pl.Series | None]) -> pl.Series:
    if len({item.dtype for item in items if item is not None and len(item)}) > 1:
        return pl.Series(
            [None if item is None else item.to_list() for item in items], dtype=pl.Object
        )
    return pl.Series(items)
