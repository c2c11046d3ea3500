"""Steps that even out the classes by how near their rows lie to the other classes."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats, Ints, check_cells
from tidyval.core.errors import DataError
from tidyval.core.frozen import frozen
from tidyval.random.draws import sample_int
from tidyval.recipes.chains import step_seed
from tidyval.recipes.define import add_step
from tidyval.recipes.specification import Recipe
from tidyval.recipes.statistics import finite_matrix
from tidyval.recipes.steps.balance import MadeUpRows, Smote, rows_by_class
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection


def _nearest(x: Floats, rows: Ints, count: int) -> Ints:
    """For some rows, themselves and their `count` nearest, with ties settled as in R."""
    from tidyval.numerics.priority_search import nearest_by_priority

    if len(x) <= count:
        raise DataError(f"The step needs over {count} rows. Lower `neighbors`, or add rows.")
    check_cells(len(rows), count, "The neighbours", "Lower `neighbors`.")
    return np.asarray(nearest_by_priority(np.array(x.T, order="C"), rows, count + 1))


@frozen
class Adasyn(Smote):
    name = "adasyn"
    title = "Adasyn based on"

    def origins(self, x: Floats, rows: Ints, count: int) -> Ints:
        strangers = (~np.isin(_nearest(x, rows, int(self.neighbors)), rows)).sum(axis=1)
        if not (strangers > 1).any():
            raise DataError("No row lies among those of other classes. Use step_smote().")
        return sample_int(len(rows), count, replace=True, prob=np.maximum(strangers - 1, 0)) - 1


@verb("themis")
def step_adasyn(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    over_ratio: float = 1,
    neighbors: int = 5,
    skip: bool = True,
    seed: int | None = None,
    id: str | None = None,
) -> Recipe:
    """Like `step_smote`, but a row gives more new ones the more of its `neighbors` differ in class.

    This is themis's step (He and others, 2008). See `step_smote` for `over_ratio` and `seed`.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> rec = tv.recipe("Class ~ .", tv.data("two_class_dat")).step_adasyn("Class")
    >>> rec.prep().bake(None).height
    874
    """
    step = Adasyn(step_seed(seed), over_ratio, neighbors, terms=terms, role=role, skip=skip, id=id)
    return add_step(recipe, step)


@frozen
class Tomek(MadeUpRows):
    name = "tomek"
    title = "Tomek based on"

    seed: int

    def apply(self, learned: Sequence[str], frame: pl.DataFrame) -> pl.DataFrame:
        if not learned or frame.height < 2:
            return frame
        classes, *predictors = map(frame.get_column, learned)
        own, y = np.arange(frame.height), np.empty(frame.height, np.int64)
        for number, rows in enumerate(rows_by_class(classes).values()):
            y[rows] = number
        first, second = _nearest(finite_matrix(predictors), own, 1).T
        other = np.where(second == own, first, second)
        return frame.filter((other[other] != own) | (y[other] == y))


@verb("themis")
def step_tomek(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    skip: bool = True,
    seed: int | None = None,
    id: str | None = None,
) -> Recipe:
    """Drop the training rows that are each other's nearest neighbours and differ in class.

    This is themis's step. The predictors must be numeric and complete. As in R, a `seed` is drawn
    when the step is added, unless one is given.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, 5.0, 5.5, 9.0, 10.0], "y": list("aaabbb")})
    >>> tv.recipe("y ~ x", data).step_tomek("y").prep().bake(None)["x"].to_list()
    [1.0, 2.0, 9.0, 10.0]
    """
    return add_step(recipe, Tomek(step_seed(seed), terms=terms, role=role, skip=skip, id=id))
