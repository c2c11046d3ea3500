"""Each line of R is translated and run, and its value compared with the one that R gives."""

import pytest

SET_UP = """
library(dplyr); library(tidyr); library(purrr); library(forcats); library(tibble); library(stringr)
set.seed(7)
d <- tibble(
  g = c("b", "a", "B", "a", NA, "b", "a", "b"),
  f = factor(c("hi", "lo", "lo", "mid", "hi", "hi", "lo", NA), levels = c("lo", "mid", "hi")),
  x = c(3, 1, NA, 4, 1, 5, 9, 2),
  y = c(0.5, -1, 2, 0, 3, 2.5, 1, -2),
  k = 1:8
)
v <- c(10, 20, 30, 40, 50)
"""

BASE = r"""
-2^2 + 7 %/% 2 - 7 %% -3
10^seq(-2, 1)
(1:4)^3 / 2
v^-1
c(1, 2.5, NA) * 2
(v > 20) - (v > 40)
!(v > 20) | v == 50
sum(v > 20) - 5
5:1
n <- 3; 1:n + 1
seq(0, 1, by = 0.1)
seq(10, 1, length.out = 4)
seq(0.15, 0.65, len = 3)
seq_len(3) * seq_along(v[1:3])
rep(c("a", "b"), times = c(2, 1))
rep(1:2, each = 2, times = 2)
seq(1, d[3, ]$k)
c(seq(v), seq(3), seq_len(5 / 2), ifelse(TRUE, v, 0))
paste("a", NULL, "b")
list(as.vector(summary(d$x)), names(summary(d$x)), summary(d$f), summary(c(1, 2, 3, 10))["Median"])
w <- c(1, 3, 2, 5, 4); coef(lm(v ~ w))
round(c(0.15, 0.25, 0.35, 0.45, 2.5, -1.005, 1234.567), 1)
round(c(0.5, 1.5, 2.5, -0.5))
round(c(a = 1.234, b = 5.678), 1)
c(mean(d$x), mean(d$x, na.rm = TRUE), sd(d$y), var(v), median(v), IQR(v), prod(v))
c(min(d$x), max(d$y, 7), sum(d$x, na.rm = TRUE), weighted.mean(v, 1:5), cor(v, v^2), cov(v, v))
quantile(d$y, c(0.1, 0.975))
range(d$x, na.rm = TRUE)
c(any(d$x > 100), any(d$x > 3), all(d$y > -5))
is.na(c(log(abs(d$y) - 0.75), d$y / d$y, sqrt(d$y)))
c(exp(1), log(8, base = 2), log10(5), log2(3), log1p(1), sign(-2), floor(-1.5), ceiling(1.2))
c(sin(1), cos(1), tanh(1), plogis(1), qlogis(0.2), dnorm(1, sd = 2), pnorm(1, 2), qnorm(0.9))
c(cumsum(d$x), cummax(d$x), cummin(d$y), pmin(d$x, 2), pmax(d$x, d$y), diff(v))
ifelse(d$x > 2, "big", "small")
d$g %in% c("a", NA)
d$k %in% c(2, 3.5)
as.numeric(d$f)
as.integer(c(as.numeric("3.7"), -2.9))
as.character(c(1, 2.5, 1e-20))
as.logical(c("T", "no", "false"))
sort(c("b", "A", "a", NA, "B"))
order(d$g, -d$y)
sort(c(a = 2, b = 1), decreasing = FALSE)
rev(unique(d$x))
c(setdiff(1:5, c(2, 4)), union(1:2, c(2, 9)), intersect(v, c(50, 10)))
c(which(d$x > 2), which.max(d$x), which.min(d$x), length(d), nrow(d), ncol(d), dim(d))
c(head(v, -2), tail(v, 2), tail(v, -4))
c(table(d$f) / 7)
c(prop.table(table(d$g)))
counts <- table(d$g, d$f); sum(diag(counts)) + counts[1, "lo"]
unlist(list(a = 1, b = c(2, 3)))
setNames(1:2, c("p", "q")) * 2
unname(c(a = 1, b = 2))
names(d)[-1]
c(is.numeric(v), is.factor(d$f), is.character(d$f), is.logical(TRUE), is.null(v))
paste("x", 1:2, c(0.5, NA), sep = "_")
paste0(c("a", "b"), TRUE, collapse = "+")
f <- function(...) sum(...); f(1, v)
c(mean(d$x), median(d$x, na.rm = TRUE), sd(d$x, na.rm = TRUE), median(d$k), sd(d$k), median(d$x))
c(which.min(d$x), which.max(d$y), which.min(c(d$x)), cor(d$y, d$k), cor(d$x, d$y))
list(select(d, y, starts_with("F")), select(d, k, x, everything()), select(d, x, contains("x")))
list(unique(d$x), unique(d$f), rep(c("a", "b"), 2), rep(c(1, 2.5), length(v)), rep(0, length(v)))
d$k <- as.factor(ifelse(d$k > 4, "late", "early")); list(d$k, mutate(d, z = x > median(y))$z)
sprintf("%s: %.2f (%d%%)", c("a", "b"), 1 / 3, 5L)
c(toupper("é"), tolower("A"), substr("abcdef", 2, 4))
c(sub("(a)", "\\1$", "aa"), gsub(".", "", "a.b", fixed = TRUE))
c(grep("a", d$g), nchar("éa"), grepl("^b", d$g))
c(str_remove("aba", "a"), str_remove_all("aba", "a"))
c(str_replace("aa", "a", "c"), str_replace_all("aa", "a", "c"))
cut(d$y, c(-2, 0, 1.5, 3))
cut(d$y, c(-2, 0, 3), include.lowest = TRUE, right = FALSE)
cut(d$y, c(-Inf, 0, Inf))
m <- matrix(1:6, nrow = 2); t(m) %*% m
m <- matrix(1:6, 2, byrow = TRUE); c(m[2, ], m[, 3], m[4])
m <- matrix(1:6, 2); c(rowSums(m), colMeans(m), apply(m, 2, max))
rbind(cbind(1:2, 3), c(7, 8))
colSums(is.na(d))
sample(v, 3)
sample(1:nrow(d), 0.5 * nrow(d))
"""

