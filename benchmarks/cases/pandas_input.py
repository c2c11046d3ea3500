"""Jobs whose data arrive as a pandas frame, so that the conversion is part of the time."""

from collections.abc import Iterator
from functools import partial

from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_validate

import tidyval as tv
from benchmarks.cases.metrics import predictions
from benchmarks.cases.trees import simulated
from benchmarks.cases.tuning import SCORING, mixed, pipeline, prepared
from benchmarks.harness import Contest, start_workers
from tidyval.core.pandas_frames import to_pandas


def _recipe(rows: int, numbers: int) -> Contest:
    table = to_pandas(mixed(rows, numbers, 5))
    peer = partial(pipeline().fit_transform, table.drop(columns="y"))
    return Contest(
        "pandas: impute, dummy, normalize",
        f"{rows:,} x {numbers + 5:,}",
        lambda: prepared(table).prep().bake(None),
        {"scikit-learn": peer},
    )


def _lm(rows: int) -> Contest:
    table = to_pandas(simulated(rows, 20, "regression"))
    x, y = table.drop(columns="y"), table["y"]
    return Contest(
        "pandas: lm",
        f"{rows:,} x 20",
        lambda: tv.linear_reg().fit("y ~ .", table).predict(table),
        {"scikit-learn": lambda: LinearRegression().fit(x, y).predict(x)},
    )


def _resampled(rows: int) -> Contest:
    table = to_pandas(mixed(rows, 10, 3))
    x, y, model = table.drop(columns="y"), table["y"], pipeline(LogisticRegression())
    return Contest(
        "pandas: fit_resamples, recipe and glm",
        f"{rows:,} x 13",
        lambda: tv.workflow(prepared(table), tv.logistic_reg()).fit_resamples(tv.vfold_cv(table)),
        {"scikit-learn": partial(cross_validate, model, x, y, cv=10, scoring=SCORING, n_jobs=2)},
    )


def _roc_auc(rows: int) -> Contest:
    table = to_pandas(predictions(rows, 2))
    return Contest(
        "pandas: roc_auc",
        f"{rows:,} rows",
        partial(tv.roc_auc, table, "truth", ".pred_c0"),
        {"scikit-learn": lambda: roc_auc_score(table["truth"] == "c0", table[".pred_c0"])},
    )


def contests() -> Iterator[Contest]:
    for rows, numbers in ((250, 5), (200_000, 20), (100, 5_000)):
        yield _recipe(rows, numbers)
    for rows in (1_000, 100_000):
        yield _lm(rows)
        yield _roc_auc(rows)
    start_workers()
    yield _resampled(2_000)
