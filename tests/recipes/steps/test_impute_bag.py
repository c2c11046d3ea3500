import polars as pl
import pytest

import tidyval as tv
from tests.recipes.contract import Example, contract
from tidyval.core.errors import DataError, TidyvalWarning
from tidyval.testing import assert_same_as_r

EXAMPLES = [
    Example(
        lambda r: r.step_impute_bag("x", "n", "flag", impute_with=["z", "p", "o", "cls"]),
        "step_impute_bag(x, n, flag, impute_with = c(z, p, o, cls))",
        tidy=False,
    ),
    Example(
        lambda r: r.step_impute_bag("o", impute_with=["x", "z", "cls"], trees=7, seed_val=3),
        None,
    ),
]
TestContract = contract(EXAMPLES)


def test_numbers_and_factors_on_real_data():
    data = tv.data("credit_data")[:600]
    data = data.with_columns(data["Records"].clone().scatter(range(0, 600, 20), None))
    names = ["Income", "Assets", "Records"]
    tv.set_seed(1)
    baked = tv.recipe("Status ~ .", data).step_impute_bag(*names).prep().bake(data)
    assert_same_as_r(
        [*(baked[name].filter(data[name].is_null()) for name in names), tv.runif(1)],
        """library(recipes); set.seed(1); names <- c("Income", "Assets", "Records")
        baked <- bake(prep(step_impute_bag(recipe(Status ~ ., data), all_of(names))), data)
        c(lapply(names, function(name) baked[[name]][is.na(data[[name]])]), runif(1))""",
        data=data,
    )


def test_within_resamples():
    data = tv.data("credit_data")[:400].select("Price", "Income", "Age", "Amount", "Seniority")
    tv.set_seed(1)
    recipe = tv.recipe("Price ~ .", data).step_impute_bag("Income", trees=5)
    results = tv.workflow(recipe, tv.linear_reg()).fit_resamples(tv.vfold_cv(data, 3))
    assert_same_as_r(
        results.collect_metrics()["mean"],
        """library(recipes); library(tune); set.seed(1)
        rec <- step_impute_bag(recipe(Price ~ ., data), Income, trees = 5)
        folds <- rsample::vfold_cv(data, 3)
        collect_metrics(fit_resamples(parsnip::linear_reg(), rec, folds))$mean""",
        data=data,
    )


def test_a_row_with_nothing_to_go_by_stays_missing():
    data = pl.DataFrame({"a": [1.0, 2.0, None, None], "b": [1.0, 2.0, 3.0, None]})
    recipe = tv.recipe("~ .", data).step_impute_bag("a")
    with pytest.warns(TidyvalWarning, match="stays missing in 1 rows"):
        assert recipe.prep().juice()["a"].is_null().to_list() == [False, False, False, True]
    with pytest.raises(DataError, match="No training row has both 'a'"):
        recipe.prep(pl.DataFrame({"a": [1.0, None], "b": [None, 2.0]}))
