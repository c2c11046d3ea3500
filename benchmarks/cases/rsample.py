"""Resampling, intervals and random draws, against rsample, base R and scikit-learn."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from sklearn import model_selection

import tidyval as tv
from benchmarks.harness import Contest, Job, RJob, with_growth

SETUP = "suppressMessages(library(rsample))"
OTHER_RESAMPLERS = {
    "apparent": {},
    "group_bootstraps": {"group": "g"},
    "group_initial_split": {"group": "g"},
    "group_initial_validation_split": {"group": "g"},
    "group_mc_cv": {"group": "g"},
    "group_validation_split": {"group": "g"},
    "initial_time_split": {},
    "initial_validation_split": {},
    "initial_validation_time_split": {},
    "loo_cv": {},
    "mc_cv": {},
    "permutations": {"permute": "y"},
    "rolling_origin": {"initial": 100, "assess": 20, "skip": 19},
    "sliding_index": {"index": "day", "lookback": 30, "step": 10},
    "sliding_window": {"lookback": 100, "step": 10},
    "validation_split": {},
    "validation_time_split": {},
}


def _rows(n: int, extra_columns: int = 0) -> pl.DataFrame:
    rng = np.random.default_rng(1)
    columns = {
        "x": rng.normal(size=n),
        "z": rng.normal(size=n),
        "y": tv.factor(rng.integers(0, 3, n)),
        "g": rng.integers(0, 100, n),
        "day": np.datetime64("2000-01-01") + np.arange(n) * 1000 // n,
    }
    return pl.DataFrame(columns | {f"v{i}": rng.normal(size=n) for i in range(extra_columns)})


def _contest(
    job: str, data: pl.DataFrame, ours: Callable[[pl.DataFrame], Any], code: str, **peers: Job
) -> Contest:
    size = f"{data.height:,} x {data.width}"
    return Contest(job, size, partial(ours, data), {"R": RJob(code, SETUP, {"d": data}), **peers})


def _listed(splitter: Any, *columns: Any) -> Job:
    return lambda: list(splitter.split(*columns))


def _with_rows(make: Callable[[pl.DataFrame], tv.Rset]) -> Callable[[pl.DataFrame], Any]:
    """scikit-learn gives both sides of each split, so tidyval is asked for both too."""
    return lambda data: list(make(data).split())


def _resampling(data: pl.DataFrame) -> Iterator[Contest]:
    x, y = data["x"].to_numpy(), data["y"].to_physical().to_numpy()
    yield _contest(
        "initial_split and training",
        data,
        lambda d: tv.initial_split(d, strata="x").training(),
        "training(initial_split(d, strata = x))",
    )
    yield _contest(
        "vfold_cv",
        data,
        _with_rows(tv.vfold_cv),
        "vfold_cv(d)",
        sklearn=_listed(model_selection.KFold(10, shuffle=True), x),
    )
    yield _contest(
        "vfold_cv, strata",
        data,
        _with_rows(partial(tv.vfold_cv, strata="y")),
        "vfold_cv(d, strata = y)",
        sklearn=_listed(model_selection.StratifiedKFold(10, shuffle=True), x, y),
    )
    yield _contest("bootstraps", data, partial(tv.bootstraps, times=5), "bootstraps(d, 5)")
    yield _contest(
        "group_vfold_cv",
        data,
        _with_rows(partial(tv.group_vfold_cv, group="g", v=5)),
        "group_vfold_cv(d, g, 5)",
        sklearn=_listed(model_selection.GroupKFold(5, shuffle=True), x, y, data["g"].to_numpy()),
    )
    yield _contest(
        "sliding_period",
        data,
        lambda d: tv.sliding_period(d, "day", "month", lookback=11),
        "sliding_period(d, day, 'month', lookback = 11)",
    )


def _other(name: str, rows: int) -> Contest:
    arguments = OTHER_RESAMPLERS[name]
    listed = "".join(f", {key} = {value!r}" for key, value in arguments.items())
    ours = partial(getattr(tv, name), **arguments)
    return _contest(name, _rows(rows), ours, f"suppressWarnings({name}(d{listed}))")


def _mean_x(split: tv.Split) -> Any:
    return split.analysis()["x"].mean()


def contests() -> Iterator[Contest]:
    data = _rows(1000)
    yield from _resampling(data)
    yield from _resampling(_rows(1_000_000))
    for name in OTHER_RESAMPLERS:
        yield with_growth(partial(_other, name), 1000)
    yield _contest(
        "nested_cv",
        data,
        lambda d: tv.nested_cv(d, tv.vfold_cv(v=5), tv.bootstraps(times=5)),
        "nested_cv(d, vfold_cv(v = 5), bootstraps(times = 5))",
    )
    yield _contest(
        "clustering_cv",
        data,
        lambda d: tv.clustering_cv(d, ["x", "z"]),
        "clustering_cv(d, c(x, z))",
    )
    yield _contest(
        "int_pctl",
        data,
        lambda d: tv.int_pctl(tv.bootstraps(d, 1000), _mean_x),
        """
        b <- bootstraps(d, 1000)
        mean_x <- function(s) list2DF(list(term = "x", estimate = mean(analysis(s)$x)))
        b$s <- lapply(b$splits, mean_x)
        int_pctl(b, s)
        """,
    )
    yield _contest(
        "reg_intervals",
        data,
        lambda d: tv.reg_intervals("x ~ z + y", d, times=200),
        "reg_intervals(x ~ z + y, d, times = 200)",
    )
    yield _contest(
        "initial_split and training",
        _rows(100, 5000),
        lambda d: tv.initial_split(d).training(),
        "training(initial_split(d))",
    )
    n = 1_000_000
    draws = {
        "runif(1e6)": partial(tv.runif, n),
        "rnorm(1e6)": partial(tv.rnorm, n),
        "rbinom(1e6, 1, 0.3)": partial(tv.rbinom, n, 1, 0.3),
        "sample(1e6)": partial(tv.sample, n),
        "sample(5, 1e6, TRUE, 1:5)": partial(tv.sample, 5, n, True, range(1, 6)),
    }
    for code, ours in draws.items():
        yield Contest(code, f"{n:,}", ours, {"R": RJob(code)})
