"""What randomForest's two kinds of tree share: its draws of rows, columns and ties."""

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import inner
from tidyval.numerics.cart.layout import Rows
from tidyval.numerics.forests.forest import Counts
from tidyval.numerics.forests.nursery import Work
from tidyval.numerics.forests.settings import BreimanRules
from tidyval.random.kernels import uniform


@inner
def draw_rows(rules: BreimanRules, state: Ints, counts: Counts, work: Work) -> None:
    """Put a sample in `work.rows`, and how often it has each row in `counts`."""
    pool, size = work.spare_rows, len(counts)
    for row in range(size):
        pool[row], counts[row] = row, 0
    for i in range(rules.size):
        left = size if rules.replace else size - i
        place = int(uniform(state) * left)
        work.rows[i] = pool[place]
        counts[pool[place]] += 1
        if not rules.replace:
            pool[place] = pool[left - 1]


@inner
def draw_column(turn: int, state: Ints, work: Work) -> int:
    """A node's next column. Each is searched before another is drawn."""
    pool = work.candidates
    if turn == 0:
        for column in range(len(pool)):
            pool[column] = column
    left = len(pool) - turn
    place = int(uniform(state) * left)
    column, pool[place] = pool[place], pool[left - 1]
    return int(column)


@inner
def contest(score: float, best: float, entrants: int, state: Ints) -> tuple[bool, int]:
    """Whether a score no lower than the best takes its place, and the count of entrants after it.

    It takes a draw even when it is the only one.
    """
    entrants = 2 if score > best else entrants + 1
    return (uniform(state) < 1 / entrants) | (score > best), entrants


@inner
def commonest(counts: Floats, state: Ints) -> int:
    """The class with the largest count."""
    winner, best, entrants = 0, 0.0, 1
    for code in range(len(counts)):
        if counts[code] >= best:
            wins, entrants = contest(counts[code], best, entrants, state)
            winner, best = code if wins else winner, counts[code]
    return winner


@inner
def keep_order(rows: Rows, sides: Rows, work: Work) -> int:
    """Put the rows whose side is low first, both parts in their order, and return their number."""
    low, high = np.uint64(0), np.uint64(0)
    for i in range(len(rows)):
        row, side = rows[i], sides[i]
        rows[low] = work.spare_rows[high] = row
        low, high = low + np.uint64(1) - side, high + side
    for i in range(int(high)):
        rows[int(low) + i] = work.spare_rows[i]
    return int(low)
