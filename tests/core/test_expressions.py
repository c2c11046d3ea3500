import pickle
from datetime import date

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_series_equal

import tidyval as tv
from tidyval.core.errors import collect_warnings
from tidyval.core.factors import factor_dtype, is_nominal, levels_of
from tidyval.rlang.expressions import learn_expression
from tidyval.testing import assert_same_as_r

DATA = pl.DataFrame(
    {
        "x": [-2.5, 0.0, 0.15, 1.0, None, 7.25, 2.5, float("nan")],
        "z": [1.5, 2.0, 0.35, 0.1, 3.0, 0.0, 12.0, 4.0],
        "i": pl.Series([-7, 0, 3, None, 100, 2, 127, 5], dtype=pl.Int8),
        "s": ["a b", "Éa", None, " 12 ", "a$b", "", "banana", "a b"],
        "f": pl.Series([*"babcab", None, "a"], dtype=pl.Enum(["c", "b", "a", "unused"])),
        "o": pl.Series(
            ["lo", "hi"] * 3 + ["mid", None], dtype=factor_dtype(["lo", "mid", "hi"], True)
        ),
        "b": [True, False, None, True, None, False, True, False],
        "d": [date(2020, month, 28) for month in range(1, 8)] + [None],
        "^odd name$": [1.0, 2, 3, 4, 5, 6, 7, 8],
    }
)
EXPRESSIONS = (
    """
x + z * 2 - i / 3; -x^2; x^0; 1^x; i * i; i + b; -i; `^odd name$` ** 2; 2 * pi; NA; "text"
x %% 2; x %% -2; i %% 3L; i %/% 2L; x %/% z; i %/% 0L; 1 %/% z; x %% z; z / 0; x + NA
log(z); log(z, 10); log(base = 3, x = z); log1p(z); sqrt(z); exp(x); abs(i); sign(x); plogis(x)
round(x); round(z, 1); round(x, 1); round(z * 100, -1); floor(x); ceiling(x); trunc(x); atan2(x, z)
pmin(x, z); pmax(x, 0, na.rm = TRUE); z |> log1p() |> sqrt(); base::log10(z); z %>% exp()
x > 0; x == z; x != 0; s == "a b"; f != "a"; o > "lo"; o <= "mid"; d > "2020-03-01"; x > NA
b & x > 0; b | x > 0; !b; xor(b, z > 1); !i; b & NA; is.na(x); is.na(f); is.finite(z / x)
i %in% c(0, 3); i %in% 1:3; s %in% c("a b", NA); f %in% c("a", "zz"); !f %in% "a"; z %in% i
between(x, 0, 2.5); ifelse(x > 0, "up", "down"); ifelse(b, 1L, z); ifelse(b, NA, "no")
if_else(b, x, z, missing = 0); if_else(b, f, f); coalesce(x, z); replace_na(s, "none"); na_if(z, 0)
case_when(x > 1 ~ "big", x > 0 ~ "small", TRUE ~ "rest"); case_when(b ~ 1, z > 3 ~ 2)
case_when(f == "a" ~ z, .default = -1); replace_na(f, "unused")
factor(i); factor(s); factor(f); factor(b); factor(z); as.factor(f); factor(o); ordered(i)
factor(f, levels = c("a", "b")); factor(b, labels = c("no", "yes")); relevel(f, "a"); as.ordered(s)
factor(i, levels = c(0, 2, 3), labels = c("p", "q", "p"), ordered = TRUE)
factor(s, levels = sort(unique(s), decreasing = TRUE)); factor(s, levels(f))
as.numeric(f); as.integer(x); as.numeric(b); as.numeric(d); as.character(z); as.character(b)
as.numeric(as.character(factor(i))); as.logical(i); as.logical(substr(as.character(b), 1, 1))
cut(z, 3); cut(x, c(-Inf, 0, 1, Inf)); cut(z, c(0, 2, 12), include.lowest = TRUE)
cut(z, seq(0, 12, by = 4), right = FALSE, include.lowest = TRUE); cut(z * 1000, quantile(z) * 1000)
cut(z, c(0, 1, 20), labels = c("low", "high"), ordered_result = TRUE)
toupper(s); tolower(s); nchar(s); trimws(s); substr(s, 2, 3); paste(s, i, sep = "_"); paste0(f, z)
grepl("^a", s); grepl("$", s, fixed = TRUE); grepl("A B", s, ignore.case = TRUE); endsWith(s, "b")
sub("a", "$1", s); gsub("(a)(n)", "\\\\2\\\\1", s); gsub("$", "", s, fixed = TRUE)
startsWith(s, "a"); str_detect(s, "[[:space:]]"); str_remove_all(s, "a"); str_replace(s, "a.", "-")
d + 1; as.numeric(d - as.Date("2020-01-01")); year(d); month(d); day(d); wday(d); yday(d)
z - mean(z); x - mean(x); x / sd(x, na.rm = TRUE); z > median(z); var(z); z / sum(z); z / n()
(z - min(z)) / (max(z) - min(z)); max(i, z, na.rm = TRUE); z > quantile(z, 0.9); IQR(z); mad(z)
as.numeric(scale(x)); as.numeric(scale(z, center = FALSE)); any(b); all(b | TRUE); length(unique(s))
as.numeric(d - min(d, na.rm = TRUE))
""".strip()
    .replace("\n", "; ")
    .split("; ")
)


