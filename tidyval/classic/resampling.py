"""The boot package's `boot`, `boot.ci` and `cv.glm`."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.inputs import numbers
from tidyval.classic.text import frame_lines, short
from tidyval.core.arguments import (
    check_choice,
    check_function,
    check_number,
    check_strings,
    check_whole,
)
from tidyval.core.arrays import Bools, Floats, Ints, check_cells
from tidyval.core.errors import ArgumentError, DataError, FitError, TidyvalError, warn
from tidyval.core.frames import from_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, as_column, as_frame
from tidyval.parsnip.engines.irls import reweighted
from tidyval.parsnip.stats import LinearModel, refitted, source_of
from tidyval.random.stream import current_stream
from tidyval.tuning.execute import FAILURES
from tidyval.verbs.methods import BootVerbs
from tidyval.verbs.record import Recorded


@frozen
class Boot(BootVerbs):
    """`t0` holds the statistics of the data, and `t` a row of them for each resample.

    `rows` has the row numbers of each resample.
    """

    keeps_data = True

    t0: pl.Series
    t: Floats
    names: tuple[str, ...] | None
    rows: Ints

    @property
    def R(self) -> int:
        return len(self.t)

    def __repr__(self) -> str:
        table = tidy(self).select(
            pl.Series("", [f"t{at + 1}*" for at in range(len(self.t0))]),
            original="statistic",
            bias="bias",
            **{"std. error": "std.error"},
        )
        lines = ["ORDINARY NONPARAMETRIC BOOTSTRAP", "", "Bootstrap Statistics :"]
        return "\n".join([*lines, *frame_lines(table)])


def _statistics(value: Any) -> Floats:
    if isinstance(value, float):
        return np.array([value])
    return numbers(list(value.values()) if isinstance(value, Mapping) else value, "statistic")


@verb("boot", options=True, replay="never")
def boot(data: Any, statistic: Callable[..., Any], R: int, **options: Any) -> Boot:
    """Compute `statistic(data, rows)` on `R` bootstrap samples, the same ones as in R.

    `rows` is an array of zero-based row numbers, and further arguments go to `statistic` too. It
    returns a number, a vector or a dict of numbers.

    >>> tv.set_seed(1)
    >>> found = tv.classic.boot(tv.data("mtcars"), lambda d, rows: d["mpg"][rows].mean(), 200)
    >>> round(found.t0[0], 2), found.t.shape
    (20.09, (200, 1))
    """
    check_function(statistic, "statistic")
    if not isinstance(data, pl.DataFrame | np.ndarray):
        data = as_column(data, "data")
    size, R = len(data), check_whole(R, "R")
    if not size:
        raise DataError("`data` has no rows to draw from.")
    check_cells(R, size, "The resamples", "Lower `R`.")
    rows = current_stream().indices(size, size * R, replace=True).reshape(size, R).T

    def computed(chosen: Ints, number: int) -> Any:
        try:
            return statistic(data, chosen, **options)
        except (*FAILURES, TypeError, LookupError, AttributeError) as error:
            where = f"resample {number} of {R}" if number else "the whole data"
            if isinstance(error, TidyvalError):
                error.add_note(f"It arose in boot()'s `statistic`, on {where}.")
                raise
            raise FitError(
                f"`statistic` failed on {where}, with {type(error).__name__}: {error}\n"
                "It is given the data, and then an array of zero-based row numbers."
            ) from error

    first = computed(np.arange(size), 0)
    t0 = _statistics(first)
    t = np.empty((R, len(t0)))
    for at, drawn in enumerate(rows):
        values = _statistics(computed(drawn.copy(), at + 1))
        if len(values) != len(t0):
            raise DataError(f"`statistic` gave {len(t0)} values, and then {len(values)}.")
        t[at] = values
    return Boot(
        from_floats("t0", t0), t, tuple(first) if isinstance(first, Mapping) else None, rows
    )


@verb("broom")
def tidy(x: Boot) -> pl.DataFrame:
    """Each statistic with its bias and standard error, from the resamples that gave a value."""
    t = pl.DataFrame(x.t, orient="row").fill_nan(None)
    table = {
        "statistic": x.t0,
        "bias": pl.Series(t.mean().row(0), dtype=pl.Float64) - x.t0,
        "std.error": pl.Series(t.std().row(0), dtype=pl.Float64),
    }
    return pl.DataFrame(({} if x.names is None else {"term": pl.Series(x.names)}) | table)


@frozen
class BootIntervals(Recorded):
    """The lower and the upper bound by each method that was asked for."""

    t0: float
    R: int
    conf: float
    normal: tuple[float, float] | None = None
    basic: tuple[float, float] | None = None
    percent: tuple[float, float] | None = None
    bca: tuple[float, float] | None = None

    def __repr__(self) -> str:
        named = {"Normal": self.normal, "Basic": self.basic, "Percentile": self.percent}
        lines = [f"{short(100 * self.conf)}% intervals, based on {self.R} bootstrap replicates", ""]
        for name, bounds in (named | {"BCa": self.bca}).items():
            if bounds is not None:
                lines.append(f"{name:<10} ({short(bounds[0], 4)}, {short(bounds[1], 4)})")
        return "\n".join(lines)


def _order_statistics(ordered: Floats, shares: Floats) -> Floats:
    """Quantiles, interpolated on the normal scale (Davison and Hinkley 1997, equation 5.8)."""
    from scipy.special import ndtri

    places = np.arange(1, len(ordered) + 1) / (len(ordered) + 1)
    if shares.min() <= places[0] or shares.max() >= places[-1]:
        warn("A bound is the most extreme of the resamples. Raise `R`.")
    return np.asarray(np.interp(ndtri(shares), ndtri(places), ordered))


def _acceleration(rows: Ints, t: Floats) -> float:
    """The skewness of the rows' influences, which a regression on their counts estimates."""
    from tidyval.numerics.least_squares import LeastSquares

    count, size = rows.shape
    if count < size:
        raise ArgumentError(
            f"'bca' needs `R` of at least {size}, the number of rows. Or use 'perc'."
        )
    cells = (rows + size * np.arange(count)[:, None]).ravel()
    shares = np.bincount(cells, minlength=rows.size).reshape(rows.shape) / size
    influence = LeastSquares(shares[:, 1:], True, 1e-7).solve(t, None).coefficients
    influence[0] = 0
    influence -= influence.mean()
    return float((influence**3).sum() / (6 * (influence**2).sum() ** 1.5))


