import pickle

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval.testing import assert_same_as_r

BIRDS = tv.data("penguins").drop_nulls().drop("year").rename({"body_mass_g": "mass"})
TRAIN, NEW = BIRDS.gather_every(3), BIRDS.gather_every(41, offset=1)
CARS = tv.data("mtcars")
LM = tv.linear_reg()


def _recipe():
    return (
        tv.recipe("mass ~ species + bill_length_mm", TRAIN)
        .step_dummy("species")
        .step_normalize(tv.all_predictors())
    )


WORKFLOWS = {
    "workflow(mass ~ species * sex + bill_length_mm, linear_reg())": lambda: tv.workflow(
        "mass ~ species * sex + bill_length_mm", LM
    ),
    "workflow(mass ~ ., linear_reg(penalty = 10, engine = 'glmnet'))": lambda: tv.workflow(
        "mass ~ .", tv.linear_reg(penalty=10, engine="glmnet")
    ),
    "workflow(sex ~ mass + island, logistic_reg())": lambda: tv.workflow(
        "sex ~ mass + island", tv.logistic_reg()
    ),
    "workflow(workflow_variables(mass, c(sex, starts_with('bill'))), linear_reg())": lambda: (
        tv.workflow(tv.workflow_variables("mass", ["sex", tv.starts_with("bill")]), LM)
    ),
    """workflow() |> add_variables(mass, everything()) |>
         add_model(linear_reg(), formula = mass ~ sex * bill_depth_mm)""": lambda: (
        tv.workflow()
        .add_variables("mass", tv.everything())
        .add_model(LM, formula="mass ~ sex * bill_depth_mm")
    ),
    """workflow() |> add_formula(mass ~ sex + bill_depth_mm) |>
         add_model(linear_reg(), formula = mass ~ sexmale * bill_depth_mm)""": lambda: (
        tv.workflow()
        .add_formula("mass ~ sex + bill_depth_mm")
        .add_model(LM, formula="mass ~ sexmale * bill_depth_mm")
    ),
    """recipe(mass ~ species + bill_length_mm, train) |> step_dummy(species) |>
         step_normalize(all_predictors()) |>
         workflow(linear_reg(penalty = 5, engine = 'glmnet'))""": lambda: tv.workflow(
        _recipe(), tv.linear_reg(penalty=5, engine="glmnet")
    ),
}


@pytest.mark.parametrize("code", WORKFLOWS)
def test_a_fitted_workflow_predicts_and_draws_as_in_r(code):
    tv.set_seed(1)
    fitted = pickle.loads(pickle.dumps(WORKFLOWS[code]().fit(TRAIN)))
    ours = [
        tv.runif(1),
        fitted.predict(NEW.reverse()),
        fitted.augment(NEW),
        fitted.tidy()["estimate"],
    ]
    assert_same_as_r(
        ours,
        f"""
        library(tidymodels)
        loadNamespace("glmnet")
        set.seed(1)
        fitted <- fit({code}, train)
        list(runif(1), predict(fitted, new[nrow(new):1, ]), augment(fitted, new),
             tidy(fitted)$estimate)
        """,
        train=TRAIN,
        new=NEW,
    )


@pytest.mark.parametrize("kind", ["importance_weights", "frequency_weights"])
def test_case_weights_reach_the_model_the_recipe_and_the_metrics_as_in_r(kind):
    data = CARS.select("mpg", "wt", "hp", w=getattr(tv, kind)("carb"))
    tv.set_seed(1)
    recipe = tv.recipe("mpg ~ .", data).step_normalize("hp")
    by_recipe = tv.workflow(recipe, LM).add_case_weights("w")
    by_formula = by_recipe.remove_recipe().add_formula("mpg ~ .")
    ours = [
        by_recipe.fit(data).tidy(),
        by_formula.fit(data).glance(),
        by_recipe.fit_resamples(tv.vfold_cv(data, v=3)).collect_metrics(),
    ]
    assert_same_as_r(
        ours,
        """
        library(tidymodels)
        set.seed(1)
        rec <- recipe(mpg ~ ., data) |> step_normalize(hp)
        by_recipe <- workflow(rec, linear_reg()) |> add_case_weights(w)
        by_formula <- by_recipe |> remove_recipe() |> add_formula(mpg ~ .)
        list(tidy(fit(by_recipe, data)), glance(fit(by_formula, data)),
             collect_metrics(fit_resamples(by_recipe, vfold_cv(data, v = 3))))
        """,
        data=data,
    )


