"""`nls`, against R."""

import polars as pl
import pytest

import tidyval as tv
from tidyval import classic
from tidyval.core.errors import ArgumentError, DataError, FitError, collect_warnings
from tidyval.testing import assert_same_as_r

CURVES = [
    ("mpg ~ k / wt + b", {"k": 1, "b": 0}, None),
    ("mpg ~ a * exp(b * wt)", {"a": 10, "b": 0.1}, "gear"),
    ("log(mpg) ~ a * hp^b + c * (cyl == 4)", {"a": 5, "b": -0.2, "c": 0}, None),
    ("disp ~ top / (1 + exp((mid - wt) / s))", {"top": 400, "mid": 3, "s": 1}, None),
    ("mpg ~ m", {"m": 1}, None),
]


def in_r(formula, start, weights):
    values = ", ".join(f"{name} = {value}" for name, value in start.items())
    formula += " + 0 * wt" * (len(start) == 1)
    return f"f <- nls({formula}, d, list({values}){f', weights = {weights}' if weights else ''})"


@pytest.mark.parametrize(("formula", "start", "weights"), CURVES)
def test_the_search_ends_where_rs_does(cars, formula, start, weights):
    fit = classic.nls(formula, cars, start, weights=weights)
    assert_same_as_r(
        [
            fit.tidy().drop("p.value"),
            fit.glance().drop("finTol"),
            len(fit.search.path) - 1,
            fit.predict(cars[:3]),
            fit.augment(cars)[".fitted"],
        ],
        f"""{in_r(formula, start, weights)}
        list(broom::tidy(f)[1:4], broom::glance(f)[-3], f$convInfo$finIter,
          predict(f, d[1:3, ]), c(fitted(f)))""",
        tolerance="nls",
        d=cars,
    )


@pytest.mark.parametrize(("formula", "start", "weights"), CURVES[:2])
def test_intervals_are_on_the_profile_that_r_interpolates(cars, formula, start, weights):
    assert_same_as_r(
        classic.nls(formula, cars, start, weights=weights).tidy(conf_int=True),
        f"{in_r(formula, start, weights)}; broom::tidy(f, conf.int = TRUE)",
        tolerance=1e-3,
        d=cars,
    )


def test_incomplete_rows_are_left_out_of_a_subset(cars):
    data = cars.with_columns(wt=pl.when(pl.col("carb") != 3).then("wt"))
    with collect_warnings() as warnings:
        fit = classic.nls(CURVES[0][0], data, CURVES[0][1], subset=range(20))
    assert len(warnings) == 1
    assert_same_as_r(
        fit.augment(),
        "broom::augment(nls(mpg ~ k / wt + b, na.omit(d[1:20, ]), list(k = 1, b = 0)))",
        tolerance="nls",
        d=data,
    )
    assert fit.predict(data).null_count() == 3


def test_data_with_no_noise_need_a_scale():
    exact = pl.DataFrame({"x": [1.0, 2, 3, 4], "y": [2.0, 4, 8, 16]})
    control = classic.nls_control(scaleOffset=1)
    fit = classic.nls("y ~ a^x", exact, {"a": 1.5}, control)
    code = "coef(nls(y ~ a^x, d, list(a = 1.5), nls.control(scaleOffset = 1)))[[1]]"
    assert_same_as_r(fit.coef()["a"], code, d=exact)


def test_it_prints_and_is_saved_without_its_rows(cars, tmp_path):
    fit = classic.nls(CURVES[0][0], cars, CURVES[0][1])
    assert "45.829  4.386" in repr(fit)
    assert "k   45.829      4.249  10.786 7.64e-12" in repr(fit.summary())
    tv.save(fit, tmp_path / "fit")
    loaded = tv.load(tmp_path / "fit")
    assert loaded.predict(cars).equals(fit.fitted())
    assert repr(loaded.summary()) == repr(fit.summary())


@pytest.mark.parametrize(
    ("formula", "start", "error", "message"),
    [
        ("mpg ~ a * b * wt", {"a": 1, "b": 1}, FitError, "singular"),
        ("mpg ~ log(a * wt)", {"a": -1}, FitError, "infinite"),
        ("mpg ~ a * wt + b", {"a": 1}, ArgumentError, "'b'"),
        ("mpg ~ a * wt", {"a": 1, "b": 1}, ArgumentError, "does not use 'b'"),
        ("mpg ~ SSlogis(wt, a, 1, 1)", {"a": 1}, ArgumentError, "cannot pass through"),
        ("mpg ~ a * factor(am)", {"a": 1}, DataError, "numeric"),
        ("~ a * wt", {"a": 1}, ArgumentError, "`formula`"),
    ],
)
def test_bad_input_is_named(cars, formula, start, error, message):
    with pytest.raises(error, match=message):
        classic.nls(formula, cars, start)


def test_too_few_steps_are_an_error_or_a_warning(cars):
    formula, start, _ = CURVES[1]
    with pytest.raises(FitError, match="more than 2 iterations"):
        classic.nls(formula, cars, start, {"maxiter": 2})
    with collect_warnings():
        fit = classic.nls(formula, cars, start, {"maxiter": 2, "warnOnly": True})
    assert_same_as_r(
        list(fit.coef().values()),
        """unname(coef(suppressWarnings(nls(mpg ~ a * exp(b * wt), d, list(a = 10, b = 0.1),
        list(maxiter = 2, warnOnly = TRUE)))))""",
        tolerance="nls",
        d=cars,
    )
