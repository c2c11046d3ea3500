"""The one way in for users' frames and vectors."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, Union

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tidyval.core.arguments import check_range_length
from tidyval.core.errors import ArgumentError, DataError, listing, warn
from tidyval.core.factors import (
    ORDERED_MARK,
    as_labels,
    from_codes,
)
from tidyval.core.frames import BLOCK_CELLS, check_distinct, frame_of, from_matrix

if TYPE_CHECKING:
    import pandas as pd

_ZONES_OFF_THE_HOUR = (
    *("Asia/Kolkata", "Asia/Kathmandu", "Asia/Kabul", "Asia/Yangon", "Asia/Tehran"),
    *("Australia/Darwin", "Australia/Eucla", "Pacific/Marquesas"),
)
TRUE_ORDERS = "ordered as by tidyval"
"""The key in a pandas frame's `attrs` that `to_pandas` sets."""


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


Data: TypeAlias = Union[pl.DataFrame, pl.LazyFrame, "pd.DataFrame", ArrowStream]
NewData: TypeAlias = Data | Mapping[str, Any] | Sequence[Mapping[str, Any]]
Vector: TypeAlias = Union[pl.Series, "pd.Series[Any]", NDArray[Any], Sequence[Any]]


def _is_instance(value: object, module: str, *classes: str) -> bool:
    """`isinstance` against a library that is not loaded unless the user loaded it."""
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, c, ()) for c in classes))


def is_pandas_vector(value: object) -> bool:
    return _is_instance(value, "pandas", "Series", "Index") or _is_instance(
        value, "pandas.api.extensions", "ExtensionArray"
    )


def is_pandas_index(value: object) -> bool:
    """Whether it holds names, as the columns of a pandas frame do."""
    return (
        _is_instance(value, "pandas", "Index") and getattr(value, "inferred_type", "") == "string"
    )


def is_frame(value: object) -> bool:
    return (
        isinstance(value, pl.DataFrame | pl.LazyFrame)
        or _is_instance(value, "pandas", "DataFrame")
        or _is_instance(value, "pyarrow", "Table", "RecordBatch", "RecordBatchReader")
    )


def as_frame(data: Any, name: str = "data") -> pl.DataFrame:
    """Take polars (eager or lazy), pandas or Arrow data as an eager polars frame."""
    if isinstance(data, pl.DataFrame):
        return data
    if isinstance(data, pl.LazyFrame):
        try:
            return data.collect()
        except pl.exceptions.PolarsError as error:
            raise DataError(f"The lazy query given as `{name}` failed: {error}") from error
    if _is_instance(data, "pandas", "DataFrame"):
        return _from_labelled(_pandas_columns(_with_true_orders(data, name)), name)
    if _is_instance(data, "pyarrow", "RecordBatchReader"):
        data = data.read_all()
    if _is_instance(data, "pyarrow", "Table", "RecordBatch"):
        columns = (_arrow_column(data.select([at])) for at in range(data.num_columns))
        return _from_labelled(list(zip(data.column_names, columns, strict=True)), name)
    if hasattr(data, "__arrow_c_stream__") and not hasattr(data, "dtype"):
        return pl.DataFrame(data)
    raise ArgumentError(
        f"`{name}` must be a polars, pandas or Arrow data frame, not {type(data).__name__}."
    )


def is_records(value: object) -> bool:
    return isinstance(value[0] if isinstance(value, list | tuple) and value else value, Mapping)


def from_records(records: Any, name: str) -> pl.DataFrame:
    """Rows as a program or JSON has them: a dict of values or of columns, or a list of dicts."""
    if not isinstance(records, Mapping):
        if not all(isinstance(row, Mapping) for row in records):
            raise ArgumentError(f"Each row of `{name}` must be a dict of values by column name.")
        labels = dict.fromkeys(label for row in records for label in row)
        columns = {label: [row.get(label) for row in records] for label in labels}
    elif not any(map(_has_values, records.values())):
        columns = {label: [value] for label, value in records.items()}
    else:
        columns = dict(records)
        if len({len(each) if _has_values(each) else None for each in columns.values()}) > 1:
            raise DataError(f"`{name}` needs one value under each name, or lists of one length.")
    return frame_of([as_column(values, str(label)) for label, values in columns.items()])


def _has_values(value: object) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes)


def _pandas_columns(data: Any) -> list[tuple[str, Any]]:
    """The labelled columns. Short ones of doubles are converted together, at far less cost."""
    labels, doubles = list(map(str, data.columns.tolist())), {}
    if len(data) < BLOCK_CELLS:
        double = np.dtype(np.float64)
        places = [at for at, dtype in enumerate(data.dtypes.tolist()) if dtype == double]
        matrix = data.take(places, axis=1).to_numpy(np.float64, copy=True)
        doubles = dict(zip(places, from_matrix([labels[at] for at in places], matrix), strict=True))
    return [(n, doubles[at] if at in doubles else data.iloc[:, at]) for at, n in enumerate(labels)]


def _arrow_column(table: Any) -> Any:
    # polars exports every Enum as an ordered dictionary; only this key says what it was.
    if any(key.startswith(b"_PL_ENUM") for key in table.schema.field(0).metadata or ()):
        return pl.DataFrame(table.rename_columns(["enum"])).to_series()
    return table.column(0)


