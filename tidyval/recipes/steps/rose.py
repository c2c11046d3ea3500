"""ROSE (Menardi and Torelli 2014): training rows drawn from a kernel density of each class."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl

from tidyval.core.arguments import check_number
from tidyval.core.corrections import note_correction
from tidyval.core.errors import DataError, listing
from tidyval.core.frames import frame_of, from_matrix, pick
from tidyval.core.frozen import frozen
from tidyval.random.draws import rbinom, rnorm
from tidyval.random.stream import current_stream, with_seed
from tidyval.recipes.chains import step_seed
from tidyval.recipes.column_types import NOMINAL, NUMERIC
from tidyval.recipes.define import add_step
from tidyval.recipes.shapes import replace_columns
from tidyval.recipes.specification import Recipe
from tidyval.recipes.statistics import finite_matrix, incomplete_rows
from tidyval.recipes.steps.balance import MadeUpRows, check_growth, rows_by_class
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection


@frozen
class Rose(MadeUpRows):
    name = "rose"
    title = "ROSE based on"
    predictor_types = (*NUMERIC, *NOMINAL, "logical")

    seed: int
    over_ratio: float
    minority_prop: float
    minority_smoothness: float
    majority_smoothness: float

    def check(self) -> None:
        check_number(self.over_ratio, "over_ratio", 0, exclusive=True)
        check_number(self.minority_prop, "minority_prop", 0, 1, exclusive=True)
        check_number(self.minority_smoothness, "minority_smoothness", 0, 1e6)
        check_number(self.majority_smoothness, "majority_smoothness", 0, 1e6)

    def apply(self, learned: Sequence[str], frame: pl.DataFrame) -> pl.DataFrame:
        if not (learned and frame.height):
            return frame
        largest = max(map(len, rows_by_class(frame.get_column(learned[0])).values()))
        size = math.floor(2 * largest * self.over_ratio)
        check_growth(frame, size)
        if not size:
            raise DataError("No row would be left. Raise `over_ratio`.")
        known = self._complete(pick(frame, learned))
        groups = rows_by_class(known.to_series())
        if len(groups) != 2 or min(map(len, groups.values())) < 2:
            raise DataError(
                "It takes two classes with two complete rows each, but "
                f"{learned[0]!r} has {listing(groups)}. Use step_upsample()."
            )
        classes = sorted(groups.values(), key=lambda rows: -len(rows))
        numbers = [column for column in known if column.dtype.is_numeric()]
        with with_seed(self.seed):
            minority = int(rbinom(size, 1, self.minority_prop).sum())
            drawn = [
                rows[current_stream().indices(len(rows), count, replace=True)]
                for rows, count in zip(classes, (size - minority, minority), strict=True)
            ]
            made = known[np.concatenate(drawn)]
            if numbers:
                x, width, points = finite_matrix(numbers), len(numbers), []
                shrinks = (self.majority_smoothness, self.minority_smoothness)
                for rows, origins, shrink in zip(classes, drawn, shrinks, strict=True):
                    # Silverman's bandwidth for a normal density.
                    share = shrink * (4 / (width + 2) / len(rows)) ** (1 / (width + 4))
                    noise = rnorm(len(origins) * width).reshape(width, -1).T
                    points.append(x[origins] + noise * share * x[rows].std(axis=0, ddof=1))
                names = [column.name for column in numbers]
                made = replace_columns(made, from_matrix(names, np.concatenate(points)))
        if frame.width == made.width:
            return self.in_order(learned, made)
        note_correction("the rows that ROSE makes have no other columns")
        return frame_of(
            made.get_column(one.name) if one.name in learned else one.clear(size) for one in frame
        )

    def _complete(self, rows: pl.DataFrame) -> pl.DataFrame:
        incomplete = incomplete_rows(rows, rows.columns)
        if incomplete.any():
            self.warn(
                f"{incomplete.sum()} of {rows.height} rows have a missing value, and no new rows "
                "are drawn from them. Impute before this step to use them."
            )
        return rows.filter(~incomplete)


@verb("themis")
def step_rose(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    over_ratio: float = 1,
    minority_prop: float = 0.5,
    minority_smoothness: float = 1,
    majority_smoothness: float = 1,
    skip: bool = True,
    seed: int | None = None,
    id: str | None = None,
) -> Recipe:
    """Replace the training rows of two classes by made-up rows, about as many of each.

    This is themis's step. There are `over_ratio` times twice the larger class's rows, and each is
    of the smaller class with the chance `minority_prop`. A new row copies a row of its class, and
    adds normal noise to the numbers, scaled by `minority_smoothness` or `majority_smoothness`.
    Columns that are not predictors become missing. New data are left alone. By default, `seed` is
    drawn when the step is added.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, 3.0, 4.0, 8.0, 9.0], "y": list("aaaabb")})
    >>> tv.recipe("y ~ x", data).step_rose("y").prep().bake(None).shape
    (8, 2)
    """
    step = Rose(
        step_seed(seed), over_ratio, minority_prop, minority_smoothness, majority_smoothness,
        terms=terms, role=role, skip=skip, id=id,
    )  # fmt: skip
    return add_step(recipe, step)
