"""Which of Python's errors stand for an error in R."""

from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from tidyval.core.errors import TidyvalError, warn
from tidyval.tuning.execute import FAILURES

__all__ = ["ERRORS", "error_shown", "look"]

ERRORS = (TidyvalError, ValueError, pl.exceptions.PolarsError)
"""What `tryCatch` catches: tidyval's errors, polars' and those of `stop`."""
MISTAKES = (*FAILURES, TypeError, LookupError, AttributeError, NameError)
"""What wrong R may raise once it is Python."""


@contextmanager
def error_shown() -> Iterator[None]:
    """Print an error and go on, as a chunk with `error = TRUE` does."""
    try:
        yield
    except MISTAKES as error:
        print(f"Error: {error}")


@contextmanager
def look() -> Iterator[None]:
    """Show a part of a value that nothing needs, or else warn of why it could not be shown."""
    try:
        yield
    except MISTAKES as error:
        warn(f"A value was not shown, and the script goes on. {type(error).__name__}: {error}")