INDEXING = """
c(v[2], v[-1], v[c(TRUE, FALSE, TRUE, FALSE, TRUE)], v[-(1:3)], v[0], v[[5]], v[length(v)])
v[c(1.9, 2)]
d[2:3, c("x", "g")]
d[-1, -(1:2)]
d[d$y > 0, ]
d[order(d$y), ]$k
as.data.frame(d)[, 3]
as.data.frame(d)[2, "y"]
d[, "x", drop = FALSE]
d[3:4]
name <- "y"; d[[name]][2] + d[[5]][3]
items <- list(a = 1, b = list(c = 2:3)); items$b$c[2] + items[["a"]] + pluck(items, "b", 1, 1)
items <- list(1, "two", 3); items[-2]
w <- v; w[2] <- 0.5; w[7] <- 1; c(v, w)
w <- d$x; w[is.na(w)] <- 0; w[w > 4] <- -1; w
d$z <- d$y * 2; d$k <- NULL; d[["one"]] <- 1; d
d$x[d$y < 0] <- 100; d[1, "g"] <- "z"; d[2, 2] <- "hi"; d
names(d)[3] <- "new"; colnames(d)
levels(d$f) <- c("L", "M", "M"); d$f
items <- list(); items[[2]] <- 5; items[[1]] <- 1:2; items
items <- list(); items$p <- 1; items[["q"]] <- 2; items$p <- NULL; items
w <- c(); w["a"] <- 1; w["b"] <- 2; w / 2
m <- matrix(NA, 2, 2); m[1, ] <- c(1, 2); m[2, 2] <- 0.5; m
"""

