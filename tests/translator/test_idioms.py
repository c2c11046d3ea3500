"""The idioms of course documents, each against R.

Recording them needs AmesHousing, caTools, corrr and janitor, besides the usual packages.
"""

import pytest

import tidyval as tv
from tidyval.testing import assert_same_as_r

SET_UP = """
library(dplyr); library(tidyr); library(purrr); library(forcats); library(tibble); library(stringr)
set.seed(7)
d <- tibble(
  g = c("b", "a", "c", "a", NA, "b", "a", "b"),
  f = factor(c("hi", "lo", "lo", "hi", "hi", "hi", "lo", "lo"), levels = c("lo", "mid", "hi")),
  x = c(3, 1, NA, 4, 1, 5, 9, 2),
  y = c(0.5, -1, 2, 0, 3, 2.5, 1, -2),
  k = 1:8
)
e <- as.data.frame(d)
v <- c(10, 20, 35, 40, 50)
m <- matrix(c(2, 1, 0, 1, 3, 1, 0, 1, 5), 3, dimnames = list(c("a", "b", "c"), c("p", "q", "r")))
"""

# Each of these is written with no helper.
PLAIN = r"""
list(seq(1, 31, by = 10), seq(10, 2, -4), seq(0, 1, length.out = 7), seq(0.1, 0.75, 0.1), seq.int(2, 4))
n <- 3; list(rep(0, n), rep("a", 2), rep(TRUE, nrow(d)))
rows <- sample(nrow(e), 5); list(e[rows, ], e[-rows, ], d$y[rows], d$y[-rows], e[rows, 4])
rows <- sample(1:nrow(e), size = 3); list(e[rows, c("x", "y")], e[-rows, 1:2], sample(1:5))
list(e[2:4, ], e[-(1:5), ], e[c(3, 1), ], d[2, ], d$k[2:5], dim(e)[1], dim(e)[2])
list(sqrt(d$y), log(d$x), exp(d$k), abs(d$y), sin(d$y), sqrt(2), log(3), abs(-2), cos(1))
d |> mutate(z = log(y) - log(y), w = sqrt(k) * 2)
list(ifelse(d$x > 2, "big", "small"), mutate(d, z = ifelse(g == "a", 1, 0)), sum(is.na(d$x)))
list(count(d, g), count(d, f, g, sort = TRUE), tally(d), count(count(d, g), n), count(d, f, name = "m"))
d |> group_by(g) |> mutate(n = n() - 9, r = row_number() - 9) |> ungroup()
list(top_n(d, 2), top_n(d, -2, x), d |> group_by(f) |> top_n(1, y) |> ungroup())
list(tibble(a = d$x, b = d$y * 2, c = "z"), data.frame(i = 1:3), expand.grid(k = c(1, 2.5)))
d |> filter(k > 1) |> mutate(h = factor(g), j = factor(k))
a <- list(p = d, q = 2); a$r <- d$y; list(a$p$y, a$q + 1, a$r, .Machine$double.eps)
list(mean(d$x > 2), mean(d$y > 2), mean((d$x - d$y)^2), sd(d$y * 2), median(abs(d$y)), sum(d$y^2))
list(e[, -3], e[, -c(2, 5)])
attach(e); z <- y * k; detach(e); z
"""  # noqa: E501

