"""Numeric metrics of how closely predictions follow the truth."""

from math import inf

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag
from tidyval.core.arrays import Floats
from tidyval.core.corrections import note_correction
from tidyval.core.errors import warn
from tidyval.core.intake import Data, Vector
from tidyval.yardstick.cases import Cases
from tidyval.yardstick.columns import By
from tidyval.yardstick.evaluate import on_frame, on_vectors
from tidyval.yardstick.metric import metric
from tidyval.yardstick.moments import moments, truth_variance, unbiasing
from tidyval.yardstick.residuals import mean_squared_error


def correlation(cases: Cases) -> Floats:
    """Pearson's correlation; missing, with a warning, where it is undefined or always perfect."""
    rows = np.array(cases.rows) if cases.weights is None else np.count_nonzero(cases.weights, 1)
    _, of_truth, of_estimate, covariance = moments(cases)
    spread = np.sqrt(of_truth) * np.sqrt(of_estimate)
    defined = (rows > 2) & (spread > 0) & (spread < np.inf)
    if not defined.all():
        if ((rows == 2) & (spread > 0)).any():
            note_correction("no correlation of two rows")
        if rows.min() < 3:
            warn(
                "A correlation needs at least three rows: with two it is perfect whatever the "
                "model. Use larger assessment sets, or a metric such as rmse."
            )
        elif (spread == 0).any():
            constant = "estimate" if of_truth.all() else "truth"
            warn(f"A correlation is undefined, because `{constant}` is constant.")
    return np.where(defined, (covariance / spread).clip(-1, 1), np.nan)


def _rsq(cases: Cases) -> Floats:
    return correlation(cases) ** 2


