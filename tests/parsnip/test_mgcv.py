import numpy as np
import polars as pl
import pytest
from scipy import stats

import tidyval as tv
from tests.parsnip.routes import in_r
from tidyval.core.errors import collect_warnings
from tidyval.numerics.additive.criteria import METHODS, SmoothingCriterion
from tidyval.numerics.additive.penalised import PenalisedRegression
from tidyval.numerics.additive.significance import mixture_tail
from tidyval.numerics.lanczos import largest_eigenpairs
from tidyval.testing import assert_same_as_r
from tidyval.verbs.record import record_of


def simulated(rows=200):
    generator = np.random.default_rng(3)
    a, b, c, idle = generator.random((4, rows)).round(4)
    signal = 2 * np.sin(np.pi * a) + np.exp(1.5 * b) + 2 * np.cos(7 * c)
    return pl.DataFrame(
        {
            "a": a,
            "b": b,
            "c": c,
            "idle": idle,
            "group": pl.Series(generator.choice([*"uvw"], rows), dtype=pl.Enum([*"wuv"])),
            "y": (signal + generator.normal(size=rows)).round(3),
            "count": generator.poisson(np.exp(signal / 3)),
            "pair": np.where(signal + 2 * generator.logistic(size=rows) > 4, "yes", "no"),
        }
    ).cast({"pair": pl.Enum(["no", "yes"])})


DATA = simulated()
# Some of these lie outside the training range.
NEW = DATA[:5].with_columns(pl.col("a", "c") * 1.5 - 0.1)
ALL = "s(a) + s(b) + s(c) + group"


def assert_fit_is_mgcvs(spec, formula, data=DATA, new=NEW, weights=None):
    fit = spec.fit(formula, data, case_weights=weights)
    type = "numeric" if spec.mode == "regression" else "prob"
    assert_same_as_r(
        [
            fit.predict(new, type),
            fit.predict(new, "conf_int", level=0.9, std_error=True).to_numpy(),
            fit.tidy()["term"],
            fit.tidy()[:, 1:4].to_numpy(),
            fit.tidy(parametric=True)[:, :4],
            fit.glance().select("df", "logLik", "deviance", "adj.r.squared", "npar").row(0),
            [fit.extract_fit_engine().score, fit.summary().dev_expl],
        ],
        f"""library(parsnip); library(broom); if (!is.null(w)) w <- importance_weights(w)
        f <- fit({in_r(spec)}, {formula}, d, case_weights = w)
        bounds <- predict(f, new, "conf_int", level = 0.9, std_error = TRUE)
        list(predict(f, new, "{type}"), unname(sapply(bounds, c)), tidy(f)$term,
             unname(as.matrix(tidy(f)[2:4])), tidy(f, parametric = TRUE)[1:4],
             unname(unlist(glance(f)[c("df", "logLik", "deviance", "adj.r.squared", "npar")])),
             unname(c(f$fit$gcv.ubre, summary(f$fit)$dev.expl)))""",
        tolerance="gam",
        d=data,
        new=new,
        w=weights,
    )
    return fit


@pytest.mark.parametrize("method", ["GCV.Cp", "REML", "ML"])
@pytest.mark.parametrize(("mode", "outcome"), [("regression", "y"), ("classification", "pair")])
def test_each_criterion(mode, outcome, method):
    spec = tv.gen_additive_mod(mode).set_engine("mgcv", method=method)
    assert_fit_is_mgcvs(spec, f"{outcome} ~ {ALL}")


def test_selection_and_a_dearer_degree_of_freedom():
    spec = tv.gen_additive_mod("regression", True, 1.5).set_engine("mgcv", method="REML")
    assert_fit_is_mgcvs(spec, f"y ~ {ALL} + s(idle)")


@pytest.mark.parametrize("rows", [slice(200), slice(120), slice(60, 200)])
@pytest.mark.parametrize(("mode", "outcome"), [("regression", "y"), ("classification", "pair")])
def test_selection_ends_at_the_local_minimum_that_mgcv_reaches(mode, outcome, rows):
    formula = f"{outcome} ~ {ALL} + s(idle)"
    with tv.set_corrections(False), collect_warnings():
        fit = tv.gen_additive_mod(mode, True, 1.5).fit(formula, DATA[rows])
    family = "gaussian" if mode == "regression" else "binomial"
    assert_same_as_r(
        [fit.predict(NEW, "raw").to_numpy().ravel(), fit.extract_fit_engine().score],
        f"""m <- mgcv::gam({formula}, {family}, d, select = TRUE, gamma = 1.5)
        list(as.vector(predict(m, new)), unname(m$gcv.ubre))""",
        tolerance="gam",
        d=DATA[rows],
        new=NEW,
    )


