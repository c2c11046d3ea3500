"""The files around a document: its project's root, and the scripts that it sources."""

from collections.abc import Iterator
from pathlib import Path

from tidyval.rbase.files import project_root
from tidyval.rlang.syntax.nodes import Node, RSyntaxError
from tidyval.rlang.syntax.parser import parse
from tidyval.translator.calls import Call
from tidyval.translator.code import Untranslatable
from tidyval.translator.documents import MAX_INCLUSIONS, Part, Reader
from tidyval.translator.translator import as_call
from tidyval.translator.tree import flag_of, string_of

_JOINERS = {"here": "/", "file.path": "/", "paste0": ""}


def written_path(node: Node | None, folder: Path) -> Path | None:
    """The file that a string or `here()` names, looked for from the folder and then the root.

    knitr runs a document in its own folder, and RStudio runs a script in its project's.
    """
    text = written_text(node, folder)
    if text is None or "://" in text or "\0" in text:
        return None
    beside, from_root = folder / text, project_root(folder) / text
    try:
        return from_root if from_root.exists() and not beside.exists() else beside
    except OSError:
        return None


def written_text(node: Node | None, folder: Path) -> str | None:
    call = as_call(node)
    if call is None or call.name not in _JOINERS or any(name for name, _ in call.arguments):
        return string_of(node)
    parts = [written_text(part, folder) for part in call.operands]
    root = [str(project_root(folder))] if call.name == "here" else []
    return None if None in parts else _JOINERS[call.name].join([*root, *map(str, parts)])


def with_sourced_files(
    parts: list[Part], folder: Path, reader: Reader, within: tuple[Path, ...] = ()
) -> Iterator[Part]:
    """The parts, with each top-level `source()` replaced by the code of its file."""
    for part in parts:
        if not (part.is_code and part.runs and "source" in part.text) or part.is_conditional:
            yield part
            continue
        try:
            nodes = parse(part.text)
        except RSyntaxError:
            nodes = []
        start, line = 0, part.line
        for node in nodes:
            call = as_call(node)
            if call is None or call.name != "source" or call.package not in (None, "base"):
                continue
            before, own = part.text[start : node.span.start], part.text[slice(*node.span)]
            yield part._replace(text=before, line=line)
            line += before.count("\n")
            try:
                yield from _sourced(call, part, folder, reader, within)
            except Untranslatable as refusal:
                yield Part(own, line, True, False, file=part.file, obstacle=str(refusal))
            line += own.count("\n")
            start = len(part.text) - len(part.text[node.span.end :].lstrip("; \t"))
        yield part._replace(text=part.text[start:], line=line)


def _sourced(
    call: Call, part: Part, folder: Path, reader: Reader, within: tuple[Path, ...]
) -> list[Part]:
    given = call.bind("file local? echo? print.eval? encoding?")
    path = written_path(given["file"], folder)
    if path is None:
        raise Untranslatable("source() is covered only for a local file whose name is written out")
    text = reader.read(path)
    if path.resolve() in within or len(within) >= MAX_INCLUSIONS:
        raise Untranslatable(f"{path.name} sources itself, or over {MAX_INCLUSIONS} files in a row")
    prints = flag_of(given.get("print.eval") or given.get("echo")) is True
    script = Part(text, 1, True, may_fail=part.may_fail, file=path.name, prints=prints)
    return list(with_sourced_files([script], folder, reader, (*within, path.resolve())))
