"""Single steps on the values where R's conventions, or its faults, show."""

from contextlib import nullcontext

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tests.recipes.data import DATA
from tidyval.core.errors import collect_warnings
from tidyval.core.factors import levels_of
from tidyval.testing import assert_same_as_r

WORDS = ["no", "Yes", "_x", "10", "9", "apple", "Apple", "éa", "Zebra"]
ODD = ["ref", "New York", "café", "a-b", "1st", "", "<=50K", "日本", "if", "NA"]
COUNTS = [*"a" * 80, *"b" * 11, *"c" * 5, *"d" * 4]


def trained(step, values, **arguments):
    recipe = tv.recipe("~ x", pl.DataFrame({"x": values}))
    return getattr(recipe, step)("x", **arguments).prep()


def baked(recipe, values):
    return recipe.bake(pl.DataFrame({"x": values}))["x"].to_list()


def declared(levels, values=None, **options):
    return tv.factor(levels if values is None else values, levels=levels, **options)


TWELVE = declared([*"abcdefghijkl"], ordered=True)
# The step, its arguments here and in R, the training and the new values, and the warning.
AS_IN_R = [
    ("step_dummy", {}, "", WORDS, WORDS[:2], None),
    ("step_string2factor", {}, "", WORDS, WORDS[:2], None),
    ("step_dummy", {}, "", declared(ODD), ODD[:2], None),
    ("step_dummy", {}, "", declared(["1", "2", "10"]), ["10"], None),
    ("step_dummy", {}, "", TWELVE, TWELVE[:2], None),
    ("step_dummy", {}, "", declared([*"abc"], ["b", "b"]), ["a", "c"], "reference level 'a'"),
    ("step_dummy", {}, "", ["a", "b"], ["b", "zz"], "'zz'.*step_novel"),
    ("step_dummy", {}, "", ["a", "b"], ["b", None], "step_unknown"),
    ("step_other", {}, "", ["a", "b"], ["b", "zz"], "'zz'.*step_novel"),
    ("step_other", {}, "", [*COUNTS, *[None] * 50], ["zz", None, "c", "d"], None),
    *[
        ("step_other", {"threshold": limit}, f"threshold = {limit}", COUNTS, [*"abcd"], None)
        for limit in (0, 0.04, 0.05, 0.051, 0.9, 1, 5)
    ],
    ("step_normalize", {}, "", [1.0, 2.0, 3.0, None, np.nan], [4.0, None, np.nan], None),
    ("step_normalize", {}, "", [5.0] * 3, [5.0, 7.0], "zero variance"),
    ("step_normalize", {}, "", [1000.1] * 7, [1001.1], "zero variance"),
    ("step_range", {}, "", [0.0, 10.0], [-5.0, 20.0], None),
    ("step_log", {}, "", [1.0], [0.0, -1.0, np.inf], "infinite or missing in 2 of 3 rows"),
    ("step_percentile", {}, "", [0.0, 10.0], [-1.0, 5.0], "missing in 1 of 2 rows"),
    ("step_cut", {"breaks": 5}, "breaks = 5", [0.0, 10.0], [0.0, 5.0, 11.0], "outside 0 to 10"),
    *[
        (step, {}, "", values, [None, values[0]], None)
        for step in ("step_impute_mean", "step_impute_median")
        for values in ([1, 2], [2, 3], [0, 1], [-1, -2], [1.0, 2.0, np.nan])
    ],
    ("step_impute_mean", {}, "", [1.0, 2.0], [np.nan, np.inf], None),
    ("step_impute_roll", {}, "", [1.0], [None, None, None, None, None, 2.0, np.nan], None),
]


@pytest.mark.parametrize(("step", "arguments", "in_r", "train", "new", "warning"), AS_IN_R)
def test_r_s_conventions(step, arguments, in_r, train, new, warning):
    train, new = pl.DataFrame({"x": train}), pl.DataFrame({"x": new})
    with pytest.warns(tv.TidyvalWarning, match=warning) if warning else nullcontext():
        ours = trained(step, train["x"], **arguments).bake(new)
    code = f"library(recipes); recipe(~ x, train) |> {step}(x, {in_r}) |> prep() |> bake(new)"
    assert_same_as_r(ours, code, train=train, new=new)


def test_a_column_s_own_name_is_not_cleaned_and_dummies_go_last():
    data = pl.DataFrame({"my col": ["a", "b c"], "y": [1.0, 2.0]})
    assert_same_as_r(
        tv.recipe("y ~ .", data).step_dummy("my col").prep().juice(),
        "library(recipes); recipe(y ~ ., data) |> step_dummy(`my col`) |> prep() |> juice()",
        data=data,
    )


