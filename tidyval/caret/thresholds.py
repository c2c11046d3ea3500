"""`thresholder`: a two-class model's held-out scores at other thresholds than one half."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from tidyval.caret.confusion import confusionMatrix
from tidyval.caret.result import Train
from tidyval.core.arguments import check_flag, check_numbers
from tidyval.core.errors import ArgumentError
from tidyval.core.intake import Vector
from tidyval.core.row_data import required
from tidyval.verbs.decorator import verb


def _scores(held: pl.DataFrame, levels: Sequence[str], threshold: float) -> dict[str, float]:
    guesses = np.where(held[levels[0]] > threshold, *levels)
    matrix = confusionMatrix(pl.Series(guesses, dtype=held["obs"].dtype), held["obs"])
    missed, false = 1 - matrix.byClass["Sensitivity"], 1 - matrix.byClass["Specificity"]
    overall = {name: matrix.overall[name] for name in ("Accuracy", "Kappa")}
    return {**matrix.byClass, **overall, "J": 1 - missed - false, "Dist": np.hypot(missed, false)}


@verb("caret", replay="never")
def thresholder(x: Train, threshold: float | Vector, final: bool = True) -> pl.DataFrame:
    """The mean rates over the resamples, were the first class predicted above each `threshold`.

    `x` needs `classProbs` and `savePredictions`. `final` keeps the chosen candidate alone.

    >>> control = tv.caret.trainControl("cv", 3, classProbs=True, savePredictions=True)
    >>> fit = tv.caret.train("Class ~ .", tv.data("two_class_dat"), "glm", trControl=control)
    >>> tv.caret.thresholder(fit, [0.3, 0.6])["prob_threshold"].to_list()
    [0.3, 0.6]
    """
    levels, keys = x.levels or (), x.bestTune.columns
    if len(levels) != 2 or x.pred is None or not x.control.classProbs or x.resample is None:
        raise ArgumentError(
            "`x` needs two classes, and resamples with trainControl(classProbs=True, "
            "savePredictions=True)."
        )
    held = required(x.pred).join(x.bestTune, on=keys) if check_flag(final, "final") else x.pred
    rows = [
        part[keys].row(0, named=True) | {"prob_threshold": cut} | _scores(part, levels, cut)
        for part in held.partition_by(*keys, "Resample")
        for cut in check_numbers(threshold, "threshold", 0, 1)
    ]
    keys = [*keys, "prob_threshold"]
    return pl.DataFrame(rows).fill_nan(None).group_by(keys).mean().sort(keys)
