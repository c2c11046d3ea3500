"""The predictors that an engine reads."""

from collections.abc import Mapping
from dataclasses import field, replace
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias, Union

import numpy as np
import polars as pl

from tidyval.core.arrays import MISSING_CODE, Bools, Floats, check_cells
from tidyval.core.errors import DataError, listing
from tidyval.core.factors import from_codes
from tidyval.core.frames import frame_of, from_floats
from tidyval.core.frozen import frozen

if TYPE_CHECKING:
    from scipy.sparse import csc_array

Matrix: TypeAlias = Union[Floats, "csc_array[np.float64]"]


@frozen
class Predictors:
    """A dense or sparse `matrix` with NaN for missing, and no intercept column.

    `values` is the matrix as a dense, column-major array. For an engine that takes factors whole,
    such a column holds zero-based level numbers, and `levels` has its levels under the column's
    position. `frame` holds the same columns for an engine whose encoding asks for one.
    """

    matrix: Matrix
    names: tuple[str, ...]
    levels: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    ordered: frozenset[int] = frozenset()
    offset: Floats | None = None
    frame: pl.DataFrame | None = None

    @cached_property
    def values(self) -> Floats:
        if isinstance(self.matrix, np.ndarray):
            return self.matrix
        check_cells(*self.matrix.shape, "The predictors", "Use an engine that takes sparse ones.")
        return self.matrix.toarray(order="F")

    @property
    def height(self) -> int:
        return int(self.matrix.shape[0])

    def rows(self, keep: Bools) -> "Predictors":
        matrix = self.matrix
        return replace(
            self,
            matrix=np.compress(keep, matrix.T, 1).T
            if isinstance(matrix, np.ndarray)
            else matrix[keep],
            offset=None if self.offset is None else self.offset[keep],
            frame=None if self.frame is None else self.frame.filter(pl.Series(keep)),
        )

    def incomplete_rows(self) -> Bools | None:
        """The rows with a missing value, or None if none has. An infinite value is an error."""
        stored = self.matrix.ravel("K") if isinstance(self.matrix, np.ndarray) else self.matrix.data
        if _are_finite(stored) and (self.offset is None or _are_finite(self.offset)):
            return None
        x = self
        if self.offset is not None:
            x = Predictors(np.column_stack([self.values, self.offset]), (*self.names, "the offset"))
        if (infinite := np.isinf(x.values)).any():
            raise DataError(
                f"There are infinite values in {x.named(infinite)}, as the log of zero gives. "
                "Remove those rows, or change the transformation."
            )
        return np.asarray(np.isnan(x.values).any(axis=1))

    def named(self, cells: Bools) -> str:
        """The columns that have a marked cell, for a message."""
        return listing(self.names[at] for at in np.flatnonzero(cells.any(axis=0)))

    def to_frame(self) -> pl.DataFrame:
        """The matrix as a frame, with factors as factors."""
        columns = []
        for at, (name, values) in enumerate(zip(self.names, self.values.T, strict=True)):
            if at in self.levels:
                numbers = np.nan_to_num(values, nan=MISSING_CODE).astype(np.int64)
                columns.append(from_codes(name, numbers, self.levels[at], at in self.ordered))
            else:
                columns.append(from_floats(name, values))
        return frame_of(columns, height=self.height)


def _are_finite(values: Floats) -> bool:
    # One pass with no temporary: the sum is finite only if every value is. It is not a dot
    # product, which wakes BLAS threads that then take cores from the engine.
    with np.errstate(over="ignore", invalid="ignore"):
        return bool(np.isfinite(np.einsum("i->", values)) or np.isfinite(values).all())
