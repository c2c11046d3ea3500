"""Under one seed, each resampler gives R's rows and ids, and leaves the stream where R does."""

from datetime import date, datetime, timedelta
from math import inf

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval.core.errors import collect_warnings
from tidyval.testing import assert_same_as_r
from tidyval.verbs.record import record_of

SEEDS = [0, 1, 42, -5, 2**31 - 1]

# The same frame in both languages, so that large ones need not be recorded.
R_SETUP = """
library(rsample)
i <- seq_len(n) - 1
g <- (i * i + i %/% 7) %% 41
d <- data.frame(
  x = (i * 7919) %% 1009 / 7, z = (i * i * 31) %% 997 / 3, ties = (i * i) %% 11,
  few = c(10, 2, 1)[i %% 3 + 1], gaps = ifelse(i %% 9 == 0, NA, i %% 17),
  class = factor(c("b", "Z", "a", "a")[i %% 4 + 1], c("Z", "unused", "b", "a")),
  rare = ifelse(i %% 50 == 7, "rare", ifelse(i %% 3 == 0, "no", "Yes")), flag = i %% 5 < 2,
  g = g, name = paste0("g", g), kind = c("u", "t", "v")[g %% 3 + 1], t = cumsum(i %% 4),
  day = as.Date("2019-12-20") + cumsum(i %% 7),
  time = as.POSIXct("2020-03-05 22:30", tz = "America/New_York") + 1700 * cumsum(i %% 5)
)
digest <- function(rows) c(length(rows), sum((rows - 1) * (seq_along(rows) %% 97)))
"""


