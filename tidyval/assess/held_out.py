"""Rearranging the rows of held-out predictions."""

from collections.abc import Sequence

import numpy as np

from tidyval.core.arrays import Ints, Predictions
from tidyval.tuning.execute import HeldOut


def replicated(held: HeldOut, samples: Sequence[Ints]) -> HeldOut:
    """Equally large samples of one candidate's rows, each in the place of a candidate."""
    if len(samples) == 1:
        return held.rows(samples[0])
    taken = held.rows(np.stack(samples))
    kinds = vars(taken.predictions).values()
    return taken._replace(predictions=Predictions(*(v if v is None else v[0] for v in kinds)))
