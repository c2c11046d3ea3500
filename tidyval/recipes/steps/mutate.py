"""Steps that compute columns from expressions."""

from collections import ChainMap
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from numbers import Real
from typing import ClassVar, NamedTuple, TypeAlias

import polars as pl

from tidyval.core.arrays import Floats
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError
from tidyval.core.frames import columns_of, frame_of
from tidyval.core.frozen import frozen
from tidyval.recipes.define import add_step
from tidyval.recipes.specification import Recipe
from tidyval.recipes.step import Row, Step, Training
from tidyval.rlang.expressions import Expression, RExpression, learn_expression
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Symbol
from tidyval.rlang.syntax.parser import parse_expression
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection

Source: TypeAlias = str | pl.Expr
Function: TypeAlias = str | Callable[[pl.Expr], pl.Expr]

_DOTS = (".", ".x")


def as_source(value: object) -> Source:
    """A polars expression, or a string of R as R would print it."""
    if isinstance(value, str):
        return deparse(parse_expression(value))
    if isinstance(value, pl.Expr):
        return value
    raise ArgumentError(
        f"An expression must be a string of R or a polars expression, not {type(value).__name__}."
    )


class Order(NamedTuple):
    """A column to compute, or to remove if `source` is None. In the source, `.` means `dot`."""

    name: str
    source: Source | None
    dot: str | None = None


class Assignment(NamedTuple):
    """An order with what its expression learned."""

    name: str
    expression: Expression | None
    dot: str | None

    @property
    def inputs(self) -> list[str]:
        names = () if self.expression is None else self.expression.inputs
        return [self.dot if self.dot is not None and name in _DOTS else name for name in names]


def _with_dot(columns: dict[str, pl.Series], dot: str | None) -> Mapping[str, pl.Series]:
    return columns if dot is None else ChainMap({d: columns[dot].alias(d) for d in _DOTS}, columns)


@frozen
class _Assigning(Step[list[Assignment]]):
    def orders(self, selected: Sequence[str]) -> Iterable[Order]:
        raise NotImplementedError

    def train(
        self, columns: list[pl.Series], training: Training
    ) -> tuple[list[Assignment], pl.DataFrame]:
        current, rows, learned = columns_of(training.data), training.data.height, []
        for name, source, dot in self.orders([column.name for column in columns]):
            expression = None
            if source is None:
                current.pop(name, None)
            else:
                expression, values = learn_expression(source, _with_dot(current, dot), rows)
                if isinstance(source, str) and isinstance(values.dtype, pl.Struct):
                    raise ArgumentError(
                        f"`{source}` gives several columns. Use step_poly() or step_ns()."
                    )
                current[name] = values.alias(name)
            learned.append(Assignment(name, expression, dot))
        return learned, frame_of(list(current.values()), height=rows)

    def apply(self, learned: list[Assignment], frame: pl.DataFrame) -> pl.DataFrame:
        current = columns_of(frame)
        for name, expression, dot in learned:
            if expression is None:
                current.pop(name, None)
                continue
            current[name] = expression.evaluate(_with_dot(current, dot), frame.height).alias(name)
            if expression.has_aggregates:
                note_correction("aggregates come from the training rows")
        return frame_of(list(current.values()), height=frame.height)

    def reads(self, learned: list[Assignment], selected: Sequence[str]) -> Collection[str]:
        needed: dict[str, None] = {}
        made: set[str] = set()
        for assignment in learned:
            needed.update((name, None) for name in assignment.inputs if name not in made)
            made.add(assignment.name)
        return needed

    def without(
        self, learned: list[Assignment], absent: Collection[str]
    ) -> list[Assignment] | None:
        kept = [each for each in learned if each.name not in absent]
        return None if any(name in absent for each in kept for name in each.inputs) else kept

    def invert(self, learned: list[Assignment], name: str, values: Floats) -> Floats:
        for each in reversed(learned):
            if each.name != name:
                continue
            earlier = None
            if isinstance(each.expression, RExpression) and each.inputs == [name]:
                earlier = each.expression.invert(values)
            values = super().invert(learned, name, values) if earlier is None else earlier
        return values


