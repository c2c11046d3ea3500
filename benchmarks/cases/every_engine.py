"""Every registered engine for regression and classification, beside the same model in parsnip."""

from collections.abc import Iterator
from functools import partial

import polars as pl

import tidyval as tv
from benchmarks.cases.trees import simulated
from benchmarks.harness import Contest, RJob, with_growth
from tidyval.parsnip.engine import ENGINES

ROWS = 2_000
FEWER_ROWS = {"kernlab": 250, "ranger": 250, "randomForest": 250, "nnet": 500}
ARGUMENTS = {"glmnet": {"penalty": 0.01}}
GOALS = {"glmnet": 1, "xgboost": 0.9}
# R has these in parsnip's extension packages, or not at all.
NOT_IN_PARSNIP = {"bag_tree", "poisson_reg", "MASS", "klaR", "gradient_descent", "sgd"}
# smooth_engines.py has the peers of these.
NOT_IN_PARSNIP |= {"earth", "lightgbm", "mgcv"}
# classic.py has those of these, where R has their packages.
NOT_IN_PARSNIP |= {"C5.0", "LiblineaR"}


def _contest(model: str, engine: str, mode: str, rows: int) -> Contest:
    data, arguments = simulated(rows, 10, mode), ARGUMENTS.get(engine, {})
    if model == "poisson_reg":
        data = data.with_columns(pl.col("y").abs().round())
    spec = getattr(tv, model)(**arguments).set_engine(engine).set_mode(mode)
    listed = ", ".join(f"{name} = {value}" for name, value in arguments.items())
    setup = f"""library(parsnip)
        spec <- {model}({listed}) |> set_engine("{engine}") |> set_mode("{mode}")"""
    in_r = RJob("predict(fit(spec, y ~ ., data), data)", setup, {"data": data})
    return Contest(
        f"{model}, {engine}, {mode}",
        f"{rows:,} x 10",
        lambda: spec.fit("y ~ .", data).predict(data),
        {"R": in_r} if NOT_IN_PARSNIP.isdisjoint((model, engine)) else {},
        GOALS.get(engine, 2),
    )


def contests() -> Iterator[Contest]:
    for (model, name), engine in sorted(ENGINES.items()):
        if engine.__module__.startswith("tidyval.parsnip.engines"):
            # families.py times the other modes.
            for mode in (m for m in engine.modes if m in ("classification", "regression")):
                yield with_growth(partial(_contest, model, name, mode), FEWER_ROWS.get(name, ROWS))
