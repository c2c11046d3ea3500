"""R's random functions, on the stream that `set_seed` starts."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tidyval.core.arguments import check_flag, check_whole
from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import ArgumentError
from tidyval.core.frames import to_floats
from tidyval.core.intake import Vector, as_column
from tidyval.core.quantiles import breaks_passed
from tidyval.random.stream import current_stream

_MOST_DRAWS = 10**9
_LARGEST_COUNT = 2**31 - 2
_LARGEST_SHAPE = 1e12
_LARGEST_POPULATION = 4.5e15
# With more likely values than this, R changes to the alias method.
_MOST_SEARCHED = 200


def _count(n: object, name: str = "n") -> int:
    return check_whole(n, name, 0, _MOST_DRAWS)


def _parameter(
    value: float | Vector, name: str, low: float = -np.inf, high: float = np.inf
) -> Floats:
    values = (
        np.array([value], float) if isinstance(value, Real) else to_floats(as_column(value, name))
    )
    if not (values.size and (np.isfinite(values) & (values >= low) & (values <= high)).all()):
        limits = f" from {low:g}" * (low > -np.inf) + f" to {high:,.0f}" * (high < np.inf)
        raise ArgumentError(f"`{name}` must be one or more finite numbers{limits}.")
    return values


def _recycled(values: Floats, size: int) -> Floats:
    return np.tile(values, -(-size // values.size))[:size]


def _scaled(n: int, shift: Floats, scale: Floats, draw: Callable[[int], Floats]) -> Floats:
    """Standard draws, scaled and shifted. As in R, a scale of 0 draws nothing."""
    size = _count(n)
    if scale.size == 1 and scale[0]:
        values = draw(size)
        values *= scale
    else:
        values = _recycled(scale, size)
        values[values != 0] *= draw(int(np.count_nonzero(values)))
    values += shift if shift.size == 1 else _recycled(shift, size)
    return values


def runif(n: int, min: float | Vector = 0, max: float | Vector = 1) -> Floats:
    """Draw `n` uniform numbers, as R does. Vectors of parameters are recycled.

    >>> tv.set_seed(1)
    >>> tv.runif(2, max=10)
    array([2.65508663, 3.721239  ])
    """
    low, high = _parameter(min, "min"), _parameter(max, "max")
    if low.size > 1 or high.size > 1:
        low, high = (_recycled(bound, _count(n)) for bound in (low, high))
    if (high < low).any():
        raise ArgumentError("`max` must be at least `min`.")
    return _scaled(n, low, high - low, current_stream().uniforms) if _count(n) else np.empty(0)


def rnorm(n: int, mean: float | Vector = 0, sd: float | Vector = 1) -> Floats:
    """Draw `n` normal numbers, as R does. Vectors of parameters are recycled.

    >>> tv.set_seed(1)
    >>> tv.rnorm(2, mean=[0, 100])
    array([ -0.62645381, 100.18364332])
    """
    from tidyval.random.normal import normals

    def standard(size: int) -> Floats:
        return current_stream().draw(normals, size)

    return _scaled(n, _parameter(mean, "mean"), _parameter(sd, "sd", 0), standard)


def rexp(n: int, rate: float | Vector = 1) -> Floats:
    """Draw `n` exponential numbers with mean `1 / rate`, as R does."""
    from tidyval.random.variates import exponentials

    means = 1 / _parameter(rate, "rate", 1e-300)
    return _scaled(n, np.zeros(1), means, lambda size: current_stream().draw(exponentials, size))


def rbinom(n: int, size: int | Vector, prob: float | Vector) -> Ints:
    """Draw `n` counts of successes in `size` trials, as R does.

    >>> tv.set_seed(1)
    >>> tv.rbinom(4, size=1, prob=[0.1, 0.9])
    array([0, 1, 0, 0])
    """
    from tidyval.random.variates import binomials

    trials, chances = _parameter(size, "size", 0, _LARGEST_COUNT), _parameter(prob, "prob", 0, 1)
    if (trials % 1).any():
        raise ArgumentError("`size` must hold whole numbers.")
    count = _count(n)
    return current_stream().draw(binomials, _recycled(trials, count), _recycled(chances, count))


def rpois(n: int, lambda_: float | Vector) -> Ints:
    """Draw `n` Poisson counts with mean `lambda_`, as R does."""
    from tidyval.random.variates import poissons

    means = _parameter(lambda_, "lambda_", 0, _LARGEST_COUNT)
    return current_stream().draw(poissons, _recycled(means, _count(n)))


def rgamma(
    n: int,
    shape: float | Vector,
    rate: float | Vector | None = None,
    scale: float | Vector | None = None,
) -> Floats:
    """Draw `n` gamma numbers, as R does. Give `rate` or its reciprocal, `scale`; the default is 1.

    >>> tv.set_seed(1)
    >>> tv.rgamma(2, shape=2, rate=4).round(4)
    array([0.2077, 0.8927])
    """
    from tidyval.random.continuous import gammas

    if rate is not None and scale is not None:
        raise ArgumentError("Give `rate` or `scale`, not both.")
    if scale is None:
        scales = 1 / _parameter(1 if rate is None else rate, "rate", 1e-300)
    else:
        scales = _parameter(scale, "scale", 0)
    scales = _recycled(scales, _count(n))
    shapes = _recycled(_parameter(shape, "shape", 0, _LARGEST_SHAPE), len(scales))
    return scales * current_stream().draw(gammas, shapes * (scales > 0))


def rchisq(n: int, df: float | Vector) -> Floats:
    """Draw `n` chi-squared numbers with `df` degrees of freedom, as R does."""
    return rgamma(n, _parameter(df, "df", 0, _LARGEST_SHAPE) / 2, scale=2)


def rt(n: int, df: float | Vector) -> Floats:
    """Draw `n` numbers from Student's t with `df` degrees of freedom, as R does."""
    from tidyval.random.continuous import student_ts

    degrees = _parameter(df, "df", 1e-300, _LARGEST_SHAPE)
    return current_stream().draw(student_ts, _recycled(degrees, _count(n)))


