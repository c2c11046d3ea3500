"""Prepping and baking recipes."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import polars as pl
from sklearn.compose import ColumnTransformer
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    KBinsDiscretizer,
    OneHotEncoder,
    OrdinalEncoder,
    PowerTransformer,
    StandardScaler,
)

import tidyval as tv
from benchmarks.harness import Contest, Job, RJob

# Above this many cells R takes so long that scikit-learn is the peer to beat.
MOST_CELLS_FOR_R = 50_000


def _table(rows: int, numbers: int, factors: int) -> pl.DataFrame:
    rng = np.random.default_rng(1)
    levels = pl.Series([*"abcdefghij"], dtype=pl.Enum([*"abcdefghij"]))
    values = rng.lognormal(size=(numbers, rows))
    values[rng.random(values.shape) < 0.02] = np.nan
    columns = {f"x{at}": pl.Series(row, nan_to_null=True) for at, row in enumerate(values)}
    columns |= {f"g{at}": levels.gather(rng.integers(0, 10, rows)) for at in range(factors)}
    return pl.DataFrame(columns)


def _contest(
    job: str,
    data: pl.DataFrame,
    add: Callable[[tv.Recipe], tv.Recipe],
    transformer: Any,
    in_r: str,
    goal: float = 2,
) -> Contest:
    recipe, table = add(tv.recipe("~ .", data)), data.to_pandas()
    peers: dict[str, Job | RJob] = {
        "scikit-learn": lambda: (transformer.fit_transform(table), transformer.transform(table))
    }
    if data.height * data.width <= MOST_CELLS_FOR_R:
        setup = f"library(recipes); rec <- recipe(~ ., data) |> {in_r}"
        peers["R"] = RJob("bake(prep(rec), data)", setup, {"data": data})
    size = f"{data.height:,} x {data.width:,}"
    return Contest(f"prep and bake: {job}", size, lambda: recipe.prep().bake(data), peers, goal)


def _usual(data: pl.DataFrame, goal: float) -> Contest:
    numbers = [name for name in data.columns if name.startswith("x")]
    factors = [name for name in data.columns if name.startswith("g")]
    encode = ColumnTransformer(
        [
            ("impute", SimpleImputer(strategy="median"), numbers),
            ("dummy", OneHotEncoder(drop="first", sparse_output=False), factors),
        ]
    )
    return _contest(
        "impute, dummy, normalize",
        data,
        lambda recipe: (
            recipe.step_impute_median(tv.all_numeric_predictors())
            .step_dummy(tv.all_nominal_predictors())
            .step_normalize(tv.all_numeric_predictors())
        ),
        make_pipeline(encode, StandardScaler()),
        "step_impute_median(all_numeric_predictors()) |> step_dummy(all_nominal_predictors()) |> "
        "step_normalize(all_numeric_predictors())",
        goal,
    )


def contests() -> Iterator[Contest]:
    yield _usual(_table(250, 4, 2), 2)
    yield _usual(_table(1_000_000, 20, 5), 4)
    yield _usual(_table(100, 5_000, 5), 2)
    every = tv.all_predictors()
    for rows in (250, 5_000):
        yield _contest(
            "nearest-neighbour imputation",
            _table(rows, 12, 0),
            lambda recipe: recipe.step_impute_knn(every),
            KNNImputer(),
            "step_impute_knn(all_predictors())",
        )
    for rows in (250, 200_000):
        yield _contest(
            "Yeo-Johnson",
            _table(rows, 8, 0),
            lambda recipe: recipe.step_YeoJohnson(every),
            PowerTransformer(standardize=False),
            "step_YeoJohnson(all_predictors())",
        )
        yield _contest(
            "logarithm",
            _table(rows, 8, 0),
            lambda recipe: recipe.step_log(every),
            FunctionTransformer(np.log),
            "step_log(all_predictors())",
        )
        yield _contest(
            "quantile bins",
            _table(rows, 8, 0).fill_null(1),
            lambda recipe: recipe.step_discretize(every),
            KBinsDiscretizer(4, encode="ordinal", subsample=None),
            "step_discretize(all_predictors())",
        )
        yield _contest(
            "pool rare levels, integer codes",
            _table(rows, 0, 8),
            lambda recipe: recipe.step_other(every, threshold=0.1).step_integer(every),
            OrdinalEncoder(min_frequency=0.1),
            "step_other(all_predictors(), threshold = 0.1) |> step_integer(all_predictors())",
        )
