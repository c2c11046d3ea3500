"""Steps that replace each level of a factor by what the outcome is like at that level."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arguments import check_number, check_whole
from tidyval.core.arrays import Floats, Ints, check_cells
from tidyval.core.errors import DataError, listing
from tidyval.core.factors import as_factor, codes, levels_of, with_levels
from tidyval.core.frames import from_floats, is_missing
from tidyval.core.frozen import frozen
from tidyval.numerics.random_intercepts import shrunk_log_odds, shrunk_means
from tidyval.random.stream import current_stream, with_seed
from tidyval.recipes.chains import step_seed
from tidyval.recipes.column_types import NOMINAL
from tidyval.recipes.define import add_step
from tidyval.recipes.shapes import append_columns, replace_columns
from tidyval.recipes.specification import Recipe
from tidyval.recipes.step import Row, Step, Training
from tidyval.recipes.step_outcome import Response, response
from tidyval.recipes.steps.dummy import dummy_names
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection

_MISSING, _UNSEEN = -2, -1
# The stopping rule of R's `glm`, which decides the log-odds of a level that has only one class.
_MOST_ITERATIONS, _CONVERGED = 25, 1e-8


class LevelEncoding(NamedTuple):
    """A row of `values` for each new column, and a slot for each level, missing and unseen."""

    dtype: pl.DataType
    names: Sequence[str]
    values: Floats
    seen: Ints


def level_slots(column: pl.Series, dtype: pl.DataType) -> tuple[Ints, int]:
    """Each row's slot in a `LevelEncoding`, and how many slots there are."""
    count, known = len(levels_of(dtype)) + 2, codes(with_levels(column, dtype))
    others = count + np.where(is_missing(column), _MISSING, _UNSEEN)
    return np.where(known < 0, others, known), count


def _replaced(frame: pl.DataFrame, name: str, names: Sequence[str], values: Floats) -> pl.DataFrame:
    made = list(map(from_floats, names, values))
    return replace_columns(frame, made) if len(made) == 1 else append_columns(frame, made, [name])


@frozen
class _Encoding(Step[dict[str, LevelEncoding]]):
    accepts = NOMINAL
    tidy_columns: ClassVar = {"terms": pl.String, "level": pl.String, "value": pl.Float64}

    outcome: Selection | None

    def apply(self, learned: dict[str, LevelEncoding], frame: pl.DataFrame) -> pl.DataFrame:
        for name, table in learned.items():
            slots = level_slots(frame.get_column(name), table.dtype)[0]
            frame = _replaced(frame, name, table.names, table.values.take(slots, axis=1))
        return frame

    def tidy_rows(
        self, learned: dict[str, LevelEncoding], selected: Sequence[str]
    ) -> Iterable[Row]:
        for table in learned.values():
            labels = (*levels_of(table.dtype), None, "..new")
            for name, values in zip(table.names, table.values.tolist(), strict=True):
                yield from ((name, labels[slot], values[slot]) for slot in (*table.seen, _UNSEEN))

    def tidy(
        self, learned: dict[str, LevelEncoding], selected: Sequence[str], **options: Any
    ) -> pl.DataFrame:
        table = super().tidy(learned, selected)
        return table.select("level", "value", "terms") if learned else table


@frozen
class LencodeGlm(_Encoding):
    name = "lencode_glm"
    title = "Linear embedding for factors via GLM for"

    def fitted(self, name: str, levels: Ints, y: Floats, weights: Floats, binary: bool) -> Floats:
        """A number for each of the `levels`, which are numbered from zero and all have rows."""
        if binary:
            return _log_odds(levels, y, weights)
        return np.asarray(np.bincount(levels, weights * y) / np.bincount(levels, weights))

    def learn(self, columns: list[pl.Series], training: Training) -> dict[str, LevelEncoding]:
        if not columns:
            return {}
        y = response(training, self.outcome, columns)
        if y.levels is not None and len(y.levels) != 2:
            raise DataError(
                f"The outcome must be numeric or have two levels, not {listing(y.levels)}. "
                "Use step_target_encode()."
            )
        return {column.name: self._encoding(as_factor(column), y) for column in columns}

    def _encoding(self, factor: pl.Series, y: Response) -> LevelEncoding:
        slots, count = level_slots(factor, factor.dtype)
        used = (slots < count + _MISSING) & (y.weights > 0)
        if not used.any():
            raise DataError(f"Column {factor.name!r} has no values to learn from. Remove it first.")
        slots, values, weights = slots[used], y.values[0][used], y.weights[used]
        is_seen = np.bincount(slots, minlength=count) > 0
        levels = (np.cumsum(is_seen) - 1)[slots]
        fitted = self.fitted(factor.name, levels, values, weights, y.levels is not None)
        tenth = len(fitted) // 10
        table = np.full(count, np.sort(fitted)[tenth : len(fitted) - tenth].mean())
        table[is_seen] = fitted
        return LevelEncoding(factor.dtype, [factor.name], table[None], np.flatnonzero(is_seen))


