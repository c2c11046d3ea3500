"""A progress bar that appears only on long work, and only where someone is watching."""

import sys
from collections.abc import Generator, Iterable
from time import perf_counter
from typing import TypeVar

Item = TypeVar("Item")

QUIET_SECONDS = 2.0


def with_progress(items: Iterable[Item], total: int, title: str) -> Generator[Item]:
    remaining, start = iter(items), perf_counter()
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    for done, item in enumerate(remaining, 1):
        yield item
        if watched and done < total and perf_counter() - start > QUIET_SECONDS:
            from tqdm import tqdm

            with tqdm(remaining, title, total, leave=False, initial=done) as bar:
                yield from bar
