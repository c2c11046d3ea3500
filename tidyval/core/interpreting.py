"""Running a kernel's own code in Python, with the results that its compiled form gives.

For that, a kernel and those that it calls keep to these rules, and its tests run it both ways:

- An integer from a narrow array is widened with `np.int64` before a shift or a product.
- A square is a product, and there is no power of a constant.
- Sums that are to use vector instructions go through `by_lanes`, not a `vector_kernel`.
- A long loop has a `range` in it, which is where the time is checked.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator
from functools import cache
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

_STEPS_BETWEEN_CHECKS = 5000


class TooSlowError(Exception):
    """The call needs compiled code. Its arguments are as they were."""


class _Limits(threading.local):
    deadline = math.inf
    most_values = 0
    steps = 0


_limits = _Limits()


def _arrays(values: tuple[Any, ...]) -> Iterator[NDArray[Any]]:
    for value in values:
        if isinstance(value, np.ndarray):
            yield value
        elif isinstance(value, tuple):
            yield from _arrays(value)


def values_in(args: tuple[Any, ...]) -> int:
    return sum(array.size for array in _arrays(args))


def interpreted(kernel: Any, args: tuple[Any, ...], seconds: float, most_values: int) -> Any:
    """The kernel's result, unless it takes longer or makes a larger array."""
    before = [(array, array.tobytes()) for array in _arrays(args) if array.flags.writeable]
    _limits.deadline, _limits.most_values = time.thread_time() + seconds, most_values
    try:
        with np.errstate(all="ignore"):
            result = _twin(kernel)(*args)
        before.clear()
    except (ZeroDivisionError, OverflowError) as error:
        # Python's own numbers refuse what the processor's would carry on with.
        raise TooSlowError from error
    finally:
        for array, content in before:
            if array.tobytes() != content:
                array[...] = np.frombuffer(content, array.dtype).reshape(array.shape)
    return result


def _range(*bounds: int) -> range:
    steps = range(*bounds)
    _limits.steps += len(steps) + 1
    if _limits.steps > _STEPS_BETWEEN_CHECKS:
        _limits.steps = 0
        if time.thread_time() > _limits.deadline:
            raise TooSlowError
    return steps


def _empty(shape: Any, dtype: Any = float) -> NDArray[Any]:
    if np.prod(shape, dtype=float) > _limits.most_values:
        raise TooSlowError
    return np.empty(shape, dtype)


# Compiled code calls the C library, as `math` does. numpy's own may differ in the last digit.
def _exp(value: float) -> np.float64:
    return np.float64(math.exp(value))


def _log(value: float) -> np.float64:
    return np.float64(math.log(value) if value > 0 else np.log(value))


def _trailing_zeros(bits: int) -> int:
    whole = int(bits)
    return (whole & -whole).bit_length() - 1 if whole else 64


@cache
def _stand_ins() -> dict[str, Any]:
    numpy = SimpleNamespace(**vars(np) | {"exp": _exp, "log": _log, "empty": _empty})
    return {"np": numpy, "range": _range, "trailing_zeros": _trailing_zeros}


@cache
def _twin(kernel: Any) -> Callable[..., Any]:
    """The kernel's function, set to call other twins in place of compiled code."""
    function = kernel.function
    names = {**function.__globals__, **_stand_ins()}
    for name in function.__code__.co_names:
        used: Any = names.get(name)
        if hasattr(type(used), "dispatcher"):
            names[name] = _twin(used)
        elif hasattr(used, "on_arrays"):
            names[name] = used.on_arrays
    return FunctionType(function.__code__, names, argdefs=function.__defaults__)
