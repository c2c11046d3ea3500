"""Evidence that tidyval took another path than R would, for `cross_check` to cite."""

from collections.abc import Iterator
from contextlib import contextmanager

from tidyval.core.context import changed_context, current_context

TIE = "tie: "


def note_correction(name: str) -> None:
    """Say that this call's result departs from R's on purpose, as in "ridge path continued".

    Call it only where the correction really changes the result. The running verb keeps the name
    in its record, and only then does a difference from R count as a known one.
    """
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
