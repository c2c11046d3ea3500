"""Steps that choose or sort rows."""

from collections.abc import Collection, Iterable, Sequence
from typing import ClassVar, NamedTuple, TypeAlias

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag, check_number, check_whole
from tidyval.core.arrays import Floats, Ints
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.frames import check_sortable, columns_of, to_floats
from tidyval.core.frozen import frozen
from tidyval.core.names import quote_name
from tidyval.core.weights import to_weights
from tidyval.random.draws import sample_int
from tidyval.random.stream import current_stream
from tidyval.recipes.define import add_step
from tidyval.recipes.specification import Recipe
from tidyval.recipes.step import Learned, Row, Step, Training
from tidyval.recipes.steps.mutate import Source, as_source
from tidyval.rlang.expressions import Expression, constant_vector, learn_expression
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply
from tidyval.rlang.syntax.parser import parse_expression
from tidyval.rlang.syntax.walk import function_name
from tidyval.verbs.decorator import verb
from tidyval.verbs.record import Recorded, record_of

Positions: TypeAlias = int | Iterable[int] | str


@frozen
class _RowStep(Step[Learned]):
    """A step that shows its arguments, where other steps show their columns."""

    def affected(self, learned: Learned, selected: Sequence[str]) -> Sequence[str]:
        return self.labels()


@frozen
class Filter(_RowStep[list[Expression]]):
    name = "filter"
    title = "Row filtering using"
    rows = "changed"

    conditions: tuple[Source, ...]

    def train(
        self, columns: list[pl.Series], training: Training
    ) -> tuple[list[Expression], pl.DataFrame]:
        frame, named = training.data, columns_of(training.data)
        pairs = [learn_expression(c, named, frame.height, self.skip) for c in self.conditions]
        kept = self._passing(frame, [values for _, values in pairs])
        if not kept.height:
            raise DataError("No training row meets the conditions. Check them against the data.")
        return [expression for expression, _ in pairs], kept

    def apply(self, learned: list[Expression], frame: pl.DataFrame) -> pl.DataFrame:
        if any(expression.has_aggregates for expression in learned):
            note_correction("aggregates come from the training rows")
        named = columns_of(frame)
        return self._passing(frame, [each.evaluate(named, frame.height) for each in learned])

    def _passing(self, frame: pl.DataFrame, tests: list[pl.Series]) -> pl.DataFrame:
        for condition, test in zip(self.conditions, tests, strict=True):
            if test.dtype != pl.Boolean:
                raise ArgumentError(
                    f"The condition `{condition}` must be true or false, but has type "
                    f"{test.dtype}. Compare it with something."
                )
        return frame.filter(*tests) if tests else frame

    def reads(self, learned: list[Expression], selected: Sequence[str]) -> Collection[str]:
        return dict.fromkeys(name for expression in learned for name in expression.inputs)

    def labels(self) -> list[str]:
        return list(map(str, self.conditions))


class Key(NamedTuple):
    expression: Expression
    descending: bool


@frozen
class Arrange(_RowStep[list[Key]]):
    name = "arrange"
    title = "Row arrangement using"
    rows = "sorted"
    misreads_strings = True

    keys: tuple[Source, ...]

    def learn(self, columns: list[pl.Series], training: Training) -> list[Key]:
        named, learned = columns_of(training.data), []
        for key in self.keys:
            descending = False
            if isinstance(key, str):
                node = parse_expression(quote_name(key) if key in named else key)
                if (
                    isinstance(node, Apply)
                    and function_name(node) == "desc"
                    and len(node.operands) == 1
                ):
                    node, descending = node.operands[0], True
                key = deparse(node)
            learned.append(Key(learn_expression(key, named, training.data.height)[0], descending))
        return learned

    def apply(self, learned: list[Key], frame: pl.DataFrame) -> pl.DataFrame:
        if not learned:
            return frame
        named = columns_of(frame)
        keys = [key.expression.evaluate(named, frame.height) for key in learned]
        check_sortable(keys, "The keys")
        return frame.sort(
            [pl.lit(key.fill_nan(None) if key.dtype.is_float() else key) for key in keys],
            descending=[key.descending for key in learned],
            nulls_last=True,
            maintain_order=True,
        )

    def reads(self, learned: list[Key], selected: Sequence[str]) -> Collection[str]:
        return dict.fromkeys(name for key in learned for name in key.expression.inputs)

    def labels(self) -> list[str]:
        return list(map(str, self.keys))


@frozen
class Slice(_RowStep[None]):
    name = "slice"
    title = "Row filtering via position"
    rows = "changed"

    positions: tuple[str, ...]

    def learn(self, columns: list[pl.Series], training: Training) -> None:
        return None

    def apply(self, learned: None, frame: pl.DataFrame) -> pl.DataFrame:
        if not self.positions:
            return frame
        parts = [to_floats(constant_vector(text, frame.height)) for text in self.positions]
        numbers = np.concatenate(parts)
        numbers = numbers[np.isfinite(numbers) & (numbers != 0)]
        if (numbers % 1).any() or numbers.min(initial=0) < 0 < numbers.max(initial=0):
            raise ArgumentError("Row numbers must be whole, and all positive or all negative.")
        rows = np.abs(numbers[np.abs(numbers) <= frame.height]).astype(np.int64) - 1
        return frame[np.delete(np.arange(frame.height), rows) if (numbers < 0).any() else rows]

    def labels(self) -> list[str]:
        return list(self.positions)


