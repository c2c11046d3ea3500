"""The discrim package only passes its arguments on, so these compare with MASS and klaR."""

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tests.parsnip.routes import R_RECIPE, dummy_recipe
from tidyval.testing import assert_same_as_r

MODELS = {
    "MASS::lda(y ~ ., d)": tv.discrim_linear(),
    "MASS::qda(y ~ ., d, prior = c(0.3, 0.7))": tv.discrim_quad().set_args(prior=[0.3, 0.7]),
    "klaR::rda(y ~ ., d, lambda = 0.4, gamma = 1e-3)": tv.discrim_regularized(
        frac_common_cov=0.4, frac_identity=1e-3
    ),
    "klaR::NaiveBayes(y ~ ., d, usekernel = TRUE, adjust = 3, fL = 1)": tv.naive_Bayes(
        smoothness=3, Laplace=1
    ),
    "klaR::NaiveBayes(y ~ ., d)": tv.naive_Bayes().set_args(usekernel=False),
}
R_ANSWER = "function(p) list(as.character(p$class), unname(p$posterior))"


def answer(fit, new):
    return [fit.predict(new).to_series().cast(pl.String), fit.predict(new, "prob").to_numpy()]


@pytest.mark.parametrize("code", MODELS)
def test_by_formula_and_by_recipe(with_outcome, code):
    data, spec = with_outcome("pair"), MODELS[code]
    if "type" in data:
        # Too few of the large homes are flats for a covariance.
        data = data.with_columns(type=tv.factor(data["type"] == "Residential"))
    fits = spec.fit("y ~ .", data), tv.workflow(dummy_recipe(data), spec).fit(data)
    assert_same_as_r(
        [answer(fit, data[:5]) for fit in fits],
        f"""library(recipes); baked <- as.data.frame(bake(prep({R_RECIPE}), NULL))
        lapply(list(as.data.frame(d), baked), function(d)
          ({R_ANSWER})(predict({code}, d[1:5, ])))""",
        d=data,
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
