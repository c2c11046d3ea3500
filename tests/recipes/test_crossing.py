"""A column comes out the same whether it crosses to numpy alone, among many, or on a thread."""

from itertools import cycle

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import tidyval as tv
from tidyval.core.errors import collect_warnings

KINDS = [pl.Float64, pl.Int64, pl.Float32, pl.Int32]
EVERY = tv.all_predictors()


def table(rows, names, kinds):
    values = np.random.default_rng(rows).uniform(0, 90, (len(names), rows))
    values[values > 88] = np.nan
    columns = (pl.Series(row, nan_to_null=True) for row in values)
    return pl.DataFrame(dict(zip(names, map(pl.Series.cast, columns, cycle(kinds)), strict=True)))


def processed(data):
    recipe = tv.recipe(data, roles=["predictor"] * data.width)
    with collect_warnings() as warnings:
        baked = recipe.step_impute_median(EVERY).step_normalize(EVERY).step_log(EVERY).prep()
    return baked.bake(None), warnings


@pytest.mark.parametrize("kinds", [KINDS, [pl.Int32], [pl.Float64, pl.UInt8]])
@pytest.mark.parametrize(("rows", "count"), [(60, 40), (3000, 20), (120_000, 2)])
def test_each_column_is_as_it_would_be_alone(rows, count, kinds):
    data = table(rows, ["^x.*$", *(f"x{at}" for at in range(count))], kinds)
    together, warnings = processed(data)
    alone = [processed(column.to_frame()) for column in data]
    assert_frame_equal(
        together.rename({"^x.*$": "odd"}),
        pl.DataFrame([each.to_series() for each, _ in alone]).rename({"^x.*$": "odd"}),
        check_exact=True,
    )
    assert warnings == [text for _, own in alone for text in own]
    assert len(warnings) == data.width


def test_long_columns_keep_their_gaps():
    data = table(20_000, list("abcd"), KINDS)
    baked = tv.recipe("~ .", data).step_sqrt(EVERY).prep().bake(None)
    assert_frame_equal(baked, data.cast(pl.Float64).select(pl.all().sqrt()))


def test_many_factors_may_have_any_names():
    random = np.random.default_rng(1)
    names = ["column_1", "", "*", *(f"g{at}" for at in range(15))]
    data = pl.DataFrame({name: tv.factor(random.integers(3, size=40)) for name in names})
    baked = tv.recipe(data, roles=["predictor"] * 18).step_dummy(EVERY).prep().bake(None)
    assert baked.get_column("_X2").to_list() == (data.get_column("") == "2").cast(float).to_list()
