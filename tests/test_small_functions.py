"""Accessors, setters and constructors that no larger comparison with R happens to call."""

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval.testing import assert_r_parity, assert_same_as_r

CARS = tv.data("mtcars").select("mpg", "wt", "hp").head(12)
LM = tv.linear_reg()


def test_a_workflow_whose_parts_are_replaced_and_removed():
    data = CARS.with_columns(
        u=tv.importance_weights(CARS["wt"]), w=tv.importance_weights(CARS["hp"])
    )
    tree = tv.decision_tree().set_mode("regression").set_args(min_n=4)
    flow = tv.workflow("mpg ~ hp", tree).update_formula("mpg ~ wt").remove_formula()
    flow = flow.add_variables("mpg", "hp").update_variables("mpg", "wt").remove_variables()
    flow = flow.add_recipe(tv.recipe("mpg ~ hp", data)).update_recipe(tv.recipe("mpg ~ wt", data))
    flow = flow.remove_model().add_model(tree).update_model(LM)
    assert_r_parity(flow.add_case_weights("u").remove_case_weights().fit(data))
    weighted = tv.workflow("mpg ~ wt", LM).add_case_weights("u").update_case_weights("w")
    assert_r_parity(weighted.fit(data))


def test_the_parts_of_a_last_fit():
    tv.set_seed(1)
    split = tv.initial_split(CARS)
    spec = tv.finalize_model(tv.decision_tree("regression", min_n=tv.tune()), {"min_n": 3})
    flow = tv.workflow(tv.recipe("mpg ~ wt", CARS).step_center("wt"), spec)
    last = flow.last_fit(split, control=tv.control_last_fit())
    ours = {
        "trained": [tv.is_trained_workflow(flow), tv.is_trained_workflow(last.extract_workflow())],
        "centre": last.extract_recipe().tidy(1)["value"][0],
        "min_n": last.extract_spec_parsnip().args["min_n"],
        "cp": last.extract_fit_engine().cptable["CP"],
    }
    code = """
        library(tidymodels)
        set.seed(1)
        split <- initial_split(data)
        spec <- finalize_model(decision_tree("regression", min_n = tune()), list(min_n = 3))
        flow <- workflow(recipe(mpg ~ wt, data) |> step_center(wt), spec)
        last <- last_fit(flow, split, control = control_last_fit())
        list(trained = c(is_trained_workflow(flow), is_trained_workflow(extract_workflow(last))),
             centre = unname(tidy(extract_recipe(last), 1)$value),
             min_n = rlang::eval_tidy(extract_spec_parsnip(last)$args$min_n),
             cp = unname(extract_fit_engine(last)$cptable[, "CP"]))
    """
    assert_same_as_r(ours, code, data=CARS)


def test_a_set_of_given_workflows_loses_a_removed_option():
    flows = tv.as_workflow_set(a=tv.workflow("mpg ~ wt", LM), b=tv.workflow("mpg ~ hp", LM))
    flows = flows.option_add(metrics=tv.metric_set(tv.mae)).option_remove("metrics")
    tv.set_seed(1)
    done = flows.workflow_map("fit_resamples", resamples=tv.vfold_cv(CARS, v=2))
    code = """
        library(tidymodels)
        spec <- linear_reg()
        flows <- as_workflow_set(a = workflow(mpg ~ wt, spec), b = workflow(mpg ~ hp, spec)) |>
          option_add(metrics = metric_set(mae)) |> option_remove(metrics)
        set.seed(1)
        folds <- vfold_cv(data, v = 2)
        done <- workflow_map(flows, "fit_resamples", resamples = folds)
        collect_metrics(done)[c("wflow_id", ".metric", "mean")]
    """
    assert_same_as_r(done.collect_metrics().select("wflow_id", ".metric", "mean"), code, data=CARS)


def test_a_tailor_that_is_replaced_and_taken_out():
    doubled = tv.tailor().adjust_predictions_custom(**{".pred": "2 * .pred"})
    flow = tv.workflow("mpg ~ wt", LM).add_tailor(tv.tailor()).remove_tailor()
    fit = flow.add_tailor(tv.tailor()).update_tailor(doubled).fit(CARS)
    tables = [fit.extract_tailor().tidy(), fit.extract_postprocessor().tidy()]
    code = """
        library(tidymodels)
        doubled <- tailor() |> adjust_predictions_custom(.pred = 2 * .pred)
        flow <- workflow(mpg ~ wt, linear_reg()) |> add_tailor(tailor()) |> remove_tailor()
        fit <- flow |> add_tailor(tailor()) |> update_tailor(doubled) |> fit(data)
        list(predict(fit, data), tidy(extract_tailor(fit)), tidy(extract_postprocessor(fit)))
    """
    assert_same_as_r([fit.predict(CARS), *tables], code, data=CARS)


