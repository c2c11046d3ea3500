"""The objects of `tidyval.classic`: the fields that R's own object has too."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tidyval import classic
from tidyval.classic.additive import TermEffects
from tidyval.classic.discriminant import DiscriminantPrediction
from tidyval.classic.forests import RangerPrediction
from tidyval.classic.local import LoessPrediction
from tidyval.classic.networks import MultinomSummary
from tidyval.classic.nonlinear import NlsSummary
from tidyval.classic.ordinal import PolrSummary
from tidyval.classic.principal import PrcompSummary
from tidyval.classic.resampling import CvGlm
from tidyval.classic.subsets import SubsetsSummary
from tidyval.classic.trees import TreeSummary
from tidyval.core.errors import ArgumentError, TidyvalError
from tidyval.r.check.probes import Probe, probes_of
from tidyval.r.check.rerun import aside
from tidyval.r.check.stages.classic_tables import as_numbers, flattened
from tidyval.r.script.program import frame_given
from tidyval.r.script.statement import Statement
from tidyval.recipes.statistics import incomplete_rows

Fields = dict[str, tuple[Any, str]]
"""For each quantity, our value and the R code that reads it."""
Predict = Callable[[Any, Any], tuple[Any, str]]
"""From a model and rows, our predictions, and R's code for those of `x` on `rows`."""

_ROWS = "rows <- as.data.frame(data)[complete.cases(data), , drop = FALSE]"
_NO_VARIANCE = 1e-7


def _plain(x: Any, rows: Any) -> tuple[Any, str]:
    return x.predict(rows), "predict(x, rows)"


def _as(for_classes: str) -> Predict:
    """Probabilities stand for classes, which may tie."""

    def predict(x: Any, rows: Any) -> tuple[Any, str]:
        if not x.levels:
            return _plain(x, rows)
        return x.predict(rows, type=for_classes), f'predict(x, rows, type = "{for_classes}")'

    return predict


def _predictions(value: Any, statement: Statement, predict: Predict) -> Iterator[Probe]:
    quantity = "predictions for the training rows"
    if (data := frame_given(statement)) is None:
        return
    try:
        with aside() as corrections:
            ours, code = predict(value, data.filter(~incomplete_rows(data, data.columns)))
    except TidyvalError as error:
        yield Probe("fit", quantity, obstacle=str(error))
        return
    code = as_numbers(f"{{{_ROWS}; {code}}}")
    yield Probe("fit", quantity, flattened(ours), code, corrections=tuple(corrections))


def _probed(
    kind: type, predict: Predict | None = None
) -> Callable[[Callable[[Any], Fields]], None]:
    def register(fields: Callable[[Any], Fields]) -> None:
        def probes(value: object, statement: Statement) -> Iterator[Probe]:
            with aside():
                found = fields(value)
            for quantity, (ours, code) in found.items():
                yield Probe("fit", quantity, flattened(ours), as_numbers(code))
            if predict is not None:
                yield from _predictions(value, statement, predict)

        probes_of.register(kind, probes)

    return register


def _along_path(x: classic.Glmnet | classic.CvGlmnet, rows: Any) -> tuple[Any, str]:
    path = x if isinstance(x, classic.Glmnet) else x.glmnet_fit
    return path.predict(rows), "predict(x$glmnet.fit %||% x, as.matrix(rows))"


@_probed(classic.Glmnet, _along_path)
def _path(x: classic.Glmnet) -> Fields:
    return {
        "penalties": (x.lambda_, "x$lambda"),
        "deviance explained": (x.dev_ratio, "x$dev.ratio"),
    }


@_probed(classic.CvGlmnet, _along_path)
def _chosen_penalty(x: classic.CvGlmnet) -> Fields:
    chosen = [x.lambda_min, x.lambda_1se], "c(x$lambda.min, x$lambda.1se)"
    return {"scores": (x.cvm, "x$cvm"), "standard errors": (x.cvsd, "x$cvsd"), "penalties": chosen}


