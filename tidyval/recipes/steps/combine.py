"""Steps that multiply or divide columns by each other."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from types import FunctionType
from typing import Any, ClassVar, TypeAlias

import numpy as np
import polars as pl

from tidyval.core.arrays import check_cells
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import with_levels
from tidyval.core.frames import from_floats, from_matrix, to_floats
from tidyval.core.frozen import frozen
from tidyval.core.names import make_name
from tidyval.recipes import selectors as by_role
from tidyval.recipes.column_types import check_type
from tidyval.recipes.define import add_step
from tidyval.recipes.shapes import DeriveStep, replace_columns
from tidyval.recipes.specification import Recipe
from tidyval.recipes.step import Row, Training
from tidyval.rlang.expressions import constant_vector
from tidyval.rlang.formula import Design, Formula, learn_interactions, parse_formula
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply, Symbol
from tidyval.rlang.syntax.walk import function_name
from tidyval.verbs import selectors as by_name
from tidyval.verbs.decorator import VERBS, verb
from tidyval.verbs.selectors import Selectable, Selection, Selector, resolve

_SELECTORS = {
    function.__name__: function
    for module in (by_name, by_role)
    for function in vars(module).values()
    if isinstance(function, FunctionType) and function in VERBS
}

Pairs: TypeAlias = list[tuple[str, str]]


def _stands_for(training: Training, node: Symbol | Apply) -> Sequence[str] | None:
    if isinstance(node, Symbol):
        if node.name != ".":
            return resolve(node.name, training)
        predictors = training.with_role("predictor")
        if len(predictors) < training.data.width:
            note_correction("the dot stands for the predictors")
        return predictors
    selector = _SELECTORS.get(function_name(node) or "")
    if selector is None:
        return None
    given: list[Any] = []
    named: dict[str, Any] = {}
    for label, argument in node.arguments:
        values = [] if argument is None else constant_vector(deparse(argument), 0).to_list()
        value = values[0] if len(values) == 1 else values
        if label is None:
            given.append(value)
        else:
            named[label.replace(".", "_")] = value
    try:
        chosen = selector(*given, **named)
    except TypeError as error:
        raise ArgumentError(f"{deparse(node)} has the wrong arguments: {error}.") from error
    return resolve(chosen, training)


@frozen
class Interact(DeriveStep[Design]):
    name = "interact"
    title = "Interactions with"

    formula: Formula
    sep: str

    def check(self) -> None:
        if self.formula.left is not None:
            raise ArgumentError('`terms` must have nothing to the left of the ~, as in "~ a:b".')
        if not isinstance(self.sep, str):
            raise ArgumentError(f"`sep` must be a string, not {self.sep!r}.")

    def learn(self, columns: list[pl.Series], training: Training) -> Design:
        design = learn_interactions(self.formula, training.data, partial(_stands_for, training))
        if not design.blocks:
            self.warn(f"{self.formula} gives no interaction. Check its `:` and its selectors.")
        return design

    def originals(self, learned: Design) -> Collection[str]:
        return learned.predictor_columns

    def derive(self, learned: Design, frame: pl.DataFrame) -> Iterable[pl.Series]:
        readers = {part.reader for block in learned.blocks for part in block.parts}
        # In a recipe, an unseen level becomes missing, where a model's formula refuses it.
        factors = [
            with_levels(frame.get_column(reader.variable.column), reader.dtype)
            for reader in readers
            if reader.variable.column is not None and isinstance(reader.dtype, pl.Enum)
        ]
        values = learned.predictors(replace_columns(frame, factors) if factors else frame).values
        return from_matrix([name.replace(":", self.sep) for name in learned.names], values)

    def labels(self) -> list[str]:
        return [deparse(self.formula.right)]

    def untrained_rows(self) -> Iterable[Row]:
        return []

    def affected(self, learned: Design, selected: Sequence[str]) -> Sequence[str]:
        return learned.terms


@frozen
class Ratio(DeriveStep[Pairs]):
    name = "ratio"
    title = "Ratios from"
    accepts = ("numeric",)
    tidy_columns: ClassVar = {"terms": pl.String, "denom": pl.String}

    denom: Selection
    naming: Callable[[str, str], str]

    def check(self) -> None:
        if not callable(self.naming):
            raise ArgumentError(f"`naming` must be a function of two names, not {self.naming!r}.")

    def learn(self, columns: list[pl.Series], training: Training) -> Pairs:
        below = training.select(self.denom)
        for column in below:
            check_type(column, self.accepts)
        rows = max(training.data.height, 1024)
        check_cells(rows, len(columns) * len(below), "The ratios", "Select fewer columns.")
        pairs = product((column.name for column in below), (column.name for column in columns))
        return [(top, bottom) for bottom, top in pairs if top != bottom]

    def originals(self, learned: Pairs) -> Collection[str]:
        return dict.fromkeys(name for pair in learned for name in pair)

    def derive(self, learned: Pairs, frame: pl.DataFrame) -> Iterable[pl.Series]:
        values = {name: to_floats(frame.get_column(name)) for name in self.originals(learned)}
        with np.errstate(all="ignore"):
            return [
                from_floats(self.naming(top, bottom), values[top] / values[bottom])
                for top, bottom in learned
            ]

    def tidy_rows(self, learned: Pairs, selected: Sequence[str]) -> Iterable[Row]:
        return sorted(learned)

    def untrained_rows(self) -> Iterable[Row]:
        match self.denom:
            case Selector(pick=pick, arguments=(terms,)) if pick is _listed:
                below = [f"denom_vars({', '.join(replace(self, terms=terms).labels())})"]
            case denom:
                below = replace(self, terms=(denom,)).labels()
        return sorted(product(self.labels(), below))


def _listed(columns: Selectable, terms: Selection) -> list[str]:
    return resolve(terms, columns)


def _ratio_name(numer: str, denom: str) -> str:
    return make_name(f"{numer}_o_{denom}")


@verb("recipes")
def denom_vars(*terms: Selection) -> Selector:
    """Select the denominators of `step_ratio`. A name, a selector or a list does as well."""
    return Selector(_listed, (terms,))


@verb("recipes", formulas="terms")
def step_interact(
    recipe: Recipe,
    terms: str,
    role: str | None = "predictor",
    *,
    sep: str = "_x_",
    keep_original_cols: bool = True,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Add the products that the formula `terms` names, such as `"~ area:starts_with('type_')"`.

    The formula may hold selectors, written in R. Only its interactions are added. A `.` stands for
    the predictors, where R would bring in the outcome too.

    `sep` joins the names of the columns that are multiplied. For `role`, `keep_original_cols`,
    `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"a": [2], "b1": [3], "b2": [4]})
    >>> tv.recipe("~ .", data).step_interact("~ a:starts_with('b')").prep().bake(None).columns
    ['a', 'b1', 'b2', 'a_x_b1', 'a_x_b2']
    """
    step = Interact(
        parse_formula(terms, "terms"),
        sep,
        role=role,
        keep_original_cols=keep_original_cols,
        skip=skip,
        id=id,
    )
    return add_step(recipe, step)


@verb("recipes")
def step_ratio(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = "predictor",
    denom: Selection,
    naming: Callable[[str, str], str] = _ratio_name,
    keep_original_cols: bool = True,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Divide each selected column by each other column of `denom`, giving `a_o_b`.

    For `terms`, `role`, `keep_original_cols`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"mass": [6, 8], "volume": [2, 4]})
    >>> rec = tv.recipe("~ .", data).step_ratio("mass", denom="volume")
    >>> rec.prep().bake(None).row(0, named=True)
    {'mass': 6, 'volume': 2, 'mass_o_volume': 3.0}
    """
    step = Ratio(
        denom,
        naming,
        terms=terms,
        role=role,
        keep_original_cols=keep_original_cols,
        skip=skip,
        id=id,
    )
    return add_step(recipe, step)
