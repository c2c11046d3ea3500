"""The table of results in docs/benchmarks.md."""

import math
import platform
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from joblib import cpu_count

from tidyval import r

PAGE = Path(__file__).parent.parent / "docs" / "benchmarks.md"
HEADING = "## Results"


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
            f"MISSED the goal of {self.goal:g}x" * (self.ratio < self.goal),
        ]
        return f"{self.job} [{self.size}]: " + "; ".join(filter(None, parts))

    def markdown(self) -> str:
        ratio = f"{self.ratio:.1f}x" if self.ratio >= self.goal else f"**{self.ratio:.2f}x**"
        verdict = [ratio, f"{self.goal:g}x"] if self.peers else ["", ""]
        own = [duration(self.seconds), self._growth(), f"{self.megabytes:.0f}"]
        cells = [self.family, self.job, self.size, *verdict, *own, self._peers()]
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def write_table(rows: Sequence[Row]) -> None:
    libraries = ("polars", "numpy", "numba", "scikit-learn")
    timed = [row for row in rows if row.peers]
    lines = [
        HEADING,
        "",
        f"{platform.system()} {platform.machine()}, {cpu_count()} cores; "
        f"Python {platform.python_version()}, "
        + ", ".join(f"{name} {version(name)}" for name in libraries)
        + f"; R {r.eval('as.character(getRversion())')}. "
        f"{sum(row.ratio >= row.goal for row in timed)} of {len(timed)} contests reach their goal. "
        "The worst come first, and misses are in bold.",
        "",
        "| Family | Job | Size | Speed-up | Goal | tidyval | Growth | Peak MB | Peers |",
        "|---|---|---|--:|--:|--:|--:|--:|---|",
        *(row.markdown() for row in sorted(rows, key=lambda row: row.ratio / row.goal)),
    ]
    PAGE.write_text(PAGE.read_text("utf-8").split(HEADING)[0] + "\n".join(lines) + "\n", "utf-8")
