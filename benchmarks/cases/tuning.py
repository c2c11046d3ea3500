"""Searches, with both peers on two cores."""

import os
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from unittest.mock import patch

import numpy as np
import polars as pl
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, LogisticRegressionCV
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import tidyval as tv
from benchmarks.harness import Contest, RJob, start_workers, with_growth

SCORING = ["roc_auc", "accuracy"]
PENALTIES = np.logspace(-4, 0, 20)
WARM_UP_SECONDS = 15
R_SETUP = """
library(tidymodels)
folds <- vfold_cv(data, v = 10)
prepared <- recipe(y ~ ., data) |>
  step_impute_median(all_numeric_predictors()) |>
  step_dummy(all_nominal_predictors()) |>
  step_normalize(all_numeric_predictors())
metrics <- metric_set(roc_auc, accuracy)
"""


def in_tidymodels(code: str, data: pl.DataFrame, **more: pl.DataFrame) -> RJob:
    return RJob(code, R_SETUP + 'future::plan("multicore", workers = 2)', {"data": data, **more})


def with_processes(contest: Contest) -> Contest:
    """Later in a session, when tidyval's processes have started, as scikit-learn's always have."""
    warm_up = [WARM_UP_SECONDS]

    def ours() -> None:
        end = time.monotonic() + (warm_up.pop() if warm_up else 0)
        with patch.dict(os.environ, TIDYVAL_PROCESSES=""):
            contest.ours()
            while time.monotonic() < end:
                contest.ours()

    return replace(contest, job=f"{contest.job}, processes started", ours=ours)


def prepared(data: pl.DataFrame):
    return (
        tv.recipe("y ~ .", data)
        .step_impute_median(tv.all_numeric_predictors())
        .step_dummy(tv.all_nominal_predictors())
        .step_normalize(tv.all_numeric_predictors())
    )


def pipeline(*estimator):
    columns = make_column_transformer(
        (SimpleImputer(strategy="median"), make_column_selector(dtype_include="number")),
        (
            OneHotEncoder(drop="first", sparse_output=False, handle_unknown="ignore"),
            make_column_selector(dtype_include="category"),
        ),
    )
    return make_pipeline(columns, StandardScaler(), *estimator)


def arrays(data: pl.DataFrame):
    return data.drop("y").to_pandas(), data["y"].to_physical().to_numpy()


def search(data, workflow, grid, estimator, values, r_workflow) -> dict:
    """The same folds and candidates for tidyval and scikit-learn."""
    folds, metrics = tv.vfold_cv(data, v=10), tv.metric_set(tv.roc_auc, tv.accuracy)
    peer = GridSearchCV(
        estimator, values, scoring=SCORING, refit=False, cv=list(folds.split()), n_jobs=2
    )
    code = f"tune_grid({r_workflow}, folds, grid = grid, metrics = metrics)"
    return {
        "size": f"{data.height:,} x {data.width - 1}",
        "ours": partial(workflow.tune_grid, folds, grid=grid, metrics=metrics),
        "peers": {
            "tidymodels": in_tidymodels(code, data, grid=grid),
            "scikit-learn": partial(peer.fit, *arrays(data)),
        },
        "goal": 25,
    }


def mixed(rows: int, numbers: int, factors: int) -> pl.DataFrame:
    """Two classes, from numeric columns and six-level factors."""
    random = np.random.default_rng(rows)
    x, codes = random.normal(size=(rows, numbers)), random.integers(6, size=(rows, factors))
    signal = x[:, :5].sum(axis=1) + (codes[:, :2] == 0).sum(axis=1) + random.logistic(size=rows)
    letters = np.array(list("abcdef"))
    return pl.DataFrame(
        {
            **{f"x{at}": column for at, column in enumerate(x.T)},
            **{f"f{at}": tv.factor(letters[column]) for at, column in enumerate(codes.T)},
            "y": tv.factor(np.where(signal > 0.3, "yes", "no")),
        }
    )


