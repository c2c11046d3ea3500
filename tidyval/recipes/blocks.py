"""Statistics of many numeric columns at once: the rows of an array from `frames.blocks`."""

from collections.abc import Sequence

import numpy as np

from tidyval.core.arrays import Bools, Floats, Ints, line_by_line
from tidyval.core.errors import DataError
from tidyval.numerics.sparse import SparseColumns

# Squares within these bounds lose nothing to underflow or overflow.
_SAFE_SQUARES = (1e-280, 1e280)


def usable(
    names: Sequence[str],
    block: Floats,
    weights: Floats | None,
    *,
    na_rm: bool = True,
    least: int = 1,
) -> Bools:
    """Which values are present and have weight. Each column must have `least` of them."""
    kept: Bools = ~np.isnan(block)
    if not (na_rm or kept.all()):
        raise DataError(
            f"Column {names[int(kept.all(axis=1).argmin())]!r} has missing values. "
            "Impute them first, or set `na_rm=True`."
        )
    if weights is not None:
        kept &= weights > 0
    if block.shape[1] < least or not kept.all():
        counts = _counts(kept)
        if counts.min() < least:
            raise DataError(
                f"Column {names[int(counts.argmin())]!r} has {counts.min()} usable values in "
                f"the training data, and the step needs {least}. Remove it, as step_zv() does."
            )
    return kept


def _counts(kept: Bools) -> Ints:
    if kept.all():
        return np.full(len(kept), kept.shape[1])
    # Without an axis, numpy counts far faster.
    counts: Ints = (
        np.count_nonzero(kept, axis=1) if len(kept) > 1 else np.array([np.count_nonzero(kept)])
    )
    return counts


def moments(block: Floats, kept: Bools, weights: Floats | None) -> tuple[Floats, Floats]:
    """Each row's mean and standard deviation: the n - 1 form, or with weights R's `cov.wt`."""
    dropped = None if kept.all() else ~kept
    with line_by_line():
        # Measuring from one of the values makes the mean of a constant exact.
        origins = block[np.arange(len(block)), kept.argmax(axis=1)]
        deviations = block - origins[:, None]
        if dropped is not None:
            deviations[dropped] = 0
        if weights is None:
            counts = _counts(kept)
            offsets, freedom = deviations.sum(axis=1) / counts, counts - 1.0
        else:
            totals = kept @ weights
            offsets, freedom = deviations @ weights / totals, totals - kept @ weights**2 / totals
        deviations -= offsets[:, None]
        if dropped is not None:
            deviations[dropped] = 0
        if weights is not None:
            deviations *= np.sqrt(weights)
        return origins + offsets, _lengths(deviations) / np.sqrt(freedom)


def sparse_moments(columns: SparseColumns, weights: Floats | None) -> tuple[Floats, Floats, Bools]:
    """`moments`, and the columns for which they hold: those that are mostly their fill."""
    values = columns.deviations.data
    every = np.ones(columns.height) if weights is None else weights
    own = None if weights is None else weights[columns.entries.indices]
    gaps = np.isnan(values)
    totals, squares = every.sum(), every @ every
    if gaps.any():
        own = every[columns.entries.indices]
        totals, squares = totals - columns.sums(own * gaps), squares - columns.sums(own**2 * gaps)
        own, values = own * ~gaps, np.where(gaps, 0, values)

    def weighted(terms: Floats) -> Floats:
        return columns.sums(terms if own is None else own * terms)

    with np.errstate(all="ignore"):
        offsets = weighted(values) / totals
        filled = totals - (np.diff(columns.entries.indptr) if own is None else columns.sums(own))
        deviations = columns.spread(offsets)
        deviations -= values
        spread = weighted(np.square(deviations, out=deviations)) + filled * offsets**2
        is_safe = (_SAFE_SQUARES[0] < spread) & (spread < _SAFE_SQUARES[1])
        is_safe |= weighted(np.abs(values, out=deviations)) == 0
        spreads = np.sqrt(spread / (totals - squares / totals))
    return columns.fills + offsets, spreads, is_safe & (filled > every.sum() / 100) & (spreads >= 0)


def _lengths(rows: Floats) -> Floats:
    squares = np.einsum("ij,ij->i", rows, rows)
    lengths: Floats = np.sqrt(squares)
    for at in np.flatnonzero((squares < _SAFE_SQUARES[0]) | (squares > _SAFE_SQUARES[1])):
        if largest := np.abs(rows[at]).max():
            lengths[at] = largest * np.linalg.norm(rows[at] / largest)
    return lengths


def medians(block: Floats, kept: Bools, weights: Floats | None = None) -> Floats:
    """Each row's median; with weights, as in recipes, the first value past half of their sum."""
    rows = np.arange(len(block))
    if weights is not None:
        order = np.argsort(block)
        reached = np.cumsum(np.take_along_axis(kept * weights, order, axis=1), axis=1)
        return np.asarray(block[rows, order[rows, (reached > reached[:, -1:] / 2).argmax(axis=1)]])
    half, is_odd = divmod(block.shape[1], 2)
    if kept.all():
        parted = np.partition(block, half)
        low, high = parted[:, : half + is_odd].max(axis=1), parted[:, half]
    else:
        ordered, counts = np.sort(block), _counts(kept)
        low, high = ordered[rows, (counts - 1) // 2], ordered[rows, counts // 2]
    with np.errstate(invalid="ignore"):
        middle: Floats = low / 2 + high / 2
    return middle
