"""Which statements are skipped, and how a project's files and R's pictures are followed."""

import pytest

import tidyval as tv
from tidyval.testing import assert_same_as_r
from tidyval.translator.fates import Fate
from tidyval.translator.output import as_script
from tidyval.translator.program import translate_program


def lines_with(fate, source, **options):
    return sorted({note.start for note in translate_program(source, **options).notes(fate)})


def variables_of(source, **options):
    variables = {}
    exec(as_script(translate_program(source, **options)), variables)
    return variables


@pytest.mark.parametrize(
    ("source", "skipped", "marked"),
    [
        ("countdown::countdown(minutes = 3)\nx <- 1", [1], []),
        ("ggplot(iris) + geom_point(sise = 1)", [1], []),
        ("p <- ggmap(iris)\nq <- p + theme_bw()\nq\np <- 1\np", [1, 2, 3], []),
        ("long <- dcast(iris)\nggplot(long)", [1, 2], []),
        ("draw <- function(x) persp3D(x)\ndraw(1)", [1, 2], []),
        ("persp3D(1)\nabline(h = 1)\nplot(1:2)\nabline(h = 1)", [1, 2], []),
        ("long <- dcast(iris)\nggplot(long)\nlm(value ~ 1, long)", [], [1]),
        ("found <- persp3D(1)\nf <- function() lm(y ~ x, found)\nf()", [], [1]),
        ("persp3D(predict(lm(mpg ~ wt, mtcars)))", [1], []),
        ("persp3D(predict(some_model(iris)))", [], [1]),
        ("p <- ggplot(iris) + own_layer()\np", [1, 2], []),
        ("names(lm(mpg ~ wt, mtcars))", [], [1]),
        ("m <- lm(mpg ~ wt, mtcars)\nnames(m)", [2], []),
        ("unused <- function(x) fft(x)", [], [1]),
        ("```{r}\nunused <- function(x) fft(x)\n```", [2], []),
        ("```{r}\nused <- function(x) fft(x)\nlm(y ~ x, used(1))\n```", [], [2]),
        ("```{r}\nf <- function() g()\ng <- function() fft(1)\nf()\n```", [], [3]),
        ("```{r}\npredict.own <- function(x) fft(x)\npredict(lm(mpg ~ wt, mtcars))\n```", [], [2]),
        ("```{r}\nsort(iris, 1, 2, 3)\n```", [2], []),
        ("```{r}\nrmse(sort(iris, 1, 2, 3), a, b)\n```", [], [2]),
        ("```{r}\nhead(absent)\n```", [], [2]),
        ("```{r}\noptions(na.action = 'na.fail')\n```", [], [2]),
        ("persp3D(some_model(iris))", [], [1]),
        ("f <- function() lm(mpg ~ wt, mtcars)\npersp3D(f())", [2], []),
        ("dcast(iris)", [], [1]),
        ("ggplot(iris) + geom_smooth(formula = y ~ ns(x, 2))", [1], []),
        ("ggplot(iris) + geom_point(colour = 'nocolour1')", [], []),
    ],
)
def test_only_what_shows_something_is_skipped(source, skipped, marked):
    assert lines_with(Fate.SKIPPED, source) == skipped
    assert lines_with(Fate.NOT_TRANSLATED, source) == marked


def test_a_script_says_what_it_skips_and_goes_on(capsys):
    assert variables_of("x <- 1\npersp3D(x)\ny <- 2")["y"] == 2
    assert capsys.readouterr().out == "Skipped (line 2): persp3D() is not covered\n"


def test_a_picture_that_fails_as_it_is_drawn_does_not_stop_the_script():
    with pytest.warns(tv.TidyvalWarning, match="not drawn.*absent"):
        found = variables_of("ggplot(iris, aes(absent, 1)) + geom_point()\ny <- 2")
    assert found["y"] == 2


def test_every_blocker_of_a_statement_is_reported():
    source = "iris |>\n  mutate(a = fft(1)) |>\n  first_unknown() |>\n  vfold_cv(folds = 2)"
    found = translate_program(source).problems
    assert sorted(note.line for note in found) == [2, 3, 4]


