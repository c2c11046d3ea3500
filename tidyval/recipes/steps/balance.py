"""Steps that even out the classes of the training rows."""

import math
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from typing import ClassVar, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arguments import check_number, check_whole
from tidyval.core.arrays import Floats, Ints, check_cells
from tidyval.core.corrections import note_correction
from tidyval.core.errors import DataError, listing
from tidyval.core.factors import as_factor, codes, levels_of
from tidyval.core.frames import columns_of, frame_of, from_floats, pick
from tidyval.core.frozen import frozen
from tidyval.core.weights import to_weights
from tidyval.numerics.grouping import rows_by_code
from tidyval.random.draws import sample_int
from tidyval.random.stream import current_stream, with_seed
from tidyval.recipes.chains import step_seed
from tidyval.recipes.column_types import NOMINAL, NUMERIC, check_type
from tidyval.recipes.define import add_step
from tidyval.recipes.shapes import replace_columns
from tidyval.recipes.specification import Recipe
from tidyval.recipes.statistics import finite_matrix
from tidyval.recipes.step import Step, Training
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection

_CLASSES = (*NOMINAL, "logical")


def rows_by_class(column: pl.Series) -> dict[str, Ints]:
    """The rows of each class that has any, in the order of the levels."""
    if column.has_nulls():
        raise DataError(
            f"Column {column.name!r} has missing values. Remove those rows with step_naomit()."
        )
    factor = as_factor(column)
    levels = levels_of(factor.dtype)
    parts = rows_by_code(codes(factor), len(levels))
    return {level: rows for level, rows in zip(levels, parts, strict=True) if len(rows)}


def _class_column(columns: list[pl.Series]) -> pl.Series:
    if len(columns) > 1:
        raise DataError(f"Select one column of classes, not {listing(c.name for c in columns)}.")
    return columns[0]


def check_growth(frame: pl.DataFrame, rows: int) -> None:
    check_cells(rows, frame.width, "The balanced data", "Lower `over_ratio`, or pool the classes.")


class ClassSize(NamedTuple):
    """The column of classes, how many rows each is to have, and the column of frequency weights."""

    column: str
    size: int
    weights: str | None


@frozen
class _Redraw(Step[ClassSize | None]):
    accepts = _CLASSES
    rows = "changed"

    seed: int

    def target_size(self, totals: list[float], column: pl.Series, training: Training) -> int:
        raise NotImplementedError

    def draw(self, weights: Floats, size: int) -> Ints:
        """Positions among the rows of one class, which does not have `size` rows."""
        raise NotImplementedError

    def learn(self, columns: list[pl.Series], training: Training) -> ClassSize | None:
        if not columns:
            return None
        column, weights = _class_column(columns), training.weights
        totals = {
            level: len(rows) if weights is None else float(weights[rows].sum())
            for level, rows in rows_by_class(column).items()
        }
        if weightless := [level for level, total in totals.items() if not total]:
            raise DataError(f"The rows of {listing(weightless)} have no weight. Remove them first.")
        size = self.target_size(list(totals.values()), column, training)
        named = None if weights is None else training.with_role("case_weights")[0]
        return ClassSize(column.name, size, named)

    def apply(self, learned: ClassSize | None, frame: pl.DataFrame) -> pl.DataFrame:
        if learned is None or not frame.height:
            return frame
        weights = np.ones(frame.height)
        if learned.weights is not None:
            weights = np.nan_to_num(to_weights(frame.get_column(learned.weights)))
        with with_seed(self.seed):
            drawn = [
                rows if len(rows) == learned.size else rows[self.draw(weights[rows], learned.size)]
                for rows in rows_by_class(frame.get_column(learned.column)).values()
            ]
        return frame[np.concatenate(drawn)]

    def reads(self, learned: ClassSize | None, selected: Sequence[str]) -> Collection[str]:
        weights = () if learned is None or learned.weights is None else (learned.weights,)
        return (*selected, *weights)


@frozen
class Downsample(_Redraw):
    name = "downsample"
    title = "Down-sampling based on"

    under_ratio: float

    def check(self) -> None:
        check_number(self.under_ratio, "under_ratio", 0, exclusive=True)

    def target_size(self, totals: list[float], column: pl.Series, training: Training) -> int:
        if len(totals) < len(levels_of(as_factor(column).dtype)):
            note_correction("a level without rows is not the smallest class")
        size = math.floor(min(totals) * self.under_ratio)
        if not size:
            raise DataError("No row would be left. Raise `under_ratio`.")
        return size

    def draw(self, weights: Floats, size: int) -> Ints:
        count = min(size, int(np.count_nonzero(weights)))
        return sample_int(len(weights), count, prob=weights) - 1