@verb("boot", name="boot.ci", dotted="boot_out", rows="index")
def boot_ci(
    boot_out: Boot, conf: float = 0.95, type: str | Sequence[str] = "all", index: int = 0
) -> BootIntervals:
    """Bootstrap confidence intervals for the statistic at the zero-based `index`.

    `type` is "all", or any of "norm", "basic", "perc" and "bca".

    >>> found = tv.classic.boot(tv.data("mtcars")["mpg"], lambda x, rows: x[rows].mean(), 200)
    >>> low, high = found.boot_ci(type="perc").percent
    >>> low < 20 < high
    True
    """
    from scipy.special import ndtr, ndtri

    known = ("norm", "basic", "perc", "bca")
    types = {check_choice(each, "type", ("all", *known)) for each in check_strings(type, "type")}
    types = set(known) if "all" in types else types
    conf = check_number(conf, "conf", 0, 1, exclusive=True)
    index = check_whole(index, "index", 0, len(boot_out.t0) - 1)
    finite = np.isfinite(boot_out.t[:, index])
    t, t0 = boot_out.t[finite, index], boot_out.t0[index]
    if t0 is None or len(t) < 2 or not np.ptp(t):
        raise DataError("The statistic is missing or does not vary, so it has no interval.")
    tails, ordered, found = (1 + np.array([-conf, conf])) / 2, np.sort(t), {}
    if "norm" in types:
        found["normal"] = 2 * t0 - t.mean() + t.std(ddof=1) * ndtri(tails)
    if "basic" in types:
        found["basic"] = 2 * t0 - _order_statistics(ordered, tails[::-1])
    if "perc" in types:
        found["percent"] = _order_statistics(ordered, tails)
    if "bca" in types:
        bias, skew = ndtri((t < t0).mean()), _acceleration(boot_out.rows[finite], t)
        if not np.isfinite(bias):
            raise DataError("Every resample falls on one side of the statistic. Use type='perc'.")
        shifted = bias + ndtri(tails)
        found["bca"] = _order_statistics(ordered, ndtr(bias + shifted / (1 - skew * shifted)))
    bounds = {name: (float(low), float(high)) for name, (low, high) in found.items()}
    return BootIntervals(t0, len(t), conf, **bounds)


