"""nnet's `multinom` and `nnet`."""

from functools import cached_property

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import Fit, Table, best_guess, class_chances, predicted, read_given
from tidyval.classic.text import frame_lines, labelled, short
from tidyval.core.arguments import check_choice, check_flag
from tidyval.core.errors import ArgumentError
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector
from tidyval.core.row_data import required
from tidyval.parsnip.engines.nnet import MultinomFit, NetworkFit
from tidyval.parsnip.models import mlp, multinom_reg
from tidyval.parsnip.spec import set_args
from tidyval.parsnip.stats_subset import Subset
from tidyval.parsnip.training import draw_for_ties
from tidyval.verbs.methods import MultinomVerbs, NnetVerbs
from tidyval.verbs.record import Recorded


@frozen
class Multinom(MultinomVerbs, Fit):
    """`coefficients` has a row for each class but the first."""

    parity = "multinom"

    row_summaries = ("total_weight",)

    @property
    def fit(self) -> MultinomFit:
        assert isinstance(self.model.fit, MultinomFit)
        return self.model.fit

    @property
    def deviance(self) -> float:
        return self.fit.deviance

    @cached_property
    def total_weight(self) -> float:
        weights = self.fit.task.weights
        return self.glance()["nobs"].item() if weights is None else float(required(weights).sum())

    @property
    def coefficients(self) -> pl.DataFrame:
        values = self.fit.coefficients
        return labelled("class", self.y_levels[-len(values) :], self.fit.terms, values)

    def __repr__(self) -> str:
        return _report({"Coefficients": self.coefficients}, self.deviance, self.fit.aic)


@frozen
class MultinomSummary(Recorded):
    coefficients: pl.DataFrame
    standard_errors: pl.DataFrame
    deviance: float
    AIC: float

    def __repr__(self) -> str:
        tables = {"Coefficients": self.coefficients, "Std. Errors": self.standard_errors}
        return _report(tables, self.deviance, self.AIC)


def _report(tables: dict[str, pl.DataFrame], deviance: float, aic: float) -> str:
    lines = [line for name, one in tables.items() for line in (f"{name}:", *frame_lines(one), "")]
    return "\n".join([*lines, f"Residual Deviance: {short(deviance)}", f"AIC: {short(aic)}"])


@verb("nnet", formulas="formula", rows="subset")
def multinom(
    formula: str,
    data: Data,
    weights: str | Vector | None = None,
    subset: Subset | None = None,
    *,
    decay: float = 0,
    maxit: int = 100,
    trace: bool = False,
    MaxNWts: int = 1000,
    abstol: float = 1e-4,
    reltol: float = 1e-8,
) -> Multinom:
    """Multinomial logistic regression, with the first class as the baseline.

    `decay` is a ridge penalty, and `maxit` limits the iterations. `trace` prints the last loss.

    >>> tv.classic.multinom("cyl ~ mpg", tv.data("mtcars"), decay=0.1).coef().columns
    ['class', '(Intercept)', 'mpg']
    """
    solver = {"maxit": maxit, "MaxNWts": MaxNWts, "abstol": abstol, "reltol": reltol}
    given = read_given(None, None, formula, data, subset, weights).with_classes()
    model, rows = given.fit(set_args(multinom_reg(penalty=decay), **solver))
    fit = model.fit
    assert isinstance(fit, MultinomFit)
    if check_flag(trace, "trace"):
        print(f"final  value {fit.deviance / 2:f}")
    return Multinom(model, rows)


@frozen
class Nnet(NnetVerbs, Fit):
    """`wts` holds the weights in R's order, and `value` the loss with its penalty."""

    parity = "nnet"

    wts: pl.Series
    value: float


@verb("nnet", formulas=("x", "formula"), rows="subset")
def nnet(
    x: str | Table | None = None,
    y: Table | None = None,
    weights: str | Vector | None = None,
    size: int | None = None,
    *,
    formula: str | None = None,
    data: Data | None = None,
    subset: Subset | None = None,
    linout: bool = False,
    rang: float = 0.7,
    decay: float = 0,
    maxit: int = 100,
    trace: bool = False,
    MaxNWts: int = 1000,
    abstol: float = 1e-4,
    reltol: float = 1e-8,
) -> Nnet:
    """A network with `size` hidden units, from R's starting weights between `-rang` and `rang`.

    A numeric outcome needs `linout=True`. See `multinom` for the other arguments.

    >>> len(tv.classic.nnet("Species ~ .", tv.data("iris"), size=2, maxit=5).wts)
    19
    """
    given = read_given(x, y, formula, data, subset, weights)
    if size is None:
        raise ArgumentError("nnet() needs `size`, the number of hidden units.")
    if check_flag(linout, "linout") != (given.mode == "regression"):
        raise ArgumentError(
            "`linout` must be True for a numeric outcome, and False for classes. If the numbers "
            "stand for classes, use tv.factor()."
        )
    spec = mlp(given.mode, hidden_units=size, penalty=decay, epochs=maxit)
    model, rows = given.fit(
        set_args(spec, rang=rang, MaxNWts=MaxNWts, abstol=abstol, reltol=reltol)
    )
    fit = model.fit
    assert isinstance(fit, NetworkFit)
    if check_flag(trace, "trace"):
        print(f"final  value {fit.value:f}")
    wts = pl.Series("wts", np.concatenate([fit.hidden, fit.output], axis=None))
    return Nnet(model, rows, wts, fit.value)


@verb("stats")
def predict(
    object: Multinom | Nnet, newdata: Table | None = None, type: str | None = None
) -> pl.Series | pl.DataFrame:
    """With `type="class"` the classes, and with "probs" (multinom) or "raw" (nnet) the outputs.

    Two classes have one output, the probability of the second.
    """
    types = ("class", "probs") if isinstance(object, Multinom) else ("raw", "class")
    type = check_choice(
        types[0] if type is None else type, "type", types if object.levels else ["raw"]
    )
    made = predicted(object, newdata)
    draw_for_ties(object.model, made, type)
    if type == "class" or not object.levels:
        return best_guess(object, made)
    chances = class_chances(object, made)
    return chances if chances.width > 2 else chances.to_series(1)


@verb("stats")
def coef(object: Multinom) -> pl.DataFrame:
    """The coefficients of each class's log odds against the first class."""
    return object.coefficients


@verb("stats")
def summary(object: Multinom) -> MultinomSummary:
    """The coefficients and their `standard_errors`."""
    table = object.coefficients
    errors = object.model.fit.tidy()["std.error"].to_numpy().reshape(table.height, -1)
    errors_table = labelled("class", table[:, 0].to_list(), table.columns[1:], errors)
    return MultinomSummary(table, errors_table, object.deviance, object.fit.aic)


@verb("broom", dotted=("conf_int", "conf_level"))
def tidy(
    x: Multinom, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
) -> pl.DataFrame:
    """One row for each class and term, with Wald's test."""
    return x.model.fit.tidy(conf_int, conf_level, exponentiate)
