"""Base R's ways to make a frame or a matrix of parts, with the row names that they bring."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.errors import ArgumentError
from tidyval.core.factors import factor_dtype, levels_of
from tidyval.core.names import make_name, make_unique
from tidyval.rbase.columns import column
from tidyval.rbase.frames import (
    Spliced,
    Titled,
    as_tibble,
    bind_rows,
    counts_as_rows,
    side_by_side,
    titled,
)
from tidyval.rbase.row_names import carrying, names_of_rows
from tidyval.rbase.values import (
    Named,
    axes_of,
    concatenate,
    cycled,
    elements,
    is_atomic,
    is_matrix,
    is_scalar,
    labelled,
    labels_of,
    vector,
)
from tidyval.verbs.record import Recorded

__all__ = ["as_data_frame_matrix", "as_dot_data_dot_frame", "cbind", "data_frame", "rbind", "stack"]


def _row_names(x: Any) -> Any:
    if isinstance(x, pl.DataFrame):
        return names_of_rows(x)
    labels, titles = axes_of(x)
    is_usable = is_atomic(x) and not titles and len(set(map("".join, labels[0]))) == len(labels[0])
    return labels[0] or None if is_usable else None


def _spread(name: str | None, x: Any, is_given: bool) -> list[pl.Series]:
    """The columns of one argument. Unless its name `is_given`, that only titles a vector."""
    if x is None:
        return []
    if isinstance(x, Mapping) and not isinstance(x, Named):
        found = [c for key, item in x.items() for c in _spread(key, item, True)]
    elif isinstance(x, list | tuple) and not all(i is None or is_scalar(i) for i in x):
        found = [c for at, item in enumerate(x, 1) for c in _spread(f"X{at}", item, False)]
    elif isinstance(x, np.ndarray) and is_matrix(x):
        numbered = [str(at) for at in range(1, x.shape[1] + 1)]
        titles = labels_of(x)[1] or (numbered if x.shape[1] > 1 or not name else [name])
        titles = [title or f"V{at}" for at, title in enumerate(titles, 1)]
        found = [vector(c).alias(t) for c, t in zip(np.asarray(x).T, titles, strict=True)]
    elif (is_atomic(x) or isinstance(x, list | tuple)) and not axes_of(x)[1]:
        return [column(x).alias(name or "value")]
    else:
        found = as_tibble(x).get_columns()
    is_prefixed = is_given and len(found) > 1
    return [c.alias(f"{name}.{c.name}") for c in found] if is_prefixed else found


def _framed(parts: list[tuple[str | None, Any, bool]], check_names: bool) -> pl.DataFrame:
    parts = [
        (x.columns[0], x.vector, True) if isinstance(x, Titled) else (name, x, given)
        for name, x, given in parts
    ]
    columns = [c for part in parts for c in _spread(*part)]
    names = make_unique(make_name(c.name) if check_names else c.name for c in columns)
    frame = side_by_side([c.alias(name) for c, name in zip(columns, names, strict=True)])
    brought = (_row_names(x) for _, x, _ in parts)
    return carrying(
        frame, next((n for n in brought if n is not None and len(n) == len(frame)), None)
    )


def data_frame(*frames: Any, _check_names: bool = True, **columns: Any) -> pl.DataFrame:
    """R's `data.frame`, which makes names syntactic and distinct."""
    parts: list[tuple[str | None, Any, bool]] = [(None, part, False) for part in frames]
    for name, x in columns.items():
        parts.append((name, x.value, False) if isinstance(x, Spliced) else (name, x, True))
    return _framed(parts, _check_names)


def as_dot_data_dot_frame(x: Any, name: str = "x", responseName: str = "Freq") -> pl.DataFrame:
    """R's `as.data.frame`. A vector's column gets the `name`."""
    if axes_of(x)[1]:
        return counts_as_rows(x, responseName)
    if is_matrix(x):
        return as_data_frame_matrix(x)
    is_list = isinstance(x, Mapping | list) and not isinstance(x, Named)
    return _framed([(name, x, False)], is_list) if is_list or is_atomic(x) else as_tibble(x)


def as_data_frame_matrix(x: Any) -> pl.DataFrame:
    """A matrix or a table of two factors as a frame of the same shape."""
    rows, columns = labels_of(x)
    return carrying(
        as_tibble(labelled(np.asarray(x), [], make_unique(columns) if all(columns) else columns)),
        rows,
    )


def _is_frame(x: Any) -> bool:
    return isinstance(x, Recorded) or (isinstance(x, pl.DataFrame) and not isinstance(x, Titled))


def cbind(*parts: Any, **columns: Any) -> Any:
    """A frame if any part is a frame, and otherwise a matrix. A repeated name gets a number."""
    every = [part for part in (*parts, *columns.values()) if part is not None]
    if not any(map(_is_frame, every)):
        return _bound([*parts, *map(titled, columns.values(), columns)], by_row=False)
    unnamed = [(f"V{at}", part, False) for at, part in enumerate(parts, 1)]
    return _framed([*unnamed, *((name, x, True) for name, x in columns.items())], False)


