"""Which of Python's errors stand for an error in R."""

from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from tidyval.core.errors import TidyvalError
from tidyval.tuning.execute import FAILURES

__all__ = ["ERRORS", "error_shown"]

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
