"""What homework and older course notes ask of other packages, each against R.

Recording them needs AppliedPredictiveModeling, Hmisc, irr, leaps and vcd, besides the usual ones.
"""

import pytest

import tidyval as tv
from tidyval.testing import assert_same_as_r
from tidyval.translator.fates import Fate
from tidyval.translator.program import translate_program

SET_UP = """
library(tidymodels)
set.seed(7)
a <- c(1, 1, 2, 2, 2, 3, 3, 1, 2, 3); b <- c(1, 2, 2, 2, 1, 3, 3, 1, 2, 2)
tied <- c(1, 1, 1, 1, 2, 2, 3, 3, 3, 3, 3, 4, 5, 5, 9, NA)
cars <- as_tibble(mtcars)
"""

CASES = r"""
k <- vcd::Kappa(table(a, b)); list(k$Unweighted, k$Weighted)
k <- irr::kappa2(data.frame(a, b)); c(k$value, k$statistic, k$p.value, k$subjects)
x <- rlnorm(40) * 100; list(Hmisc::cut2(x, g = 2), Hmisc::cut2(x, g = 3), Hmisc::cut2(x, g = 7))
lapply(c(2, 3, 4, 5, 6, 10), function(g) Hmisc::cut2(tied, g = g))
list(Hmisc::cut2(tied, c(2, 4)), Hmisc::cut2(tied, c(0, 3, 20)), Hmisc::cut2(cars$disp, c(150, 300)))
lapply(cars, function(x) Hmisc::cut2(x, g = 4))
library(splines); s <- bs(cars$hp, df = 5); c(predict(s, c(100, 150)), predict(s, age = 3)[2, 1:2][[2]])
library(splines); s <- ns(cars$hp, df = 3); c(predict(s, newx = c(40, 150)))
library(MASS); AppliedPredictiveModeling::quadBoundaryFunc(20)
list(sim_logistic(9, ~ .1 + 2 * A), sim_logistic(5, ~ A * B^2, 0.5, keep_truth = TRUE), runif(1))
s <- initial_split(cars); list(as.integer(s), as.integer(s, data = "assessment"))
list(as.numeric(factor(a), levels = 3:1), relevel(factor(a), "2", "3"))
s <- summary(leaps::regsubsets(mpg ~ wt + hp + qsec, cars)); unname(which(s$outmat[2, ] == "*"))
c(as.matrix(Matrix::sparse.model.matrix(~ . - mpg, data = cars[1:3, 1:3])))
f <- function(x, n = 1) paste(deparse(substitute(x)), n, length(x)); c(f(a), f(n = 2, x = cars$mpg))
f <- function(m, d, ...) { cl <- match.call(); c(as.character(cl$m), as.character(cl$d)) }; f(a, d = b)
m <- fit(linear_reg(), mpg ~ wt, cars); list(cars %>% predict(m, new_data = .), cars %>% predict(m, .))
m <- lm(mpg ~ wt, cars); unname(predict(m, cars[1:3, ], na.action = na.pass, newx = 1, se = FALSE))
m <- randomForest::randomForest(mpg ~ ., cars, ntree = 5, n.tree = 9, trees = 2); unname(predict(m, cars, s = 1))
e <- list(y ~ x, "y", workflow(), linear_reg()); sapply(e, function(x) inherits(x, "formula") + 2 * inherits(x, "workflow"))
w <- add_formula(workflow(), Sepal.Width ~ ., blueprint = hardhat::default_formula_blueprint(indicators = "none")); predict(fit(add_model(w, linear_reg()), iris), iris)
"""  # noqa: E501

# Today's R refuses the first of each pair.
OLDER = [
    (
        "coef(extract_model(fit(workflow(mpg ~ wt, linear_reg()), cars)))",
        "coef(lm(mpg ~ wt, cars))",
    ),
]


@pytest.mark.parametrize("case", CASES.strip().split("\n"))
def test_the_translation_gives_what_r_gives(case, assert_means_the_same):
    assert_means_the_same(SET_UP, case)


@pytest.mark.parametrize(("older", "today"), OLDER)
def test_an_older_spelling_gives_what_todays_gives_in_r(older, today, run):
    result = run(f"{SET_UP}result <- {older}")["result"]
    assert_same_as_r(dict(result) if isinstance(result, dict) else result, SET_UP + today)


@pytest.mark.parametrize(
    ("source", "fates"),
    [
        ("linear_reg() |> set_engine('stan') |> translate()", [Fate.SKIPPED]),
        ("spec <- mlp() |> set_engine('keras')", [Fate.SKIPPED]),
        ("spec <- mlp() |> set_engine('keras')\nfit(spec, mpg ~ ., mtcars)", [Fate.NOT_TRANSLATED]),
        ("recipe(~ ., iris) %>% prep() %>% juice() %>% skim() %>% select(1)", [Fate.SKIPPED]),
        ("f <- function(x) deparse(substitute(x))\nsapply(1:2, f)", [Fate.NOT_TRANSLATED]),
    ],
)
def test_only_what_fits_nothing_is_skipped(source, fates):
    program = translate_program(source)
    assert [note.fate for cell in program.cells for note in cell.notes] == fates


def test_penguins_have_a_year_where_the_program_asks_for_it(run):
    source = "library(palmerpenguins); library(tidymodels); x <- penguins$year"
    assert run(source)["x"].equals(tv.data("penguins")["year"])
