"""R's `[`, `[[` and `$`, for values whose kind only the run can tell.

Indices count from one, negative ones leave out, and `...` stands for an index left empty.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arrays import Ints
from tidyval.core.errors import ArgumentError, alternatives, listing, warn
from tidyval.core.frames import get_column, pick
from tidyval.core.names import make_unique
from tidyval.rbase.converting import as_integer
from tidyval.rbase.frames import as_tibble
from tidyval.rbase.matrices import as_matrix
from tidyval.rbase.model_parts import ABSENT, NoTibble, as_listed, part_of, whole_name
from tidyval.rbase.model_parts import as_in_r as as_in_r
from tidyval.rbase.results import TABLE_CLASSES
from tidyval.rbase.row_names import carrying, names_of_rows, rownames
from tidyval.rbase.values import (
    Named,
    Undropped,
    arrayed,
    axes_of,
    cycled,
    elements,
    has_cells,
    is_atomic,
    is_matrix,
    is_scalar,
    keyed,
    simplest,
    single,
    vector,
)
from tidyval.rbase.vectors import length, take
from tidyval.verbs.record import Recorded

__all__ = ["element", "index", "one_based", "without", "zero_based"]


NOWHERE = -1
"""The position for an index that is missing, or that names nothing."""


def padded_positions(i: Any, size: int, names: Sequence[str] = ()) -> Ints:
    """The zero-based positions that an index picks, which may be `NOWHERE` or past the end."""
    if i is ...:
        return np.arange(size)
    if type(i) is int and i > 0:
        return np.array([i - 1])
    chosen = vector(i)
    if chosen.dtype == pl.String:
        known = {"".join(name): at for at, name in reversed(list(enumerate(names)))}
        return np.array([known.get(name, NOWHERE) for name in chosen], dtype=np.int64)
    if chosen.dtype == pl.Boolean or (chosen.dtype == pl.Null and len(chosen)):
        flags = cycled(chosen.cast(pl.Boolean), max(size, len(chosen)) if len(chosen) else 0)
        found = np.flatnonzero(flags.fill_null(True).to_numpy())
        return np.where(flags.is_null().to_numpy()[found], NOWHERE, found)
    whole = chosen.to_physical().cast(pl.Int64) + isinstance(chosen.dtype, pl.Enum)
    whole = whole.filter(whole.ne_missing(0))
    numbers = whole.fill_null(NOWHERE + 1).to_numpy()
    if (numbers < 0).any():
        if (numbers >= 0).any():
            raise ArgumentError("An index cannot mix positive and negative numbers.")
        return np.setdiff1d(np.arange(size), -numbers - 1)
    return np.asarray(numbers - 1)


def positions(i: Any, size: int, names: Sequence[str] = (), *, grows: bool = False) -> Ints:
    """The zero-based positions that an index picks, where each must exist unless it `grows`."""
    found = padded_positions(i, size, names)
    if (found == NOWHERE).any():
        name = vector(i)[int(np.argmin(found))]
        if isinstance(name, str):
            raise ArgumentError(f"There is no element {name!r}. {alternatives(name, names)}")
        raise ArgumentError("The index has missing values. Drop them first, with which().")
    if not grows and (found >= size).any():
        beyond = listing((found[found >= size] + 1).tolist())
        raise ArgumentError(f"The index asks for position {beyond}, but there are only {size}.")
    return found


def names_in(x: Any) -> list[str]:
    return x.columns if isinstance(x, pl.DataFrame) else list(x) if isinstance(x, Mapping) else []


def cell_numbers(x: Any, i: Any) -> Any:
    """An index of one row for each cell, and a column for each dimension, as a plain one."""
    is_listing = (
        isinstance(i, np.ndarray) and i.shape[1:] == (len(x.shape),) and i.dtype.kind in "if"
    )
    if not is_listing:
        return i
    return np.ravel_multi_index(tuple(np.asarray(i, dtype=int).T - 1), x.shape, order="F") + 1


def _or_nothing(places: Ints, size: int) -> pl.Series:
    """The positions, with a missing one for each that picks nothing."""
    return pl.Series(
        np.where((places < 0) | (places >= size), np.nan, places), nan_to_null=True
    ).cast(pl.Int64)


def _values_at(x: Any, i: Any) -> Any:
    is_list = isinstance(x, Mapping | list | tuple)
    x, i = (x, i) if is_list else (vector(x), cell_numbers(x, i) if has_cells(x) else i)
    places = padded_positions(i, len(x), names_in(x))
    if ((places >= 0) & (places < len(x))).all():
        found = take(x, places)
    elif not is_list:
        found = x.gather(_or_nothing(places, len(x)))
    else:
        items, names = (
            [*elements(x), np.nan if isinstance(x, Named) else None],
            [*names_in(x), "<NA>"],
        )
        places = _or_nothing(places, len(x)).fill_null(-1).to_numpy()
        found = take(items, places)
        if isinstance(x, Mapping):
            kind = Named if isinstance(x, Named) else dict
            found = kind(zip(keyed(take(names, places)), found, strict=True))
    return simplest(found) if isinstance(found, pl.Series) else found


def _cells_at(x: Any, indices: Sequence[Any], drop: bool) -> Any:
    labels, titles = axes_of(x)
    if len(indices) != len(labels):
        raise ArgumentError(f"There are {len(labels)} dimensions, but {len(indices)} indices.")
    places = [positions(*each) for each in zip(indices, x.shape, labels, strict=True)]
    cells = np.asarray(x)[np.ix_(*places)]
    labels = [take(names, at) if names else [] for names, at in zip(labels, places, strict=True)]
    kept = [axis for axis, size in enumerate(cells.shape) if size != 1 or not drop]
    titles = take(titles, kept) if titles and len(kept) > 1 else []
    return arrayed(cells.reshape(take(cells.shape, kept)), take(labels, kept), titles)


def _rows_at(frame: pl.DataFrame, i: Any) -> pl.DataFrame:
    """A frame's rows. A position that picks nothing gives a row of missing values."""
    if i is ...:
        return frame
    is_by_name = vector(i).dtype == pl.String
    rows = padded_positions(i, frame.height, elements(rownames(frame)) if is_by_name else ())
    if ((rows >= 0) & (rows < frame.height)).all():
        return frame[rows]
    chosen, names = _or_nothing(rows, frame.height), names_of_rows(frame)
    padded = pl.DataFrame([values.gather(chosen) for values in frame])
    return carrying(padded, None if names is None else names.gather(chosen))


