"""Intervals, error estimates, curves and leakage checks."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl
from mlxtend.evaluate import bootstrap_point632_score
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import learning_curve, validation_curve
from sklearn.tree import DecisionTreeClassifier

import tidyval as tv
from benchmarks.harness import Contest, RJob

R_LAST_FIT = """
library(tune)
final <- last_fit(parsnip::logistic_reg(), y ~ ., rsample::initial_split(data, 0.5),
                  metrics = yardstick::metric_set(yardstick::roc_auc))
"""


def classes(rows: int, columns: int) -> pl.DataFrame:
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, columns))
    y = np.where(x[:, 0] + x[:, 1] + random.normal(size=rows) > 0, "a", "b")
    return pl.DataFrame(x).with_columns(y=tv.factor(y))


def contests() -> Iterator[Contest]:
    logistic = tv.workflow("y ~ .", tv.logistic_reg())
    data = classes(2000, 2)
    final = logistic.last_fit(tv.initial_split(data, 0.5), metrics=tv.metric_set(tv.roc_auc))
    yield Contest(
        "int_pctl of roc_auc, 2,000 bootstraps",
        "1,000 predictions",
        partial(final.int_pctl, times=2000),
        {"R": RJob("int_pctl(final, times = 2000)", R_LAST_FIT, {"data": data})},
        goal=10,
    )
    tree = tv.workflow("y ~ .", tv.decision_tree("classification", tree_depth=tv.tune()))
    depths, accuracy = [1, 2, 4, 8], tv.metric_set(tv.accuracy)
    for rows, columns in ((250, 5), (10_000, 10), (1000, 100)):
        data, size = classes(rows, columns), f"{rows:,} x {columns}"
        x, y = data.drop("y").to_numpy(), data["y"].to_physical().to_numpy()
        folds, unpenalised = tv.vfold_cv(data, 5), LogisticRegression(C=np.inf)
        yield Contest(
            "bootstrap_error, 25 bootstraps",
            size,
            lambda data=data: logistic.bootstrap_error(tv.bootstraps(data, 25)),
            {"mlxtend": partial(bootstrap_point632_score, unpenalised, x, y, 25)},
        )
        yield Contest(
            "learning_curve, 5 sizes",
            size,
            partial(logistic.learning_curve, folds, metrics=accuracy),
            {"scikit-learn": partial(learning_curve, unpenalised, x, y, cv=folds)},
        )
        along = {"param_name": "max_depth", "param_range": depths, "cv": folds}
        grid = tv.crossing(tree_depth=depths)
        yield Contest(
            "validation_curve, 4 depths",
            size,
            partial(tree.validation_curve, folds, grid=grid, metrics=accuracy),
            {"scikit-learn": partial(validation_curve, DecisionTreeClassifier(), x, y, **along)},
        )
        yield Contest("check_leakage", size, partial(tv.check_leakage, folds, "y"), {})