@_probed(DiscriminantPrediction)
def _posterior(x: DiscriminantPrediction) -> Fields:
    return {"probabilities": (x.posterior, "x$posterior")}


def _of_discriminants(x: classic.Discriminant, rows: Any) -> tuple[Any, str]:
    if x.posterior is not None:
        # With `CV`, R keeps these and no model.
        return x.posterior, "x$posterior"
    return x.predict(rows).posterior, "predict(x, rows)$posterior"


@_probed(classic.Discriminant, _of_discriminants)
def _discriminant(x: classic.Discriminant) -> Fields:
    if x.class_ is not None:
        return {"held-out classes": (x.class_, "x$class")}
    fields = {
        "priors": (list(x.prior.values()), "x$prior"),
        "means": (x.means, "x$means"),
    }
    if hasattr(x, "scaling"):
        return fields | {
            "sizes of the discriminants": (abs(flattened(x.scaling)), "abs(x$scaling)")
        }
    roots = getattr(x.model.fit, "roots", ())
    sizes = [2 * np.log(abs(root.diagonal())).sum() for root in roots]
    return fields | {"log determinants": (sizes, "x$ldet")}


@_probed(classic.NaiveBayes, _as("raw"))
def _naive_bayes(x: classic.NaiveBayes) -> Fields:
    return {"tables": (x.tables, "unlist(x$tables)")}


@_probed(classic.Multinom, _as("probs"))
def _multinom(x: classic.Multinom) -> Fields:
    return {"coefficients": (x.coefficients, "coef(x)")}


@_probed(classic.Polr, _as("probs"))
def _ordinal(x: classic.Polr) -> Fields:
    return {"coefficients and cuts": (x.fit.estimates, "c(coef(x), x$zeta)")}


@_probed(PolrSummary)
def _ordinal_errors(x: PolrSummary) -> Fields:
    return {"coefficients": (x.coefficients, "x$coefficients")}


@_probed(classic.Nnet, _plain)
def _network(x: classic.Nnet) -> Fields:
    return {"weights": (x.wts, "x$wts")}


@_probed(MultinomSummary)
def _multinom_errors(x: MultinomSummary) -> Fields:
    return {"standard errors": (x.standard_errors, "x$standard.errors")}


def _decisions(x: classic.Svm, rows: Any) -> tuple[Any, str]:
    if not x.levels:
        return _plain(x, rows)
    chances = bool(getattr(x.model.fit, "has_chances", False))
    code = f"predict(x, rows, decision.values = TRUE, probability = {str(chances).upper()})"
    made: Any = x.predict(rows, decision_values=True, probability=chances)
    return made[:, 1:], f'attributes({code})[c("decision.values", "probabilities")]'


@_probed(classic.Ksvm, _as("decision"))
def _kernel_machine(x: classic.Ksvm) -> Fields:
    return {}


@_probed(classic.Tuned)
def _tuned(x: classic.Tuned) -> Fields:
    table = x.performances.select("error", "dispersion")
    return {
        "errors": (table, 'x$performances[c("error", "dispersion")]'),
        "best error": (x.best_performance, "x$best.performance"),
    }


@_probed(classic.Svm, _decisions)
def _support_vectors(x: classic.Svm) -> Fields:
    return {"support vectors": (x.tot_nSV, "x$tot.nSV"), "intercepts": (x.rho, "x$rho")}


@_probed(classic.Mvr, _plain)
def _components(x: classic.Mvr) -> Fields:
    errors = x.MSEP()[:, 1:].to_numpy().ravel()
    return {
        "coefficients": (x.coef(), "coef(x)"),
        "errors": (errors, "MSEP(x)$val"),
        "variance explained": (x.explvar(), "explvar(x)"),
    }


@_probed(classic.Regsubsets)
def _subsets(x: classic.Regsubsets) -> Fields:
    sizes = range(1, len(x.fit.rss) + 1)
    return {
        "sums of squares": (x.summary().rss, "summary(x)$rss"),
        "coefficients": (
            {size: x.coef(size) for size in sizes},
            "lapply(seq_along(summary(x)$rss), function(i) with(list(b = coef(x, i)), "
            "b[order(match(names(b), colnames(summary(x)$which)))]))",
        ),
    }


