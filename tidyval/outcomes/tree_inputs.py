"""From the predictors and outcome of a fit to the arrays that the grower takes."""

import numpy as np

from tidyval.core.arrays import Floats, check_cells
from tidyval.core.errors import DataError
from tidyval.numerics.cart.layout import RankedColumns, TreeOutcome
from tidyval.numerics.cart.tally import ranked
from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictors import Predictors

# Past these sizes, or under their reciprocals, the fourth powers in a standard error are lost.
_LARGEST_OUTCOME, _LARGEST_WEIGHT = 1e60, 1e25


def rpart_columns(x: Predictors) -> RankedColumns:
    """Factors split into subsets; an ordered factor is cut, and a level at the cut goes low."""
    return ranked(x.values, set(x.levels) - x.ordered, x.ordered)


def target_of(y: Outcome, weights: Floats | None = None) -> TreeOutcome:
    values = y.values.astype(np.float64)
    size = 0 if y.levels else np.abs(values).max()
    if size and not 1 / _LARGEST_OUTCOME <= size <= _LARGEST_OUTCOME:
        raise DataError(f"The outcome {y.name!r} has values of size {size:.0e}. Rescale it.")
    if weights is not None and not 1 / _LARGEST_WEIGHT < weights.max() < _LARGEST_WEIGHT:
        raise DataError("The case weights are too large or too small. Divide them by their mean.")
    classes = len(y.levels)
    remedy = f"Pool the levels of {y.name!r}."
    check_cells(len(values), 8 * classes, "A tree's table of class counts", remedy)
    return TreeOutcome(values, np.ones(len(values)) if weights is None else weights.copy(), classes)
