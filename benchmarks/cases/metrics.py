"""Metrics, curves and confusion matrices, against yardstick and scikit-learn."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
import polars as pl
from sklearn import metrics as sklearn

import tidyval as tv
from benchmarks.harness import Contest, Job, RJob, with_growth
from tidyval.core.factors import codes, from_codes
from tidyval.outcomes.predictions import Predictions
from tidyval.yardstick.metric import METRICS, as_metric

COLUMNS = {"class": ["truth", "guess"], "prob": ["truth", ".pred_c0"], "numeric": ["y", "fit"]}
CURVES = ("gain_curve", "lift_curve", "pr_curve")


@lru_cache(maxsize=2)
def predictions(rows: int, classes: int) -> pl.DataFrame:
    random = np.random.default_rng(1)
    levels = [f"c{code}" for code in range(classes)]
    truth = random.integers(classes, size=rows)
    shares = np.exp(random.normal(size=(rows, classes)) + np.eye(classes)[truth])
    shares /= shares.sum(axis=1, keepdims=True)
    y = random.normal(size=rows)
    return pl.DataFrame(
        {
            "truth": from_codes("truth", truth, levels),
            "guess": from_codes("guess", shares.argmax(axis=1), levels),
            **{f".pred_{level}": shares[:, code] for code, level in enumerate(levels)},
            "y": y,
            "fit": y + random.normal(size=rows),
        }
    )


def contest(
    name: str, data: pl.DataFrame, columns: list[str], peer: Job | None, size: str
) -> Contest:
    in_r = RJob(
        f"{name}(data, {', '.join(columns)})", "library(yardstick)", {"data": data[columns]}
    )
    ours = partial(getattr(tv, name), data, *columns)
    peers = {"yardstick": None if name == "brier_skill" else in_r, "scikit-learn": peer}
    return Contest(name, size, ours, {label: job for label, job in peers.items() if job})


def two_classes_and_numbers(rows: int) -> Iterator[Contest]:
    data = predictions(rows, 2)
    classes = ["truth", "guess"], (codes(data["truth"]), codes(data["guess"]))
    scores = ["truth", ".pred_c0"], (1 - codes(data["truth"]), data[".pred_c0"].to_numpy())
    numbers = ["y", "fit"], (data["y"].to_numpy(), data["fit"].to_numpy())
    for name, peer, (columns, arrays) in [
        ("accuracy", sklearn.accuracy_score, classes),
        ("f_meas", sklearn.f1_score, classes),
        ("conf_mat", sklearn.confusion_matrix, classes),
        ("roc_auc", sklearn.roc_auc_score, scores),
        ("brier_class", sklearn.brier_score_loss, scores),
        ("mn_log_loss", sklearn.log_loss, scores),
        ("roc_curve", partial(sklearn.roc_curve, drop_intermediate=False), scores),
        ("rmse", sklearn.root_mean_squared_error, numbers),
        ("rsq_trad", sklearn.r2_score, numbers),
    ]:
        yield contest(name, data, columns, partial(peer, *arrays), f"{rows:,} rows")


def many_classes(rows: int, classes: int) -> Iterator[Contest]:
    data, size = predictions(rows, classes), f"{rows:,} rows, {classes} classes"
    columns = [name for name in data.columns if name.startswith(".pred_")]
    truth, shares = codes(data["truth"]), data[columns].to_numpy()
    peer = partial(sklearn.roc_auc_score, truth, shares, multi_class="ovo")
    yield contest("roc_auc", data, ["truth", *columns], peer, size)
    peer = partial(sklearn.cohen_kappa_score, truth, codes(data["guess"]))
    yield contest("kap", data, ["truth", "guess"], peer, size)


def any_metric(name: str, rows: int) -> Contest:
    kind = "prob" if name in CURVES else as_metric(getattr(tv, name)).kind
    data, columns = predictions(rows, 2), COLUMNS[kind]
    if name in ("roc_aunp", "roc_aunu"):
        columns = [*columns, ".pred_c1"]
    if name == "ranked_prob_score":
        data = data.with_columns(tv.factor(data["truth"], ordered=True))
        columns = [*columns, ".pred_c1"]
    if name == "poisson_log_loss":
        data = data.with_columns(pl.col("y").abs().round(), pl.col("fit").exp())
    made = contest(name, data, columns, None, f"{rows:,} rows")
    # The pinned yardstick lacks the newest metrics.
    is_in_r = tv.r.eval('name %in% getNamespaceExports("yardstick")', name=name)
    return made if is_in_r else replace(made, peers={})


def candidates(count: int, rows: int) -> Contest:
    random = np.random.default_rng(1)
    truth, second = np.arange(rows) % 2, random.random((count, rows))
    predicted = Predictions(
        classes=(second > 0.5).astype(np.int64), probabilities=np.dstack([1 - second, second])
    )
    chosen = tv.metric_set(tv.roc_auc, tv.accuracy, tv.brier_class)

    def one_at_a_time() -> None:
        for scores in second:
            sklearn.roc_auc_score(truth, scores)
            sklearn.accuracy_score(truth, scores > 0.5)
            sklearn.brier_score_loss(truth, scores)

    ours = partial(chosen.score, tv.ClassOutcome("truth", truth, ("a", "b")), predicted)
    size = f"{count:,} candidates, {rows:,} rows"
    return Contest("three metrics", size, ours, {"scikit-learn": one_at_a_time})


def contests() -> Iterator[Contest]:
    for rows in (1_000, 1_000_000):
        yield from two_classes_and_numbers(rows)
    metrics = [name[:-4] for name in tv.yardstick.__all__ if name.endswith("_vec")]
    # Those of censored outcomes are among the families.
    kinds = {metric.name: metric.kind for metric in METRICS.values()}
    metrics = [name for name in metrics if kinds.get(name) in COLUMNS]
    for name in (*metrics, *CURVES):
        yield with_growth(partial(any_metric, name), 10_000)
    yield from many_classes(20_000, 10)
    yield candidates(20, 25)
    yield candidates(50, 1_000)
