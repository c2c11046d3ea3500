import datetime as dt

import polars as pl
import polars.selectors as cs
import pytest

from tidyval.r import NoRFormError
from tidyval.r.script.expressions import expression, selection
from tidyval.r.script.literals import apply, apply_to
from tidyval.rlang.syntax.deparse import deparse
from tidyval.testing import assert_same_as_r

FRAME = pl.DataFrame(
    {
        "x": [0.25, None, 2.5, -1.5, 4.0],
        "y": [3, 1, None, -7, 2],
        "a b": ["Ab", None, "c.d", "é", "Ab"],
        "f": pl.Series(["u", "v", None, "u", "v"], dtype=pl.Enum(["v", "u"])),
        "day": [dt.date(2024, 2, 29), None, *[dt.date(1999, 12, 26)] * 3],
        "flag": [True, None, False, True, False],
    }
)
x, y, text, day, flag = map(pl.col, ["x", "y", "a b", "day", "flag"])
EXPRESSIONS = [
    *(x + y * 2, (x + y) * 2, x - (y - 1), x / y, y // 2, y % 3, x**2, (-x) ** 2, x * -1),
    *(x.abs().log(), x.abs().log(3), x.abs().log10(), x.abs().log1p(), x.abs().sqrt(), x.exp()),
    *(x.floor(), x.ceil(), x.round(0), x.sign(), x.sin(), x.arctan(), x.shift(1), x.shift(-2)),
    *(x.clip(0, 3), x.clip(upper_bound=1), x.fill_null(0), pl.coalesce(x, y)),
    *(x - x.mean(), x / x.std(), x.var(), x.median(), x.sum(), x.min(), y.max(), pl.len()),
    *(x.quantile(0.3, "linear"), pl.max_horizontal(x, y), x.is_null(), x.is_nan()),
    *((x > 0) & ~flag, (x <= 0) | flag, (x > 0) ^ flag, ~(x == 4) == flag, y != 1),
    *(y.is_in([1, 3]), text.is_in(["Ab"]), y.is_between(1, 3), y.is_between(1, 3, "left")),
    pl.when(x > 3).then(pl.lit("high")).when(x > 0).then(pl.lit('"mid"')).otherwise(None),
    pl.when(flag).then(x).otherwise(0),
    *(x.cast(pl.Int64), flag.cast(pl.Float64), pl.col("f").cast(pl.String), pl.col("f") == "u"),
    text.cast(pl.Enum(["é", "c.d", "Ab"])),
    *(text.str.to_uppercase(), text.str.len_chars(), text.str.starts_with("A")),
    *(text.str.contains("^.b"), text.str.contains(".", literal=True)),
    *(day.dt.year(), day.dt.month(), day.dt.weekday(), day > dt.date(2000, 1, 1)),
]


def test_expressions_give_in_r_what_they_give_in_polars():
    named = {f"e{at}": each for at, each in enumerate(EXPRESSIONS)}
    code = apply_to("transmute", [(name, expression(each)) for name, each in named.items()])
    assert_same_as_r(
        FRAME.select(**named), f"library(dplyr); frame |> {deparse(code)}", frame=FRAME
    )


def test_selectors_pick_in_r_what_they_pick_in_polars():
    selectors = [
        *(text, pl.col("y", "x"), pl.exclude("f"), cs.numeric(), ~cs.float(), cs.enum()),
        *(cs.string() | cs.boolean(), cs.starts_with("f") - cs.enum(), cs.integer()),
    ]
    calls = ", ".join(
        f"names(frame |> {deparse(apply('select', selection(s)))})" for s in selectors
    )
    ours = [FRAME.select(each).columns for each in selectors]
    assert_same_as_r(ours, f"library(dplyr); list({calls})", frame=FRAME)


@pytest.mark.parametrize(
    "unknown",
    [x.rank(), x.mean().over("f"), x.std(ddof=0), x.map_elements(abs, pl.Float64), x.quantile(0.5)],
)
def test_other_expressions_are_named_as_the_obstacle(unknown):
    with pytest.raises(NoRFormError, match=r'col\("x"\).* has no R form'):
        expression(unknown)
