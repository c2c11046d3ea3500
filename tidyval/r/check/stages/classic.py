"""The objects of `tidyval.classic`: the fields that R's own object has too."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import polars as pl

from tidyval import classic
from tidyval.r.check.probes import Probe, probes_of
from tidyval.r.check.rerun import aside
from tidyval.r.script.statement import Statement

Fields = dict[str, tuple[Any, str]]
"""For each quantity, our value and the R code that reads it."""


def _numbers(table: pl.DataFrame) -> Any:
    """A labelled table's numbers, column by column."""
    return table[:, 1:].to_numpy().ravel("F")


def _probed(kind: type, parity: str = "equal") -> Callable[[Callable[[Any], Fields]], None]:
    def register(fields: Callable[[Any], Fields]) -> None:
        def probes(value: object, statement: Statement) -> Iterator[Probe]:
            with aside():
                found = fields(value)
            for quantity, (ours, code) in found.items():
                yield Probe("fit", quantity, ours, f"as.vector({code})", frozenset({parity}))

        probes_of.register(kind, probes)

    return register


@_probed(classic.Glmnet, "glmnet")
def _path(x: classic.Glmnet) -> Fields:
    return {
        "penalties": (x.lambda_, "x$lambda"),
        "deviance explained": (x.dev_ratio, "x$dev.ratio"),
    }


@_probed(classic.CvGlmnet, "glmnet")
def _chosen_penalty(x: classic.CvGlmnet) -> Fields:
    chosen = [x.lambda_min, x.lambda_1se], "c(x$lambda.min, x$lambda.1se)"
    return {"scores": (x.cvm, "x$cvm"), "standard errors": (x.cvsd, "x$cvsd"), "penalties": chosen}


@_probed(classic.Discriminant)
def _discriminant(x: classic.Discriminant) -> Fields:
    fields = {
        "priors": (list(x.prior.values()), "x$prior"),
        "means": (_numbers(x.means), "x$means"),
    }
    if hasattr(x, "scaling"):
        return fields | {"sizes of the discriminants": (abs(_numbers(x.scaling)), "abs(x$scaling)")}
    roots = getattr(x.model.fit, "roots", ())
    sizes = [2 * np.log(abs(root.diagonal())).sum() for root in roots]
    return fields | {"log determinants": (sizes, "x$ldet")}


@_probed(classic.NaiveBayes)
def _naive_bayes(x: classic.NaiveBayes) -> Fields:
    return {"tables": (np.concatenate([*map(_numbers, x.tables.values())]), "unlist(x$tables)")}


@_probed(classic.Multinom, "multinom")
def _multinom(x: classic.Multinom) -> Fields:
    return {"coefficients": (_numbers(x.coefficients), "coef(x)")}


@_probed(classic.Nnet, "multinom")
def _network(x: classic.Nnet) -> Fields:
    return {"weights": (x.wts, "x$wts")}


@_probed(classic.Svm, "svm")
def _support_vectors(x: classic.Svm) -> Fields:
    return {"support vectors": (x.tot_nSV, "x$tot.nSV"), "intercepts": (x.rho, "x$rho")}


@_probed(classic.Mvr)
def _components(x: classic.Mvr) -> Fields:
    errors = x.MSEP()[:, 1:].to_numpy().ravel()
    return {"coefficients": (list(x.coef().values()), "coef(x)"), "errors": (errors, "MSEP(x)$val")}


@_probed(classic.Regsubsets)
def _subsets(x: classic.Regsubsets) -> Fields:
    return {"sums of squares": (x.summary().rss, "summary(x)$rss")}


@_probed(classic.Rpart)
def _rpart(x: classic.Rpart) -> Fields:
    return {
        "nodes": (x.frame["n"], "x$frame$n"),
        "subtrees": (x.cptable.to_numpy().ravel("F"), "x$cptable"),
    }


@_probed(classic.Tree)
def _tree(x: classic.Tree) -> Fields:
    return {"nodes": (x.frame["n"], "x$frame$n"), "deviances": (x.frame["dev"], "x$frame$dev")}


@_probed(classic.RandomForest)
def _random_forest(x: classic.RandomForest) -> Fields:
    gains = x.fit.gains, "x$importance[, ncol(x$importance)]"
    return {
        "out-of-bag predictions": (x.fit.predictions.ravel("F"), "x$votes %||% x$predicted"),
        "gains": gains,
    }


@_probed(classic.Ranger)
def _ranger(x: classic.Ranger) -> Fields:
    return {"out-of-bag error": (x.prediction_error, "x$prediction.error")}


@_probed(classic.Gbm)
def _boosting(x: classic.Gbm) -> Fields:
    folds = {} if x.cv_error is None else {"held-out deviances": (x.cv_error, "x$cv.error")}
    return {"deviances": (x.train_error, "x$train.error")} | folds


@_probed(classic.Gam, "gam")
def _additive(x: classic.Gam) -> Fields:
    return {"linear predictors": (x.additive_predictors, "x$additive.predictors")}


@_probed(classic.SmoothSpline, "gam")
def _smoothing_spline(x: classic.SmoothSpline) -> Fields:
    return {"degrees of freedom": (x.df, "x$df"), "fitted values": (x.y, "x$y")}


@_probed(classic.Loess)
def _loess(x: classic.Loess) -> Fields:
    return {"fitted values": (x.fitted, "x$fitted")}


@_probed(classic.Prcomp)
def _principal_components(x: classic.Prcomp) -> Fields:
    sizes = abs(_numbers(x.rotation)), "abs(x$rotation)"
    return {"standard deviations": (x.sdev, "x$sdev"), "sizes of the loadings": sizes}


@_probed(classic.Kmeans)
def _k_means(x: classic.Kmeans) -> Fields:
    return {"clusters": (x.cluster, "x$cluster"), "sums of squares": (x.withinss, "x$withinss")}


@_probed(classic.Dist)
def _distances(x: classic.Dist) -> Fields:
    return {"distances": (x.values, "x")}


@_probed(classic.Hclust)
def _hierarchy(x: classic.Hclust) -> Fields:
    return {"merges": (x.merge.ravel("F"), "x$merge"), "heights": (x.height, "x$height")}


@_probed(classic.HypothesisTest)
def _test(x: classic.HypothesisTest) -> Fields:
    return {"statistic": (x.statistic, "x$statistic"), "p-value": (x.p_value, "x$p.value")}


@_probed(classic.Roc)
def _curve(x: classic.Roc) -> Fields:
    return {"area": (x.auc, "x$auc"), "sensitivities": (x.sensitivities, "x$sensitivities")}