@verb("themis")
def step_downsample(
    recipe: Recipe,
    *terms: Selection,
    under_ratio: float = 1,
    role: str | None = None,
    skip: bool = True,
    seed: int | None = None,
    id: str | None = None,
) -> Recipe:
    """Drop training rows at random until no class has over `under_ratio` times the smallest's.

    This is themis's step. New rows are left alone, so that a model is assessed on the true mix of
    classes. By default, `seed` is drawn when the step is added.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> rec = tv.recipe("y ~ .", pl.DataFrame({"x": range(5), "y": list("aaabb")}))
    >>> rec.step_downsample("y").prep().bake(None)["y"].to_list()
    ['a', 'a', 'b', 'b']
    """
    step = Downsample(step_seed(seed), under_ratio, terms=terms, role=role, skip=skip, id=id)
    return add_step(recipe, step)


@frozen
class Upsample(_Redraw):
    name = "upsample"
    title = "Up-sampling based on"

    over_ratio: float

    def check(self) -> None:
        check_number(self.over_ratio, "over_ratio", 0, exclusive=True)

    def target_size(self, totals: list[float], column: pl.Series, training: Training) -> int:
        size = math.floor(max(totals) * self.over_ratio)
        check_growth(training.data, size * len(totals))
        return size

    def draw(self, weights: Floats, size: int) -> Ints:
        # A class that is large enough still takes its draws, so that the others get R's rows.
        drawn = sample_int(len(weights), max(size, len(weights)), replace=True, prob=weights) - 1
        if size > len(weights):
            return drawn
        note_correction("up-sampling leaves a class that is large enough alone")
        return np.arange(len(weights))


@verb("themis")
def step_upsample(
    recipe: Recipe,
    *terms: Selection,
    over_ratio: float = 1,
    role: str | None = None,
    skip: bool = True,
    seed: int | None = None,
    id: str | None = None,
) -> Recipe:
    """Redraw each small class with replacement, up to `over_ratio` times the largest one's rows.

    This is themis's step. New rows are left alone, and so, unlike in themis, is a class that has
    more rows than that already. By default, `seed` is drawn when the step is added.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, 3.0, 4.0, 8.0, 9.0], "y": list("aaaabb")})
    >>> rec = tv.recipe("y ~ x", data).step_upsample("y")
    >>> rec.prep().bake(None)["y"].sort().to_list()
    ['a', 'a', 'a', 'a', 'b', 'b', 'b', 'b']
    """
    step = Upsample(step_seed(seed), over_ratio, terms=terms, role=role, skip=skip, id=id)
    return add_step(recipe, step)


# Squared distances this near, as a share of the widest range squared, may be equal.
_LEVEL = 1e-12


def synthetic_rows(x: Floats, origins: Ints, neighbors: int) -> Floats:
    """SMOTE (Chawla and others, 2002): random points between rows and their nearest neighbours."""
    from sklearn.neighbors import NearestNeighbors

    check_cells(len(x), neighbors, "The neighbours", "Lower `neighbors`.")
    stream, origins, count = current_stream(), np.sort(origins), len(origins)
    ranks = stream.indices(neighbors, count, replace=True)
    # Near the origin and on a scale of 1, squared distances keep their digits and stay in range.
    near = np.ldexp(x, -np.frexp(np.abs(x).max())[1])
    search = NearestNeighbors(n_neighbors=min(neighbors + 1, len(x) - 1)).fit(near - near[0])
    distances, nearest = search.kneighbors()
    is_level = np.diff(distances**2, prepend=0) <= _LEVEL * np.ptp(near, axis=0).max() ** 2
    if len(tied := np.intersect1d(np.flatnonzero(is_level.any(axis=1)), origins)):
        from tidyval.numerics.priority_search import nearest_by_priority

        found = nearest_by_priority(np.array(near.T, order="C"), tied, neighbors + 1)
        others = np.argsort(found == tied[:, None], axis=1, kind="stable")[:, :neighbors]
        nearest[tied, :neighbors] = np.take_along_axis(found, others, axis=1)
    partners = nearest[origins, ranks]
    starts = x[origins]
    points: Floats = starts + (x[partners] - starts) * stream.uniforms(count)[:, None]
    return points


