"""Steps that remove columns that add nothing, or next to nothing."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import compress

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_number
from tidyval.core.arrays import Floats, Ints
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.factors import as_factor, levels_of
from tidyval.core.frames import is_missing, to_matrix
from tidyval.core.frozen import frozen
from tidyval.numerics.sparse import SparseColumns
from tidyval.outcomes.packed import PackedFrame
from tidyval.recipes import redundancy
from tidyval.recipes.column_types import NUMERIC
from tidyval.recipes.define import add_step
from tidyval.recipes.redundancy import (
    alike_at_first,
    are_constant,
    is_constant,
    sparse_varieties,
    value_numbers,
    variety,
)
from tidyval.recipes.shapes import FilterStep
from tidyval.recipes.specification import Recipe
from tidyval.recipes.statistics import finite_matrix
from tidyval.recipes.step import Training
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection

_FIRST_ROWS = 256
_USES = ("all.obs", "complete.obs", "pairwise.complete.obs", "everything", "na.or.complete")


def _removed(
    step: FilterStep,
    selected: Sequence[str],
    training: Training,
    judge: Callable[[SparseColumns], Iterable[bool]],
) -> list[str]:
    """For a filter that looks at each column alone: `judge` does so for the packed ones."""
    rows = training.rows
    if not isinstance(rows, PackedFrame):
        return list(step.learn(training.columns(selected), training))
    pack = rows.pack.take(rows.packed_among(selected))
    loose = training.columns([name for name in selected if name not in rows.places])
    removed = {*step.learn(loose, training), *compress(pack.names, judge(pack.values))}
    return [name for name in selected if name in removed]


@frozen
class ZeroVariance(FilterStep):
    name = "zv"
    title = "Zero variance filter on"

    group: Selection | None

    def learn(self, columns: list[pl.Series], training: Training) -> list[str]:
        groups = [] if self.group is None else training.select(self.group)
        if not groups:
            suspects = alike_at_first(columns, _FIRST_ROWS, 1)
            return [column.name for column in suspects if is_constant(value_numbers(column))]
        order, starts = _grouped_rows(groups)

        def varies_in_all(column: pl.Series) -> bool:
            values = value_numbers(column)[order]
            return bool((np.fmin.reduceat(values, starts) < np.fmax.reduceat(values, starts)).all())

        spared = {column.name for column in groups}
        return [c.name for c in columns if c.name not in spared and not varies_in_all(c)]

    def learn_packed(self, selected: Sequence[str], training: Training) -> Sequence[str]:
        if self.group is not None:
            return super().learn_packed(selected, training)
        return _removed(self, selected, training, are_constant)


def _grouped_rows(groups: list[pl.Series]) -> tuple[Ints, Ints]:
    """The rows that have a group, sorted by it, and where each group starts."""
    keys = np.array([value_numbers(column) for column in groups])
    rows = np.flatnonzero(~np.isnan(keys).any(axis=0))
    if not len(rows):
        raise DataError("`group` is missing in every row. Choose another column.")
    order = rows[np.lexsort(keys[:, rows])]
    keys = keys[:, order]
    starts = np.flatnonzero(np.r_[True, (keys[:, 1:] != keys[:, :-1]).any(axis=0)])
    if len(starts) < math.prod(len(levels_of(as_factor(column).dtype)) for column in groups):
        note_correction("a group without rows removes no column")
    return order, starts


@verb("recipes")
def step_zv(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    group: Selection | None = None,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Remove the columns that hold fewer than two different values, missing ones aside.

    With `group`, a column goes if that is so within any one group, as discriminant analysis needs.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"a": [1, 1, None], "b": [1, 2, 3]})
    >>> tv.recipe("~ .", data).step_zv(tv.all_predictors()).prep().bake(None).columns
    ['b']
    """
    return add_step(recipe, ZeroVariance(group, terms=terms, role=role, skip=skip, id=id))


@frozen
class NearZeroVariance(FilterStep):
    name = "nzv"
    title = "Sparse, unbalanced variable filter on"

    freq_cut: float
    unique_cut: float

    def check(self) -> None:
        check_number(self.freq_cut, "freq_cut", 0)
        check_number(self.unique_cut, "unique_cut", 0, 100)

    def learn(self, columns: list[pl.Series], training: Training) -> list[str]:
        if training.weights is not None and any(is_missing(column).any() for column in columns):
            note_correction("missing values are passed over")
        cuts = self.freq_cut, self.unique_cut
        most = math.ceil(training.rows.height * self.unique_cut / 100) + 1
        suspects = alike_at_first(columns, _FIRST_ROWS + 2 * most, most)
        return [c.name for c in suspects if variety(c, training.weights).is_near_zero(*cuts)]

    def learn_packed(self, selected: Sequence[str], training: Training) -> Sequence[str]:
        def judge(columns: SparseColumns) -> list[bool]:
            if training.weights is not None and np.isnan(columns.entries.data).any():
                note_correction("missing values are passed over")
            varieties = sparse_varieties(columns, training.weights)
            return [each.is_near_zero(self.freq_cut, self.unique_cut) for each in varieties]

        return _removed(self, selected, training, judge)


