"""The LiblineaR engine, against R. To record its answers anew, R needs the package LiblineaR."""

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval.core.compiling import InstantKernel, Kernel
from tidyval.core.errors import collect_warnings
from tidyval.core.interpreting import interpreted
from tidyval.numerics import linear_svm
from tidyval.testing import assert_same_as_r

MEASURES = tv.data("iris")[::-2].with_columns(pl.col(pl.Float64) - pl.col(pl.Float64).mean())
DATA = {
    "three": MEASURES.rename({"Species": "y"}),
    "two": MEASURES.drop("Species").with_columns(y=tv.factor(MEASURES["Species"] == "versicolor")),
    "small": MEASURES.drop("Species").rename({"Petal.Width": "y"}),
    "unscaled": tv.data("mtcars").rename({"mpg": "y"}),
}
DATA["two"] = DATA["two"].with_columns(pl.col("y").cast(pl.String).str.to_lowercase())


def spec_for(data, **arguments):
    mode = "regression" if data["y"].dtype.is_numeric() else "classification"
    return tv.svm_linear(mode, **arguments)


@pytest.mark.parametrize("name", DATA)
def test_the_default_engine_stops_where_rs_does(name):
    data = DATA[name]
    data = data if data["y"].dtype.is_numeric() else data.with_columns(tv.factor(data["y"]))
    tv.set_seed(2)
    fit = spec_for(data).fit("y ~ .", data)
    assert_same_as_r(
        [fit.fit.W, fit.predict(data), tv.runif(1)],
        f"""library(parsnip); set.seed(2); f <- fit(svm_linear("{fit.spec.mode}"), y ~ ., d)
        list(unname(f$fit$W), predict(f, d), runif(1))""",
        d=data,
    )


@pytest.mark.parametrize(("name", "kind"), [("three", 1), ("small", 11), ("unscaled", 11)])
def test_the_cost_that_parsnip_loses_is_used(name, kind):
    data = DATA[name]
    spec = spec_for(data, cost=0.05, **({"margin": 0.3} if kind == 11 else {}))
    tv.set_seed(2)
    corrected = spec.fit("y ~ .", data).fit.W
    tv.set_seed(2)
    with tv.set_corrections(False), collect_warnings():
        as_in_r = spec.fit("y ~ .", data).fit.W
    assert_same_as_r(
        [corrected, as_in_r],
        f"""library(parsnip); x <- as.matrix(d[names(d) != "y"]); set.seed(2)
        own <- LiblineaR::LiblineaR(x, d$y, type = {kind}, cost = 0.05, svr_eps = 0.3)
        s <- svm_linear("{spec.mode}", cost = 0.05{", margin = 0.3" if kind == 11 else ""})
        set.seed(2); list(unname(own$W), unname(fit(s, y ~ ., d)$fit$W))""",
        d=data,
    )


def test_resamples_are_scored_by_their_classes():
    data = DATA["three"].filter(pl.col("y") != "setosa")
    data = data.with_columns(tv.factor(data["y"].cast(pl.String)))
    flow = tv.workflow(tv.recipe("y ~ .", data).step_normalize(tv.all_predictors()), spec_for(data))
    tv.set_seed(1)
    scores = flow.fit_resamples(tv.vfold_cv(data, v=3), metrics=tv.metric_set(tv.accuracy))
    assert_same_as_r(
        [scores.collect_metrics()["mean"], flow.fit(data).tidy()],
        """library(tidymodels)
        w <- workflow(step_normalize(recipe(y ~ ., d), all_predictors()),
          svm_linear("classification"))
        set.seed(1); s <- fit_resamples(w, vfold_cv(d, v = 3), metrics = metric_set(accuracy))
        list(collect_metrics(s)$mean, tidy(fit(w, d)))""",
        d=data,
    )
    with pytest.raises(tv.ArgumentError, match="prob"):
        flow.fit(data).predict(data, "prob")


@pytest.mark.parametrize("mode", ["classification", "regression"])
def test_many_indicators_give_the_weights_of_their_dense_matrix(mode):
    rows = np.arange(3000)
    y = np.sin(rows % 400) + np.cos(rows)
    y = y if mode == "regression" else tv.factor(y > 0)
    data = pl.DataFrame({"g": tv.factor(rows % 400), "y": y})
    dense = pl.DataFrame(np.eye(400)[rows % 400, 1:]).with_columns(data["y"])
    fits = []
    for given in (data, dense):
        tv.set_seed(1)
        fits.append(tv.svm_linear(mode).fit("y ~ .", given).fit.W)
    assert fits[0] == pytest.approx(fits[1])


def test_rounds_in_the_interpreter_and_a_few_at_a_time_give_the_same_bits(monkeypatch):
    def fitted():
        tv.set_seed(1)
        fit = tv.svm_linear("classification").fit("Class ~ .", tv.data("two_class_dat")[:60])
        return fit.tidy().rows(), tv.runif(1)[0]

    monkeypatch.setattr(InstantKernel, "__call__", Kernel.__call__)
    expected = fitted()
    monkeypatch.setattr(linear_svm, "_CELLS_IN_A_CALL", 500)
    monkeypatch.setattr(InstantKernel, "__call__", lambda f, *args: interpreted(f, args, 60, 10**7))
    assert fitted() == expected
