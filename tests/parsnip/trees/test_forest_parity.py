"""Forests against R's, from the same seed, over random data and arguments."""

import warnings

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tests.parsnip.trees.random_cases import Dice, random_data, some, specifications
from tidyval.testing import assert_same_as_r


def main_arguments(dice, train):
    columns = train.width - 1
    main = some(dice, mtry=(1, min(2, columns), columns), min_n=(1, 3, 8, 20))
    return {"trees": dice.pick(4, 10, 16), **main}


def predicted(fit, test, types):
    frames = [fit.predict(test, type).select(pl.all().to_physical()) for type in types]
    return [frame.to_numpy().ravel("F") for frame in frames]


PREDICTED = """unlist(lapply(types, function(type) lapply(predict(f, test, type = type),
  function(column) as.numeric(column) - is.factor(column))))"""


@pytest.mark.parametrize("case", range(130))
def test_ranger(case):
    dice = Dice(case)
    classes, missing = dice.pick(0, 0, 2, 3, 5), dice.pick(0, 0, 0, 0.1)
    train, test = random_data(dice, classes, 9, missing)
    extra = {"importance": dice.pick("impurity", "permutation")} | some(
        dice,
        replace=(False,),
        sample_fraction=(0.4, 0.8),
        max_depth=(1, 4),
        respect_unordered_factors=("ignore",) if missing else ("ignore", "order", "partition"),
        regularization_factor=(0.5, 0.95),
        regularization_usedepth=(True,),
        scale_permutation_importance=(True,),
    )
    extra |= some(dice, probability=(False,)) if classes else some(dice, min_bucket=(2, 5))
    if not missing and dice.pick(True, False, False):
        extra |= {"splitrule": "extratrees"} | some(dice, num_random_splits=(3,))
    mode = "classification" if classes else "regression"
    spec, code = specifications("ranger", mode, main_arguments(dice, train), extra)
    weights = dice.pick(None, None, None, dice.below(3, len(train)) + 0.5, np.ones(len(train)))
    marked = None if weights is None else tv.importance_weights(weights)
    types = ["class"] if "probability" in extra else ["prob"] if classes else ["numeric"]

    tv.set_seed(case)
    with warnings.catch_warnings(action="ignore"), tv.set_corrections(not missing):
        fit = spec.fit_xy(train.drop("y"), train["y"], case_weights=marked)
        ours = predicted(fit, test, types)
    importance = fit.fit.importance()["Importance"]
    assert_same_as_r(
        np.concatenate([*ours, importance, [fit.fit.prediction_error], tv.runif(1)]),
        f"""library(parsnip); set.seed({case})
        f <- suppressWarnings(fit_xy({code}, train[names(train) != "y"], train$y,
          case_weights = if (length(w)) importance_weights(w)))
        unname(c({PREDICTED}, f$fit$variable.importance, f$fit$prediction.error, runif(1)))""",
        train=train,
        test=test,
        types=types,
        w=weights,
    )


@pytest.mark.parametrize("case", range(200, 300))
def test_random_forest(case):
    dice = Dice(case)
    classes = dice.pick(0, 0, 2, 3, 5)
    train, test = random_data(dice, classes, dice.pick(8, 13))
    extra = some(dice, importance=(True,), replace=(False,), sampsize=(20,), maxnodes=(4, 9))
    mode = "classification" if classes else "regression"
    spec, code = specifications("randomForest", mode, main_arguments(dice, train), extra)
    types = ["class", "prob"] if classes else ["numeric"]

    tv.set_seed(case)
    fit = spec.fit("y ~ .", train)
    engine, ours = fit.fit, predicted(fit, test, types)
    rises = [] if engine.rises is None else [engine.rises.ravel("F"), engine.rise_errors.ravel("F")]
    assert_same_as_r(
        np.concatenate([*ours, engine.gains, *rises, [engine.prediction_error], tv.runif(1)]),
        f"""library(parsnip); set.seed({case})
        f <- suppressWarnings(fit({code}, y ~ ., train)); e <- f$fit; last <- ncol(e$importance)
        unname(c({PREDICTED}, e$importance[, last], e$importance[, -last], e$importanceSD,
          if (is.null(e$mse)) e$err.rate[e$ntree, 1] else e$mse[e$ntree], runif(1)))""",
        train=train,
        test=test,
        types=types,
    )
