import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tests.recipes.contract import Example, contract
from tidyval.core.errors import collect_warnings
from tidyval.recipes.redundancy import correlations
from tidyval.testing import assert_same_as_r

NUMBERS = "all_numeric_predictors()"
EXAMPLES = [
    Example(lambda r: r.step_zv(tv.all_predictors()), "step_zv(all_predictors())"),
    Example(
        lambda r: r.step_zv("x", "flag", "constant", "s", group="g"),
        "step_zv(x, flag, constant, s, group = 'g')",
    ),
    Example(
        lambda r: r.step_nzv("x", "flag", "constant", "g", "s", "cls", freq_cut=1.5),
        "step_nzv(x, flag, constant, g, s, cls, freq_cut = 1.5)",
    ),
    Example(
        lambda r: r.step_corr(tv.all_numeric_predictors(), threshold=0.1),
        f"step_corr({NUMBERS}, threshold = 0.1)",
    ),
    Example(
        lambda r: r.step_corr("x", "z", "p", "n", threshold=0.05, use="complete.obs"),
        'step_corr(x, z, p, n, threshold = 0.05, use = "complete.obs")',
    ),
    Example(
        lambda r: r.step_mutate(sum="x - 2 * n", twin="z").step_lincomb(tv.all_numeric()),
        "step_mutate(sum = x - 2 * n, twin = z) |> step_lincomb(all_numeric())",
        data=("clean",),
    ),
]
TestContract = contract(EXAMPLES)


def removed(data, step, **arguments):
    recipe = step(tv.recipe("~ .", data), tv.all_predictors(), **arguments)
    return recipe.prep().tidy(1)["terms"].to_list()


def in_r(step, *arguments):
    call = f"{step}({', '.join(['all_predictors()', *arguments])})"
    return f"library(recipes); tidy(prep(recipe(~ ., data) |> {call}), 1)$terms"


def noise(rows, columns):
    return np.random.default_rng(1).normal(size=(rows, columns)).round(1)


def test_missing_values_do_not_count_as_variety():
    data = pl.DataFrame(
        {
            "one": [1, 1, None],
            "none": pl.Series([None] * 3, dtype=pl.Float64),
            "nan": [np.nan, 2, 2.0],
            "text": ["a", None, "a"],
            "two": [1, None, 2],
        },
        strict=False,
    )
    assert_same_as_r(removed(data, tv.step_zv), in_r("step_zv"), data=data)


def test_a_column_that_varies_only_late_is_kept():
    assert removed(pl.DataFrame({"x": [0] * 999 + [1]}), tv.step_zv) == []


def test_a_group_without_rows_removes_nothing():
    group = pl.Series([*"aabb"], dtype=pl.Enum([*"abc"]))
    data = pl.DataFrame({"g": group, "x": [1, 2, 3, 4], "z": [1, 2, 3, 3]})
    assert removed(data, tv.step_zv, group="g") == ["z"]


def test_near_zero_variance_begins_past_95_to_5():
    data = pl.DataFrame({f"x{n}": [0] * (100 - n) + [1] * n for n in (5, 4, 0)})
    assert_same_as_r(removed(data, tv.step_nzv), in_r("step_nzv"), data=data)


@pytest.mark.parametrize(
    ("step", "arguments"),
    [(tv.step_nzv, {"freq_cut": 3}), (tv.step_corr, {"threshold": 0.5})],
)
def test_frequency_weights_count(step, arguments):
    cars = tv.data("mtcars").select("mpg", "vs", "am", "gear", "qsec", "drat")
    data = cars.with_columns(w=tv.frequency_weights(cars["am"].cast(pl.Int64) * 9 + 1))
    ours = removed(data, step, **arguments)
    assert ours != removed(cars, step, **arguments)
    code = in_r(step.__name__, *(f"{name} = {value}" for name, value in arguments.items()))
    assert_same_as_r(pl.Series(ours), code, data=data)


@pytest.mark.parametrize("threshold", [0.8, 0.5])
def test_correlated_columns_of_mtcars(threshold):
    data = tv.data("mtcars").select(pl.selectors.numeric())
    ours = removed(data, tv.step_corr, threshold=threshold)
    assert_same_as_r(ours, in_r("step_corr", f"threshold = {threshold}"), data=data)


def test_of_identical_columns_the_last_is_kept():
    x, other = noise(37, 2).T
    data = pl.DataFrame({"a": x, "other": other, "b": x, "c": x})
    assert_same_as_r(removed(data, tv.step_corr), in_r("step_corr"), data=data)
    assert removed(data, tv.step_corr, threshold=1) == []


def test_a_constant_is_kept_with_a_warning():
    data = pl.DataFrame({"a": [1, 2, 4], "b": [1, 2, 4], "k": [0.1] * 3})
    with pytest.warns(tv.TidyvalWarning, match="Correlations with 'k' are undefined"):
        assert removed(data, tv.step_corr) == ["a"]


@pytest.mark.parametrize("method", ["pearson", "spearman", "kendall"])
@pytest.mark.parametrize("rows", [12, 210])
def test_correlations_equal_r(method, rows):
    x = noise(rows, 4)
    x[:, 1] += 1e6
    x[0, 2] = 1e9
    x[[0, 5], 0] = x[[5, 7], 3] = np.nan
    code = f"c(cor(data, use = 'pairwise', method = '{method}'))"
    assert_same_as_r(correlations(x, method, True).ravel(), code, data=pl.DataFrame(x))


@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_the_scale_does_not_matter(size):
    x = noise(20, 3)
    np.testing.assert_allclose(correlations(x * size), np.corrcoef(x.T))


def test_pairwise_correlations_span_blocks():
    x = noise(30, 600)
    x[0] = np.nan
    np.testing.assert_allclose(correlations(x, pairwise=True), np.corrcoef(x[1:].T), atol=1e-12)


def test_more_columns_than_rows_are_linear_combinations():
    x = noise(4, 8)
    x[:, 1], x[:, 3] = 0, x[:, 0] - x[:, 2]
    data = pl.DataFrame(x)
    assert_same_as_r(removed(data, tv.step_lincomb), in_r("step_lincomb"), data=data)


@pytest.mark.parametrize(
    ("step", "arguments", "message"),
    [
        (tv.step_lincomb, {}, "missing or infinite values in 'a', 'b'"),
        (tv.step_corr, {"use": "all.obs"}, "missing or infinite"),
        (tv.step_corr, {"use": "complete.obs"}, "No row has all"),
        (tv.step_corr, {"method": "rank"}, "`method` must be"),
        (tv.step_nzv, {"unique_cut": 101}, "`unique_cut` must be"),
    ],
)
def test_mistakes_are_explained(step, arguments, message):
    with pytest.raises(tv.TidyvalError, match=message), collect_warnings():
        removed(pl.DataFrame({"a": [1, None], "b": [None, 2]}), step, **arguments)
