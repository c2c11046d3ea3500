"""Keeping the predictors that say most about the outcome."""

from collections.abc import Collection, Iterable, Sequence
from typing import ClassVar, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arguments import check_whole
from tidyval.core.arrays import Floats
from tidyval.core.errors import DataError, listing
from tidyval.core.frames import to_matrix
from tidyval.core.frozen import frozen
from tidyval.recipes.column_types import NUMERIC
from tidyval.recipes.define import add_step
from tidyval.recipes.redundancy import largest_sizes
from tidyval.recipes.shapes import drop_columns
from tidyval.recipes.specification import Recipe
from tidyval.recipes.step import Row, Step, Training
from tidyval.recipes.step_outcome import Response, response
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection

_BLOCK_CELLS = 2**18


def _centre(x: Floats, weights: Floats, is_plain: bool) -> Floats:
    """Centre and shrink each column in place, and give its weighted length: infinity for none.

    A gap counts as the mean. `is_plain` says that there is no gap, and that all weights are 1.
    """
    gaps = None if is_plain else np.isnan(x)
    origins = 0 if gaps is None else ((weights > 0)[:, None] & ~gaps).argmax(axis=0)
    # Measuring from a value of the column makes a constant exactly zero.
    x -= x[origins, np.arange(x.shape[1])]
    if gaps is not None:
        x[np.isnan(x)] = 0
    x /= largest_sizes(x)
    totals = len(x) if gaps is None else weights @ ~gaps
    x -= weights @ x / np.where(totals > 0, totals, 1)
    if gaps is not None:
        x[gaps] = 0
    lengths = np.sqrt(np.einsum("ij,ij->j", x if is_plain else x * weights[:, None], x))
    return np.where(lengths > 0, lengths, np.inf)


def explained_shares(columns: Sequence[pl.Series], y: Response) -> Floats:
    """The share of each column's variance that a line in the outcome, or its classes, explain."""
    rows, is_even = len(y.weights), bool((y.weights == 1).all())
    if y.levels is None:
        axes = y.values.copy()
        axes /= _centre(axes.T, y.weights, is_even)[:, None]
        axes *= y.weights
    else:
        sizes = y.values @ y.weights
        axes = y.values[sizes > 0] * y.weights / np.sqrt(sizes[sizes > 0])[:, None]
    shares, width = [], max(1, _BLOCK_CELLS // rows)
    for start in range(0, len(columns), width):
        x = to_matrix(columns[start : start + width], rows)
        is_finite = bool(np.isfinite(x).all())
        if not is_finite and len(infinite := np.flatnonzero(np.isinf(x).any(axis=0))):
            names = listing(columns[start + at].name for at in infinite.tolist())
            raise DataError(f"There are infinite values in {names}. Make them missing first.")
        lengths = _centre(x, y.weights, is_even and is_finite)
        shares.append(((axes @ x / lengths) ** 2).sum(axis=0))
    return np.concatenate(shares)


class Ranking(NamedTuple):
    scores: Floats
    removed: Sequence[str]


@frozen
class SelectTop(Step[Ranking]):
    name = "select_top"
    title = "Supervised filter on"
    accepts = NUMERIC
    tidy_columns: ClassVar = {"terms": pl.String, "score": pl.Float64, "removed": pl.Boolean}

    outcome: Selection | None
    num_terms: int

    def check(self) -> None:
        check_whole(self.num_terms, "num_terms")

    def learn(self, columns: list[pl.Series], training: Training) -> Ranking:
        if not columns:
            return Ranking(np.empty(0), ())
        scores = explained_shares(columns, response(training, self.outcome, columns))
        # Rounding lets the earlier of two equal columns win on every machine.
        worst = np.argsort(-scores.round(14), kind="stable")[int(self.num_terms) :]
        return Ranking(scores, [columns[at].name for at in np.sort(worst).tolist()])

    def apply(self, learned: Ranking, frame: pl.DataFrame) -> pl.DataFrame:
        return drop_columns(frame, learned.removed)

    def reads(self, learned: Ranking, selected: Sequence[str]) -> Collection[str]:
        return ()

    def affected(self, learned: Ranking, selected: Sequence[str]) -> Sequence[str]:
        return learned.removed

    def tidy_rows(self, learned: Ranking, selected: Sequence[str]) -> Iterable[Row]:
        removed = map(set(learned.removed).__contains__, selected)
        return zip(selected, learned.scores.tolist(), removed, strict=True)


@verb("tidyval")
def step_select_top(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    outcome: Selection | None = None,
    num_terms: int = 10,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Of the selected columns, keep the `num_terms` that are most related to the outcome.

    The score, which `tidy` shows, is the squared correlation with a numeric outcome, or the share
    of variance between the classes; either ranks as the F test does. A missing value counts as the
    column's mean. In a workflow, the choice is made anew in each resample, and so cannot flatter
    the estimate. R's recipes has no such step.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> rec = tv.recipe("mpg ~ disp + wt + qsec", tv.data("mtcars"))
    >>> rec.step_select_top(tv.all_predictors(), num_terms=1).prep().bake(None).columns
    ['wt', 'mpg']
    """
    return add_step(recipe, SelectTop(outcome, num_terms, terms=terms, role=role, skip=skip, id=id))
