"""R's names as Python's."""

import keyword
import re
import unicodedata
from collections.abc import Iterable

STANDARD = ("functools", "math", "os")
IMPORTS = {
    **{name: f"import {name}" for name in STANDARD},
    "np": "import numpy as np",
    "p9": "import plotnine as p9",
    "pl": "import polars as pl",
    "tv": "import tidyval as tv",
    "caret": "from tidyval import caret",
    "rbase": "from tidyval import rbase",
    "graphics": "from tidyval.rbase import graphics",
    "classic": "from tidyval import classic",
}
# The built-in functions that translations call, and the letters that ruff finds ambiguous.
_RESERVED = {*IMPORTS, *keyword.kwlist, "len", "print", "range", "ValueError", "NotImplemented"}
_RESERVED |= {"l", "I", "O", "__debug__", "r_session", "float", "abs", "list", "zip", "enumerate"}
_RESERVED |= {"int", "str", "globals", "locals", "SystemExit", "dict", "type", "Exception"}


def python_spelling(name: str) -> str:
    """A function's or an argument's name, by the library's rule: `na.rm`, `lambda_`."""
    spelt = name.lstrip(".").replace(".", "_")
    return spelt + "_" if keyword.iskeyword(spelt) else spelt


def identifier(name: str) -> str:
    # Python compares identifiers after NFKC, so two R names could otherwise become one.
    plain = unicodedata.normalize("NFKC", name.lstrip(".") or "it")
    spelt = "".join(c if f"_{c}".isidentifier() else "_" for c in plain)
    return re.sub("^__+", "_", spelt if spelt.isidentifier() else "_" + spelt)


class Names:
    """One distinct Python name for each R name. Names that need no change keep their spelling."""

    def __init__(self, variables: Iterable[str]) -> None:
        self._given = {n: n for n in variables if identifier(n) == n and n not in _RESERVED}
        self._taken = _RESERVED | set(self._given)
        self._clashes: dict[str, int] = {}

    def of(self, name: str) -> str:
        if name not in self._given:
            self._given[name] = self.fresh(identifier(name))
        return self._given[name]

    def fresh(self, wanted: str) -> str:
        name = wanted
        while name in self._taken:
            count = self._clashes[wanted] = self._clashes.get(wanted, 0) + 1
            name = f"{wanted}_{count if count > 1 else ''}"
        self._taken.add(name)
        return name
