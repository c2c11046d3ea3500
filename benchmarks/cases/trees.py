"""Trees, forests, bagging and boosting: fit plus predict."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl
import xgboost
from sklearn import ensemble, tree

import tidyval as tv
from benchmarks.harness import Contest, RJob


def simulated(rows: int, columns: int, mode: str) -> pl.DataFrame:
    """Friedman's first problem, cut at its median for classification."""
    random = np.random.default_rng(1)
    x = random.random((rows, columns))
    y = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3]
    y += 5 * x[:, 4] + random.normal(size=rows)
    outcome = pl.Series("y", y)
    if mode == "classification":
        outcome = pl.Series(
            "y", np.where(y > np.median(y), "high", "low"), pl.Enum(["high", "low"])
        )
    return pl.DataFrame(x, schema=[f"x{at}" for at in range(columns)]).with_columns(outcome)


def contest(job, spec, r_spec, estimator, rows, columns, goal=2.0) -> Contest:
    data = simulated(rows, columns, spec.mode)
    x, y = data.drop("y").to_numpy(), data["y"].to_physical().to_numpy()
    code = f"predict(fit(set_mode({r_spec}, '{spec.mode}'), y ~ ., data), data)"
    peers = {"R": RJob(code, "library(parsnip)", {"data": data})} if r_spec else {}
    if estimator is not None:
        peers[type(estimator).__module__.split(".")[0]] = lambda: estimator.fit(x, y).predict(x)
    ours = lambda: spec.fit("y ~ .", data).predict(data)  # noqa: E731
    return Contest(f"{job}, {spec.mode}", f"{rows:,} x {columns}", ours, peers, goal)


def contests() -> Iterator[Contest]:
    for mode, kind in (("regression", "Regressor"), ("classification", "Classifier")):
        lone = getattr(tree, f"DecisionTree{kind}")
        # scikit-learn's nearest thing to rpart's early stop at a cost complexity of 0.01.
        stop = 0.01 * (24 if mode == "regression" else 0.5)
        lone = partial(lone, min_samples_split=20, min_samples_leaf=7)
        for rows, columns in ((1_000, 10), (100_000, 10), (500, 500)):
            peer = lone(min_impurity_decrease=stop)
            yield contest("tree", tv.decision_tree(mode), "decision_tree()", peer, rows, columns)

        min_n = 5 if mode == "regression" else 10
        for rows, columns, trees in ((1_000, 10, 500), (100_000, 10, 4), (500, 500, 100)):
            peer = getattr(ensemble, f"RandomForest{kind}")(
                trees, max_features="sqrt", min_samples_split=min_n + 1, n_jobs=-1
            )
            r_spec = f"set_engine(rand_forest(trees = {trees}), 'ranger', num.threads = 0)"
            spec = tv.rand_forest(mode, trees=trees)
            yield contest(f"forest of {trees}", spec, r_spec, peer, rows, columns)

        for rows, columns, trees in ((1_000, 10, 500), (20_000, 10, 4), (500, 500, 20)):
            spec = tv.rand_forest(mode, "randomForest", trees=trees)
            r_spec = f"rand_forest(engine = 'randomForest', trees = {trees})"
            yield contest(f"randomForest of {trees}", spec, r_spec, None, rows, columns)

    peer = ensemble.BaggingRegressor(n_estimators=11)
    yield contest("bagged trees", tv.bag_tree("regression"), None, peer, 1_000, 10)
    credit = tv.data("credit_data")
    recipe = tv.recipe("Status ~ .", credit).step_impute_bag("Income", "Home")
    code = "prep(step_impute_bag(recipe(Status ~ ., data), Income, Home))"
    peers = {"R": RJob(code, "library(recipes)", {"data": credit})}
    yield Contest("step_impute_bag", "4,454 x 13", recipe.prep, peers)
    # The engine wraps this library, and may add a tenth to its time.
    peer = xgboost.XGBRegressor(n_estimators=100)
    spec = tv.boost_tree("regression", trees=100)
    yield contest("boosting", spec, "boost_tree(trees = 100)", peer, 10_000, 10, goal=0.9)
