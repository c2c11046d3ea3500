"""R's generic functions, each of which calls the method of the same name.

A layer implements one with `@verb` on a function of that name, whose first argument is its class.
The protocols let a type checker see the arguments and the result of the method that will run.
"""

from typing import Any, ParamSpec, Protocol, TypeVar

from tidyval.core.errors import ArgumentError
from tidyval.core.habits import KEEP_THE_FIT

P = ParamSpec("P")
R = TypeVar("R", covariant=True)


def dispatch(name: str, target: object, /, *args: Any, **kwargs: Any) -> Any:
    """Call the target's method, or say that the generic does not cover its class."""
    method = getattr(target, name, None)
    if not callable(method) and name in ("predict", "augment") and hasattr(type(target), "fit"):
        raise ArgumentError(f"{name}() has no method for a {type(target).__name__}. {KEEP_THE_FIT}")
    if not callable(method):
        raise ArgumentError(f"{name}() has no method for a {type(target).__name__}.")
    return method(*args, **kwargs)


class _HasFit(Protocol[P, R]):
    def fit(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def fit(object: _HasFit[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Train a model specification or a workflow on data."""
    result: R = dispatch("fit", object, *args, **kwargs)
    return result


class _HasPredict(Protocol[P, R]):
    def predict(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def predict(object: _HasPredict[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Predict new data from a fitted model or workflow, one row for each row given."""
    result: R = dispatch("predict", object, *args, **kwargs)
    return result


class _HasTidy(Protocol[P, R]):
    def tidy(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def tidy(object: _HasTidy[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Summarise the parts of an object as a frame: coefficients, steps, rows or cells."""
    result: R = dispatch("tidy", object, *args, **kwargs)
    return result


class _HasGlance(Protocol[P, R]):
    def glance(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def glance(object: _HasGlance[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Summarise a fitted model in one row."""
    result: R = dispatch("glance", object, *args, **kwargs)
    return result


class _HasAugment(Protocol[P, R]):
    def augment(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def augment(object: _HasAugment[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Add predictions, and residuals where the outcome is known, to data."""
    result: R = dispatch("augment", object, *args, **kwargs)
    return result


class _HasSummary(Protocol[P, R]):
    def summary(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def summary(object: _HasSummary[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Summarise a recipe, a confusion matrix or a set of results."""
    result: R = dispatch("summary", object, *args, **kwargs)
    return result


class _HasUpdate(Protocol[P, R]):
    def update(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def update(object: _HasUpdate[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Return a copy of a specification or a parameter set with some values changed."""
    result: R = dispatch("update", object, *args, **kwargs)
    return result
