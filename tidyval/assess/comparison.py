"""Tests of whether two models differ by more than chance."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_flag, check_number
from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.core.errors import ArgumentError, DataError, listing, warn
from tidyval.core.factors import as_labels
from tidyval.core.frames import check_rows, get_column, is_missing
from tidyval.core.intake import as_frame, is_frame
from tidyval.core.series import unnamed
from tidyval.rsample.split import Split
from tidyval.tuning.predictions import saved
from tidyval.tuning.results import TuneResults
from tidyval.tuning.scales import on_one_scale
from tidyval.tuning.search import raw_outcomes
from tidyval.tuning.selection import best_candidate
from tidyval.tuning.sets import WorkflowSet
from tidyval.tuning.summaries import choose_metric
from tidyval.verbs.decorator import verb
from tidyval.yardstick.columns import DataOrCounts, square_counts

_FIGURES = ("estimate", "std.error", "statistic", "df", "p.value", "conf.low", "conf.high")

_DF = {"df": pl.Float64}


@verb("tidyval")
def mcnemar_test(
    data: DataOrCounts,
    truth: str | None = None,
    a: str | None = None,
    b: str | None = None,
    exact: bool = False,
    correct: bool = True,
) -> pl.DataFrame:
    """Test whether two columns of predicted classes are wrong equally often on the same rows.

    Only rows on which just one is right count: `only_a` and `only_b`. `estimate` is the accuracy of
    `a` less that of `b`. The test is chi-squared, with a continuity correction unless `correct` is
    False. Below about 25 such rows, prefer `exact=True`, the binomial test.
    For two results of `last_fit`, use `compare_models(method="mcnemar")`. `data` alone may be
    a two by two table of counts: `a` right and wrong down, `b` right and wrong across.

    >>> votes = pl.DataFrame({"y": ["p"] * 35, "a": ["p"] * 10 + ["q"] * 25})
    >>> votes = votes.with_columns(b=pl.Series(["q"] * 10 + ["p"] * 25))
    >>> tv.mcnemar_test(votes, "y", "a", "b").select("only_a", "only_b", "statistic").row(0)
    (10, 25, 5.6)
    """
    if check_flag(exact, "exact") > check_flag(correct, "correct"):
        raise ArgumentError("`correct` applies only to the chi-squared test. Leave it out.")
    if truth is None and a is None and b is None and not is_frame(data):
        table = square_counts(getattr(data, "table", data))
        if len(table) != 2 or (table % 1).any() or not table.any():
            raise DataError("McNemar's test needs a table of two by two whole counts.")
        counts = int(table[0, 1]), int(table[1, 0]), int(table.sum())
        return pl.DataFrame([_mcnemar_of(*counts, exact, correct)], schema_overrides=_DF)
    frame = as_frame(data)
    check_rows(frame)
    columns = [get_column(frame, *named) for named in ((truth, "truth"), (a, "a"), (b, "b"))]
    known = _known(np.any([is_missing(column) for column in columns], axis=0))
    observed, *predicted = (_classes(column.filter(known)) for column in columns)
    for name, column in zip((a, b), predicted, strict=True):
        if set(column.unique()).isdisjoint(observed.unique()):
            raise DataError(
                f"Column {name!r} has none of the classes of {truth!r}, which are "
                f"{listing(observed.unique().sort())}. Give both the same labels."
            )
    first, second = ((column == observed).to_numpy() for column in predicted)
    figures = _mcnemar(first, second, exact, correct)
    return pl.DataFrame([figures], schema_overrides=_DF)


def _classes(column: pl.Series) -> pl.Series:
    dtype, values = column.dtype, unnamed(column)
    if dtype.is_nested() or dtype == pl.Object or (dtype.is_float() and (values % 1 != 0).any()):
        raise DataError(f"Column {column.name!r} must hold classes, such as `.pred_class`.")
    return as_labels(values)


def _known(missing: Bools) -> Bools:
    if missing.all():
        raise DataError("No row has the truth and both predictions.")
    if missing.any():
        warn(f"The test leaves out {missing.sum():,} of {missing.size:,} rows with missing values.")
    return ~missing


def _mcnemar(a_right: Bools, b_right: Bools, exact: bool, correct: bool) -> dict[str, Any]:
    only_a, only_b = int((a_right & ~b_right).sum()), int((b_right & ~a_right).sum())
    return _mcnemar_of(only_a, only_b, len(a_right), exact, correct)


def _mcnemar_of(only_a: int, only_b: int, rows: int, exact: bool, correct: bool) -> dict[str, Any]:
    from scipy.special import bdtr, chdtrc

    discordant = only_a + only_b
    if exact:
        statistic, p = float(only_a), min(2 * bdtr(min(only_a, only_b), discordant, 0.5), 1)
    else:
        statistic = max(abs(only_a - only_b) - correct, 0) ** 2 / max(discordant, 1)
        p = chdtrc(1, statistic)
    return {
        "only_a": only_a,
        "only_b": only_b,
        "estimate": (only_a - only_b) / rows,
        "statistic": statistic,
        "df": None if exact else 1.0,
        "p.value": float(p),
        "method": "exact binomial" if exact else "chi-squared" + ", corrected" * correct,
    }


class _Entry(NamedTuple):
    name: str
    results: TuneResults
    candidate: int


@verb("tidyval")
def compare_models(
    x: TuneResults | WorkflowSet | Mapping[str, TuneResults],
    y: TuneResults | None = None,
    *,
    metric: str | None = None,
    method: Literal["corrected", "5x2cv", "mcnemar"] = "corrected",
    alpha: float = 0.05,
) -> pl.DataFrame:
    """Test each pair of models that were scored on the same resamples.

    Give two results, a dict of results by name, or a workflow set. `estimate` is the mean of
    `metric` for `a` less that for `b`, and `p.adjusted` allows for the number of pairs, by Holm's
    method. A search is represented by its best candidate, which flatters it; compare the results of
    `nested_tune_grid` to avoid that. The `method` is one of:

    - "corrected": Nadeau and Bengio's t test, which allows for overlapping training sets, with an
      interval at level `1 - alpha`.
    - "5x2cv": Dietterich's t test, for `vfold_cv(v=2, repeats=5)`. It has no interval.
    - "mcnemar": `mcnemar_test` of accuracy, for one split with saved predictions, as in `last_fit`.

    >>> tv.set_seed(1)
    >>> folds = tv.vfold_cv(tv.data("mtcars"), v=5)
    >>> a, b = (tv.linear_reg().fit_resamples(f, folds) for f in ("mpg ~ wt", "mpg ~ qsec"))
    >>> tv.compare_models({"weight": a, "speed": b}, metric="rmse").select("a", "b", "df").row(0)
    ('weight', 'speed', 4.0)
    """
    check_choice(method, "method", ("corrected", "5x2cv", "mcnemar"))
    check_number(alpha, "alpha", 0, 1, exclusive=True)
    named = _named(x, y)
    if method == "mcnemar" and metric not in (None, "accuracy"):
        raise ArgumentError("McNemar's test compares accuracy. Leave `metric` out.")
    if method != "mcnemar":
        metric = choose_metric(next(iter(named.values())), metric).name
    first, *others = (_Entry(name, results, 0) for name, results in named.items())
    for other in others:
        _check_same_rows(first, other)
    entries = [_entry(name, results, metric) for name, results in on_one_scale(named).items()]
    pairs = list(combinations(entries, 2))
    if method == "mcnemar":
        rows = [_on_one_split(a, b) for a, b in pairs]
    else:
        rows = [_on_resamples(a, b, str(metric), method, alpha) for a, b in pairs]
    figures = pl.DataFrame(rows, dict.fromkeys(_FIGURES, pl.Float64)).fill_nan(None)
    adjusted = pl.Series("p.adjusted", _holm(figures["p.value"].to_numpy()), nan_to_null=True)
    labels = {"a": [a.name for a, _ in pairs], "b": [b.name for _, b in pairs]}
    front = pl.DataFrame({**labels, ".metric": metric or "accuracy"})
    return front.hstack(figures).with_columns(adjusted, method=pl.lit(method))


def _named(x: object, y: object) -> dict[str, TuneResults]:
    if isinstance(x, TuneResults):
        x, y = {"x": x, "y": y}, None
    found = x.results() if isinstance(x, WorkflowSet) else x
    if (
        y is not None
        or not isinstance(found, Mapping)
        or len(found) < 2
        or not all(isinstance(each, TuneResults) for each in found.values())
    ):
        raise ArgumentError(
            "Give two results of a function such as fit_resamples(), or else one dict or workflow "
            "set that holds at least two."
        )
    return {str(name): results for name, results in found.items()}


def _entry(name: str, results: TuneResults, metric: str | None) -> _Entry:
    if results.candidates.height == 1:
        return _Entry(name, results, 0)
    chosen = choose_metric(results, metric or "accuracy")
    return _Entry(name, results, best_candidate(results, chosen))


def _check_same_rows(a: _Entry, b: _Entry) -> None:
    ours, theirs = a.results.resamples, b.results.resamples
    outcomes = raw_outcomes(a.results.search.workflow, ours.data)
    shared = [name for name in outcomes if name in ours.data and name in theirs.data]
    if not ours.has_rows_of(theirs) or not all(
        ours.data.get_column(name).equals(theirs.data.get_column(name)) for name in shared
    ):
        raise ArgumentError(
            f"{a.name!r} and {b.name!r} were scored on different resamples, so their scores cannot "
            "be paired. Make the resamples once, and give them to both."
        )


def _on_one_split(a: _Entry, b: _Entry) -> dict[str, Any]:
    if len(a.results.resamples) > 1 and not a.results.search.pooled:
        raise ArgumentError("McNemar's test needs one split. Use method='corrected' on resamples.")
    (first, first_missing), (second, second_missing) = _hits(a), _hits(b)
    known = _known(first_missing | second_missing)
    return _mcnemar(first[known], second[known], exact=False, correct=True)


def _hits(entry: _Entry) -> tuple[Bools, Bools]:
    """For each held-out row, in the data's order: whether it is right, and whether unknown."""
    members = entry.results.resamples.members
    rows = np.unique(np.concatenate([split.out_id for split in members]))
    right, missing = np.zeros(len(rows), np.bool_), np.ones(len(rows), np.bool_)
    wanted = np.arange(entry.results.candidates.height) == entry.candidate
    for _, resample, held in saved(entry.results, wanted):
        if "classes" not in held.predictions or held.weights is not None:
            raise ArgumentError("McNemar's test needs predicted classes, without case weights.")
        at, classes = (
            np.searchsorted(rows, members[resample].out_id),
            held.predictions["classes"][0],
        )
        right[at], missing[at] = classes == held.truth.values, held.truth.missing | (classes < 0)
    return right, missing


