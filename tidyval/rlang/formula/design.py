"""What a formula learned from the training data, and the matrix that it makes from any data."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tidyval.core.arrays import Floats, check_cells
from tidyval.core.errors import ArgumentError
from tidyval.core.frames import PLAIN_NUMBERS, dtypes_of
from tidyval.core.frozen import frozen
from tidyval.outcomes.predictors import Predictors
from tidyval.rlang.formula.contrasts import Contrast
from tidyval.rlang.formula.variables import FrameColumns, Reader, number_reader

Indicators: TypeAlias = Literal["traditional", "one_hot", "none"]

_MOST_ROWS_AT_ONCE = 2000
_FEWEST_COLUMNS_AT_ONCE = 32


class Part(NamedTuple):
    """A variable within a term. A factor with no contrast stays one column of level numbers."""

    reader: Reader
    contrast: Contrast | None = None


class Block(NamedTuple):
    """The adjacent columns of one term, of which `start` is the first."""

    label: str
    parts: tuple[Part, ...]
    start: int
    width: int

    @property
    def span(self) -> slice:
        return slice(self.start, self.start + self.width)


@frozen
class Design:
    """A formula bound to its training data. The matrix never has the intercept's column.

    `terms` are R's term labels. A numeric column that is a term as it stands has its position in
    `plain`; every other term has a block. `levels` and `ordered` describe the columns that hold
    a factor's level numbers.
    """

    terms: tuple[str, ...]
    plain: Mapping[str, int]
    blocks: tuple[Block, ...]
    names: tuple[str, ...]
    intercept: bool
    levels: Mapping[int, tuple[str, ...]]
    ordered: frozenset[int]
    response: Reader | None = None
    offsets: tuple[Reader, ...] = ()

    @property
    def assign(self) -> tuple[int, ...]:
        """For each column of the matrix, the position of its term in `terms`."""
        starts = sorted([*self.plain.values(), *(block.start for block in self.blocks)])
        return tuple((np.searchsorted(starts, range(len(self.names)), "right") - 1).tolist())

    @property
    def predictor_columns(self) -> tuple[str, ...]:
        """The columns that new data must have, in the order of the terms."""
        places = dict(self.plain)
        readers = [(part.reader, block.start) for block in self.blocks for part in block.parts]
        for reader, start in (*readers, *((each, len(self.names)) for each in self.offsets)):
            for name in reader.needs:
                if start < places.setdefault(name, start):
                    del places[name]
                    places[name] = start
        return tuple(sorted(places, key=places.__getitem__))

    @property
    def outcome_columns(self) -> tuple[str, ...]:
        return () if self.response is None else self.response.needs

    @property
    def changes_outcome(self) -> bool:
        return self.response is not None and self.response.expression is not None

    def outcome(self, frame: pl.DataFrame) -> pl.Series:
        """The left side, named as it is written, such as `log10(y)`."""
        if self.response is None:
            raise ArgumentError("The formula has no outcome. Name one to the left of the ~.")
        return self.response.series(FrameColumns(frame))

    def to_original_scale(self, values: Floats) -> Floats:
        """Undo the left side's transformation, such as `log10(y)`, on predicted values."""
        if self.response is None or self.response.expression is None:
            return values
        earlier = self.response.expression.invert(values)
        if earlier is None:
            raise ArgumentError(
                f"The outcome {self.response.variable.label!r} cannot be undone. "
                "Predict without `original_scale`."
            )
        return earlier

    def known_outcome(self, frame: pl.DataFrame) -> pl.Series | None:
        """The outcome, if the frame has its columns."""
        return self.outcome(frame) if set(self.outcome_columns) <= set(frame.columns) else None

    def offset(self, frame: pl.DataFrame) -> Floats | None:
        """The sum of the `offset()` terms, if there are any."""
        if not self.offsets:
            return None
        columns = FrameColumns(frame)
        total: Floats = np.sum([reader.array(columns) for reader in self.offsets], axis=0)
        return total

    def predictors(self, frame: pl.DataFrame) -> Predictors:
        """The matrix, with one row for each row of the frame and NaN for what is missing."""
        check_cells(frame.height, len(self.names), "The model matrix", "Use fewer rows at a time.")
        values = np.zeros((frame.height, len(self.names)), order="F")
        columns = FrameColumns(frame)
        if not _fill_at_once(values, self.plain, frame):
            for name, at in self.plain.items():
                values[:, at] = number_reader(name).array(columns)
        crossed: dict[Reader, NDArray[Any]] = {}
        for block in self.blocks:
            out, parts = values[:, block.span], block.parts
            if len(parts) == 1:
                _fill(out, parts[0].contrast, parts[0].reader.array(columns))
                continue
            for reader, _ in parts:
                if reader not in crossed:
                    crossed[reader] = reader.array(columns)
            _fill_product(out, [_matrix(contrast, crossed[reader]) for reader, contrast in parts])
        return Predictors(values, self.names, self.levels, self.ordered, self.offset(frame))

    def __repr__(self) -> str:
        return f"<design of {len(self.terms)} terms in {len(self.names)} columns>"


def _fill_at_once(values: Floats, positions: Mapping[str, int], frame: pl.DataFrame) -> bool:
    """Copy many short columns in one call, which saves more than the extra copy costs."""
    is_wide = len(positions) >= _FEWEST_COLUMNS_AT_ONCE and frame.height <= _MOST_ROWS_AT_ONCE
    if not is_wide or positions.keys() - frame.columns:
        return False
    numbers = frame[list(positions)]
    if set(map(type, dtypes_of(numbers).values())).difference(PLAIN_NUMBERS):
        return False
    values.T[list(positions.values())] = numbers.to_numpy().T
    return True


def _fill(zeros: Floats, contrast: Contrast | None, values: NDArray[Any]) -> None:
    if contrast is not None:
        contrast.fill(zeros, values)
        return
    zeros.T[:] = values.T
    if values.dtype == np.int64:
        zeros[values < 0] = np.nan


def _matrix(contrast: Contrast | None, values: NDArray[Any]) -> Floats:
    if contrast is not None:
        return contrast.columns(values)
    return values if values.ndim == 2 else values[:, None]


def _fill_product(out: Floats, matrices: list[Floats]) -> None:
    """Every product of one column from each matrix, with the first matrix varying fastest."""
    done = matrices[0].shape[1]
    out[:, :done] = matrices[0]
    with np.errstate(invalid="ignore", over="ignore"):
        for matrix in matrices[1:]:
            # Backwards, so that the columns that are read are the last to be overwritten.
            for at in reversed(range(matrix.shape[1])):
                target = out[:, at * done : (at + 1) * done]
                np.multiply(out[:, :done], matrix[:, at, None], out=target)
            done *= matrix.shape[1]
