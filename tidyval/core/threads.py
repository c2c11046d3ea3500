"""How many threads the running code may start, so that nested work does not oversubscribe."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache, partial
from typing import Any, TypeVar

from tidyval.core.context import current_context, in_context

Part = TypeVar("Part")
Result = TypeVar("Result")

_WORTH_BLAS_THREADS = 10**9
_blas_owner = threading.Lock()


@cache
def _cores() -> int:
    from joblib import cpu_count

    return int(cpu_count())


def available_threads() -> int:
    """All the cores, unless the caller is itself one of several workers."""
    return current_context().threads or _cores()


@cache
def _blas_libraries(with_scipy: bool) -> list[Any]:
    """Finding them takes milliseconds. numpy and scipy each bring their own."""
    from threadpoolctl import ThreadpoolController

    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


@contextmanager
def limit_blas(count: int) -> Iterator[None]:
    """Limit the threads of linear algebra. The setting is the process's, so the first one holds."""
    if not _blas_owner.acquire(blocking=False):
        yield
        return
    earlier = []
    try:
        for library in _blas_libraries("scipy.linalg" in sys.modules):
            if (threads := library.get_num_threads() or 0) > count:
                earlier.append((library, threads))
                library.set_num_threads(count)
        yield
    finally:
        for library, threads in earlier:
            library.set_num_threads(threads)
        _blas_owner.release()


def blas_for(rows: int, columns: int) -> AbstractContextManager[None]:
    """One thread of linear algebra, unless a table of this shape is a great deal of work.

    Those threads spin while they wait for each other, so that on a busy machine a small job
    would take up to forty times as long.
    """
    work = rows * columns * min(rows, columns)
    is_wanted = work < _WORTH_BLAS_THREADS and not _blas_owner.locked()
    return limit_blas(1) if is_wanted else nullcontext()


def run_parts(work: Callable[[Part], Result], parts: Sequence[Part], threads: int) -> list[Result]:
    """The result for each part, in order. Ctrl-C drops the parts that have not begun."""
    if threads == 1 or len(parts) == 1:
        return list(map(work, parts))
    with limit_blas(1):
        return _on_threads([partial(work, part) for part in parts], threads)


def interruptibly(work: Callable[[], Result]) -> Result:
    """Do work that blocks on a pipe, while Ctrl-C can still end the wait for it."""
    return _on_threads([work], 1)[0]


def _on_threads(works: Sequence[Callable[[], Result]], threads: int) -> list[Result]:
    from concurrent.futures import ThreadPoolExecutor, wait

    pool = ThreadPoolExecutor(threads, "tidyval")
    try:
        tasks = [pool.submit(in_context, work, current_context()) for work in works]
        # polars makes waits restart after a signal, so only a timed one sees Ctrl-C.
        while wait(tasks, timeout=0.1).not_done:
            pass
        return [task.result() for task in tasks]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
