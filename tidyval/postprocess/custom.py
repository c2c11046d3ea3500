"""The user's own expressions on predictions."""

from collections.abc import Mapping

import polars as pl

from tidyval.core.errors import ArgumentError, listing
from tidyval.core.frames import columns_of, frame_of
from tidyval.rlang.expressions import learn_expression


def mutated(
    frame: pl.DataFrame, commands: Mapping[str, pl.Expr | str], *, may_add: bool
) -> pl.DataFrame:
    columns = columns_of(frame)
    if not may_add and (new := [name for name in commands if name not in columns]):
        raise ArgumentError(
            f"In a workflow, adjust_predictions_custom() can change {listing(columns)}, but cannot "
            f"add {listing(new)}."
        )
    for name, source in commands.items():
        columns[name] = learn_expression(source, columns, frame.height)[1].alias(name)
    return frame_of(list(columns.values()))
