"""A confusion matrix's statistics as a summary for `train`, and as a tidy table."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from tidyval.caret import confusion
from tidyval.caret.confusion import ConfusionMatrix
from tidyval.caret.summaries import Scores, mnLogLoss, paired_classes
from tidyval.core.corrections import note_correction
from tidyval.core.factors import levels_of
from tidyval.core.frames import get_column
from tidyval.core.intake import Data, as_frame
from tidyval.verbs.decorator import verb
from tidyval.yardstick import pr_auc_vec, roc_auc_vec

_BY_CLASS = (
    "F1", "Sensitivity", "Specificity", "Pos Pred Value", "Neg Pred Value", "Precision", "Recall",
    "Detection Rate", "Balanced Accuracy",
)  # fmt: skip


@verb("caret")
def multiClassSummary(
    data: Data, lev: Sequence[str] | None = None, model: str | None = None
) -> Scores:
    """Accuracy, Kappa and the mean of each class's rates, from the columns `obs` and `pred`.

    With a column of probabilities for each class, the log loss and the mean areas under each
    class's ROC and precision-recall curves come first. `lev` and `model` are as in
    `defaultSummary`.

    >>> scored = tv.data("hpc_cv").select("obs", "pred")
    >>> round(tv.caret.multiClassSummary(scored)["Mean_F1"], 3)
    0.57
    """
    frame = as_frame(data)
    predicted, observed = paired_classes(*(get_column(frame, n, "data") for n in ("pred", "obs")))
    levels, scores = levels_of(observed.dtype), {}
    if all(level in frame.columns for level in levels):
        note_correction("the precision-recall area starts at a recall of zero")
        scores = mnLogLoss(frame, lev)
        for name, area in (("AUC", roc_auc_vec), ("prAUC", pr_auc_vec)):
            scores[name] = float(np.mean([area(observed == each, frame[each]) for each in levels]))
    matrix = confusion.confusionMatrix(predicted, observed)
    scores |= {name: matrix.overall[name] for name in ("Accuracy", "Kappa")}
    for name in _BY_CLASS:
        label = ("Mean_" if len(levels) > 2 else "") + name.replace(" ", "_")
        scores[label] = float(np.mean(np.asarray(matrix.byClass[name])))
    return scores


@verb("broom")
def tidy(x: ConfusionMatrix, by_class: bool = True) -> pl.DataFrame:
    """The accuracy with its interval, Kappa and McNemar's test; with `by_class`, the rates too."""
    overall = x.overall
    bounds = (overall[f"Accuracy{part}"] for part in ("Lower", "Upper", "PValue"))
    rows: list[tuple[object, ...]] = [
        ("accuracy", None, overall["Accuracy"], *bounds),
        ("kappa", None, overall["Kappa"], None, None, None),
        ("mcnemar", None, None, None, None, overall["McnemarPValue"]),
    ]
    classes = (
        {x.positive: x.byClass}
        if x.positive
        else x.byClass.rows_by_key("Class", named=True, unique=True)
    )
    for level, rates in classes.items() if by_class else ():
        terms = (name.lower().replace(" ", "_") for name in rates)
        rows += [
            (term, level, v, None, None, None)
            for term, v in zip(terms, rates.values(), strict=True)
        ]
    numbers = dict.fromkeys(("estimate", "conf.low", "conf.high", "p.value"), pl.Float64)
    schema = {"term": pl.String, "class": pl.String} | numbers
    return pl.DataFrame(rows, schema, orient="row").fill_nan(None)
