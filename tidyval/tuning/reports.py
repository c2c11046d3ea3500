"""Taking in the reports of many fits, for the tuner and for caret's `train`."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from typing import NoReturn, TypeVar

from tidyval.core.corrections import note_correction
from tidyval.core.errors import FitError, TidyvalError, warn
from tidyval.tuning.execute import Report
from tidyval.tuning.progress import with_progress

Done = TypeVar("Done")
_MOST_PROBLEMS_SHOWN = 3


def until_interrupted(
    running: Generator[Done, None, None], total: int, announce: Callable[[Done], None] | None
) -> tuple[list[Done], KeyboardInterrupt | None]:
    """What the tasks give, and the Ctrl-C that stopped the rest, if one did."""
    done = []
    try:
        with closing(running), closing(with_progress(running, total, "Fitting")) as shown:
            for each in shown:
                done.append(each)
                if announce is not None:
                    announce(each)
    except KeyboardInterrupt as interrupt:
        return done, interrupt
    return done, None


def raise_first_cause(reports: Iterable[Report], search: str) -> NoReturn:
    error = next((report.error for report in reports if report.error is not None), None)
    if not isinstance(error, TidyvalError):
        cause = error or "no resample holds out a row"
        raise FitError(f"Every fit failed. The first cause: {cause}") from error
    error.add_note(f"Every fit of {search} failed, and this is the first cause.")
    raise error


def pass_on_corrections(reports: Iterable[Report]) -> None:
    for name in (name for report in reports for name in report.corrections):
        note_correction(name)


def warn_of_problems(heading: str, problems: Sequence[tuple[str, str]]) -> None:
    """One warning for them all, errors first. Each problem is a kind and a text."""
    lines = [f"{kind} (x{count}): {text}" for (kind, text), count in Counter(problems).items()]
    if lines:
        shown = sorted(lines, key=lambda line: not line.startswith("error"))
        warn("\n".join([heading, *shown[:_MOST_PROBLEMS_SHOWN]]))