def _by_split(entry: _Entry, metric: str) -> tuple[list[Split], Floats, Ints]:
    """The splits, with the estimate on each and the number of rows behind it."""
    table = entry.results.table
    at = (
        table.counted,
        entry.candidate,
        table.metrics.index(choose_metric(entry.results, metric).name),
    )
    members = zip(entry.results.resamples.members, table.counted, strict=True)
    return [split for split, counted in members if counted], table.estimates[at], table.rows[at]


def _order(splits: list[Split]) -> list[int]:
    keys = [(hash(split.in_id.tobytes()), hash(split.out_id.tobytes())) for split in splits]
    return sorted(range(len(keys)), key=keys.__getitem__)


def _on_resamples(a: _Entry, b: _Entry, metric: str, method: str, alpha: float) -> dict[str, Any]:
    if a.results.table.counted.sum() < 2:
        raise ArgumentError(
            "A t test needs scores from several resamples, as vfold_cv() gives. For classes on one "
            "split or on leave-one-out resamples, use method='mcnemar'."
        )
    (splits, ours, our_rows), (others, theirs, their_rows) = (_by_split(e, metric) for e in (a, b))
    partners = np.array(_order(others))[np.argsort(_order(splits))]
    with np.errstate(invalid="ignore"):
        differences = ours - theirs[partners]
    usable = np.isfinite(differences) & (our_rows == their_rows[partners])
    if not usable.all():
        problem = (
            f"{a.name!r} and {b.name!r} were scored on the same rows in only {usable.sum()} of "
            f"{usable.size} resamples"
        )
        if usable.sum() < 2 or method == "5x2cv":
            raise DataError(f"{problem}. See collect_notes().")
        warn(f"{problem}, which the test uses.")
    if method == "5x2cv":
        _check_five_by_two(splits)
        return five_by_two_t(differences.reshape(5, 2))
    assessed = sum(len(split.out_rows) for split in splits)
    trained = sum(np.count_nonzero(np.bincount(split.in_id)) for split in splits)
    return corrected_t(differences[usable], assessed / trained, alpha)


