"""Applying a function to each element, as purrr does. Names carry over."""

import functools
import itertools
from collections.abc import Callable, Mapping
from typing import Any

import polars as pl

from tidyval.core.frames import pick
from tidyval.rbase.conditions import ERRORS
from tidyval.rbase.frames import bind_cols, bind_rows, with_values
from tidyval.rbase.indexing import element, positions
from tidyval.rbase.values import Named, elements, is_scalar, single, vector
from tidyval.rbase.vectors import length, names_if_any, take

__all__ = [
    "accumulate", "compact", "detect", "discard", "every", "flatten", "imap", "imap_chr",
    "imap_dbl", "imap_dfr", "imap_int", "imap_lgl", "is_empty", "iwalk", "keep", "list_cbind",
    "map", "map2", "map2_dbl", "map2_dfc", "map2_dfr", "map_at", "map_chr", "map_dbl", "map_df",
    "map_dfc", "map_dfr", "map_if", "map_int", "map_lgl", "modify", "modify_at", "modify_if",
    "pluck", "pmap", "pmap_dbl", "pmap_dfr", "possibly", "reduce", "safely", "some", "transpose",
    "walk", "walk2",
]  # fmt: skip


def _named_as(x: Any, results: list[Any]) -> Any:
    labels = names_if_any(x)
    return results if labels is None else dict(zip(labels, results, strict=True))


def names_in(x: Any) -> list[str]:
    """The names of the elements, or none."""
    return elements(names_if_any(x))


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
    results = [f(*pair) for pair in rows_of([x, y])]
    return _named_as(x, results) if len(results) == length(x) else results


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
    return list_cbind(map(x, f))


def map2_dfr(
    x: Any, y: Any, f: Callable[[Any, Any], Any], *, id: str | None = None
) -> pl.DataFrame:
    """`map2` as one frame, end to end."""
    return bind_rows(map2(x, y, f), id=id)


def imap_dfr(x: Any, f: Callable[[Any, Any], Any], *, id: str | None = None) -> pl.DataFrame:
    """`imap` as one frame, end to end."""
    return bind_rows(imap(x, f), id=id)


def map2_dfc(x: Any, y: Any, f: Callable[[Any, Any], Any]) -> pl.DataFrame:
    """`map2` as one frame, side by side."""
    return list_cbind(map2(x, y, f))


def imap_dbl(x: Any, f: Callable[[Any, Any], Any]) -> Any:
    """`imap` as a vector."""
    return _atomic(imap(x, f))


imap_int = imap_chr = imap_lgl = imap_dbl


def walk2(x: Any, y: Any, f: Callable[[Any, Any], Any]) -> None:
    """Call a function on each pair, for its effect."""
    map2(x, y, f)


def iwalk(x: Any, f: Callable[[Any, Any], Any]) -> None:
    """Call a function on each element and its name, for its effect."""
    imap(x, f)


def rows_of(parts: list[Any]) -> list[tuple[Any, ...]]:
    """The elements of several vectors, side by side. One of length 1 is recycled."""
    size = next((length(part) for part in parts if length(part) != 1), 1)
    columns = (elements(part) * (size if length(part) == 1 else 1) for part in parts)
    return list(zip(*columns, strict=True))


def pmap(x: Any, f: Callable[..., Any], by_name: bool = True) -> list[Any]:
    """Call a function on each row of a list of vectors: by their names, if they have names."""
    names = [name.lstrip(".").replace(".", "_") for name in names_in(x)] * by_name
    rows = rows_of(elements(x))
    return [f(**dict(zip(names, row, strict=True))) if names else f(*row) for row in rows]


def pmap_dbl(x: Any, f: Callable[..., Any], by_name: bool = True) -> Any:
    """`pmap` as a vector."""
    return _atomic(pmap(x, f, by_name))


def pmap_dfr(x: Any, f: Callable[..., Any], by_name: bool = True) -> pl.DataFrame:
    """`pmap` as one frame."""
    return bind_rows(pmap(x, f, by_name))


def _passing(x: Any, p: Callable[[Any], Any]) -> list[bool]:
    return [bool(single(p(item))) for item in elements(x)]


def _changed(x: Any, wanted: list[bool], f: Callable[[Any], Any]) -> Any:
    pairs = zip(elements(x), wanted, strict=True)
    return _named_as(x, [f(item) if is_wanted else item for item, is_wanted in pairs])


def map_if(x: Any, p: Callable[[Any], Any], f: Callable[[Any], Any]) -> Any:
    """A list in which the elements that pass a test are changed."""
    return _changed(x, _passing(x, p), f)


