"""What R saved before it was trained is written out as Python, and then gives R's results."""

import pytest

import tidyval as tv
from tidyval.testing import assert_same_as_r
from tidyval.translator.program import translate_program

pytestmark = [pytest.mark.requires_r, pytest.mark.filterwarnings("ignore::tidyval.TidyvalWarning")]

SET_UP = """library(tidymodels); set.seed(1)
d <- modeldata::penguins %>% filter(!is.na(body_mass_g)) %>% rename(`bill depth` = bill_depth_mm)
"""
PLANS = {
    "steps": """recipe(body_mass_g ~ ., d) %>% step_impute_mode(sex) %>%
      step_mutate(long = bill_length_mm > 40 + top, s = ifelse(island %in% c("Dream"), 1, 0)) %>%
      step_novel(all_nominal_predictors()) %>% step_other(island, threshold = 0.2) %>%
      step_dummy(all_nominal_predictors(), one_hot = TRUE) %>% step_zv(all_predictors()) %>%
      step_interact(~ bill_length_mm:starts_with("sex")) %>% step_ns(`bill depth`, deg_free = 3) %>%
      step_filter(flipper_length_mm > 180) %>% step_log(body_mass_g, base = 10) %>%
      step_normalize(all_numeric(), -body_mass_g)""",
    "roles": """recipe(d) %>% update_role(species, new_role = "outcome") %>%
      update_role(island, new_role = "id") %>% update_role(ends_with("mm")) %>%
      add_role(bill_length_mm, new_role = "size") %>% step_center(has_role("size")) %>%
      step_pca(all_predictors(), num_comp = 1)""",
    "imputing": """recipe(species ~ ., d) %>% step_impute_knn(sex, neighbors = 3,
      impute_with = imp_vars(ends_with("mm"))) %>% step_corr(all_numeric(), threshold = 0.8) %>%
      step_nzv(all_predictors()) %>% step_YeoJohnson(bill_length_mm) %>% step_rm(island)""",
    "made in a function": """(function(rows) recipe(species ~ ., rows) %>%
      step_sqrt(body_mass_g) %>% step_unknown(sex) %>% step_naomit(everything()))(d)""",
}


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", PLANS)
def test_a_saved_recipe_bakes_as_in_r(run, name):
    tv.r.eval(f"{SET_UP}plan <- {PLANS[name]}; save(plan, file = 'plan.rda')")
    source = "library(tidymodels); top <- 5; load('plan.rda'); x <- bake(prep(plan), NULL)"
    assert_same_as_r(
        run(source)["x"], f"{SET_UP}plan <- {PLANS[name]}; top <- 5; bake(prep(plan), NULL)"
    )


def test_a_saved_workflow_is_searched_as_in_r(run):
    plans = f"""{SET_UP}
    tree <- decision_tree(tree_depth = tune(), min_n = 10) %>% set_engine("rpart", xval = 0) %>%
      set_mode("classification")
    flow <- workflow(recipe(species ~ ., d) %>% step_impute_mode(sex), tree)
    plain <- workflow(body_mass_g ~ log(bill_length_mm) + species, linear_reg())
    folds <- vfold_cv(d, 3); scores <- metric_set(accuracy, kap)
    keep <- control_grid(save_pred = TRUE)
    """
    use = """set.seed(2)
    found <- tune_grid(flow, folds, grid = tibble(tree_depth = 1:2), metrics = scores,
      control = keep)
    x <- list(collect_metrics(found)$mean, nrow(collect_predictions(found)), tidy(fit(plain, d)))
    """
    tv.r.eval(f"{plans}save(flow, folds, scores, keep, d, file = 'a.rda'); saveRDS(plain, 'b.rds')")
    source = f"library(tidymodels); load('a.rda'); plain <- readRDS('b.rds')\n{use}"
    assert_same_as_r(run(source)["x"], f"{plans}{use}x")
    assert ").step_impute_mode(" in "".join(tv.translate_r(source).split())


@pytest.mark.parametrize(
    ("plan", "reason"),
    [
        ("prep(recipe(species ~ ., d))", "holds an object that only R can use"),
        ("fit(workflow(sex ~ ., logistic_reg()), d)", "holds an object that only R can use"),
        ("structure(list(flour = 2), class = 'recipe')", "holds an object that only R can use"),
        ("(function(k) step_mutate(recipe(d), z = body_mass_g * k))(2)", "it reads `k`"),
        ("step_dummy(recipe(d), sex, naming = function(...) 'a')", "`naming` is a function"),
        ("step_shuffle(recipe(d), sex)", r"step_shuffle() is not covered"),
        ("rand_forest(trees = top)", "`top` is not defined"),
        ("add_variables(workflow(), species, sex)", "more than a recipe"),
        ("update_role_requirements(update_role(recipe(d), sex, new_role = 'a'), 'a', bake = FALSE)",
         "requirements"),
    ],
)  # fmt: skip
def test_what_no_call_is_sure_to_make_is_marked(plan, reason):
    tv.r.eval(f"{SET_UP}saveRDS({plan}, 'plan.rds')")
    assert reason in translate_program("x <- readRDS('plan.rds')").problems[0].reason


def test_the_only_object_of_a_file_is_got_by_the_name_that_load_gives(run):
    tv.write_rdata("one.RData", cars=tv.data("mtcars"))
    assert run("x <- get(load('one.RData'))")["x"].equals(tv.data("mtcars"))
