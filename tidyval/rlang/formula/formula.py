"""A formula as the user wrote it, and how it is bound to training data."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import polars as pl

from tidyval.core.errors import ArgumentError, DataError, alternatives, warn
from tidyval.core.factors import factor_dtype, is_ordered, levels_of
from tidyval.core.frames import PLAIN_NUMBERS
from tidyval.core.frozen import frozen
from tidyval.outcomes.packed import Columns, all_dtypes
from tidyval.rlang.formula.design import Design, Indicators
from tidyval.rlang.formula.layout import lay_out
from tidyval.rlang.formula.terms import Terms, Variable, column_variable, expand_terms, variable_of
from tidyval.rlang.formula.variables import (
    ColumnsByName,
    FrameColumns,
    Reader,
    learn_reader,
    number_reader,
)
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply, Node, Symbol
from tidyval.rlang.syntax.parser import parse_expression
from tidyval.rlang.syntax.walk import summands, symbols


@frozen
class Formula:
    """`text` is the formula as R prints it, which is safe to write into R code."""

    text: str

    @property
    def left(self) -> Node | None:
        return _sides(self.text)[0]

    @property
    def right(self) -> Node:
        return _sides(self.text)[1]

    @property
    def names(self) -> list[str]:
        """The names that either side writes out."""
        return [*([] if self.left is None else symbols(self.left)), *symbols(self.right)]

    def variables(self, columns: Sequence[str]) -> tuple[list[str], list[str]]:
        """The outcomes and the predictors of a recipe, whose formula can only name columns."""
        outcomes = [] if self.left is None else list(map(variable_of, summands(self.left)))
        terms = _terms(self.text, tuple(columns))
        known = set(columns)
        for variable in (*outcomes, *terms.variables):
            if variable.column is None:
                raise ArgumentError(
                    f"A recipe's formula can only name columns, but has {variable.label!r}. "
                    "Use a step for that, such as step_log() or step_mutate()."
                )
            _check_known(variable.column, known, columns)
        for term in terms.terms:
            if len(term) > 1:
                raise ArgumentError(
                    f"A recipe's formula can only name columns, but has {terms.label(term)!r}. "
                    "Use step_interact() for interactions."
                )
        names = dict.fromkeys(variable.name for variable in outcomes)
        return list(names), [terms.variables[term[0]].name for term in terms.terms]

    def learn(
        self,
        frame: pl.DataFrame,
        indicators: Indicators = "traditional",
        *,
        drop_unused_levels: bool = False,
        mold_intercept: bool | None = None,
        crossed: bool = True,
        sparse: bool = False,
    ) -> Design:
        """Learn levels, knots and the like from the training data.

        By default the columns are those of R's `model.matrix`. With `drop_unused_levels` they are
        those of `lm` and `glm`, which forget levels that no complete row has. Given
        `mold_intercept`, they are those of a workflow's formula, where the model says whether
        there is an intercept, and factors that are kept whole come last. Unless `crossed`, an
        interaction stands for its variables. With `sparse`, the design may give sparse matrices.
        """
        terms = _terms(self.text, tuple(frame.columns))
        if not crossed:
            apart = sorted({(at,) for term in terms.terms for at in term})
            terms = terms._replace(terms=tuple(apart))
        response = self._response()
        if response in terms.variables:
            own = (terms.variables.index(response),)
            if own in terms.terms:
                warn(
                    f"The outcome {response.name!r} is also among the predictors, and is left out."
                )
                terms = terms._replace(terms=tuple(term for term in terms.terms if term != own))
        if mold_intercept is not None:
            if not terms.intercept or terms.offsets:
                raise ArgumentError(
                    "A workflow's formula cannot remove the intercept or hold an offset. Give the "
                    "model its own formula, with add_model(spec, formula=...)."
                )
            terms = terms._replace(intercept=mold_intercept)
        mold = mold_intercept is not None
        return _learn(terms, response, frame, indicators, drop_unused_levels, mold, sparse)

    def removed(self, columns: Sequence[str]) -> list[str]:
        """The columns that the right side names but has no term for, as `id` in `. - id`."""
        terms = _terms(self.text, tuple(columns))
        used = {at for term in terms.terms for at in term}
        unused = (variable for at, variable in enumerate(terms.variables) if at not in used)
        return [variable.column for variable in unused if variable.column is not None]

    def _response(self) -> Variable | None:
        left = self.left
        if isinstance(left, Apply) and left.name == "cbind":
            raise ArgumentError(
                f"A model takes one outcome, not {deparse(left)!r}. "
                "For successes and failures, use tv.glm()."
            )
        if (
            left is not None
            and len(sides := summands(left)) > 1
            and all(isinstance(side, Symbol) for side in sides)
        ):
            raise ArgumentError(f"A model takes one outcome. For a sum, write I({deparse(left)}).")
        return None if left is None else variable_of(left)

    def __repr__(self) -> str:
        return self.text


def parse_formula(text: object, argument: str = "formula") -> Formula:
    """Read a formula in R's syntax, such as `"log10(y) ~ a * b + I(c^2)"`."""
    if not isinstance(text, str):
        raise ArgumentError(
            f'`{argument}` must be a formula in quotes, such as "y ~ .", not {type(text).__name__}.'
        )
    return _formula(text)


