import polars as pl
import pytest

import tidyval as tv
from tidyval.testing import assert_same_as_r

POINTS = pl.DataFrame({"x": [1, 2, 3], "y": [2, 3, 7]})


def descend(**arguments):
    return tv.linear_reg().set_engine("gradient_descent", **arguments).fit("y ~ x - 1", POINTS)


@pytest.fixture
def scaled(cars):
    predictors = pl.col("wt", "hp")
    return cars.select("mpg", (predictors - predictors.mean()) / predictors.std())


def test_the_steps_are_those_of_a_calculation_by_hand():
    fit = descend(learn_rate=0.1)
    assert fit.fit.trace["x"][:4].round(3).to_list() == [0, 0.967, 1.482, 1.757]
    assert fit.tidy()["estimate"][0] == pytest.approx(29 / 14)
    assert fit.glance()["status"][0] == "converged"


@pytest.mark.parametrize("epochs", [1, 5, 100_000])
def test_too_large_a_rate_is_reported_and_never_predicts(epochs):
    with pytest.warns(tv.TidyvalWarning, match=r"diverges.*below 0\.4286"):
        fit = descend(learn_rate=0.45, epochs=epochs)
    assert fit.fit.trace["x"][1] == pytest.approx(4.35)
    with pytest.raises(tv.FitError, match="diverged"):
        fit.predict(POINTS)


def test_too_few_epochs_are_reported():
    with pytest.warns(tv.TidyvalWarning, match="not converged after 3"):
        descend(epochs=3)


def test_unscaled_predictors_make_sgd_diverge(cars):
    with pytest.warns(tv.TidyvalWarning, match="step_normalize"):
        tv.linear_reg(engine="sgd").fit("mpg ~ hp", cars)


def test_descent_reaches_least_squares_despite_an_aliased_column(scaled):
    data = scaled.with_columns(twin="wt", w=pl.int_range(1, 33))
    fit = tv.linear_reg(engine="gradient_descent").fit("mpg ~ twin + wt + hp", data, "w")
    assert_same_as_r(
        fit.predict(data[:4])[".pred"],
        "unname(fitted(lm(mpg ~ wt + hp, d, weights = w))[1:4])",
        d=data,
    )
    assert fit.tidy()["estimate"][1] == pytest.approx(fit.tidy()["estimate"][2])


def test_sgd_is_the_same_loop_in_r_from_the_same_seed(scaled):
    fit = tv.linear_reg().set_engine("sgd", learn_rate=0.5, batch_size=5).fit("mpg ~ .", scaled)
    assert_same_as_r(
        {"b": fit.tidy()["estimate"], "loss": fit.fit.trace[".loss"][-1], "next": tv.runif(1)},
        """set.seed(2027); x <- cbind(1, d$wt, d$hp); b <- c(0, 0, 0); t <- 0
        for (epoch in 1:50) for (rows in split(sample(32), (0:31) %/% 5)) {
          t <- t + 1
          b <- b + 0.5 / sqrt(t) * colMeans(x[rows, ] * drop(d$mpg[rows] - x[rows, ] %*% b))
        }
        list(b = b, loss = mean((d$mpg - x %*% b)^2) / 2, `next` = runif(1))""",
        d=scaled,
    )
