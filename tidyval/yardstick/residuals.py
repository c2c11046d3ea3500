"""Numeric metrics of the size of errors, in the units of the outcome."""

from math import inf

import numpy as np
import polars as pl

from tidyval.core.arguments import check_number
from tidyval.core.arrays import Floats
from tidyval.core.errors import DataError, warn
from tidyval.core.intake import Data, Vector
from tidyval.yardstick.cases import Cases
from tidyval.yardstick.columns import By
from tidyval.yardstick.evaluate import on_frame, on_vectors
from tidyval.yardstick.metric import metric


def mean_squared_error(cases: Cases) -> Floats:
    if cases.weights is not None:
        return cases.mean(lambda truth, estimate: np.square(truth - estimate))
    errors = (truth - estimate for truth, estimate, _ in cases.blocks())
    mean: Floats = sum(np.vecdot(error, error) for error in errors) / cases.total
    return mean


def _rmse(cases: Cases) -> Floats:
    return np.sqrt(mean_squared_error(cases))


@metric("numeric", "minimize", (0, inf), _rmse)
def rmse(
    data: Data,
    truth: str,
    estimate: str,
    na_rm: bool = True,
    case_weights: str | None = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """The root of the mean squared error.

    Like every metric, it gives one row for each group of `by`, weighs rows by the column
    `case_weights`, and leaves out rows with missing values (with a warning) unless
    `na_rm=False`, which makes the result missing.

    `truth` and `estimate` name the columns of `data` with the observed and the predicted numbers.

    >>> tv.rmse(pl.DataFrame({"y": [1, 5], "fit": [3, 3]}), "y", "fit").row(0)
    ('rmse', 'standard', 2.0)
    """
    return on_frame(rmse, **locals())


def rmse_vec(
    truth: Vector, estimate: Vector, na_rm: bool = True, case_weights: Vector | None = None
) -> float:
    """`rmse` of two vectors.

    `truth`, `estimate` and `case_weights` are the values themselves. `na_rm` and any other options
    are those of `rmse`.

    >>> scored = tv.data("solubility_test")
    >>> round(tv.rmse_vec(scored["solubility"], scored["prediction"]), 3)
    0.722
    """
    return on_vectors(rmse, **locals())


@metric("numeric", "minimize", (0, inf), mean_squared_error)
def mse(
    data: Data,
    truth: str,
    estimate: str,
    na_rm: bool = True,
    case_weights: str | None = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """The mean squared error."""
    return on_frame(mse, **locals())


def mse_vec(
    truth: Vector, estimate: Vector, na_rm: bool = True, case_weights: Vector | None = None
) -> float:
    """`mse` of two vectors."""
    return on_vectors(mse, **locals())


def _rmse_relative(cases: Cases) -> Floats:
    relative: Floats = _rmse(cases) / np.ptp(cases.truth, axis=1)
    return relative


@metric("numeric", "minimize", (0, inf), _rmse_relative)
def rmse_relative(
    data: Data,
    truth: str,
    estimate: str,
    na_rm: bool = True,
    case_weights: str | None = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """`rmse` as a share of the range of the truth."""
    return on_frame(rmse_relative, **locals())


def rmse_relative_vec(
    truth: Vector, estimate: Vector, na_rm: bool = True, case_weights: Vector | None = None
) -> float:
    """`rmse_relative` of two vectors."""
    return on_vectors(rmse_relative, **locals())


def mean_absolute_error(cases: Cases) -> Floats:
    return cases.mean(lambda truth, estimate: abs(truth - estimate))


@metric("numeric", "minimize", (0, inf), mean_absolute_error)
def mae(
    data: Data,
    truth: str,
    estimate: str,
    na_rm: bool = True,
    case_weights: str | None = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """The mean absolute error.

    `truth`, `estimate`, `na_rm`, `case_weights` and `by` are as in `rmse`.

    >>> scored = tv.data("solubility_test")
    >>> tv.mae(scored, "solubility", "prediction")[".estimate"].round(3).item()
    0.545
    """
    return on_frame(mae, **locals())


def mae_vec(
    truth: Vector, estimate: Vector, na_rm: bool = True, case_weights: Vector | None = None
) -> float:
    """`mae` of two vectors.

    >>> scored = tv.data("solubility_test")
    >>> round(tv.mae_vec(scored["solubility"], scored["prediction"]), 3)
    0.545
    """
    return on_vectors(mae, **locals())


def _msd(cases: Cases) -> Floats:
    return cases.mean(np.subtract)


@metric("numeric", "zero", (-inf, inf), _msd)
def msd(
    data: Data,
    truth: str,
    estimate: str,
    na_rm: bool = True,
    case_weights: str | None = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """The mean signed deviation, truth minus estimate: positive if predictions are too low.

    `truth`, `estimate`, `na_rm`, `case_weights` and `by` are as in `rmse`.

    >>> scored = tv.data("solubility_test")
    >>> tv.msd(scored, "solubility", "prediction")[".estimate"].round(3).item()
    -0.014
    """
    return on_frame(msd, **locals())


def msd_vec(
    truth: Vector, estimate: Vector, na_rm: bool = True, case_weights: Vector | None = None
) -> float:
    """`msd` of two vectors.

    >>> scored = tv.data("solubility_test")
    >>> round(tv.msd_vec(scored["solubility"], scored["prediction"]), 3)
    -0.014
    """
    return on_vectors(msd, **locals())


def _huber_loss(cases: Cases, delta: float = 1) -> Floats:
    bend = check_number(delta, "delta", 0)

    def loss(truth: Floats, estimate: Floats) -> Floats:
        size = abs(truth - estimate)
        capped = np.minimum(size, bend)
        return capped * (size - capped / 2)

    return cases.mean(loss)


@metric("numeric", "minimize", (0, inf), _huber_loss)
def huber_loss(
    data: Data,
    truth: str,
    estimate: str,
    delta: float = 1,
    na_rm: bool = True,
    case_weights: str | None = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """Huber's loss: quadratic in errors up to `delta`, and linear in larger ones.

    `truth`, `estimate`, `na_rm`, `case_weights` and `by` are as in `rmse`.

    >>> scored = tv.data("solubility_test")
    >>> tv.huber_loss(scored, "solubility", "prediction")[".estimate"].round(3).item()
    0.234
    """
    return on_frame(huber_loss, **locals())


def huber_loss_vec(
    truth: Vector,
    estimate: Vector,
    delta: float = 1,
    na_rm: bool = True,
    case_weights: Vector | None = None,
) -> float:
    """`huber_loss` of two vectors.

    >>> scored = tv.data("solubility_test")
    >>> round(tv.huber_loss_vec(scored["solubility"], scored["prediction"]), 3)
    0.234
    """
    return on_vectors(huber_loss, **locals())


def _huber_loss_pseudo(cases: Cases, delta: float = 1) -> Floats:
    bend = check_number(delta, "delta", 0)
    excess = cases.mean(lambda truth, estimate: np.sqrt(1 + ((truth - estimate) / bend) ** 2) - 1)
    return bend * bend * excess


@metric("numeric", "minimize", (0, inf), _huber_loss_pseudo)
def huber_loss_pseudo(
    data: Data,
    truth: str,
    estimate: str,
    delta: float = 1,
    na_rm: bool = True,
    case_weights: str | None = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """A smooth form of Huber's loss, which turns from quadratic to linear around `delta`.

    `truth`, `estimate`, `na_rm`, `case_weights` and `by` are as in `rmse`.

    >>> scored = tv.data("solubility_test")
    >>> tv.huber_loss_pseudo(scored, "solubility", "prediction")[".estimate"].round(3).item()
    0.199
    """
    return on_frame(huber_loss_pseudo, **locals())


def huber_loss_pseudo_vec(
    truth: Vector,
    estimate: Vector,
    delta: float = 1,
    na_rm: bool = True,
    case_weights: Vector | None = None,
) -> float:
    """`huber_loss_pseudo` of two vectors.

    >>> scored = tv.data("solubility_test")
    >>> round(tv.huber_loss_pseudo_vec(scored["solubility"], scored["prediction"]), 3)
    0.199
    """
    return on_vectors(huber_loss_pseudo, **locals())


def _poisson_log_loss(cases: Cases) -> Floats:
    from scipy.special import gammaln, xlogy

    def loss(truth: Floats, estimate: Floats) -> Floats:
        if truth.min() < 0 or (truth > np.floor(truth)).any():
            raise DataError(
                "poisson_log_loss() needs counts as `truth`: whole numbers, none negative. "
                "Round them, or use another metric."
            )
        return estimate - xlogy(truth, estimate) + gammaln(truth + 1)

    negative = cases.estimate.min(axis=1) < 0
    if negative.any():
        warn("poisson_log_loss is undefined, because a predicted count is negative.")
    return np.where(negative, np.nan, cases.mean(loss))


@metric("numeric", "minimize", (0, inf), _poisson_log_loss)
def poisson_log_loss(
    data: Data,
    truth: str,
    estimate: str,
    na_rm: bool = True,
    case_weights: str | None = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """The mean of minus the log likelihood of counts, given their predicted Poisson means.

    A `truth` that is not a count is an error, whereas R drops its fraction.

    `estimate`, `na_rm`, `case_weights` and `by` are as in `rmse`.

    >>> scored = pl.DataFrame({"y": [2, 4, 10], "fit": [3.0, 4.0, 8.0]})
    >>> tv.poisson_log_loss(scored, "y", "fit")[".estimate"].round(3).item()
    1.813
    """
    return on_frame(poisson_log_loss, **locals())


def poisson_log_loss_vec(
    truth: Vector, estimate: Vector, na_rm: bool = True, case_weights: Vector | None = None
) -> float:
    """`poisson_log_loss` of two vectors.

    >>> scored = pl.DataFrame({"y": [2, 4, 10], "fit": [3.0, 4.0, 8.0]})
    >>> round(tv.poisson_log_loss_vec(scored["y"], scored["fit"]), 3)
    1.813
    """
    return on_vectors(poisson_log_loss, **locals())
