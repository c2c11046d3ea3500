"""`trainControl`, and the resamples that it describes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, Literal, TypeAlias

import numpy as np
import polars as pl

from tidyval.caret import splitting
from tidyval.caret.selection import best, oneSE, tolerance
from tidyval.caret.summaries import Summary, defaultSummary
from tidyval.core.arguments import check_choice, check_flag, check_number, check_whole
from tidyval.core.arrays import Ints
from tidyval.core.errors import ArgumentError, DataError, warn
from tidyval.core.frozen import frozen
from tidyval.core.intake import Vector, as_column
from tidyval.core.names import numbered
from tidyval.random.stream import LARGEST_SEED
from tidyval.rsample.split import Rows, Split
from tidyval.verbs.decorator import verb
from tidyval.verbs.record import Recorded

Index: TypeAlias = Mapping[str, Vector] | Sequence[Vector]

METHODS = ("boot", "boot632", "cv", "repeatedcv", "LOOCV", "LGOCV", "timeslice", "oob", "none")
_RULES = {"best": best, "oneSE": oneSE, "tolerance": tolerance}
_PREPROCESSING_OPTIONS = ("thresh", "pcaComp", "k", "freqCut", "uniqueCut", "cutoff", "rangeBounds")


@frozen
class TrainControl(Recorded):
    """What `trainControl` returns. In a fit, `index` and `indexOut` hold each resample's rows."""

    method: str
    number: int
    repeats: int
    p: float
    search: str
    initialWindow: int | None
    horizon: int
    fixedWindow: bool
    skip: int
    verboseIter: bool
    returnResamp: str
    savePredictions: str
    classProbs: bool
    summaryFunction: Summary
    selectionFunction: str | Callable[..., int]
    preProcOptions: Mapping[str, Any]
    sampling: str | None
    index: Mapping[str, Ints] | None
    indexOut: Mapping[str, Ints] | None
    seeds: Sequence[Ints] | None
    allowParallel: bool

    def __repr__(self) -> str:
        usual, shown = trainControl(), [f"method={self.method!r}", f"number={self.number}"]
        for name in (field.name for field in fields(self)[2:]):
            value = getattr(self, name)
            if name in ("index", "indexOut", "seeds") and value is not None:
                shown.append(f"{name}=<{len(value)} sets>")
            elif value != getattr(usual, name):
                shown.append(f"{name}={getattr(value, '__name__', None) or repr(value)}")
        return f"trainControl({', '.join(shown)})"


def _whole_numbers(values: object, name: str) -> Ints:
    column = as_column([values] if isinstance(values, int | np.integer) else values, name)
    if not column.dtype.is_integer() or column.has_nulls() or column.is_empty():
        raise ArgumentError(f"`{name}` must hold a vector of whole numbers for each resample.")
    return column.to_numpy().astype(np.int64)


def _row_sets(given: Index | None, name: str) -> dict[str, Ints] | None:
    if given is None:
        return None
    if isinstance(given, list | tuple) and not isinstance(next(iter(given), 0), int | np.integer):
        given = dict(zip(numbered("Resample", len(given)), given, strict=True))
    if not (isinstance(given, Mapping) and given):
        raise ArgumentError(f"`{name}` must be a dict or a list of vectors of row numbers.")
    return {str(label): _whole_numbers(rows, name) for label, rows in given.items()}


def _seeds(given: Sequence[Vector | int] | None) -> list[Ints] | None:
    if given is None:
        return None
    if not isinstance(given, list | tuple):
        raise ArgumentError("`seeds` must be a list with a vector of seeds for each resample.")
    seeds = [_whole_numbers(each, "seeds") for each in given]
    for each in seeds:
        check_whole(np.abs(each).max(), "seeds", 0, LARGEST_SEED)
    return seeds


