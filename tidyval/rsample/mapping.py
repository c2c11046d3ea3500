"""Computing a statistic on every resample."""

from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.intake import as_frame, is_frame
from tidyval.rsample.rset import Rset
from tidyval.verbs.decorator import verb

_RESULTS = "a number, a dict of numbers by term, or a frame"


@verb("tidyval")
def map_splits(x: Rset, fn: Callable[..., Any], **kwargs: Any) -> pl.DataFrame:
    """Call `fn(split, **kwargs)` on each resample, and stack the results beside their `id`.

    This is R's `mutate(results = map(splits, fn))` and `unnest`. `fn` returns a frame, such as a
    model's `tidy()`, or a dict of numbers by term, or one number. The last two become the columns
    `term` and `estimate`, which `int_pctl` and its relatives read.

    >>> folds = tv.vfold_cv(tv.data("mtcars"), v=4)
    >>> folds.map_splits(lambda split: {"rows": split.analysis().height}).row(0, named=True)
    {'id': 'Fold1', 'term': 'rows', 'estimate': 24.0}
    """
    if not callable(fn):
        raise ArgumentError(f"`fn` must be a function of one split, not {type(fn).__name__}.")
    return stacked(x, [fn(split, **kwargs) for split in x.members])


def stacked(resamples: Rset, results: Sequence[Any]) -> pl.DataFrame:
    """One result for each resample, in one frame that starts with the ids."""
    if len(results) != len(resamples):
        raise ArgumentError(f"There are {len(resamples)} resamples, but {len(results)} results.")
    if is_frame(results[0]):
        frames = [as_frame(result, "result") for result in results]
        sizes = [frame.height for frame in frames]
        table = pl.concat(frames, how="diagonal_relaxed", rechunk=True)
    else:
        named = [r if isinstance(r, Mapping) else {"statistic": r} for r in results]
        sizes = [len(result) for result in named]
        terms = [str(term) for result in named for term in result]
        estimates = [_number(value) for result in named for value in result.values()]
        table = pl.DataFrame(
            [terms, estimates], {"term": pl.String, "estimate": pl.Float64}, orient="col"
        )
    ids = resamples.ids
    if taken := sorted(set(ids.columns) & set(table.columns)):
        raise DataError(f"The results have a column {taken[0]!r}, as the resamples do. Rename it.")
    return ids[np.arange(len(sizes)).repeat(sizes)].hstack(table)


def _number(value: object) -> float | None:
    if value is not None and not isinstance(value, Real):
        raise ArgumentError(f"Each result must be {_RESULTS}, not {type(value).__name__}.")
    return None if value is None else float(value)