def _columns_at(frame: pl.DataFrame, j: Any) -> pl.DataFrame:
    names = take(frame.columns, positions(j, frame.width, frame.columns))
    if len(set(names)) == len(names):
        return carrying(pick(frame, names), names_of_rows(frame))
    columns = dict(zip(make_unique(names), map(frame.get_column, names), strict=True))
    return carrying(pl.DataFrame(columns), names_of_rows(frame))


def index(x: Any, i: Any = ..., j: Any = None, *more: Any, drop: bool | None = True) -> Any:
    """`x[i]`, `x[i, j]` and so on. One column of a frame is a vector, unless `drop=False`.

    `drop=None` is for a frame that may be a tibble in R, where one column would stay a frame.
    """
    if j is None:
        if x is None or i is ...:
            return x
        if not (is_atomic(x) or isinstance(x, pl.DataFrame | Mapping | list | tuple)):
            if vector(i).dtype == pl.String and not isinstance(x, TABLE_CLASSES):
                return {name: element(x, name) for name in elements(i)}
            x = as_listed(x)
        if not isinstance(x, pl.DataFrame):
            return _values_at(x, i)
        if isinstance(i, pl.DataFrame) or is_matrix(i):
            if vector(i).dtype == pl.Boolean and i.shape != x.shape:
                return _columns_at(x, i)
            return _values_at(as_matrix(x), i)
        return _columns_at(x, i)
    if isinstance(x, np.ndarray) and x.ndim == 1:
        # caret gives a vector where R gives a matrix of one column.
        x = x[:, None]
    if isinstance(x, pl.Series | Named):
        return index(x, i)
    if has_cells(x):
        return _cells_at(x, (i, j, *more), drop is not False)
    chosen = _rows_at(_columns_at(as_tibble(x), j), i)
    if drop is False or chosen.width != 1 or j is ...:
        return chosen
    if (
        drop is None
        and not isinstance(x, NoTibble)
        and names_of_rows(x) is None
        and len(chosen) != 1
    ):
        return Undropped(chosen.to_series())
    return simplest(chosen.to_series())


