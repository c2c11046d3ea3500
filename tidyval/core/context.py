"""What the running code has been told by its callers. It crosses to other threads as one object."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar

Result = TypeVar("Result")


class Context(NamedTuple):
    stream: Any = None
    """The random stream to draw from, if not the thread's own."""
    threads: int | None = None
    """How many threads the code may start, if not one for each core."""
    warnings: list[str] | None = None
    """Where warnings go, if not to the user."""
    corrections: list[str] | None = None
    """Where corrections are noted."""
    stop: threading.Event | None = None
    """In a worker: set once the caller has gone."""
    switched_off: frozenset[str] | None = None
    """The corrections that are not to be made, if not those that the process was told."""


_OUTERMOST = Context()
_current: ContextVar[Context] = ContextVar("context", default=_OUTERMOST)
current_context, set_context, reset_context = _current.get, _current.set, _current.reset


class use_context:
    """Every fit enters several, and a class costs a third of what a generator does."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def __enter__(self) -> None:
        self._token = _current.set(self._context)

    def __exit__(self, *error: object) -> None:
        _current.reset(self._token)


def changed_context(**changes: Any) -> AbstractContextManager[None]:
    return use_context(current_context()._replace(**changes))


def in_context(work: Callable[[], Result], context: Context) -> Result:
    """Do work on another thread, under the context of the one that asked for it."""
    with use_context(context):
        return work()
