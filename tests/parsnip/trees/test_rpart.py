import pickle

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tidyval as tv
from tests.parsnip.trees.problems import problem
from tidyval.core.errors import ArgumentError, DataError, TidyvalWarning
from tidyval.parsnip.training import fit_training, prepare_formula
from tidyval.testing import assert_same_as_r, r_answer

PROBLEMS = [
    ("penguins", "species"),
    ("penguins", "body_mass_g"),
    ("credit_data", "Status"),
    ("credit_data", "Home"),
    ("attrition", "Attrition"),
    ("hpc_data", "class"),
    ("Sacramento", "price"),
    ("ames", "Sale_Price"),
]
EVERYTHING = """
list(
  predictions = predict(f, test, type = "{type}"),
  cptable = as.data.frame(f$fit$cptable),
  importance = as.list(f$fit$variable.importance[sort(names(f$fit$variable.importance),
                                                      method = "radix")]),
  next_draw = runif(1)
)
"""


def everything(fit, case):
    return {
        "predictions": fit.predict(case.test, type=case.type),
        "cptable": fit.fit.cptable,
        "importance": dict(fit.fit.importance().sort("Variable").rows()),
        "next_draw": tv.runif(1),
    }


@pytest.mark.parametrize("missing", [0, 0.15])
@pytest.mark.parametrize(("name", "outcome"), PROBLEMS)
def test_predictions_cp_table_importance_and_stream(name, outcome, missing):
    case = problem(name, outcome, missing)
    tv.set_seed(1)
    fit = tv.decision_tree(case.mode, cost_complexity=0.005).fit(case.formula, case.train)
    code = f"""library(parsnip); set.seed(1)
    f <- fit(decision_tree("{case.mode}", cost_complexity = 0.005), {case.formula}, train)"""
    code += EVERYTHING.format(type=case.type)
    assert_same_as_r(everything(fit, case), code, **case.frames)


@pytest.mark.parametrize(("name", "outcome"), PROBLEMS[:5])
def test_by_recipe(name, outcome):
    case = problem(name, outcome, complete=True)
    recipe = tv.recipe(case.formula, case.train).step_normalize(tv.all_numeric_predictors())
    spec = tv.decision_tree(case.mode, tree_depth=4, min_n=12)
    tv.set_seed(1)
    fit = tv.workflow(recipe, spec).fit(case.train)
    assert_same_as_r(
        [fit.predict(case.test), tv.runif(1)],
        f"""library(parsnip); library(recipes); library(workflows)
        rec <- step_normalize(recipe({case.formula}, train), all_numeric_predictors())
        set.seed(1)
        f <- fit(workflow(rec, decision_tree("{case.mode}", tree_depth = 4, min_n = 12)), train)
        list(predict(f, test), runif(1))""",
        **case.frames,
    )


@pytest.mark.parametrize(
    ("arguments", "in_r"),
    [
        ({"usesurrogate": 0, "xval": 0}, "usesurrogate = 0, xval = 0"),
        ({"usesurrogate": 1, "xval": 0}, "usesurrogate = 1, xval = 0"),
        ({"maxsurrogate": 1}, "maxsurrogate = 1"),
        ({"maxsurrogate": 0}, "maxsurrogate = 0"),
        ({"minbucket": 4, "model": True}, "minbucket = 4, model = TRUE"),
        ({"xval": 3}, "xval = 3"),
        ({"parms": {"split": "information"}}, "parms = list(split = 'information')"),
    ],
)
def test_engine_arguments(arguments, in_r):
    case = problem("credit_data", "Status", 0.15)
    tv.set_seed(1)
    spec = tv.decision_tree(case.mode).set_engine("rpart", **arguments)
    code = f"""library(parsnip); set.seed(1)
    f <- fit(set_engine(decision_tree("{case.mode}"), "rpart", {in_r}), Status ~ ., train)"""
    code += EVERYTHING.format(type="prob")
    assert_same_as_r(everything(spec.fit(case.formula, case.train), case), code, **case.frames)


@pytest.mark.parametrize(("name", "outcome"), [PROBLEMS[1], PROBLEMS[2], PROBLEMS[4]])
@pytest.mark.parametrize("whole", [True, False])
def test_case_weights(name, outcome, whole):
    case = problem(name, outcome, 0.05)
    weights = tv.runif(len(case.train), 0, 4)
    weights = np.floor(weights) if whole else weights
    tv.set_seed(1)
    spec = tv.decision_tree(case.mode)
    fit = spec.fit(case.formula, case.train, case_weights=tv.importance_weights(weights))
    code = f"""library(parsnip); set.seed(1)
    f <- fit(decision_tree("{case.mode}"), {case.formula}, train,
             case_weights = importance_weights(w))"""
    code += EVERYTHING.format(type=case.type)
    assert_same_as_r(everything(fit, case), code, w=weights, **case.frames)


