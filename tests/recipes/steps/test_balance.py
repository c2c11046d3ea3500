"""To record R's answers anew, R also needs themis."""

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tests.recipes.contract import Example, assert_same, contract
from tests.recipes.data import DATA
from tidyval.testing import assert_same_as_r

EXAMPLES = [
    Example(lambda r: r.step_downsample("cls"), "themis::step_downsample(cls)", outcome="cls"),
    Example(lambda r: r.step_upsample("cls"), "themis::step_upsample(cls)", outcome="cls"),
    Example(
        lambda r: r.step_rm("g", "s", "o", "day", "time", tv.all_integer()).step_smote("cls"),
        "step_rm(g, s, o, day, time, all_integer()) |> themis::step_smote(cls)",
        outcome="cls",
        data=("clean",),
    ),
    Example(
        lambda r: r.step_rm("o", "day", "time", tv.all_integer(), "^my café.x$").step_rose("cls"),
        'step_rm(o, day, time, all_integer(), contains("caf")) |> themis::step_rose(cls)',
        outcome="cls",
    ),
]
EXAMPLES += [
    Example(
        lambda r, step=step: step(r.step_rm("g", "s", "o", "day", "time", tv.all_integer()), "cls"),
        f"step_rm(g, s, o, day, time, all_integer()) |> themis::{step.__name__}(cls)",
        outcome="cls",
        data=("clean",),
    )
    for step in (tv.step_adasyn, tv.step_tomek)
]
TestContract = contract(EXAMPLES)

TRAIN, NEW = DATA["clean"]
STEPS = [tv.step_downsample, tv.step_upsample, tv.step_smote, tv.step_rose]


def classes(*sizes):
    labels = np.random.default_rng(1).permutation(np.repeat([*"abc"][: len(sizes)], sizes))
    return pl.DataFrame({"row": np.arange(1, len(labels) + 1), "y": labels})


def balanced(step, data, **arguments):
    tv.set_seed(7)
    return step(tv.recipe("y ~ .", data), "y", **arguments).prep().juice()


def assert_rows_are_themiss(step, data, **arguments):
    given = "".join(f", {name} = {value}" for name, value in arguments.items())
    code = f"""library(themis); set.seed(7)
    recipe(y ~ ., data) |> {step.__name__}(y{given}) |> prep() |> juice()"""
    assert_same_as_r(balanced(step, data, **arguments), code, data=data)


@pytest.mark.parametrize(
    ("step", "ratio"),
    [(tv.step_downsample, {}), (tv.step_downsample, {"under_ratio": 2.5}), (tv.step_upsample, {})],
)
def test_three_classes_are_drawn_as_themis_draws_them(step, ratio):
    assert_rows_are_themiss(step, classes(250, 7, 12), **ratio)


@pytest.mark.parametrize("step", [tv.step_downsample, tv.step_upsample])
def test_frequency_weights_are_the_chances_of_the_rows(step):
    data = classes(40, 12)
    assert_rows_are_themiss(step, data.with_columns(w=tv.frequency_weights(1 + data["row"] % 3)))


@pytest.mark.parametrize(("n", "size"), [(1, 1), (64, 64), (1000, 1000), (100_000, 3000)])
def test_equal_weights_draw_the_rows_of_r(n, size):
    tv.set_seed(2)
    checksum = float(tv.sample_int(n, size, prob=np.ones(n)) @ np.arange(1, size + 1))
    code = f"set.seed(2); sum(sample.int({n}, {size}, prob = rep(1, {n})) * (1:{size} + 0))"
    assert_same_as_r(checksum, code, tolerance=0)


@pytest.mark.parametrize("columns", [("x", "z", "n"), ("n", "flag")], ids=["apart", "tied"])
def test_smote_puts_rows_between_themiss_neighbours(columns):
    data = TRAIN.select(pl.col(columns).cast(pl.Float64), y="o")
    assert_rows_are_themiss(tv.step_smote, data, neighbors=3, over_ratio=1.5)


@pytest.mark.parametrize(
    ("step", "arguments"),
    [
        (tv.step_adasyn, {"neighbors": 3, "over_ratio": 1.5}),
        (tv.step_tomek, {}),
    ],
)
def test_rows_near_other_classes_are_themiss(step, arguments):
    assert_rows_are_themiss(step, TRAIN.select("x", "z", y="o"), **arguments)


@pytest.mark.parametrize("columns", [("x", "g", "n"), ("g",)])
def test_rose_draws_themiss_rows(columns):
    shares = {"over_ratio": 0.7, "minority_prop": 0.6}
    widths = {"minority_smoothness": 0.5, "majority_smoothness": 2}
    assert_rows_are_themiss(tv.step_rose, TRAIN.select(*columns, y="cls"), **shares, **widths)


