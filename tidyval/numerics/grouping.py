"""The rows of each group."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tidyval.core.arrays import Ints


def rows_by_code(values: NDArray[np.integer[Any]], count: int) -> list[Ints]:
    """For each code from 0 to count - 1, the rows that hold it, in order."""
    # numpy sorts the small integer types by radix, in linear time.
    order = np.argsort(values.astype(np.min_scalar_type(count)), kind="stable")
    ends = np.bincount(values, minlength=count).cumsum().tolist()
    return [order[start:end] for start, end in zip([0, *ends], ends, strict=False)]
