"""The errors and warnings that tidyval raises."""

import sys
import warnings
from collections.abc import Collection, Iterable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import FrameType, ModuleType

from tidyval.core.context import current_context, reset_context, set_context
from tidyval.core.habits import argument_advice

_PACKAGE_FOLDER = str(Path(__file__).parent.parent)


class TidyvalError(Exception):
    """The base of every error that tidyval raises."""


class ArgumentError(TidyvalError, ValueError):
    """An argument has a value that the function cannot use."""


class CallError(ArgumentError, TypeError):
    """A call has an argument that the function does not take."""


class DataError(TidyvalError, ValueError):
    """The data lack a column, or a column has the wrong type or values."""


class FitError(TidyvalError, RuntimeError):
    """A step or a model could not be fitted."""


class MissingPackageError(TidyvalError, ImportError):
    """An optional dependency is not installed."""


class TidyvalWarning(UserWarning):
    """The result stands, but deserves a second look."""


def warn(message: str) -> None:
    """Warn at the user's own line, or add to the open `collect_warnings` block."""
    collected = current_context().warnings
    if collected is not None:
        collected.append(message)
        return
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE_FOLDER):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, TidyvalWarning, stacklevel=level)


class collect_warnings:
    """Gather this thread's `warn` messages; `warnings.catch_warnings` is not thread-safe."""

    def __enter__(self) -> list[str]:
        self.messages: list[str] = []
        self._token = set_context(current_context()._replace(warnings=self.messages))
        return self.messages

    def __exit__(self, *error: object) -> None:
        reset_context(self._token)


def listing(values: Iterable[object], limit: int = 8) -> str:
    """Quote values for a message, counting those past the limit."""
    shown = list(values)
    text = ", ".join(repr(value) for value in shown[:limit]) or "none"
    return text if len(shown) <= limit else f"{text} and {len(shown) - limit} more"


def alternatives(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    from difflib import get_close_matches

    names = list(known)
    close = get_close_matches(name, names, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from {listing(names, 20)}."


def argument_alternatives(name: str, known: Collection[str]) -> str:
    """Like `alternatives`, for a keyword that may be scikit-learn's."""
    return argument_advice(name, known) or alternatives(name, known)


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say which extra installs it."""
    if find_spec(module) is None:
        raise MissingPackageError(
            f"{purpose} needs the {module} package. Install it with: pip install 'tidyval[{extra}]'"
        )
    return import_module(module)
