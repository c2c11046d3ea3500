"""The tidyverse beyond its first verbs: each line is translated, run and compared with R."""
# ruff: noqa: E501

import pytest

SET_UP = """
library(dplyr); library(tidyr); library(purrr); library(forcats); library(tibble); library(stringr)
library(lubridate)
set.seed(7)
d <- tibble(
  g = c("b", "a", "B", "a", NA, "b", "a", "b"),
  f = factor(c("hi", "lo", "lo", "mid", "hi", "hi", "lo", NA), levels = c("lo", "mid", "hi")),
  x = c(3, 1, NA, 4, 1, 5, 9, 2),
  y = c(0.5, -1, 2, 0, 3, 2.5, 1, -2),
  k = 1:8
)
s <- c("one fish, two", "Red. Fish 22", NA, " blue 3 fish ")
w <- tibble(id = 1:2, a_1 = c(1, 2), a_2 = c(3, NA), b_1 = c(5, 6), b_2 = c(7, 8))
days <- ymd(c("2020-02-29", "2021-12-31", NA, "2019-07-04"))
times <- ymd_hms(c("2020-02-29 13:45:10", "2021-01-03 00:05:59"))
"""

DPLYR = r"""
d |> rowwise() |> mutate(m = max(c(x, y)), t = sum(c_across(x:k), na.rm = TRUE)) |> ungroup()
d |> rowwise() |> mutate(m = mean(y), z = rnorm(1)) |> select(m, z) |> arrange(z) |> ungroup()
d |> rowwise(g) |> summarise(m = min(x, y), .groups = "drop")
d |> rowwise() |> filter(max(y) > 1) |> ungroup() |> mutate(m = max(y))
d |> nest_by(f) |> mutate(n = nrow(data), m = list(range(data$y))) |> summarise(n, top = m[2], .groups = "drop")
mtcars |> nest_by(am) |> mutate(m = list(lm(mpg ~ wt, data = data))) |> reframe(broom::tidy(m))
d |> group_by(across(-c(x, y, k))) |> summarise(m = mean(y), .groups = "drop")
d |> group_by(across(where(is.character)), f) |> summarise(m = mean(y)) |> mutate(t = sum(m)) |> ungroup()
d |> select(g, f) |> group_by_all() |> count() |> ungroup()
d |> group_by_if(is.factor) |> summarise(m = mean(y))
d |> transmute(k, across(x:y, ~ .x * 2), z = k + 1)
d |> mutate(z = x + y, .keep = "none")
d |> mutate(across(x:y, abs, .names = "abs_{.col}"), .before = 1)
d |> group_by(f) |> summarise(n = n(), across(x:y, max), across(k, min), z = n + 1)
d |> group_by(f) |> reframe(q = quantile(y, c(0.25, 0.75)), p = c(1, 3))
mtcars |> group_by(am) |> summarise(broom::glance(lm(mpg ~ wt))[1:2])
d |> mutate(tibble(a = k, b = -k))
list(slice_max(d, y, n = 1, by = f), slice_head(d, n = 1, by = c(g, f)), slice_min(d, x, na_rm = TRUE, n = 8))
d |> slice(1:2, .by = f)
list(d |> top_frac(0.5, y), d |> add_count(f, wt = y), d |> add_count(g, sort = TRUE), add_tally(d))
d |> group_by(f) |> mutate(r = row_number(y)) |> ungroup()
e <- d |> group_by(g, f); list(n_groups(e), group_keys(e), group_vars(e), group_size(e))
d |> group_by(f) |> group_map(~ nrow(.x))
d |> group_by(g, f) |> ungroup(g) |> summarise(n = n())
d |> distinct(z = y > 0, f)
d |> distinct(across(g:f))
d |> arrange(across(c(f, y), desc))
d |> arrange_at(vars(y), desc)
d |> filter_all(all_vars(!is.na(.)))
d |> filter_at(vars(x, y), any_vars(. > 3))
d |> filter_if(is.numeric, all_vars(. > 0))
d |> summarise_at(vars(x, y), list(lo = min, hi = max), na.rm = TRUE)
d |> summarise_if(is.numeric, list(mean = mean, sd = sd))
d |> mutate_at(abs, .vars = vars(y))
d |> select_all(toupper)
d |> select(last_col(), where(is.factor) | where(is.character))
d |> select(first = 1, y)
d |> rename(first = 1)
d |> relocate(z = y, .after = g)
d |> mutate(a = cume_dist(y), b = cumall(y > -2), c = cumany(y > 2), e = consecutive_id(f), h = na_if(k, 2))
d |> mutate(a = desc(y), b = if_else(x > 2, "p", "q", missing = "m"), c = lag(y, default = 0), e = lead(y, 2))
d |> summarise(a = first(x), b = nth(y, -2))
list(cross_join(d[1:2, 1], w[1]), left_join(d, w, c(k = "id"), relationship = "many-to-one"))
list(union(d[1:3, ], d[2:4, ]), intersect(d[1:3, ], d[2:4, ]), setdiff(d[1:3, ], d[2:4, ]))
list(as_tibble_row(c(a = 1, b = 2)), as_tibble_col(1:2))
as_tibble(matrix(1:4, 2), .name_repair = "unique")
g <- d |> group_by(f); rsample::training(rsample::initial_split(g)) |> summarise(n = n())
v <- c("g", "f"); list(d |> select(!!!syms(v)), d |> group_by(!!!syms(v)) |> summarise(n = n(), .groups = "drop"))
v <- c(group = "g"); d |> rename(all_of(v))
d |> summarise(a = n_distinct(g, f), b = n_distinct(x, na.rm = TRUE))
mtcars |> group_by(am) |> do(fit = lm(mpg ~ wt, .)) |> mutate(b = coef(fit)[[2]]) |> select(-fit) |> ungroup()
left_join(w, tibble(id = c(1, 1), z = 1:2), "id", multiple = "last")
list(slice_head(d, n = 2), slice_tail(d, n = 20), select(d, where(is.numeric)), select(d, !where(is.factor)))
d |> mutate(a = if_else(x > 2, "p", "q"), b = if_else(x > 2, 1, 0.5))
a <- yardstick::rmse(d, k, y); bind_rows(a, yardstick::mae(d, k, y) |> mutate(model = "b"))
d |> count(f, .drop = FALSE) |> filter(!is.na(f))
d |> filter(k > 2) |> count(f = factor(f, c("none", "lo", "mid", "hi")), .drop = FALSE)
d |> mutate(z = replace_na(x, 0), v = coalesce(x, y), u = between(y, 0, 1), r = recode(g, a = "A", .missing = "?"))
"""

