"""Lines of Python, with the source's comments and blank lines in their places."""

import ast
import re

from tidyval.translator.translator import Translator

_ATOM = re.compile(r"[A-Za-z_]\w*|[1-9]\d*", re.ASCII)


def comment(text: str) -> list[str]:
    """Any text as comment lines, with nothing in it that could end a comment."""
    lines = (line.expandtabs(4).rstrip() for line in text.splitlines() or [""])
    printable = ("".join(c if c.isprintable() else " " for c in line) for line in lines)
    return [f"# {line}".rstrip() for line in printable]


def source_comment(text: str) -> str:
    return "# " + " ".join(line[2:] for line in comment(re.sub(r"^#+'? ?", "", text))).rstrip()


def rendered(t: Translator, text: str, lead: str = "") -> str:
    """An expression without needless brackets, and with the comments on its steps put back."""
    python = text if _ATOM.fullmatch(text) else ast.unparse(ast.parse(text, mode="eval"))
    if not t.step_comments:
        return lead + python
    for number, (start, end) in enumerate(t.step_comments):
        marker = "." + t.marker(number)
        if marker not in python:
            continue
        notes = [t.comments.pop(at) for at in list(t.comments) if start <= at < end]
        own_line = t.source[start:end].lstrip(" \t").startswith("\n")
        block = "\n" * own_line + "".join(f"  {source_comment(note)}\n" for note in notes)
        python = python.replace(marker, block, 1).replace(marker, "")
    try:
        ast.parse(python, mode="eval")
    except SyntaxError:
        python = f"(\n{python}\n)"
    return lead + python


def comments_before(t: Translator, offset: int) -> list[str]:
    lines = []
    while t.comments and (start := next(iter(t.comments))) < offset:
        lines += [""] * after_blank_line(t.source, start)
        lines.append(source_comment(t.comments.pop(start)))
    return lines


def after_blank_line(source: str, offset: int) -> bool:
    before = source[max(offset - 200, 0) : offset].rstrip(" \t")
    return before.endswith("\n") and before[:-1].rstrip(" \t").endswith("\n")


def indented(lines: list[str]) -> list[str]:
    has_code = any(line and not line.startswith("#") for line in lines)
    return [f"    {line}" if line else "" for line in (lines if has_code else [*lines, "pass"])]
