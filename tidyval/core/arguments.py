"""Checks of plain arguments, worded the same way everywhere."""

import math
from collections.abc import Collection, Iterable, Mapping
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from tidyval.core.errors import ArgumentError, listing

Choice = TypeVar("Choice")
Function = TypeVar("Function")

MAX_RANGE = 100_000_000
_EXACT_BITS = 53

# The abstract class comes last, since asking it is slow.
_NUMBERS = (int, float, Real)


def check_number(
    value: object,
    name: str,
    low: float = -math.inf,
    high: float = math.inf,
    *,
    exclusive: bool = False,
) -> float:
    """Return a number that lies within the bounds; `exclusive` leaves both bounds out."""
    number = _as_float(value)
    if (low < number < high) if exclusive else (low <= number <= high):
        return number
    raise ArgumentError(f"`{name}` must be a number{_bounds(low, high, exclusive)}, not {value!r}.")


def check_whole(value: object, name: str, low: float = 1, high: float = math.inf) -> int:
    """Return a whole number within the bounds. As in R, 5.0 counts as one."""
    if type(value) is int and low <= value <= high and value.bit_length() <= _EXACT_BITS:
        return value
    number = _as_float(value)
    if number.is_integer() and low <= number <= high:
        return int(number)
    raise ArgumentError(f"`{name}` must be a whole number{_bounds(low, high)}, not {value!r}.")


def check_flag(value: object, name: str) -> bool:
    """Return True or False, refusing values that are merely truthy."""
    if isinstance(value, bool | np.bool_):
        return bool(value)
    raise ArgumentError(f"`{name}` must be True or False, not {value!r}.")


def check_choice(value: object, name: str, choices: Collection[Choice]) -> Choice:
    """Return the value if it is one of the choices."""
    for choice in choices:
        if isinstance(value, type(choice)) and value == choice:
            return choice
    raise ArgumentError(f"`{name}` must be one of {listing(choices, 30)}, not {value!r}.")


def check_string(value: object, name: str) -> str:
    """Return the value if it is a string."""
    if isinstance(value, str):
        return value
    raise ArgumentError(f"`{name}` must be a string, not {value!r}.")


def one_or_more(given: object) -> list[Any]:
    """The items of an argument that takes one value or several. A string is one value."""
    if not isinstance(given, Iterable) or isinstance(given, str):
        return [given]
    check_range_length(given)
    return list(given)


def check_range_length(values: object) -> None:
    """Refuse a `range` that costs nothing as it stands, but would fill the memory as values."""
    if isinstance(values, range) and values[MAX_RANGE:]:
        raise ArgumentError(f"{values!r} has more than {MAX_RANGE:,} values. Use a shorter one.")


def check_strings(values: object, name: str) -> tuple[str, ...]:
    """Return one string or several as a tuple."""
    strings = tuple(one_or_more(values))
    if not all(isinstance(value, str) for value in strings):
        raise ArgumentError(f"`{name}` must be a string or a list of strings, not {values!r}.")
    return strings


def check_function(value: Function, name: str) -> Function:
    """Return the value if it can be called."""
    if callable(value):
        return value
    raise ArgumentError(f"`{name}` must be a function, not {value!r}.")


def check_numbers(
    values: object, name: str, low: float = -math.inf, high: float = math.inf
) -> list[float]:
    """Return one number or several as a list, if all lie within the bounds."""
    listed = one_or_more(values)
    if not listed:
        raise ArgumentError(f"`{name}` is empty. Give it at least one number.")
    return [check_number(value, name, low, high) for value in listed]


def check_options(
    options: object, defaults: Mapping[str, Any], name: str = "options"
) -> dict[str, Any]:
    """Return the defaults as changed by an `options` argument, which may be None."""
    if not isinstance(options, Mapping | None):
        raise ArgumentError(f"`{name}` must be a dict, not {options!r}.")
    for key in options or ():
        check_choice(key, name, defaults)
    return {**defaults, **(options or {})}


def _as_float(value: object) -> float:
    """The value as a double, or NaN, which no bounds admit, if it is not one."""
    if not isinstance(value, _NUMBERS) or isinstance(value, bool):
        return math.nan
    try:
        return float(value)
    except OverflowError:
        return math.nan


def _bounds(low: float, high: float, exclusive: bool = False) -> str:
    above, below = ("above", "below") if exclusive else ("at least", "at most")
    limits = [
        f"{word} {at:,.12g}" for word, at in ((above, low), (below, high)) if math.isfinite(at)
    ]
    return f" that is {' and '.join(limits)}" if limits else ""
