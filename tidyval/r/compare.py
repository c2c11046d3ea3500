"""How far a Python value is from R's."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.factors import is_nominal
from tidyval.core.frames import as_column, as_frame, is_frame, to_floats


def differences(ours: Any, theirs: Any, tolerance: float, path: str = "value") -> Iterator[str]:
    """A sentence for each way in which the two differ."""
    if is_frame(ours) != is_frame(theirs) or isinstance(ours, Mapping) != isinstance(
        theirs, Mapping
    ):
        yield f"{path} is a {type(ours).__name__}, but a {type(theirs).__name__} in R"
    elif is_frame(ours):
        yield from differences(as_frame(ours).to_dict(), theirs.to_dict(), tolerance, path)
    elif isinstance(ours, Mapping):
        if list(ours) != list(theirs):
            yield f"{path} has the names {list(ours)}, but {list(theirs)} in R"
        else:
            for name in ours:
                yield from differences(ours[name], theirs[name], tolerance, f"{path}[{name!r}]")
    elif _is_nested(ours) or _is_nested(theirs):
        if len(ours) != len(theirs):
            yield f"{path} has length {len(ours)}, but {len(theirs)} in R"
        else:
            for i, pair in enumerate(zip(ours, theirs, strict=True)):
                yield from differences(*pair, tolerance, f"{path}[{i}]")
    else:
        yield from _vector_differences(_vector(ours), _vector(theirs), tolerance, path)


def _is_vector(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str)


def _is_nested(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 1
    return isinstance(value, list | tuple) and any(map(_is_vector, value))


def _vector(value: Any) -> pl.Series:
    return as_column(value if _is_vector(value) else [value], "value")


def _vector_differences(
    ours: pl.Series, theirs: pl.Series, tolerance: float, path: str
) -> Iterator[str]:
    if len(ours) != len(theirs):
        yield f"{path} has length {len(ours)}, but {len(theirs)} in R"
        return
    if all(side.dtype.is_numeric() or side.null_count() == len(side) for side in (ours, theirs)):
        mine, other = (
            to_floats(side.cast(pl.String).cast(pl.Float64) if is_nominal(side.dtype) else side)
            for side in (ours, theirs)
        )
        with np.errstate(invalid="ignore"):
            near = np.abs(mine - other) / np.maximum(1, np.abs(other)) <= tolerance
        wrong = ~(near | (mine == other) | (np.isnan(mine) & np.isnan(other)))
    elif ours.dtype == pl.Datetime and theirs.dtype == pl.Datetime:
        wrong = ours.dt.epoch().ne_missing(theirs.dt.epoch()).to_numpy()
    elif ours.dtype != theirs.dtype:
        yield f"{path} has type {ours.dtype}, but {theirs.dtype} in R"
        return
    else:
        wrong = ours.ne_missing(theirs).to_numpy()
    if wrong.any():
        row = int(wrong.argmax())
        yield (
            f"{path} differs in {wrong.sum()} of {len(ours)} places, first at {row}: "
            f"{ours[row]!r}, but {theirs[row]!r} in R"
        )
