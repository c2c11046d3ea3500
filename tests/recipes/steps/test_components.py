import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tests.recipes.contract import Example, assert_same, contract
from tests.recipes.data import DATA
from tidyval.core.tolerances import TOLERANCES
from tidyval.recipes.projections import principal_axes
from tidyval.testing import assert_same_as_r, r_answer

COLUMNS = ("x", "z", "p", "n")
CLEAN = {"data": ("clean",), "tidy": False}
EXAMPLES = [
    Example(lambda r: r.step_pca(*COLUMNS), "step_pca(x, z, p, n)", **CLEAN),
    Example(
        lambda r: r.step_impute_mean(*COLUMNS).step_pca(
            *COLUMNS, threshold=0.7, options={"center": True, "scale.": True}, prefix="c"
        ),
        "step_impute_mean(x, z, p, n) |> step_pca(x, z, p, n, threshold = 0.7, "
        "options = list(center = TRUE, scale. = TRUE), prefix = 'c')",
        tidy=False,
    ),
    Example(
        lambda r: r.step_kpca_rbf(*COLUMNS, num_comp=3, keep_original_cols=True),
        "step_kpca_rbf(x, z, p, n, num_comp = 3, keep_original_cols = TRUE)",
    ),
    Example(
        lambda r: r.step_ica(*COLUMNS, num_comp=2), "step_ica(x, z, p, n, num_comp = 2)", **CLEAN
    ),
    Example(
        lambda r: r.step_ica(*COLUMNS, num_comp=3, options={"fun": "exp", "maxit": 6}, seed=4),
        "step_ica(x, z, p, n, num_comp = 3, options = list(fun = 'exp', maxit = 6), seed = 4)",
        **CLEAN,
    ),
    Example(lambda r: r.step_pls(*COLUMNS, outcome="y"), None, **CLEAN),
    Example(lambda r: r.step_pls(*COLUMNS, predictor_prop=0.5), None, outcome="cls", **CLEAN),
]
TestContract = contract(EXAMPLES)

TRAIN, NEW = DATA["clean"]
CARS = tv.data("mtcars").select(pl.selectors.numeric())
ALL = tv.all_predictors()


def assert_same_up_to_sign(ours, code, **data):
    ours = np.asarray(ours)
    theirs = np.asarray(r_answer(f"as.numeric({{{code}}})", **data)).reshape(ours.shape, order="F")
    assert_same(
        (ours * np.sign((ours * theirs).sum(axis=0))).ravel(), theirs.ravel(), TOLERANCES["equal"]
    )


def noise(rows, columns):
    return np.random.default_rng(2).normal(size=(rows, columns)).round(2)


@pytest.mark.parametrize(
    "data",
    [
        CARS,
        pl.DataFrame(noise(4, 12)),
        CARS[:, :4].with_columns(w=tv.frequency_weights(CARS["carb"].cast(pl.Int64))),
    ],
    ids=["tall", "wide", "weighted"],
)
def test_tidy_of_pca(data):
    tv.set_seed(1)
    rec = tv.recipe("~ .", data).step_pca(ALL, num_comp=2)
    start = "library(recipes); set.seed(1);"
    start += "rec <- recipe(~ ., data) |> step_pca(all_predictors(), num_comp = 2);"
    assert_same_as_r(rec.tidy(1), start + "tidy(rec, 1)", data=data)
    variance, coef = rec.prep().tidy(1, type="variance"), rec.prep().tidy(1)
    assert_same_as_r(variance, start + "tidy(prep(rec), 1, type = 'variance')", data=data)
    # With weights, R calls the components V1, V2 and so on.
    code = start + "mutate(tidy(prep(rec), 1)[-2], component = sub('V', 'PC', component))"
    assert_same_as_r(coef.drop("value"), code, data=data)
    loadings = coef["value"].to_numpy().reshape(-1, coef["terms"].n_unique()).T
    assert_same_as_r(loadings.ravel("F"), start + "tidy(prep(rec), 1)$value", data=data)