def test_novel_keeps_the_order_of_strings_as_r_does_and_warns():
    data = pl.DataFrame({"x": ["b", "a"]})
    with pytest.warns(tv.TidyvalWarning, match="order of the rows"):
        ours = tv.recipe("~ x", data, strings_as_factors=False).step_novel("x").prep().juice()
    assert_same_as_r(
        ours,
        "library(recipes); recipe(~ x, data, strings_as_factors = FALSE) |> step_novel(x) |> "
        "prep() |> juice()",
        data=data,
    )


@pytest.mark.parametrize(
    ("step", "values", "arguments", "message"),
    [
        ("step_dummy", ["a", "a b", "a-b"], {}, "Name collision.*'x_a.b'.*Rename"),
        ("step_dummy", ["a", "a"], {}, "two levels"),
        ("step_dummy", [True, False], {}, "must be nominal, but is logical"),
        ("step_dummy", [f"id{i}" for i in range(40_000)], {}, "'x' with step_other"),
        ("step_normalize", [5.0, None, None], {}, "1 usable"),
        ("step_normalize", [1.0, 2.0, np.inf], {}, "infinite"),
        ("step_center", [1.0, None], {"na_rm": False}, "na_rm"),
        ("step_range", [2.0, 2.0], {}, "constant"),
        ("step_impute_mean", [np.nan, None], {}, "0 usable"),
        ("step_impute_median", [np.nan, None], {}, "0 usable"),
        ("step_impute_lower", [-1.0, 1.0], {}, "negative"),
        ("step_other", ["other", "b"], {}, "frequent level called 'other'"),
        ("step_novel", ["new"], {}, "already has the level"),
        ("step_relevel", ["a"], {"ref_level": "b"}, "no level 'b'"),
        ("step_num2factor", [0, 1], {"levels": ["a", "b"]}, r"x \+ 1"),
        ("step_YeoJohnson", [1.0, 2.0, 3.0, 4.0, np.inf], {}, "infinite"),
    ],
)
def test_unusable_columns_are_refused(step, values, arguments, message):
    with pytest.raises(tv.DataError, match=rf"{step}\(\).*{message}"):
        trained(step, values, **arguments)


def test_a_dummy_cannot_take_an_existing_name():
    with pytest.raises(tv.DataError, match=r"step_dummy\(\).*'x_b'"):
        tv.recipe("~ .", pl.DataFrame({"x": ["a", "b"], "x_b": 1})).step_dummy("x").prep()


@pytest.mark.parametrize("unit", [1e-17, 1e-200, 1e200])
def test_variance_is_judged_against_the_size_of_the_values(unit):
    recipe = trained("step_normalize", np.array([1, 2, 3]) * unit)
    assert recipe.juice()["x"].to_list() == pytest.approx([-1, 0, 1])


def test_rounding_error_is_not_variance():
    with pytest.warns(tv.TidyvalWarning, match="zero variance"):
        recipe = trained("step_normalize", [3.0, 3.0, 3 + 9e-16])
    assert baked(recipe, [4.0]) == pytest.approx([1])


def test_imputing_widens_a_column_rather_than_lose_digits():
    assert baked(trained("step_impute_mean", [1, 2]), [2.5, None]) == [2.5, 2]
    assert baked(trained("step_impute_mean", [1.0, 2.0]), [1, None]) == [1, 1.5]
    assert baked(trained("step_impute_mean", [300]), pl.Series([1, None], dtype=pl.Int8)) == [
        1,
        300,
    ]
    assert baked(trained("step_impute_mean", [1]), [2**62 + 1, None]) == [2**62 + 1, 1]


def test_a_trimmed_mean_is_that_of_base_r():
    data = pl.DataFrame({"x": [1.0, 2.0, 4.0, 8.0, 100.0]})
    means = [
        baked(trained("step_impute_mean", data["x"], trim=t), [None])[0] for t in (0.1, 0.2, 0.5)
    ]
    assert_same_as_r(means, "sapply(c(0.1, 0.2, 0.5), \\(t) mean(data$x, trim = t))", data=data)


def test_a_tied_mode_is_the_same_for_every_seed():
    for seed in range(1, 9):
        tv.set_seed(seed)
        assert baked(trained("step_impute_mode", ["b", "a", None]), [None]) == ["a"]


