"""Numeric metrics of errors relative to the outcome's size or spread."""

from math import inf

import numpy as np
import polars as pl

from tidyval.core.arguments import check_number, check_whole
from tidyval.core.arrays import Floats
from tidyval.core.errors import DataError
from tidyval.core.intake import Data, Vector
from tidyval.yardstick.cases import Cases
from tidyval.yardstick.columns import By
from tidyval.yardstick.evaluate import on_frame, on_vectors
from tidyval.yardstick.metric import metric
from tidyval.yardstick.moments import truth_variance, unbiasing
from tidyval.yardstick.residuals import mean_absolute_error, mean_squared_error


def _mape(cases: Cases) -> Floats:
    return 100 * cases.mean(lambda truth, estimate: abs((truth - estimate) / truth))


@metric("numeric", "minimize", (0, inf), _mape)
def mape(
    data: Data,
    truth: str,
    estimate: str,
    na_rm: bool = True,
    case_weights: str | None = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """The mean absolute error as a percentage of the truth; infinite if a true value is zero.

    `truth`, `estimate`, `na_rm`, `case_weights` and `by` are as in `rmse`.

    >>> scored = pl.DataFrame({"y": [2, 4, 10], "fit": [3.0, 4.0, 8.0]})
    >>> tv.mape(scored, "y", "fit")[".estimate"].round(3).item()
    23.333
    """
    return on_frame(mape, **locals())


def mape_vec(
    truth: Vector, estimate: Vector, na_rm: bool = True, case_weights: Vector | None = None
) -> float:
    """`mape` of two vectors.

    >>> scored = pl.DataFrame({"y": [2, 4, 10], "fit": [3.0, 4.0, 8.0]})
    >>> round(tv.mape_vec(scored["y"], scored["fit"]), 3)
    23.333
    """
    return on_vectors(mape, **locals())


def _mpe(cases: Cases) -> Floats:
    return 100 * cases.mean(lambda truth, estimate: (truth - estimate) / truth)


@metric("numeric", "zero", (-inf, inf), _mpe)
def mpe(
    data: Data,
    truth: str,
    estimate: str,
    na_rm: bool = True,
    case_weights: str | None = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """The mean of truth minus estimate, as a percentage of the truth.

    `truth`, `estimate`, `na_rm`, `case_weights` and `by` are as in `rmse`.

    >>> scored = pl.DataFrame({"y": [2, 4, 10], "fit": [3.0, 4.0, 8.0]})
    >>> tv.mpe(scored, "y", "fit")[".estimate"].round(3).item()
    -10.0
    """
    return on_frame(mpe, **locals())


def mpe_vec(
    truth: Vector, estimate: Vector, na_rm: bool = True, case_weights: Vector | None = None
) -> float:
    """`mpe` of two vectors.

    >>> scored = pl.DataFrame({"y": [2, 4, 10], "fit": [3.0, 4.0, 8.0]})
    >>> round(tv.mpe_vec(scored["y"], scored["fit"]), 3)
    -10.0
    """
    return on_vectors(mpe, **locals())


def _smape(cases: Cases) -> Floats:
    return 200 * cases.mean(lambda truth, fit: abs(truth - fit) / (abs(truth) + abs(fit)))


@metric("numeric", "minimize", (0, 200), _smape)
def smape(
    data: Data,
    truth: str,
    estimate: str,
    na_rm: bool = True,
    case_weights: str | None = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """The mean absolute error as a percentage of the mean size of truth and estimate.

    `truth`, `estimate`, `na_rm`, `case_weights` and `by` are as in `rmse`.

    >>> scored = pl.DataFrame({"y": [2, 4, 10], "fit": [3.0, 4.0, 8.0]})
    >>> tv.smape(scored, "y", "fit")[".estimate"].round(3).item()
    20.741
    """
    return on_frame(smape, **locals())


def smape_vec(
    truth: Vector, estimate: Vector, na_rm: bool = True, case_weights: Vector | None = None
) -> float:
    """`smape` of two vectors.

    >>> scored = pl.DataFrame({"y": [2, 4, 10], "fit": [3.0, 4.0, 8.0]})
    >>> round(tv.smape_vec(scored["y"], scored["fit"]), 3)
    20.741
    """
    return on_vectors(smape, **locals())


def _mase(cases: Cases, m: int = 1, mae_train: float | None = None) -> Floats:
    lag = check_whole(m, "m")
    if mae_train is None:
        scale = _naive_error(cases, lag)[:, None]
    else:
        scale = np.array(check_number(mae_train, "mae_train", 0))
    return cases.mean(lambda truth, estimate: abs(truth - estimate) / scale)


def _naive_error(cases: Cases, lag: int) -> Floats:
    if cases.rows <= lag:
        raise DataError(
            f"mase() needs more than `m` = {lag} rows for its naive forecast, but has "
            f"{cases.rows}. Lower `m`, or give `mae_train`."
        )
    return mean_absolute_error(Cases(cases.truth[:, lag:], cases.truth[:, :-lag]))


@metric("numeric", "minimize", (0, inf), _mase)
def mase(
    data: Data,
    truth: str,
    estimate: str,
    m: int = 1,
    mae_train: float | None = None,
    na_rm: bool = True,
    case_weights: str | None = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """The mean absolute error, relative to that of repeating the value from `m` rows before.

    Rows must be in order of time. `mae_train` is that naive forecast's error on the training
    data; by default it is measured on these rows.

    `truth`, `estimate`, `na_rm`, `case_weights` and `by` are as in `rmse`.

    >>> scored = tv.data("solubility_test")
    >>> tv.mase(scored, "solubility", "prediction")[".estimate"].round(3).item()
    3.564
    """
    return on_frame(mase, **locals())


def mase_vec(
    truth: Vector,
    estimate: Vector,
    m: int = 1,
    mae_train: float | None = None,
    na_rm: bool = True,
    case_weights: Vector | None = None,
) -> float:
    """`mase` of two vectors.

    >>> scored = tv.data("solubility_test")
    >>> round(tv.mase_vec(scored["solubility"], scored["prediction"]), 3)
    3.564
    """
    return on_vectors(mase, **locals())


def _rpd(cases: Cases) -> Floats:
    variance = truth_variance(cases) / unbiasing(cases)
    return np.sqrt(variance / mean_squared_error(cases))


@metric("numeric", "maximize", (0, inf), _rpd)
def rpd(
    data: Data,
    truth: str,
    estimate: str,
    na_rm: bool = True,
    case_weights: str | None = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """The ratio of performance to deviation: the truth's standard deviation over the RMSE.

    `truth`, `estimate`, `na_rm`, `case_weights` and `by` are as in `rmse`.

    >>> scored = tv.data("solubility_test")
    >>> tv.rpd(scored, "solubility", "prediction")[".estimate"].round(3).item()
    2.878
    """
    return on_frame(rpd, **locals())


def rpd_vec(
    truth: Vector, estimate: Vector, na_rm: bool = True, case_weights: Vector | None = None
) -> float:
    """`rpd` of two vectors.

    >>> scored = tv.data("solubility_test")
    >>> round(tv.rpd_vec(scored["solubility"], scored["prediction"]), 3)
    2.878
    """
    return on_vectors(rpd, **locals())


def _weighted_quartiles(values: Floats, weights: Floats) -> Floats:
    """Interpolate between values at their cumulative shares, averaging those that share one."""
    order = values.argsort(kind="stable")
    shares, step = np.unique(weights[order].cumsum() / weights.sum(), return_inverse=True)
    return np.interp([0.25, 0.75], shares, np.bincount(step, values[order]) / np.bincount(step))


def _rpiq(cases: Cases) -> Floats:
    if cases.weights is None:
        lower, upper = np.quantile(cases.truth, [0.25, 0.75], axis=1)
    else:
        pairs = np.broadcast_arrays(cases.truth, cases.weights)
        lower, upper = np.array(list(map(_weighted_quartiles, *pairs))).T
    ratio: Floats = (upper - lower) / np.sqrt(mean_squared_error(cases))
    return ratio


@metric("numeric", "maximize", (0, inf), _rpiq)
def rpiq(
    data: Data,
    truth: str,
    estimate: str,
    na_rm: bool = True,
    case_weights: str | None = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """The ratio of the truth's interquartile range to the RMSE.

    `truth`, `estimate`, `na_rm`, `case_weights` and `by` are as in `rmse`.

    >>> scored = tv.data("solubility_test")
    >>> tv.rpiq(scored, "solubility", "prediction")[".estimate"].round(3).item()
    3.573
    """
    return on_frame(rpiq, **locals())


def rpiq_vec(
    truth: Vector, estimate: Vector, na_rm: bool = True, case_weights: Vector | None = None
) -> float:
    """`rpiq` of two vectors.

    >>> scored = tv.data("solubility_test")
    >>> round(tv.rpiq_vec(scored["solubility"], scored["prediction"]), 3)
    3.573
    """
    return on_vectors(rpiq, **locals())
