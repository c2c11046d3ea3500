"""Deep trees and near neighbours on data with many ties, which R settles by its own rounding."""

import polars as pl
import pytest

import tidyval as tv
from tests.parsnip.trees.random_cases import Dice, random_data
from tidyval.testing import assert_same_as_r


@pytest.mark.parametrize("case", range(1000, 1040))
def test_deep_trees(case):
    dice = Dice(case)
    classes = dice.pick(0, 0, 2, 3, 5)
    train, test = random_data(dice, classes, 7, dice.pick(0, 0, 0.1))
    mode, type = ("classification", "prob") if classes else ("regression", "numeric")
    cp, size = dice.pick(0, 0.001, 0.02), dice.pick(2, 4, 10)
    train = train.filter(pl.any_horizontal(pl.exclude("y").is_not_null()))
    fit = tv.decision_tree(mode, cost_complexity=cp, min_n=size).fit("y ~ .", train)
    assert_same_as_r(
        [fit.predict(test, type).to_numpy().ravel("F"), fit.fit.frame["n"].sort()],
        f"""f <- rpart::rpart(y ~ ., train, cp = {cp}, minsplit = {size}, xval = 0)
        list(as.numeric(predict(f, test)), sort(f$frame$n))""",
        train=train,
        test=test,
    )


@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize("terms", ["beds + baths", "beds + baths + sqft + type"])
def test_equidistant_neighbours(terms, power):
    homes = tv.data("Sacramento").select("price", "beds", "baths", "sqft", "type")
    spec = tv.nearest_neighbor("regression", neighbors=14, dist_power=power)
    nested = spec.fit(f"price ~ {terms}", homes[234:]).multi_predict(homes[:234], neighbors=[3, 14])
    assert_same_as_r(
        nested.explode(".pred").unnest(".pred")[".pred"],
        f"""library(parsnip)
        spec <- nearest_neighbor("regression", neighbors = 14, dist_power = {power})
        f <- fit(spec, price ~ {terms}, homes[-(1:234), ])
        dplyr::bind_rows(multi_predict(f, homes[1:234, ], neighbors = c(3, 14))$.pred)$.pred""",
        homes=homes,
    )
