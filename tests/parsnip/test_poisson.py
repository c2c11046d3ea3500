"""To record R's answers anew, R also needs poissonreg."""

import polars as pl

import tidyval as tv
from tests.parsnip.routes import assert_routes_match_r, assert_search_matches_r
from tidyval.testing import assert_same_as_r


def test_every_route_of_glm(with_outcome):
    assert_routes_match_r(tv.poisson_reg(), with_outcome("count"), libraries="poissonreg")


def test_an_offset_tables_and_raw_predictions(cars):
    fit = tv.poisson_reg().fit("carb ~ wt + offset(log(gear))", cars)
    assert_same_as_r(
        [fit.tidy(), fit.glance(), fit.predict(cars[:3]), fit.predict(cars[:3], "raw")[".pred"]],
        """library(poissonreg); library(broom); new <- d[1:3, ]
        f <- fit(poisson_reg(), carb ~ wt + offset(log(gear)), d)
        list(tidy(f), glance(f), predict(f, new), unname(predict(f, new, "raw")))""",
        d=cars,
    )


def test_glmnet_predicts_counts_and_tunes_its_penalty(cars):
    spec = tv.poisson_reg(penalty=0.05, mixture=0.5, engine="glmnet")
    fit = spec.fit("carb ~ .", cars)
    assert_same_as_r(
        [fit.predict(cars[:3]), fit.tidy()],
        """library(poissonreg)
        spec <- poisson_reg(penalty = 0.05, mixture = 0.5, engine = "glmnet")
        f <- fit(spec, carb ~ ., d); list(predict(f, d[1:3, ]), tidy(f))""",
        tolerance="glmnet",
        d=cars,
    )
    # poissonreg's submodels are on the wrong scale, so each of these candidates has its own fit.
    grid = pl.DataFrame({"penalty": [0.02, 0.2], "mixture": [0.3, 0.9]})
    tuned, data = spec.update(penalty=tv.tune(), mixture=tv.tune()), cars.rename({"carb": "y"})
    assert_search_matches_r(tuned, grid, data, "glmnet", "poissonreg")


def test_submodels_are_counts_where_poissonreg_gives_their_logarithms(cars):
    fit = tv.poisson_reg(penalty=0.05, engine="glmnet").fit("carb ~ .", cars)
    many = fit.multi_predict(cars[:3], penalty=[0.02, 0.2]).explode(".pred").unnest(".pred")
    assert_same_as_r(
        many[".pred"].log(),
        """library(poissonreg)
        f <- fit(poisson_reg(penalty = 0.05, engine = "glmnet"), carb ~ ., d)
        dplyr::bind_rows(multi_predict(f, d[1:3, ], penalty = c(0.02, 0.2))$.pred)$.pred""",
        tolerance="glmnet",
        d=cars,
    )
