"""Predictions between a frame's columns and arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats, Outcome, Predictions
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.factors import codes, factor_dtype, from_codes, is_nominal, with_levels
from tidyval.core.frames import from_floats, get_column, to_floats
from tidyval.postprocess.calibrator import check_probabilities


class Layout(NamedTuple):
    """Where a frame holds predictions: the number or class, and each level's probability.

    Of two levels, one may have None for a column, as the other's implies it.
    """

    estimate: str | None
    probabilities: tuple[str | None, ...] = ()
    levels: tuple[str, ...] | None = None
    ordered: bool = False
    event: int = 0

    def chances(self, frame: pl.DataFrame) -> Floats:
        """A column of probabilities for each level."""
        given = {
            at: check_probabilities(to_floats(get_column(frame, name, "probabilities")))
            for at, name in enumerate(self.probabilities)
            if name is not None
        }
        places = range(len(self.probabilities))
        return np.array([given[at] if at in given else 1 - given[1 - at] for at in places]).T

    def read(self, frame: pl.DataFrame) -> Predictions:
        chances = self.chances(frame)[None] if self.probabilities else None
        if self.estimate is None:
            return Predictions(probabilities=chances)
        column = get_column(frame, self.estimate, "estimate")
        if self.levels is None:
            return Predictions(to_floats(column)[None])
        is_classes = is_nominal(column.dtype) or column.dtype == pl.Boolean
        classes = with_levels(column, factor_dtype(self.levels, self.ordered))
        if not is_classes or classes.null_count() > column.null_count():
            raise DataError(f"Column {column.name!r} must hold the classes {listing(self.levels)}.")
        return Predictions(None, codes(classes)[None], chances)

    def written(self, made: Predictions) -> list[pl.Series]:
        columns = []
        if self.estimate is not None and made.numeric is not None:
            columns.append(from_floats(self.estimate, made.numeric[0]))
        if self.estimate is not None and made.classes is not None:
            levels = self.levels or ()
            columns.append(from_codes(self.estimate, made.classes[0], levels, self.ordered))
        if made.probabilities is not None:
            pairs = zip(self.probabilities, made.probabilities[0].T, strict=True)
            columns += [from_floats(name, values) for name, values in pairs if name is not None]
        return columns


def model_layout(
    levels: tuple[str, ...] | None, ordered: bool, has_probabilities: bool, event: int
) -> Layout:
    """The columns that a model's `predict` gives."""
    if levels is None:
        return Layout(".pred")
    names = tuple(f".pred_{level}" for level in levels if has_probabilities)
    return Layout(".pred_class", names, levels, ordered, event)


def by_level(names: Sequence[str], truth: Outcome, event: int = 0) -> tuple[str | None, ...]:
    """The column of each level. `.pred_<level>` binds by name, and any other name by position.

    A lone column that is named for neither of two levels is the `event`'s.
    """
    levels = truth.levels or ()
    if len(levels) < 2 or (len(names) != len(levels) and (len(names), len(levels)) != (1, 2)):
        raise ArgumentError(
            f"{truth.name!r} has the levels {listing(levels)}, but the probability columns are "
            f"{listing(names)}. It needs two levels or more, and a column for each."
        )
    own = [next((n for n in (f".pred_{level}", level) if n in names), None) for level in levels]
    others = [name for name in names if name not in own]
    if len(names) == 1 and others:
        own[event] = others.pop()
    return tuple(others.pop(0) if name is None and others else name for name in own)
