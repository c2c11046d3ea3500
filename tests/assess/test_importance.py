import polars as pl
import pytest

import tidyval as tv
from tidyval.testing import assert_same_as_r


def test_glmnet_ranks_by_its_coefficients_at_the_models_own_penalty():
    fit = tv.linear_reg(penalty=1, engine="glmnet").fit("mpg ~ .", tv.data("mtcars"))
    assert tv.vi(fit, sort=False)["Importance"].equals(fit.tidy()["estimate"][1:].abs())
    other = tv.vi(fit.extract_fit_engine(), lambda_=0.1, sort=False)
    assert other["Importance"].equals(fit.tidy(penalty=0.1)["estimate"][1:].abs())


def test_permutation_scores_on_the_scale_of_the_model():
    cars = tv.data("mtcars")["mpg", "wt", "hp"]
    model = tv.lm("log(mpg) ~ wt + hp", cars)
    assert_same_as_r(
        tv.vi(model, "permute", train=cars, target="mpg", nsim=3, sort=False),
        """set.seed(2027); m <- lm(log(mpg) ~ wt + hp, d)
        error <- function(x) sqrt(mean((log(d$mpg) - predict(m, x))^2))
        harm <- replicate(3, sapply(c("wt", "hp"), function(name) {
          d[[name]] <- d[[name]][sample(32)]
          error(d)
        })) - error(d)
        data.frame(Variable = c("wt", "hp"), Importance = rowMeans(harm),
                   StDev = apply(harm, 1, sd), row.names = NULL)""",
        d=cars,
    )


@pytest.mark.parametrize("metric", [None, tv.roc_auc, tv.mn_log_loss])
@pytest.mark.parametrize("target", ["sex", "island"])
def test_harm_is_positive_whichever_way_the_metric_points(metric, target):
    data = tv.data("penguins").drop_nulls().select(target, "bill_depth_mm", unused=pl.col.year)
    fit = tv.multinom_reg(penalty=0.01, engine="glmnet").fit(f"{target} ~ bill_depth_mm", data)
    scores = tv.vi(fit, "permute", train=data, target=target, metric=metric)
    assert scores["Importance"][0] > 0.05
    assert scores.row(1) == ("unused", 0)


def test_mistakes_are_named():
    cars = tv.data("mtcars")
    model = tv.lm("mpg ~ wt", cars)
    with pytest.raises(tv.ArgumentError, match="needs rows as `train`"):
        tv.vi(model, "permute")
    with pytest.raises(tv.ArgumentError, match="need method='permute'"):
        tv.vi(model, nsim=5)
    with pytest.raises(tv.ArgumentError, match="no metric for regression"):
        tv.vi(model, "permute", train=cars, target="mpg", metric=tv.accuracy)
    with pytest.raises(tv.ArgumentError, match="fitted model"):
        tv.vi(tv.linear_reg())


def test_columns_are_shuffled_for_a_workflow_that_gives_no_residuals():
    cars = tv.data("mtcars").select("mpg", "wt", "qsec")
    fit = tv.workflow("log(mpg) ~ wt + qsec", tv.linear_reg(penalty=0, engine="glmnet")).fit(cars)
    harms = tv.vi(fit, "permute", train=cars, target="mpg")
    assert harms["Variable"][0] == "wt"
    assert 0.1 < harms["Importance"][0] < 1
