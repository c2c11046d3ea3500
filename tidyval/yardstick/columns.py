"""From users' columns and vectors to `Cases`."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats, Ints
from tidyval.core.collation import sort_strings
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, DataError, listing, warn
from tidyval.core.factors import (
    as_classes,
    codes,
    is_nominal,
    is_ordered,
    levels_of,
    other_spellings,
)
from tidyval.core.frames import check_not_numbers_as_text, get_column, to_floats
from tidyval.core.intake import Data, Vector, as_column, as_frame, is_frame
from tidyval.core.weights import to_weights
from tidyval.verbs.selectors import Selectable, Selection, resolve
from tidyval.yardstick.cases import BOUND_BY_NAME, Cases, event_code
from tidyval.yardstick.metric import Kind

By: TypeAlias = Selection | None
Probabilities: TypeAlias = "Vector | Data"
DataOrCounts: TypeAlias = Any
"""A frame, or a table of counts: a `ConfMat`, a square array or a list of rows."""


def select(frame: pl.DataFrame, selection: Selection) -> list[pl.Series]:
    return [frame.get_column(name) for name in resolve(selection, Selectable(frame))]


def weights_column(frame: pl.DataFrame, name: str | None) -> pl.Series | None:
    return None if name is None else get_column(frame, name, "case_weights")


def probability_columns(estimate: Any) -> list[pl.Series]:
    """A vector, a matrix or a frame of probabilities as columns, keeping any names."""
    if is_frame(estimate):
        return as_frame(estimate, "estimate").get_columns()
    if isinstance(estimate, np.ndarray) and estimate.ndim == 2:
        return [as_column(column, f"estimate[:, {i}]") for i, column in enumerate(estimate.T)]
    name = getattr(estimate, "name", None)
    return [as_column(estimate, name if isinstance(name, str) and name else "estimate")]


def read_cases(
    kind: Kind,
    truth: pl.Series,
    estimates: Sequence[pl.Series],
    weights: pl.Series | None,
    event_level: object = None,
) -> Cases:
    """One candidate's predictions of one kind, checked against the truth."""
    event = event_code(event_level, usual=int(truth.dtype == pl.Boolean))
    if truth.is_empty():
        raise DataError("There are no rows to score. Check the filter that produced the data.")
    for column in (*estimates, *([] if weights is None else [weights])):
        if len(column) != len(truth):
            raise DataError(
                f"`truth` has {len(truth):,} values but {column.name!r} has {len(column):,}. "
                "Give one for each row."
            )
    shares = None if weights is None else to_weights(weights)[None]
    if kind == "numeric":
        return Cases(to_floats(truth)[None], to_floats(estimates[0])[None], shares)
    if kind == "class":
        observed, predicted, levels = _classes(truth, estimates[0])
        return Cases(observed[None], predicted[None], shares, check_levels(levels), event)
    observed, levels = _factor(truth)
    values, level = _probabilities(estimates, check_levels(levels), event)
    return Cases(
        observed[None], values[None], shares, levels, event, level, {}, is_ordered(truth.dtype)
    )


