"""With corrections off, each switchable one gives the number of R's plain script."""

import threading

import joblib
import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval.core.corrections import switched_off
from tidyval.testing import assert_same_as_r

CARS = tv.data("mtcars").select("mpg", "wt", "hp")
RIDGE = tv.linear_reg(penalty=0.001, mixture=0, engine="glmnet")


def known_to_be_wrong():
    return pytest.warns(tv.TidyvalWarning, match="known to be wrong")


def in_r(code):
    return f"library(tidymodels); set.seed(1); {code}"


@pytest.fixture
def off():
    tv.set_seed(1)
    with tv.set_corrections(False), known_to_be_wrong():
        yield


def test_a_plain_call_lasts_and_a_block_does_not():
    seen = []
    with tv.set_corrections(False):
        other = threading.Thread(target=lambda: seen.append(switched_off()))
        other.start()
        other.join()
        assert switched_off()
    assert seen == [frozenset()] and not switched_off()
    try:
        tv.set_corrections(False)
        with tv.set_corrections(True):
            assert not switched_off()
        assert switched_off()
    finally:
        tv.set_corrections(True)


def test_a_plain_call_in_a_block_holds_for_the_rest_of_it():
    with tv.set_corrections(True):
        tv.set_corrections(False)
        assert switched_off()
        with tv.set_corrections(True):
            assert not switched_off()
        assert switched_off()
    assert not switched_off()


def test_only_a_flag_is_taken():
    with pytest.raises(tv.ArgumentError, match="`on`"):
        tv.set_corrections("off")


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_the_setting_reaches_workers(off, backend):
    folds = tv.vfold_cv(CARS, v=2)
    with joblib.parallel_config(backend, n_jobs=2):
        found = RIDGE.fit_resamples("mpg ~ .", folds).collect_metrics()["mean"]
    code = """spec <- linear_reg(penalty = 0.001, mixture = 0, engine = "glmnet")
        collect_metrics(fit_resamples(spec, mpg ~ ., vfold_cv(d, v = 2)))$mean"""
    assert_same_as_r(found, in_r(code), d=CARS)


@pytest.mark.parametrize(
    "column", [["a"] * 57 + ["b"] * 3, [0.0] * 70 + list(range(1, 11))], ids=["rare", "tied"]
)
def test_strata(off, column):
    data = pl.DataFrame({"y": column})
    rows = np.concatenate([split.out_id for split in tv.vfold_cv(data, 3, strata="y").splits])
    code = "unlist(lapply(vfold_cv(d, 3, strata = y)$splits, complement)) - 1L"
    assert_same_as_r(rows, in_r(code), d=data)


def test_the_second_softmax(off):
    flowers = tv.data("iris").gather_every(5)
    fitted = tv.mlp("classification", hidden_units=2, epochs=10).fit("Species ~ .", flowers)
    code = """spec <- mlp("classification", hidden_units = 2, epochs = 10)
        predict(fit(spec, Species ~ ., d), d, type = "prob")"""
    assert_same_as_r(fitted.predict(flowers, type="prob"), in_r(code), d=flowers)


def test_the_coupling_of_four_classes(off):
    cars = CARS.with_columns(mpg=tv.factor(CARS["mpg"].rank("ordinal") // 9))
    fitted = tv.svm_linear("classification", "kernlab").fit("mpg ~ .", cars)
    code = """spec <- svm_linear("classification", "kernlab")
        predict(fit(spec, mpg ~ ., d), d, type = "prob")"""
    assert_same_as_r(fitted.predict(cars, type="prob"), in_r(code), d=cars)


def test_boosted_submodels(off):
    fitted = tv.boost_tree("regression", trees=6).fit("mpg ~ .", CARS)
    found = fitted.multi_predict(CARS.head(1), trees=[2, 6])[".pred"].explode().struct[".pred"]
    code = """fitted <- fit(boost_tree("regression", trees = 6), mpg ~ ., d)
        multi_predict(fitted, d[1, -1], trees = c(2, 6))$.pred[[1]]$.pred"""
    assert_same_as_r(found, in_r(code), tolerance="xgboost", d=CARS)


def test_sparse_zeros(off):
    rng = np.random.default_rng(1)
    groups = tv.factor([f"g{at % 40}" for at in range(120)])
    data = pl.DataFrame({"g": groups, "x": rng.integers(-2, 3, 120) * 1.0})
    data = data.with_columns(y=(pl.col("x") == 0) * 5 + pl.Series(rng.normal(size=120)))
    data = pl.concat([data] * 25)
    recipe = tv.recipe("y ~ .", data).step_dummy("g").step_zv(tv.all_predictors())
    fitted = tv.workflow(recipe, tv.boost_tree("regression", trees=3, tree_depth=1)).fit(data)
    code = """rec <- recipe(y ~ ., d) |> step_dummy(g) |> step_zv(all_predictors())
        flow <- workflow(rec, boost_tree("regression", trees = 3, tree_depth = 1))
        predict(fit(flow, d), d[1:20, ])"""
    assert_same_as_r(fitted.predict(data.head(20)), in_r(code), tolerance="xgboost", d=data)


@pytest.mark.parametrize("epochs", [1, 2, 30])
def test_a_network_starts_from_rs_weights(epochs):
    tv.set_seed(1)
    spec = tv.mlp("regression", hidden_units=2, epochs=epochs).set_engine("nnet", trace=False)
    code = f"""spec <- mlp("regression", hidden_units = 2, epochs = {epochs})
        predict(fit(set_engine(spec, "nnet", trace = FALSE), mpg ~ wt, d), d)"""
    assert_same_as_r(spec.fit("mpg ~ wt", CARS).predict(CARS), in_r(code), d=CARS)


def test_a_tree_with_small_weights(off):
    weights = np.repeat([0.001, 0.01, 0.1], 50)
    tree = tv.classic.rpart("Species ~ .", tv.data("iris"), weights=weights)
    code = "unname(predict(rpart::rpart(Species ~ ., iris, weights = w), iris)[, 2])"
    assert_same_as_r(tree.predict(tv.data("iris"))["versicolor"], code, w=weights)
