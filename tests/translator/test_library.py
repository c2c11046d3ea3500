"""tidyval's own functions, reached from their signatures."""

import inspect

import pytest

import tidyval
from tidyval import rbase
from tidyval.translator import library
from tidyval.verbs.decorator import VERBS

SET_UP = """
library(tidymodels)
set.seed(5)
cars <- mtcars |> as_tibble() |> transmute(mpg, wt, hp, am = factor(am), cyl)
spec <- linear_reg()
"""

CASES = [
    "spec |> fit(mpg ~ wt, cars) |> tidy(conf.int = TRUE)",
    "fit(data = cars, formula = mpg ~ wt, object = spec) |> predict(new_data = cars[1:2, ])",
    "power <- 2; unname(coef(lm(mpg ~ poly(wt, power) + I(hp^power), cars))[2:4] * 2)",
    "model <- lm(as.formula(paste('mpg ~', 'wt')), cars); unname(model$residuals + resid(model))",
    "summary(lm(mpg ~ wt, cars))$r.squared",
    "am <- 1:3; initial_split(cars, st = am) |> testing()",
    "name <- 'am'; initial_split(cars, strata = all_of(name)) |> testing()",
    "vfold_cv(cars, 4)$splits[[2]]$in_id + 0",
    "tidy(initial_split(cars)) |> as.data.frame()",
    "get_rsplit(vfold_cv(cars, 4), 1) |> assessment()",
    "recipe(~wt, cars) |> step_slice(2:3, n()) |> prep() |> juice()",
    "head(vfold_cv(cars, 4), 2)$id",
    "mpg <- 0; cars |> group_by(am) |> metric_set(rmse, mae)(truth = mpg, estimate = hp)",
    """gap <- new_groupwise_metric(rmse, 'gap', function(x) diff(range(x$.estimate)))(am)
       gap(cars, mpg, hp)$.estimate""",
    "cars |> group_by(am) |> summarise(error = rmse_vec(mpg, hp))",
    "recipe(mpg ~ ., cars) |> step_log(all_numeric(), -mpg, base = 2) |> prep() |> juice()",
    "k <- -2; recipe(~wt, cars) |> step_mutate(a.b = wt^k) |> prep() |> bake(head(cars, 2))",
    "kept <- c(4, 6); recipe(~cyl, cars) |> step_filter(cyl %in% kept) |> prep() |> juice()",
    "ends <- c(-2, 0); grid_regular(penalty(ends), mixture(), levels = 2, filter = mixture > 0)",
    "best <- tibble(k = 3); nrow(vfold_cv(cars, v = best$k))",
    "cars |> add_rowindex() |> filter(.row == 2) |> pull(.row)",
    """bootstraps(cars, 1000) |>
         mutate(found = map(splits, ~ tibble(term = 'm', estimate = mean(analysis(.x)$wt)))) |>
         int_pctl(found)""",
]


@pytest.mark.parametrize("case", CASES)
def test_the_translation_gives_what_r_gives(case, assert_means_the_same):
    assert_means_the_same(SET_UP, case)


def test_every_verb_is_found_by_its_name():
    verbs = {verb.__name__ for verb in VERBS if verb.__module__.startswith("tidyval.")}
    assert [name for name in sorted(verbs) if library.find(name, "tidymodels", []) is None] == []


def test_no_helper_hides_a_function_of_tidyval():
    shared = {name for name in vars(rbase) if callable(getattr(tidyval, name, None))}
    assert {name for name in shared if library.find(name, None, []).module == "rbase"} == set()


def test_every_helper_has_a_docstring():
    helpers = {name: value for name, value in vars(rbase).items() if inspect.isfunction(value)}
    assert [name for name, helper in helpers.items() if not helper.__doc__] == []
