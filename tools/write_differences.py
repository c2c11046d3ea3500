"""Write docs/differences.md from the registry: `python tools/write_differences.py`."""

from itertools import groupby
from pathlib import Path

from tidyval.core.corrections import Difference, differences

PAGE = Path(__file__).parents[1] / "docs" / "differences.md"

_OPENING = """\
# Differences from R

tidyval gives R's answer wherever that is a true answer to the question asked. Where R is silently
wrong, tidyval corrects the result or refuses the call. This page lists those cases, and the smaller
ones that follow from using Python. [Coming from R](../vignettes/03-coming-from-r.md) shows three of
them side by side. [Translating R](translate.md#where-translated-code-stops) has those of
translated base R and dplyr. A name in italics is the one that a `cross_check` report cites.
`tv.set_corrections(False)` gives R's own number for those that are marked as switchable."""

_NOT_COMPARED = {
    "Calibration and thresholds": """\
R calibrates through the probably package, which is not part of the R that tidyval is checked
against. So R's behaviour in these cases has not been compared.""",
    "Ties": "In these cases the data leave the result to rounding, in R as well as here.",
}


def _row(entry: Difference) -> str:
    named = f"{entry.case} (*{entry.name}*)" if entry.name and entry.r else entry.case
    named += ", switchable" * entry.switchable
    return f"| {' | '.join(cell for cell in (named, entry.r, entry.tidyval) if cell)} |"


def page() -> str:
    parts = [_OPENING]
    for stage, entries in groupby(differences(), lambda entry: entry.stage):
        parts.append(f"## {stage}")
        for is_compared, run in groupby(entries, lambda entry: entry.r is not None):
            head = "| Case | R | tidyval |\n|---|---|---|"
            if not is_compared:
                head = f"{_NOT_COMPARED[stage]}\n\n| Case | tidyval |\n|---|---|"
            parts.append("\n".join([head, *map(_row, run)]))
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
