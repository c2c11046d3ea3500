"""How many threads the running code may start, so that nested work does not oversubscribe."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache, partial
from typing import TYPE_CHECKING, Any, TypeVar

from tidyval.core.context import current_context, in_context

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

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
    """The result for each part, in order. An error or Ctrl-C drops those that have not begun."""
    if threads == 1 or len(parts) == 1:
        return list(map(work, parts))
    with limit_blas(1):
        return _on_threads([partial(work, part) for part in parts], threads)


def interruptibly(work: Callable[[], Result]) -> Result:
    """Do work that blocks on a pipe, while Ctrl-C can still end the wait for it."""
    return _on_threads([work], 1)[0]


@cache
def _pool(process: int) -> "ThreadPoolExecutor":
    """Starting a thread takes as long as a small fit, so idle ones are used again.

    The pool grows whenever none is idle, so nested work never waits for a thread. A forked process
    has none of its parent's threads, and gets a pool of its own.
    """
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(sys.maxsize, "tidyval")


def _on_threads(works: Sequence[Callable[[], Result]], threads: int) -> list[Result]:
    from concurrent.futures import wait

    waiting, results, context = deque(enumerate(works)), dict[int, Result](), current_context()
    latest = [0] * min(threads, len(works))

    def take_turns(worker: int) -> None:
        try:
            while True:
                try:
                    latest[worker], work = waiting.popleft()
                except IndexError:
                    return
                results[latest[worker]] = in_context(work, context)
        finally:
            waiting.clear()

    try:
        tasks = [_pool(os.getpid()).submit(take_turns, worker) for worker in range(len(latest))]
        # polars makes waits restart after a signal, so only a timed one sees Ctrl-C.
        while wait(tasks, timeout=0.1).not_done:
            pass
    finally:
        waiting.clear()
    # Every part before one that failed has run, so the error is the one that a loop would raise.
    for worker in sorted(range(len(latest)), key=latest.__getitem__):
        tasks[worker].result()
    return [results[at] for at in range(len(works))]
