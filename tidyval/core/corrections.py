"""The registry of differences from R, and the notes that say where one changed a result."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from tidyval.core.arguments import check_flag
from tidyval.core.context import changed_context, current_context, reset_context, set_context
from tidyval.core.errors import warn

TIE = "tie: "
SWITCHED_OFF = "switched off: "
"""What a call's record holds before the name of a correction that it was told not to make."""

_off_in_process: frozenset[str] = frozenset()


class Difference(NamedTuple):
    """A case in one of the files of `differences/`, each of which is for one `stage`.

    One with a `name` is a correction: code notes it by that name where it changes a result.
    `engines` limits it to those. One with no `r` could not be compared with R. A `switchable` one
    obeys `set_corrections`. `cells` are the only ones of a result that it changes, if they can be
    told from the result; `cross_check` holds all others to R's.
    """

    stage: str
    case: str
    tidyval: str
    r: str | None = None
    name: str | None = None
    engines: Sequence[str] | None = None
    switchable: bool = False
    cells: Literal["missing here", "missing in R"] | None = None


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

    def __init__(self, off: frozenset[str], before: frozenset[str]) -> None:
        self._off, self._before = off, before
        self._block = changed_context(switched_off=off)

    def __enter__(self) -> None:
        _switch_off(self._before)
        self._block.__enter__()

    def __exit__(self, *error: Any) -> None:
        self._block.__exit__(*error)

    def __repr__(self) -> str:
        return f"Corrections are {'off' if self._off else 'on'}."


def set_corrections(on: bool) -> CorrectionsSetting:
    """Choose between tidyval's corrected results, the default, and R's own numbers.

    With `on=False`, the corrections that the page of differences marks as switchable are not made,
    and a warning says where R's number is known to be wrong. The setting lasts until it is changed,
    or in a `with` to the end of the block. It reaches the threads and processes of a search.

    >>> with tv.set_corrections(False):
    ...     split = tv.initial_split(tv.data("mtcars"))
    """
    switchable = (name for name, entry in corrections().items() if entry.switchable)
    off = frozenset(() if check_flag(on, "on") else switchable)
    setting = CorrectionsSetting(off, switched_off())
    _switch_off(off)
    return setting


def _switch_off(off: frozenset[str]) -> None:
    """For the rest of the `with` block that is running, or else for the process."""
    global _off_in_process
    if current_context().switched_off is None:
        _off_in_process = off
    else:
        set_context(current_context()._replace(switched_off=off))


def switched_off() -> frozenset[str]:
    """The names of the corrections that the running code is not to make."""
    chosen = current_context().switched_off
    return _off_in_process if chosen is None else chosen


def corrects(name: str) -> bool:
    """Whether to make this switchable correction. Ask only where it would change the result.

    Either way the running verb keeps the answer in its record. If it is no, the user is warned.
    """
    if name not in switched_off():
        note_correction(name)
        return True
    entry = corrections()[name]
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


class collect_corrections:
    """Gather the corrections of a block. Work on another thread hands them back to be noted.

    Every verb enters one, and a class costs a third of what a generator does.
    """

    def __enter__(self) -> list[str]:
        self._names: list[str] = []
        self._token = set_context(current_context()._replace(corrections=self._names))
        return self._names

    def __exit__(self, *error: object) -> None:
        reset_context(self._token)
        for name in self._names:
            note_correction(name)