@pytest.mark.parametrize(
    "step",
    ["step_pca(all_predictors(), threshold = 0.95)", "step_pca(all_predictors(), num_comp = 10)"],
)
def test_names_and_numbers_of_components(step):
    arguments = {"threshold": 0.95} if "threshold" in step else {"num_comp": 10}
    start = tv.recipe("~ .", CARS)
    for rec, code in ((start, ""), (start.step_normalize(ALL), "step_normalize(everything()) |>")):
        names = rec.step_pca(ALL, **arguments).prep().juice().columns
        code = f"library(recipes); names(juice(prep(recipe(~ ., data) |> {code} {step})))"
        assert_same_as_r(pl.Series(names), code, data=CARS)


@pytest.mark.parametrize("step", [tv.step_pls, tv.step_ica, tv.step_kpca_rbf])
def test_signs_do_not_depend_on_the_order_of_the_rows(step):
    rec = step(tv.recipe("y ~ x + z", TRAIN).step_normalize(ALL), ALL, num_comp=2)
    assert_same(rec.prep().bake(NEW), rec.prep(TRAIN.reverse()).bake(NEW), 1e-8)


@pytest.mark.parametrize("step", [tv.step_pca, tv.step_pls, tv.step_ica, tv.step_kpca_rbf])
def test_no_components_change_nothing_and_a_missing_value_spoils_only_its_row(step):
    start = tv.recipe("y ~ x + z", TRAIN)
    assert step(start, ALL, num_comp=0).prep().bake(NEW).columns == ["x", "z", "y"]
    rows = pl.DataFrame({"x": [1.0, None], "z": [1.0, 2.0]})
    assert step(start, ALL, num_comp=2).prep().bake(rows).null_count().row(0) == (1, 1)


def test_a_threshold_of_one_keeps_every_component():
    rec = tv.recipe("~ .", CARS).step_normalize(ALL).step_pca(ALL, threshold=1)
    assert rec.prep().juice().width == CARS.width


@pytest.mark.parametrize("scales", [[1, 1, 1], [1e6, 1, 1e-4], [1e-170] * 3])
def test_small_components_keep_their_digits(scales):
    x = noise(100_000, 3) * scales
    expected = np.linalg.svd(x, compute_uv=False) / np.sqrt(len(x) - 1)
    np.testing.assert_allclose(principal_axes(x)[1], expected, rtol=1e-9)


def test_kernel_components_of_many_rows():
    data = pl.DataFrame(noise(400, 2))
    ours = tv.recipe("~ .", data).step_kpca_rbf(ALL, sigma=0.5).prep().juice()[:5]
    code = "kernlab::kpca(as.matrix(data), kpar = list(sigma = 0.5), features = 5)@rotated[1:5, ]"
    assert_same_up_to_sign(ours, code, data=data)


def test_too_many_rows_for_a_kernel_are_refused():
    rec = tv.recipe("~ .", pl.DataFrame(noise(40_000, 1))).step_kpca_rbf(ALL)
    with pytest.raises(tv.DataError, match="Train on fewer rows"):
        rec.prep()


def test_tidy_of_ica():
    tv.set_seed(5)
    rec = tv.recipe("y ~ z + x", TRAIN).step_ica(ALL, num_comp=2)
    start = "library(recipes); set.seed(5);"
    start += "rec <- recipe(y ~ z + x, data) |> step_ica(all_predictors(), num_comp = 2);"
    data, coef = TRAIN.select("x", "y", "z"), rec.prep().tidy(1)
    assert_same_as_r(rec.tidy(1), start + "tidy(rec, 1)", data=data)
    assert_same_as_r(coef.drop("value"), start + "tidy(prep(rec), 1)[-3]", data=data)
    code = start + "matrix(tidy(prep(rec), 1)$value, 2, byrow = TRUE)"
    assert_same_up_to_sign(coef["value"].to_numpy().reshape(2, 2), code, data=data)


