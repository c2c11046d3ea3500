"""An elastic-net problem on standardised columns, and the state of its solver."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tidyval.core.arrays import Bools, Floats, Ints

GAUSSIAN, BINOMIAL, POISSON, MULTINOMIAL = range(4)
SOLVED, SATURATED, OUT_OF_PASSES, LEVELLED_OFF = range(4)
ACTIVE, PASSES, HAS_CYCLED = range(3)
"""The slots of `State.counts`."""
MOST_EXPLAINED = 0.999
"""The share of the deviance past which glmnet ends its path."""


SPARSE = -1


class Thin(NamedTuple):
    """The columns that are held sparsely, of which a dense problem has none.

    `slots[j]` is column j's row of `x`, or `SPARSE`. Then the column is `shifts[j]`, plus the
    `values` from `starts[j]` on in their `rows`. The intercept is such a column, with no values.
    """

    slots: Ints
    shifts: Floats
    starts: Ints
    rows: NDArray[np.uint32]
    values: Floats


NO_THIN = Thin(
    np.empty(0, np.int64), np.empty(0), np.empty(0, np.int64), np.empty(0, np.uint32), np.empty(0)
)


class ElasticNet(NamedTuple):
    """The last column is the intercept's ones, with no penalty or limits. `x` has them as rows.

    `gram` is empty unless the solver is to work on covariances. `y` has a row for each class of a
    multinomial outcome, and otherwise one. The weights sum to one, and a loss is half the mean
    deviance, up to the constant `saturated_loss`. The threshold starts tighter, and eases to
    `threshold` in the course of `strict_passes`.
    """

    family: int
    x: Floats
    gram: Floats
    y: Floats
    weights: Floats
    factors: Floats
    lower: Floats
    upper: Floats
    mixture: float
    intercept: bool
    threshold: float
    strict_passes: int
    most_passes: int
    least_gain: float
    null_loss: float
    saturated_loss: float
    thin: Thin = NO_THIN


class State(NamedTuple):
    """The solution so far, which the next penalty starts from.

    `mean` holds unnormalised odds for a multinomial outcome, and `totals` their sum in each row.
    `order` lists the columns that have ever been active, as they entered, and `strong` marks those
    that the strong rule or a violated optimality condition has let in.
    """

    coefficients: Floats
    eta: Floats
    mean: Floats
    totals: Floats
    gradient: Floats
    strong: Bools
    entered: Bools
    order: Ints
    counts: Ints

    def copy(self) -> "State":
        return State._make(array.copy() for array in self)
