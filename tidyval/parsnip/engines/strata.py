"""The `strata()` terms of a survival model's formula, apart from its other columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.factors import is_nominal, levels_of
from tidyval.rlang.formula.design import Block, Part
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply
from tidyval.rlang.syntax.parser import parse_expression


class Strata(NamedTuple):
    """The model matrix has the strata's indicators in `columns`, and the `others` are predictors.

    `patterns` has each stratum's indicators. A model with no strata has one, with no columns.
    """

    columns: Ints
    others: Ints
    patterns: Floats
    labels: tuple[str, ...]

    def of(self, matrix: Floats) -> Ints:
        """The stratum of each row."""
        if not len(self.columns):
            return np.zeros(len(matrix), np.int64)
        shared = matrix[:, self.columns] @ (2 * self.patterns.T - 1) - self.patterns.sum(axis=1)
        if (shared.max(axis=1) < 0).any():
            raise DataError("Some rows are in a stratum that no training row was in. Remove them.")
        return np.asarray(shared.argmax(axis=1))


def _is_stratum(part: Part) -> bool:
    variable = part.reader.variable
    return variable.column is None and variable.label.startswith("strata(")


def _level_names(block: Block) -> list[str]:
    """As in R, values that are no factor's levels come after their column's name."""
    reader = block.parts[0].reader
    call, levels = parse_expression(reader.variable.label), levels_of(reader.dtype)
    assert isinstance(call, Apply) and reader.expression is not None
    if all(map(is_nominal, reader.expression.inputs.values())):
        return list(levels)
    names = list(map(deparse, call.operands))
    pairs = (zip(names, level.split(", ", len(names) - 1), strict=True) for level in levels)
    return [", ".join(f"{name}={value}" for name, value in each) for each in pairs]


def learn_strata(blocks: Sequence[Block], matrix: Floats) -> Strata:
    terms = [block for block in blocks if len(block.parts) == 1 and _is_stratum(block.parts[0])]
    crossed = {
        part.reader.variable for block in blocks for part in block.parts if _is_stratum(part)
    }
    if lone := crossed - {block.parts[0].reader.variable for block in terms}:
        raise ArgumentError(f"Add {lone.pop().label} to the formula as a term of its own.")
    every = np.arange(matrix.shape[1])
    if not terms:
        return Strata(every[:0], every, np.empty((1, 0)), ("",))
    # With an intercept, the first level is the one that has no column.
    names, numbers = list(map(_level_names, terms)), []
    for block, levels in zip(terms, names, strict=True):
        numbers.append(matrix[:, block.span] @ np.arange(len(levels))[-block.width :])
    seen, first = np.unique(np.column_stack(numbers).astype(np.int64), return_index=True, axis=0)
    labels = (", ".join(own[at] for own, at in zip(names, row, strict=True)) for row in seen)
    columns = np.concatenate([every[block.span] for block in terms])
    return Strata(columns, np.setdiff1d(every, columns), matrix[first][:, columns], tuple(labels))
