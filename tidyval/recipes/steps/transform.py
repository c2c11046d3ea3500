"""Steps that apply a fixed function to numbers."""

import math
from collections.abc import Callable, Iterable
from typing import ClassVar

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag, check_number, check_string
from tidyval.core.arrays import Floats
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError
from tidyval.core.frames import (
    from_floats,
    from_matrix,
    to_floats,
    to_matrix,
)
from tidyval.core.frozen import frozen
from tidyval.numerics.log_odds import logistic, logit
from tidyval.numerics.logarithms import log10
from tidyval.recipes.column_types import NUMERIC
from tidyval.recipes.define import add_step
from tidyval.recipes.shapes import (
    ExpandStep,
    NumericStep,
    replace_columns,
)
from tidyval.recipes.specification import Recipe
from tidyval.recipes.step import Row, Step, Training
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection

_LARGEST_EXPONENT = np.log(np.finfo(np.float64).max)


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
        inner = np.maximum(np.abs(values), 1) if self.signed else values
        if self.offset:
            inner = inner + self.offset
        # As in R, the usual bases have their own functions, which are exact on their powers.
        usual: dict[float, Callable[[Floats], Floats]] = {math.e: np.log, 2: np.log2, 10: log10}
        exact = usual.get(self.base)
        logs: Floats = exact(inner) if exact else np.log(inner) / math.log(self.base)
        return np.sign(values) * logs if self.signed else logs

    def invert_column(self, values: Floats, learned: None) -> Floats | None:
        return None if self.signed else np.power(float(self.base), values) - self.offset

    def tidy_column(self, learned: None) -> Iterable[Row]:
        return [(self.base,)]

    def untrained_rows(self) -> Iterable[Row]:
        return [(label, self.base) for label in self.labels()]


@verb("recipes")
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

    `base` is e by default. For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [1, 10, 1000]})
    >>> rec = tv.recipe("~ .", data).step_log("x", base=10)
    >>> rec.prep().bake(None)["x"].round(2).to_list()
    [0.0, 1.0, 3.0]
    """
    return add_step(recipe, Log(base, offset, signed, terms=terms, role=role, skip=skip, id=id))


@frozen
class Sqrt(NumericStep[None]):
    name = "sqrt"
    title = "Square root transformation on"

    def compute(self, values: Floats, learned: None) -> Floats:
        return np.sqrt(values)

    def invert_column(self, values: Floats, learned: None) -> Floats:
        # A model can predict below zero, where squaring would turn the order around.
        return np.square(np.maximum(values, 0))


@verb("recipes")
def step_sqrt(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Take the square root, with a warning for negative values.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [1, 4, 25]})
    >>> rec = tv.recipe("~ .", data).step_sqrt("x")
    >>> rec.prep().bake(None)["x"].round(2).to_list()
    [1.0, 2.0, 5.0]
    """
    return add_step(recipe, Sqrt(terms=terms, role=role, skip=skip, id=id))


@frozen
class Inverse(NumericStep[None]):
    name = "inverse"
    title = "Inverse transformation on"

    offset: float

    def check(self) -> None:
        check_number(self.offset, "offset", exclusive=True)

    def compute(self, values: Floats, learned: None) -> Floats:
        return 1 / (values + self.offset)

    def invert_column(self, values: Floats, learned: None) -> Floats:
        return 1 / values - self.offset


@verb("recipes")
def step_inverse(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    offset: float = 0,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Take `1 / (x + offset)`.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [1, 4, 25]})
    >>> rec = tv.recipe("~ .", data).step_inverse("x")
    >>> rec.prep().bake(None)["x"].round(2).to_list()
    [1.0, 0.25, 0.04]
    """
    return add_step(recipe, Inverse(offset, terms=terms, role=role, skip=skip, id=id))


@frozen
class Logit(NumericStep[None]):
    name = "logit"
    title = "Logit transformation on"

    offset: float

    def check(self) -> None:
        check_number(self.offset, "offset", 0, 1)

    def compute(self, values: Floats, learned: None) -> Floats:
        if ((values < 0) | (values > 1)).any():
            note_correction("no log odds outside 0 to 1")
        return logit(values + self.offset * (values == 0) - self.offset * (values == 1))

    def invert_column(self, values: Floats, learned: None) -> Floats:
        return logistic(values)


@verb("recipes")
def step_logit(
    recipe: Recipe,
    *terms: Selection,
    offset: float = 0,
    role: str | None = None,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Take the log odds of proportions; `offset` moves exact zeros and ones inwards.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [0.1, 0.5, 0.9]})
    >>> rec = tv.recipe("~ .", data).step_logit("x")
    >>> rec.prep().bake(None)["x"].round(2).to_list()
    [-2.2, 0.0, 2.2]
    """
    return add_step(recipe, Logit(offset, terms=terms, role=role, skip=skip, id=id))


