"""The columns that a stored object reads or holds, for whoever looks into its file."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from tidyval.core.row_data import LEFT_OUT
from tidyval.parsnip.encoder import Encoder
from tidyval.recipes.specification import Recipe
from tidyval.rlang.formula import Design

# From an object to the part of it that new data meet first.
_INWARDS = (
    *("workflow_", "recipe_", "problem.design", "state.mold.recipe", "state.mold.design"),
    *(
        "state.mold.encoder",
        "encoder",
        "recipe",
        "design",
        "resamples",
        "workflow",
        "model",
        "data",
    ),
)


def input_schema(value: Any) -> dict[str, str]:
    """Each column's polars type. A factor's levels are left out."""
    return {name: kind.base_type().__name__ for name, kind in _dtypes(value).items()}


def _dtypes(value: Any) -> Mapping[str, pl.DataType]:
    if isinstance(value, pl.DataFrame):
        return value.schema
    if isinstance(value, Recipe):
        if value.state is None:
            return {name: value.template.schema[name] for name in value.roles}
        inputs = value.state.progress.inputs.items()
        return {name: kind for name, kind in inputs if "outcome" not in value.roles[name]}
    if isinstance(value, Encoder) and (value.design is None or value.raw):
        return dict.fromkeys(value.columns, pl.Unknown())
    if isinstance(value, Design):
        found: dict[str, pl.DataType] = dict.fromkeys(value.predictor_columns, pl.Float64())
        for reader in (part.reader for block in value.blocks for part in block.parts):
            expression = reader.expression
            found |= expression.inputs if expression else {reader.variable.name: reader.dtype}
        return found
    for path in _INWARDS:
        part = value
        for name in path.split("."):
            part = None if part is LEFT_OUT else getattr(part, name, None)
        if part is not None and part is not LEFT_OUT and not callable(part):
            return _dtypes(part)
    return {}
