"""Making, measuring, converting and reordering vectors. Positions count from one."""

from collections.abc import Mapping, Sized
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_whole
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import as_factor, as_labels, codes, factor_dtype, is_nominal, levels_of
from tidyval.core.frames import from_floats
from tidyval.rbase.lifting import computed
from tidyval.rbase.values import (
    Matrix,
    Named,
    concatenate,
    elements,
    is_matrix,
    is_scalar,
    labelled,
    labels_of,
    named_like,
    simplest,
    single,
    strings,
    vector,
)
from tidyval.rlang.expressions import to_numbers
from tidyval.rlang.expressions.sequences import sequence, sorting_order

__all__ = [
    "as_character", "as_double", "as_integer", "as_logical", "as_numeric", "as_vector", "c",
    "character", "diff", "head", "integer", "intersect", "is_character", "is_factor", "is_logical",
    "is_numeric", "length", "logical", "names", "numeric", "order", "prop_table", "rep", "rev",
    "seq", "setNames", "set_names", "setdiff", "sort", "table", "tail", "union", "unique", "unlist",
    "unname", "which", "which_max", "which_min",
]  # fmt: skip

_MOST_VALUES = 2**31 - 1


def _is_atomic(x: Any) -> bool:
    return x is None or is_scalar(x) or isinstance(x, pl.Series | np.ndarray | Named | range)


def c(*values: Any, **named: Any) -> Any:
    """Join vectors into a vector, or lists and other objects into a list."""
    parts = [*(part for part in values if part is not None), *named.values()]
    if not parts:
        return None
    labels = [label for part in values for label in _labels(part)]
    for name, part in named.items():
        inner = _labels(part)
        numbered = (f"{name}.{key}" if key else f"{name}{i}" for i, key in enumerate(inner, 1))
        labels += [name] if inner == [""] else numbered
    has_names = all(labels) and len(set(labels)) == len(labels) > 0
    if all(map(_is_atomic, parts)):
        vectors = [vector(part) for part in parts]
        if len(set(map(is_factor, vectors))) > 1:
            vectors = [vector(as_integer(v)) if is_factor(v) else v for v in vectors]
        if any(v.dtype == pl.String for v in vectors):
            vectors = [strings(v) for v in vectors]
        joined = concatenate(vectors)
        return named_like(dict.fromkeys(labels), joined) if has_names else joined
    items = [item for part in parts for item in _items(part)]
    return dict(zip(labels, items, strict=True)) if has_names else items


def _items(x: Any) -> list[Any]:
    return elements(x) if _is_atomic(x) or isinstance(x, list | tuple | Mapping) else [x]


def _labels(x: Any) -> list[str]:
    return list(x) if isinstance(x, Mapping) else [""] * len(_items(x))


def unlist(x: Any, *, use_names: bool = True) -> Any:
    """A list's values as one vector, with their names."""
    if not use_names:
        return vector(unlist(x))
    if isinstance(x, pl.DataFrame) and x.height == 1:
        x = x.to_dict()
    if isinstance(x, Mapping):
        return c(**{name: unlist(part) for name, part in x.items()})
    is_objects = isinstance(x, pl.Series) and x.dtype == pl.Object
    return x if _is_atomic(x) and not is_objects else c(*map(unlist, elements(x)))


def seq(
    from_: Any = None,
    to: float | None = None,
    by: float | None = None,
    length_out: float | None = None,
) -> pl.Series:
    """A sequence that includes its end. `seq(a, b)` is also R's `a:b`, which may descend."""
    if from_ is not None and length(from_) != 1 and to is by is length_out is None:
        return vector(np.arange(1, length(from_) + 1))
    start, to, by, size = (None if x is None else single(x) for x in (from_, to, by, length_out))
    return sequence(start, to, by, size, _MOST_VALUES)


