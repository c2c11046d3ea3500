"""R's ways of turning a factor into numeric columns."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from tidyval.core.arrays import Floats, Ints, check_cells
from tidyval.core.errors import DataError
from tidyval.core.frozen import frozen

MAX_POLYNOMIAL_LEVELS = 95


@frozen
class Contrast:
    """The columns that stand for one factor. `labels` are the suffixes that R gives them."""

    kind: Literal["treatment", "one_hot", "polynomial", "helmert", "sum"]
    labels: tuple[str, ...]
    weights: Floats | None = None

    def columns(self, codes: Ints) -> Floats:
        """A column-major matrix for zero-based level numbers; a missing code gives NaN."""
        out = np.zeros((len(codes), len(self.labels)), order="F")
        self.fill(out, codes)
        return out

    def places(self, codes: Ints) -> Ints:
        """Of a contrast without weights: the column that has each row's 1, or a negative number."""
        return codes - 1 if self.kind == "treatment" else codes

    def fill(self, zeros: Floats, codes: Ints) -> None:
        """Write the columns into a column-major block of zeros."""
        if self.weights is not None:
            np.take(self.weights.T, codes, axis=1, out=zeros.T, mode="clip")
        else:
            places = self.places(codes)
            rows = np.flatnonzero(places >= 0)
            zeros.T.reshape(-1)[places[rows] * len(codes) + rows] = 1.0
        if codes.min(initial=0) < 0:
            zeros[codes < 0] = np.nan


def treatment(levels: Sequence[str]) -> Contrast:
    """R's `contr.treatment`: an indicator for each level but the first."""
    return Contrast("treatment", tuple(levels[1:]))


def one_hot(levels: Sequence[str]) -> Contrast:
    """An indicator for every level."""
    return Contrast("one_hot", tuple(levels))


def polynomial(levels: Sequence[str]) -> Contrast:
    """R's `contr.poly`: orthonormal polynomials in the level's rank."""
    count = len(levels)
    if count > MAX_POLYNOMIAL_LEVELS:
        raise DataError(
            f"An ordered factor with {count} levels is past the {MAX_POLYNOMIAL_LEVELS} that "
            "polynomial contrasts allow. Make it a number or an unordered factor."
        )
    ranks = np.arange(count) - (count - 1) / 2
    basis = np.full((count, count), max(count, 1) ** -0.5)
    for degree in range(1, count):
        # Orthogonalising twice keeps high degrees accurate, where powers of the ranks would not.
        column, earlier = ranks * basis[:, degree - 1], basis[:, :degree]
        for _ in range(2):
            column -= earlier @ (column @ earlier)
        basis[:, degree] = column / np.linalg.norm(column)
    labels = [".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, count))]
    return Contrast("polynomial", tuple(labels[: max(count - 1, 0)]), basis[:, 1:])


def helmert(levels: Sequence[str]) -> Contrast:
    """R's `contr.helmert`: each level against the mean of those before it."""
    rank, column = _ranks_by_column(levels)
    weights = np.where(rank == column + 1, rank, np.where(rank <= column, -1.0, 0.0))
    return Contrast("helmert", tuple(map(str, range(1, len(levels)))), weights)


def sum_to_zero(levels: Sequence[str]) -> Contrast:
    """R's `contr.sum`: each level but the last against the mean of all."""
    rank, column = _ranks_by_column(levels)
    weights = np.where(rank == len(levels) - 1, -1.0, rank == column)
    return Contrast("sum", tuple(map(str, range(1, len(levels)))), weights)


def _ranks_by_column(levels: Sequence[str]) -> tuple[Ints, Ints]:
    check_cells(len(levels), len(levels) - 1, "The contrasts", "Pool rare levels first.")
    return np.arange(len(levels))[:, None], np.arange(len(levels) - 1)


def default_contrast(levels: Sequence[str], ordered: bool) -> Contrast:
    """The contrast that R uses unless told otherwise."""
    return polynomial(levels) if ordered else treatment(levels)