CASES = r"""
own <- function(data, by, of = y) data |> group_by({{ by }}) |> summarise("mean_{{ of }}" := mean({{ of }})); list(own(d, g), own(d, of = k, by = f))
own <- function(data, x) { x <- enquo(x); data |> filter(!!x > 1) |> arrange(desc(!!x)) |> select(!!x, k) }; own(d, y)
inner <- function(data, a) count(data, {{ a }}); outer <- function(data, b) inner(data, {{ b }}); outer(d, g)
n <- "y"; list(mutate(d, !!paste0(n, 2) := .data[[n]] * 2, z = y2 + 1), filter(d, !!sym(n) > 0), pull(d, !!n))
own <- function(x, ..., more = 1) quantile(x, ...) + more; unname(c(own(v, 0.3), own(d$x, probs = 0.5, na.rm = TRUE, more = 2)))
own <- function(...) paste(..., "z"); own("a", 1, sep = "-")
own <- function(x) { r <- tryCatch({ if (x > 1) stop("big"); "fine" }, error = function(e) conditionMessage(e)); r }; c(own(1), own(2))
r <- 0; for (i in 1:3) try({ if (i == 2) stop("no"); r <- r + i }, silent = TRUE); r
list(1:3 + 1:6, filter(d, g == c("a", "b")), d |> group_by(f) |> mutate(z = k * c(1, -1)) |> ungroup())
n <- 2; list(filter(d, !!n < k - 4), mutate(d, z = !!n * k + 1))
list(slice_sample(d, n = 3, weight_by = k), sample_n(d, 9, TRUE, weight = k^2))
z <- d |> print() |> glimpse() |> filter(k > 6); old <- options(digits = 7); options(old); z
fit <- glm(am ~ wt, binomial, mtcars); c(fit$aic, fit$null.deviance, deviance(fit), nobs(fit), sigma(lm(mpg ~ wt, mtcars)))
list(e[e$x > 2, ], e$y[e$x > 2], d[d$x > 2, "k"])
list(as.vector(addmargins(table(d$f, d$y > 0))), as.vector(margin.table(xtabs(~ f + g, d), 2)), ave(d$y, d$f), ave(d$x, FUN = function(x) max(x, na.rm = TRUE)))
c(formatC(c(1.256, 1234.5), digits = 2, format = "f", big.mark = ","), formatC(7L, width = 3, flag = "0"), formatC(pi), substring("abcd", 2))
d |> mutate(a = recode(g, a = "A", .default = "z"), b = case_match(g, c("a", "b") ~ 1, .default = 0), c = recode_factor(g, c = "C", a = "A"), h = recode(f, hi = "H", .default = "z"))
list(filter(d, if_any(everything(), is.na)), filter(d, if_all(x:y, ~ .x > 0)), mutate(d, z = rowSums(across(y:k)), w = rowMeans(pick(y, k))), count(d, f, wt = x), summarise(d, a = nth(y, -2)))
list(gather(d, a, b, x:y, na.rm = TRUE, factor_key = TRUE), pivot_longer(tibble(a_1 = 1, b_2 = 2), 1:2, names_to = c("l", "n"), names_sep = "_"))
z <- tibble(s = c("a-b-c", "de")); list(separate(z, s, c("p", "q"), extra = "merge", fill = "right"), separate(z, s, c("p", "q"), sep = 1), merge(e[4:5], data.frame(j = 2:3, w = 0), by.x = "k", by.y = "j"))
library(magrittr); list(d %$% cor(y, k), d %>% extract2("k"), set_colnames(d[1:2], c("a", "b")), Filter(is.numeric, d), is.element(1, d$k), flatten_dbl(list(1, 2)), column_to_rownames(e[4:5], "k"))
list(sapply(c("a", "b"), toupper, simplify = FALSE), sapply(c("a", "b"), toupper, USE.NAMES = FALSE), lapply(d[2:3], levels)[[1]], is.null(lapply(d[2:3], levels)[[2]]))
r <- as.data.frame(cor(e[4:5])); r$name <- rownames(r); r$name
z <- caret::nearZeroVar(e, saveMetrics = TRUE); rownames(z)[!z$nzv]
RNGkind(sample.kind = "Rounding"); set.seed(1); z <- sample(10); RNGversion("4.0.0"); set.seed(1); c(z, sample(10))
n <- 7; list(sample(n, n / 2), sample(1:nrow(d), size = 0.7 * nrow(d)), as.vector(v[1:3] - m %*% 1:3))
s <- list(lm(mpg ~ wt, mtcars))[[1]] |> identity() |> summary(); coef(s)[2, 1]
caret::train(mpg ~ wt + hp, mtcars, ntree = 3, prox = TRUE, allowParallel = TRUE, tuneGrid = data.frame(mtry = 1), trControl = caret::trainControl("none")) |> predict(mtcars[1:3, ]) |> unname()
library(foreach); list(foreach(i = 1:3, .combine = rbind) %do% { z <- i^2; tibble(i, z) }, foreach(i = v, .combine = "c") %do% sqrt(i), foreach(i = 1:2) %do% i)
list(d |> group_by(f) |> do(head(., 1)) |> ungroup() |> select(names(d)), d |> group_by(f) |> do(tibble(m = mean(.$y))) |> ungroup())
list(add_column(d, z = 1, .before = 1), add_column(d, z = 1, .after = "f"), mutate(d, z = y + k, x = x * 2, .keep = "unused"))
c(pf(2, 3, 9), qf(0.9, 3, 9), dt(1, 4), dbinom(0:2, 2, 0.3), pbinom(1, 4, 0.5), dpois(2, 3), ppois(2, 3), findInterval(d$x, c(2, 4)))
sapply(strsplit(c("a b", "c d"), " "), "[[", 2)
fit <- lm(y ~ k, d); list(unname(fit$coef[1] + fit$coef[2] * d$k), unname(d$k * fit$coef[2]))
c(t.test(d$y, d$k, paired = TRUE)$p.value, chisq.test(m + 5)$p.value)
z <- d$y; w <- d$k; r <- c(); for (power in c(1, 2) * 1) r <- c(r, sigma(lm(z ~ poly(w, power)))); r
z <- tibble(i = 1:2, fit = vector("list", 2)); for (i in 1:2) z$fit[[i]] <- lm(y ~ k, d); coef(z$fit[[2]])
attach(e); coef(lm(y ~ k + f))
list(iris$Spec[1:2], list(alpha = 1, beta = 2)$al, unname(lm(mpg ~ wt, mtcars)$resid[1:2]), lm(mpg ~ wt, mtcars)$coef)
s <- summary(lm(mpg ~ wt + hp, mtcars)); list(s$coefficients[, 4], coef(s)["wt", "Std. Error"], s$sigma)
s <- summary(glm(am ~ wt, binomial, mtcars)); colnames(s$coefficients)
unname(confint(lm(mpg ~ wt, mtcars))[2, ])
unname(predict(lm(mpg ~ wt, mtcars), data = head(mtcars)))
coef(lm(reformulate(c("wt", "hp"), "mpg"), mtcars))
list(nrow(iris[, -5]), subset(e, k > 5, select = y, drop = TRUE), transform(e, z = y + k, k = -k))
list(summarise_all(d[3:4], list(gaps = ~ sum(is.na(.)))), summarise_all(d[4:5], funs(mean)), mutate_at(d, "k", list(half = ~ . / 2)))
list(summarise_at(d, vars(y), list(low = min, high = max)), mutate_at(d, vars(y, k), funs(. * 2)))
list(d |> group_by(across(c(f, g))) |> tally() |> ungroup(), d |> group_by_at("f") |> tally())
list(d |> nest(-f) |> unnest(data), d |> nest(.by = f) |> unnest(data), pull(count(d, f), n, name = f), select(d, z = 4))
d |> group_by(f) |> group_modify(~ head(.x, 2)) |> ungroup()
list(complete(count(d, f, g), f, g, fill = list(n = 0)), fct_count(d$g, sort = TRUE, prop = TRUE), fct_relabel(d$f, toupper))
separate_rows(tibble(a = 1:2, b = c("p, q", "r")), b, sep = ", ")
list(aggregate(x ~ f + g, e, mean), aggregate(. ~ f, data = e[-1], FUN = sum), aggregate(cbind(y, k) ~ g, e, max))
list(aggregate(e$y, list(e$g), mean), aggregate(e[4:5], by = list(kind = e$f), sum))
list(reshape2::melt(e), reshape2::melt(e[3:5], id.vars = "k", value.name = "z"), reshape2::melt(m))
list(janitor::tabyl(d, g), janitor::tabyl(d, f), janitor::tabyl(d, f, g)) |> map(as_tibble)
z <- m; diag(z) <- 0; list(unname(which(z > 0, arr.ind = TRUE)[, 2]), z[1, ], dimnames(z), drop(z[, 1, drop = FALSE]))
z <- m; dimnames(z) <- list(1:3, 4:6); list(colnames(z), as.vector(data.matrix(e[c(1, 2, 4)])), as.vector(MASS::ginv(m)))
list(rownames_to_column(as.data.frame(m)), rownames(rbind(a = 1:2, b = 3:4)), rownames(sapply(e[4:5], quantile)))
z <- e[3:5]; z[is.na(z)] <- 0; list(z, replace(v, v > 30, 0), diff(v, 2), unlist(e[1, 3:5]), sum(1, 2, v), range(v, 0))
list(as.vector(table(d$g, useNA = "ifany")), as.vector(table(d[1:2])), as.vector(table(d$f, d$g, dnn = c("a", "b"))))
c(identical(d, d), identical(v, v + 1), identical(NULL, 1), is.vector(v), is.vector(d$f), inherits(d, "data.frame"), is.function(mean))
list(data.frame(g = c("b", "a"), stringsAsFactors = TRUE), data.frame(`a b` = 1:2, check.names = FALSE), lst(v, b = 2))
list(replicate(2, runif(2), simplify = FALSE), map2_chr(1:2, c("a", "b"), paste), grep("a", c("a", "b"), invert = TRUE), weighted.mean(d$x, d$k, na.rm = TRUE))
s <- c(" a  b c", "d,e", NA); list(str_squish(s), str_count(s, "[a-d]"), str_starts(s, "d"), str_ends(s, "c"), str_subset(s, "e"), str_pad(1:2, 3, pad = "0"))
s <- c("a_b_c", "d"); list(str_split(s, "_"), str_split(s, "_", simplify = TRUE)[, 2], str_split_fixed(s, "_", 2)[, 2], str_split_i(s, "_", -1), word("a b", 2), str_extract_all(s, "[a-b]"))
list(scales::percent(0.1234), scales::percent(c(0.1, 0.125, NA)), scales::percent(c(0.2, 0.5)), scales::percent(0.1234, accuracy = 0.1), scales::comma(c(1234567, 20)), scales::percent(d$k / 7))
library(lubridate); list(ymd(c("2020-01-31", "20200229", "2021/3/4", "no")), mdy(c("1/2/99", "March 3rd, 2010")), dmy("31.12.20"), as_date("2020-05-06"))
library(lubridate); t <- ymd_hms(c("2020-05-06 13:04:05", "2021-11-01T00:30:00Z")); list(hour(t), minute(t), quarter(t), as_date(t), format(t, "%Y_%m %H"))
as.numeric(difftime(as.Date(c("2020-03-01", "2021-01-01")), as.Date("2020-01-01"), units = "weeks"))
library(splines); list(as.vector(bs(v, df = 4)), as.vector(ns(d$k, knots = c(3, 5))))
list(ggplot2::cut_number(d$y, 3), ggplot2::cut_interval(d$k, 2), interaction(d$f, d$g), tabulate(c(1, 3, 3)), factorial(0:4), as.vector(combn(4, 2)), combn(c("a", "b", "c"), 2, simplify = FALSE))
p <- c(0.01, 0.04, NA, 0.03, 0.5); map(c("holm", "hochberg", "bonferroni", "BH", "BY"), ~ p.adjust(p, .x))
library(caTools); list(sample.split(iris$Species, 0.75), sample.split(mtcars$mpg, 0.8), sample.split(iris, 0.7), sample.split(c(rep(1, 9), 2), 0.4), sample.split(rep(1, 10), 0.67), sample.split(mtcars$am, 20))
modelr::add_predictions(mtcars[1:3, ], lm(mpg ~ wt, mtcars))$pred |> unname()
r <- corrr::correlate(d, quiet = TRUE); list(as_tibble(r), corrr::stretch(r), corrr::focus(r, y))
AmesHousing::make_ames()[seq(1, 2930, 150), ]
"""  # noqa: E501

