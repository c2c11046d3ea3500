"""What several engines need to know of the columns of a model matrix."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import DataError, listing
from tidyval.rlang.formula.contrasts import Contrast


def level_numbers(contrast: Contrast, columns: Floats) -> Ints:
    """The levels for which a contrast gave these columns."""
    if contrast.kind == "treatment":
        return (columns @ np.arange(1, columns.shape[1] + 1)).astype(np.int64)
    scores = columns if contrast.weights is None else columns @ contrast.weights.T
    return np.asarray(scores.argmax(axis=1))


def variances(values: Floats, names: Sequence[str]) -> Floats:
    """Each column's sample variance, which is exactly zero for a constant column."""
    with np.errstate(over="ignore", invalid="ignore"):
        centred = values - values[0]
        centred -= centred.mean(axis=0)
        found: Floats = np.einsum("ij,ij->j", centred, centred) / max(len(values) - 1, 1)
        is_huge = ~np.isfinite(found + values[0] ** 2)
    if is_huge.any():
        huge = listing(compress(names, is_huge))
        raise DataError(f"The values of {huge} are too large to square. Rescale them.")
    is_tiny = found < np.finfo(np.float64).tiny
    if is_tiny.any() and (lost := is_tiny & (values != values[0]).any(axis=0)).any():
        tiny = listing(compress(names, lost))
        raise DataError(f"The values of {tiny} are too small to square. Rescale them.")
    return found
