"""rsample's generic functions, for which the layers above add methods."""

from typing import Any

import polars as pl

from tidyval.verbs.generics import dispatch


def int_pctl(data: object, /, *args: Any, **kwargs: Any) -> pl.DataFrame:
    """Percentile bootstrap intervals: `int_pctl(bootstraps, statistics, alpha=0.05)`.

    `statistics` is a function of one split, as `map_splits` takes; or that call's result; or a list
    with one result for each split. There is an interval for each `term`, at level `1 - alpha`.
    On the results of `last_fit` or of a search, `int_pctl(results, metrics=None, times=1001)`
    bootstraps the held-out predictions: see `help(results.int_pctl)`.

    >>> tv.set_seed(1)
    >>> boots = tv.bootstraps(tv.data("mtcars"), times=1000)
    >>> tv.int_pctl(boots, lambda split: {"mean": split.analysis()["mpg"].mean()}).columns
    ['term', '.lower', '.estimate', '.upper', '.alpha', '.method']
    """
    intervals: pl.DataFrame = dispatch("int_pctl", data, *args, **kwargs)
    return intervals
