"""Confusion matrices."""

from collections.abc import Sequence
from html import escape
from typing import overload

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.frames import get_column
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, as_frame
from tidyval.core.printing import table_lines
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import ConfMatVerbs
from tidyval.verbs.selectors import Selection
from tidyval.yardstick.agreement import accuracy, kap, mcc
from tidyval.yardstick.cases import Cases, EventLevel, event_code
from tidyval.yardstick.columns import (
    By,
    DataOrCounts,
    counted_cases,
    read_cases,
    select,
    weights_column,
)
from tidyval.yardstick.counts import Averaging, tally
from tidyval.yardstick.detection import bal_accuracy, j_index, recall, sens, spec
from tidyval.yardstick.evaluate import score_table
from tidyval.yardstick.groups import split_rows, with_keys
from tidyval.yardstick.metric import as_metric, warn_of_dropped_rows
from tidyval.yardstick.predictive import detection_prevalence, f_meas, npv, ppv, precision

MOST_CELLS = 25_000_000
_MOST_LEVELS_SHOWN = 30


@frozen
class ConfMat(ConfMatVerbs):
    """A confusion matrix. As in R, the rows of `table` are predictions and its columns the truth.

    `dnn` holds the titles of the rows and of the columns, and `event` is the usual event's level.
    """

    table: Floats
    levels: tuple[str, ...]
    dnn: tuple[str, str] = ("Prediction", "Truth")
    event: int = 0

    def cases(self, event: int = 0) -> Cases:
        """One row for each cell that is not empty, weighted by its count."""
        predicted, actual = self.table.nonzero()
        weights = self.table[predicted, actual].astype(np.float64)
        return Cases(actual[None], predicted[None], weights[None], self.levels, event)

    def _text_rows(self) -> list[list[str]]:
        shown = self.levels[:_MOST_LEVELS_SHOWN]
        counts = self.table[: len(shown), : len(shown)]
        body = [[name, *map(format_count, row)] for name, row in zip(shown, counts, strict=True)]
        return [[self.dnn[0], *shown], *body]

    def _footer(self) -> str:
        hidden = len(self.levels) - _MOST_LEVELS_SHOWN
        return f"\n... and {hidden:,} more levels" if hidden > 0 else ""

    def __repr__(self) -> str:
        columns = list(zip(*self._text_rows(), strict=True))
        heading = " " * max(map(len, columns[0])) + self.dnn[1]
        return "\n".join([heading, *table_lines(columns, left=0)]) + self._footer()

    def _repr_html_(self) -> str:
        header, *body = ([escape(text) for text in row] for row in self._text_rows())
        rows = [
            f'<th></th><th colspan="{len(body)}">{escape(self.dnn[1])}</th>',
            "".join(f"<th>{text}</th>" for text in header),
            *(f"<th>{row[0]}</th>" + "".join(f"<td>{n}</td>" for n in row[1:]) for row in body),
        ]
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>{self._footer()}"


def format_count(count: float) -> str:
    return f"{count:.0f}" if count % 1 == 0 else f"{count:.7g}"


def cross_tabulate(cases: Cases) -> Floats:
    """The (candidates, predicted, true) counts of class predictions with nothing missing."""
    size = len(cases.levels)
    _check_size(size, cases.candidates)
    cells = tally(cases.estimate * size + cases.truth, cases.weights, size * size)
    return cells.reshape(-1, size, size)


def _check_size(levels: int, matrices: int) -> None:
    if matrices * levels**2 > MOST_CELLS:
        raise DataError(
            f"Confusion matrices of {levels:,} levels would have {matrices * levels**2:,} cells, "
            f"past the limit of {MOST_CELLS:,}. Check that `truth` is not an identifier."
        )


def _matrix(cases: Cases, dnn: tuple[str, str]) -> ConfMat:
    if cases.missing is not None:
        cases = cases.take(np.flatnonzero(~cases.missing[0]))
    table = cross_tabulate(cases)[0]
    table.flags.writeable = False
    return ConfMat(table, cases.levels, dnn, cases.event)


