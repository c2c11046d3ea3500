"""caret's `train` on its default grids, and `rfe`, against R with no parallel backend."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

import tidyval as tv
from benchmarks.harness import Contest, RJob
from tidyval import caret

# Each with the R package that it needs, and the arguments that keep R quiet.
_METHODS = {
    "gbm": ("gbm", {"verbose": False}),
    "nnet": ("nnet", {"trace": False}),
    "pls": ("pls", {}),
    "pcr": ("pls", {}),
    "earth": ("earth", {}),
    "gam": ("mgcv", {}),
    "rda": ("klaR", {}),
    "ridge": ("elasticnet", {}),
    "lasso": ("elasticnet", {}),
    "glmStepAIC": ("MASS", {"trace": False}),
    "leapForward": ("leaps", {}),
    "leapBackward": ("leaps", {}),
    "leapSeq": ("leaps", {}),
}
_CLASSIFIERS = ("nnet", "rda")
_SETUP = "library(caret); d <- as.data.frame(d)"


def _train(data: pl.DataFrame, method: str, quiet: dict[str, bool]) -> object:
    tv.set_seed(1)
    return caret.train("y ~ .", data, method, trControl=caret.trainControl("cv", 5), **quiet)


def _rfe(data: pl.DataFrame) -> object:
    control = caret.rfeControl(caret.lmFuncs, method="cv", number=5)
    return caret.rfe(data.drop("y"), data["y"], [1, 2, 3], rfeControl=control)


def contests() -> Iterator[Contest]:
    installed = tv.r.eval("rownames(installed.packages())")
    for rows in 300, 3_000:
        generator, size = np.random.default_rng(rows), f"{rows:,} x 5"
        x = generator.normal(size=(rows, 5))
        y = x[:, :3].sum(axis=1) + generator.normal(size=rows)
        numbers = pl.DataFrame(np.column_stack([y, x]), list("yabcef"))
        classes = numbers.with_columns(y=tv.factor(np.where(y > 0, "yes", "no")))
        for method, (package, quiet) in _METHODS.items():
            if package not in installed:
                continue
            data = classes if method in _CLASSIFIERS else numbers
            options = "".join(f", {name} = FALSE" for name in quiet)
            code = f"""set.seed(1)
            train(y ~ ., d, method = "{method}", trControl = trainControl("cv", 5){options})"""
            peers = {"R": RJob(code, _SETUP, {"d": data})}
            ours = partial(_train, data, method, quiet)
            yield Contest(f"caret: {method}, 5 folds", size, ours, peers)
        code = 'rfe(d[-1], d$y, 1:3, rfeControl = rfeControl(lmFuncs, method = "cv", number = 5))'
        peers = {"R": RJob(code, _SETUP, {"d": numbers})}
        yield Contest("caret: rfe of lm, 5 folds", size, partial(_rfe, numbers), peers)