TIDYR = r"""
w |> pivot_longer(-id, names_to = c(".value", "time"), names_sep = "_")
w |> pivot_longer(-id, names_to = c("v", "t"), names_pattern = "(.)_(.)", names_transform = list(t = as.integer))
w |> pivot_longer(-id, values_transform = as.character, cols_vary = "slowest")
d |> pivot_wider(id_cols = f, names_from = g, values_from = y, values_fn = mean, names_sort = TRUE)
d |> pivot_wider(id_cols = k, names_from = f, values_from = c(x, y), names_sep = ".", values_fill = list(x = 0))
d |> pivot_wider(id_cols = k, names_from = f, values_from = y, names_glue = "{f}_{.value}")
tibble(v = c("1-a", "2-b")) |> separate(v, c("n", "l"), convert = TRUE)
tibble(v = c("1-a", "b")) |> separate(v, c("n", "l"), fill = "left")
tibble(v = c("1.a", "2.b")) |> separate_wider_delim(v, ".", names = c("n", "l"))
tibble(v = c("1.a", "2")) |> separate_longer_delim(v, ".")
tibble(v = c("1a", "2b", "c")) |> extract(v, c("n", "l"), "(\\d)(\\w)", remove = FALSE)
list(fill(d, x, .direction = "up"), fill(d, f, g, .direction = "downup"))
list(uncount(w, id), expand(d, f, g), unite(d, "u", g, f, na.rm = TRUE))
tibble(a = 1:2, l = list(c(p = 1, q = 2), c(p = 3, q = 4))) |> unnest_wider(l)
tibble(a = 1:2, l = list(1:2, 3L)) |> unnest_longer(l)
d |> nest(data = c(x, y), .by = f) |> unnest(data, names_sep = "_")
d |> nest(.by = f, .key = "rows") |> mutate(n = map_int(rows, nrow)) |> select(-rows)
expand_grid(a = 1:2, nesting(b = c("y", "x", "y"), c = c(1, 2, 1)), e = 2:1)
"""