def without(x: Any, rows: Any) -> Any:
    """A frame or a vector without the rows at these zero-based positions."""
    return take(x, np.setdiff1d(np.arange(len(x)), rows))


def element(x: Any, i: Any) -> Any:
    """`x[[i]]` and `x$i`."""
    key = single(as_integer(i) if isinstance(i, pl.Series) and i.dtype == pl.Enum else i)
    if x is None:
        return None
    if not isinstance(key, str):
        x = (
            as_listed(x)
            if isinstance(x, Recorded) and not isinstance(x, pl.DataFrame | Mapping)
            else x
        )
        (position,) = positions(key, length(x))
        if isinstance(x, pl.Series):
            return (
                x[position : position + 1]
                if x.dtype == pl.Enum
                else elements(x[position : position + 1])[0]
            )
        return x.to_series(position) if isinstance(x, pl.DataFrame) else elements(x)[position]
    if isinstance(x, Mapping):
        return x.get(key if key in x else whole_name(key, list(x)))
    if isinstance(x, list | tuple):
        return None
    if isinstance(x, BaseException) and key == "message":
        return str(x)
    if isinstance(x, pl.DataFrame):
        if (key := whole_name(key, x.columns)) not in x.columns:
            warn(f"There is no column {key!r}, so it is NULL. {alternatives(key, x.columns)}")
            return None
    elif (held := part_of(x, key)) is not ABSENT:
        return one_based(held) if key in ROW_ATTRIBUTES else held
    found = get_column(as_tibble(x), key, "name")
    return one_based(found) if key in ROW_FIELDS else simplest(found)


ROW_FIELDS = {".row", "rowIndex"}
ROW_ATTRIBUTES = {
    "in_id",
    "out_id",
    "train_id",
    "val_id",
    "test_id",
    "index",
    "indexOut",
    "order",
    "id.med",
}
"""The columns and attributes in which tidyval counts rows from zero, where R counts from one."""


def one_based(rows: Any) -> Any:
    """Zero-based row numbers, or a list of them, as R counts them."""
    if isinstance(rows, Mapping):
        return {name: one_based(part) for name, part in rows.items()}
    if isinstance(rows, list | tuple) and not all(map(is_scalar, rows)):
        return [one_based(part) for part in rows]
    if is_matrix(rows) or is_scalar(rows):
        return rows + 1
    return vector(rows).cast(pl.Int64) + 1


def zero_based(rows: Any, among: Any = None) -> Any:
    """R's row numbers, or a list of them, from zero. Negative ones need the rows `among`."""
    if isinstance(rows, pl.DataFrame):
        return rows
    if type(rows) is dict:
        return {name: zero_based(part, among) for name, part in rows.items()}
    if type(rows) is list:
        return [zero_based(part, among) for part in rows]
    chosen = vector(rows)
    if chosen.dtype == pl.Boolean:
        return np.flatnonzero(chosen.fill_null(False).to_numpy())
    if among is None and (chosen < 0).any():
        raise ArgumentError("Rows cannot be left out by negative numbers here. Use setdiff().")
    return positions(chosen, 0 if among is None else len(among), grows=among is None)
