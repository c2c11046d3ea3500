"""A tuning parameter: its type, its range or values, and how to take values from it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, TypeAlias

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_flag, check_number, check_whole, one_or_more
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, listing, warn
from tidyval.core.frozen import frozen
from tidyval.core.intake import Vector, as_column
from tidyval.dials.transforms import Transform
from tidyval.random.stream import current_stream
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import ParameterVerbs
from tidyval.verbs.record import Recorded


@frozen
class Unknown(Recorded):
    """An end of a range that depends on the data."""

    def __repr__(self) -> str:
        return "unknown()"


@verb("dials")
def unknown() -> Unknown:
    """An end of a range that `finalize` will take from the data.

    >>> tv.mtry(range=(2, tv.unknown())).finalize(tv.data("mtcars").drop("mpg")).range_get()
    {'lower': 2, 'upper': 10}
    """
    return Unknown()


UNKNOWN = unknown()
MAX_CANDIDATES = 1_000_000

Range: TypeAlias = Sequence[float | Unknown]
Finalizer: TypeAlias = Callable[["Parameter", pl.DataFrame], "Parameter"]
Simpler: TypeAlias = Literal["low", "high"] | None


@frozen
class Parameter(ParameterVerbs):
    """A quantitative parameter has a `range`, on the scale of `trans`; others have `values`.

    `simpler` is the end of the range at which models are simpler, where that is known.
    """

    name: str
    label: str
    type: Literal["double", "integer", "character", "logical"]
    range: Range | None = None
    trans: Transform | None = None
    inclusive: tuple[bool, bool] = (True, True)
    values: tuple[Any, ...] | None = None
    finalizer: Finalizer | None = None
    simpler: Simpler = None

    def __post_init__(self) -> None:
        if not isinstance(self.trans, Transform | None):
            raise ArgumentError("`trans` must be None or a scale such as tv.transform_log10().")
        if self.range is None:
            if not self.values:
                raise ArgumentError(f"`values` of {self.name}() must hold at least one value.")
            return
        if not isinstance(self.range, Sequence | np.ndarray) or len(self.range) != 2:
            raise ArgumentError(
                f"`range` of {self.name}() must be a lower and an upper end, not {self.range!r}."
            )
        object.__setattr__(self, "range", tuple(map(self._checked_end, self.range)))
        self._check_range_is_of_exponents()

    def _check_range_is_of_exponents(self) -> None:
        if self.trans is None or self.trans.base is None or self.has_unknowns:
            return
        low, high = self.ends
        if 0 < low <= 0.1 or (low > 0 and 20 <= high <= 300):
            ends = self.trans.inverse(np.array([low, min(high, 300)]))
            meant = ", ".join(f"{end:.3g}" for end in self.trans.forward(np.array([low, high])))
            warn(
                f"`range` of {self.name}() is on the {self.trans} scale, so this one runs from "
                f"{ends[0]:.3g} to {ends[1]:.3g}. For values from {low:g} to {high:g}, give "
                f"range=({meant})."
            )

    def _checked_end(self, end: float | Unknown) -> float | Unknown:
        if isinstance(end, Unknown):
            return end
        if self.type == "integer" and self.trans is None:
            return check_whole(end, "range", -np.inf)
        return check_number(end, "range", exclusive=True)

    @property
    def has_unknowns(self) -> bool:
        return any(isinstance(end, Unknown) for end in self.range or ())

    @property
    def ends(self) -> tuple[float, float]:
        """The range in ascending order, on the transformed scale."""
        known = sorted(end for end in self.range or () if not isinstance(end, Unknown))
        if len(known) < 2:
            raise ArgumentError(
                f"The range of {self.name}() depends on the data. Give one, as in "
                f"{self.name}(range=(1, 5)), or call finalize() with the predictors."
            )
        return known[0], known[1]

    def _reachable_ends(self, step: float) -> tuple[float, float]:
        low, high = self.ends
        return low + step * (not self.inclusive[0]), high - step * (not self.inclusive[1])

    def _column(self, values: Floats, original: bool, whole: Callable[..., Any]) -> pl.Series:
        if original and self.trans is not None:
            with np.errstate(over="ignore"):
                values = self.trans.inverse(values)
            if np.abs(values).max() > (2**53 if self.type == "integer" else 1e308):
                raise ArgumentError(
                    f"`range` of {self.name}() is on the {self.trans} scale, so {self.range} is "
                    "too large. Give the exponents, or set `trans=None`."
                )
        is_whole = original and self.type == "integer"
        return pl.Series(self.name, whole(values).astype(np.int64) if is_whole else values)

    def sequence(self, n: int, original: bool = True) -> pl.Series:
        """Up to n evenly spaced values."""
        if self.values is not None:
            return as_column(self.values[:n], self.name)
        step = 1 if self.type == "integer" else float(np.finfo(float).eps)
        spaced = self._column(np.linspace(*self._reachable_ends(step), n), original, np.floor)
        return spaced.unique(maintain_order=True) if self.type == "integer" else spaced

    def draw(self, n: int, original: bool = True) -> pl.Series:
        """n random values from R's stream."""
        stream = current_stream()
        if self.values is not None:
            drawn = stream.indices(len(self.values), n, replace=True)
            return as_column(self.values, self.name).gather(drawn)
        if self.type == "integer" and self.trans is None:
            low, high = map(int, self._reachable_ends(1))
            return pl.Series(self.name, low + stream.indices(high - low + 1, n, replace=True))
        start, end = self._reachable_ends(float(np.finfo(float).eps))
        shares = stream.uniforms(n) if start < end else np.zeros(n)
        return self._column(start + (end - start) * shares, original, np.floor)

    def from_unit(self, shares: Floats, original: bool = True) -> pl.Series:
        """The values that lie these shares of the way along the range."""
        if self.values is not None:
            slots = np.maximum(np.ceil(shares * len(self.values)).astype(np.int64) - 1, 0)
            return as_column(self.values, self.name).gather(slots)
        low, high = self.ends
        return self._column(shares * (high - low) + low, original, np.round)

    def to_unit(self, values: pl.Series) -> Floats:
        """How far along the range each value lies: the inverse of `from_unit`."""
        if self.values is not None:
            slots = np.array([self.values.index(value) for value in values])
            return np.asarray((slots + 0.5) / len(self.values))
        low, high = self.ends
        numbers = values.cast(pl.Float64).to_numpy()
        scaled = numbers if self.trans is None else self.trans.forward(numbers)
        return (scaled - low) / ((high - low) or 1)

    def __repr__(self) -> str:
        if self.range is None:
            values = self.values or ()
            return (
                f"{self.label} (qualitative)\n{len(values)} possible values: {listing(values, 30)}"
            )
        low, high = ("?" if isinstance(end, Unknown) else f"{end:g}" for end in self.range)
        span = f"{'(['[self.inclusive[0]]}{low}, {high}{')]'[self.inclusive[1]]}"
        scale = f"Transformer: {self.trans}\nRange (transformed scale)" if self.trans else "Range"
        return f"{self.label} (quantitative)\n{scale}: {span}"


