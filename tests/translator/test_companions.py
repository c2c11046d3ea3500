"""What regression and data-mining courses call beside their models, each against R.

Recording them needs car, FNN, Hmisc, InformationValue, lmtest, modelr, naniar, outliers,
pscl and tictoc.
"""

import numpy as np
import pytest

import tidyval as tv
from tidyval import rbase
from tidyval.testing import assert_same_as_r, r_answer
from tidyval.translator.program import translate_program

SET_UP = """
library(tidymodels)
set.seed(7)
cars <- as_tibble(mtcars); m <- lm(mpg ~ wt + hp, cars)
y <- rbinom(80, 1, 0.4); p <- plogis(rnorm(80) + 1.5 * y - 0.7)
x <- matrix(rnorm(120), 40); z <- x[, 1] + rnorm(40)
"""

CASES = r"""
k <- car::ncvTest(m); c(k$ChiSquare, k$Df, k$p)
k <- car::durbinWatsonTest(m); c(k$r, k$dw, k$p, car::durbinWatsonTest(lm(z ~ x[, 1]), reps = 50)$p, runif(1))
k <- lmtest::bptest(m); unname(c(k$statistic, k$parameter, k$p.value, lmtest::bptest(m, studentize = FALSE)$p.value))
pscl::pR2(glm(am ~ wt, binomial, cars))
pscl::pR2(glm(carb ~ wt + hp, poisson, cars))
k <- outliers::grubbs.test(cars$hp, type = 10); list(k$statistic, k$p.value, k$alternative)
k <- outliers::grubbs.test(c(z, NA, 6), opposite = TRUE); list(k$statistic, k$p.value)
c(outliers::grubbs.test(c(1, 2, 3, 4))$p.value, outliers::grubbs.test(-cars$hp)$p.value)
k <- pairwise.t.test(airquality$Ozone, airquality$Month)$p.value; list(c(k), rownames(k), colnames(k))
c(pairwise.t.test(z, rep(1:4, 10), p.adjust.method = "BH", paired = TRUE)$p.value)
k <- Hmisc::rcorr(as.matrix(airquality[1:4])); list(c(k$r), c(k$n), c(k$P))
c(Hmisc::rcorr(as.matrix(airquality[1:3]), type = "spearman")$r)
list(as.numeric(Hmisc::impute(airquality$Ozone)), as.numeric(Hmisc::impute(airquality$Ozone, mean)))
c(FNN::knn.reg(x[1:30, ], x[31:40, ], z[1:30], k = 4)$pred, FNN::knn.reg(x, x[1, ] + 1, z)$pred)
k <- FNN::knn.reg(as.data.frame(x), y = z, k = 5); list(k$pred, k$PRESS, k$R2Pred)
caret::maxDissim(x[1:3, ], x[4:40, ], 8)
sapply(c("misclasserror", "Both", "Ones", "Zeros"), function(goal) InformationValue::optimalCutoff(y, p, goal))
library(InformationValue); c(misClassError(y, p, 0.3), InformationValue::sensitivity(y, p), InformationValue::specificity(y, p, 0.7), InformationValue::precision(y, p))
unname(unlist(InformationValue::confusionMatrix(y, p, threshold = 0.4)))
c(car::bcPower(cars$hp, 0.3), car::bcPower(cars$hp, 0), modelr::rsquare(m, cars[1:9, ]))
suppressWarnings(cross_df(list(a = 1:2, b = c("u", "v"))))
k <- kernlab::ksvm(x, factor(z > 0), kernel = "vanilladot", tol = 1e-9); round(unname(c(colSums(k@xmatrix[[1]] * k@coef[[1]]), k@b, k@nSV, k@SVindex)), 4)
library(kernlab); k <- ksvm(Species ~ ., data = iris, kpar = list(sigma = 0.5), tol = 1e-9); round(c(b(k), coef(k)[[3]], alphaindex(k)[[2]]), 3)
library(kernlab); k <- ksvm(x, factor(z > 0), kernel = "vanilladot", tol = 1e-9); round(unname(c(nSV(k), SVindex(k), colSums(xmatrix(k)[[1]]))), 4)
list(unlist(plyr::llply(1:3, sqrt)), rlang::is_null(NULL), rlang::is_null(z), data.table::fifelse(c(z[1:5], NA) > 0, "a", "b"))
k <- kernlab::ksvm(x, z, kernel = "vanilladot", tol = 1e-9); round(c(k@coef, k@b, k@alphaindex), 4)
unname(predict(lm(Temp ~ Ozone, na.omit(airquality)), airquality[1:9, ], na.action = na.omit))
f <- function(model) c(nobs(model), deviance(model), df.residual(model)); f(m)
caret::preProcess(as.data.frame(cars[c("hp", "wt")]), "BoxCox")$bc$hp$lambda
k <- fit(linear_reg(), mpg ~ wt, cars); list(parsnip::predict.model_fit(k, cars), unname(stats::predict.lm(m, cars)))
f <- function(v, order = unique(v)) { v <- as.numeric(factor(v, levels = order)); v }; f(c("b", "a", "b"))
f <- function(v, top = max(v)) { v <- v * 2; w <- v / top; v <- 0; w }; list(f(1:4), f(1:4, 2))
f <- function(d, v) { held <- enquo(v); c(quo_name(held), rlang::as_label(enquo(v)), max(pull(d, !!held))) }; f(cars, hp)
v <- c("b", NA, "a"); c(as.numeric(factor(v, exclude = NULL)), as.numeric(factor(v, levels = unique(v), exclude = NULL)), nlevels(factor(1:2, exclude = NULL)))
list(coef(glm(am ~ wt, binomial(probit), cars)), coef(glm(carb ~ wt, poisson(link = log), cars)))
d <- cars; d$big <- d$hp > 100; list(d$big + 1, 2 * d$big, mutate(d, less = 1 - big)$less)
k <- fit(boost_tree("regression", trees = 3), mpg ~ wt + hp, cars); predict(extract_fit_engine(k), as.matrix(cars[c("wt", "hp")]))
tictoc::tic.clearlog(); tictoc::tic("a"); tictoc::toc(log = TRUE); tictoc::tic("b"); tictoc::toc(); k <- tictoc::tic.log(format = FALSE); paste(length(k), k[[1]]$msg, k[[1]]$toc >= k[[1]]$tic)
mutate(naniar::miss_var_summary(airquality), pct_miss = as.numeric(pct_miss))
caret::precision(factor(y), factor(as.numeric(p > 0.5)), positive = 1)
grep(4.4, iris$Sepal.Width)
k <- caret::train(as.matrix(cars[2:4]), cars$mpg, data = cars, method = "glmnet", tuneGrid = data.frame(alpha = 1, lambda = 1), trControl = caret::trainControl("none")); round(unname(predict(k, as.matrix(cars[2:4]))), 3)
c(inherits(cars, c("data.frame", "tbl")), inherits(z, c("tbl_df", "data.frame")))
a <- rmse(cars, mpg, wt); tribble(~name, ~value, "b", a$.estimate, "a", 2) %>% arrange(value)
s <- workflow_set(list(a = mpg ~ wt), list(linear_reg())) %>% mutate(wflow_id = "own"); f <- function(set) extract_workflow(set, "own"); tidy(fit(f(s), cars))
"""  # noqa: E501


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_the_translation_gives_what_r_gives(case, assert_means_the_same):
    assert_means_the_same(SET_UP, case)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("m <- lm(y ~ x, data = train)", "`train` is not defined"),
        ("k <- outliers::grubbs.test(1:9, type = 11)", "the argument `type`"),
    ],
)
def test_what_is_not_sure_is_marked(source, reason):
    assert any(reason in note.reason for note in translate_program(source).problems)