@_probed(SubsetsSummary)
def _subset_measures(x: SubsetsSummary) -> Fields:
    return {name: (getattr(x, name), f"x${name}") for name in ("which", "adjr2", "cp", "bic")}


@_probed(CvGlm)
def _cross_validated(x: CvGlm) -> Fields:
    return {"errors": (x.delta, "x$delta")}


@_probed(classic.Rpart, _plain)
def _rpart(x: classic.Rpart) -> Fields:
    return {
        "nodes": (x.frame["n"], "x$frame$n"),
        "subtrees": (x.cptable.to_numpy().ravel("F"), "x$cptable"),
    }


@_probed(classic.Tree, _plain)
def _tree(x: classic.Tree) -> Fields:
    return {"nodes": (x.frame["n"], "x$frame$n"), "deviances": (x.frame["dev"], "x$frame$dev")}


@_probed(TreeSummary)
def _tree_summary(x: TreeSummary) -> Fields:
    found = [x.size, x.df, x.dev, *(x.misclass or ())]
    return {"size and errors": (found, "c(x$size, x$df, x$dev, x$misclass)")}


@_probed(RangerPrediction)
def _ranger_prediction(x: RangerPrediction) -> Fields:
    return {"predictions": (x.predictions, "x$predictions")}


@_probed(classic.RandomForest, _as("prob"))
def _random_forest(x: classic.RandomForest) -> Fields:
    gains = x.fit.gains, "x$importance[, ncol(x$importance)]"
    return {
        "out-of-bag predictions": (x.fit.predictions.ravel("F"), "x$votes %||% x$predicted"),
        "gains": gains,
    }


def _of_trees(x: classic.Ranger, rows: Any) -> tuple[Any, str]:
    if x.levels and x.fit.votes:
        raise ArgumentError("ranger settles tied votes by chance; use probability=True")
    return x.predict(rows).predictions, "predict(x, rows)$predictions"


@_probed(classic.Ranger, _of_trees)
def _ranger(x: classic.Ranger) -> Fields:
    return {"out-of-bag error": (x.prediction_error, "x$prediction.error")}


@_probed(classic.Gbm, _plain)
def _boosting(x: classic.Gbm) -> Fields:
    folds = {} if x.cv_error is None else {"held-out deviances": (x.cv_error, "x$cv.error")}
    return {"deviances": (x.train_error, "x$train.error")} | folds


@_probed(classic.Gam, _plain)
def _additive(x: classic.Gam) -> Fields:
    return {
        "linear predictors": (x.additive_predictors, "x$additive.predictors"),
        "degrees of freedom": (x.df_residual, "x$df.residual"),
    }


@_probed(TermEffects)
def _effects(x: TermEffects) -> Fields:
    return {"effects": (x.fit, "x$fit"), "standard errors": (x.se_fit, "x$se.fit")}


@_probed(classic.GamSummary)
def _additive_tests(x: classic.GamSummary) -> Fields:
    return {
        "deviances": (
            [x.null_deviance, x.deviance, x.aic],
            "c(x$null.deviance, x$deviance, x$aic)",
        ),
        "linear parts": (x.parametric_anova["Sum Sq"], 'x$parametric.anova[["Sum Sq"]]'),
        "curves": (x.anova[:, 2], "na.omit(x$anova[[2]])"),
    }


@_probed(classic.SmoothSpline)
def _smoothing_spline(x: classic.SmoothSpline) -> Fields:
    return {"degrees of freedom": (x.df, "x$df"), "fitted values": (x.y, "x$y")}


@_probed(classic.Loess)
def _loess(x: classic.Loess) -> Fields:
    return {"fitted values": (x.fitted, "x$fitted")}


@_probed(LoessPrediction)
def _loess_errors(x: LoessPrediction) -> Fields:
    return {"predictions": (x.fit, "x$fit"), "standard errors": (x.se_fit, "x$se.fit")}


