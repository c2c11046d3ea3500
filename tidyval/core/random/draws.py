"""R's random functions, on the stream that `set_seed` starts."""

from numbers import Real
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tidyval.core.arguments import check_flag, check_number, check_whole
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError
from tidyval.core.frames import Vector, as_column
from tidyval.core.random.stream import current_stream


def runif(n: int, min: float = 0, max: float = 1) -> Floats:
    """Draw `n` uniform numbers, as R does.

    >>> tv.set_seed(1)
    >>> tv.runif(2, max=10)
    array([2.65508663, 3.721239  ])
    """
    size, low = check_whole(n, "n", 0), check_number(min, "min", exclusive=True)
    high = check_number(max, "max", low)
    if low == high:
        return np.full(size, low)
    return low + (high - low) * current_stream().uniforms(size)


def sample(
    x: int | Vector, size: int | None = None, replace: bool = False
) -> NDArray[Any] | pl.Series:
    """Draw from `x`, as R does. A number n stands for 1 to n; `range(n)` gives row numbers.

    >>> tv.set_seed(1)
    >>> tv.sample(10, 3)
    array([9, 4, 7])
    """
    population = range(1, check_whole(x, "x", 0) + 1) if isinstance(x, Real | int) else x
    n = len(population)
    count = n if size is None else check_whole(size, "size", 0)
    if count > n and not (check_flag(replace, "replace") and n):
        raise ArgumentError(
            f"Cannot draw {count} values from {n}. Lower `size`, or set `replace=True`."
        )
    drawn = current_stream().indices(n, count, replace=replace)
    if isinstance(population, range):
        return population.start + population.step * drawn
    values = as_column(population, "x").gather(drawn)
    return values.alias(x.name) if isinstance(x, pl.Series) else values.to_numpy()
