"""Factors of many levels, and text. Each peer starts from the frame too, and stays sparse."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import tidyval as tv
from benchmarks.cases.tuning import arrays
from benchmarks.harness import Contest, RJob


def factors(rows: int, levels: tuple[int, ...], classes: bool) -> pl.DataFrame:
    """Three numbers, and factors each of whose levels has an effect."""
    random = np.random.default_rng(rows)
    x = random.normal(size=(rows, 3))
    signal, columns = x.sum(axis=1) / 2 + random.logistic(size=rows), {}
    for at, count in enumerate(levels):
        codes = random.integers(count, size=rows)
        signal += random.normal(scale=0.5, size=count)[codes]
        columns[f"f{at}"] = tv.factor(codes)
    y = tv.factor(np.where(signal > 0, "yes", "no")) if classes else signal
    return pl.DataFrame({**{f"x{at}": one for at, one in enumerate(x.T)}, **columns, "y": y})


def dummies(data: pl.DataFrame, model, one_hot: bool = False):
    recipe = tv.recipe("y ~ .", data).step_dummy(tv.all_nominal_predictors(), one_hot=one_hot)
    return partial(tv.workflow(recipe, model).fit, data)


def in_sklearn(data: pl.DataFrame, estimator, drop: str | None = "first"):
    encoder = (OneHotEncoder(drop=drop), make_column_selector(dtype_include="category"))
    columns = make_column_transformer(encoder, remainder="passthrough", sparse_threshold=1)
    return partial(make_pipeline(columns, estimator).fit, *arrays(data))


def in_glmnet(data: pl.DataFrame, arguments: str) -> RJob:
    code = f"glmnet::glmnet(Matrix::sparse.model.matrix(y ~ ., d)[, -1], d$y, {arguments})"
    return RJob(code, data={"d": data})


def contests() -> Iterator[Contest]:
    data = factors(100_000, (20, 40, 60), classes=True)
    newton = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-8)
    peers = {"scikit-learn, Newton": in_sklearn(data, newton)}
    size = "100,000 rows, 117 dummies"
    yield Contest("glm, recipe", size, dummies(data, tv.logistic_reg()), peers)
    yield Contest("glm, formula", size, partial(tv.logistic_reg().fit, "y ~ .", data), peers)

    data, size = data[:50_000], "50,000 rows, 117 dummies"
    lasso = dummies(data, tv.logistic_reg(penalty=0.001, engine="glmnet"))
    yield Contest("lasso at one penalty", size, lasso, {"R": in_glmnet(data, '"binomial"')})
    liblinear = LogisticRegression(C=1 / (0.001 * data.height), l1_ratio=1, solver="liblinear")
    peers = {"scikit-learn": in_sklearn(data, liblinear)}
    yield Contest("lasso at one penalty, against one with no path", size, lasso, peers, goal=0.5)

    data, size = factors(5000, (3000,), classes=False), "5,000 rows, 2,400 levels"
    ridge = dummies(data, tv.linear_reg(penalty=0.1, mixture=0, engine="glmnet"))
    yield Contest("ridge", size, ridge, {"R": in_glmnet(data, "alpha = 0")})
    peers = {"scikit-learn": in_sklearn(data, Ridge())}
    yield Contest("ridge, against one with no path", size, ridge, peers, goal=0.5)

    data, size = factors(330_000, (4000,), classes=False), "330,000 rows, 4,000 levels"
    lasso = dummies(data, tv.linear_reg(penalty=0.01, engine="glmnet"), one_hot=True)
    peers = {"R": in_glmnet(data, "alpha = 1"), "scikit-learn": in_sklearn(data, Lasso(1e-4), None)}
    yield Contest("one-hot and lasso", size, lasso, peers)
    yield Contest("one-hot and lm", size, dummies(data, tv.linear_reg(), one_hot=True), {})
    boosted = dummies(data, tv.boost_tree("regression"), one_hot=True)
    yield Contest("one-hot and xgboost", size, boosted, {})
