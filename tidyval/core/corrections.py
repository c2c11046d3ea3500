"""The registry of differences from R, and the notes that say where one changed a result."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from tidyval.core.arguments import check_flag
from tidyval.core.context import changed_context, current_context
from tidyval.core.errors import warn

TIE = "tie: "
SWITCHED_OFF = "switched off: "
"""What a call's record holds before the name of a correction that it was told not to make."""

_process_corrects = True


class Difference(NamedTuple):
    """A case in one of the files of `differences/`, each of which is for one `stage`.

    One with a `name` is a correction: code notes it by that name where it changes a result.
    `engines` limits it to those. One with no `r` could not be compared with R. A `switchable` one
    obeys `set_corrections`. `cells` are patterns for the columns of a result that it can change,
    as in ".pred_*"; `cross_check` holds all others to R's.
    """

    stage: str
    case: str
    tidyval: str
    r: str | None = None
    name: str | None = None
    engines: Sequence[str] | None = None
    switchable: bool = False
    cells: Sequence[str] | None = None


@cache
def differences() -> list[Difference]:
    import tomllib

    files = sorted(Path(__file__).with_name("differences").glob("*.toml"))
    stages = [tomllib.loads(file.read_text(encoding="utf-8")) for file in files]
    return [Difference(each["stage"], **case) for each in stages for case in each["cases"]]


@cache
def corrections() -> dict[str, Difference]:
    return {entry.name: entry for entry in differences() if entry.name}


class CorrectionsSetting:
    """What `set_corrections` returns. In a `with`, the setting holds for that block alone."""

    def __init__(self, on: bool, before: bool) -> None:
        self._on, self._before = on, before
        self._block = changed_context(corrects=on)

    def __enter__(self) -> None:
        _set_for_process(self._before)
        self._block.__enter__()

    def __exit__(self, *error: Any) -> None:
        self._block.__exit__(*error)

    def __repr__(self) -> str:
        return f"Corrections are {'on' if self._on else 'off'}."


def set_corrections(on: bool) -> CorrectionsSetting:
    """Choose between tidyval's corrected results, the default, and R's own numbers.

    With `on=False`, the corrections that the page of differences marks as switchable are not made,
    and a warning says where R's number is known to be wrong. The setting lasts until it is changed,
    or in a `with` to the end of the block. It reaches the threads and processes of a search.

    >>> with tv.set_corrections(False):
    ...     split = tv.initial_split(tv.data("mtcars"))
    """
    setting = CorrectionsSetting(check_flag(on, "on"), _process_corrects)
    _set_for_process(on)
    return setting


def _set_for_process(on: bool) -> None:
    global _process_corrects
    _process_corrects = on


def corrections_are_on() -> bool:
    chosen = current_context().corrects
    return _process_corrects if chosen is None else chosen


def corrects(name: str) -> bool:
    """Whether to make this switchable correction. Ask only where it would change the result.

    Either way the running verb keeps the answer in its record. If it is no, the user is warned.
    """
    entry = corrections()[name]
    if corrections_are_on() or not entry.switchable:
        note_correction(name)
        return True
    note_correction(SWITCHED_OFF + name)
    warn(
        f"Corrections are off, so this result is R's, which is known to be wrong. {entry.case}. "
        f"R: {entry.r}."
    )
    return False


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