def _from_labelled(columns: list[tuple[str, Any]], name: str) -> pl.DataFrame:
    check_distinct([label for label, _ in columns], f"`{name}`")
    return frame_of(
        column if type(column) is pl.Series and column.name == label else as_column(column, label)
        for label, column in columns
    )


def as_column(values: Any, name: str) -> pl.Series:
    """Take a vector from polars, pandas, Arrow, numpy or plain Python as a series called `name`."""
    if isinstance(values, pl.Series):
        return values.alias(name)
    if hasattr(type(values), "as_vector"):
        # Translated code holds vectors that have names, and matrices of one column.
        return as_column(values.as_vector(), name)
    if (
        is_frame(values)
        or isinstance(values, str | bytes | Mapping)
        or not hasattr(values, "__len__")
    ):
        raise ArgumentError(f"`{name}` must be a vector of values, not {type(values).__name__}.")
    check_range_length(values)
    if getattr(values, "ndim", 1) != 1:
        raise ArgumentError(f"`{name}` must have one dimension, not {values.ndim}.")
    if _is_instance(values, "pyarrow", "Array", "ChunkedArray") and (
        hasattr(values.type, "ordered") or getattr(values.type, "tz", None)
    ):
        values = values.to_pandas()
    try:
        if is_pandas_vector(values):
            return _from_pandas(sys.modules["pandas"].Series(values), name)
        if isinstance(values, np.ndarray) and values.dtype == object:
            values = values.tolist()
        return pl.Series(
            name, _floats_first(values) if isinstance(values, list | tuple) else values
        )
    except (TypeError, ValueError, OverflowError, NotImplementedError) as error:
        raise DataError(
            f"Column {name!r} cannot be read as one type ({str(error).splitlines()[0]}). "
            "Convert it to numbers, strings or dates."
        ) from error


def _floats_first(values: Sequence[Any]) -> Sequence[Any]:
    # polars takes the type from the first value, so [1, 2.5] would fail.
    kinds = set(map(type, values))
    if int in kinds and any(issubclass(kind, float) for kind in kinds):
        return [float(value) if type(value) is int else value for value in values]
    return values


def _from_pandas(column: Any, name: str) -> pl.Series:
    if isinstance(column.dtype, sys.modules["pandas"].SparseDtype):
        column = column.sparse.to_dense()
    elif hasattr(getattr(column.dtype, "pyarrow_dtype", None), "ordered"):
        column = column.array.__arrow_array__().to_pandas()
    elif getattr(getattr(column.dtype, "pyarrow_dtype", column.dtype), "tz", None):
        return _zoned(column, name)
    if column.dtype.name != "category":
        return pl.Series(name, column, nan_to_null=True)
    categories = column.cat.categories
    if _is_instance(categories, "pandas", "IntervalIndex", "PeriodIndex"):
        categories = categories.astype(str)
    levels = as_labels(pl.Series(name, categories.to_series())).to_list()
    numbers = column.cat.codes.to_numpy(np.int64)
    # polars' `to_pandas` passes an ordered factor's mark on as a category.
    if column.cat.ordered and levels[-1:] == [ORDERED_MARK] and len(levels) - 1 not in numbers:
        levels.pop()
    return from_codes(name, numbers, levels, column.cat.ordered)


def _zoned(times: Any, name: str) -> pl.Series:
    """Times on their own clock. polars knows zones by name, and offsets only in whole hours."""
    with suppress(pl.exceptions.ComputeError):
        return pl.Series(name, times, nan_to_null=True)
    clock = pl.Series(times.dt.tz_localize(None).rename(""))
    instants = pl.Series(times.dt.tz_convert("UTC").rename(""))
    named = (instants.dt.convert_time_zone(zone) for zone in _ZONES_OFF_THE_HOUR)
    same = (each for each in named if each.dt.replace_time_zone(None).equals(clock))
    return next(same, clock).alias(name)


def _with_true_orders(data: Any, name: str) -> Any:
    """Undo what polars' `to_pandas()` does to factors if that can be told, or else name it."""
    category = sys.modules["pandas"].CategoricalDtype
    dtypes = {at: each for at, each in enumerate(data.dtypes.tolist()) if type(each) is category}
    if not dtypes or not all(
        each.ordered and each.categories.inferred_type == "string" for each in dtypes.values()
    ):
        return data
    unmarked = [at for at, dtype in dtypes.items() if ORDERED_MARK not in dtype.categories]
    if len(unmarked) < len(dtypes):
        data = data.copy(deep=False)
        for at in unmarked:
            data.isetitem(at, data.iloc[:, at].cat.as_unordered())
    elif name not in ("new_data", "newdata") and not data.attrs.get(TRUE_ORDERS):
        warn(
            f"Every category column of `{name}` is ordered ({listing(data.columns[unmarked])}), so "
            "models will give it polynomial contrasts, not dummies. polars' to_pandas() orders "
            "every factor: convert with tv.to_pandas(), or use .cat.as_unordered()."
        )
    return data