PURRR = r"""
l <- list(a = list(p = 1, q = "x"), b = list(p = 2, q = "y")); list(pluck(l, "b", 1), pluck(l, "z", .default = 0), transpose(l))
f <- possibly(function(v) if (v > 1) stop("no") else v, otherwise = -1); map_dbl(1:2, f)
f <- safely(function(v) if (v > 1) stop("no") else v); list(f(1)$result, is.null(f(2)$result), is.null(f(2)$error))
list(map_if(list(1:2, "a"), is.numeric, ~ .x + 1), map_at(list(a = 1, b = 2), "b", ~ -.x), compact(list(1, NULL)))
list(modify_if(d, is.numeric, ~ .x * 2), modify_at(d, "y", abs), modify(w, ~ .x + 1))
list(accumulate(1:4, `+`), reduce(1:4, ~ .x * .y, .init = 2), every(1:3, ~ .x > 1), some(1:3, ~ .x > 1), detect(1:5, ~ .x > 2))
list(imap_chr(c(a = 1, b = 2), ~ paste(.y, .x)), pmap_chr(list(1:2, c("a", "b")), ~ paste(..1, ..2)))
add <- function(p, q, r) p + q * r; pmap_dbl(list(p = 1:2, r = 3:4, q = 5:6), add)
list(list_cbind(list(w[1], d[1:2, 1])), flatten(list(list(1, 2), list(3))), map2_dfc(w[2:3], 1:2, `*`))
p <- partial(round, digits = 1); f <- function(a, b, k) a - b * k; list(p(1.26), partial(f, k = 2)(5, 1))
pmap_dbl(list(d$y, d$k), max)
n <- negate(is.na); n(d$x)
d |> split(d$f) |> map_dfr(~ tibble(m = mean(.x$y)), .id = "f")
map_dbl(list(list(a = 1), list(b = 2)), "a", .default = NA)
list(is_empty(list()), NULL %||% 2, map_dbl(1:2, ~ .x, .progress = FALSE))
"""

STRINGS = r"""
list(str_detect(s, fixed(".")), str_detect(s, regex("red", ignore_case = TRUE)), str_detect(s, "f", negate = TRUE))
list(str_replace_all(s, c(fish = "cat", "\\d" = "#")), str_remove_all(s, fixed(" ")), str_replace_na(s, "?"))
list(str_to_sentence(s), str_trunc(s, 8), str_length(s), str_dup("ab", 2), str_trim(s, "left"), str_which(s, "fish"))
list(str_flatten(s[1:2], ", "), str_sort(c("b", "A", "a")), str_wrap(s[1], 8), str_pad("a", 4, "both", "*"))
list(str_match(s, "(\\w+) (\\d+)")[, 3], str_locate(s, "fish")[, 1], str_split_1("a,b", ","), word(s[1], 1, 2))
list(str_extract(s, "(?<=blue )\\d"), str_extract(s, "(\\w)ish", group = 1), str_split("a b c", " ", n = 2))
n <- 2; list(as.character(str_glue("{n} and {n + 1}", " more")), as.character(glue::glue("a {n}\n  {{b}}")))
d |> mutate(z = as.character(glue::glue("{g}: {round(y)}")))
list(as.character(glue::glue_collapse(1:3, ", ", last = " and ")), as.character(glue::glue("<<1 + 1>>", .open = "<<", .close = ">>")))
"""

FORCATS = r"""
list(fct_lump_min(d$g, 2), fct_lump_prop(d$g, 0.2), fct_lump(d$g, prop = 0.2), fct_lump(d$g, 1, w = d$k))
list(fct_lump_lowfreq(rep(letters[1:4], c(9, 5, 2, 1))), fct_lump(rep(letters[1:3], c(9, 2, 1))))
list(fct_other(d$f, drop = "lo"), fct_collapse(d$f, low = "lo", other_level = "rest"), fct_expand(d$f, "top"))
list(fct_inseq(c("10", "2")), fct_inorder(d$g, ordered = TRUE), fct_infreq(d$g, w = d$k))
list(fct_c(d$f, factor("new")), fct_unique(d$f[1:2]), fct_match(d$f, "lo"))
list(fct_relevel(d$f, sort), fct_reorder2(d$g, d$k, d$y), fct_na_level_to_value(d$f, "mid"), fct_explicit_na(d$f))
"""

