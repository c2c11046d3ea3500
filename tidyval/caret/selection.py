"""caret's rules for choosing a row of results that are sorted from the simplest model on."""

import math

import numpy as np

from tidyval.core.arguments import check_flag, check_number, check_whole
from tidyval.core.arrays import Floats
from tidyval.core.corrections import note_correction
from tidyval.core.errors import DataError
from tidyval.core.frames import get_column, to_floats
from tidyval.core.intake import Data, as_frame
from tidyval.verbs.decorator import verb


def _losses(x: Data, metric: str, maximize: bool) -> Floats:
    values = to_floats(get_column(as_frame(x, "x"), metric, "metric"))
    if np.isnan(values).all():
        raise DataError(f"Every value of {metric!r} is missing. Choose another `metric`.")
    return -values if check_flag(maximize, "maximize") else values


@verb("caret", gives_rows=True)
def best(x: Data, metric: str, maximize: bool) -> int:
    """The zero-based number of the first row with the best value.

    >>> from tidyval import caret
    >>> scores = pl.DataFrame({"RMSE": [3.0, 2.02, 2.0]})
    >>> caret.best(scores, "RMSE", maximize=False)
    2
    """
    return int(np.nanargmin(_losses(x, metric, maximize)))


@verb("caret", gives_rows=True)
def oneSE(x: Data, metric: str, num: int, maximize: bool) -> int:
    """The first row within one standard error of the best, given `num` resamples."""
    losses = _losses(x, metric, maximize)
    top = np.nanargmin(losses)
    spread = to_floats(get_column(as_frame(x, "x"), f"{metric}SD", "metric"))[top]
    if np.isnan(spread):
        note_correction("the best candidate when there is no standard error")
    margin = np.nan_to_num(spread) / math.sqrt(check_whole(num, "num"))
    return int(np.argmax(losses <= losses[top] + margin))


@verb("caret", gives_rows=True)
def tolerance(x: Data, metric: str, tol: float = 1.5, *, maximize: bool) -> int:
    """The first row that is less than `tol` percent worse than the best, or else the best.

    Unlike in R, this holds when the best value is zero or negative too.

    `x` has a row for each candidate, simplest first, and `maximize` says whether more of `metric`
    is better.

    >>> from tidyval import caret
    >>> scores = pl.DataFrame({"RMSE": [3.0, 2.02, 2.0]})
    >>> caret.tolerance(scores, "RMSE", tol=2, maximize=False)
    1
    """
    losses, limit = _losses(x, metric, maximize), check_number(tol, "tol", 0)
    least = np.nanmin(losses)
    if limit == 0 or (least >= 0 if maximize else least <= 0):
        note_correction("tolerance of a best value that is not positive")
    with np.errstate(divide="ignore", invalid="ignore"):
        return int(np.argmax(((losses - least) / abs(least) * 100 < limit) | (losses == least)))
