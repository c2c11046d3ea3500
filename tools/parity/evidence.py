"""Which of R's functions the tests compare with, read from R's recorded answers.

This is a quick screen of the tests' text. `ran.py` settles it from what a run executes.
"""

import json
import re
from pathlib import Path
from typing import Any

from tools.parity.surface import ROOT, Function


def compared(functions: list[Function]) -> set[str]:
    """The names of the functions that one test module calls both in R and in Python."""
    found = set()
    for recording in sorted((ROOT / "tests").rglob("recordings/*.jsonl")):
        module = recording.parent.parent / f"{recording.stem}.py"
        in_r, source = _called_in_r(recording), module.read_text("utf-8")
        in_python = set(re.findall(r"\.(\w+)", source))
        by_name = "getattr(" in source
        found.update(
            function.name
            for function in functions
            if function.twins and function.twins[0].name in in_r
            if by_name or function.value.__name__ in in_python or _is_shared(source)
        )
    return found


def _is_shared(source: str) -> bool:
    """Whether the module leaves some calls to a contract suite or to the translator."""
    return "contract(" in source or "translate" in source


def _called_in_r(recording: Path) -> set[str]:
    lines = recording.read_text("utf-8").strip().split("\n")[1:]
    return {name for line in lines for name in called_in(json.loads(line))}


def called_in(entry: dict[str, Any]) -> set[str]:
    """The functions that the R code of a recorded answer calls."""
    called = set(re.findall(r"[A-Za-z][\w.]*(?=\()|(?<=::)[\w.]+", entry["code"]))
    # A test of a whole family looks its functions up, and names the answers after them.
    attributes = entry.get("value", [])[2:]
    if "get(name)" in entry["code"] and attributes and "names" in attributes[0]:
        called.update(attributes[0]["names"][1])
    return called