@verb("caret", rows=("index", "indexOut"))
def trainControl(
    method: str = "boot",
    number: int | None = None,
    repeats: int | None = None,
    p: float = 0.75,
    search: Literal["grid", "random"] = "grid",
    initialWindow: int | None = None,
    horizon: int = 1,
    fixedWindow: bool = True,
    skip: int = 0,
    verboseIter: bool = False,
    *,
    returnResamp: Literal["final", "all", "none"] = "final",
    savePredictions: bool | Literal["all", "final", "none"] = False,
    classProbs: bool = False,
    summaryFunction: Summary = defaultSummary,
    selectionFunction: str | Callable[..., int] = "best",
    preProcOptions: Mapping[str, Any] | None = None,
    sampling: Literal["down", "up", "smote"] | None = None,
    index: Index | None = None,
    indexOut: Index | None = None,
    seeds: Sequence[Vector | int] | None = None,
    allowParallel: bool = True,
) -> TrainControl:
    """Say how `train` resamples, scores and chooses.

    - `method` is "boot", "boot632", "cv", "repeatedcv", "LOOCV", "LGOCV" (random splits that train
      on the share `p`), "timeslice" (see `createTimeSlices`), "oob" (a forest's own out-of-bag
      rows) or "none". `number` is 10 folds or 25 samples by default.
    - `index` gives each resample's zero-based training rows instead, and `indexOut` its held-out
      rows, which are otherwise all the rest.
    - `summaryFunction(data, lev, model)` returns a dict of numbers. `data` has `pred`, `obs`,
      `rowIndex`, any `weights`, and with `classProbs` a column for each level.
    - `selectionFunction` is "best", "oneSE", "tolerance", or a function of `x`, `metric` and
      `maximize` that returns a zero-based row of `x`, which starts with the simplest model.
    - `sampling` balances the classes of each resample's training rows, before any preprocessing.
    - `preProcOptions` holds arguments of `preProcess`.
    - `seeds` has a seed for each fit of each resample, and then one for the final fit.

    The other arguments:
    - `repeats` is the number of rounds of "repeatedcv". `initialWindow`, `horizon`, `fixedWindow`
      and `skip` are those of `createTimeSlices`.
    - `search` is "grid" or "random".
    - `returnResamp` and `savePredictions` keep the scores and the held-out predictions of the
      "final" candidate, of "all", or of "none".
    - `verboseIter` prints the progress, and `allowParallel=False` keeps the work on one thread.

    >>> tv.caret.trainControl("cv", classProbs=True)
    trainControl(method='cv', number=10, classProbs=True)
    """
    known = next((name for name in METHODS if name.lower() == str(method).lower()), method)
    method = check_choice(known, "method", METHODS)
    if repeats is not None and method != "repeatedcv":
        warn(f"`repeats` has no effect with method={method!r}. Use 'repeatedcv'.")
    if not isinstance(savePredictions, str):
        savePredictions = "all" if check_flag(savePredictions, "savePredictions") else "none"
    if initialWindow is not None:
        initialWindow = check_whole(initialWindow, "initialWindow")
    if not callable(summaryFunction):
        raise ArgumentError("`summaryFunction` must be a function, such as twoClassSummary.")
    rule = next((name for name, f in _RULES.items() if f is selectionFunction), selectionFunction)
    if not isinstance(preProcOptions, Mapping | None):
        raise ArgumentError("`preProcOptions` must be a dict, such as {'thresh': 0.9}.")
    for option in preProcOptions or ():
        check_choice(option, "preProcOptions", _PREPROCESSING_OPTIONS)
    usual, least = (10, 2) if method.endswith("cv") else (25, 1)
    return TrainControl(
        method=method,
        number=usual if number is None else check_whole(number, "number", least),
        repeats=1 if repeats is None else check_whole(repeats, "repeats"),
        p=check_number(p, "p", 0, 1),
        search=check_choice(search, "search", ("grid", "random")),
        initialWindow=initialWindow,
        horizon=check_whole(horizon, "horizon"),
        fixedWindow=check_flag(fixedWindow, "fixedWindow"),
        skip=check_whole(skip, "skip", 0),
        verboseIter=check_flag(verboseIter, "verboseIter"),
        returnResamp=check_choice(returnResamp, "returnResamp", ("final", "all", "none")),
        savePredictions=check_choice(savePredictions, "savePredictions", ("all", "final", "none")),
        classProbs=check_flag(classProbs, "classProbs"),
        summaryFunction=summaryFunction,
        selectionFunction=rule
        if callable(rule)
        else check_choice(rule, "selectionFunction", _RULES),
        preProcOptions=dict(preProcOptions or {}),
        sampling=check_choice(sampling, "sampling", (None, "down", "up", "smote")),
        index=_row_sets(index, "index"),
        indexOut=_row_sets(indexOut, "indexOut"),
        seeds=_seeds(seeds),
        allowParallel=check_flag(allowParallel, "allowParallel"),
    )


