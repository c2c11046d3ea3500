"""Processes for searches that are mostly Python, on which threads only take turns.

Starting them takes seconds, so that happens once as much has been lost, and beside the search,
which goes on in threads until they are ready. Results are the same wherever a task runs.
"""

import io
import os
import pickle
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from functools import cached_property
from time import monotonic
from typing import Any

from tidyval.core import background
from tidyval.core.context import Context, in_context
from tidyval.core.corrections import switched_off

_LOST_BEFORE_STARTING = 1.5
_IDLE_SECONDS = 300
_MOST_PROCESSES = 8
_LARGEST_PARCEL, _MOST_BYTES_SENT = 2**24, 2**26
# A user's own code may count on running here, so it is never sent unasked.
_SENT_UNASKED = ("tidyval", "builtins", "numpy", "polars", "functools", "collections", "re")

# In another process: the shared argument of the latest run, under that run's token.
_unpacked: dict[str, Any] = {}


def packed(function: Callable[..., Any], shared: object) -> tuple[str, bytes]:
    """A token and the parcel for `from_parcel`."""
    from tidyval.verbs.whole_pickles import dumps_whole

    return os.urandom(16).hex(), dumps_whole((function, shared, switched_off()))


def from_parcel(token: str, parcel: Any, item: object) -> bytes:
    """Run one task in another process."""
    from tidyval.verbs.whole_pickles import dumps_whole

    contents = _unpacked.get(token)
    if contents is None:
        _unpacked.clear()
        contents = _unpacked[token] = pickle.loads(parcel)
    function, shared, off = contents
    context = Context(threads=1, stop=threading.Event(), switched_off=off)
    # As bytes, since a plain pickle would take the rows out of the fits that are kept.
    return dumps_whole(in_context(lambda: function(shared, item), context))


def _each_from_parcel(token: str, parcel: bytes, items: Sequence[object]) -> list[bytes]:
    return [from_parcel(token, parcel, item) for item in items]


class _OwnCodeOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] not in _SENT_UNASKED or module.startswith("tidyval.r."):
            raise pickle.UnpicklingError(module)
        return super().find_class(module, name)


class _Pool:
    """`rehearsals` are tasks whose only use is that the processes load what they need."""

    def __init__(self, size: int) -> None:
        from joblib.externals.loky import ProcessPoolExecutor

        alone = dict.fromkeys(("OMP", "OPENBLAS", "MKL"), "1")
        environment = {f"{name}_NUM_THREADS": one for name, one in alone.items()}
        environment |= {"POLARS_MAX_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}
        self.executor = ProcessPoolExecutor(size, timeout=_IDLE_SECONDS, env=environment)
        self.size, self.owner, self.rehearsals = size, os.getpid(), list[Any]()
        self.modules, self.used = 0, monotonic()
        # Unlike `atexit`, this comes before loky's own wait for the tasks that remain.
        vars(threading)["_register_atexit"](self.close)

    def is_warm(self, size: int) -> bool:
        """What this process has imported since the rehearsal, they might have to as well."""
        is_awake = self.owner == os.getpid() and monotonic() - self.used < _IDLE_SECONDS - 10
        return is_awake and (self.size, self.modules) == (size, len(sys.modules))

    def close(self) -> None:
        if self.owner == os.getpid():
            self.owner = 0
            self.executor.shutdown(kill_workers=True)


class _State:
    pool: _Pool | None = None
    lost = 0.0
    is_broken = False


class Offer:
    """One run's tasks, for the processes to take once that pays."""

    def __init__(self, function: Callable[[Any, Any], Any], shared: object, workers: int) -> None:
        self._function, self._shared = function, shared
        self._size = min(workers, _MOST_PROCESSES)

    @cached_property
    def _parcel(self) -> tuple[str, bytes] | None:
        with suppress(pickle.PickleError, TypeError):
            token, parcel = packed(self._function, self._shared)
            if len(parcel) <= _LARGEST_PARCEL:
                _OwnCodeOnly(io.BytesIO(parcel)).load()
                return token, parcel
        return None

    def note(self, lost: float, item: object) -> None:
        """Count seconds that processes would have saved. `item` is a task that has been quick."""
        pool = _State.pool
        if pool is not None and pool.is_warm(self._size):
            return
        _State.lost = max(_State.lost + lost, 0)
        if _State.lost < _LOST_BEFORE_STARTING or not _may_use() or self._parcel is None:
            return
        try:
            if pool is None or (pool.size, pool.owner) != (self._size, os.getpid()):
                if pool is not None:
                    pool.close()
                pool = _State.pool = _Pool(self._size)
            submit = pool.executor.submit
            pool.rehearsals = [submit(from_parcel, *self._parcel, item) for _ in range(pool.size)]
        except (OSError, RuntimeError):
            _State.is_broken = True
            return
        _State.lost, pool.modules, pool.used = 0, len(sys.modules), monotonic()

    def is_taken(self) -> bool:
        pool = _State.pool
        if pool is None or not (pool.is_warm(self._size) and _may_use()):
            return False
        return all(each.done() for each in pool.rehearsals) and self._parcel is not None

    def run(self, items: Sequence[Any], is_sound: Callable[[Any], bool]) -> Generator[Any]:
        """A task that fails there is run again here, where the user's session may let it pass."""
        from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, wait

        pool, parcel, waiting = _State.pool, self._parcel, {}
        assert pool is not None and parcel is not None
        step = len(parcel[1]) * len(items) // _MOST_BYTES_SENT + 1
        lots = [items[start : start + step] for start in range(0, len(items), step)]
        try:
            with suppress(BrokenExecutor, OSError):
                while lots:
                    waiting[pool.executor.submit(_each_from_parcel, *parcel, lots[0])] = lots[0]
                    del lots[0]
            while waiting:
                # polars makes waits restart after a signal, so only a timed one sees Ctrl-C.
                for task in wait(waiting, 0.1, FIRST_COMPLETED).done:
                    lot = waiting.pop(task)
                    if task.exception() is not None:
                        lots.append(lot)
                        continue
                    for item, result in zip(lot, map(pickle.loads, task.result()), strict=True):
                        yield result if is_sound(result) else self._function(self._shared, item)
        finally:
            pool.used = monotonic()
            if waiting or lots:
                _State.is_broken = bool(lots)
                pool.close()
        yield from (self._function(self._shared, item) for lot in lots for item in lot)


def _may_use() -> bool:
    """Not from a worker of some other pool, nor while kernels are still being compiled."""
    from multiprocessing import parent_process

    is_allowed = os.environ.get("TIDYVAL_PROCESSES") != "never" and not _State.is_broken
    is_free = parent_process() is None and threading.current_thread() is threading.main_thread()
    return is_allowed and is_free and background.is_possible() and not background.is_compiling()