@pytest.mark.parametrize(
    "picture",
    [
        "print(base + geom_jitter())",
        "p <- base + geom_point(position = 'jitter') + geom_jitter(); print(p); print(p)",
        "print(base + geom_jitter() + geom_density_2d(contour_var = 'count', h = c(1, 5), z = 1))",
        "p <- base + aes(fill = factor(am)) + geom_point(position = position_jitterdodge())",
        "print(base + geom_point(position = position_jitter(seed = 3)))",
        "for (i in 1:3) if (i > 1) print(base + geom_jitter())",
        "p <- base + geom_jitter(); for (i in 1:2) { q <- p + labs(x = i); print(q) }",
        "f <- function(n) { for (i in 1:n) print(base + geom_jitter()) }; f(2); f(1)",
        "f <- function() { p <- base + geom_jitter(); p }; print(f()); p <- f()",
        "for (i in 1:2) print(base + geom_jitter() + geom_density_2d(h = c(1, 5), z = 1))",
        "persp(matrix(rnorm(4), 2))",
        "stars(matrix(rnorm(6), 2))",
        "f <- function() { stars(outer(1:2, runif(3))); lines(1:2); runif(1) }; f()",
        "print(ggplot(mtcars[sample(32, 9), ], aes(wt, mpg)) + geom_curve(xend = 1, yend = 1))",
    ],
)
def test_a_picture_moves_the_stream_as_far_as_in_r(picture, monkeypatch):
    monkeypatch.setattr("plotnine.ggplot.show", lambda plot: None)
    source = f"library(ggplot2); base <- ggplot(mtcars, aes(wt, mpg)); set.seed(1)\n{picture}\n"
    ours = variables_of(source + "next_ones <- runif(2)")["next_ones"]
    assert_same_as_r(ours, f"pdf(NULL)\n{source}invisible(dev.off()); runif(2)")


def test_repelled_labels_draw_again_when_their_chunk_ends():
    chunk = "ggplot(iris, aes(1, 1, label = Species)) + geom_text_repel()\nx <- 1\n"
    as_document, alone = tv.translate_r(f"```{{r}}\n{chunk}```"), tv.translate_r(chunk)
    assert [part.count("sample_int") for part in as_document.split("x = 1")] == [1, 1]
    assert [part.count("sample_int") for part in alone.split("x = 1")] == [1, 0]


def test_corrections_are_turned_off_only_where_one_could_apply():
    assert "set_corrections(False)" in tv.translate_r("linear_reg() |> set_engine('glmnet')")
    assert "set_corrections" not in tv.translate_r("linear_reg()")


@pytest.mark.parametrize("steps", ["|>", "\nrec <- rec |>"])
def test_steps_get_the_seeds_that_r_gives_them(steps, assert_means_the_same):
    case = f"""rec <- recipe(mpg ~ wt + hp, d) |> step_impute_bag(hp, trees = 2) {steps} step_zv(wt)
    bake(prep(rec), NULL)$hp"""
    assert_means_the_same("library(recipes); d <- mtcars; d$hp[1:4] <- NA; set.seed(1)\n", case)


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "R").mkdir()
    (tmp_path / "labs").mkdir()
    (tmp_path / "course.Rproj").touch()
    (tmp_path / "R" / "helpers.R").write_text("twice <- function(x) 2 * x\n'unseen'\n")
    (tmp_path / "R" / "loop.R").write_text("source('R/loop.R')\n")
    (tmp_path / "R" / "spaced.txt").write_text('a b\n# note\n1   "x y"\n2.5\tNA\n')
    monkeypatch.chdir(tmp_path / "labs")
    return tmp_path


@pytest.mark.parametrize(
    "path", ["'../R/helpers.R'", "'R/helpers.R'", "here::here('R', 'helpers.R')"]
)
def test_a_sourced_file_is_translated_in_place(path, project, capsys):
    assert variables_of(f"x <- 2; source({path}); y <- twice(x)")["y"] == 4
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("path", "reason"),
    [("R/loop.R", "sources itself"), ("absent.R", "no file"), ("https://a.invalid/b.R", "local")],
)
def test_a_file_that_cannot_be_followed_is_marked(path, reason, project):
    with pytest.warns(tv.TidyvalWarning, match=reason):
        assert tv.translate_r(f"source('{path}')\nx <- 1").endswith("x = 1\n")