@pytest.mark.parametrize("size", [1e-300, 1e300])
def test_smote_finds_the_same_neighbours_on_any_scale(size):
    data = TRAIN.select("x", "z", y="cls")
    scaled = balanced(tv.step_smote, data.with_columns(pl.col("x", "z") * size))
    assert_same(scaled["x"] / size, balanced(tv.step_smote, data)["x"])


@pytest.mark.parametrize("step", ["step_rose", "step_smote", "step_adasyn"])
@pytest.mark.parametrize("role", ["predictor", "id"])
def test_the_classes_come_after_a_new_predictor_unless_a_column_has_another_role(step, role):
    rec = tv.recipe("cls ~ x + z", TRAIN).update_role("z", new_role=role)
    rec = getattr(rec.step_mutate(twice="2 * x"), step)("cls")
    code = f"""library(themis); recipe(cls ~ x + z, d) |> update_role(z, new_role = "{role}") |>
      step_mutate(twice = 2 * x) |> {step}(cls) |> prep() |> juice() |> names()"""
    assert_same_as_r(rec.prep().juice().columns, code, d=TRAIN)


def test_the_rows_of_rose_have_no_other_columns():
    rec = tv.recipe("cls ~ x + z + s", TRAIN).update_role("s", new_role="id").step_rose("cls")
    assert rec.prep().juice()["s"].is_null().all()


def test_made_up_rows_have_no_other_columns():
    rec = tv.recipe("cls ~ x + z + s", TRAIN).update_role("s", new_role="id").step_smote("cls")
    rows = rec.prep().juice()
    assert rows["s"].null_count() == rows.height - TRAIN.height > 0


@pytest.mark.parametrize("step", STEPS)
def test_only_training_rows_change_and_the_stream_stays(step):
    rec = step(tv.recipe("cls ~ x + z", TRAIN), "cls")
    tv.set_seed(1)
    trained, after = rec.prep(), tv.runif(1)
    tv.set_seed(1)
    assert after == tv.runif(1)
    counts = trained.juice()["cls"].value_counts()["count"]
    assert counts.max() - counts.min() <= (20 if step is tv.step_rose else 0)
    assert_same(trained.juice(), rec.prep().juice())
    assert_same(trained.bake(NEW), NEW.select("x", "z", "cls"))


@pytest.mark.parametrize("step", STEPS)
def test_a_workflow_predicts_every_row_even_without_skip(step):
    rec = step(tv.recipe("cls ~ x + z", TRAIN), "cls", skip=False)
    fitted = tv.workflow(rec, tv.logistic_reg()).fit(TRAIN)
    assert fitted.predict(NEW.drop("cls")).height == NEW.height


@pytest.mark.parametrize("step", STEPS)
def test_a_level_without_rows_is_passed_over(step):
    data = classes(20, 8)
    declared = data.cast({"y": pl.Enum(["a", "absent", "b"])})
    assert_same(balanced(step, declared)["row"], balanced(step, data)["row"])


def test_upsampling_loses_no_row_of_a_large_class():
    data = classes(40, 5)
    rows = balanced(tv.step_upsample, data, over_ratio=0.5)
    assert_same(rows["row"][:40], data.filter(y="a")["row"])
    assert rows.height == 60


def test_a_row_without_weight_is_never_drawn():
    data = classes(40, 10)
    data = data.with_columns(w=tv.frequency_weights(data["row"] % 2))
    assert (balanced(tv.step_downsample, data)["row"] % 2 == 1).all()


@pytest.mark.parametrize(
    ("add", "message"),
    [
        (lambda r: r.step_downsample("g", "cls"), "Select one column"),
        (lambda r: r.step_downsample("g"), "'g' has missing values"),
        (lambda r: r.step_downsample("cls", under_ratio=0.001), "No row would be left"),
        (lambda r: r.step_upsample("cls", over_ratio=1e12), "Lower `over_ratio`"),
        (lambda r: r.step_upsample("cls", seed=0.5), "`seed` must be"),
        (lambda r: r.step_rose("cls", minority_prop=1), "`minority_prop` must be"),
        (lambda r: r.step_naomit("g", "x").step_rose("g"), "It takes two classes"),
        (lambda r: r.step_smote("cls"), "step_dummy"),
        (lambda r: r.step_rm("g").step_smote("cls"), "missing or infinite values in 'x'"),
        (lambda r: r.step_rm("g", "x").step_smote("cls", neighbors=30), "unlike 'b'"),
    ],
)
def test_mistakes_are_explained(add, message):
    with pytest.raises(tv.TidyvalError, match=message):
        add(tv.recipe("cls ~ x + g + y", DATA["awkward"].train)).prep()
