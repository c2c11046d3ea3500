"""How many threads the running code may start, so that nested work does not oversubscribe."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from typing import Any

_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)
_blas_owner = threading.Lock()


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


@lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> Any:
    """Finding the loaded libraries takes milliseconds, and only an import can add to them."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def limit_blas(count: int) -> Iterator[None]:
    """Limit the threads of linear algebra. The setting is the process's, so the first one holds."""
    if not _blas_owner.acquire(blocking=False):
        yield
        return
    try:
        with _thread_pools(len(sys.modules)).limit(limits=count, user_api="blas"):
            yield
    finally:
        _blas_owner.release()