def test_a_table_between_spaces_is_read_from_the_projects_root(project):
    found = variables_of("d <- read.table(here('R', 'spaced.txt'), header = TRUE)")["d"]
    text = 'a b\\n# note\\n1   \\"x y\\"\\n2.5\\tNA\\n'
    assert_same_as_r(found, f'read.table(text = "{text}", header = TRUE)')


def test_a_saved_model_does_not_overwrite_rs_own_file(project):
    theirs = project / "labs" / "fit.rds"
    theirs.write_text("R's")
    found = variables_of("""
    fit <- fit(linear_reg(), mpg ~ wt, mtcars); slopes <- coef(lm(mpg ~ wt, mtcars))
    saveRDS(fit, "fit.rds"); save(fit, slopes, file = "both.RData"); slopes <- 0
    load("both.RData")
    same <- predict(readRDS("fit.rds"), mtcars)$.pred == predict(fit, mtcars)$.pred
    """)
    assert theirs.read_text() == "R's"
    assert found["same"].all()
    assert list(found["slopes"]) == ["(Intercept)", "wt"]


def test_packages_that_are_attached_in_a_loop_are_known():
    source = (
        "ps <- c('ggplot2')\nfor (p in ps) if (!require(p)) install.packages(p)\nn <- nrow(mpg)"
    )
    assert variables_of(source)["n"] == 234


def test_a_chunk_that_is_not_run_saves_nothing(project):
    saving = "```{r, eval = FALSE}\nsaveRDS(linear_reg(), 'a.rds')\n```\n"
    assert "x = tv.read_rds(" in tv.translate_r(saving + "```{r}\nx <- readRDS('a.rds')\n```\n")


@pytest.mark.parametrize(
    ("source", "skipped", "marked"),
    [
        ("start_cluster(nthreads = 2)\nlm(mpg ~ wt, mtcars)", [1], []),
        ("start_cluster(mtcars)", [], [1]),
        ("some_quantile(0.5)", [], [1]),
        ("download.file('a', 'b')", [], [1]),
        ("set.seed(1)\nstart_cluster()\nrunif(1)", [], [2]),
        ("set.seed(1)\nstart_cluster()\nset.seed(2)\nrunif(1)", [2], []),
        ("set.seed(1)\nfviz_nbclust(iris[1:4], kmeans)", [2], []),
        ("set.seed(1)\nfviz_nbclust(iris[1:4], kmeans)\nkmeans(iris[1:4], 2)", [], [2]),
        ("d <- simulated('a')\nlm(y ~ x, d)", [], [1]),
        ("shades <- own_colours('sea')\nplot(1:2, col = shades)", [1, 2], []),
        (
            "```{r}\nold <- knit_hooks$get('x')\nknit_hooks$set(x = function() odd(old))\n```",
            [2],
            [],
        ),
        ("?lm\nwindows()\nxaringanExtra::use_panelset()", [], []),
    ],
)
def test_a_call_that_is_given_no_data_is_skipped_where_no_seeded_draw_follows(
    source, skipped, marked
):
    assert lines_with(Fate.SKIPPED, source) == skipped
    assert lines_with(Fate.NOT_TRANSLATED, source) == marked


def test_a_document_has_its_parameters_and_the_chunks_of_a_script(tmp_path):
    (tmp_path / "parts.R").write_text("## ---- first ----\nx <- 1\n## @knitr second\ny <- x + 1\n")
    document = """---
params:
  k: 3
  name: {value: 'a"b'}
---
```{r set up, and more}
knitr::read_chunk("parts.R")
```
```{r first}
```
```{r, ref.label = "second,"}
```
```{r}
z <- paste(params$name, y * params$k)
```"""
    assert variables_of(document, folder=tmp_path)["z"] == 'a"b 6'
