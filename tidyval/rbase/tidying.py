"""More of tibble, tidyr, dplyr, purrr and forcats."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import polars as pl

from tidyval.core.arguments import check_choice
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import as_labels, factor_dtype, levels_of
from tidyval.core.frames import pick
from tidyval.rbase.counting import table
from tidyval.rbase.factors import as_dot_factor, fct_collapse, fct_relevel
from tidyval.rbase.frames import as_tibble, bind_rows, side_by_side, with_values
from tidyval.rbase.functionals import map_dbl
from tidyval.rbase.reshaping import pivot_wider
from tidyval.rbase.values import elements, single, strings, vector
from tidyval.rbase.vectors import length, setNames, take
from tidyval.rbase.verbs import chosen, group_rows, n, relocate
from tidyval.verbs.selectors import Selection

__all__ = [
    "add_column", "add_count", "deframe", "discard", "fct_lump", "fct_lump_n",
    "fct_na_value_to_level", "fct_other", "fill", "group_split", "keep", "pmap", "pmap_dbl",
    "pmap_dfr", "reduce", "rowid_to_column", "separate", "spread", "unite", "walk2",
]  # fmt: skip


def add_column(data: pl.DataFrame, /, *frames: Any, **columns: Any) -> pl.DataFrame:
    """The frame with new columns, and those of other frames, at its right."""
    columns = {c.name: c for frame in frames for c in as_tibble(frame)} | columns
    if taken := [name for name in columns if name in data.columns]:
        raise ArgumentError(f"The frame has a column {taken[0]!r} already. Use mutate().")
    return with_values(data, columns)


def rowid_to_column(data: pl.DataFrame, var: str = "rowid") -> pl.DataFrame:
    """The frame with the rows' numbers, from 1, as its first column."""
    return data.with_row_index(var, offset=1).cast({var: pl.Int64})


def add_count(
    x: pl.DataFrame, /, *columns: Selection, name: str = "n", _by: Sequence[str] = ()
) -> pl.DataFrame:
    """The frame with the size of each row's group."""
    keys = list(dict.fromkeys([*_by, *chosen(x, columns)]))
    return x.with_columns((n().over(keys) if keys else n()).alias(name))


def deframe(x: pl.DataFrame) -> Any:
    """The second column, named by the first."""
    return x.to_series() if x.width == 1 else setNames(x.to_series(1), x.to_series(0))


def group_split(
    tbl: pl.DataFrame, /, *columns: Selection, _by: Sequence[str] = ()
) -> list[pl.DataFrame]:
    """A frame for each group, in dplyr's order."""
    return [tbl[rows] for rows in group_rows(tbl, _by or chosen(tbl, columns))]


def fill(data: pl.DataFrame, /, *columns: Selection, _by: Sequence[str] = ()) -> pl.DataFrame:
    """Replace each missing value by the last one above it that is not."""
    filled = pl.col(chosen(data, columns)).forward_fill()
    return data.with_columns(filled.over(_by) if _by else filled)


def spread(data: pl.DataFrame, key: Selection, value: Selection, fill: Any = None) -> pl.DataFrame:
    """`pivot_wider` with sorted rows and columns."""
    ids = data.drop(chosen(data, [key, value])).columns
    rows = data.sort(chosen(data, key), nulls_last=True, maintain_order=True)
    wide = pivot_wider(rows, names_from=key, values_from=value, values_fill=fill)
    return wide.sort(ids, nulls_last=True) if ids else wide


def separate(
    data: pl.DataFrame,
    col: Selection,
    into: Any,
    sep: str | int = "[^[:alnum:]]+",
    *,
    remove: bool = True,
    extra: str = "warn",
    fill: str = "warn",
) -> pl.DataFrame:
    """Split a column at a pattern. Extra pieces are dropped or merged; lacking ones are missing."""
    (name,), cut = chosen(data, col), "\x1f"
    check_choice(fill, "fill", ("warn", "right"))
    is_merged = check_choice(extra, "extra", ("warn", "drop", "merge")) == "merge"
    text = strings(data[name])
    for _ in range(length(into) - is_merged):
        text = (
            text.str.replace(sep, cut)
            if isinstance(sep, str)
            else text.str.replace(f"^(.{{{int(sep)}}})", f"${{1}}{cut}")
        )
        if not isinstance(sep, str):
            break
    pieces = text.str.split(cut)
    new = [
        pieces.list.get(at, null_on_oob=True).alias(title)
        for at, title in enumerate(vector(into))
        if title is not None
    ]
    place, columns = data.columns.index(name), data.get_columns()
    return side_by_side([*columns[: place + (not remove)], *new, *columns[place + 1 :]])


