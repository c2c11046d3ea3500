"""MASS's `lda` and `qda`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import (
    Fit,
    Table,
    best_guess,
    class_chances,
    encoded,
    read_given,
)
from tidyval.classic.text import frame_lines, labelled, named_lines, numbered_columns
from tidyval.core.arguments import check_flag
from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import DataError
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector
from tidyval.parsnip import models
from tidyval.parsnip.engines.classes import most_probable, softmax
from tidyval.parsnip.engines.discriminant import Classes, LdaFit, QuadraticFit
from tidyval.parsnip.spec import ModelSpec, set_args
from tidyval.parsnip.stats_subset import Subset
from tidyval.parsnip.training import draw_for_ties, fit_training, predict_arrays
from tidyval.verbs.methods import DiscriminantVerbs
from tidyval.verbs.record import Recorded


@frozen
class Discriminant(DiscriminantVerbs, Fit):
    """What `lda` and `qda` return. Only `lda` has `scaling` and `svd`.

    With `CV`, `class_` and `posterior` hold each row's prediction from all the others.
    """

    row_data = ("rows", "y", "class_", "posterior")

    counts: dict[str, int]
    y: pl.Series
    class_: pl.Series | None = None
    posterior: pl.DataFrame | None = None

    @property
    def _classes(self) -> Classes:
        assert isinstance(self.model.fit, LdaFit | QuadraticFit)
        return self.model.fit.classes

    @property
    def _scaling(self) -> Floats:
        if not isinstance(self.model.fit, LdaFit):
            raise AttributeError("Only lda() has linear discriminants.")
        return self.model.fit.scaling

    @property
    def prior(self) -> dict[str, float]:
        return dict(zip(self._classes.levels, self._classes.prior.tolist(), strict=True))

    @property
    def means(self) -> pl.DataFrame:
        return labelled("class", self._classes.levels, self._classes.names, self._classes.means)

    @property
    def scaling(self) -> pl.DataFrame:
        names = [f"LD{at + 1}" for at in range(self._scaling.shape[1])]
        return labelled("term", self._classes.names, names, self._scaling)

    @property
    def svd(self) -> pl.Series:
        """For each discriminant, the standard deviation between classes over that within."""
        prior, rows = self._classes.prior, sum(self.counts.values())
        spread = prior @ self._scores(self._classes.means) ** 2
        return pl.Series("svd", np.sqrt(spread * rows / (len(prior) - 1)))

    def _scores(self, x: Floats) -> Floats:
        return (x - self._classes.prior @ self._classes.means) @ self._scaling

    def __repr__(self) -> str:
        lines = ["Prior probabilities of groups:", *named_lines(self.prior), ""]
        lines += ["Group means:", *frame_lines(self.means)]
        if isinstance(self.model.fit, LdaFit):
            lines += ["", "Coefficients of linear discriminants:", *frame_lines(self.scaling)]
            if len(self.svd) > 1:
                shares = (self.svd**2 / (self.svd**2).sum()).round(4)
                named = dict(zip(self.scaling.columns[1:], shares, strict=True))
                lines += ["", "Proportion of trace:", *named_lines(named)]
        return "\n".join(lines)


@frozen
class DiscriminantPrediction(Recorded):
    """Each row's class and probabilities; from `lda`, also its discriminants `x`."""

    class_: pl.Series
    posterior: pl.DataFrame
    x: pl.DataFrame | None

    def __repr__(self) -> str:
        scores = [] if self.x is None else self.x.get_columns()
        return repr(self.posterior.with_columns(self.class_.alias(".class"), *scores))