MODELS = """
library(tidymodels)
set.seed(5)
cars <- mtcars |> as_tibble() |> transmute(mpg, wt, hp, am = factor(am))
flow <- workflow(mpg ~ wt, linear_reg())
fitted <- fit(flow, cars)
"""

MODEL_CASES = r"""
list(bind_cols(predict(fitted, cars), cars), bind_cols(augment(fitted, cars), predict(fitted, cars, type = "conf_int")))
both <- bind_cols(cars, predict(fitted, cars)); names(bind_cols(both, predict(fitted, cars)))
last <- last_fit(flow, initial_split(cars)); list(tidy(last$.workflow[[1]]), pluck(last, ".metrics", 1)$.estimate)
own <- function(spec, ...) fit(spec, ...); tidy(own(linear_reg(), mpg ~ hp, data = cars))
grid_regular(min_n(), depth = tree_depth(), mixture(), levels = 2)
grid_regular(penalty(c(0, 1), trans = scales::identity_trans()), levels = 3)
recipe(mpg ~ wt, cars, strata = am) |> step_bs(wt, options = list(knots = 3, 4, 5)) |> prep(data = cars) |> juice()
rec <- recipe(mpg ~ wt, cars) |> step_center(wt); map(vfold_cv(cars, 2)$splits, prepper, recipe = rec) |> map(juice)
logistic_reg(penalty = 1) |> set_engine("glm") |> fit(am ~ wt, cars) |> tidy()
own <- function(data, truth) metric_set(yardstick:::rmse)(data, {{ truth }}, hp); own(cars, mpg)
split <- initial_split(cars); list(dim(split), as.data.frame(split), rmse(cars, mpg, hp)[, 3], recipe(mpg ~ wt, cars)$var_info$role)
flows <- workflow_set(list(a = mpg ~ wt), list(m = linear_reg())); more <- workflow_set(list(b = mpg ~ hp), list(m = linear_reg())); bind_rows(flows, more)$wflow_id
net <- linear_reg(penalty = 1) |> set_engine("glmnet") |> fit(mpg ~ wt + hp, cars); as.vector(coef(net$fit, s = 0.5))
rec <- recipe(mpg ~ wt + hp, cars) |> step_pca(wt, hp); folds <- mutate(vfold_cv(cars, 2), made = map(splits, prepper, recipe = rec)); done <- folds$made[[1]]; done$steps[[1]]$res$sdev
sort(timeDate::listHolidays("GB"))
"""  # noqa: E501

