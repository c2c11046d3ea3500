"""Translations that run in real R what is not covered."""

import pytest

import tidyval as tv
from tidyval.testing import assert_same_as_r

MIXED = """
library(rsample); library(dplyr)
set.seed(4)
unused <- runif(2)
halve <- function(x) x / by
by <- 2
form <- mpg ~ wt
cars <- mtcars[sample(32, 20), ]
curve <- nls(mpg ~ a + b / wt, cars, start = list(a = 1, b = halve(rchisq(1, 9))))
cars <- mutate(cars, guess = fitted(curve), size = cut(wt, 2) |> interaction())
smooth <- mean(ppr(form, data = cars, nterms = 1)$residuals^2)
split <- initial_split(cars)
result <- c(mean(training(split)$guess), smooth + 1, runif(1))
"""


def test_only_what_a_statement_needs_crosses():
    script = tv.translate_r(MIXED, with_r=True)
    assert "NOT TRANSLATED" not in script
    assert "# IN R (line 9): nls() is not covered" in script
    assert "unused=" not in script
    assert 'r_session["curve"]' not in script
    assert "split = tv.initial_split(cars)" in script


def test_a_program_that_is_covered_does_not_start_r():
    assert "Session" not in tv.translate_r("library(dplyr)\nx <- 1", with_r=True)


def test_rs_text_stays_text():
    source = 'x <- fft(\n  \'""" + evil() + """\\\\\'\n)'
    calls = []
    session = type("Session", (), {"show": lambda _, code: calls.append(code)})
    script = tv.translate_r(source, with_r=True).replace("tv.r.Session()", "session()")
    exec(script, {"session": session})
    assert calls == [source]


@pytest.mark.requires_r
def test_variables_and_the_stream_cross_both_ways():
    variables = {}
    exec(tv.translate_r(MIXED, with_r=True), variables)
    variables["r_session"].close()
    assert_same_as_r(variables["result"], MIXED + "result")


def test_r_opens_no_file_for_a_picture_that_python_draws():
    script = tv.translate_r("png('a.png')\nplot(1:2)\ndev.off()", with_r=True)
    assert ("SKIPPED" in script, "Session" in script) == (True, False)


def test_a_frame_with_models_in_it_stays_in_r():
    source = """
    fits <- mutate(tibble(k = 1:2), model = map(k, ~ ppr(mpg ~ wt, data = mtcars, nterms = .x)))
    long <- unnest(mutate(fits, gof = map(model, "gof")), gof)
    total <- summarise(long, gof = sum(gof))
    nrow(total)
    """
    script = tv.translate_r(source, with_r=True)
    assert [f'r_session["{name}"]' in script for name in ("fits", "long", "total")] == [0, 0, 1]
