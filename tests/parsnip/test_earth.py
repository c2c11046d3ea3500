"""MARS against earth. To record `bag_mars` anew, R also needs baguette."""

import pickle

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tests.parsnip.routes import assert_routes_match_r, assert_search_matches_r, in_r
from tests.parsnip.trees.problems import problem
from tidyval.core.corrections import collect_corrections
from tidyval.testing import assert_same_as_r

pytestmark = pytest.mark.filterwarnings("ignore:(?s).*The hinge functions separate")

CONCRETE = tv.data("concrete")[::3].rename({"compressive_strength": "y"})
CLASSES = tv.data("two_class_dat")[:300].rename({"Class": "y"})


def assert_fit_is_earths(spec, data, formula="y ~ .", weights=None):
    fit = spec.fit(formula, data, case_weights=weights)
    engine, table = fit.extract_fit_engine(), fit.tidy().sort("term")
    assert_same_as_r(
        [table["term"], table["estimate"], fit.glance().row(0), engine.subsets.rss],
        f"""library(parsnip); if (!is.null(w)) w <- importance_weights(w)
        m <- fit({in_r(spec)}, {formula}, d, case_weights = w)$fit
        slopes <- coef(m); terms <- sort(names(slopes), method = "radix")
        list(terms, unname(slopes[terms]), c(m$gcv, m$rss, m$grsq, m$rsq), m$rss.per.subset)""",
        d=data,
        w=weights,
    )
    return fit


@pytest.mark.parametrize("degree", [1, 2])
@pytest.mark.parametrize(
    ("name", "outcome"),
    [("mtcars", "mpg"), ("penguins", "body_mass_g"), ("attrition", "MonthlyIncome")],
)
def test_terms_and_coefficients(name, outcome, degree):
    data = problem(name, outcome, complete=True, held_out=0).train
    assert_fit_is_earths(tv.mars("regression", prod_degree=degree), data, f"{outcome} ~ .")


@pytest.mark.parametrize(
    "arguments",
    [
        {"prod_degree": 3, "nk": 61},
        {"prod_degree": 2, "nk": 41, "fast_k": 5, "fast_beta": 0, "thresh": 0},
        {"minspan": 3, "endspan": 5, "penalty": 4},
        {"prune_method": "none", "num_terms": 5},
        {"prune_method": "forward"},
        {"prune_method": "exhaustive"},
    ],
    ids=str,
)
def test_arguments(arguments):
    spec = tv.mars("regression").set_args(**arguments)
    fit = spec.fit("y ~ .", CONCRETE)
    code = f"library(parsnip); predict(fit({in_r(spec)}, y ~ ., d), d[1:6, ])"
    assert_same_as_r(fit.predict(CONCRETE[:6]), code.replace("fast_", "fast."), d=CONCRETE)


def test_few_rows_tiny_scales_and_negative_knots():
    spec = tv.mars("regression", prod_degree=2)
    assert_fit_is_earths(spec, CONCRETE[::25])
    centred = (pl.exclude("y") - pl.exclude("y").mean()) / 5000
    assert_fit_is_earths(spec, CONCRETE.with_columns(centred))


def test_case_weights():
    weights = np.random.default_rng(1).uniform(0.5, 2, CONCRETE.height)
    assert_fit_is_earths(tv.mars("regression"), CONCRETE, weights=weights)


@pytest.mark.parametrize("mode", ["regression", "classification"])
def test_every_route(mode, penguins):
    data = penguins.rename({"body_mass_g" if mode == "regression" else "sex": "y"})
    assert_routes_match_r(tv.mars(mode), data)


@pytest.mark.parametrize(("mode", "data"), [("regression", CONCRETE), ("classification", CLASSES)])
def test_a_search_with_submodels(mode, data):
    spec = tv.mars(mode, num_terms=tv.tune(), prod_degree=tv.tune())
    assert_search_matches_r(spec, tv.expand_grid(num_terms=[2, 4, 9], prod_degree=[1, 2]), data)


def test_importance_and_a_poisson_outcome():
    data = CONCRETE.with_columns(pl.col("y").round())
    fit = tv.mars("regression").set_engine("earth", glm={"family": "poisson"}).fit("y ~ .", data)
    used = fit.extract_fit_engine().evimp().filter(pl.col("nsubsets") > 0)
    assert_same_as_r(
        [used["Variable"], used[:, 1:].to_numpy(), fit.predict(data[:4])[".pred"]],
        """library(earth); m <- earth(y ~ ., d, glm = list(family = poisson)); found <- evimp(m)
        list(rownames(found), unname(unclass(found)[, c("nsubsets", "gcv", "rss")]),
             c(predict(m, d[1:4, ], type = "response")))""",
        d=data,
    )


@pytest.mark.parametrize(("mode", "data"), [("regression", CONCRETE), ("classification", CLASSES)])
def test_bagging_is_baguettes(mode, data):
    tv.set_seed(1)
    spec = tv.bag_mars(mode, num_terms=6).set_engine("earth", times=4)
    fit, type = spec.fit("y ~ .", data), "numeric" if mode == "regression" else "prob"
    assert_same_as_r(
        [tv.runif(1), fit.predict(data[:5], type), tv.vi(fit)["Importance"]],
        f"""library(baguette); set.seed(1); f <- fit({in_r(spec)}, y ~ ., d)
        sizes <- with(f$fit$imp, tapply(value, sub("-unused", "", term), sum))
        list(runif(1), predict(f, d[1:5, ], type = "{type}"), as.vector(rev(sort(sizes))))""",
        d=data,
    )


def test_a_stored_regression_still_has_its_submodels_and_a_glm_says_what_it_lacks():
    numbers = tv.mars("regression").fit("y ~ .", CONCRETE)
    smaller = pickle.loads(pickle.dumps(numbers)).predict(CONCRETE, num_terms=3)
    assert smaller.equals(numbers.predict(CONCRETE, num_terms=3))
    classes = pickle.loads(pickle.dumps(tv.mars("classification").fit("y ~ .", CLASSES)))
    with pytest.raises(tv.DataError, match="keep_data=True"):
        classes.predict(CLASSES, num_terms=2)


def test_a_tie_between_hinges_is_noted():
    with collect_corrections() as notes:
        tv.mars("regression").fit("y ~ .", CONCRETE.select("y", "age", twice=2 * pl.col("age")))
    assert notes == ["tie: two hinge functions gain the same"]


def test_a_constant_outcome_gets_an_intercept():
    fit = tv.mars("regression").fit("y ~ .", CONCRETE.with_columns(y=2.5))
    assert fit.tidy().rows() == [("(Intercept)", pytest.approx(2.5))]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"prune_method": "cv"}, "`prune_method` must be one of"),
        ({"num_terms": 0}, "`num_terms` must be"),
        ({"prod_degree": 1.5}, "`prod_degree` must be"),
        ({"nk": 10**6}, "`nk` must be"),
        ({"penalty": -0.5}, "`penalty` must be -1"),
        ({"glm": "poisson"}, "`glm` must be a dict"),
        ({"prune_method": "exhaustive", "nk": 151, "thresh": 0}, "would take too long"),
    ],
)
def test_mistakes_are_explained(arguments, message):
    with pytest.raises(tv.ArgumentError, match=message):
        tv.mars("regression").set_args(**arguments).fit("y ~ .", CONCRETE)
