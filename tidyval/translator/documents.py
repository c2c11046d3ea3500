"""A script, or an R Markdown or Quarto document, as prose and the R that knitr would run."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply, Constant, Node, RSyntaxError
from tidyval.rlang.syntax.parser import MAX_CHARACTERS, parse
from tidyval.rlang.syntax.walk import function_name
from tidyval.translator import chunk_options
from tidyval.translator.chunk_options import Options, known_flag, known_strings
from tidyval.translator.code import Untranslatable
from tidyval.translator.tree import assigned_names, descendants, is_call, number_of, string_of

MAX_INCLUSIONS = 20

_OPENING = re.compile(r"(?P<indent>[ \t>]*)(?P<fence>`{3,}|~{3,})(?P<header>[^`]*|\s*\{.*\}\s*)")
_R_HEADER = re.compile(r"\s*\{\s*r(?P<options>[\s,].*)?\}\s*", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n(---|\.\.\.)[ \t]*(\n|\Z)", re.DOTALL)
_INCLUDE = re.compile(r"""\s*\{\{<\s*include\s+["']?(.+?)["']?\s*>\}\}\s*""")
_INLINE = re.compile(r"(?<!`)`(?:r[ #]|\{r\} )([^`]+)`")
_REFERENCE = re.compile(r"^[ \t]*<<(.+)>>[ \t]*$", re.MULTILINE)
_READ_CHUNKS = re.compile(r"""^[ \t]*(?:knitr::)?read_chunk\(["']([^"']+)["']\)""", re.MULTILINE)
_CHUNK_MARK = re.compile(r"^#+ *(?:@knitr|-{4,}) *([^,\n]*?)[ -]*(?:,.*)?\n", re.MULTILINE)
_MOVES_THE_STREAM = re.compile(r"set\.seed|sample(\.int)?|r(unif|norm|binom|pois|exp)|knit_child")
_TRUE, _FALSE = Constant(True, "logical"), Constant(False, "logical")


class Part(NamedTuple):
    """Prose or R. `line` is where its text starts, in the included `file` if there is one.

    `runs` and `may_fail` are the chunk options `eval` and `error`. If only the run can tell `eval`,
    the text is wrapped in an `if`, and `is_conditional`. An `obstacle` says why the chunk's code
    cannot be found, and it `is_optional` if it would not have run anyway. A sourced file `prints`
    none of its values.
    """

    text: str
    line: int
    is_code: bool = False
    runs: bool = True
    may_fail: bool = False
    is_conditional: bool = False
    file: str | None = None
    obstacle: str | None = None
    is_optional: bool = False
    prints: bool = True


class _Chunk(NamedTuple):
    """`line` is that of its header. Blank lines stand in `code` for those of options."""

    line: int
    header: str
    option_lines: list[str]
    code: str

    @property
    def options(self) -> Options:
        return chunk_options.of_header(self.header) | chunk_options.of_lines(self.option_lines)


class Reader:
    """Reads the files that a program includes, up to a limit on their total length."""

    def __init__(self, encoding: str) -> None:
        self.encoding = encoding
        self.characters = 0

    def read(self, path: Path) -> str:
        try:
            if not path.is_file():
                raise Untranslatable(f"there is no file {str(path)!r}")
            with path.open(encoding=self.encoding) as source:
                return self.counted(_plain(source.read(MAX_CHARACTERS + 1)))
        except (OSError, ValueError) as error:
            raise Untranslatable(f"{str(path)!r} cannot be read as {self.encoding}") from error

    def counted(self, text: str) -> str:
        self.characters += len(text) + 1
        if self.characters > MAX_CHARACTERS:
            raise Untranslatable(f"the document includes more than {MAX_CHARACTERS:,} characters")
        return text


def parts_of(
    text: str, is_document: bool | None, folder: Path, reader: Reader
) -> tuple[list[Part], bool]:
    """The parts, and whether they are a document's.

    Unless told, text is a document if it has front matter or a fenced chunk of R.
    The files that it includes are looked for from `folder`.
    """
    text = _plain(text)
    if is_document is None:
        has_chunks = any(isinstance(block, _Chunk) for block in _blocks(text))
        is_document = has_chunks or text.startswith("---\n")
    if not is_document:
        return [Part(text, 1, is_code=True)], False
    parts = _Knitting(reader).parts(text, folder, ())
    return [part for part in parts if part.is_code or part.text.strip()], True


def _plain(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))


def _blocks(text: str) -> Iterator[Part | _Chunk]:
    """Prose and chunks in turn. Another language's chunk stays in the prose."""
    lines = text.split("\n")
    prose_from = at = 0
    while at < len(lines):
        opening = _OPENING.fullmatch(lines[at])
        at += 1
        if opening is None:
            continue
        start = at
        while at < len(lines) and not _closes(lines[at], opening["fence"]):
            at += 1
        at += 1
        if header := _R_HEADER.fullmatch(opening["header"]):
            body = [line.removeprefix(opening["indent"]) for line in lines[start : at - 1]]
            count = next((n for n, line in enumerate(body) if not line.startswith("#|")), len(body))
            yield Part("\n".join(lines[prose_from : start - 1]), prose_from + 1)
            code = "\n".join([""] * count + body[count:])
            yield _Chunk(start, header["options"] or "", body[:count], code)
            prose_from = at
    yield Part("\n".join(lines[prose_from:]), prose_from + 1)


def _closes(line: str, fence: str) -> bool:
    bare = line.strip(" \t>")
    return bare.startswith(fence) and not bare.strip(fence[0])


class _Knitting:
    """One pass over a document and all that it includes. `within` are the files being read."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.defaults: Options = {}
        self.labelled: dict[str, str] = {}

    def parts(self, text: str, folder: Path, within: tuple[Path, ...]) -> Iterator[Part]:
        front = _FRONT_MATTER.match(text)
        if not within and front:
            self.defaults = chunk_options.of_front_matter(front[1])
        blocks = list(_blocks(text))
        if not within and front and (code := chunk_options.parameters(front[1])):
            blocks.insert(1, _Chunk(0, "", [], code))
        for chunk in (block for block in blocks if isinstance(block, _Chunk)):
            with suppress(RSyntaxError):
                if (label := string_of(chunk.options.get("label"))) and chunk.code.strip():
                    self.labelled.setdefault(label, chunk.code)
        file = within[-1].name if within else None
        for block in blocks:
            found = self.block(block, folder, within)
            yield from (part if part.file else part._replace(file=file) for part in found)

    def block(self, block: Part | _Chunk, folder: Path, within: tuple[Path, ...]) -> list[Part]:
        if isinstance(block, Part):
            return list(self.prose(block, folder, within))
        try:
            return self.chunk(block, self.defaults | block.options, folder, within)
        except RSyntaxError:
            reason = "the chunk's options are not valid"
        except Untranslatable as refusal:
            reason = str(refusal)
        source = "\n".join([f"{{r{block.header}}}", *block.option_lines, block.code.strip("\n")])
        return [_lost(source, block.line, reason)]

    def prose(self, prose: Part, folder: Path, within: tuple[Path, ...]) -> Iterator[Part]:
        """The text, with what it includes, and then the inline code that has an effect."""
        lines, start = prose.text.split("\n"), 0
        for at, line in enumerate([*lines, ""]):
            included = _INCLUDE.fullmatch(line)
            if included or at == len(lines):
                text = Part("\n".join(lines[start:at]), prose.line + start)
                yield from (text, *_inline_code(text))
                start = at + 1
            if included:
                try:
                    yield from self.document(included[1], folder, within)
                except Untranslatable as refusal:
                    yield _lost(line, prose.line + at, str(refusal))

    def chunk(
        self, chunk: _Chunk, options: Options, folder: Path, within: tuple[Path, ...]
    ) -> list[Part]:
        if (string_of(options.get("engine")) or "R").upper() != "R":
            return [Part(f"```\n{chunk.code}\n```", chunk.line)]
        condition = options.get("eval", _TRUE)
        runs = known_flag(condition)
        if number_of(condition) is not None or is_call(condition, "c", ":", "-"):
            raise Untranslatable("`eval` is covered as a condition, not as statements' numbers")
        if "child" in options:
            if runs is None:
                raise Untranslatable("a child document is covered only if it is sure to run")
            names = _written_out(options, "child") if runs else []
            return [part for name in names for part in self.document(name, folder, within)]
        code = self.code(chunk, options, folder) if runs is not False else chunk.code
        may_fail = known_flag(options.get("error", _FALSE)) is True
        if runs is None:
            wrapped = f"if ({deparse(condition)}) {{\n{code}\n}}"
            return [Part(wrapped, chunk.line, True, may_fail=may_fail, is_conditional=True)]
        if runs and "opts_chunk" in code:
            with suppress(RSyntaxError):
                self.defaults |= chunk_options.set_by(parse(code))
        for name in _READ_CHUNKS.findall(code) if runs else ():
            _, *pieces = _CHUNK_MARK.split(self.reader.read(folder / name))
            self.labelled |= dict(zip(pieces[::2], pieces[1::2], strict=True))
        return [Part(code, chunk.line + 1, True, runs, may_fail)]

    def code(self, chunk: _Chunk, options: Options, folder: Path) -> str:
        """The chunk's own code, or that which its options put in its place."""
        code = chunk.code
        if "file" in options:
            code = "\n".join(
                self.reader.read(folder / name) for name in _written_out(options, "file")
            )
        elif "code" in options:
            code = "\n".join(_written_out(options, "code"))
        elif "ref.label" in options:
            labels = re.split(r"[,;]", ",".join(_written_out(options, "ref.label")))
            code = "\n".join(f"<<{label.strip()}>>" for label in labels if label.strip())
        elif not code.strip():
            code = self.labelled.get(string_of(options.get("label")) or "", code)
        for _ in range(MAX_INCLUSIONS):
            code, count = _REFERENCE.subn(lambda found: self.referenced(found[1]), code)
            if not count:
                return code
        raise Untranslatable(f"chunks refer to each other more than {MAX_INCLUSIONS} levels deep")

    def referenced(self, label: str) -> str:
        if label not in self.labelled:
            raise Untranslatable(f"there is no chunk with the label {label!r}")
        return self.reader.counted(self.labelled[label])

    def document(self, name: str, folder: Path, within: tuple[Path, ...]) -> list[Part]:
        path = folder / name
        text = self.reader.read(path)
        if path.resolve() in within or len(within) >= MAX_INCLUSIONS:
            raise Untranslatable(f"{name} includes itself, or over {MAX_INCLUSIONS} files in a row")
        return list(self.parts(text, path.parent, (*within, path.resolve())))


def _lost(source: str, line: int, reason: str) -> Part:
    return Part(source, line, is_code=True, runs=False, obstacle=reason)


def _written_out(options: Options, name: str) -> list[str]:
    strings = known_strings(options[name])
    if strings is None:
        raise Untranslatable(f"the chunk option `{name}` is covered only with its text in quotes")
    return strings


def _inline_code(prose: Part) -> Iterator[Part]:
    """Inline code that only shows a value stays in the prose."""
    line, counted_to = prose.line, 0
    for found in _INLINE.finditer(prose.text):
        line, counted_to = line + prose.text.count("\n", counted_to, found.start()), found.start()
        with suppress(RSyntaxError):
            if any(map(_has_effect, parse(found[1]))):
                yield Part(found[1], line, is_code=True)


def _has_effect(statement: Node) -> bool:
    calls = (
        function_name(node) or "" for node in descendants(statement) if isinstance(node, Apply)
    )
    return bool(assigned_names(statement)) or any(map(_MOVES_THE_STREAM.fullmatch, calls))
