"""Steps that add the usual terms of a time series: cycles, lags and a constant."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any, ClassVar, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arguments import check_number, check_string, check_whole, one_or_more
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.factors import number_label
from tidyval.core.frames import from_floats
from tidyval.core.frozen import frozen
from tidyval.core.series import unnamed
from tidyval.recipes.define import add_step
from tidyval.recipes.shapes import ExpandStep, append_columns
from tidyval.recipes.specification import Recipe
from tidyval.recipes.step import Row, Step, Training
from tidyval.rlang.expressions import to_numbers
from tidyval.verbs.decorator import verb
from tidyval.verbs.placeholders import Tune
from tidyval.verbs.selectors import Selection


class Cycle(NamedTuple):
    start: float
    size: float


@frozen
class Harmonic(ExpandStep[Cycle]):
    name = "harmonic"
    title = "Harmonic numeric variables for"
    accepts = ("numeric", "date", "datetime")
    tidy_columns: ClassVar = {
        "terms": pl.String,
        "starting_val": pl.Float64,
        "cycle_size": pl.Float64,
        "frequency": pl.Float64,
        "key": pl.String,
    }

    frequency: Any
    cycle_size: Any
    starting_val: Any

    @property
    def frequencies(self) -> list[float]:
        return sorted(
            {check_number(f, "frequency", exclusive=True) for f in one_or_more(self.frequency)}
        )

    def check(self) -> None:
        if not self.frequencies:
            raise ArgumentError("`frequency` must have at least one number.")
        for size in one_or_more(self.cycle_size):
            check_number(size, "cycle_size", 0, exclusive=True)

    def learn(self, columns: list[pl.Series], training: Training) -> dict[str, Cycle]:
        starts, sizes = (
            self._for_each(name, len(columns)) for name in ("starting_val", "cycle_size")
        )
        return {
            column.name: Cycle(_start(start, column), float(size))
            for column, start, size in zip(columns, starts, sizes, strict=True)
        }

    def _for_each(self, argument: str, count: int) -> list[Any]:
        values = one_or_more(getattr(self, argument))
        if count and len(values) not in (1, count):
            raise ArgumentError(
                f"`{argument}` needs one value, or one for each of {count} columns."
            )
        return values if len(values) == count else values[:1] * count

    def expand(self, column: pl.Series, learned: Cycle) -> Iterable[pl.Series]:
        angle = 2 * (np.pi * ((to_numbers(column) - learned.start) / learned.size))
        with np.errstate(invalid="ignore"):
            return [
                from_floats(f"{column.name}_{wave.__name__}_{number}", wave(angle * frequency))
                for wave in (np.sin, np.cos)
                for number, frequency in enumerate(self.frequencies, 1)
            ]

    def tidy_rows(self, learned: dict[str, Cycle], selected: Sequence[str]) -> Iterable[Row]:
        return [
            (name, *cycle, frequency, f"{name}_{wave}_{number_label(frequency)}")
            for name, cycle in learned.items()
            for wave in ("sin", "cos")
            for frequency in self.frequencies
        ]


def _start(value: object, column: pl.Series) -> float:
    """The starting value in the column's own unit."""
    if not isinstance(value, date):
        return 0.0 if value is None else check_number(value, "starting_val", exclusive=True)
    if not column.dtype.is_temporal():
        raise DataError(f"Column {column.name!r} holds no dates. Make `starting_val` a number.")
    start = pl.Series([value]).cast(pl.Date if column.dtype == pl.Date else pl.Datetime)
    if isinstance(column.dtype, pl.Datetime) and getattr(value, "tzinfo", None) is None:
        start = start.dt.replace_time_zone(column.dtype.time_zone, ambiguous="earliest")
    return float(to_numbers(start)[0])