def learned(source, frame=DATA):
    return learn_expression(source, frame.to_dict(), frame.height)


def applied(expression, frame):
    return expression.evaluate(frame.to_dict(), frame.height)


def test_expressions_give_what_r_gives():
    ours = {text: learned(text)[1] for text in EXPRESSIONS}
    assert_same_as_r(
        pl.DataFrame(ours),
        """
        suppressMessages({library(dplyr); library(tidyr); library(stringr); library(lubridate)})
        data$x[is.nan(data$x)] <- NA
        as_tibble(sapply(code$text, function(text) mutate(data, v = !!str2lang(text))$v,
                         simplify = FALSE))
        """,
        data=DATA.cast({"i": pl.Int32}),
        code=pl.DataFrame({"text": EXPRESSIONS}),
    )


@pytest.mark.parametrize("text", EXPRESSIONS)
def test_a_row_never_depends_on_the_rows_that_come_with_it(text):
    expression, whole = learned(text)
    expression = pickle.loads(pickle.dumps(expression))
    for start, length in [(0, 0), (0, 1), (2, 1), (4, 1), (3, 4)]:
        part = applied(expression, DATA.slice(start, length))
        assert part.equals(whole.slice(start, length), check_dtypes=True)


@pytest.mark.parametrize(
    "source",
    [
        pl.col("z") - pl.col("z").mean(),
        (pl.col("z") - pl.col("z").mean()) / (pl.col("z") - pl.col("z").mean()).abs().max(),
        pl.when(pl.col("z") > pl.col("z").quantile(0.5)).then(pl.len()).otherwise(0).alias("a"),
        pl.col("x").fill_null(pl.col("z").median()).cast(pl.Float32),
        pl.col("z").std(),
        pl.col("s").is_in(["a b"]),
        pl.lit(3),
    ],
    ids=str,
)
def test_polars_aggregates_come_from_the_training_rows(source):
    expression, whole = learned(source)
    assert_series_equal(whole, DATA.with_columns(v=source)["v"], check_names=False)
    assert applied(pickle.loads(pickle.dumps(expression)), DATA[2:4]).equals(whole[2:4])


