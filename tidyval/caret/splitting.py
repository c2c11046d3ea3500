"""caret's ways of dividing rows. Row numbers are zero-based."""

import math
from typing import Any, Literal, TypeAlias, overload

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag, check_number, check_whole
from tidyval.core.arrays import Ints, check_cells
from tidyval.core.collation import sort_strings
from tidyval.core.errors import ArgumentError, DataError, listing, warn
from tidyval.core.factors import as_factor, codes, levels_of
from tidyval.core.frames import is_missing, to_floats
from tidyval.core.intake import Vector, as_column
from tidyval.core.names import numbered
from tidyval.core.quantiles import quantiles
from tidyval.numerics.grouping import rows_by_code
from tidyval.random.stream import current_stream
from tidyval.rlang.expressions.categories import binned, interval_labels
from tidyval.rsample.split import Rows, as_array, other_rows
from tidyval.verbs.decorator import verb

RowSets: TypeAlias = dict[str, Ints]

_MOST_BREAKS = 5
_MOST_RESAMPLES = 10**6


class RowNumbers(np.ndarray[Any, np.dtype[np.int64]]):
    """Some of `total` rows. As in R, `-rows` are the others, so `data[-rows]` is the test set."""

    total: int | None = None

    def __neg__(self) -> Any:
        if self.total is None:
            raise ArgumentError("Only the whole result of a caret splitter can be negated.")
        return row_numbers(other_rows(np.asarray(self), self.total), self.total)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()]

    def __reduce__(self) -> Any:
        return row_numbers, (np.asarray(self), self.total)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def row_numbers(rows: Ints, total: int | None) -> Ints:
    marked = rows.view(RowNumbers)
    marked.total = total
    return marked


def named_sets(prefix: str, sets: list[Ints], total: int) -> RowSets:
    names = numbered(prefix, len(sets))
    return {name: row_numbers(rows, total) for name, rows in zip(names, sets, strict=True)}


def _outcome(y: Vector, name: str = "y") -> pl.Series:
    column = as_column(y, name)
    if len(column) < 2:
        raise DataError(f"`{name}` needs at least two values to divide, but has {len(column)}.")
    return column


def _times(times: object, rows: int, name: str = "times", least: int = 1) -> int:
    count = check_whole(times, name, least, _MOST_RESAMPLES)
    check_cells(rows, count, "The resamples", f"Lower `{name}`.")
    return count


def _classes(y: pl.Series, breaks: int) -> pl.Series:
    """The outcome as a factor: numbers are cut at `breaks` evenly spaced quantiles."""
    if not y.dtype.is_numeric():
        return as_factor(y)
    values = to_floats(y)
    if not np.isfinite(values).all():
        raise DataError("`y` has missing or infinite values. Remove those rows first.")
    cuts = np.unique(quantiles(np.sort(values), np.linspace(0, 1, breaks)))
    if len(cuts) == 1:
        return as_factor(y)
    return binned(cuts, interval_labels(cuts, 3, True, True), True, True, False, y)


def _with_missing_last(numbers: Ints, count: int) -> list[Ints]:
    """The rows of each code below `count`, and then those with none."""
    return rows_by_code(np.where(numbers < 0, count, numbers), count + 1)


def _strata(classes: pl.Series, alphabetical: bool) -> list[Ints]:
    levels = levels_of(classes.dtype)
    *groups, missing = _with_missing_last(codes(classes), len(levels))
    by_level = dict(zip(levels, groups, strict=True))
    if alphabetical or not all(map(len, groups)):
        groups = [by_level[level] for level in sort_strings(pl.Series(levels, dtype=pl.String))]
    return [rows for rows in (*groups, missing) if len(rows)]


def _as_asked(sets: list[Ints], total: int, as_list: bool) -> RowSets | Ints:
    if check_flag(as_list, "list"):
        return named_sets("Resample", sets, total)
    return row_numbers(sets[0], total) if len(sets) == 1 else np.column_stack(sets)


