"""Steps that apply a fixed function to numbers."""

import math
from collections.abc import Iterable
from typing import ClassVar

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag, check_number
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError
from tidyval.core.record import frozen
from tidyval.core.selectors import Selection
from tidyval.core.verbs import verb
from tidyval.recipes.define import add_step
from tidyval.recipes.shapes import NumericStep
from tidyval.recipes.specification import Recipe
from tidyval.recipes.step import Row


@frozen
class Log(NumericStep[None]):
    name = "log"
    title = "Log transformation on"
    tidy_columns: ClassVar = {"terms": pl.String, "base": pl.Float64}

    base: float
    offset: float
    signed: bool

    def check(self) -> None:
        if check_number(self.base, "base", 0, exclusive=True) == 1:
            raise ArgumentError("`base` cannot be 1. Use a base such as 2 or 10.")
        if check_number(self.offset, "offset", exclusive=True) and self.signed is True:
            raise ArgumentError("A signed logarithm takes no `offset`. Leave one of the two out.")
        check_flag(self.signed, "signed")

    def compute(self, values: Floats, learned: None) -> Floats:
        inner = np.maximum(np.abs(values), 1) if self.signed else values + self.offset
        # As in R, the usual bases have their own functions, which are exact on their powers.
        exact = {2.0: np.log2, 10.0: np.log10}.get(self.base)
        logs: Floats = exact(inner) if exact else np.log(inner) / math.log(self.base)
        return np.sign(values) * logs if self.signed else logs

    def invert_column(self, values: Floats, learned: None) -> Floats | None:
        return None if self.signed else np.power(float(self.base), values) - self.offset

    def tidy_column(self, learned: None) -> Iterable[Row]:
        return [(self.base,)]

    def untrained_rows(self) -> Iterable[Row]:
        return [(label, self.base) for label in self.labels()]


@verb
def step_log(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    base: float = math.e,
    offset: float = 0,
    skip: bool = False,
    signed: bool = False,
    id: str | None = None,
) -> Recipe:
    """Take the logarithm of `x + offset`, with a warning if that is not positive.

    With `signed`, the result is `sign(x) * log(abs(x))`, and 0 between -1 and 1.
    """
    return add_step(recipe, Log(base, offset, signed, terms=terms, role=role, skip=skip, id=id))
