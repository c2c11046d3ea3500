"""Bootstrap confidence intervals."""

from collections.abc import Callable, Iterator, Sequence
from statistics import NormalDist
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import polars as pl

from tidyval.core.arguments import check_number
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, DataError, listing, warn
from tidyval.core.frames import from_floats, pick, to_floats
from tidyval.core.intake import Data, as_frame, is_frame
from tidyval.core.quantiles import quantiles
from tidyval.rsample.mapping import map_splits, stacked
from tidyval.rsample.random_rows import loo_cv
from tidyval.rsample.rset import Rset
from tidyval.verbs.decorator import verb

Statistics: TypeAlias = Callable[..., Any] | Sequence[Any] | Data

_STANDARD_ERRORS = ("std.error", "robust.se")
_NORMAL = NormalDist()


class _Term(NamedTuple):
    """The rows of the statistics for one term: those of the bootstraps, and of the whole data."""

    key: tuple[Any, ...]
    replicates: pl.DataFrame
    apparent: pl.DataFrame

    def estimates(self) -> Floats:
        return to_floats(self.replicates["estimate"])

    def observed(self, column: str) -> float:
        if self.apparent.height != 1:
            raise DataError(
                f"The apparent resample must have one row for {listing(self.key)}, "
                f"but has {self.apparent.height}."
            )
        return float(to_floats(self.apparent[column])[0])


@verb("rsample", replay="never")
def int_pctl(data: Rset, statistics: Statistics, alpha: float = 0.05) -> pl.DataFrame:
    """Percentile intervals from bootstraps: see `tidyval.int_pctl`."""
    _check_request(data, alpha, needs_apparent=False)
    return percentile_intervals(_table(data, statistics), alpha)


def percentile_intervals(table: pl.DataFrame, alpha: float) -> pl.DataFrame:
    def limits(term: _Term) -> Floats:
        return _known_quantiles(term.estimates(), [alpha / 2, 1 - alpha / 2])

    return _intervals(table, limits, alpha, "percentile", advised=1000).sort(_keys(table))


@verb("rsample", replay="never")
def int_t(data: Rset, statistics: Statistics, alpha: float = 0.05) -> pl.DataFrame:
    """Studentised bootstrap intervals, at level `1 - alpha`.

    `statistics` is as in `int_pctl`, but each result is a frame with a `std.error` beside its
    `term` and `estimate`, such as a model's `tidy()`. The bootstraps need `apparent=True`.

    >>> tv.set_seed(1)
    >>> boots = tv.bootstraps(tv.data("mtcars"), times=500, apparent=True)
    >>> line = lambda split: tv.lm("mpg ~ wt", split.analysis()).tidy()
    >>> tv.int_t(boots, line).select("term", pl.col(".lower", ".upper").round(1)).row(1)
    ('wt', -6.7, -3.9)
    """
    _check_request(data, alpha, needs_apparent=True)
    return student_intervals(_table(data, statistics), alpha)


def student_intervals(table: pl.DataFrame, alpha: float) -> pl.DataFrame:
    found = [name for name in _STANDARD_ERRORS if name in table.columns]
    if len(found) != 1:
        raise DataError(f"int_t() needs just one of the columns {listing(_STANDARD_ERRORS)}.")

    def limits(term: _Term) -> Floats:
        observed = term.observed("estimate")
        scores = (term.estimates() - observed) / to_floats(term.replicates[found[0]])
        tails = _known_quantiles(scores, [alpha / 2, 1 - alpha / 2])
        return observed - tails * term.observed(found[0])

    return _intervals(table, limits, alpha, "student-t", advised=500).sort(_keys(table))


