"""Plain polars for values that are known by their uses, and everyday slips, each against R.

Recording them needs earth and pls.
"""

import matplotlib
import pytest

import tidyval as tv
from tidyval.testing import assert_same_as_r
from tidyval.translator import data
from tidyval.translator.program import translate_program

SET_UP = """
library(dplyr); library(caret)
set.seed(7)
d <- data.frame(
  g = c("b", "a", "c", "a", NA, "b"), x = c(3, 1, NA, 4, 1, 5), y = c(35, -1, 2, 0, 3, 2.5),
  z = c(2, 2, 7, 1, 8, 3), k = 1:6
)
same <- function(value) value
"""

# Each of these is written with no helper.
PLAIN = r"""
u <- same(d); list(u$x, nrow(u), u[2:3, ]$k)
u <- same(d); w <- u[c(1, 4), ]; w$y
own <- function(rows) sum(rows$y * 2) / nrow(rows); own(d)
u <- d[, -(1:2)]; dim(u)
u <- d[, -1:-2]; u$z
list(d[which(d$x > 2), ]$k, d$k[which(d$g == "a")], d[which.max(d$x), ]$k, d[sample(6, 3), ]$k)
list(d[complete.cases(d), ]$k, d[-ncol(d)], d[, 4:2])
kept <- c("z", "x"); d[kept]
list(d$g %in% c("a", "zz"), d$x %in% c("a", "b"), filter(d, !g %in% c("a", "c"))$k)
list(round(d$y), floor(d$x / 2), ceiling(d$k), mutate(d, h = round(k / 2))$h)
list(d[[2]], d[[3]] * 2)
list(d["x"], grep("^x|z$", names(d), value = TRUE), d[grep("y.*", colnames(d), value = TRUE)])
list(as.numeric(factor(d$g)), as.integer(factor(d$g, levels = c("c", "a", "b"))))
d$x[is.na(d$x)] <- mean(d$x, na.rm = TRUE); d$k[is.na(d$k)] <- median(d$k, na.rm = TRUE) + 0.5; d
least <- 2.5; d$x > least
list(data.frame(d$x, `a b` = "c"), data.frame(v = c(1.5, 2), w = 3), data.frame(m = mean(d$x), n = 2))
expand.grid(a = 1:2, rule = c("z", "b"), on = c(TRUE, FALSE), one = "k", p = exp(seq(0, 1, length.out = 3)))
expand.grid(a = 1:2, rule = c("z", "b"), stringsAsFactors = FALSE)
m <- lm(y ~ z, d); p <- predict(m, d[, -1]); d$p <- p; as.integer(mutate(d, q = d$z + 1)$q + d$p > 12)
mean((same(c(1, 2, 4)) - 1)^2)
findCorrelation(cor(mtcars), cutoff = 0.8, names = TRUE)
"""  # noqa: E501

