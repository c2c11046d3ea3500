"""Comparisons with R that many engines share. The outcome is named y."""

import numpy as np
import polars as pl

import tidyval as tv
from tidyval.testing import assert_same_as_r

NEW_ROWS = 4


def jittered(data):
    """The data with no equidistant rows, whose order R leaves to chance."""
    generator = np.random.default_rng(1)
    numbers = data.select(pl.selectors.numeric())
    return data.with_columns(one + generator.random(len(one)) / 8 for one in numbers)


def in_r(spec):
    def listed(arguments):
        for name, value in arguments.items():
            if value is not None:
                yield f"{name} = {str(value).upper() if isinstance(value, bool) else repr(value)}"

    main, engine = (", ".join(listed(one)) for one in (spec.args, spec.eng_args))
    return f"{spec.model}('{spec.mode}', {main}) |> set_engine('{spec.engine}', {engine})"


def _attached(libraries):
    return "".join(f"library({name}); " for name in libraries.split())


def dummy_recipe(data):
    recipe = tv.recipe("y ~ .", data).step_dummy(tv.all_nominal_predictors())
    return recipe.step_normalize(tv.all_predictors())


R_RECIPE = """recipe(y ~ ., d) |> step_dummy(all_nominal_predictors()) |>
  step_normalize(all_predictors())"""


def assert_routes_match_r(
    spec, data, tolerance="equal", probabilities="predict(m, new, 'prob')", libraries=""
):
    """Predictions and the stream after a formula, a workflow's formula, and two recipes."""
    is_new = pl.Series(np.arange(data.height) % (data.height // NEW_ROWS) == 1)
    train, new = data.filter(~is_new), data.filter(is_new)
    tv.set_seed(1)
    fits = [spec.fit("y ~ .", train)]
    for preprocessor in ("y ~ .", tv.recipe("y ~ .", train), dummy_recipe(train)):
        fits.append(tv.workflow(preprocessor, spec).fit(train))
    ours = {"next": tv.runif(1), "first": [fit.predict(new) for fit in fits]}
    more = ""
    if spec.mode == "classification":
        ours["chances"] = [fit.predict(new, "prob").to_numpy() for fit in fits]
        more = f", chances = lapply(fits, function(m) unname(as.matrix({probabilities})))"
    assert_same_as_r(
        ours,
        _attached(libraries)
        + f"""library(parsnip); library(recipes); library(workflows); set.seed(1)
        spec <- {in_r(spec)}
        fits <- list(fit(spec, y ~ ., d))
        for (one in list(y ~ ., recipe(y ~ ., d), {R_RECIPE}))
          fits <- c(fits, list(fit(workflow(one, spec), d)))
        list(`next` = runif(1), first = lapply(fits, predict, new){more})""",
        tolerance=tolerance,
        d=train,
        new=new,
    )


def assert_search_matches_r(spec, grid, data, tolerance="equal", libraries=""):
    tv.set_seed(1)
    folds = tv.vfold_cv(data, v=3)
    results = tv.workflow(dummy_recipe(data), spec).tune_grid(folds, grid=grid)
    assert_same_as_r(
        results.collect_metrics(summarize=False),
        f"""{_attached(libraries)}library(tidymodels); set.seed(1)
        folds <- vfold_cv(d, v = 3)
        results <- tune_grid(workflow({R_RECIPE}, {in_r(spec)}), folds, grid = grid)
        collect_metrics(results, summarize = FALSE)""",
        tolerance=tolerance,
        d=data,
        grid=grid,
    )
