"""The clock and the machine."""

import datetime
import os
import time
from collections.abc import Callable
from typing import Any

from tidyval.rbase.values import Named

__all__ = [
    "Sys_Date", "Sys_getenv", "Sys_sleep", "Sys_time", "detectCores", "proc_time", "system_time",
    "tic", "toc",
]  # fmt: skip

_started: list[tuple[str | None, float]] = []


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


def toc() -> None:
    """Print the seconds since the last `tic`."""
    if _started:
        label, start = _started.pop()
        seconds = f"{time.perf_counter() - start:.3f} sec elapsed"
        print(seconds if label is None else f"{label}: {seconds}")


def detectCores(logical: bool = True) -> int:
    """The number of cores, with or without those that share a physical one."""
    from joblib import cpu_count

    return int(cpu_count(only_physical_cores=not logical))


def Sys_getenv(x: str, unset: str = "") -> str:
    """An environment variable."""
    return os.environ.get(x, unset)
