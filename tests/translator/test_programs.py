"""Whole programs: documents, names, comments, refusals and limits."""

import ast
import json
import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruff import find_ruff_bin

import tidyval as tv
from tidyval.rlang.syntax.deparse import quote_string
from tidyval.rlang.syntax.nodes import RSyntaxError
from tidyval.rlang.syntax.parser import MAX_CHARACTERS
from tidyval.translator.calls import RULES
from tidyval.translator.fates import Fate
from tidyval.translator.output import as_notebook
from tidyval.translator.program import translate_program

DOCUMENT = """---
title: "Árvores"
---

Some prose, with `r 1 + 1` in it.

```{r set-up, include = FALSE}
knitr::opts_chunk$set(echo = TRUE)
library(tidymodels)
```

```{r}
#| fig-cap: "A caption"
# Half for training
média <- mtcars |> # all cars
  # heavy ones only
  filter(wt > 2) |>
  initial_split(prop = 0.5) # at random
média
```

```{r, eval=FALSE}
média <- 0
```

```{python}
print("not R")
```

- In a list:

  ```{r}
  #| eval: false
  média <- 1
  ```

````{verbatim}
```{r}
média <- 2
```
````

```{r}
rows <- nrow(training(média))
ggplot(mtcars, aes(log(wt), mpg)) + geom_point()
```
"""


def python_of(source):
    return "\n".join(cell.python for cell in translate_program(source).cells)


@pytest.mark.parametrize("text", [DOCUMENT, "\ufeff" + DOCUMENT.replace("\n", "\r\n")])
def test_a_document_runs_only_its_live_r_chunks(text, run, monkeypatch):
    monkeypatch.setattr("plotnine.ggplot.show", lambda plot: None)
    assert run(text)["rows"] == 14


def test_a_script_keeps_comments_in_place_and_is_clean_under_ruff(tmp_path):
    script = tv.translate_r(DOCUMENT)
    assert "# Half for training\n" in script
    assert "mtcars  # all cars\n    # heavy ones only\n    .filter(" in script
    assert "# at random\n" in script
    assert "# Not run (eval = FALSE):\n# média = 0\n" in script
    for command in (["check"], ["format", "--check"]):
        ruff = [find_ruff_bin(), *command, "--isolated", "--no-cache", "-"]
        run = subprocess.run(ruff, input=script.encode(), capture_output=True, cwd=tmp_path)
        assert run.returncode == 0, run.stdout.decode()


def test_a_notebook_keeps_the_prose_and_shows_each_last_value():
    cells = json.loads(as_notebook(translate_program(DOCUMENT, notebook=True)))["cells"]
    sources = {
        kind: ["".join(c["source"]) for c in cells if c["cell_type"] == kind]
        for kind in ("markdown", "code")
    }
    assert "Some prose, with `r 1 + 1` in it." in sources["markdown"][0]
    assert 'print("not R")' in sources["markdown"][1]
    assert sources["code"][1].endswith("\nmédia")


@pytest.mark.parametrize(
    "off", ["---\nexecute:\n  eval: false\n---\n", "```{r}\nknitr::opts_chunk$set(eval = F)\n```\n"]
)
def test_a_document_can_turn_its_chunks_off(off, run):
    variables = run(off + "```{r}\na <- 1\n```\n```{r, eval = TRUE}\nb <- 2\n```\n")
    assert ("a" in variables, "b" in variables) == (False, True)


def test_a_syntax_error_counts_lines_from_the_top_of_the_document():
    with pytest.warns(tv.TidyvalWarning, match="not valid R: .* at line 5"):
        script = tv.translate_r("Prose\n\n```{r}\na <- 1\nb <- )\n```\n```{r}\nlater <- 2\n```")
    assert script.endswith("\nlater = 2\n")


def test_only_the_imports_in_use_appear():
    assert "import" not in tv.translate_r("x <- 'pl.col(np)'")


