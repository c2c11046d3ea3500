"""The metric of predicted quantiles."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_flag, check_numbers
from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.frames import check_rows, get_column, to_floats
from tidyval.core.intake import Data, Vector, as_column, as_frame
from tidyval.core.weights import to_weights
from tidyval.verbs.decorator import verb
from tidyval.yardstick.columns import By, select, weights_column
from tidyval.yardstick.evaluate import score_table
from tidyval.yardstick.groups import split_rows, with_keys
from tidyval.yardstick.metric import Score, warn_of_dropped_rows
from tidyval.yardstick.survival_scores import read_tables

_FIELDS = (".quantile_levels", ".pred_quantile")


def _losses(
    truth: pl.Series, estimate: pl.Series, wanted: Sequence[float] | None, missing: str
) -> Floats:
    """Twice each row's mean pinball loss."""
    if len(truth) != len(estimate):
        raise DataError(f"`truth` has {len(truth)} values, but `estimate` {len(estimate)}.")
    levels, (values,) = read_tables(estimate, _FIELDS, 'predict(type="quantile")')
    if wanted is not None:
        if absent := set(check_numbers(wanted, "quantile_levels", 0, 1)) - set(levels.tolist()):
            raise ArgumentError(f"Predict the `quantile_levels` {listing(sorted(absent))} too.")
        kept = np.isin(levels, wanted)
        levels, values = levels[kept], values[:, kept]
    gaps, known = to_floats(truth)[:, None] - values, ~np.isnan(values)
    check_choice(missing, "quantile_estimate_nas", ("impute", "drop", "propagate"))
    if missing == "impute" and (known.any(axis=1) != known.all(axis=1)).any():
        raise DataError(
            "Some rows lack a few quantiles, which are not imputed here. "
            "Set `quantile_estimate_nas` to 'drop' or 'propagate'."
        )
    counted = known | (missing != "drop")
    with np.errstate(invalid="ignore"):
        pinball = np.where(counted, np.maximum(levels * gaps, (levels - 1) * gaps), 0)
        return np.asarray(2 * pinball.sum(axis=1) / counted.sum(axis=1))


def _scores(
    losses: Floats, given: pl.Series | None, groups: list[Ints], na_rm: bool
) -> list[Score]:
    weights = np.ones(len(losses)) if given is None else to_weights(given)
    if len(weights) != len(losses):
        raise DataError(f"There are {len(weights)} `case_weights` for {len(losses)} rows.")
    counts = ~np.isnan(losses + weights) | (not check_flag(na_rm, "na_rm"))
    warn_of_dropped_rows([int(counts.sum())], len(losses))
    scores = []
    for rows in (group[counts[group]] for group in groups):
        with np.errstate(invalid="ignore"):
            mean = losses[rows] @ weights[rows] / weights[rows].sum()
        scores.append(
            Score("weighted_interval_score", "standard", np.array([mean]), np.array([len(rows)]))
        )
    return scores


@verb("yardstick", columns=("truth", "estimate", "case_weights"))
def weighted_interval_score(
    data: Data,
    truth: str,
    estimate: str,
    quantile_levels: Sequence[float] | None = None,
    na_rm: bool = True,
    quantile_estimate_nas: str = "impute",
    case_weights: str | None = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """Twice the mean pinball loss of predicted quantiles. Lower is better.

    `estimate` names what `predict(type="quantile")` gives: for each row, a list of
    `.pred_quantile` and `.quantile_levels`. `quantile_levels` picks some of those. If a row lacks
    a few, `quantile_estimate_nas` must be "drop" or "propagate". `data`, `truth`, `na_rm`,
    `case_weights` and `by` are as in `rmse`. A metric set cannot hold it.

    >>> pair = [{".pred_quantile": q, ".quantile_levels": at} for q, at in [(1, 0.25), (3, 0.75)]]
    >>> tv.weighted_interval_score(pl.DataFrame({"y": [2], "q": [pair]}), "y", "q").row(0)
    ('weighted_interval_score', 'standard', 0.5)
    """
    frame = as_frame(data)
    check_rows(frame)
    columns = get_column(frame, truth, "truth"), get_column(frame, estimate, "estimate")
    losses = _losses(*columns, quantile_levels, quantile_estimate_nas)
    named = [] if by is None else select(frame, by)
    keys, groups = split_rows(named) if named else (None, [np.arange(frame.height)])
    table = score_table(_scores(losses, weights_column(frame, case_weights), groups, na_rm))
    return table if keys is None else with_keys(keys, np.arange(len(groups)), table)


def weighted_interval_score_vec(
    truth: Vector,
    estimate: pl.Series,
    quantile_levels: Sequence[float] | None = None,
    na_rm: bool = False,
    quantile_estimate_nas: str = "impute",
    case_weights: Vector | None = None,
) -> float:
    """`weighted_interval_score` of vectors."""
    columns = as_column(truth, "truth"), as_column(estimate, "estimate")
    losses = _losses(*columns, quantile_levels, quantile_estimate_nas)
    weights = None if case_weights is None else as_column(case_weights, "case_weights")
    return float(_scores(losses, weights, [np.arange(len(losses))], na_rm)[0].values[0])