CONTROL = """
total <- 0; for (i in 1:10) { if (i %% 2 == 0) next; if (i > 7) break; total <- total + i }; total
found <- c(); for (x in v) found <- c(found, x / 10); found
found <- NULL; for (k in c(1, 2.5)) found <- rbind(found, data.frame(k = k, s = "a")); found
i <- 0; while (i < 3 && TRUE) i <- i + 1; repeat { i <- i * 2; if (i > 20) break }; i
f <- function(x, by.what = 2, z) x * by.what; c(f(1), f(by = 3, 2), f(c(1, 2)))
f <- function(x) { if (x > 0) return("up") else if (x < 0) "down" else "flat" }; sapply(-1:1, f)
f <- function(x) { y <- x + 1 }; f(1)
f <- function(w) { w[1] <- 0; w }; c(f(v), v)
f <- function() later * 2; later <- c(1, 2); f()
f <- function(n) if (n <= 1) 1 else n * f(n - 1); f(5)
f <- function(x, ...) paste(x, ..., sep = "-"); map_chr(1:2, f, "a", "b")
adder <- function(a) function(b) a + b; adder(1)(2)
size <- if (length(v) > 9) "long" else { n <- length(v); paste(n, "short") }; size
a <- b <- 2; 3 -> e; a + b + e
v |> rev() |> head(n = 2)
2 |> head(v, n = _)
v %>% sum %>% paste("is", ., "!")
d %>% filter(y > 0) %>% mutate(n = nrow(.)) %>% .$n
v %>% { max(.) - min(.) }
library(magrittr); v %<>% rev() %>% head(2); v
sapply(1:3, function(i) { j <- i + 1; j^2 })
sapply(d[3:4], mean, na.rm = TRUE)
sapply(c("p", "qq"), nchar)
vapply(list(1:2, 1:5), length, integer(1))
lapply(split(d$y, d$f), sum)
c(tapply(d$y, d$f, mean))
replicate(3, mean(sample(v, replace = TRUE)))
map(1:2, ~ .x * v)
map_dbl(list(a = 1:2, b = 3:9), \\(x) max(x))
map_chr(list(list(n = "p"), list(n = "q")), "n")
map2_dbl(1:2, 3:4, ~ .x * .y)
map_dfr(set_names(c("x", "y")), ~ tibble(top = max(d[[.x]])), .id = "column")
imap_dfr(c(a = 1, b = 2), ~ tibble(name = .y, value = .x))
map(1:2, ~ tibble(a = .x)) |> list_rbind(names_to = "at")
"""

