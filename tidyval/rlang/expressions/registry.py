"""The R functions that an expression may call, each written as a Python function.

A parameter's annotation says what it is given. `pl.Series` is one value for each row, or one for
all rows. `Whole` is a vector, and `float`, `bool` and `str` are single values: these never come
from new rows. A function that learns returns a `Transform`, which is kept and applied to its first
argument in the training rows and in new rows alike.
"""

import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any, NamedTuple, TypeAlias, TypeVar

import polars as pl

from tidyval.core.errors import ArgumentError, listing

Whole: TypeAlias = Annotated[pl.Series, "whole"]
Transform: TypeAlias = Callable[[pl.Series], pl.Series]
Implementation = TypeVar("Implementation", bound=Callable[..., pl.Series | Transform])


class Function(NamedTuple):
    """`kinds` has each parameter's annotation, with `...` for the name of R's dots."""

    run: Callable[..., pl.Series | Transform]
    kinds: dict[str, Any]
    required: frozenset[str]

    def match(self, name: str, labels: Sequence[str | None]) -> list[str]:
        """The parameter that each argument goes to: by name first, then by position."""
        named = [None if label is None else label.replace(".", "_").lower() for label in labels]
        free = [parameter for parameter in self.kinds if parameter not in named]
        matched = []
        for label, parameter in zip(labels, named, strict=True):
            if parameter is None and free:
                parameter = free[0] if free[0] == "..." else free.pop(0)
            elif parameter is None:
                raise ArgumentError(f"{name}() was given too many arguments.")
            elif parameter not in self.kinds or parameter == "..." or parameter in matched:
                known = listing(each.replace("_", ".") for each in self.kinds)
                raise ArgumentError(f"{name}() cannot take `{label}` here. It takes {known}.")
            matched.append(parameter)
        if absent := self.required.difference(matched):
            raise ArgumentError(f"{name}() lacks its argument {listing(sorted(absent))}.")
        return matched


FUNCTIONS: dict[str, Function] = {}


def r_function(*names: str) -> Callable[[Implementation], Implementation]:
    """Make a function callable from R text under these names."""

    def register(run: Implementation) -> Implementation:
        kinds, required = {}, set()
        for parameter in inspect.signature(run).parameters.values():
            name = "..." if parameter.kind == parameter.VAR_POSITIONAL else parameter.name
            kind = parameter.annotation
            kinds[name] = kind.__args__[0] if parameter.default is None else kind
            if parameter.default is parameter.empty:
                required.add(name)
        FUNCTIONS.update(dict.fromkeys(names, Function(run, kinds, frozenset(required))))
        return run

    return register
