"""How far a Python value is from R's."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats, Ints
from tidyval.core.factors import is_nominal
from tidyval.core.frames import to_floats
from tidyval.core.intake import as_frame, is_frame
from tidyval.core.series import unnamed
from tidyval.core.tolerances import ROUNDING_NOISE
from tidyval.core.weights import weights_kind
from tidyval.r.wire import as_vector, is_collection


class Pair(NamedTuple):
    """Two vectors of one length and of comparable types. `name` is their column's, if any.

    `groups` numbers the quantities in a column that holds several, such as one for each metric.
    """

    path: str
    name: str
    ours: pl.Series
    theirs: pl.Series
    groups: Ints | None = None

    @property
    def is_numeric(self) -> bool:
        return _holds_numbers(self.ours) and _holds_numbers(self.theirs)

    def distances(self) -> Floats:
        """For each place, |ours - R| / size; infinite where labels or missingness differ."""
        if not self.is_numeric:
            return np.where(self.ours.ne_missing(self.theirs).to_numpy(), np.inf, 0.0)
        mine, other = numbers(self.ours), numbers(self.theirs)
        with np.errstate(all="ignore"):
            apart = np.abs(mine - other) / np.maximum(self._least_sizes(mine, other), np.abs(other))
        same = (mine == other) | (np.isnan(mine) & np.isnan(other))
        return np.where(same, 0.0, np.where(np.isnan(apart), np.inf, apart))

    def _least_sizes(self, mine: Floats, other: Floats) -> Floats | float:
        """A value near zero is measured against the largest of its quantity, up to 1."""
        if self.name.startswith(".pred_"):
            return 1.0
        groups = np.zeros(len(mine), np.int64) if self.groups is None else self.groups
        largest = np.zeros(groups.max(initial=0) + 1)
        sizes = np.fmax(np.abs(mine), np.abs(other))
        np.maximum.at(largest, groups, np.where(np.isfinite(sizes), sizes, 0))
        least: Floats = np.where(largest < ROUNDING_NOISE, 1.0, np.minimum(largest, 1.0))[groups]
        return least


def numbers(values: pl.Series) -> Floats:
    return to_floats(values) if values.dtype.is_numeric() else np.full(len(values), np.nan)


def _holds_numbers(values: pl.Series) -> bool:
    return values.dtype.is_numeric() or values.null_count() == len(values)


def pairs(ours: Any, theirs: Any, path: str = "value", name: str = "") -> Iterator[Pair | str]:
    """The vectors to compare, and a sentence for each way in which the shapes or types differ."""
    if hasattr(ours, "toarray"):
        ours = ours.toarray()
    # Arrays, as scikit-learn gives them, have no names to compare with R's.
    if isinstance(ours, np.ndarray) and is_frame(theirs):
        theirs = theirs.to_series() if theirs.width == ours.ndim == 1 else theirs.to_numpy()
    if isinstance(ours, np.ndarray | float) and isinstance(theirs, Mapping):
        theirs = list(theirs.values())
    if is_frame(ours) and is_frame(theirs):
        ours, theirs = as_frame(ours).to_dict(), theirs.to_dict()
    if _shape_of(ours) != _shape_of(theirs):
        yield f"{path} is {_shape_of(ours)}, but {_shape_of(theirs)} in R"
    elif isinstance(ours, Mapping):
        if list(ours) != list(theirs):
            yield f"{path} has the names {list(ours)}, but {list(theirs)} in R"
        else:
            for key in ours:
                for pair in pairs(ours[key], theirs[key], f"{path}[{key!r}]", key):
                    yield _by_metric(pair, ours.get(".metric"))
    elif _is_matrix(ours) and _is_matrix(theirs):
        if ours.shape != theirs.shape:
            yield f"{path} has the shape {ours.shape}, but {theirs.shape} in R"
        else:
            yield from pairs(ours.ravel(), theirs.ravel(), f"{path}.flat", name)
    elif _is_nested(ours) or _is_nested(theirs):
        lengths = [len(side) if is_collection(side) else None for side in (ours, theirs)]
        if lengths[0] != lengths[1]:
            yield f"{path} has length {lengths[0] or 1}, but {lengths[1] or 1} in R"
        else:
            for at, (mine, other) in enumerate(zip(ours, theirs, strict=True)):
                yield from pairs(mine, other, f"{path}[{at}]", name)
    else:
        yield from _vectors(ours, theirs, path, name)


def _by_metric(pair: Pair | str, metrics: object) -> Pair | str:
    if isinstance(pair, Pair) and isinstance(metrics, pl.Series) and len(metrics) == len(pair.ours):
        return pair._replace(groups=metrics.rank("dense").fill_null(0).cast(pl.Int64).to_numpy())
    return pair


def _shape_of(value: Any) -> str:
    if is_frame(value):
        return "a frame"
    return "a mapping" if isinstance(value, Mapping) else "a vector"


def _is_matrix(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.ndim > 1


def _is_nested(value: Any) -> bool:
    if isinstance(value, pl.Series):
        return isinstance(value.dtype, pl.List | pl.Array)
    return _is_matrix(value) or (isinstance(value, list | tuple) and any(map(is_collection, value)))


def _vectors(ours: Any, theirs: Any, path: str, name: str) -> Iterator[Pair | str]:
    mine, other = (unnamed(as_vector(side, "value")) for side in (ours, theirs))
    if len(mine) != len(other):
        yield f"{path} has length {len(mine)}, but {len(other)} in R"
        return
    if isinstance(ours, np.ndarray) and mine.dtype == pl.String and is_nominal(other.dtype):
        other = other.cast(pl.String)
    if mine.dtype == pl.Categorical:
        mine = mine.cast(pl.String)
    if isinstance(mine.dtype, pl.Datetime) and isinstance(other.dtype, pl.Datetime):
        mine = mine.dt.epoch().cast(other.dtype)
    if kind := weights_kind(mine.dtype):
        mine, other = (s.struct.field(kind) if s.dtype == mine.dtype else s for s in (mine, other))
    pair = Pair(path, name, mine, other)
    if isinstance(mine.dtype, pl.Struct) and isinstance(other.dtype, pl.Struct):
        yield from pairs(mine.struct.unnest(), other.struct.unnest(), path, name)
    elif pair.is_numeric or mine.dtype == other.dtype:
        yield pair
    else:
        yield f"{path} has type {mine.dtype}, but {other.dtype} in R"


def differences(ours: Any, theirs: Any, tolerance: float, path: str = "value") -> Iterator[str]:
    """A sentence for each way in which the two differ."""
    for pair in pairs(ours, theirs, path):
        if isinstance(pair, str):
            yield pair
        elif (wrong := (distances := pair.distances()) > tolerance).any():
            at = int(distances.argmax())
            yield (
                f"{pair.path} differs in {wrong.sum()} of {len(wrong)} places, most at {at}: "
                f"{pair.ours[at]!r}, but {pair.theirs[at]!r} in R"
            )
