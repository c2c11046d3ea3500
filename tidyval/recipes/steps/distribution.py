"""Steps that reshape a column's distribution: power transforms and percentiles."""

import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import polars as pl

from tidyval.core.arguments import (
    check_choice,
    check_flag,
    check_numbers,
    check_options,
    check_whole,
)
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.frozen import frozen
from tidyval.core.quantiles import quantiles
from tidyval.recipes.define import add_step
from tidyval.recipes.shapes import (
    NumericStep,
)
from tidyval.recipes.specification import Recipe
from tidyval.recipes.statistics import (
    finite,
    note_passed_over,
    observed,
)
from tidyval.recipes.step import Row, Training
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection

# A power this near to zero is taken as the logarithm, and one this near to a limit as not found.
_NEAR = 1e-3
_SEARCH_TOLERANCE = 1e-4


def _power(logs: Floats, power: float) -> Floats:
    """(x^power - 1) / power, from log(x)."""
    return logs if abs(power) < _NEAR else (np.exp(power * logs) - 1) / power


def _logs_of(transformed: Floats, power: float) -> Floats:
    """The inverse of `_power`. Past the end of its range, this is the limit."""
    if abs(power) < _NEAR:
        return transformed
    return np.log1p(np.maximum(power * transformed, -1)) / power


def _has_distinct(values: Floats, count: int) -> bool:
    return any(len(np.unique(part)) >= count for part in (values[: 20 * count], values))


@frozen
class _PowerTransform(NumericStep[float]):
    parity = "power_transform"
    tidy_columns: ClassVar = {"terms": pl.String, "value": pl.Float64}

    limits: Sequence[float]
    num_unique: int

    def check(self) -> None:
        check_whole(self.num_unique, "num_unique", 0)
        if len(set(check_numbers(self.limits, "limits"))) != 2 or len(self.limits) != 2:
            raise ArgumentError(f"`limits` must be two different numbers, not {self.limits!r}.")

    def estimate(self, column: pl.Series) -> float | None:
        """The power, or None to leave the column as it is."""
        raise NotImplementedError

    def learn(self, columns: list[pl.Series], training: Training) -> dict[str, float]:
        powers = {column.name: self.estimate(column) for column in columns}
        return {name: power for name, power in powers.items() if power is not None}

    def reads(self, learned: dict[str, float], selected: Sequence[str]) -> Collection[str]:
        return list(learned)

    def affected(self, learned: dict[str, float], selected: Sequence[str]) -> Sequence[str]:
        return list(learned)

    def likeliest(self, above: Floats, below: Floats) -> float | None:
        """The power under which the values look most normal, from the logs of their two sides."""
        from scipy.optimize import fminbound

        count, slope = len(above) + len(below), above.sum() - below.sum()

        def loss(power: float) -> float:
            values = _power(above, power)
            if len(below):
                values = np.concatenate([values, -_power(below, 2 - power)])
            centred = values - values.sum() / count
            value = count / 2 * np.log(centred @ centred / count) - (power - 1) * slope
            return float(value) if np.isfinite(value) else sys.float_info.max

        low, high = sorted(self.limits)
        with np.errstate(all="ignore"):
            best = float(fminbound(loss, low, high, xtol=_SEARCH_TOLERANCE))
            is_found = low + _NEAR < best < high - _NEAR and loss(best) < sys.float_info.max
        return best if is_found else None


@frozen
class BoxCox(_PowerTransform):
    name = "BoxCox"
    title = "Box-Cox transformation on"

    def estimate(self, column: pl.Series) -> float | None:
        note_passed_over(column)
        values, _ = observed(column, least=0)
        finite(float(values.max(initial=0)), column)
        if not _has_distinct(values, max(int(self.num_unique), 2)):
            reason = "it has fewer than `num_unique` different values"
        elif values.min() <= 0:
            reason = "it has values that are not positive; step_YeoJohnson() can take those"
        elif (power := self.likeliest(np.log(values), values[:0])) is None:
            reason = "its best power is not within `limits`"
        else:
            return power
        self.warn(f"Column {column.name!r} is left as it is, as {reason}.")
        return None

    def compute(self, values: Floats, learned: float) -> Floats:
        return _power(np.log(values), learned)

    def invert_column(self, values: Floats, learned: float) -> Floats:
        return np.exp(_logs_of(values, learned))