def _left_out(fit: Discriminant, y: Ints) -> Floats:
    """Each row's probabilities without it. Leaving a row out changes a scatter by rank one."""
    x, classes, sizes = fit.rows.values, fit._classes, np.bincount(y)
    is_pooled, means = isinstance(fit.model.fit, LdaFit), fit._classes.means
    if sizes.min() < (2 if is_pooled else x.shape[1] + 2):
        raise DataError("A class has too few rows for one to be left out. Drop it, or `CV`.")
    own, pull, logs = x - means[y], (sizes / (sizes - 1))[y], np.empty((len(x), len(sizes)))
    spreads = own.std(axis=0)
    own = own / spreads
    for at, size in enumerate(sizes):
        members, is_member = own if is_pooled else own[y == at], y == at
        scatter, gaps = members.T @ members, (x - means[at]) / spreads
        gaps[is_member] *= pull[is_member, None]
        turned = np.array([own, gaps]) @ np.linalg.pinv(scatter, 1e-8, hermitian=True)
        removed = pull * (is_pooled | is_member)
        left = np.maximum(1 - removed * (turned[0] * own).sum(axis=1), 1e-10)
        squares = (turned[1] * gaps).sum(axis=1) + removed * (turned[1] * own).sum(
            axis=1
        ) ** 2 / left
        free = len(x) - 1 - len(sizes) if is_pooled else size - 1 - is_member
        logs[:, at] = -free * squares / 2
        if not is_pooled:
            logs[:, at] -= (
                np.linalg.slogdet(scatter)[1] + np.log(left / free ** float(x.shape[1]))
            ) / 2
    return softmax(logs + np.log(classes.prior))


def _discriminant(spec: ModelSpec, CV: bool, *rows: Any) -> Discriminant:
    training = read_given(*rows).with_classes().training(spec)
    y = training.task.y
    counts = dict(zip(y.levels, np.bincount(y.values).tolist(), strict=True))
    fit = Discriminant(fit_training(spec, training), training.task.x, counts, y.to_column())
    if not check_flag(CV, "CV"):
        return fit
    made = fit.model.target.completed(most_probable(_left_out(fit, y.values)))
    draw_for_ties(fit.model, made, "class")
    return replace(fit, class_=best_guess(fit, made), posterior=class_chances(fit, made))


@verb("MASS", formulas=("x", "formula"), rows="subset")
def lda(
    x: str | Table | None = None,
    grouping: Table | None = None,
    prior: Sequence[float] | Vector | None = None,
    tol: float = 1e-4,
    *,
    formula: str | None = None,
    data: Data | None = None,
    subset: Subset | None = None,
    CV: bool = False,
) -> Discriminant:
    """Linear discriminant analysis, by a formula and `data`, or by `x` and its `grouping`.

    `prior` has each class's probability, by default its share of the rows. The sign of a
    discriminant is arbitrary. `CV` also predicts each row from the others.

    >>> tv.classic.lda("Species ~ .", tv.data("iris")).predict().class_[0]
    'setosa'
    """
    spec = set_args(models.discrim_linear(), prior=prior, tol=tol)
    return _discriminant(spec, CV, x, grouping, formula, data, subset)


@verb("MASS", formulas=("x", "formula"), rows="subset")
def qda(
    x: str | Table | None = None,
    grouping: Table | None = None,
    prior: Sequence[float] | Vector | None = None,
    *,
    formula: str | None = None,
    data: Data | None = None,
    subset: Subset | None = None,
    CV: bool = False,
) -> Discriminant:
    """Quadratic discriminant analysis, in which each class has its own covariance. See `lda`.

    >>> tv.classic.qda("Species ~ .", tv.data("iris")).counts["setosa"]
    50
    """
    spec = set_args(models.discrim_quad(), prior=prior)
    return _discriminant(spec, CV, x, grouping, formula, data, subset)


@verb("stats")
def predict(object: Discriminant, newdata: Table | None = None) -> DiscriminantPrediction:
    """The `class_`, the `posterior` probabilities and the discriminants `x` of each row."""
    x = encoded(object, newdata)
    made, is_linear = predict_arrays(object.model, x), isinstance(object.model.fit, LdaFit)
    draw_for_ties(object.model, made, "class")
    scores = numbered_columns("LD", object._scores(x.values)) if is_linear else None
    return DiscriminantPrediction(best_guess(object, made), class_chances(object, made), scores)