def test_parts_can_be_replaced_removed_and_extracted():
    recipe, glm = _recipe(), tv.linear_reg(engine="glm")
    start = tv.workflow("mass ~ sex", LM)
    fitted = start.remove_formula().add_recipe(recipe).update_model(glm).fit(TRAIN)
    assert start.extract_preprocessor() == "mass ~ sex"
    assert start.extract_spec_parsnip().engine == "lm"
    assert tv.extract_spec_parsnip(fitted).engine == "glm"
    assert tv.extract_recipe(fitted, estimated=False).steps == recipe.steps
    assert tv.extract_recipe(fitted).bake(NEW).columns[-1] == "species_Gentoo"
    assert tv.extract_fit_parsnip(fitted).tidy().equals(tv.tidy(fitted))
    assert "species_Gentoo" in repr(fitted)
    assert tv.tidy(tv.extract_fit_engine(fitted)).equals(fitted.tidy())
    assert fitted.tidy("recipe")["type"].to_list() == ["dummy", "normalize"]
    assert fitted.is_trained_workflow()
    assert not fitted.update_recipe(recipe).is_trained_workflow()
    assert start.update_formula("mass ~ .").preprocessor == "mass ~ ."
    picked = tv.workflow().add_variables("mass", "sex").update_variables("mass", "island")
    assert "Predictors: 'island'" in repr(picked)
    assert picked.remove_variables().preprocessor is None
    assert start.add_case_weights("a").update_case_weights("b").case_weights == "b"
    with pytest.warns(tv.TidyvalWarning, match="no recipe to remove"):
        assert start.remove_recipe().preprocessor == "mass ~ sex"


@pytest.mark.parametrize("skip", [False, True])
def test_a_step_on_the_outcome_is_scored_on_its_own_scale_and_can_be_undone(skip):
    logged = tv.workflow(tv.recipe("mpg ~ wt", CARS).step_log("mpg", skip=skip), LM)
    tv.set_seed(1)
    rmse = logged.fit_resamples(tv.vfold_cv(CARS, v=4)).collect_metrics()["mean"][0]
    restored = logged.fit(CARS).predict(CARS.select("wt"), "pred_int", original_scale=True)
    assert_same_as_r(
        [rmse, restored.to_numpy()],
        """
        library(tidymodels)
        set.seed(1)
        folds <- vfold_cv(mutate(mtcars, mpg = log(mpg)), v = 4)
        list(collect_metrics(fit_resamples(linear_reg(), mpg ~ wt, folds))$mean[1],
             exp(predict(lm(log(mpg) ~ wt, mtcars), mtcars, interval = "prediction")[, 2:3]))
        """,
    )


def test_a_formula_on_the_outcome_can_be_undone():
    fitted = tv.workflow("log10(mpg) ~ wt", LM).fit(CARS)
    restored = fitted.predict(CARS, original_scale=True)
    np.testing.assert_allclose(restored[".pred"], 10 ** fitted.predict(CARS)[".pred"])


def test_tuned_arguments_get_the_ranges_of_r():
    forest = tv.linear_reg(penalty=tv.tune("lambda"), mixture=tv.tune(), engine="glmnet")
    found = tv.extract_parameter_set_dials(tv.workflow("mpg ~ .", forest))
    assert_same_as_r(
        [tv.grid_regular(found, levels=2), found.extract_parameter_dials("mixture").range],
        """
        library(tidymodels)
        spec <- linear_reg(penalty = tune("lambda"), mixture = tune(), engine = "glmnet")
        found <- extract_parameter_set_dials(workflow(mpg ~ ., spec))
        list(grid_regular(found, levels = 2),
             unname(unlist(extract_parameter_dials(found, "mixture")$range)))
        """,
    )


LASSO = tv.logistic_reg(penalty=tv.tune(), engine="glmnet")
GLM = tv.workflow("sex ~ mass", tv.logistic_reg())


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: tv.workflow("sex ~ mas", tv.logistic_reg()).fit(TRAIN), "'mas'.*Did you mean"),
        (lambda: tv.workflow("sex ~ .", LASSO).fit(TRAIN), "'penalty'.*finalize_workflow"),
        (lambda: GLM.fit(TRAIN.filter(pl.col("sex") == "male")), "only one class.*strata"),
        (lambda: GLM.fit(TRAIN.clear()), "no rows. Check"),
        (lambda: GLM.predict(NEW), "Call fit"),
        (lambda: GLM.fit(TRAIN).predict(NEW, original_scale=True), "numeric predictions"),
        (lambda: GLM.add_formula("sex ~ ."), "update_formula"),
        (lambda: GLM.add_recipe(_recipe()), "remove_formula"),
        (lambda: GLM.add_model(LM), "update_model"),
        (lambda: GLM.remove_model().fit(TRAIN), "add_model"),
        (lambda: GLM.remove_formula().fit(TRAIN), "add_formula"),
        (lambda: GLM.add_case_weights("mass").fit(TRAIN), "importance_weights"),
        (lambda: tv.workflow(_recipe().prep()), "before prep"),
        (lambda: tv.workflow(LM), "`preprocessor` must be"),
        (lambda: tv.workflow(tv.recipe("~ .", TRAIN), LM).fit(TRAIN), "one outcome"),
        (
            lambda: tv.workflow(tv.recipe("mpg ~ hp", CARS).step_log("hp", skip=True), LM).fit(
                CARS
            ),
            "Remove `skip=True`",
        ),
    ],
)
def test_mistakes_name_the_cause_and_the_remedy(action, message):
    with pytest.raises(tv.TidyvalError, match=message):
        action()


def test_boosting_takes_a_column_whose_name_looks_like_a_pattern():
    data = tv.data("iris").rename({"Sepal.Width": "^width$"})
    recipe = tv.recipe("Sepal.Length ~ .", data).step_dummy("Species")
    fitted = tv.workflow(recipe, tv.boost_tree("regression", trees=2)).fit(data)
    assert fitted.predict(data).height == 150
