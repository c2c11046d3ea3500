"""Timing one job in tidyval and in its peers."""

import statistics
import threading
import time
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import psutil

from tidyval import r

Job = Callable[[], object]

# A job is repeated within this many seconds; one that takes longer is timed on its first run.
BUDGET = 0.5
MOST_REPEATS = 15


@dataclass(frozen=True)
class RJob:
    """R code, timed inside R. `setup` runs first, untimed, with `data` defined."""

    code: str
    setup: str = ""
    data: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Contest:
    """One job, done by tidyval and by each peer. `goal` is the least speed-up wanted."""

    job: str
    size: str
    ours: Job
    peers: Mapping[str, Job | RJob]
    goal: float = 2


def seconds(job: Job | RJob, clock: str = "wall") -> float:
    """The median time of a job. The "cpu" clock is for a machine that is busy with other work."""
    with warnings.catch_warnings(action="ignore"):
        if isinstance(job, RJob):
            return _r_seconds(job, clock)
        now = time.perf_counter if clock == "wall" else time.process_time
        times: list[float] = []
        while len(times) < MOST_REPEATS and (sum(times[1:]) < BUDGET and sum(times) < 10 * BUDGET):
            start = now()
            job()
            times.append(now() - start)
        return statistics.median(times[1:] or times)


def peak_megabytes(job: Job) -> float:
    """Run a job once, which also warms it up, and give how far resident memory grew."""
    process, done = psutil.Process(), threading.Event()
    samples = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.002):
            samples.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    try:
        with warnings.catch_warnings(action="ignore"):
            job()
    finally:
        done.set()
    return (max(samples) - samples[0]) / 1e6


def _r_seconds(job: RJob, clock: str) -> float:
    now = "as.numeric(Sys.time())" if clock == "wall" else "sum(proc.time()[1:2])"
    code = f"""
    {job.setup}
    .times <- numeric()
    while (length(.times) < {MOST_REPEATS} && sum(.times[-1]) < {BUDGET} &&
           sum(.times) < {10 * BUDGET}) {{
      .start <- {now}
      {job.code}
      .times <- c(.times, {now} - .start)
    }}
    median(if (length(.times) > 1) .times[-1] else .times)
    """
    return float(r.eval(code, **job.data))
