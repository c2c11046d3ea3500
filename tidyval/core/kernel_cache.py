"""numba's cache of compiled code, made safe against upgrades, damaged files and races."""

import hashlib
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from tidyval.core.files import write_whole

_OWN_IMPORT = re.compile(rb"^from (tidyval[\w.]*) import (\w*)", re.MULTILINE)


class _Files:
    """One file for each signature, written whole.

    numba's index of numbered files can pair a signature with another's code, if two processes
    save at once.
    """

    def __init__(self, stem: Path, stamp: str) -> None:
        self._stem, self._stamp = stem, stamp.encode()

    def _path(self, key: Any) -> Path:
        """Named by the signature and the processor, so that a new version replaces the old."""
        name = hashlib.sha256(repr(key[:2]).encode()).hexdigest()[:12]
        return self._stem.with_name(f"{self._stem.name}.{name}.nbc")

    def _checksum(self, content: bytes) -> bytes:
        return hashlib.sha256(self._stamp + content).digest()

    def load(self, key: Any) -> Any:
        with suppress(OSError):
            stored = self._path(key).read_bytes()
            # This comes before unpickling, since the types of another version may have moved.
            if stored[:32] == self._checksum(stored[32:]):
                stored_key, compiled = pickle.loads(stored[32:])
                return compiled if stored_key == key else None
        return None

    def save(self, key: Any, compiled: Any) -> None:
        content = dumps((key, compiled))
        # The run goes on without: the disk may be full, or on Windows the file in use.
        with suppress(OSError):
            write_whole(self._path(key), self._checksum(content) + content)

    def flush(self) -> None:
        """Nothing needs clearing, as no file outlives its stamp."""


class KernelCache(FunctionCache):  # type: ignore[misc]
    """numba watches only a kernel's own file, though it compiles in what that file imports.

    `on_miss` is called with a signature before it is compiled. A `plain` kernel needs nothing of
    numba's but its allocator.
    """

    def __init__(
        self, function: Callable[..., Any], on_miss: Callable[[Any], None], plain: bool
    ) -> None:
        super().__init__(function)
        stem = Path(self._cache_path, self._impl.filename_base)
        stamp = f"{numba.__version__} {_digest_of_sources(function.__module__)}"
        self._cache_file, self._on_miss, self._plain = _Files(stem, stamp), on_miss, plain

    def load_overload(self, signature: Any, context: Any) -> Any:
        if self._plain:
            # numba would first load all that it can compile, which takes half a second.
            rtsys.initialize(context)
            loaded = self._load_overload(signature, context)
        else:
            loaded = super().load_overload(signature, context)
        if loaded is None:
            self._on_miss(signature)
        return loaded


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
