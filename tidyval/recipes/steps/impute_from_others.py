"""Filling missing values from the row's other columns."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import ClassVar, Generic, NamedTuple, TypeVar

import numpy as np
import polars as pl

from tidyval.core.arguments import check_whole
from tidyval.core.arrays import MISSING_CODE, Floats
from tidyval.core.corrections import note_correction, note_tie
from tidyval.core.errors import DataError
from tidyval.core.factors import (
    as_factor,
    codes,
    from_codes,
    is_nominal,
    is_ordered,
    levels_of,
    with_levels,
)
from tidyval.core.frames import (
    frame_of,
    is_missing,
    pick,
    to_floats,
)
from tidyval.core.frozen import frozen
from tidyval.core.names import make_name
from tidyval.core.series import unnamed
from tidyval.recipes.column_types import NOMINAL, NUMERIC, PLAIN, check_type
from tidyval.recipes.define import add_step
from tidyval.recipes.levels import keeping_unseen
from tidyval.recipes.selectors import all_predictors
from tidyval.recipes.shapes import (
    replace_columns,
)
from tidyval.recipes.specification import Recipe
from tidyval.recipes.statistics import (
    first_mode,
)
from tidyval.recipes.step import Row, Step, Training, Unseen
from tidyval.recipes.steps.impute import fill
from tidyval.rlang.formula import Design, learn_predictors
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection

Model = TypeVar("Model")
ALL_PREDICTORS = all_predictors()


class Imputer(NamedTuple, Generic[Model]):
    """How one column is filled: its training dtype, the `impute_with` columns, and a model."""

    dtype: pl.DataType
    candidates: tuple[str, ...]
    model: Model

    def sources(self, target: str) -> list[str]:
        return [name for name in self.candidates if name != target]


@frozen
class ImputeFromOthers(Step[dict[str, Imputer[Model]]]):
    """A step that fits a model for each selected column, from the columns as they came in."""

    impute_with: Selection

    def fit(self, target: pl.Series, sources: list[pl.Series], training: Training) -> Model:
        """The target, if nominal, is a factor, and has at least one value."""
        raise NotImplementedError

    def estimate(self, model: Model, sources: pl.DataFrame) -> Floats:
        """A number or a level's code for each row, or NaN where there is nothing to go by."""
        raise NotImplementedError

    def fit_all(
        self, targets: list[pl.Series], candidates: list[pl.Series], training: Training
    ) -> Iterable[Model]:
        """A model for each target. Override it, in place of `fit`, if the models share work."""
        for target in targets:
            yield self.fit(target, [c for c in candidates if c.name != target.name], training)

    def learn(self, columns: list[pl.Series], training: Training) -> dict[str, Imputer[Model]]:
        candidates = training.select(self.impute_with) if columns else []
        for column in candidates:
            check_type(column, PLAIN)
        names = tuple(column.name for column in candidates)
        for column in columns:
            if names in ((), (column.name,)) or is_missing(column).all():
                raise DataError(
                    f"Column {column.name!r} needs some values of its own, and another column to "
                    "be imputed from. Remove it, or select more in `impute_with`."
                )
        targets = _without_strings(columns)
        models = self.fit_all(targets, _without_strings(candidates), training)
        return {
            target.name: Imputer(target.dtype, names, model)
            for target, model in zip(targets, models, strict=True)
        }

    def apply(self, learned: dict[str, Imputer[Model]], frame: pl.DataFrame) -> pl.DataFrame:
        filled = (self._filled(frame.get_column(name), i, frame) for name, i in learned.items())
        return replace_columns(frame, filled)

    def _filled(self, column: pl.Series, imputer: Imputer[Model], frame: pl.DataFrame) -> pl.Series:
        rows = np.flatnonzero(is_missing(column))
        estimates = np.empty(0)
        if len(rows):
            estimates = self.estimate(
                imputer.model, pick(frame, imputer.sources(column.name))[rows]
            )
        if left := np.isnan(estimates).sum():
            self.warn(
                f"Column {column.name!r} stays missing in {left} rows, for lack of values in the "
                "`impute_with` columns. Impute those first, or select others."
            )
        if not isinstance(imputer.dtype, pl.Enum):
            return fill(column, estimates, imputer.dtype.is_integer())
        factor = keeping_unseen(column, imputer.dtype)
        numbers = codes(factor).copy()
        numbers[rows] = np.nan_to_num(estimates, nan=MISSING_CODE)
        result = from_codes(column.name, numbers, levels_of(factor.dtype), is_ordered(factor.dtype))
        return result if isinstance(column.dtype, pl.Enum) else result.cast(column.dtype)

    def reads(self, learned: dict[str, Imputer[Model]], selected: Sequence[str]) -> Collection[str]:
        return {*selected, *next((imputer.candidates for imputer in learned.values()), ())}

    def without(
        self, learned: dict[str, Imputer[Model]], absent: Collection[str]
    ) -> dict[str, Imputer[Model]] | None:
        left = {name: imputer for name, imputer in learned.items() if name not in absent}
        return None if any(name in absent for name in self.reads(left, ())) else left

    def unseen_levels(self, learned: dict[str, Imputer[Model]], name: str) -> Unseen:
        return "filled" if name in learned else "lost"

    def invert(self, learned: dict[str, Imputer[Model]], name: str, values: Floats) -> Floats:
        return values


