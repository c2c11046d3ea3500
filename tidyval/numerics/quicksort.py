"""The quicksort whose order among equal values R's `sort(method = "quick")` has.

It is Singleton's (1969) Algorithm 347, with Peto's moving pivot.
"""

import numpy as np
from numpy.typing import NDArray

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import inner

Items = NDArray[np.uint32]
STACK_SIZE = 128
_SHORT = 10


@inner
def _swap(keys: Floats, items: Items, a: int, b: int) -> None:
    i, j = np.uint64(a), np.uint64(b)
    keys[i], keys[j] = keys[j], keys[i]
    items[i], items[j] = items[j], items[i]


@inner
def _divide(keys: Floats, items: Items, first: int, last: int, share: float) -> tuple[int, int]:
    """Split a run about a median of three; return the lower part's end and the upper's start."""
    middle = first + int((last - first) * share)
    if keys[first] > keys[middle]:
        _swap(keys, items, first, middle)
    if keys[last] < keys[middle]:
        _swap(keys, items, last, middle)
        if keys[first] > keys[middle]:
            _swap(keys, items, first, middle)
    pivot, up, down = keys[middle], first, last
    while True:
        up, down = up + 1, down - 1
        while keys[np.uint64(down)] > pivot:
            down -= 1
        while keys[np.uint64(up)] < pivot:
            up += 1
        if up > down:
            return down, up
        _swap(keys, items, up, down)


@inner
def _insert(keys: Floats, items: Items, first: int, last: int) -> None:
    for start in range(first + 1, last + 1):
        at, one = np.uint64(start), np.uint64(1)
        key, item = keys[at], items[at]
        # The value before the run is no larger than any in it, and ends the walk.
        while keys[at - one] > key:
            keys[at], items[at] = keys[at - one], items[at - one]
            at -= one
        keys[at], items[at] = key, item


@inner
def quicksort(keys: Floats, items: Items, size: int, stack: Ints) -> None:
    """Sort the first `size` keys, none of them NaN, and move the items with them."""
    first, last, waiting, share, is_whole = 0, size - 1, 0, 0.375, True
    while True:
        is_long = last - first > _SHORT and not is_whole
        if is_long or (first == 0 and last > 0):
            if not is_long:
                share += 0.0390625 if share < 0.5898437 else -0.21875
            end, start = _divide(keys, items, first, last, share)
            if end - first <= last - start:
                stack[waiting], stack[waiting + 1], last = start, last, end
            else:
                stack[waiting], stack[waiting + 1], first = first, end, start
            waiting, is_whole = waiting + 2, False
            continue
        _insert(keys, items, first, last)
        if not waiting:
            return
        waiting -= 2
        first, last = stack[waiting], stack[waiting + 1]
