"""The language and base R, each line against R."""

# ruff: noqa: E501

import pytest

from tidyval.rbase import graphics
from tidyval.testing import assert_same_as_r
from tidyval.translator.fates import Fate
from tidyval.translator.program import translate_program

SET_UP = """
set.seed(7)
d <- data.frame(g = c("b", "a", "b", "a", "c"), x = c(3, 1, NA, 4, 1), y = c(0.5, -1, 2, 0, 3))
v <- c(10, 20, 35, 40, 50)
n <- c(a = 1, b = 2, c = 4)
m <- matrix(c(2, 1, 0, 1, 3, 1, 0, 1, 5), 3)
"""

LANGUAGE = r"""
k <- 0; f <- function() { k <<- k + 1; k }; f(); f(); c(k, f())
make <- function() { i <- 0; function() { i <<- i + 1; i } }; g <- make(); g(); c(g(), make()())
s <- c(); invisible(sapply(1:3, function(i) s[i] <<- i^2)); s
f <- function() { d$z <- d$y * 2; v <- v + 1; c(sum(d$z), v) }; list(f(), names(d), v)
c(sum(w <- v * 2), w[1], if ((k <- length(v)) > 2) k else 0)
e <- d; e$x <- d$x <- NULL; e$p <- d$p <- runif(5); list(d, e)
c(max({ a <- 2; a * 3 }, 1), a, with(d, { a <- y * 2; sum(a) }), a)
f <- function(k) switch(k + 1, "a", "b"); c(f(0), f(1), switch(paste0("x", 1), x1 = "one", "no"))
f <- function(...) { a <- list(...); c(length(a), sum(c(...)), ..1, ...length()) }; f(4, 5)
f <- function(a, b) if (missing(b)) a else a + b; c(f(1), f(1, 2))
f <- function(kind = c("mean", "sum")) { kind <- match.arg(kind); kind }; c(f(), f("s"))
s <- c(); f <- function() { on.exit(s <<- c(s, 2)); s <<- c(s, 1); 5 }; c(f(), s)
r <- try(stop("no"), silent = TRUE); c(inherits(r, "try-error"), inherits(try(1), "try-error"))
k <- 0; r <- tryCatch(stop("bad ", 1, call. = FALSE), error = function(e) { k <<- 1; e$message }, finally = k <- k + 1); c(r, k)
c(1, tryCatch(stop("no"), error = function(e) 2))
for (i in 1:2) assign(paste0("fit.", i), i * 10); assign("z", 3); c(fit.1, get(paste0("fit.", 2)), z, exists("fit.2") + 0)
`%out%` <- Negate(`%in%`); `second<-` <- function(x, value) { x[2] <- value; x }; second(v) <- 0; list(v %out% c(0, 10), NULL %||% 3)
area <- function(s, ...) UseMethod("area"); area.sq <- function(s, ...) s$a^2; area.default <- function(s, ...) 0; s <- structure(list(a = 2), class = "sq"); s$a <- 3; c(area(s), area(1), class(s), inherits(s, "sq"))
sapply(1:2, function(i) sum(sapply(1:3, function(j) { z <- i * j; z + 1 })))
f <- function(x, g = mean) g(x); c(f(v), f(v, max), Vectorize(function(a, b) max(a, b))(1:3, 2))
f <- function(a) { if (a) z <- 1 else z <- 2 }; g <- function(a) { for (i in 1:3) if (i == a) return(i); 0 }; c(f(TRUE), f(FALSE), g(2), g(9))
rows <- caret::createDataPartition(v, list = FALSE)[, 1]; for (i in 1:2) if (!i %in% rows) rows <- c(rows, i); sort(rows)
p <- c(); for (k in c(0, 9)) { tp <- sum(d$y > k); fp <- sum(d$y > k + 1); p <- c(p, tp / (tp + fp)) }; is.na(p)
"""

