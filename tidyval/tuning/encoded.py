"""Encoding the data once for all resamples, where the preprocessor learns nothing from the rows.

Whatever is unusual, such as a warning or a level that a resample lacks, is left to the usual way.
"""

import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats, Ints
from tidyval.core.context import changed_context
from tidyval.core.errors import TidyvalError
from tidyval.core.factors import as_factor, codes, is_nominal
from tidyval.outcomes.classes import ClassOutcome
from tidyval.parsnip.training import Training
from tidyval.rlang.formula import parse_formula
from tidyval.rlang.syntax.nodes import Apply, Node
from tidyval.rsample.split import Split
from tidyval.workflows.bundle import Workflow
from tidyval.workflows.molding import Mold, mold
from tidyval.workflows.postprocessing import NewRows, scoring_weights
from tidyval.workflows.variables import Variables

# Functions whose value for a row does not depend on the other rows.
_FIXED_CALLS = {"+", "-", "*", "/", ":", "^", "(", "I", "log", "log2", "log10", "sqrt", "exp"}
# Past these sizes of the data and of its matrix, one more copy costs more than the time is worth.
_MOST_VALUES, _MOST_CELLS = 2**21, 2**23
_FEWEST_PASSES = 2


def is_fixed(node: Node | None) -> bool:
    """Whether each row's value of this part of a formula is the same among any other rows."""
    pending = [node]
    while pending:
        if isinstance(part := pending.pop(), Apply):
            if part.name not in _FIXED_CALLS:
                return False
            pending += part.operands
    return True


class Encoded(NamedTuple):
    """All the rows. `marks` has a row for each factor whose levels an encoding depends on.

    It numbers all their levels from 1 to `levels`, with 0 for a missing value.
    """

    mold: Mold
    training: Training
    weights: Floats | None
    marks: Ints
    levels: int

    def stands_for(self, rows: Ints) -> bool:
        """Whether these rows alone would be encoded in the same way."""
        seen = np.bincount(self.marks.take(rows, axis=1).ravel(), minlength=self.levels + 1)
        return bool(np.count_nonzero(seen[1:]) == self.levels)

    def for_fitting(self, rows: Ints) -> Training:
        task = self.training.task
        weights = None if task.weights is None else task.weights[rows]
        target, y = self.training.target, task.y.rows(rows)
        # Rows that it stands for have every class, which is all that a target of classes holds.
        if not isinstance(y, ClassOutcome):
            target, y = y.for_fitting(np.ones(len(rows), np.bool_), weights)
        task = replace(task, x=task.x.take(rows), y=y, weights=weights, cache={})
        return Training(task, self.training.encoder, target)

    def part(self, rows: Ints) -> "Encoded":
        """Rows that it stands for, as if they were all."""
        weights = None if self.weights is None else self.weights[rows]
        marks = self.marks.take(rows, axis=1)
        return Encoded(self.mold, self.for_fitting(rows), weights, marks, self.levels)

    def for_scoring(self, rows: Ints, training: Training) -> NewRows:
        task, weights = self.training.task, None if self.weights is None else self.weights[rows]
        return NewRows(task.x.take(rows), training.target.with_values(task.y.values[rows]), weights)


class Source(NamedTuple):
    """Where a search's data come from: `rows` of those of a wider search, or else all of them."""

    shared: "SharedRows"
    rows: Ints | None = None

    def encoded(self, workflow: Workflow) -> Encoded | None:
        whole = self.shared.all_rows(workflow)
        if whole is None or self.rows is None:
            return whole
        return whole.part(self.rows) if whole.stands_for(self.rows) else None


class SharedRows:
    """The data of some splits, which the first resample to ask encodes for the others.

    It serves workflows that differ in nothing but their model.
    """

    def __init__(self, splits: Sequence[Split], source: Source | None = None) -> None:
        self._splits, self._source, self._lock = splits, source, threading.Lock()
        self._by_engine: dict[tuple[object, ...], Encoded | None] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return SharedRows, (self._splits,)

    def encoded(self, workflow: Workflow, split: Split) -> Encoded | None:
        return self.all_rows(workflow) if split.data is self._splits[0].data else None

    def all_rows(self, workflow: Workflow) -> Encoded | None:
        spec = workflow.model
        key = spec.model, spec.engine, spec.mode, id(spec.outside)
        with self._lock:
            if key not in self._by_engine:
                found = None if self._source is None else self._source.encoded(workflow)
                if found is None and _learns_nothing(workflow) and _pays(self._splits):
                    found = _encoded(workflow, self._splits[0].data)
                self._by_engine[key] = found
            return self._by_engine[key]


def _learns_nothing(workflow: Workflow) -> bool:
    preprocessor = workflow.preprocessor
    if workflow.model_formula is not None:
        return False
    if isinstance(preprocessor, str):
        formula = parse_formula(preprocessor)
        return is_fixed(formula.left) and is_fixed(formula.right)
    return isinstance(preprocessor, Variables) and preprocessor.is_by_name


def _pays(splits: Sequence[Split]) -> bool:
    first = splits[0]
    read = len(splits) * (len(first.in_rows) + len(first.out_rows))
    rows, columns = first.data.shape
    return read > _FEWEST_PASSES * rows and rows * columns <= _MOST_VALUES


def _encoded(workflow: Workflow, data: pl.DataFrame) -> Encoded | None:
    remarks: list[str] = []
    try:
        with changed_context(warnings=remarks, corrections=remarks):
            trained, training = mold(workflow, data)
    except TidyvalError:
        return None
    task = training.task
    is_plain = isinstance(task.x.matrix, np.ndarray) and task.x.frame is None
    if remarks or training.kept is not None or not is_plain or task.x.values.size > _MOST_CELLS:
        return None
    if task.weights is not None and not task.weights.all():
        return None
    drops_levels = workflow.model.implementation().encoding.like_lm
    numbers = [task.y.values] if isinstance(task.y, ClassOutcome) else []
    for column in map(data.get_column, training.encoder.columns):
        if is_nominal(dtype := column.dtype) and (drops_levels or dtype != pl.Enum):
            numbers.append(codes(as_factor(column)))
    marks, levels = np.empty((len(numbers), data.height), np.int64), 0
    for own, given in zip(marks, numbers, strict=True):
        ranks = (np.bincount(given + 1)[1:] > 0).cumsum()
        own[:] = np.append(levels + ranks, 0)[given]
        levels += int(ranks.max(initial=0))
    return Encoded(trained, training, scoring_weights(workflow, data), marks, levels)
