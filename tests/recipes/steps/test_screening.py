import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tests.recipes.contract import Example, contract
from tests.recipes.data import DATA
from tidyval.testing import assert_same_as_r

COLUMNS = ("p", "x", "z", "n")
EXAMPLES = [
    Example(lambda r: r.step_select_top(*COLUMNS, "constant", num_terms=2), None),
    Example(lambda r: r.step_select_top(*COLUMNS, num_terms=9), None, outcome="cls"),
]
TestContract = contract(EXAMPLES)

TRAIN = DATA["clean"].train


@pytest.mark.parametrize("outcome", ["y", "g"])
def test_the_score_is_r_squared_with_gaps_at_the_mean(outcome):
    data = DATA["awkward"].train.select(*COLUMNS, outcome, w=np.arange(60) % 4 / 2)
    rows = data.with_columns(w=tv.importance_weights("w"))
    table = tv.recipe(f"{outcome} ~ .", rows).step_select_top(*COLUMNS, num_terms=2).prep().tidy(1)
    code = f"""data <- data[!is.na(data${outcome}), ]
    score <- unname(sapply(data[1:4], function(v) {{
      v[is.na(v)] <- weighted.mean(v, data$w, na.rm = TRUE)
      summary(lm(v ~ {outcome}, data, weights = w))$r.squared
    }}))
    tibble::tibble(terms = names(data)[1:4], score, removed = rank(-score) > 2)"""
    assert_same_as_r(table.drop("id"), code, data=data)


def test_constants_score_nothing_and_the_first_of_equals_wins():
    data = TRAIN.select("constant", "y", gap=pl.lit(None, pl.Float64), a="x", b="x")
    rec = tv.recipe("y ~ .", data).step_select_top(tv.all_predictors(), num_terms=1).prep()
    assert rec.predictors == ("a",)
    assert rec.tidy(1)["score"][:2].to_list() == [0, 0]


def test_selecting_inside_the_resamples_finds_nothing_in_noise():
    rng = np.random.default_rng(0)
    data = pl.DataFrame(rng.normal(size=(50, 5000))).with_columns(y=rng.choice(["a", "b"], 50))
    rec = tv.recipe("y ~ .", data).step_select_top(tv.all_predictors(), num_terms=20)
    model = tv.logistic_reg(penalty=0.05, mixture=0.1).set_engine("glmnet")

    def accuracy(preprocessor, rows):
        tv.set_seed(1)
        results = tv.workflow(preprocessor, model).fit_resamples(
            tv.vfold_cv(rows, v=5), metrics=tv.metric_set(tv.accuracy)
        )
        return results.collect_metrics()["mean"].item()

    # Two standard errors of 50 coin tosses.
    assert accuracy(rec, data) == pytest.approx(0.5, abs=0.141)
    assert accuracy("y ~ .", rec.prep().juice()) > 0.9


def test_the_number_kept_can_be_tuned():
    rec = tv.recipe("y ~ p + x + z + n", TRAIN)
    rec = rec.step_select_top(tv.all_predictors(), num_terms=tv.tune())
    tv.set_seed(1)
    results = tv.workflow(rec, tv.linear_reg()).tune_grid(
        tv.vfold_cv(TRAIN, v=3), grid=tv.grid_regular(tv.num_terms((1, 2)), levels=2)
    )
    assert results.select_best(metric="rmse")["num_terms"].item() == 2


def test_infinite_values_are_refused():
    data = TRAIN.select("y", x=1 / pl.col("flag"))
    with pytest.raises(tv.DataError, match="infinite values in 'x'"):
        tv.recipe("y ~ x", data).step_select_top("x").prep()
