"""R's classes and attributes, and the errors that a program catches."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import polars as pl

from tidyval.caret import Train
from tidyval.classic import RandomForest, Rpart
from tidyval.core.arguments import check_choice
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import is_ordered, levels_of
from tidyval.parsnip.spec import ModelSpec
from tidyval.parsnip.stats import LinearModel
from tidyval.parsnip.training import ModelFit
from tidyval.rbase.converting import with_mode
from tidyval.rbase.frames import dim
from tidyval.rbase.matrices import dimnames, with_dim, with_dimnames
from tidyval.rbase.row_names import rownames
from tidyval.rbase.values import (
    Array,
    Classed,
    Named,
    axes_of,
    elements,
    has_cells,
    is_atomic,
    is_matrix,
    is_scalar,
    simplest,
    single,
    vector,
)
from tidyval.rbase.vectors import names_if_any, setNames
from tidyval.recipes import Recipe
from tidyval.rsample.split import Split
from tidyval.tuning.results import TuneResults
from tidyval.workflows import Workflow

__all__ = [
    "TryError", "class_", "inherits", "match_arg", "method_for", "mode", "plain_attributes",
    "storage_mode", "structure", "typeof", "with_attribute",
]  # fmt: skip

MODEL_CLASSES: dict[str, type] = {
    "recipe": Recipe, "model_spec": ModelSpec, "model_fit": ModelFit, "workflow": Workflow,
    "rsplit": Split, "tune_results": TuneResults, "train": Train, "lm": LinearModel,
    "rpart": Rpart, "randomForest": RandomForest,
}  # fmt: skip


def class_(x: Any) -> Any:
    """R's `class` of a vector, a matrix or a list, and the Python class of a frame or a model.

    Whole numbers are "integer" where polars holds them so, though R may hold them as doubles.
    """
    if isinstance(x, Classed) and "class" in x.attributes:
        return x.attributes["class"]
    if isinstance(x, TryError):
        return "try-error"
    if isinstance(x, Exception):
        return vector(["simpleError", "error", "condition"])
    if axes_of(x)[1]:
        return "table"
    if isinstance(x, Array):
        return "array"
    if x is None or callable(x):
        return "NULL" if x is None else "function"
    if isinstance(x, pl.DataFrame):
        return "data.frame"
    if is_matrix(x):
        return vector(["matrix", "array"])
    if not (is_scalar(x) or isinstance(x, pl.Series | Named | range | np.ndarray)):
        return "list" if isinstance(x, list | tuple | dict) else type(x).__name__
    dtype = vector(x).dtype
    if isinstance(dtype, pl.Enum):
        return simplest(vector(["ordered", "factor"] if is_ordered(dtype) else ["factor"]))
    if dtype.is_numeric():
        return "integer" if dtype.is_integer() and not is_scalar(x) else "numeric"
    if dtype == pl.Datetime:
        return vector(["POSIXct", "POSIXt"])
    names = {pl.String: "character", pl.Date: "Date", pl.Object: "list", pl.Duration: "difftime"}
    return names.get(dtype.base_type(), "logical")


class TryError(str):
    """What `try` gives in place of a value: the error's message."""


def inherits(x: Any, what: Any) -> bool:
    """Whether the value has any of these classes. A formula is a string with a `~`."""
    classes = {name for name, cls in MODEL_CLASSES.items() if isinstance(x, cls)}
    if isinstance(x, str) and "~" in x:
        classes.add("formula")
    return not classes.union(elements(class_(x))).isdisjoint(elements(what))


def typeof(x: Any) -> str:
    """How R stores the value. Whole numbers are "integer" where polars holds them so."""
    if x is None or callable(x):
        return "NULL" if x is None else "closure"
    if not is_atomic(x) or (dtype := vector(x).dtype) == pl.Object:
        return "list"
    if isinstance(dtype, pl.Enum) or (dtype.is_integer() and not is_scalar(x)):
        return "integer"
    return (
        "character"
        if dtype == pl.String
        else "logical"
        if dtype in (pl.Boolean, pl.Null)
        else "double"
    )


def mode(x: Any) -> str:
    """Like `typeof`, with "numeric" for all numbers."""
    return {"integer": "numeric", "double": "numeric", "closure": "function"}.get(
        typeof(x), typeof(x)
    )


storage_mode = typeof


def plain_attributes(x: Any) -> dict[str, Any] | None:
    """The attributes of a vector, a matrix, a list or a frame."""
    found = {"names": names_if_any(x)} if isinstance(x, Mapping | pl.DataFrame) else {}
    if isinstance(x, pl.DataFrame):
        found |= {"class": class_(x), "row.names": rownames(x)}
    elif has_cells(x):
        found |= {"dim": dim(x), "dimnames": dimnames(x)}
    elif isinstance(x, pl.Series) and isinstance(x.dtype, pl.Enum):
        found |= {"levels": vector(levels_of(x.dtype)), "class": class_(x)}
    elif not (is_atomic(x) or isinstance(x, Mapping | list)):
        raise ArgumentError(
            f"A {type(x).__name__} has not R's attributes. List its own with dir()."
        )
    found |= getattr(x, "attributes", {})
    return {name: value for name, value in found.items() if value is not None} or None


def with_attribute(x: Any, which: str, value: Any) -> Any:
    """`attr(x, which) <- value`. Only a named list takes attributes of the program's own."""
    setters = {"names": setNames, "dim": with_dim, "dimnames": with_dimnames}
    if which in setters:
        return setters[which](x, value)
    if which == "class" and elements(value) in (["numeric"], ["character"], ["integer"]):
        return with_mode(x, single(value))
    if which == "class" and isinstance(x, pl.DataFrame) and "data.frame" in elements(value):
        return x
    if value is None and not isinstance(x, Classed):
        return x
    if not (type(x) in (dict, Classed) or (isinstance(x, list) and not x)):
        raise ArgumentError(f"Only a named list can have the attribute {which!r}. Put it in one.")
    marked = Classed(x)
    given = {**getattr(x, "attributes", {}), which: value}
    marked.attributes = {name: each for name, each in given.items() if each is not None}
    return marked


def structure(data: Any, /, **attributes: Any) -> Any:
    """The value with these attributes."""
    for name, value in attributes.items():
        data = with_attribute(data, {".Names": "names", ".Dim": "dim"}.get(name, name), value)
    return data


def method_for(x: Any, methods: Mapping[str, Callable[..., Any]]) -> Callable[..., Any]:
    """The method for the first of the value's classes to have one, as `UseMethod` finds it."""
    classes = [*elements(class_(x)), *([mode(x)] if is_atomic(x) else []), "default"]
    for name in classes:
        if name in methods:
            return methods[name]
    raise ArgumentError(f"There is no method for the class {classes[0]!r}. Define a default.")


def match_arg(arg: Any, choices: Any) -> str:
    """The one choice that begins with `arg`, or the first if `arg` is all of them."""
    options: list[str] = elements(choices)
    if arg is None or elements(arg) == options:
        return options[0]
    found = [name for name in options if name.startswith(single(arg))]
    return check_choice(found[0] if len(found) == 1 else single(arg), "arg", options)
