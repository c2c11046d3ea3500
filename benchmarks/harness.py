"""Timing one job in tidyval and in its peers."""

import statistics
import threading
import time
import warnings
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import psutil
from joblib import Parallel, delayed, parallel_config

from tidyval import r

Job = Callable[[], object]

# A job is repeated for this many seconds after its first run, which only warms it up.
BUDGET = 0.15
# One full garbage collection can spoil a run, so there are three if they fit in these seconds.
BUDGET_FOR_THREE = 0.45
MOST_REPEATS = 11
_R_PACKAGES = ["tidymodels", "caret", "glmnet", "GPfit", "kknn", "lme4", "ranger", "rpart"]


@dataclass(frozen=True)
class RJob:
    """R code, timed inside R. `setup` runs first, untimed, with `data` defined."""

    code: str
    setup: str = ""
    data: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Contest:
    """One job, done by tidyval and by each peer. `goal` is the least speed-up wanted.

    `tenfold` is tidyval's job on ten times the rows.
    """

    job: str
    size: str
    ours: Job
    peers: Mapping[str, Job | RJob]
    goal: float = 2
    tenfold: Job | None = None


def with_growth(make: Callable[[int], Contest], rows: int) -> Contest:
    return replace(make(rows), tenfold=make(10 * rows).ours)


def start_workers() -> None:
    """Start scikit-learn's two processes, so that no search of its is charged for that."""
    Parallel(2, batch_size=1)(delayed(_load_estimators)() for _ in range(4))


def _load_estimators() -> None:
    from sklearn.utils import all_estimators

    all_estimators()


def seconds(job: Job | RJob, clock: str = "wall") -> float:
    """The median time of a job. The "cpu" clock is for a machine that is busy with other work."""
    with warnings.catch_warnings(action="ignore"):
        if isinstance(job, RJob):
            return _r_seconds(job, clock)
        now = time.perf_counter if clock == "wall" else time.process_time
        times: list[float] = []
        while _wants_another(times):
            start = now()
            job()
            times.append(now() - start)
        return statistics.median(times[1:])


def peer_seconds(job: Job | RJob, clock: str) -> float:
    """The "cpu" clock cannot see scikit-learn's workers, so their tasks then run here."""
    with parallel_config("sequential") if clock == "cpu" else nullcontext():
        return seconds(job, clock)


def _wants_another(times: list[float]) -> bool:
    if len(times) < 2:
        return True
    budget = BUDGET_FOR_THREE if len(times) < 4 else BUDGET
    return len(times) < MOST_REPEATS and sum(times[1:]) < budget


def peak_megabytes(job: Job) -> float:
    """Run a job once, which also warms it up, and give how far resident memory grew.

    A process that the job starts counts in full.
    """
    process, done = psutil.Process(), threading.Event()
    samples = [process.memory_info().rss]

    earlier = set(process.children())

    def watch() -> None:
        while not done.wait(0.002):
            with suppress(psutil.NoSuchProcess):
                family = {process, *process.children()} - earlier
                samples.append(sum(each.memory_info().rss for each in family))

    threading.Thread(target=watch, daemon=True).start()
    try:
        with warnings.catch_warnings(action="ignore"):
            job()
    finally:
        done.set()
    samples.append(process.memory_info().rss)
    return (max(samples) - samples[0]) / 1e6


@cache
def _load_r_packages() -> None:
    """R loads a package in the first job that needs it, which may be that job's only run."""
    r.eval("for (name in names) suppressMessages(loadNamespace(name)); NULL", names=_R_PACKAGES)


def _r_seconds(job: RJob, clock: str) -> float:
    _load_r_packages()
    now = "as.numeric(Sys.time())" if clock == "wall" else "sum(proc.time()[-3], na.rm = TRUE)"
    code = f"""
    {job.setup}
    .times <- numeric()
    while (length(.times) < {MOST_REPEATS} && sum(.times[-1]) < {BUDGET}) {{
      .start <- {now}
      {job.code}
      .times <- c(.times, {now} - .start)
    }}
    future::plan("sequential")
    median(.times[-1])
    """
    return float(r.eval(code, **job.data))