INDEXING = r"""
list(v[c(1, NA, 9)], v[c(TRUE, FALSE)], unname(n[c("b", "z")]), d[c(2, NA), ], d[d$x > 1, "y"])
list(m[cbind(1:2, 2:3)], m[m > 1], m[-1, , drop = FALSE], d[2:3][is.na(d[2:3])])
w <- c(); w["a"] <- 1; w["b"] <- 2; n[c("c", "z")] <- c(0, 9); list(w, n)
l <- list(1, 2, 3); l[2:3] <- list("a", "b"); l[[5]] <- 4; l[1] <- NULL; k <- list(); k$a <- 1; k[["b"]]$c <- 2; list(length(l), l[[1]], k)
d$z[d$y > 0] <- "up"; d[d$g == "a", "w"] <- 1; d[, c("x", "y")] <- NULL; d
d[nrow(d) + 1, ] <- list("z", 1, 2); d[7, 2:3] <- c(8, 9); d
e <- data.frame(); for (i in 1:2) { e[i, "k"] <- i; e[i, "s"] <- "a" }; e
d[d == "a"] <- NA; d[2:3] <- lapply(d[2:3], function(x) x * 2); d[is.na(d$x), 2] <- 0; d
f <- factor(d$g); f[1] <- "c"; levels(f)[2] <- "B"; names(v)[1:5] <- letters[1:5]; length(n) <- 2; list(f, v, unname(n))
colnames(m)[1:3] <- c("p", "q", "r"); m[2, ] <- 0; m[cbind(1, 3)] <- 7; dim(v) <- c(5, 1); list(m[, "r"], v)
a <- array(1:24, c(2, 3, 4)); a[1, 2, 3] <- 0; list(a[1, , 3], a[, , 2], dim(a), apply(a, 3, sum), apply(a, c(1, 2), max), dim(aperm(a)))
x <- c(a = 1, 2, a = 3); l <- list(1, b = 2); list(names(x), unname(x["a"]), names(l), l$b, names(c(n, z = 0, 5)))
c(is.null(d$none), is.null(d$x), is.null(list(a = 1)$b), is.null(colnames(m)), is.null(rownames(m)))
library(tibble); f <- function(e) mean(e[, 3]); f(d)
"""

ROW_NAMES = r"""
rownames(d) <- letters[1:5]; e <- d[order(d$y), ]; e$z <- 1; list(rownames(e), e["c", "y"], rownames(subset(e, y > 0)), rownames(na.omit(e)))
e <- d[c(4, 2), ]; list(rownames(e), d[-as.numeric(rownames(e)), "y"], rownames(d), rownames(tail(d, 2)))
library(dplyr); e <- mtcars |> filter(mpg > 31) |> mutate(z = 1) |> arrange(wt) |> select(z); list(rownames(e), mtcars["Valiant", "hp"])
e <- data.frame(n, k = 1:3); f <- data.frame(a = 1:2, row.names = c("p", "q")); list(rownames(e), rownames(t(t(f))), rowSums(f), tibble::rownames_to_column(e))
e <- as.data.frame(cor(d[2:3], use = "complete")); e$name <- rownames(e); rownames(e) <- NULL; e
e <- rbind(one = d[1, ], two = d[2, ]); a <- 1:2; b <- 3:4; list(rownames(e), rownames(rbind(a, b)), rownames(cbind(n, 1)))
e <- tibble::column_to_rownames(data.frame(k = c("p", "q"), x = 1:2), "k"); merge(e, e, by = "row.names")$x.y
"""

