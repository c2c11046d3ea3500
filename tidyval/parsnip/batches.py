"""Scoring many rows a batch at a time, so that memory does not grow with them."""

from collections.abc import Callable
from functools import partial

import polars as pl

from tidyval.core.arguments import check_flag
from tidyval.core.context import current_context, in_context
from tidyval.core.errors import collect_warnings, warn
from tidyval.core.intake import NewData, Vector
from tidyval.parsnip.encoder import Encoder
from tidyval.parsnip.fitting import matrix_as_frame

Score = Callable[[pl.DataFrame], pl.DataFrame]

_BATCH_CELLS = 2_000_000
_FEWEST_ROWS = 500
_MOST_WARNINGS = 3


def scored(
    score: Score, new_data: NewData | Vector, encoder: Encoder, lazy: bool, by_row: bool = True
) -> pl.DataFrame | pl.LazyFrame:
    """`score` of the rows. Unless it works `by_row`, it is given them all together."""
    width = len(encoder.columns if encoder.design is None else encoder.design.names)
    size = (
        max(_BATCH_CELLS // max(encoder.stored_per_row or width, 1), _FEWEST_ROWS)
        if by_row
        else None
    )
    if not check_flag(lazy, "lazy"):
        return _in_batches(score, size, None, matrix_as_frame(new_data, "new_data"))
    query = (
        new_data
        if isinstance(new_data, pl.LazyFrame)
        else matrix_as_frame(new_data, "new_data").lazy()
    )
    with collect_warnings():
        # This also raises the errors that the columns alone give, here and not inside polars.
        schema = score(pl.DataFrame(schema=query.collect_schema())).schema
    context, warned = current_context()._replace(warnings=None, corrections=None), dict[str, None]()

    def run(rows: pl.DataFrame) -> pl.DataFrame:
        return in_context(partial(_in_batches, score, size, warned, rows), context)

    return query.map_batches(
        run,
        schema=schema,
        streamable=by_row,
        predicate_pushdown=False,
        projection_pushdown=False,
        slice_pushdown=by_row,
    )


def _in_batches(
    score: Score, size: int | None, warned: dict[str, None] | None, rows: pl.DataFrame
) -> pl.DataFrame:
    """`warned` has what earlier parts of the same stream have warned of."""
    if warned is None and (size is None or rows.height <= size):
        return score(rows)
    with collect_warnings() as messages:
        parts = [score(part) for part in rows.iter_slices(size or rows.height or 1)]
        whole = pl.concat(parts) if parts else score(rows)
    warned = {} if warned is None else warned
    for message in messages:
        if message not in warned and len(warned) < _MOST_WARNINGS:
            warned[message] = None
            warn(f"In a batch of the rows: {message}")
    return whole