@frozen
class Lag(ExpandStep[None]):
    name = "lag"
    works_by_row = False
    title = "Lagging"

    lag: Any
    prefix: str
    default: Any

    @property
    def lags(self) -> list[int]:
        return [check_whole(lag, "lag", 0, 2**31) for lag in one_or_more(self.lag)]

    def check(self) -> None:
        if not self.lags:
            raise ArgumentError("`lag` must have at least one number.")
        check_string(self.prefix, "prefix")
        if not (
            self.default is None or np.isscalar(self.default) or isinstance(self.default, date)
        ):
            raise ArgumentError(
                f"`default` must be a number, string or date, not {self.default!r}."
            )

    def expand(self, column: pl.Series, learned: None) -> Iterable[pl.Series]:
        values, filler = unnamed(column), self._filler(column)
        for lag in self.lags:
            kept = max(len(values) - lag, 0)
            lagged = pl.concat([filler.new_from_index(0, len(values) - kept), values.head(kept)])
            yield lagged.alias(f"{self.prefix}{lag}_{column.name}")

    def _filler(self, column: pl.Series) -> pl.Series:
        if self.default is None:
            return unnamed(column).clear(1)
        filler = pl.Series([self.default], dtype=column.dtype, strict=False)
        if filler[0] != self.default and not (column.dtype.is_float() and filler[0] is not None):
            raise DataError(
                f"`default` is {self.default!r}, which column {column.name!r} of type "
                f"{column.dtype} cannot hold. Give a value of that type."
            )
        return filler


@frozen
class Intercept(Step[None]):
    name = "intercept"
    title = "Adding intercept named"
    tidy_columns: ClassVar = {"value": pl.String}

    column: str
    value: float

    def check(self) -> None:
        check_number(self.value, "value", exclusive=True)
        if not isinstance(self.column, str):
            raise ArgumentError(f"`name` must be a string, not {self.column!r}.")

    def learn(self, columns: list[pl.Series], training: Training) -> None:
        return None

    def apply(self, learned: None, frame: pl.DataFrame) -> pl.DataFrame:
        constant = pl.Series(self.column, [self.value]).new_from_index(0, frame.height)
        return append_columns(constant.to_frame(), frame.get_columns())

    def labels(self) -> list[str]:
        return [self.column]

    def affected(self, learned: None, selected: Sequence[str]) -> Sequence[str]:
        return [self.column]


@verb("recipes")
def step_harmonic(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = "predictor",
    frequency: float | Sequence[float] | Tune,
    cycle_size: float | Sequence[float],
    starting_val: float | date | Sequence[float | date] | None = None,
    keep_original_cols: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Replace `x` with a sine and a cosine for each `frequency`: `x_sin_1`, ..., `x_cos_1`, ...

    The angle is `2 * pi * frequency * (x - starting_val) / cycle_size`. Dates count in days, and
    times in seconds.

    For `terms`, `role`, `keep_original_cols`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"month": [1, 4, 7]})
    >>> rec = tv.recipe("~ .", data).step_harmonic("month", frequency=1, cycle_size=12)
    >>> rec.prep().bake(None).columns
    ['month_sin_1', 'month_cos_1']
    """
    step = Harmonic(
        frequency,
        cycle_size,
        starting_val,
        terms=terms,
        role=role,
        keep_original_cols=keep_original_cols,
        skip=skip,
        id=id,
    )
    return add_step(recipe, step)


@verb("recipes")
def step_lag(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = "predictor",
    lag: int | Sequence[int] = 1,
    prefix: str = "lag_",
    default: object = None,
    keep_original_cols: bool = True,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Add each column's value from `lag` rows earlier, as `lag_1_x`, with `default` at the start.

    The earlier rows are those of the data being baked, which must be in order.

    For `terms`, `role`, `prefix`, `keep_original_cols`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, 6.0]})
    >>> rec = tv.recipe("~ .", data).step_lag("x")
    >>> rec.prep().bake(None)["lag_1_x"].to_list()
    [None, 1.0, 2.0]
    """
    step = Lag(
        lag,
        prefix,
        default,
        terms=terms,
        role=role,
        keep_original_cols=keep_original_cols,
        skip=skip,
        id=id,
    )
    return add_step(recipe, step)


@verb("recipes")
def step_intercept(
    recipe: Recipe,
    *,
    role: str | None = "predictor",
    name: str = "intercept",
    value: float = 1,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Add a constant as the first column.

    For `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, 6.0]})
    >>> rec = tv.recipe("~ .", data).step_intercept()
    >>> rec.prep().bake(None).row(0, named=True)
    {'intercept': 1, 'x': 1.0}
    """
    return add_step(recipe, Intercept(name, value, role=role, skip=skip, id=id))