@frozen
class Invlogit(NumericStep[None]):
    name = "invlogit"
    title = "Inverse logit on"

    def compute(self, values: Floats, learned: None) -> Floats:
        return logistic(values)

    def invert_column(self, values: Floats, learned: None) -> Floats:
        return logit(values)


@verb("recipes")
def step_invlogit(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Turn log odds into proportions.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [-2, 0, 2]})
    >>> rec = tv.recipe("~ .", data).step_invlogit("x")
    >>> rec.prep().bake(None)["x"].round(2).to_list()
    [0.12, 0.5, 0.88]
    """
    return add_step(recipe, Invlogit(terms=terms, role=role, skip=skip, id=id))


@frozen
class Relu(ExpandStep[None]):
    name = "relu"
    title = "Adding relu transform for"
    accepts = NUMERIC
    tidy_columns: ClassVar = {"terms": pl.String, "shift": pl.Float64, "reverse": pl.Boolean}

    shift: float
    reverse: bool
    smooth: bool
    prefix: str

    def check(self) -> None:
        check_number(self.shift, "shift", exclusive=True)
        check_flag(self.reverse, "reverse")
        check_flag(self.smooth, "smooth")
        check_string(self.prefix, "prefix")

    def expand(self, column: pl.Series, learned: None) -> Iterable[pl.Series]:
        values = to_floats(column)
        past = self.shift - values if self.reverse else values - self.shift
        prefix = "left_relu_" if self.reverse and self.prefix == "right_relu_" else self.prefix
        if self.smooth and (past > _LARGEST_EXPONENT).any():
            note_correction("a smooth hinge does not overflow")
        with np.errstate(invalid="ignore"):
            hinge = np.logaddexp(past, 0) if self.smooth else np.maximum(past, 0)
        return [from_floats(prefix + column.name, hinge)]

    def tidy_column(self, learned: None) -> Iterable[Row]:
        return [(self.shift, self.reverse)]

    def untrained_rows(self) -> Iterable[Row]:
        return [(label, self.shift, self.reverse) for label in self.labels()]


@verb("recipes")
def step_relu(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = "predictor",
    shift: float = 0,
    reverse: bool = False,
    smooth: bool = False,
    prefix: str = "right_relu_",
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Add the hinge `max(x - shift, 0)`; `reverse` mirrors it and `smooth` makes it a softplus.

    For `terms`, `role`, `prefix`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, 6.0]})
    >>> rec = tv.recipe("~ .", data).step_relu("x", shift=2)
    >>> rec.prep().bake(None)["right_relu_x"].to_list()
    [0.0, 0.0, 4.0]
    """
    step = Relu(
        shift,
        reverse,
        smooth,
        prefix,
        keep_original_cols=True,
        terms=terms,
        role=role,
        skip=skip,
        id=id,
    )
    return add_step(recipe, step)


@frozen
class SpatialSign(Step[list[str]]):
    name = "spatialsign"
    title = "Spatial sign on"
    accepts = NUMERIC

    na_rm: bool

    def check(self) -> None:
        check_flag(self.na_rm, "na_rm")

    def learn(self, columns: list[pl.Series], training: Training) -> list[str]:
        if columns and training.weights is not None:
            note_correction("the spatial sign has length one whatever the row's weight")
        return [column.name for column in columns]

    def apply(self, learned: list[str], frame: pl.DataFrame) -> pl.DataFrame:
        values = to_matrix([frame.get_column(name) for name in learned], frame.height)
        with np.errstate(all="ignore"):
            # Dividing by the largest value first keeps the squares from overflowing.
            values /= np.fmax.reduce(np.abs(values), axis=1, initial=0)[:, None]
            add = np.nansum if self.na_rm else np.sum
            values /= np.sqrt(add(values * values, axis=1))[:, None]
        return replace_columns(frame, from_matrix(list(learned), values))


@verb("recipes")
def step_spatialsign(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = "predictor",
    na_rm: bool = True,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Divide the selected values of each row by their Euclidean length. Normalise them first.

    `na_rm` leaves missing values out of the length. For `terms`, `role`, `skip` and `id`, see
    `recipe`.

    >>> data = pl.DataFrame({"x": [3.0, 0.0], "z": [4.0, 2.0]})
    >>> rec = tv.recipe("~ .", data).step_spatialsign("x", "z")
    >>> rec.prep().bake(None)["x"].round(2).to_list()
    [0.6, 0.0]
    """
    return add_step(recipe, SpatialSign(na_rm, terms=terms, role=role, skip=skip, id=id))
