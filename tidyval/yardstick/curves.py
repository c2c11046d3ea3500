"""Curves that show a classifier at every threshold."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag, check_numbers
from tidyval.core.arrays import Floats
from tidyval.core.errors import DataError, warn
from tidyval.core.frames import from_floats, get_column
from tidyval.core.intake import Data, as_frame
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection
from tidyval.yardstick.cases import Cases, EventLevel
from tidyval.yardstick.columns import By, read_cases, select, weights_column
from tidyval.yardstick.groups import split_rows, with_keys
from tidyval.yardstick.metric import warn_of_dropped_rows

Points: TypeAlias = dict[str, Floats]
Shape: TypeAlias = Callable[[str, Floats, Floats, Floats], Points]
"""A curve from a level, its thresholds from high to low, and the events and rows above each."""


def _roc(level: str, thresholds: Floats, found: Floats, tested: Floats) -> Points:
    others = tested - found
    if not (found[-1] and others[-1]):
        raise DataError(
            f"A ROC curve needs rows of {level!r} and rows of another class, but "
            f"{'every' if found[-1] else 'no'} row is truly {level!r}. "
            "Use more rows, or drop the unused level."
        )
    return {
        ".threshold": np.concatenate([[-np.inf], thresholds[::-1], [np.inf]]),
        "specificity": np.concatenate([[0], 1 - others[::-1] / others[-1], [1]]),
        "sensitivity": np.concatenate([[1], found[::-1] / found[-1], [0]]),
    }


def _roc_at(
    wanted: Floats, level: str, thresholds: Floats, found: Floats, tested: Floats
) -> Points:
    whole, wanted = _roc(level, thresholds, found, tested), np.r_[-np.inf, wanted, np.inf]
    places = np.searchsorted(whole[".threshold"], wanted)
    return {name: values[places] for name, values in whole.items()} | {".threshold": wanted}


def _share_found(level: str, found: Floats) -> Floats:
    if not found[-1]:
        warn(f"The curve is undefined for {level!r}, because no row is truly of that class.")
    share: Floats = found / found[-1]
    return share


def _precision_recall(level: str, thresholds: Floats, found: Floats, tested: Floats) -> Points:
    return {
        ".threshold": np.append(np.inf, thresholds),
        "recall": np.append(0, _share_found(level, found)),
        "precision": np.append(1, found / tested),
    }


def _gain(level: str, thresholds: Floats, found: Floats, tested: Floats) -> Points:
    return {
        ".n": np.append(0, tested),
        ".n_events": np.append(0, found),
        ".percent_tested": np.append(0, tested / tested[-1] * 100),
        ".percent_found": np.append(0, _share_found(level, found) * 100),
    }


def _lift(level: str, thresholds: Floats, found: Floats, tested: Floats) -> Points:
    points = _gain(level, thresholds, found, tested)
    points[".lift"] = points.pop(".percent_found") / points[".percent_tested"]
    return points


def _trace(shape: Shape, cases: Cases, level: int) -> Points:
    ranking = cases.ranking(level)
    scores = ranking.scores[0]
    ends = np.append(scores[:-1] != scores[1:], True)
    thresholds = scores[ends] + 1 if cases.is_complement(level) else scores[ends]
    return shape(cases.levels[level], thresholds, ranking.found[0][ends], ranking.tested[0][ends])


def _usable(cases: Cases, keeps_weightless: bool) -> Cases:
    if cases.missing is not None:
        cases = cases.take(np.flatnonzero(~cases.missing[0]))
    if not cases.total[0]:
        raise DataError("A curve needs rows with a truth, an estimate and some weight; none has.")
    if cases.weights is None or keeps_weightless or cases.weights.all():
        return cases
    return cases.take(np.flatnonzero(cases.weights[0]))


def _curve(
    shape: Shape,
    /,
    data: Data,
    truth: str,
    estimate: Selection,
    na_rm: bool,
    event_level: EventLevel,
    case_weights: str | None,
    by: By,
) -> pl.DataFrame:
    frame = as_frame(data)
    cases = read_cases(
        "prob",
        get_column(frame, truth, "truth"),
        select(frame, estimate),
        weights_column(frame, case_weights),
        event_level,
    )
    cases.warn_if_not_of_event()
    missing = 0 if cases.missing is None else int(cases.missing.sum())
    if not check_flag(na_rm, "na_rm") and missing:
        raise DataError(f"{missing:,} rows have missing values. Remove them, or use `na_rm=True`.")
    warn_of_dropped_rows([cases.rows - missing], cases.rows)
    key_columns = [] if by is None else select(frame, by)
    parts = [cases]
    if key_columns:
        keys, groups = split_rows(key_columns)
        parts = [cases.take(rows) for rows in groups]
    # A row of no weight is no threshold, but R keeps it as a repeated point of a gain curve.
    parts = [_usable(part, keeps_weightless=shape in (_gain, _lift)) for part in parts]
    levels = [cases.event] if len(cases.levels) == 2 else range(len(cases.levels))
    with np.errstate(all="ignore"):
        curves = [_trace(shape, part, level) for part in parts for level in levels]
    result = pl.DataFrame(
        [from_floats(name, np.concatenate([each[name] for each in curves])) for name in curves[0]]
    )
    if len(levels) == 1 and not key_columns:
        return result
    sizes = [len(each[result.columns[0]]) for each in curves]
    group, level = np.divmod(np.arange(len(curves)), len(levels))
    if len(levels) > 1:
        result.insert_column(0, pl.Series(".level", cases.levels).gather(level.repeat(sizes)))
    return with_keys(keys, group.repeat(sizes), result) if key_columns else result


@verb("yardstick", columns=("truth", "case_weights"))
def roc_curve(
    data: Data,
    truth: str,
    *estimate: Selection,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: str | None = None,
    thresholds: Sequence[float] | None = None,
    by: By = None,
) -> pl.DataFrame:
    """Sensitivity and specificity at every threshold; draw it with `autoplot`.

    With two classes, pass the column of the event's probability. With more, pass a column for each
    level, and get a curve of each level against the rest. `thresholds` replaces the estimates as
    the points of the curve.

    `truth`, `estimate`, `event_level`, `na_rm`, `case_weights` and `by` are as in `roc_auc`.

    >>> data = pl.DataFrame({"truth": list("ab"), ".pred_a": [0.9, 0.2]})
    >>> tv.roc_curve(data, "truth", ".pred_a").rows()
    [(-inf, 0.0, 1.0), (0.2, 0.0, 1.0), (0.9, 1.0, 1.0), (inf, 1.0, 0.0)]
    """
    shape: Shape = _roc
    if thresholds is not None:
        shape = partial(_roc_at, np.unique(check_numbers(thresholds, "thresholds")))
    return _curve(shape, data, truth, estimate, na_rm, event_level, case_weights, by)


@verb("yardstick", columns=("truth", "case_weights"))
def pr_curve(
    data: Data,
    truth: str,
    *estimate: Selection,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: str | None = None,
    by: By = None,
) -> pl.DataFrame:
    """Recall and precision at every threshold. See `roc_curve` for the columns to pass.

    >>> scored = tv.data("two_class_example")
    >>> tv.pr_curve(scored, "truth", "Class1").columns
    ['.threshold', 'recall', 'precision']
    """
    return _curve(_precision_recall, **locals())


@verb("yardstick", columns=("truth", "case_weights"))
def gain_curve(
    data: Data,
    truth: str,
    *estimate: Selection,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: str | None = None,
    by: By = None,
) -> pl.DataFrame:
    """The share of events found against the share of rows tested, taking the likeliest first.

    See `roc_curve` for the columns to pass.

    >>> scored = tv.data("two_class_example")
    >>> tv.gain_curve(scored, "truth", "Class1").columns
    ['.n', '.n_events', '.percent_tested', '.percent_found']
    """
    return _curve(_gain, **locals())


@verb("yardstick", columns=("truth", "case_weights"))
def lift_curve(
    data: Data,
    truth: str,
    *estimate: Selection,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: str | None = None,
    by: By = None,
) -> pl.DataFrame:
    """How many times more events than by chance are found, against the share of rows tested.

    See `roc_curve` for the columns to pass.

    >>> scored = tv.data("two_class_example")
    >>> tv.lift_curve(scored, "truth", "Class1").columns
    ['.n', '.n_events', '.percent_tested', '.lift']
    """
    return _curve(_lift, **locals())
