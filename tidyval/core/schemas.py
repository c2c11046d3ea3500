"""The types of a frame's columns, at less cost than polars' `schema`."""

from collections import deque
from collections.abc import Mapping

import polars as pl

PLAIN_NUMBERS: Mapping[type, pl.DataType] = {
    kind: kind() for kind in (pl.Float64, pl.Float32, pl.Int64, pl.Int32)
}
DTYPES_AT_ONCE = 500
_FEWEST_FACTORS = 2
_COMPARABLE = {*PLAIN_NUMBERS, pl.Enum, pl.String, pl.Boolean, pl.Date}

# Frames with no rows, and their types. polars takes twenty times as long over a factor's type as
# over a number's, and each step of each resample asks again for the same ones.
_recent: deque[tuple[list[str], pl.DataFrame, dict[str, pl.DataType]]] = deque(maxlen=4)


def dtypes_of(frame: pl.DataFrame) -> dict[str, pl.DataType]:
    """The schema, in which the columns of each common numeric type share one object.

    polars makes an object for each column. Thousands of those at once would set off full garbage
    collections, which cost more than most steps do.
    """
    names, found = frame.columns, list[pl.DataType]()
    for known, empty, dtypes in tuple(_recent):
        if known == names and _have_same_types(frame.clear(), empty):
            return dict(dtypes)
    is_wide = len(names) > DTYPES_AT_ONCE
    for start in range(0, len(names), DTYPES_AT_ONCE):
        part = frame[names[start : start + DTYPES_AT_ONCE]] if is_wide else frame
        found += [PLAIN_NUMBERS.get(type(dtype), dtype) for dtype in part.dtypes]
    dtypes, kinds = dict(zip(names, found, strict=True)), list(map(type, found))
    if not is_wide and kinds.count(pl.Enum) >= _FEWEST_FACTORS and _COMPARABLE.issuperset(kinds):
        _recent.appendleft((names, frame.clear(), dict(dtypes)))
    return dtypes


def _have_same_types(first: pl.DataFrame, second: pl.DataFrame) -> bool:
    """Stacking compares them inside polars. Both ways, as a column of nulls goes under any."""
    try:
        first.vstack(second)
        second.vstack(first)
    except pl.exceptions.SchemaError:
        return False
    return True
