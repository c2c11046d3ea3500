"""Bases, bins, combinations and draws that scripts compute by hand."""

import itertools
import math
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_whole
from tidyval.core.arrays import check_cells
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import as_factor, as_labels, factor_dtype, levels_of
from tidyval.core.frames import to_floats
from tidyval.numerics.bases import place_knots
from tidyval.random.stream import current_stream
from tidyval.rbase.factors import cut
from tidyval.rbase.formatting import format
from tidyval.rbase.matrices import as_matrix
from tidyval.rbase.summaries import quantile
from tidyval.rbase.text import substitute
from tidyval.rbase.values import (
    Matrix,
    Named,
    elements,
    is_scalar,
    labelled,
    named_like,
    simplest,
    vector,
)
from tidyval.rbase.verbs import group_rows
from tidyval.rlang.formula import Design, parse_formula

__all__ = [
    "basis_at", "bs", "combn", "cut2", "cut_interval", "cut_number", "factorial", "ginv",
    "interaction", "ns", "p_adjust", "sample_split", "spline_knots", "tabulate",
]  # fmt: skip


class Basis(Matrix):
    """A spline basis, which keeps the `design` that has its knots."""

    design: Design


def _evaluated(design: Design, x: Any) -> Basis:
    cells = design.predictors(vector(x).to_frame("x")).values
    names = [str(at) for at in range(1, cells.shape[1] + 1)]
    basis: Basis = labelled(cells, [], names).view(Basis)
    basis.design = design
    return basis


def _basis(name: str, x: Any, **options: Any) -> Any:
    given = {key: value for key, value in options.items() if value is not None}
    term = substitute(f"~ {name}(x{''.join(f', {key} = {key}' for key in given)}) - 1", **given)
    return _evaluated(parse_formula(term).learn(vector(x).to_frame("x")), x)


def basis_at(basis: Basis, newx: Any) -> Any:
    """R's `predict` of a basis from `bs` or `ns`: the same splines at other values."""
    return _evaluated(basis.design, newx)


def bs(x: Any, df: int | None = None, knots: Any = None, degree: int = 3) -> Any:
    """A B-spline basis for `x`, as a matrix."""
    return _basis("bs", x, df=df, knots=knots, degree=degree)


def ns(x: Any, df: int | None = None, knots: Any = None) -> Any:
    """A natural cubic spline basis for `x`, as a matrix."""
    return _basis("ns", x, df=df, knots=knots)


def spline_knots(x: Any, df: int | None = None, knots: Any = None, degree: int = 3) -> pl.Series:
    """The inner knots of `bs`, and with `degree=1` those of `ns`."""
    count = 0 if df is None else check_whole(df, "df", degree) - degree
    given = None if knots is None else to_floats(vector(knots))
    return pl.Series(place_knots(to_floats(vector(x)), "x", count, "inward", given, None)[1:-1])


def cut_number(x: Any, n: int, *, labels: Any = None) -> pl.Series:
    """`n` bins that hold about as many values each."""
    shares = np.linspace(0, 1, check_whole(n, "n", 1) + 1)
    return cut(x, quantile(x, shares, na_rm=True), labels, include_lowest=True)


def cut2(x: Any, cuts: Any = None, *, g: int | None = None) -> pl.Series:
    """Hmisc's bins, closed on the left: from each of the `cuts`, or `g` of about equal counts.

    A bin that holds one distinct value is named by that value.
    """
    values = vector(x).cast(pl.Float64)
    distinct, counts = np.unique(values.drop_nulls().to_numpy(), return_counts=True)
    if (cuts is None) == (g is None):
        raise ArgumentError("Give either `cuts` or `g`.")
    if g is None:
        starts = np.unique(to_floats(vector(cuts)))
        ends = np.unique([min(distinct[0], starts[0]), *starts, max(distinct[-1], starts[-1])])
    else:
        totals, groups = counts.cumsum(), check_whole(g, "g", 1)
        lasts = np.searchsorted(totals, np.arange(1, groups) * totals[-1] / groups)
        firsts = np.unique([0, *lasts[lasts < len(distinct) - 1] + 1])
        ends = np.array([*distinct[firsts], distinct[-1]])
    inner = ends[1:-1]
    texts = elements(format(vector(ends), digits=3))
    lows, highs = texts[:-1], texts[1:]
    if g is not None:
        lows, highs = (elements(format(vector(side), digits=3)) for side in (ends[:-1], ends[1:]))
    labels = [f"[{low},{high})" for low, high in zip(lows, highs, strict=True)]
    labels[-1] = labels[-1][:-1] + "]"
    held = np.searchsorted(inner, distinct, side="right")
    for at in np.flatnonzero(np.bincount(held) == 1):
        labels[at] = lows[at]
    bins = pl.Series(inner).search_sorted(values, side="right").set(values.is_null(), None)
    return pl.Series(labels, dtype=factor_dtype(labels)).gather(bins)


