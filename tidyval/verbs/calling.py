"""Checking the arguments of a verb's call, and bringing them to the forms that verbs expect."""

import inspect
from collections.abc import Callable, Mapping
from itertools import product
from math import prod
from typing import Any

from tidyval.core.errors import ArgumentError, CallError, argument_alternatives
from tidyval.core.intake import as_frame, from_records, is_frame, is_pandas_index, is_records
from tidyval.verbs.record import SCALARS, Recorded, snapshot

_MOST_CANDIDATES = 1_000_000
FIT_WITH_X_AND_Y = (
    "fit() takes one frame that holds the outcome too, and a formula or recipe names it: "
    'tv.workflow("y ~ .", model).fit(data). For separate X and y, use model.fit_xy(X, y).'
)


def call_checker(
    function: Callable[..., Any],
) -> Callable[[tuple[Any, ...], Mapping[str, Any]], None]:
    """Python would refuse the same calls, but without saying what to write instead."""
    code, name = inspect.unwrap(function).__code__, function.__name__
    keywords = code.co_varnames[code.co_posonlyargcount : code.co_argcount + code.co_kwonlyargcount]
    takes_any = bool(code.co_flags & inspect.CO_VARKEYWORDS)

    def check(args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> None:
        for key in () if takes_any else kwargs:
            if key not in keywords:
                advice = argument_alternatives(key, keywords)
                raise CallError(f"{name}() has no argument `{key}`. {advice}")
        if (
            name == "fit"
            and len(args) == 3
            and hasattr(args[1], "shape")
            and not isinstance(args[2], str)
        ):
            raise CallError(FIT_WITH_X_AND_Y)

    return check


def held(value: Any, parameter: str) -> Any:
    """An argument in its plain form, which the caller can no longer change."""
    if type(value) in SCALARS or isinstance(value, Recorded):
        return value
    if parameter in ("new_data", "newdata") and is_records(value):
        return from_records(value, parameter)
    if parameter in ("grid", "tuneGrid") and is_records(value):
        return from_records(
            _combinations(value) if isinstance(value, Mapping) else value, parameter
        )
    if is_frame(value):
        return snapshot(as_frame(value, parameter))
    if is_pandas_index(value):
        return value.tolist()
    return value.copy() if type(value) in (list, dict) else value


def _combinations(grid: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Each value with each of the others, as scikit-learn reads a dict."""
    choices = [
        [each] if isinstance(each, str) or not hasattr(each, "__len__") else each
        for each in grid.values()
    ]
    if not grid or not 0 < prod(map(len, choices)) <= _MOST_CANDIDATES:
        raise ArgumentError(f"`grid` must give from 1 to {_MOST_CANDIDATES:,} combinations.")
    return [dict(zip(grid, values, strict=True)) for values in product(*choices)]