FRAMES = r"""
e <- data.frame(a = numeric(), b = character()); for (i in 1:2) e <- rbind(e, data.frame(a = i, b = "x")); rbind(e, list(5, "y"))
d$g <- factor(d$g); list(rbind(d[2:3], c(1, 2)), rbind(d, data.frame(g = "z", x = 1, y = 2))$g, rbind(data.frame(), d))
list(data.frame(m), data.frame(p = m[, 1:2]), data.frame(a = 1:2, a2 = 1, `b c` = 2, check.names = FALSE), as.data.frame(v), as.data.frame(list(a = 1:2, b = "x")))
list(as.data.frame(table(d$g)), data.frame(round(prop.table(table(a = d$g, b = d$y > 0)), 1)), as.data.frame(sort(table(g = d$g))))
list(cbind(d, k = 1:5, v), cbind(1:4, 1:2), stack(list(a = 1:2, b = 3)), complete.cases(d$x, d$y))
within(d, { a <- y * 2; b <- a + 1; x[is.na(x)] <- 0 })
e <- data.frame(k = c("a", "z"), y = 1:2); list(merge(d, e, by.x = "g", by.y = "k", all.y = TRUE), nrow(merge(d[1], e[1])))
list(d[2:3]^2, 1 - d[2:3], d[2:3] / colSums(d[2:3], na.rm = TRUE), sweep(d[2:3], 2, 1:2), cumsum(d[3]))
list(expand.grid(a = c(1, 2.5), b = 1:2, c = 3), subset(v, v > 20), as.matrix(d)[, 2], unique(rbind(m, m)))
library(data.table); e <- as.data.table(d); e[, z := y * 2]; e[y > 1, w := 1]; list(as.data.frame(e[y > 0, .(s = sum(z), .N), by = g]), e[, mean(y)], names(e[, 1:2]), nrow(e[1:2]), e$w)
"""

APPLYING = r"""
list(sapply(d[2:3], "max", na.rm = TRUE), sapply(1:2, function(i) c(lo = i, hi = i * 2))["hi", ], sapply(d[2:3], quantile, na.rm = TRUE)[2, ], vapply(v, sqrt, numeric(1)))
colnames(m) <- c("p", "q", "r"); list(apply(m, 1, function(r) r["p"] + r["q"]), apply(m, c(1, 2), sqrt)[2, ], apply(m, 2, range)[1, ], apply(m, 1, which.max))
list(as.vector(tapply(d$y, list(d$g, d$y > 0), sum)), names(split(d, list(d$g, d$y > 0), drop = TRUE)), unsplit(split(v, d$g), d$g), as.vector(by(d, d$g, nrow)))
f <- function(a, b, k = 1) (a - b) * k; list(mapply(f, b = 1:2, a = 3:4, MoreArgs = list(k = 2)), Map(f, n, 1), mapply(f, 1:2, 3:4, 5:6))
list(Reduce(`+`, v, accumulate = TRUE), Reduce("-", v, 1, right = TRUE), Find(function(x) x > 20, v), Position(function(x) x > 20, v), outer(1:2, 1:2, "+"))
f <- function(a, b.c) a - b.c; l <- list(b.c = 1, a = 5); p <- list(x = 1:2, y = 3:4); list(do.call(f, l), do.call(data.frame, p), rownames(do.call("rbind", p)), do.call(sum, p), modifyList(l, list(a = 0)))
list(aggregate(y ~ g, d, "mean"), aggregate(data = d, y ~ g, FUN = sum), pmax(v, 25, 1:5 * 11), lengths(list(a = 1:2, b = 3)))
t <- table(d$g, d$y > 0, d$y > 1); list(dim(t), as.vector(t[, , 1]), as.vector(margin.table(t, c(3, 1))), as.vector(prop.table(t, 1)), as.vector(addmargins(t[, , 1], 2)))
t <- xtabs(y ~ g, d); g <- d$g; list(as.data.frame(t), names(dimnames(table(g, d$y))), rle(c(1, 1, 2))$lengths, rowsum(v, d$g)[, 1], as.data.frame.matrix(table(d$g, d$y > 0))[[2]])
list(order(d$g, d$y, decreasing = c(TRUE, FALSE), method = "radix"), order(d$x, na.last = NA), sort(d$x, na.last = TRUE), diff(v, differences = 2), max.col(m), anyDuplicated(d$g), setequal(1:2, 2:1))
"""

