"""From a frame of new rows to what an engine reads, in the way learned from the training rows."""

from dataclasses import replace

import numpy as np
import polars as pl

from tidyval.core.arrays import MISSING_CODE, Bools, Predictors
from tidyval.core.errors import DataError, alternatives, listing
from tidyval.core.factors import from_codes
from tidyval.core.frames import frame_of, from_floats, pick
from tidyval.core.frozen import frozen
from tidyval.rlang.formula import Design


@frozen
class Encoder:
    """`columns` are those that new data must have. With no design they pass through as a frame."""

    columns: tuple[str, ...]
    design: Design | None = None
    wants_frame: bool = False
    raw: bool = False
    """Whether the design is for the outcome alone, so that the columns still pass through."""

    def encode(self, frame: pl.DataFrame) -> Predictors:
        """One row for each row of the frame. Other columns, and their order, do not matter."""
        if self.design is not None and not self.raw:
            x = self.design.predictors(frame)
            return replace(x, frame=predictors_frame(x)) if self.wants_frame else x
        present = set(frame.columns)
        for name in self.columns:
            if name not in present:
                raise DataError(
                    f"The model needs the column {name!r}, which is not in the data. "
                    + alternatives(name, frame.columns)
                )
        return Predictors(np.empty((frame.height, 0)), (), frame=pick(frame, self.columns))


def predictors_frame(x: Predictors) -> pl.DataFrame:
    """The matrix as a frame, with factors as factors."""
    columns = []
    for at, (name, values) in enumerate(zip(x.names, x.values.T, strict=True)):
        if at in x.levels:
            numbers = np.nan_to_num(values, nan=MISSING_CODE).astype(np.int64)
            columns.append(from_codes(name, numbers, x.levels[at], at in x.ordered))
        else:
            columns.append(from_floats(name, values))
    return frame_of(columns, height=len(x.values))


def incomplete_rows(x: Predictors) -> Bools | None:
    """The rows with a missing value, or None if there are none. An infinite value is an error."""
    if x.offset is not None:
        x = Predictors(np.column_stack([x.values, x.offset]), (*x.names, "the offset"))
    # One pass with no temporary: the sum is finite only if every value is.
    flat = x.values.ravel("K")
    with np.errstate(over="ignore", invalid="ignore"):
        # Not a dot product: that wakes BLAS threads, which then take cores from the engine.
        if np.isfinite(np.einsum("i->", flat)) or np.isfinite(flat).all():
            return None
    infinite = np.isinf(x.values)
    if infinite.any():
        raise DataError(
            f"There are infinite values in {named(x, infinite)}, as the log of zero gives. "
            "Remove those rows, or change the transformation."
        )
    return np.asarray(np.isnan(x.values).any(axis=1))


def named(x: Predictors, cells: Bools) -> str:
    """The columns that have a marked cell, for a message."""
    return listing(x.names[at] for at in np.flatnonzero(cells.any(axis=0)))
