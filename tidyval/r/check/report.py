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

from tidyval.core.corrections import corrections
from tidyval.core.files import write_whole
from tidyval.core.frozen import frozen
from tidyval.core.printing import table_lines
from tidyval.r.script.program import Program
from tidyval.r.script.source import has_small_data, source_of

Verdict: TypeAlias = Literal[
    "equal",
    "close",
    "tie",
    "statistical",
    "known difference",
    "not checked",
    "not proven",
    "different",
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
_UNPROVEN = ("not checked", "not proven")
_LINE_WIDTH = 100
_COLOURS = {"different": "#d1242f"} | dict.fromkeys((*_UNPROVEN, "known difference"), "#9a6700")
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
    corrections: tuple[str, ...] = ()
    """For a known difference: those that make R's plain script give another result."""


@frozen
class Report:
    """The result of `cross_check`. `versions` are those of R and of the packages it attached.

    `packages` are those whose functions and engines the pipeline uses, the most telling first.
    """

    findings: tuple[Finding, ...]
    versions: Mapping[str, str]
    _program: Program | str
    packages: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        """Whether every quantity was computed on both sides, and shown to agree."""
        verdicts = {finding.verdict for finding in self.findings}
        return bool(verdicts) and verdicts.isdisjoint(("different", *_UNPROVEN))

    @property
    def corrections(self) -> list[str]:
        """The corrections because of which R's plain script, `r_code`, prints other numbers."""
        return list(dict.fromkeys(name for f in self.findings for name in f.corrections))

    @property
    def first_problem(self) -> Finding | None:
        """The earliest finding that is different or not proven."""
        return next((f for f in self.findings if f.verdict in ("different", *_UNPROVEN)), None)

    def __bool__(self) -> bool:
        return self.ok

    @property
    def first_difference(self) -> Finding | None:
        """The earliest finding whose verdict is "different"."""
        return next((f for f in self.findings if f.verdict == "different"), None)

    @property
    def table(self) -> pl.DataFrame:
        """One row for each quantity. `max_diff` is the largest |ours - R|, relative to its size."""
        rows = [[getattr(finding, name) for name in _SCHEMA] for finding in self.findings]
        return pl.DataFrame(rows, _SCHEMA, orient="row")

    @cached_property
    def r_code(self) -> str:
        """The plain script, as `to_r` writes it, with its data unless those are very large."""
        return self._source(data=True)

    def _source(self, data: bool) -> str:
        program = self._program
        if isinstance(program, str):
            return program
        return source_of(program, data and has_small_data(program))

    @property
    def headline(self) -> str:
        """Two lines: what was found, and which R it was compared with."""
        return f"{_shortened(self._outcome())}\n{self._compared_with()}"

    def _outcome(self) -> str:
        if first := self.first_difference:
            return f"Different from R, first at {first.stage}: {first.quantity}."
        if first := self.first_problem:
            return f"Not proven: nothing shows that R agrees at {first.stage}: {first.quantity}."
        if not self.findings:
            return "Not proven: there was nothing to compare."
        verdicts = [finding.verdict for finding in self.findings]
        if "known difference" in verdicts:
            count = max(len(self.corrections), 1)
            made = "a correction" if count == 1 else f"{count} corrections"
            return f"Agrees with R, but for {made}: a plain R script gives other results."
        if "statistical" in verdicts:
            return "Agrees with R, as nearly as R agrees with itself under another seed."
        but = ", apart from ties" * ("tie" in verdicts)
        nearly = ", or very nearly" * ("close" in verdicts)
        return f"Agrees with R: all {len(verdicts)} results are the same{nearly}{but}."

    def _compared_with(self) -> str:
        line = f"Compared with R {self.versions['R']}"
        for name in (name for name in self.packages if name in self.versions):
            if len(longer := f"{line}, {name} {self.versions[name]}") < _LINE_WIDTH:
                line = longer
        return f"{line}."

    def _lead(self) -> list[str]:
        first = self.first_difference or self.first_problem
        lines = [f"Why: {first.note}"] if first and first.note else []
        for name in self.corrections:
            entry = corrections()[name]
            switch = " tv.set_corrections(False) gives R's result." * entry.switchable
            lines.append(f"Corrected: {entry.case}. R: {entry.r}. Here: {entry.tidyval}.{switch}")
        return lines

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
        tables = _aligned(self._worst_cells()), _aligned(self._cells())
        blocks = [self.headline.split("\n"), self._lead(), *tables, self._notes()]
        return "\n\n".join("\n".join(map(_printable, lines)) for lines in blocks if lines)

    def _repr_html_(self) -> str:
        colour = _COLOURS["different" if self.first_difference else "not checked"]
        versions = ", ".join(f"{name} {version}" for name, version in self.versions.items())
        notes = "".join(f"<li>{escape(note)}</li>" for note in self._notes())
        headline = "<br>".join(map(escape, self.headline.split("\n")))
        lead = "".join(f"<p>{escape(line)}</p>" for line in self._lead())
        return (
            f'<div><p style="font-weight:600;color:{_GREEN if self.ok else colour}">'
            f"{headline}</p>{lead}{_html_table(self._worst_cells())}"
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
            "corrections": self.corrections,
            "versions": self.versions,
            "findings": findings,
            "r_code": self._source(data=False),
        }
        return _written(json.dumps(content, indent=2, ensure_ascii=False, default=str), path)


def _shortened(line: str) -> str:
    line = _printable(line)
    return line if len(line) <= _LINE_WIDTH else f"{line[: _LINE_WIDTH - 3]}..."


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
