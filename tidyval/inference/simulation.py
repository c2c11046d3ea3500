"""Drawing many data sets: under a null hypothesis, or as samples of rows."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from tidyval.core.arguments import (
    check_choice,
    check_flag,
    check_number,
    check_strings,
    check_whole,
)
from tidyval.core.arrays import Floats, Ints, check_cells
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, DataError, warn
from tidyval.core.frames import frame_of, from_floats, get_column, to_floats
from tidyval.core.intake import Data, Vector, as_column, as_frame
from tidyval.inference.hypotheses import PAIRED, Inference, numbered
from tidyval.random.draws import sample_int
from tidyval.random.stream import current_stream
from tidyval.verbs.decorator import verb

_TYPES = {"bootstrap": "bootstrap", "permute": "permute", "draw": "draw", "simulate": "draw"}


def _under_the_null(x: Inference) -> pl.DataFrame:
    """The rows, moved so that a point null about numbers is true of them."""
    if x.parameter is None:
        return x.rows
    (name, value), values = x.parameter, to_floats(x.response)
    if name != "sigma":
        moved = values - (values.mean() if name == "mu" else np.median(values)) + value
    elif np.ptp(values):
        note_correction("replicates have the null's spread")
        moved = (values - values.mean()) * value / values.std(ddof=1) + values.mean()
    else:
        raise DataError(f"{x.response.name!r} is constant, so it cannot be scaled to `sigma`.")
    return from_floats(x.response.name, moved).to_frame()


def _repeated(column: pl.Series, times: int) -> pl.Series:
    """In two stages, since polars charges for each piece."""
    root = math.isqrt(times) + 1
    some = pl.concat([column] * root, rechunk=True)
    return pl.concat([some] * root).head(len(column) * times).rechunk()


def _permuted(x: Inference, reps: int, variables: str | Sequence[str] | None) -> pl.DataFrame:
    names, stream = x.rows.columns, current_stream()
    wanted = names[:1] if variables is None else check_strings(variables, "variables")
    chosen = {check_choice(name, "variables", names) for name in wanted}
    if x.null == PAIRED:
        signs = sample_int(2, x.size * reps, True, [0.5, 0.5]) * 2 - 3
        return from_floats(names[0], np.tile(to_floats(x.response), reps) * signs).to_frame()
    drawn = stream.permutations(x.size, reps * len(chosen))
    orders = iter(drawn.reshape(reps, len(chosen), x.size).transpose(1, 0, 2))
    return frame_of(
        column[next(orders).ravel()] if column.name in chosen else _repeated(column, reps)
        for column in x.rows
    )


@verb("infer", columns="variables")
def generate(
    x: Inference,
    reps: int = 1,
    type: str | None = None,
    variables: str | Sequence[str] | None = None,
) -> Inference:
    """Simulate `reps` data sets like `x`, with the draws that R makes.

    `type` follows from the null. "permute" shuffles the response, or else each of `variables`, and
    flips the signs of paired differences. "draw" draws classes by `p`. "bootstrap" resamples rows,
    which are first moved to any `mu`, `med` or `sigma`.

    >>> tv.specify(tv.data("mtcars"), "mpg ~ wt").generate(5, "bootstrap").data.shape
    (160, 3)
    """
    name, shares = x.parameter or ("", {})
    usual = "draw" if name == "p" else "bootstrap" if x.null in (None, "point") else "permute"
    if x.reps is not None:
        raise ArgumentError("The data are generated already. Call generate() once.")
    if type is not None and _TYPES[check_choice(type, "type", _TYPES)] != usual:
        raise ArgumentError(f"`type` must be {usual!r} under this hypothesis. Leave it out.")
    if variables is not None and usual != "permute":
        raise ArgumentError("`variables` are for a null of independence. Leave them out.")
    reps = check_whole(reps, "reps")
    check_cells(x.size * reps, 4 * (x.rows.width + 1), "The work", "Lower `reps`.")
    if usual == "permute":
        rows = _permuted(x, reps, variables)
    elif usual == "draw":
        # R lists the levels as they first occur, which decides between equal shares.
        seen = dict.fromkeys([*x.response.unique(maintain_order=True), *shares])
        drawn = sample_int(len(seen), x.size * reps, True, [shares[level] for level in seen])
        rows = pl.Series(x.response.name, list(seen), x.response.dtype)[drawn - 1].to_frame()
    else:
        rows = _under_the_null(x)[current_stream().indices(x.size, x.size * reps, replace=True)]
    return replace(x, rows=rows, reps=reps)


def _samples(
    frame: pl.DataFrame, size: int, replace: bool, reps: int, weights: Floats | None
) -> pl.DataFrame:
    reps, rows = check_whole(reps, "reps"), frame.height
    check_cells(max(size, 1) * reps, frame.width + 1, "The samples", "Lower `reps`.")
    drawn: Ints
    if check_flag(replace, "replace") or not size:
        drawn = sample_int(rows, size * reps, True, weights)
    else:
        drawn = np.concatenate([sample_int(rows, size, False, weights) for _ in range(reps)])
    return numbered(frame[drawn - 1], reps)


def _weights(given: pl.Series, rows: int, name: str) -> Floats:
    weights = to_floats(given)
    if len(weights) != rows or not (weights >= 0).all() or not 0 < weights.sum() < np.inf:
        raise ArgumentError(f"`{name}` must give each of the {rows} rows a weight of 0 or more.")
    return weights


@verb("infer")
def rep_sample_n(
    tbl: Data, size: int, replace: bool = False, reps: int = 1, prob: Vector | None = None
) -> pl.DataFrame:
    """`reps` samples of `size` rows of `tbl`, stacked, each with its number as `replicate`.

    `replace` lets a sample repeat a row, and `prob` holds a weight for each row.

    >>> tv.rep_sample_n(tv.data("mtcars"), 5, reps=2)["replicate"].to_list()
    [1, 1, 1, 1, 1, 2, 2, 2, 2, 2]
    """
    frame = as_frame(tbl, "tbl")
    weights = None if prob is None else _weights(as_column(prob, "prob"), frame.height, "prob")
    return _samples(frame, check_whole(size, "size", 0), replace, reps, weights)


@verb("infer", columns="weight_by")
def rep_slice_sample(
    data: Data,
    n: int | None = None,
    prop: float | None = None,
    replace: bool = False,
    weight_by: str | Vector | None = None,
    reps: int = 1,
) -> pl.DataFrame:
    """`reps` samples of `n` rows of `data`, or of a share `prop`, each with its `replicate`.

    `replace` lets a sample repeat a row. `weight_by` is a column's name, or a weight for each row.

    >>> tv.rep_slice_sample(tv.data("mtcars"), prop=0.25, reps=10).shape
    (80, 12)
    """
    frame, weights = as_frame(data), None
    if n is not None and prop is not None:
        raise ArgumentError("Give `n` or `prop`, not both.")
    size = check_whole(1 if n is None else n, "n", 0)
    size = size if prop is None else int(frame.height * check_number(prop, "prop", 0, 1e9))
    if size > frame.height and not check_flag(replace, "replace"):
        warn(f"There are only {frame.height} rows, so each sample has them all.")
        size = frame.height
    if weight_by is not None:
        is_name = isinstance(weight_by, str)
        column = get_column(frame, weight_by, "weight_by") if is_name else weight_by
        weights = _weights(as_column(column, "weight_by"), frame.height, "weight_by")
    return _samples(frame, size, replace, reps, weights)