class Draw(NamedTuple):
    size: float
    weights: str | None


@frozen
class Sample(_RowStep[Draw]):
    name = "sample"
    title = "Row sampling"
    rows = "changed"
    tidy_columns: ClassVar = {"size": pl.Float64, "replace": pl.Boolean}

    size: float | None
    replace: bool

    def check(self) -> None:
        check_flag(self.replace, "replace")
        if self.size is not None:
            check_number(self.size, "size", 0, exclusive=True)

    def learn(self, columns: list[pl.Series], training: Training) -> Draw:
        weights = None if training.weights is None else training.with_role("case_weights")[0]
        return Draw(training.data.height if self.size is None else self.size, weights)

    def apply(self, learned: Draw, frame: pl.DataFrame) -> pl.DataFrame:
        size, rows = learned.size, frame.height
        count = int(min(size, rows)) if size >= 1 else round(size * rows)
        if learned.weights is None or not count:
            return frame[current_stream().indices(rows, count, replace=self.replace)]
        weights = np.nan_to_num(to_weights(frame.get_column(learned.weights)))
        return frame[_weighted_rows(weights, count, self.replace)]

    def reads(self, learned: Draw, selected: Sequence[str]) -> Collection[str]:
        return () if learned.weights is None else (learned.weights,)

    def untrained_rows(self) -> Iterable[Row]:
        return [] if self.size is None else [(self.size, self.replace)]

    def tidy_rows(self, learned: Draw, selected: Sequence[str]) -> Iterable[Row]:
        return [(learned.size, self.replace)]


def _weighted_rows(weights: Floats, count: int, replace: bool) -> Ints:
    if np.count_nonzero(weights) < (1 if replace else count):
        raise DataError("Too few rows have a positive weight. Lower `size`, or set `replace=True`.")
    return sample_int(len(weights), count, replace=replace, prob=weights) - 1


def _key(key: object) -> Source:
    if isinstance(key, str):
        return key
    call = record_of(key)
    if call is not None and call.name == "desc":
        return f"desc({quote_name(*call.args, *call.kwargs.values())})"
    return as_source(key)


def _in_r(positions: Positions) -> str:
    """Zero-based row numbers as the R code for the same rows."""
    if isinstance(positions, str):
        return str(as_source(positions))
    if (
        isinstance(positions, range)
        and positions.step == 1
        and 0 <= positions.start < positions.stop
    ):
        return f"{positions.start + 1}:{positions.stop}"
    several = positions if isinstance(positions, Iterable) else [positions]
    numbers = [str(check_whole(row, "rows", 0) + 1) for row in several]
    return numbers[0] if len(numbers) == 1 else f"c({', '.join(numbers) or 0})"


@verb("recipes", expressions="conditions")
def step_filter(
    recipe: Recipe,
    *conditions: Source,
    role: str | None = None,
    skip: bool = True,
    id: str | None = None,
) -> Recipe:
    """Keep the rows that meet every condition: a string of R or a polars expression.

    By default only training rows are filtered, and rows to predict never are. With `skip=False`,
    the conditions follow the rules of `step_mutate`.

    For `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, 6.0]})
    >>> rec = tv.recipe("~ .", data).step_filter(pl.col("x") < 5)
    >>> rec.prep().bake(None)["x"].to_list()
    [1.0, 2.0]
    """
    step = Filter(tuple(map(as_source, conditions)), role=role, skip=skip, id=id)
    return add_step(recipe, step)


@verb("recipes", expressions="keys")
def step_arrange(
    recipe: Recipe,
    *keys: Source | Recorded,
    role: str | None = None,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Sort the rows by columns or expressions, such as `"hp"` or `"desc(hp / wt)"`.

    Missing values go last. Unlike in R, predictions still come back in the order given.

    For `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, 6.0]})
    >>> rec = tv.recipe("~ .", data).step_arrange("desc(x)")
    >>> rec.prep().bake(None)["x"].to_list()
    [6.0, 2.0, 1.0]
    """
    return add_step(recipe, Arrange(tuple(map(_key, keys)), role=role, skip=skip, id=id))


@verb("recipes", expressions="rows")
def step_slice(
    recipe: Recipe,
    *rows: Positions,
    role: str | None = None,
    skip: bool = True,
    id: str | None = None,
) -> Recipe:
    """Keep training rows by position, passing over positions beyond the last row.

    Numbers count from zero, as in `range(3)`. A string is R, and counts from one: `"1:3"`,
    `"-1"`, `"n()"`.

    For `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, 6.0]})
    >>> rec = tv.recipe("~ .", data).step_slice(range(2))
    >>> rec.prep().bake(None)["x"].to_list()
    [1.0, 2.0]
    """
    return add_step(recipe, Slice(tuple(map(_in_r, rows)), role=role, skip=skip, id=id))


@verb("recipes")
def step_sample(
    recipe: Recipe,
    *,
    role: str | None = None,
    size: float | None = None,
    replace: bool = False,
    skip: bool = True,
    id: str | None = None,
) -> Recipe:
    """Draw training rows at random: `size` of them, or that share if it is below 1.

    Frequency weights set each row's chance. Without them, a seed gives the rows that it gives in R.

    For `role`, `skip` and `id`, see `recipe`.

    >>> cars = tv.data("mtcars")
    >>> rec = tv.recipe("~ .", cars).step_sample(size=10)
    >>> rec.prep().bake(None).height
    10
    """
    return add_step(recipe, Sample(size, replace, role=role, skip=skip, id=id))
