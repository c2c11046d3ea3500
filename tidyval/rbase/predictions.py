"""The predictions of `tidyval.classic` in R's shapes: matrices, and classes with attributes."""

from typing import Any

import polars as pl

from tidyval.core.factors import levels_of
from tidyval.rbase.values import labelled

__all__ = ["after_drawing", "as_predicted", "attributes_of"]


class _Classes(pl.Series):
    """Predicted classes, with what R hangs on them."""

    attributes: dict[str, Any]


def _matrix(frame: pl.DataFrame) -> Any:
    return labelled(frame.to_numpy(), [], frame.columns)


def as_predicted(x: Any) -> Any:
    """A frame of numbers as a matrix, and one that starts with classes as those alone."""
    if hasattr(x, "posterior"):
        parts = {"class": x.class_, "posterior": x.posterior, "x": x.x}
        return {name: as_predicted(part) for name, part in parts.items() if part is not None}
    if not isinstance(x, pl.DataFrame):
        return x
    if not isinstance(x.dtypes[0], pl.Enum):
        return _matrix(x)
    classes, others, levels = _Classes(x.to_series()), x[:, 1:], levels_of(x.dtypes[0])
    if x.columns == ["class", "prob"]:
        classes.attributes = {"prob": x["prob"]}
        return classes
    chances = [name for name in others.columns if name in levels]
    parts = {"decision.values": others.drop(chances), "probabilities": others[chances]}
    classes.attributes = {name: _matrix(part) for name, part in parts.items() if part.width}
    return classes


def after_drawing(x: Any) -> Any:
    """The object, once its picture is shown."""
    x.autoplot().show()
    return x


def attributes_of(x: Any) -> dict[str, Any]:
    """The levels of predicted classes, and any probabilities or decision values."""
    levels = {"levels": pl.Series(levels_of(x.dtype)), "class": "factor"}
    return levels | getattr(x, "attributes", {})