@overload
def conf_mat(
    data: DataOrCounts,
    truth: str | None = None,
    estimate: str | None = None,
    dnn: Sequence[str] = ...,
    case_weights: str | None = None,
    *,
    by: None = None,
) -> ConfMat: ...
@overload
def conf_mat(
    data: Data,
    truth: str,
    estimate: str,
    dnn: Sequence[str] = ...,
    case_weights: str | None = None,
    *,
    by: Selection,
) -> pl.DataFrame: ...
@verb("yardstick", columns=("truth", "estimate", "case_weights"))
def conf_mat(
    data: DataOrCounts,
    truth: str | None = None,
    estimate: str | None = None,
    dnn: Sequence[str] = ("Prediction", "Truth"),
    case_weights: str | None = None,
    *,
    by: By = None,
) -> ConfMat | pl.DataFrame:
    """Count the rows of each predicted class (down) and true class (across).

    This is the transpose of scikit-learn's layout. With `by`, the result is a frame that has each
    group's matrix in the column `conf_mat`. `data` alone may be a square table of counts in this
    layout, whose classes are then called A, B and so on.

    `truth` and `estimate` name the columns of true and predicted classes, `case_weights` a column
    of weights, and `dnn` the two sides of the table.

    >>> data = pl.DataFrame({"truth": list("aabb"), "guess": list("abbb")})
    >>> tv.conf_mat(data, "truth", "guess")
              Truth
    Prediction a b
             a 1 0
             b 1 2
    """
    if not (isinstance(dnn, list | tuple) and [type(title) for title in dnn] == [str, str]):
        raise ArgumentError(f"`dnn` must be two titles, for the rows and the columns, not {dnn!r}.")
    titles = (dnn[0], dnn[1])
    if truth is None or estimate is None:
        return _matrix(counted_cases(data, None, truth, estimate, case_weights, by), titles)
    frame = as_frame(data)
    cases = read_cases(
        "class",
        get_column(frame, truth, "truth"),
        [get_column(frame, estimate, "estimate")],
        weights_column(frame, case_weights),
    )
    if cases.missing is not None:
        warn_of_dropped_rows([cases.rows - int(cases.missing.sum())], cases.rows)
    key_columns = [] if by is None else select(frame, by)
    if not key_columns:
        return _matrix(cases, titles)
    keys, groups = split_rows(key_columns)
    _check_size(len(cases.levels), len(groups))
    matrices = [_matrix(cases.take(rows), titles) for rows in groups]
    column = pl.Series("conf_mat", matrices, dtype=pl.Object)
    return with_keys(keys, np.arange(keys.height), column.to_frame())


@verb("yardstick")
def tidy(x: ConfMat) -> pl.DataFrame:
    """The cells, column by column, named `cell_<row>_<column>` and counted from one as in R."""
    numbers = range(1, len(x.levels) + 1)
    names = [f"cell_{row}_{column}" for column in numbers for row in numbers]
    return pl.DataFrame({"name": names, "value": x.table.T.flatten()})


_SUMMARY = (
    *(accuracy, kap, sens, spec, ppv, npv, mcc, j_index),
    *(bal_accuracy, detection_prevalence, precision, recall, f_meas),
)


@verb("yardstick")
def summary(
    object: ConfMat,
    prevalence: float | None = None,
    beta: float = 1,
    estimator: Averaging | None = None,
    event_level: EventLevel = None,
) -> pl.DataFrame:
    """Every class metric of a confusion matrix. See `ppv`, `f_meas` and `sens` for the options."""
    cases = object.cases(event_code(event_level, object.event))
    options = {"prevalence": prevalence, "beta": beta, "estimator": estimator}
    return score_table(
        [
            metric.score(cases, **{k: v for k, v in options.items() if k in metric.parameters})
            for metric in map(as_metric, _SUMMARY)
        ]
    )
