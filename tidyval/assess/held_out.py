"""Rearranging the rows of held-out predictions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tidyval.core.arrays import Ints, Predictions
from tidyval.tuning.execute import HeldOut


def some_rows(held: HeldOut, rows: Ints) -> HeldOut:
    """These rows of every candidate."""
    kinds = vars(held.predictions).values()
    return HeldOut(
        replace(held.truth, values=held.truth.values[rows]),
        Predictions(*(None if values is None else values.take(rows, axis=1) for values in kinds)),
        None if held.weights is None else held.weights[rows],
        {name: column.gather(rows) for name, column in held.groups.items()},
    )


def replicated(held: HeldOut, samples: Sequence[Ints]) -> HeldOut:
    """Equally large samples of one candidate's rows, each in the place of a candidate."""
    if len(samples) == 1:
        return some_rows(held, samples[0])
    taken = some_rows(held, np.stack(samples))
    kinds = vars(taken.predictions).values()
    return taken._replace(predictions=Predictions(*(v if v is None else v[0] for v in kinds)))