@pytest.mark.parametrize("copies", [1, 300])
def test_ica_separates_mixed_signals(copies):
    rng = np.random.default_rng(3)
    sources = rng.uniform(-1, 1, (700, 2))
    data = pl.DataFrame(sources @ rng.normal(size=(2, 3 * copies)))
    found = tv.recipe("~ .", data).step_ica(ALL, seed=1).prep().juice().to_numpy()
    assert found.shape == sources.shape
    assert (abs(np.corrcoef(found.T, sources.T)[:2, 2:]).max(axis=0) > 0.99).all()


@pytest.mark.parametrize(
    ("outcome", "y", "scale"),
    [
        ("y", "data$y", True),
        (["y", "flag"], "scale(data[c('y', 'flag')])", True),
        (["y", "flag"], "as.matrix(data[c('y', 'flag')])", False),
        ("g", "scale(model.matrix(~ 0 + g, data))", True),
    ],
)
def test_pls_equals_the_pls_package(outcome, y, scale):
    rec = tv.recipe("y ~ .", TRAIN)
    rec = rec.step_pls(*COLUMNS, num_comp=3, outcome=outcome, options={"scale": scale}).prep()
    fit = f"""x <- function(rows) as.matrix(rows[c('x', 'z', 'p', 'n')])
    fit <- pls::plsr(y ~ x, 3, data = list(x = x(data), y = {y}), scale = {str(scale).upper()});"""
    code = fit + "predict(fit, x(new), type = 'scores')"
    assert_same_up_to_sign(rec.bake(NEW, tv.starts_with("PLS")), code, data=TRAIN, new=NEW)
    loadings = rec.tidy(1)["value"].to_numpy().reshape(4, 3)
    assert_same_up_to_sign(loadings, fit + "fit$projection", data=TRAIN, new=NEW)


def test_sparse_pls_soft_thresholds_the_weights():
    rec = tv.recipe("mpg ~ .", CARS).step_pls(ALL, num_comp=3, predictor_prop=0.25)
    code = """x <- scale(data[-1]); y <- scale(data$mpg); scores <- NULL
    for (component in 1:3) {
      w <- crossprod(x, y)
      w <- sign(w) * pmax(abs(w) - sort(abs(w), decreasing = TRUE)[4], 0)
      t <- x %*% w / sqrt(sum(w^2))
      x <- qr.resid(qr(t), x); y <- qr.resid(qr(t), y); scores <- cbind(scores, t)
    }
    scores"""
    assert_same_up_to_sign(rec.prep().juice().drop("mpg"), code, data=CARS)


def test_pls_stops_when_nothing_is_left_to_explain():
    data = TRAIN.select("x", "y", "constant", twin="x")
    assert tv.recipe("y ~ .", data).step_pls(ALL, num_comp=3).prep().predictors == ("PLS1",)


@pytest.mark.parametrize(
    ("add", "message"),
    [
        (lambda r: r.step_pca("x", "gap"), "missing or infinite values in 'gap'"),
        (lambda r: r.step_pca("x", "huge"), "'huge' are too large"),
        (lambda r: r.step_pca("constant", options={"center": True}), "No component"),
        (lambda r: r.step_pca("constant", options={"center": True, "scale.": True}), "step_zv"),
        (lambda r: r.step_pca("x", options={"rank.": 1}), "`options` must be one of"),
        (lambda r: r.step_pca("x", keep_original_cols=True).step_pca("x"), "Name collision"),
        (lambda r: r.step_pls("x", "y"), "Leave the outcome 'y' out"),
        (lambda r: r.step_pls("x", outcome="gap"), "missing or infinite"),
        (lambda r: r.step_ica("constant"), "No component"),
        (lambda r: r.step_kpca_rbf("constant"), "No component"),
        (lambda r: r.step_kpca_rbf("x", sigma=0), "`sigma` must be"),
    ],
)
def test_mistakes_are_explained(add, message):
    data = TRAIN.with_columns(gap=pl.col("x").shift(), huge=pl.col("x") * 1e200)
    with pytest.raises(tv.TidyvalError, match=message):
        add(tv.recipe("y ~ .", data)).prep()
