"""The functions of `tidyval.classic`, on small and on large data."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import polars as pl

import tidyval as tv
from benchmarks.harness import Contest, RJob
from tidyval import classic as c

# R's call, ours, and the large number of rows. `d` has numbers, and `k` the classes of the same.
_JOBS: dict[str, tuple[Callable[[pl.DataFrame, pl.DataFrame], object], int]] = {
    "glmnet::cv.glmnet(as.matrix(d[-1]), d$y)": (
        lambda d, k: c.cv_glmnet(d[:, 1:], d["y"]),
        20_000,
    ),
    "MASS::lda(y ~ ., k)": (lambda d, k: c.lda("y ~ .", k), 50_000),
    "e1071::naiveBayes(y ~ ., k)": (lambda d, k: c.naiveBayes("y ~ .", k), 50_000),
    "class::knn.cv(k[-1], k$y, 5)": (lambda d, k: c.knn_cv(k[:, 1:], k["y"], 5), 4_000),
    "e1071::svm(y ~ ., k)": (lambda d, k: c.svm("y ~ .", k), 2_000),
    "pls::plsr(y ~ ., data = d, validation = 'CV')": (
        lambda d, k: c.plsr("y ~ .", data=d, validation="CV"),
        20_000,
    ),
    "step(lm(y ~ ., d), trace = 0)": (lambda d, k: c.step(tv.lm("y ~ .", d), trace=0), 20_000),
    "boot::cv.glm(d, glm(y ~ ., data = d), K = 10)": (
        lambda d, k: c.cv_glm(d, tv.glm("y ~ .", data=d), K=10),
        10_000,
    ),
    "smooth.spline(d$a, d$y)": (lambda d, k: c.smooth_spline(d["a"], d["y"]), 50_000),
    "loess(y ~ a, d)": (lambda d, k: c.loess("y ~ a", d), 5_000),
    "prcomp(d, scale = TRUE)": (lambda d, k: c.prcomp(d, scale=True), 50_000),
    "kmeans(d, 3, 50, 5)": (lambda d, k: c.kmeans(d, 3, 50, 5), 5_000),
    "hclust(dist(d))": (lambda d, k: c.hclust(c.dist(d)), 2_000),
    "t.test(d$a, d$y)": (lambda d, k: c.t_test(d["a"], d["y"]), 200_000),
    "pROC::roc(k$y, k$a, quiet = TRUE)": (lambda d, k: c.roc(k["y"], k["a"]), 50_000),
    "summary(leaps::regsubsets(y ~ ., d))": (
        lambda d, k: c.regsubsets("y ~ .", d).summary(),
        50_000,
    ),
    "tree::tree(y ~ ., k)": (lambda d, k: c.tree("y ~ .", k), 20_000),
    "gbm::gbm(y ~ ., 'gaussian', d, interaction.depth = 4)": (
        lambda d, k: c.gbm("y ~ .", "gaussian", d, interaction_depth=4),
        5_000,
    ),
}


def _data(rows: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    generator = np.random.default_rng(1)
    x = generator.normal(size=(rows, 12))
    y = x[:, :4].sum(axis=1) + generator.normal(size=rows)
    numbers = pl.DataFrame(np.column_stack([y, x]), list("yabcefghijlmn"))
    return numbers, numbers.with_columns(y=tv.factor(np.where(y > 0, "yes", "no")))


def contests() -> Iterator[Contest]:
    installed = tv.r.eval("rownames(installed.packages())")
    for code, (ours, large) in _JOBS.items():
        package, _, _ = code.removeprefix("summary(").partition("::")
        if "::" in code and package not in installed:
            continue
        for rows in 300, large:
            d, k = _data(rows)
            setup = "d <- as.data.frame(d); k <- as.data.frame(k)"
            peer = RJob(code, setup, {"d": d, "k": k})
            yield Contest(code, f"{rows:,} x 12", partial(ours, d, k), {"R": peer})
