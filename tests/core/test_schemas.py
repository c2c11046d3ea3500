"""A frame is never given the types of an earlier one with the same names."""

import polars as pl
import pytest

from tidyval.core.schemas import dtypes_of

AB = pl.Enum(["a", "b"])
SERIES = [
    pl.Series(["a"], dtype=AB),
    pl.Series(["a"], dtype=pl.Enum(["b", "a"])),
    pl.Series(["a"], dtype=pl.Enum(["a", "b", "c"])),
    pl.Series(["a"], dtype=pl.Categorical),
    pl.Series(["a"]),
    pl.Series([None]),
    pl.Series([True]),
    pl.Series([[1]]),
    pl.Series([{"a": 1}]),
    pl.Series([object()], dtype=pl.Object),
    *(
        pl.Series([1]).cast(kind)
        for kind in (pl.Int32, pl.Int64, pl.UInt8, pl.Float32, pl.Float64, pl.Date, pl.Datetime)
    ),
]


@pytest.mark.parametrize("first", SERIES, ids=lambda column: str(column.dtype))
def test_each_frame_has_its_own_types(first):
    for second in SERIES:
        for column in (first, second):
            frame = pl.DataFrame({"f": SERIES[0], "g": SERIES[0], "x": column})
            assert dtypes_of(frame) == dict(frame.schema)
            dtypes_of(frame).clear()
