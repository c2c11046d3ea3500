import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tests.parsnip.trees.problems import problem
from tidyval.core import errors
from tidyval.core.errors import (
    ArgumentError,
    DataError,
    FitError,
    MissingPackageError,
    TidyvalWarning,
)
from tidyval.testing import assert_same_as_r

PROBLEMS = [
    ("penguins", "species"),
    ("credit_data", "Status"),
    ("attrition", "Attrition"),
    ("Sacramento", "price"),
]


def compare(case, arguments, main="", engine="", recipe=False):
    spec = tv.boost_tree(case.mode).set_args(**{"trees": 15, **arguments})
    in_r = f"set_engine(boost_tree('{case.mode}'{main}), 'xgboost'{engine})"
    if recipe:
        steps = tv.recipe(case.formula, case.train).step_dummy(tv.all_nominal_predictors())
        tv.set_seed(1)
        fit = tv.workflow(steps, spec).fit(case.train)
        code = f"""library(recipes)
        rec <- step_dummy(recipe({case.formula}, train), all_nominal_predictors(), sparse = "no")
        set.seed(1); f <- fit(workflows::workflow(rec, {in_r}), train)"""
    else:
        tv.set_seed(1)
        fit = spec.fit(case.formula, case.train)
        code = f"set.seed(1); f <- fit({in_r}, {case.formula}, train)"
    assert_same_as_r(
        [fit.predict(case.test, case.type), fit.predict(case.test), tv.runif(1)],
        f"""library(parsnip); {code}
        list(predict(f, test, type = "{case.type}"), predict(f, test), runif(1))""",
        tolerance="xgboost",
        **case.frames,
    )
    return fit


@pytest.mark.parametrize("recipe", [False, True])
@pytest.mark.parametrize(("name", "outcome"), PROBLEMS)
def test_defaults(name, outcome, recipe):
    compare(problem(name, outcome, complete=True), {}, recipe=recipe)


@pytest.mark.parametrize(
    ("arguments", "main", "engine"),
    [
        (
            {"mtry": 5, "min_n": 3, "tree_depth": 3, "learn_rate": 0.1, "sample_size": 0.7},
            ", mtry = 5, min_n = 3, tree_depth = 3, learn_rate = 0.1, sample_size = 0.7",
            "",
        ),
        (
            {"mtry": 0.5, "loss_reduction": 1, "counts": False, "colsample_bytree": 0.8, "seed": 4},
            ", mtry = 0.5, loss_reduction = 1",
            ", counts = FALSE, colsample_bytree = 0.8, seed = 4",
        ),
        (
            {"event_level": "second", "scale_pos_weight": 2, "lambda_": 5, "alpha": 1},
            "",
            ", event_level = 'second', scale_pos_weight = 2, lambda = 5, alpha = 1",
        ),
    ],
)
def test_arguments(arguments, main, engine):
    compare(problem("credit_data", "Status", complete=True), arguments, main, engine)


@pytest.mark.parametrize("metric", ["logloss", "auc"])
def test_early_stopping(metric):
    case = problem("credit_data", "Status", complete=True)
    arguments = {"trees": 200, "stop_iter": 4, "validation": 0.25, "eval_metric": metric}
    engine = f", validation = 0.25, eval_metric = '{metric}'"
    fit = compare(case, arguments, ", trees = 200, stop_iter = 4", engine)
    assert fit.fit.rounds() + 4 == len(fit.fit.history) < 200
    assert "best round" in repr(fit)


def test_a_formula_leaves_out_incomplete_rows():
    with pytest.warns(TidyvalWarning, match="rows are left out of the fit"):
        compare(problem("credit_data", "Status"), {})


def test_missing_values_weights_and_importance():
    case = problem("concrete", "compressive_strength", 0.1)
    weights = tv.runif(len(case.train))
    spec, marked = tv.boost_tree("regression"), tv.importance_weights(weights)
    fit = spec.fit_xy(case.train[:, :-1], case.train[:, -1], case_weights=marked)
    assert_same_as_r(
        [fit.predict(case.test), fit.fit.importance()],
        """library(parsnip)
        f <- fit_xy(boost_tree("regression"), train[-9], train[[9]],
                    case_weights = importance_weights(w))
        gains <- xgboost::xgb.importance(f$fit)
        list(predict(f, test[-9]),
             data.frame(Variable = gains$Feature, Importance = gains$Gain))""",
        tolerance="xgboost",
        w=weights,
        **case.frames,
    )


@pytest.mark.parametrize("stopping", [{}, {"stop_iter": 3, "validation": 0.3}])
def test_a_submodel_is_the_model_fitted_alone(stopping):
    case = problem("credit_data", "Status", complete=True)

    def fitted(trees):
        tv.set_seed(1)
        spec = tv.boost_tree(case.mode, trees=trees, sample_size=0.8).set_args(
            trees=trees, **stopping
        )
        return spec.fit(case.formula, case.train)

    large = fitted(40)
    for trees in (1, 4, 9, 39):
        alone = fitted(trees).predict(case.test, "prob")
        assert large.predict(case.test, "prob", trees=trees).equals(alone)
    with pytest.raises(ArgumentError, match="at most 40"):
        large.predict(case.test, trees=41)


def test_the_submodels_of_r_have_one_tree_too_many():
    cars = tv.data("mtcars")
    fit = tv.boost_tree("regression", trees=6).fit("mpg ~ .", cars)
    assert_same_as_r(
        fit.multi_predict(cars[:1], trees=[2, 3]).explode(".pred").unnest(".pred")[".pred"],
        """library(parsnip); f <- fit(boost_tree("regression", trees = 6), mpg ~ ., mtcars)
        multi_predict(f, mtcars[1, -1], trees = 1:2)$.pred[[1]]$.pred""",
        tolerance="xgboost",
    )


@pytest.mark.parametrize(
    "arguments",
    [
        {"mtry": 0.5},
        {"sample_size": 20},
        {"stop_iter": 1},
        {"validation": 0.001},
        {"event_level": "second"},
        {"objective": "binary:logistic"},
    ],
)
def test_bad_arguments_are_named(arguments):
    with pytest.raises(ArgumentError, match=next(iter(arguments))):
        tv.boost_tree("regression").set_args(**arguments).fit("mpg ~ .", tv.data("mtcars"))


def test_refusals(monkeypatch):
    spec, cars = tv.boost_tree("regression"), tv.data("mtcars")
    with pytest.raises(DataError, match="'wt' would be infinite"):
        spec.fit("mpg ~ .", cars.with_columns(pl.col("wt") * np.float64(1e300)))
    with pytest.raises(FitError, match="could not fit"):
        spec.set_args(tree_method="fast").fit("mpg ~ .", cars)
    monkeypatch.setattr(errors, "find_spec", lambda name: None)
    with pytest.raises(MissingPackageError, match=r"tidyval\[xgboost\]"):
        spec.fit("mpg ~ .", cars)