def rbeta(n: int, shape1: float | Vector, shape2: float | Vector) -> Floats:
    """Draw `n` beta numbers with mean `shape1 / (shape1 + shape2)`, as R does."""
    from tidyval.random.continuous import betas

    first = _recycled(_parameter(shape1, "shape1", 1e-300, _LARGEST_SHAPE), _count(n))
    second = _recycled(_parameter(shape2, "shape2", 1e-300, _LARGEST_SHAPE), len(first))
    return current_stream().draw(betas, first, second)


def sample(
    x: int | Vector, size: int | None = None, replace: bool = False, prob: Vector | None = None
) -> NDArray[Any] | pl.Series:
    """Draw from `x`, as R does. A number n stands for 1 to n; `range(n)` gives row numbers.

    `prob` holds a weight for each value.

    >>> tv.set_seed(1)
    >>> tv.sample(10, 3)
    array([9, 4, 7])
    """
    if isinstance(x, Real | int):
        return sample_int(x, size, replace, prob)
    if isinstance(x, range):
        return x.start + x.step * _positions(len(x), size, replace, prob)
    population = as_column(x, "x")
    values = population[_positions(len(population), size, replace, prob)]
    return values.alias(x.name) if isinstance(x, pl.Series) else values.to_numpy()


def sample_int(
    n: int, size: int | None = None, replace: bool = False, prob: Vector | None = None
) -> Ints:
    """Draw whole numbers from 1 to `n`, as R's `sample.int` does."""
    return _positions(check_whole(n, "n", 0, _LARGEST_POPULATION), size, replace, prob) + 1


def _positions(n: int, size: int | None, replace: bool, prob: Vector | None) -> Ints:
    count, replace = _count(n if size is None else size, "size"), check_flag(replace, "replace")
    if count > n and not (replace and n):
        raise ArgumentError(
            f"Cannot draw {count} values from {n}. Lower `size`, or set `replace=True`."
        )
    if prob is None:
        return current_stream().indices(n, count, replace=replace)
    weights = _parameter(prob, "prob", 0)
    if weights.size != n or np.count_nonzero(weights) < (1 if replace else max(count, 1)):
        raise ArgumentError(
            f"`prob` must hold {n} weights, with enough above 0 to draw {count} values."
        )
    # A running sum rounds as R's does; the power of two only keeps it from overflowing.
    weights = np.ldexp(weights, -np.frexp(weights.max())[1])
    return _weighted(weights / weights.cumsum()[-1], count, replace)


def _weighted(shares: Floats, count: int, replace: bool) -> Ints:
    from tidyval.random import alias, variates

    scaled = shares * shares.size
    if replace and np.count_nonzero(scaled > 0.1) > _MOST_SEARCHED:
        stream = current_stream()
        return stream.draw(alias.weighted_by_alias, scaled, count, stream.habits.rounding)
    uniforms = current_stream().uniforms(count)
    order = variates.heaviest_first(shares)
    if replace:
        return order[breaks_passed(shares[order].cumsum()[:-1], uniforms)]
    if shares.min() == shares.max():
        # Equal shares have the same running sums at every draw, so no draw need walk through them.
        left = np.subtract.accumulate(np.r_[1.0, shares])[:count]
        ranks = shares.cumsum().searchsorted(left * uniforms)
        last = shares.size - 1 - np.arange(count)
        return order[variates.take_in_turn(np.minimum(ranks, last), shares.size)]
    return order[variates.weighted_without_replacement(uniforms, shares[order])]
