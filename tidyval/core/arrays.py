"""The types and the limits of arrays."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from tidyval.core.errors import DataError

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

MISSING_CODE = -1
"""The class code of a missing value."""


LARGEST_TO_SQUARE = 1e150


MAX_CELLS = 2**30


@contextmanager
def line_by_line() -> Iterator[None]:
    """For arithmetic between a matrix and one number for each of its lines, with no warnings.

    numpy copies lines that are shorter than its buffer into that, which doubles the time.
    """
    with np.errstate(all="ignore"):
        np.setbufsize(512)
        yield


def check_cells(rows: int, columns: int, what: str, remedy: str) -> None:
    """Refuse a matrix of more than 8 GB before it is allocated."""
    if max(rows, 1) * columns > MAX_CELLS:
        raise DataError(
            f"{what} would have {rows:,} rows and {columns:,} columns, which is past the limit "
            f"of {MAX_CELLS:,} values. {remedy}"
        )
