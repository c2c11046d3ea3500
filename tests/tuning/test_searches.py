import numpy as np
import polars as pl
import pytest
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import tidyval as tv
from tidyval.testing import assert_same_as_r, r_answer
from tidyval.tuning import execute
from tidyval.tuning.annealing import _Walk
from tidyval.tuning.iterative import History

CARS = tv.data("mtcars")
CONCRETE = tv.data("concrete").gather_every(5)
NET = tv.workflow("mpg ~ .", tv.linear_reg(penalty=tv.tune(), mixture=tv.tune(), engine="glmnet"))
RMSE = tv.metric_set(tv.rmse)


@pytest.mark.parametrize(("seed", "v", "repeats"), [(1, 8, 1), (2, 8, 1), (3, 3, 3)])
def test_a_race_drops_the_candidates_that_r_drops(seed, v, repeats):
    tv.set_seed(seed)
    folds = tv.vfold_cv(CONCRETE, v, repeats)
    grid = tv.grid_regular(tv.penalty((-1, 1)), levels=10)
    spec = tv.linear_reg(penalty=tv.tune(), engine="glmnet")
    control = tv.control_race(num_ties=2)
    race = spec.tune_race_anova(
        "compressive_strength ~ .", folds, grid=grid, metrics=RMSE, control=control
    )
    ours = [
        race.collect_metrics(all_configs=True),
        race.collect_metrics(),
        race.show_best(),
        tv.runif(1),
    ]
    assert ours[1].height < grid.height
    assert_same_as_r(
        ours,
        """
        library(tidymodels)
        library(finetune)
        for (name in c("glmnet", "lme4")) loadNamespace(name)
        set.seed(seed)
        folds <- vfold_cv(data, v, repeats)
        race <- tune_race_anova(linear_reg(penalty = tune(), engine = "glmnet"),
                                compressive_strength ~ ., folds, grid = grid,
                                metrics = metric_set(rmse), control = control_race(num_ties = 2))
        list(collect_metrics(race, all_configs = TRUE), collect_metrics(race),
             show_best(race, metric = "rmse"), runif(1))
        """,
        data=CONCRETE,
        grid=grid,
        seed=seed,
        v=v,
        repeats=repeats,
    )


@pytest.mark.parametrize(
    ("search", "control"),
    [("tune_bayes", "control_bayes"), ("tune_sim_anneal", "control_sim_anneal")],
)
def test_an_iterative_search_does_as_well_as_r_does_over_seeds(search, control):
    tv.set_seed(1)
    folds = tv.vfold_cv(CARS, 3)
    ranges = tv.parameters(tv.penalty((-2, 1)), tv.mixture((0.1, 1)))
    runs = []
    for seed in range(1, 5):
        tv.set_seed(seed)
        options = getattr(tv, control)(verbose_iter=False)
        runs.append(
            getattr(NET, search)(
                folds, iter=6, initial=4, param_info=ranges, metrics=RMSE, control=options
            )
        )
    theirs = r_answer(
        f"""
        library(tidymodels)
        library(finetune)
        set.seed(1)
        folds <- vfold_cv(mtcars, 3)
        spec <- linear_reg(penalty = tune(), mixture = tune(), engine = "glmnet")
        lapply(1:4, function(seed) {{
          set.seed(seed)
          collect_metrics({search}(spec, mpg ~ ., folds, iter = 6, initial = 4,
            param_info = parameters(penalty(c(-2, 1)), mixture(c(0.1, 1))),
            metrics = metric_set(rmse), control = {control}(verbose_iter = FALSE)))
        }})
        """
    )
    first = runs[0].collect_metrics()
    assert first.columns == theirs[0].columns
    assert first.select(".config", ".iter").equals(theirs[0].select(".config", ".iter"))
    np.testing.assert_allclose(first["mean"][:4], theirs[0]["mean"][:4], rtol=1e-8)
    typical = np.median([run.show_best(n=1)["mean"].item() for run in runs])
    worst = max(each["mean"].min() for each in theirs)
    # Both may end on the same candidate, whose last digits depend on the processor.
    assert typical <= worst or typical == pytest.approx(worst, rel=1e-12)


def test_a_search_goes_on_from_earlier_results_and_stops_when_nothing_is_left(capsys):
    folds = tv.vfold_cv(CARS, 3)
    tree = tv.workflow("mpg ~ .", tv.decision_tree("regression", tree_depth=tv.tune(), min_n=5))
    ranges = tv.parameters(tv.tree_depth((1, 4)))
    start = tree.tune_grid(folds, grid=tv.crossing(tree_depth=[1, 4]), metrics=RMSE)
    for search in (tree.tune_bayes, tree.tune_sim_anneal):
        with pytest.warns(tv.TidyvalWarning, match="after 2 iterations"):
            results = search(folds, initial=start, param_info=ranges, metrics=RMSE)
        assert sorted(results.collect_metrics()["tree_depth"]) == [1, 2, 3, 4]
    assert "Iter2: tree_depth=" in capsys.readouterr().out
    with pytest.raises(tv.ArgumentError, match="other resamples"):
        tree.tune_bayes(tv.vfold_cv(CARS, 3), initial=start, metrics=RMSE)


