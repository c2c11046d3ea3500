"""How a two-class model does at each probability threshold."""

import numpy as np
import polars as pl

from tidyval.assess.predicted import read_predicted
from tidyval.core.arguments import check_flag, check_numbers
from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import ArgumentError, listing, warn
from tidyval.core.frames import from_floats
from tidyval.core.intake import Data, Vector
from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictions import Predictions
from tidyval.tuning.results import TuneResults
from tidyval.verbs.decorator import verb
from tidyval.yardstick import j_index, metric_set, sensitivity, specificity
from tidyval.yardstick.cases import EventLevel, event_code
from tidyval.yardstick.columns import By
from tidyval.yardstick.groups import with_keys
from tidyval.yardstick.metric import Score
from tidyval.yardstick.sets import MetricSet


def _cells(truth: Ints, chances: Floats, cuts: Floats, event: int) -> Floats:
    """For each cut and true class, the rows predicted as the event and as the other class."""
    cells = []
    for level in (0, 1):
        own = np.sort(chances[truth == level])
        below = own.searchsorted(cuts)
        cells += [len(own) - below, below][:: -1 if event else 1]
    return np.column_stack(cells).astype(np.float64)


def _scores(
    truth: Outcome, cells: Floats, metrics: MetricSet, event_level: EventLevel
) -> dict[str, tuple[str, Floats]]:
    """Each threshold's confusion matrix is scored as four weighted rows, or else row by row."""

    def score(observed: Ints, predicted: Ints, weights: Floats | None) -> list[Score]:
        outcome = truth.with_values(observed)
        return metrics.score(outcome, Predictions(classes=predicted), weights, event_level)

    corners = np.array([[[0, 0, 1, 1]], [[0, 1, 0, 1]]])
    if all(metric.takes_weights for metric in metrics.metrics):
        observed, predicted = corners.repeat(len(cells), axis=1)
        batches = [score(observed, predicted, cells)]
    else:
        rows = (corners.repeat(counts, axis=2) for counts in cells.astype(np.int64))
        batches = [score(observed, predicted, None) for observed, predicted in rows]
    found = {
        scores[0].metric: (scores[0].estimator, np.concatenate([s.values for s in scores]))
        for scores in zip(*batches, strict=True)
    }
    if "sensitivity" in found and "specificity" in found:
        misses, alarms = 1 - found["sensitivity"][1], 1 - found["specificity"][1]
        found["distance"] = "binary", misses**2 + alarms**2
    return found


@verb("probably", columns=("truth", "estimate"), replay="never")
def threshold_perf(
    data: Data | TuneResults,
    truth: str | None = None,
    estimate: str | None = None,
    thresholds: Vector | float | None = None,
    metrics: MetricSet | None = None,
    na_rm: bool = True,
    event_level: EventLevel = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """Class metrics when the event is predicted from each threshold of its probability upwards.

    The default thresholds are 0.5, 0.525, ... 1, and the default metrics sensitivity, specificity
    and j_index. The first two bring `distance`, the squared distance to a perfect ROC point.
    Choose a threshold on held-out predictions, and not on the test set.

    >>> tv.threshold_perf(tv.data("two_class_example"), "truth", "Class1", [0.3, 0.6]).shape
    (8, 4)
    """
    asked = np.linspace(0.5, 1, 21) if thresholds is None else thresholds
    cuts = np.unique(check_numbers(asked, "thresholds", 0, 1))
    metrics = metric_set(sensitivity, specificity, j_index) if metrics is None else metrics
    if not isinstance(metrics, MetricSet) or metrics.kinds != {"class"} or metrics.group_columns:
        raise ArgumentError("`metrics` must be a set of class metrics, such as metric_set(f_meas).")
    given = read_predicted(data, truth, estimate, by, event_level=event_level)
    event = event_code(event_level, given.truth.event)
    if len(levels := given.truth.levels) != 2:
        raise ArgumentError(f"`truth` must be a factor of two levels, but has {listing(levels)}.")
    chances = given.values[:, event]
    missing = given.truth.missing | np.isnan(chances)
    if check_flag(na_rm, "na_rm") and missing.any():
        warn(f"{missing.sum():,} of {len(missing):,} rows have missing values, and are left out.")
    observed = np.where(missing, -1, given.truth.values)
    cells = np.concatenate([_cells(observed[r], chances[r], cuts, event) for r in given.groups])
    scores = _scores(given.truth, cells, metrics, event_level)
    estimates = np.array([values for _, values in scores.values()])
    estimates = estimates.reshape(len(scores), -1, len(cuts)).swapaxes(0, 1)
    if not na_rm:
        estimates[[missing[rows].any() for rows in given.groups]] = np.nan
    group, metric, cut = np.indices(estimates.shape).reshape(3, -1)
    table = pl.DataFrame(
        [
            pl.Series(".threshold", cuts[cut]),
            pl.Series(".metric", list(scores)).gather(metric),
            pl.Series(".estimator", [name for name, _ in scores.values()]).gather(metric),
            from_floats(".estimate", estimates.ravel()),
        ]
    )
    return with_keys(given.keys, group, table)
