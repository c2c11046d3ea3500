"""The working memory of the tree kernels."""

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import kernel
from tidyval.numerics.cart.layout import (
    SUMS,
    UNDECIDED,
    Memory,
    RankedColumns,
    Records,
    RowOrder,
    Scratch,
    TreeOutcome,
)


@kernel
def row_order(target: TreeOutcome, memory: Memory) -> RowOrder:
    sample, rows, size = memory.sample, len(target.y), len(memory.sample)
    drawn, slots = np.empty(size, np.uint32), np.empty(size, np.uint32)
    starts = np.zeros(rows + 1, np.int64)
    for slot in range(size):
        drawn[slot] = sample[slot]
        starts[sample[slot]] += 1
    for row in range(rows):
        starts[row + 1] += starts[row]
    for slot in range(size - 1, -1, -1):
        starts[sample[slot]] -= 1
        slots[starts[sample[slot]]] = slot
    priors, is_exact = _altered_priors(target, sample), target.classes > 0
    for code in range(target.classes):
        is_exact &= priors[code] == 1
    for row in range(rows):
        is_exact &= np.floor(target.weights[row]) == target.weights[row]
    return RowOrder(
        drawn,
        starts,
        slots,
        memory.places,
        memory.is_placed,
        memory.is_factor,
        priors,
        is_exact,
        np.empty(size),
        np.empty(size, np.uint32),
        np.empty(128, np.int64),
    )


@kernel
def _altered_priors(target: TreeOutcome, sample: Ints) -> Floats:
    """Each class's altered prior (Therneau and Atkinson) over its share: 1, but for rounding."""
    classes, known, total = target.classes, 0, 0.0
    sums, losses, priors = np.zeros(classes), np.zeros(classes), np.zeros(classes)
    for slot in range(len(sample) if classes else 0):
        code, weight = int(target.y[sample[slot]]), target.weights[sample[slot]]
        sums[code] += weight
        known, total = max(known, code + 1), total + weight
    # R adds the classes in extended precision, so what each addition loses is kept.
    rough, lost = 0.0, 0.0
    for code in range(classes):
        larger, smaller = max(rough, sums[code]), min(rough, sums[code])
        rough = larger + smaller
        lost += smaller - (rough - larger)
    # A class loses its share to each of the others. R adds these one by one.
    all_losses = 0.0
    for code in range(known):
        share = sums[code] / (rough + lost)
        for _ in range(known - 1):
            losses[code] += share
            all_losses += share
    for code in range(classes):
        scale = all_losses * (sums[code] / total)
        priors[code] = losses[code] / scale if scale > 0 else 1.0
    return priors


@kernel
def scratch_for(data: RankedColumns, target: TreeOutcome, notes: Records) -> Scratch:
    (columns, rows), bins = data.x.shape, 1
    for column in range(columns):
        bins = max(bins, data.offsets[column + 1] - data.offsets[column] + 1)
    width = SUMS + max(target.classes, UNDECIDED + 1)
    return Scratch(
        entries=np.empty((rows, 3)),
        slots=np.empty(rows, np.uint32),
        sides=np.empty(rows, np.int8),
        spare_rows=np.empty(rows, np.uint32),
        bins=np.zeros(bins * width),
        words=np.zeros(bins // 64 + 1, np.int64),
        blocks=np.zeros(bins // 4096 + 1, np.int64),
        present=np.empty(bins + 4, np.uint32),
        groups=np.empty((width, bins)),
        totals=np.empty((3, width)),
        keys=np.empty((2, bins)),
        order=np.empty(bins, np.int64),
        members=np.empty((2, bins), np.int8),
        chosen=np.empty(bins, np.int64),
        agreement=np.empty(columns),
        random=np.zeros(1, np.uint64),
        notes=notes,
    )
