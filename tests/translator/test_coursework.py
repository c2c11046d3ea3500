"""What homework and older course notes ask of other packages, each against R.

Recording them needs AppliedPredictiveModeling, Hmisc, irr, leaps, neuralnet and vcd.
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
data(Chicago); list(stations, names(select(Chicago, date, one_of(stations))), names(select(Chicago, !!!stations)))
tryCatch(cars["absent"], error = function(e) -1)
set.seed(2); suppressWarnings(as.vector(randomForest::tuneRF(cars[-1], cars$mpg, stepFactor = 0.5, improve = 1e-4, plot = FALSE)))
r <- prep(step_center(recipe(mpg ~ wt, cars), wt)); bake(suppressWarnings(prep(step_scale(r, wt), training = cars)), cars)
w <- workflow(mpg ~ wt, decision_tree("regression", min_n = 5, tree_depth = tune())); f <- vfold_cv(cars, 2); collect_metrics(suppressWarnings(tune_grid(w, f, tibble(tree_depth = 5))))
map_dfr(1:2, ~ cars[.x, 1:2], .id = "turn") %>% filter(turn == 2)
w <- add_formula(workflow(), Sepal.Width ~ ., blueprint = hardhat::default_formula_blueprint(indicators = "none")); predict(fit(add_model(w, linear_reg()), iris), iris)
"""  # noqa: E501

FORMULAS = r"""
v <- d$wt * 2; m <- lm(mpg ~ v, data = d); coef(m)
v <- d$wt * 2; m <- lm(log(v) ~ ., data = d[1:3]); coef(m)
wt <- 1:3; m <- lm(mpg ~ wt, data = d); unname(c(coef(m), predict(m, d[1:2, ])))
B <- splines::bs(d$hp, df = 3); m <- lm(mpg ~ B, data = d); list(coef(m), unname(predict(m, newdata = d)))
X <- as.matrix(d[, 2:4]); m <- lm(d$mpg ~ X); coef(m)
X <- as.matrix(d[, 2:4]); y <- d$mpg; m <- lm(y ~ X); list(coef(m), anova(m)$Df)
X <- matrix(rnorm(64), 32); y <- d$am; coef(glm(y ~ X - 1, family = binomial))
y <- factor(d$am); m <- rpart::rpart(y ~ wt + hp, data = d); unname(predict(m, d, type = "class"))
y <- factor(d$am); m <- randomForest::randomForest(y ~ ., data = d[1:4], ntree = 9); unname(predict(m, d))
"""  # noqa: E501

SHAPES = r"""
data.frame(x = -2, y = sin(-2))
m <- neuralnet::neuralnet(am ~ wt, d, 1); p <- neuralnet::compute(m, d["wt"]); p <- p$net.result * 2; sum((d$am - p)^2)
f <- function(a, b) mean((a - b)^2); f(d$mpg, as.matrix(d["wt"]))
f <- function(a, b) mean(abs(a - b) / a); x <- as.matrix(d[2:4]); f(d$mpg, x %*% c(1, 0, 0))
x <- as.matrix(d[2:4]); e <- 0; for (i in 1:2) { p <- x %*% c(i, 0, 1); e <- e + mean((d$mpg - p)^2) }; e
"""  # noqa: E501

LAST_DIGITS = r"""
x <- as.numeric(1:300); c(sum(x / 100 > 0.35), sum(floor(x / 49)), sum(x %/% 49), sum(x %% 49), sum(x / 10 == 0.3))
e <- tibble(x = as.numeric(1:300), g = x %% 2); n <- 49; e %>% summarise(a = sum(x / 100 > 0.35), b = sum(x %/% n), c = sum(x %% 49))
tibble(x = c(1:49, 1:49), g = rep(1:2, 49)) %>% group_by(g) %>% mutate(p = x / max(x)) %>% ungroup() %>% filter(p == 1)
tibble(x = c(49, NA, 0)) %>% mutate(p = x / 49 == 1, q = x / 0.1, r = x / min(x, na.rm = TRUE))
k <- c(1, 2, 8) * 125; list(log10(k) == 3, mutate(tibble(k), z = log10(k) == 3))
unit <- function(x) (x - min(x)) / (max(x) - min(x)); unit(as.numeric(0:49)) == 1
a <- mutate(ames, y = log10(Sale_Price)); m <- fit(rand_forest("regression", trees = 5), y ~ Gr_Liv_Area + Year_Built + Latitude, a); predict(m, a[1:50, ])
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


@pytest.mark.parametrize("case", FORMULAS.strip().split("\n"))
def test_a_formula_reads_the_variables_that_its_data_lacks(case, assert_means_the_same):
    assert_means_the_same("set.seed(1); d <- mtcars\n", case)


@pytest.mark.parametrize("case", SHAPES.strip().split("\n"))
def test_a_matrix_of_one_column_serves_as_a_vector(case, assert_means_the_same):
    assert_means_the_same("set.seed(1); d <- mtcars\n", case)


@pytest.mark.parametrize("case", LAST_DIGITS.strip().split("\n"))
def test_what_turns_on_a_last_digit_is_rs(case, assert_means_the_same):
    assert_means_the_same(SET_UP, case)


def test_a_variable_of_another_length_than_the_new_rows_is_refused(run):
    with pytest.raises(tv.TidyvalError, match=r"'v' is no column.*32 values for 2 rows"):
        run("v <- mtcars$wt; m <- lm(mpg ~ v, mtcars); predict(m, mtcars[1:2, ])")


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
        ("fit(linear_reg(), mpg ~ ., select(mtcars, one_of(unset)))", [Fate.NOT_TRANSLATED]),
        ("f <- function(x) deparse(substitute(x))\nsapply(1:2, f)", [Fate.NOT_TRANSLATED]),
    ],
)
def test_only_what_fits_nothing_is_skipped(source, fates):
    program = translate_program(source)
    assert [note.fate for cell in program.cells for note in cell.notes] == fates


def test_penguins_have_a_year_where_the_program_asks_for_it(run):
    source = "library(palmerpenguins); library(tidymodels); x <- penguins$year"
    assert run(source)["x"].equals(tv.data("penguins")["year"])


def test_a_chunk_that_may_fail_shows_its_errors_and_goes_on(capsys):
    script = tv.translate_r("```{r, error = TRUE}\nmtcars['absent']\nprint(2)\n```\n")
    exec(script, {})
    first, *_, last = capsys.readouterr().out.splitlines()
    assert first.startswith("Error: ") and "absent" in first and last == "2"


def test_a_look_that_fails_stops_no_document_but_a_needed_value_does():
    chunk = "```{r}\n%s linear_reg()[1:3]\nm <- lm(mpg ~ wt, mtcars, %s)\n```\n"
    with pytest.warns(tv.TidyvalWarning, match="not shown.*ModelSpec"):
        exec(tv.translate_r(chunk % ("", "")), variables := {})
    assert variables["m"].formula == "mpg ~ wt"
    with pytest.raises(tv.TidyvalError, match="ModelSpec"):
        exec(tv.translate_r(chunk % ("x <-", "subset = x")), {})


def test_a_translated_specification_can_still_be_fitted(run):
    source = "s <- parsnip::translate(linear_reg()); m <- fit(workflow(mpg ~ wt, s), mtcars)"
    assert run(source)["m"].tidy().equals(tv.lm("mpg ~ wt", tv.data("mtcars")).tidy())
