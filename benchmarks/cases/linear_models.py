"""Fit plus predict for lm, glm and glmnet. Every side starts from a data frame."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from sklearn import linear_model
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import tidyval as tv
from benchmarks.harness import Contest, RJob

# scikit-learn's default tolerance stops some digits short of R's answer.
_EXACT = {"C": np.inf, "tol": 1e-8, "max_iter": 1000}


def _data(rows: int, columns: int, outcome: str) -> pl.DataFrame:
    """Predictors that share one factor, which correlates them at 0.2."""
    generator = np.random.default_rng(1)
    x = generator.normal(size=(rows, columns)) + 0.5 * generator.normal(size=(rows, 1))
    signal = x[:, :10] @ generator.normal(size=10) / 2 + generator.logistic(size=rows)
    y = {
        "gaussian": pl.Series(signal),
        "binomial": tv.factor(signal > 0),
        "poisson": pl.Series(generator.poisson(np.exp(signal / 4))),
        "multinomial": tv.factor(np.digitize(signal, [-1, 1])),
    }[outcome]
    return pl.DataFrame(x).with_columns(y=y)


def _ours(spec: tv.ModelSpec, data: pl.DataFrame) -> object:
    return tv.predict(tv.fit(spec, "y ~ .", data), data)


def _sklearn(model: Any, data: pl.DataFrame) -> Any:
    x, y = data.drop("y").to_pandas(), data["y"].to_physical().to_numpy()
    return lambda: model.fit(x, y).predict(x)


def _r(call: str, data: pl.DataFrame) -> RJob:
    return RJob(f"suppressWarnings(predict({call}, d))", data={"d": data})


def _unpenalised() -> Iterator[Contest]:
    for rows, columns in (1_000, 20), (100_000, 20), (1_000, 150):
        size = f"{rows:,} x {columns}"
        data = _data(rows, columns, "gaussian")
        peers = {
            "R": _r("lm(y ~ ., d)", data),
            "scikit-learn": _sklearn(linear_model.LinearRegression(), data),
        }
        yield Contest("lm", size, partial(_ours, tv.linear_reg(), data), peers)
        data = _data(rows, columns, "binomial")
        newton = linear_model.LogisticRegression(solver="newton-cholesky", **_EXACT)
        peers = {
            "R": _r("glm(y ~ ., binomial, d)", data),
            "scikit-learn": _sklearn(linear_model.LogisticRegression(**_EXACT), data),
            "scikit-learn, Newton": _sklearn(newton, data),
        }
        yield Contest("glm, binomial", size, partial(_ours, tv.logistic_reg(), data), peers)
    ames = tv.data("ames").rename({"Sale_Price": "y"})
    dummies = make_column_transformer(
        (
            OneHotEncoder(drop="first", sparse_output=False),
            make_column_selector(dtype_include="category"),
        ),
        remainder=StandardScaler(),
    )
    peers = {
        "R": _r("lm(y ~ ., d)", ames),
        "scikit-learn": _sklearn(make_pipeline(dummies, linear_model.LinearRegression()), ames),
    }
    yield Contest("lm with dummies", "ames", partial(_ours, tv.linear_reg(), ames), peers)


def _penalised() -> Iterator[Contest]:
    models = {
        "gaussian": tv.linear_reg,
        "binomial": tv.logistic_reg,
        "poisson": tv.poisson_reg,
        "multinomial": tv.multinom_reg,
    }
    sizes = {(1_000, 20): models, (5_000, 70): ["gaussian", "binomial"], (100, 1_000): ["binomial"]}
    for (rows, columns), families in {**sizes, (100_000, 20): ["gaussian", "binomial"]}.items():
        for family in families:
            data, spec = _data(rows, columns, family), models[family](penalty=0.01, engine="glmnet")
            code = f"x <- as.matrix(d[-ncol(d)]); predict(glmnet(x, d$y, '{family}'), x, 0.01)"
            peers = {"R": RJob(code, "suppressMessages(library(glmnet))", {"d": data})}
            size = f"{rows:,} x {columns:,}"
            yield Contest(f"glmnet path, {family}", size, partial(_ours, spec, data), peers, goal=1)


def _descent() -> Iterator[Contest]:
    for rows in 1_000, 20_000:
        data = _data(rows, 20, "gaussian")
        theirs = linear_model.SGDRegressor(penalty=None, max_iter=50, tol=None)
        ours = partial(_ours, tv.linear_reg(engine="sgd"), data)
        yield Contest(
            "SGD, 50 epochs", f"{rows:,} x 20", ours, {"scikit-learn": _sklearn(theirs, data)}
        )


def contests() -> Iterator[Contest]:
    yield from _unpenalised()
    yield from _penalised()
    yield from _descent()
