"""Making, measuring and naming vectors."""

import datetime
from collections.abc import Mapping, Sized
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_whole
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import as_labels
from tidyval.core.names import make_unique
from tidyval.rbase.columns import strings
from tidyval.rbase.converting import as_integer, is_factor
from tidyval.rbase.times import time_sequence
from tidyval.rbase.values import (
    Named,
    Undropped,
    arrayed,
    axes_of,
    concatenate,
    elements,
    has_cells,
    is_atomic,
    is_matrix,
    is_scalar,
    keyed,
    labelled,
    labels_of,
    simplest,
    single,
    vector,
    with_names,
)
from tidyval.rlang.expressions.sequences import sequence

__all__ = [
    "c", "character", "double", "head", "integer", "length", "listed", "logical", "names",
    "names_or_blanks", "numeric", "rep", "repeated", "seq", "setNames", "set_names", "tail",
    "unlist", "unname",
]  # fmt: skip

_MOST_VALUES = 2**31 - 1


def c(*values: Any, **named: Any) -> Any:
    """Join vectors into a vector, or lists and other objects into a list."""
    given = [*(("", part) for part in values), *named.items()]
    return joined([(name, part) for name, part in given if part is not None])


def joined(given: list[tuple[str, Any]]) -> Any:
    parts = [part for _, part in given]
    if not parts:
        return None
    has_names = any(name or isinstance(p, Mapping | pl.DataFrame) for name, p in given)
    labels = [label for pair in given for label in _labels(*pair)] if has_names else []
    is_objects = any(isinstance(part, pl.Series) and part.dtype == pl.Object for part in parts)
    if all(map(is_atomic, parts)) and not is_objects:
        vectors = [vector(part) for part in parts]
        if len(set(map(is_factor, vectors))) > 1:
            vectors = [vector(as_integer(v)) if is_factor(v) else v for v in vectors]
        if any(v.dtype == pl.String for v in vectors):
            vectors = [strings(v) for v in vectors]
        return with_names(concatenate(vectors), labels)
    items = [item for part in parts for item in _items(part)]
    return dict(zip(keyed(labels), items, strict=True)) if any(labels) else items


def listed(values: Any, names: Any) -> Any:
    """A list in which only some items have names, or some have the same."""
    return dict(zip(keyed(names), values, strict=True))


def _items(x: Any) -> list[Any]:
    is_listed = is_atomic(x) or isinstance(x, list | tuple | Mapping | pl.DataFrame)
    return elements(x) if is_listed else [x]


def _labels(name: str, x: Any) -> list[str]:
    inner = (
        [*getattr(x, "columns", x)]
        if isinstance(x, Mapping | pl.DataFrame)
        else [""] * len(_items(x))
    )
    if not name or inner == [""]:
        return [name] if name else inner
    return [f"{name}.{key}" if key else f"{name}{at}" for at, key in enumerate(inner, 1)]


def unlist(x: Any, recursive: bool = True, use_names: bool = True) -> Any:
    """A list's values as one vector, with their names."""
    if is_atomic(x) and not (isinstance(x, pl.Series) and x.dtype == pl.Object):
        return x if use_names else unname(x)
    if not isinstance(x, pl.Series | list | tuple | Mapping | pl.DataFrame):
        return [x]
    # A name for each cell of a frame would only slow what follows.
    names = (
        names_if_any(x) if use_names and not (isinstance(x, pl.DataFrame) and len(x) > 1) else None
    )
    parts = [unlist(part, use_names=use_names) if recursive else part for part in elements(x)]
    pairs = zip([""] * len(parts) if names is None else names, parts, strict=True)
    return joined([(name, part) for name, part in pairs if part is not None])


def seq(
    from_: Any = None,
    to: Any = None,
    by: Any = None,
    length_out: float | None = None,
    along_with: Any = None,
) -> pl.Series:
    """A sequence that includes its end. `seq(a, b)` is also R's `a:b`, which may descend."""
    if from_ is not None and length(from_) != 1 and to is by is length_out is None:
        return vector(np.arange(1, length(from_) + 1))
    length_out = length_out if along_with is None else length(along_with)
    start, to, by, size = (None if x is None else single(x) for x in (from_, to, by, length_out))
    if isinstance(start, datetime.date):
        return time_sequence(start, to, by, size)
    return sequence(start, to, by, size, _MOST_VALUES)