@frozen
class MadeUpRows(Step[Sequence[str]]):
    """It learns the names of the column of classes and then of the predictors."""

    accepts = _CLASSES
    rows = "changed"
    predictor_types: ClassVar[tuple[str, ...]] = NUMERIC

    def learn(self, columns: list[pl.Series], training: Training) -> Sequence[str]:
        if not columns:
            return ()
        if training.with_role("case_weights"):
            raise DataError("Made-up rows have no case weights. Use step_upsample() instead.")
        name = _class_column(columns).name
        predictors = [other for other in training.with_role("predictor") if other != name]
        if not predictors:
            raise DataError("There are no predictors to make new rows from. Add some.")
        for predictor in predictors:
            check_type(training.data.get_column(predictor), self.predictor_types)
        return (name, *predictors)

    def reads(self, learned: Sequence[str], selected: Sequence[str]) -> Collection[str]:
        return learned

    def in_order(self, learned: Sequence[str], made: pl.DataFrame) -> pl.DataFrame:
        """As in themis, the classes come last if all the other columns are predictors."""
        return pick(made, (*learned[1:], learned[0])) if made.width == len(learned) else made


@frozen
class Smote(MadeUpRows):
    name = "smote"
    title = "SMOTE based on"

    seed: int
    over_ratio: float
    neighbors: int

    def check(self) -> None:
        check_number(self.over_ratio, "over_ratio", 0, exclusive=True)
        check_whole(self.neighbors, "neighbors")

    def drawing(self) -> AbstractContextManager[None]:
        return with_seed(self.seed)

    def origins(self, x: Floats, rows: Ints, count: int) -> Ints:
        """For each new row, the place among a class's `rows` of the one that it starts from."""
        return np.resize(current_stream().indices(len(rows)), count)

    def apply(self, learned: Sequence[str], frame: pl.DataFrame) -> pl.DataFrame:
        if not (learned and frame.height):
            return frame
        named = columns_of(frame)
        classes, *predictors = (named[name] for name in learned)
        x, groups = finite_matrix(predictors), rows_by_class(classes)
        size = math.floor(max(map(len, groups.values())) * self.over_ratio)
        check_growth(frame, size * len(groups))
        short = {level: rows for level, rows in groups.items() if len(rows) < size}
        if not short:
            return self.in_order(learned, frame)
        if few := [level for level, rows in short.items() if len(rows) <= self.neighbors]:
            raise DataError(
                f"Each class needs over {self.neighbors} rows, unlike {listing(few)}. "
                "Lower `neighbors`, or use step_upsample()."
            )
        with self.drawing():
            made = np.concatenate(
                [
                    synthetic_rows(x[r], self.origins(x, r, size - len(r)), int(self.neighbors))
                    for r in short.values()
                ]
            )
        labels = np.concatenate([np.full(size - len(rows), rows[0]) for rows in short.values()])
        new = [classes[labels], *map(from_floats, learned[1:], made.T)]
        widened = replace_columns(frame, (column.cast(pl.Float64) for column in predictors))
        return self.in_order(learned, pl.concat([widened, frame_of(new)], how="diagonal"))


@verb("themis")
def step_smote(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    over_ratio: float = 1,
    neighbors: int = 5,
    skip: bool = True,
    seed: int | None = None,
    id: str | None = None,
) -> Recipe:
    """Add made-up training rows to each class, up to `over_ratio` times the largest one's rows.

    This is themis's step. Each new row lies between a row and one of its `neighbors` nearest in
    the same class, so the predictors must be numeric and complete, and should share a scale. Its
    other columns are missing. New data are left alone.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    By default, `seed` is drawn when the step is added.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, 3.0, 4.0, 8.0, 9.0], "y": list("aaaabb")})
    >>> rec = tv.recipe("y ~ x", data).step_smote("y", neighbors=1)
    >>> rec.prep().bake(None)["y"].sort().to_list()
    ['a', 'a', 'a', 'a', 'b', 'b', 'b', 'b']
    """
    step = Smote(step_seed(seed), over_ratio, neighbors, terms=terms, role=role, skip=skip, id=id)
    return add_step(recipe, step)