def test_probabilities_do_not_depend_on_the_scale_of_the_weights():
    case = problem("credit_data", "Status")
    spec = tv.decision_tree(case.mode)
    small = tv.importance_weights(np.full(len(case.train), 2.0**-10))
    weighted = spec.fit(case.formula, case.train, case_weights=small)
    plain = spec.fit(case.formula, case.train)
    assert np.allclose(weighted.predict(case.test, "prob"), plain.predict(case.test, "prob"))


@pytest.mark.parametrize(
    ("name", "outcome"), [*PROBLEMS[:2], *PROBLEMS[3:5], ("iris", "Petal.Width")]
)
def test_printout(name, outcome):
    case = problem(name, outcome)
    fit = tv.decision_tree(case.mode).fit(case.formula, case.train)
    assert_same_as_r(
        repr(fit.fit).split("\n"),
        f"capture.output(print(rpart::rpart({case.formula}, train)))",
        train=case.train,
    )


@pytest.mark.parametrize(("name", "outcome"), [PROBLEMS[1], PROBLEMS[2]])
def test_growing_in_full_and_pruning_back(name, outcome):
    case = problem(name, outcome)
    tv.set_seed(1)
    fit = tv.decision_tree(case.mode, cost_complexity=0).fit(case.formula, case.train)
    pruned = fit.fit.prune(0.02)
    assert_same_as_r(
        [pruned.cptable, pruned.frame.select("node", "var", "n", "wt", "dev")],
        f"""library(rpart); set.seed(1); f <- prune(rpart({case.formula}, train, cp = 0), 0.02)
        list(as.data.frame(f$cptable),
             cbind(node = as.integer(rownames(f$frame)), f$frame[c("var", "n", "wt", "dev")]))""",
        train=case.train,
    )


def test_pruning_path():
    case = problem("penguins", "sex")
    tv.set_seed(1)
    fit = tv.workflow(case.formula, tv.decision_tree(case.mode)).fit(case.train)
    assert_same_as_r(
        tv.pruning_path(fit),
        """set.seed(1); t <- unname(rpart::rpart(sex ~ ., train)$cptable)
        data.frame(cost_complexity = t[, 1], leaves = t[, 2] + 1, rel_error = t[, 3],
                   xerror = t[, 4], xstd = t[, 5])""",
        train=case.train,
    )
    with pytest.raises(ArgumentError, match="needs a fitted decision_tree"):
        tv.pruning_path(tv.decision_tree())


@given(
    st.sampled_from(PROBLEMS[:5]),
    st.floats(-5, -0.5),
    st.integers(1, 8),
    st.sampled_from([0, 1e-3]),
)
def test_a_submodel_is_the_tree_fitted_alone(which, log_cp, depth, fitted_cp):
    case = problem(*which, 0.15)
    settings = {"cost_complexity": 10**log_cp, "tree_depth": depth}
    large = tv.decision_tree(case.mode, cost_complexity=fitted_cp, min_n=6)
    alone = tv.decision_tree(case.mode, min_n=6, **settings).fit(case.formula, case.train)
    served = large.fit(case.formula, case.train).predict(case.test, case.type, **settings)
    assert served.equals(alone.predict(case.test, case.type))


@given(st.sampled_from(PROBLEMS[:5]), st.lists(st.integers(2, 40), min_size=2, max_size=4))
def test_fits_that_share_a_task_are_those_fitted_alone(which, sizes):
    case = problem(*which, 0.15)
    spec = tv.decision_tree(case.mode, cost_complexity=0)
    training = prepare_formula(spec, case.formula, case.train)
    for min_n in sizes:
        shared = fit_training(spec.set_args(min_n=min_n), training)
        alone = spec.set_args(min_n=min_n).fit(case.formula, case.train)
        assert shared.fit.frame.equals(alone.fit.frame)


