import numpy as np
import polars as pl
import pytest

import tidyval as tv

CARS = tv.data("mtcars")
LINE = tv.workflow("mpg ~ wt", tv.linear_reg())
pytestmark = pytest.mark.filterwarnings("ignore:Use at least")


def two_uncertainties():
    final = LINE.last_fit(tv.initial_split(CARS))
    return pl.concat([final.int_pctl(times=20), final.int_refit(times=20)])


def comparisons(method):
    folds = tv.vfold_cv(CARS, 2, repeats=5)
    results = {x: tv.linear_reg().fit_resamples(f"mpg ~ {x}", folds) for x in ("wt", "hp", "qsec")}
    return tv.compare_models(results, metric="rmse", method=method)


def penalties():
    flow = tv.workflow(
        "mpg ~ .", tv.linear_reg(penalty=tv.tune(), mixture=tv.tune(), engine="glmnet")
    )
    grid = tv.crossing(penalty=[0.001, 0.01, 0.1, 1], mixture=[0.5, 1])
    return flow.validation_curve(tv.vfold_cv(CARS, 3), grid=grid)


def decomposition():
    flow = tv.workflow("y ~ x", tv.nearest_neighbor("regression", neighbors=tv.tune()))
    points, grid = pl.DataFrame({"x": np.linspace(0, 6, 30)}), tv.crossing(neighbors=[1, 5, 20])
    return flow.bias_variance(pl.col("x").sin(), points, 0.3, times=10, grid=grid)


def pruning(**options):
    tree = tv.decision_tree("classification", cost_complexity=0).set_engine("rpart", **options)
    return tv.pruning_path(tree.fit("Class ~ .", tv.data("two_class_dat")))


# Each frame, with the number of panels and of points in its picture.
FRAMES = {
    "bootstrap": (lambda: LINE.bootstrap_error(tv.bootstraps(CARS, 10)), 1, 7),
    "intervals": (two_uncertainties, 2, 4),
    "corrected": (lambda: comparisons("corrected"), 1, 3),
    "5x2cv": (lambda: comparisons("5x2cv"), 1, 3),
    "validation": (penalties, 4, 32),
    "learning": (lambda: LINE.learning_curve(tv.vfold_cv(CARS, 4), [0.3, 0.6, 1]), 2, 12),
    "decomposition": (decomposition, 1, 12),
    "bounds": (lambda: tv.generalization_bound([100, 1000, 10**5], vc_dim=3), 1, 3),
}


@pytest.mark.parametrize("name", FRAMES)
def test_each_result_is_drawn(name):
    make, panels, points = FRAMES[name]
    plot = tv.autoplot(make())
    assert (len(plot.draw().axes), len(plot.data)) == (panels, points)


def test_the_pruning_path_has_the_cross_validated_error_unless_that_was_turned_off():
    path = pruning()
    plot = tv.autoplot(path)
    assert plot.data.filter(set="cross-validated")["error"].to_list() == path["xerror"].to_list()
    assert len(plot.draw().axes[0].lines) == 2
    assert len(tv.autoplot(pruning(xval=0)).draw().axes[0].lines) == 1