@frozen
class CvGlm(Recorded):
    """`delta` holds the cross-validated cost, and the same adjusted for the smaller fits."""

    K: int
    delta: pl.Series

    def __repr__(self) -> str:
        return f"{self.K}-fold cross-validation\ndelta: {' '.join(map(short, self.delta))}"


def _fold_count(rows: int, wanted: object) -> int:
    """As in R, the nearest number that gives folds of about equal size."""
    count = check_whole(wanted, "K", 2, rows)
    even = np.round(rows / np.arange(1, rows // 2 + 1))
    nearest = int(even[abs(even - count).argmin()])
    if nearest != count:
        warn(f"`K` is set to {nearest}, so that the folds are of about equal size.")
    return nearest


_PLAIN_CALLS = frozenset(("I", "log", "log2", "log10", "sqrt", "exp", "factor", "as.factor"))


def _learns_nothing(model: LinearModel) -> bool:
    """Whether the columns span the same models, whichever rows they are learned from."""
    design = model.model.encoder.design
    assert design is not None
    calls = set(re.findall(r"([\w.]+)\(", model.formula)) - _PLAIN_CALLS - {"offset"}
    is_additive = design.intercept and all(len(block.parts) == 1 for block in design.blocks)
    return not calls or (calls == {"poly"} and is_additive)


@verb("boot", name="cv.glm")
def cv_glm(
    data: Data, glmfit: LinearModel, cost: Callable[..., float] | None = None, K: int | None = None
) -> CvGlm:
    """Estimate the prediction error of a `glm` by `K`-fold cross-validation, on R's folds.

    By default each row of `data` is a fold. `cost(observed, predicted)` is the mean squared error
    unless it is given.

    >>> cars = tv.data("mtcars")
    >>> round(tv.classic.cv_glm(cars, tv.glm("mpg ~ wt", data=cars)).delta[0], 3)
    10.251
    """
    frame = as_frame(data)
    if not isinstance(glmfit, LinearModel):
        raise ArgumentError("`glmfit` must come from tv.glm() or tv.lm().")
    fit, rows = glmfit.fit, frame.height
    cost = None if cost is None else check_function(cost, "cost")
    design = glmfit.model.encoder.design
    assert design is not None
    if rows != len(fit.y) or not np.array_equal(design.predictors(frame).values, fit.x.values):
        raise DataError(f"`data` must be the {len(fit.y)} rows of the fit, with none missing.")
    count = _fold_count(rows, rows if K is None else K)
    folds = current_stream().indices(-(-rows // count) * count, rows) % count
    is_plain = _learns_nothing(glmfit)
    weights = None if is_plain or source_of(glmfit).weights is None else fit.prior

    def scored(which: Any, means: Floats) -> float:
        if cost is None:
            return float(np.mean((fit.y[which] - means[which]) ** 2))
        return float(cost(pl.Series("y", fit.y[which]), pl.Series("yhat", means[which])))

    def means_without(held: Bools) -> Floats:
        if not is_plain:
            part = refitted(glmfit, data=frame, weights=weights, subset=~held)
            return part.fit.mean(part.fit.raw(part.model.encoder.encode(frame)))
        x, offset = fit.x.values, 0.0 if fit.x.offset is None else fit.x.offset
        found = reweighted(
            x, fit.intercept, fit.y, fit.prior * ~held, offset, fit.family, fit.control
        )
        return fit.mean(found.eta)

    apparent = scored(slice(None), fit.fitted)
    is_least_squares = (fit.family.family, fit.family.link) == ("gaussian", "identity")
    has_formula = count == rows and cost is None and is_plain and is_least_squares
    if has_formula and (fit.prior == 1).all() and (fit.leverages < 1).all():
        squares = (fit.residuals / (1 - fit.leverages)) ** 2
        raw = squares.mean()
        return CvGlm(count, pl.Series("delta", [raw, raw - (squares @ fit.leverages) / rows**2]))
    raw, optimism = 0.0, apparent
    for fold in np.unique(folds):
        held = folds == fold
        means = means_without(held)
        raw += held.mean() * scored(held, means)
        optimism -= held.mean() * scored(slice(None), means)
    return CvGlm(count, pl.Series("delta", [raw, raw + optimism]))