DPLYR = """
d |> filter(x > 1, !is.na(g) | y > 0)
d |> filter(g %in% c("a", "B"), between(y, -1, 1))
y <- 100; limit <- 1; d |> filter(y > limit)
d |> group_by(g) |> filter(y == max(y), n() > 1) |> ungroup()
subset(d, f != "lo", select = -c(g, k))
d |> select(k, first = g, x:y)
d |> select(-x, -starts_with("f"))
d |> select(where(is.numeric) & !k, 1)
wanted <- c("y", "g"); d |> select(all_of(wanted))
d |> group_by(f) |> select(x) |> ungroup()
d |> rename(z = x) |> relocate(k, .after = g) |> rename_with(toupper, y)
d |> arrange(desc(x), g)
d |> arrange(g, desc(f))
d |> arrange(-abs(y))
d |> mutate(a = x * 2, b = a + 1, x = NULL, s = "text", r = y / y, i = row_number() - n())
d |> mutate(g = factor(g), code = as.integer(g), label = paste(g, k))
d |> mutate(z = factor(k %% 2), w = ifelse(z == 1, "odd", "even"), flag = (y > 0) == TRUE)
d |> group_by(g) |> mutate(centred = y - mean(y), run = cumsum(y), before = lag(y)) |> ungroup()
d |> group_by(g) |> mutate(drawn = runif(n())) |> ungroup()
d |> mutate(share = y / sum(y), .by = f, .before = x)
d |> mutate(size = case_when(x > 4 ~ "big", x > 1 ~ "mid", TRUE ~ "other"), z = coalesce(x, y))
edge <- 2; d |> mutate(size = case_when(x > edge ~ 1, .default = 0), z = if_else(x > edge, x, y))
d |> mutate(across(c(x, y), ~ .x * 2), across(where(is.character), as.factor))
best <- d[2, ]; d$b <- best$k; d |> filter(x > best$x) |> mutate(top = best$y, z = x + best$x)
d |> mutate_if(is.numeric, round)
name <- "y"; d |> transmute(k, twice = .data[[name]] * 2)
d |> summarise(m = mean(x), kept = mean(x, na.rm = TRUE), n = n(), se = sd(y) / sqrt(n))
d |> group_by(g) |> summarise(top = max(x), rows = n(), kinds = n_distinct(f), one = first(y))
d |> group_by(f, g) |> summarise(total = sum(y)) |> mutate(all = sum(total)) |> ungroup()
d |> summarise(total = sum(y), .by = g)
d |> group_by(f) |> summarise(q = quantile(y, 0.25), drawn = runif(1), twice = drawn * 2)
d |> group_by(big = y > 0) |> summarise(across(x:y, list(low = min, high = max)))
d |> count(g, sort = TRUE)
d |> count(f, big = y > 0) |> mutate(less = n - 5)
d |> group_by(g) |> tally()
d |> distinct(g)
d |> distinct(f, .keep_all = TRUE)
bind_rows(slice(d, 1:2), slice(d, -(1:6)), slice(d, n(), 20))
bind_rows(slice_head(d, n = 1), slice_tail(d, prop = 0.3))
d |> group_by(g) |> slice(1) |> ungroup()
bind_rows(slice_min(d, x), slice_max(d, x, n = 2), top_n(d, 2, y))
bind_rows(sample_n(d, 3), sample_frac(d, 0.3), slice_sample(d, prop = 1.2, replace = TRUE))
d |> group_by(g) |> slice_sample(n = 2) |> ungroup()
c(pull(d, y), pull(d), pull(d, 3), with(d, x + y))
bind_rows(a = d[1:2, 1:2], b = tibble(f = factor("new"), z = 1), .id = "from")
bind_cols(d[1:2], n = 1, d[1])
cbind(d[1:2], z = 1:2)
e <- tibble(g = c("a", NA, "z", "a"), y = 1:4); left_join(d, e, by = "g")
e <- tibble(h = c("z", "a"), w = 1:2); full_join(d, e, by = c(g = "h"))
e <- tibble(g = c("z", "a"), w = 1:2); right_join(d, e, by = "g")
e <- tibble(k = c(2, 4)); bind_rows(inner_join(d, e), anti_join(d, e), semi_join(d, e))
setdiff(d, d[2:7, ])
bind_rows(na.omit(d), drop_na(d, x), drop_na(d, starts_with("f")), d[complete.cases(d), ])
d |> replace_na(list(x = 0, g = "none")) |> mutate(f = replace_na(f, "lo"))
d |> pivot_longer(c(x, y), names_to = "what")
d |> gather("what", "value", x:k)
d[1:4, ] |> pivot_wider(id_cols = f, names_from = g, values_from = c(x, y), values_fill = 0)
d |> group_by(g) |> nest() |> mutate(n = map_int(data, nrow)) |> unnest(data) |> ungroup()
d |> group_nest(f) |> mutate(top = map(data, ~ range(.x$y))) |> select(-data) |> unnest(top)
tibble(a = 1:2, b = a * 2, c = "z") |> add_row(a = 9)
w <- 1:5; data.frame(v, w, `a b` = 0, d[1:5, 1:2])
tribble(~a, ~b, 1, "p", 2.5, NA)
expand.grid(a = 1:2, b = c("q", "p"))
enframe(c(a = 1, b = 2))
x <- "y"; other <- "k"; f <- function(col) pull(d, col); d |> select(x, other) |> mutate(z = f("y"))
d |> group_by(g) |> pivot_longer(x:y) |> bind_cols(z = 1:16) |> summarise(n = n(), z = sum(z))
d |> filter(y > 9) |> group_by(g) |> summarise(q = quantile(y, 0.5)) |> names()
d |> transmute(a = k & 2, b = k * 1e9 * 1e9 * 10, c = lag(y, default = 0), e = lead(k, 2))
w <- 1:8; rownames(d) <- NULL; cbind(d[1:2], w)
left_join(d[5], transmute(d, j = k + 1, y), by = join_by(k == j))
do.call(rbind, lapply(1:2, function(i) data.frame(a = i)))
"""

