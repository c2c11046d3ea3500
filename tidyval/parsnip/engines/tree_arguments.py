"""Checks of the arguments that trees and forests share."""

from tidyval.core.arguments import check_number, check_whole
from tidyval.core.errors import warn
from tidyval.core.threads import available_threads
from tidyval.numerics.cart.layout import Rules
from tidyval.parsnip.engine import Arguments

MAX_DEPTH = 30


def at_most(value: object, name: str, limit: int, things: str) -> int:
    """A count, cut down to the rows or predictors that there are."""
    count = check_whole(value, name)
    if count > limit:
        warn(f"`{name}` is {count}, but there are {limit} {things}, so {limit} is used.")
    return min(count, limit)


def checked_cp(value: object) -> float:
    return check_number(value, "cost_complexity", 0, 1e100)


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


def thread_count(wanted: int | None) -> int:
    """As many threads as are free, unless fewer are asked for."""
    return min(wanted or available_threads(), available_threads())
