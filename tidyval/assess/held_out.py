"""Rearranging the rows of held-out predictions."""

from collections.abc import Sequence

import numpy as np

from tidyval.core.arrays import Ints
from tidyval.tuning.execute import HeldOut


def replicated(held: HeldOut, samples: Sequence[Ints]) -> HeldOut:
    """Equally large samples of one candidate's rows, each in the place of a candidate."""
    if len(samples) == 1:
        return held.rows(samples[0])
    taken = held.rows(np.stack(samples))
    return taken._replace(predictions=taken.predictions.each(lambda values: values[0]))