def _bound(parts: list[Any], by_row: bool) -> Any:
    """A matrix, in which each vector is one line."""
    lines: list[pl.Series] = []
    names: list[str] = []
    across: list[list[str]] = []
    for part in parts:
        name, x = (part.columns[0], part.vector) if isinstance(part, Titled) else ("", part)
        if is_matrix(x):
            own, other = labels_of(x)[:: 1 if by_row else -1]
            found = list(map(vector, np.asarray(x) if by_row else np.asarray(x).T))
        else:
            own, other, found = [name], axes_of(x)[0][0], [vector(x)] if len(vector(x)) else []
        lines += found
        names += own[: len(found)] or [""] * len(found)
        across.append(other)
    if not lines:
        return None
    size = max(map(len, lines))
    plain = (
        v.to_physical().cast(pl.Int64) + 1 if isinstance(v.dtype, pl.Enum) else v for v in lines
    )
    cells = concatenate([cycled(values, size) for values in plain]).to_numpy().reshape(-1, size)
    other = next((labels for labels in across if len(labels) == size), [])
    names = names if any(names) else []
    return labelled(cells, names, other) if by_row else labelled(cells.T, other, names)


def rbind(*parts: Any, **rows: Any) -> Any:
    """A frame if any part is a frame or a list, and otherwise a matrix."""
    given = [(k, x) for k, x in [*(("", part) for part in parts), *rows.items()] if x is not None]
    values = [x.vector if isinstance(x, Titled) else x for _, x in given]
    if not any(_is_frame(x) or type(x) is dict for x in values):
        return _bound([titled(x, name) if name else x for name, x in given], by_row=True)
    shaped = [as_tibble(x) for x in values if _is_frame(x)]
    # As in R, a frame with no rows has no say in the columns.
    first = next((frame for frame in shaped if len(frame)), next(iter(shaped), pl.DataFrame()))
    frames = [_as_rows(x, first) for x in values]
    kept = [(name, frame) for (name, _), frame in zip(given, frames, strict=True) if len(frame)]
    if not kept:
        return first
    joined = bind_rows([frame for _, frame in kept])
    if any(set(frame.columns) != set(joined.columns) for _, frame in kept):
        raise ArgumentError("rbind() needs the same columns in each part. Use bind_rows().")
    factors = {
        c.name: _with_new_levels(c, joined[c.name]) for c in kept[0][1] if c.dtype == pl.Enum
    }
    return carrying(joined.with_columns(**factors), _stacked_names(kept))


def _with_new_levels(factor: pl.Series, values: pl.Series) -> pl.Series:
    if isinstance(values.dtype, pl.Enum):
        return values
    levels = dict.fromkeys(
        [*levels_of(factor.dtype), *values.drop_nulls().unique(maintain_order=True)]
    )
    return values.cast(factor_dtype(list(levels)))


def _as_rows(x: Any, like: pl.DataFrame) -> pl.DataFrame:
    """A vector or a list with no names fills the columns in their order."""
    if _is_frame(x) or is_matrix(x):
        frame = as_dot_data_dot_frame(x)
        has_names = _is_frame(x) or labels_of(x)[1]
        return (
            frame
            if has_names
            else frame.rename(dict(zip(frame.columns, like.columns, strict=False)))
        )
    if isinstance(x, Mapping) and (not like.width or set(x) == set(like.columns)):
        return side_by_side([column(item).alias(name) for name, item in x.items()])
    items = elements(x)
    names = like.columns or [f"X{at}" for at in range(1, len(items) + 1)]
    return side_by_side(
        [column(items[at % len(items)]).alias(name) for at, name in enumerate(names)]
    )


def _stacked_names(parts: list[tuple[str, pl.DataFrame]]) -> list[str]:
    names: list[str] = []
    for name, frame in parts if any(name or labels_of(frame)[0] for name, frame in parts) else ():
        start = 0 if name else len(names)
        own = labels_of(frame)[0] or [str(start + at + 1) for at in range(len(frame))]
        names += (
            own if not name else [name] if len(frame) == 1 else [f"{name}.{each}" for each in own]
        )
    repeats = Counter[str]()
    for at, name in enumerate(list(names)):
        names[at] += str(repeats[name] or "")
        repeats[name] += 1
    return names


def stack(x: Any) -> pl.DataFrame:
    """The columns end to end as `values`, beside their names as `ind`."""
    parts = x.to_dict() if isinstance(x, pl.DataFrame) else x
    vectors = {name: vector(part) for name, part in parts.items() if vector(part).dtype != pl.Enum}
    names = [name for name, values in vectors.items() for _ in range(len(values))]
    values = concatenate(list(vectors.values()))
    return pl.DataFrame(
        {"values": values, "ind": pl.Series(names, dtype=factor_dtype(list(vectors)))}
    )
