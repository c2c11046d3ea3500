"""Applying a function to each element, as purrr does. Names carry over."""

from collections.abc import Callable
from typing import Any

import polars as pl

from tidyval.rbase.frames import bind_cols, bind_rows
from tidyval.rbase.values import Named, elements, is_scalar, single, vector
from tidyval.rbase.vectors import length, names_if_any

__all__ = [
    "imap", "imap_dfr", "map", "map2", "map2_dbl", "map2_dfr", "map_chr", "map_dbl", "map_df",
    "map_dfc", "map_dfr", "map_int", "map_lgl", "walk",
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
