"""Compiling array code with numba, which loads only once a kernel needs it."""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, update_wrapper
from typing import Any, TypeVar, cast

from tidyval.core import background
from tidyval.core.interpreting import TooSlowError, interpreted, values_in

Function = TypeVar("Function", bound=Callable[..., Any])

# The most values that a call may be given, and the seconds that one kernel may take in all, in
# the interpreter. Those seconds are about what it costs to load numba, and to compile.
_BEFORE_LOADING = 5_000, 0.1
_BEFORE_COMPILING = 100_000, 5.0
_NOTICEABLE_SECONDS = 0.5


class Kernel:
    """A function that numba compiles at its first call, from Python or from another kernel."""

    def __init__(self, function: Callable[..., Any], is_cached: bool, **options: Any) -> None:
        update_wrapper(self, function)
        self.function, self._is_cached, self._options = function, is_cached, options

    @cached_property
    def dispatcher(self) -> Any:
        import numba

        from tidyval.core.kernel_cache import KernelCache

        compiled = numba.njit(error_model="numpy", **self._options)(self.function)
        if self._is_cached:
            # numba raises this if it can write neither beside the source nor in the user's cache.
            with suppress(RuntimeError):
                is_instant = isinstance(self, InstantKernel)
                compiled._cache = KernelCache(self.function, self._on_miss, is_instant)
        return vars(self).setdefault("dispatcher", compiled)

    @property
    def _numba_type_(self) -> Any:
        return self.dispatcher._numba_type_

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.dispatcher(*args, **kwargs)

    def __reduce__(self) -> str:
        return self.function.__qualname__

    def _on_miss(self, signature: Any) -> None:
        background.explain_the_wait()


class _NotCompiledError(Exception):
    """Its argument is the signature that the cache lacks."""


class InstantKernel(Kernel):
    """A kernel that the interpreter runs on small inputs, while waiting would cost more."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function, True, nogil=True)
        self._seconds_interpreted = 0.0
        self._caller = threading.local()

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if kwargs or not _may_interpret():
            return self.dispatcher(*args, **kwargs)
        if "numba" not in sys.modules:
            with suppress(TooSlowError):
                return self._interpreted(args, *_BEFORE_LOADING)
        try:
            self._caller.would_interpret = True
            return self.dispatcher(*args)
        except _NotCompiledError as missing:
            (signature,) = missing.args
        finally:
            self._caller.would_interpret = False
        if values_in(args) <= _BEFORE_COMPILING[0] and background.is_possible():
            background.request(self, signature)
            with suppress(TooSlowError):
                return self._interpreted(args, *_BEFORE_COMPILING)
        return self.dispatcher(*args)

    def _interpreted(self, args: tuple[Any, ...], most_values: int, most_seconds: float) -> Any:
        left, start = most_seconds - self._seconds_interpreted, time.thread_time()
        if left <= 0 or values_in(args) > most_values:
            raise TooSlowError
        if most_seconds - left > _NOTICEABLE_SECONDS:
            background.explain_the_wait()
        try:
            return interpreted(self, args, left, most_values)
        finally:
            self._seconds_interpreted += time.thread_time() - start

    def _on_miss(self, signature: Any) -> None:
        if getattr(self._caller, "would_interpret", False):
            raise _NotCompiledError(signature)
        super()._on_miss(signature)


@cache
def _may_interpret() -> bool:
    return os.environ.get("TIDYVAL_COMPILE") != "wait"


def kernel(function: Function) -> Function:
    """Compile with numba, cached on disk and with the GIL released."""
    return cast(Function, Kernel(function, True, nogil=True))


def instant_kernel(function: Function) -> Function:
    """A `kernel` that gives the same bits in the interpreter, so that a first run need not wait.

    The same goes for all that it calls: see `interpreting` for what to keep to.
    """
    return cast(Function, InstantKernel(function))


def vector_kernel(function: Function) -> Function:
    """A `kernel` that may add in any order, so that its sums use vector instructions."""
    return cast(Function, Kernel(function, True, nogil=True, fastmath={"reassoc", "contract"}))


def inner(function: Function) -> Function:
    """Compile a function that only kernels call, and that allocates nothing.

    Reference counts are off: they are atomic, and would cost more than a small node's work.
    """
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, Kernel(function, False, _nrt=False, **options))
