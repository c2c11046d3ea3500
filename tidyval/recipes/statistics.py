"""Summaries of one training column, with R's frequency-weighted forms."""

import math
from collections.abc import Iterable

import numpy as np
import polars as pl

from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.core.corrections import note_correction
from tidyval.core.errors import DataError
from tidyval.core.factors import codes
from tidyval.core.frames import is_missing, to_floats
from tidyval.core.random.stream import current_stream


def observed(
    column: pl.Series, weights: Floats | None = None, *, na_rm: bool = True, least: int = 1
) -> tuple[Floats, Floats | None]:
    """The values that are present and have weight, with their weights."""
    values = to_floats(column)
    dropped = np.isnan(values)
    if not na_rm and dropped.any():
        raise DataError(
            f"Column {column.name!r} has missing values. Impute them first, or set `na_rm=True`."
        )
    if weights is not None:
        dropped |= weights == 0
    if dropped.any():
        kept = ~dropped
        values, weights = values[kept], None if weights is None else weights[kept]
    if len(values) < least:
        raise DataError(
            f"Column {column.name!r} has {len(values)} usable values in the training data, and "
            f"the step needs {least}. Remove the column first, as step_zv() does."
        )
    return values, weights


def finite(value: float, column: pl.Series) -> float:
    """Return a statistic of the column, unless infinite values spoiled it."""
    if not math.isfinite(value):
        raise DataError(
            f"Column {column.name!r} has infinite values, or values too large to add up. "
            "Remove them, or turn them into missing values, first."
        )
    return value


def mean(values: Floats, weights: Floats | None = None) -> float:
    with np.errstate(all="ignore"):
        # Measuring from the first value makes the mean of a constant exact.
        first = values[0]
        if weights is None:
            return float(first + (values - first).sum() / len(values))
        return float(first + (values - first) @ weights / weights.sum())


def standard_deviation(values: Floats, center: float, weights: Floats | None = None) -> float:
    """The n - 1 form; with weights, that of R's `cov.wt`."""
    from scipy.linalg.blas import dnrm2

    # The BLAS norm neither overflows on huge values nor underflows on tiny ones.
    if weights is None:
        return float(dnrm2(values - center)) / math.sqrt(len(values) - 1)
    shares = weights / weights.sum()
    return float(dnrm2((values - center) * np.sqrt(shares))) / math.sqrt(1 - shares @ shares)


def median(values: Floats, weights: Floats | None = None) -> float:
    """With weights, the first value past half of the total weight, as in recipes."""
    if weights is not None:
        order = np.argsort(values)
        return float(values[order[np.argmax(np.cumsum(weights[order]) > weights.sum() / 2)]])
    half = len(values) // 2
    parted = np.partition(values, half)
    upper = float(parted[half])
    return upper if len(values) % 2 else float(parted[:half].max()) / 2 + upper / 2


def first_mode(counts: Floats | Ints) -> int:
    """The first of the most frequent levels. R draws one, so the stream moves as it does there."""
    modes = np.flatnonzero(counts == counts.max())
    if current_stream().indices(len(modes), 1)[0]:
        note_correction("a tied mode is the first level, not a random one")
    return int(modes[0])


def incomplete_rows(frame: pl.DataFrame, names: Iterable[str]) -> Bools:
    """Whether each row lacks a value in any of the named columns."""
    incomplete = np.zeros(frame.height, dtype=np.bool_)
    for name in names:
        incomplete |= is_missing(frame.get_column(name))
    return incomplete


def level_counts(factor: pl.Series, count: int, weights: Floats | None = None) -> Floats:
    """How many rows, or how much weight, each of a factor's `count` levels has."""
    return np.bincount(codes(factor) + 1, weights, count + 1)[1:].astype(np.float64)