def lasso(job: str, data: pl.DataFrame) -> Iterator[Contest]:
    workflow = tv.workflow(
        prepared(data), tv.logistic_reg(penalty=tv.tune(), mixture=1, engine="glmnet")
    )
    costs = 1 / (PENALTIES * 0.9 * data.height)
    contest = search(
        data,
        workflow,
        pl.DataFrame({"penalty": PENALTIES}),
        pipeline(LogisticRegression(l1_ratio=1, solver="liblinear")),
        {"logisticregression__C": costs},
        'workflow(prepared, logistic_reg(penalty = tune(), mixture = 1, engine = "glmnet"))',
    )
    yield Contest(job, **contest)
    # The experts' tools take a ready matrix, so they skip our preprocessing in each fold.
    frame, y = arrays(data)
    x = pipeline().fit_transform(frame)
    path = LogisticRegressionCV(
        Cs=costs,
        cv=10,
        l1_ratios=(1,),
        solver="liblinear",
        scoring="roc_auc",
        n_jobs=2,
        refit=False,
        use_legacy_attributes=False,
    )
    code = 'glmnet::cv.glmnet(x, y, family = "binomial", lambda = penalties, type.measure = "auc")'
    experts = {
        "cv.glmnet": RJob(code, data={"x": x, "y": y, "penalties": PENALTIES}),
        "LogisticRegressionCV": partial(path.fit, x, y),
    }
    yield Contest(f"{job}, against experts' tools", contest["size"], contest["ours"], experts)


def resampled(job, data, workflow, estimator, scoring, r_workflow) -> Contest:
    folds = tv.vfold_cv(data, v=10)
    cv = list(folds.split())
    peers = {
        "tidymodels": in_tidymodels(f"fit_resamples({r_workflow}, folds)", data),
        "scikit-learn": partial(
            cross_validate, estimator, *arrays(data), scoring=scoring, cv=cv, n_jobs=2
        ),
    }
    return Contest(
        job, f"{data.height:,} x {data.width - 1}", partial(workflow.fit_resamples, folds), peers
    )


def growing_lasso(rows: int) -> Contest:
    data = mixed(rows, 10, 2)
    model = tv.logistic_reg(penalty=tv.tune(), mixture=1, engine="glmnet")
    tune = tv.workflow(prepared(data), model).tune_grid
    ours = partial(tune, tv.vfold_cv(data, v=10), grid=pl.DataFrame({"penalty": PENALTIES}))
    return Contest("tune_grid, 20-penalty lasso", f"{rows:,} x 12", ours, {})


def contests() -> Iterator[Contest]:
    start_workers()
    tv.set_seed(42)
    penguins = tv.data("penguins").drop_nulls("sex").drop("year").rename({"sex": "y"})
    yield from lasso(
        "tune_grid, the penguins lasso", tv.training(tv.initial_split(penguins, strata="y"))
    )
    points = tv.data("two_class_dat").rename({"Class": "y"})
    yield from lasso("tune_grid, 20-penalty lasso", points)
    yield from lasso("tune_grid, 20-penalty lasso", mixed(5000, 20, 10))
    yield with_growth(growing_lasso, 3000)

    cells = tv.data("cells").drop("case").rename({"class": "y"})
    tree = tv.decision_tree("classification", cost_complexity=tv.tune(), tree_depth=tv.tune())
    grid = tv.grid_regular(tv.cost_complexity((-4, -1)), tv.tree_depth((3, 15)), levels=[5, 4])
    values = {"ccp_alpha": np.logspace(-4, -1, 5) / 3, "max_depth": [3, 7, 11, 15]}
    r_tree = 'decision_tree("classification", cost_complexity = tune(), tree_depth = tune())'
    estimator = DecisionTreeClassifier(min_samples_split=20, min_samples_leaf=7)
    yield Contest(
        "tune_grid, 20 trees",
        **search(
            cells, tv.workflow("y ~ .", tree), grid, estimator, values, f"workflow(y ~ ., {r_tree})"
        ),
    )

    counts = list(range(1, 32, 2))
    neighbours = tv.nearest_neighbor("classification", neighbors=tv.tune())
    nearest = Contest(
        "tune_grid, 16 neighbour counts",
        **search(
            cells,
            tv.workflow(prepared(cells), neighbours),
            tv.crossing(neighbors=counts),
            pipeline(KNeighborsClassifier()),
            {"kneighborsclassifier__n_neighbors": counts},
            'workflow(prepared, nearest_neighbor("classification", neighbors = tune()))',
        ),
    )
    yield nearest
    yield with_processes(nearest)

    ames = tv.data("ames").with_columns(y=pl.col("Sale_Price").log10()).drop("Sale_Price")
    regression = resampled(
        "fit_resamples, recipe and lm",
        ames,
        tv.workflow(prepared(ames), tv.linear_reg()),
        pipeline(LinearRegression()),
        ["neg_root_mean_squared_error", "r2"],
        "workflow(prepared, linear_reg())",
    )
    yield replace(regression, goal=4)
    yield with_processes(replace(regression, goal=4))
    yield resampled(
        "fit_resamples, 500-tree forest",
        cells,
        tv.workflow("y ~ .", tv.rand_forest("classification", trees=500)),
        RandomForestClassifier(500, min_samples_split=11),
        SCORING,
        'workflow(y ~ ., rand_forest("classification", trees = 500))',
    )