def _without_strings(columns: list[pl.Series]) -> list[pl.Series]:
    return [as_factor(column) if is_nominal(column.dtype) else column for column in columns]


def coordinates(column: pl.Series, dtype: pl.DataType) -> Floats:
    """A column as numbers. An unseen level matches no other, and infinity is not known."""
    if isinstance(dtype, pl.Enum):
        return np.where(is_missing(column), np.nan, codes(with_levels(column, dtype)))
    if dtype.is_temporal():
        column = unnamed(column).dt.epoch("us")
    values = to_floats(column)
    return np.where(np.isinf(values), np.nan, values)


def _spans(*parts: Floats) -> Floats:
    """The range of each variable over several sets of points, each with a row for a variable."""
    low = np.min([np.fmin.reduce(part, axis=1, initial=np.inf) for part in parts], axis=0)
    high = np.max([np.fmax.reduce(part, axis=1, initial=-np.inf) for part in parts], axis=0)
    with np.errstate(over="ignore"):
        spans: Floats = np.maximum(high - low, 0)
    return spans


class Donors(NamedTuple):
    """A target, and the training rows as points, which all targets share."""

    target: pl.Series
    dtypes: Mapping[str, pl.DataType]
    points: Floats
    scales: Floats


@frozen
class ImputeKnn(ImputeFromOthers[Donors]):
    name = "impute_knn"
    title = "K-nearest neighbor imputation for"
    accepts = (*NUMERIC, *NOMINAL)
    tidy_columns: ClassVar = {"terms": pl.String, "predictors": pl.String, "neighbors": pl.Int64}

    neighbors: int

    def check(self) -> None:
        check_whole(self.neighbors, "neighbors")

    def fit_all(
        self, targets: list[pl.Series], candidates: list[pl.Series], training: Training
    ) -> list[Donors]:
        from tidyval.recipes.steps.gower import FLAGS, LEVELS

        if not targets:
            return []
        if any(column.dtype == pl.String for column in training.select(self.impute_with)):
            note_correction("equal strings count as equal among neighbours")
        dtypes = {column.name: column.dtype for column in candidates}
        points = np.array([coordinates(column, column.dtype) for column in candidates])
        scales = _spans(points)
        for at, dtype in enumerate(dtypes.values()):
            if isinstance(dtype, pl.Enum | pl.Boolean):
                scales[at] = FLAGS if dtype == pl.Boolean else LEVELS
        return [Donors(target, dtypes, points, scales) for target in targets]

    def estimate(self, model: Donors, sources: pl.DataFrame) -> Floats:
        from tidyval.recipes.steps.gower import nearest

        known = np.flatnonzero(~is_missing(model.target))
        donors = model.points.take(known, axis=1)
        # The target's own variable stays unknown, and so does not count.
        asked = np.full((sources.height, len(donors)), np.nan)
        is_source = np.array([name != model.target.name for name in model.dtypes])
        asked[:, is_source] = np.transpose([coordinates(c, model.dtypes[c.name]) for c in sources])
        if (is_source & (model.scales > 0) & (_spans(asked.T, donors) != model.scales)).any():
            note_correction("neighbours are measured on the training ranges")
        found = nearest(asked, donors, model.scales, min(int(self.neighbors), len(known)))
        is_factor = isinstance(model.target.dtype, pl.Enum)
        values = (codes(model.target) if is_factor else to_floats(model.target))[known][found]
        if is_factor:
            near = (row[is_real] for row, is_real in zip(values, found >= 0, strict=True))
            return np.array([first_mode(np.bincount(row)) if len(row) else np.nan for row in near])
        with np.errstate(invalid="ignore", over="ignore"):
            means: Floats = values.sum(axis=1, where=found >= 0) / (found >= 0).sum(axis=1)
        return means

    def tidy_rows(
        self, learned: dict[str, Imputer[Donors]], selected: Sequence[str]
    ) -> Iterable[Row]:
        count = int(self.neighbors)
        return [(name, source, count) for name, i in learned.items() for source in i.sources(name)]

    def untrained_rows(self) -> Iterable[Row]:
        return [(label, None, self.neighbors) for label in self.labels()]


