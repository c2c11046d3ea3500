"""Tables of counts, of summaries and of correlations, and long forms of a frame."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_whole
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import as_factor, as_labels, factor_dtype, is_nominal, levels_of
from tidyval.core.frames import pick
from tidyval.rbase.algebra import cor
from tidyval.rbase.factors import with_levels
from tidyval.rbase.frames import as_tibble, bind_rows, expand_dot_grid, side_by_side
from tidyval.rbase.matrices import colSums, rowSums
from tidyval.rbase.reshaping import gather, pivot_wider, replace_na
from tidyval.rbase.summaries import mean
from tidyval.rbase.values import (
    Named,
    column,
    elements,
    is_matrix,
    labelled,
    labels_of,
    strings,
    vector,
)
from tidyval.rbase.verbs import chosen, count, group_rows, left_join, mutate
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply
from tidyval.rlang.syntax.parser import parse_expression
from tidyval.rlang.syntax.walk import summands
from tidyval.verbs.selectors import Selection

__all__ = [
    "addmargins",
    "aggregate",
    "ave",
    "complete",
    "correlate",
    "fct_count",
    "fct_relabel",
    "focus",
    "group_modify",
    "margin_table",
    "melt",
    "separate_rows",
    "stretch",
    "tabyl",
]  # fmt: skip


def _all_values(values: pl.Series) -> pl.Series:
    """A factor's levels, or the distinct values in order, and then a missing one if there is."""
    if not isinstance(values.dtype, pl.Enum):
        return values.unique().sort(nulls_last=True)
    levels = [*levels_of(values.dtype), *[None] * values.has_nulls()]
    return pl.Series(values.name, levels, dtype=values.dtype)


def complete(data: pl.DataFrame, /, *columns: Selection, fill: Any = None) -> pl.DataFrame:
    """The frame with a row for every combination of these columns' values."""
    keys = chosen(data, columns)
    grid = _all_values(data[keys[0]]).to_frame()
    for key in keys[1:]:
        grid = grid.join(
            _all_values(data[key]).to_frame(), how="cross", maintain_order="left_right"
        )
    full = left_join(grid, data, keys)
    return full if fill is None else replace_na(full, fill)


def _counted(data: pl.DataFrame, *keys: str) -> pl.DataFrame:
    return complete(count(data, *keys), *keys, fill={"n": 0})


def margin_table(x: Any, margin: int) -> Any:
    """The sums of a table's rows (1) or of its columns (2)."""
    return (rowSums, colSums)[check_whole(margin, "margin", 1, 2) - 1](x)


def addmargins(A: Any) -> Any:
    """A table with its sums as a last row and a last column."""
    if isinstance(A, Named):
        return Named({**A, "Sum": vector(A).sum()})
    cells = np.column_stack([A, np.asarray(A).sum(axis=1)])
    return labelled(
        np.vstack([cells, cells.sum(axis=0)]), *([*names, "Sum"] for names in labels_of(A))
    )


def ave(x: Any, *groups: Any, FUN: Callable[[Any], Any] = mean) -> pl.Series:
    """For each value, a function of the values in its group."""
    keys = {str(at): vector(group) for at, group in enumerate(groups)}
    frame = pl.DataFrame({"x": vector(x), **keys})
    return mutate(frame, _by=list(keys), x=lambda rows: FUN(rows["x"]))["x"]


def fct_count(f: Any, sort: bool = False, prop: bool = False) -> pl.DataFrame:
    """The count of each level, and with `prop` its share."""
    counts = _counted(as_factor(vector(f)).to_frame("f"), "f")
    counts = counts.sort("n", descending=True, maintain_order=True) if sort else counts
    return counts.with_columns(p=pl.col("n") / pl.col("n").sum()) if prop else counts


def fct_relabel(f: Any, fun: Callable[[Any], Any]) -> pl.Series:
    """Rename the levels by a function of them."""
    return with_levels(f, fun(vector(levels_of(as_factor(vector(f)).dtype))))


def tabyl(dat: pl.DataFrame, var1: Selection, var2: Selection | None = None) -> pl.DataFrame:
    """janitor's counts: of one column with their shares, or of two as a wide table."""
    keys = chosen(dat, [var1] if var2 is None else [var1, var2])
    counts = _counted(dat, *keys)
    if var2 is not None:
        labels = as_labels(counts[keys[1]]).fill_null("NA_")
        return pivot_wider(counts.with_columns(labels), names_from=keys[1], values_from="n")
    known = pl.when(pl.col(keys[0]).is_not_null()).then("n")
    valid = {"valid_percent": known / known.sum()} if counts[keys[0]].has_nulls() else {}
    return counts.with_columns(percent=pl.col("n") / pl.col("n").sum(), **valid)


def group_modify(
    data: pl.DataFrame, f: Callable[[Any, Any], Any], *, keep: bool = False, _by: Sequence[str] = ()
) -> pl.DataFrame:
    """The frames that a function makes of each group's rows and keys, after those keys.

    With `keep`, the rows that it is given have their keys too.
    """
    parts = []
    for rows in group_rows(data, _by):
        keys = pick(data, _by)[rows[:1]] if _by else pl.DataFrame()
        made = as_tibble(f((data if keep else data.drop(_by))[rows], keys))
        parts.append(side_by_side([*keys.drop(made.columns, strict=False), *made]))
    return bind_rows(parts)


