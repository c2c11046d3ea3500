"""R's `[`, `[[` and `$`, and assignment to them, for values whose kind only the run can tell.

Indices count from one, negative ones leave out, and `...` stands for an index left empty.
Assignment returns a changed copy.
"""

import keyword
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arrays import Ints
from tidyval.core.errors import ArgumentError, alternatives, listing
from tidyval.core.frames import get_column, pick
from tidyval.parsnip.stats import LinearModel
from tidyval.parsnip.stats_tables import LinearSummary
from tidyval.parsnip.training import ModelFit
from tidyval.rbase.converting import as_integer
from tidyval.rbase.frames import as_tibble, with_values
from tidyval.rbase.results import RESULT_COLUMNS
from tidyval.rbase.values import (
    Matrix,
    Named,
    column,
    concatenate,
    elements,
    is_matrix,
    is_scalar,
    labelled,
    labels_of,
    named_like,
    recycled,
    simplest,
    single,
    vector,
)
from tidyval.rbase.vectors import length, setNames, take
from tidyval.rsample.rset import Rset
from tidyval.tuning.results import TuneResults
from tidyval.yardstick import ConfMat

__all__ = [
    "as_in_r",
    "assign",
    "assign_element",
    "element",
    "index",
    "one_based",
    "replace",
    "with_diagonal",
    "without",
    "zero_based",
]


def positions(i: Any, size: int, names: Sequence[str] = (), *, grows: bool = False) -> Ints:
    """The zero-based positions that an index picks. Where R would invent `NA`, this refuses."""
    if i is ...:
        return np.arange(size)
    chosen = vector(i)
    if chosen.has_nulls():
        raise ArgumentError("The index has missing values. Drop them first, with which().")
    if chosen.dtype == pl.String:
        known = {name: position for position, name in enumerate(names)}
        for name in chosen:
            if name not in known:
                raise ArgumentError(f"There is no element {name!r}. {alternatives(name, names)}")
        return np.array([known[name] for name in chosen], dtype=np.int64)
    if chosen.dtype == pl.Boolean:
        return np.flatnonzero(recycled(chosen, size).to_numpy())
    is_factor = isinstance(chosen.dtype, pl.Enum)
    numbers = chosen.to_physical().cast(pl.Int64).to_numpy() + is_factor
    numbers = numbers[numbers != 0]
    if (numbers < 0).any():
        if (numbers > 0).any():
            raise ArgumentError("An index cannot mix positive and negative numbers.")
        return np.setdiff1d(np.arange(size), -numbers - 1)
    if not grows and (numbers > size).any():
        beyond = listing(numbers[numbers > size].tolist())
        raise ArgumentError(f"The index asks for position {beyond}, but there are only {size}.")
    return np.asarray(numbers - 1)


def _names(x: Any) -> list[str]:
    return x.columns if isinstance(x, pl.DataFrame) else list(x) if isinstance(x, Mapping) else []


def _cells(x: Any, i: Any, j: Any) -> tuple[Ints, Ints]:
    rows, columns = (list(getattr(x, axis, ())) for axis in ("index", "columns"))
    return positions(i, x.shape[0], rows), positions(j, x.shape[1], columns)


def index(x: Any, i: Any = ..., j: Any = None, *, drop: bool | None = True) -> Any:
    """`x[i]` and `x[i, j]`. One column of a frame is a vector, unless `drop=False`.

    `drop=None` is for a frame that may be a tibble in R, where one column would stay a frame.
    """
    if isinstance(i, pl.Series) and i.dtype == pl.Boolean and i.has_nulls() and len(i) == len(x):
        # A test that is missing gives a missing value, or a row of them.
        kept = pl.select(
            pl.when(i).then(pl.int_range(len(i))).filter(i.fill_null(True))
        ).to_series()
        if isinstance(x, pl.Series):
            return x.gather(kept)
        if isinstance(x, pl.DataFrame) and j is not None:
            return index(x.select(pl.all().gather(kept)), ..., j, drop=drop)
    if j is None:
        if isinstance(x, pl.DataFrame):
            return pick(x, take(x.columns, positions(i, x.width, x.columns)))
        x = x if isinstance(x, Mapping | list | tuple) else vector(x)
        found = take(x, positions(i, len(x), _names(x)))
        return simplest(found) if isinstance(found, pl.Series) else found
    if isinstance(x, np.ndarray) and x.ndim == 1:
        # caret gives a vector where R gives a matrix of one column.
        x = x[:, None]
    if isinstance(x, pl.Series):
        return index(x, i)
    if is_matrix(x):
        rows, columns = _cells(x, i, j)
        cells = np.asarray(x)[np.ix_(rows, columns)]
        names = take(list(x.columns), columns) if len(getattr(x, "columns", ())) else []
        row_names = take(labels_of(x)[0], rows) if labels_of(x)[0] else []
        if drop is False or 1 not in cells.shape:
            return labelled(cells, row_names, names)
        names = row_names if len(columns) == 1 else names
        is_named = len(set(names)) == len(names) > 1
        return (
            named_like(dict.fromkeys(names), vector(cells)) if is_named else simplest(vector(cells))
        )
    frame = as_tibble(x)
    rows, columns = _cells(frame, i, j)
    chosen = pick(frame, take(frame.columns, columns))[rows]
    if drop is False or j is ... or chosen.width != 1:
        return chosen
    if drop is None and not isinstance(x, _NoTibble):
        raise ArgumentError(
            "In R, one column by `[` is a vector from a data frame but a frame from a tibble, and "
            "this may be either. Add `drop = TRUE` or `drop = FALSE` to the R code."
        )
    return simplest(chosen.to_series())


