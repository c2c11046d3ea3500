"""Making, measuring and naming vectors."""

from collections.abc import Mapping, Sized
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_whole
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import as_labels
from tidyval.rbase.converting import as_integer, is_factor
from tidyval.rbase.values import (
    Matrix,
    Named,
    concatenate,
    elements,
    is_atomic,
    is_scalar,
    labelled,
    labels_of,
    named_like,
    simplest,
    single,
    strings,
    vector,
)
from tidyval.rlang.expressions.sequences import sequence

__all__ = [
    "c", "character", "head", "integer", "length", "logical", "names", "numeric", "rep", "seq",
    "setNames", "set_names", "tail", "unlist", "unname",
]  # fmt: skip

_MOST_VALUES = 2**31 - 1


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
    if all(map(is_atomic, parts)):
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
    return elements(x) if is_atomic(x) or isinstance(x, list | tuple | Mapping) else [x]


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
    return x if is_atomic(x) and not is_objects else c(*map(unlist, elements(x)))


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
    if is_atomic(x) and not isinstance(x, Named | None):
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
    labels = as_labels(vector(nm)).to_list()
    if isinstance(object, np.ndarray) and object.shape[1:] == (len(labels),):
        return labelled(object, labels_of(object)[0], labels)
    if len(set(labels)) != length(object) or len(labels) != length(object):
        raise ArgumentError(f"`nm` must hold {length(object)} distinct names, not {labels}.")
    if isinstance(object, pl.DataFrame):
        return object.rename(dict(zip(object.columns, labels, strict=True)))
    return (Named if is_atomic(object) else dict)(zip(labels, elements(object), strict=True))


def set_names(x: Any, nm: Any = None) -> Any:
    """`setNames`, by default with the values as their own names."""
    return setNames(x, x if nm is None else nm)


def unname(obj: Any) -> Any:
    """The values without their names."""
    return simplest(vector(obj)) if is_atomic(obj) else elements(obj)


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
