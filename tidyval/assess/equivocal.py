"""Classes from probabilities, with none where those are too close to call."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag, check_number, check_numbers, check_strings
from tidyval.core.arrays import MISSING_CODE, Bools, Floats, Ints
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.factors import from_codes
from tidyval.core.frames import is_missing, to_floats
from tidyval.core.intake import Vector, as_column
from tidyval.verbs.decorator import verb


def _chances(values: Vector, name: str) -> Floats:
    chances = to_floats(as_column(values, name))
    if ((chances < 0) | (chances > 1)).any():
        raise DataError(f"`{name}` must hold probabilities, from 0 to 1.")
    return chances


def _classes(
    picks: Ints, is_sure: Bools, levels: Sequence[str], count: int, ordered: bool
) -> pl.Series:
    names = check_strings(levels, "levels")
    if len(set(names)) != count or len(names) != count:
        raise ArgumentError(f"`levels` must name {count} different classes.")
    codes = np.where(is_sure, picks, MISSING_CODE)
    return from_codes(".pred_class", codes, names, check_flag(ordered, "ordered"))


@verb("probably")
def make_two_class_pred(
    estimate: Vector,
    levels: Sequence[str],
    threshold: float = 0.5,
    ordered: bool = False,
    buffer: float | Sequence[float] | None = None,
) -> pl.Series:
    """The first of `levels` where its probability `estimate` reaches `threshold`, else the second.

    A row within `buffer` of the threshold is equivocal, and gets no class (null). Two buffers are
    for below and above. The factor may be `ordered`.

    >>> tv.make_two_class_pred([0.9, 0.55, 0.2], ["yes", "no"], buffer=0.1).to_list()
    ['yes', None, 'no']
    """
    chances, cut = _chances(estimate, "estimate"), check_number(threshold, "threshold", 0, 1)
    is_sure = ~np.isnan(chances)
    if buffer is not None:
        if len(widths := check_numbers(buffer, "buffer", 0)) > 2:
            raise ArgumentError("`buffer` must be one number, or two.")
        is_sure = (chances < cut - widths[0]) | (chances > cut + widths[-1])
    return _classes((chances < cut).astype(np.int64), is_sure, levels, 2, ordered)


@verb("probably")
def make_class_pred(
    *estimates: Vector, levels: Sequence[str], ordered: bool = False, min_prob: float | None = None
) -> pl.Series:
    """The most probable of `levels`, from a vector of `estimates` for each.

    A row in which none reaches `min_prob` is equivocal, and gets no class (null). By default that
    is one over their number. The factor may be `ordered`.

    >>> tv.make_class_pred([0.7, 0.4], [0.3, 0.6], levels=["a", "b"], min_prob=0.65).to_list()
    ['a', None]
    """
    columns = [_chances(each, "estimates") for each in estimates]
    if len(columns) < 2 or len(set(map(len, columns))) > 1:
        raise DataError("Give the probabilities of each level, as vectors of one length.")
    least = check_number(1 / len(columns) if min_prob is None else min_prob, "min_prob", 0, 1)
    is_sure = np.max(columns, axis=0) >= least
    return _classes(np.argmax(columns, axis=0), is_sure, levels, len(columns), ordered)


@verb("probably")
def reportable_rate(x: Vector) -> float:
    """The share of the predictions `x` that have a class.

    >>> tv.reportable_rate(tv.make_two_class_pred([0.9, 0.55], ["yes", "no"], buffer=0.1))
    0.5
    """
    classes = as_column(x, "x")
    return float((~is_missing(classes)).mean()) if len(classes) else 0.0
