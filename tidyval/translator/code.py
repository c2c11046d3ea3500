"""A piece of Python, with what is known before the run about its value."""

import ast
import keyword
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import TYPE_CHECKING, Any

from tidyval.rlang.syntax.nodes import Node

if TYPE_CHECKING:
    from tidyval.translator.argument_texts import Asked


class Untranslatable(Exception):
    """The R has no sure translation. `node` is where, once that is known."""

    def __init__(self, reason: str, node: Node | None = None) -> None:
        super().__init__(reason)
        self.node = node


class Lacking(Untranslatable):
    """A call lacks an argument that its function needs."""


class NeedsData(Untranslatable):
    """The R cannot be a polars expression, though it can be computed from the frame itself."""

    def __init__(self) -> None:
        super().__init__("this cannot be written as a polars expression")


class Kind(Enum):
    UNKNOWN = auto()
    UNCLEAR = auto()  # grouped or zero-based on some paths only, so unsafe to read
    NOTHING = auto()  # a call that is made for its effect
    NULL = auto()
    WHOLE = auto()
    NUMBER = auto()
    STRING = auto()
    FLAG = auto()
    LITERAL = auto()  # a vector written as a Python list
    RANGE = auto()
    NAMED = auto()  # a vector with names, written as a dict
    ARRAY = auto()
    ROWS = auto()  # zero-based row numbers, or a list of them
    SERIES = auto()
    COLUMN = auto()  # a polars expression with a value for each row
    SUMMARY = auto()  # a polars expression with one value
    LIST = auto()
    FRAME = auto()
    OBJECT = auto()
    PLOT = auto()
    LAYER = auto()  # anything that is added to a plot
    DISPLAY = auto()  # it shows what R would show, but holds other values
    FUNCTION = auto()


SCALARS = {Kind.WHOLE, Kind.NUMBER, Kind.STRING, Kind.FLAG}
EXPRESSIONS = {Kind.COLUMN, Kind.SUMMARY}
POLARS = {Kind.SERIES, *EXPRESSIONS}
AS_IN_R = "rbase.as_in_r"


@dataclass(frozen=True)
class Code:
    """`text` binds as tightly as a name does; needless brackets are removed at the end.

    `cls` is an object's class, `groups` are a frame's dplyr groups, and `logical` marks a vector
    of booleans. `inner` describes the elements of a vector or a list, a function's result, or
    the code for the value of a call that is mostly made for its effect.
    `parameters` are a function's, by R's names. `sideways` marks a plot whose groups are on y.
    `tibble` is a variable's class in R, if it is known, and `scientific` marks a whole number that
    R holds as a double and writes like 1e+05. `positions` marks whole numbers from one, with none
    missing. `fields` are all that a named list holds, and `quoted` are the parameters of a function
    that take bare column names. A `complete` vector holds numbers or flags, with none missing.
    `texts` are the arguments whose code a function reads. `data_table` marks a variable that holds
    one in R.
    """

    text: str
    kind: Kind = Kind.UNKNOWN
    cls: type | None = None
    groups: tuple[str, ...] = ()
    logical: bool = False
    sideways: bool = False
    scientific: bool = False
    tibble: bool | None = field(default=None, compare=False)
    inner: "Code | None" = None
    parameters: tuple[str, ...] | None = None
    positions: bool = False
    fields: "tuple[tuple[str, Code], ...] | None" = None
    quoted: tuple[str, ...] = ()
    complete: bool = False
    texts: "tuple[Asked, ...]" = ()
    data_table: bool = field(default=False, compare=False)

    def __str__(self) -> str:
        return self.text

    def written(self, text: str) -> "Code":
        """Other code with the same kind of value."""
        twin = object.__new__(Code)
        vars(twin).update(vars(self), text=text)
        return twin

    @property
    def strings(self) -> bool:
        return self.kind is not Kind.LIST and self.inner == Code("", Kind.STRING)

    @property
    def is_present(self) -> bool:
        """Whether it is one value that cannot be `NA`."""
        is_literal = re.fullmatch(r"\(?-?([\d.]+(e[+-]\d+)?|math\.(inf|pi))\)?", self.text)
        return self.kind in SCALARS - {Kind.NUMBER} or is_literal is not None

    @property
    def has_no_gaps(self) -> bool:
        return self.complete or self.positions or self.is_present

    @property
    def is_plain(self) -> bool:
        """Whether the value means the same to code that knows nothing about it."""
        return not self.groups and self.kind not in (Kind.ROWS, Kind.UNCLEAR)


