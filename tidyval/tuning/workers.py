"""Running independent tasks: in the caller, on threads, or on the joblib backend that is set."""

import pickle
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from functools import partial
from time import perf_counter
from typing import Any, TypeVar

from tidyval.core.context import Context, changed_context, current_context, in_context
from tidyval.core.corrections import switched_off
from tidyval.core.threads import available_threads, limit_blas

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

# A task of fewer seconds is mostly Python, and threads would only contend for the interpreter.
_WORTH_THREADS = 0.01

# In another process: the shared argument of the latest run, under that run's token.
_unpacked: dict[str, Any] = {}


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
    workers = backend.effective_n_jobs(jobs or -1)
    if getattr(backend, "supports_sharedmem", False):
        return None, workers if jobs else min(workers, available_threads())
    return backend, workers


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
) -> Generator[Result]:
    """Yield `function(shared, item)` for each item, in the order in which they finish.

    Tasks run in the caller until they prove slow enough for threads, unless known to be `heavy`.
    With `in_caller` they always do, and may use threads of their own.
    Close the generator to stop the tasks that remain.
    """
    if in_caller:
        yield from (function(shared, item) for item in items)
        return
    backend, workers = _configured() if parallel else (None, 1)
    if backend is not None:
        yield from _on_backend(backend, workers, function, shared, items)
        return
    for done, item in enumerate(items):
        if heavy and workers > 1 and len(items) - done > 1:
            yield from _on_threads(workers, partial(function, shared), items[done:])
            return
        start = perf_counter()
        with changed_context(threads=workers):
            result = function(shared, item)
        heavy = perf_counter() - start > _WORTH_THREADS
        yield result


def _on_threads(
    workers: int, function: Callable[[Item], Result], items: Sequence[Item]
) -> Generator[Result]:
    # Not joblib's threads: it polls for results every 10 ms, which is long for a small search.
    from concurrent.futures import Future, ThreadPoolExecutor
    from queue import Empty, SimpleQueue

    stop, pool = threading.Event(), ThreadPoolExecutor(workers, "tidyval")
    finished: SimpleQueue[Future[Result]] = SimpleQueue()
    each = max(workers // len(items), 1)
    context = current_context()._replace(stop=stop, threads=each)
    try:
        with limit_blas(each):
            for item in items:
                task = pool.submit(in_context, partial(function, item), context)
                task.add_done_callback(finished.put)
            remaining = len(items)
            while remaining:
                # polars makes waits restart after a signal, so only a timed one sees Ctrl-C.
                with suppress(Empty):
                    task = finished.get(timeout=0.1)
                    remaining -= 1
                    yield task.result()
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
    from uuid import uuid4

    import numpy as np
    from joblib import Parallel, delayed

    from tidyval.verbs.whole_pickles import dumps_whole

    # As an array, the shared argument reaches each worker once: by a memory map or a broadcast.
    packed = dumps_whole((function, shared, switched_off()))
    parcel, token = np.frombuffer(packed, np.uint8), uuid4().hex
    if hasattr(backend, "client"):
        backend = type(backend)(client=backend.client, scatter=[parcel], **backend.submit_kwargs)
    run = Parallel(workers, backend, return_as="generator_unordered", batch_size=1, max_nbytes="8K")
    yield from map(pickle.loads, run(delayed(_from_parcel)(token, parcel, item) for item in items))


def _from_parcel(token: str, parcel: Any, item: object) -> Any:
    from tidyval.verbs.whole_pickles import dumps_whole

    contents = _unpacked.get(token)
    if contents is None:
        _unpacked.clear()
        contents = _unpacked[token] = pickle.loads(parcel)
    function, shared, off = contents
    context = Context(threads=1, stop=threading.Event(), switched_off=off)
    # As bytes, since a plain pickle would take the rows out of the fits that are kept.
    return dumps_whole(in_context(partial(function, shared, item), context))