class _Side(Mapping[str, Ints]):
    """One side of each split, worked out on use, since all of them may not fit in memory."""

    def __init__(self, splits: Mapping[str, Split], held_out: bool) -> None:
        self._splits, self._held_out = splits, held_out

    def __getitem__(self, name: str) -> Ints:
        split = self._splits[name]
        return split.out_id if self._held_out else split.in_id

    def __iter__(self) -> Iterator[str]:
        return iter(self._splits)

    def __len__(self) -> int:
        return len(self._splits)

    def __repr__(self) -> str:
        return f"<row numbers of {len(self)} resamples>"


def with_rows(control: TrainControl, splits: Mapping[str, Split]) -> TrainControl:
    return replace(control, index=_Side(splits, False), indexOut=_Side(splits, True))


def _training_rows(control: TrainControl, y: pl.Series) -> Mapping[str, Rows]:
    if control.index is not None:
        return control.index
    if control.method == "cv":
        return splitting.createFolds(y, control.number, returnTrain=True)
    if control.method == "repeatedcv":
        return splitting.createMultiFolds(y, control.number, control.repeats)
    if control.method == "LGOCV":
        return splitting.createDataPartition(y, control.number, control.p)
    return splitting.createResample(y, control.number)


def draw_splits(control: TrainControl, y: pl.Series, data: pl.DataFrame) -> dict[str, Split]:
    """The resamples of `data` by name, stratified by its outcome `y` where the method is."""
    if control.method in ("none", "oob"):
        return {}
    if control.index is None and control.indexOut is not None:
        raise ArgumentError("`indexOut` needs `index`, or the two could share rows.")
    if control.method == "LOOCV" and control.index is None:
        names = numbered("Fold", len(y))
        return {name: Split(data, None, range(at, at + 1)) for at, name in enumerate(names)}
    inside: Mapping[str, Rows]
    held: Mapping[str, Rows] | None = control.indexOut
    if control.method == "timeslice" and (control.index is None or held is None):
        window = control.initialWindow, control.horizon, control.fixedWindow, control.skip
        slices = splitting.time_slices(len(y), *window)
        inside, held = control.index or slices["train"], slices["test"]
    else:
        inside = _training_rows(control, y)
    if held is not None and len(held) != len(inside):
        raise ArgumentError(f"`index` has {len(inside)} resamples, but `indexOut` {len(held)}.")
    for name, sets in (("index", control.index), ("indexOut", control.indexOut)):
        if any(rows.min() < 0 or rows.max() >= len(y) for rows in (sets or {}).values()):
            raise DataError(f"`{name}` must hold row numbers from 0 to {len(y) - 1}.")
    outside = [None] * len(inside) if held is None else held.values()
    return {
        name: Split(data, rows if isinstance(rows, range) else np.asarray(rows), others)
        for (name, rows), others in zip(inside.items(), outside, strict=True)
    }
