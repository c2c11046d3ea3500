"""Run a Markdown page's Python and R, and keep what the page shows true.

A page is prose and fenced blocks. vignettes/README.md says what may follow each block.
"""

import ast
import io
import math
import re
import warnings
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd
import polars as pl
from matplotlib import pyplot
from PIL import Image
from plotnine import ggplot

from tidyval import TidyvalWarning
from tidyval.core.tolerances import TOLERANCES
from tidyval.r.compare import differences
from tidyval.testing import r_answer

_BLOCK = re.compile(
    r"^```(?P<language>python|r)\n(?P<code>(?s:.*?))\n```\n"
    r"(?P<claim>\n\*R gives the same(?:, within the (?P<tolerance>\w+) tolerance)?\.\*\n)?"
    r"(?:\n```text\n(?P<text>(?s:.*?))\n?```\n)?"
    r"(?P<image>\n!\[.*\]\((?P<figure>.*\.png)\)\n)?",
    re.MULTILINE,
)
_GIVEN = re.compile(r"^<!-- R is given: (\w+) -->$", re.MULTILINE)
_NUMBER = re.compile(r"(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)")
_LAYOUT = re.compile(r"[\s─═╌]+")
_DOTS_PER_INCH = 110


@dataclass
class Block:
    """One fenced block, and what running it gave."""

    source: re.Match[str]
    value: Any = None
    text: str = ""

    def rewritten(self) -> str:
        found = self.source
        shown = f"\n```text\n{self.text}\n```\n" if self.text else ""
        code = f"```{found['language']}\n{found['code']}\n```\n"
        return code + (found["claim"] or "") + shown + (found["image"] or "")


@dataclass
class Page:
    """A page that has been run. `problems` are the ways in which it is wrong or out of date."""

    path: Path
    blocks: list[Block]
    problems: list[str] = field(default_factory=list)

    def note(self, block: Block, problem: str) -> None:
        line = block.source.string.count("\n", 0, block.source.start()) + 1
        self.problems.append(f"{self.path.name}:{line}: {problem}")


def run(path: Path, *, refresh: bool) -> list[str]:
    """The page's problems. With `refresh`, its output and figures are first written anew."""
    source = path.read_text("utf-8")
    page = Page(path, [Block(found) for found in _BLOCK.finditer(source)])
    namespace: dict[str, Any] = {"__name__": "__main__"}
    for block in page.blocks:
        if block.source["language"] == "python":
            _run_python(block, namespace, path)
            _check_figure(page, block, refresh)
    _run_r(page, {name: namespace[name] for name in _GIVEN.findall(source)})
    if refresh:
        fresh = iter(page.blocks)
        path.write_text(_BLOCK.sub(lambda _: next(fresh).rewritten(), source), "utf-8")
    else:
        for block in page.blocks:
            if not reads_the_same(block.text, block.source["text"] or ""):
                page.note(block, f"the output is now\n{block.text}")
    return page.problems


def reads_the_same(one: str, other: str) -> bool:
    """Whether two outputs differ only in padding, and in digits that vary between machines."""
    first, second = (_NUMBER.split(_LAYOUT.sub(" ", text).strip()) for text in (one, other))
    return first[::2] == second[::2] and all(
        math.isclose(float(a), float(b), rel_tol=1e-4, abs_tol=1e-9)
        for a, b in zip(first[1::2], second[1::2], strict=True)
    )


def _run_python(block: Block, namespace: dict[str, Any], path: Path) -> None:
    """Run the code as a notebook would, which shows the value of a last expression."""
    lines_above = block.source.string.count("\n", 0, block.source.start("code"))
    tree = ast.parse("\n" * lines_above + block.source["code"], path)
    last = tree.body[-1]
    if isinstance(last, ast.Expr):
        tree.body.pop()
    with (
        redirect_stdout(io.StringIO()) as output,
        warnings.catch_warnings(),
        pl.Config(tbl_width_chars=100),
    ):
        warnings.simplefilter("always", TidyvalWarning)
        # Python hides these by default, so a reader would not see them.
        warnings.simplefilter("ignore", PendingDeprecationWarning)
        warnings.showwarning = lambda message, category, *_, **__: print(
            f"{category.__name__}: {message}"
        )
        exec(compile(tree, path, "exec"), namespace)
        if isinstance(last, ast.Expr):
            block.value = eval(compile(ast.Expression(last.value), path, "eval"), namespace)
        if block.value is not None and not isinstance(block.value, ggplot):
            print(repr(block.value))
    block.text = "\n".join(line.rstrip() for line in output.getvalue().rstrip().splitlines())


def _run_r(page: Page, given: dict[str, Any]) -> None:
    """Run the R blocks as one script, and compare each claim with the Python block above it."""
    steps, asked, python_value = [], [], None
    for block in page.blocks:
        found = block.source
        if found["language"] == "python":
            python_value = block.value
            continue
        step = f"{{\n{found['code']}\n}}"
        if found["claim"] or found["text"] is not None:
            asked.append((block, python_value))
            kept = step if found["claim"] else f"paste(capture.output({step}), collapse = '\\n')"
            step = f".answers$block{len(asked)} <- {kept}"
        steps.append(step)
    if not steps:
        return
    answers = r_answer("\n".join([".answers <- list()", *steps, ".answers"]), **given)
    for (block, ours), theirs in zip(asked, answers.values(), strict=True):
        if block.source["claim"]:
            tolerance = TOLERANCES[block.source["tolerance"] or "equal"]
            for difference in differences(ours, theirs, tolerance):
                page.note(block, difference)
        else:
            block.text = "\n".join(line.rstrip() for line in theirs.strip("\n").splitlines())


def _check_figure(page: Page, block: Block, refresh: bool) -> None:
    name, plot = block.source["figure"], block.value
    if isinstance(plot, ggplot) != bool(name):
        page.note(block, "a block that ends in a plot, and no other, is followed by its image")
    elif name:
        file, content = page.path.parent / name, _content(plot)
        figure = plot.draw()
        if refresh:
            figure.savefig(file, dpi=_DOTS_PER_INCH, metadata={"Description": content})
        pyplot.close(figure)
        with Image.open(file) as saved:
            if not reads_the_same(content, saved.info["Description"]):
                page.note(block, f"{name} no longer shows what the code draws")


def _content(plot: ggplot) -> str:
    """What a plot shows. Its pixels would change with the fonts and with matplotlib."""
    lines = [f"{name}: {label}" for name, label in vars(plot.labels).items() if label]
    lines += [type(layer.geom).__name__ for layer in plot.layers]
    for data in [plot.data, *(layer.geom.data for layer in plot.layers)]:
        if data is not None:
            frame = data if isinstance(data, pd.DataFrame) else data.to_pandas()
            sizes = frame.select_dtypes("number").abs().replace(math.inf, 0).sum()
            lines.append(f"{len(frame)} rows: {sizes.to_dict()}")
    return "\n".join(lines)


def notebook(path: Path) -> str:
    """The page as a notebook that has not been run, for the folder below it. R stays as prose."""
    source, cells, done = path.read_text("utf-8"), [], 0

    def add_prose(text: str) -> None:
        if text.strip():
            relinked = re.sub(r"\]\((?!\w+:|#)", "](../", text.strip())
            cells.append(nbformat.v4.new_markdown_cell(relinked))

    for found in _BLOCK.finditer(source):
        if found["language"] == "python":
            add_prose(source[done : found.start()])
            done = found.end()
            cells.append(nbformat.v4.new_code_cell(found["code"]))
    add_prose(source[done:])
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    written: str = nbformat.writes(
        nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    )
    return written + "\n"
