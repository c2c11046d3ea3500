"""The array types that pass between engines, metrics and the tuner."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tidyval.core.errors import DataError

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

MISSING_CODE = -1
"""The class code of a missing value."""


@dataclass(frozen=True, eq=False)
class Outcome:
    """The observed values of one column: floats with NaN for missing, or class codes."""

    name: str
    values: NDArray[Any]
    levels: tuple[str, ...] | None = None
    ordered: bool = False
    is_boolean: bool = False

    @property
    def event(self) -> int:
        """The level that is the event unless the user says otherwise: the first, or True."""
        return int(self.is_boolean)

    @property
    def missing(self) -> Bools:
        return np.isnan(self.values) if self.levels is None else self.values < 0


@dataclass(frozen=True, eq=False)
class Predictions:
    """What several candidates predict for the same rows. The first axis is the candidate.

    `numeric` and `classes` are (candidates, rows), and `probabilities` is (candidates, rows,
    levels) in the outcome's level order. A missing prediction is NaN or `MISSING_CODE`.
    """

    numeric: Floats | None = None
    classes: Ints | None = None
    probabilities: Floats | None = None

    def of(self, position: int) -> "Predictions":
        """The predictions of one of the candidates."""
        kinds = vars(self).values()
        return Predictions(*(None if a is None else a[position : position + 1] for a in kinds))


def stack_predictions(parts: Sequence[Predictions], axis: int = 0) -> Predictions:
    """Join predictions of more candidates, or with `axis=1` of more rows."""
    if len(parts) == 1:
        return parts[0]
    kinds = zip(*(vars(part).values() for part in parts), strict=True)
    joined = (
        None if any(a is None for a in kind) else np.concatenate(kind, axis) for kind in kinds
    )
    return Predictions(*joined)


@dataclass(frozen=True, eq=False)
class Predictors:
    """A column-major matrix with NaN for missing, and no intercept column.

    For an engine that takes factors whole, such a column holds zero-based level numbers, and
    `levels` has its levels under the column's position. `frame` holds the same columns for an
    engine that sets `wants_frame`.
    """

    values: Floats
    names: tuple[str, ...]
    levels: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    ordered: frozenset[int] = frozenset()
    offset: Floats | None = None
    frame: pl.DataFrame | None = None

    def rows(self, keep: Bools) -> "Predictors":
        return replace(
            self,
            values=np.compress(keep, self.values.T, axis=1).T,
            offset=None if self.offset is None else self.offset[keep],
            frame=None if self.frame is None else self.frame.filter(pl.Series(keep)),
        )


LARGEST_TO_SQUARE = 1e150


def check_learnable(outcome: Outcome) -> None:
    """Refuse a numeric outcome whose squared errors would not be finite."""
    if outcome.levels is not None or not (np.abs(outcome.values) > LARGEST_TO_SQUARE).any():
        return
    if np.isinf(outcome.values).any():
        raise DataError(f"The outcome {outcome.name!r} has infinite values. Remove those rows.")
    raise DataError(f"The values of {outcome.name!r} are too large to square. Rescale them.")


MAX_CELLS = 2**30


def check_cells(rows: int, columns: int, what: str, remedy: str) -> None:
    """Refuse a matrix of more than 8 GB before it is allocated."""
    if max(rows, 1) * columns > MAX_CELLS:
        raise DataError(
            f"{what} would have {rows:,} rows and {columns:,} columns, which is past the limit "
            f"of {MAX_CELLS:,} values. {remedy}"
        )
