"""How many threads the running code may start, so that nested work does not oversubscribe."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)


@cache
def _cores() -> int:
    from joblib import cpu_count

    return int(cpu_count())


def available_threads() -> int:
    """All the cores, unless the caller is itself one of several workers."""
    return _limit.get() or _cores()


@contextmanager
def limit_threads(count: int) -> Iterator[None]:
    token = _limit.set(count)
    try:
        yield
    finally:
        _limit.reset(token)