CASES = r"""
mutate(d, m = factor(month.abb[k], month.abb), l = LETTERS[z], letters = 1, n = letters + 1)
u <- same(list(a = 1:2)); u$a
u <- same(diag(2)); c(u[1, ], nrow(u))
u <- same(d); n <- nrow(u); u <- same(list(a = 1)); list(u$a, u$b, n)
own <- function(v) if (is.data.frame(v)) nrow(v) else v$absent; list(own(d), own(list(a = 1)))
u <- d[, 3]; w <- u[2:3]; w
mean((c(a = 1, b = 4) - 1)^2)
d$f <- factor(c(0, 1, 1, 0, 0, 1)); guess <- ifelse(d$z > 2, 1, 0); mean(guess == d$f)
guess <- factor(ifelse(d$z > 2, 2, 1)); guess == d$k
v <- as.numeric(d[1, 2:4]); c(v[1], v[3])
library(MASS); data.frame(mvrnorm(3, c(0, 5), diag(2)))
m <- as.matrix(dist(d[3:4])); list(c(m), colnames(m))
p <- preProcess(d[, -(1:2)], method = c("center", "scale"), outcome = d$g); predict(p, d[3:5])
m <- train(mpg ~ wt, mtcars, subset = 1:20, method = "lm", trControl = trainControl("cv", 2)); m$results$RMSE
m <- train(mpg ~ wt + hp + qsec, mtcars, methods = "lm", ntree = 5, trControl = trainControl("cv", 2), tuneGrid = data.frame(mtry = 1)); m$results$RMSE
library(parsnip); best <- tibble(cp = 0.3); s <- update(decision_tree("regression"), cost_complexity = best$cp); predict(fit(s, mpg ~ ., mtcars), mtcars)
span <- 3 / diff(range(mtcars$wt)); unname(predict(loess(mpg ~ wt, mtcars, span = span)))
k <- kmeans(d[3:4], 2); k[c("size", "totss")]
d$n <- round(d$z / 5); d$f <- as.factor(d$k %% 2); d$s <- ifelse(d$z > 2, "1", "0"); list(d$n == d$f, d$s == d$k, d$f != d$k, mutate(d, ok = f == n)$ok)
s <- scale(d[3:4]); list(attr(s, "scaled:center"), c(scale(d[1:2, 3:4], attr(s, "scaled:center"), attr(s, "scaled:scale"))))
m <- lm(mpg ~ wt + factor(cyl), mtcars); list(AIC(m, k = log(32)), c(model.matrix(m)), colnames(model.matrix(m)), all.vars(log(y) ~ x + I(x^2) + z))
m <- lm(mpg ~ wt, mtcars); list(MASS::boxcox(m, plotit = FALSE), MASS::boxcox(mpg ~ hp, data = mtcars, lambda = seq(-1, 1, 0.25), plotit = FALSE, interp = TRUE))
list(spline(c(1, 2, 4, 7, 8), c(3, 1, 4, 1, 5)), spline(d$k[1:4], d$y[1:4], n = 5))
options(contrasts = c("contr.treatment", "contr.poly")); double(2)
m <- train(mpg ~ wt + hp, mtcars, method = "earth", trControl = trainControl("none"), tuneGrid = data.frame(degree = 1, nprune = 4)); coef(m$finalModel)
library(dials); s <- parameters(penalty(), mixture()); range_get(s$object[[2]])$upper
library(parsnip); best <- tibble(cp = 0.3, n = 4); cp <- as.numeric(best[1, 1]); s <- decision_tree("regression", cost_complexity = cp, min_n = best[[2]]); predict(fit(s, mpg ~ ., mtcars), mtcars)
best <- data.frame(k = 1); as.character(class::knn(d[3:4], d[3:4], d$k, k = best))
forests <- lapply(1:2, function(i) randomForest::randomForest(Species ~ ., iris, ntree = 3)); unname(predict(forests[[2]], iris, type = "class"))
x <- model.matrix(mpg ~ wt + hp, mtcars)[, -1]; y <- mtcars$mpg; coef(lm(y ~ x, subset = 1:20))
library(ggplot2); attach(mtcars); v <- c(coef(lm(mpg ~ wt))[[2]], median(mpg)); detach(mtcars); v
library(pls); p <- pcr(mpg ~ ., data = mtcars, ncomp = 3, validation = "LOO"); e <- MSEP(p); list(RMSEP(p)$val["adjCV", 1, ], which.min(e$val[1, , ]))
library(lubridate); s <- c("2020-02-29", NA, "1999-12-31 10:00:00"); list(year(s[1:2]), month(s[3]), wday(s[1]))
library(rsample); as.data.frame(initial_time_split(d), data = "assessment")$k
glmnet::cv.glmnet(as.matrix(mtcars[2:4]), mtcars$mpg, alpha = 0, nfolds = 3, K = 10)$lambda.min
attach(d); v <- coef(lm(mtcars$mpg ~ mtcars$wt))[[2]]; detach(d); v
m <- e1071::svm(Species ~ ., iris, type = "C", epsilon = 0.3); c(m$tot.nSV, sum(predict(m, iris) == iris$Species))
unname(coef(glmnet::glmnet(as.matrix(d[4:5]), d$y, lambda = 1, standardize = 0))[, 1])
guess <- factor(c("lo", "hi", "hi", "lo", "hi", "lo"), c("lo", "hi"), ordered = TRUE); as.numeric(pROC::auc(pROC::roc(d$k > 1 & d$k < 4, guess, quiet = TRUE)))
e1071::naiveBayes(Species ~ ., iris)$tables$Sepal.Width[, 1]
x <- data.frame(z = d$z, f = factor(d$k * 10)); d$g <- factor(d$g); as.character(class::knn(x[1:4, ], x[5:6, ], d$g[1:4]))
u <- d[1:4, ]; w <- d[5:6, ]; as.character(class::knn(data.frame(u$z), data.frame(w$z), u$k))
library(parsnip); m <- fit(set_engine(linear_reg(penalty = 1), "glmnet"), mpg ~ wt + hp, mtcars); p <- multi_predict(m, mtcars[1:2, ], penalty = 1:2 / 2); list(tidyr::unnest(p, .pred), p$.pred[[2]], purrr::map_dbl(p$.pred, ~ max(.x$.pred)), bind_rows(p$.pred))
l <- MASS::lda(Species ~ ., iris); p <- predict(l, iris); list(mean(p$class == iris$Species), p$post[1, 1], predict(l, iris[1, ])$class)
library(purrr); list(map_df(d[2:3], as.numeric), map_dfr(d, ~ sum(is.na(.x)), .id = "v"), bind_rows(a = 1:2, b = "x"), map_df(d[3:4], range), map_df(d[3:4], quantile, .id = "v"))
counts <- table(g = d$g, big = d$z > 2); list(as_tibble(counts), data.frame(counts), as_tibble(table(g = d$g)), data.frame(table(d$g)), cbind(as.data.frame(counts), one = 1))
tally(group_by(d, g), z)
l <- MASS::lda(am ~ wt, mtcars); p <- predict(l, mtcars); guess <- p$class; n <- predict(e1071::naiveBayes(am ~ wt, mtcars), mtcars); list(p$class != mtcars$am, guess == mtcars$am, p$class == 1, n == mtcars$am)
library(pls); p <- pcr(mpg ~ ., data = mtcars, ncomp = 3, validation = "LOO"); n <- which.min(RMSEP(p)$val[1, , ]) - 1; c(predict(p, mtcars[1:2, ], ncomp = n))
e1071::svm(x = d[4:5], y = d$y, data = d)$tot.nSV
library(RColorBrewer); list(brewer.pal(4, "Set1"), brewer.pal(5, "Blues"), brewer.pal(11, "RdBu"), suppressWarnings(list(brewer.pal(1, "Dark2"), brewer.pal(12, "Greens"))))
"""  # noqa: E501

