import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import roc_auc_score

import tidyval as tv
from tidyval.testing import assert_same_as_r

CARS = tv.data("mtcars")
FLOWERS = tv.data("iris").filter(pl.col("Species") != "setosa")
FLOWERS = FLOWERS.with_columns(pl.col("Species").cast(pl.String))
SEPALS = tv.workflow("Species ~ Sepal.Length + Sepal.Width", tv.logistic_reg())
LINE = tv.workflow("mpg ~ wt + hp", tv.linear_reg())


def by_method(frame):
    return dict(frame.select("method", ".estimate").rows())


def test_the_textbook_figures_on_iris():
    tv.set_seed(123)
    found = by_method(tv.bootstrap_error(SEPALS, tv.bootstraps(FLOWERS, 200)))
    assert found["apparent"] == 0.25
    assert round(found["out_of_bag"], 7) == 0.3102943
    assert round(found[".632_out_of_bag"], 3) == 0.288
    assert found["no_information"] == pytest.approx(0.5)


def test_the_textbook_blends():
    assert tv.estimate_632(0.05, 0.20) == pytest.approx(0.1448)
    assert round(tv.estimate_632(0.05, 0.20, 0.50), 3) == 0.158


def test_the_overfitting_rate_stays_between_zero_and_one():
    assert tv.estimate_632(0.3, 0.2, 0.5) == tv.estimate_632(0.3, 0.2)
    assert tv.estimate_632(0.5, 0.6, 0.5) == tv.estimate_632(0.5, 0.6)
    assert tv.estimate_632(0, 0.6, 0.5) == pytest.approx(0.632 * 0.6 + 0.368 * 0.5)


def test_632_plus_is_that_of_ipred():
    boots = tv.bootstraps(FLOWERS, 30)
    found = by_method(tv.bootstrap_error(SEPALS, boots))
    assert_same_as_r(
        [found["leave_one_out"], found[".632+"]],
        """
        flowers$Species <- factor(flowers$Species)
        fit <- function(formula, data) glm(formula, binomial, data)
        classes <- function(object, newdata) {
          factor(predict(object, newdata) > 0, c(FALSE, TRUE), levels(flowers$Species))
        }
        lapply(c("boot", "632plus"), function(estimator) {
          ipred::errorest(
            Species ~ Sepal.Length + Sepal.Width, as.data.frame(flowers), model = fit,
            predict = classes, estimator = estimator,
            est.para = ipred::control.errorest(nboot = 30, list.tindx = as.list(rows))
          )$error
        })
        """,
        flowers=FLOWERS,
        rows=pl.DataFrame([split.in_id + 1 for split in boots]),
    )


def test_squared_error_by_its_definitions():
    boots = tv.bootstraps(CARS, 20, apparent=True)
    x, y = CARS.select("wt", "hp").to_numpy(), CARS["mpg"].to_numpy()
    losses = np.full((20, 32), np.nan)
    for own, split in zip(losses, boots.splits[:20], strict=True):
        fit = LinearRegression().fit(x[split.in_id], y[split.in_id])
        own[split.out_id] = (fit.predict(x) - y)[split.out_id] ** 2
    fitted = LinearRegression().fit(x, y).predict(x)
    expected = [
        np.mean((fitted - y) ** 2),
        np.nanmean(losses, axis=1).mean(),
        np.nanmean(losses, axis=0).mean(),
        np.mean((fitted[:, None] - y) ** 2),
    ]
    assert LINE.bootstrap_error(boots)[".estimate"][:4].to_list() == pytest.approx(expected)


def test_no_information_on_many_rows_is_close_to_that_of_all_pairs():
    x = np.sort(tv.rnorm(3000))
    data = pl.DataFrame({"x": x, "y": 2 * x})
    found = tv.bootstrap_error(tv.workflow("y ~ x", tv.linear_reg()), tv.bootstraps(data, 2))
    assert by_method(found)["no_information"] == pytest.approx(8 * x.var(), rel=0.005)


def test_metrics_to_maximise_mirror_errors():
    boots = tv.bootstraps(FLOWERS, 15)
    found = tv.bootstrap_error(SEPALS, boots, tv.metric_set(tv.roc_auc, tv.accuracy))
    errors = tv.bootstrap_error(SEPALS, boots)[".estimate"].to_numpy()
    assert found[".estimate"][:7].to_numpy() == pytest.approx(1 - errors)
    chances = SEPALS.fit(FLOWERS).predict(FLOWERS, type="prob")[".pred_virginica"]
    areas = by_method(found[7:])
    assert areas["apparent"] == pytest.approx(roc_auc_score(FLOWERS["Species"], chances))
    assert areas["no_information"] == pytest.approx(0.5)


def test_632_plus_sees_through_a_model_that_memorises():
    noise = pl.DataFrame({"x": tv.runif(200), "y": ["a", "b"] * 100})
    nearest = tv.workflow("y ~ x", tv.nearest_neighbor("classification", neighbors=1))
    found = by_method(tv.bootstrap_error(nearest, tv.bootstraps(noise, 20)))
    assert found["apparent"] == 0
    assert found[".632"] < 0.38
    assert found[".632+"] > 0.42


def test_refusals():
    with pytest.raises(tv.ArgumentError, match="must come from bootstraps"):
        tv.bootstrap_error(LINE, tv.vfold_cv(CARS))
    with pytest.raises(tv.ArgumentError, match="does not measure error"):
        tv.bootstrap_error(LINE, tv.bootstraps(CARS), tv.msd)
    with pytest.raises(tv.ArgumentError, match="must be a metric"):
        tv.bootstrap_error(LINE, tv.bootstraps(CARS), "rmse")