def _check_five_by_two(splits: list[Split]) -> None:
    if len(splits) != 10 or not all(
        np.array_equal(np.sort(first.in_id), np.sort(second.out_id))
        for first, second in zip(splits[::2], splits[1::2], strict=True)
    ):
        raise ArgumentError("method='5x2cv' needs the resamples of vfold_cv(v=2, repeats=5).")


def corrected_t(differences: Floats, ratio: float, alpha: float) -> dict[str, float]:
    """`ratio` is the number of assessment rows for each distinct training row."""
    from scipy.special import stdtrit

    count, mean = len(differences), float(differences.mean())
    error = float(np.sqrt((1 / count + ratio) * differences.var(ddof=1)))
    margin = error * float(stdtrit(count - 1, 1 - alpha / 2))
    limits = {"conf.low": mean - margin, "conf.high": mean + margin}
    return {"estimate": mean, **_t_test(mean, error, count - 1), **limits}


def five_by_two_t(differences: Floats) -> dict[str, float]:
    """The first difference, over the spread within the five repeats."""
    error = float(np.sqrt(differences.var(axis=1, ddof=1).mean()))
    return {"estimate": float(differences.mean()), **_t_test(float(differences[0, 0]), error, 5)}


def _t_test(difference: float, error: float, df: int) -> dict[str, float]:
    from scipy.special import stdtr

    if error > 1e-12 * abs(difference):
        statistic = difference / error
    elif difference == 0:
        statistic = 0.0
    else:
        warn("Two models differ by the same amount on the resamples, so there is no t test.")
        statistic = np.nan
    p = 2 * float(stdtr(df, -abs(statistic)))
    return {"std.error": error, "statistic": statistic, "df": float(df), "p.value": p}


def _holm(p: Floats) -> Floats:
    order = np.argsort(p)
    remaining = np.count_nonzero(~np.isnan(p)) - np.arange(len(p))
    stepped: Floats = np.minimum(np.maximum.accumulate(p[order] * remaining), 1)
    return stepped[np.argsort(order)]