@verb("rsample", replay="never")
def int_bca(
    data: Rset,
    statistics: Statistics,
    alpha: float = 0.05,
    fn: Callable[..., Any] | None = None,
    **kwargs: Any,
) -> pl.DataFrame:
    """Bias-corrected and accelerated bootstrap intervals, at level `1 - alpha`.

    `statistics` is as in `int_pctl`, and the bootstraps need `apparent=True`. The statistic is also
    computed with each row left out, by `fn(split, **kwargs)`; if `statistics` is itself that
    function, `fn` is not needed.
    """
    _check_request(data, alpha, needs_apparent=True)
    function = statistics if fn is None else fn
    if not callable(function):
        raise ArgumentError("int_bca() needs `fn`, the function that computes the statistic.")
    table = _table(data, statistics, **kwargs)
    left_out = _table(loo_cv(data.data), function, **kwargs)
    jackknife = {term.key: term.estimates() for term in _terms(left_out)}
    spread = _NORMAL.inv_cdf(1 - alpha / 2)

    def limits(term: _Term) -> Floats:
        if term.key not in jackknife:
            raise DataError(f"`fn` gives no estimate for {listing(term.key)}.")
        estimates = _known(term.estimates())
        observed = term.observed("estimate")
        # A tie counts as below, even where rounding in the statistic has hidden it.
        below = float(np.mean(estimates <= observed + 8 * np.spacing(abs(observed))))
        influence = jackknife[term.key].mean() - jackknife[term.key]
        acceleration = np.sum(influence**3) / (6 * np.sum(influence**2) ** 1.5)
        if not (0 < below < 1 and np.isfinite(acceleration)):
            return np.full(2, np.nan)
        bias = _NORMAL.inv_cdf(below)
        tails = np.array([bias - spread, bias + spread])
        corrected = bias + tails / (1 - acceleration * tails)
        return _known_quantiles(estimates, [_NORMAL.cdf(z) for z in corrected])

    return _intervals(table, limits, alpha, "BCa", advised=1000)


def _check_request(resamples: Rset, alpha: float, needs_apparent: bool) -> None:
    check_number(alpha, "alpha", 0, 1, exclusive=True)
    if "bootstraps" not in resamples.kind:
        raise ArgumentError(f"Intervals need bootstraps(), not the result of {resamples.kind}().")
    if needs_apparent and not resamples.settings["apparent"]:
        raise ArgumentError("These intervals need bootstraps made with `apparent=True`.")


def _table(resamples: Rset, statistics: Statistics, **kwargs: Any) -> pl.DataFrame:
    if callable(statistics):
        table = map_splits(resamples, statistics, **kwargs)
    elif is_frame(statistics):
        table = as_frame(statistics, "statistics")
    elif isinstance(statistics, list | tuple):
        table = stacked(resamples, statistics)
    else:
        raise ArgumentError(
            "`statistics` must be a function of one split, or its results from map_splits(), "
            f"not {type(statistics).__name__}."
        )
    if absent := [name for name in ("id", "term", "estimate") if name not in table.columns]:
        raise DataError(f"The statistics lack the columns {listing(absent)}.")
    if table.is_empty() or not set(table["id"].unique()) <= set(resamples.id):
        raise DataError("The statistics must have rows, with the `id`s of these resamples.")
    return table


def _keys(table: pl.DataFrame) -> list[str]:
    """As in R, columns whose names start with a dot divide a term further."""
    return ["term", *(name for name in table.columns if name.startswith("."))]


def _terms(table: pl.DataFrame) -> Iterator[_Term]:
    for key, rows in table.partition_by(_keys(table), as_dict=True).items():
        whole = rows["id"] == "Apparent"
        yield _Term(key, rows.filter(~whole), rows.filter(whole))


def _known(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def _known_quantiles(values: Floats, probabilities: list[float]) -> Floats:
    known = np.sort(_known(values))
    return quantiles(known, np.array(probabilities)) if known.size else np.full(2, np.nan)


def _intervals(
    table: pl.DataFrame, limits: Callable[[_Term], Floats], alpha: float, method: str, advised: int
) -> pl.DataFrame:
    terms = list(_terms(table))
    known = [_known(term.estimates()) for term in terms]

    def named(chosen: Sequence[Any]) -> str:
        return listing(dict.fromkeys(t.key[0] for t, yes in zip(terms, chosen, strict=True) if yes))

    if not all(values.size for values in known):
        raise DataError(f"Every estimate of {named([not v.size for v in known])} is missing.")
    if any(few := [values.size < advised for values in known]):
        warn(f"Use at least {advised} bootstraps; there are fewer estimates of {named(few)}.")
    with np.errstate(all="ignore"):
        lower, upper = np.sort([limits(term) for term in terms], axis=1).T
        means = np.array([values.mean() for values in known])
    if any(undefined := np.isnan(lower).tolist()):
        warn(f"There is no {method} interval for {named(undefined)}. Try int_pctl().")
    keys = pick(table, _keys(table)).unique(maintain_order=True)
    return keys.with_columns(
        from_floats(".lower", lower),
        from_floats(".estimate", means),
        from_floats(".upper", upper),
        pl.lit(float(alpha)).alias(".alpha"),
        pl.lit(method).alias(".method"),
    )
