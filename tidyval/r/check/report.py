"""What a cross-check found, for a terminal, a notebook, a web page or a program."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import polars as pl

from tidyval.core.files import write_whole
from tidyval.core.frozen import frozen
from tidyval.core.printing import table_lines
from tidyval.r.script.program import Program
from tidyval.r.script.source import has_small_data, source_of

Verdict: TypeAlias = Literal[
    "equal", "close", "tie", "statistical", "known difference", "not checked", "different"
]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
"""From the best to the worst."""

_SCHEMA = {
    "stage": pl.String,
    "quantity": pl.String,
    "max_diff": pl.Float64,
    "tolerance": pl.Float64,
    "verdict": pl.String,
}
_COLOURS = {"different": "#d1242f", "not checked": "#9a6700", "known difference": "#9a6700"}
_GREEN = "#1a7f37"
_PAGE_STYLE = (
    "body{font:15px/1.5 system-ui,sans-serif;margin:2em auto;max-width:70em;padding:0 1em}"
    "table{border-collapse:collapse;margin:1em 0}td,th{border-bottom:1px solid #ddd}"
    "pre{background:#f6f8fa;overflow:auto;padding:1em}"
)


class Mismatch(NamedTuple):
    """One value that differs. `row` is zero-based."""

    column: str
    row: int
    tidyval: Any
    r: Any


@dataclass(frozen=True)
class Finding:
    """The verdict on one quantity, with the reason for it and the rows that differ most."""

    stage: str
    quantity: str
    verdict: Verdict
    max_diff: float | None = None
    tolerance: float | None = None
    note: str = ""
    worst: tuple[Mismatch, ...] = ()


@frozen
class Report:
    """The result of `cross_check`. `versions` are those of R and of the packages it attached."""

    findings: tuple[Finding, ...]
    versions: Mapping[str, str]
    _program: Program | str

    @property
    def ok(self) -> bool:
        """Whether every stage was checked, and agrees or differs by a known correction."""
        return all(f.verdict not in ("different", "not checked") for f in self.findings)

    def __bool__(self) -> bool:
        return self.ok

    @property
    def first_difference(self) -> Finding | None:
        """The earliest finding whose verdict is "different"."""
        return next((f for f in self.findings if f.verdict == "different"), None)

    @property
    def table(self) -> pl.DataFrame:
        """One row for each quantity. `max_diff` is the largest |ours - R| / max(1, |R|)."""
        rows = [[getattr(finding, name) for name in _SCHEMA] for finding in self.findings]
        return pl.DataFrame(rows, _SCHEMA, orient="row")

    @cached_property
    def r_code(self) -> str:
        """The script that R replayed, with its data unless those are very large."""
        return self._source(data=True)

    def _source(self, data: bool) -> str:
        program = self._program
        if isinstance(program, str):
            return program
        return source_of(program, data and has_small_data(program))

    @property
    def headline(self) -> str:
        r = f"R {self.versions['R']}"
        if first := self.first_difference:
            return f"Different from {r}, first at {first.stage}: {first.quantity}."
        verdicts = [finding.verdict for finding in self.findings]
        if unchecked := verdicts.count("not checked"):
            return f"Not proven: {unchecked} of {len(verdicts)} quantities could not be checked."
        counts = ", ".join(f"{verdicts.count(v)} {v}" for v in VERDICTS if v in verdicts)
        but = " but for known differences" * ("known difference" in verdicts)
        return f"Agrees with {r}{but}: {counts}."

    def _cells(self) -> list[list[str]]:
        rows = [
            [f.stage, f.quantity, _figure(f.max_diff), _figure(f.tolerance), f.verdict]
            for f in self.findings
        ]
        return [list(_SCHEMA), *rows]

    def _worst_cells(self) -> list[list[str]]:
        worst = self.first_difference.worst if self.first_difference else ()
        rows = [[m.column, str(m.row), repr(m.tidyval), repr(m.r)] for m in worst]
        return [["column", "row", "tidyval", "R"], *rows] if rows else []

    def _notes(self) -> list[str]:
        return [f"{f.stage}, {f.quantity} ({f.verdict}): {f.note}" for f in self.findings if f.note]

    def __repr__(self) -> str:
        first = self.first_difference
        lead = [self.headline, *([first.note] if first and first.note else [])]
        blocks = [lead, _aligned(self._worst_cells()), _aligned(self._cells()), self._notes()]
        return "\n\n".join("\n".join(map(_printable, lines)) for lines in blocks if lines)

    def _repr_html_(self) -> str:
        colour = _COLOURS["different" if self.first_difference else "not checked"]
        versions = ", ".join(f"{name} {version}" for name, version in self.versions.items())
        notes = "".join(f"<li>{escape(note)}</li>" for note in self._notes())
        return (
            f'<div><p style="font-weight:600;color:{_GREEN if self.ok else colour}">'
            f"{escape(self.headline)}</p>{_html_table(self._worst_cells())}"
            f"{_html_table(self._cells())}<ul>{notes}</ul><details><summary>R code</summary>"
            f"<pre>{escape(self._source(data=False))}</pre>"
            f"<p>{escape(versions)}</p></details></div>"
        )

    def to_html(self, path: str | PathLike[str] | None = None) -> str:
        """The report as a web page, which is also written to `path` if one is given."""
        page = (
            '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
            f"<title>tidyval cross-check</title><style>{_PAGE_STYLE}</style></head>"
            f"<body>{self._repr_html_()}</body></html>\n"
        )
        return _written(page, path)

    def to_json(self, path: str | PathLike[str] | None = None) -> str:
        """The report as JSON, which is also written to `path` if one is given."""
        findings = [
            {name: _for_json(value) for name, value in vars(finding).items()}
            for finding in self.findings
        ]
        content = {
            "ok": self.ok,
            "headline": self.headline,
            "versions": self.versions,
            "findings": findings,
            "r_code": self._source(data=False),
        }
        return _written(json.dumps(content, indent=2, ensure_ascii=False, default=str), path)


def _written(text: str, path: str | PathLike[str] | None) -> str:
    if path is not None:
        write_whole(Path(path), text.encode())
    return text


def _for_json(value: Any) -> Any:
    if isinstance(value, Mismatch):
        return {name: _for_json(part) for name, part in value._asdict().items()}
    if isinstance(value, tuple):
        return [_for_json(item) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:.2g}"


def _printable(line: str) -> str:
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in line)


def _aligned(cells: list[list[str]]) -> list[str]:
    return table_lines(list(zip(*cells, strict=True)), left=len(cells[0]), gap=2) if cells else []


def _html_table(cells: list[list[str]]) -> str:
    def line(tag: str, row: list[str]) -> str:
        colour = f";color:{_COLOURS[row[-1]]}" if row[-1] in _COLOURS else ""
        style = f'style="text-align:left;padding:.2em .8em{colour}"'
        return "<tr>" + "".join(f"<{tag} {style}>{escape(cell)}</{tag}>" for cell in row) + "</tr>"

    rows = "".join(line("td" if at else "th", row) for at, row in enumerate(cells))
    return f"<table>{rows}</table>" if rows else ""
