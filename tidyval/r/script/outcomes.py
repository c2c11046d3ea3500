"""String and boolean outcomes, which tidyval takes as factors and R must be sent as such."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from tidyval.core.factors import as_factor, factor_dtype
from tidyval.core.record import Call
from tidyval.parsnip.training import ModelFit
from tidyval.r.script.arguments import arguments_of
from tidyval.tuning.results import TuneResults
from tidyval.tuning.search import with_outcome_levels
from tidyval.workflows.bundle import Workflow

NOT_FACTORS = (pl.String, pl.Categorical, pl.Boolean)


def class_columns(call: Call, result: Any) -> Iterator[tuple[str, pl.DataType]]:
    """The columns that the call took as classes, each with the factor that it made of them."""
    if isinstance(result, Workflow) and result.state is not None:
        result = result.state.model
    if isinstance(result, ModelFit) and result.lvl is not None:
        yield result.target.name, factor_dtype(result.lvl, result.target.ordered)
    elif isinstance(result, TuneResults):
        given = result.resamples.data.schema
        taken = with_outcome_levels(result.search)[0].data.schema
        yield from ((name, dtype) for name, dtype in taken.items() if dtype != given[name])
    elif call.name == "(" or call.module.startswith("tidyval.yardstick"):
        yield from _compared_classes(call)


def _compared_classes(call: Call) -> Iterator[tuple[str, pl.DataType]]:
    given = [a for a in arguments_of(call) if a.parameter in ("", "data", "truth", "estimate")]
    data = next((a.value for a in given if isinstance(a.value, pl.DataFrame)), pl.DataFrame())
    names = [a.value for a in given if isinstance(a.value, str) and a.value in data.schema]
    plain = [data.get_column(name) for name in names if data.schema[name] in NOT_FACTORS]
    factors = [data.schema[name] for name in names if isinstance(data.schema[name], pl.Enum)]
    if plain:
        pooled = pl.concat([column.cast(plain[0].dtype, strict=False) for column in plain])
        dtype = factors[0] if factors else as_factor(pooled).dtype
        yield from ((column.name, dtype) for column in plain)