PICTURES = r"""
ggplot(mtcars, aes(wt, mpg)) + geom_point(col = 2) + ggtitle(label = "Cars")
n <- 3; ggplot(mtcars, aes(wt, mpg)) + geom_smooth(method = lm, formula = y ~ ns(x, df = n))
k <- kmeans(iris[1:4], 3); fviz_cluster(k, data = iris[1:4], geom = "point")
fviz_pca_var(prcomp(iris[1:4]), axes = c(1, 3), repel = TRUE)
qqnorm(mtcars$mpg, xlab = "Normal", ylab = "Seen")
corrplot(cor(mtcars), is.corr = TRUE, hclust.method = "single")
p <- ggplot(mtcars, aes(wt, mpg)) + geom_rug(length = unit(0.1, "npc")); p + p + plot_layout()
ggplot(mtcars, aes(wt, mpg)) + geom_point() + facet_wrap(~ factor(am))
b <- MASS::boxcox(lm(mpg ~ wt, mtcars)); b$x[which.max(b$y)]
"""


@pytest.mark.parametrize("case", (PLAIN + CASES.lstrip()).strip().splitlines())
def test_it_means_what_it_does_in_r(case, assert_means_the_same):
    assert_means_the_same(SET_UP, case)


@pytest.mark.parametrize("case", PLAIN.strip().splitlines())
def test_it_needs_no_helper(case):
    assert "rbase" not in tv.translate_r(SET_UP + case)


@pytest.mark.filterwarnings("error::tidyval.TidyvalWarning")
@pytest.mark.filterwarnings("ignore:.*non-interactive")
@pytest.mark.parametrize("case", PICTURES.strip().splitlines())
def test_the_picture_is_drawn(case):
    matplotlib.use("agg")
    script = tv.translate_r(f"library(caret); set.seed(1)\n{case}")
    assert "SKIPPED" not in script and "NOT TRANSLATED" not in script
    exec(script, {})


def test_text_alone_is_printed_by_python(capsys):
    source = r'cat("a {b}", "it\'s\n"); cat("c\n", "d"); cat("\n")'
    script = tv.translate_r(source)
    exec(script, {})
    assert "rbase" not in script
    in_r = f"paste(c(capture.output({{{source}}}), ''), collapse = '\\n')"
    assert_same_as_r(capsys.readouterr().out, in_r)


def test_a_shipped_set_does_not_stand_in_for_an_attached_packages(monkeypatch):
    monkeypatch.setattr(data, "_opened", lambda package: None)
    (problem,) = translate_program("library(AppliedPredictiveModeling); data(concrete)").problems
    assert "`concrete` was not found" in problem.reason
    assert translate_program("library(modeldata); library(pls); data(concrete)").problems == []


def test_a_boosted_models_influence_keeps_its_variables(run):
    source = """library(gbm); g <- gbm(Sepal.Width ~ ., "gaussian", iris, n.trees = 5)
    s <- summary(g, plotit = FALSE); by_column <- s$var"""
    assert sorted(run(source)["by_column"]) == sorted(tv.data("iris").drop("Sepal.Width").columns)
    found = run(source + "; by_row <- rownames(s)")
    assert found["by_row"].to_list() == found["by_column"].to_list()


def test_a_network_takes_a_matrix_as_its_data(run):
    fit = "set.seed(1); n <- neuralnet(y ~ z, data = %s, threshold = 0.5); w <- n$net.result"
    source = "library(neuralnet); m <- scale(data.frame(y = c(1, 3, 2), z = c(2, 5, 4)))\n" + fit
    assert str(run(source % "m")["w"]) == str(run(source % "as.data.frame(m)")["w"])


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ('e1071::svm(Species ~ ., iris, type = "nu-classification")', "type 'nu-classification'"),
    ],
)
def test_a_written_choice_that_is_not_covered_is_marked(source, reason):
    (problem,) = translate_program(source).problems
    assert problem.reason.endswith(reason)


def test_neighbours_name_the_columns_that_hold_words(run):
    with pytest.raises(tv.DataError, match="'Species' must be numeric"):
        run("class::knn(data.frame(iris), iris, iris$Species)")


def test_train_leaves_out_the_rows_that_na_exclude_does(assert_means_the_same):
    fit = 'train(y ~ x, d, method = "lm", na.action = na.exclude, trControl = trainControl("none"))'
    with pytest.warns(tv.TidyvalWarning, match="1 of 6 rows are left out"):
        assert_means_the_same(SET_UP, f"{fit}$finalModel$coefficients")
