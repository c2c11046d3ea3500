"""Where R packages come from, and where tidyval keeps what it takes from there."""

import os
import re
from collections.abc import Coroutine
from pathlib import Path
from typing import Any, TypeVar

from tidyval.core.errors import ArgumentError

Result = TypeVar("Result")


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("tidyval")


def conda_channel() -> str:
    """conda-forge, or the mirror of it that `TIDYVAL_CONDA_CHANNEL` names."""
    return os.environ.get("TIDYVAL_CONDA_CHANNEL") or "conda-forge"


def cran() -> str:
    """CRAN, or the mirror of it that `TIDYVAL_CRAN` names."""
    return (os.environ.get("TIDYVAL_CRAN") or "https://cloud.r-project.org").rstrip("/")


def check_package(package: object) -> str:
    """Return a name that an R package can have, and so one that is safe in a path or an address."""
    if not isinstance(package, str) or not re.fullmatch(r"[A-Za-z][A-Za-z0-9.]{0,99}", package):
        raise ArgumentError(
            f"{package!r} is not the name of an R package, which has only letters, digits and dots."
        )
    return package


def conda_name(package: str) -> str:
    return "r-base" if package == "datasets" else f"r-{package.lower()}"


def run_to_end(work: Coroutine[Any, Any, Result]) -> Result:
    """`asyncio.run` on a thread of its own, because a notebook's thread already runs a loop."""
    import asyncio
    from concurrent.futures import ThreadPoolExecutor, wait

    loop = asyncio.new_event_loop()
    task = loop.create_task(work)
    try:
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(loop.run_until_complete, task)
            try:
                # Only a timed wait sees Ctrl-C.
                while wait([running], timeout=0.1).not_done:
                    pass
            finally:
                loop.call_soon_threadsafe(task.cancel)
        return task.result()
    finally:
        loop.close()