def _name_and_label(label: Mapping[str, str]) -> tuple[str, str]:
    if not isinstance(label, Mapping) or len(label) != 1:
        raise ArgumentError("`label` must map the name to a description: {'rate': 'Drop Rate'}.")
    return next(iter(label.items()))


@verb("dials")
def new_quant_param(
    type: Literal["double", "integer"] = "double",
    range: Range | None = None,
    inclusive: Sequence[bool] = (True, True),
    *,
    trans: Transform | None = None,
    values: Vector | None = None,
    label: Mapping[str, str],
    finalize: Finalizer | None = None,
) -> Parameter:
    """Define a numeric parameter of your own, by a range or by a list of values.

    `type` is "double" or "integer". `range` is on the scale of `trans`, and `inclusive` says
    whether each end may be taken; `values` lists the values instead. `label` is a dict from the
    name to the title that plots show. `finalize(parameter, predictors)` fills in an `unknown()`
    end.

    >>> tv.new_quant_param("double", (-2, 2), trans=tv.transform_log10(), label={"C": "Cost"})
    Cost (quantitative)
    Transformer: log-10
    Range (transformed scale): [-2, 2]
    """
    check_choice(type, "type", ("double", "integer"))
    listed = None if values is None else tuple(as_column(values, "values"))
    if listed is not None and trans is not None:
        raise ArgumentError("Give `values` in the parameter's own units, without `trans`.")
    if range is None and listed:
        range = (min(listed), max(listed))
    if range is None or len(one_or_more(inclusive)) != 2:
        raise ArgumentError("Give `range` or `values`, and two flags for `inclusive`.")
    ends = (check_flag(inclusive[0], "inclusive"), check_flag(inclusive[1], "inclusive"))
    return Parameter(*_name_and_label(label), type, range, trans, ends, listed, finalize)


