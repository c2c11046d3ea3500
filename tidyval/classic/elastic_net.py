"""glmnet's `glmnet` and `cv.glmnet`."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import Table
from tidyval.classic.inputs import finite_numbers, numeric_matrix, one_column
from tidyval.classic.text import frame_lines, labelled
from tidyval.core.arguments import check_choice, check_flag, check_whole
from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import ArgumentError, DataError, listing, warn
from tidyval.core.factors import as_classes
from tidyval.core.frozen import frozen
from tidyval.core.intake import Vector
from tidyval.core.threads import blas_for
from tidyval.core.weights import to_weights
from tidyval.numerics.log_odds import logistic
from tidyval.outcomes.outcome import to_outcome
from tidyval.parsnip.encoder import Encoder
from tidyval.parsnip.engine import Task
from tidyval.parsnip.engines.glmnet.fitted import GlmnetFit
from tidyval.parsnip.models import linear_reg, logistic_reg, multinom_reg, poisson_reg
from tidyval.parsnip.spec import set_engine
from tidyval.parsnip.training import Training, fit_training
from tidyval.random.stream import current_stream
from tidyval.verbs.methods import CvGlmnetVerbs, GlmnetVerbs
from tidyval.yardstick.ranking import rank

Penalties: TypeAlias = float | Sequence[float] | Vector
_MODELS: dict[str, Any] = {
    "gaussian": linear_reg,
    "binomial": logistic_reg,
    "poisson": poisson_reg,
    "multinomial": multinom_reg,
}
_MEASURES = {
    "gaussian": {"mse": "Mean-Squared Error", "deviance": "Mean-squared Error"},
    "binomial": {"deviance": "Binomial Deviance", "auc": "AUC"},
    "poisson": {"deviance": "Poisson Deviance"},
    "multinomial": {"deviance": "Multinomial Deviance"},
}
_LEAST_CHANCE = 1e-5
_ABOVE_EVERY_PATH = 1e300


@frozen
class Glmnet(GlmnetVerbs):
    """A path of elastic nets. `lambda_`, `df` and `dev_ratio` have a value for each step."""

    parity = "glmnet"

    fit: GlmnetFit
    family: str
    options: Mapping[str, Any]

    @property
    def lambda_(self) -> pl.Series:
        return pl.Series("lambda", self.fit.path.penalties)

    @property
    def df(self) -> pl.Series:
        return pl.Series("df", self.fit.path.coefficients[..., 1:].any(axis=1).sum(axis=1))

    @property
    def dev_ratio(self) -> pl.Series:
        return pl.Series("dev.ratio", self.fit.path.explained)

    @property
    def a0(self) -> pl.Series:
        """The intercepts; for several classes, those of one step after another."""
        return pl.Series("a0", self.fit.path.coefficients[..., 0].ravel())

    @property
    def beta(self) -> Any:
        """The slopes, with a column for each step; for several classes, a dict of such frames."""
        b, names = self.fit.path.coefficients[..., 1:], self.fit.names
        steps = [f"s{at}" for at in range(len(b))]
        tables = [labelled("term", names, steps, one.T) for one in b.transpose(1, 0, 2)]
        return dict(zip(self.fit.levels, tables, strict=True)) if tables[1:] else tables[0]

    @property
    def nulldev(self) -> float:
        return self.fit.nulldev

    def __repr__(self) -> str:
        steps = [str(at + 1) for at in range(len(self.df))]
        table = {"": steps, "Df": self.df, "%Dev": (100 * self.dev_ratio).round(2)}
        return "\n".join(frame_lines(pl.DataFrame(table | {"Lambda": self.lambda_}), 4))


def read_task(x: Table, y: Vector, family: str, weights: Vector | None) -> Task:
    matrix, column = numeric_matrix(x, "x"), one_column(y, "y")
    classifies = family in ("binomial", "multinomial")
    if not (classifies or column.dtype.is_numeric()):
        raise ArgumentError("`y` holds classes, so give family='binomial' or 'multinomial'.")
    outcome = to_outcome(as_classes(column) if classifies else column)
    if len(column) != matrix.height or outcome.missing.any():
        raise DataError(f"`y` needs {matrix.height} values, one for each row, and none missing.")
    outcome.check_learnable()
    if family == "binomial" and len(outcome.levels) != 2:
        raise DataError(f"`y` has the classes {listing(outcome.levels)}. Use family='multinomial'.")
    if weights is None:
        return Task(matrix, outcome)
    sizes = to_weights(pl.Series("weights", finite_numbers(weights, "weights", matrix.height)))
    return Task(matrix, outcome, sizes)


def solved(task: Task, family: str, options: Mapping[str, Any]) -> Glmnet:
    levels = task.y.levels
    if levels and not np.bincount(task.y.values, task.weights, len(levels)).all():
        raise DataError(f"Each of {listing(levels)} needs rows in every fit. Pool rare classes.")
    if task.weights is not None and not task.weights.any():
        raise DataError("The `weights` are all zero, so there is nothing to fit.")
    rest = dict(options)
    spec = _MODELS[family](penalty=_ABOVE_EVERY_PATH, mixture=rest.pop("alpha"))
    training = Training(task, Encoder(task.x.names), task.y.without_rows())
    fit = fit_training(set_engine(spec, "glmnet", **rest), training).fit
    assert isinstance(fit, GlmnetFit)
    return Glmnet(fit, family, options)


_DOTTED = ("lambda_min_ratio", "penalty_factor", "lower_limits", "upper_limits", "type_measure")


@verb("glmnet", dotted=_DOTTED)
def glmnet(
    x: Table,
    y: Vector,
    family: str = "gaussian",
    weights: Vector | None = None,
    *,
    alpha: float = 1,
    nlambda: int = 100,
    lambda_min_ratio: float | None = None,
    lambda_: Penalties | None = None,
    standardize: bool = True,
    intercept: bool = True,
    thresh: float = 1e-7,
    penalty_factor: Penalties | None = None,
    lower_limits: Penalties | None = None,
    upper_limits: Penalties | None = None,
    maxit: int = 100_000,
) -> Glmnet:
    """Fit the lasso (`alpha=1`), ridge (`alpha=0`) or a mixture, along a path of penalties.

    `x` is a numeric frame or matrix. `family` is "gaussian", "binomial", "poisson" or
    "multinomial". The path has `nlambda` steps, unless `lambda_` lists them.

    >>> cars = tv.data("mtcars")
    >>> fit = tv.classic.glmnet(cars.select("wt", "hp"), cars["mpg"])
    >>> round(fit.coef(s=1)["wt"], 2)
    -3.25
    """
    options = {
        "alpha": alpha, "nlambda": nlambda, "lambda_min_ratio": lambda_min_ratio,
        "path_values": lambda_, "standardize": standardize, "intercept": intercept,
        "thresh": thresh, "penalty_factor": penalty_factor, "lower_limits": lower_limits,
        "upper_limits": upper_limits, "maxit": maxit,
    }  # fmt: skip
    return solved(
        read_task(x, y, check_choice(family, "family", _MODELS), weights), family, options
    )


@frozen
class CvGlmnet(CvGlmnetVerbs):
    """`cvm` and `cvsd` are the mean held-out score at each `lambda_`, and its standard error."""

    parity = "glmnet"

    glmnet_fit: Glmnet
    name: str
    cvm: pl.Series
    cvsd: pl.Series
    lambda_min: float
    lambda_1se: float

    @property
    def lambda_(self) -> pl.Series:
        return self.glmnet_fit.lambda_

    @property
    def cvup(self) -> pl.Series:
        return (self.cvm + self.cvsd).alias("cvup")

    @property
    def cvlo(self) -> pl.Series:
        return (self.cvm - self.cvsd).alias("cvlo")

    @property
    def nzero(self) -> pl.Series:
        counts = np.count_nonzero(self.glmnet_fit.fit.path.coefficients[..., 1:], axis=2)
        return pl.Series("nzero", np.ceil(np.median(counts, axis=1)).astype(np.int64))

    def __repr__(self) -> str:
        at = [self.lambda_.to_list().index(one) for one in (self.lambda_min, self.lambda_1se)]
        table = {
            "": ["min", "1se"], "Lambda": self.lambda_[at], "Index": [i + 1 for i in at],
            "Measure": self.cvm[at], "SE": self.cvsd[at], "Nonzero": self.nzero[at],
        }  # fmt: skip
        return "\n".join([f"Measure: {self.name}", "", *frame_lines(pl.DataFrame(table), 4)])


def linear_predictors(b: Floats, x: Floats) -> Floats:
    """The linear predictors, as (penalties, classes, rows)."""
    flat = b.reshape(-1, b.shape[-1])
    with blas_for(*x.shape):
        return np.asarray(flat[:, 1:] @ x.T + flat[:, :1]).reshape(*b.shape[:2], -1)


def inverse_link(family: str, links: Floats) -> Floats:
    with np.errstate(over="ignore"):
        if family != "multinomial":
            inverse: Any = {"binomial": logistic, "poisson": np.exp}.get(family, np.asarray)
            return np.asarray(inverse(links))
    odds: Floats = np.exp(links - links.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _losses(family: str, measure: str, means: Floats, y: Any) -> Floats:
    """Each row's loss, as (penalties, rows)."""
    truth = y[None]
    if family in ("binomial", "multinomial"):
        means = np.concatenate([1 - means, means], axis=1) if family == "binomial" else means
        if measure == "class":
            return np.asarray(means.argmax(axis=1) != y, np.float64)
        if measure == "deviance":
            own = means[:, y, np.arange(len(y))]
            return np.asarray(-2 * np.log(own.clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)))
        truth = np.arange(means.shape[1])[:, None] == y
    elif family == "poisson" and measure == "deviance":
        mean = means[:, 0]
        return np.asarray(2 * (y * np.log(np.where(y > 0, y, 1) / mean) - y + mean))
    errors = means - truth
    return np.asarray((abs(errors) if measure == "mae" else errors**2).sum(axis=1))


