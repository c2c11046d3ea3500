"""themis is not among the R packages at hand, so its definitions are written out in base R."""

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tests.recipes.contract import Example, assert_same, contract
from tests.recipes.data import DATA
from tidyval.testing import assert_same_as_r

EXAMPLES = [
    Example(lambda r: r.step_downsample("cls"), None, outcome="cls"),
    Example(lambda r: r.step_upsample("cls", over_ratio=0.8), None, outcome="cls"),
    Example(
        lambda r: r.step_rm("g", "s", "o", "day", "time", tv.all_integer()).step_smote("cls"),
        None,
        outcome="cls",
        data=("clean",),
    ),
]
TestContract = contract(EXAMPLES)

TRAIN, NEW = DATA["clean"]
STEPS = [tv.step_downsample, tv.step_upsample, tv.step_smote]
SEEDED = "set.seed(7); set.seed(sample.int(1e5, 1));"


def classes(*sizes):
    labels = np.random.default_rng(1).permutation(np.repeat([*"abc"][: len(sizes)], sizes))
    return pl.DataFrame({"row": np.arange(1, len(labels) + 1), "y": labels})


def balanced(step, data, **arguments):
    tv.set_seed(7)
    return step(tv.recipe("y ~ .", data), "y", **arguments).prep().juice()


@pytest.mark.parametrize(
    ("step", "ratio", "size", "replace"),
    [
        (tv.step_downsample, {}, 7, "FALSE"),
        (tv.step_downsample, {"under_ratio": 2.5}, 17, "FALSE"),
        (tv.step_upsample, {}, 250, "TRUE"),
    ],
)
def test_each_class_is_drawn_as_r_draws_it(step, ratio, size, replace):
    data = classes(250, 7, 12)
    code = f"""{SEEDED} unname(unlist(lapply(split(data$row, data$y), function(rows) {{
      n <- length(rows); size <- if ({replace}) {size} else min(n, {size})
      if (n == {size}) rows else sample(rows, size, {replace}, prob = rep(1, n))
    }})))"""
    assert_same_as_r(balanced(step, data, **ratio)["row"], code, data=data)


@pytest.mark.parametrize(("n", "size"), [(1, 1), (64, 64), (1000, 1000), (100_000, 3000)])
def test_equal_weights_draw_the_rows_of_r(n, size):
    tv.set_seed(2)
    checksum = float(tv.sample_int(n, size, prob=np.ones(n)) @ np.arange(1, size + 1))
    code = f"set.seed(2); sum(sample.int({n}, {size}, prob = rep(1, {n})) * (1:{size} + 0))"
    assert_same_as_r(checksum, code, tolerance=0)


def test_smote_puts_rows_between_neighbours():
    data = TRAIN.select("x", "z", "n", y="o")
    code = f"""{SEEDED} size <- max(table(data$y))
    made <- lapply(split(data, data$y), function(rows) {{
      count <- size - nrow(rows); x <- as.matrix(rows[1:3])
      if (count == 0) return(NULL)
      from <- sort(rep_len(sample.int(nrow(x)), count)); rank <- sample.int(3, count, TRUE)
      to <- mapply(function(i, k) order(as.matrix(dist(x))[i, ])[k + 1], from, rank)
      data.frame(x[from, , drop = FALSE] + (x[to, ] - x[from, ]) * runif(count), y = rows$y[1])
    }})
    tibble::as_tibble(do.call(rbind, c(list(data), made)))"""
    assert_same_as_r(balanced(tv.step_smote, data, neighbors=3), code, data=data)


@pytest.mark.parametrize("size", [1e-300, 1e300])
def test_smote_finds_the_same_neighbours_on_any_scale(size):
    data = TRAIN.select("x", "z", y="cls")
    scaled = balanced(tv.step_smote, data.with_columns(pl.col("x", "z") * size))
    assert_same(scaled["x"] / size, balanced(tv.step_smote, data)["x"])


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
    assert trained.juice()["cls"].value_counts()["count"].n_unique() == 1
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
        (lambda r: r.step_smote("cls"), "step_dummy"),
        (lambda r: r.step_rm("g").step_smote("cls"), "missing or infinite values in 'x'"),
        (lambda r: r.step_rm("g", "x").step_smote("cls", neighbors=30), "unlike 'b'"),
    ],
)
def test_mistakes_are_explained(add, message):
    with pytest.raises(tv.TidyvalError, match=message):
        add(tv.recipe("cls ~ x + g + y", DATA["awkward"].train)).prep()
