"""Evening out the classes by drawing rows, on request or inside each resample."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
import polars as pl

from tidyval.caret.inputs import as_outcome
from tidyval.core.arguments import check_flag, check_string
from tidyval.core.arrays import Ints, check_cells
from tidyval.core.errors import DataError
from tidyval.core.frames import check_distinct, check_rows
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector, as_column
from tidyval.parsnip.fitting import matrix_as_frame
from tidyval.random.stream import current_stream
from tidyval.recipes.step import Step, Training
from tidyval.recipes.steps.balance import Smote, rows_by_class
from tidyval.verbs.decorator import verb


def _balanced_rows(classes: pl.Series, up: bool, width: int) -> Ints:
    """Class by class: a sample as large as the smallest, or all rows and repeats of some."""
    groups, stream = list(rows_by_class(classes).values()), current_stream()
    size = (max if up else min)(map(len, groups))
    check_cells(size * len(groups), width, "The balanced data", "Pool the rare classes.")
    if not up:
        return np.concatenate([rows[stream.indices(len(rows), size)] for rows in groups])
    extras = (rows[stream.indices(len(rows), size - len(rows), replace=True)] for rows in groups)
    return np.concatenate([part for pair in zip(groups, extras, strict=True) for part in pair])


@frozen
class _Redraw(Step[None]):
    name = "resample"
    title = "Class balancing based on"
    rows = "changed"

    up: bool

    def train(self, columns: list[pl.Series], training: Training) -> tuple[None, pl.DataFrame]:
        return None, training.data[_balanced_rows(columns[0], self.up, training.data.width)]


@frozen
class _FreshSmote(Smote):
    def drawing(self) -> AbstractContextManager[None]:
        return nullcontext()


def sampling_step(kind: str, outcome: str) -> Step[Any]:
    """A step that draws from the running fit's stream, and leaves new rows alone."""
    common: dict[str, Any] = {"terms": (outcome,), "skip": True, "id": "sampling"}
    return _FreshSmote(0, 1, 5, **common) if kind == "smote" else _Redraw(kind == "up", **common)


def _sampled(x: Any, y: Vector, as_list: bool, yname: str, up: bool) -> Any:
    frame, classes = matrix_as_frame(x, "x"), as_outcome(as_column(y, "y"))
    check_rows(frame, "x")
    if classes.dtype.is_numeric() or len(classes) != frame.height:
        raise DataError("`y` must hold a class for each row of `x`. For codes, use tv.factor().")
    rows = _balanced_rows(classes, up, frame.width)
    if check_flag(as_list, "list"):
        return {"x": frame[rows], "y": classes[rows]}
    check_distinct([*frame.columns, check_string(yname, "yname")], "With `yname`, the result")
    return frame[rows].hstack([classes[rows].alias(yname)])


@verb("caret")
def downSample(x: Data | Vector, y: Vector, list: bool = False, yname: str = "Class") -> Any:
    """Draw as many rows of each class as the rarest has: a frame, or a dict of "x" and "y".

    Before resampling, use `trainControl(sampling="down")` instead, which leaves held-out rows be.

    `x` holds the predictors and `y` the classes, which go in the column `yname`. `list=True` gives
    a dict.

    >>> from tidyval import caret
    >>> balanced = caret.downSample(pl.DataFrame({"x": range(5)}), tv.factor(list("aaabb")))
    >>> balanced["Class"].to_list()
    ['a', 'a', 'b', 'b']
    """
    return _sampled(x, y, list, yname, up=False)


@verb("caret")
def upSample(x: Data | Vector, y: Vector, list: bool = False, yname: str = "Class") -> Any:
    """Repeat rows at random until each class is as large as the commonest. See `downSample`.

    Resampling the result would put copies of one row on both sides: use `sampling="up"` for that.

    `x` holds the predictors and `y` the classes, which go in the column `yname`. `list=True` gives
    a dict.

    >>> from tidyval import caret
    >>> balanced = caret.upSample(pl.DataFrame({"x": range(5)}), tv.factor(list("aaabb")))
    >>> balanced["Class"].to_list()
    ['a', 'a', 'a', 'b', 'b', 'b']
    """
    return _sampled(x, y, list, yname, up=True)
