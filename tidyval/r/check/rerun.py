"""Making a recorded call again in Python, with no effect on the user's session."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import polars as pl

from tidyval.core.context import changed_context
from tidyval.core.corrections import SWITCHED_OFF, collect_corrections
from tidyval.core.errors import collect_warnings
from tidyval.r.script.arguments import function_of
from tidyval.random.positions import stream_at
from tidyval.random.stream import Position, use_stream
from tidyval.verbs.record import Call, record_of

PROBE_START = Position(1, 0)


@contextmanager
def aside(start: Position = PROBE_START) -> Iterator[list[str]]:
    """Compute on a stream of its own and with no warnings. It gives the corrections made."""
    with use_stream(stream_at(start)), collect_warnings(), collect_corrections() as corrections:
        yield corrections


def switched_off_in(calls: Iterable[Call]) -> frozenset[str]:
    """The corrections that these calls were told not to make."""
    notes = (note for call in calls for note in call.corrections)
    return frozenset(n.removeprefix(SWITCHED_OFF) for n in notes if n.startswith(SWITCHED_OFF))


def rerun(
    call: Call,
    swaps: Mapping[int, Any],
    off: frozenset[str] = frozenset(),
    change: Callable[[pl.DataFrame], pl.DataFrame] | None = None,
    /,
    **overrides: Any,
) -> Any:
    """The call's result, with other values for the arguments whose records have these serials.

    The corrections in `off` are switched off too. `change` is applied to the user's own frames.
    """

    def swapped(value: Any) -> Any:
        if type(value) in (list, tuple):
            return type(value)(map(swapped, value))
        if type(value) is dict:
            return {key: swapped(item) for key, item in value.items()}
        source = record_of(value)
        if change and isinstance(value, pl.DataFrame) and (source is None or source.is_sent):
            return change(value)
        return value if source is None else swaps.get(source.serial, value)

    args, kwargs = swapped(call.args), swapped(dict(call.kwargs)) | overrides
    function = type(args[0]).__call__ if call.name == "(" else function_of(call)
    assert function is not None
    start = (call.stream and call.stream[0]) or PROBE_START
    with aside(start), changed_context(switched_off=off | switched_off_in([call])):
        return function(*args, **kwargs)
