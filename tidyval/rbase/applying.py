"""Base R's apply family."""

import builtins
import itertools
import math
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_whole
from tidyval.core.arrays import check_cells
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import as_factor, codes, levels_of
from tidyval.rbase.converting import as_vector
from tidyval.rbase.frames import bind_rows
from tidyval.rbase.functionals import map
from tidyval.rbase.matrices import as_matrix
from tidyval.rbase.values import (
    Named,
    arrayed,
    axes_of,
    concatenate,
    cycled,
    elements,
    has_cells,
    is_atomic,
    is_scalar,
    keyed,
    labelled,
    single,
    vector,
)
from tidyval.rbase.vectors import c, joined, length, names_if_any, take

__all__ = [
    "Find", "Position", "Reduce", "Vectorize", "apply", "as_list", "by", "do_call", "lapply",
    "mapply", "modifyList", "named_by_itself", "replicate", "sapply", "simplify2array", "split",
    "tapply", "unsplit",
]  # fmt: skip


def as_list(x: Any) -> Any:
    """The elements or columns as a list, with their names."""
    return map(x, lambda item: item)


def lapply(X: Any, FUN: Callable[[Any], Any]) -> Any:
    """A list of the function's results."""
    return map(X, FUN)


def simplify2array(x: Any) -> Any:
    """A list as a vector if each item is one value, or as a matrix if all have one length."""
    items, names = elements(x), list(x) if isinstance(x, Mapping) else []
    are_lists = all(
        type(item) in (dict, list) and all(builtins.map(is_scalar, elements(item)))
        for item in items
    )
    sizes = {length(item) for item in items} if all(builtins.map(is_atomic, items)) else set()
    if sizes == {1}:
        pairs = zip(names or [""] * len(items), items, strict=True)
        return joined(list(pairs))
    if are_lists and {len(item) for item in items} == {1}:
        return (
            [elements(item)[0] for item in items]
            if not names
            else dict(zip(names, (elements(i)[0] for i in items), strict=True))
        )
    if len(sizes) != 1 or sizes == {0}:
        return x
    cells = concatenate([vector(as_vector(item)) for item in items]).to_numpy()
    rows = list(items[0]) if isinstance(items[0], Named) else []
    return labelled(cells.reshape((-1, len(items)), order="F"), rows, names)


def named_by_itself(x: Any) -> Any:
    """Strings as their own names, as `sapply` takes them. Anything else stays as it is."""
    are_names = isinstance(x, str) or (isinstance(x, pl.Series) and x.dtype == pl.String)
    return dict(zip(keyed(vector(x)), elements(x), strict=True)) if are_names else x


def sapply(X: Any, FUN: Callable[[Any], Any]) -> Any:
    """A vector if each result is one value, a matrix if all have one length, or else a list."""
    return simplify2array(map(named_by_itself(X), FUN))


def mapply(FUN: Callable[..., Any], *vectors: Any, SIMPLIFY: bool = True) -> Any:
    """`sapply` over several vectors side by side. The shorter ones are recycled."""
    each = [elements(values) for values in vectors]
    size = max(builtins.map(len, each)) if all(each) else 0
    found: Any = [FUN(*(items[at % len(items)] for items in each)) for at in range(size)]
    names = names_if_any(named_by_itself(vectors[0]))
    if names is not None and len(names) == size:
        found = dict(zip(keyed(names), found, strict=True))
    return simplify2array(found) if SIMPLIFY else found


def Vectorize(FUN: Callable[..., Any]) -> Callable[..., Any]:
    """The function, called once for each value of its arguments."""

    def vectorised(*values: Any, **named: Any) -> Any:
        def once(*items: Any) -> Any:
            return FUN(*items[: len(values)], **dict(zip(named, items[len(values) :], strict=True)))

        return mapply(once, *values, *named.values())

    return vectorised