@pytest.mark.parametrize(
    ("step", "level"), [("step_unknown", "unknown"), ("step_impute_mode", "a")]
)
def test_an_unseen_level_is_filled_unless_a_step_wants_it(step, level):
    recipe = trained(step, ["a", "a", "b"])
    with pytest.warns(tv.TidyvalWarning, match="filled in like missing values: 'zz'"):
        assert baked(recipe, ["zz", None, "b"]) == [level, level, "b"]
    assert baked(recipe.step_novel("x").prep(), ["zz", None, "b"]) == ["new", level, "b"]
    with pytest.warns(tv.TidyvalWarning):
        dummies = recipe.step_dummy("x").prep().bake(pl.DataFrame({"x": ["zz", None]}))
    assert dummies.row(0) == dummies.row(1) and None not in dummies.row(0)


def test_string2factor_applies_its_levels():
    column = trained("step_string2factor", ["lo", "hi"], levels=["lo", "hi"]).juice()["x"]
    assert levels_of(column.dtype) == ("lo", "hi")


def test_filter_missing_filters_a_single_column():
    assert trained("step_filter_missing", [1.0, None]).juice().shape == (2, 0)


def test_box_cox_and_percentiles_pass_over_missing_values():
    values = DATA["awkward"].train["x"]
    for step in ("step_BoxCox", "step_percentile"):
        with_gaps, without = (
            trained(step, v).tidy(1).drop("id") for v in (values, values.drop_nulls())
        )
        assert with_gaps.height and with_gaps.equals(without)


@pytest.mark.parametrize("step", ["step_impute_knn", "step_impute_linear"])
def test_a_row_with_nothing_to_go_by_does_not_stop_the_others(step):
    recipe = tv.recipe("~ .", pl.DataFrame({"x": [2.0, 4.0, 6.0], "z": [1.0, 2.0, 3.0]}))
    new = pl.DataFrame({"x": [None, None], "z": [2.0, None]})
    with pytest.warns(tv.TidyvalWarning, match="stays missing in 1 rows"):
        filled = getattr(recipe, step)("x").prep().bake(new)
    assert filled["x"].to_list() == [pytest.approx(4), None]


def test_knn_imputation_equals_r_on_ties_flags_and_many_donors():
    rng = np.random.default_rng(0)
    data = pl.DataFrame(
        {
            "x": np.where(rng.random(1300) < 0.02, np.nan, rng.normal(size=1300)),
            "count": rng.integers(0, 7, 1300),
            "yes": rng.random(1300) < 0.3,
            "g": rng.choice([*"abc"], 1300),
        }
    )
    imputed = tv.recipe("~ .", data).step_impute_knn("x").prep().juice()["x"]
    assert_same_as_r(
        imputed.filter(data["x"].is_nan()),
        "library(recipes); juice(prep(step_impute_knn(recipe(~ ., data), x)))$x[is.na(data$x)]",
        data=data,
    )


@pytest.mark.parametrize(
    ("check", "arguments", "train", "good", "bad", "message"),
    [
        ("check_missing", {}, [1.0], [2.0], [np.nan], "missing in 1 rows"),
        ("check_new_values", {}, ["a"], ["a", None], ["b"], "lack: 'b'"),
        ("check_new_values", {"ignore_NA": False}, [1], [1.0], [None], "lack: None"),
        ("check_range", {}, [0.0, 10.0], [-0.5, 10.5, None], [10.6], "range -0.5 to 10.5"),
        ("check_class", {}, [1], [2], [2.0], "'integer', but is 'numeric'"),
    ],
)
def test_checks_pass_good_rows_and_stop_bad_ones(check, arguments, train, good, bad, message):
    recipe = trained(check, train, **arguments)
    assert baked(recipe, good) == good
    with pytest.raises(tv.DataError, match=rf"{check}\(\).*'x'.*{message}"):
        baked(recipe, bad)


def test_checks_can_be_lenient():
    with collect_warnings() as warnings:
        assert baked(trained("check_range", [0.0, 1.0], warn=True), [9.0]) == [9.0]
    assert "outside the range" in warnings[0]
    assert trained("check_class", TWELVE, class_nm="factor", allow_additional=True).is_trained
    with pytest.raises(tv.DataError, match="'ordered', 'factor'"):
        trained("check_class", TWELVE, class_nm="factor")


def test_normalised_values_are_rs_to_the_last_digit():
    """A tree's cut can fall on a value of tied data, and that digit then decides its side."""
    random = np.random.default_rng(1)
    data = pl.DataFrame(random.integers(1, 90, (120, 6)) / 10, list("abcdef"))
    data[3, "a"] = None
    ours = tv.recipe("~ .", data).step_normalize(tv.all_numeric()).prep().bake(data.head(3))
    code = "library(recipes); bake(prep(step_normalize(recipe(~ ., d), all_numeric())), d[1:3, ])"
    assert_same_as_r(ours, code, tolerance=0, d=data)