@verb("recipes")
def step_impute_knn(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    neighbors: int = 5,
    impute_with: Selection = ALL_PREDICTORS,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Fill missing values with the mean, or the mode, of the nearest training rows.

    Nearness is Gower's distance over the `impute_with` columns, which may themselves have missing
    values. Numbers are scaled by their training range; R also lets the rows being baked stretch
    that range, so that one row's value depends on the others. A tied mode is the first level.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, None, 9.0], "z": [1, 2, 8, 9]})
    >>> rec = tv.recipe("~ .", data).step_impute_knn("x", neighbors=1)
    >>> rec.prep().bake(None)["x"].to_list()
    [1.0, 2.0, 9.0, 9.0]
    """
    return add_step(
        recipe, ImputeKnn(impute_with, neighbors, terms=terms, role=role, skip=skip, id=id)
    )


class Regression(NamedTuple):
    design: Design
    factors: Mapping[str, pl.DataType]
    coefficients: Floats


@frozen
class ImputeLinear(ImputeFromOthers[Regression]):
    name = "impute_linear"
    title = "Linear regression imputation for"
    accepts = NUMERIC
    tidy_columns: ClassVar = {
        "terms": pl.String,
        "model": pl.List(pl.Struct({"term": pl.String, "estimate": pl.Float64})),
    }

    def fit(self, target: pl.Series, sources: list[pl.Series], training: Training) -> Regression:
        from tidyval.numerics.least_squares import LeastSquares

        if make_name(target.name) != target.name:
            note_correction("linear imputation of a column with an odd name")
        frame = frame_of(sources)
        design = learn_predictors(frame)
        x, y = design.predictors(frame).values, to_floats(target)
        complete = np.isfinite(x).all(axis=1) & np.isfinite(y)
        if not complete.any():
            raise DataError(
                f"No training row has both {target.name!r} and all the `impute_with` columns. "
                "Select fewer of those, or impute them first."
            )
        if not np.ptp(y[complete]) and np.isnan(y).any():
            note_tie("rounding decides whether a constant column stays constant once imputed")
        weights = None if training.weights is None else training.weights[complete]
        solution = LeastSquares(x[complete], True, 1e-7).solve(y[complete], weights)
        factors = {c.name: c.dtype for c in sources if isinstance(c.dtype, pl.Enum)}
        return Regression(design, factors, solution.coefficients)

    def estimate(self, model: Regression, sources: pl.DataFrame) -> Floats:
        known = [with_levels(sources.get_column(n), dtype) for n, dtype in model.factors.items()]
        x = model.design.predictors(replace_columns(sources, known)).values
        usable = np.isfinite(x).all(axis=1)
        if usable.any() and not usable.all():
            note_correction("complete rows are imputed even if others cannot be")
        estimates = np.full(len(x), np.nan)
        estimates[usable] = model.coefficients[0] + x[usable] @ model.coefficients[1:]
        return estimates

    def tidy_rows(
        self, learned: dict[str, Imputer[Regression]], selected: Sequence[str]
    ) -> Iterable[Row]:
        for name, (_, _, model) in learned.items():
            pairs = zip(("(Intercept)", *model.design.names), model.coefficients, strict=True)
            yield name, [{"term": term, "estimate": estimate} for term, estimate in pairs]


@verb("recipes")
def step_impute_linear(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    impute_with: Selection = ALL_PREDICTORS,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Fill missing numbers from a linear regression on the `impute_with` columns.

    A row that lacks one of those stays missing, with a warning; R then leaves every row missing.
    `tidy` gives each model's coefficients.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [2.0, 4.0, None, 8.0], "z": [1, 2, 3, 4]})
    >>> rec = tv.recipe("~ .", data).step_impute_linear("x")
    >>> rec.prep().bake(None)["x"].round(2).to_list()
    [2.0, 4.0, 6.0, 8.0]
    """
    return add_step(recipe, ImputeLinear(impute_with, terms=terms, role=role, skip=skip, id=id))
