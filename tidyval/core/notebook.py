"""A printout as HTML, for notebooks."""

import re
from html import escape

import polars as pl

_HEADING = re.compile(r"(?:══|──|#) (.+?)[ ═─]*")
_TEXT = '<pre style="margin:0.2em 0 0.6em 1em">{}</pre>'


def printout_html(text: str, table: pl.DataFrame | None = None) -> str:
    """Headings stand out, and what is under each keeps its columns. `table` comes last."""
    parts: list[str] = []
    lines: list[str] = []

    def end_section() -> None:
        if body := "\n".join(lines).strip("\n"):
            parts.append(_TEXT.format(escape(body)))
        lines.clear()

    for line in text.splitlines():
        if heading := _HEADING.fullmatch(line):
            end_section()
            parts.append(f"<div><strong>{escape(heading[1])}</strong></div>")
        else:
            lines.append(line)
    end_section()
    return f"<div>{''.join(parts)}{'' if table is None else table._repr_html_()}</div>"
