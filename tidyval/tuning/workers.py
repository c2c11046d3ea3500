"""Running independent tasks: in the caller, on threads or processes, or on a joblib backend."""

import pickle
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack
from functools import partial
from time import perf_counter, process_time
from typing import Any, TypeVar

from tidyval.core.context import changed_context, current_context, in_context
from tidyval.core.threads import available_threads, limit_blas
from tidyval.tuning.processes import Offer, from_parcel, packed

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

# A task of fewer seconds is mostly Python, and threads would only contend for the interpreter.
_WORTH_THREADS = 0.01
_LONGEST_REHEARSAL = 2.0
# Threads that keep the cores this busy lose nothing to processes.
_BUSY_SHARE = 0.9


def stop_requested() -> bool:
    """Whether the caller has gone, so that a task on a thread may give up."""
    stop = current_context().stop
    return stop is not None and stop.is_set()


def _configured() -> tuple[Any, int]:
    """The backend that `joblib.parallel_config` names, if it has other processes, and its size."""
    if "joblib" not in sys.modules or current_context().stop is not None:
        return None, available_threads()
    from joblib.parallel import get_active_backend

    backend, jobs = get_active_backend(prefer="threads")[0], get_active_backend()[1]
    if not getattr(backend, "supports_sharedmem", False):
        return backend, backend.effective_n_jobs(jobs or -1)
    # Counting the cores anew takes joblib half a millisecond.
    return None, backend.effective_n_jobs(jobs or available_threads())


def _is_left_to_us() -> bool:
    """Whether neither the user nor an outer search has said where tasks run."""
    from joblib.parallel import get_active_backend

    is_named = getattr(get_active_backend()[0], "supports_sharedmem", False)
    return current_context().stop is None and not is_named


def worker_count() -> int:
    return _configured()[1]


def run_tasks(
    function: Callable[[Shared, Item], Result],
    shared: Shared,
    items: Sequence[Item],
    *,
    parallel: bool = True,
    in_caller: bool = False,
    heavy: bool = False,
    in_turn: bool = False,
    is_sound: Callable[[Result], bool] | None = None,
) -> Generator[Result]:
    """Yield `function(shared, item)` for each item, in the order in which they finish.

    Tasks run in the caller until they prove slow enough for threads, unless known to be `heavy`.
    With `in_caller` they always do, and may use threads of their own.
    With `in_turn` they are mostly Python, so that the caller does them all, unless processes do.
    Given `is_sound`, a test of their results, they may go to other processes unasked.
    Close the generator to stop the tasks that remain.
    """
    if in_caller:
        yield from (function(shared, item) for item in items)
        return
    backend, workers = _configured() if parallel else (None, 1)
    if backend is not None:
        yield from _on_backend(backend, workers, function, shared, items)
        return
    here = partial(_in_turn if in_turn else _on_threads, workers, partial(function, shared))
    done = 0
    with ExitStack() as quick:
        while done < len(items) and not (heavy and workers > 1 and len(items) - done > 1):
            start = perf_counter()
            with changed_context(threads=workers):
                result = function(shared, items[done])
            done, is_unlimited = done + 1, heavy or not done
            heavy = perf_counter() - start > _WORTH_THREADS
            # Limiting BLAS anew for each step and fit would be a good part of a quick task.
            if heavy:
                quick.close()
            elif is_unlimited and done < len(items):
                quick.enter_context(limit_blas(1))
            yield result
    if not (left := items[done:]):
        return
    if is_sound is None or len(items) < workers or not _is_left_to_us():
        yield from here(left, None)
        return
    offer = Offer(function, shared, workers)
    if not offer.is_taken():
        left = yield from here(left, offer)
    if left:
        yield from offer.run(left, is_sound)


class _Watch:
    """Tells an offer of the time that the cores stand idle."""

    def __init__(self, offer: Offer | None, workers: int) -> None:
        self._offer, self._workers = offer, workers
        self._wall, self._used = perf_counter(), process_time()

    def hands_over(self, finished: object, waiting: int) -> bool:
        """After each item: whether the processes are to take those that have not begun."""
        if self._offer is None:
            return False
        took, busy = perf_counter() - self._wall, process_time() - self._used
        self._wall, self._used, workers = self._wall + took, self._used + busy, self._workers
        if waiting >= workers and took * workers < _LONGEST_REHEARSAL:
            self._offer.note(_BUSY_SHARE * took - busy / workers, finished)
        return waiting > 2 * workers and self._offer.is_taken()


def _in_turn(
    workers: int, function: Callable[[Item], Result], items: Sequence[Item], offer: Offer | None
) -> Generator[Result, None, list[Item]]:
    """Like `_on_threads`, with the caller as the only worker."""
    watch, each = _Watch(offer, workers), max(workers // len(items), 1)
    context = current_context()._replace(stop=threading.Event(), threads=each)
    with limit_blas(each):
        for done, item in enumerate(items, 1):
            yield in_context(partial(function, item), context)
            if watch.hands_over(item, len(items) - done):
                return list(items[done:])
    return []


def _on_threads(
    workers: int,
    function: Callable[[Item], Result],
    items: Sequence[Item],
    offer: Offer | None,
) -> Generator[Result, None, list[Item]]:
    """Returns the items that it leaves to the processes, once those take the offer."""
    # Not joblib's threads: it polls for results every 10 ms, which is long for a small search.
    from concurrent.futures import Future, ThreadPoolExecutor
    from queue import Empty, SimpleQueue

    stop, pool = threading.Event(), ThreadPoolExecutor(workers, "tidyval")
    finished: SimpleQueue[Future[Result]] = SimpleQueue()
    each = max(workers // len(items), 1)
    context = current_context()._replace(stop=stop, threads=each)
    try:
        with limit_blas(each):
            tasks = {pool.submit(in_context, partial(function, one), context): one for one in items}
            for task in tasks:
                task.add_done_callback(finished.put)
            left, watch = list[Item](), _Watch(offer, workers)
            while tasks:
                try:
                    # polars makes waits restart after a signal, so only a timed one sees Ctrl-C.
                    task = finished.get(timeout=0.1)
                except Empty:
                    continue
                item = tasks.pop(task)
                if task.cancelled():
                    continue
                yield task.result()
                if not left and watch.hands_over(item, len(tasks)):
                    left = [one for other, one in tasks.items() if other.cancel()]
            return left
    finally:
        stop.set()
        pool.shutdown(wait=False, cancel_futures=True)


def _on_backend(
    backend: Any,
    workers: int,
    function: Callable[[Shared, Item], Result],
    shared: Shared,
    items: Sequence[Item],
) -> Generator[Result]:
    import numpy as np
    from joblib import Parallel, delayed

    # As an array, the shared argument reaches each worker once: by a memory map or a broadcast.
    token, content = packed(function, shared)
    parcel = np.frombuffer(content, np.uint8)
    if hasattr(backend, "client"):
        backend = type(backend)(client=backend.client, scatter=[parcel], **backend.submit_kwargs)
    run = Parallel(workers, backend, return_as="generator_unordered", batch_size=1, max_nbytes="8K")
    yield from map(pickle.loads, run(delayed(from_parcel)(token, parcel, item) for item in items))