@pytest.mark.parametrize(
    "source",
    [
        pl.col("z").rank(),
        pl.col("z").shift(1) - pl.col("z").mean(),
        pl.col("z").mean().over("f"),
        pl.col("z").mean().over("f") - pl.col("z").mean(),
        pl.col("x").fill_null(strategy="mean"),
        pl.col("z").map_batches(lambda z: z - z.mean(), return_dtype=pl.Float64),
        pl.col("z").filter(pl.col("z") > 1),
        pl.lit(DATA["z"]),
        "cumsum(z)",
        "row_number()",
    ],
    ids=lambda source: str(source)[:40],
)
def test_whatever_else_looks_across_rows_is_refused(source):
    with pytest.raises(tv.ArgumentError, match="depend on the"):
        learned(source)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("system('ls')", "`system` is not supported"),
        ("lgo(z)", "Did you mean 'log'"),
        ("zz + 1", "no column 'zz'"),
        ("s + 1", "A number is needed"),
        ("f > 'a'", "has no order"),
        ("o > 'high'", "Compare the factor with its levels"),
        ("z == c(1, 2)", "cannot recycle"),
        ("unique(z)", "do not belong to rows"),
        ("log(z, bass = 2)", "cannot take `bass`"),
        ("log()", "lacks its argument 'x'"),
        ("sqrt(z, 2)", "too many arguments"),
        ("round(z, i)", "needs a single value"),
        ("mean(z, na.rm = 'yes')", "must be TRUE or FALSE"),
        ("case_when(z)", "test ~ value"),
        ("grepl('(', s)", "cannot be computed"),
        ("z %in% 1:1e12", "must reach its end"),
        ("z" + " |> abs()" * 500, "levels of nesting"),
        ("z +", "Unexpected end of input"),
    ],
    ids=lambda value: value[:24],
)
def test_mistakes_are_explained(text, message):
    with pytest.raises(tv.TidyvalError, match=message):
        learned(text)


def test_a_column_that_is_only_summarised_is_not_needed_again():
    expression, whole = learned("x - mean(z)")
    assert applied(expression, DATA.select("x")).equals(whole)


def test_level_numbers_follow_the_training_levels():
    new = pl.DataFrame({"f": ["a", "new", "c"], "o": ["hi", "lo", "mid"]})
    assert applied(learned("as.integer(f)")[0], new).to_list() == [3, None, 1]
    assert applied(learned("o > 'lo'")[0], new).to_list() == [True, False, True]
    assert levels_of(applied(learned("factor(f)")[0], new).dtype) == ("c", "b", "a", "new")


def test_a_retyped_column_is_refused():
    with pytest.raises(tv.DataError, match="'z' had type Float64"):
        applied(learned("z == 1")[0], pl.DataFrame({"z": ["1.0"]}))


def test_ifelse_keeps_the_labels_of_a_factor():
    values = learned("ifelse(f == 'a', 'first', f)")[1]
    assert is_nominal(values.dtype)
    assert values.to_list()[:4] == ["b", "first", "b", "c"]


def test_values_that_become_missing_are_counted():
    with collect_warnings() as warnings:
        learned("log(x) + as.numeric(s)")
    assert [message.split(",")[0] for message in warnings] == [
        "log() is not defined for 1 of its values",
        "5 of the strings are not numbers",
    ]


def test_a_long_sum_needs_no_recursion():
    assert learned(" + ".join(["`^odd name$`"] * 3000))[1][1] == 6000


@pytest.mark.parametrize(
    "text",
    ["log10(z + 1)", "log(z + 1, base = 3)", "sqrt(z)", "I(1/(2 + z))", "(z - mean(z))/sd(z)",
     "z^0.5 * 2", "5 - log1p(z)", "-z^3"],
)  # fmt: skip
def test_an_invertible_expression_is_undone(text):
    expression, values = learned(text)
    np.testing.assert_allclose(expression.invert(values.to_numpy()), DATA["z"], atol=1e-12)


@pytest.mark.parametrize("text", ["z^2", "z / x", "abs(z)", "z * z", "z * 0", "round(z, 1)"])
def test_any_other_expression_is_not_undone(text):
    assert learned(text)[0].invert(np.ones(2)) is None
