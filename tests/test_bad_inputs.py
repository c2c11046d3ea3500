"""Odd input gives the answer that plain input gives, or an error in tidyval's words."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import tidyval as tv
from tidyval import caret

ROWS = np.arange(24)
DATA = pl.DataFrame(
    {
        "y": ROWS % 7 + ROWS // 3,
        "x": ROWS * 5,
        "g": tv.factor(["b", "a", "c"] * 8, levels=["b", "a", "c"]),
        "o": tv.factor(["lo", "hi"] * 12, levels=["lo", "hi"], ordered=True),
        "day": [date(2020, 1, 1) + timedelta(int(row) ** 2) for row in ROWS],
    }
)
LINEAR = tv.linear_reg()


FORMS = {
    "lazy": pl.DataFrame.lazy,
    "arrow": pl.DataFrame.to_arrow,
    "pandas": tv.to_pandas,
    "nullable": lambda frame: tv.to_pandas(frame).convert_dtypes().set_axis([7] * len(frame)),
    "arrow-backed": lambda frame: tv.to_pandas(frame).convert_dtypes(dtype_backend="pyarrow"),
    "sparse": lambda frame: tv.to_pandas(frame).astype({"x": pd.SparseDtype(float)}),
    "int8": lambda frame: frame.cast({"x": pl.Int8, "y": pl.UInt8}),
    "decimal": lambda frame: frame.cast({"x": pl.Decimal(9, 2), "y": pl.Int128}),
}


def dated_recipe(data):
    return tv.recipe("y ~ .", data).step_date("day", features="doy").step_rm("day")


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_data_gives_the_same_fit(form):
    formula = "y ~ I(x * x) + g + o"
    plain, given = LINEAR.fit(formula, DATA), form(DATA)
    assert_frame_equal(LINEAR.fit(formula, given).tidy(), plain.tidy())


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize("preprocessor", ["y ~ .", "y ~ as.numeric(day)", dated_recipe(DATA)])
def test_every_form_of_new_data_gives_the_same_predictions(form, preprocessor):
    fitted = tv.workflow(preprocessor, LINEAR).fit(DATA)
    reordered = DATA[DATA.columns[::-1]].cast({"g": pl.String}).cast({"g": pl.Enum([*"cab"])})
    assert_frame_equal(fitted.predict(form(reordered)), fitted.predict(DATA))


def test_a_category_is_ordered_only_if_it_was():
    dummies = tv.recipe(tv.to_pandas(DATA[["g", "o"]])).step_dummy("g", "o").prep().juice()
    assert dummies.columns == ["g_a", "g_c", "o_1"]


def test_the_bins_of_pandas_become_levels():
    assert tv.levels(tv.factor(pd.cut([12, 1], [0, 5, 20]))) == ["(0, 5]", "(5, 20]"]


def test_decimals_have_the_levels_of_doubles():
    assert tv.levels(tv.factor(pl.Series([1.5, 2]).cast(pl.Decimal(9, 3)))) == ["1.5", "2"]


def importance(data):
    fitted = LINEAR.fit("y ~ .", data)
    return tv.vi(fitted, method="permute", train=data, target="y").drop("Variable")


KEEPING_NAMES = {
    "pandas": lambda data, name: tv.recipe(tv.to_pandas(data)).prep().juice(),
    "augment": lambda data, name: LINEAR.fit("y ~ .", data).augment(data),
    "mutate": lambda data, name: tv.recipe(data).step_mutate(z="y + 1").prep().juice(),
    "dummy": lambda data, name: tv.recipe(data).step_dummy(name).prep().juice().to_numpy(),
    "by": lambda data, name: tv.rmse(data, "y", "x", by=name),
    "grid": lambda data, name: tv.crossing(data[[name]], k=[1, 2]),
    "strata": lambda data, name: tv.initial_validation_split(data, strata=name).validation(),
    "importance": lambda data, name: importance(data),
}


@pytest.mark.parametrize("name", ["", "*", "^a$"])
@pytest.mark.parametrize("use", KEEPING_NAMES.values(), ids=KEEPING_NAMES)
def test_an_odd_name_changes_nothing(use, name):
    results = []
    for each in ("g", name):
        tv.set_seed(1)
        results.append(pl.DataFrame(use(DATA[["y", "x", "g"]].rename({"g": each}), each)))
    assert_frame_equal(results[1], results[0].rename({"g": name}, strict=False))


def scaled(name, by):
    return DATA.with_columns(pl.col(name) * by)


def predictions_of(outcome):
    data, control = DATA.rename({"y": outcome}), tv.control_resamples(save_pred=True)
    folds = tv.vfold_cv(data, 2)
    return tv.fit_resamples(LINEAR, f"{outcome} ~ x", folds, control=control).collect_predictions()


def probabilities_of(*levels):
    data = DATA.with_columns(y=pl.Series(levels * 12))
    return tv.logistic_reg().fit("y ~ x", data).augment(data)


def identifiers():
    ids = pl.select(x=pl.int_range(40_000))
    return ids.with_columns(y=pl.format("id{}", "x"))


REFUSALS = {
    "too large to square": lambda: LINEAR.fit("y ~ x", scaled("y", 1e200)),
    "too small to fit": lambda: LINEAR.fit("y ~ x", scaled("x", 1e-312)),
    "too small to square": lambda: tv.svm_rbf("regression").fit("y ~ x", scaled("x", 1e-170)),
    "too small for a spline": lambda: tv.recipe(scaled("x", 1e-312)).step_ns("x").prep(),
    "weights in 'x' are too large": lambda: tv.rmse(scaled("x", 1e306), "y", "y", case_weights="x"),
    "more than one column named 'id'": lambda: predictions_of("id"),
    "level 'class'": lambda: probabilities_of("class", "other"),
    "not an identifier": lambda: tv.discrim_linear().fit("y ~ x", identifiers()),
    "Tidy one split": lambda: tv.sliding_window(identifiers(), step=1).tidy(),
    "more than 100,000,000 values": lambda: tv.expand_grid(k=range(10**12)),
    "Use a shorter one": lambda: tv.num_range("x", range(10**12)),
    "`iter` must be": lambda: tv.grid_max_entropy(tv.penalty(), tv.cost(), iter=10**12),
    "`v` must be": lambda: tv.vfold_cv(DATA, v=10**400),
    "`id` cannot be": lambda: tv.tune(".config"),
    "Python objects": lambda: tv.crossing(k=[object(), object()]),
    "lazy query": lambda: tv.vfold_cv(DATA.lazy().select("absent")),
    "must be a vector": lambda: tv.rmse_vec(b"ab", [1, 2]),
    "pandas cannot hold": lambda: tv.to_pandas(DATA.cast({"x": pl.Int128})),
    "`fn` must be a function": lambda: tv.where("numeric"),
    "`ignore_case` must be": lambda: tv.starts_with("a", "b"),
    "`filter` must be a polars": lambda: tv.grid_regular(tv.penalty(), filter=True),
    "`filter` must be a condition": lambda: tv.grid_regular(tv.penalty(), filter=pl.col("k") > 1),
    "`na` must be": lambda: tv.read_csv(__file__, na=-99),
    "`lvl` must be": lambda: tv.dummy_names("x", [1, 2]),
    "`lookback` must be": lambda: tv.sliding_window(DATA, lookback=np.array([1, 2])),
}


@pytest.mark.parametrize(("words", "call"), REFUSALS.items(), ids=REFUSALS)
def test_what_cannot_be_done_is_refused_in_our_words(words, call):
    with pytest.raises(tv.TidyvalError, match=words):
        call()


def test_tiny_scores_calibrate_like_ordinary_ones():
    def calibrated(data):
        return tv.cal_apply(data, tv.cal_estimate_linear(data, "y", "x"))["x"]

    np.testing.assert_allclose(calibrated(scaled("x", 2.0**-600)), calibrated(scaled("x", 1.0)))


def test_a_method_of_train_pickles():
    assert pickle.loads(pickle.dumps(caret.getModelInfo("lm"))) == caret.getModelInfo("lm")


def test_threads_draw_from_streams_of_their_own():
    def draws(seed):
        tv.set_seed(seed)
        return [tv.runif(5000).sum() for _ in range(20)]

    alone = list(map(draws, range(4)))
    tv.set_seed(0)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(draws, range(4))) == alone
    assert tv.runif(5000).sum() == alone[0][0]


def test_a_kernel_runs_where_no_cache_can_be_written(tmp_path):
    # No folder can be made under a file, even by root.
    blocked, script = tmp_path / "__pycache__", tmp_path / "script.py"
    blocked.touch()
    script.write_text(
        "from tidyval.core.compiling import kernel\nprint(kernel(lambda x: x + 1)(1))"
    )
    folders = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(blocked))
    environment = {**os.environ, **folders, "PYTHONPATH": str(Path(tv.__file__).parent.parent)}
    assert subprocess.check_output([sys.executable, script], env=environment).strip() == b"2"
