"""An elastic-net problem on standardised columns, and the state of its solver."""

from typing import NamedTuple

from tidyval.core.arrays import Bools, Floats, Ints

GAUSSIAN, BINOMIAL, POISSON, MULTINOMIAL = range(4)
SOLVED, SATURATED, OUT_OF_PASSES = range(3)
ACTIVE, PASSES, HAS_CYCLED = range(3)
"""The slots of `State.counts`."""
MOST_EXPLAINED = 0.999
"""The share of the deviance past which glmnet ends its path."""


class ElasticNet(NamedTuple):
    """The last row of `x` is the intercept's ones, and has no penalty and no limits.

    `gram` is empty unless the solver is to work on covariances. `y` has a row for each class of a
    multinomial outcome, and otherwise one. The weights sum to one, and a loss is half the mean
    deviance, up to the constant `saturated_loss`. The first `strict_passes` work to a tighter
    threshold.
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
