"""From a frame of new rows to what an engine reads, in the way learned from the training rows."""

from dataclasses import replace

import numpy as np

from tidyval.core.errors import DataError, alternatives
from tidyval.core.frozen import frozen
from tidyval.outcomes.packed import Columns, only, unpacked
from tidyval.outcomes.predictors import Predictors
from tidyval.rlang.formula import Design


@frozen
class Encoder:
    """`columns` are those that new data must have. With no design they pass through as a frame."""

    columns: tuple[str, ...]
    design: Design | None = None
    wants_frame: bool = False
    raw: bool = False
    """Whether the design is for the outcome alone, so that the columns still pass through."""
    stored_per_row: int | None = None
    """How many values a training row took up, if the matrix was sparse."""

    @property
    def is_sparse(self) -> bool:
        return self.design is not None and self.design.sparse

    def encode(self, frame: Columns) -> Predictors:
        """One row for each row of the frame. Other columns, and their order, do not matter."""
        if self.design is not None and not self.raw:
            x = self.design.predictors(frame)
            return replace(x, frame=x.to_frame()) if self.wants_frame else x
        present = set(frame.columns)
        for name in self.columns:
            if name not in present:
                raise DataError(
                    f"The model needs the column {name!r}, which is not in the data. "
                    + alternatives(name, frame.columns)
                )
        return Predictors(
            np.empty((frame.height, 0)), (), frame=unpacked(only(frame, self.columns))
        )