def counted_cases(counts: Any, event_level: object = None, *others: object) -> Cases:
    """A table of counts, with predictions down and the truth across, as weighted rows.

    `others` are the arguments that would name a frame's columns.
    """
    if is_frame(counts) or any(each is not None for each in others):
        raise ArgumentError(
            "Give a frame with both `truth` and `estimate`, or a square table of counts alone."
        )
    table = square_counts(getattr(counts, "table", counts))
    letters = tuple(chr(65 + at % 26) + str(at // 26 or "") for at in range(len(table)))
    event = event_code(event_level, getattr(counts, "event", 0))
    predicted, actual = table.nonzero()
    weights, levels = table[predicted, actual], getattr(counts, "levels", letters)
    return Cases(actual[None], predicted[None], weights[None], tuple(levels), event)


def square_counts(counts: Any) -> Floats:
    problem = "A table of counts must be square, with at least two rows of numbers from zero up."
    try:
        table = np.array(counts, np.float64)
    except (TypeError, ValueError):
        raise DataError(problem) from None
    if table.ndim != 2 or not 2 <= len(table) == len(table.T):
        raise DataError(problem)
    if not 0 <= table.min() <= table.max() < np.inf:
        raise DataError(problem)
    return table


def check_levels(levels: tuple[str, ...]) -> tuple[str, ...]:
    if len(levels) < 2:
        raise DataError(
            f"`truth` needs at least two levels, but has {listing(levels)}. "
            "Name all the classes with tv.factor(..., levels=[...])."
        )
    return levels


def _factor(column: pl.Series) -> tuple[Ints, tuple[str, ...]]:
    dtype = column.dtype
    if isinstance(dtype, pl.Enum):
        return codes(column), levels_of(dtype)
    if not (is_nominal(dtype) or dtype == pl.Boolean):
        raise DataError(
            f"Column {column.name!r} must hold classes, but has type {dtype}. "
            "Pass a column of classes, or convert this one with tv.factor()."
        )
    check_not_numbers_as_text(column)
    return _factor(as_classes(column))


def _classes(truth: pl.Series, estimate: pl.Series) -> tuple[Ints, Ints, tuple[str, ...]]:
    """Codes into one set of levels. Plain strings may lack some of the other column's classes."""
    (observed, levels), (predicted, others) = _factor(truth), _factor(estimate)
    if levels != others and (spellings := other_spellings(levels)):
        others = tuple(spellings.get(label, label) for label in others)
    if levels == others:
        return observed, predicted, levels
    declared = [isinstance(column.dtype, pl.Enum) for column in (truth, estimate)]
    if not declared[1] and set(others) <= set(levels):
        return observed, _recoded(predicted, others, levels), levels
    if not declared[0] and set(levels) <= set(others):
        return _recoded(observed, levels, others), predicted, others
    if not any(declared) and set(levels) & set(others):
        both = tuple(sort_strings(pl.Series(list({*levels, *others}))))
        return _recoded(observed, levels, both), _recoded(predicted, others, both), both
    raise DataError(
        f"`truth` and `estimate` must have the same levels in the same order, but {truth.name!r} "
        f"has {listing(levels)} and {estimate.name!r} has {listing(others)}. "
        "Set both with tv.factor(..., levels=[...])."
    )


def _recoded(values: Ints, old: Sequence[str], new: Sequence[str]) -> Ints:
    position = {level: code for code, level in enumerate(new)}
    lookup: Ints = np.array([*(position[level] for level in old), -1])
    return lookup[values]


def _probabilities(
    columns: Sequence[pl.Series], levels: tuple[str, ...], event: int
) -> tuple[Floats, int | None]:
    """Probabilities in level order, or those of one level of two with that level if it is named."""
    values = [to_floats(column) for column in columns]
    single = len(columns) == 1 and len(levels) == 2
    if not single and len(columns) != len(levels):
        wanted = "the event's probability" if len(levels) == 2 else "one probability for each"
        raise ArgumentError(
            f"`truth` has {len(levels)} levels ({listing(levels)}), so pass {wanted}, as a column "
            f"such as {'.pred_' + levels[event]!r}. Got {listing(c.name for c in columns)}."
        )
    code_of = {
        prefix + level: code for prefix in ("", ".pred_") for code, level in enumerate(levels)
    }
    named = [code_of.get(column.name) for column in columns]
    if single:
        return values[0], named[0]
    # Columns that are named for no level fill the remaining places in the order given.
    bound = [code for code in named if code is not None]
    if len(set(bound)) < len(bound):
        raise ArgumentError(
            f"Two of {listing(c.name for c in columns)} are named for the same level. "
            "Pass one column for each level."
        )
    free = iter(sorted(set(range(len(levels))) - set(named)))
    places = [next(free) if code is None else code for code in named]
    if places != sorted(places):
        note_correction(BOUND_BY_NAME)
        warn("The probability columns are matched to levels by name. R would go by their order.")
    return np.array([values[column] for column in np.argsort(places)]).T, None