FORCATS = """
fct_relevel(d$f, "hi")
fct_relevel(d$g, "a", after = Inf)
fct_rev(fct_inorder(d$g))
fct_infreq(d$f)
fct_reorder(d$f, d$y, .desc = TRUE)
as.character(sort(reorder(d$f, -d$y)))
fct_recode(d$f, low = "lo", low = "mid")
fct_collapse(d$f, up = c("mid", "hi"))
list(as_factor(d$g), as.factor(d$g), fct(c("z", "y")), relevel(d$f, ref = "mid"))
droplevels(d[1:3, ])
recode(d$g, a = "A")
c(nlevels(d$f), length(levels(factor(d$k > 2, labels = c("n", "y")))))
"""

UNLIKE_PYTHON = r"""
n <- 0; s <- c(); for (i in 1:n) s <- c(s, i); s
e <- d[0, ]; 1:nrow(e)
m <- mean(d$x); list(m > 1, is.na(m == 1), !(m > 1), d$y > m, d$y < m)
m <- mean(d$x); is.na(d$y - m)
d |> filter(x > y)
d |> filter(x > mean(x))
d |> mutate(z = ifelse(y > 0, f, 0))
list(c(d$f, "z"), c("z", d$f), c(d$f, 9), ifelse(d$y > 0, d$f, "z"), c(d$f, d$f))
list(max(d$x[0]), min(c(NA, NA), na.rm = TRUE), max(c("a", "B")), range(c("b", "a", "B")))
d |> group_by(g) |> summarise(top = max(x, na.rm = TRUE), low = min(x, na.rm = TRUE))
d |> summarise(top = max(g, na.rm = TRUE))
list(c(-7, 7) %/% 2, c(-7, 7) %% -2, -7.5 %/% 2, -7.5 %% 2, d$x %% 0, 1 %/% 0.1, 1 %% 0.1)
m <- rbind(c(a = 1, b = 2), c(a = 3, b = 4)); list(m[2], m[, "b"], data.frame(m))
m <- cbind(a = 1:2, b = c("x", "y")); m[, 1]
paste(c(1e5, 5))
paste(1:3 * 100000)
c(1e10, 2e10)^2
w <- v; for (i in 1:25) w <- w * 10; w
w <- v; for (i in 1:5) w <- w * w; w
list(d[, "y"], length(d[, 3]), d[2, "y"], d[, 3][[1]])
e <- as.data.frame(d); list(e[, "y"], length(e[, 3]), e[2, "y"])
d |> mutate(p = abs(y)) |> summarise(h = sum(p * log(p), na.rm = TRUE))
d |> mutate(z = log(abs(y)) - log(abs(y))) |> filter(z >= 0)
d |> mutate(z = log(abs(y)), w = z - z) |> filter(w >= 0)
d |> group_by(g) |> mutate(h = factor(k)) |> ungroup() |> pull(h) |> levels()
names(which.max(table(d$g)))
names(which(c(a = 1, b = 3) > 2))
a <- v; b <- a; b[1] <- 0; f <- function(z) { z[2] <- 0; z }; list(f(a), a, b)
f <- function(x) { if (x > 1) "big" }; is.null(f(0))
list(nchar(1e5), nchar(12.0), toupper(TRUE), substr(2020, 1, 2), nchar(d$x), grepl("\\.", v * 1.0))
d |> mutate(z = ifelse(y > 0, x, "no"), w = ifelse(y > 0, TRUE, "no"))
f <- function(a, b) a >= b; list(f(d$x, 3), f(3, d$x), f(2, c(a = 1, b = 3)), f(matrix(1:4, 2), 2))
list("1" == 1, 1 != "1", "TRUE" == TRUE)
n <- 1e5; c(paste("n", n), paste0(2e6), as.character(1e5), paste(123456), paste(1e-4))
list(cut(d$x, c(0, 2, 5, Inf)), cut(d$x, c(-Inf, 3, Inf)), cut(d$x, c(-Inf, 3)))
o <- factor(d$f, ordered = TRUE); list(o > "lo", o[1] > o[2], max(o, na.rm = TRUE))
e <- tibble(o = factor(c(2, 10), ordered = TRUE)); e |> filter(o > 2)
coef(lm(breaks ~ tension, warpbreaks))
list(iris[1:2, 5], mtcars[1:2, "mpg"], head(iris)[, 1])
p <- 2; library(recipes); recipe(y ~ ., d) |> step_mutate(z = x * p) |> prep() |> bake(NULL)
m <- mean(d$x); d |> mutate(z = y - m, w = y > m) |> summarise(a = sum(is.na(z)), b = sum(is.na(w)))
d |> mutate(z = case_when(y > 0 ~ f, TRUE ~ "lo"))
d |> mutate(z = if_else(y > 0, g, NA), w = ifelse(y > 0, NA, g), u = ifelse(y > 0, k, NA))
list(seq(0, 1e6, by = 5e5) |> paste(), seq(0, 1, 0.1)[4] == 0.3, seq(1, 10, length.out = 4), 1.5:4)
levels(factor(c(1e5, 2e5)))
t <- table(d$f, d$y > 0); list(t[1, ] / 2, as.vector(t), rowSums(t))
v[-which(v > 99)]
n <- "z"; d |> rename(!!n := y)
library(ggplot2); list(levels(diamonds$cut), nrow(filter(diamonds, cut > "Good")))
w <- 1:5; m <- cbind(v, w); list(m[2], length(m), m[, "w"], colnames(m), as.data.frame(m * 2), colMeans(m))
list(d$k %in% c("1", "2"), d$x %in% c("3", "1"), d$f %in% "lo", NA %in% d$x, d$g %in% 1, c("1.0", "1") %in% 1)
m <- NULL; for (i in 1:2) m <- rbind(m, c(a = i, b = 2)); list(as.data.frame(m), m[2, ], t(m), m %*% t(m))
w <- 1:5; m <- cbind(v, w); m[1, "w"] <- 9; list(as_tibble(m), cor(m), apply(m, 2, max), nrow(m), cbind(1, m))
m <- mean(d$x); sum(is.na(d$y^m)) + sum(is.na(2^m))
m <- mean(d$x); e <- d[4:5] * m; sum(is.na(e$y))
e <- d[4] / d[4]; nrow(filter(e, y > 0))
d |> filter((y > 0) == "TRUE") |> nrow()
x <- c("a", "b"); x[1] <- d$f[1]; x
t <- table(d$y > 0, d$k > 2); list(as.vector(t / c(10, 20)), as.vector(t / rowSums(t)))
as.vector(table(d$y > 0, d$k > 2) + table(d$f == "lo", ifelse(d$y > 0, "a", "b")))
n <- paste0(c("y", "k")[1]); yardstick::metric_set(yardstick::mae)(d, k, !!n)
"""  # noqa: E501

BLOCKS = (BASE, INDEXING, CONTROL, DPLYR, FORCATS, UNLIKE_PYTHON)
CASES = [line for block in BLOCKS for line in block.split("\n")]


@pytest.mark.parametrize("case", [case for case in CASES if case])
def test_the_translation_gives_what_r_gives(case, assert_means_the_same):
    assert_means_the_same(SET_UP, case)
