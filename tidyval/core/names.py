"""R's rules for names."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

RESERVED = frozenset(
    {"if", "else", "repeat", "while", "function", "for", "in", "next", "break"}
    | {"TRUE", "FALSE", "NULL", "Inf", "NaN", "NA", "NA_integer_", "NA_real_", "NA_character_"}
)
_VALID_START = re.compile(r"[^\W\d_]|\.(?!\d)")


@lru_cache(maxsize=4096)
def make_name(text: str) -> str:
    """R's `make.names` for one string: `<=50K` becomes `X..50K`."""
    name = re.sub(r"[^\w.]", ".", text if _VALID_START.match(text) else "X" + text)
    return name + "." if name in RESERVED else name


def make_unique(names: Iterable[str]) -> list[str]:
    """R's `make.unique`: a repeated `x` becomes `x.1`, or the first such name that is free."""
    listed, repeats = list(names), Counter[str]()
    taken, seen = set(listed), set[str]()
    for at, name in enumerate(listed):
        while name in seen and listed[at] in taken:
            repeats[name] += 1
            listed[at] = f"{name}.{repeats[name]}"
        taken.add(listed[at])
        seen.add(name)
    return listed


def repaired(names: Sequence[str]) -> list[str]:
    """The tidyverse's repair: an empty or repeated name gets its position, as in `x...2`."""
    counts = Counter(names)
    return [n if n and counts[n] == 1 else f"{n}...{at}" for at, n in enumerate(names, 1)]


def quote_name(name: str) -> str:
    """The name as R code, in backticks unless it is syntactic."""
    if make_name(name) == name:
        return name
    escaped = name.replace("\\", "\\\\").replace("`", "\\`")
    return "`" + escaped.replace("\n", "\\n").replace("\r", "\\r") + "`"


def numbered(prefix: str, count: int) -> list[str]:
    """Names padded to one width, as tidymodels makes them: Fold1 to Fold5, Fold01 to Fold10."""
    width = len(str(count))
    return [f"{prefix}{number:0{width}d}" for number in range(1, count + 1)]


def matrix_names(matrix: Any) -> tuple[str, ...]:
    """The column names that translated code gave a matrix, or else V1, V2 and so on."""
    given = getattr(matrix, "columns", ()) or [""] * matrix.shape[1]
    return tuple(name or f"V{at}" for at, name in enumerate(given, 1))
