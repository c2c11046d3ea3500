"""Splitting a column of text into several columns or rows, and joining columns into one."""

from typing import Any

import polars as pl

from tidyval.core.arguments import check_choice
from tidyval.core.errors import DataError
from tidyval.rbase.columns import strings
from tidyval.rbase.frames import side_by_side
from tidyval.rbase.stringr import fixed, split_at
from tidyval.rbase.values import vector
from tidyval.rbase.verbs import chosen, relocate
from tidyval.verbs.selectors import Selection

__all__ = [
    "extract", "separate", "separate_longer_delim", "separate_rows", "separate_wider_delim",
    "unite",
]  # fmt: skip


def _converted(text: pl.Series) -> pl.Series:
    """Numbers or booleans, if all the strings spell them."""
    text = text.replace("NA", None)
    flags = text.replace_strict({"TRUE": True, "FALSE": False, "T": True, "F": False}, default=None)
    tried = (flags, *(text.cast(kind, strict=False) for kind in (pl.Int64, pl.Float64)))
    return next((each for each in tried if each.null_count() == text.null_count()), text)


def _in_place(
    data: pl.DataFrame, name: str, into: Any, pieces: pl.Series, remove: bool, convert: bool
) -> pl.DataFrame:
    titles = ((at, title) for at, title in enumerate(vector(into)) if title is not None)
    new = [pieces.list.get(at, null_on_oob=True).alias(title) for at, title in titles]
    taken = {piece.name for piece in new} | ({name} if remove else set())
    place, columns = data.columns.index(name) + 1, data.get_columns()
    left, right = (
        [c for c in part if c.name not in taken] for part in (columns[:place], columns[place:])
    )
    return side_by_side([*left, *(map(_converted, new) if convert else new), *right])


def separate(
    data: pl.DataFrame,
    col: Selection,
    into: Any,
    sep: str | int = "[^[:alnum:]]+",
    remove: bool = True,
    convert: bool = False,
    extra: str = "warn",
    fill: str = "warn",
) -> pl.DataFrame:
    """Split a column at a pattern or a position. Extra pieces are dropped or merged."""
    (name,), count = chosen(data, col), len(vector(into))
    is_merged = check_choice(extra, "extra", ("warn", "drop", "merge")) == "merge"
    text = strings(data[name])
    if isinstance(sep, str):
        pieces = split_at(text, sep, count if is_merged else None)
    else:
        halves = text.str.head(int(sep)), text.str.tail(-int(sep))
        pieces = pl.select(pl.concat_list(halves)).to_series()
    if check_choice(fill, "fill", ("warn", "right", "left")) == "left":
        padded = [[None] * (count - len(row or ())) + (row or []) for row in pieces.to_list()]
        pieces = pl.Series(padded, dtype=pl.List(pl.String))
    return _in_place(data, name, into, pieces, remove, convert)


def separate_wider_delim(
    data: pl.DataFrame,
    cols: Selection,
    delim: str,
    *,
    names: Any,
    too_few: str = "error",
    too_many: str = "error",
) -> pl.DataFrame:
    """Split a column at a string. `too_few` and `too_many` say what odd rows become."""
    sides = {"error": "right", "align_start": "right", "align_end": "left"}
    fill = sides[check_choice(too_few, "too_few", tuple(sides))]
    check_choice(too_many, "too_many", ("error", "drop", "merge"))
    (name,) = chosen(data, cols)
    spare = split_at(strings(data[name]), fixed(delim)).list.len().cast(pl.Int64) - len(
        vector(names)
    )
    if (too_few == "error" and (spare < 0).any()) or (too_many == "error" and (spare > 0).any()):
        raise DataError(
            f"Not every {name!r} has a piece for each name. Give `too_few` or `too_many`."
        )
    extra = "merge" if too_many == "merge" else "drop"
    return separate(data, name, names, fixed(delim), extra=extra, fill=fill)


def extract(
    data: pl.DataFrame,
    col: Selection,
    into: Any,
    regex: str = "([[:alnum:]]+)",
    remove: bool = True,
    convert: bool = False,
) -> pl.DataFrame:
    """A column for each group of a pattern."""
    (name,) = chosen(data, col)
    groups = strings(data[name]).str.extract_groups(regex).struct.unnest()
    return _in_place(
        data, name, into, groups.select(pl.concat_list("*")).to_series(), remove, convert
    )


def separate_rows(
    data: pl.DataFrame, /, *columns: Selection, sep: str = "[^[:alnum:].]+", convert: bool = False
) -> pl.DataFrame:
    """A row for each piece of these columns' strings."""
    names = chosen(data, columns)
    long = data.with_columns(split_at(strings(data[n]), sep).alias(n) for n in names).explode(names)
    return long.with_columns(_converted(long[name]) for name in names) if convert else long


def separate_longer_delim(data: pl.DataFrame, cols: Selection, delim: str) -> pl.DataFrame:
    """A row for each piece between the places of a string."""
    return separate_rows(data, cols, sep=fixed(delim))


def unite(
    data: pl.DataFrame,
    col: str,
    *columns: Selection,
    sep: str = "_",
    remove: bool = True,
    na_rm: bool = False,
) -> pl.DataFrame:
    """Paste columns into one, which takes the place of the first."""
    names = chosen(data, columns) if columns else data.columns
    parts = [strings(data[n]) if na_rm else strings(data[n]).fill_null("NA") for n in names]
    united = data.with_columns(pl.concat_str(parts, separator=sep, ignore_nulls=True).alias(col))
    if col not in data.columns:
        united = relocate(united, col, before=min(names, key=data.columns.index))
    return united.drop(set(names) - {col}) if remove else united
