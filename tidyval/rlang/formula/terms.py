"""The algebra of a formula's right side: which terms it stands for, and in what order."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from tidyval.core.errors import ArgumentError, warn
from tidyval.core.names import quote_name
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply, Constant, Node, Symbol
from tidyval.rlang.syntax.walk import chain, function_name

MAX_INTERACTIONS = 1_000_000

Term: TypeAlias = tuple[int, ...]
"""The positions of the variables that are multiplied, in rising order."""
_TermSet: TypeAlias = dict[Term, None]
Expander: TypeAlias = Callable[[Symbol | Apply], Sequence[str] | None]
"""Gives the columns that a name or call stands for, or None if it is a variable of its own."""


class Variable(NamedTuple):
    """A column or an expression. `label` is its R source; `column` is None for an expression."""

    label: str
    column: str | None

    @property
    def name(self) -> str:
        return self.label if self.column is None else self.column


def variable_of(node: Node) -> Variable:
    return Variable(deparse(node), node.name if isinstance(node, Symbol) else None)


def column_variable(name: str) -> Variable:
    return Variable(quote_name(name), name)


class Terms(NamedTuple):
    """Main effects come first, then pairs, and so on. `offsets` are positions of variables."""

    variables: tuple[Variable, ...]
    terms: tuple[Term, ...]
    intercept: bool = True
    offsets: tuple[int, ...] = ()

    def label(self, term: Term) -> str:
        return ":".join(self.variables[position].label for position in term)


def expand_terms(right: Node, expander: Expander) -> Terms:
    """Multiply out the right side of a formula."""
    algebra = _Algebra(expander)
    terms = algebra.terms(right, adding=True)
    kept = sorted((term for term in terms if algebra.offsets.isdisjoint(term)), key=len)
    offsets = sorted(algebra.offsets.intersection(at for term in terms for at in term))
    return Terms(tuple(algebra.positions), tuple(kept), algebra.intercept, tuple(offsets))


class _Algebra:
    def __init__(self, expander: Expander) -> None:
        self.expander = expander
        self.positions: dict[Variable, int] = {}
        self.offsets: set[int] = set()
        self.intercept = True
        self.products = 0

    def terms(self, node: Node, adding: bool) -> _TermSet:
        first, operations = chain(node, ("+", "-", "*", ":", "/", "%in%"))
        left = self.operand(first, adding)
        for operation in operations:
            right = self.terms(operation.operands[1], adding != (operation.name == "-"))
            match operation.name:
                case "+":
                    left |= right
                case "-":
                    for term in right:
                        left.pop(term, None)
                case ":":
                    left = self.crossed(left, right)
                case "*":
                    left = left | right | self.crossed(left, right)
                case "/":
                    left |= self.crossed([_merged(left)], right)
                case _:
                    left = self.crossed(left, [_merged(right)])
        return left

    def operand(self, node: Node, adding: bool) -> _TermSet:
        if isinstance(node, Constant):
            if node.value in (0, 1):
                self.intercept = adding == bool(node.value)
            elif node.type != "NULL":
                raise ArgumentError(
                    f"{deparse(node)} is not a term of a formula. Write column names bare or in "
                    "backticks, and arithmetic inside I()."
                )
            return {}
        if isinstance(node, Apply):
            match node.name, node.operands:
                case "(" | "+", [inner]:
                    return self.terms(inner, adding)
                case "-", [inner]:
                    self.terms(inner, not adding)
                    return {}
                case "^", [base, exponent]:
                    return self.power(self.terms(base, adding), exponent)
                case "|" | "||" | "~", _:
                    raise ArgumentError(
                        f"The term {deparse(node)!r} is not supported. For a logical 'or', put it "
                        "inside I(); tidyval has no random effects."
                    )
        columns = self.expander(node)
        variables = [variable_of(node)] if columns is None else map(column_variable, columns)
        found = [self.positions.setdefault(each, len(self.positions)) for each in variables]
        if isinstance(node, Apply) and function_name(node) == "offset":
            self.offsets.update(found)
        return dict.fromkeys((position,) for position in found)

    def power(self, base: _TermSet, exponent: Node) -> _TermSet:
        order = exponent.value if isinstance(exponent, Constant) else None
        if not isinstance(order, int | float) or not 1 <= order < 2**31 or order % 1:
            raise ArgumentError(
                f"In a formula, ^ gives interactions up to a whole order, not {deparse(exponent)}. "
                "For a power of a column, write it inside I()."
            )
        if len(base) == 1 and order > 1:
            warn(
                "In a formula, ^ and ** cross terms, so one term raised to a power stays as it is. "
                f"For a power of a column, write I(x^{order:g})."
            )
        result = base
        for _ in range(min(int(order) - 1, len(base))):
            result = self.crossed(base, result)
        return result

    def crossed(self, left: _TermSet | list[Term], right: _TermSet | list[Term]) -> _TermSet:
        self.products += len(left) * len(right)
        if self.products > MAX_INTERACTIONS:
            raise ArgumentError(
                f"The formula multiplies out to more than {MAX_INTERACTIONS:,} interactions. "
                "Cross fewer columns, or lower the order."
            )
        return dict.fromkeys(tuple(sorted({*one, *other})) for one in left for other in right)


def _merged(terms: Iterable[Term]) -> Term:
    return tuple(sorted({position for term in terms for position in term}))