@verb("recipes")
def step_BoxCox(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    limits: Sequence[float] = (-5, 5),
    num_unique: int = 5,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Raise positive numbers to the power, within `limits`, that makes them most nearly normal.

    A column with values that are not positive, or with fewer than `num_unique` different ones, is
    left as it is, with a warning. Missing values are passed over, where R stops.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> cars = tv.data("mtcars")
    >>> rec = tv.recipe("~ .", cars).step_BoxCox("hp")
    >>> rec.prep().tidy(1)["value"].round(2).to_list()
    [0.09]
    """
    return add_step(recipe, BoxCox(limits, num_unique, terms=terms, role=role, skip=skip, id=id))


@frozen
class YeoJohnson(_PowerTransform):
    name = "YeoJohnson"
    title = "Yeo-Johnson transformation on"

    na_rm: bool

    def check(self) -> None:
        super().check()
        check_flag(self.na_rm, "na_rm")

    def estimate(self, column: pl.Series) -> float | None:
        values, _ = observed(column, na_rm=self.na_rm, least=0)
        if not _has_distinct(values, max(int(self.num_unique), 2)):
            return None
        logs, negative = np.log1p(np.abs(values)), values < 0
        finite(float(logs.max()), column)
        return self.likeliest(logs[~negative], logs[negative])

    def compute(self, values: Floats, learned: float) -> Floats:
        logs, negative = np.log1p(np.abs(values)), np.flatnonzero(values < 0)
        mirrored = -_power(logs[negative], 2 - learned)
        result = _power(logs, learned)
        result[negative] = mirrored
        return result

    def invert_column(self, values: Floats, learned: float) -> Floats:
        above, below = _logs_of(values, learned), _logs_of(-values, 2 - learned)
        return np.where(values < 0, -np.expm1(below), np.expm1(above))


@verb("recipes")
def step_YeoJohnson(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    limits: Sequence[float] = (-5, 5),
    num_unique: int = 5,
    na_rm: bool = True,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Apply the power transform for numbers of either sign that makes them most nearly normal.

    A column with fewer than `num_unique` different values, or whose best power is not within
    `limits`, is left as it is. `tidy` lists the powers.

    `na_rm` passes over missing values when the power is estimated. For `terms`, `role`, `skip` and
    `id`, see `recipe`.

    >>> cars = tv.data("mtcars")
    >>> rec = tv.recipe("~ .", cars).step_YeoJohnson("hp")
    >>> rec.prep().tidy(1)["value"].round(2).to_list()
    [0.09]
    """
    return add_step(
        recipe, YeoJohnson(limits, num_unique, na_rm, terms=terms, role=role, skip=skip, id=id)
    )


_OUTSIDE = ("none", "lower", "upper", "both")


@frozen
class Percentile(NumericStep[tuple[Floats, Floats]]):
    name = "percentile"
    title = "Percentile transformation on"
    tidy_columns: ClassVar = {"terms": pl.String, "value": pl.Float64, "percentile": pl.Float64}

    options: Mapping[str, Any] | None
    outside: str

    def check(self) -> None:
        check_choice(self.outside, "outside", _OUTSIDE)
        self._shares()

    def _shares(self) -> Floats:
        options = check_options(self.options, {"probs": np.arange(101) / 100})
        return np.unique(check_numbers(options["probs"], "probs", 0, 1))

    def learn_column(self, column: pl.Series, training: Training) -> tuple[Floats, Floats]:
        note_passed_over(column)
        (values, weights), shares = observed(column, training.weights), self._shares()
        if weights is None:
            points = quantiles(np.sort(values), shares)
        else:
            order = np.argsort(values)
            reached = np.cumsum(weights[order]) / weights.sum()
            points = values[order[np.searchsorted(reached, shares)]]
        points, first = np.unique(points, return_index=True)
        if len(points) < 2:
            raise DataError(
                f"Column {column.name!r} has fewer than two different percentiles. "
                "Remove it first with step_zv(), or give more `probs`."
            )
        finite(float(np.abs(points).max()), column)
        return points, shares[first]

    def compute(self, values: Floats, learned: tuple[Floats, Floats]) -> Floats:
        left = None if self.outside in ("lower", "both") else np.nan
        right = None if self.outside in ("upper", "both") else np.nan
        return np.asarray(np.interp(values, *learned, left, right))

    def invert_column(self, values: Floats, learned: tuple[Floats, Floats]) -> Floats:
        points, shares = learned
        return np.asarray(np.interp(values, shares, points))

    def tidy_column(self, learned: tuple[Floats, Floats]) -> Iterable[Row]:
        points, shares = learned
        return zip(points, 100 * shares, strict=True)


@verb("recipes")
def step_percentile(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    options: Mapping[str, Any] | None = None,
    outside: str = "none",
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Replace numbers by the share of the training values below them, from 0 to 1.

    `options={"probs": [...]}` sets the quantiles to interpolate between, by default every percent.
    A value beyond them becomes missing, with a warning, unless `outside` is "lower", "upper" or
    "both", which give it the nearest share.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, 6.0]})
    >>> rec = tv.recipe("~ .", data).step_percentile("x")
    >>> rec.prep().bake(None)["x"].round(2).to_list()
    [0.0, 0.5, 1.0]
    """
    return add_step(recipe, Percentile(options, outside, terms=terms, role=role, skip=skip, id=id))