@overload
def createDataPartition(
    y: Vector, times: int = ..., p: float = ..., list: Literal[True] = ..., groups: int | None = ...
) -> RowSets: ...
@overload
def createDataPartition(
    y: Vector, times: int = ..., p: float = ..., *, list: Literal[False], groups: int | None = ...
) -> Ints: ...
@verb("caret", gives_rows=True, replay="sent")
def createDataPartition(
    y: Vector, times: int = 1, p: float = 0.5, list: bool = True, groups: int | None = None
) -> RowSets | Ints:
    """Draw the share `p` of each class, rounded up, `times` over. Numbers are cut at quantiles.

    With `list=False` the result is an array, with a column for each draw if there are several.
    `data[rows]` is then the training set, and `data[-rows]` the rest, as in R.

    `y` is the outcome, and `groups` the number of quantiles.

    >>> iris = tv.data("iris")
    >>> rows = tv.caret.createDataPartition(iris["Species"], p=0.75, list=False)
    >>> iris[rows].height, iris[-rows].height
    (114, 36)
    """
    column = _outcome(y)
    total, share = len(column), check_number(p, "p", 1e-12, 1)
    breaks = min(_MOST_BREAKS, total) if groups is None else check_whole(groups, "groups", 1, total)
    classes = _classes(column, max(breaks, 2))
    strata = _strata(classes, alphabetical=False)
    alone = [classes[int(rows[0])] for rows in strata if len(rows) == 1]
    if alone and not column.dtype.is_numeric():
        warn(f"The classes {listing(alone)} have one row each, which always goes into the sample.")
    stream, sets = current_stream(), []
    for _ in range(_times(times, total)):
        chosen = np.zeros(total, np.bool_)
        for rows in strata:
            size = math.ceil(len(rows) * share)
            chosen[rows[stream.indices(len(rows), size)] if len(rows) > 1 else rows] = True
        sets.append(np.flatnonzero(chosen))
    return _as_asked(sets, total, list)


