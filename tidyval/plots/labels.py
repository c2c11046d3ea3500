"""Labels and axes that several families of plots share."""

import math
from collections.abc import Iterable
from itertools import count
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.factors import as_labels, codes, from_codes
from tidyval.yardstick.groups import split_rows

_WIDE_RANGE = 200


def literal(text: str) -> str:
    """matplotlib would typeset what lies between two dollar signs as a formula."""
    return text.replace("$", r"\$")


def in_order_of_appearance(labels: pl.Series) -> pl.Series:
    text = as_labels(labels).fill_null("NA")
    names = text.unique(maintain_order=True)
    return from_codes("", codes(text.cast(pl.Enum(names))), list(map(literal, names)))


def group_labels(keys: pl.DataFrame) -> pl.Series:
    distinct, groups = split_rows(keys.get_columns())
    texts = zip(*(as_labels(column.alias("")).fill_null("NA") for column in distinct), strict=True)
    labels = in_order_of_appearance(pl.Series([", ".join(text) for text in texts]))
    group_of_row = np.empty(keys.height, dtype=np.int64)
    for group, rows in enumerate(groups):
        group_of_row[rows] = group
    return labels.gather(group_of_row)


def whole_breaks(limits: tuple[float, float], most: int = 8) -> list[int]:
    """Axis breaks for a count."""
    step = next(
        s * 10**p for p in count() for s in (1, 2, 5) if limits[1] - limits[0] < most * s * 10**p
    )
    return list(range(math.ceil(limits[0] / step) * step, math.floor(limits[1]) + 1, step))


def plain_numbers(breaks: Iterable[Any]) -> list[str]:
    """Labels for a logarithmic axis, each as short as its own value allows."""
    return [f"{value:.0f}" if 100 <= value < 1e6 else f"{value:.3g}" for value in breaks]


def number_axis(values: pl.Series, log_base: float | None = None) -> list[Any]:
    """The x scale, if any, for these values: logarithmic, or with ticks at whole numbers only."""
    import plotnine as p9

    if log_base:
        trans = "log2" if log_base == 2 else "log10"
        return [p9.scale_x_continuous(trans=trans, labels=plain_numbers)]
    return [p9.scale_x_continuous(breaks=whole_breaks)] if is_whole(values) else []


def wide_base(values: pl.Series) -> int | None:
    """10 if the values span so wide a range that they need a logarithmic axis."""
    numbers = values.drop_nulls().to_numpy()
    is_wide = values.dtype.is_numeric() and 0 < numbers.min() * _WIDE_RANGE < numbers.max()
    return 10 if is_wide else None


def is_whole(values: pl.Series) -> bool:
    if values.dtype.is_float():
        return bool((values == values.round()).all()) and values.n_unique() > 2
    return values.dtype.is_integer()


def unit_square(x: str, y: str) -> list[Any]:
    import plotnine as p9

    # Short labels keep the ends of neighbouring panels apart.
    labels = ["0", "0.25", "0.5", "0.75", "1"]
    breaks = [float(label) for label in labels]
    return [
        p9.scale_x_continuous(name=x, breaks=breaks, labels=labels),
        p9.scale_y_continuous(name=y, breaks=breaks, labels=labels),
        p9.coord_equal(xlim=(0, 1), ylim=(0, 1)),
    ]
