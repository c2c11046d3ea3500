"""The names that recipes gives to column types, such as "double" and "nominal"."""

from collections.abc import Collection, Iterable

import polars as pl

from tidyval.core.errors import DataError
from tidyval.core.factors import is_ordered
from tidyval.core.frames import check_not_numbers_as_text
from tidyval.core.weights import weights_kind
from tidyval.recipes.step import Training

NUMERIC = ("numeric",)
NOMINAL = ("nominal",)
PLAIN = ("numeric", "nominal", "logical", "date", "datetime")

_BY_CLASS: dict[type, tuple[str, ...]] = {
    pl.Float64: ("double", "numeric"),
    pl.Int64: ("integer", "numeric"),
    pl.Int32: ("integer", "numeric"),
    pl.String: ("string", "unordered", "nominal"),
    pl.Categorical: ("string", "unordered", "nominal"),
    pl.Boolean: ("logical",),
    # R's bare NA is logical too.
    pl.Null: ("logical",),
    pl.Date: ("date",),
    pl.Datetime: ("datetime",),
    pl.List: ("list",),
    pl.Array: ("list",),
}


def types_of(dtype: pl.DataType) -> tuple[str, ...]:
    """A column's type names, from the narrowest to the broadest."""
    if known := _BY_CLASS.get(type(dtype)):
        return known
    if dtype.is_numeric():
        return "integer" if dtype.is_integer() else "double", "numeric"
    if isinstance(dtype, pl.Enum):
        return ("ordered", "nominal") if is_ordered(dtype) else ("factor", "unordered", "nominal")
    if weights_kind(dtype):
        return ("case_weights",)
    return ("other",)


def check_types(columns: Training, names: Iterable[str], accepted: Collection[str]) -> None:
    """`check_type` for each of the named columns."""
    fitting = {kind for kind, found in _BY_CLASS.items() if not set(found).isdisjoint(accepted)}
    dtypes = columns.dtypes
    for name in names:
        if type(dtypes[name]) not in fitting and types_of(dtypes[name])[-1] not in accepted:
            check_type(columns.columns([name])[0], accepted)


def check_type(column: pl.Series, accepted: Collection[str]) -> None:
    """Refuse a column that has none of the accepted type names."""
    found = types_of(column.dtype)
    if found[-1] in accepted or any(name in accepted for name in found):
        return
    check_not_numbers_as_text(column)
    remedy = "Convert it first"
    if "nominal" in found and "numeric" in accepted:
        remedy = "Encode it first with step_dummy()"
    raise DataError(
        f"Column {column.name!r} must be {' or '.join(accepted)}, but is {found[0]}. "
        f"{remedy}, or leave it out of the selection."
    )
