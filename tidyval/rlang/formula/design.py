"""What a formula learned from the training data, and the matrix that it makes from any data."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tidyval.core.arrays import Floats, check_cells
from tidyval.core.errors import ArgumentError
from tidyval.core.frames import PLAIN_NUMBERS, dtypes_of
from tidyval.core.frozen import frozen
from tidyval.numerics.sparse import FEWEST_COLUMNS, Run, SparseColumns, SparseMatrix, indicators
from tidyval.outcomes.packed import Columns, PackedFrame, loose_part
from tidyval.outcomes.predictors import Matrix, Predictors
from tidyval.rlang.formula.contrasts import Contrast
from tidyval.rlang.formula.variables import FrameColumns, Reader, find_column, number_reader

Indicators: TypeAlias = Literal["traditional", "one_hot", "none"]

_MOST_ROWS_AT_ONCE = 500
_FEWEST_COLUMNS_AT_ONCE = 32
_FEWEST_SPARSE_CELLS = 200_000
_NARROWEST_SPARSE_BLOCK = 4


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

    @property
    def is_thin(self) -> bool:
        """Whether it has many columns, of which a row is in one at most."""
        return self.width >= _NARROWEST_SPARSE_BLOCK and all(
            reader.width == 1 if contrast is None else contrast.weights is None
            for reader, contrast in self.parts
        )


@frozen
class Design:
    """A formula bound to its training data. The matrix never has the intercept's column.

    `terms` are R's term labels. A numeric column that is a term as it stands has its position in
    `plain`; every other term has a block. `levels` and `ordered` describe the columns that hold
    a factor's level numbers. With `sparse`, many indicators make a sparse matrix.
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
    sparse: bool = False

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

    def outcome(self, frame: Columns) -> pl.Series:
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

    def known_outcome(self, frame: Columns) -> pl.Series | None:
        """The outcome, if the frame has its columns."""
        return self.outcome(frame) if set(self.outcome_columns) <= set(frame.columns) else None

    def offset(self, frame: Columns) -> Floats | None:
        """The sum of the `offset()` terms, if there are any."""
        if not self.offsets:
            return None
        columns = FrameColumns(frame)
        total: Floats = np.sum([reader.array(columns) for reader in self.offsets], axis=0)
        return total

    def predictors(self, frame: Columns) -> Predictors:
        """The matrix, with one row for each row of the frame and NaN for what is missing."""
        matrix: Matrix | None = self._sparse(frame) if self.sparse else None
        if matrix is None:
            matrix = _dense(frame, self.plain, self.blocks, len(self.names))
        return Predictors(matrix, self.names, self.levels, self.ordered, self.offset(frame))

    def _sparse(self, frame: Columns) -> SparseMatrix | None:
        parts, places, runs = [], list[int](), dict[int, Run]()
        if isinstance(frame, PackedFrame) and len(packed := frame.packed_among(self.plain)):
            parts.append(frame.pack.values.take(packed))
            places += (at for name, at in self.plain.items() if name in frame.places)
        thin = [block for block in self.blocks if block.is_thin]
        width, columns = sum(block.width for block in thin), FrameColumns(frame)
        if parts or (width >= FEWEST_COLUMNS and width * frame.height >= _FEWEST_SPARSE_CELLS):
            for block in thin:
                if (run := _run(block, columns, frame.height)) is not None:
                    runs[block.start] = run
                    places += range(block.start, block.start + block.width)
        if runs:
            parts.append(indicators(list(runs.values())))
        if not parts:
            return None
        is_dense = np.ones(len(self.names), np.bool_)
        is_dense[places] = False
        dense_at = np.flatnonzero(is_dense)
        slots = {at: slot for slot, at in enumerate(dense_at.tolist())}
        plain = {name: slots[at] for name, at in self.plain.items() if at in slots}
        blocks = [b._replace(start=slots[b.start]) for b in self.blocks if b.start in slots]
        dense = _dense(frame, plain, blocks, len(slots))
        return SparseMatrix(dense, SparseColumns.joined(parts), dense_at, np.array(places))

    def __repr__(self) -> str:
        return f"<design of {len(self.terms)} terms in {len(self.names)} columns>"


def _dense(frame: Columns, plain: Mapping[str, int], blocks: Sequence[Block], width: int) -> Floats:
    check_cells(frame.height, width, "The model matrix", "Use fewer rows at a time.")
    is_all = list(plain.values()) == list(range(width))
    numbers = _at_once(plain, loose_part(frame), is_all)
    if numbers is not None and is_all:
        return numbers
    values = np.zeros((frame.height, width), order="F")
    columns = FrameColumns(frame)
    if numbers is not None:
        values.T[list(plain.values())] = numbers.T
    else:
        for name, at in plain.items():
            column = find_column(columns, name)
            is_plain = type(column.dtype) in PLAIN_NUMBERS
            values[:, at] = column.to_numpy() if is_plain else number_reader(name).array(columns)
    crossed: dict[Reader, NDArray[Any]] = {}
    for block in blocks:
        out, parts = values[:, block.span], block.parts
        if len(parts) == 1:
            _fill(out, parts[0].contrast, parts[0].reader.array(columns))
            continue
        for reader, _ in parts:
            if reader not in crossed:
                crossed[reader] = reader.array(columns)
        _fill_product(out, [_matrix(contrast, crossed[reader]) for reader, contrast in parts])
    return values


def _run(block: Block, columns: FrameColumns, rows: int) -> Run | None:
    """A thin block's entries, unless an infinite value would spill into its other columns."""
    places, missing = np.zeros(rows, np.int64), np.zeros(rows, np.bool_)
    values, width = None, 1
    for reader, contrast in block.parts:
        read = reader.array(columns)
        if contrast is None:
            with np.errstate(invalid="ignore", over="ignore"):
                values = read.ravel() if values is None else values * read.ravel()
            if np.isinf(read).any() or np.isinf(values).any():
                return None
            missing |= np.isnan(values)
        else:
            own = contrast.places(read)
            places = np.where((own < 0) | (places < 0), -1, places + width * own)
            missing |= read < 0
            width *= len(contrast.labels)
    return Run(places, missing, width, values)


def _at_once(positions: Mapping[str, int], frame: pl.DataFrame, is_all: bool) -> Floats | None:
    """Many columns in one call. Beside other columns that takes an extra copy, so few rows."""
    is_worth_it = is_all or frame.height <= _MOST_ROWS_AT_ONCE
    is_wide = len(positions) >= _FEWEST_COLUMNS_AT_ONCE
    if not (is_wide and is_worth_it) or positions.keys() - frame.columns:
        return None
    numbers = frame[list(positions)]
    if set(map(type, dtypes_of(numbers).values())).difference(PLAIN_NUMBERS):
        return None
    return np.asfortranarray(numbers.to_numpy(writable=True), np.float64)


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
