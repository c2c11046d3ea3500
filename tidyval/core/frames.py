"""The one way in for users' data, and the way from columns to arrays and back."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, Union

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tidyval.core.arguments import check_range_length
from tidyval.core.arrays import Bools, Floats, Outcome
from tidyval.core.errors import ArgumentError, DataError, alternatives, listing, warn
from tidyval.core.factors import (
    ORDERED_MARK,
    as_classes,
    as_labels,
    codes,
    from_codes,
    is_nominal,
    is_ordered,
    levels_of,
)
from tidyval.core.series import unnamed

if TYPE_CHECKING:
    import pandas as pd

# Small enough to stay in the processor's cache. A longer column is a block by itself.
_BLOCK_CELLS = 2**15
_DTYPES_AT_ONCE = 500
_ZONES_OFF_THE_HOUR = (
    *("Asia/Kolkata", "Asia/Kathmandu", "Asia/Kabul", "Asia/Yangon", "Asia/Tehran"),
    *("Australia/Darwin", "Australia/Eucla", "Pacific/Marquesas"),
)
TRUE_ORDERS = "ordered as by tidyval"
"""The key in a pandas frame's `attrs` that `to_pandas` sets."""
PLAIN_NUMBERS: Mapping[type, pl.DataType] = {
    kind: kind() for kind in (pl.Float64, pl.Float32, pl.Int64, pl.Int32)
}


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


Data: TypeAlias = Union[pl.DataFrame, pl.LazyFrame, "pd.DataFrame", ArrowStream]
Vector: TypeAlias = Union[pl.Series, "pd.Series[Any]", NDArray[Any], Sequence[Any]]


def _is_instance(value: object, module: str, *classes: str) -> bool:
    """`isinstance` against a library that is not loaded unless the user loaded it."""
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, c, ()) for c in classes))


