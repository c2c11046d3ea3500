"""Grids of candidate values over parameters' ranges."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_flag, check_number, check_whole
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, listing
from tidyval.dials import designs
from tidyval.dials.combinations import combine
from tidyval.dials.parameter import MAX_CANDIDATES, Parameter
from tidyval.dials.parameter_set import Parameters, ParameterSet, parameters
from tidyval.verbs.decorator import verb


def _members(x: Sequence[Parameters], named: Mapping[str, Parameter]) -> dict[str, Parameter]:
    members = parameters(*x, **named)
    if not members:
        raise ArgumentError("A grid needs at least one parameter, such as tv.penalty().")
    return {id: members[id] for id in members}


def _grid(
    ids: Iterable[str], columns: Iterable[pl.Series], keep: pl.Expr | None = None
) -> pl.DataFrame:
    grid = pl.DataFrame(dict(zip(ids, columns, strict=True))).unique(maintain_order=True)
    if keep is None:
        return grid
    if not isinstance(keep, pl.Expr):
        raise ArgumentError(f"`filter` must be a polars expression, not {keep!r}.")
    try:
        return grid.filter(keep)
    except pl.exceptions.PolarsError as error:
        raise ArgumentError(
            f"`filter` must be a condition on {listing(grid.columns)}, but is {keep}."
        ) from error


def _scaled(members: Mapping[str, Parameter], points: Floats, original: bool) -> pl.DataFrame:
    pairs = zip(members.values(), points.T, strict=True)
    return _grid(members, (member.from_unit(shares, original) for member, shares in pairs))


def _ascending(member: Parameter, count: int, original: bool) -> pl.Series:
    """Exactly `count` evenly spaced values in order, with repeats if the range has too few."""
    values = member.sequence(count, original)
    return values.gather(np.arange(count) % len(values)).sort()


@verb("dials", expressions="filter")
def grid_regular(
    *x: Parameters,
    levels: int | Sequence[int] | Mapping[str, int] = 3,
    original: bool = True,
    filter: pl.Expr | None = None,
    **named: Parameter,
) -> pl.DataFrame:
    """Every combination of evenly spaced values; the first parameter varies fastest.

    `levels` is one count for all parameters, or one for each. `filter` keeps some of the rows.

    `x` holds the parameters, or a set of them; a keyword of `named` gives one another id.
    `original=False` leaves the values on their transformed scales.

    >>> tv.grid_regular(tv.tree_depth(), tv.min_n(), levels=[3, 1]).rows()
    [(1, 2), (8, 2), (15, 2)]
    """
    members = _members(x, named)
    if isinstance(levels, Mapping):
        counts = [levels[id] for id in members if id in levels and len(levels) == len(members)]
    else:
        counts = list(levels) if isinstance(levels, Iterable) else [levels] * len(members)
    if len(counts) != len(members):
        raise ArgumentError(f"`levels` must be one count, or one for each of {listing(members)}.")
    check_flag(original, "original")
    parts = [
        member.sequence(check_whole(count, "levels", 1, MAX_CANDIDATES), original).to_frame(id)
        for (id, member), count in zip(members.items(), counts, strict=True)
    ]
    return _grid(members, combine(parts[::-1], MAX_CANDIDATES).get_columns()[::-1], filter)


@verb("dials", expressions="filter")
def grid_random(
    *x: Parameters,
    size: int = 5,
    original: bool = True,
    filter: pl.Expr | None = None,
    **named: Parameter,
) -> pl.DataFrame:
    """`size` random candidates, less any repeats and any that `filter` drops.

    `x` holds the parameters, or a set of them; a keyword of `named` gives one another id.
    `original=False` leaves the values on their transformed scales.

    >>> grid = tv.grid_random(tv.penalty(), tv.mixture(), size=4)
    >>> grid.columns, grid.height
    (['penalty', 'mixture'], 4)
    """
    members, count = _members(x, named), check_whole(size, "size", 1, MAX_CANDIDATES)
    check_flag(original, "original")
    return _grid(members, (member.draw(count, original) for member in members.values()), filter)


@verb("dials")
def grid_space_filling(
    *x: Parameters,
    size: int = 5,
    type: str = "any",
    variogram_range: float = 0.5,
    iter: int = 1000,
    original: bool = True,
    **named: Parameter,
) -> pl.DataFrame:
    """`size` candidates that cover the parameters' ranges evenly; what `grid=size` makes.

    `type` is "any", "audze_eglais", "max_min_l1", "max_min_l2" or "uniform" for a published
    design, or "max_entropy" (set by `variogram_range` and `iter`) or "latin_hypercube" for a random
    one. With several parameters, the published designs are R's for sizes up to 50 and for 60, 64,
    70, 75, 80, 90 and 100. Other sizes get a Halton sequence, which is not R's.

    `x` holds the parameters, or a set of them; a keyword of `named` gives one another id.
    `original=False` leaves the values on their transformed scales.

    >>> tv.grid_space_filling(tv.tree_depth(), tv.min_n(), size=3).rows()
    [(1, 40), (8, 2), (15, 21)]
    """
    members, count = _members(x, named), check_whole(size, "size", 1, MAX_CANDIDATES)
    check_choice(type, "type", ("any", *designs.TABLE_TYPES, "max_entropy", "latin_hypercube"))
    reach = check_number(variogram_range, "variogram_range", 0, exclusive=True)
    iterations, width = check_whole(iter, "iter", 1, designs.MAX_STEPS), len(members)
    if count == 1:
        return grid_random(members, size=1, original=original)
    check_flag(original, "original")
    if type == "latin_hypercube":
        return _scaled(members, designs.latin_hypercube(width, count), original)
    is_tabled = type != "max_entropy" and 2 <= width <= 15
    ranks = designs.tabled_ranks(width, count, type) if is_tabled else None
    if ranks is not None:
        pairs = zip(members.values(), ranks.T, strict=True)
        return _grid(members, (_ascending(m, count, original).gather(at) for m, at in pairs))
    if count > (50 if is_tabled else designs.MAX_ENTROPY_POINTS):
        return _scaled(members, designs.low_discrepancy(width, count), original)
    return _scaled(members, designs.max_entropy(width, count, reach, iterations), original)


@verb("dials")
def grid_latin_hypercube(
    *x: Parameters, size: int = 3, original: bool = True, **named: Parameter
) -> pl.DataFrame:
    """A random grid with one candidate in each of `size` slices of every range.

    `x` holds the parameters, or a set of them; a keyword of `named` gives one another id.
    `original=False` leaves the values on their transformed scales.

    >>> grid = tv.grid_latin_hypercube(tv.penalty(), tv.mixture(), size=4)
    >>> grid.columns, grid.height
    (['penalty', 'mixture'], 4)
    """
    members = _members(x, named)
    return grid_space_filling(members, size=size, type="latin_hypercube", original=original)


@verb("dials")
def grid_max_entropy(
    *x: Parameters,
    size: int = 3,
    original: bool = True,
    variogram_range: float = 0.5,
    iter: int = 1000,
    **named: Parameter,
) -> pl.DataFrame:
    """A random grid whose candidates are pushed apart over `iter` steps.

    >>> tv.grid_max_entropy(tv.penalty(), tv.mixture(), size=4, iter=10).shape
    (4, 2)
    """
    return grid_space_filling(
        _members(x, named),
        size=size,
        type="max_entropy",
        variogram_range=variogram_range,
        iter=iter,
        original=original,
    )


# Their first argument is one of many, so `@verb` cannot tell that it may be piped in.
for _grid_verb in (
    grid_regular,
    grid_random,
    grid_space_filling,
    grid_latin_hypercube,
    grid_max_entropy,
):
    for _owner in (Parameter, ParameterSet):
        setattr(_owner, _grid_verb.__name__, _grid_verb)
