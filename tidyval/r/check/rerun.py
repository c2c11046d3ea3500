"""Making a recorded call again in Python, with no effect on the user's session."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from tidyval.core.corrections import collect_corrections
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


def rerun(call: Call, swaps: Mapping[int, Any], **overrides: Any) -> Any:
    """The call's result, with other values for the arguments whose records have these serials."""

    def swapped(value: Any) -> Any:
        if type(value) in (list, tuple):
            return type(value)(map(swapped, value))
        if type(value) is dict:
            return {key: swapped(item) for key, item in value.items()}
        source = record_of(value)
        return value if source is None else swaps.get(source.serial, value)

    args, kwargs = swapped(call.args), swapped(dict(call.kwargs)) | overrides
    function = type(args[0]).__call__ if call.name == "(" else function_of(call)
    assert function is not None
    with aside((call.stream and call.stream[0]) or PROBE_START):
        return function(*args, **kwargs)
