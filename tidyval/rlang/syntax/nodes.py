"""R's syntax tree. As in R, operators, braces, indexing and control flow are all calls."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from tidyval.core.errors import ArgumentError


class RSyntaxError(ArgumentError):
    """Text that is not valid R."""


class Span(NamedTuple):
    """Where a node stands in its source, as character offsets."""

    start: int = 0
    end: int = 0


@dataclass(frozen=True)
class Symbol:
    name: str
    span: Span = field(default=Span(), compare=False, repr=False)


@dataclass(frozen=True)
class Constant:
    """A literal. The value of `NULL` and of every kind of `NA` is None."""

    value: bool | int | float | complex | str | None
    type: Literal["logical", "integer", "double", "complex", "character", "NULL"]
    span: Span = field(default=Span(), compare=False, repr=False)


class Argument(NamedTuple):
    """The value is None where it is left empty, as in `x[, 1]` or `function(x)`."""

    name: str | None
    value: "Node | None"


@dataclass(frozen=True)
class Apply:
    """A call. For `function`, the arguments are the parameters and, last, the body.

    `|>` and `->` stay as written, although R's own parser rewrites them.
    """

    function: "Node"
    arguments: tuple[Argument, ...]
    span: Span = field(default=Span(), compare=False, repr=False)

    @property
    def name(self) -> str | None:
        """The function or operator, when it is given by name."""
        function = self.function
        return function.name if type(function) is Symbol else None

    @property
    def operands(self) -> list["Node"]:
        return [value for _, value in self.arguments if value is not None]


Node: TypeAlias = Symbol | Constant | Apply


def syntax_error(source: str, offset: int, problem: str) -> RSyntaxError:
    """An error that gives the line and column, and points at them."""
    line_start = source.rfind("\n", 0, offset) + 1
    line, column = source.count("\n", 0, offset) + 1, offset - line_start + 1
    shown_from = max(line_start, offset - 60)
    excerpt = source[shown_from : offset + 40].split("\n")[0].rstrip("\r")
    pointer = " " * (offset - shown_from) + "^"
    return RSyntaxError(f"{problem} at line {line}, column {column}:\n  {excerpt}\n  {pointer}")
