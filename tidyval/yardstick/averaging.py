"""From a rate for each class to one number."""

from collections.abc import Callable
from functools import partial
from typing import Any

from tidyval.core.arrays import Floats
from tidyval.yardstick.cases import Cases
from tidyval.yardstick.counts import average
from tidyval.yardstick.metric import Arithmetic

AVERAGINGS = ("binary", "macro", "macro_weighted", "micro")


def per_class(rate: Callable[..., Floats], skip_undefined: bool = True) -> Arithmetic:
    """The arithmetic of a metric whose `rate(counts)` compares each class with the rest.

    `skip_undefined` leaves a class with no defined rate out of macro averages.
    """
    return partial(_averaged, rate, skip_undefined)


def _averaged(
    rate: Callable[..., Floats], skip_undefined: bool, cases: Cases, estimator: str, **options: Any
) -> Floats:
    counts = cases.counts
    if estimator == "binary":
        return rate(counts.only(cases.event), **options)[:, 0]
    if estimator == "micro":
        return rate(counts.pooled(), **options)[:, 0]
    return average(rate(counts, **options), estimator, lambda: counts.actual, skip_undefined)
