"""A script, or an R Markdown or Quarto document, as prose and chunks of R."""

import re
from typing import NamedTuple

_OPENING = re.compile(r"(?P<indent>[ \t>]*)(?P<fence>`{3,}|~{3,})(?P<header>[^`]*|\s*\{.*\}\s*)")
_R_HEADER = re.compile(r"\s*\{\s*r(?P<options>[\s,].*)?\}\s*", re.IGNORECASE)
_IN_SET_UP = re.compile(r"^(?:knitr::)?opts_chunk\$set\([^)]{0,999}?\beval\s*=\s*(\w+)", re.M)
_IN_FRONT_MATTER = re.compile(r"^[ \t]+eval:[ \t]*(\w+)", re.MULTILINE)


class Part(NamedTuple):
    """Prose or R. `line` is where its text starts, and `runs` and `may_fail` are
    the chunk options `eval` and `error`."""

    text: str
    line: int
    is_code: bool = False
    runs: bool = True
    may_fail: bool = False


def parts_of(text: str, *, is_document: bool | None = None) -> list[Part]:
    """Unless told, text is a document if it has front matter or a fenced chunk of R."""
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    parts = [] if is_document is False else _chunks(text)
    if is_document or any(part.is_code for part in parts) or (parts and text.startswith("---\n")):
        return parts
    return [Part(text, 1, is_code=True)]


def _is_on(setting: re.Match[str] | None, default: bool) -> bool:
    return default if setting is None else setting[1] not in ("F", "FALSE", "false", "no")


def _chunks(text: str) -> list[Part]:
    lines = text.split("\n")
    front_matter = text.partition("\n---")[0] if text.startswith("---") else ""
    default = _is_on(_IN_FRONT_MATTER.search(front_matter), True)
    parts = []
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
        header = _R_HEADER.fullmatch(opening["header"])
        if header is None:
            continue
        body = [line.removeprefix(opening["indent"]) for line in lines[start : at - 1]]
        options = "\n".join([*(x for x in body if x.startswith("#|")), header["options"] or ""])
        runs, may_fail = (re.search(rf"\b{o}\s*[:=]\s*(\w+)", options) for o in ("eval", "error"))
        code = "\n".join("" if line.startswith("#|") else line for line in body)
        parts.append(Part("\n".join(lines[prose_from : start - 1]), prose_from + 1))
        parts.append(Part(code, start + 1, True, _is_on(runs, default), _is_on(may_fail, False)))
        default, prose_from = _is_on(_IN_SET_UP.search(code), default), at
    parts.append(Part("\n".join(lines[prose_from:]), prose_from + 1))
    return [part for part in parts if part.is_code or part.text.strip()]


def _closes(line: str, fence: str) -> bool:
    bare = line.strip(" \t>")
    return bare.startswith(fence) and not bare.strip(fence[0])
