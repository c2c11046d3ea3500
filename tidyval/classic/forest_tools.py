"""randomForest's `tuneRF` and `na.roughfix`."""

import math
from collections.abc import Callable
from typing import Any

import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import Table, read_given
from tidyval.classic.forests import RandomForest, randomForest
from tidyval.core.arguments import check_flag, check_number, check_whole
from tidyval.core.errors import DataError
from tidyval.core.intake import Data, as_frame


@verb("randomForest", options=True, replay="never")
def tuneRF(
    x: Table,
    y: Table,
    mtryStart: int | None = None,
    ntreeTry: int = 50,
    stepFactor: float = 2,
    improve: float = 0.05,
    trace: bool = True,
    *,
    doBest: bool = False,
    **options: Any,
) -> pl.DataFrame | RandomForest:
    """Search for the `mtry` with the least out-of-bag error of forests of `ntreeTry` trees.

    From `mtryStart`, it divides and then multiplies by `stepFactor` while the error falls by the
    share `improve`. `trace` prints each error, and `doBest` gives the best forest in place of their
    table. `x`, `y` and further arguments go to `randomForest`.

    >>> cars = tv.data("mtcars")
    >>> tv.classic.tuneRF(cars[:, 1:], cars["mpg"], trace=False).columns
    ['mtry', 'OOBError']
    """
    given, errors = read_given(x, y), dict[int, float]()
    width, factor = given.frame.width, check_number(stepFactor, "stepFactor", 0, exclusive=True)
    usual = max(width // 3, 1) if given.mode == "regression" else math.isqrt(width)
    start = usual if mtryStart is None else check_whole(mtryStart, "mtryStart", 1, width)

    def forest(mtry: int, **size: Any) -> RandomForest:
        # A factor under 1 leads past the number of predictors, which R takes for all of them.
        return randomForest(x, y, mtry=min(mtry, width), **size, **options)

    def error_of(mtry: int) -> float:
        errors[mtry] = forest(mtry, ntree=ntreeTry).fit.prediction_error
        if check_flag(trace, "trace"):
            print(f"mtry = {mtry}  OOB error = {errors[mtry]:.7g}")
        return errors[mtry]

    least = error_of(start)
    moves: list[Callable[[int], int]] = [
        lambda m: math.ceil(m / factor),
        lambda m: min(width, max(1, math.floor(m * factor))),
    ]
    for move in moves:
        mtry = start
        while least and move(mtry) != mtry:
            if 1 - error_of(mtry := move(mtry)) / least <= check_number(improve, "improve", 0):
                break
            least = errors[mtry]
    table = pl.DataFrame(sorted(errors.items()), ["mtry", "OOBError"], orient="row")
    if not check_flag(doBest, "doBest"):
        return table
    return forest(min(sorted(errors), key=errors.__getitem__))


@verb("randomForest", name="na.roughfix", replay="never")
def na_roughfix(object: Data) -> pl.DataFrame:
    """The frame with each missing number as its column's median, and each level as the commonest.

    >>> tv.classic.na_roughfix(pl.DataFrame({"a": [1, None, 4]}))["a"].to_list()
    [1.0, 2.5, 4.0]
    """
    frame, filled = as_frame(object), []
    for column in (each.fill_nan(None) if each.dtype.is_float() else each for each in frame):
        if not column.has_nulls():
            continue
        if column.is_null().all():
            raise DataError(f"{column.name!r} has no value to fill its gaps with. Drop it.")
        if column.dtype.is_numeric():
            filled.append(column.cast(pl.Float64).fill_null(column.median()))
        elif isinstance(column.dtype, pl.Enum):
            filled.append(column.fill_null(column.drop_nulls().mode().sort().first()))
        else:
            raise DataError(f"{column.name!r} must be numeric or a factor. See tv.factor().")
    return frame.with_columns(filled)
