"""Steps that filter, project or encode by the outcome."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import polars as pl
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA, FastICA, KernelPCA
from sklearn.feature_selection import SelectKBest, VarianceThreshold, f_classif, f_regression
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import TargetEncoder

import tidyval as tv
from benchmarks.harness import Contest, Job, RJob

SMALL, TALL, WIDE = (250, 20), (1_000_000, 10), (100, 5000)
ALL = tv.all_predictors()


def _numbers(rows: int, columns: int) -> pl.DataFrame:
    rng = np.random.default_rng(1)
    x = rng.exponential(size=(rows, columns)) + rng.uniform(size=(rows, 1))
    return pl.DataFrame(x).with_columns(y=x[:, 0] + rng.normal(size=rows))


def _contest(
    data: pl.DataFrame, add: Callable[[tv.Recipe], tv.Recipe], in_r: str | None, peer: Any = None
) -> Contest:
    recipe = add(tv.recipe("y ~ .", data))
    peers: dict[str, Job | RJob] = {}
    if peer is not None:
        x, y = data.drop("y").to_pandas(), data["y"].to_numpy()
        peers["scikit-learn"] = lambda: peer.fit_transform(x, y)
    if in_r is not None and data.height == SMALL[0]:
        setup = f"library(recipes); rec <- recipe(y ~ ., data) |> {in_r}"
        peers["R"] = RJob("prep(rec)", setup, {"data": data})
    size = f"{data.height:,} x {data.width - 1:,}"
    return Contest(f"prep: {recipe.steps[-1].function}", size, recipe.prep, peers)


def _on_numbers(data: pl.DataFrame) -> Iterator[Contest]:
    def step(name: str, peer: Any = None) -> Contest:
        in_r = None if name in ("step_pls", "step_select_top") else f"{name}(all_predictors())"
        return _contest(data, lambda recipe: getattr(recipe, name)(ALL), in_r, peer)

    yield step("step_zv", VarianceThreshold())
    yield from map(step, ("step_nzv", "step_corr", "step_lincomb"))
    yield step("step_pca", PCA(5))
    yield step("step_pls", PLSRegression(2))
    yield step("step_select_top", SelectKBest(f_regression, k=10))
    if data.height < TALL[0]:
        yield step("step_ica", FastICA(5, random_state=1))
        yield step("step_kpca_rbf", KernelPCA(5, kernel="rbf", gamma=0.2))


def _target_encoding(rows: int) -> Contest:
    rng = np.random.default_rng(1)
    levels = [f"level{number}" for number in range(rows // 25)]
    data = pl.DataFrame(
        {
            "g": pl.Series(levels, dtype=pl.Enum(levels)).gather(rng.integers(0, rows // 25, rows)),
            "y": pl.Series(rng.choice(["a", "b"], rows, p=[0.05, 0.95]), dtype=pl.Enum(["a", "b"])),
        }
    )
    return _contest(data, lambda r: r.step_target_encode("g"), None, TargetEncoder(smooth=10))


def _selection_in_resamples() -> Contest:
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(50, 5000)), rng.choice(["a", "b"], 50)
    data = pl.DataFrame(x).with_columns(y=y)
    recipe = tv.recipe("y ~ .", data).step_select_top(ALL, num_terms=20)
    workflow, folds = tv.workflow(recipe, tv.logistic_reg()), tv.vfold_cv(data, v=5)
    pipeline = make_pipeline(SelectKBest(f_classif, k=20), LogisticRegression())
    table = data.drop("y").to_pandas()
    return Contest(
        "5 folds: select 20 and fit",
        "50 x 5,000",
        lambda: workflow.fit_resamples(folds),
        {"scikit-learn": lambda: cross_val_score(pipeline, table, y)},
    )


def contests() -> Iterator[Contest]:
    yield _selection_in_resamples()
    for shape in (SMALL, TALL, WIDE):
        yield from _on_numbers(_numbers(*shape))
    for rows in (SMALL[0], TALL[0]):
        yield _target_encoding(rows)
