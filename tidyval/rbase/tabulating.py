"""Tables of counts, of summaries and of correlations, and long forms of a frame."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.errors import ArgumentError
from tidyval.core.factors import as_factor, factor_dtype, is_nominal
from tidyval.core.frames import pick
from tidyval.rbase.algebra import cor
from tidyval.rbase.columns import column
from tidyval.rbase.frames import as_tibble, expand_dot_grid, side_by_side
from tidyval.rbase.pivots import gather
from tidyval.rbase.summaries import mean
from tidyval.rbase.values import Named, elements, is_matrix, labels_of, vector
from tidyval.rbase.verbs import chosen, group_rows, mutate
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply
from tidyval.rlang.syntax.parser import parse_expression
from tidyval.rlang.syntax.walk import summands
from tidyval.verbs.selectors import Selection

__all__ = ["aggregate", "ave", "correlate", "fashion", "focus", "melt", "shave", "stretch"]


def ave(x: Any, *groups: Any, FUN: Callable[[Any], Any] = mean) -> pl.Series:
    """For each value, a function of the values in its group."""
    keys = {str(at): vector(group) for at, group in enumerate(groups)}
    frame = pl.DataFrame({"x": vector(x), **keys})
    return mutate(frame, _by=list(keys), x=lambda rows: FUN(rows["x"]))["x"]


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
        names = list(getattr(by, "columns", by)) if is_named else [""] * len(by)
        names = [name or f"Group.{at}" for at, name in enumerate(names, 1)]
        keys = pl.DataFrame(dict(zip(names, map(vector, elements(by)), strict=True)))
    # The first key varies fastest, and strings sort as the levels of a factor do.
    order = pl.DataFrame([as_factor(key).alias(key.name) for key in keys])
    groups = [r for r in group_rows(order, keys.columns[::-1]) if None not in keys.row(int(r[0]))]
    found = [each for c in values for each in _figures(c.name, [FUN(c[rows]) for rows in groups])]
    return side_by_side([*keys[[int(rows[0]) for rows in groups]], *found])


def _figures(name: str, results: list[Any]) -> list[pl.Series]:
    """A column, or where R has a matrix in one, those that it prints."""
    sizes = {len(elements(result)) for result in results}
    if len(sizes) != 1 or sizes == {0}:
        return [column(results).alias(name)]
    labels = list(results[0]) if isinstance(results[0], Named) else range(1, min(sizes) + 1)
    columns = (column(list(each)) for each in zip(*map(elements, results), strict=True))
    return [
        c.alias(name if sizes == {1} else f"{name}.{key}")
        for key, c in zip(labels, columns, strict=True)
    ]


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


def shave(x: pl.DataFrame, upper: bool = True) -> pl.DataFrame:
    """A frame of correlations in which the `upper` triangle, or else the lower, is missing."""
    row = pl.int_range(pl.len())
    kept = ((name, row > at if upper else row < at) for at, name in enumerate(x.columns[1:]))
    return x.with_columns(pl.when(is_kept).then(name).alias(name) for name, is_kept in kept)


def fashion(x: pl.DataFrame, decimals: int = 2) -> pl.DataFrame:
    """A frame of correlations as text, with no leading zeros and nothing for what is missing."""

    def written(values: pl.Series) -> pl.Series:
        text = ["" if value is None else f"{value:.{int(decimals)}f}" for value in values]
        return pl.Series(values.name, text).str.replace(r"^(-?)0\.", "${1}.")

    return x.with_columns(written(values) for values in x if values.dtype.is_numeric())
