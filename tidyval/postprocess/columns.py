"""Predictions between a frame's columns and arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.factors import codes, with_levels
from tidyval.core.frames import from_floats, get_column, to_floats
from tidyval.outcomes.classes import ClassOutcome
from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictions import Predictions
from tidyval.postprocess.calibrator import check_probabilities


class Layout(NamedTuple):
    """Where a frame holds predictions: the number or class, and each level's probability.

    Of two levels, one may have None for a column, as the other's implies it.
    """

    target: Outcome
    estimate: str | None
    probabilities: tuple[str | None, ...] = ()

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
        if not isinstance(self.target, ClassOutcome):
            return Predictions(numeric=to_floats(column)[None])
        classes = with_levels(column, self.target.dtype)
        if not self.target.takes(column.dtype) or classes.null_count() > column.null_count():
            raise DataError(
                f"Column {column.name!r} must hold the classes {listing(self.target.levels)}."
            )
        return Predictions(classes=codes(classes)[None], probabilities=chances)

    def written(self, made: Predictions) -> list[pl.Series]:
        columns = []
        type = self.target.types[0]
        if self.estimate is not None and self.target.scored_by[type] in made:
            columns.append(self.target.columns(made, type)[0].alias(self.estimate))
        if "probabilities" in made:
            pairs = zip(self.probabilities, made["probabilities"][0].T, strict=True)
            columns += [from_floats(name, values) for name, values in pairs if name is not None]
        return columns


def model_layout(target: Outcome, has_probabilities: bool) -> Layout:
    """The columns that a model's `predict` gives."""
    estimate = target.columns(target.no_predictions(1), target.types[0])[0].name
    names = tuple(f".pred_{level}" for level in target.levels if has_probabilities)
    return Layout(target, estimate, names)


def by_level(names: Sequence[str], truth: Outcome, event: int = 0) -> tuple[str | None, ...]:
    """The column of each level. `.pred_<level>` binds by name, and any other name by position.

    A lone column that is named for neither of two levels is the `event`'s.
    """
    levels = truth.levels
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
