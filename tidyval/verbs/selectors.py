"""Choosing columns, by tidyselect's rules."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import field
from functools import cached_property
from typing import Any, TypeAlias, Union, cast

import polars as pl

from tidyval.core.arguments import (
    check_flag,
    check_function,
    check_numbers,
    check_string,
    check_strings,
    check_whole,
)
from tidyval.core.errors import ArgumentError, DataError, alternatives
from tidyval.core.frames import dtypes_of
from tidyval.core.frozen import frozen
from tidyval.core.intake import is_pandas_index
from tidyval.verbs.decorator import verb
from tidyval.verbs.record import Call, Recorded, record_of, with_record


@frozen
class Selectable:
    """What selectors choose from: the data and, inside a recipe, each column's roles."""

    data: pl.DataFrame
    roles: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @cached_property
    def dtypes(self) -> Mapping[str, pl.DataType]:
        return dtypes_of(self.data)

    @cached_property
    def names(self) -> list[str]:
        return self.data.columns

    def has(self, name: str) -> bool:
        return self.data.get_column(name, default=None) is not None


Selection: TypeAlias = Union[str, "Selector", pl.Expr, Sequence["Selection"]]


@frozen
class Selector(Recorded):
    """A rule that picks columns. Combine rules with `&`, `|`, `~` and `-`.

    `pick` is a module-level function, so that the selector can be pickled.
    """

    pick: Callable[..., Iterable[str]]
    arguments: tuple[Any, ...] = ()
    subtracts: bool = False

    def __neg__(self) -> "Selector":
        return with_record(Selector(_complement, (self,), subtracts=True), Call("-", (self,)))

    def __invert__(self) -> "Selector":
        return with_record(Selector(_complement, (self,)), Call("!", (self,)))

    def __and__(self, other: Selection) -> "Selector":
        return with_record(Selector(_both, (self, other)), Call("&", (self, other)))

    def __rand__(self, other: Selection) -> "Selector":
        return with_record(Selector(_both, (other, self)), Call("&", (other, self)))

    def __or__(self, other: Selection) -> "Selector":
        return with_record(Selector(_either, (self, other)), Call("|", (self, other)))

    def __ror__(self, other: Selection) -> "Selector":
        return with_record(Selector(_either, (other, self)), Call("|", (other, self)))

    def __sub__(self, other: Selection) -> "Selector":
        return self & with_record(Selector(_complement, (other,)), Call("!", (other,)))

    def __repr__(self) -> str:
        call = record_of(self)
        if call is None:
            return "<selector>"
        shown = [*map(repr, call.args), *(f"{k}={v!r}" for k, v in call.kwargs.items())]
        if call.name in ("-", "!"):
            return call.name.replace("!", "~") + shown[0]
        if call.name in ("&", "|"):
            return f"({shown[0]} {call.name} {shown[1]})"
        return f"{call.name}({', '.join(shown)})"


def resolve(selection: Selection, columns: Selectable) -> list[str]:
    """The chosen names, in the order of choice. In a list, `-x` removes what came before."""
    if isinstance(selection, str):
        if not columns.has(selection):
            raise DataError(
                f"There is no column {selection!r} to select. "
                + alternatives(selection, columns.names)
            )
        return [selection]
    if isinstance(selection, Selector):
        return list(selection.pick(columns, *selection.arguments))
    if isinstance(selection, pl.Expr) and selection.meta.is_column_selection():
        try:
            return columns.data.lazy().select(selection).collect_schema().names()
        except pl.exceptions.ColumnNotFoundError as error:
            raise DataError(f"{selection} selects a column that is not in the data.") from error
    if is_pandas_index(selection):
        return resolve(list(cast(Any, selection)), columns)
    if not isinstance(selection, Sequence):
        raise ArgumentError(f"Select columns with names or selectors, not with {selection!r}.")
    picked: dict[str, None] = {}
    for position, term in enumerate(selection):
        if position and isinstance(term, Selector) and term.subtracts:
            for name in resolve(term.arguments, columns):
                picked.pop(name, None)
        else:
            picked |= dict.fromkeys(resolve(term, columns))
    return list(picked)


def _complement(columns: Selectable, selection: Selection) -> list[str]:
    left_out = set(resolve(selection, columns))
    return [name for name in columns.names if name not in left_out]


def _both(columns: Selectable, first: Selection, second: Selection) -> list[str]:
    allowed = set(resolve(second, columns))
    return [name for name in resolve(first, columns) if name in allowed]


def _either(columns: Selectable, first: Selection, second: Selection) -> Iterable[str]:
    return dict.fromkeys(resolve(first, columns) + resolve(second, columns))


def _matching(columns: Selectable, patterns: list[re.Pattern[str]]) -> Iterable[str]:
    names = columns.names
    return dict.fromkeys(name for pattern in patterns for name in names if pattern.search(name))


def _by_pattern(patterns: Iterable[str], ignore_case: bool) -> Selector:
    flags = re.IGNORECASE if check_flag(ignore_case, "ignore_case") else 0
    try:
        compiled = [re.compile(pattern, flags) for pattern in patterns]
    except re.error as error:
        raise ArgumentError(f"`match` is not a valid regular expression: {error}.") from error
    return Selector(_matching, (compiled,))


