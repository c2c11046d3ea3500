"""Checks of the arguments that trees and forests share."""

import math

import numpy as np

from tidyval.core.arguments import check_number, check_whole
from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import ArgumentError, warn
from tidyval.core.threads import available_threads
from tidyval.numerics.cart.layout import Rules
from tidyval.parsnip.engine import Arguments
from tidyval.random.stream import current_stream

MAX_DEPTH = 30


def at_most(value: object, name: str, limit: int, things: str) -> int:
    """A count, cut down to the rows or predictors that there are."""
    count = check_whole(value, name)
    if count > limit:
        warn(f"`{name}` is {count}, but there are {limit} {things}, so {limit} is used.")
    return min(count, limit)


def checked_cp(value: object) -> float:
    return check_number(value, "cost_complexity", -1e100, 1e100)


def checked_depth(value: object) -> int:
    return check_whole(value, "tree_depth", 1, MAX_DEPTH)


def rpart_rules(arguments: Arguments, rows: int) -> Rules:
    """The rules for `cost_complexity`, `tree_depth`, `min_n` and `minbucket`.

    Either of the last two sets the other's default.
    """
    min_n, min_leaf = arguments["min_n"], arguments["minbucket"]
    if min_leaf is not None:
        min_leaf = check_whole(min_leaf, "minbucket", 1, 2**31)
    if min_n is None:
        min_n = Rules().min_split if min_leaf is None else 3 * min_leaf
    else:
        min_n = at_most(min_n, "min_n", rows, "rows")
    return Rules(
        min_split=min_n,
        min_leaf=min_leaf or max(round(min_n / 3), 1),
        max_depth=checked_depth(arguments["tree_depth"]),
        cp=checked_cp(arguments["cost_complexity"]),
    )


def predictor_share(given: object, name: str, columns: int, counts: bool, engine: str) -> float:
    """A booster's share of the predictors, from a count of them or from the share itself."""
    value = check_number(given, name, 1e-12, math.inf if counts else 1)
    if counts and value < 1:
        raise ArgumentError(
            f"`{name}` is a number of predictors, not {value:g}. For a share of them, use "
            f"set_engine({engine!r}, counts=False)."
        )
    return min(value, columns) / columns if counts else value


def validation_rows(rows: int, validation: float) -> tuple[Ints, Ints]:
    """The rows that a booster trains on, as parsnip draws them, and those that it watches."""
    size = max(math.floor(rows * (1 - validation)) + 1, 2)
    if size >= rows or validation == 1:
        raise ArgumentError(
            f"`validation` of {validation:g} does not divide {rows} rows into two sets."
        )
    kept = current_stream().indices(rows, size)
    return kept, np.setdiff1d(np.arange(rows), kept)


def rounds_within(trees: int, history: Floats, best: int | None) -> int:
    """How many rounds predict, had training been limited to `trees`.

    `history` is the watched metric after each round, and `best` the place of its best value.
    """
    if best is None:
        return trees
    scores = history[: min(trees, best + 1)]
    return int(scores.argmax() if history[best] > history[0] else scores.argmin()) + 1


def thread_count(wanted: int | None) -> int:
    """As many threads as are free, unless fewer are asked for."""
    return min(wanted or available_threads(), available_threads())