def is_pandas_vector(value: object) -> bool:
    return _is_instance(value, "pandas", "Series", "Index") or _is_instance(
        value, "pandas.api.extensions", "ExtensionArray"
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


def _pandas_columns(data: Any) -> list[tuple[str, Any]]:
    """The labelled columns. Short ones of doubles are converted together, at far less cost."""
    labels, doubles = list(map(str, data.columns.tolist())), {}
    if len(data) < _BLOCK_CELLS:
        places = [at for at, dtype in enumerate(data.dtypes.tolist()) if dtype == np.float64]
        matrix = data.take(places, axis=1).to_numpy(np.float64, copy=True)
        doubles = dict(zip(places, from_matrix([""] * len(places), matrix), strict=True))
    return [(n, doubles[at] if at in doubles else data.iloc[:, at]) for at, n in enumerate(labels)]


def _arrow_column(table: Any) -> Any:
    # polars exports every Enum as an ordered dictionary; only this key says what it was.
    if any(key.startswith(b"_PL_ENUM") for key in table.schema.field(0).metadata or ()):
        return pl.DataFrame(table.rename_columns(["enum"])).to_series()
    return table.column(0)


def _from_labelled(columns: list[tuple[str, Any]], name: str) -> pl.DataFrame:
    check_distinct([label for label, _ in columns], f"`{name}`")
    return frame_of(as_column(column, label) for label, column in columns)


def as_column(values: Any, name: str) -> pl.Series:
    """Take a vector from polars, pandas, Arrow, numpy or plain Python as a series called `name`."""
    if isinstance(values, pl.Series):
        return values.alias(name)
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


def check_distinct(names: Sequence[str], owner: str, remedy: str = "Rename them.") -> None:
    if len(set(names)) < len(names):
        repeated = pl.Series(names).filter(pl.Series(names).is_duplicated()).unique().sort()
        raise DataError(f"{owner} has more than one column named {listing(repeated)}. {remedy}")


def get_column(frame: pl.DataFrame, name: object, argument: str) -> pl.Series:
    """The column that an argument names. Unlike `pl.col`, it never reads the name as a pattern."""
    if not isinstance(name, str):
        raise ArgumentError(f"`{argument}` must be a column name in quotes, not {name!r}.")
    column: pl.Series | None = frame.get_column(name, default=None)
    if column is None:
        raise DataError(
            f"`{argument}` names the column {name!r}, which is not in the data. "
            + alternatives(name, frame.columns)
        )
    return column


def frame_of(columns: Iterable[pl.Series], height: int | None = None) -> pl.DataFrame:
    """Users' columns side by side. Given a list, polars would rename one whose name is empty."""
    listed = list(columns)
    names = [column.name for column in listed]
    check_distinct(names, "The result")
    if "" in names:
        return pl.DataFrame(dict(zip(names, listed, strict=True)), height=height)
    return pl.DataFrame(listed or None, height=height)


def columns_of(frame: pl.DataFrame) -> dict[str, pl.Series]:
    """The columns by name, for many look-ups."""
    return dict(zip(frame.columns, frame.get_columns(), strict=True))


def dtypes_of(frame: pl.DataFrame) -> dict[str, pl.DataType]:
    """The schema, in which the columns of each common numeric type share one object.

    polars makes an object for each column. Thousands of those at once would set off full garbage
    collections, which cost more than most steps do.
    """
    names, found = frame.columns, list[pl.DataType]()
    for start in range(0, len(names), _DTYPES_AT_ONCE):
        part = (
            frame[names[start : start + _DTYPES_AT_ONCE]]
            if frame.width > _DTYPES_AT_ONCE
            else frame
        )
        found += [PLAIN_NUMBERS.get(type(dtype), dtype) for dtype in part.dtypes]
    return dict(zip(names, found, strict=True))


def pick(frame: pl.DataFrame, names: Iterable[str]) -> pl.DataFrame:
    """The named columns, in that order, with no name read as a pattern."""
    listed = list(names)
    return frame[listed] if listed else pl.DataFrame(height=frame.height)


def check_rows(frame: pl.DataFrame, name: str = "data") -> None:
    if frame.height == 0:
        raise DataError(f"`{name}` has no rows. Check the filter or the file that produced it.")


def check_sortable(columns: Iterable[pl.Series], what: str) -> None:
    if any(column.dtype == pl.Object for column in columns):
        raise DataError(f"{what} cannot be Python objects. Convert them to numbers or strings.")


def is_missing(column: pl.Series) -> Bools:
    """R's `is.na`: null or NaN."""
    floats = column.dtype.is_float()
    if not (floats or column.has_nulls()):
        return np.zeros(len(column), dtype=np.bool_)
    missing: Bools = np.isnan(column.to_numpy()) if floats else unnamed(column).is_null().to_numpy()
    return missing


def like_dates(column: pl.Series, wanted: pl.DataType) -> pl.Series:
    """Times at midnight as dates, if dates are wanted: pandas has no other type for them."""
    if not (isinstance(wanted, pl.Date) and isinstance(column.dtype, pl.Datetime)):
        return column
    times = unnamed(column).dt
    return column if times.time().to_physical().max() else times.date().alias(column.name)


def _as_doubles(column: pl.Series) -> pl.Series:
    dtype = column.dtype
    if type(dtype) is pl.Float64:
        return column
    if not (dtype.is_numeric() or dtype in (pl.Boolean, pl.Null)):
        check_not_numbers_as_text(column)
        raise DataError(f"Column {column.name!r} must be numeric, but has type {dtype}.")
    return column.cast(pl.Float64)


def to_floats(column: pl.Series) -> Floats:
    """Numbers or booleans as doubles with NaN for missing. The array may be read-only."""
    return _as_doubles(column).to_numpy()


def from_floats(name: str, values: Floats) -> pl.Series:
    """Doubles as a column, with null for NaN."""
    return pl.Series(values, nan_to_null=True).alias(name)


def blocks(columns: Iterable[pl.Series]) -> Iterator[tuple[list[pl.Series], Floats]]:
    """Runs of numeric columns, each with an array that has one row for each and may be read-only.

    A run crosses to numpy in one call, so that a short column costs little more than its values.
    """
    rest = iter(columns)
    for first in rest:
        run = [first, *islice(rest, _BLOCK_CELLS // max(len(first), 1))]
        joined = pl.concat(map(_as_doubles, run))
        yield run, joined.to_numpy().reshape(len(run), len(first))


def to_matrix(columns: Iterable[pl.Series], rows: int) -> Floats:
    """Numeric columns side by side, column-major."""
    listed, done = list(columns), 0
    matrix = np.empty((len(listed), rows))
    for run, block in blocks(listed):
        matrix[done : done + len(run)] = block
        done += len(run)
    return matrix.T


def from_matrix(names: Sequence[str], matrix: Floats) -> list[pl.Series]:
    """The inverse of `to_matrix`, with null for NaN. The columns may share the matrix's memory."""
    rows, columns = len(matrix), list[pl.Series]()
    step = _BLOCK_CELLS // max(rows, 1) + 1
    for start in range(0, len(names), step):
        flat = pl.Series(matrix[:, start : start + step].ravel("F"), nan_to_null=True)
        run = enumerate(names[start : start + step])
        columns += [flat.slice(at * rows, rows).alias(name) for at, name in run]
    return columns


def to_outcome(column: pl.Series) -> Outcome:
    """An outcome as arrays. Strings and booleans are taken as a factor."""
    if not (is_nominal(column.dtype) or column.dtype == pl.Boolean):
        return Outcome(column.name, to_floats(column))
    check_not_numbers_as_text(column)
    factor, is_boolean = as_classes(column), column.dtype == pl.Boolean
    levels, ordered = levels_of(factor.dtype), is_ordered(factor.dtype)
    return Outcome(column.name, codes(factor), levels, ordered, is_boolean)


def from_outcome(outcome: Outcome) -> pl.Series:
    """The inverse of `to_outcome`, but for strings, which stay a factor."""
    if outcome.levels is None:
        return from_floats(outcome.name, outcome.values)
    factor = from_codes("", outcome.values, outcome.levels, outcome.ordered)
    return (factor == "TRUE" if outcome.is_boolean else factor).alias(outcome.name)


_MISSING_TEXT = ["", ".", "?", "-", "NA", "N/A", "n/a", "na", "NaN", "nan", "NULL", "null", "#N/A"]
_NUMBER_TEXT = r"^[-+]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?$"
_MOST_CODES = 20


def check_not_numbers_as_text(column: pl.Series) -> None:
    """Refuse numbers that a reader left as strings, before they become hundreds of levels."""
    if column.dtype != pl.String:
        return
    head = unnamed(column).head(64).drop_nulls()
    if any(text[:1].isalpha() and text.strip() not in _MISSING_TEXT for text in head):
        return
    values = unnamed(column).drop_nulls().unique().str.strip_chars()
    marks = values.filter(values.is_in(_MISSING_TEXT)).unique().sort().to_list()
    numbers = values.filter(~values.is_in(_MISSING_TEXT))
    if numbers.is_empty() or not numbers.str.contains(_NUMBER_TEXT).all():
        return
    commas = numbers.str.contains(",", literal=True).any()
    if not (marks or commas) and len(numbers) <= _MOST_CODES:
        return
    options = [f"null_values={marks!r}"] * bool(marks) + ["decimal_comma=True"] * commas
    remedy = (
        f"Read the file with pl.read_csv(..., {', '.join(options)})"
        if options
        else "Cast it to pl.Float64"
    )
    raise DataError(
        f"Column {column.name!r} holds numbers as text, such as {numbers.max()!r}. "
        f"{remedy}, or use tv.factor() if the values are categories."
    )
