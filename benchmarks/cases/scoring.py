"""Using a fitted workflow: one row at a time, many rows, a stream of them, and its file."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import tidyval as tv
from benchmarks.harness import Contest

NUMBERS, FACTORS = ["a", "b", "c", "d"], ["shop", "plan"]
_STREAM = """
import sys, polars as pl, tidyval as tv
model, source, target = sys.argv[1:]
tv.load(model).predict(pl.scan_parquet(source), "prob", lazy=True).sink_parquet(target)
"""


def customers(rows: int) -> pl.DataFrame:
    draw = np.random.default_rng(rows)
    numbers = pl.DataFrame(draw.normal(size=(rows, len(NUMBERS))), NUMBERS)
    return numbers.with_columns(
        shop=pl.Series([f"shop{at}" for at in range(50)]).gather(draw.integers(50, size=rows)),
        plan=pl.Series(["basic", "plus", "pro"]).gather(draw.integers(3, size=rows)),
        left=pl.Series(["no", "yes"]).gather((numbers["a"] + draw.normal(size=rows) > 0).cast(int)),
    )


def contests() -> Iterator[Contest]:
    train = customers(5000)
    recipe = tv.recipe("left ~ .", train).step_impute_median(NUMBERS).step_normalize(NUMBERS)
    ours = tv.workflow(recipe.step_dummy(FACTORS), tv.logistic_reg()).fit(train)
    scaling = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    columns = make_column_transformer((scaling, NUMBERS), (OneHotEncoder(drop="first"), FACTORS))
    theirs = make_pipeline(columns, LogisticRegression()).fit(train.to_pandas(), train["left"])

    for rows, goal in ((1, 3), (1_000_000, 2)):
        new = customers(rows).drop("left")
        peer = {"scikit-learn": partial(theirs.predict_proba, new.to_pandas())}
        yield Contest("predict", f"{rows:,} x 6", partial(ours.predict, new, "prob"), peer, goal)
    row = customers(1).row(0, named=True)
    peer = {"scikit-learn": lambda: theirs.predict_proba(pd.DataFrame([row]))}
    yield Contest("predict a dict", "1 x 6", partial(ours.predict, row, "prob"), peer, 3)

    with tempfile.TemporaryDirectory() as name:
        model, source, target = (Path(name) / each for each in ("model", "in", "out"))
        yield Contest("save", "a workflow", partial(tv.save, ours, model), {})
        tv.save(ours, model)
        yield Contest("load", "a workflow", partial(tv.load, model), {})
        pl.concat([customers(1_000_000).lazy()] * 10).sink_parquet(source)
        command = [sys.executable, "-c", _STREAM, model, source, target]
        stream = partial(subprocess.run, command, check=True)
        yield Contest("score Parquet to Parquet", "10,000,000 x 6, new process", stream, {})