def _log_odds(levels: Ints, events: Floats, weights: Floats) -> Floats:
    """Logistic regression on one factor, by iteratively reweighted least squares."""
    start = (weights * events + 0.5) / (weights + 1)
    curvature = weights * start * (1 - start)
    pull = curvature * np.log(start / (1 - start)) + weights * (events - start)
    odds: Floats = np.bincount(levels, pull) / np.bincount(levels, curvature)
    hits, misses = (
        np.bincount(levels, weights * events),
        np.bincount(levels, weights * (1 - events)),
    )
    earlier = -2 * weights @ np.log(np.where(events == 1, start, 1 - start))
    for _ in range(_MOST_ITERATIONS - 1):
        deviance = 2 * (hits @ np.logaddexp(0, -odds) + misses @ np.logaddexp(0, odds))
        if abs(deviance - earlier) < _CONVERGED * (deviance + 0.1):
            break
        earlier = deviance
        odds = odds + (hits * (1 + np.exp(-odds)) - misses * (1 + np.exp(odds))) / (hits + misses)
    return odds


@verb("embed")
def step_lencode_glm(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    outcome: Selection | None = None,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Replace each level by the outcome's mean there, or by the log-odds of its first class.

    This is embed's step. Missing values and unseen levels get the trimmed mean of those numbers.
    `outcome` is the recipe's by default. A training row's own outcome is part of its number, so
    rare levels overfit: `step_target_encode` guards against that.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": list("aabb"), "y": [1.0, 3.0, 10.0, 20.0]})
    >>> rec = tv.recipe("y ~ x", data).step_lencode_glm("x")
    >>> rec.prep().bake(None)["x"].round(2).to_list()
    [2.0, 2.0, 15.0, 15.0]
    """
    return add_step(recipe, LencodeGlm(outcome, terms=terms, role=role, skip=skip, id=id))


@frozen
class LencodeMixed(LencodeGlm):
    name = "lencode_mixed"
    title = "Linear embedding for factors via mixed effects for"
    parity = "lme4"

    def fitted(self, name: str, levels: Ints, y: Floats, weights: Floats, binary: bool) -> Floats:
        totals, sums = (
            np.asarray(np.bincount(levels, each), np.float64) for each in (weights, weights * y)
        )
        if binary:
            if not np.ptp(y):
                raise DataError(
                    f"The rows that have {name!r} are all of one class. Remove it first."
                )
            return shrunk_log_odds(totals, sums)
        if len(totals) == len(y):
            raise DataError(
                f"Each level of {name!r} has one row, so the levels' spread cannot be told from "
                "the rows'. Remove it, or pool its levels with step_other()."
            )
        means, scale = sums / totals, float(np.ptp(y)) or 1.0
        within = float(weights @ ((y - means[levels]) / scale) ** 2)
        return shrunk_means(totals, means / scale, within, len(y)) * scale


@verb("embed")
def step_lencode_mixed(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    outcome: Selection | None = None,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Like `step_lencode_glm`, but the numbers of rare levels shrink towards the rest.

    This is embed's step: a mixed model with a random intercept for each level, which learns from
    the data how far to shrink. `outcome` is the recipe's by default.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": list("aabb"), "y": [1.0, 3.0, 10.0, 20.0]})
    >>> rec = tv.recipe("y ~ x", data).step_lencode_mixed("x")
    >>> rec.prep().bake(None)["x"].round(2).to_list()
    [3.0, 3.0, 14.0, 14.0]
    """
    return add_step(recipe, LencodeMixed(outcome, terms=terms, role=role, skip=skip, id=id))


@frozen
class TargetEncode(_Encoding):
    name = "target_encode"
    title = "Out-of-fold target encoding for"

    smoothing: float
    folds: int
    seed: int

    def check(self) -> None:
        check_number(self.smoothing, "smoothing", 0, 1e15)
        check_whole(self.folds, "folds", 2)

    def train(
        self, columns: list[pl.Series], training: Training
    ) -> tuple[dict[str, LevelEncoding], pl.DataFrame]:
        frame, learned = training.data, dict[str, LevelEncoding]()
        if not columns:
            return learned, frame
        y = response(training, self.outcome, columns)
        fold, folds = self._folds(y.weights)
        classes = y.levels if y.levels is not None and len(y.levels) > 2 else None
        # The last row holds the weights, by which the sums of the others are divided.
        weighted = [*(y.values[: None if classes else 1] * y.weights), y.weights]
        for column in columns:
            name, dtype = column.name, as_factor(column).dtype
            slots, count = level_slots(column, dtype)
            check_cells(count * folds, len(weighted), "The table of means", "Lower `folds`.")
            cells = fold * count + slots
            sums = np.array([np.bincount(cells, row, folds * count) for row in weighted])
            sums = sums.reshape(-1, folds, count)
            total = sums.sum(axis=1, keepdims=True)
            names = dummy_names(name, classes) if classes else [name]
            learned[name] = LevelEncoding(
                dtype, names, self._shrunk(total), np.flatnonzero(total[-1])
            )
            frame = _replaced(frame, name, names, self._shrunk(total - sums).take(cells, axis=1))
        return learned, frame

    def _folds(self, weights: Floats) -> tuple[Ints, int]:
        """Each row's fold, with the rows that count shared out evenly, and the number of folds."""
        counted = np.flatnonzero(weights)
        if len(counted) < 2:
            raise DataError("It takes two training rows with an outcome to encode out of fold.")
        fold, folds = np.zeros(len(weights), np.int64), min(int(self.folds), len(counted))
        with with_seed(self.seed):
            fold[counted] = current_stream().indices(len(counted)) % folds
        return fold, folds

    def _shrunk(self, sums: Floats) -> Floats:
        """The smoothed means of each part of the rows, slot by slot and one part after another."""
        outcomes, weights = sums[:-1], sums[-1]
        overall = outcomes.sum(axis=2, keepdims=True) / weights.sum(axis=1, keepdims=True)
        smoothing = np.where(weights > 0, self.smoothing, 1)
        means: Floats = (outcomes + smoothing * overall) / (weights + smoothing)
        return means.reshape(len(outcomes), -1)


@verb("tidyval")
def step_target_encode(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = "predictor",
    outcome: Selection | None = None,
    smoothing: float = 10,
    folds: int = 5,
    skip: bool = False,
    seed: int | None = None,
    id: str | None = None,
) -> Recipe:
    """Replace each level by the outcome's mean there, shrunk towards the overall mean.

    A level with n rows gets `(n * mean + smoothing * overall) / (n + smoothing)`, and an unseen one
    `overall`. Missing values are a level. For two classes, the mean is the first one's share; more
    classes get a column each. R's packages have no such step.

    The training rows are split at random into `folds`, and each is encoded from the others alone,
    so `bake(None)` differs from baking the same rows as new. Put the step before any that copies
    rows, such as `step_upsample`.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"city": list("aabbbbbb"), "y": [1, 1, 0, 0, 0, 0, 0, 0]})
    >>> rec = tv.recipe("y ~ city", data).step_target_encode("city", smoothing=2).prep()
    >>> rec.bake(pl.DataFrame({"city": ["a", "new"]}))["city"].to_list()
    [0.625, 0.25]
    """
    step = TargetEncode(
        outcome, smoothing, folds, step_seed(seed), terms=terms, role=role, skip=skip, id=id
    )
    return add_step(recipe, step)