def frame(n):
    i = np.arange(n)
    g = (i * i + i // 7) % 41
    start = pl.Series([datetime(2020, 3, 5, 22, 30)]).dt.replace_time_zone("America/New_York")
    columns = {
        "x": (i * 7919) % 1009 / 7,
        "z": (i * i * 31) % 997 / 3,
        "ties": i * i % 11,
        "few": np.array([10.0, 2, 1])[i % 3],
        "gaps": np.where(i % 9 == 0, np.nan, i % 17),
        "class": pl.Series(list("bZaa"), dtype=pl.Enum(["Z", "unused", "b", "a"])).gather(i % 4),
        "rare": np.where(i % 50 == 7, "rare", np.where(i % 3 == 0, "no", "Yes")),
        "flag": i % 5 < 2,
        "g": g,
        "name": "g" + pl.Series(g).cast(pl.String),
        "kind": np.array(list("utv"))[g % 3],
        "t": np.cumsum(i % 4),
        "day": np.datetime64("2019-12-20") + np.cumsum(i % 7),
        "time": start + pl.Series(1_700_000_000 * np.cumsum(i % 5)).cast(pl.Duration("us")),
    }
    return pl.DataFrame(columns)


def digest(rows):
    return [rows.size, np.sum(rows * (np.arange(1, rows.size + 1) % 97))]


def summary(made):
    """Checksums of the rows in their order, and the last id."""
    if isinstance(made, tv.ThreeWaySplit):
        parts, id = [made.train_id, made.val_id, made.test_id], "split"
    else:
        splits = made.splits if isinstance(made, tv.Rset) else [made]
        parts = [rows for split in splits for rows in (split.in_id, split.out_id)]
        id = " ".join(splits[-1].id.values())
    total = np.sum(np.array([digest(rows) for rows in parts]).T * np.arange(1, len(parts) + 1), 1)
    return f"{id} {len(parts)} {total[0]} {total[1]} {tv.sample(10**6, 1)[0]}"


R_SUMMARY = """
summary <- function(made) {
  if (inherits(made, "three_way_split")) {
    id <- "split"
    parts <- list(made$train_id, made$val_id, seq_len(n)[-c(made$train_id, made$val_id)])
  } else {
    splits <- if (inherits(made, "rset")) made$splits else list(made)
    parts <- do.call(c, lapply(splits, function(s) list(s$in_id, complement(s))))
    id <- paste(unlist(splits[[length(splits)]]$id), collapse = " ")
  }
  total <- sapply(parts, digest) %*% seq_along(parts)
  sprintf("%s %d %.0f %.0f %d", id, length(parts), total[1], total[2], sample(1e6, 1))
}
"""


def r_value(value):
    if isinstance(value, list | tuple):
        return f"c({', '.join(map(r_value, value))})"
    if isinstance(value, date):
        return f"as.Date('{value}')"
    return {"True": "TRUE", "False": "FALSE", "inf": "Inf"}.get(repr(value), repr(value))


def check(name, n, seeds=SEEDS, r_arguments=None, **arguments):
    data, ours = frame(n), []
    for seed in seeds:
        tv.set_seed(seed)
        with collect_warnings():
            made = getattr(tv, name)(data, **arguments)
        assert not record_of(made).corrections
        ours.append(summary(made))
    r_arguments = r_arguments or ", ".join(f"{k} = {r_value(v)}" for k, v in arguments.items())
    call = f"{name}(d{', ' * bool(r_arguments)}{r_arguments})"
    loop = f"sapply(seeds, function(s) {{ set.seed(s); summary(suppressWarnings({call})) }})"
    assert_same_as_r(ours, R_SETUP + R_SUMMARY + loop, n=n, seeds=seeds)


def cases(name, *settings):
    return [
        pytest.param(name, one, id=f"{name}-{'-'.join(map(str, one.values()))}") for one in settings
    ]


STRATA = [{"strata": name} for name in ("x", "ties", "few", "gaps", "class", "flag")]
KINDS = {"group": "g", "strata": "kind"}
RANDOM = [
    *cases("initial_split", {}, {"prop": 0.29}, *STRATA, {"strata": "x", "breaks": 7}),
    *cases("initial_split", {"strata": "rare", "pool": 0}),
    *cases(
        "vfold_cv", {}, {"v": 3, "repeats": 2}, {"v": 4, "repeats": 2, "strata": "gaps"}, *STRATA
    ),
    *cases("vfold_cv", {"strata": "rare"}),
    *cases("mc_cv", {}, {"times": 3, "prop": 0.57, "strata": "class"}),
    *cases("bootstraps", {"apparent": True}, {"times": 3, "strata": "ties"}),
    *cases("permutations", {"permute": "x", "times": 3}),
    *cases("validation_split", {}, {"strata": "x"}),
    *cases("initial_validation_split", {}, {"prop": (0.7, 0.1)}, *STRATA),
    *cases("group_initial_split", {"group": "name"}, KINDS),
    *cases("group_validation_split", {"group": "g", "prop": 0.5}),
    *cases("group_initial_validation_split", {"group": "g"}, KINDS),
    *cases("group_mc_cv", {"group": "g", "times": 4}, {**KINDS, "times": 4, "prop": 0.4}),
    *cases(
        "group_bootstraps", {"group": "name", "times": 3, "apparent": True}, {**KINDS, "times": 3}
    ),
    *cases("group_vfold_cv", {"group": "g"}, {"group": "name", "v": 4, "repeats": 2}, KINDS),
    *cases("group_vfold_cv", {**KINDS, "v": 5}, {**KINDS, "v": 3, "balance": "observations"}),
    *cases("group_vfold_cv", {"group": "g", "v": 5, "balance": "observations"}),
    *cases("clustering_cv", *({"vars": ["x", "z"], "v": v} for v in (2, 5, 12))),
    *cases("clustering_cv", {"vars": "ties", "v": 4, "repeats": 2}),
    *cases("clustering_cv", {"vars": ["x", "z"], "cluster_function": "hclust"}),
    *cases("clustering_cv", {"vars": ["ties", "g"], "v": 7, "cluster_function": "hclust"}),
]


@pytest.mark.parametrize("n", [100, 333])
@pytest.mark.parametrize(("name", "arguments"), RANDOM)
def test_random_resamplers(name, arguments, n):
    check(name, n, **arguments)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        *cases("initial_split", {}, {"strata": "rare"}),
        *cases("vfold_cv", {"v": 3}, {"v": 3, "strata": "ties"}),
        *cases("bootstraps", {"times": 2}, {"times": 2, "strata": "x"}),
        *cases("initial_validation_split", {"strata": "class"}),
        *cases("group_vfold_cv", {"group": "t", "v": 3}),
    ],
)
def test_more_rows_than_sixteen_bits_can_number(name, arguments):
    check(name, 70_001, [-1], **arguments)


