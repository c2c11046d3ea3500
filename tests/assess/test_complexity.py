import numpy as np
import polars as pl
import pytest
from sklearn import model_selection
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import tidyval as tv

CARS = tv.data("mtcars")
X, Y = CARS[["wt"]].to_numpy(), CARS["mpg"].to_numpy()
MAE, SCORING = tv.metric_set(tv.mae), "neg_mean_absolute_error"
LINE = tv.workflow("mpg ~ wt", tv.linear_reg())
GRID = pl.DataFrame({"x": np.linspace(0, 1, 15)})
WAVE = (2 * np.pi * pl.col("x")).sin()


def polynomial(outcome, x, data):
    curved = tv.recipe(f"{outcome} ~ {x}", data).step_poly(x, degree=tv.tune())
    return tv.workflow(curved, tv.linear_reg())


def sides(curve):
    return np.array([curve.filter(set=name)["mean"] for name in ("training", "assessment")])


def test_the_validation_curve_is_that_of_scikit_learn():
    folds, flow = tv.vfold_cv(CARS, 4), polynomial("mpg", "wt", CARS)
    curve = flow.validation_curve(folds, grid=tv.crossing(degree=[1, 2, 3]), metrics=MAE)
    expected = model_selection.validation_curve(
        make_pipeline(PolynomialFeatures(), LinearRegression()),
        X,
        Y,
        param_name="polynomialfeatures__degree",
        param_range=[1, 2, 3],
        cv=folds,
        scoring=SCORING,
    )
    assert sides(curve) == pytest.approx(-np.mean(expected, axis=2))


def test_the_assessment_side_is_what_tuning_finds():
    flow = tv.workflow("Species ~ .", tv.decision_tree("classification", tree_depth=tv.tune()))
    folds, grid = tv.vfold_cv(tv.data("iris"), 3), tv.crossing(tree_depth=[1, 2, 4])
    curve = tv.validation_curve(flow, folds, grid=grid).filter(set="assessment").drop("set")
    assert curve.sort(".config", ".metric").equals(
        flow.tune_grid(folds, grid=grid).collect_metrics()
    )


def test_the_learning_curve_is_that_of_scikit_learn():
    windows = tv.rolling_origin(CARS, 20, 4, skip=3, cumulative=False)
    latest_first = [(split.in_id[::-1], split.out_id) for split in windows]
    curve = tv.learning_curve(LINE, windows, [1, 5, 0.5], metrics=MAE)
    sizes, *expected = model_selection.learning_curve(
        LinearRegression(), X, Y, train_sizes=[5, 10, 20], cv=latest_first, scoring=SCORING
    )
    assert curve.filter(set="training")["size"].to_list() == sizes.tolist()
    assert sides(curve) == pytest.approx(-np.mean(expected, axis=2))


def test_small_training_sets_are_drawn_from_all_of_sorted_data():
    flow = tv.workflow("Species ~ .", tv.nearest_neighbor("classification", neighbors=1))
    folds = tv.vfold_cv(tv.data("iris"), 3)
    curve = tv.learning_curve(flow, folds, [0.3], metrics=tv.metric_set(tv.accuracy))
    assert sides(curve)[0] == 1
    assert 0.8 < sides(curve)[1] < 1


def test_curves_refuse():
    with pytest.raises(tv.ArgumentError, match="up to 24, not 30"):
        tv.learning_curve(LINE, tv.vfold_cv(CARS, 4), [30])
    with pytest.raises(tv.ArgumentError, match="hold out several rows"):
        tv.learning_curve(LINE, tv.loo_cv(CARS))
    with pytest.raises(tv.ArgumentError, match="tune"):
        tv.validation_curve(LINE, tv.vfold_cv(CARS, 4))


def test_bias_and_variance_are_those_of_least_squares_theory():
    flow = polynomial("y", "x", GRID.with_columns(y=0.0))
    parts = flow.bias_variance(WAVE, GRID, 0.3, times=150, grid=tv.crossing(degree=[1, 3, 8]))
    x = GRID["x"].to_numpy()
    truth = np.sin(2 * np.pi * x)
    for degree, squared, variance, noise, error in parts[:, :5].rows():
        best = np.polynomial.Polynomial.fit(x, truth, degree)(x)
        assert squared == pytest.approx(np.mean((best - truth) ** 2), abs=0.002)
        assert variance == pytest.approx(0.09 * (degree + 1) / 15, rel=0.2)
        assert (noise, error) == pytest.approx((0.09, squared + variance + 0.09))


def test_each_point_matches_a_simulation_by_hand():
    def draw():
        return pl.DataFrame({"x": tv.runif(10)})

    flow, at = tv.workflow("y ~ x", tv.linear_reg()), np.array([0.25, 0.5])
    tv.set_seed(1)
    options = {"new_data": pl.DataFrame({"x": at}), "times": 8, "summarize": False}
    parts = tv.bias_variance(flow, lambda frame: frame["x"] ** 2, draw, 0.1, **options)
    tv.set_seed(1)
    fits = []
    for _ in range(8):
        x = tv.runif(10)
        fits.append(np.polyval(np.polyfit(x, x**2 + tv.rnorm(10, 0, 0.1), 1), at))
    assert parts["bias"].to_numpy() == pytest.approx(np.mean(fits, axis=0) - at**2)
    assert parts["variance"].to_numpy() == pytest.approx(np.var(fits, axis=0))


def test_bias_variance_refuses():
    with pytest.raises(tv.ArgumentError, match="on its own scale"):
        tv.bias_variance(tv.workflow("exp(y) ~ x", tv.linear_reg()), WAVE, GRID, 1, times=2)
    with pytest.raises(tv.DataError, match="`f` fails"):
        tv.bias_variance(LINE, pl.col("z"), GRID, 1)
    with pytest.raises(tv.DataError, match="finite"):
        tv.bias_variance(LINE, pl.col("x").log(), GRID, 1)