@frozen
class Mutate(_Assigning):
    name = "mutate"
    title = "Variable mutation for"
    tidy_columns: ClassVar = {"terms": pl.String, "value": pl.String}

    inputs: tuple[Order, ...]

    def orders(self, selected: Sequence[str]) -> Iterable[Order]:
        return self.inputs

    def labels(self) -> list[str]:
        return [order.name for order in self.inputs]

    def affected(self, learned: list[Assignment], selected: Sequence[str]) -> Sequence[str]:
        return self.labels()

    def untrained_rows(self) -> Iterable[Row]:
        return [
            (name, "NULL" if source is None else str(source)) for name, source, _ in self.inputs
        ]

    def tidy_rows(self, learned: list[Assignment], selected: Sequence[str]) -> Iterable[Row]:
        return self.untrained_rows()


@frozen
class MutateAt(_Assigning):
    name = "mutate_at"
    title = "Variable mutation for"

    sources: Mapping[str | None, Source]

    def orders(self, selected: Sequence[str]) -> Iterable[Order]:
        for label, source in self.sources.items():
            for column in selected:
                if label is None:
                    yield Order(column, source, column)
                else:
                    yield Order(f"{column}_{label}", source, column)


def _order(name: str | None, value: object) -> Order:
    if name is not None and value is None:
        return Order(name, None)
    if isinstance(value, bool):
        value = deparse(Constant(value, "logical"))
    elif isinstance(value, Real):
        value = deparse(Constant(float(value), "double"))
    source = as_source(value)
    if name is None:
        name = (
            source
            if isinstance(source, str)
            else source.meta.output_name(raise_if_undetermined=False)
        )
    return Order(name or "", source)


def _of_dot(fn: object) -> Source:
    """A function of one column as an expression of `.`."""
    if callable(fn):
        made = fn(pl.col("."))
        if isinstance(made, pl.Expr):
            return made
    elif isinstance(fn, str):
        node = parse_expression(fn)
        if isinstance(node, Apply) and node.name == "~" and len(node.operands) == 1:
            return deparse(node.operands[0])
        if isinstance(node, Symbol) or (isinstance(node, Apply) and node.name == "::"):
            return deparse(Apply(node, (Argument(None, Symbol(".")),)))
    raise ArgumentError(
        '`fn` must be an R function such as "log" or "~ . / 100", a function from one polars '
        f"expression to another, or a dict of those, not {fn!r}."
    )


@verb("recipes", expressions=("expressions", "named"))
def step_mutate(
    recipe: Recipe,
    *expressions: Source,
    role: str | None = "predictor",
    skip: bool = False,
    id: str | None = None,
    **named: Source | float | None,
) -> Recipe:
    """Compute columns in turn, from strings of R or polars expressions; `None` removes a column.

    An aggregate such as `mean(x)` is learned from the training rows, where R would take it from
    the rows being baked. Anything else that looks across rows, such as a rank, is refused.

    Name each new column by a keyword of `named`, or by the alias of one of `expressions`. For
    `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, 6.0]})
    >>> trained = tv.recipe("~ x", data).step_mutate(z="x - mean(x)").prep()
    >>> trained.bake(data.tail(1)).row(0)
    (6.0, 3.0)
    """
    given = [*((None, each) for each in expressions), *named.items()]
    orders = tuple(_order(name, value) for name, value in given)
    return add_step(recipe, Mutate(orders, role=role, skip=skip, id=id))


@verb("recipes", expressions="fn")
def step_mutate_at(
    recipe: Recipe,
    *terms: Selection,
    fn: Function | Mapping[str, Function],
    role: str | None = "predictor",
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Put each selected column through a function, under the rules of `step_mutate`.

    `fn` is R's `"log"` or `"~ . / 100"`, or a function of a polars expression. A dict of functions
    adds columns called `<column>_<key>`.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, 6.0]})
    >>> rec = tv.recipe("~ .", data).step_mutate_at("x", fn="~ . * 10")
    >>> rec.prep().bake(None)["x"].to_list()
    [10.0, 20.0, 60.0]
    """
    functions = fn.items() if isinstance(fn, Mapping) else [(None, fn)]
    sources: dict[str | None, Source] = {label: _of_dot(each) for label, each in functions}
    return add_step(recipe, MutateAt(sources, terms=terms, role=role, skip=skip, id=id))
