"""R's `summary` of vectors and frames."""

from typing import Any, cast

import polars as pl

from tidyval.core.factors import as_classes, as_labels, levels_of
from tidyval.core.printing import format_numbers, table_lines
from tidyval.rbase.binding import as_data_frame_matrix
from tidyval.rbase.values import Named, elements, is_atomic, is_matrix, vector
from tidyval.verbs import generics
from tidyval.verbs.record import Recorded

__all__ = ["summary"]

_QUANTILES = {"Min.": 0, "1st Qu.": 0.25, "Median": 0.5, "3rd Qu.": 0.75, "Max.": 1}
_MOST_LEVELS = 7
_DIGITS = 4


class VectorSummary(Named):
    def __repr__(self) -> str:
        columns = zip(self, _written(self), strict=True)
        return "\n".join(table_lines(list(columns), left=0))


class FrameSummary(dict[str, VectorSummary]):
    def __repr__(self) -> str:
        blocks = []
        for name, figures in self.items():
            labels = [f"{label}:" for label in figures]
            blocks += [name, *(f"  {line}" for line in table_lines([labels, _written(figures)]))]
        return "\n".join(blocks)


def _written(figures: Named) -> list[str]:
    doubles = [value for value in figures.values() if isinstance(value, float)]
    numbers = iter(format_numbers(doubles, _DIGITS))
    return [next(numbers) if isinstance(each, float) else str(each) for each in figures.values()]


def summary(object: Any) -> Any:
    """The quartiles and mean of numbers, the counts of a factor, or those of each column."""
    if isinstance(object, Recorded) and hasattr(type(object), "summary"):
        return generics.summary(cast(Any, object))
    if not (is_atomic(object) or isinstance(object, pl.DataFrame)):
        return object
    if is_matrix(object):
        object = as_data_frame_matrix(object)
    if isinstance(object, pl.DataFrame):
        return FrameSummary((c.name, _of_vector(vector(c), _MOST_LEVELS)) for c in object)
    return _of_vector(vector(object), 100)


def _of_vector(values: pl.Series, most_levels: int) -> VectorSummary:
    known = values.drop_nulls()
    gaps = {"NA's": values.null_count()} if values.has_nulls() else {}
    if isinstance(values.dtype, pl.Enum | pl.Boolean):
        return VectorSummary(_counts(known, most_levels - len(gaps)) | gaps)
    if not (values.dtype.is_numeric() or values.dtype.is_temporal()):
        return VectorSummary(
            Length=len(values), Class="character" if values.dtype == pl.String else "list"
        )
    numbers = known.to_physical().cast(pl.Float64)
    figures = [(name, numbers.quantile(share, "linear")) for name, share in _QUANTILES.items()]
    figures.insert(3, ("Mean", cast(float, numbers.mean())))
    names, found = zip(*figures, strict=True)
    shown = pl.Series(found, dtype=pl.Float64)
    if values.dtype.is_temporal():
        shown = shown.cast(pl.Int64).cast(values.dtype)
    return VectorSummary(zip(names, elements(shown), strict=True), **gaps)


def _counts(known: pl.Series, most: int) -> dict[str, int]:
    factor = as_classes(known)
    found = dict(as_labels(factor).value_counts(name="n").iter_rows())
    counts = {level: found.get(level, 0) for level in levels_of(factor.dtype)}
    if len(counts) <= most:
        return counts
    commonest = sorted(counts, key=lambda level: -counts[level])
    rest = sum(counts[level] for level in commonest[most - 1 :])
    return {level: counts[level] for level in commonest[: most - 1]} | {"(Other)": rest}
