"""Columns by name, and the way from columns to arrays and back."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
import polars as pl

from tidyval.core.arrays import Bools, Floats
from tidyval.core.errors import ArgumentError, DataError, alternatives, listing
from tidyval.core.schemas import DTYPES_AT_ONCE
from tidyval.core.schemas import PLAIN_NUMBERS as PLAIN_NUMBERS
from tidyval.core.schemas import dtypes_of as dtypes_of
from tidyval.core.series import unnamed

# Small enough to stay in the processor's cache. A longer column is a block by itself.
BLOCK_CELLS = 2**15
_FEWEST_ROWS_APART = 500
_MOST_ONE_BY_ONE = 40
_FEWEST_TOGETHER, _MOST_CELLS_TOGETHER = 16, 2**18
_FEWEST_TO_FILL = 2**14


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


def pick(frame: pl.DataFrame, names: Iterable[str]) -> pl.DataFrame:
    """The named columns, in that order, with no name read as a pattern."""
    listed = list(names)
    if not listed:
        return pl.DataFrame(height=frame.height)
    # Indexing wakes polars' threads, which costs more than fetching some dozens of columns.
    if listed == frame.columns:
        return frame.clone()
    if len(listed) > _MOST_ONE_BY_ONE or "" in listed:
        return frame[listed]
    return pl.DataFrame([frame.get_column(name) for name in listed])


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
    missing: Bools = np.isnan(to_floats(column)) if floats else unnamed(column).is_null().to_numpy()
    return missing


def _iso_times(column: pl.Series, wanted: pl.DataType) -> pl.Series:
    """A time that names no offset is on the clock of the wanted zone."""
    zone, text = getattr(wanted, "time_zone", None), unnamed(column).str.replace(" ", "T")
    clocks = ("%Y-%m-%dT%T%.f", "%Y-%m-%dT%R")
    local = [text.str.to_datetime(form, strict=False) for form in (*clocks, "%Y-%m-%d")]
    forms = [
        each.dt.replace_time_zone(zone, ambiguous="null", non_existent="null") for each in local
    ]
    for clock in clocks if isinstance(wanted, pl.Datetime) else ():
        instants = text.str.to_datetime(f"{clock}%#z", strict=False)
        forms.append(
            instants.dt.convert_time_zone(zone) if zone else instants.dt.replace_time_zone(None)
        )
    times = pl.select(pl.coalesce(forms)).to_series()
    if len(odd := column.filter(times.is_null() & text.is_not_null())):
        raise DataError(
            f"Column {column.name!r} held dates or times in the training data, but now has "
            f"{odd[0]!r}. Write them as 2024-01-31 or 2024-01-31T13:30:00."
        )
    return (times.cast(wanted) if isinstance(wanted, pl.Datetime) else times).alias(column.name)


def like_dates(column: pl.Series, wanted: pl.DataType) -> pl.Series:
    """Dates or times from ISO strings, as in JSON, and dates from pandas' times at midnight."""
    if isinstance(wanted, pl.Date | pl.Datetime) and column.dtype == pl.String:
        column = _iso_times(column, wanted)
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
    if type(column.dtype) not in PLAIN_NUMBERS:
        column = _as_doubles(column)
    if column.has_nulls() and len(column) >= _FEWEST_TO_FILL:
        # Left to itself, `to_numpy` looks at each value's validity in turn: six times as slow.
        column = unnamed(_as_doubles(column))
        column = column.zip_with(column.is_not_null(), pl.Series([np.nan]))
    return column.to_numpy().astype(np.float64, copy=False)


def from_floats(name: str, values: Floats) -> pl.Series:
    """Doubles as a column, with null for NaN."""
    return pl.Series(values, nan_to_null=True).alias(name)


def blocks(columns: Iterable[pl.Series]) -> Iterator[tuple[list[pl.Series], Floats]]:
    """Runs of numeric columns, each with an array that has one row for each and may be read-only.

    Short columns cross to numpy in one call, so that each costs little more than its values.
    """
    rest = iter(columns)
    for first in rest:
        run = [first, *islice(rest, BLOCK_CELLS // max(len(first), 1))]
        if len(run) == 1:
            yield run, to_floats(first)[None]
        elif len(run) < _FEWEST_TOGETHER or len(first) >= _FEWEST_ROWS_APART:
            yield run, np.array([to_floats(column) for column in run])
        else:
            yield run, to_floats(pl.concat(map(_as_doubles, run))).reshape(len(run), len(first))


def blocks_of(frame: pl.DataFrame, names: Sequence[str]) -> Iterator[tuple[Sequence[str], Floats]]:
    """`blocks` of a frame's columns, by name. Many of them cross without a series for each."""
    height = max(frame.height, 1)
    step = BLOCK_CELLS // height + 1
    together = min(max(_MOST_CELLS_TOGETHER // height, 1), DTYPES_AT_ONCE)
    for start in range(0, len(names), together):
        lot = names[start : start + together]
        part = frame[list(lot)] if len(lot) >= _FEWEST_TOGETHER else None
        if part is None or not set(map(type, part.dtypes)) <= PLAIN_NUMBERS.keys():
            for run, block in blocks(map(frame.get_column, lot)):
                yield [column.name for column in run], block
            continue
        rows = np.ascontiguousarray(part.to_numpy().T, np.float64)
        for at in range(0, len(lot), step):
            yield lot[at : at + step], rows[at : at + step]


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
    step = BLOCK_CELLS // max(rows, 1) + 1
    for start in range(0, len(names), step):
        flat = pl.Series(matrix[:, start : start + step].ravel("F"), nan_to_null=True)
        run = enumerate(names[start : start + step])
        columns += [flat.slice(at * rows, rows).alias(name) for at, name in run]
    return columns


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