def test_a_grid_ranks_as_in_r():
    case = problem("credit_data", "Status")
    spec = tv.decision_tree(
        case.mode, cost_complexity=tv.tune(), tree_depth=tv.tune(), min_n=tv.tune()
    )
    tv.set_seed(1)
    grid = tv.crossing(cost_complexity=[1e-6, 0.02], tree_depth=[2, 9], min_n=[5, 25])
    results = tv.workflow(case.formula, spec).tune_grid(tv.vfold_cv(case.train, 3), grid=grid)
    assert_same_as_r(
        results.collect_metrics(),
        """library(parsnip); library(tune); set.seed(1)
        spec <- decision_tree("classification", cost_complexity = tune(), tree_depth = tune(),
                              min_n = tune())
        collect_metrics(tune_grid(spec, Status ~ ., rsample::vfold_cv(train, 3), grid = grid))""",
        train=case.train,
        grid=grid,
    )


def test_an_even_leaf_predicts_the_first_class():
    data = pl.DataFrame({"x": [1, 1, 1, 1], "y": ["b", "a", "b", "a"]})
    fit = tv.decision_tree("classification").fit("y ~ x", data)
    assert_same_as_r(
        [fit.predict(data), fit.fit.cptable],
        """library(parsnip); data$y <- factor(data$y)
        f <- fit(decision_tree("classification"), y ~ x, data)
        list(predict(f, data), as.data.frame(f$fit$cptable[, 1:3, drop = FALSE]))""",
        data=data,
    )


def test_rows_with_no_predictor_are_left_out():
    data = tv.data("penguins").select("year", "bill_length_mm", "body_mass_g")
    with pytest.warns(TidyvalWarning, match="2 of 344 rows have no predictor"):
        fit = tv.decision_tree("regression", cost_complexity=0.005).fit("year ~ .", data)
    expected = r_answer("rpart::rpart(year ~ ., data, cp = 0.005)$frame$n", data=data)
    assert fit.fit.frame["n"].to_list() == list(expected)
    assert fit.predict(data)[".pred"].null_count() == 0


@pytest.mark.parametrize(
    "x",
    [[1.0, np.nextafter(1.0, 2)], [-1.7e308, 1.7e308], [1.6e308, 1.7e308], [0.0, 5e-324]],
)
def test_any_two_values_can_be_told_apart(x):
    data = pl.DataFrame({"x": x, "y": [1.0, 2.0]})
    fit = tv.decision_tree("regression", min_n=2).fit("y ~ x", data)
    assert fit.predict(data)[".pred"].to_list() == [1, 2]


@pytest.mark.parametrize("rows", [1, 50])
def test_a_constant_outcome_gives_the_root(rows):
    data = pl.DataFrame({"x": range(rows), "y": [0.1] * rows})
    fit = pickle.loads(pickle.dumps(tv.decision_tree("regression", "rpart", 0).fit("y ~ x", data)))
    assert tv.pruning_path(fit)["leaves"].to_list() == [1]
    assert fit.fit.importance().is_empty()
    assert np.allclose(fit.predict(data), 0.1)
    assert "1) root" in repr(fit)


def test_a_factor_with_a_level_for_each_row():
    names = [f"row {row}" for row in range(6000)]
    data = pl.DataFrame({"id": names, "y": np.arange(6000.0) % 7})
    fit = tv.decision_tree("regression", cost_complexity=0).fit("y ~ id", data)
    assert np.allclose(fit.predict(data)[".pred"], data["y"])
    with pytest.raises(DataError, match="every subset of a factor's levels, and 'id'"):
        tv.decision_tree("classification").fit("y ~ id", data.cast({"y": pl.String}))


@pytest.mark.parametrize(
    "arguments",
    [
        {"tree_depth": 31},
        {"cost_complexity": "deep"},
        {"min_n": 0},
        {"xval": 1},
        {"usesurrogate": 3},
        {"model": False},
        {"parms": {"prior": [0.5, 0.5]}},
    ],
)
def test_bad_arguments_are_named(arguments):
    spec = tv.decision_tree("classification").set_args(**arguments)
    with pytest.raises(ArgumentError, match=next(iter(arguments))):
        spec.fit("Species ~ .", tv.data("iris"))


def test_limits_of_the_data():
    spec, cars = tv.decision_tree("regression"), tv.data("mtcars")
    with pytest.warns(TidyvalWarning, match="`min_n` is 40, but there are 32 rows"):
        spec.set_args(min_n=40).fit("mpg ~ .", cars)
    for scale in (1e200, 1e-200):
        with pytest.raises(DataError, match="Rescale"):
            spec.fit("mpg ~ .", cars.with_columns(pl.col("mpg") * scale))
    with pytest.raises(DataError, match="Every predictor is missing"):
        spec.fit("mpg ~ wt", cars.with_columns(wt=float("nan")))
