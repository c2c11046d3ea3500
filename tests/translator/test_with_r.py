"""Translations that run in real R what is not covered."""

import pytest

import tidyval as tv
from tidyval.testing import assert_same_as_r
from tidyval.translator.standby import Standby

MIXED = """
library(rsample); library(dplyr)
set.seed(4)
unused <- runif(2)
halve <- function(x) x / by
by <- 2
form <- mpg ~ wt
cars <- mtcars[sample(32, 20), ]
curve <- nls(mpg ~ a + b / wt, cars, list(a = 1, b = halve(rchisq(1, 9))), algorithm = "port")
cars <- mutate(cars, guess = fitted(curve), size = cut(wt, 2) |> interaction())
smooth <- mean(ppr(form, data = cars, nterms = 1)$residuals^2)
split <- initial_split(cars)
result <- c(mean(training(split)$guess), smooth + 1, nchar(rownames(cars)[1]), runif(1))
"""


def ran(source):
    variables = {}
    exec(tv.translate_r(source, with_r=True), variables)
    return variables


def result_of(source):
    """As R holds it, whichever side made it."""
    session = ran(source)["r_session"]
    try:
        return session["result"]
    finally:
        session.close()


def test_what_is_not_covered_is_marked_and_the_rest_is_python():
    script = tv.translate_r(MIXED, with_r=True)
    assert "NOT TRANSLATED" not in script
    assert "# IN R (line 9): nls() is covered only with its default algorithm" in script
    assert "    split = tv.initial_split(cars)" in script


def test_a_program_that_is_covered_does_not_start_r(monkeypatch):
    monkeypatch.setenv("TIDYVAL_R_PYTHON", "no such file")
    assert ran("library(dplyr)\nx <- nrow(filter(mtcars, cyl == 4))")["x"] == 11


def test_rs_text_stays_text(monkeypatch):
    source = 'x <- fft(\n  \'""" + evil() + """\\\\\'\n)'
    calls = []
    monkeypatch.setattr(Standby, "show", lambda _, code: calls.append(code))
    ran(source)
    assert calls == [source]


@pytest.mark.requires_r
def test_variables_and_the_stream_cross_both_ways():
    variables = ran(MIXED)
    session = variables["r_session"]
    assert "unused" not in session._r.session
    session.close()
    assert "curve" not in variables
    assert_same_as_r(variables["result"], MIXED + "result")


@pytest.mark.requires_r
def test_r_makes_again_what_cannot_cross():
    source = """
    set.seed(1)
    cars <- mtcars[sample(32, 20), ]
    cars$noise <- runif(20)
    fit <- lm(mpg ~ wt + noise, cars)
    n <- 1
    for (i in 1:3) n <- n * 2
    cars <- head(cars, 2)
    late <- Re(fft(nrow(cars)))
    between <- runif(1)
    # The fit needs the earlier `cars`, and R then needs the later one again.
    first <- Re(fft(c(coef(fit), n)))
    named <- Re(fft(match("Fiat 128", c(rownames(cars), "Fiat 128"))))
    cars <- head(mtcars, 9)
    old <- cars
    cars <- tail(mtcars, 9)
    small <- lm(mpg ~ wt, cars)
    both <- fft(coef(small))
    both <- fft(nrow(old))
    again <- Re(fft(coef(update(small, . ~ hp))))
    bump <- function() late <<- late + Re(fft(1))
    bump()
    rm(list = fft(0)[0] |> as.character())
    result <- unname(c(first, late, between, named, again, runif(1)))
    """
    assert_same_as_r(result_of(source), source + "result")


@pytest.mark.requires_r
def test_a_statement_that_stops_in_python_runs_in_r():
    source = """
    set.seed(2)
    total <- 1
    short <- runif(2)
    for (i in 1:2) total <- total + sum(runif(2 * i) * short)
    rows <- sample(runif(4) * short > 0, 3) |> which()
    result <- c(total, mtcars[rows, ]$mpg, runif(1))
    """
    with pytest.warns(tv.TidyvalWarning, match="R runs this statement, as Python stopped"):
        result = result_of(source)
    assert_same_as_r(result, source + "result")


@pytest.mark.requires_r
def test_a_later_package_masks_nothing_in_an_earlier_statement():
    source = """
    base::library(dplyr)
    cars <- select(mtcars, mpg)
    library(MASS)
    one <- fft(1)
    result <- Re(fft(cars$mpg))
    """
    assert_same_as_r(result_of(source), source + "result")


@pytest.mark.requires_r
def test_r_adds_to_a_figure_that_python_drew_and_a_picture_stops_nothing():
    source = """
    plot(1:3)
    lines(Re(fft(1:3)))
    stars(1)
    max <- fft(2)
    copy <- max
    """
    with pytest.warns(tv.TidyvalWarning, match="R stopped, and the script goes on") as caught:
        variables = ran(source)
    variables["r_session"].close()
    assert len(caught) == 1
    assert "copy" not in variables


@pytest.mark.requires_r
def test_a_variable_that_the_user_sets_goes_to_r():
    variables = {}
    session = Standby(variables)
    with session.standing_by("my.n <- 1"):
        variables["my_n"] = 1
    variables["my_n"] = 5
    session.show("twice <- 2 * my.n")
    assert session["twice"] == 10
    with pytest.raises(tv.r.RError, match="no reason"):
        session.show("stop('no reason')")
    session.close()


def test_r_opens_no_file_for_a_picture_that_python_draws():
    script = tv.translate_r("png('a.png')\nplot(1:2)\ndev.off()", with_r=True)
    assert ("SKIPPED" in script, "r_session.show" in script) == (True, False)


@pytest.mark.requires_r
def test_a_frame_with_models_in_it_stays_in_r():
    variables = ran("""
    library(tidyr); library(dplyr); library(purrr)
    fits <- mutate(tibble(k = 1:2), model = map(k, ~ ppr(mpg ~ wt, data = mtcars, nterms = .x)))
    long <- unnest(mutate(fits, gof = map(model, "gof")), gof)
    total <- summarise(long, gof = sum(gof))
    count <- nrow(total)
    """)
    variables["r_session"].close()
    assert [name in variables for name in ("fits", "long", "total", "count")] == [0, 0, 1, 1]