DATES = r"""
list(year(days), month(days), day(days), mday(days), wday(days), yday(days), week(days), isoweek(days), leap_year(days))
list(month(days, label = TRUE), wday(days, label = TRUE, abbr = FALSE), wday(days, week_start = 1), semester(days))
list(floor_date(days, "month"), ceiling_date(days, "year"), floor_date(days, "week"), floor_date(times, "hour"), round_date(times, "minute"))
list(days + days(3), days - weeks(1), days %m+% months(1), days + years(1), times + hours(2) - minutes(5))
list(lubridate::date(times), as_datetime("2020-01-02 03:04:05"), as_datetime(86400), second(times), unname(days_in_month(days)))
list(mdy_hms("1/2/2020 3:04:05"), dmy_hm("1-2-2020 15:04"), ymd_hm("2020/2/1 15:04"))
list(ym("2020-03"), my("Mar 2020"))
list(make_date(2020, 1:2, 30), decimal_date(days))
list(time_length(interval(days[4], days[1]), "year"), as.numeric(days[2] - days[1]), time_length(days[2] - days[1], "week"))
d |> mutate(t = ymd("2020-01-31") + days(k), m = month(t, label = TRUE), z = t > "2020-02-03")
"""

OTHERS = r"""
d |> janitor::tabyl(f, g) |> janitor::adorn_totals(c("row", "col")) |> as_tibble() |> mutate(f = as.character(f))
d |> janitor::tabyl(g, f) |> janitor::adorn_percentages("row") |> as_tibble()
list(janitor::tabyl(d$f)$n, janitor::remove_empty(tibble(a = c(1, NA), b = NA), c("rows", "cols")), janitor::make_clean_names("A b%"))
d |> janitor::tabyl(f) |> janitor::adorn_pct_formatting() |> as_tibble() |> select(-f)
d |> janitor::tabyl(g) |> janitor::adorn_rounding(2) |> as_tibble()
janitor::get_dupes(d, f)
tidytext::reorder_within(c("a", "b", "a"), 3:1, c(1, 1, 2)) |> levels()
fastDummies::dummy_cols(d)
fastDummies::dummy_cols(w, "b_1", remove_first_dummy = TRUE, remove_selected_columns = TRUE)
janitor::remove_constant(tibble(a = 1, b = 1:2))
tibble(i = 1:4, s) |> tidytext::unnest_tokens(word, s) |> drop_na()
tibble(s = s[1]) |> tidytext::unnest_tokens(pair, s, token = "ngrams", n = 2)
d |> drop_na() |> count(g, f) |> tidytext::bind_tf_idf(f, g, n)
reshape2::dcast(drop_na(d), f ~ g, value.var = "y", fun.aggregate = sum)
plyr::ddply(drop_na(d), "f", function(v) c(m = mean(v$y), n = nrow(v)))
plyr::ddply(drop_na(d), plyr::.(g, f), summarise, m = mean(y))
list(plyr::revalue(d$f, c(lo = "low")), plyr::mapvalues(d$k, 1:2, c(10, 20)))
list(scales::rescale(d$y), scales::number(1234.5, accuracy = 0.1), scales::dollar(c(3, 1200)))
r <- corrr::shave(corrr::correlate(d[3:5], quiet = TRUE)); list(as_tibble(r[-1]), trimws(corrr::fashion(r)$x))
library(magrittr); d$y %>% multiply_by(2) %>% add(1) %>% is_greater_than(0) %>% not()
"""

CASES = "\n".join((DPLYR, TIDYR, PURRR, STRINGS, FORCATS, DATES, OTHERS)).split("\n")


@pytest.mark.parametrize("case", [case for case in CASES if case])
def test_the_translation_gives_what_r_gives(case, assert_means_the_same):
    assert_means_the_same(SET_UP, case)
