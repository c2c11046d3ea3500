"""Steps that expand a number into polynomials or splines."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, ClassVar, TypeAlias

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag, check_whole
from tidyval.core.arrays import Floats
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, listing
from tidyval.core.frames import from_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import as_column
from tidyval.core.names import numbered
from tidyval.numerics.bases import (
    MAX_DEGREE,
    MAX_KNOTS,
    Basis,
    Ties,
    b_spline,
    learn_polynomial,
    natural_spline,
    nonnegative_natural_spline,
    place_knots,
)
from tidyval.recipes.define import add_step
from tidyval.recipes.shapes import ExpandStep
from tidyval.recipes.specification import Recipe
from tidyval.recipes.step import Row, Training
from tidyval.rlang.expressions import to_numbers
from tidyval.verbs.decorator import verb
from tidyval.verbs.placeholders import Tune
from tidyval.verbs.selectors import Selection

Options: TypeAlias = Mapping[str, Any] | None


@frozen
class _BasisStep(ExpandStep[Basis]):
    accepts: ClassVar[tuple[str, ...]] = ("numeric",)
    known_options: ClassVar[tuple[str, ...]] = ("knots", "Boundary.knots")

    options: Options

    @property
    def settings(self) -> dict[str, Any]:
        return {str(key).replace("_", "."): value for key, value in (self.options or {}).items()}

    def check(self) -> None:
        if not isinstance(self.options, Mapping | None) or set(self.settings) - {
            *self.known_options
        }:
            raise ArgumentError(
                f"`options` must be a dict with keys among {listing(self.known_options)}, "
                f"not {self.options!r}."
            )

    def flag(self, option: str) -> bool:
        return check_flag(self.settings.get(option, False), option)

    def breaks(self, column: pl.Series, count: int, ties: Ties) -> Floats:
        knots, boundary = self.numbers("knots"), self.numbers("Boundary.knots")
        values = to_numbers(column)
        if ties == "keep" and np.isnan(values).any():
            note_correction("a basis is learned from the known values")
        return place_knots(values, column.name, count, ties, knots, boundary)

    def numbers(self, option: str) -> Floats | None:
        given = self.settings.get(option)
        if given is None:
            return None
        return to_numbers(as_column([given] if isinstance(given, Real) else given, option))

    def names(self, column: str, count: int) -> list[str]:
        return numbered(f"{column}_{self.name}_", count)

    def expand(self, column: pl.Series, learned: Basis) -> Iterable[pl.Series]:
        return map(
            from_floats, self.names(column.name, learned.width), learned(to_numbers(column)).T
        )


@frozen
class Poly(_BasisStep):
    name = "poly"
    title = "Orthogonal polynomials on"
    tidy_columns: ClassVar = {"terms": pl.String, "degree": pl.Int64}
    known_options = ("raw",)

    degree: Any

    def check(self) -> None:
        super().check()
        check_whole(self.degree, "degree", 1, MAX_DEGREE)

    def learn_column(self, column: pl.Series, training: Training) -> Basis:
        return learn_polynomial(to_numbers(column), column.name, int(self.degree), self.flag("raw"))

    def names(self, column: str, count: int) -> list[str]:
        return [f"{column}_poly_{degree}" for degree in range(1, count + 1)]

    def tidy_column(self, learned: Basis) -> Iterable[Row]:
        return [(learned.width,)]

    def untrained_rows(self) -> Iterable[Row]:
        degree = None if isinstance(self.degree, Tune) else int(self.degree)
        return [(label, degree) for label in self.labels()]


@frozen
class Ns(_BasisStep):
    name = "ns"
    title = "Natural splines on"
    accepts = ("numeric", "datetime")
    known_options = ("knots", "Boundary.knots", "intercept")

    deg_free: Any

    def check(self) -> None:
        super().check()
        if self.deg_free is not None:
            check_whole(self.deg_free, "deg_free", 1, MAX_KNOTS)

    def learn_column(self, column: pl.Series, training: Training) -> Basis:
        intercept = self.flag("intercept")
        count = int(self.deg_free or 0) - 1 - intercept
        breaks = self.breaks(column, count, "keep")
        if breaks[-2] == breaks[-1]:
            note_correction("a knot may lie on the upper boundary")
        return natural_spline(breaks, intercept)


@frozen
class Bs(Ns):
    name = "bs"
    title = "B-splines on"

    degree: Any

    def check(self) -> None:
        super().check()
        check_whole(self.degree, "degree", 1, MAX_DEGREE)

    def learn_column(self, column: pl.Series, training: Training) -> Basis:
        degree, intercept = int(self.degree), self.flag("intercept")
        count = int(self.deg_free or 0) - degree - intercept
        return b_spline(self.breaks(column, count, "keep"), degree, intercept)


@frozen
class SplineNatural(_BasisStep):
    name = "spline_natural"
    title = "Natural spline expansion"

    deg_free: Any
    complete_set: bool

    def check(self) -> None:
        super().check()
        check_flag(self.complete_set, "complete_set")
        check_whole(self.deg_free, "deg_free", self.fewest_columns(), MAX_KNOTS)

    def fewest_columns(self) -> int:
        return 2

    def learn_column(self, column: pl.Series, training: Training) -> Basis:
        count = int(self.deg_free) - 1 - self.complete_set
        return nonnegative_natural_spline(self.breaks(column, count, "even"), self.complete_set)

    def names(self, column: str, count: int) -> list[str]:
        return numbered(f"{column}_", count)


@frozen
class SplineB(SplineNatural):
    name = "spline_b"
    title = "Basis spline expansion"

    degree: Any

    def fewest_columns(self) -> int:
        return max(check_whole(self.degree, "degree", 0, MAX_DEGREE) + self.complete_set, 1)

    def learn_column(self, column: pl.Series, training: Training) -> Basis:
        count = int(self.deg_free) - int(self.degree) - self.complete_set
        return b_spline(self.breaks(column, count, "even"), int(self.degree), self.complete_set)


@verb("recipes")
def step_poly(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = "predictor",
    degree: int | Tune = 2,
    options: Options = None,
    keep_original_cols: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Replace `x` with polynomials that are orthonormal on the training rows: `x_poly_1`, ...

    `options={"raw": True}` gives plain powers. Missing values stay missing.

    `degree` is the highest power. For `terms`, `role`, `keep_original_cols`, `skip` and `id`, see
    `recipe`.

    >>> data = pl.DataFrame({"x": [1, 2, 3]})
    >>> tv.recipe("~ x", data).step_poly("x", options={"raw": True}).prep().bake(None).row(2)
    (3.0, 9.0)
    """
    step = Poly(
        options,
        degree,
        terms=terms,
        role=role,
        keep_original_cols=keep_original_cols,
        skip=skip,
        id=id,
    )
    return add_step(recipe, step)


