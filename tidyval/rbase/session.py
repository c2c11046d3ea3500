"""The clock and the machine."""

import datetime
import os
import time
from collections.abc import Callable
from typing import Any

from tidyval.rbase.values import Named

__all__ = [
    "Sys_Date", "Sys_getenv", "Sys_sleep", "Sys_time", "detectCores", "proc_time", "system_time",
    "tic", "tic_clearlog", "tic_log", "toc",
]  # fmt: skip

_started: list[tuple[str | None, float]] = []
_logged: list[dict[str, Any]] = []


def Sys_time() -> datetime.datetime:
    """The time now."""
    return datetime.datetime.now()


def Sys_Date() -> datetime.date:
    """Today's date."""
    return datetime.date.today()


def Sys_sleep(time_: float) -> None:
    """Wait for a number of seconds."""
    time.sleep(time_)


def proc_time() -> Named:
    """Seconds of the processor's time and of the clock's, from some fixed start."""
    used = os.times()
    return Named({"user.self": used.user, "sys.self": used.system, "elapsed": time.perf_counter()})


def system_time(expr: Callable[[], Any]) -> Any:
    """The seconds that a function takes."""
    before = proc_time()
    expr()
    return proc_time() - before


def tic(msg: str | None = None) -> None:
    """Start a timer."""
    _started.append((msg, time.perf_counter()))


def toc(log: bool = False) -> None:
    """Print the seconds since the last `tic`, and with `log` keep them for `tic_log`."""
    if _started:
        label, start = _started.pop()
        timing = {"tic": start, "toc": time.perf_counter(), "msg": label}
        print(_elapsed(timing))
        _logged.extend([timing] * bool(log))


def _elapsed(timing: dict[str, Any]) -> str:
    seconds = f"{timing['toc'] - timing['tic']:.3f} sec elapsed"
    return seconds if timing["msg"] is None else f"{timing['msg']}: {seconds}"


def tic_log(format: bool = True) -> list[Any]:
    """The timings that were kept: as text, or each with its `tic`, `toc` and `msg`."""
    return [_elapsed(timing) if format else dict(timing) for timing in _logged]


def tic_clearlog() -> None:
    """Forget the timings that were kept."""
    _logged.clear()


def detectCores(logical: bool = True) -> int:
    """The number of cores, with or without those that share a physical one."""
    from joblib import cpu_count

    return int(cpu_count(only_physical_cores=not logical))


def Sys_getenv(x: str, unset: str = "") -> str:
    """An environment variable."""
    return os.environ.get(x, unset)