def _folds(rows: int, nfolds: int, foldid: Vector | None) -> Ints:
    if foldid is None:
        return current_stream().indices(rows) % check_whole(nfolds, "nfolds", 3, rows)
    folds = np.unique(finite_numbers(foldid, "foldid", rows), return_inverse=True)[1]
    if folds.max() < 2:
        raise ArgumentError("`foldid` must name three folds or more.")
    return folds


@verb("glmnet", name="cv.glmnet", dotted=_DOTTED, options=True)
def cv_glmnet(
    x: Table,
    y: Vector,
    weights: Vector | None = None,
    *,
    lambda_: Penalties | None = None,
    type_measure: str = "default",
    nfolds: int = 10,
    foldid: Vector | None = None,
    grouped: bool = True,
    **options: Any,
) -> CvGlmnet:
    """Choose glmnet's penalty by cross-validation. Further arguments are those of `glmnet`.

    `type_measure` is "mse", "mae", "deviance", "class" or "auc". `foldid` gives each row's fold, in
    place of `nfolds` random ones. `lambda_min` scores best, and `lambda_1se` is the largest penalty
    within one standard error of it: among folds if `grouped`, and otherwise among rows.

    >>> cars = tv.data("mtcars")
    >>> found = tv.classic.cv_glmnet(cars.drop("mpg"), cars["mpg"], nfolds=4)
    >>> found.lambda_1se >= found.lambda_min
    True
    """
    whole = glmnet(x, y, weights=weights, lambda_=lambda_, **options)
    family, penalties = whole.family, whole.fit.path.penalties
    task = read_task(x, y, family, weights)
    titles = _MEASURES[family] | {"mse": "Mean-Squared Error", "mae": "Mean Absolute Error"}
    titles |= {"class": "Misclassification Error"} if task.y.levels else {}
    measure = check_choice(type_measure, "type_measure", ["default", *titles])
    measure = next(iter(titles)) if measure == "default" else measure
    rows, grouped = task.x.height, check_flag(grouped, "grouped")
    folds = _folds(rows, nfolds, foldid)
    count = folds.max() + 1
    if measure == "auc" and rows < 10 * count:
        warn("With under 10 rows in a fold, the deviance takes the place of the AUC.")
        measure = "deviance"
    if grouped and rows < 3 * count:
        warn("With under 3 rows in a fold, the standard error is taken among rows, not folds.")
        grouped = False
    sizes = np.ones(rows) if task.weights is None else task.weights
    scores, totals = [], []
    for fold in range(count):
        held = folds == fold
        kept_sizes = None if task.weights is None else sizes[~held]
        part = solved(
            Task(task.x.rows(~held), task.y.rows(~held), kept_sizes), family, whole.options
        )
        means = inverse_link(
            family, linear_predictors(part.fit.path.at(penalties), task.x.rows(held).values)
        )
        truth, own = task.y.values[held], sizes[held]
        if measure == "auc":
            events = np.broadcast_to(truth == 1, means[:, 0].shape)
            score = rank(means[:, 0], events, np.broadcast_to(own, events.shape)).roc_area()[
                :, None
            ]
        else:
            score = _losses(family, measure, means, truth)
            score = (
                (np.einsum("ij,j", score, own) / (own.sum() or 1))[:, None] if grouped else score
            )
        scores.append(score)
        totals.append(own.sum(keepdims=True) if score.shape[1] == 1 else own)
    table, shares = np.hstack(scores), np.concatenate(totals)
    scored = ~np.isnan(table).any(axis=0)
    table, shares = table[:, scored], shares[scored] / shares[scored].sum()
    cvm = table @ shares
    cvsd = np.sqrt((table - cvm[:, None]) ** 2 @ shares / (len(shares) - 1))
    loss = -cvm if measure == "auc" else cvm
    # Equal counts of errors must tie, in whatever order their folds were added.
    rounding = 1e-14 * abs(loss.min())
    best = int((loss <= loss.min() + rounding).argmax())
    simple = (loss <= loss[best] + cvsd[best] + rounding).argmax()
    columns = pl.Series("cvm", cvm), pl.Series("cvsd", cvsd)
    chosen = float(penalties[best]), float(penalties[simple])
    return CvGlmnet(whole, titles[measure], *columns, *chosen)
