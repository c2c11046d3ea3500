"""Calibration and thresholds, against scikit-learn, R's model fits and tune."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix_at_thresholds

import tidyval as tv
from benchmarks.cases.metrics import predictions
from benchmarks.harness import Contest, RJob


def on_predictions(rows: int) -> Iterator[Contest]:
    data, size = predictions(rows, 2), f"{rows:,} rows"
    p, y = data[".pred_c0"].to_numpy(), (data["truth"] == "c0").to_numpy()
    in_r = {"d": pl.DataFrame({"p": p, "y": y})}
    yield Contest(
        "Platt scaling",
        size,
        partial(tv.cal_estimate_logistic, data, "truth", smooth=False),
        {
            "glm": RJob("glm(y ~ p, binomial, d)", data=in_r),
            "scikit-learn": partial(LogisticRegression(C=np.inf).fit, p[:, None], y),
        },
    )
    yield Contest(
        "spline calibration",
        size,
        partial(tv.cal_estimate_logistic, data, "truth"),
        {"mgcv": RJob("gam(y ~ s(p), binomial, d)", "library(mgcv)", in_r)},
    )
    yield Contest(
        "isotonic calibration",
        size,
        partial(tv.cal_estimate_isotonic, data, "truth"),
        {
            "isoreg": RJob("isoreg(d$p, d$y)", data=in_r),
            "scikit-learn": partial(IsotonicRegression().fit, p, y),
        },
    )
    yield Contest(
        "threshold_perf",
        size,
        partial(tv.threshold_perf, data, "truth"),
        {"scikit-learn": partial(confusion_matrix_at_thresholds, y, p)},
    )


def tuned_threshold() -> Contest:
    data = tv.data("two_class_dat")
    tailor = tv.tailor().adjust_probability_threshold(tv.tune())
    flow = tv.workflow("Class ~ .", tv.logistic_reg(), tailor)
    setup = """library(tidymodels); library(tailor)
        post <- adjust_probability_threshold(tailor(), tune())
        flow <- workflow(Class ~ ., logistic_reg(), post)"""
    return Contest(
        "tune a threshold",
        "10 thresholds, 5 folds",
        lambda: flow.tune_grid(tv.vfold_cv(data, 5), grid=10),
        {"tune": RJob("tune_grid(flow, vfold_cv(d, 5), grid = 10)", setup, {"d": data})},
    )


def contests() -> Iterator[Contest]:
    for rows in (250, 50_000):
        yield from on_predictions(rows)
    yield tuned_threshold()
