"""R's `max.col`, which draws lots among values that are all but equal."""

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.random.stream import current_stream


def greatest_by_lot(cells: Floats) -> Ints:
    """The place of each row's greatest value. A row with a missing one draws nothing.

    From left to right, a value within 1e-5 of the row's largest size ties with the best so far,
    even if a later one beats both. Each tie draws a number.
    """
    sizes = np.abs(cells)
    slack = 1e-5 * sizes.max(axis=1, initial=0, where=np.isfinite(sizes))
    best = np.where(np.isnan(cells).any(axis=1), np.nan, cells[:, 0])
    rivals, count = np.zeros(cells.shape), np.ones(len(cells))
    for at, column in enumerate(cells.T[1:], 1):
        wins, reaches = column > best + slack, column >= best - slack
        best, count = np.where(wins, column, best), np.where(wins, 1, count + reaches)
        rivals[:, at] = count * reaches
    takes_over, is_tie = rivals == 1, rivals > 1
    if ties := np.count_nonzero(is_tie):
        takes_over[is_tie] = rivals[is_tie] * current_stream().uniforms(int(ties)) < 1
    return np.asarray((takes_over * np.arange(cells.shape[1])).max(axis=1))