def test_choosing_a_mirror_is_dropped():
    source = "local({ r <- getOption('repos'); r['CRAN'] <- 'elsewhere'; options(repos = r) })"
    assert "elsewhere" not in tv.translate_r(source)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: rbase.ncvTest(tv.glm("am ~ wt", "binomial", d)), "from lm"),
        (lambda d: rbase.pR2(tv.lm("mpg ~ wt", d)), "binomial or Poisson"),
        (lambda d: rbase.grubbs_test(d["mpg"][:2]), "three values"),
        (lambda d: rbase.knn_reg(d, d, d["mpg"][:2]), "one value for each row"),
        (lambda d: rbase.maxDissim(d, d, 33), "`n`"),
        (lambda d: rbase.optimalCutoff(d["cyl"], d["mpg"]), "0 or 1"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(tv.TidyvalError, match=message):
        call(tv.data("mtcars"))


def test_viridis_is_within_a_shade_of_rs(run):
    source = "x <- c(viridisLite::viridis(5), viridisLite::viridis(2, 0.5, 0.3, 0.8, -1, 'A'))"
    theirs = r_answer(f"{source}; x")
    ours = run(source)["x"]
    shades = [[list(bytes.fromhex(colour[1:])) for colour in each] for each in (ours, theirs)]
    assert abs(np.subtract(*shades)).max() <= 2


@pytest.mark.parametrize(
    "case",
    [
        "x <- list(filter(d, round == 1)$points, d$round != 2, filter(d, round == points)$points)",
        "d <- cbind(d, predicted = 3:1); x <- c(d$pred, d$poi)",
    ],
)
@pytest.mark.filterwarnings("ignore:.*is read as strings")
def test_a_file_tells_which_columns_need_care(case, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = "round,points\n1,1\n2,5\nnone,7\n"
    (tmp_path / "d.csv").write_text(text)
    found = run(f"library(dplyr); d <- read.csv('d.csv'); {case}")["x"]
    assert_same_as_r(found, f"library(dplyr); d <- read.csv(text = text); {case}; x", text=text)
