"""The outcome as a supervised step learns from it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats, check_cells
from tidyval.core.errors import DataError
from tidyval.outcomes.classes import ClassOutcome
from tidyval.outcomes.outcome import to_outcome
from tidyval.recipes.step import Training
from tidyval.verbs.selectors import Selection


class Response(NamedTuple):
    """`values` has one row for a numeric outcome, or a row of indicators for each of its `levels`.

    Where the outcome is missing, the values and the case weight are 0.
    """

    values: Floats
    weights: Floats
    levels: tuple[str, ...] | None


def response(
    training: Training, selection: Selection | None, columns: Sequence[pl.Series]
) -> Response:
    """The outcome that `columns` are to be compared with."""
    outcome = to_outcome(training.outcome(selection))
    if any(column.name == outcome.name for column in columns):
        raise DataError(f"Leave the outcome {outcome.name!r} out of the selection.")
    missing, given = outcome.missing, training.case_weights
    weights = np.where(missing, 0.0, 1.0 if given is None else given)
    if not weights.any():
        raise DataError(f"No training row has both a weight and the outcome {outcome.name!r}.")
    if isinstance(outcome, ClassOutcome):
        count = len(outcome.levels)
        check_cells(len(weights), count, "The outcome", "Pool its levels first.")
        indicators = (outcome.values == np.arange(count)[:, None]).astype(np.float64)
        return Response(indicators, weights, outcome.levels)
    outcome.check_learnable()
    return Response(np.where(missing, 0, outcome.values)[None], weights, None)