@pytest.mark.parametrize(
    ("control", "most"), [({"no_improve": 1}, 20), ({"time_limit": 0}, 0), ({"uncertain": 1}, 30)]
)
def test_the_control_ends_a_search(control, most):
    folds, control = tv.vfold_cv(CARS, 3), tv.control_bayes(**control)
    results = NET.tune_bayes(folds, iter=30, metrics=RMSE, control=control)
    assert results.candidates[".iter"].max() <= most


def test_acquisition_functions_are_those_of_r():
    mean, sd = np.array([1.0, 2, 3]), np.array([0.5, 1, 2])
    kinds = (tv.exp_improve(), tv.prob_improve(), tv.conf_bound(lambda i: tv.expo_decay(i, 2, 0.1)))
    assert_same_as_r(
        [kind.worth(-mean, sd, -1.5, 3) for kind in kinds],
        """
        library(tune)
        kinds <- list(exp_improve(), prob_improve(), conf_bound(function(i) expo_decay(i, 2, 0.1)))
        at <- tibble::tibble(.mean = 1:3, .sd = c(0.5, 1, 2))
        lapply(kinds, function(f) predict(f, at, maximize = TRUE, iter = 3, best = 1.5)$objective)
        """,
    )


def test_nested_resampling_is_what_a_loop_in_r_gives():
    tv.set_seed(1)
    folds = tv.nested_cv(CARS, tv.vfold_cv(v=3), tv.vfold_cv(v=3))
    grid = tv.crossing(penalty=[0.01, 0.5, 1.5], mixture=1.0)
    results = NET.nested_tune_grid(folds, grid=grid, select="one_std_err", metrics=RMSE)
    assert_same_as_r(
        [results.choices["penalty"], results.collect_metrics(summarize=False)[".estimate"]],
        """
        library(tidymodels)
        set.seed(1)
        folds <- nested_cv(mtcars, outside = vfold_cv(v = 3), inside = vfold_cv(v = 3))
        wf <- workflow(mpg ~ ., linear_reg(penalty = tune(), mixture = tune(), engine = "glmnet"))
        chosen <- lapply(folds$inner_resamples, function(inner) select_by_one_std_err(
          tune_grid(wf, inner, grid = grid), desc(penalty), metric = "rmse"))
        scores <- Map(function(split, values) collect_metrics(
          last_fit(finalize_workflow(wf, values), split))$.estimate[1], folds$splits, chosen)
        list(bind_rows(chosen)$penalty, unlist(scores))
        """,
        grid=grid,
    )


def test_the_notes_of_an_inner_search_are_its_problems_and_not_its_summary():
    folds = tv.nested_cv(CARS, tv.vfold_cv(v=2), tv.vfold_cv(v=2))
    ridge = tv.workflow(
        "mpg ~ wt + hp", tv.linear_reg(penalty=tv.tune(), mixture=0, engine="glmnet")
    )
    with pytest.warns(tv.TidyvalWarning):
        results = ridge.nested_tune_grid(folds, grid=tv.crossing(penalty=[1e-6]), metrics=RMSE)
    inner = results.collect_notes().filter(location="inner search")["note"]
    assert inner.str.starts_with("The ridge penalty").to_list() == [True, True]


def test_nested_resampling_shows_the_optimism_that_scikit_learn_finds():
    data = tv.data("breast_cancer")
    inner, outer = (StratifiedKFold(5, shuffle=True, random_state=state) for state in (1, 2))
    folds = tv.nested_cv(data, *(tv.sklearn_cv(cv=cv, y="diagnosis") for cv in (outer, inner)))
    values = {"C": [0.1, 1, 10, 100], "gamma": [0.001, 0.01, 0.1]}
    model = tv.sklearn_model(
        make_pipeline(StandardScaler(), SVC(C=tv.tune("C"), gamma=tv.tune("gamma")))
    )
    results = model.nested_tune_grid(
        "diagnosis ~ .", folds, grid=tv.crossing(**values), metrics=tv.metric_set(tv.accuracy)
    )
    _, nested, unnested, optimism = results.optimism.row(0)
    assert (round(unnested, 3), round(nested, 3)) == (0.982, 0.974)
    assert optimism == pytest.approx(unnested - nested)
    peer = GridSearchCV(
        make_pipeline(StandardScaler(), SVC()),
        {f"svc__{k}": v for k, v in values.items()},
        cv=inner,
    )
    x, y = data.drop("diagnosis").to_numpy(), data["diagnosis"].to_numpy()
    assert nested == pytest.approx(cross_val_score(peer, x, y, cv=outer).mean())


WITH_RARE = CARS.with_columns(carb=tv.factor(CARS["carb"]))


