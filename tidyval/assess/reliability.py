"""How often the event happened, against its predicted probability."""

from statistics import NormalDist

import numpy as np

from tidyval.core.arguments import check_number
from tidyval.core.arrays import Bools, Floats
from tidyval.numerics.proportions import wilson_interval
from tidyval.postprocess.curves import fit_regression

Table = dict[str, Floats]
"""The columns `predicted`, `event_rate`, `lower` and `upper`, and perhaps counts."""


def normal_errors(conf_level: float) -> float:
    level = check_number(conf_level, "conf_level", 0, 1, exclusive=True)
    return -NormalDist().inv_cdf((1 - level) / 2)


def binned_rates(
    chances: Floats, happened: Bools, low: Floats, high: Floats, z: float, *, closed: bool
) -> Table:
    """The rate in each bin that has rows. A bin holds its lower end if `closed`, or if it is 0."""

    def counts(values: Floats) -> Floats:
        values = np.sort(values)
        before = np.where(low > 0, values.searchsorted(low, "left" if closed else "right"), 0)
        return np.asarray(values.searchsorted(high, "right") - before, np.float64)

    chances = chances.clip(0, 1)
    total = counts(chances)
    events, middle = counts(chances[happened])[total > 0], ((low + high) / 2)[total > 0]
    total = total[total > 0]
    lower, upper = wilson_interval(events, total, z)
    rates = {"predicted": middle, "event_rate": events / total, "lower": lower, "upper": upper}
    return {**rates, "events": events, "total": total}


def modelled_rates(chances: Floats, happened: Bools, z: float, smooth: bool) -> Table:
    """The rate by a logistic regression, over the range of the predictions."""
    curve = fit_regression(
        chances, happened.astype(np.float64), np.ones(len(chances)), True, smooth
    )
    at = np.linspace(chances.min(), chances.max(), 101)
    lower, upper = curve.band(at, z)
    return {"predicted": at, "event_rate": curve(at), "lower": lower, "upper": upper}
