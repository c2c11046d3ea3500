"""Applying a function to each element, as base R and purrr do. Names carry over."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_whole
from tidyval.core.factors import as_factor, codes, levels_of
from tidyval.rbase.frames import bind_cols, bind_rows
from tidyval.rbase.values import Named, elements, is_scalar, labelled, recycled, single, vector
from tidyval.rbase.vectors import c, length, names_if_any, take

__all__ = [
    "apply", "imap", "imap_dfr", "lapply", "map", "map2", "map2_dbl", "map2_dfr", "map_chr",
    "map_dbl", "map_df", "map_dfc", "map_dfr", "map_int", "map_lgl",
    "named_by_itself", "replicate", "sapply", "split",
    "tapply", "walk",
]  # fmt: skip


def _named_as(x: Any, results: list[Any]) -> Any:
    labels = names_if_any(x)
    return results if labels is None else dict(zip(labels, results, strict=True))


def _atomic(results: Any) -> Any:
    values = [
        item if is_scalar(item) else single(item) if length(item) != 1 else elements(item)[0]
        for item in elements(results)
    ]
    return Named(zip(results, values, strict=True)) if isinstance(results, dict) else vector(values)


def map(x: Any, f: Callable[[Any], Any]) -> Any:
    """A list of the function's results."""
    return _named_as(x, [f(item) for item in elements(x)])


def map2(x: Any, y: Any, f: Callable[[Any, Any], Any]) -> Any:
    """`map` over two vectors side by side."""
    first, second = elements(x), elements(y)
    pairs = zip(first, second * len(first) if len(second) == 1 else second, strict=True)
    return _named_as(x, [f(*pair) for pair in pairs])


def imap(x: Any, f: Callable[[Any, Any], Any]) -> Any:
    """`map` over the elements and their names, or their positions from 1."""
    labels = names_if_any(x)
    return map2(x, range(1, length(x) + 1) if labels is None else labels, f)


def walk(x: Any, f: Callable[[Any], Any]) -> None:
    """Call a function on each element, for its effect."""
    map(x, f)


def map_dbl(x: Any, f: Callable[[Any], Any]) -> Any:
    """`map` as a vector."""
    return _atomic(map(x, f))


map_int = map_chr = map_lgl = map_dbl


def map2_dbl(x: Any, y: Any, f: Callable[[Any, Any], Any]) -> Any:
    """`map2` as a vector."""
    return _atomic(map2(x, y, f))


def map_dfr(x: Any, f: Callable[[Any], Any], *, id: str | None = None) -> pl.DataFrame:
    """`map` as one frame, end to end."""
    return bind_rows(map(x, f), id=id)


map_df = map_dfr


def map_dfc(x: Any, f: Callable[[Any], Any]) -> pl.DataFrame:
    """`map` as one frame, side by side."""
    return bind_cols(map(x, f))


def map2_dfr(
    x: Any, y: Any, f: Callable[[Any, Any], Any], *, id: str | None = None
) -> pl.DataFrame:
    """`map2` as one frame, end to end."""
    return bind_rows(map2(x, y, f), id=id)


def imap_dfr(x: Any, f: Callable[[Any, Any], Any], *, id: str | None = None) -> pl.DataFrame:
    """`imap` as one frame, end to end."""
    return bind_rows(imap(x, f), id=id)


def lapply(X: Any, FUN: Callable[[Any], Any]) -> Any:
    """A list of the function's results."""
    return map(X, FUN)


def _simplified(results: Any) -> Any:
    items = elements(results)
    atomic = all(is_scalar(item) or isinstance(item, pl.Series | Named) for item in items)
    sizes = {length(item) for item in items} if atomic else set()
    if sizes == {1}:
        return _atomic(results) if isinstance(results, dict) else c(*(vector(i) for i in items))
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
