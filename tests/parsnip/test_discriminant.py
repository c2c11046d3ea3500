"""To record R's answers anew, R also needs discrim."""

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tests.parsnip.routes import assert_routes_match_r, assert_search_matches_r, jittered
from tidyval.testing import assert_same_as_r

MODELS = [
    tv.discrim_linear(),
    tv.discrim_quad(),
    tv.discrim_regularized(frac_common_cov=0.4, frac_identity=1e-3),
    tv.naive_Bayes(smoothness=3, Laplace=1),
    tv.naive_Bayes().set_args(usekernel=False),
]
R_ANSWER = "function(p) list(as.character(p$class), unname(p$posterior))"


def answer(fit, new):
    return [fit.predict(new).to_series().cast(pl.String), fit.predict(new, "prob").to_numpy()]


@pytest.mark.parametrize("spec", MODELS, ids=lambda spec: spec.model)
def test_every_route_is_discrims(with_outcome, spec):
    data = with_outcome("pair")
    if "type" in data:
        # Too few of the large homes are flats for a covariance.
        data = data.with_columns(type=tv.factor(data["type"] == "Residential"))
    if spec.engine == "klaR":
        # rda fails on polynomial contrasts. Rounding picks the density's point for a middle value.
        data = jittered(data).with_columns(
            tv.factor(one, ordered=False) for one in data.select(pl.col(pl.Enum))
        )
    assert_routes_match_r(spec, data, libraries="discrim")


@pytest.mark.parametrize(
    ("spec", "grid"),
    [
        (MODELS[2].update(frac_common_cov=tv.tune()), {"frac_common_cov": [0.1, 0.9]}),
        (tv.naive_Bayes(smoothness=tv.tune()), {"smoothness": [1.0, 1.5]}),
    ],
)
def test_a_search_is_discrims(spec, grid):
    data = tv.data("two_class_dat")[:200].rename({"Class": "y"})
    assert_search_matches_r(spec, pl.DataFrame(grid), data, libraries="discrim")


def test_priors(penguins):
    spec = tv.discrim_quad().set_args(prior=[0.3, 0.7])
    assert_same_as_r(
        answer(spec.fit("sex ~ bill_depth_mm + body_mass_g", penguins), penguins[:5]),
        f"""m <- MASS::qda(sex ~ bill_depth_mm + body_mass_g, d, prior = c(0.3, 0.7))
        ({R_ANSWER})(predict(m, d[1:5, ]))""",
        d=penguins,
    )


def test_collinear_predictors_and_three_classes(penguins):
    data = penguins.with_columns(twice=2 * pl.col.bill_depth_mm)
    with pytest.warns(tv.TidyvalWarning, match="collinear"):
        fit = tv.discrim_linear().fit("island ~ .", data)
    assert_same_as_r(
        [answer(fit, data[::40]), abs(fit.fit.scaling)],
        f"""m <- suppressWarnings(MASS::lda(island ~ ., d))
        list(({R_ANSWER})(predict(m, new)), unname(abs(m$scaling)))""",
        d=data,
        new=data[::40],
    )


@pytest.mark.parametrize("smooth", [True, False])
def test_naive_bayes_with_flags_unseen_levels_and_missing_values(penguins, smooth):
    data = penguins.select("species", "island", "bill_depth_mm", male=pl.col.sex == "male")
    new = data[::50].with_columns(data["bill_depth_mm"][::50].scatter(1, None))
    assert_same_as_r(
        answer(tv.naive_Bayes().set_args(usekernel=smooth).fit("species ~ .", data), new),
        f"""m <- klaR::NaiveBayes(d[-1], d$species, usekernel = {str(smooth).upper()})
        ({R_ANSWER})(predict(m, as.data.frame(new)))""",
        d=data,
        new=new,
    )


@pytest.mark.parametrize(
    ("spec", "name", "code"),
    [
        (tv.naive_Bayes(), "smoothness", "NaiveBayes(y ~ ., a, usekernel = TRUE, adjust = value)"),
        (
            tv.discrim_regularized(frac_identity=0),
            "frac_common_cov",
            "rda(y ~ ., a, lambda = value, gamma = 0)",
        ),
    ],
)
def test_a_search(spec, name, code):
    data = tv.data("two_class_dat").rename({"Class": "y"})
    tv.set_seed(1)
    results = tv.workflow("y ~ .", spec.update({name: tv.tune()})).tune_grid(
        tv.vfold_cv(data, v=3),
        grid=pl.DataFrame({name: [0.6, 1]}),
        metrics=tv.metric_set(tv.brier_class),
    )
    assert_same_as_r(
        results.collect_metrics()["mean"],
        f"""library(rsample); set.seed(1); splits <- vfold_cv(as.data.frame(d), v = 3)$splits
        sapply(c(0.6, 1), function(value) mean(sapply(splits, function(s) {{
          a <- analysis(s); b <- assessment(s)
          yardstick::brier_class_vec(b$y, predict(klaR::{code}, b)$posterior[, 1])
        }})))""",
        d=data,
    )


def test_regularisation_that_is_not_given_is_chosen_to_suit_the_data():
    generator = np.random.default_rng(1)
    x = generator.normal(size=(200, 3)) * np.repeat([1, 4], 100)[:, None]
    fit = tv.discrim_regularized().fit_xy(x, np.repeat(["a", "b"], 100))
    assert (fit.predict(x).to_series().to_physical() == np.repeat([0, 1], 100)).mean() > 0.85


def test_a_far_row_goes_to_the_nearer_class():
    data = pl.DataFrame({"x": [-1, 0, 1, 19, 20, 21], "y": list("aaabbb")})
    fit = tv.naive_Bayes().set_args(usekernel=False).fit("y ~ x", data)
    assert fit.predict(pl.DataFrame({"x": [45, 500]})).to_series().to_list() == ["b", "b"]


def test_covariances_that_cannot_be_estimated_are_named(penguins):
    with pytest.raises(tv.DataError, match=r"'Chinstrap'.*islandDream"):
        tv.discrim_quad().fit("species ~ .", penguins)
    with pytest.raises(tv.FitError, match="frac_identity"):
        tv.discrim_regularized(frac_common_cov=0, frac_identity=0).fit("species ~ .", penguins)
    with pytest.raises(tv.ArgumentError, match="`prior`"):
        tv.discrim_linear().set_args(prior=[0.5, 0.5]).fit("species ~ .", penguins)