def map_at(x: Any, at: Any, f: Callable[[Any], Any]) -> Any:
    """A list in which the elements with these names or positions are changed."""
    places = set(positions(at, length(x), names_in(x)))
    return _changed(x, [place in places for place in range(length(x))], f)


def _like(x: Any, results: Any) -> Any:
    if isinstance(x, pl.DataFrame):
        return with_values(x, results)
    return _atomic(results) if isinstance(x, pl.Series | Named) else results


def modify(x: Any, f: Callable[[Any], Any]) -> Any:
    """`map`, as the kind of value that it was given."""
    return _like(x, map(x, f))


def modify_if(x: Any, p: Callable[[Any], Any], f: Callable[[Any], Any]) -> Any:
    """`map_if`, as the kind of value that it was given."""
    return _like(x, map_if(x, p, f))


def modify_at(x: Any, at: Any, f: Callable[[Any], Any]) -> Any:
    """`map_at`, as the kind of value that it was given."""
    return _like(x, map_at(x, at, f))


def _where(x: Any, wanted: list[bool]) -> Any:
    places = [at for at, is_wanted in enumerate(wanted) if is_wanted]
    return pick(x, take(x.columns, places)) if isinstance(x, pl.DataFrame) else take(x, places)


def keep(x: Any, p: Callable[[Any], Any]) -> Any:
    """The elements or columns that pass a test."""
    return _where(x, _passing(x, p))


def discard(x: Any, p: Callable[[Any], Any]) -> Any:
    """The elements or columns that fail a test."""
    return _where(x, [not passes for passes in _passing(x, p)])


def is_empty(x: Any) -> bool:
    """Whether it has no elements."""
    return length(x) == 0


def compact(x: Any) -> Any:
    """The elements that are not empty."""
    return discard(x, is_empty)


def every(x: Any, p: Callable[[Any], Any]) -> bool:
    """Whether all the elements pass a test."""
    return all(_passing(x, p))


def some(x: Any, p: Callable[[Any], Any]) -> bool:
    """Whether any element passes a test."""
    return any(_passing(x, p))


def detect(x: Any, f: Callable[[Any], Any]) -> Any:
    """The first element that passes a test, or None."""
    return next((item for item in elements(x) if single(f(item))), None)


def reduce(x: Any, f: Callable[[Any, Any], Any], *, init: Any = None) -> Any:
    """Combine the elements, from the left, starting with `init` if there is one."""
    return functools.reduce(f, [init] * (init is not None) + elements(x))


def accumulate(x: Any, f: Callable[[Any, Any], Any], *, init: Any = None) -> Any:
    """Every step of `reduce`: as a vector, if each is one value."""
    steps = list(itertools.accumulate(elements(x), f, initial=init))
    return vector(steps) if all(is_scalar(step) for step in steps) else steps


def transpose(x: Any) -> Any:
    """A list of lists, turned inside out. The first one's names say what the others hold."""
    items = elements(x)
    names = names_if_any(items[0]) if items else None
    if names is None:
        return [_named_as(x, list(row)) for row in zip(*[elements(i) for i in items], strict=True)]
    return {name: map(x, lambda item, name=name: pluck(item, name)) for name in names}  # type: ignore[misc]


def pluck(x: Any, /, *path: Any, default: Any = None) -> Any:
    """The element at a path of names and positions, or `default` if there is none."""
    for step in path:
        is_there = step in names_in(x) if isinstance(step, str) else step <= length(x)
        if not is_there:
            return default
        x = element(x, step)
    return default if x is None else x


def flatten(x: Any) -> Any:
    """A list of the elements' own elements, with their names if all have them."""
    items = elements(x)
    values = [value for item in items for value in elements(item)]
    names = [name for item in items for name in names_in(item)]
    return dict(zip(names, values, strict=True)) if 0 < len(values) == len({*names}) else values


def list_cbind(x: Any) -> pl.DataFrame:
    """A list of frames or of named vectors, side by side."""
    are_vectors = isinstance(x, Mapping) and not any(
        isinstance(i, pl.DataFrame) for i in x.values()
    )
    return bind_cols(**x) if are_vectors else bind_cols(elements(x))


def possibly(f: Callable[..., Any], otherwise: Any = None) -> Callable[..., Any]:
    """The function, giving `otherwise` where it would stop."""
    guarded = safely(f, otherwise)
    return lambda *args, **kwargs: guarded(*args, **kwargs)["result"]


def safely(f: Callable[..., Any], otherwise: Any = None) -> Callable[..., Any]:
    """The function, giving its `result` and its `error`, one of which is None."""

    def guarded(*args: Any, **kwargs: Any) -> dict[str, Any]:
        try:
            return {"result": f(*args, **kwargs), "error": None}
        except ERRORS as error:
            return {"result": otherwise, "error": error}

    return guarded
