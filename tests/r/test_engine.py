import pickle

import polars as pl
import pytest

import tidyval as tv
from tidyval import r
from tidyval.testing import assert_r_parity, assert_same_as_r

pytestmark = pytest.mark.requires_r
CARS, IRIS = tv.data("mtcars"), tv.data("iris")


def test_a_formula_with_smooth_terms_reaches_r():
    gam = tv.gen_additive_mod("regression").set_engine("mgcv", backend="r", method="REML")
    fitted = pickle.loads(pickle.dumps(gam.fit("log(mpg) ~ s(wt) + hp", CARS)))
    model = 'library(mgcv); gam(log(mpg) ~ s(wt) + hp, data = cars, method = "REML")'
    assert_same_as_r(fitted.predict(CARS)[".pred"], f"{model} |> fitted() |> unname()", cars=CARS)
    assert fitted.tidy()["term"].to_list() == ["s(wt)"]
    assert "degrees of freedom" in repr(fitted)


def test_a_forest_draws_from_our_stream_and_moves_it():
    forest = tv.rand_forest("classification", trees=20).set_engine(
        "ranger", backend="r", num_threads=1
    )
    tv.runif(1000)
    fitted = forest.fit("Species ~ .", IRIS)
    report = assert_r_parity(fitted.predict(IRIS, type="prob"))
    assert set(report.table["verdict"]) == {"equal"}
    assert "random stream after fit()" in report.table["quantity"]


@pytest.mark.parametrize(
    ("model", "engine", "grid"),
    [
        (tv.mars("regression", num_terms=tv.tune()), "earth", {"num_terms": [3]}),
        (tv.rand_forest("regression", mtry=tv.tune(), trees=9), "ranger", {"mtry": [1, 2]}),
    ],
)
def test_tuning(model, engine, grid):
    cars = CARS.with_columns(pl.col("cyl").cast(pl.Int8).cast(pl.String))
    workflow = tv.workflow("mpg ~ wt + hp + cyl", model.set_engine(engine, backend="r"))
    assert_r_parity(workflow.tune_grid(tv.vfold_cv(cars, v=2), grid=pl.DataFrame(grid)))


def test_classes_with_a_recipe_and_weights():
    flowers = IRIS.with_columns(w=tv.frequency_weights([1, 2, 3] * 50))
    tree = tv.decision_tree("classification").set_engine("C5.0", backend="r")
    workflow = tv.workflow(tv.recipe("Species ~ .", flowers), tree).add_case_weights("w")
    assert_r_parity(workflow.fit(flowers))


def test_an_engine_that_r_lacks():
    with pytest.raises(r.RError, match="absent"):
        tv.linear_reg().set_engine("absent", backend="r").fit("mpg ~ wt", CARS)
