"""A whole program, in which each statement is translated, skipped, run in R or marked."""

from dataclasses import dataclass
from pathlib import Path

from tidyval.core.errors import ArgumentError
from tidyval.rlang.syntax.nodes import RSyntaxError
from tidyval.rlang.syntax.parser import MAX_CHARACTERS, parse
from tidyval.translator import rules  # noqa: F401
from tidyval.translator.code import Code
from tidyval.translator.documents import Part, Reader, parts_of
from tidyval.translator.fates import Cell, Fate, Fates, Note
from tidyval.translator.outline import Statement, mark_expendable, statement_of
from tidyval.translator.project import with_sourced_files
from tidyval.translator.translator import Translator


@dataclass(frozen=True)
class Program:
    """`variables` gives the Python for each of R's top-level names, as R would count it."""

    cells: list[Cell]
    variables: dict[str, Code]
    statement_count: int = 0
    is_document: bool = False

    def notes(self, fate: Fate) -> list[Note]:
        return [note for cell in self.cells for note in cell.notes if note.fate is fate]

    @property
    def problems(self) -> list[Note]:
        return self.notes(Fate.NOT_TRANSLATED)


def translate_program(
    text: str,
    *,
    is_document: bool | None = None,
    notebook: bool = False,
    folder: Path = Path(),
    encoding: str = "utf-8",
    with_r: bool = False,
) -> Program:
    if not isinstance(text, str):
        raise ArgumentError(f"`text` must be R source in a string, not {type(text).__name__}.")
    if len(text) > MAX_CHARACTERS:
        raise RSyntaxError(f"The R source is longer than {MAX_CHARACTERS:,} characters. Split it.")
    reader = Reader(encoding)
    parts, is_document = parts_of(text, is_document, folder, reader)
    outlined = [_outlined(part) for part in with_sourced_files(parts, folder, reader)]
    if not is_document and any(part.obstacle for part, _ in outlined):
        # R runs no line of a script that has a syntax error.
        parse(parts[0].text)
    running = [each for part, statements in outlined if part.runs for each in statements]
    for part, statements in outlined:
        for each in statements:
            each.is_in_report = is_document or part.file is not None
    mark_expendable(running)
    t = Translator([each.source for each in running], folder)
    fates = Fates(t, running, notebook=notebook, with_r=with_r, is_knitted=is_document)
    cells = [fates.cell(part, statements) for part, statements in outlined]
    return Program(cells, t.scopes[0].variables, len(running), is_document)


def _outlined(part: Part) -> tuple[Part, list[Statement]]:
    """A chunk that is not valid R, such as a worksheet's with blanks, costs only itself."""
    if part.obstacle is not None or not part.is_code:
        return part, []
    try:
        return part, list(map(statement_of, parse(part.text)))
    except RSyntaxError as error:
        problem, _, place = str(error).splitlines()[0].rpartition(" at line ")
        line = int(place.partition(",")[0]) if problem else 1
        reason = f"this chunk is not valid R: {problem or place} at line {part.line + line - 1}"
        return part._replace(obstacle=reason, runs=False, is_optional=not part.runs), []