@_probed(PrcompSummary)
def _shares(x: PrcompSummary) -> Fields:
    return {"shares of the variance": (x.importance, "x$importance")}


@_probed(classic.Prcomp, lambda x, rows: (abs(flattened(x.predict(rows))), "abs(predict(x, rows))"))
def _principal_components(x: classic.Prcomp) -> Fields:
    # A component with no variance, as the last of wide data is, may point anywhere.
    deviations = np.asarray(x.sdev)
    count = min(x.rotation.width - 1, int((deviations > _NO_VARIANCE * deviations[0]).sum()))
    sizes = abs(flattened(x.rotation[:, : count + 1])), f"abs(x$rotation[, seq_len({count})])"
    return {"standard deviations": (x.sdev, "x$sdev"), "sizes of the loadings": sizes}


@_probed(classic.Princomp, _plain)
def _by_eigenvectors(x: classic.Princomp) -> Fields:
    return {"standard deviations": (x.sdev, "x$sdev"), "loadings": (x.loadings, "x$loadings")}


@_probed(classic.Pam)
def _medoids(x: classic.Pam) -> Fields:
    return {"clusters": (x.clustering, "x$clustering"), "distances": (x.objective, "x$objective")}


@_probed(classic.Kmeans)
def _k_means(x: classic.Kmeans) -> Fields:
    return {"clusters": (x.cluster, "x$cluster"), "sums of squares": (x.withinss, "x$withinss")}


@_probed(classic.Dist)
def _distances(x: classic.Dist) -> Fields:
    return {"distances": (x.values, "x")}


@_probed(classic.Hclust)
def _hierarchy(x: classic.Hclust) -> Fields:
    cuts = list(range(1, min(x.hierarchy.rows, 6) + 1))
    return {
        "merges": (x.merge, "x$merge"),
        "heights": (x.height, "x$height"),
        "clusters": (x.cutree(cuts), f"cutree(x, 1:{cuts[-1]})"),
    }


@_probed(classic.HypothesisTest)
def _test(x: classic.HypothesisTest) -> Fields:
    found: Fields = {} if x.statistic is None else {"statistic": (x.statistic, "x$statistic")}
    found["p-value"] = x.p_value, "x$p.value"
    return found | ({} if x.conf_int is None else {"interval": (list(x.conf_int), "x$conf.int")})


@_probed(classic.Roc)
def _curve(x: classic.Roc) -> Fields:
    return {
        "area": (x.auc, "x$auc"),
        "interval": (list(x.ci_auc()), "suppressWarnings(ci.auc(x))"),
        "sensitivities": (x.sensitivities, "x$sensitivities"),
        "specificities": (x.specificities, "x$specificities"),
    }


@_probed(classic.Prediction)
def _counts(x: classic.Prediction) -> Fields:
    return {name: (getattr(x, name)[0], f"x@{name}") for name in ("cutoffs", "tp", "fp")}


@_probed(classic.Performance)
def _measures(x: classic.Performance) -> Fields:
    across = {"x values": (x.x_values[0], "x@x.values")} if x.x_values else {}
    return across | {"y values": (x.y_values[0], "x@y.values")}


@_probed(classic.C5, _as("prob"))
def _c5(x: classic.C5) -> Fields:
    return {"trees": (list(x.trials.values()), "x$trials")}


@_probed(classic.IpredBag, _as("prob"))
def _bagged(x: classic.IpredBag) -> Fields:
    return {} if x.err is None else {"out-of-bag error": (x.err, "x$err")}


@_probed(classic.Nls, _plain)
def _nonlinear(x: classic.Nls) -> Fields:
    return {"parameters": (list(x.coef().values()), "coef(x)")}


@_probed(NlsSummary)
def _nonlinear_errors(x: NlsSummary) -> Fields:
    return {"standard errors": (x.coefficients["std.error"], "x$coefficients[, 2]")}


@_probed(classic.Earth, _plain)
def _mars(x: classic.Earth) -> Fields:
    return {"measures of fit": ([x.gcv, x.rss], "c(x$gcv, x$rss)")}