def test_a_small_penalty_beside_a_huge_one_is_kept():
    formula, data = f"y ~ {ALL} + s(idle)", DATA[60:]
    fit = tv.gen_additive_mod("regression", True, 1.5).fit(formula, data)
    assert record_of(fit).corrections == ("a GAM keeps its small penalties",)
    # Capped weights leave the fit as it is, and are too close together for mgcv to drop any.
    weights = np.minimum(list(fit.extract_fit_engine().sp.values()), 1e7)
    assert_same_as_r(
        fit.predict(NEW)[".pred"],
        f"as.vector(predict(mgcv::gam({formula}, data = d, select = TRUE, sp = sp), new))",
        tolerance="gam",
        d=data,
        new=NEW,
        sp=np.array([float(f"{each:.3g}") for each in weights]),
    )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson"])
def test_the_derivatives_of_each_criterion(family, method):
    generator = np.random.default_rng(1)
    x, y = generator.normal(size=(40, 5)), generator.integers(2, size=40).astype(float)
    problem = PenalisedRegression(x, y, np.ones(40), np.zeros(40), family)
    criterion = SmoothingCriterion(problem, method, 1.3, 40)

    def at(logs):
        each = np.exp(logs)[:, None] * [[0, 1, 3, 0, 0], [0, 0, 0, 2, 5]]
        fit = problem.solve(each.sum(axis=0))
        fit = problem.solve(fit.ridge, fit.coefficients)
        return criterion.score(fit), *criterion.derivatives(fit, each)

    _, slope, curvature = at(np.zeros(2))
    for axis, step in enumerate(np.eye(2) * 1e-4):
        above, below = at(step), at(-step)
        assert slope[axis] == pytest.approx((above[0] - below[0]) / 2e-4, rel=1e-5)
        assert curvature[axis] == pytest.approx((above[1] - below[1]) / 2e-4, rel=1e-5)


@pytest.mark.parametrize(
    "terms",
    [
        's(a, bs = "cr") + s(c, k = 20) + b',
        "s(c, by = group) + group",
        "s(c, by = b) + s(a, k = 4, fx = TRUE) + s(idle, sp = 0.5)",
        "s(a, c) + log(b) * group",
        "s(sqrt(b)) + s(c) + group - 1",
    ],
)
def test_kinds_of_term(terms):
    assert_fit_is_mgcvs(tv.gen_additive_mod("regression"), f"y ~ {terms}")


def test_counts_with_an_offset_and_case_weights():
    spec = tv.gen_additive_mod("regression").set_engine("mgcv", family="poisson")
    assert_fit_is_mgcvs(spec, "count ~ s(a) + s(c) + offset(b)")
    spec = tv.gen_additive_mod("regression").set_engine("mgcv", method="REML")
    assert_fit_is_mgcvs(spec, f"y ~ {ALL}", weights=DATA["idle"].to_numpy() + 0.5)


def test_missing_values_ties_and_large_units():
    data = tv.data("credit_data")[:400].select("Price", "Income", "Assets", "Age", "Home")
    formula = "Price ~ s(Income) + s(Assets) + Age"
    with pytest.warns(tv.TidyvalWarning, match="rows are left out"):
        fit = tv.gen_additive_mod("regression").fit(formula, data)
    code = f"as.vector(predict(mgcv::gam({formula}, data = d), d[25:34, ]))"
    assert_same_as_r(fit.predict(data[24:34])[".pred"], code, tolerance="gam", d=data)


@pytest.mark.parametrize("terms", ["s(a)", "s(a, c, k = 12)"])
def test_too_many_knots_are_sampled_as_in_r_and_the_stream_stays(terms):
    data = simulated(2400).select("a", "c", "y")
    tv.set_seed(1)
    fit = tv.gen_additive_mod("regression").fit(f"y ~ {terms}", data)
    assert_same_as_r(
        [fit.predict(data[:5])[".pred"], tv.runif(1)],
        f"set.seed(1); m <- mgcv::gam(y ~ {terms}, data = d); list(fitted(m)[1:5], runif(1))",
        tolerance=1e-6,
        d=data,
    )


def test_p_values_weights_of_penalties_and_criteria():
    cars, formula = tv.data("mtcars"), 'mpg ~ s(wt) + s(hp, bs = "cr", k = 5) + am'
    fit = tv.gen_additive_mod("regression").fit(formula, cars)
    assert_same_as_r(
        [fit.glance(), fit.extract_fit_engine().sp, fit.tidy(parametric=True, conf_int=True)],
        f"""library(broom); m <- mgcv::gam({formula}, data = d)
        list(glance(m), as.list(m$sp), tidy(m, parametric = TRUE, conf.int = TRUE))""",
        tolerance="gam",
        d=cars,
    )
    # mgcv finds a p-value only to within about 1e-4.
    code = f"1 - unname(summary(mgcv::gam({formula}, data = d))$s.pv)"
    assert_same_as_r(1 - fit.tidy()["p.value"], code, tolerance="gam", d=cars)
    assert "Approximate significance of smooth terms" in repr(fit.summary())


