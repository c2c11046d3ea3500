"""The scales package's ways to write and to rescale numbers."""

import math
from typing import Any

import numpy as np
import polars as pl

from tidyval.rbase.values import elements, simplest, vector

__all__ = [
    "comma", "dollar", "number", "percent", "rescale",
]  # fmt: skip


def _accuracy(values: pl.Series) -> float:
    """The coarsest rounding that tells neighbouring values apart."""
    gaps = np.diff(np.unique(values.filter(values.is_finite()).to_numpy()))
    if not len(gaps) or gaps.min() < 2**-26:
        return 1
    step = 10.0 ** (math.floor(math.log10(gaps.min())) - 1)
    is_coarse = (np.round(gaps / step) % 10 == 0).all()
    return min(step * 10 if is_coarse else step, 1)


def _written(x: Any, scale: float, accuracy: float | None, mark: str, suffix: str) -> Any:
    values = vector(x).cast(pl.Float64) * scale
    step = accuracy or _accuracy(values)
    form = f",.{max(-math.floor(math.log10(step)), 0)}f"
    rounded = (None if value is None else np.round(value / step) * step + 0.0 for value in values)
    words = [None if v is None else f"{v:{form}}".replace(",", mark) + suffix for v in rounded]
    return simplest(pl.Series(words, dtype=pl.String))


def percent(x: Any, accuracy: float | None = None) -> Any:
    """Shares as percentages, rounded to a multiple of `accuracy`."""
    return _written(x, 100, accuracy, " ", "%")


def comma(x: Any, accuracy: float | None = None) -> Any:
    """Numbers with commas between thousands, rounded to a multiple of `accuracy`."""
    return _written(x, 1, accuracy, ",", "")


def number(x: Any, accuracy: float | None = None, *, big_mark: str = " ", suffix: str = "") -> Any:
    """Numbers rounded to a multiple of `accuracy`."""
    return _written(x, 1, accuracy, big_mark, suffix)


def dollar(x: Any, accuracy: float | None = None) -> Any:
    """Amounts in dollars, with cents if some have any and all are under 100,000."""
    values = vector(x).cast(pl.Float64)
    has_cents = (values != values.round()).any() and (values.abs() < 100_000).all()
    written = vector(comma(values, accuracy or (0.01 if has_cents else 1)))
    return simplest(written.str.replace("^(-?)", "${1}$$"))


def rescale(x: Any, to: Any = (0, 1)) -> pl.Series:
    """The numbers, moved and stretched to run between the ends of `to`."""
    values, (low, high) = vector(x).cast(pl.Float64), elements(to)
    least, most = np.nanmin(values), np.nanmax(values)
    share = (values - least) / (most - least) if most > least else values * 0 + 0.5
    return pl.Series(share * (high - low) + low)