@pytest.mark.parametrize("n", [39, 40, 79, 80])
def test_small_data_get_fewer_bins(n):
    check("vfold_cv", n, v=5, strata="x")


@pytest.mark.parametrize("name", ["loo_cv", "apparent"])
def test_resamplers_without_settings(name):
    check(name, 12)


DAYS = {"index": "day"}
ORDERED = [
    *cases("initial_time_split", {}, {"prop": 0.5, "lag": 3}),
    *cases("validation_time_split", {"prop": 0.9}),
    *cases("initial_validation_time_split", {}, {"prop": (0.33, 0.33)}),
    *cases(
        "rolling_origin", {}, {"initial": 30, "assess": 7, "cumulative": False, "skip": 4, "lag": 2}
    ),
    *cases("sliding_window", {}, {"lookback": inf, "assess_stop": inf, "step": 7, "skip": 2}),
    *cases(
        "sliding_window", {"lookback": 9, "assess_start": 2, "assess_stop": 5, "complete": False}
    ),
    *cases("sliding_index", {"index": "t"}, {"index": "t", "lookback": inf, "assess_stop": 4}),
    *cases("sliding_index", {**DAYS, "lookback": 30, "assess_stop": 14, "step": 3}),
    *cases("sliding_index", {"index": "time", "lookback": 86400, "assess_stop": 7200}),
    *cases("sliding_period", *({**DAYS, "period": p} for p in ("year", "quarter", "week", "day"))),
    *cases(
        "sliding_period", {**DAYS, "period": "month", "lookback": 2, "assess_stop": 2, "skip": 1}
    ),
    *cases(
        "sliding_period",
        *(
            {**DAYS, "period": period, "every": 2, "origin": date(2020, 2, 5)}
            for period in ("quarter", "month", "week", "day")
        ),
        *({"index": "time", "period": p, "every": 2} for p in ("day", "hour")),
        {"index": "time", "period": "minute", "every": 45, "lookback": 3, "complete": False},
    ),
]


@pytest.mark.parametrize(("name", "arguments"), ORDERED)
def test_time_resamplers(name, arguments):
    check(name, 150, [1], **arguments)


def test_spans_may_be_durations():
    in_r = "day, lookback = lubridate::weeks(3), assess_stop = lubridate::days(10)"
    check("sliding_index", 99, [1], in_r, index="day", lookback="3w", assess_stop=timedelta(10))


def test_several_strata_are_their_combinations():
    in_r = "strata = both, pool = 0.01"
    tv.set_seed(1)
    ours = summary(tv.vfold_cv(frame(200), strata=["class", "flag"]))
    code = f"d$both <- paste(d$class, d$flag); set.seed(1); summary(vfold_cv(d, {in_r}))"
    assert_same_as_r(ours, R_SETUP + R_SUMMARY + code, n=200)


def test_nested_resamples():
    tv.set_seed(8)
    nested = tv.nested_cv(
        frame(100), outside=tv.vfold_cv(v=3, strata="class"), inside=tv.bootstraps(times=2)
    )
    assert_same_as_r(
        [
            *map(summary, [nested, *nested.inner_resamples]),
            str(nested.inner_resamples[2].data["t"].sum()),
        ],
        R_SETUP
        + R_SUMMARY
        + """
        set.seed(8)
        nested <- nested_cv(d, vfold_cv(v = 3, strata = class), bootstraps(times = 2))
        c(summary(nested), sapply(nested$inner_resamples, summary),
          sum(nested$inner_resamples[[3]]$splits[[1]]$data$t))
        """,
        n=100,
    )
