"""More of base R and the tidyverse, and the spellings of older notes, each against R."""

import pytest

from tidyval.testing import assert_same_as_r

SET_UP = """
library(dplyr); library(tidyr); library(purrr); library(forcats); library(tibble); library(stringr)
set.seed(7)
d <- tibble(
  g = c("b", "a", "B", "a", NA, "b", "a", "b"),
  x = c(3, 1, NA, 4, 1, 5, 9, 2),
  y = c(0.5, -1, 2, 0, 3, 2.5, 1, -2),
  k = 1:8
)
v <- c(10, 20, 35, 40, 50)
m <- matrix(c(2, 1, 0, 1, 3, 1, 0, 1, 5), 3)
"""

CASES = r"""
c(class(d$g), class(d$y), class(d$k), class(factor(v)), class(v > 1), class(list(1)), class(m))
c(is.data.frame(d), is.list(v), is.list(d), is.matrix(m), anyNA(d), isTRUE(NA), isFALSE(FALSE))
c(NROW(v), NCOL(v), NROW(d), NCOL(m))
c(all.equal(v, v + 1e-10), all.equal(v, v * 1.1), all.equal(d, d))
c(format(1234567.891, big.mark = ","), format(0.000012345), format(2, nsmall = 2), format(pi, digits = 3))
c(format(c(1, 10.5, NA)), format(1e6, scientific = FALSE), format(1234.5, scientific = TRUE), format(c("a", "bb")))
strsplit(c("a b  c", "d,e", ""), "[ ,]")[1:2]
c(str_sub("abcdef", 2, -2), str_sub("abcdef", -2), str_extract("ab12c3", "[0-9]+"), str_to_title("it's a dog"))
c(str_c("a", d$g, sep = "-"), toString(1:3), trimws(" a "), make.names(c("a b", "1x")))
readr::parse_number(c("$1,200.50", "about 3 kg", "-4%"))
n <- 3; as.character(glue::glue("{n} of {n * 2}"))
list(match(c("a", "z", NA), d$g), duplicated(d$g), append(v, 1, 2), rep_len(v, 7), extendrange(v))
list(rank(d$x), rank(d$x, ties.method = "min"), dense_rank(d$x), percent_rank(d$x), ntile(d$x, 3))
list(cumprod(d$x), cummean(d$y), signif(c(1234.5, 0.04567), 2), trunc(d$y), near(0.1 + 0.2, 0.3))
c(choose(5, 2), pt(1.5, 4), qt(0.975, 9), pchisq(3, 2, lower.tail = FALSE), qchisq(0.9, 3))
list(jitter(v), jitter(v, amount = 2), runif(1))
e <- d[c("x", "y", "k")]; lapply(list(cor(e), cor(e, use = "complete"), cov(e, use = "pairwise.complete.obs")), as.vector)
r <- cor(mtcars[1:3], method = "spearman"); list(r["mpg", "cyl"], rownames(r), r[upper.tri(r)], r[, "mpg"])
list(as.data.frame(scale(d[c("x", "y")])), as.vector(scale(v, scale = FALSE)))
list(solve(m), solve(m, 1:3), crossprod(m), det(m), sweep(m, 2, 1:3, "/"), outer(1:2, v, function(a, b) a + b))
rownames(m) <- c("a", "b", "c"); colnames(m) <- c("p", "q", "r"); list(m["b", "r"], rowSums(m), colnames(t(m)))
library(e1071); skewness(v)
as.data.frame(table(a = d$k > 2, b = d$y > 0))
d |> add_column(z = 1) |> rowid_to_column() |> add_count(g) |> fill(x)
d |> drop_na() |> select(k, g, y) |> spread(g, y)
d |> unite("both", g, k) |> separate(both, c("p", "q"), sep = "_")
list(deframe(tibble(a = c("p", "q"), b = 1:2)), map(group_split(d, g), nrow), names(keep(d, is.numeric)))
merge(d[c("k", "x")], tibble(k = c(3, 1, 20), z = 1:3), all = TRUE)
list(reduce(v, function(a, b) a - b), mapply(function(a, b) a * b, v, 1:5), pmap_dbl(d[3:4], function(k, y) k - y))
list(fct_lump_n(c("a", "a", "b", "c", "d", "d"), 2), fct_na_value_to_level(factor(c("a", NA)), "none"))
d |> mutate(across(c(x, y), ~ .x * 2, .names = "{.col}_twice")) |> rename_all(toupper)
w <- 8:1; d |> filter(k > 0) |> arrange(desc(k * w), y)
expand.grid(1:2, c("b", "a"), stringsAsFactors = FALSE)
f <- function(kind) switch(kind, a = , b = 1, c = { z <- 2; z * 2 }, 0); c(f("a"), f("b"), f("c"), f("q"))
k <- 1; f <- function(a = k, b = a * 2) a + b; k <- 2; c(f(), f(5), f(1, 1))
took <- system.time({ z <- sum(v) }); z + local({ v <- 1; v + 1 }) + v[1]
z <- 1; c(exists("z"), exists("later")) -> found; later <- 2; found
list(iris[1:2, ][, 2], head(iris)[, c(1, 3)], head(iris)[-(2:4)], d[, 2], d[, -1], head(iris)[2:4])
e <- data.frame(a = c(1, 2.5), b = c("p", NA)); e$b <- NULL; list(e, tibble(p = 1, q = "a"))
select <- dplyr::select; list(select(d, is.numeric), as.vector(contrasts(factor(d$g))), c(poly(v, 2)))
data.frame(tibble(`a b` = 1:2))
list(do.call(paste, list("a", "b", sep = "-")), do.call(cbind, list(1:2, 3:4)))
"""  # noqa: E501