MATRICES = r"""
s <- c(a = 1, b = 2); list(m[1:2, ] * s, m - 1:3, d$y[1:3] - m %*% 1:3, 1:3 %*% m, v[1:3] / colSums(m), 1:2 %o% 1:3)
e <- eigen(m); s <- svd(m); list(e$values, abs(e$vectors), s$d, chol(m), chol2inv(chol(m)), tcrossprod(m), kronecker(diag(2), m), norm(m, "F"), isSymmetric(m))
list(cov2cor(m), mahalanobis(m, 1:3, m), diag(2, 3), row(m), cor(v, d$y, method = "kendall"), matrix(1:4, 2, dimnames = list(NULL, c("a", "b")))[, "b"])
list(typeof(v / 3), mode(d$g), class(table(v)), unclass(factor(d$g))[1:2] + 0, type.convert(c("1", "2.5"), as.is = TRUE), strtoi("101", base = 2), as.numeric(d[1, 2:3]), is.integer(1:2))
f <- factor(c(1, 0, 1)); e <- data.frame(lapply(d[2:3], factor)); list(f == 1, e$x == 1, d$y == "2", d$g < "b")
"""

TIMES = r"""
x <- as.Date(c("3/1/2020 10:00", "bad"), "%m/%d/%Y"); list(x, x + 30, as.Date("2020/1/5"), as.Date(10, origin = "2000-01-01"), weekdays(x), months(x, TRUE), as.numeric(x - as.Date("2020-01-01")))
list(seq(as.Date("2020-01-31"), by = "month", length.out = 3), seq(as.Date("2020-01-01"), as.Date("2020-01-20"), "week"), quarters(as.Date("2020-05-01")))
x <- as.POSIXct("2020-03-01 10:30:00", tz = "UTC"); c(format(x + 60, "%H:%M"), as.character(x), strftime(strptime("1 Feb 2021", "%d %b %Y"), "%j"), as.character(as.Date(x)))
"""

