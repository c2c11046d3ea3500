"""Base R's apply family."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_whole
from tidyval.core.factors import as_factor, codes, levels_of
from tidyval.rbase.functionals import map, map2, map_dbl
from tidyval.rbase.values import Named, elements, is_scalar, labelled, recycled, vector
from tidyval.rbase.vectors import c, length, take

__all__ = [
    "Reduce", "apply", "as_list", "lapply", "mapply", "named_by_itself", "replicate", "sapply",
    "split", "tapply",
]  # fmt: skip


def lapply(X: Any, FUN: Callable[[Any], Any]) -> Any:
    """A list of the function's results."""
    return map(X, FUN)


def _simplified(results: Any) -> Any:
    items = elements(results)
    atomic = all(is_scalar(item) or isinstance(item, pl.Series | Named) for item in items)
    sizes = {length(item) for item in items} if atomic else set()
    if sizes == {1}:
        return (
            map_dbl(results, lambda item: item)
            if isinstance(results, dict)
            else c(*(vector(i) for i in items))
        )
    if len(sizes) != 1:
        return results
    rows = list(items[0]) if isinstance(items[0], Named) else []
    columns = list(results) if isinstance(results, dict) else []
    return labelled(np.column_stack([vector(item) for item in items]), rows, columns)


def named_by_itself(x: Any) -> Any:
    """Distinct strings as their own names, as `sapply` takes them. Anything else stays as it is."""
    are_names = isinstance(x, pl.Series) and x.dtype == pl.String and x.is_unique().all()
    return {name: name for name in x} if are_names else x


def sapply(X: Any, FUN: Callable[[Any], Any]) -> Any:
    """A vector if each result is one value, a matrix if all have one length, or else a list."""
    return _simplified(map(named_by_itself(X), FUN))


def replicate(n: int, expr: Callable[[], Any], simplify: bool = True) -> Any:
    """The results of `n` calls, as a list or simplified as by `sapply`."""
    results = [expr() for _ in range(check_whole(n, "n", 0))]
    return _simplified(results) if simplify else results


def apply(X: Any, MARGIN: int, FUN: Callable[[Any], Any]) -> Any:
    """`sapply` over the rows (1) or the columns (2)."""
    if check_whole(MARGIN, "MARGIN", 1, 2) == 2 and isinstance(X, pl.DataFrame):
        return sapply(X, FUN)
    matrix = np.asarray(X)
    lines = [vector(line) for line in (matrix if MARGIN == 1 else matrix.T)]
    labels = list(getattr(X, "index" if MARGIN == 1 else "columns", ()))
    return sapply(
        dict(zip(labels, lines, strict=True)) if len(set(labels)) == len(lines) else lines, FUN
    )


def split(x: Any, f: Any) -> dict[str, Any]:
    """The rows or values of each level of `f`."""
    groups = recycled(as_factor(vector(f)), len(x))
    numbers = codes(groups)
    values = x if isinstance(x, pl.DataFrame | Mapping | list) else vector(x)
    levels = enumerate(levels_of(groups.dtype))
    return {level: take(values, np.flatnonzero(numbers == i)) for i, level in levels}


def tapply(X: Any, INDEX: Any, FUN: Callable[[Any], Any]) -> Any:
    """`sapply` over the values of each level of `INDEX`."""
    return sapply(split(X, INDEX), FUN)


def as_list(x: Any) -> Any:
    """The elements or columns as a list, with their names."""
    return map(x, lambda item: item)


def Reduce(f: Callable[[Any, Any], Any], x: Any) -> Any:
    """Combine the elements, from the left."""
    return functools.reduce(f, elements(x))


def mapply(FUN: Callable[[Any, Any], Any], x: Any, y: Any) -> Any:
    """`sapply` over two vectors side by side."""
    return _simplified(map2(x, y, FUN))