def _size(count: float) -> int:
    return check_whole(count // 1, "length", 0, _MOST_VALUES)


def rep(x: Any, times: Any = 1, *, each: int = 1, length_out: int | None = None) -> pl.Series:
    """Repeat a vector, or each of its values."""
    return vector(repeated(vector(x), times, each=each, length_out=length_out))


def repeated(x: Any, times: Any = 1, *, each: int = 1, length_out: int | None = None) -> Any:
    """`rep` of a list."""
    positions = np.repeat(np.arange(len(x)), _size(single(each)))
    counts = vector(times).cast(pl.Int64).to_numpy()
    if length_out is not None:
        return take(x, np.resize(positions, _size(single(length_out))))
    _size(counts.sum() * (len(positions) if len(counts) == 1 else 1))
    return take(x, np.tile(positions, counts) if len(counts) == 1 else positions.repeat(counts))


def numeric(length: int = 0) -> pl.Series:
    """A vector of zeros."""
    return rep(0.0, length)


double = numeric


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
    if isinstance(x, Undropped):
        raise x.refuse()
    if callable(x):
        return 1
    return (
        len(x)
        if isinstance(x, Sized) and not hasattr(x, "ndim") and not is_scalar(x)
        else len(vector(x))
    )


def names(x: Any) -> pl.Series | None:
    """The names of the elements or of the columns."""
    if is_atomic(x) and not isinstance(x, Named | None) and not has_cells(x):
        raise ArgumentError(
            "This vector has no names. R's may have, as after predict() or apply()."
        )
    return names_if_any(x)


def names_if_any(x: Any) -> pl.Series | None:
    if isinstance(x, pl.DataFrame | Mapping):
        return pl.Series(x.columns if isinstance(x, pl.DataFrame) else list(x), dtype=pl.String)
    if is_atomic(x) or isinstance(x, list | tuple):
        return None
    if is_dataclass(x):
        return pl.Series([field.name for field in fields(x)])
    raise ArgumentError(f"A {type(x).__name__} has attributes, not names. List them with dir().")


def setNames(object: Any, nm: Any) -> Any:
    """The vector, list or frame with other names, or the matrix with other columns' names."""
    if nm is None and not isinstance(object, pl.DataFrame):
        return labelled(object, labels_of(object)[0], []) if is_matrix(object) else unname(object)
    labels = as_labels(vector(nm)).fill_null("NA").to_list()
    if is_matrix(object) and object.shape[1] == len(labels):
        return arrayed(np.asarray(object), [labels_of(object)[0], labels], axes_of(object)[1])
    if len(labels) > length(object):
        raise ArgumentError(f"`nm` must hold at most {length(object)} names, not {len(labels)}.")
    labels += ["NA"] * (length(object) - len(labels))
    if isinstance(object, pl.DataFrame):
        return object.rename(dict(zip(object.columns, make_unique(labels), strict=True)))
    items = zip(keyed(labels), elements(object), strict=True)
    if isinstance(object, pl.Series) and object.dtype == pl.Object:
        return dict(items)
    return (
        object.alike(items)
        if isinstance(object, Named)
        else (Named if is_atomic(object) else dict)(items)
    )


def names_or_blanks(x: Any) -> pl.Series:
    """The names that assignment to some of them starts from."""
    found = vector(labels_of(x)[1] or [""] * x.shape[1]) if is_matrix(x) else names_if_any(x)
    return pl.Series([None] * length(x), dtype=pl.String) if found is None else found


def set_names(x: Any, nm: Any = None) -> Any:
    """`setNames`, by default with the values as their own names."""
    return setNames(x, x if nm is None else nm)


def unname(obj: Any) -> Any:
    """The values without their names."""
    if is_matrix(obj):
        return labelled(np.asarray(obj), [], [])
    if obj is None or isinstance(obj, pl.DataFrame):
        return obj
    return simplest(vector(obj)) if is_atomic(obj) else elements(obj)


def take(x: Any, rows: Any) -> Any:
    """The rows or elements at zero-based positions, with their names."""
    if isinstance(x, Mapping):
        keys = list(x)
        items = zip(keyed(keys[i] for i in rows), (x[keys[i]] for i in rows), strict=True)
        return x.alike(items) if isinstance(x, Named) else dict(items)
    if isinstance(x, list | tuple):
        return [x[i] for i in rows]
    places = np.asarray(rows, dtype=np.int64)
    if has_cells(x):
        (names, *others), titles = axes_of(x)
        return arrayed(np.asarray(x)[places], [take(names, rows) if names else [], *others], titles)
    return (x if hasattr(x, "shape") else vector(x))[places]


def _count(x: Any) -> int:
    return int(x.shape[0]) if getattr(x, "shape", ()) else length(x)


def head(x: Any, n: int = 6) -> Any:
    """The first `n` rows or values, or all but the last `-n`."""
    return take(x, range(_count(x))[: int(n)])


def tail(x: Any, n: int = 6) -> Any:
    """The last `n` rows or values, or all but the first `-n`."""
    return take(x, range(_count(x))[-int(n) :] if n else [])