STATISTICS = r"""
c(dnorm(1, 1:2, log = TRUE), pnorm(1, lower.tail = FALSE), qnorm(0.1, 2, 3), dchisq(1, 2), df(1, 2, 3), qf(0.1, 2, 3, lower.tail = FALSE), qbinom(c(0, 0.4), 9, 0.3), qpois(0.5, 3), pt(1, 2, log.p = TRUE))
c(dunif(1, 0, 4), pexp(1, 2), qgamma(0.3, 2, 3), dbeta(0.2, 2, 3), plnorm(2, 1), qweibull(0.2, 2, 3), dgeom(0:1, 0.2), phyper(1, 5, 6, 3), dnbinom(2, 3, 0.4), pcauchy(1), dlogis(1))
c(gamma(2.5), lgamma(9), digamma(2), beta(2, 3), lbeta(2, 3), lchoose(9, 2), lfactorial(5), acos(0.1), atan2(1, 2))
c(rlnorm(2, 1), rlogis(2), rcauchy(2), rweibull(2, 2, 3), rgeom(3, 0.2), rf(2, 3, 4), rmultinom(2, 9, c(1, 2, 3)), runif(1))
c(sapply(1:9, function(k) quantile(v, 0.33, type = k, names = FALSE)), fivenum(d$x), mean(c(v, 900), trim = 0.2), var(v, d$y), var(m), unlist(boxplot.stats(c(v, 900)), use.names = FALSE))
c(pretty(c(0.3, 97)), pretty(c(-1.2, 0.33), 10), pretty(c(1234, 1300)), ppoints(3), embed(v, 2), ecdf(v)(c(5, 35)), approx(1:5, v, c(0, 2.5))$y, approxfun(1:5, v, "constant", rule = 2)(c(2.5, 9)))
x <- runif(300); list(lowess(mtcars$wt, mtcars$mpg), lowess(x, rnorm(300), f = 0.2)$y)
f <- function(p, k) sum((p - k)^2) + 1; round(c(optimize(f, c(0, 9), k = 2)$minimum, uniroot(function(x) x^2 - 2, c(0, 2))$root, integrate(dnorm, -Inf, 1)$value, optim(c(0, 0), f, k = 1:2)$par), 2)
library(e1071); c(kurtosis(v), kurtosis(v, type = 2), skewness(v, type = 1), skewness(v, type = 2))
f <- factor(d$g); g <- f; levels(f) <- list(ab = c("a", "b"), c = "c"); levels(g) <- c(levels(g), "z"); list(f, g, gl(2, 2, 5, c("p", "q")), droplevels(g, exclude = "a"), cut(v, 2, labels = FALSE), cut(v, c(0, 1234), dig.lab = 4, ordered_result = TRUE))
list(match(c("a", "z"), d$g, nomatch = 0), duplicated(d$g, fromLast = TRUE), do.call(data.frame, aggregate(y ~ g, d, function(y) c(lo = min(y), hi = max(y)))))
library(magrittr); f <- . %>% sum() %>% sqrt(); c(f(v), v %T>% { stopifnot(. > 0) } %>% max())
h <- hist(mtcars$mpg, plot = FALSE); k <- hist(mtcars$hp, breaks = "FD", plot = FALSE); list(h$breaks, h$counts, h$mids, k$density, boxplot(c(v, 900), plot = FALSE)$out, boxplot(mpg ~ am + vs, mtcars, plot = FALSE)$stats)
c(rgb(1, 0.5, 0, 0.2), rgb(9, 9, 200, maxColorValue = 255), gray(0:2 / 2), rainbow(5), heat.colors(5), colorRampPalette(c("red", "white", "blue"))(4), adjustcolor("red", 0.3), gray.colors(3))
k <- sample(2, 5, replace = TRUE); u <- runif(5); n <- 3; list(d[k == 1, ], v[u > 0.5], mean(u), sum(k == 2), max(u), d[!is.na(d$x) & d$g %in% "a", ], which(d$x > 1), 1:n, length(d), as.numeric(d$x > 1))
e <- read.csv(text = "a\nz\nb"); e$a <- as.factor(e$a); k <- 0; if (mean(v) > sd(v)) k <- 1; list(e, k, as.vector(as.matrix(model.matrix(y ~ ., d[-2])[, -1])), round(mean(v) / 2))
"""

TEXT = r"""
c(sprintf("%5.1f|%-4d|%s|%%", d$x, 2, d$y), sprintf("%2$s %1$s", "a", TRUE), sprintf("%*d", 4, 7L), sprintf(c("%e", "%5.0f"), Inf), sprintf("%05d", 3))
c(format("a", width = 3), format(c("a", "bb"), justify = "right"), format(1234.5, big.mark = ".", decimal.mark = ",", nsmall = 2), prettyNum(c(1234567, 1.5), big.mark = ","), formatC("a", width = 3), formatC(5, width = 3, flag = "0"), format(as.Date("2020-01-02"), format = "%d"))
s <- c("ab12 cd3", "x"); list(gsub("(?<=a)b", "_", s, perl = TRUE), gsub("(^|\\s)(\\w)", "\\1\\U\\2", s, perl = TRUE), grep("b(?=1)", s, perl = TRUE, value = TRUE), strsplit(s, "(?<=[0-9])", perl = TRUE), strsplit("a.b", ".", fixed = TRUE))
s <- c("ab12 cd3", "x"); list(regmatches(s, regexpr("[[:digit:]]+", s)), regmatches(s, gregexpr("[0-9]+", s))[[1]], regmatches(s, regexec("(a)(b)", s))[[1]], as.vector(regexpr("c", s)))
c(substr(d$g, 1, nchar(d$g)), substring("abc", 1:3, 3), chartr("a-c", "A-C", "abd"), strrep("ab", 0:2), strtrim("abc", 2), strwrap("one two three four", 9), make.unique(d$g), trimws(" a ", "left"), intToUtf8(utf8ToInt("ab") + 1))
s <- "a"; out <- c(); for (i in 1:2) out <- c(out, paste("{", s, i), paste0(s, "'", i), paste("p", "q", sep = "-")); out
"""

