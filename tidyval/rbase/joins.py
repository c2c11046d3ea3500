"""dplyr's joins, with its order of rows."""

from collections.abc import Callable, Mapping
from typing import Any

import polars as pl

from tidyval.core.arguments import check_choice
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.frames import pick
from tidyval.rbase.frames import bind_rows
from tidyval.rbase.values import vector

__all__ = [
    "anti_join", "cross_join", "full_join", "inner_join", "left_join", "right_join", "semi_join",
]  # fmt: skip

_ROW = "\0row"
_RELATIONSHIPS = ("many-to-many", "many-to-one", "one-to-many", "one-to-one")


def _check_relationship(x: pl.DataFrame, y: pl.DataFrame, relationship: str) -> None:
    left, _, right = check_choice(relationship, "relationship", _RELATIONSHIPS).split("-")
    for side, own, other in ((left, x, y), (right, y, x)):
        matched = own.join(other, own.columns, "semi", nulls_equal=True)
        if side == "one" and matched.is_duplicated().any():
            raise DataError(f"The keys are not {relationship}. Drop the repeated rows first.")


def _joining(how: Any) -> Callable[..., pl.DataFrame]:
    def join(
        x: pl.DataFrame,
        y: pl.DataFrame,
        by: Any = None,
        *,
        suffix: Any = (".x", ".y"),
        multiple: str = "all",
        relationship: str = "many-to-many",
    ) -> pl.DataFrame:
        """Join as dplyr does: rows in the order of `x`, and missing keys match each other."""
        if by is None:
            by = [name for name in x.columns if name in y.columns]
        keys = dict(by) if isinstance(by, Mapping) else {name: name for name in vector(by)}
        if not keys:
            raise ArgumentError("The frames have no column in common. Give `by`.")
        shared = (set(x.columns) & set(y.columns)) - set(keys.values())
        if how not in ("semi", "anti"):
            x = x.rename({name: name + suffix[0] for name in shared - set(keys)})
        y = y.rename({name: name + suffix[1] for name in shared} | {v: k for k, v in keys.items()})
        both = bind_rows(pick(x, keys), pick(y, keys))
        x, y = x.with_columns(both[: x.height]), y.with_columns(both[x.height :])
        choices = ("all", "first", "last") if how in ("left", "inner") else ("all",)
        if check_choice(multiple, "multiple", choices) != "all":
            y = y.unique(
                list(keys), keep="first" if multiple == "first" else "last", maintain_order=True
            )
        if relationship != "many-to-many":
            _check_relationship(pick(x, keys), pick(y, keys), relationship)
        right = how == "right"
        joined = x.join(
            y.with_row_index(_ROW) if right else y,
            list(keys),
            "full" if right else how,
            nulls_equal=True,
            coalesce=True,
            maintain_order="left_right",
        )
        return joined.drop_nulls(_ROW).drop(_ROW) if right else joined

    return join


left_join, right_join, inner_join = _joining("left"), _joining("right"), _joining("inner")
full_join, semi_join, anti_join = _joining("full"), _joining("semi"), _joining("anti")


def cross_join(x: pl.DataFrame, y: pl.DataFrame) -> pl.DataFrame:
    """Each row of `x` beside each row of `y`."""
    shared = set(x.columns) & set(y.columns)
    x, y = (side.rename({n: n + end for n in shared}) for side, end in ((x, ".x"), (y, ".y")))
    return x.join(y, how="cross", maintain_order="left_right")
