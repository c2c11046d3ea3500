"""The language and base R, each line against R."""

# ruff: noqa: E501

import pytest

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

BLOCKS = (LANGUAGE, INDEXING, ROW_NAMES, FRAMES, APPLYING, MATRICES, TIMES)
CASES = [line for block in BLOCKS for line in block.strip().split("\n")]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[:40])
def test_the_translation_gives_what_r_gives(case, assert_means_the_same):
    assert_means_the_same(SET_UP, case)