def _size(count: float) -> int:
    return check_whole(count // 1, "length", 0, _MOST_VALUES)


def rep(x: Any, times: Any = 1, *, each: int = 1, length_out: int | None = None) -> pl.Series:
    """Repeat a vector, or each of its values."""
    values = vector(x)
    positions = np.repeat(np.arange(len(values)), _size(each))
    counts = vector(times).cast(pl.Int64).to_numpy()
    if length_out is not None:
        return values.gather(np.resize(positions, _size(length_out)))
    _size(counts.sum() * (len(positions) if len(counts) == 1 else 1))
    return values.gather(
        np.tile(positions, counts) if len(counts) == 1 else positions.repeat(counts)
    )


def numeric(length: int = 0) -> pl.Series:
    """A vector of zeros."""
    return rep(0.0, length)


def integer(length: int = 0) -> pl.Series:
    """A vector of whole zeros."""
    return rep(0, length)


def logical(length: int = 0) -> pl.Series:
    """A vector of FALSE."""
    return rep(False, length)


def character(length: int = 0) -> pl.Series:
    """A vector of empty strings."""
    return rep("", length)


def length(x: Any) -> int:
    """The number of values, of a list's elements, or of a frame's columns."""
    if isinstance(x, pl.DataFrame):
        return x.width
    return (
        len(x)
        if isinstance(x, Sized) and not hasattr(x, "ndim") and not is_scalar(x)
        else len(vector(x))
    )


def names(x: Any) -> pl.Series | None:
    """The names of the elements or of the columns."""
    if _is_atomic(x) and not isinstance(x, Named | None):
        raise ArgumentError(
            "This vector has no names. R's may have, as after predict() or apply()."
        )
    return names_if_any(x)


def names_if_any(x: Any) -> pl.Series | None:
    if isinstance(x, pl.DataFrame | Mapping):
        return pl.Series(x.columns if isinstance(x, pl.DataFrame) else list(x), dtype=pl.String)
    if _is_atomic(x) or isinstance(x, list | tuple):
        return None
    if is_dataclass(x):
        return pl.Series([field.name for field in fields(x)])
    raise ArgumentError(f"A {type(x).__name__} has attributes, not names. List them with dir().")


def setNames(object: Any, nm: Any) -> Any:
    """The vector, list or frame with other names, or the matrix with other columns' names."""
    labels = as_labels(vector(nm)).to_list()
    if isinstance(object, np.ndarray) and object.shape[1:] == (len(labels),):
        return labelled(object, labels_of(object)[0], labels)
    if len(set(labels)) != length(object) or len(labels) != length(object):
        raise ArgumentError(f"`nm` must hold {length(object)} distinct names, not {labels}.")
    if isinstance(object, pl.DataFrame):
        return object.rename(dict(zip(object.columns, labels, strict=True)))
    return (Named if _is_atomic(object) else dict)(zip(labels, elements(object), strict=True))


def set_names(x: Any, nm: Any = None) -> Any:
    """`setNames`, by default with the values as their own names."""
    return setNames(x, x if nm is None else nm)


def unname(obj: Any) -> Any:
    """The values without their names."""
    return simplest(vector(obj)) if _is_atomic(obj) else elements(obj)


def as_vector(x: Any) -> pl.Series:
    """The values alone, with a factor's as strings."""
    values = vector(x)
    return as_labels(values) if is_nominal(values.dtype) else values


def _like(x: Any, values: pl.Series) -> Any:
    return simplest(values) if is_scalar(x) or isinstance(x, Named) else values


def as_numeric(x: Any) -> Any:
    """Numbers. As in R, a factor gives the numbers of its levels, not their labels."""
    values = vector(x)
    if values.dtype == pl.Duration:
        return _like(x, _in_rs_unit(values))
    return _like(x, computed("as.numeric", values))


def _in_rs_unit(durations: pl.Series) -> pl.Series:
    """R subtracts dates in days, and times in the largest unit that the least difference fills."""
    seconds = to_numbers(durations)
    known = np.abs(seconds[~np.isnan(seconds)])
    least = known.min(initial=np.inf) if (known % 86_400).any() else np.inf
    return from_floats("", seconds / next((u for u in (86_400, 3600, 60) if least >= u), 1))


as_double = as_numeric


def as_integer(x: Any) -> Any:
    """Numbers cut towards zero. A factor gives the numbers of its levels."""
    return _like(x, vector(as_numeric(x)).cast(pl.Int64, strict=False))


def as_character(x: Any) -> Any:
    """The values as R writes them."""
    return _like(x, strings(vector(x)))


def as_logical(x: Any) -> Any:
    """The values as TRUE, FALSE or missing."""
    return _like(x, computed("as.logical", vector(x)))


def is_numeric(x: Any) -> bool:
    """Whether this is a vector of numbers."""
    return _is_atomic(x) and vector(x).dtype.is_numeric()


def is_factor(x: Any) -> bool:
    """Whether this is a factor."""
    return isinstance(x, pl.Series) and isinstance(x.dtype, pl.Enum)


def is_character(x: Any) -> bool:
    """Whether this is a vector of strings."""
    return _is_atomic(x) and vector(x).dtype == pl.String


def is_logical(x: Any) -> bool:
    """Whether this is a vector of TRUE and FALSE."""
    return _is_atomic(x) and vector(x).dtype == pl.Boolean


def take(x: Any, rows: Any) -> Any:
    """The rows or elements at zero-based positions, with their names."""
    if isinstance(x, Mapping):
        keys = list(x)
        if len(set(map(int, rows))) < len(rows):
            return take(vector(x) if isinstance(x, Named) else elements(x), rows)
        return (Named if isinstance(x, Named) else dict)((keys[i], x[keys[i]]) for i in rows)
    if isinstance(x, list | tuple):
        return [x[i] for i in rows]
    if isinstance(x, Matrix):
        names, columns = labels_of(x)
        return labelled(np.asarray(x)[list(rows)], take(names, rows) if names else [], columns)
    return (x if hasattr(x, "shape") else vector(x))[np.asarray(rows, dtype=np.int64)]


def _count(x: Any) -> int:
    return int(x.shape[0]) if getattr(x, "shape", ()) else length(x)


def head(x: Any, n: int = 6) -> Any:
    """The first `n` rows or values, or all but the last `-n`."""
    return take(x, range(_count(x))[: int(n)])


def tail(x: Any, n: int = 6) -> Any:
    """The last `n` rows or values, or all but the first `-n`."""
    return take(x, range(_count(x))[-int(n) :] if n else [])


def rev(x: Any) -> Any:
    """The values, or a frame's columns, in reverse."""
    if isinstance(x, pl.DataFrame):
        return x[:, ::-1]
    return take(x, range(length(x))[::-1])


def order(*keys: Any, decreasing: bool = False) -> pl.Series:
    """The positions from 1 that sort the keys, with missing values last."""
    return sorting_order([vector(key) for key in keys], decreasing).alias("") + 1


def sort(x: Any, decreasing: bool = False) -> Any:
    """The values in order, without the missing ones."""
    return take(x, (order(x, decreasing=decreasing) - 1).head(vector(x).count()))


def unique(x: Any) -> Any:
    """The distinct values or rows, in order of appearance."""
    return (x if isinstance(x, pl.DataFrame) else vector(x)).unique(maintain_order=True)


def union(x: Any, y: Any) -> pl.Series:
    """The distinct values of both."""
    return concatenate([vector(x), vector(y)]).unique(maintain_order=True)


def _among(x: Any, y: Any, wanted: bool) -> Any:
    if isinstance(x, pl.DataFrame):
        how: Any = "semi" if wanted else "anti"
        return unique(x).join(y, x.columns, how, nulls_equal=True, maintain_order="left")
    values = unique(x)
    both = concatenate([values, vector(y)])
    found = both[: len(values)].is_in(both[len(values) :].implode(), nulls_equal=True)
    return values.filter(found == wanted)


def setdiff(x: Any, y: Any) -> Any:
    """The distinct values or rows of `x` that `y` lacks."""
    return _among(x, y, wanted=False)


def intersect(x: Any, y: Any) -> Any:
    """The distinct values or rows of `x` that `y` has."""
    return _among(x, y, wanted=True)


def _named_positions(x: Any, found: list[int]) -> Named:
    labels = list(x)
    return Named((labels[at], at + 1) for at in found)


def which(x: Any, arr_ind: bool = False) -> Any:
    """Where the values are TRUE, from 1: as positions, or with `arr_ind` as rows and columns."""
    if arr_ind and (is_matrix(x) or isinstance(x, pl.DataFrame)):
        columns, rows = np.divmod(vector(x).arg_true().cast(pl.Int64).to_numpy(), len(x))
        names = take(labels_of(x)[0], rows) if labels_of(x)[0] else []
        return labelled(np.column_stack([rows, columns]) + 1, names, ["row", "col"])
    found = vector(x).arg_true()
    return _named_positions(x, found.to_list()) if isinstance(x, Mapping) else vector(found) + 1


def which_max(x: Any) -> Any:
    """The position from 1 of the first greatest value."""
    return _first_extreme(x, vector(x).arg_max())


def which_min(x: Any) -> Any:
    """The position from 1 of the first least value."""
    return _first_extreme(x, vector(x).arg_min())


def _first_extreme(x: Any, position: int | None) -> Any:
    if position is None:
        raise ArgumentError("`x` has no value that is not missing.")
    return _named_positions(x, [position]) if isinstance(x, Mapping) else position + 1


def diff(x: Any, lag: int = 1) -> pl.Series:
    """Each value less the one `lag` places before it."""
    return vector(x).diff(check_whole(lag, "lag", 1))[int(lag) :]


def _with_missing_level(factor: pl.Series, always: bool) -> pl.Series:
    if not (always or factor.has_nulls()):
        return factor
    return as_labels(factor).fill_null("NA").cast(factor_dtype([*levels_of(factor.dtype), "NA"]))


def table(*factors: Any, useNA: str = "no", dnn: Any = None, **named: Any) -> Any:
    """Counts by level: a `Named` for one factor, and a labelled pandas frame for two.

    A frame gives its columns as the factors, and `dnn` names them.
    """
    if len(factors) == 1 and isinstance(factors[0], pl.DataFrame):
        named, factors = next(iter(factors)).to_dict() | named, ()
    if dnn is not None:
        factors, named = (), dict(zip(elements(dnn), (*factors, *named.values()), strict=True))
    columns = [as_factor(vector(values)) for values in (*factors, *named.values())]
    if check_choice(useNA, "useNA", ("no", "ifany", "always")) != "no":
        columns = [_with_missing_level(factor, useNA == "always") for factor in columns]
    if len(columns) not in (1, 2):
        raise ArgumentError("table() takes one or two vectors. For more, count a frame's rows.")
    levels = [levels_of(values.dtype) for values in columns]
    cells = np.array([codes(values) for values in columns])
    counts = np.zeros([len(found) for found in levels], dtype=np.int64)
    np.add.at(counts, tuple(cells[:, (cells >= 0).all(axis=0)]), 1)
    if len(columns) == 1:
        return Named(zip(levels[0], counts.tolist(), strict=True))
    import pandas as pd

    from tidyval.rbase.tables import CrossTable

    titles = [None] * len(factors) + list(named)
    rows, across = (
        pd.Index(found, name=title) for found, title in zip(levels, titles, strict=True)
    )
    return CrossTable(counts, index=rows, columns=across)


def prop_table(x: Any, margin: int | None = None) -> Any:
    """Counts as shares of the total, or of each row's (1) or column's (2)."""
    if margin is None:
        return x / vector(x).sum()
    return x / np.asarray(x).sum(axis=2 - check_whole(margin, "margin", 1, 2), keepdims=True)