def replicate(n: int, expr: Callable[[], Any], simplify: bool = True) -> Any:
    """The results of `n` calls, as a list or simplified as by `sapply`."""
    results = [expr() for _ in range(check_whole(single(n) // 1, "n", 0))]
    return simplify2array(results) if simplify else results


def apply(X: Any, MARGIN: Any, FUN: Callable[[Any], Any], *, _named: bool = False) -> Any:
    """`sapply` over the rows (1), the columns (2), or each combination of several dimensions.

    With `_named`, each row or column has the names of its cells.
    """
    if isinstance(X, pl.DataFrame) and elements(MARGIN) == [2] and not _named:
        return sapply(X, FUN)
    X = X if has_cells(X) else as_matrix(X)
    labels, cells = axes_of(X)[0], np.asarray(X)
    axes = [check_whole(at, "MARGIN", 1, cells.ndim) - 1 for at in elements(MARGIN)]
    inner = [
        names if _named or cells.ndim > 2 else []
        for at, names in enumerate(labels)
        if at not in axes
    ]
    moved = np.moveaxis(cells, axes, range(len(axes)))
    shape = moved.shape[: len(axes)]
    results = [FUN(arrayed(moved[(*at[::-1], ...)], inner)) for at in np.ndindex(shape[::-1])]
    names = labels[axes[0]]
    if len(axes) > 1:
        found = vector(simplify2array(results)).to_numpy()
        leading: list[list[str]] = [] if len(found) == len(results) else [[]]
        grid = found.reshape((-1,) * len(leading) + shape, order="F")
        return arrayed(grid, [*leading, *(labels[axis] for axis in axes)])
    if all(is_atomic(item) and length(item) == 1 for item in results):
        results = [vector(item) for item in results]
    return simplify2array(dict(zip(keyed(names), results, strict=True)) if names else results)


def _factors(f: Any) -> list[pl.Series]:
    is_list = isinstance(f, list | pl.DataFrame) or type(f) is dict
    return [as_factor(vector(each)) for each in (elements(f) if is_list else [f])]


def _groups(f: Any, size: int) -> dict[str, Any]:
    """The rows of each combination of levels, in which the first factor varies fastest."""
    factors = [cycled(factor, size) for factor in _factors(f)]
    levels = [levels_of(factor.dtype) for factor in factors]
    check_cells(math.prod(builtins.map(len, levels)), 1, "The groups", "Use fewer factors.")
    each = np.array([codes(factor) for factor in factors])
    rows = np.flatnonzero((each >= 0).all(axis=0))
    names = [".".join(key[::-1]) for key in itertools.product(*levels[::-1])]
    if not names:
        return {}
    cells = np.ravel_multi_index(tuple(each[:, rows]), [len(own) for own in levels], order="F")
    ends = np.cumsum(np.bincount(cells, minlength=len(names)))[:-1]
    return dict(
        zip(keyed(names), np.split(rows[np.argsort(cells, kind="stable")], ends), strict=True)
    )


def split(x: Any, f: Any, drop: bool = False) -> dict[str, Any]:
    """The rows or values of each level of `f`, or of each combination of a list of factors."""
    values = x if isinstance(x, pl.DataFrame | Mapping | list) else vector(x)
    groups = _groups(f, len(values)).items()
    return {level: take(values, rows) for level, rows in groups if len(rows) or not drop}


def unsplit(value: Any, f: Any) -> Any:
    """What `split` made, in its first order again."""
    rows = np.concatenate(list(_groups(f, len(_factors(f)[0])).values()))
    parts = elements(value)
    whole = bind_rows(parts) if isinstance(parts[0], pl.DataFrame) else vector(c(*parts))
    return whole[np.argsort(rows)]


def tapply(X: Any, INDEX: Any, FUN: Callable[[Any], Any], *, default: Any = math.nan) -> Any:
    """A function of the values of each level of `INDEX`. Several factors give a matrix."""
    found = {key: FUN(part) if len(part) else None for key, part in split(X, INDEX).items()}
    if not all(item is None or (is_atomic(item) and length(item) == 1) for item in found.values()):
        return found
    values = concatenate([vector(default if item is None else item) for item in found.values()])
    levels = [list(levels_of(factor.dtype)) for factor in _factors(INDEX)]
    return arrayed(values.to_numpy().reshape([len(own) for own in levels], order="F"), levels)


def by(data: Any, INDICES: Any, FUN: Callable[[Any], Any]) -> Any:
    """A function of the rows of each level of `INDICES`."""
    return tapply(data, INDICES, FUN)


def Reduce(
    f: Callable[[Any, Any], Any],
    x: Any,
    init: Any = None,
    right: bool = False,
    accumulate: bool = False,
) -> Any:
    """Combine the elements, from the left or the `right`. `accumulate` gives every step."""
    items = [*([] if init is None else [init]), *elements(x)[:: -1 if right else 1]]
    steps = itertools.accumulate(items, (lambda a, b: f(b, a)) if right else f)
    if not accumulate:
        return next(iter(deque(steps, maxlen=1)), None)
    found = list(steps)[:: -1 if right else 1]
    return simplify2array(found) if all(length(step) == 1 for step in found) else found


def Position(f: Callable[[Any], Any], x: Any) -> Any:
    """The position from 1 of the first element that passes a test."""
    return next((at for at, item in enumerate(elements(x), 1) if single(f(item))), math.nan)


def Find(f: Callable[[Any], Any], x: Any) -> Any:
    """The first element that passes a test."""
    return next((item for item in elements(x) if single(f(item))), None)


def do_call(what: Callable[..., Any], args: Any, *, _spelt: bool = True) -> Any:
    """Call a function with a list's items. Their names are `_spelt` as Python's parameters are."""
    names = names_if_any(args)
    pairs = list(zip([""] * length(args) if names is None else names, elements(args), strict=True))
    named = {name.replace(".", "_") if _spelt else name: item for name, item in pairs if name}
    if len(named) < sum(bool(name) for name, _ in pairs):
        raise ArgumentError("`args` has two items with one name. Use unname().")
    return what(*(item for name, item in pairs if not name), **named)


def modifyList(x: Any, val: Any) -> Any:
    """A named list with the items of another. None removes one."""
    changed = dict(x or {})
    for name, item in dict(val or {}).items():
        is_nested = type(item) is dict and type(changed.get(name)) is dict
        changed[name] = modifyList(changed[name], item) if is_nested else item
    return {name: item for name, item in changed.items() if item is not None or name not in val}
