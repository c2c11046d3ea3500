"""The `translate` and `check` subcommands."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tidyval.core.errors import ArgumentError
from tidyval.core.files import write_whole
from tidyval.rlang.syntax.parser import MAX_CHARACTERS

if TYPE_CHECKING:
    from tidyval.translator.program import Program

_IS_DOCUMENT = {".r": False, ".rmd": True, ".qmd": True}


def add_commands(commands: Any) -> None:
    translate = commands.add_parser(
        "translate",
        help="translate an R script or document to Python",
        description="Translate R to Python, without R and without running anything. A picture or "
        "a table that is not covered is skipped. Anything else that is not covered stays as a "
        "marked comment, is listed, and makes the exit status 1.",
    )
    translate.add_argument(
        "file", nargs="?", default="-", help="a .R, .Rmd or .qmd file; standard input if left out"
    )
    translate.add_argument("-o", "--output", type=Path, help="a .py script or an .ipynb notebook")
    translate.add_argument("--force", action="store_true", help="overwrite an existing output")
    translate.set_defaults(run=_translate)

    check = commands.add_parser(
        "check",
        help="run a file's code in R and in Python, and compare the results",
        description="This runs the file's code, in real R and as translated to Python, so use it "
        "only on code that you trust. It compares the objects that both define. The exit status "
        "is 1 if any differs, or if nothing could be compared.",
    )
    check.add_argument("file", help="a .R, .Rmd or .qmd file, or - for standard input")
    check.set_defaults(run=_check)
    for command in (translate, check):
        command.add_argument(
            "--with-r", action="store_true", help="have real R run what Python cannot"
        )
        command.add_argument("--encoding", default="utf-8", help="of the file; utf-8 by default")


def _program(arguments: argparse.Namespace, *, notebook: bool = False) -> "Program":
    from tidyval.translator.fates import Fate
    from tidyval.translator.program import translate_program

    file, is_piped = arguments.file, arguments.file == "-"
    try:
        with open(
            0 if is_piped else file, encoding=arguments.encoding, closefd=not is_piped
        ) as source:
            text = source.read(MAX_CHARACTERS + 1)
    except (UnicodeError, LookupError) as error:
        raise ArgumentError(
            f"{file} is not {arguments.encoding} text. Name its encoding, as in --encoding cp1252."
        ) from error
    is_document = _IS_DOCUMENT.get(Path(file).suffix.lower())
    program = translate_program(
        text,
        is_document=is_document,
        notebook=notebook,
        folder=Path(file).parent,
        encoding=arguments.encoding,
        with_r=arguments.with_r,
    )
    words = {Fate.SKIPPED: "skipped", Fate.IN_R: "in R", Fate.NOT_TRANSLATED: "not translated"}
    for note in (note for cell in program.cells for note in cell.notes):
        name = note.file or ("<stdin>" if is_piped else file)
        print(f"{name}:{note.line}: {words[note.fate]}: {note.reason}", file=sys.stderr)
    return program


def _translate(arguments: argparse.Namespace) -> int:
    from tidyval.translator.output import as_notebook, as_script

    output: Path | None = arguments.output
    if output is not None and output.suffix not in (".py", ".ipynb"):
        raise ArgumentError(f"The output must end in .py or .ipynb, not {output.name!r}.")
    if output is not None and output.exists() and not arguments.force:
        raise ArgumentError(f"{output} exists, and may hold your edits. Overwrite it with --force.")
    notebook = output is not None and output.suffix == ".ipynb"
    program = _program(arguments, notebook=notebook)
    text = as_notebook(program) if notebook else as_script(program)
    if output is None:
        sys.stdout.buffer.write(text.encode())
    else:
        write_whole(output, text.encode())
    return 1 if program.problems else 0


def _check(arguments: argparse.Namespace) -> int:
    from tidyval.translator.check import check_program

    report = check_program(_program(arguments), Path(arguments.file).resolve().parent)
    if all(finding.verdict == "not checked" for finding in report.findings):
        print(f"{report!r}\n" if report.findings else "", end="")
        print("Nothing could be compared. Assign the results to variables.", file=sys.stderr)
        return 1
    print(repr(report))
    return 1 if report.first_difference else 0
