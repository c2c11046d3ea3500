"""Compiling array code with numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile with numba, cached on disk and with the GIL released.

    Import a module of kernels inside the function that needs it, so that `import tidyval` does
    not load numba.
    """
    return _compiled(function, fastmath=False)


def vector_kernel(function: Function) -> Function:
    """A `kernel` that may add in any order, so that its sums use vector instructions."""
    return _compiled(function, fastmath={"reassoc", "contract"})


def inner(function: Function) -> Function:
    """Compile a function that only kernels call, and that allocates nothing.

    Reference counts are off: they are atomic, and would cost more than a small node's work.
    """
    import numba

    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(_nrt=False, error_model="numpy", **options)(function))


def _compiled(function: Function, fastmath: bool | set[str]) -> Function:
    import numba

    from tidyval.core.kernel_cache import KernelCache

    compiled = numba.njit(nogil=True, error_model="numpy", fastmath=fastmath)(function)
    # numba raises this if it can write neither beside the source nor in the user's cache.
    with suppress(RuntimeError):
        compiled._cache = KernelCache(function)
    return cast(Function, compiled)