def without(x: Any, rows: Any) -> Any:
    """A frame or a vector without the rows at these zero-based positions."""
    return take(x, np.setdiff1d(np.arange(len(x)), rows))


def _whole_name(start: str, names: Sequence[str]) -> str:
    """R's `$` takes the start of a name for the whole, if only one begins so."""
    longer = [name for name in names if name.startswith(start)]
    return longer[0] if len(longer) == 1 else start


_OF_LM: dict[str, Callable[[Any], Any]] = {
    "coefficients": lambda model: Named(model.coef()),
    "fitted.values": lambda model: model.fitted(),
    "residuals": lambda model: model.residuals("working"),
}


def element(x: Any, i: Any) -> Any:
    """`x[[i]]` and `x$i`."""
    key = single(i)
    if not isinstance(key, str):
        x = as_tibble(x) if isinstance(x, Rset | TuneResults) else x
        x = [x.table] if isinstance(x, ConfMat) else x
        (position,) = positions(key, length(x))
        return (
            elements(x[position : position + 1])[0]
            if isinstance(x, pl.Series)
            else elements(x)[position]
        )
    if isinstance(x, Mapping):
        return x.get(_whole_name(key, list(x)))
    if isinstance(x, pl.DataFrame):
        key = _whole_name(key, x.columns)
    if isinstance(x, LinearModel) and (part := _whole_name(key, list(_OF_LM))) in _OF_LM:
        return _OF_LM[part](x)
    if isinstance(x, LinearSummary) and "coefficients".startswith(key):
        test = "t" if x.fit.family.estimates_dispersion else "z"
        headings = ["term", "Estimate", "Std. Error", f"{test} value", f"Pr(>|{test}|)"]
        return as_in_r(setNames(x.coefficients.drop_nulls("estimate"), headings))
    if isinstance(x, TuneResults) and key in RESULT_COLUMNS:
        x = as_tibble(x)
    if isinstance(x, ModelFit) and key == "fit":
        return x.extract_fit_engine()
    attribute = key.lstrip(".").replace(".", "_") + ("_" if keyword.iskeyword(key) else "")
    if not isinstance(x, pl.DataFrame) and not callable(getattr(x, attribute, print)):
        held = getattr(x, attribute)
        if isinstance(held, dict) or type(x).__module__.startswith("tidyval.classic"):
            held = as_in_r(held)
        held = list(held) if isinstance(held, Sequence) and not isinstance(held, str) else held
        is_vector = isinstance(held, list | tuple | np.ndarray) and all(map(is_scalar, held))
        return one_based(held) if key in ROW_ATTRIBUTES else vector(held) if is_vector else held
    found = get_column(as_tibble(x), key, "name")
    return one_based(found) if key in ROW_FIELDS else simplest(found)


ROW_FIELDS = {".row", "rowIndex"}
ROW_ATTRIBUTES = {"in_id", "out_id", "train_id", "val_id", "test_id", "index", "indexOut", "order"}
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


class _NoTibble(pl.DataFrame):
    """A frame that R holds as a matrix or as a plain data frame."""


def as_in_r(x: Any) -> Any:
    """A result of `tidyval.classic` as R holds it: a matrix with row names, or a named vector."""
    if isinstance(x, dict) and x and all(isinstance(v, float) for v in x.values()):
        return Named(x)
    is_labelled = isinstance(x, pl.DataFrame) and x.dtypes[:1] == [pl.String] and x.width > 1
    if is_labelled and all(dtype.is_numeric() or dtype == pl.Boolean for dtype in x.dtypes[1:]):
        return labelled(x[:, 1:].to_numpy(), x.to_series().to_list(), x.columns[1:])
    return _NoTibble(x) if isinstance(x, pl.DataFrame) else x