OLDER = [
    ("parameters(decision_tree(min_n = tune())) |> grid_regular()", "grid_regular(min_n())"),
    ("testing(initial_split(cars, p = 0.8))", "testing(initial_split(cars, prop = 0.8))"),
    (
        "fit_resamples(mpg ~ wt, model = linear_reg(), vfold_cv(cars, 2))"
        "|> show_best('rmse', maximize = FALSE)",
        "fit_resamples(flow, vfold_cv(cars, 2)) |> show_best(metric = 'rmse')",
    ),
]


@pytest.mark.parametrize("case", PLAIN.strip().split("\n"))
def test_plain_python_gives_what_r_gives(case, assert_means_the_same):
    assert "rbase" not in tv.translate_r(f"d <- as_tibble(iris); e <- iris\n{case}")
    assert_means_the_same(SET_UP, case)


@pytest.mark.parametrize("case", CASES.strip().split("\n"))
def test_the_translation_gives_what_r_gives(case, assert_means_the_same):
    assert_means_the_same(SET_UP, case)


@pytest.mark.parametrize("case", MODEL_CASES.strip().split("\n"))
def test_models_are_used_as_in_r(case, assert_means_the_same):
    assert_means_the_same(MODELS, case)


@pytest.mark.parametrize(("older", "today"), OLDER)
def test_an_older_spelling_gives_what_todays_gives_in_r(older, today, run):
    assert_same_as_r(run(f"{MODELS}result <- {older}")["result"], MODELS + today)