def test_names_stay_distinct(run):
    names = [
        "lambda",
        "lambda_",
        "a.b",
        "a_b",
        "`a b`",
        "tv",
        "print",
        "l",
        "ﬁt",
        "fit",
        ".x",
        "`1`",
    ]
    source = "".join(f"{name} <- {at}\n" for at, name in enumerate(names))
    variables = run(f"{source}all <- c({', '.join(names)})\nnrow(iris)")
    assert variables["all"].to_list() == list(range(len(names)))
    assert variables["a_b"] == names.index("a_b")


@given(st.text(st.characters(exclude_characters="\0", exclude_categories=["Cs"]), min_size=1))
def test_strings_stay_strings(text):
    variables = {}
    exec(python_of(f"x <- {quote_string(text)}"), variables)
    assert variables["x"] == text


def test_prose_and_comments_cannot_become_code():
    hostile = "coding: utf-7 \f\u2028\x85\x00 raise SystemExit \\"
    script = tv.translate_r(f"{hostile}\n```{{r}}\n# {hostile}\nx <- 1 # {hostile}\n```\n")
    assert [type(node) for node in ast.parse(script.encode()).body] == [ast.Expr, ast.Assign]


def test_what_is_not_covered_stays_marked_and_poisons_its_variable():
    source = "x <- 1\nx <- c(x,\n  fft(x))\ny <- 2\n"
    with pytest.warns(tv.TidyvalWarning, match=r"line 3: fft\(\) is not covered"):
        script = tv.translate_r(source)
    assert (
        f"# {Fate.NOT_TRANSLATED.value} (line 3): fft() is not covered\n# x <- c(x,\n#   fft(x))\n"
        in script
    )
    variables = {}
    exec(script, variables)
    assert (variables["x"], variables["y"]) == (NotImplemented, 2)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("y <- absent + 1", "`absent` is not defined"),
        ("vfold_cv(iris, folds = 3)", "the argument `folds`"),
        ("stats::filter(1:3, 1)", "stats::filter"),
        ("MASS::select(iris)", "MASS::select"),
        ("f <- function(name) assign(name, 1)", r"assign\(\)"),
        ("set.seed(1, normal.kind = 'Box-Muller')", "normal.kind"),
        ("options(contrasts = c('contr.sum', 'contr.poly'))", "contrasts"),
        ("linear_reg() |> set_engine('stan') |> fit(mpg ~ ., mtcars)", "'stan'"),
        ("f <- function() { n <- 1; n <<- 2 }", "both its own"),
        ("f <- function(d, x) select(d, {{ x }}); f(iris, -1)", "{{"),
        ("g <- function(n) function() { n <- n + 1; n }", "outer `n`"),
        ("f <- function(d) d; f(group_by(iris, Species))", "ungroup"),
        ("d <- iris; if (pi > 3) d <- group_by(d, Species); count(d)", "some paths"),
        ("d <- iris; for (i in 1:2) d <- group_by(mutate(d, n = n()), Species)", "pass to pass"),
        ("map(1:2, ~ group_by(iris, Species))", "ungroup"),
        ("analysis(vfold_cv(group_by(iris, Species))$splits[[1]])", "ungroup"),
        ("f <- function(a, b = a) { if (a) print(b); a <- 2; b }", "what the function assigns"),
        ("iris |> mutate(a = 1, .keep = 'used')", ".keep"),
        ("iris |> select(`^S$`)", "pattern"),
        ("lm(y ~ x, skim(mtcars)[1])", "not for its value"),
        ("vfold_cv(iris)$nothing", "no `nothing`"),
        ("x <- 1; x == NA", "is.na"),
        ("k <- 2; recipe(~., iris) |> step_mutate(k = 1) |> step_mutate(z = k)", "both"),
        ("k <- 2; m <- lm(mpg ~ poly(wt, k), mtcars); coef(m)['poly(wt, k)1']", "by name"),
        ("data(absent)", "was not found"),
        ("train(Species ~ ., iris, method = 'M5')", "'M5'"),
        ("n <- names(lm(mpg ~ wt, mtcars))", "for a model"),
        ("recipe(~., iris) |> step_mutate(z = fft(x))", "inside a step"),
        ("attach(iris); attach(mtcars); detach(mtcars)", "several frames"),
        ("k <- 2; mutate(iris, z = 2 * !!k + 1)", "bracket it"),
        ("rand_forest() |> set_engine('ranger', unheard = 1) |> fit(mpg ~ ., mtcars)", "`unheard`"),
        ("train(Species ~ ., iris, method = 'rpart', unheard = 1)", "`unheard`"),
        ("next", "Python does not allow"),
        ("x <- 1" + " + 1" * 5_000, "calls deep"),
    ],
    ids=lambda text: text[:40],
)
def test_refuses_rather_than_guesses(source, reason):
    with pytest.warns(tv.TidyvalWarning, match=reason):
        compile(tv.translate_r(source), "translation", "exec")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("v <- 1:3; v[[4]]", "only 3"),
        ("m <- diag(2); m[c(1, NA), 1]", "missing values"),
        ("v <- 1:3; v[c(1, -1)]", "mix"),
        ("tibble(a = 1:2, b = 1:3)", "recycled"),
        ("f <- function(x) if (x > 1) 1; f(1:2)", "One value"),
        ("as.data.frame(mean)", "as a frame"),
        ("seq(1, 1e12)", "length"),
        ("iris$Species < 'v'", "no order"),
        ("pmax(c('a', 'B'), 'b')", "no order"),
        ("m <- mean(c(1, NA)); if (m > 1) 1", "not missing"),
        ("if (any(c(NA, FALSE))) 1", "not missing"),
        ("1:2 %/% 0:1; c(1, 2) %/% c(0, 1)", "by zero"),
        ("paste(99999:100000)", r"1e\+05"),
        ("f <- function(d) length(d[, 1]); f(tibble(a = 1:2))", "tibble"),
        ("wt <- 2; lm(mpg ~ I(hp * wt), mtcars)", "both"),
        ("wt <- 2; recipe(mpg ~ ., mtcars) |> step_mutate(z = hp * wt)", "both"),
        ("names(predict(lm(mpg ~ wt, mtcars)))", "no names"),
    ],
)
def test_stops_where_r_would_pad_or_guess(source, message, run):
    with pytest.raises(tv.TidyvalError, match=message):
        run(source)


