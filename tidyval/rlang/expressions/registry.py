"""The R functions of formulas, steps and translated code, each written once in Python.

A parameter's annotation says what it is given. `pl.Series` is one value for each row, or one for
all rows. `Whole` is a vector, and `float`, `bool` and `str` are single values: these never come
from new rows. A summary takes and gives a `pl.Expr`, so that polars can run it on every group.
A function that learns returns a `Transform`, which is kept and applied to its first argument in
the training rows and in new rows alike.
"""

import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
import polars as pl

from tidyval.core.errors import ArgumentError, listing
from tidyval.rlang.syntax.matching import match_arguments

Whole: TypeAlias = Annotated[pl.Series, "whole"]
Transform: TypeAlias = Callable[[pl.Series], pl.Series]
Implementation = TypeVar("Implementation", bound=Callable[..., pl.Series | pl.Expr | Transform])


class Function(NamedTuple):
    """`kinds` has each parameter's annotation, with `...` for the name of R's dots."""

    run: Callable[..., Any]
    kinds: dict[str, Any]
    positional: list[str]
    required: frozenset[str]

    def match(self, name: str, labels: Sequence[str | None]) -> list[str]:
        """The parameter that each argument goes to."""
        spelt = [label and label.replace(".", "_").lower() for label in labels]
        keywords = [each for each in self.kinds if each not in (*self.positional, "...")]
        owners = match_arguments(spelt, self.positional, keywords, "..." not in self.kinds)
        for label in (label for at, label in enumerate(labels) if at not in owners):
            if label is not None:
                known = listing(each.replace("_", ".").rstrip(".") or each for each in self.kinds)
                raise ArgumentError(f"{name}() cannot take `{label}` here. It takes {known}.")
            if "..." not in self.kinds:
                raise ArgumentError(f"{name}() was given too many arguments.")
        matched = [owners.get(at, "...") for at in range(len(labels))]
        if absent := self.required.difference(matched):
            raise ArgumentError(f"{name}() lacks its argument {listing(sorted(absent))}.")
        return matched

    def call(self, *dots: Any, **named: Any) -> pl.Series | Transform:
        """Run on vectors. As in R, what is not a number is made without a word from numpy."""
        if pl.Expr in self.kinds.values():
            dots = tuple(map(pl.lit, dots))
            named = {k: pl.lit(v) if self.kinds[k] is pl.Expr else v for k, v in named.items()}
        with np.errstate(all="ignore"):
            result: pl.Series | pl.Expr | Transform = self.run(*dots, **named)
        return pl.select(result.alias("")).to_series() if isinstance(result, pl.Expr) else result


FUNCTIONS: dict[str, Function] = {}


def r_function(*names: str) -> Callable[[Implementation], Implementation]:
    """Make a function callable from R text under these names."""

    def register(run: Implementation) -> Implementation:
        kinds, positional, required = {}, [], set()
        for parameter in inspect.signature(run).parameters.values():
            name = "..." if parameter.kind == parameter.VAR_POSITIONAL else parameter.name
            kind = parameter.annotation
            kinds[name] = kind.__args__[0] if parameter.default is None else kind
            if parameter.default is parameter.empty:
                required.add(name)
            if parameter.kind == parameter.POSITIONAL_OR_KEYWORD:
                positional.append(name)
        function = Function(run, kinds, positional, frozenset(required))
        FUNCTIONS.update(dict.fromkeys(names, function))
        return run

    return register
