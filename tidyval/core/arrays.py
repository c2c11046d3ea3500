"""The array types that pass between engines, metrics and the tuner."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

MISSING_CODE = -1
"""The class code of a missing value."""

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile with numba, cached on disk and with the GIL released.

    Import a module of kernels inside the function that needs it, so that `import tidyval` does
    not load numba.
    """
    import numba

    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


@dataclass(frozen=True, eq=False)
class Outcome:
    """The observed values of one column: floats with NaN for missing, or class codes."""

    name: str
    values: NDArray[Any]
    levels: tuple[str, ...] | None = None
    ordered: bool = False

    @property
    def missing(self) -> Bools:
        return np.isnan(self.values) if self.levels is None else self.values < 0


@dataclass(frozen=True, eq=False)
class Predictions:
    """What several candidates predict for the same rows. The first axis is the candidate.

    `numeric` and `classes` are (candidates, rows), and `probabilities` is (candidates, rows,
    levels) in the outcome's level order. A missing prediction is NaN or `MISSING_CODE`.
    """

    numeric: Floats | None = None
    classes: Ints | None = None
    probabilities: Floats | None = None