def test_the_parameters_of_a_tailor():
    methods = ["isotonic", "none"]
    parameters = [tv.lower_limit((0, 1)), tv.upper_limit((1, 3))]
    parameters += [tv.cal_method_class(methods), tv.cal_method_reg(methods)]
    code = """
        library(dials)
        all <- list(lower_limit(c(0, 1)), upper_limit(c(1, 3)),
                    cal_method_class(methods), cal_method_reg(methods))
        lapply(all, function(parameter) list(unname(parameter$label), value_seq(parameter, 2)))
    """
    assert_same_as_r([[p.label, p.value_seq(2)] for p in parameters], code, methods=methods)


def test_transformed_and_unknown_ranges():
    scales = (tv.transform_identity(), tv.transform_log(), tv.transform_log10())
    ours = [tv.penalty((0, 2), scale).value_seq(3) for scale in scales]
    ours.append(tv.mtry((2, tv.unknown())).finalize(CARS).value_seq(2))
    code = """
        library(dials)
        scales <- list(transform_identity(), transform_log(), transform_log10())
        c(lapply(scales, function(scale) value_seq(penalty(c(0, 2), scale), 3)),
          list(value_seq(finalize(mtry(c(2L, unknown())), data), 2)))
    """
    assert_same_as_r(ours, code, data=CARS)


@pytest.mark.parametrize(
    ("family", "outcome"), [("Gamma", "mpg"), ("quasipoisson", "mpg"), ("quasibinomial", "share")]
)
def test_families_with_a_dispersion(family, outcome):
    data = CARS.with_columns(share=pl.col("mpg") / 40)
    assert_r_parity(tv.glm(f"{outcome} ~ wt", family=getattr(tv, family)(), data=data).tidy())


def test_metrics_of_our_own_making():
    data = tv.data("two_class_example").head(20)
    gap = tv.new_numeric_metric(lambda y, guess: np.abs(y - guess).mean(), "minimize", name="m")
    hits = tv.new_class_metric(lambda y, guess: (y == guess).mean(), "maximize", name="m")
    sure = tv.new_prob_metric(lambda y, chances: np.max(chances), "maximize", name="m")
    calls = [(gap, "Class1", "Class2"), (hits, "truth", "predicted"), (sure, "truth", "Class1")]
    ours = [metric(data, *columns)[".estimate"][0] for metric, *columns in calls]
    code = """
        library(yardstick)
        gap <- new_numeric_metric(function(y, guess) mean(abs(y - guess)), "minimize")
        hits <- new_class_metric(function(y, guess) mean(y == guess), "maximize")
        sure <- new_prob_metric(function(y, chances) max(chances), "maximize")
        with(data, c(gap(Class1, Class2), hits(truth, predicted), sure(truth, Class1)))
    """
    assert_same_as_r(ours, code, data=data)


def test_brier_skill_of_vectors():
    data = tv.data("two_class_example").head(20)
    code = """
        brier <- function(chances) yardstick::brier_class_vec(data$truth, chances)
        1 - brier(data$Class1) / brier(rep(mean(data$truth == "Class1"), 20))
    """
    assert_same_as_r(tv.brier_skill_vec(data["truth"], data["Class1"]), code, data=data)


def test_a_random_id():
    tv.set_seed(1)
    assert_same_as_r(tv.rand_id("a", 7), "set.seed(1); recipes::rand_id('a', 7)")


def test_a_shipped_data_set():
    code = "data('crickets', package = 'modeldata', envir = environment()); crickets"
    assert_same_as_r(tv.data("crickets"), code)


def test_text_with_any_delimiter(tmp_path):
    text = "a|b\n1.5|x\nNA|y z\n"
    (tmp_path / "table.txt").write_text(text)
    code = "tibble::as_tibble(readr::read_delim(I(text), '|', show_col_types = FALSE)[])"
    assert_same_as_r(tv.read_delim(tmp_path / "table.txt", "|"), code, text=text)


def test_a_recipe_is_taken_out_of_a_workflow_and_finalised():
    cars = tv.data("mtcars")
    recipe = tv.recipe("mpg ~ wt", cars).step_poly("wt", degree=tv.tune())
    taken = tv.extract_preprocessor(tv.workflow(recipe, tv.linear_reg()))
    assert_same_as_r(
        tv.finalize_recipe(taken, {"degree": 3}).prep().bake(cars.head(2)),
        """
        library(tidymodels)
        rec <- step_poly(recipe(mpg ~ wt, cars), wt, degree = tune())
        taken <- extract_preprocessor(workflow(rec, linear_reg()))
        bake(prep(finalize_recipe(taken, list(degree = 3))), head(cars, 2))
        """,
        cars=cars,
    )
