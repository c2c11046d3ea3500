"""The parts of models and of results, by the names that R gives them."""

import keyword
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from tidyval.rbase.frames import as_tibble, with_values
from tidyval.rbase.results import RESULT_COLUMNS
from tidyval.rbase.row_names import carrying
from tidyval.rbase.values import (
    Named,
    is_scalar,
    labelled,
    vector,
)
from tidyval.tuning.results import TuneResults

__all__ = ["as_in_r"]


def whole_name(start: str, names: Sequence[str]) -> str:
    """R's `$` takes the start of a name for the whole, if only one begins so."""
    longer = [name for name in names if name.startswith(start)]
    return longer[0] if len(longer) == 1 else start


class NoTibble(pl.DataFrame):
    """A frame that R holds as a matrix or as a plain data frame."""


def as_in_r(x: Any) -> Any:
    """A result of `tidyval.classic` as R holds it: a matrix with row names, or a named vector."""
    if isinstance(x, dict) and x and all(isinstance(v, float) for v in x.values()):
        return Named(x)
    is_labelled = isinstance(x, pl.DataFrame) and x.dtypes[:1] == [pl.String] and x.width > 1
    if is_labelled and all(dtype.is_numeric() or dtype == pl.Boolean for dtype in x.dtypes[1:]):
        return labelled(x[:, 1:].to_numpy(), x.to_series().to_list(), x.columns[1:])
    return NoTibble(x) if isinstance(x, pl.DataFrame) else x


ABSENT = object()
"""What `part_of` gives for a name that can only be a column's."""


def part_of(x: Any, key: str) -> Any:
    """`x$key`, for an object of tidyval's. Rows still count from zero."""
    # It loads caret and classic, which a script with no model has no need of.
    from tidyval.rbase.fit_parts import parts_of

    attribute = key.lstrip(".").replace(".", "_") + ("_" if keyword.iskeyword(key) else "")
    parts = parts_of(type(x))
    is_exact = key in parts or not callable(getattr(x, attribute, print))
    if (name := key if is_exact else whole_name(key, list(parts))) in parts:
        return parts[name](x)
    if isinstance(x, TuneResults) and key in RESULT_COLUMNS:
        return ABSENT
    if callable(held := getattr(x, attribute, print)):
        return ABSENT
    if key == "importance" and type(x).__module__.startswith("tidyval.caret"):
        return carrying(held.drop(pl.first()), held.to_series())
    if isinstance(held, dict) or type(x).__module__.startswith("tidyval.classic"):
        held = as_in_r(held)
    held = list(held) if isinstance(held, Sequence) and not isinstance(held, str) else held
    is_vector = isinstance(held, list | np.ndarray) and all(map(is_scalar, held))
    return vector(held) if is_vector else held


def with_part(x: Any, key: str, value: Any) -> Any:
    """`x$key <- value`, for an object of tidyval's."""
    from tidyval.rbase.fit_parts import with_component_part

    if type(x).__name__ == "Prcomp":
        return with_component_part(x, key, value)
    return with_values(as_tibble(x), {key: value})


# The first parts of R's lists, in order.
_LISTED = {
    "ConfMat": ("table",),
    "ConfusionMatrix": ("positive", "table", "overall", "byClass"),
    "Train": ("method", "modelInfo", "modelType", "results", "pred", "bestTune"),
    "VarImp": ("importance", "model"),
}


def as_listed(x: Any) -> Any:
    """An object of tidyval's as what R counts positions in: a list of its parts, or a tibble."""
    if (names := _LISTED.get(type(x).__name__)) is not None:
        return {name: part_of(x, name) for name in names}
    return as_tibble(x)
