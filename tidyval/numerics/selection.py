"""Finding a median by exchanges, in the order of Floyd and Rivest's (1975) SELECT."""

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import kernel


@kernel
def select_median(values: Floats, order: Ints) -> int:
    """Rearrange `order` around the median, and return where the run of its equals there starts."""
    middle, left, right = (len(order) - 1) // 2, 0, len(order) - 1
    while left < right:
        pivot, up, down = values[order[middle]], left, right
        order[left], order[middle] = order[middle], order[left]
        if pivot < values[order[right]]:
            order[left], order[right] = order[right], order[left]
        while up < down:
            order[up], order[down] = order[down], order[up]
            up, down = up + 1, down - 1
            while values[order[up]] < pivot:
                up += 1
            while values[order[down]] > pivot:
                down -= 1
        if values[order[left]] == pivot:
            order[left], order[down] = order[down], order[left]
        else:
            down += 1
            order[right], order[down] = order[down], order[right]
        if down <= middle:
            left = down + 1
        if middle <= down:
            right = down - 1
    while middle and values[order[middle - 1]] == values[order[middle]]:
        middle -= 1
    return middle