@pytest.mark.parametrize("statistic", [0.01, 3.0, 400.0])
@pytest.mark.parametrize("count", [1, 9])
def test_a_mixture_with_equal_weights_is_chi_squared_or_f(statistic, count):
    weights = np.full(count, 2.0)
    expected = stats.chi2.sf(statistic / 2, count), stats.f.sf(statistic / 2 / count, count, 25)
    found = mixture_tail(statistic, weights, None), mixture_tail(statistic, weights, 25)
    assert found == pytest.approx(expected, rel=1e-6, abs=0)


@pytest.mark.parametrize("shape", [(200, 1), (15, 15)])
@pytest.mark.parametrize("count", [4, 10, 30])
def test_eigenvectors_are_found_even_where_a_grid_repeats_their_values(shape, count):
    points = np.argwhere(np.ones(shape))
    matrix = np.linalg.norm(points[:, None] - points, axis=2) ** 3
    values, vectors = largest_eigenpairs(matrix.dot, np.cos(np.arange(len(points))), count)
    expected = np.sort(sorted(np.linalg.eigvalsh(matrix), key=abs)[-count:])
    np.testing.assert_allclose(values, expected, rtol=1e-9)
    np.testing.assert_allclose(matrix @ vectors / values, vectors, atol=1e-9)


def test_a_search_in_a_workflow():
    spec = tv.gen_additive_mod("regression", tv.tune(), tv.tune()).set_engine("mgcv", method="REML")
    recipe = tv.recipe("y ~ a + b + c", DATA).step_normalize("a")
    tv.set_seed(1)
    flow = tv.workflow(recipe).add_model(spec, formula="y ~ s(a) + s(c) + b")
    assert_same_as_r(
        flow.tune_grid(tv.vfold_cv(DATA, v=3), grid=3).collect_metrics(),
        f"""library(tidymodels); rec <- step_normalize(recipe(y ~ a + b + c, d), a); set.seed(1)
        flow <- add_model(workflow(rec), {in_r(spec)}, formula = y ~ s(a) + s(c) + b)
        folds <- vfold_cv(d, v = 3); collect_metrics(tune_grid(flow, folds, grid = 3))""",
        tolerance="gam",
        d=DATA,
    )


def test_a_plain_term_that_a_smooth_holds_changes_no_prediction():
    spec = tv.gen_additive_mod("regression")
    with pytest.warns(tv.TidyvalWarning, match="'c' cannot be estimated"):
        twice = spec.fit("y ~ c + s(c)", DATA)
    once = spec.fit("y ~ s(c)", DATA)
    assert twice.predict(NEW).to_numpy() == pytest.approx(once.predict(NEW).to_numpy())


def test_a_far_outlier_costs_basis_functions_and_spoils_no_prediction():
    data = DATA.with_columns(DATA["c"].clone().scatter(0, 1e8))
    with pytest.warns(tv.TidyvalWarning, match="unevenly spread"):
        fit = tv.gen_additive_mod("regression").fit("y ~ s(c)", data)
    squares = (fit.augment(data)[".resid"] ** 2).sum()
    assert squares == pytest.approx(fit.glance()["deviance"][0], rel=1e-3)


def test_a_missing_value_in_a_smooth_touches_only_its_row():
    fit = tv.gen_additive_mod("regression").fit("y ~ s(a, by = group) + s(b, c, k = 8)", DATA)
    holed = NEW.with_columns(
        NEW["group"].clone().scatter(0, None), NEW["c"].clone().scatter(1, None)
    )
    assert fit.predict(holed)[".pred"].is_null().to_list() == [True, True, False, False, False]


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ("te(a, b)", "backend='r'"),
        ("s(a, 4)", "k = 4"),
        ("s(a, k = 2)", "`k` must be"),
        ("s(a, k = size)", "Write the value of `k` out"),
        ('s(a, bs = "re")', "`bs` must be"),
        ("s(a, m = 1)", "not `m`"),
        ("s(a, b, c)", "one or two"),
        ("s(a):group", "on its own"),
        ("s(a) + s(a, b)", "overlaps"),
        ("s(group)", "is a factor"),
        ("s(round(3 * a))", "only 4 distinct values of it. Give it k = 4"),
        ("s(nothing)", "'nothing'"),
    ],
)
def test_mistakes_are_explained(terms, message):
    with pytest.raises(tv.TidyvalError, match=message):
        tv.gen_additive_mod("regression").fit(f"y ~ {terms}", DATA)


def test_a_workflow_needs_the_models_own_formula():
    with pytest.raises(tv.ArgumentError, match="add_model"):
        tv.workflow("y ~ a", tv.gen_additive_mod("regression")).fit(DATA)
