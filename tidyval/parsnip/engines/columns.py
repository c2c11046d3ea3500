"""What several engines need to know of the columns of a model matrix."""

import sys
from collections.abc import Sequence
from itertools import compress

import numpy as np

from tidyval.core.arrays import LARGEST_TO_SQUARE, Bools, Floats, Ints
from tidyval.core.errors import DataError, listing
from tidyval.rlang.formula.contrasts import Contrast


def level_numbers(contrast: Contrast, columns: Floats) -> Ints:
    """The levels for which a contrast gave these columns."""
    if contrast.kind == "treatment":
        return (columns @ np.arange(1, columns.shape[1] + 1)).astype(np.int64)
    scores = columns if contrast.weights is None else columns @ contrast.weights.T
    return np.asarray(scores.argmax(axis=1))


def _too_large(names: Sequence[str], marks: Bools) -> DataError:
    huge = listing(compress(names, marks))
    return DataError(f"The values of {huge} are too large to square. Rescale them.")


def check_squares(values: Floats, names: Sequence[str]) -> None:
    """Refuse columns whose squared distances would overflow."""
    if np.count_nonzero(is_huge := abs(values) > LARGEST_TO_SQUARE):
        raise _too_large(names, np.asarray(is_huge.any(axis=0)))


def variances(values: Floats, names: Sequence[str]) -> Floats:
    """Each column's sample variance, which is exactly zero for a constant column."""
    with np.errstate(over="ignore", invalid="ignore"):
        centred = values - values[0]
        centred -= np.add.reduce(centred) / len(values)
        found: Floats = np.einsum("ij,ij->j", centred, centred) / max(len(values) - 1, 1)
        is_usable = np.isfinite(found + values[0] * values[0])
    if np.count_nonzero(is_usable) < len(found):
        raise _too_large(names, ~is_usable)
    is_tiny = found < sys.float_info.min
    if np.count_nonzero(is_tiny) and (lost := is_tiny & (values != values[0]).any(axis=0)).any():
        tiny = listing(compress(names, lost))
        raise DataError(f"The values of {tiny} are too small to square. Rescale them.")
    return found
