"""janitor's clean names, and its tables of counts."""

import re
import unicodedata
from collections import Counter
from typing import Any

import polars as pl

from tidyval.core.arguments import check_choice
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import as_labels
from tidyval.core.frames import pick
from tidyval.rbase.frames import bind_rows
from tidyval.rbase.maths import round
from tidyval.rbase.pivots import pivot_wider
from tidyval.rbase.reshaping import counted
from tidyval.rbase.tidying import add_count
from tidyval.rbase.values import elements, simplest, vector
from tidyval.rbase.verbs import chosen, relocate
from tidyval.verbs.selectors import Selection

__all__ = [
    "adorn_pct_formatting", "adorn_percentages", "adorn_rounding", "adorn_totals", "clean_names",
    "get_dupes", "make_clean_names", "remove_constant", "remove_empty", "tabyl",
]  # fmt: skip

_WORDS = {"%": "_percent_", "#": "_number_", "'": "", '"': ""}


def _snake_case(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.translate(str.maketrans(_WORDS)))
    text = "".join(c for c in letters if not unicodedata.combining(c))
    text = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", text)
    text = re.sub(r"[\W_]+", "_", text).strip("_").lower()
    return f"x{text}" if not text or text[0].isdigit() else text


def make_clean_names(string: Any) -> Any:
    """The names in snake case, and told apart by numbers."""
    seen: Counter[str] = Counter()
    names = []
    for name in map(_snake_case, elements(string)):
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name}_{seen[name]}")
    return simplest(vector(names))


def clean_names(dat: Any) -> pl.DataFrame:
    """The frame with its columns' names in snake case."""
    if not isinstance(dat, pl.DataFrame):
        raise ArgumentError(f"`dat` must be a frame, not a {type(dat).__name__}.")
    return dat.rename(dict(zip(dat.columns, vector(make_clean_names(dat.columns)), strict=True)))


def remove_empty(dat: pl.DataFrame, which: Any = ("rows", "cols")) -> pl.DataFrame:
    """The frame without the "rows", the "cols" or both in which every value is missing."""
    sides = [check_choice(side, "which", ("rows", "cols")) for side in elements(which)]
    if "rows" in sides:
        dat = dat.filter(pl.any_horizontal(pl.all().is_not_null()))
    return pick(dat, [c.name for c in dat if c.count()]) if "cols" in sides else dat


def remove_constant(dat: pl.DataFrame) -> pl.DataFrame:
    """The frame without the columns that have one value."""
    return pick(dat, [values.name for values in dat if values.n_unique() > 1])


def tabyl(dat: Any, var1: Selection | None = None, var2: Selection | None = None) -> pl.DataFrame:
    """The counts of a vector or of one column, with their shares, or of two as a wide table."""
    if not isinstance(dat, pl.DataFrame):
        dat, var1 = vector(dat).to_frame("value"), "value"
    keys = chosen(dat, [var for var in (var1, var2) if var is not None])
    counts = counted(dat, *keys)
    if var2 is not None:
        labels = as_labels(counts[keys[1]]).fill_null("NA_")
        return pivot_wider(counts.with_columns(labels), names_from=keys[1], values_from="n")
    counts = counts.sort(keys, nulls_last=True)
    known = pl.when(pl.col(keys[0]).is_not_null()).then("n")
    valid = {"valid_percent": known / known.sum()} if counts[keys[0]].has_nulls() else {}
    return counts.with_columns(percent=pl.col("n") / pl.col("n").sum(), **valid)


def _counts(dat: pl.DataFrame) -> pl.Expr:
    """The first column holds the labels."""
    return pl.col([c.name for c in dat[:, 1:] if c.dtype.is_numeric()])


def adorn_totals(dat: pl.DataFrame, where: Any = "row") -> pl.DataFrame:
    """The table with a last "row", a last "col" or "both" of sums."""
    sides = {check_choice(side, "where", ("row", "col", "both")) for side in elements(where)}
    if sides - {"col"}:
        sums = dat.select(pl.lit("Total").alias(dat.columns[0]), _counts(dat).sum())
        dat = bind_rows(dat.with_columns(as_labels(dat.to_series())), sums)
    return dat.with_columns(Total=pl.sum_horizontal(_counts(dat))) if sides - {"row"} else dat


def adorn_percentages(dat: pl.DataFrame, denominator: str = "row") -> pl.DataFrame:
    """The counts as shares of their "row", their "col" or "all"."""
    # Totals are not counted twice.
    inner = _counts(dat.drop("Total", strict=False))
    is_inner = pl.first().cast(pl.String).ne_missing("Total")
    totals = {
        "row": pl.sum_horizontal(inner),
        "col": _counts(dat).filter(is_inner).sum(),
        "all": pl.sum_horizontal(inner).filter(is_inner).sum(),
    }
    total = totals[check_choice(denominator, "denominator", tuple(totals))]
    return dat.with_columns(_counts(dat) / total)


def adorn_rounding(dat: pl.DataFrame, digits: int = 1) -> pl.DataFrame:
    """The table with its numbers rounded."""
    return dat.with_columns(
        round(values, digits).alias(values.name) for values in dat.select(_counts(dat))
    )


def adorn_pct_formatting(dat: pl.DataFrame, digits: int = 1) -> pl.DataFrame:
    """The table with its shares written as percentages. Counts stay as they are."""

    def written(shares: pl.Series) -> pl.Series:
        percents = round(100 * shares, digits)
        return pl.Series(
            shares.name, ["-" if p is None else f"{p:.{int(digits)}f}%" for p in percents]
        )

    return dat.with_columns(written(values) for values in dat[:, 1:] if values.dtype.is_float())


def get_dupes(dat: pl.DataFrame, /, *columns: Selection) -> pl.DataFrame:
    """The rows that share these columns' values with another, from the most repeated."""
    keys = chosen(dat, columns) if columns else dat.columns
    rows = relocate(add_count(dat, *keys, name="dupe_count"), *keys, "dupe_count")
    falling = [True, *[False] * len(keys)]
    repeated = rows.filter(pl.col("dupe_count") > 1)
    return repeated.sort(
        "dupe_count", *keys, descending=falling, nulls_last=True, maintain_order=True
    )
