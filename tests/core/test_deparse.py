import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Symbol
from tidyval.rlang.syntax.parser import parse_expression
from tidyval.testing import assert_same_as_r

SOURCES = [
    "y~a+b*c-d/e^2", "-a^-b", "!a==b&c|d", "a%in%c(1L,2.50,1e5,123456,1e-4,.001)", "a%%2+b%/%3",
    "(a+b):c", "~.", "`my x`+`if`+`a\\`b`", "f(x,n='a\"b\\n',`a b`=NULL)", "x[,1][[2]]$a@b",
    "stats::sd(x)", "if(a)b else c", "function(x,y=2)x+y", "a<-b<-TRUE", "c(NA,NA_real_,Inf,NaN)",
    "for(i in 1:3)next", "a- -b", "`+`(1,2,3)", "(function(x)x)(1)",
]  # fmt: skip


def test_source_is_written_as_r_writes_it():
    assert_same_as_r(
        [deparse(parse_expression(source)) for source in SOURCES],
        "sapply(code$text, function(text) deparse1(str2lang(text)), USE.NAMES = FALSE)",
        code=pl.DataFrame({"text": SOURCES}),
    )


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1))
def test_names_and_strings_stay_text(text):
    call = Apply(
        Symbol("f"), (Argument(text, Symbol(text)), Argument(None, Constant(text, "character")))
    )
    assert parse_expression(deparse(call)) == call


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("`*`(a + b, c)", "(a + b) * c"),
        ("`-`(a, b - c)", "a - (b - c)"),
        ("`^`(-a, b)", "(-a)^b"),
        ("`+`(`*`(a, !b), c)", "(a * !b) + c"),
        ("`$`(a, f(x))", "`$`(a, f(x))"),
    ],
)
def test_parentheses_are_added_where_the_meaning_needs_them(source, expected):
    assert deparse(parse_expression(source)) == expected


def test_numbers_keep_every_digit():
    assert parse_expression(deparse(Constant(0.1 + 0.2, "double"))).value == 0.1 + 0.2
