"""Numbers and tables, laid out as R prints them."""

import math
import sys
from collections.abc import Sequence

import polars as pl

from tidyval.core.factors import as_labels


def format_numbers(values: Sequence[float], digits: int = 7) -> list[str]:
    """R's `format`: one notation and width, with up to `digits` significant digits for each."""
    parts = [f"{value:.{digits - 1}e}".split("e") for value in values if math.isfinite(value)]
    needed = [(len(front.strip("-0").replace(".", "")) or 1, int(power)) for front, power in parts]
    decimals = max([0, *(count - power - 1 for count, power in needed)])
    significant = max([1, *(count for count, _ in needed)])
    notations = [
        [f"{value + 0.0:{style}}" if math.isfinite(value) else _special(value) for value in values]
        for style in (f".{decimals}f", f".{significant - 1}e")
    ]
    texts = min(notations, key=lambda texts: max(map(len, texts), default=0))
    width = max(map(len, texts), default=0)
    return [text.rjust(width) for text in texts]


def _special(value: float) -> str:
    return "NA" if math.isnan(value) else "Inf" if value > 0 else "-Inf"


def format_column(column: pl.Series, digits: int = 7) -> list[str]:
    if column.dtype.is_numeric():
        return format_numbers(column.cast(pl.Float64).fill_null(math.nan).to_list(), digits)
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


def table_lines(columns: Sequence[Sequence[str]], *, left: int = 1, gap: int = 1) -> list[str]:
    """Columns side by side: the first `left` flush left, and the others flush right."""
    padded = []
    for at, column in enumerate(columns):
        width = max(map(len, column))
        padded.append([text.ljust(width) if at < left else text.rjust(width) for text in column])
    return [(" " * gap).join(row).rstrip() for row in zip(*padded, strict=True)]


def frame_lines(frame: pl.DataFrame, digits: int = 7) -> list[str]:
    """A frame whose first column holds what R has as row names."""
    labels, *columns = frame.get_columns()
    body = ([column.name, *format_column(column, digits)] for column in columns)
    return table_lines([["", *labels], *body])
