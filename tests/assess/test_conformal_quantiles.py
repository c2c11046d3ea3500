"""Conformal intervals from a quantile forest, against probably."""

import pickle

import polars as pl
import pytest

import tidyval as tv
from tidyval.testing import assert_same_as_r

BIRDS = tv.data("penguins").drop_nulls().gather_every(5)
ROWS = BIRDS.select("island", "year", y=pl.col.bill_depth_mm.round(), x="body_mass_g", k=1.0)
TRAIN, HELD = ROWS.gather_every(2), ROWS.gather_every(2, 1)
FIT = tv.workflow("y ~ x", tv.linear_reg()).fit(TRAIN)


def test_factors_ties_and_a_constant_column_give_the_bounds_of_r(tmp_path):
    tv.set_seed(1)
    made = FIT.int_conformal_quantile(TRAIN, HELD, 0.8, ntree=15, mtry=2, nodesize=3)
    assert_same_as_r(
        [made.predict(HELD), tv.runif(1)[0]],
        """library(tidymodels); library(probably); f <- fit(workflow(y ~ x, linear_reg()), a)
        set.seed(1); q <- int_conformal_quantile(f, a, b, 0.8, ntree = 15, mtry = 2, nodesize = 3)
        list(predict(q, b), runif(1))""",
        a=TRAIN,
        b=HELD,
    )
    gaps = HELD.head(2).with_columns(year=pl.Series([None, 2008]))
    for count in (0, 1, 2):
        bounds = pickle.loads(pickle.dumps(made)).predict(gaps.head(count))[".pred_lower"]
        assert bounds.is_null().to_list() == [True, False][:count]


@pytest.mark.parametrize(
    ("fit", "held", "message"),
    [
        (FIT, HELD.drop("y"), "`cal_data` must hold"),
        (FIT, HELD.head(1), "too few"),
        (tv.workflow("log(y) ~ x", tv.linear_reg()).fit(TRAIN), HELD, "transforms"),
    ],
)
def test_bad_input_is_named(fit, held, message):
    with pytest.raises(tv.TidyvalError, match=message):
        fit.int_conformal_quantile(TRAIN, held, ntree=2)
