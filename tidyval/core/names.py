"""R's rules for names."""

import re

RESERVED = frozenset(
    {"if", "else", "repeat", "while", "function", "for", "in", "next", "break"}
    | {"TRUE", "FALSE", "NULL", "Inf", "NaN", "NA", "NA_integer_", "NA_real_", "NA_character_"}
)
_VALID_START = re.compile(r"[^\W\d_]|\.(?!\d)")


def make_name(text: str) -> str:
    """R's `make.names` for one string: `<=50K` becomes `X..50K`."""
    name = re.sub(r"[^\w.]", ".", text if _VALID_START.match(text) else "X" + text)
    return name + "." if name in RESERVED else name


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