@verb("tidyselect", dotted="ignore_case")
def starts_with(match: str | Sequence[str], ignore_case: bool = True) -> Selector:
    """Select the columns whose names start with a prefix.

    >>> trained = tv.recipe("~ .", tv.data("iris")).prep()
    >>> trained.bake(None, tv.starts_with("Petal")).columns
    ['Petal.Length', 'Petal.Width']
    """
    return _by_pattern(
        ("^" + re.escape(text) for text in check_strings(match, "match")), ignore_case
    )


@verb("tidyselect", dotted="ignore_case")
def ends_with(match: str | Sequence[str], ignore_case: bool = True) -> Selector:
    """Select the columns whose names end with a suffix.

    >>> trained = tv.recipe("~ .", tv.data("iris")).prep()
    >>> trained.bake(None, tv.ends_with("Length")).columns
    ['Sepal.Length', 'Petal.Length']
    """
    return _by_pattern(
        (re.escape(text) + r"\Z" for text in check_strings(match, "match")), ignore_case
    )


@verb("tidyselect", dotted="ignore_case")
def contains(match: str | Sequence[str], ignore_case: bool = True) -> Selector:
    """Select the columns whose names contain a string.

    >>> trained = tv.recipe("~ .", tv.data("iris")).prep()
    >>> trained.bake(None, tv.contains("Width")).columns
    ['Sepal.Width', 'Petal.Width']
    """
    return _by_pattern(map(re.escape, check_strings(match, "match")), ignore_case)


@verb("tidyselect", dotted="ignore_case")
def matches(match: str | Sequence[str], ignore_case: bool = True) -> Selector:
    """Select the columns whose names match a regular expression.

    >>> trained = tv.recipe("~ .", tv.data("iris")).prep()
    >>> trained.bake(None, tv.matches("^S.*h$")).columns
    ['Sepal.Length', 'Sepal.Width']
    """
    return _by_pattern(check_strings(match, "match"), ignore_case)


def _named(columns: Selectable, names: tuple[str, ...]) -> list[str]:
    return resolve(names, columns)


@verb("tidyselect")
def all_of(x: str | Iterable[str]) -> Selector:
    """Select columns by name; each must exist. `-all_of("id")` is R's `-id`.

    >>> trained = tv.recipe("~ .", tv.data("iris")).prep()
    >>> trained.bake(None, tv.all_of(["Species"])).columns
    ['Species']
    """
    return Selector(_named, (check_strings(x, "x"),))


def _present(columns: Selectable, names: tuple[str, ...]) -> Iterable[str]:
    present = set(columns.names)
    return dict.fromkeys(name for name in names if name in present)


@verb("tidyselect")
def any_of(x: str | Iterable[str]) -> Selector:
    """Select those of the named columns that exist.

    >>> trained = tv.recipe("~ .", tv.data("iris")).prep()
    >>> trained.bake(None, tv.any_of(["Species", "Genus"])).columns
    ['Species']
    """
    return Selector(_present, (check_strings(x, "x"),))


@verb("tidyselect")
def one_of(*names: str | Iterable[str]) -> Selector:
    """Select those of the named columns that exist; the older spelling of `any_of`."""
    return Selector(_present, (tuple(n for group in names for n in check_strings(group, "names")),))


@verb("tidyselect")
def num_range(
    prefix: str, range: Iterable[int], suffix: str = "", width: int | None = None
) -> Selector:
    """Select numbered columns such as x1, x2, x3; `width` pads the number with zeros."""
    before, after = check_string(prefix, "prefix"), check_string(suffix, "suffix")
    digits = 0 if width is None else check_whole(width, "width", 0, 100)
    numbers = (check_whole(number, "range", 0) for number in check_numbers(range, "range"))
    names = tuple(f"{before}{number:0{digits}d}{after}" for number in numbers)
    return Selector(_present, (names,))


@verb("tidyselect")
def everything() -> Selector:
    """Select every column.

    >>> trained = tv.recipe("~ .", tv.data("iris")).prep()
    >>> trained.bake(None, tv.everything()).columns
    ['Sepal.Length', 'Sepal.Width', 'Petal.Length', 'Petal.Width', 'Species']
    """
    return Selector(_complement, ((),))


def _from_end(columns: Selectable, offset: int) -> list[str]:
    return [columns.names[-1 - check_whole(offset, "offset", 0, len(columns.names) - 1)]]


@verb("tidyselect")
def last_col(offset: int = 0) -> Selector:
    """Select the last column, or the one `offset` places before it.

    >>> trained = tv.recipe("~ .", tv.data("iris")).prep()
    >>> trained.bake(None, tv.last_col()).columns
    ['Species']
    """
    return Selector(_from_end, (offset,))


def _passing(columns: Selectable, test: Callable[[pl.Series], bool]) -> list[str]:
    return [column.name for column in columns.data.get_columns() if test(column)]


@verb("tidyselect")
def where(fn: Callable[[pl.Series], bool]) -> Selector:
    """Select the columns for which a function of the column returns True.

    >>> trained = tv.recipe("~ .", tv.data("iris")).prep()
    >>> trained.bake(None, tv.where(lambda column: column.dtype == pl.Enum)).columns
    ['Species']
    """
    return Selector(_passing, (check_function(fn, "fn"),))