NOTHING = Code("", Kind.NOTHING)


class HeldName(str):
    """A column's name that only the run knows. It is written as the Python that gives it."""

    def __repr__(self) -> str:
        return str(self)


def stored(code: Code) -> Code:
    """The value in the form that variables hold, on which Python's operators mean what R's do."""
    if code.kind in (Kind.LITERAL, Kind.RANGE, Kind.ARRAY):
        # polars would take the type from the first value.
        dtype = ", dtype=pl.Float64" * (code.inner == Code("", Kind.NUMBER))
        text = f"pl.Series({code}{dtype})"
        return Code(
            text, Kind.SERIES, inner=code.inner, positions=code.positions, complete=code.complete
        )
    if code.kind is Kind.NAMED:
        return Code(f"rbase.Named({code})")
    if code.kind is Kind.ROWS:
        return Code(f"rbase.one_based({code})")
    if code.kind is Kind.NOTHING and code.inner is not None:
        return code.inner
    if code.kind in (Kind.NOTHING, Kind.DISPLAY):
        raise Untranslatable("this call is covered for what it shows or does, not for its value")
    return code


def as_in_r(code: Code) -> Code:
    """`tidyval.classic` gives a frame for a matrix with row names, and a dict for a vector."""
    return Code(f"{AS_IN_R}({code})") if code.kind in (Kind.FRAME, Kind.UNKNOWN) else code


def as_in_python(code: Code) -> Code:
    """Without `as_in_r`, for a value that is only shown."""
    if not code.text.startswith(f"{AS_IN_R}("):
        return code
    call = ast.parse(code.text, mode="eval").body
    is_whole = isinstance(call, ast.Call) and ast.unparse(call.func) == AS_IN_R
    return Code(code.text.removeprefix(AS_IN_R)) if is_whole else code


def on_show(code: Code) -> Code:
    """The value as it is printed or plotted, which in R may draw random numbers."""
    is_ranked = getattr(code.cls, "__name__", "") == "VarImp"
    return code.written(f"rbase.draw_for_ties({code})") if is_ranked else code


def ungrouped(code: Code) -> Code:
    if code.groups:
        raise Untranslatable("a grouped frame leaves its pipeline here; add ungroup()")
    return code


def either(first: Code, second: Code) -> Code:
    """What is known of a value that may come from either."""
    if first.written("") == second.written(""):
        return second if first.tibble == second.tibble else replace(second, tibble=None)
    if first.kind is second.kind is Kind.SERIES:
        return Code(second.text, Kind.SERIES, logical=first.logical and second.logical)
    if first.kind is second.kind is Kind.WHOLE:
        return Code(second.text, Kind.WHOLE, scientific=first.scientific or second.scientific)
    return Code(second.text, Kind.UNKNOWN if first.is_plain and second.is_plain else Kind.UNCLEAR)


def number(value: float) -> Code:
    if not math.isfinite(value):
        infinity = "math.inf" if value > 0 else "(-math.inf)"
        return Code("math.nan" if math.isnan(value) else infinity, Kind.NUMBER)
    whole = float(value).is_integer() and abs(value) < 2**53
    text = repr(int(value) if whole else value)
    return Code(f"({text})" if value < 0 else text, Kind.WHOLE if whole else Kind.NUMBER)


def as_list(items: Iterable[object]) -> str:
    return f"[{', '.join(map(str, items))}]"


def as_dict(items: Mapping[str, Any]) -> str:
    return "{" + ", ".join(f"{name!r}: {value}" for name, value in items.items()) + "}"


def as_arguments(positional: Iterable[object], named: Mapping[str, Any] = {}) -> str:
    """An argument list. If any name is not Python's, all go in a dict, to keep their order."""
    parts = list(map(str, positional))
    is_written = not any(isinstance(name, HeldName) for name in named)
    if is_written and all(
        n.isascii() and n.isidentifier() and not keyword.iskeyword(n) for n in named
    ):
        return ", ".join([*parts, *(f"{name}={value}" for name, value in named.items())])
    return ", ".join([*parts, f"**{as_dict(named)}"])
