"""The table of results in docs/benchmarks.md."""

import math
import platform
import re
import statistics
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from joblib import cpu_count

from tidyval import r

PAGE = Path(__file__).parent.parent / "docs" / "benchmarks.md"
HEADING = "## Results"
SUMMARY, METHOD = "## Summary", "## Method"
# A contest in which both sides are quicker than this has no goal.
TOO_SHORT_TO_MATTER = 0.002


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


class Row(NamedTuple):
    family: str
    job: str
    size: str
    seconds: float
    megabytes: float
    peers: Mapping[str, float]
    goal: float
    tenfold: float | None

    @property
    def ratio(self) -> float:
        """The speed-up over the fastest peer."""
        return min(self.peers.values(), default=math.inf) / self.seconds

    @property
    def has_goal(self) -> bool:
        slowest = max(self.seconds, min(self.peers.values(), default=0))
        return bool(self.peers) and slowest >= TOO_SHORT_TO_MATTER

    @property
    def is_missed(self) -> bool:
        return self.has_goal and self.ratio < self.goal

    def _growth(self) -> str:
        return "" if self.tenfold is None else f"{self.tenfold / self.seconds:.1f}x"

    def _peers(self) -> str:
        return ", ".join(
            f"{name} {duration(took)} ({took / self.seconds:.1f}x)"
            for name, took in self.peers.items()
        )

    def __str__(self) -> str:
        parts = [
            duration(self.seconds),
            f"{self.megabytes:.0f} MB" if self.megabytes >= 100 else "",
            self._growth() and f"{self._growth()} as long on ten times the rows",
            self._peers(),
            f"MISSED the goal of {self.goal:g}x" * self.is_missed,
        ]
        return f"{self.job} [{self.size}]: " + "; ".join(filter(None, parts))

    def markdown(self) -> str:
        ratio = f"**{self.ratio:.2f}x**" if self.is_missed else f"{self.ratio:.1f}x"
        verdict = [ratio if self.peers else "", f"{self.goal:g}x" if self.has_goal else ""]
        own = [duration(self.seconds), self._growth(), f"{self.megabytes:.0f}"]
        cells = [self.family, self.job, self.size, *verdict, *own, self._peers()]
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]]


def _times(cell: str) -> float:
    return float(cell.strip("*x") or math.inf)


def _summary(lines: Sequence[str]) -> list[str]:
    families = defaultdict(list)
    for family, _, _, ratio, goal, *_ in map(_cells, lines):
        if goal:
            families[family].append(ratio)
    table = [
        "| Family | Reach their goal | Speed-up: least | median | most |",
        "|---|--:|--:|--:|--:|",
    ]
    for family, cells in sorted(families.items()):
        ratios, reached = list(map(_times, cells)), sum("*" not in cell for cell in cells)
        spread = " | ".join(f"{each(ratios):.1f}x" for each in (min, statistics.median, max))
        table.append(f"| {family} | {reached} of {len(cells)} | {spread} |")
    return table


def write_table(rows: Sequence[Row], whole_families: Collection[str] = ()) -> None:
    """Put these rows in the page. They replace their own contests, and all of `whole_families`."""
    text = PAGE.read_text("utf-8")
    measured = {tuple(_cells(row.markdown())[:3]) for row in rows}
    earlier = [line for line in text.split(HEADING)[1].splitlines() if line.startswith("| ")][1:]
    lines = [row.markdown() for row in rows] + [
        line
        for line in earlier
        if tuple(_cells(line)[:3]) not in measured and _cells(line)[0] not in whole_families
    ]
    lines.sort(
        key=lambda line: (
            _times(_cells(line)[3]) / _times(_cells(line)[4]) if _cells(line)[4] else math.inf
        )
    )
    libraries = ("polars", "numpy", "numba", "scikit-learn")
    machine = (
        f"{platform.system()} {platform.machine()}, {cpu_count()} cores; "
        f"Python {platform.python_version()}, "
        + ", ".join(f"{name} {version(name)}" for name in libraries)
        + f"; R {r.eval('as.character(getRversion())')}."
    )
    parts = [
        text.split(SUMMARY)[0] + SUMMARY,
        f"Each speed-up is over the fastest peer. {machine}",
        "\n".join(_summary(lines)),
        text[text.index(METHOD) : text.index(HEADING)] + HEADING,
        "The worst come first, and misses are in bold.",
        "| Family | Job | Size | Speed-up | Goal | tidyval | Growth | Peak MB | Peers |\n"
        "|---|---|---|--:|--:|--:|--:|--:|---|\n" + "\n".join(lines),
    ]
    PAGE.write_text("\n\n".join(parts) + "\n", "utf-8")
