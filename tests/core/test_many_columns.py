"""Wide and tall frames, whose columns are handled in several blocks."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import tidyval as tv
from tidyval.core.factors import codes
from tidyval.core.frames import dtypes_of, from_matrix, to_matrix
from tidyval.core.intake import as_frame
from tidyval.rlang.formula import parse_formula


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (1, 1), (100, 1200), (40_000, 3)])
def test_a_matrix_survives_the_way_to_columns_and_back(shape):
    matrix = np.random.default_rng(1).normal(size=shape)
    matrix[matrix > 2] = np.nan
    names = [f"^{at}$" for at in range(shape[1])]
    columns = from_matrix(names, matrix)
    assert [column.name for column in columns] == names
    assert [column.null_count() for column in columns] == np.isnan(matrix).sum(axis=0).tolist()
    np.testing.assert_array_equal(to_matrix(columns, shape[0]), matrix)


def test_the_dtypes_of_a_wide_frame_are_its_schema():
    kinds = [pl.Float64, pl.Int32, pl.String, pl.Enum(["a"]), pl.Int8]
    frame = pl.DataFrame(schema={f"^{at}$": kinds[at % 5] for at in range(1201)})
    assert list(dtypes_of(frame).items()) == list(frame.schema.items())


def test_factors_with_odd_names_are_numbered():
    factor = tv.factor(["b", None, "a"])
    frame = pl.DataFrame([factor.alias("^a$"), factor.reverse().alias("*")])
    assert [codes(column).tolist() for column in frame] == [[1, -1, 0], [0, -1, 1]]
    assert codes(frame[2:].to_series()).tolist() == [0]


def test_pandas_columns_keep_their_places_and_share_no_memory():
    table = pd.DataFrame({"a": [1.5, np.nan], "n": [1, 2], "b": [3.0, 4.0], "s": ["x", "y"]})
    frame = as_frame(table)
    table.loc[0, "b"] = 9.0
    expected = {"a": [1.5, None], "n": [1, 2], "b": [3.0, 4.0], "s": ["x", "y"]}
    assert_frame_equal(frame, pl.DataFrame(expected))


def test_the_columns_of_a_design_are_in_the_order_of_its_terms():
    frame = pl.DataFrame({name: [1.0, 2.0, 4.0] for name in "abcd"})
    design = parse_formula("~ log(c) + a + c + b:a + offset(d)").learn(frame)
    assert design.predictor_columns == ("c", "a", "b", "d")


@pytest.mark.parametrize("dtype", [pl.Int64, pl.Float32, pl.UInt8, pl.Decimal(5, 1)])
def test_a_wide_design_reads_new_columns_of_any_numeric_type_and_order(dtype):
    matrix = np.arange(120.0).reshape(3, 40)
    frame = pl.DataFrame(matrix)
    new = frame.select(reversed(frame.columns)).cast({"column_7": dtype})
    np.testing.assert_array_equal(parse_formula("~ .").learn(frame).predictors(new).values, matrix)


@pytest.mark.parametrize("step", ["step_zv", "step_nzv"])
def test_a_filter_keeps_a_column_that_varies_only_late(step):
    late = np.r_[np.zeros(1000), np.arange(1000)]
    data = pl.DataFrame({"late": late, "flat": np.zeros(2000), "early": late[::-1]})
    recipe = getattr(tv.recipe("~ .", data), step)(tv.all_predictors())
    assert recipe.prep().bake(None).columns == ["late", "early"]