def learn_predictors(
    frame: Columns,
    indicators: Indicators = "traditional",
    *,
    drop_unused_levels: bool = False,
    intercept: bool = True,
    sparse: bool = False,
) -> Design:
    """The design of R's `~ .`: every column of the frame is a predictor."""
    terms = _every_column(tuple(frame.columns))._replace(intercept=intercept)
    return _learn(terms, None, frame, indicators, drop_unused_levels, mold=False, sparse=sparse)


@lru_cache(maxsize=32)
def _formula(text: str) -> Formula:
    left, right = _sides(text)
    return Formula(f"~{deparse(right)}" if left is None else f"{deparse(left)} ~ {deparse(right)}")


@lru_cache(maxsize=32)
def _sides(text: str) -> tuple[Node | None, Node]:
    node = parse_expression(text)
    sides = node.operands if isinstance(node, Apply) and node.name == "~" else []
    if len(sides) not in (1, 2):
        raise ArgumentError(f'{text[:60]!r} is not a formula. Write one with a ~, such as "y ~ .".')
    return sides[0] if len(sides) == 2 else None, sides[-1]


@lru_cache(maxsize=32)
def _terms(text: str, columns: tuple[str, ...]) -> Terms:
    left, right = _sides(text)
    outcomes = set() if left is None else set(symbols(left))
    rest = [name for name in columns if name not in outcomes]
    terms = expand_terms(right, lambda node: rest if node == Symbol(".") else None)
    # A misspelt name in `. - id` would otherwise leave the real column in the model.
    known = set(columns)
    for variable in terms.variables:
        if variable.column is not None:
            _check_known(variable.column, known, columns)
    return terms


@lru_cache(maxsize=32)
def _every_column(columns: tuple[str, ...]) -> Terms:
    return Terms(tuple(map(column_variable, columns)), tuple((at,) for at in range(len(columns))))


def _check_known(name: str, known: set[str], columns: Sequence[str]) -> None:
    if name not in known:
        raise DataError(
            f"The formula names the column {name!r}, which is not in the data. "
            + alternatives(name, columns)
        )


def _learn(
    terms: Terms,
    response: Variable | None,
    frame: Columns,
    indicators: Indicators,
    drop_unused_levels: bool,
    mold: bool,
    sparse: bool,
) -> Design:
    columns = FrameColumns(frame)
    numbers = {name for name, dtype in all_dtypes(frame).items() if type(dtype) in PLAIN_NUMBERS}
    read = {
        at
        for term in terms.terms
        if len(term) > 1 or terms.variables[term[0]].column not in numbers
        for at in term
    }
    readers = {at: learn_reader(terms.variables[at], columns) for at in sorted(read)}
    outcome = None if response is None else learn_reader(response, columns)
    offsets = tuple(learn_reader(terms.variables[at], columns) for at in terms.offsets)
    if drop_unused_levels and any(isinstance(each.dtype, pl.Enum) for each in readers.values()):
        plain = (terms.variables[term[0]].name for term in terms.terms if term[0] not in readers)
        others = [*map(number_reader, plain), *offsets, *([] if outcome is None else [outcome])]
        readers = _without_unused_levels(readers, others, columns, frame.height)
    design = lay_out(terms, readers, 0 if sparse else frame.height, indicators, mold)
    return replace(design, response=outcome, offsets=offsets, sparse=sparse)


def _without_unused_levels(
    readers: dict[int, Reader], others: Sequence[Reader], columns: ColumnsByName, rows: int
) -> dict[int, Reader]:
    incomplete = np.zeros(rows, dtype=bool)
    for reader in (*readers.values(), *others):
        incomplete |= reader.missing(columns)
    kept = dict(readers)
    for at, reader in readers.items():
        if isinstance(reader.dtype, pl.Enum):
            levels, values = levels_of(reader.dtype), reader.array(columns)
            counts = np.bincount(values[~incomplete], minlength=len(levels))
            if not counts.all():
                seen = [level for level, count in zip(levels, counts, strict=True) if count]
                others_had = {levels[code] for code in np.unique(values[incomplete]) if code >= 0}
                dtype = factor_dtype(seen, is_ordered(reader.dtype))
                kept[at] = replace(reader, dtype=dtype, unfitted=frozenset(others_had - {*seen}))
    return kept