def unite(
    data: pl.DataFrame, col: str, *columns: Selection, sep: str = "_", remove: bool = True
) -> pl.DataFrame:
    """Paste columns into one, which takes the place of the first."""
    names = chosen(data, columns)
    joined = pl.concat_str([strings(data[name]).fill_null("NA") for name in names], separator=sep)
    if col in data.columns:
        united = data.with_columns(joined.alias(col))
    else:
        first = min(names, key=data.columns.index)
        united = relocate(data.with_columns(joined.alias(col)), col, before=first)
    return united.drop(set(names) - {col}) if remove else united


def _where(x: Any, wanted: list[bool]) -> Any:
    places = [at for at, is_wanted in enumerate(wanted) if is_wanted]
    return pick(x, take(x.columns, places)) if isinstance(x, pl.DataFrame) else take(x, places)


def keep(x: Any, p: Callable[[Any], Any]) -> Any:
    """The elements or columns that pass a test."""
    return _where(x, [single(p(item)) for item in elements(x)])


def discard(x: Any, p: Callable[[Any], Any]) -> Any:
    """The elements or columns that fail a test."""
    return _where(x, [not single(p(item)) for item in elements(x)])


def reduce(x: Any, f: Callable[[Any, Any], Any]) -> Any:
    """Combine the elements, from the left."""
    return functools.reduce(f, elements(x))


def walk2(x: Any, y: Any, f: Callable[[Any, Any], Any]) -> None:
    """Call a function on each pair, for its effect."""
    for pair in _rows([x, y]):
        f(*pair)


def _rows(parts: list[Any]) -> list[tuple[Any, ...]]:
    size = max(length(part) for part in parts)
    columns = (elements(part) * (size if length(part) == 1 else 1) for part in parts)
    return list(zip(*columns, strict=True))


def pmap(x: Any, f: Callable[..., Any]) -> list[Any]:
    """Call a function on each row of a list of vectors: by their names, if they have names."""
    names = x.columns if isinstance(x, pl.DataFrame) else list(x) if isinstance(x, Mapping) else []
    spelt = [name.lstrip(".").replace(".", "_") for name in names]
    rows = _rows(elements(x))
    return [f(**dict(zip(spelt, row, strict=True))) if names else f(*row) for row in rows]


def pmap_dbl(x: Any, f: Callable[..., Any]) -> Any:
    """`pmap` as a vector."""
    return map_dbl(pmap(x, f), lambda item: item)


def pmap_dfr(x: Any, f: Callable[..., Any]) -> pl.DataFrame:
    """`pmap` as one frame."""
    return bind_rows(pmap(x, f))


def fct_other(f: Any, keep: Any, *, other_level: str = "Other") -> pl.Series:
    """Pool all but some levels into a last one."""
    factor = as_dot_factor(f)
    rest = [level for level in levels_of(factor.dtype) if level not in elements(keep)]
    if not rest:
        return factor
    return fct_relevel(fct_collapse(factor, **{other_level: rest}), other_level, after=float("inf"))


def fct_lump_n(f: Any, n: int, *, other_level: str = "Other") -> pl.Series:
    """Keep the `n` commonest levels, and those that tie with them, and pool the rest."""
    counts = table(f)
    ranks = vector(counts).rank("min", descending=n > 0)
    kept = [level for level, rank in zip(counts, ranks, strict=True) if rank <= abs(n)]
    return fct_other(f, kept, other_level=other_level)


fct_lump = fct_lump_n


def fct_na_value_to_level(f: Any, level: str) -> pl.Series:
    """Give missing values a level."""
    factor = as_dot_factor(f)
    levels = list(dict.fromkeys([*levels_of(factor.dtype), level]))
    return as_labels(factor).fill_null(level).cast(factor_dtype(levels))