@verb("dials")
def new_qual_param(
    type: Literal["character", "logical"], values: Vector, *, label: Mapping[str, str]
) -> Parameter:
    """Define a parameter of your own that takes one of some strings or flags.

    `type` is "character" or "logical", `values` lists the choices, and `label` is a dict from the
    name to the title that plots show.

    >>> kind = tv.new_qual_param("character", ["a", "b"], label={"kind": "Kind"})
    >>> tv.grid_regular(kind).rows()
    [('a',), ('b',)]
    """
    check_choice(type, "type", ("character", "logical"))
    return Parameter(*_name_and_label(label), type, values=tuple(as_column(values, "values")))


@verb("dials")
def value_seq(object: Parameter, n: int, original: bool = True) -> pl.Series:
    """Take up to `n` evenly spaced values; `original=False` leaves them on the range's scale.

    >>> tv.mixture().value_seq(5).to_list()
    [0.0, 0.25, 0.5, 0.75, 1.0]
    """
    return object.sequence(check_whole(n, "n", 1, MAX_CANDIDATES), check_flag(original, "original"))


@verb("dials")
def value_sample(object: Parameter, n: int, original: bool = True) -> pl.Series:
    """Draw `n` random values; `original=False` leaves them on the range's scale.

    >>> tv.set_seed(1)
    >>> tv.trees().value_sample(3).to_list()
    [1017, 1860, 679]
    """
    return object.draw(check_whole(n, "n", 1, MAX_CANDIDATES), check_flag(original, "original"))


@verb("dials")
def value_set(object: Parameter, values: Vector) -> Parameter:
    """Limit a parameter to these values, given in its own units.

    >>> tv.trees().value_set([50, 500]).value_seq(2).to_list()
    [50, 500]
    """
    return replace(object, values=tuple(as_column(values, "values")))


@verb("dials")
def range_get(object: Parameter, original: bool = True) -> dict[str, float | Unknown]:
    """The lower and upper end of a range, in the parameter's own units unless `original=False`.

    >>> tv.penalty(range=(-2, 0)).range_get()
    {'lower': 0.01, 'upper': 1.0}
    """
    if object.range is None:
        raise ArgumentError(f"{object.name}() has values and no range.")
    scale = object.trans if check_flag(original, "original") else None
    lower, upper = (
        end if scale is None or isinstance(end, Unknown) else float(scale.inverse(np.array(end)))
        for end in object.range
    )
    return {"lower": lower, "upper": upper}


@verb("dials")
def range_set(object: Parameter, range: Range) -> Parameter:
    """Give a parameter another range, on its transformed scale.

    `range` holds the new lower and upper end.

    >>> tv.trees().range_set((100, 500)).value_seq(3).to_list()
    [100, 300, 500]
    """
    range_get(object)
    return replace(object, range=range)
