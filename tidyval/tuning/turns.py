"""Letting one thread at a time do the part of a resample that is mostly Python.

Threads that all make many short calls pass the interpreter back and forth, and lose by it.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from time import perf_counter
from typing import Any

import polars as pl

from tidyval.recipes.shapes import ColumnStep, ExpandStep
from tidyval.recipes.specification import Recipe
from tidyval.workflows.bundle import Workflow

# On more rows, a step spends its time in loops that leave the interpreter free.
_MOST_ROWS = 10_000
# Fits of more seconds are mostly kernels, beside which another thread can prepare its rows.
_SHORT_FITS = 0.003


class Turns:
    """A turn covers preparing the rows, and also the fits if last time those were short."""

    def __init__(self) -> None:
        self._lock, self._covers_fits = threading.Lock(), False

    def __reduce__(self) -> tuple[Any, ...]:
        return Turns, ()

    @contextmanager
    def turn(self) -> Iterator[Callable[[], None]]:
        """Gives a function to call once the rows are prepared. Until then, the turn lasts."""
        with ExitStack() as held:
            held.enter_context(self._lock)
            start = middle = perf_counter()

            def prepared() -> None:
                nonlocal middle
                middle = perf_counter()
                if not self._covers_fits:
                    held.close()

            yield prepared
            self._covers_fits = perf_counter() - middle < min(middle - start, _SHORT_FITS)


def turns_for(workflow: Workflow, data: pl.DataFrame) -> Turns | None:
    """For a recipe of tidyval's own steps that work column by column, on few rows."""
    recipe = workflow.preprocessor
    if not isinstance(recipe, Recipe) or data.height > _MOST_ROWS:
        return None
    by_column = (isinstance(s, ColumnStep | ExpandStep) and s.may_pack for s in recipe.steps)
    return Turns() if all(by_column) else None
