"""Model matrices, and the steps that expand or compute columns."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl
from sklearn.compose import make_column_transformer
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, SplineTransformer

import tidyval as tv
from benchmarks.harness import Contest, RJob
from tidyval.rlang.formula import parse_formula


def table(rows: int, numbers: int, factors: int) -> pl.DataFrame:
    random = np.random.default_rng(1)
    levels = pl.Series(list("abcdefghij"), dtype=pl.Enum(list("abcdefghij")))
    return pl.DataFrame(
        {f"x{at}": random.normal(size=rows) for at in range(numbers)}
        | {f"f{at}": levels.gather(random.integers(10, size=rows)) for at in range(factors)}
    )


def size(data: pl.DataFrame) -> str:
    return f"{data.height:,} x {data.width:,}"


def model_matrix(data: pl.DataFrame) -> object:
    """What a model's fit does with its formula."""
    return parse_formula("~ .").learn(data).predictors(data)


def matrix_contest(data: pl.DataFrame) -> Contest:
    factors = [name for name, dtype in data.schema.items() if dtype == pl.Enum]
    encoder = make_column_transformer(
        (OneHotEncoder(drop="first", sparse_output=False), factors), remainder="passthrough"
    )
    peers = {
        "R": RJob("model.matrix(~., data)", data={"data": data}),
        "scikit-learn": partial(encoder.fit_transform, data.to_pandas()),
    }
    return Contest("model matrix", size(data), partial(model_matrix, data), peers)


def step_contests(data: pl.DataFrame) -> Iterator[Contest]:
    start, every, array = tv.recipe("~ .", data), tv.all_predictors(), data.to_numpy()
    splines = SplineTransformer(n_knots=4, knots="quantile", include_bias=False)
    products = PolynomialFeatures(interaction_only=True, include_bias=False)
    mutation = "ifelse(x0 > 0, log1p(abs(x1)), x2^2)"
    jobs = [
        (start.step_bs(every, deg_free=5), "step_bs(all_predictors(), deg_free = 5)", splines),
        (start.step_ns(every, deg_free=4), "step_ns(all_predictors(), deg_free = 4)", None),
        (start.step_poly(every, degree=3), "step_poly(all_predictors(), degree = 3)", None),
        (start.step_interact("~ .^2"), "step_interact(~ .^2)", products),
        (start.step_mutate(z=mutation), f"step_mutate(z = {mutation})", None),
        (start.step_arrange("x0"), "step_arrange(x0)", None),
    ]
    for recipe, code, transformer in jobs:
        setup = f"library(recipes); rec <- recipe(~., data) |> {code}"
        peers = {"R": RJob("prep(rec)", setup, {"data": data})}
        if transformer is not None:
            peers["scikit-learn"] = partial(transformer.fit_transform, array)
        yield Contest(code.partition("(")[0], size(data), recipe.prep, peers)


def contests() -> Iterator[Contest]:
    yield matrix_contest(table(250, 5, 2))
    yield matrix_contest(tv.data("ames"))
    yield matrix_contest(table(1_000_000, 10, 2))
    yield matrix_contest(table(100, 5000, 0))
    yield from step_contests(table(250, 5, 0))
    yield from step_contests(table(200_000, 5, 0))
