"""Columns, p-values and frames, laid out as R prints them."""

import math
import sys
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats
from tidyval.core.factors import as_labels
from tidyval.core.frames import frame_of, from_matrix, to_floats
from tidyval.core.names import make_unique
from tidyval.core.printing import format_numbers, table_lines


def format_column(column: pl.Series, digits: int = 7) -> list[str]:
    if column.dtype.is_numeric():
        return format_numbers(to_floats(column).tolist(), digits)
    labels: list[str] = as_labels(column).to_list()
    return (
        [label.rjust(max(map(len, labels))) for label in labels]
        if column.dtype == pl.Boolean
        else labels
    )


def format_p_values(values: Sequence[float], digits: int = 4) -> list[str]:
    """R's `format.pval`, in which large and small values each share a notation."""
    texts: dict[int, str] = {}
    for low, high in ((sys.float_info.epsilon, 1e-4), (1e-4, math.inf)):
        group = {at: value for at, value in enumerate(values) if low <= value < high}
        texts.update(zip(group, format_numbers([*group.values()], digits), strict=True))
    # The bound on the tiniest values shrinks to the width of the others.
    width = max(map(len, texts.values()), default=9)
    tiny = "< 2.2e-16" if width > 7 else "< 2e-16" if width == 7 else "<2e-16"
    return [texts.get(at, "NA" if math.isnan(value) else tiny) for at, value in enumerate(values)]


def frame_lines(frame: pl.DataFrame, digits: int = 7) -> list[str]:
    """A frame whose first column holds what R has as row names."""
    labels, *columns = frame.get_columns()
    body = ([column.name, *format_column(column, digits)] for column in columns)
    return table_lines([["", *map(str, labels)], *body])


def named_lines(values: Mapping[str, float], digits: int = 7, width: int = 80) -> list[str]:
    """A named vector: names above their values, wrapped to the width."""
    texts = format_numbers(list(values.values()), digits)
    size = max(map(len, [*values, *texts]), default=0)
    step = max(width // (size + 1), 1)
    return [
        " ".join(cell.rjust(size) for cell in cells[start : start + step])
        for start in range(0, len(texts), step)
        for cells in (list(values), texts)
    ]


def short(value: float, digits: int = 7) -> str:
    return format_numbers([value], digits)[0]


def labelled(
    title: str, labels: Sequence[str], names: Sequence[str], values: Floats
) -> pl.DataFrame:
    """A matrix as a frame. The first column, called `title`, holds what R has as row names."""
    while title in names:
        title = f".{title}"
    first = pl.Series(title, labels, dtype=pl.String)
    return named_columns(make_unique(names), values).insert_column(0, first)


def numbered_columns(prefix: str, values: Floats) -> pl.DataFrame:
    return named_columns([f"{prefix}{at + 1}" for at in range(values.shape[1])], values)


def named_columns(names: Sequence[str], values: Floats) -> pl.DataFrame:
    return frame_of(from_matrix(names, np.array(values, np.float64, order="F")), height=len(values))