@metric("numeric", "maximize", (0, 1), _rsq)
def rsq(
    data: Data,
    truth: str,
    estimate: str,
    na_rm: bool = True,
    case_weights: str | None = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """R squared as the squared correlation between truth and estimate.

    It ignores bias, scale and sign; `rsq_trad` does not, and is scikit-learn's `r2_score`. With
    two rows it is missing, whereas R gives 1 for any model.

    `truth`, `estimate`, `na_rm`, `case_weights` and `by` are as in `rmse`.

    >>> scored = tv.data("solubility_test")
    >>> tv.rsq(scored, "solubility", "prediction")[".estimate"].round(3).item()
    0.879
    """
    return on_frame(rsq, **locals())


def rsq_vec(
    truth: Vector, estimate: Vector, na_rm: bool = True, case_weights: Vector | None = None
) -> float:
    """`rsq` of two vectors.

    `truth`, `estimate` and `case_weights` are the values themselves. `na_rm` and any other options
    are those of `rsq`.

    >>> scored = tv.data("solubility_test")
    >>> round(tv.rsq_vec(scored["solubility"], scored["prediction"]), 3)
    0.879
    """
    return on_vectors(rsq, **locals())


def _rsq_trad(cases: Cases) -> Floats:
    return 1 - mean_squared_error(cases) / truth_variance(cases)


@metric("numeric", "maximize", (-inf, 1), _rsq_trad)
def rsq_trad(
    data: Data,
    truth: str,
    estimate: str,
    na_rm: bool = True,
    case_weights: str | None = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """R squared as one minus the residual over the total sum of squares; it can be negative.

    `truth`, `estimate`, `na_rm`, `case_weights` and `by` are as in `rmse`.

    >>> scored = tv.data("solubility_test")
    >>> tv.rsq_trad(scored, "solubility", "prediction")[".estimate"].round(3).item()
    0.879
    """
    return on_frame(rsq_trad, **locals())


def rsq_trad_vec(
    truth: Vector, estimate: Vector, na_rm: bool = True, case_weights: Vector | None = None
) -> float:
    """`rsq_trad` of two vectors.

    >>> scored = tv.data("solubility_test")
    >>> round(tv.rsq_trad_vec(scored["solubility"], scored["prediction"]), 3)
    0.879
    """
    return on_vectors(rsq_trad, **locals())


def _ccc(cases: Cases, bias: bool = False) -> Floats:
    difference, of_truth, of_estimate, covariance = moments(cases)
    scale = (1 - 1 / cases.total if check_flag(bias, "bias") else 1) / np.asarray(unbiasing(cases))
    spread = scale * (of_truth + of_estimate) + difference**2
    concordance: Floats = 2 * scale * covariance / spread
    return concordance


@metric("numeric", "maximize", (-1, 1), _ccc)
def ccc(
    data: Data,
    truth: str,
    estimate: str,
    bias: bool = False,
    na_rm: bool = True,
    case_weights: str | None = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """Lin's concordance correlation: how close the points lie to the line of equality.

    `bias=True` divides variances by n rather than n - 1.

    `truth`, `estimate`, `na_rm`, `case_weights` and `by` are as in `rmse`.

    >>> scored = tv.data("solubility_test")
    >>> tv.ccc(scored, "solubility", "prediction")[".estimate"].round(3).item()
    0.937
    """
    return on_frame(ccc, **locals())


def ccc_vec(
    truth: Vector,
    estimate: Vector,
    bias: bool = False,
    na_rm: bool = True,
    case_weights: Vector | None = None,
) -> float:
    """`ccc` of two vectors.

    >>> scored = tv.data("solubility_test")
    >>> round(tv.ccc_vec(scored["solubility"], scored["prediction"]), 3)
    0.937
    """
    return on_vectors(ccc, **locals())


def _iic(cases: Cases) -> Floats:
    over = cases.sum(lambda truth, fit: np.maximum(fit - truth, 0)) / cases.sum(np.less)
    under = cases.sum(lambda truth, fit: np.maximum(truth - fit, 0)) / cases.sum(np.greater_equal)
    return correlation(cases) * np.minimum(over, under) / np.maximum(over, under)


@metric("numeric", "maximize", (-1, 1), _iic)
def iic(
    data: Data,
    truth: str,
    estimate: str,
    na_rm: bool = True,
    case_weights: str | None = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """The index of ideality of correlation.

    The correlation is shrunk by the ratio between the mean sizes of errors on either side.

    `truth`, `estimate`, `na_rm`, `case_weights` and `by` are as in `rmse`.

    >>> scored = tv.data("solubility_test")
    >>> tv.iic(scored, "solubility", "prediction")[".estimate"].round(3).item()
    0.89
    """
    return on_frame(iic, **locals())


def iic_vec(
    truth: Vector, estimate: Vector, na_rm: bool = True, case_weights: Vector | None = None
) -> float:
    """`iic` of two vectors.

    >>> scored = tv.data("solubility_test")
    >>> round(tv.iic_vec(scored["solubility"], scored["prediction"]), 3)
    0.89
    """
    return on_vectors(iic, **locals())


def _concentration(truth: Floats, scores: Floats, weights: Floats) -> Floats:
    """One minus twice the area under the Lorenz curve, with the rows ranked by `scores`."""
    truth, scores, weights = np.broadcast_arrays(truth, scores, weights)
    order = np.lexsort((-truth, -scores))
    shares, amounts = (np.take_along_axis(each, order, 1) for each in (weights, truth * weights))
    area = (shares * (2 * amounts.cumsum(axis=1) - amounts)).sum(axis=1)
    gini: Floats = 1 - area / (shares.sum(axis=1) * amounts.sum(axis=1))
    return gini


def _gini_coef(cases: Cases) -> Floats:
    truth, weights = cases.truth, np.ones(1) if cases.weights is None else cases.weights
    undefined = (np.ptp(truth, axis=1) == 0) | (truth.sum(axis=1) == 0)
    if undefined.any():
        warn("gini_coef is undefined when the truth is constant or adds up to zero.")
    ratio = _concentration(truth, cases.estimate, weights) / _concentration(truth, truth, weights)
    return np.where(undefined | np.isnan(cases.estimate).any(axis=1), np.nan, ratio)


@metric("numeric", "maximize", (-1, 1), _gini_coef)
def gini_coef(
    data: Data,
    truth: str,
    estimate: str,
    na_rm: bool = True,
    case_weights: str | None = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """The normalised Gini coefficient: how well the estimates rank the truth. 1 is perfect."""
    return on_frame(gini_coef, **locals())


def gini_coef_vec(
    truth: Vector, estimate: Vector, na_rm: bool = True, case_weights: Vector | None = None
) -> float:
    """`gini_coef` of two vectors."""
    return on_vectors(gini_coef, **locals())