@verb("recipes")
def step_ns(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = "predictor",
    deg_free: int | Tune | None = 2,
    options: Options = None,
    keep_original_cols: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Replace `x` with `deg_free` natural cubic splines, `x_ns_1`, ..., knotted at its quantiles.

    `options` may hold `knots` (which then decide the number of columns), `Boundary.knots` and
    `intercept`. Past the training range, the splines go on in a straight line.

    For `terms`, `role`, `keep_original_cols`, `skip` and `id`, see `recipe`.

    >>> cars = tv.data("mtcars")
    >>> rec = tv.recipe("mpg ~ hp", cars).step_ns("hp", deg_free=3)
    >>> rec.prep().bake(None).columns
    ['mpg', 'hp_ns_1', 'hp_ns_2', 'hp_ns_3']
    """
    step = Ns(
        options,
        deg_free,
        terms=terms,
        role=role,
        keep_original_cols=keep_original_cols,
        skip=skip,
        id=id,
    )
    return add_step(recipe, step)


@verb("recipes")
def step_bs(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = "predictor",
    deg_free: int | Tune | None = None,
    degree: int | Tune = 3,
    options: Options = None,
    keep_original_cols: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Replace `x` with `deg_free` B-splines, `x_bs_1`, ..., and never fewer than `degree`.

    `options` are those of `step_ns`. Past the training range, the splines go on as polynomials.

    For `terms`, `role`, `keep_original_cols`, `skip` and `id`, see `recipe`.

    >>> cars = tv.data("mtcars")
    >>> rec = tv.recipe("mpg ~ hp", cars).step_bs("hp", deg_free=4)
    >>> rec.prep().bake(None).columns
    ['mpg', 'hp_bs_1', 'hp_bs_2', 'hp_bs_3', 'hp_bs_4']
    """
    step = Bs(
        options,
        deg_free,
        degree,
        terms=terms,
        role=role,
        keep_original_cols=keep_original_cols,
        skip=skip,
        id=id,
    )
    return add_step(recipe, step)


@verb("recipes")
def step_spline_natural(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = "predictor",
    deg_free: int | Tune = 10,
    complete_set: bool = False,
    options: Options = None,
    keep_original_cols: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Replace `x` with `deg_free` non-negative natural cubic splines: `x_01`, `x_02`, ...

    `complete_set` keeps the spline that an intercept would make redundant. `options` may hold
    `knots` and `Boundary.knots`. If quantiles of `x` coincide, the knots are evenly spaced.

    For `terms`, `role`, `keep_original_cols`, `skip` and `id`, see `recipe`.

    >>> cars = tv.data("mtcars")
    >>> rec = tv.recipe("mpg ~ hp", cars).step_spline_natural("hp", deg_free=3)
    >>> rec.prep().bake(None).columns
    ['mpg', 'hp_1', 'hp_2', 'hp_3']
    """
    step = SplineNatural(
        options,
        deg_free,
        complete_set,
        terms=terms,
        role=role,
        keep_original_cols=keep_original_cols,
        skip=skip,
        id=id,
    )
    return add_step(recipe, step)


@verb("recipes")
def step_spline_b(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = "predictor",
    deg_free: int | Tune = 10,
    degree: int | Tune = 3,
    complete_set: bool = False,
    options: Options = None,
    keep_original_cols: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Replace `x` with `deg_free` B-splines of a `degree`, otherwise as `step_spline_natural`.

    For `terms`, `role`, `keep_original_cols`, `skip` and `id`, see `recipe`.

    >>> cars = tv.data("mtcars")
    >>> rec = tv.recipe("mpg ~ hp", cars).step_spline_b("hp", deg_free=4)
    >>> rec.prep().bake(None).columns
    ['mpg', 'hp_1', 'hp_2', 'hp_3', 'hp_4']
    """
    step = SplineB(
        options,
        deg_free,
        complete_set,
        degree,
        terms=terms,
        role=role,
        keep_original_cols=keep_original_cols,
        skip=skip,
        id=id,
    )
    return add_step(recipe, step)
