"""`BoxCoxTrans`: the Box-Cox transformation of one vector."""

import polars as pl

from tidyval.caret.preprocessing import PreProcess, preProcess
from tidyval.core.errors import DataError
from tidyval.core.frames import is_missing
from tidyval.core.frozen import frozen
from tidyval.core.intake import Vector, as_column
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import BoxCoxVerbs


@frozen
class BoxCox(BoxCoxVerbs):
    """`lambda_` is the power, or NaN if none could be estimated from the `n` values."""

    learned: PreProcess
    n: int

    @property
    def lambda_(self) -> float:
        return self.learned.powers("BoxCox").get("y", float("nan"))

    def __repr__(self) -> str:
        found = self.learned.powers("BoxCox") and f"Estimated Lambda: {self.lambda_:.1f}"
        return (
            f"Box-Cox Transformation\n\n{self.n} data points used to estimate Lambda\n\n"
            f"{found or 'Lambda could not be estimated; no transformation is applied'}"
        )


@verb("caret", dotted="na_rm", replay="never")
def BoxCoxTrans(y: Vector, na_rm: bool = False) -> BoxCox:
    """Find the power, in tenths from -2 to 2, that makes `y` most nearly normal.

    `na_rm` drops missing values. Apply the result with `predict`.

    >>> round(tv.caret.BoxCoxTrans(tv.data("mtcars")["hp"]).lambda_, 1)
    0.1
    """
    values = as_column(y, "y")
    if (gaps := is_missing(values)).any() and not na_rm:
        raise DataError("`y` has missing values. Drop them with na_rm=True.")
    return BoxCox(preProcess(values.filter(~gaps).to_frame("y"), "BoxCox"), int((~gaps).sum()))


@verb("caret", replay="never")
def predict(object: BoxCox, newdata: Vector) -> pl.Series:
    """Transform the values in `newdata`."""
    return object.learned.predict(as_column(newdata, "newdata").to_frame("y")).to_series()