def cut_interval(x: Any, n: int, *, labels: Any = None) -> pl.Series:
    """`n` bins of one width."""
    values = vector(x).drop_nulls().to_numpy()
    ends = np.linspace(values.min(), values.max(), check_whole(n, "n", 1) + 1)
    return cut(x, ends, labels, include_lowest=True)


def interaction(*factors: Any, sep: str = ".") -> pl.Series:
    """A factor of the combinations of several, in whose levels the first varies fastest."""
    each = [as_factor(vector(values)) for values in factors]
    pairs = itertools.product(*(levels_of(values.dtype) for values in reversed(each)))
    joined = pl.select(pl.concat_str([pl.lit(as_labels(v)) for v in each], separator=sep))
    return joined.to_series().cast(factor_dtype([sep.join(pair[::-1]) for pair in pairs]))


def tabulate(bin: Any, nbins: int | None = None) -> pl.Series:
    """How often each whole number from 1 occurs, or each level of a factor."""
    values = vector(bin).drop_nulls()
    numbers = values.to_physical().cast(pl.Int64).to_numpy() + isinstance(values.dtype, pl.Enum)
    size = int(numbers.max(initial=1) if nbins is None else nbins)
    check_cells(size, 1, "The table", "Lower `nbins`.")
    return vector(np.bincount(numbers[(numbers > 0) & (numbers <= size)] - 1, minlength=size))


def combn(x: Any, m: int, *, simplify: bool = True) -> Any:
    """Every choice of `m` values, as the columns of a matrix or as a list."""
    values = list(range(1, int(x) + 1)) if is_scalar(x) and not isinstance(x, str) else elements(x)
    size = check_whole(m, "m", 1, len(values))
    check_cells(math.comb(len(values), size), size, "The table of choices", "Choose fewer.")
    choices = [vector(choice) for choice in itertools.combinations(values, size)]
    return np.column_stack(choices) if simplify else choices


def factorial(x: Any) -> Any:
    """The product of the whole numbers up to each value."""
    from scipy.special import gamma

    return simplest(vector(gamma(vector(x).cast(pl.Float64).to_numpy() + 1)))


def ginv(X: Any) -> Any:
    """The Moore-Penrose inverse, with MASS's bound on the singular values."""
    return np.linalg.pinv(np.asarray(as_matrix(X), dtype=float), rcond=2**-26)


def p_adjust(p: Any, method: str = "holm") -> Any:
    """P-values that allow for their number."""
    check_choice(method, "method", ("holm", "hochberg", "bonferroni", "BH", "fdr", "BY", "none"))
    values = vector(p).cast(pl.Float64).to_numpy().copy()
    order = np.argsort(values)[: (~np.isnan(values)).sum()]
    size, rank = len(order), np.arange(1, len(order) + 1)
    factors = {"none": 1, "bonferroni": size, "BY": (1 / rank).sum() * size / rank}
    factors |= dict.fromkeys(("holm", "hochberg"), size + 1 - rank)
    scaled = values[order] * factors.get(method, size / rank)
    steps = (
        np.maximum.accumulate(scaled)
        if method == "holm"
        else np.minimum.accumulate(scaled[::-1])[::-1]
    )
    values[order] = np.minimum(steps, 1)
    return named_like(p, vector(values)) if isinstance(p, Named) else simplest(vector(values))


def sample_split(Y: Any, SplitRatio: float = 2 / 3) -> pl.Series:
    """caTools' random flags, which are TRUE for a share of the values, or for so many of them.

    Each label gets that share, unless labels are too many for it. A frame counts as its columns.
    """
    labels = vector(range(Y.width) if isinstance(Y, pl.DataFrame) else Y)
    size, kinds = len(labels), labels.n_unique()
    if labels.has_nulls() or not 0 < SplitRatio < size:
        raise ArgumentError(
            "`Y` must have no missing value, and `SplitRatio` must be a share of it."
        )
    share = SplitRatio / size if SplitRatio >= 1 else SplitRatio
    is_by_label = 1 < kinds <= size / 2
    flags = np.zeros(size, dtype=bool)
    for rows in group_rows(labels.to_frame("y"), ["y"] if is_by_label else [], sort=False):
        count = round(len(rows) * share) if is_by_label else int(len(rows) * share)
        flags[rows[np.argsort(current_stream().uniforms(len(rows)))[: max(count, 1)]]] = True
    return pl.Series(flags)