def aggregate(
    x: Any, by: Any = None, FUN: Callable[[Any], Any] | None = None, *, data: Any = None
) -> pl.DataFrame:
    """A summary of each column in each group. `x` is data, or a formula of columns' names."""
    if FUN is None:
        raise ArgumentError("aggregate() needs `FUN`.")
    if isinstance(x, str):
        keys, values = _sides(x, by if data is None else data)
    else:
        values = (
            as_tibble(x) if is_matrix(x) or isinstance(x, pl.DataFrame) else vector(x).to_frame("x")
        )
        is_named = isinstance(by, Mapping | pl.DataFrame)
        names = (
            list(getattr(by, "columns", by))
            if is_named
            else [f"Group.{at + 1}" for at in range(len(by))]
        )
        keys = pl.DataFrame(dict(zip(names, map(vector, elements(by)), strict=True)))
    # The first key varies fastest, and strings sort as the levels of a factor do.
    order = pl.DataFrame([as_factor(key).alias(key.name) for key in keys])
    groups = [r for r in group_rows(order, keys.columns[::-1]) if None not in keys.row(int(r[0]))]
    found = (column([elements(FUN(c[rows]))[0] for rows in groups]).alias(c.name) for c in values)
    return side_by_side([*keys[[int(rows[0]) for rows in groups]], *found])


def _sides(formula: str, data: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The groups and the values that a formula names, in the rows where none is missing."""
    parsed = parse_expression(formula)
    if not isinstance(parsed, Apply) or len(parsed.operands) != 2:
        raise ArgumentError(f"`x` must be a formula such as y ~ group, not {formula!r}.")
    left, right = parsed.operands
    is_bound = isinstance(left, Apply) and left.name == "cbind"
    values = [
        deparse(n).strip("`")
        for n in (left.operands if isinstance(left, Apply) and is_bound else [left])
    ]
    keys = [deparse(node).strip("`") for node in summands(right)]
    values = data.drop(keys).columns if values == ["."] else values
    keys = data.drop(values).columns if keys == ["."] else keys
    rows = pick(data, chosen(data, [*keys, *values])).drop_nulls()
    return pick(rows, keys), pick(rows, values)


def melt(
    data: Any,
    id_vars: Any = None,
    measure_vars: Any = None,
    variable_name: str = "variable",
    *,
    value_name: str = "value",
) -> pl.DataFrame:
    """reshape2's long form: of a frame's measured columns, or of a matrix's cells."""
    if is_matrix(data):
        axes = (
            names or range(1, size + 1)
            for names, size in zip(labels_of(data), data.shape, strict=True)
        )
        cells = expand_dot_grid(**dict(zip(("Var1", "Var2"), axes, strict=True)))
        return cells.with_columns(vector(data).alias(value_name))

    def named(which: Any) -> list[str]:
        return [
            data.columns[int(at) - 1] if not isinstance(at, str) else at for at in elements(which)
        ]

    measured = None if measure_vars is None else named(measure_vars)
    if id_vars is not None:
        ids = named(id_vars)
    else:
        nominal = [c.name for c in data if is_nominal(c.dtype) or c.dtype == pl.Boolean]
        ids = nominal if measured is None else data.drop(measured).columns
    measured = measured or data.drop(ids).columns
    long = gather(pick(data, [*ids, *measured]), variable_name, value_name, measured)
    return long.cast({variable_name: factor_dtype(measured)})


def separate_rows(
    data: pl.DataFrame, col: Selection, *, sep: str = "[^[:alnum:].]+"
) -> pl.DataFrame:
    """A row for each piece of a column's strings."""
    (name,), cut = chosen(data, col), "\x1f"
    pieces = strings(data[name]).str.replace_all(sep, cut).str.split(cut)
    return data.with_columns(pieces.alias(name)).explode(name)


def correlate(
    x: pl.DataFrame,
    *,
    use: str = "pairwise.complete.obs",
    method: str = "pearson",
    diagonal: float = np.nan,
    quiet: bool = False,
) -> pl.DataFrame:
    """corrr's correlations of the numeric columns. Unless `quiet`, it names the others."""
    numbers = x.select(pl.selectors.numeric())
    if not quiet and numbers.width < x.width:
        print("Not numeric, and left out:", ", ".join(x.drop(numbers.columns).columns))
    cells = np.array(cor(numbers, use=use, method=method))
    np.fill_diagonal(cells, diagonal)
    table = pl.DataFrame(cells, numbers.columns, orient="row").fill_nan(None)
    return side_by_side([pl.Series("term", numbers.columns), *table])


def focus(x: pl.DataFrame, /, *columns: Selection) -> pl.DataFrame:
    """Some columns of a frame of correlations, in the rows of the others."""
    names = chosen(x.drop("term"), columns)
    return pick(x, ["term", *names]).filter(~pl.col("term").is_in(names))


def stretch(x: pl.DataFrame) -> pl.DataFrame:
    """A row for each pair of columns in a frame of correlations."""
    terms, size = x.to_series(), x.height
    across = pl.Series(x.columns[1:]).gather(np.arange(x.width - 1).repeat(size))
    return side_by_side([across.alias("x"), terms.alias("y"), vector(x[:, 1:]).alias("r")])
