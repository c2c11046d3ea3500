"""A whole program: each statement is translated, or else kept as a marked comment."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tidyval.core.errors import ArgumentError
from tidyval.rlang.syntax.lexer import tokenize
from tidyval.rlang.syntax.nodes import Apply, Node, RSyntaxError
from tidyval.rlang.syntax.parser import MAX_CHARACTERS, parse
from tidyval.translator import statements
from tidyval.translator.code import Code, Kind, Untranslatable, stored
from tidyval.translator.documents import Part, parts_of
from tidyval.translator.families import (
    base,
    caret,  # noqa: F401
    ggplot,  # noqa: F401
    graphics,  # noqa: F401
    operators,  # noqa: F401
    session,  # noqa: F401
    tibble,  # noqa: F401
)
from tidyval.translator.families import dplyr_columns as computing  # noqa: F401
from tidyval.translator.statements import comment, rendered
from tidyval.translator.translator import Translator
from tidyval.translator.tree import assigned_names, is_call, name_of, operands_of, without_pipes

MARK = "NOT TRANSLATED"


class Untranslated(NamedTuple):
    line: int
    reason: str
    file: str | None = None

    @property
    def place(self) -> str:
        return f"line {self.line}" if self.file is None else f"line {self.line} of {self.file}"

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"


@dataclass(frozen=True)
class Cell:
    """A part of the source and, if it is code, its Python."""

    part: Part
    python: str = ""
    problems: tuple[Untranslated, ...] = ()


@dataclass(frozen=True)
class Program:
    """`variables` gives the Python for each of R's top-level names, as R would count it."""

    cells: list[Cell]
    variables: dict[str, Code]

    @property
    def problems(self) -> list[Untranslated]:
        return [problem for cell in self.cells for problem in cell.problems]


def translate_program(
    text: str,
    *,
    is_document: bool | None = None,
    notebook: bool = False,
    folder: Path = Path(),
    encoding: str = "utf-8",
) -> Program:
    if not isinstance(text, str):
        raise ArgumentError(f"`text` must be R source in a string, not {type(text).__name__}.")
    if len(text) > MAX_CHARACTERS:
        raise RSyntaxError(f"The R source is longer than {MAX_CHARACTERS:,} characters. Split it.")
    parts = parts_of(text, is_document=is_document, folder=folder, encoding=encoding)
    parsed = [_parsed(part) for part in parts]
    running = (nodes for part, nodes in zip(parts, parsed, strict=True) if part.runs)
    t = Translator([node for nodes in running for node in nodes or ()])
    cells = [
        _cell(t, part, nodes, notebook) if part.is_code else Cell(part)
        for part, nodes in zip(parts, parsed, strict=True)
    ]
    return Program(cells, t.scopes[0].variables)


def _parsed(part: Part) -> list[Node] | None:
    """None for a chunk that is not run and is not valid R either."""
    if part.obstacle is not None:
        return None
    try:
        return parse(part.text) if part.is_code else []
    except RSyntaxError:
        if not part.runs:
            return None
    # Parsing again behind blank lines makes the error count lines from the top of the file.
    return parse("\n" * (part.line - 1) + part.text)


def _cell(t: Translator, part: Part, nodes: list[Node] | None, notebook: bool) -> Cell:
    if nodes is None:
        problem = Untranslated(part.line, part.obstacle or "this chunk is not valid R", part.file)
        return Cell(part, "\n".join(_marked(problem, part.text)), (problem,))
    t.source = part.text
    t.chunk_body = operands_of(nodes[0], "if")[1].span if part.is_conditional else None
    spans = (token.span for token in tokenize(part.text) if token.kind == "comment")
    t.comments = {span.start: part.text[span.start : span.end] for span in spans}
    outside = None if part.runs else t.scopes[0].variables
    if outside is not None:
        # Chunks that are not run often continue one another.
        t.scopes[0].variables = t.unrun | outside
    lines: list[str] = []
    problems: list[Untranslated] = []
    for node in nodes:
        made, found = _top_level(
            t, part, node, bare=notebook and node is nodes[-1] and not part.may_fail
        )
        lines += made
        problems += found
    lines += statements.comments_before(t, len(part.text))
    if outside is not None:
        t.unrun, t.scopes[0].variables = t.scopes[0].variables, outside
    return Cell(part, "\n".join(lines).strip("\n"), tuple(problems))


def _marked(problem: Untranslated, source: str) -> list[str]:
    return [*comment(f"{MARK} ({problem.place}): {problem.reason}"), *comment(source)]


def _top_level(
    t: Translator, part: Part, node: Node, bare: bool
) -> tuple[list[str], list[Untranslated]]:
    def located(where: Node | None, reason: str) -> Untranslated:
        offset = max((where or node).span.start, node.span.start)
        return Untranslated(part.line + part.text.count("\n", 0, offset), reason, part.file)

    def show(code: Code) -> list[str]:
        if code.kind is not Kind.NOTHING:
            code = stored(code) if code.kind is Kind.ROWS else code
            code = code if bare and not is_call(node, "if", "{") else base.shown(code)
        return [rendered(t, code.text)] if code.text else []

    above = statements.comments_before(t, node.span.start)
    t.step_comments, t.loads, t.undefined = [], [], []
    try:
        lines = statements.statement(t, without_pipes(node), show)
        _check_syntax(lines)
    except Untranslatable as refusal:
        problem = located(refusal.node, str(refusal))
        for name, _ in t.undefined:
            t.scopes[0].variables.pop(name, None)
        statements.comments_before(t, node.span.end)
        lines = [""] * statements.after_blank_line(part.text, node.span.start)
        lines += _marked(problem, part.text[node.span.start : node.span.end])
        return [*above, *t.loads, *lines, *_placeholders(t, node)], [problem]
    problems, missing = [], []
    for name, where in t.undefined:
        problems.append(located(where, f"`{name}` is not defined in this file"))
        missing += [_marked(problems[-1], "")[0], f"{t.names.of(name)} = NotImplemented"]
    gap = lines[:1] if lines[:1] == [""] else []
    if part.may_fail and any(lines):
        error = t.names.of(".error")
        handler = [f"except tv.TidyvalError as {error}:", f"    print({error})"]
        lines = [*gap, "try:", *statements.indented(lines[len(gap) :]), *handler]
    return [*above, *gap, *t.loads, *missing, *lines[len(gap) :]], problems


def _check_syntax(lines: list[str]) -> None:
    """R parses some things that Python does not, such as `next` outside a loop."""
    if any(line.lstrip().startswith(("break", "continue")) for line in lines):
        try:
            compile("\n".join(lines), "translation", "exec")
        except SyntaxError as error:
            raise Untranslatable(f"Python does not allow this: {error.msg}") from error


def _placeholders(t: Translator, node: Node) -> list[str]:
    """Later code must fail on what the statement would have set, not use an older value."""
    names = dict.fromkeys(assigned_names(node))
    call = node.operands if isinstance(node, Apply) else []
    if is_call(node, "data"):
        names = dict.fromkeys(filter(None, (name_of(part) for part in call[:1])))
    kind = Kind.FUNCTION if any(is_call(part, "function") for part in call) else Kind.UNKNOWN
    return [f"{t.define(name, Code('', kind))} = NotImplemented" for name in names]