@pytest.mark.filterwarnings("ignore::tidyval.TidyvalWarning")
@pytest.mark.parametrize(
    ("preprocessor", "refits"),
    [
        (lambda: "log(mpg) ~ poly(hp, 2) + wt * I(qsec^2)", 0),
        (lambda: tv.recipe("mpg ~ hp + wt", CARS).step_log("wt").step_normalize("wt", "hp"), 0),
        (lambda: tv.recipe("mpg ~ carb", WITH_RARE).step_dummy("carb"), 2),
        (lambda: "mpg ~ ns(hp, 3)", 32),
        (lambda: "mpg ~ I(wt - mean(wt)):hp", 32),
        (lambda: tv.recipe("mpg ~ wt", CARS).step_normalize("mpg"), 32),
        (lambda: tv.recipe("mpg ~ wt + hp", CARS).step_center("wt").step_relu("wt"), 32),
    ],
)
def test_the_leverage_shortcut_is_taken_only_where_it_is_exact(preprocessor, refits, monkeypatch):
    workflow, folds = tv.workflow(preprocessor(), tv.linear_reg()), tv.loo_cv(WITH_RARE)
    # Extracting needs each fit, so it switches the shortcut off.
    control = tv.control_resamples(save_pred=True, extract=bool)
    slow = workflow.fit_resamples(folds, control=control).collect_predictions()
    molds, real = [], execute.mold
    monkeypatch.setattr(execute, "mold", lambda *args: molds.append(args) or real(*args))
    quick = workflow.fit_resamples(folds, control=tv.control_resamples(save_pred=True))
    assert len(molds) == refits
    np.testing.assert_allclose(quick.collect_predictions()[".pred"], slow[".pred"], rtol=1e-8)


@pytest.mark.filterwarnings("ignore:There were problems")
def test_the_range_of_mtry_comes_from_the_predictors():
    forest = tv.rand_forest("regression", mtry=tv.tune(), min_n=tv.tune(), trees=5)
    results = forest.tune_grid("mpg ~ .", tv.vfold_cv(CARS, 2), grid=4, metrics=RMSE)
    assert_same_as_r(
        results.candidates,
        """
        library(tidymodels)
        forest <- rand_forest("regression", mtry = tune(), min_n = tune(), trees = 5)
        tune_grid(forest, mpg ~ ., vfold_cv(mtcars, 2), grid = 4, metrics = metric_set(rmse)) |>
          collect_metrics() |> select(mtry, min_n, .config)
        """,
    )


@pytest.mark.parametrize(
    "resamples", [lambda: tv.vfold_cv(CARS, 4), lambda: tv.mc_cv(CARS, times=1)]
)
def test_a_random_engine_draws_as_in_r(resamples):
    tv.set_seed(1)
    folds = resamples()
    spec = tv.boost_tree("regression", trees=5, sample_size=0.6, tree_depth=tv.tune())
    results = spec.tune_grid(
        "mpg ~ .", folds, grid=pl.DataFrame({"tree_depth": [3, 1]}), metrics=RMSE
    )
    assert_same_as_r(
        results.collect_metrics(),
        """
        library(tidymodels)
        loadNamespace("xgboost")
        set.seed(1)
        folds <- if (count == 1) mc_cv(mtcars, times = 1) else vfold_cv(mtcars, 4)
        spec <- boost_tree("regression", trees = 5, sample_size = 0.6, tree_depth = tune())
        collect_metrics(tune_grid(spec, mpg ~ ., folds, grid = tibble(tree_depth = c(3, 1)),
                                  metrics = metric_set(rmse)))
        """,
        tolerance="xgboost",
        count=len(folds),
    )


def test_a_bayesian_search_starts_from_the_random_grid_of_r():
    tv.set_seed(4)
    lasso = tv.workflow("mpg ~ .", tv.linear_reg(penalty=tv.tune(), engine="glmnet"))
    results = lasso.tune_bayes(tv.vfold_cv(CARS, 3), iter=1, metrics=RMSE)
    assert_same_as_r(
        results.collect_metrics().head(5),
        """
        library(tidymodels)
        loadNamespace("glmnet")
        set.seed(4)
        folds <- vfold_cv(mtcars, 3)
        lasso <- workflow(mpg ~ ., linear_reg(penalty = tune(), engine = "glmnet"))
        head(collect_metrics(tune_bayes(lasso, folds, iter = 1, metrics = metric_set(rmse))), 5)
        """,
    )


@pytest.mark.parametrize(("loss", "accepted"), [(0.5, 1), (2, 0)])
def test_annealing_moves_to_a_better_candidate_and_not_to_a_far_worse_one(loss, accepted):
    points = np.array([[0.1], [0.9]])
    ranges = tv.parameters(tv.mixture())
    walk = _Walk(tv.control_sim_anneal(cooling_coef=1))
    walk(History(ranges, points[:1], np.array([1.0]), iteration=1, since_best=0))
    proposed = walk(History(ranges, points, np.array([1.0, loss]), iteration=2, since_best=1))
    assert abs(proposed - points[accepted]) <= 0.15
