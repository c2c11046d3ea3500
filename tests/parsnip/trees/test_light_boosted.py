"""To record R's answers anew, R also needs bonsai and lightgbm."""

import numpy as np
import pytest

import tidyval as tv
from tests.parsnip.routes import assert_routes_match_r, assert_search_matches_r, in_r
from tests.parsnip.trees.problems import problem
from tidyval.testing import assert_same_as_r

HOUSES = problem("Sacramento", "price")


def lightgbm(mode, **arguments):
    return tv.boost_tree(mode, "lightgbm").set_args(**{"trees": 20, **arguments})


def compare(case, weights=None, **arguments):
    spec = lightgbm(case.mode, **arguments)
    tv.set_seed(1)
    fit = spec.fit(case.formula, case.train, case_weights=weights)
    assert_same_as_r(
        [tv.runif(1), fit.predict(case.test, case.type), fit.predict(case.test), tv.vi(fit)[:3]],
        f"""library(bonsai); if (!is.null(w)) w <- importance_weights(w)
        set.seed(1); f <- fit({in_r(spec)}, {case.formula}, train, case_weights = w)
        gains <- lightgbm::lgb.importance(f$fit)[1:3, ]
        list(runif(1), predict(f, test, type = "{case.type}"), predict(f, test),
             tibble::tibble(Variable = gains$Feature, Importance = gains$Gain))""",
        w=weights,
        **case.frames,
    )


@pytest.mark.parametrize(
    ("name", "outcome"),
    [("penguins", "species"), ("attrition", "Attrition"), ("Sacramento", "price")],
)
def test_defaults_with_factors_taken_whole(name, outcome):
    compare(problem(name, outcome, complete=True))


@pytest.mark.parametrize(
    "arguments",
    [
        {"mtry": 3, "sample_size": 0.7, "min_n": 5, "tree_depth": 3, "learn_rate": 0.3},
        {"mtry": 0.5, "counts": False, "num_leaves": 4, "lambda_l2": 2.5, "loss_reduction": 1},
        {"trees": 200, "learn_rate": 0.5, "stop_iter": 3, "validation": 0.3},
        {"objective": "poisson", "seed": 4, "extra_trees": True},
    ],
    ids=str,
)
def test_arguments(arguments):
    compare(HOUSES, **arguments)


def test_case_weights():
    compare(HOUSES, np.random.default_rng(1).uniform(0.5, 2, HOUSES.train.height))


@pytest.mark.filterwarnings("ignore:.*missing")
def test_every_route_with_missing_values():
    data = problem("credit_data", "Status", missing=0.02).train.rename({"Status": "y"})
    assert_routes_match_r(lightgbm("classification"), data, libraries="bonsai")


def test_a_search_with_submodels():
    spec = lightgbm("regression", trees=tv.tune(), num_leaves=tv.tune(), sample_size=0.8)
    data = HOUSES.train.select("baths", "sqft", "beds", "latitude", y="price")
    grid = tv.expand_grid(trees=[3, 15], num_leaves=[3, 8])
    assert_search_matches_r(spec, grid, data, libraries="bonsai")


def test_submodels_stop_early_unless_corrections_are_off():
    spec = lightgbm("regression", trees=200, learn_rate=0.5, stop_iter=5, validation=0.3)
    tv.set_seed(1)
    fit = spec.fit(HOUSES.formula, HOUSES.train)
    past = fit.extract_fit_engine().rounds() + 3
    assert fit.predict(HOUSES.test, trees=past).equals(fit.predict(HOUSES.test))
    with tv.set_corrections(False), pytest.warns(tv.TidyvalWarning):
        theirs = fit.predict(HOUSES.test, trees=past)
    assert_same_as_r(
        theirs,
        f"""library(bonsai); set.seed(1); f <- fit({in_r(spec)}, price ~ ., train)
        test$price <- NULL
        dplyr::bind_rows(multi_predict(f, test, trees = {past})$.pred)[".pred"]""",
        **HOUSES.frames,
    )


def test_many_indicators_come_sparse_and_give_the_same_model():
    data = tv.data("Sacramento").select("price", "sqft", "zip", "city")
    recipe = tv.recipe("price ~ .", data).step_dummy("zip", "city")
    spec, baked = lightgbm("regression", min_n=3, num_threads=1), recipe.prep().juice()
    dense = spec.fit_xy(baked.drop("price").to_numpy(), baked["price"])
    made = tv.workflow(recipe, spec).fit(data).predict(data)
    assert made.to_numpy() == pytest.approx(
        dense.predict(baked.drop("price").to_numpy()).to_numpy()
    )


def test_r_code_attaches_bonsai():
    assert "library(bonsai)" in str(tv.to_r(lightgbm("regression", num_leaves=4)))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"mtry": 0.5}, "counts=False"),
        ({"num_leaves": 1}, "lightgbm could not fit the model"),
        ({"num_leaves": "many"}, "`num_leaves` must be a number"),
        ({"objective": "binary"}, "`objective` must be one of"),
        ({"validation": 1}, "does not divide"),
        ({"num_iterations": 5}, r"boost_tree\(trees="),
    ],
)
def test_mistakes_are_explained(arguments, message):
    with pytest.raises(tv.TidyvalError, match=message):
        lightgbm("regression", **arguments).fit(HOUSES.formula, HOUSES.train)
