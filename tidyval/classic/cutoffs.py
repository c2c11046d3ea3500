"""ROCR's `prediction` and `performance`."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl

from tidyval.classic.curves import area_under, counts_by_cutoff
from tidyval.classic.declaring import verb
from tidyval.classic.fitting import Table
from tidyval.classic.inputs import finite_numbers, one_column
from tidyval.core.arguments import check_choice, one_or_more
from tidyval.core.arrays import MISSING_CODE, Floats
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.factors import as_factor, as_labels, codes, is_ordered, levels_of
from tidyval.core.frames import from_floats
from tidyval.core.frozen import frozen
from tidyval.verbs.methods import PerformanceVerbs, PredictionVerbs


@frozen
class Prediction(PredictionVerbs):
    """The counts of rows when those that score at least each of the `cutoffs` are called positive.

    As in R, each field is a list with one item.
    """

    cutoffs: list[pl.Series]
    tp: list[pl.Series]
    fp: list[pl.Series]
    tn: list[pl.Series]
    fn: list[pl.Series]

    def __repr__(self) -> str:
        return f"A prediction instance with {self.tp[0][-1] + self.fp[0][-1]:.0f} data points"


@frozen
class Performance(PerformanceVerbs):
    """One measure against another, at the cutoffs `alpha_values`. Each list has one item."""

    x_name: str
    y_name: str
    x_values: list[pl.Series]
    y_values: list[Any]
    alpha_values: list[pl.Series]

    def __repr__(self) -> str:
        if not self.x_values:
            return f"{self.y_name}: {self.y_values[0]:.7g}"
        return f"{self.y_name} against {self.x_name.lower()}, at {len(self.y_values[0])} cutoffs"


@verb("ROCR", dotted="label_ordering")
def prediction(
    predictions: Table, labels: Table, label_ordering: Sequence[Any] | None = None
) -> Prediction:
    """Count the hits and misses of the scores `predictions` at every cutoff.

    `label_ordering` names the negative class and then the positive. By default the positive class
    is the greater of the `labels`: of text, the later in the alphabet, unless a factor is ordered.

    >>> tv.classic.prediction([0.1, 0.6, 0.4, 0.9], [0, 0, 1, 1]).tp[0].to_list()
    [0.0, 1.0, 1.0, 2.0, 2.0]
    """
    given = one_column(labels, "labels")
    scores = finite_numbers(predictions, "predictions", len(given))
    is_sorted = given.dtype.is_numeric() or given.dtype == pl.Boolean or is_ordered(given.dtype)
    classes = as_factor(given if is_sorted else as_labels(given))
    levels, which = levels_of(classes.dtype), codes(classes)
    pair = [levels[at] for at in np.unique(which[which != MISSING_CODE])]
    if len(pair) != 2 or (which == MISSING_CODE).any():
        raise DataError(
            f"`labels` needs two classes and no missing value, but has {listing(pair)}."
        )
    if label_ordering is not None:
        named = as_labels(one_column(one_or_more(label_ordering), "label_ordering")).to_list()
        if named not in (pair, pair[::-1]):
            raise ArgumentError(f"`label_ordering` must name each of {listing(pair)} once.")
        pair = named
    cutoffs, tp, fp = counts_by_cutoff(scores, which == levels.index(pair[1]))
    columns = {"cutoffs": np.append(np.inf, cutoffs), "tp": tp, "fp": fp}
    columns |= {"tn": fp[-1] - fp, "fn": tp[-1] - tp}
    return Prediction(*([pl.Series(name, values)] for name, values in columns.items()))


_Measure = tuple[str, Callable[[Floats, Floats, Floats, Floats], Floats]]
_MEASURES: dict[str, _Measure] = {
    "acc": ("Accuracy", lambda tp, fp, tn, fn: (tp + tn) / (tp + fp + tn + fn)),
    "err": ("Error Rate", lambda tp, fp, tn, fn: (fp + fn) / (tp + fp + tn + fn)),
    "tpr": ("True positive rate", lambda tp, fp, tn, fn: tp / (tp + fn)),
    "fpr": ("False positive rate", lambda tp, fp, tn, fn: fp / (fp + tn)),
    "tnr": ("True negative rate", lambda tp, fp, tn, fn: tn / (fp + tn)),
    "fnr": ("False negative rate", lambda tp, fp, tn, fn: fn / (tp + fn)),
    "ppv": ("Positive predictive value", lambda tp, fp, tn, fn: tp / (tp + fp)),
    "npv": ("Negative predictive value", lambda tp, fp, tn, fn: tn / (tn + fn)),
    "rpp": ("Rate of positive predictions", lambda tp, fp, tn, fn: (tp + fp) / (tp + fp + tn + fn)),
    "lift": ("Lift value", lambda tp, fp, tn, fn: tp / (tp + fn) * (tp + fp + tn + fn) / (tp + fp)),
    "f": ("Precision-Recall F measure", lambda tp, fp, tn, fn: 2 / (2 + (fp + fn) / tp)),
}
_MEASURES |= {
    name: (title, _MEASURES[same][1])
    for name, title, same in (
        ("sens", "Sensitivity", "tpr"),
        ("rec", "Recall", "tpr"),
        ("spec", "Specificity", "tnr"),
        ("prec", "Precision", "ppv"),
    )
}


@verb("ROCR", dotted=("prediction_obj", "x_measure"))
def performance(prediction_obj: Prediction, measure: str, x_measure: str = "cutoff") -> Performance:
    """A `measure` at every cutoff, against `x_measure`; or "auc", the area under the ROC curve.

    The measures are "tpr", "fpr", "tnr", "fnr", "sens", "spec", "prec", "rec", "ppv", "npv", "acc",
    "err", "rpp", "lift" and "f".

    >>> tv.classic.prediction([0.1, 0.6, 0.4, 0.9], [0, 0, 1, 1]).performance("auc").y_values[0]
    0.75
    """
    found = prediction_obj
    tp, fp, tn, fn = (each[0].to_numpy() for each in (found.tp, found.fp, found.tn, found.fn))
    check_choice(measure, "measure", ["auc", *_MEASURES])
    check_choice(x_measure, "x_measure", ["cutoff", *(() if measure == "auc" else _MEASURES)])
    if measure == "auc":
        return Performance("None", "Area under the ROC curve", [], [area_under(tp, fp)], [])

    def measured(name: str) -> list[pl.Series]:
        with np.errstate(divide="ignore", invalid="ignore"):
            values = _MEASURES[name][1](tp, fp, tn, fn)
        # With no row called positive there is no precision, and so no F.
        return [from_floats(name, np.where((name == "f") & (tp + fp == 0), np.nan, values))]

    if x_measure == "cutoff":
        return Performance("Cutoff", _MEASURES[measure][0], found.cutoffs, measured(measure), [])
    titles = _MEASURES[x_measure][0], _MEASURES[measure][0]
    return Performance(*titles, measured(x_measure), measured(measure), found.cutoffs)