READERS = r"""
read.csv(text = "a,b,c\n01,x,2020-01-02\n02,y,2020-01-03", colClasses = c("character", "factor", "Date"))
list(read.table(text = "a b # c\n1 'x y'", head = TRUE), read.csv(text = 'a,b\n"1,2', quote = ""), rownames(read.csv(text = "k,x\np,1", row.names = "k")), read.delim2(text = "a\n1,5"))
library(readr); e <- read_csv("a,b,c,d\n01,x,1/2/2020,$3\n02,y,3/2/2020,$4\n", col_types = cols(a = "c", b = col_factor(c("y", "x")), c = col_date("%d/%m/%Y"), .default = col_number())); as.data.frame(e)
library(readr); as.data.frame(read_delim("a;b;c\n1,5;x;2\n", ";", locale = locale(decimal_mark = ","), col_select = c(a, c), show_col_types = FALSE))
as.data.frame(data.table::fread("a;b c;z\n1; x;0\n2;y;0\n", drop = "z"))
f <- tempfile(fileext = ".csv"); write.csv2(data.frame(n), f); writeLines(c(readLines(f), "z;1,5"), f); list(read.csv2(f), tools::file_ext(f), scan(text = "1 2\n3", quiet = TRUE), dirname("a/b/c"))
"""

# R is asked for the second of each pair, as the first needs a package that it may lack.
ALIKE = [
    ("matrixStats::colSds(m) + matrixStats::rowMaxs(m)", "apply(m, 2, sd) + apply(m, 1, max)"),
    ("library(moments); kurtosis(v)", "mean((v - mean(v))^4) / mean((v - mean(v))^2)^2"),
    ("library(foreach); foreach(i = 1:2, .combine = c) %dopar% { i * 2 }", "c(2, 4)"),
]
BLOCKS = (
    LANGUAGE,
    INDEXING,
    ROW_NAMES,
    FRAMES,
    APPLYING,
    MATRICES,
    TIMES,
    STATISTICS,
    TEXT,
    READERS,
)
CASES = [line for block in BLOCKS for line in block.strip().split("\n")]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[:40])
def test_the_translation_gives_what_r_gives(case, assert_means_the_same):
    assert_means_the_same(SET_UP, case)


@pytest.mark.parametrize(("ours", "theirs"), ALIKE)
def test_another_packages_call_gives_what_its_formula_does_in_r(ours, theirs, run):
    *before, last = ours.split("; ")
    assert_same_as_r(run(f"{SET_UP}{''.join(before)}\nresult <- {last}")["result"], SET_UP + theirs)


@pytest.mark.parametrize(
    "picture",
    [
        """plot(v, d$y, mgp = 2:0); polygon(v, d$y, col = rgb(1, 0, 0, 0.5)); rect(10, 0, 20, 1); rug(v)
           arrows(v, 0, v, 1, angle = 90, code = 3); axis(3, v, d$g); mtext("a", 4); box(); abline(coef = 0:1)""",
        "image(m, col = heat.colors(3)); contour(m, add = TRUE); persp(1:3, 1:3, m, theta = 30); heatmap(m)",
        "pie(n); dotchart(n); stripchart(y ~ g, d); pairs(~ x + y, d); mosaicplot(~ g + x, d)",
        "b <- barplot(table(d$g, d$y > 0), beside = TRUE, legend = TRUE); text(b, 1, 'a'); plot(ecdf(v)); plot(table(v))",
        "hist(v, prob = TRUE, labels = TRUE); boxplot(y ~ g, d, outline = FALSE); plot(sin, 0, 3)",
    ],
    ids=lambda picture: picture[:20],
)
def test_base_pictures_are_drawn(picture, run):
    # A picture that is not drawn gives a warning, which is an error here.
    assert translate_program(SET_UP + picture).notes(Fate.SKIPPED) == []
    run(SET_UP + picture)
    assert graphics.device.current().has_data()
    graphics.show()
