"""Recalibrating held-out predictions, under the names of R's probably."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from tidyval.assess.predicted import (
    Predicted,
    grouped,
    predictions_frame,
    read_predicted,
    values_of,
)
from tidyval.core.arguments import check_flag, check_string
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data
from tidyval.outcomes.numeric import NumericOutcome
from tidyval.outcomes.predictions import Predictions
from tidyval.postprocess.calibrator import Calibrator, learn_calibrator, likeliest
from tidyval.postprocess.columns import Layout
from tidyval.tuning.finalizing import Chosen
from tidyval.tuning.results import TuneResults
from tidyval.verbs.decorator import verb
from tidyval.verbs.record import Recorded
from tidyval.verbs.selectors import Selection
from tidyval.yardstick.columns import By


@frozen
class Calibration(Recorded):
    """A correction for each group of the columns `by`. Use it with `cal_apply`."""

    method: str
    truth: str
    rows: int
    layout: Layout
    by: list[str]
    calibrators: Mapping[tuple[Any, ...], Calibrator]

    def __repr__(self) -> str:
        columns = [name for name in (self.layout.estimate, *self.layout.probabilities) if name]
        kind = "Probability" if self.layout.target.levels else "Regression"
        lines = [
            f"── {kind} Calibration",
            f"Method: {self.method}",
            f"Data points: {self.rows:,}",
            f"Truth: {self.truth!r}",
            f"Estimate: {listing(columns)}",
        ]
        groups = f"Groups: {len(self.calibrators)}, by {listing(self.by)}"
        return "\n".join(lines + [groups] * bool(self.by))


def _labels(keys: pl.DataFrame) -> list[tuple[Any, ...]]:
    return keys.rows() if keys.width else [()]


def _estimate(method: str, given: Predicted, smooth: bool) -> Calibration:
    truth, smooth = given.truth, check_flag(smooth, "smooth")
    calibrators = {
        label: learn_calibrator(
            method, truth.with_values(truth.values[rows]), given.values[rows], None, smooth
        )
        for label, rows in zip(_labels(given.keys), given.groups, strict=True)
    }
    name = f"{method} {'spline' if smooth else 'regression'}"
    by = given.keys.columns
    return Calibration(name, truth.name, len(truth.values), given.layout, by, calibrators)


@verb("probably", columns="truth", replay="never")
def cal_estimate_logistic(
    data: Data | TuneResults,
    truth: str | None = None,
    estimate: Selection | None = None,
    smooth: bool = True,
    parameters: Chosen | None = None,
    *,
    by: By = None,
) -> Calibration:
    """Learn to correct two classes' probabilities by a logistic regression of the class on them.

    The curve is a spline; `smooth=False` gives Platt scaling, which is monotone. `data` holds
    predictions for rows that the model did not train on, by default in `.pred_<level>` columns. For
    the results of a search, each candidate (or each in `parameters`) gets its own correction.
    """
    return _estimate("logistic", read_predicted(data, truth, estimate, by, parameters), smooth)


@verb("probably", columns="truth", replay="never")
def cal_estimate_linear(
    data: Data | TuneResults,
    truth: str | None = None,
    estimate: Selection | None = None,
    smooth: bool = True,
    parameters: Chosen | None = None,
    *,
    by: By = None,
) -> Calibration:
    """Learn to correct a regression's `.pred` by a spline, or with `smooth=False` by a line."""
    return _estimate("linear", read_predicted(data, truth, estimate, by, parameters), smooth)


@verb("probably", columns="truth", replay="never")
def cal_estimate_isotonic(
    data: Data | TuneResults,
    truth: str | None = None,
    estimate: Selection | None = None,
    parameters: Chosen | None = None,
    *,
    by: By = None,
) -> Calibration:
    """Learn to correct probabilities or numbers by the closest curve that never falls.

    As in probably, each step starts at the highest of the scores that it pools. Three or more
    classes get a curve each, whose values are then scaled to add up to 1.

    >>> held_out = pl.DataFrame({"y": [1.0, 3.0, 2.0, 6.0], ".pred": [1.0, 2.0, 3.0, 4.0]})
    >>> tv.cal_apply(held_out, tv.cal_estimate_isotonic(held_out, "y"))[".pred"].to_list()
    [1.0, 1.0, 2.5, 6.0]
    """
    return _estimate("isotonic", read_predicted(data, truth, estimate, by, parameters), False)


@verb("probably", replay="never")
def cal_apply(
    data: Data | TuneResults,
    object: Calibration,
    pred_class: str | None = None,
    parameters: Chosen | None = None,
) -> pl.DataFrame:
    """The predictions, corrected by the result of a `cal_estimate_*` function.

    `pred_class` names a column to fill with the class that is now likeliest; for the results of a
    search, it is `.pred_class`. Judge a calibration on other rows than those it was learned from.

    `object` is that result. For a search, `parameters` picks the candidates.

    >>> scored = tv.data("two_class_example").rename({"Class1": ".pred_Class1"})
    >>> scored = scored.rename({"Class2": ".pred_Class2"})
    >>> calibration = tv.cal_estimate_logistic(scored[:250], "truth", smooth=False)
    >>> tv.cal_apply(scored[250:], calibration)[".pred_Class1"].head(2).round(2).to_list()
    [0.89, 0.89]
    """
    if not isinstance(object, Calibration):
        raise ArgumentError("`object` must come from a function such as cal_estimate_logistic().")
    frame, layout = predictions_frame(data, parameters), object.layout
    values = values_of(frame, layout)
    corrected = np.empty_like(values)
    keys, groups = grouped(frame, object.by if frame.height else [])
    for label, rows in zip(_labels(keys), groups, strict=True) if frame.height else ():
        if label not in object.calibrators:
            raise DataError(
                f"No calibration was learned where {listing(object.by)} is {listing(label)}. "
                "Leave those rows out."
            )
        corrected[rows] = object.calibrators[label](values[rows])
    if isinstance(layout.target, NumericOutcome):
        if pred_class is not None:
            raise ArgumentError("`pred_class` does not apply to a regression. Leave it out.")
        return frame.with_columns(layout.written(Predictions(numeric=corrected[None])))
    if pred_class is not None:
        layout = layout._replace(estimate=check_string(pred_class, "pred_class"))
    elif isinstance(data, TuneResults) and ".pred_class" in frame:
        layout = layout._replace(estimate=".pred_class")
    made = Predictions(classes=likeliest(corrected)[None], probabilities=corrected[None])
    return frame.with_columns(layout.written(made))