def test_tables_are_written_and_listed_as_in_r(tmp_path, monkeypatch, run):
    monkeypatch.chdir(tmp_path)
    table = "data.frame(a = c('x', NA), b = c(1.5, 2.5))"
    found = run(f"write.table({table}, 'a.txt'); write_tsv({table}, 'B.txt'); f <- list.files()")
    written = (tmp_path / "a.txt").read_text().splitlines()
    assert_same_as_r(written, f"capture.output(write.table({table}))")
    assert_same_as_r((tmp_path / "B.txt").read_text(), f"readr::format_tsv({table})")
    assert_same_as_r(found["f"], "sort(c('B.txt', 'a.txt'))")


@pytest.mark.parametrize(
    "reader",
    [
        "read.csv(FILE, nrows = 2, strip.white = T, col.names = c('p q', 'r', 's'), fill = TRUE)",
        "readr::read_csv(FILE, col_types = 'f_d', n_max = 3)",
        "readr::read_csv(FILE, col_types = readr::cols(b = readr::col_factor()), trim_ws = TRUE)",
    ],
)
def test_a_readers_options_give_rs_frame(reader, run, tmp_path):
    text = "a,b,c\nz ,2,1\ny,1,2\nz,2,3\n"
    (file := tmp_path / "a.csv").write_text(text)
    ours = run(f"x <- {reader.replace('FILE', repr(file.as_posix()))}")["x"]
    assert_same_as_r(ours, f"FILE <- tempfile(); cat({text!r}, file = FILE); {reader}")


def test_quitting_ends_the_script(run):
    with pytest.raises(SystemExit):
        run("if (!interactive()) q('no')")
