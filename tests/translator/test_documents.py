"""Which of a document's code runs."""

import pytest

import tidyval as tv
from tidyval.translator.output import as_script
from tidyval.translator.program import translate_program

START = "```{r first}\nx <- 1\nslow <- FALSE\n```\n\n"
FILES = {
    "part.Rmd": "```{r}\nx <- x + 2\n```\n",
    "part.R": "x <- x + 2\n",
    "loop.Rmd": '```{r, child="loop.Rmd"}\n```\n',
}


@pytest.fixture
def translated(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return lambda text: translate_program(text, folder=tmp_path)


def chunk(header, code="x <- x + 2"):
    return f"```{{r{header}\n{code}\n```\n"


@pytest.mark.parametrize(
    ("text", "x"),
    [
        (chunk(", eval=slow}"), 1),
        (chunk(", eval=!slow}"), 3),
        (chunk(" my-label, eval=!TRUE}"), 1),
        (chunk("}\n#| eval: !expr FALSE"), 1),
        (chunk("}\n#| eval: False"), 1),
        (chunk("}\n#| eval = FALSE,\n#| echo = TRUE"), 1),
        (chunk('}\n#| fig-cap: "eval: false"'), 3),
        (chunk(', fig.cap="Model eval: ROC", eval=FALSE}'), 1),
        (chunk(', fig.cap="Set eval=FALSE, or {not}"}'), 3),
        (chunk(', engine="bash"}'), 1),
        (chunk("}", "knitr::opts_chunk$set(fig.dim = c(1, 2), eval = FALSE)") + chunk("}"), 1),
        (chunk(', child="part.Rmd"}', ""), 3),
        (chunk(', child=c("part.Rmd", "part.Rmd")}', ""), 5),
        (chunk(', child="absent.Rmd", eval=FALSE}', ""), 1),
        (chunk("}\n#| file: part.R", ""), 3),
        (chunk(', code="x <- 3"}', ""), 3),
        (chunk(', ref.label="later"}', "") + chunk(" later, eval=FALSE}"), 3),
        (chunk(" add}") + chunk("}", "<<add>>"), 5),
        ("{{< include part.Rmd >}}\n", 3),
        ("Now `r x <- x + 2` is `r fft(x)`.\n", 3),
    ],
)
def test_the_code_that_knitr_runs(text, x, translated):
    program, names = translated(START + text), {}
    exec(as_script(program), names)
    assert (names["x"], program.problems) == (x, [])


@pytest.mark.parametrize(
    ("front", "runs"),
    [("execute:\n  eval: false", False), ("params:\n  eval: false", True)],
)
def test_defaults_in_the_front_matter(front, runs, translated):
    names = {}
    exec(as_script(translated(f"---\n{front}\n---\n{START}")), names)
    assert ("x" in names) == runs


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (chunk(', child="absent.Rmd"}'), "no file"),
        (chunk(', child="loop.Rmd"}'), "includes itself"),
        (chunk(", child=name}"), "in quotes"),
        (chunk(', ref.label="absent"}'), "no chunk"),
        (chunk(" again}", "<<again>>"), "refer to each other"),
        (chunk(", eval=c(1, 3)}"), "numbers"),
        (chunk(", eval=(}"), "not valid"),
        ("{{< include absent.qmd >}}\n", "no file"),
    ],
)
def test_code_that_cannot_be_found_is_marked(text, reason, translated):
    program = translated(START + text)
    assert [reason in problem.reason for problem in program.problems] == [True]
    assert "# NOT TRANSLATED" in as_script(program)


def test_a_chunk_under_a_condition_shows_all_its_values(translated, capsys):
    exec(as_script(translated(START + chunk(", eval=!slow}", "x\nx + 1"))), {})
    assert capsys.readouterr().out.split() == ["1", "2"]


def test_a_tuned_engine_argument_keeps_its_dotted_name():
    source = """
    forest <- set_engine(rand_forest("regression", trees = 3), "ranger", max.depth = tune())
    depths <- data.frame(max.depth = c(1, 2))
    search <- tune_grid(workflow(mpg ~ wt, forest), vfold_cv(mtcars, v = 2), grid = depths)
    """
    names = {}
    exec(tv.translate_r(source), names)
    assert names["search"].select_best(metric="rmse").columns[0] == "max.depth"
