"""The registry of differences from R, and the notes that say where one changed a result."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tidyval.core.context import changed_context, current_context

TIE = "tie: "


class Difference(NamedTuple):
    """A case in one of the files of `differences/`, each of which is for one `stage`.

    One with a `name` is a correction: code notes it by that name where it changes a result.
    `engines` limits it to those. One with no `r` could not be compared with R.
    """

    stage: str
    case: str
    tidyval: str
    r: str | None = None
    name: str | None = None
    engines: Sequence[str] | None = None
    switchable: bool = False


@cache
def differences() -> list[Difference]:
    import tomllib

    files = sorted(Path(__file__).with_name("differences").glob("*.toml"))
    stages = [tomllib.loads(file.read_text(encoding="utf-8")) for file in files]
    return [Difference(each["stage"], **case) for each in stages for case in each["cases"]]


@cache
def corrections() -> dict[str, Difference]:
    return {entry.name: entry for entry in differences() if entry.name}


def note_correction(name: str, engine: str | None = None) -> None:
    """Say that this call's result departs from R's on purpose, as in "ridge path continued".

    Call it only where the correction really changes the result. The running verb keeps the name
    in its record, and only then does a difference from R count as a known one. Shared code names
    its `engine`, as R's fault may be that of some engines only.
    """
    if engine is not None and engine not in (corrections()[name].engines or ()):
        return
    names = current_context().corrections
    if names is not None and name not in names:
        names.append(name)


def note_tie(evidence: str) -> None:
    """Say that the data leave this call's result to rounding, in R as well as here."""
    note_correction(TIE + evidence)


@contextmanager
def collect_corrections() -> Iterator[list[str]]:
    """Gather the corrections of a block. Work on another thread hands them back to be noted."""
    names: list[str] = []
    try:
        with changed_context(corrections=names):
            yield names
    finally:
        for name in names:
            note_correction(name)
