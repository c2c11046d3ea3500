"""Turning factors into indicator or contrast columns."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar, NamedTuple, TypeAlias

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_flag, check_string, check_strings
from tidyval.core.arrays import Ints, check_cells
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.factors import as_factor, codes_of_all, is_ordered, levels_of, with_levels
from tidyval.core.frames import dtypes_of, from_matrix
from tidyval.core.frozen import frozen
from tidyval.core.names import make_name, numbered
from tidyval.numerics.sparse import FEWEST_COLUMNS, level_indicators
from tidyval.outcomes.packed import Columns, Pack, PackedFrame, loose_part
from tidyval.recipes.column_types import NOMINAL
from tidyval.recipes.define import add_step
from tidyval.recipes.levels import unseen_values
from tidyval.recipes.shapes import ExpandStep, append_columns, append_packed
from tidyval.recipes.specification import Recipe
from tidyval.recipes.step import Row, Training, Unseen
from tidyval.rlang.formula import contrasts as contrast_of
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection

Naming: TypeAlias = Callable[[str, Sequence[str], bool], Sequence[str]]

_CONTRASTS = {
    "contr.treatment": contrast_of.treatment,
    "contr.poly": contrast_of.polynomial,
    "contr.helmert": contrast_of.helmert,
    "contr.sum": contrast_of.sum_to_zero,
}
_DEFAULT_CONTRASTS = {"unordered": "contr.treatment", "ordered": "contr.poly"}
# Among fewer columns, asking for every type at once costs less than asking each factor.
_COLUMNS_PER_FACTOR = 10


def dummy_names(var: str, lvl: Sequence[str], ordinal: bool = False, sep: str = "_") -> list[str]:
    """The names of a factor's dummy columns: by level, or numbered if the factor is ordered.

    >>> tv.dummy_names("city", ["New York", "1st"])
    ['city_New.York', 'city_X1st']
    """
    levels, stem = check_strings(lvl, "lvl"), check_string(var, "var") + check_string(sep, "sep")
    if check_flag(ordinal, "ordinal"):
        return numbered(stem, len(levels))
    return [stem + make_name(level) for level in levels]


class Encoding(NamedTuple):
    dtype: pl.DataType
    contrast: contrast_of.Contrast
    levels: Sequence[str]
    names: Sequence[str]


@frozen
class Dummy(ExpandStep[Encoding]):
    name = "dummy"
    title = "Dummy variables from"
    accepts = NOMINAL
    tidy_columns: ClassVar = {"terms": pl.String, "columns": pl.String}

    one_hot: bool
    contrasts: str | Mapping[str, str]
    naming: Naming

    def check(self) -> None:
        check_flag(self.one_hot, "one_hot")
        if not callable(self.naming):
            raise ArgumentError(
                f"`naming` must be a function like dummy_names, not {self.naming!r}."
            )
        if isinstance(self.contrasts, Mapping) and set(self.contrasts) != set(_DEFAULT_CONTRASTS):
            raise ArgumentError("`contrasts` must have the keys 'unordered' and 'ordered'.")
        for kind in _DEFAULT_CONTRASTS:
            check_choice(self._contrast_for(kind), "contrasts", _CONTRASTS)

    def _contrast_for(self, kind: str) -> str:
        return self.contrasts[kind] if isinstance(self.contrasts, Mapping) else self.contrasts

    def learn_column(self, column: pl.Series, training: Training) -> Encoding:
        factor, dtype = column, training.dtypes[column.name]
        if isinstance(dtype, pl.String):
            note_correction("dummy columns of strings")
        if not isinstance(dtype, pl.Enum):
            factor = as_factor(column)
            dtype = factor.dtype
        levels, ordered = levels_of(dtype), is_ordered(dtype)
        if len(levels) < 2:
            raise DataError(
                f"Column {column.name!r} needs two levels or more, but has {listing(levels)}. "
                "Remove it first with step_zv()."
            )
        build = _CONTRASTS[self._contrast_for("ordered" if ordered else "unordered")]
        contrast = contrast_of.one_hot(levels) if self.one_hot else build(levels)
        if contrast.kind == "treatment" and factor.min() != levels[0]:
            self.warn(
                f"No training row of {column.name!r} has the reference level {levels[0]!r}, so its "
                "dummies add up to one. Choose another with step_relevel()."
            )
        used = levels if self.one_hot else levels[1:]
        names = list(self.naming(column.name, used, ordered))
        if len(names) != len(used) or not all(isinstance(name, str) for name in names):
            raise ArgumentError(f"`naming` must return {len(used)} names for {column.name!r}.")
        return Encoding(dtype, contrast, used, names)

    def apply(self, learned: dict[str, Encoding], frame: pl.DataFrame) -> pl.DataFrame:
        if learned:
            widest = max(learned, key=lambda name: len(learned[name].names))
            check_cells(
                frame.height,
                sum(len(encoding.names) for encoding in learned.values()),
                "The dummy variables",
                f"Pool the levels of {widest!r} with step_other(), or remove it.",
            )
        names = [name for each in learned.values() for name in each.names]
        values, first = np.zeros((frame.height, len(names)), order="F"), 0
        for each, numbers in self._coded(learned, frame):
            each.contrast.fill(values[:, first : (first := first + len(each.names))], numbers)
        made = from_matrix(names, values)
        return append_columns(frame, made, () if self.keep_original_cols else learned)

    def apply_packed(
        self, learned: dict[str, Encoding], rows: Columns, reads: Collection[str]
    ) -> Columns:
        names = [n for e in learned.values() if e.contrast.weights is None for n in e.names]
        if len(names) < FEWEST_COLUMNS:
            return super().apply_packed(learned, rows, reads)
        codes, widths, dense = [], [], list[pl.Series]()
        for each, numbers in self._coded(learned, loose_part(rows)):
            if each.contrast.weights is None:
                codes.append(numbers)
                widths.append(len(each.names))
            else:
                check_cells(rows.height, len(each.names), "The contrasts", "Pool rare levels.")
                dense += from_matrix(each.names, each.contrast.columns(numbers))
        dropped = () if self.keep_original_cols else learned
        values = level_indicators(codes, rows.height, widths, 0 if self.one_hot else 1)
        result = append_packed(rows, [Pack.of(names, values)], dropped, dense)
        assert isinstance(result, PackedFrame)
        made = [name for each in learned.values() for name in each.names]
        return replace(result, columns=result.columns[: -len(made)] + made)

    def _coded(
        self, learned: dict[str, Encoding], frame: pl.DataFrame
    ) -> Iterable[tuple[Encoding, Ints]]:
        dtypes = dtypes_of(frame) if frame.width < _COLUMNS_PER_FACTOR * len(learned) else {}
        known = [
            self._known(frame.get_column(name), each, dtypes.get(name))
            for name, each in learned.items()
        ]
        return zip(learned.values(), codes_of_all(known), strict=True)

    def _known(self, column: pl.Series, learned: Encoding, dtype: object) -> pl.Series:
        has_levels = dtype is learned.dtype or dtype == learned.dtype
        known = column if has_levels else with_levels(column, learned.dtype)
        if unseen := unseen_values(column, known):
            self.warn(
                f"Column {column.name!r} has new levels, whose dummies are missing: "
                f"{listing(unseen)}. Put step_novel() before this step."
            )
        if column.has_nulls():
            self.warn(
                f"Column {column.name!r} has missing values, whose dummies are missing. "
                "Put step_unknown() or step_impute_mode() before this step."
            )
        return known

    def unseen_levels(self, learned: dict[str, Encoding], name: str) -> Unseen:
        return "lost"

    def tidy_column(self, learned: Encoding) -> Iterable[Row]:
        return [(level,) for level in learned.levels]


@verb("recipes")
def step_dummy(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = "predictor",
    one_hot: bool = False,
    contrasts: str | Mapping[str, str] = _DEFAULT_CONTRASTS,
    naming: Naming = dummy_names,
    keep_original_cols: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Replace each factor by indicators of its levels but the first, or of all with `one_hot`.

    An ordered factor gets polynomial contrasts; `contrasts` may say "contr.treatment",
    "contr.poly", "contr.helmert" or "contr.sum" for either kind. `naming` is called like
    `dummy_names`. A missing value or an unseen level gives missing dummies and a warning.

    For `terms`, `role`, `keep_original_cols`, `skip` and `id`, see `recipe`.

    >>> rec = tv.recipe("~ x", pl.DataFrame({"x": ["a", "b", "c"]})).step_dummy("x")
    >>> rec.prep().bake(None).columns
    ['x_b', 'x_c']
    """
    step = Dummy(
        one_hot,
        contrasts,
        naming,
        keep_original_cols=keep_original_cols,
        terms=terms,
        role=role,
        skip=skip,
        id=id,
    )
    return add_step(recipe, step)
