"""Assignment to R's `[`, `[[` and `$`. Each function gives a changed copy."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arrays import Ints
from tidyval.core.errors import ArgumentError, warn
from tidyval.core.factors import as_labels
from tidyval.rbase.columns import column
from tidyval.rbase.converting import as_integer
from tidyval.rbase.frames import with_values
from tidyval.rbase.indexing import NOWHERE, cell_numbers, names_in, padded_positions, positions
from tidyval.rbase.model_parts import with_part
from tidyval.rbase.row_names import carrying, names_of_rows, rownames
from tidyval.rbase.values import (
    Classed,
    Named,
    axes_of,
    concatenate,
    cycled,
    elements,
    has_cells,
    is_atomic,
    is_scalar,
    keyed,
    shaped_like,
    single,
    vector,
)
from tidyval.rbase.vectors import length, take

__all__ = ["assign", "assign_element", "replace", "with_diagonal", "with_length"]


def _places(i: Any, size: int, names: Sequence[str]) -> tuple[Ints, list[str]]:
    """Where an index assigns, and the names that it adds. A missing index is passed over."""
    added: list[str] = []
    if i is not ... and vector(i).dtype == pl.String:
        known = set(names)
        added = [name for name in dict.fromkeys(vector(i).drop_nulls()) if name not in known]
        names = [*(names or [""] * size), *added]
    places = padded_positions(i, size, names)
    return places[places != NOWHERE], added


def _filling(count: int, size: int) -> Ints:
    """Which of so many values goes to each place."""
    if size and not count:
        raise ArgumentError("There is no value to assign.")
    if size and size % count:
        warn(f"{count} values do not fill {size} places evenly.")
    return np.arange(size) % max(count, 1)


def _replaced(old: pl.Series, places: Ints, value: Any) -> pl.Series:
    if not len(places):
        return old
    if old.dtype == pl.Object:
        return column(_replaced_items(old.to_list(), places, value))
    new = vector(value)
    new = new.gather(_filling(len(new), len(places)))
    if isinstance(old.dtype, pl.Enum):
        labels, new = as_labels(new), as_labels(new).cast(old.dtype, strict=False)
        if new.null_count() > labels.null_count():
            warn("A value is none of the factor's levels, and so is missing.")
    elif isinstance(new.dtype, pl.Enum):
        new = as_integer(new)
    elif old.dtype == pl.Date and new.dtype == pl.String:
        new = new.str.to_date()
    elif new.null_count() == len(new) and not isinstance(value, str | pl.Series):
        new = pl.repeat(None, len(new), eager=True)
    pool = concatenate([old, new, pl.Series([None])])
    source = np.full(max(len(old), places.max() + 1), len(pool) - 1)
    source[: len(old)] = np.arange(len(old))
    source[places] = len(old) + np.arange(len(places))
    return pool.gather(source)


def _replaced_items(old: list[Any], places: Ints, value: Any) -> list[Any]:
    new = elements(value) if is_atomic(value) or _is_list(value) else [value]
    items = old + [None] * (places.max(initial=-1) + 1 - len(old))
    for place, at in zip(places, _filling(len(new), len(places)), strict=True):
        items[place] = new[at]
    return items


def _is_list(x: Any) -> bool:
    return isinstance(x, list | tuple | Mapping | pl.DataFrame) and not isinstance(x, Named)


def _list_like(x: Any, names: list[str], items: list[Any]) -> Any:
    if not any(names):
        return items
    listed = dict(zip(keyed(names + [""] * (len(items) - len(names))), items, strict=True))
    if isinstance(x, Classed):
        listed = Classed(listed)
        listed.attributes = x.attributes
    return listed


def assign(x: Any, i: Any = ..., j: Any = None, *more: Any, value: Any) -> Any:
    """`x[i] <- value`, `x[i, j] <- value` and so on."""
    if isinstance(x, pl.DataFrame):
        if j is None and getattr(i, "shape", None) == x.shape:
            return _assign_where(x, i, value)
        return _assign_cells(x, ..., i, value) if j is None else _assign_cells(x, i, j, value)
    if has_cells(x):
        if j is None:
            places = _places(cell_numbers(x, i), x.size, ())[0]
        else:
            axes = zip((i, j, *more), x.shape, axes_of(x)[0], strict=True)
            grid = np.ix_(*(positions(*axis) for axis in axes))
            places = np.ravel_multi_index(grid, x.shape, order="F").ravel(order="F")
        return shaped_like(x, _replaced(vector(x), places, value))
    places, added = _places(i, length(x), names_in(x))
    names = (names_in(x) or [""] * length(x)) + added
    if _is_list(x) and value is None:
        return take(x, np.setdiff1d(np.arange(len(x)), places))
    if _is_list(x) or (_is_list(value) and not isinstance(x, pl.Series)):
        return _list_like(x, names, _replaced_items(elements(x), places, value))
    old = vector(x)
    if i is not ... and vector(i).dtype == pl.Boolean:
        old = old.extend_constant(None, max(len(vector(i)) - len(old), 0))
    changed = _replaced(old, places, value)
    if not any(names):
        return changed
    keys = keyed(names + [""] * (len(changed) - len(names)))
    return (x if isinstance(x, Named) else Named()).alike(zip(keys, elements(changed), strict=True))


def replace(x: Any, list: Any, values: Any) -> Any:
    """`x` with other values at some positions."""
    return assign(x, list, value=values)


def with_diagonal(x: Any, value: Any) -> Any:
    """`diag(x) <- value`."""
    return assign(x, np.eye(*x.shape, dtype=bool), value=value)


def with_length(x: Any, value: int) -> Any:
    """`length(x) <- value`, which cuts or pads."""
    if _is_list(x):
        return (elements(x) + [None] * int(value))[: int(value)]
    return vector(x).extend_constant(None, int(value)).head(int(value))


def _assign_where(frame: pl.DataFrame, tests: Any, value: Any) -> pl.DataFrame:
    """As in `x[is.na(x)] <- 0`."""
    flags = vector(tests).fill_null(False).to_numpy().reshape(frame.shape, order="F")
    ends = np.cumsum(flags.sum(axis=0))
    values = cycled(vector(value), ends[-1])
    changed = {
        old.name: _replaced(
            old, np.flatnonzero(at), value if is_scalar(value) else values[end - at.sum() : end]
        )
        for old, at, end in zip(frame, flags.T, ends, strict=True)
        if at.any()
    }
    return with_values(frame, changed)


def _parts(value: Any, count: int, height: int) -> list[Any]:
    """What goes into each of so many columns."""
    if _is_list(value):
        items = elements(value)
        return [items[at] for at in _filling(len(items), count)]
    if value is None or count == 1 or is_scalar(value):
        return [value] * count
    values = vector(value)
    values = values.gather(_filling(len(values), count * height))
    return [values.slice(at * height, height) for at in range(count)]


def _assign_cells(frame: pl.DataFrame, i: Any, j: Any, value: Any) -> pl.DataFrame:
    columns, added = _places(j, frame.width, frame.columns)
    given = names_in(value) if len(names_in(value)) == len(columns) and _is_list(value) else []
    known = frame.columns + added
    names = [
        known[at] if at < len(known) else given[order] if given else f"V{at + 1}"
        for order, at in enumerate(columns)
    ]
    if i is ...:
        return with_values(
            frame, dict(zip(names, _parts(value, len(names), len(frame)), strict=True))
        )
    is_by_name = vector(i).dtype == pl.String
    labels = elements(rownames(frame)) if is_by_name or names_of_rows(frame) is not None else []
    rows, added = _places(i, frame.height, labels)
    if (height := rows.max(initial=-1) + 1) > frame.height:
        longer = [c.extend_constant(None, height - len(c)) for c in frame]
        further = added or list(map(str, range(frame.height + 1, height + 1)))
        frame = carrying(
            pl.DataFrame(longer or None, height=height),
            labels + further if labels or added else None,
        )
    changed = {}
    for name, part in zip(names, _parts(value, len(names), len(rows)), strict=True):
        is_new = name not in frame.columns
        dtype = vector(part).dtype if is_new and is_atomic(part) else pl.Null
        old = pl.repeat(None, frame.height, dtype=dtype, eager=True) if is_new else frame[name]
        changed[name] = _replaced(old, rows, part)
    return with_values(frame, changed)


def assign_element(x: Any, i: Any, value: Any) -> Any:
    """`x[[i]] <- value` and `x$i <- value`. Assigning None removes the element."""
    key = single(i)
    if isinstance(x, pl.DataFrame):
        name = key if isinstance(key, str) else [*x.columns, f"V{x.width + 1}"][int(key) - 1]
        return with_values(x, {name: value})
    if not (is_atomic(x) or _is_list(x)):
        return with_part(x, key, value)
    is_objects = isinstance(x, pl.Series) and x.dtype == pl.Object
    is_vector = is_atomic(x) and x is not None and not is_objects
    is_one = is_atomic(value) and length(value) == 1
    if is_vector and is_one and (isinstance(x, Named) or not isinstance(key, str)):
        return assign(x, key, value=value)
    listed = _list_like(x, names_in(x), elements(x)) if not _is_list(x) else x
    changed = assign(listed, key, value=None if value is None else [value])
    return column(changed) if isinstance(x, pl.Series) and not isinstance(key, str) else changed
