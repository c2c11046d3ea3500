"""A call in R, the matching of its arguments, and the table of rules that translate calls."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from tidyval.rlang.syntax.matching import match_arguments
from tidyval.rlang.syntax.nodes import Apply, Argument, Node, Symbol
from tidyval.translator.code import Code, Lacking, Untranslatable
from tidyval.translator.names import python_spelling
from tidyval.translator.tree import name_of, qualified

if TYPE_CHECKING:
    from tidyval.translator.translator import Translator


@dataclass(frozen=True)
class Matched:
    """Arguments by parameter, those of them that came without a name, and the rest: R's `...`."""

    given: dict[str, Node]
    by_position: set[str]
    dots: list[tuple[str | None, Node]]

    def __getitem__(self, parameter: str) -> Node:
        return self.given[parameter]

    def get(self, parameter: str) -> Node | None:
        return self.given.get(parameter)


@dataclass(slots=True)
class Call:
    """`callee` is set where an object is called, such as a metric set."""

    name: str
    package: str | None
    node: Apply
    callee: Code | None = None

    @property
    def arguments(self) -> list[tuple[str | None, Node]]:
        """The arguments, less the empty ones that stray commas leave."""
        return [(name, value) for name, value in self.node.arguments if value is not None]

    @property
    def operands(self) -> list[Node]:
        return self.node.operands

    @property
    def piped(self) -> Node | None:
        """The argument that a pipe supplied."""
        start = self.node.function.span.start
        return next((value for value in self.operands if value.span.start < start), None)

    def changed(self, arguments: Sequence[tuple[str | None, Node]], name: str = "") -> "Call":
        node = Apply(self.node.function, tuple(Argument(*a) for a in arguments), self.node.span)
        return Call(name or self.name, self.package, node)

    def match(
        self,
        positional: Sequence[str],
        keywords: Sequence[str] = (),
        *,
        spelling: Callable[[str], str] = python_spelling,
        partial: bool = True,
    ) -> Matched:
        arguments = self.arguments
        labels = [name and spelling(name) for name, _ in arguments]
        owners = match_arguments(labels, positional, keywords, partial)
        return Matched(
            {parameter: arguments[at][1] for at, parameter in owners.items()},
            {parameter for at, parameter in owners.items() if labels[at] is None},
            [argument for at, argument in enumerate(arguments) if at not in owners],
        )

    def bind(self, signature: str) -> Matched:
        """Match to a signature such as "x n? ... sort?", in which `?` marks what may be left out.

        A name that begins with a dot must be given with it, as dplyr's options are.
        """
        before, dots, after = signature.partition("...")
        positional, keywords = ([w.rstrip("?") for w in part.split()] for part in (before, after))
        matched = self.match(positional, keywords, spelling=str, partial=not dots)
        self.require(matched, [w for w in (before + after).split() if not w.endswith("?")])
        if not dots:
            self.refuse_extra(matched.dots)
        return matched

    def not_covered(self) -> Untranslatable:
        prefix = f"{self.package}::" if self.package else ""
        return Untranslatable(f"{prefix}{self.name}() is not covered", self.node.function)

    def require(self, matched: Matched, parameters: Sequence[str]) -> None:
        for parameter in parameters:
            if parameter not in matched.given:
                raise Lacking(f"{self.name}() needs its argument `{parameter}`")

    def refuse_extra(self, extra: Sequence[tuple[str | None, Node]]) -> None:
        for name, value in extra:
            what = f"the argument `{name}`" if name else "so many arguments"
            raise Untranslatable(f"{self.name}() is not covered with {what}", value)


def as_call(node: Node | None) -> Call | None:
    """The node as a call of a function that is given by name."""
    if type(node) is not Apply:
        return None
    if type(node.function) is Symbol:
        return Call(node.function.name, None, node)
    names = [name_of(part) for part in qualified(node.function)]
    return Call(names[1], names[0], node) if names and names[0] and names[1] else None


Rule: TypeAlias = Callable[["Translator", Call], Code]
AnyRule = TypeVar("AnyRule", bound=Rule)
LIBRARY_CALL = "library call"
"""The name of the rule for any function that tidyval has."""
OWN_CALL = "own call"
"""The name of the rule for a function that the program defines."""
COMPUTED_NAME = "computed name"
"""The name of the rule for the left side of `:=`."""
TABLE_QUERY = "table query"
"""The name of the rule for data.table's `x[i, j, by]`."""
RULES: dict[str, Rule] = {}
PATTERNS: dict[re.Pattern[str], Rule] = {}
"""Rules for whole families of names, tried when no function of tidyval has the name."""


def rule(*names: str) -> Callable[[AnyRule], AnyRule]:
    """Make a function the translation of calls to these R functions."""

    def register(function: AnyRule) -> AnyRule:
        RULES.update(dict.fromkeys(names, function))
        return function

    return register