@verb("recipes")
def step_nzv(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    freq_cut: float = 95 / 5,
    unique_cut: float = 10,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Remove the columns that are constant, or nearly so.

    A column is nearly constant if its commonest value is over `freq_cut` times as frequent as the
    next, and its different values number at most `unique_cut` percent of the rows.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"rare": [0] * 99 + [1], "x": range(100)})
    >>> rec = tv.recipe("~ .", data).step_nzv(tv.all_predictors())
    >>> rec.prep().bake(None).columns
    ['x']
    """
    step = NearZeroVariance(freq_cut, unique_cut, terms=terms, role=role, skip=skip, id=id)
    return add_step(recipe, step)


@frozen
class Correlated(FilterStep):
    name = "corr"
    title = "Correlation filter on"
    accepts = NUMERIC

    threshold: float
    use: str
    method: str

    def check(self) -> None:
        check_number(self.threshold, "threshold", 0, 1)
        check_choice(self.use, "use", _USES)
        check_choice(self.method, "method", ("pearson", "kendall", "spearman"))

    def learn(self, columns: list[pl.Series], training: Training) -> list[str]:
        if len(columns) < 2:
            return []
        matrix = self._correlations(columns, training.weights)
        np.fill_diagonal(matrix, 1)
        undefined = np.isnan(matrix)
        if undefined.any():
            counts = undefined.sum(axis=0)
            worst = (columns[at].name for at in np.flatnonzero(counts == counts.max()))
            self.warn(
                f"Correlations with {listing(worst)} are undefined, and count as 0. Remove "
                "constant columns with step_zv(), and impute missing values, first."
            )
            matrix[undefined] = 0
        return [columns[at].name for at in redundancy.too_correlated(matrix, self.threshold)]

    def _correlations(self, columns: list[pl.Series], weights: Floats | None) -> Floats:
        x = finite_matrix(columns) if self.use == "all.obs" else to_matrix(columns, len(columns[0]))
        if weights is not None and self.method != "pearson":
            raise ArgumentError("With frequency weights, `method` must be 'pearson'.")
        if weights is not None or self.use in ("complete.obs", "na.or.complete"):
            complete = ~np.isnan(x).any(axis=1)
            if not complete.any() and (weights is not None or self.use == "complete.obs"):
                raise DataError("No row has all the selected columns. Impute them first.")
            x = x[complete]
            if weights is not None:
                return redundancy.pearson(x, weights[complete])
        return redundancy.correlations(x, self.method, self.use == "pairwise.complete.obs")


@verb("recipes")
def step_corr(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    threshold: float = 0.9,
    use: str = "pairwise.complete.obs",
    method: str = "pearson",
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Remove one column of each pair whose absolute correlation is above `threshold`.

    The one that is more correlated with the other columns goes, or the earlier on a tie. `use` and
    `method` are those of R's `cor`. With frequency weights, only complete rows are used.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"a": [1, 2, 3], "b": [2, 4, 6], "c": [1, 0, 1]})
    >>> tv.recipe("~ .", data).step_corr(tv.all_predictors()).prep().bake(None).columns
    ['b', 'c']
    """
    step = Correlated(threshold, use, method, terms=terms, role=role, skip=skip, id=id)
    return add_step(recipe, step)


@frozen
class LinearCombinations(FilterStep):
    name = "lincomb"
    title = "Linear combination filter on"
    accepts = NUMERIC

    def learn(self, columns: list[pl.Series], training: Training) -> list[str]:
        if not columns:
            return []
        dependent = redundancy.linear_dependence(finite_matrix(columns)).dependent
        return [columns[at].name for at in dependent]


@verb("recipes")
def step_lincomb(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Remove each column that is an exact linear combination of the selected columns before it.

    No intercept is implied. One pass finds them all, so there is no `max_steps`.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"a": [1, 2, 4], "b": [1, 0, 1], "sum": [2, 2, 5]})
    >>> rec = tv.recipe("~ .", data).step_lincomb(tv.all_predictors())
    >>> rec.prep().bake(None).columns
    ['a', 'b']
    """
    return add_step(recipe, LinearCombinations(terms=terms, role=role, skip=skip, id=id))
