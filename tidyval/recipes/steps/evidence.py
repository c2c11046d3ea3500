"""The step that replaces a factor by its weight of evidence for a two-class outcome."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arguments import check_number, check_string
from tidyval.core.arrays import Floats
from tidyval.core.collation import collation_key
from tidyval.core.corrections import note_correction
from tidyval.core.errors import DataError, listing
from tidyval.core.factors import as_factor, levels_of
from tidyval.core.frames import from_floats
from tidyval.core.frozen import frozen
from tidyval.recipes.column_types import NOMINAL
from tidyval.recipes.define import add_step
from tidyval.recipes.shapes import ExpandStep
from tidyval.recipes.specification import Recipe
from tidyval.recipes.step import Training, Unseen
from tidyval.recipes.step_outcome import response
from tidyval.recipes.steps.target import level_slots
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection

_FEWEST_ROWS = 10
_USUAL_LAPLACE = 1e-6


class Evidence(NamedTuple):
    """`counts` has a row for each class, and a slot for each level, for missing and for unseen."""

    dtype: pl.DataType
    outcome: str
    classes: tuple[str, ...]
    counts: Floats
    woe: Floats


@frozen
class Woe(ExpandStep[Evidence]):
    name = "woe"
    title = "WoE version against the outcome for"
    accepts = NOMINAL
    tidy_columns: ClassVar = (
        dict.fromkeys(("terms", "value"), pl.String)
        | dict.fromkeys(("n_tot", "n_bad", "n_good"), pl.Int64)
        | dict.fromkeys(("p_bad", "p_good", "woe"), pl.Float64)
    )

    outcome: Selection | None
    Laplace: float
    prefix: str

    def check(self) -> None:
        check_number(self.Laplace, "Laplace", 0, 1e15)
        check_string(self.prefix, "prefix")

    def learn(self, columns: list[pl.Series], training: Training) -> dict[str, Evidence]:
        if not columns:
            return {}
        name, y = training.outcome(self.outcome).name, response(training, self.outcome, ())
        if y.levels is None or len(y.levels) != 2 or not y.values.any(axis=1).all():
            raise DataError(
                f"The outcome {name!r} must have two classes, each with some rows. "
                "Use step_target_encode()."
            )
        if self.Laplace != _USUAL_LAPLACE:
            note_correction("the weight of evidence uses Laplace")
        learned, rare = {}, []
        for column in (each for each in columns if each.name != name):
            dtype = as_factor(column).dtype
            slots, count = level_slots(column, dtype)
            counts = np.array([np.bincount(slots, row, count) for row in y.values], np.float64)
            sizes = counts.sum(axis=0)
            with np.errstate(divide="ignore", invalid="ignore"):
                totals = counts.sum(axis=1, keepdims=True) + 2 * self.Laplace
                logs = np.log((counts + self.Laplace) / totals)
                woe = np.where(sizes > 0, logs[0] - logs[1], np.nan)
            learned[column.name] = Evidence(dtype, name, y.levels, counts, woe)
            rare += [column.name] * bool(sizes[sizes > 0].min() < _FEWEST_ROWS)
        if rare:
            self.warn(
                f"Some levels of {listing(rare)} have under {_FEWEST_ROWS} rows, so their weights "
                "are unreliable. Pool them with step_other(), or raise `Laplace`."
            )
        return learned

    def expand(self, column: pl.Series, learned: Evidence) -> Iterable[pl.Series]:
        values = learned.woe[level_slots(column, learned.dtype)[0]]
        if lost := np.count_nonzero(np.isnan(values)):
            self.warn(
                f"Column {column.name!r} has values that no training row had, so {lost} rows get "
                "a missing weight. Put step_other() before this step, or impute after it."
            )
        return [from_floats(f"{self.prefix}_{column.name}", values)]

    def unseen_levels(self, learned: dict[str, Evidence], name: str) -> Unseen:
        return "lost"

    def tidy(
        self, learned: dict[str, Evidence], selected: Sequence[str], **options: Any
    ) -> pl.DataFrame:
        tables = [_table(name, each) for name, each in learned.items()]
        return pl.concat(tables) if tables else pl.DataFrame(schema=dict(self.tidy_columns))


def _table(name: str, evidence: Evidence) -> pl.DataFrame:
    counts, levels = evidence.counts[:, :-1], levels_of(evidence.dtype)
    by_class = sorted(
        zip(evidence.classes, counts, strict=True), key=lambda one: collation_key(one[0])
    )
    table = pl.DataFrame(
        {
            "terms": name,
            "value": pl.Series([*levels, None], dtype=pl.String),
            "n_tot": counts.sum(axis=0).astype(np.int64),
            **{f"n_{level}": own for level, own in by_class},
            **{f"p_{level}": own / own.sum() for level, own in by_class},
            "woe": evidence.woe[:-1],
            "outcome": evidence.outcome,
        }
    )
    order = sorted(range(len(levels)), key=lambda at: collation_key(levels[at]))
    return table[[*order, len(levels)]].filter(pl.col("n_tot") > 0)


@verb("embed")
def step_woe(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = "predictor",
    outcome: Selection | None = None,
    Laplace: float = _USUAL_LAPLACE,
    prefix: str = "woe",
    keep_original_cols: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Replace each level by its weight of evidence for the first of the outcome's two classes.

    This is embed's step. The weight is the log of the level's share of the first class over its
    share of the second, with `Laplace` added to each count. Missing values are a level, and an
    unseen level gets a missing weight. `outcome` is the recipe's by default. The new columns' names
    start with `prefix`; `keep_original_cols` keeps the factors too.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> rec = tv.recipe("Status ~ Records", tv.data("credit_data")).step_woe("Records")
    >>> rec.prep().tidy(1).select("value", pl.col("woe").round(2)).rows()
    [('no', -0.3), ('yes', 1.16)]
    """
    step = Woe(
        outcome, Laplace, prefix, terms=terms, role=role, keep_original_cols=keep_original_cols,
        skip=skip, id=id,
    )  # fmt: skip
    return add_step(recipe, step)
