"""The ROSE package's `ovun.sample`."""

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.core.arguments import check_choice, check_number, check_whole
from tidyval.core.arrays import Ints, check_cells
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.factors import as_factor, factor_dtype
from tidyval.core.frames import get_column, pick
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, as_frame
from tidyval.random.draws import rbinom
from tidyval.random.stream import current_stream
from tidyval.recipes.statistics import incomplete_rows
from tidyval.recipes.steps.balance import rows_by_class
from tidyval.rlang.formula import parse_formula
from tidyval.rlang.syntax.nodes import Symbol
from tidyval.verbs.record import Recorded


@frozen
class Rebalanced(Recorded):
    """`data` has the rows of the commoner class, and then those of the rarer."""

    data: pl.DataFrame

    def __repr__(self) -> str:
        return repr(self.data)


def _successes(trials: float, chance: float) -> int:
    check_cells(int(trials), 1, "The balanced data", "Choose a `p` nearer to one half.")
    return int(np.sum(rbinom(int(trials), 1, chance)))


def _drawn(rows: Ints, size: int, replace: bool) -> Ints:
    if size < 0 or (size > len(rows) and not replace):
        raise ArgumentError("This method cannot reach that `N` or `p`. Use method='both'.")
    return rows[current_stream().indices(len(rows), size, replace=replace)]


@verb("ROSE", name="ovun.sample", formulas="formula", replay="never")
def ovun_sample(
    formula: str,
    data: Data,
    method: str = "both",
    N: int | None = None,
    p: float = 0.5,
    *,
    seed: int | None = None,
) -> Rebalanced:
    """Even out the two classes of the `formula`'s outcome, among the complete rows of `data`.

    `method` "over" redraws the rarer class, "under" thins the commoner, and "both" redraws each.
    The result has `N` rows, or else about the share `p` of the rarer class. As in R, a `seed`
    restarts the random stream.

    >>> tv.classic.ovun_sample("am ~ .", tv.data("mtcars"), "over", N=38).data["am"].sum()
    19.0
    """
    frame, parsed = as_frame(data), parse_formula(formula)
    if not isinstance(parsed.left, Symbol):
        raise ArgumentError("The formula needs a column of classes on its left side.")
    name, share = parsed.left.name, check_number(p, "p", 0, 1, exclusive=True)
    used = {name, *parsed.learn(frame).predictor_columns}
    frame = pick(frame, (each for each in frame.columns if each in used))
    frame = frame.filter(~incomplete_rows(frame, frame.columns))
    classes = get_column(frame, name, "formula")
    groups = sorted(rows_by_class(as_factor(classes)).items(), key=lambda item: -len(item[1]))
    if len(groups) != 2:
        raise DataError(f"{name!r} needs two classes, not {len(groups)}.")
    (common, many), (rare, few) = groups
    size = None if N is None else check_whole(N, "N")
    check_cells(size or 0, frame.width, "The balanced data", "Lower `N`.")
    if seed is not None:
        current_stream().reseed(check_whole(seed, "seed", -(2**31) + 1, 2**31 - 1))
    if check_choice(method, "method", ("both", "over", "under")) == "over":
        count = _successes(len(many) / (1 - share), share) if size is None else size - len(many)
        few = _drawn(few, count, True)
    elif method == "under":
        count = _successes(len(few) / share, 1 - share) if size is None else size - len(few)
        many = _drawn(many, count, False)
    else:
        count = _successes(total := size or frame.height, share)
        many, few = _drawn(many, total - count, True), _drawn(few, count, True)
    chosen = frame[np.concatenate([many, few])]
    if isinstance(classes.dtype, pl.Enum):
        chosen = chosen.with_columns(
            chosen[name].cast(pl.String).cast(factor_dtype([common, rare]))
        )
    return Rebalanced(chosen)
