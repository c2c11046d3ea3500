"""caret's confusion matrix with its statistics, and its rates for two classes."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from string import ascii_uppercase
from typing import Any, Literal, overload

import numpy as np
import polars as pl

from tidyval.caret.held_out_table import ResampledConfusion, resampled_confusion
from tidyval.caret.result import Train
from tidyval.caret.summaries import paired_classes
from tidyval.classic.text import format_column, format_p_values
from tidyval.core.arguments import check_choice, check_number, check_strings
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, DataError, collect_warnings, listing
from tidyval.core.frames import from_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import Vector, as_column
from tidyval.core.printing import format_numbers, table_lines
from tidyval.verbs.methods import ConfusionMatrixVerbs
from tidyval.verbs.r_form import RForm
from tidyval.verbs.record import Call, with_record
from tidyval.yardstick import accuracy, conf_mat, f_meas, kap, sens, spec
from tidyval.yardstick import precision as precision_metric
from tidyval.yardstick.confusion import ConfMat, format_count
from tidyval.yardstick.metric import as_metric

_HIDDEN = {
    "sens_spec": ("Precision", "Recall", "F1"),
    "prec_recall": ("Sensitivity", "Specificity", "Pos Pred Value", "Neg Pred Value"),
    "everything": (),
}
_DIGITS = 4
_MOST_LEVELS_ALIGNED = 30


@frozen
class ConfusionMatrix(ConfusionMatrixVerbs):
    """What `confusionMatrix` returns. The rows of `table` are predictions, ordered as `levels`.

    `byClass` is a dict for two classes, and otherwise a frame with a row for each `Class`.
    """

    counts: ConfMat
    positive: str | None
    overall: dict[str, float]
    byClass: Any
    mode: str

    @property
    def table(self) -> Floats:
        return self.counts.table

    @property
    def levels(self) -> tuple[str, ...]:
        return self.counts.levels

    def __repr__(self) -> str:
        rounded = {k: format_numbers([round(v, _DIGITS)], 15)[0] for k, v in self.overall.items()}
        tests = format_p_values([self.overall["AccuracyPValue"], self.overall["McnemarPValue"]])
        facts = [
            ("Accuracy", rounded["Accuracy"]),
            ("95% CI", f"({rounded['AccuracyLower']}, {rounded['AccuracyUpper']})"),
            ("No Information Rate", rounded["AccuracyNull"]),
            ("P-Value [Acc > NIR]", tests[0]),
            ("", ""),
            ("Kappa", rounded["Kappa"]),
            ("", ""),
            ("Mcnemar's Test P-Value", tests[1]),
        ]
        lines = ["Confusion Matrix and Statistics", "", *_crosstab(self.counts), ""]
        if self.positive is not None:
            rates = {k: v for k, v in self.byClass.items() if k not in _HIDDEN[self.mode]}
            facts += [
                ("", ""),
                *zip(rates, format_numbers([*rates.values()], _DIGITS), strict=True),
            ]
            return "\n".join(
                lines + _aligned([*facts, ("", ""), ("'Positive' Class", self.positive)])
            )
        shown = self.byClass.drop("Class", *_HIDDEN[self.mode])
        columns = (
            [f"Class: {level}", *format_column(pl.Series(row, dtype=pl.Float64), _DIGITS)]
            for level, row in zip(self.levels, shown.iter_rows(), strict=True)
        )
        lines += ["Overall Statistics", "", *_aligned(facts), "", "Statistics by Class:", ""]
        return "\n".join(lines + table_lines([["", *shown.columns], *columns]))


def _crosstab(counts: ConfMat) -> list[str]:
    if len(counts.levels) > _MOST_LEVELS_ALIGNED:
        return [repr(counts)]
    (down, across), width = counts.dnn, max(map(len, counts.levels))
    labels = [
        down,
        *(level.ljust(width).rjust(max(len(down), width + 2)) for level in counts.levels),
    ]
    cells = zip(counts.levels, counts.table.T, strict=True)
    columns = ([level, *map(format_count, column)] for level, column in cells)
    return [" " * len(labels[-1]) + across, *table_lines([labels, *columns])]


def _aligned(facts: Sequence[tuple[str, str]]) -> list[str]:
    return [f"{name:>23} : {text}" if name else "" for name, text in facts]


def _tabulated(data: Vector | ConfMat, reference: Vector) -> ConfMat:
    observed = as_column(reference, "reference")
    columns = pl.DataFrame(paired_classes(as_column(data, "data"), observed))
    matrix = conf_mat(columns, "reference", "data", dnn=("Prediction", "Reference"))
    return (
        replace(matrix, event=matrix.levels.index("TRUE"))
        if observed.dtype == pl.Boolean
        else matrix
    )


def _given_table(data: Any) -> ConfMat:
    if isinstance(data, ConfMat):
        return replace(data)
    table = np.array(data) if isinstance(data, np.ndarray) or _is_crosstab(data) else np.empty(0)
    is_square = table.ndim == 2 and len(table) == table.shape[1] and table.dtype.kind in "iuf"
    if not (is_square and np.isfinite(table).all() and (table >= 0).all()):
        raise ArgumentError(
            "confusionMatrix() needs predicted classes with their `reference`, or a square table "
            "of counts."
        )
    if not _is_crosstab(data):
        letters = (ascii_uppercase[at % 26] + str(at // 26 or "") for at in range(len(table)))
        return ConfMat(table.astype(np.float64), tuple(letters), ("Prediction", "Reference"))
    if list(data.index) != list(data.columns):
        raise DataError("The table needs the same classes, in one order, in its rows and columns.")
    titles = str(data.index.name or "Prediction"), str(data.columns.name or "Reference")
    return ConfMat(table.astype(np.float64), tuple(map(str, data.index)), titles)


def _is_crosstab(data: object) -> bool:
    return "pandas" in sys.modules and isinstance(data, sys.modules["pandas"].DataFrame)


def _overall(matrix: ConfMat) -> dict[str, float]:
    from scipy.special import betainc, betaincinv, chdtrc

    table, cases = matrix.table, matrix.cases()
    total, right = table.sum(), table.trace()
    commonest = table.sum(axis=0).max() / total
    # McNemar's test, or Bowker's for more classes, with a continuity correction for two.
    upper = np.triu_indices(len(table), 1)
    gaps = np.abs(table - table.T)[upper]
    gaps -= len(table) == 2 and gaps.any()
    overall = {
        "Accuracy": as_metric(accuracy).score(cases).values[0],
        "Kappa": as_metric(kap).score(cases).values[0],
        "AccuracyLower": betaincinv(right, total - right + 1, 0.025) if right else 0,
        "AccuracyUpper": betaincinv(right + 1, total - right, 0.975) if right < total else 1,
        "AccuracyNull": commonest,
        "AccuracyPValue": betainc(right, total - right + 1, commonest) if right else 1,
        "McnemarPValue": chdtrc(len(gaps), (gaps**2 / (table + table.T)[upper]).sum()),
    }
    return {name: float(value) for name, value in overall.items()}


def _by_class(matrix: ConfMat, prevalence: Floats | None) -> dict[str, Floats]:
    counts = matrix.cases().counts
    found, rejected, precise = counts.sensitivity(), counts.specificity(), counts.precision()
    share = counts.actual / counts.total if prevalence is None else prevalence[None]
    hits, passes = found * share, rejected * (1 - share)
    rates = {
        "Sensitivity": found,
        "Specificity": rejected,
        "Pos Pred Value": hits / (hits + (1 - rejected) * (1 - share)),
        "Neg Pred Value": passes / (passes + (1 - found) * share),
        "Precision": precise,
        "Recall": found,
        "F1": 2 * precise * found / (precise + found),
        "Prevalence": share,
        "Detection Rate": counts.hits / counts.total,
        "Detection Prevalence": counts.predicted / counts.total,
        "Balanced Accuracy": (found + rejected) / 2,
    }
    return {name: values[0] for name, values in rates.items()}


def _prevalences(given: object, levels: tuple[str, ...]) -> Floats | None:
    if given is None:
        return None
    if len(levels) == 2:
        return np.full(2, check_number(given, "prevalence", 0, 1))
    if not isinstance(given, Mapping) or set(given) != set(levels):
        raise ArgumentError(f"`prevalence` must be a dict with the keys {listing(levels)}.")
    return np.array([check_number(given[level], "prevalence", 0, 1) for level in levels])


def _level(matrix: ConfMat, given: object, name: str, is_event: bool = True) -> int:
    levels, default = matrix.levels, matrix.event if is_event else 1 - matrix.event
    if len(levels) != 2:
        raise ArgumentError(
            f"`{name}` is one of two classes, but there are {listing(levels)}. "
            "confusionMatrix() gives the rates of each of more classes."
        )
    return default if given is None else levels.index(check_choice(given, name, levels))


@overload
def confusionMatrix(data: Train, *, norm: str = ...) -> ResampledConfusion: ...
@overload
def confusionMatrix(
    data: Vector | ConfMat,
    reference: Vector | None = None,
    positive: str | None = None,
    dnn: Sequence[str] | None = None,
    prevalence: float | Mapping[str, float] | None = None,
    mode: Literal["sens_spec", "prec_recall", "everything"] = "sens_spec",
) -> ConfusionMatrix: ...
def confusionMatrix(
    data: Vector | ConfMat | Train,
    reference: Vector | None = None,
    positive: str | None = None,
    dnn: Sequence[str] | None = None,
    prevalence: float | Mapping[str, float] | None = None,
    mode: Literal["sens_spec", "prec_recall", "everything"] = "sens_spec",
    *,
    norm: str | None = None,
) -> ConfusionMatrix | ResampledConfusion:
    """Cross predicted classes with the true ones, with accuracy, its interval and class rates.

    `data` may instead be counts with predictions in the rows: a square array, a pandas crosstab
    or a `tv.conf_mat`. `positive` is the first level by default, or True. `mode` says what prints.

    `reference` holds the true classes, and `dnn` names the two sides of the table. `prevalence`
    replaces the share of each class in the predictive values.

    For a result of `train`, this is the table of its held-out predictions: in percent, or with
    `norm` as "average" or "none", in rows for each resample or for all.

    >>> tv.caret.confusionMatrix(list("abbb"), list("aabb")).byClass["Sensitivity"]
    0.5
    """
    check_choice(mode, "mode", _HIDDEN)
    if isinstance(data, Train):
        if any(each is not None for each in (reference, positive, dnn, prevalence)):
            raise ArgumentError("For a result of train(), confusionMatrix() takes only `norm`.")
        return resampled_confusion(data, "overall" if norm is None else norm)
    if norm is not None:
        raise ArgumentError("`norm` is for a result of train().")
    counts = _given_table(data) if reference is None else _tabulated(data, reference)
    if len(counts.levels) < 2 or not counts.table.any():
        raise DataError("A confusion matrix needs at least two classes and one complete row.")
    if dnn is not None:
        if len(check_strings(dnn, "dnn")) != 2:
            raise ArgumentError("`dnn` must be two titles, for the rows and for the columns.")
        counts = replace(counts, dnn=(str(dnn[0]), str(dnn[1])))
    # An undefined rate shows as missing in the table.
    with np.errstate(invalid="ignore", divide="ignore"), collect_warnings():
        overall, rates = (
            _overall(counts),
            _by_class(counts, _prevalences(prevalence, counts.levels)),
        )
    if len(counts.levels) > 2:
        check_choice(positive, "positive", (None, *counts.levels))
        columns = (from_floats(name, values) for name, values in rates.items())
        table = pl.DataFrame([pl.Series("Class", counts.levels), *columns])
        result = ConfusionMatrix(counts, None, overall, table, mode)
    else:
        event = _level(counts, positive, "positive")
        own = {name: float(values[event]) for name, values in rates.items()}
        result = ConfusionMatrix(counts, counts.levels[event], overall, own, mode)
    # R needs only the counts to repeat this, and `verb` would drop a crosstab's row labels.
    positive = result.positive if counts.event else positive
    options = {"positive": positive, "prevalence": prevalence, "mode": mode}
    given = {name: value for name, value in options.items() if value not in (None, "sens_spec")}
    form = RForm("caret", "confusionMatrix")
    return with_record(result, Call(form.name, (counts.table,), given, form=form))


def _rate(metric: Any, matrix: ConfMat, event: int, **options: float) -> float:
    return float(as_metric(metric).score(matrix.cases(event), **options).values[0])


def sensitivity(data: Vector, reference: Vector, positive: str | None = None) -> float:
    """The share of the truly `positive` rows, by default the first level's, that are found.

    `data` holds the predicted classes, and `reference` the true ones.

    >>> from tidyval import caret
    >>> scored = tv.data("two_class_example")
    >>> round(caret.sensitivity(scored["predicted"], scored["truth"]), 3)
    0.88
    """
    matrix = _tabulated(data, reference)
    return _rate(sens, matrix, _level(matrix, positive, "positive"))


def specificity(data: Vector, reference: Vector, negative: str | None = None) -> float:
    """The share of the truly `negative` rows, by default the second level's, predicted so.

    `data` holds the predicted classes, and `reference` the true ones.

    >>> from tidyval import caret
    >>> scored = tv.data("two_class_example")
    >>> round(caret.specificity(scored["predicted"], scored["truth"]), 3)
    0.793
    """
    matrix = _tabulated(data, reference)
    return _rate(spec, matrix, 1 - _level(matrix, negative, "negative", is_event=False))


def precision(data: Vector, reference: Vector, relevant: str | None = None) -> float:
    """The share of the rows predicted as `relevant`, by default the first level, that truly are.

    `data` holds the predicted classes, and `reference` the true ones.

    >>> from tidyval import caret
    >>> scored = tv.data("two_class_example")
    >>> round(caret.precision(scored["predicted"], scored["truth"]), 3)
    0.819
    """
    matrix = _tabulated(data, reference)
    return _rate(precision_metric, matrix, _level(matrix, relevant, "relevant"))


def recall(data: Vector, reference: Vector, relevant: str | None = None) -> float:
    """`sensitivity` by another name.

    `data` holds the predicted classes and `reference` the true ones; `relevant` is the event, by
    default the first level.

    >>> from tidyval import caret
    >>> scored = tv.data("two_class_example")
    >>> round(caret.recall(scored["predicted"], scored["truth"]), 3)
    0.88
    """
    matrix = _tabulated(data, reference)
    return _rate(sens, matrix, _level(matrix, relevant, "relevant"))


def F_meas(data: Vector, reference: Vector, relevant: str | None = None, beta: float = 1) -> float:
    """The harmonic mean of precision and recall, with recall `beta` times as important.

    `data` holds the predicted classes and `reference` the true ones; `relevant` is the event, by
    default the first level.

    >>> from tidyval import caret
    >>> scored = tv.data("two_class_example")
    >>> round(caret.F_meas(scored["predicted"], scored["truth"]), 3)
    0.849
    """
    matrix = _tabulated(data, reference)
    return _rate(f_meas, matrix, _level(matrix, relevant, "relevant"), beta=beta)