def _replaced(old: pl.Series, places: Ints, value: Any) -> pl.Series:
    new = recycled(vector(value), len(places))
    if isinstance(old.dtype, pl.Enum):
        new = new.cast(pl.String).cast(old.dtype)
    elif isinstance(new.dtype, pl.Enum):
        new = as_integer(new)
    pool = concatenate([old, new, pl.Series([None])])
    source = np.full(max(len(old), places.max(initial=-1) + 1), len(pool) - 1)
    source[: len(old)] = np.arange(len(old))
    source[places] = len(old) + np.arange(len(places))
    return pool.gather(source)


def assign(x: Any, i: Any = ..., j: Any = None, *, value: Any) -> Any:
    """`x[i] <- value` and `x[i, j] <- value`."""
    if isinstance(x, pl.DataFrame) and j is None and isinstance(i, pl.DataFrame):
        # As in `x[is.na(x)] <- 0`.
        pairs = zip(x, i, strict=True)
        return pl.DataFrame(
            [(assign(c, at, value=value) if at.any() else c).alias(c.name) for c, at in pairs]
        )
    if isinstance(x, pl.DataFrame):
        return _assign_cells(x, ..., i, value) if j is None else _assign_cells(x, i, j, value)
    if is_matrix(x):
        if j is not None:
            rows, columns = _cells(x, i, j)
            i = (rows[:, None] + x.shape[0] * columns + 1).ravel(order="F")
        changed = _replaced(vector(x), positions(i, x.size), value)
        cells = changed.to_numpy().reshape(x.shape, order="F")
        return labelled(cells, *labels_of(x)) if isinstance(x, Matrix) else cells
    if isinstance(x, list | tuple) or type(x) is dict or isinstance(i, str):
        return assign_element(x, i, single(value), atomic=not isinstance(x, list | tuple))
    old = vector(x)
    if i is not ... and is_scalar(value) and vector(i).dtype == pl.Boolean:
        i = vector(i).fill_null(False)
    changed = _replaced(old, positions(i, len(old), _names(x), grows=True), value)
    return named_like(x, changed) if isinstance(x, Named) and len(x) == len(changed) else changed


def replace(x: Any, list: Any, values: Any) -> Any:
    """`x` with other values at some positions."""
    return assign(x, list, value=values)


def with_diagonal(x: Any, value: Any) -> Any:
    """`diag(x) <- value`."""
    return assign(x, np.eye(*x.shape, dtype=bool), value=value)


def _assign_cells(frame: pl.DataFrame, i: Any, j: Any, value: Any) -> pl.DataFrame:
    by_name = j is not ... and vector(j).dtype == pl.String
    names = vector(j).to_list() if by_name else take(frame.columns, positions(j, frame.width))
    if isinstance(value, pl.DataFrame | list | dict):
        parts = elements(value)
    elif len(names) == 1 or is_scalar(value):
        parts = [value] * len(names)
    else:
        parts = np.split(vector(value).to_numpy(), len(names))
    if i is not ...:
        if vector(i).dtype != pl.Boolean:
            positions(i, frame.height)
        old = (
            frame.get_column(name, default=pl.repeat(None, frame.height, eager=True))
            for name in names
        )
        parts = [assign(values, i, value=part) for values, part in zip(old, parts, strict=True)]
    return with_values(frame, dict(zip(names, parts, strict=True)))


def assign_element(x: Any, i: Any, value: Any, *, atomic: bool = False) -> Any:
    """`x[[i]] <- value` and `x$i <- value`. Assigning None removes the element."""
    key = single(i)
    if not isinstance(key, str) and isinstance(x, pl.DataFrame | Mapping):
        (key,) = take(_names(x), positions(key, length(x)))
    if isinstance(x, Mapping) or (isinstance(key, str) and isinstance(x, list | pl.Series | None)):
        if not isinstance(x, Mapping) and length(x):
            raise ArgumentError(f"Cannot add the name {key!r} to values that have no names.")
        items = (dict(x) if isinstance(x, Mapping) else {}) | {key: value}
        kind = Named if isinstance(x, Named) or (atomic and type(x) is not dict) else dict
        return kind((name, item) for name, item in items.items() if name != key or item is not None)
    if isinstance(key, str):
        return with_values(as_tibble(x), {key: value})
    is_objects = isinstance(x, pl.Series) and x.dtype in (pl.Object, pl.Null)
    if not (is_objects or isinstance(x, list | tuple | None)):
        return assign(x, key, value=value)
    listed = elements(x)
    (position,) = positions(key, len(listed), grows=True)
    listed += [None] * (position + 1 - len(listed))
    listed[position : position + 1] = [] if value is None else [value]
    return column(listed) if is_objects else listed
