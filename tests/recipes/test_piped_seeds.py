import pytest

import tidyval as tv
from tidyval.testing import assert_same_as_r, r_answer

CARS = tv.data("mtcars").select("mpg", "wt", "hp", "am").head(12)
SEEDS = "c(unlist(lapply({0}$steps, function(s) c(s$seed_val, s[['seed']][1]))), runif(1))"


def seeds(recipe):
    held = (step.arguments.get("seed", step.arguments.get("seed_val")) for step in recipe.steps)
    return [float(seed) for seed in held if seed is not None]


def base():
    return tv.recipe("mpg ~ .", CARS).step_impute_bag("wt").step_log("hp")


def chained():
    return (
        base().update_role("am", new_role="id").check_range("wt").step_ica("wt", "hp").step_zv("hp")
    )


def stepwise():
    return base().settled().step_ica("wt", "hp").step_zv(tv.all_predictors())


def interrupted():
    start = base()
    tv.runif(2)
    return start.step_zv("hp").step_ica("wt", "hp").step_zv("hp")


START = "recipe(mpg ~ ., d) |> step_impute_bag(wt) |> step_log(hp)"
IN_R = {
    chained: f"{START} |> update_role(am, new_role = 'id') |> check_range(wt) |> "
    "step_ica(wt, hp) |> step_zv()",
    stepwise: f"{START}; rec <- rec |> step_ica(wt, hp) |> step_zv()",
    interrupted: f"{START}; runif(2); rec <- rec |> step_zv() |> step_ica(wt, hp) |> step_zv()",
}


@pytest.mark.parametrize("make", IN_R)
def test_steps_get_the_seeds_that_rs_pipe_gives_them(make):
    tv.set_seed(1)
    recipe = make()
    ours = [*seeds(recipe), tv.runif(1)[0]]
    code = f"library(recipes); set.seed(1); rec <- {IN_R[make]}; {SEEDS.format('rec')}"
    assert_same_as_r(ours, code, d=CARS)
    script = tv.to_r(recipe, data=False)
    assert_same_as_r(ours, f"{script}\n{SEEDS.format(script.split()[-1])}", df=CARS)


def test_a_chain_is_written_as_one_pipe():
    assert tv.to_r(chained(), data=False).count("<-") == 1


def test_the_start_of_a_chain_keeps_its_own_seeds():
    start = base()
    longer = start.step_zv("hp")
    flows = tv.workflow_set({"a": start, "b": longer}, {"lm": tv.linear_reg()})
    script = tv.to_r(flows, data=False)
    found = r_answer(f"{script}\nc(rec$steps[[1]]$seed_val, rec_2$steps[[1]]$seed_val)", df=CARS)
    assert list(found) == seeds(start) + seeds(longer)
    assert seeds(start) != seeds(longer) and start.steps[0].id == longer.steps[0].id
