"""numba's cache of compiled code, made safe against upgrades and damaged files."""

import hashlib
import pickle
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache

_OWN_IMPORT = re.compile(rb"^from (tidyval[\w.]*) import (\w*)", re.MULTILINE)


class KernelCache(FunctionCache):  # type: ignore[misc]
    """numba watches only a kernel's own file, though it compiles in what that file imports."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        index, digest = self._cache_file, _digest_of_sources(function.__module__)
        # The version is compared before the index is unpickled, whose types may have moved.
        index._version, index._source_stamp = f"{index._version} {digest}", digest

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            loaded = super().load_overload(signature, context)
        except (EOFError, pickle.UnpicklingError, ValueError):
            self.flush()
            loaded = None
        if loaded is None:
            _explain_the_wait()
        return loaded


@cache
def _explain_the_wait() -> None:
    """Once in a run, and only to a person: in a terminal or a notebook."""
    is_notebook = "ipykernel" in sys.modules
    if sys.stderr is not None and (is_notebook or sys.stderr.isatty()):
        print(
            "tidyval is compiling numerical code for this machine, which takes some seconds for "
            "each kind of model. It is kept for later runs.",
            file=sys.stderr,
        )


@cache
def _digest_of_sources(module: str) -> str:
    """A digest of a module and of all that it imports from tidyval, directly or not."""
    digest, names = hashlib.sha256(), [module]
    for name in names:
        source = Path(str(sys.modules[name].__file__)).read_bytes()
        digest.update(source)
        for origin, first in _OWN_IMPORT.findall(source):
            submodule = f"{origin.decode()}.{first.decode()}"
            imported = submodule if submodule in sys.modules else origin.decode()
            if imported not in names:
                names.append(imported)
    return digest.hexdigest()
