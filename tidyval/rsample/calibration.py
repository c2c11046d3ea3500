"""Setting aside some of a resample's analysis rows to calibrate a model that the rest train."""

import math
from collections.abc import Mapping
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.errors import ArgumentError, DataError, collect_warnings
from tidyval.rsample.groups import group_bootstraps, group_monte_carlo
from tidyval.rsample.plans import RESAMPLERS
from tidyval.rsample.random_rows import bootstraps, monte_carlo
from tidyval.rsample.split import Split, analysis
from tidyval.rsample.time_index import positions

_USUAL_SHARE = 3 / 4
_WINDOW = ("lookback", "assess_start", "assess_stop")
_AT_RANDOM = {
    "apparent", "bootstraps", "clustering_cv", "initial_split", "initial_validation_split",
    "loo_cv", "mc_cv", "validation_split", "vfold_cv",
}  # fmt: skip


def calibration_split(split: Split) -> Split:
    """Divide the analysis rows in the way that the split itself was made.

    The rows are those of rsample's `internal_calibration_split`, wherever that finds any.
    """
    kind, settings = split.kind, split.settings
    if kind.endswith("bootstraps"):
        # Drawing from the distinct rows keeps a repeated row off the other side.
        first = np.sort(np.unique(split.in_id, return_index=True)[1])
        own = {name: settings[name] for name in settings if name not in ("times", "apparent")}
        draw: Any = group_bootstraps if "group" in settings else bootstraps
        drawn: Split = draw(split.data[split.in_id[first]], times=1, **own).members[0]
        return drawn
    data = analysis(split)
    if kind == "clustering_cv":
        return RESAMPLERS[kind](data, **{**settings, "repeats": 1}).members[0]
    if kind.startswith("sliding") and (window := _last_window(data, kind, settings)):
        return window
    if "initial" in kind:
        # tune's last_fit() passes on neither the share nor the strata of the initial split.
        return divided(data, split)
    share = settings.get("inner_prop", settings.get("prop", _USUAL_SHARE))
    return divided(data, split, 1 - 1 / settings["v"] if "v" in settings else share, strata=True)


def divided(
    data: pl.DataFrame, like: Split, prop: float = _USUAL_SHARE, *, strata: bool = False
) -> Split:
    """One split of the data, which keeps groups whole or time in order if `like` does."""
    settings = like.settings
    kind = settings.get("divided_by", like.kind)
    column, pool = settings.get("strata") if strata else None, settings.get("pool", 0.1)
    if "group" in settings:
        return group_monte_carlo(data, settings["group"], prop, 1, column, pool).members[0]
    if kind in _AT_RANDOM:
        return monte_carlo(data, prop, 1, column, settings.get("breaks", 4), pool).members[0]
    if "time" in kind or kind.startswith(("sliding", "rolling")):
        return _in_order(data, prop, settings.get("index"))
    raise ArgumentError(
        f"A split from {kind}() does not tell whether its rows form groups or run in time, so no "
        "calibration rows can safely be drawn from it. Use a resampler such as vfold_cv(), or "
        "call fit() with `data_calibration`."
    )


def _in_order(data: pl.DataFrame, prop: float, index: str | None) -> Split:
    cut = math.floor(data.height * prop)
    if index is not None and cut:
        clock = positions(data.get_column(index))
        cut = int(clock.searchsorted(clock[cut]) or clock.searchsorted(clock[cut], "right"))
    if not 0 < cut < data.height:
        raise DataError("The analysis rows are too few to keep later ones for calibration.")
    return Split(data, range(cut), range(cut, data.height))


def _last_window(data: pl.DataFrame, kind: str, settings: Mapping[str, Any]) -> Split | None:
    """The latest slice of the resampler shrunk to fit in its own analysis window, if it has one."""
    if not all(isinstance(settings[n], Real) and math.isfinite(settings[n]) for n in _WINDOW):
        return None
    lookback, start, stop = (settings[name] for name in _WINDOW)
    length = lookback + 1
    learned = math.ceil(length / (length + stop) * length)
    held = math.ceil((stop - start + 1) / (length + stop) * length)
    if learned + held > length:
        learned, held = (learned, held - 1) if held > 1 else (learned - 1, held)
    shrunk = (learned - 1, length - learned - held + 1, length - learned)
    inner = {**settings, **dict(zip(_WINDOW, shrunk, strict=True)), "step": 1, "skip": 0}
    with suppress(ArgumentError), collect_warnings():
        last = RESAMPLERS[kind](data, **inner).members[-1]
        return last if len(last.out_rows) else None
    return None