def _fold_numbers(y: pl.Series, k: int) -> Ints:
    """Each class is dealt evenly among the folds, and its remainder to folds drawn at random."""
    if k >= len(y):
        return np.arange(len(y))
    if is_missing(y).any():
        raise DataError("`y` has missing values. Remove those rows first.")
    stream, folds = current_stream(), np.empty(len(y), np.int64)
    classes = _classes(y, min(max(len(y) // k, 2), _MOST_BREAKS))
    for rows in _strata(classes, alphabetical=True):
        rounds, remainder = divmod(len(rows), k)
        dealt = np.append(np.tile(np.arange(k), rounds), stream.indices(k, remainder))
        folds[rows] = dealt[stream.indices(len(rows))] if rounds else dealt
    return folds


def _folds(numbers: Ints, training: bool) -> RowSets:
    total = len(numbers)
    held = [rows for rows in _with_missing_last(numbers, int(numbers.max()) + 1) if len(rows)]
    if training:
        _times(len(held), total, "k")
    return named_sets("Fold", [other_rows(r, total) for r in held] if training else held, total)


@overload
def createFolds(
    y: Vector, k: int = ..., list: Literal[True] = ..., returnTrain: bool = ...
) -> RowSets: ...
@overload
def createFolds(y: Vector, k: int = ..., *, list: Literal[False]) -> Ints: ...
@verb("caret", gives_rows=True, unless={"list": False}, replay="sent")
def createFolds(
    y: Vector, k: int = 10, list: bool = True, returnTrain: bool = False
) -> RowSets | Ints:
    """Deal the rows into `k` stratified folds: the held-out rows of each, or its training rows.

    With `list=False` the result is each row's fold, counted from one as the folds' names are.

    >>> from tidyval import caret
    >>> [len(rows) for rows in caret.createFolds(tv.data("iris")["Species"], k=5).values()]
    [30, 30, 30, 30, 30]
    """
    as_list, training = check_flag(list, "list"), check_flag(returnTrain, "returnTrain")
    if training and not as_list:
        raise ArgumentError("`returnTrain` needs `list=True`.")
    numbers = _fold_numbers(_outcome(y), check_whole(k, "k", 2))
    return _folds(numbers, training) if as_list else numbers + 1


@verb("caret", gives_rows=True, replay="sent")
def createMultiFolds(y: Vector, k: int = 10, times: int = 5) -> RowSets:
    """The training rows of `times` rounds of `createFolds`."""
    column = _outcome(y)
    cells = len(column) * min(check_whole(k, "k", 2), len(column))
    return {
        f"{fold}.{repeat}": rows
        for repeat in numbered("Rep", _times(times, cells))
        for fold, rows in createFolds(column, k, returnTrain=True).items()
    }


@overload
def createResample(y: Vector, times: int = ..., list: Literal[True] = ...) -> RowSets: ...
@overload
def createResample(y: Vector, times: int = ..., *, list: Literal[False]) -> Ints: ...
@verb("caret", gives_rows=True, replay="sent")
def createResample(y: Vector, times: int = 10, list: bool = True) -> RowSets | Ints:
    """Bootstrap samples of the rows, each sorted. They are not stratified.

    `y` has a value for each row. There are `times` samples, in a dict, or with `list=False` in an
    array.

    >>> from tidyval import caret
    >>> tv.set_seed(1)
    >>> caret.createResample(range(5), times=2, list=False).tolist()
    [[0, 0], [0, 1], [1, 2], [3, 2], [4, 2]]
    """
    total, stream = len(_outcome(y)), current_stream()
    draws = (stream.indices(total, total, replace=True) for _ in range(_times(times, total)))
    sets = [np.repeat(np.arange(total), np.bincount(rows, minlength=total)) for rows in draws]
    return _as_asked(sets, total, list)


def time_slices(
    total: int, initialWindow: object, horizon: object, fixedWindow: object, skip: object
) -> dict[str, dict[str, Rows]]:
    """`createTimeSlices` as ranges."""
    ahead = check_whole(horizon, "horizon", 1, total - 1)
    window = check_whole(initialWindow, "initialWindow", 1, total - ahead)
    is_fixed = check_flag(fixedWindow, "fixedWindow")
    stops = range(window, total - ahead + 1, check_whole(skip, "skip", 0) + 1)
    labels = {str(stop).zfill(len(str(stops[-1]))): stop for stop in stops}
    return {
        "train": {
            f"Training{n}": range(at - window if is_fixed else 0, at) for n, at in labels.items()
        },
        "test": {f"Testing{n}": range(at, at + ahead) for n, at in labels.items()},
    }


@verb("caret", gives_rows=True, replay="sent")
def createTimeSlices(
    y: Vector, initialWindow: int, horizon: int = 1, fixedWindow: bool = True, skip: int = 0
) -> dict[str, RowSets]:
    """Windows of rows in their given order under "train", and the rows that follow under "test".

    A window has `initialWindow` rows, and grows unless `fixedWindow`. `horizon` rows follow it, and
    `skip` windows are left out between two that are kept.

    >>> tv.caret.createTimeSlices(range(4), initialWindow=3)
    {'train': {'Training3': array([0, 1, 2])}, 'test': {'Testing3': array([3])}}
    """
    every = as_array(range(len(_outcome(y))))
    return {
        side: {name: every[rows[0] : rows[-1] + 1] for name, rows in sets.items()}
        for side, sets in time_slices(len(every), initialWindow, horizon, fixedWindow, skip).items()
    }


@verb("caret", gives_rows=True, replay="sent")
def groupKFold(group: Vector, k: int | None = None) -> RowSets:
    """The training rows of folds that keep each group whole, for `trainControl(index=)`.

    Each group draws its own fold, so there may be fewer than `k`; `tv.group_vfold_cv` gives `k`.

    `group` has the group of each row.

    >>> from tidyval import caret
    >>> tv.set_seed(1)
    >>> folds = caret.groupKFold(tv.data("Sacramento")["zip"], k=3)
    >>> [len(rows) for rows in folds.values()]
    [602, 636, 626]
    """
    numbers = codes(as_factor(_outcome(group, "group")))
    _, first, inverse = np.unique(numbers, return_index=True, return_inverse=True)
    count = check_whole(len(first) if k is None else k, "k", 2, len(first))
    drawn = np.empty(len(first), np.int64)
    drawn[first.argsort()] = current_stream().indices(count, len(first), replace=True)
    folds = _folds(drawn[inverse], training=True)
    if len(folds) == 1:
        raise DataError("Every group drew the same fold. Draw again, or use tv.group_vfold_cv().")
    if len(folds) < count:
        warn(f"The groups drew only {len(folds)} of the {count} folds. See tv.group_vfold_cv().")
    return folds
