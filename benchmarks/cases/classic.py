"""The functions of `tidyval.classic`, on small and on large data."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

import tidyval as tv
from benchmarks.harness import Contest, RJob
from tidyval import classic as c

_SMALL = 300


class _Job(NamedTuple):
    """R's `code`, and `ours`. `d` has numbers, and `k` the classes of the same.

    `m` is what `given` makes, in R and here, before the clock starts.
    """

    code: str
    ours: Callable[[pl.DataFrame, pl.DataFrame, Any], object]
    large: int
    given: tuple[str, Callable[[pl.DataFrame, pl.DataFrame], Any]] = ("NULL", lambda d, k: None)


_LINE = "lm(y ~ ., d)", lambda d, k: tv.lm("y ~ .", d)
_TREE = "tree::tree(y ~ ., k, model = TRUE)", lambda d, k: c.tree("y ~ .", k)
_DIST = "dist(d)", lambda d, k: c.dist(d)
_COSTS = {"cost": [0.1, 1]}

# fmt: off
_JOBS = [
    _Job("glmnet::glmnet(as.matrix(d[-1]), d$y)",
         lambda d, k, m: c.glmnet(d[:, 1:], d["y"]), 50_000),
    _Job("glmnet::cv.glmnet(as.matrix(d[-1]), d$y)",
         lambda d, k, m: c.cv_glmnet(d[:, 1:], d["y"]), 20_000),
    _Job("MASS::lda(y ~ ., k)", lambda d, k, m: c.lda("y ~ .", k), 50_000),
    _Job("MASS::qda(y ~ ., k)", lambda d, k, m: c.qda("y ~ .", k), 50_000),
    _Job("e1071::naiveBayes(y ~ ., k)", lambda d, k, m: c.naiveBayes("y ~ .", k), 50_000),
    _Job("class::knn(k[-1], k[-1], k$y, 5)",
         lambda d, k, m: c.knn(k[:, 1:], k[:, 1:], k["y"], 5), 4_000),
    _Job("class::knn.cv(k[-1], k$y, 5)", lambda d, k, m: c.knn_cv(k[:, 1:], k["y"], 5), 4_000),
    _Job("e1071::svm(y ~ ., k)", lambda d, k, m: c.svm("y ~ .", k), 2_000),
    _Job("e1071::tune(e1071::svm, y ~ ., data = k, ranges = list(cost = c(0.1, 1)))",
         lambda d, k, m: c.tune(c.svm, "y ~ .", k, ranges=_COSTS), 800),
    _Job("kernlab::ksvm(y ~ ., k)", lambda d, k, m: c.ksvm("y ~ .", k), 2_000),
    _Job("nnet::multinom(y ~ ., k, trace = FALSE)", lambda d, k, m: c.multinom("y ~ .", k), 20_000),
    _Job("nnet::nnet(y ~ ., k, size = 4, trace = FALSE)",
         lambda d, k, m: c.nnet("y ~ .", k, size=4), 3_000),
    _Job("pls::pcr(y ~ ., data = d, validation = 'CV')",
         lambda d, k, m: c.pcr("y ~ .", data=d, validation="CV"), 20_000),
    _Job("pls::plsr(y ~ ., data = d, validation = 'CV')",
         lambda d, k, m: c.plsr("y ~ .", data=d, validation="CV"), 20_000),
    _Job("step(m, trace = 0)", lambda d, k, m: c.step(m, trace=0), 10_000, _LINE),
    _Job("summary(leaps::regsubsets(y ~ ., d))",
         lambda d, k, m: c.regsubsets("y ~ .", d).summary(), 50_000),
    _Job("boot::cv.glm(d, glm(y ~ ., data = d), K = 10)",
         lambda d, k, m: c.cv_glm(d, tv.glm("y ~ .", data=d), K=10), 10_000),
    _Job("boot::boot(d$y, function(y, i) mean(y[i]), 1000)",
         lambda d, k, m: c.boot(d["y"].to_numpy(), lambda y, i: y[i].mean(), 1000), 3_000),
    _Job("list(rstandard(m), rstudent(m), cooks.distance(m), dffits(m), dfbetas(m))",
         lambda d, k, m: [f(m) for f in (c.rstandard, c.rstudent, c.cooks_distance, c.dffits,
                                         c.dfbetas)], 50_000, _LINE),
    _Job("car::vif(m)", lambda d, k, m: c.vif(m), 50_000, _LINE),
    _Job("smooth.spline(d$a, d$y)", lambda d, k, m: c.smooth_spline(d["a"], d["y"]), 50_000),
    _Job("loess(y ~ a, d)", lambda d, k, m: c.loess("y ~ a", d).fitted, 5_000),
    _Job("gam::gam(y ~ s(a) + s(b) + c, data = d)",
         lambda d, k, m: c.gam("y ~ s(a) + s(b) + c", data=d), 20_000,
         ("library(gam)", lambda d, k: None)),
    _Job("gam::gam(y ~ lo(a) + lo(b) + c, data = d)",
         lambda d, k, m: c.gam("y ~ lo(a) + lo(b) + c", data=d), 3_000,
         ("library(gam)", lambda d, k: None)),
    _Job("rpart::rpart(y ~ ., k)", lambda d, k, m: c.rpart("y ~ .", k).cptable, 5_000),
    _Job("tree::tree(y ~ ., k)", lambda d, k, m: c.tree("y ~ .", k), 20_000),
    _Job("tree::cv.tree(m)", lambda d, k, m: c.cv_tree(m), 5_000, _TREE),
    _Job("randomForest::randomForest(y ~ ., k, ntree = 100)",
         lambda d, k, m: c.randomForest("y ~ .", k, ntree=100), 3_000),
    _Job("ranger::ranger(y ~ ., k, 100)", lambda d, k, m: c.ranger("y ~ .", k, 100), 3_000),
    _Job("gbm::gbm(y ~ ., 'gaussian', d, interaction.depth = 4)",
         lambda d, k, m: c.gbm("y ~ .", "gaussian", d, interaction_depth=4), 5_000),
    _Job("C50::C5.0(y ~ ., k)", lambda d, k, m: c.C5_0("y ~ .", k), 5_000),
    _Job("C50::C5.0(y ~ ., k, trials = 10)", lambda d, k, m: c.C5_0("y ~ .", k, trials=10), 5_000),
    _Job("earth::earth(y ~ ., d)", lambda d, k, m: c.earth("y ~ .", d), 5_000),
    _Job("LiblineaR::LiblineaR(as.matrix(k[-1]), k$y, type = 1)",
         lambda d, k, m: tv.svm_linear("classification").fit_xy(k[:, 1:], k["y"]), 5_000),
    # The number of steps varies fivefold with the first weights, so both sides start alike.
    _Job("set.seed(1); neuralnet::neuralnet(y ~ ., d, 3, threshold = nrow(d) / 1000)",
         lambda d, k, m: (tv.set_seed(1), c.neuralnet("y ~ .", d, 3, threshold=d.height / 1000)),
         3_000),
    _Job("partykit::ctree(y ~ ., k)", lambda d, k, m: c.ctree("y ~ .", k), 20_000),
    _Job("adabag::boosting(y ~ ., k, mfinal = 5)",
         lambda d, k, m: c.boosting("y ~ .", k, mfinal=5), 2_000),
    _Job("ipred::bagging(y ~ ., k)", lambda d, k, m: c.ipred_bagging("y ~ .", k), 2_000),
    _Job("nls(y ~ p * exp(q * a) + r * b, d, list(p = 1, q = 0.5, r = 0))",
         lambda d, k, m: c.nls("y ~ p * exp(q * a) + r * b", d, {"p": 1, "q": 0.5, "r": 0}),
         50_000),
    _Job("prcomp(d, scale = TRUE)", lambda d, k, m: c.prcomp(d, scale=True), 50_000),
    _Job("kmeans(d, 3, 50, 5)", lambda d, k, m: c.kmeans(d, 3, 50, 5), 5_000),
    _Job("dist(d)", lambda d, k, m: c.dist(d), 2_000),
    _Job("cutree(hclust(m), 4)", lambda d, k, m: c.cutree(c.hclust(m), 4), 2_000, _DIST),
    _Job("t.test(d$a, d$y)", lambda d, k, m: c.t_test(d["a"], d["y"]), 200_000),
    _Job("cor.test(d$a, d$y)", lambda d, k, m: c.cor_test(d["a"], d["y"]), 200_000),
    _Job("chisq.test(k$y, d$a > 0)", lambda d, k, m: c.chisq_test(k["y"], d["a"] > 0), 200_000),
    _Job("TukeyHSD(aov(a ~ y, k))", lambda d, k, m: c.TukeyHSD(c.aov("a ~ y", k)), 50_000),
    _Job("wilcox.test(d$a, d$y)", lambda d, k, m: c.wilcox_test(d["a"], d["y"]), 20_000),
    _Job("kruskal.test(a ~ y, k)", lambda d, k, m: c.kruskal_test("a ~ y", k), 20_000),
    _Job("ks.test(d$a, d$b)", lambda d, k, m: c.ks_test(d["a"], d["b"]), 50_000),
    _Job("fisher.test(k$y, d$a > 0)", lambda d, k, m: c.fisher_test(k["y"], d["a"] > 0), 20_000),
    _Job("princomp(d)", lambda d, k, m: c.princomp(d), 50_000),
    _Job("cmdscale(m)", lambda d, k, m: c.cmdscale(m), 700, _DIST),
    _Job("cluster::pam(d, 4)", lambda d, k, m: c.pam(d, 4), 1_500),
    _Job("MASS::polr(cut(y, 4) ~ ., d, Hess = TRUE)",
         lambda d, k, m: c.polr("cut(y, 4) ~ .", d), 5_000),
    _Job("pROC::roc(k$y, k$a, quiet = TRUE)", lambda d, k, m: c.roc(k["y"], k["a"]), 50_000),
    _Job("ROCR::performance(ROCR::prediction(k$a, k$y), 'tpr', 'fpr')",
         lambda d, k, m: c.prediction(k["a"], k["y"]).performance("tpr", "fpr"), 50_000),
    _Job("MASS::mvrnorm(nrow(d), rep(0, 12), diag(12))",
         lambda d, k, m: c.mvrnorm(d.height, np.zeros(12), np.eye(12)), 50_000),
]
# fmt: on


@cache
def _data(rows: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    generator = np.random.default_rng(1)
    x = generator.normal(size=(rows, 12))
    y = x[:, :4].sum(axis=1) + generator.normal(size=rows)
    numbers = pl.DataFrame(np.column_stack([y, x]), list("yabcefghijlmn"))
    return numbers, numbers.with_columns(y=tv.factor(np.where(y > 0, "yes", "no")))


def _ours(job: _Job, rows: int) -> Callable[[], object]:
    given = cache(partial(job.given[1], *_data(rows)))
    return lambda: job.ours(*_data(rows), given())


def contests() -> Iterator[Contest]:
    installed = tv.r.eval("rownames(installed.packages())")
    for job in _JOBS:
        if not set(re.findall(r"(\w+)::", job.code)) <= set(installed):
            continue
        for rows in _SMALL, job.large:
            d, k = _data(rows)
            setup = f"d <- as.data.frame(d); k <- as.data.frame(k); m <- {job.given[0]}"
            # R compiles a function on its second call, which would else be the one that is timed.
            setup += f"; {job.code}" if rows == _SMALL else ""
            peer = RJob(job.code, setup, {"d": d, "k": k})
            yield Contest(job.code, f"{rows:,} x 12", _ours(job, rows), {"R": peer})