def test_chunks_that_are_not_run_continue_one_another():
    chunks = ["fit <- lm(mpg ~ wt, mtcars)", "tidy(fit) |> kable() |> kable_styling()"]
    script = tv.translate_r("".join(f"```{{r, eval=FALSE}}\n{c}\n```\n" for c in chunks))
    assert "# print(fit.tidy())" in script


def test_oversized_input_is_refused():
    with pytest.raises(RSyntaxError, match="longer than"):
        tv.translate_r("#" * (MAX_CHARACTERS + 1))


ARGUMENTS = "d,1,-Inf,NA,NULL,'a',~x,y ~ x,.,...,c(),1:3,\\(x) x,a = 1,x = ,d$x,{a; b},!!x,n()"
PLACES = ["{}", "mutate(d, z = {})", "f <- function(a) {}", "{} <- 1", "select(d, {})", "aes({})"]


@settings(max_examples=400)
@given(
    st.sampled_from(PLACES),
    st.sampled_from([*sorted(RULES), "if", "function", "step_mutate", "map", "fit", "geom_line"]),
    st.lists(st.sampled_from(ARGUMENTS.split(",")), max_size=3),
)
def test_any_call_gives_valid_python_or_a_refusal(place, function, arguments):
    with suppress(RSyntaxError):
        call = f"`{function}`({', '.join(arguments)})"
        assert compile(python_of("d <- iris\n" + place.format(call)), "translation", "exec")


def test_importing_tidyval_does_not_load_the_translator():
    code = (
        "import sys, tidyval; print([m for m in sys.modules if 'rbase' in m or 'translator.' in m])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
