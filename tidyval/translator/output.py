"""A translated program as a script or a notebook, laid out by ruff."""

import json
import re
import subprocess

from ruff import find_ruff_bin

from tidyval.translator.fates import Cell
from tidyval.translator.in_r import IMPORT, SESSION, opening
from tidyval.translator.layout import comment
from tidyval.translator.names import IMPORTS, STANDARD
from tidyval.translator.program import Program

# What a program must mention for a correction that can be switched off to apply to it.
_CORRECTED = re.compile(
    r"strata=|glmnet|xgb|boost_tree|mlp\(|rand_forest|ranger|svm|gam|cv_tree|seqrep|leapSeq"
    r"|caret\.diff|rpart.*weights=|importance_weights"
)
_STRING_OR_COMMENT = re.compile(r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|#.*""")
_MODULE = re.compile(rf"(?<![\w.])({'|'.join([*IMPORTS, SESSION])})(?![\w=])")
_CORRECTIONS_OFF = """\
# R's own numbers, even where tidyval would correct them. Remove this line for the corrected ones.
tv.set_corrections(False)"""


def _imports(cells: list[str], session: str) -> str:
    source = "\n".join(cells)
    code = _STRING_OR_COMMENT.sub("", source)
    used, maps = set(_MODULE.findall(code)), ".aes(" in code
    keeps_rs_numbers = bool(used & {"tv", "caret", "classic"} and _CORRECTED.search(source))
    used |= {"tv"} if keeps_rs_numbers else set()
    lines = [IMPORTS[name] for name in ("np", "p9", "pl", "tv") if name in used]
    if maps and "np" not in used and any(re.search(r"aes\(.*\bnp\.", cell) for cell in cells):
        lines.insert(0, IMPORTS["np"] + "  # noqa: F401 (plotnine evaluates it inside aes)")
    if own := [name for name in ("caret", "classic", "rbase") if name in used]:
        lines.append(f"from tidyval import {', '.join(own)}")
    lines += [IMPORTS["graphics"]] if "graphics" in used else []
    lines += [IMPORT] if SESSION in used else []
    blocks = ["\n".join(IMPORTS[name] for name in STANDARD if name in used), "\n".join(lines)]
    blocks += [_CORRECTIONS_OFF] if keeps_rs_numbers else []
    blocks += [session] if SESSION in used else []
    return "\n\n".join(filter(None, blocks))


def _ruff(source: str) -> str:
    command = [find_ruff_bin(), "format", "--isolated", "--no-cache", "-"]
    return subprocess.check_output(command, input=source.encode()).decode()


def _formatted(sources: list[str]) -> list[str]:
    """All the cells go through one run of ruff, with a line between them that none holds."""
    divider = "pass  # " + "-" * (max(map(len, re.findall("-+", "".join(sources))), default=0) + 1)
    joined = "".join(f"{divider}\n{source}\n\n" for source in sources)
    cells = re.split(f"(?m)^{divider}\n", _ruff(joined))[1:]
    return [cell.strip("\n") for cell in cells]


def _sources(program: Program, *, is_laid_out: bool = True) -> tuple[str, list[tuple[Cell, str]]]:
    """The imports, and each cell with its Python or its prose."""
    code = [cell for cell in program.cells if cell.part.is_code and cell.python]
    laid_out = {id(cell): cell.python for cell in code}
    # A script is laid out as a whole, but for the cells that become comments.
    if code := [cell for cell in code if is_laid_out or not cell.part.runs]:
        laid_out |= zip(map(id, code), _formatted([cell.python for cell in code]), strict=True)
    sources = []
    for cell in program.cells:
        text = laid_out.get(id(cell), "") if cell.part.is_code else cell.part.text.strip("\n")
        if text and cell.part.is_code and not (cell.part.runs or cell.part.obstacle):
            text = "\n".join(comment(f"Not run (eval = FALSE):\n{text}"))
        sources += [(cell, text)] * bool(text)
    return preamble(program), sources


def preamble(program: Program) -> str:
    """The imports and the settings."""
    cells = [cell.python for cell in program.cells if cell.part.runs]
    return _imports(cells, opening(program.variables))


def as_script(program: Program) -> str:
    imports, sources = _sources(program, is_laid_out=False)
    blocks = [text if cell.part.is_code else "\n".join(comment(text)) for cell, text in sources]
    # The docstring also keeps a comment about an encoding off the first two lines.
    return _ruff("\n\n".join(['"""Translated from R by tidyval."""', imports, *blocks]))


def as_notebook(program: Program) -> str:
    imports, sources = _sources(program)
    texts = [(True, imports)] * bool(imports) + [(c.part.is_code, text) for c, text in sources]
    cells: list[dict[str, object]] = [
        {
            "cell_type": "code" if is_code else "markdown",
            "id": f"cell-{number}",
            "metadata": {},
            "source": text.splitlines(keepends=True),
            **({"execution_count": None, "outputs": []} if is_code else {}),
        }
        for number, (is_code, text) in enumerate(texts, 1)
    ]
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    notebook = {
        "cells": cells,
        "metadata": {"kernelspec": kernel},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"