MODELS = """
library(tidymodels)
set.seed(2)
folds <- vfold_cv(mtcars, v = 3)
flow <- workflow(mpg ~ wt + hp, linear_reg())
"""
MODEL_CASES = """
found <- fit_resamples(flow, folds, control = control_resamples(save_pred = TRUE)); found$.metrics[[2]][1:3]
fit_resamples(flow, folds) |> select(id, .metrics) |> unnest(.metrics) |> select(id, .estimate)
last <- last_fit(flow, initial_split(mtcars)); list(last$.predictions[[1]]$.pred, tidy(last$.workflow[[1]]))
fitted <- fit(flow, mtcars); list(coef(fitted$fit$fit$fit), summary(fit(linear_reg(), mpg ~ wt, mtcars)$fit)$sigma)
recipe(mpg ~ hp + wt, mtcars) |> step_interact(terms = mpg ~ wt:hp) |> prep() |> bake(NULL)
nested <- nested_cv(mtcars, folds, vfold_cv(v = 2)); analysis(nested$inner_resamples[[1]]$splits[[2]])$mpg
rows <- caret::createDataPartition(mtcars$mpg, p = 0.5, list = FALSE); list(rows[, 1], mtcars[rows[, 1], ]$mpg)
"""  # noqa: E501

CLASSIC_CASES = """
pc <- prcomp(mtcars[1:4], scale. = TRUE); list(abs(pc$rotation[, 2]), pc$sdev, abs(pc$x[1, 1]))
fit <- MASS::lda(Species ~ ., iris, subset = -(1:10)); list(fit$means[2, 1], predict(fit, iris)$class)
rows <- sample(32, 20); coef(lm(mpg ~ wt, mtcars, subset = rows))
coef(glm(am ~ wt, data = mtcars, family = binomial, subset = cyl > 4))
library(glmnet); x <- as.matrix(mtcars[-1]); cv <- cv.glmnet(x, mtcars$mpg, nfolds = 4); cv$lambda.min
library(boot); as.vector(boot(mtcars, function(d, i) mean(d[i, ]$mpg), R = 5)$t)
groups <- kmeans(iris[1:4], 3); list(groups$size, groups$centers[1, 2], hclust(dist(iris[1:6, 1:4]))$order)
library(e1071); tune(svm, Species ~ ., data = iris, ranges = list(cost = c(1, 10)))$best.performance
rsample::analysis(rsample::make_splits(list(analysis = 2:4, assessment = 5:6), mtcars))$mpg
data(BloodBrain, package = "caret"); c(dim(bbbDescr), logBBB[1])
list(rownames(mtcars)[1:2], tibble::as_tibble(USArrests, rownames = "state")$state[3])
"""  # noqa: E501

# Today's R refuses the first of each pair.
OLDER = [
    ('select_best(found, "rmse")', 'select_best(found, metric = "rmse")'),
    ('show_best(found, "rsq", 1)$mean', 'show_best(found, metric = "rsq", n = 1)$mean'),
    ("tidy(pull_workflow_fit(fit(flow, mtcars)))", "tidy(fit(flow, mtcars))"),
    ("roc_auc(two, truth = a, estimate = b)", "roc_auc(two, a, b)"),
]


@pytest.mark.parametrize("case", CASES.strip().split("\n"))
def test_the_translation_gives_what_r_gives(case, assert_means_the_same):
    assert_means_the_same(SET_UP, case)


@pytest.mark.parametrize("case", MODEL_CASES.strip().split("\n"))
def test_results_and_fits_can_be_taken_apart_as_in_r(case, assert_means_the_same):
    assert_means_the_same(MODELS, case)


@pytest.mark.parametrize("case", CLASSIC_CASES.strip().split("\n"))
def test_modelling_packages_count_rows_and_columns_as_in_r(case, assert_means_the_same):
    assert_means_the_same("set.seed(5)\n", case)


@pytest.mark.parametrize(("older", "today"), OLDER)
def test_an_older_spelling_gives_what_todays_gives_in_r(older, today, run):
    set_up = MODELS + "found <- fit_resamples(flow, folds)\n"
    set_up += "two <- tibble(a = factor(mtcars$am), b = mtcars$wt)\n"
    assert_same_as_r(run(f"{set_up}result <- {older}")["result"], set_up + today)
