"""Polynomial and spline bases: learned from training values, then evaluated anywhere."""

from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np

from tidyval.core.arrays import Floats, check_cells
from tidyval.core.errors import ArgumentError, DataError, warn
from tidyval.core.record import frozen

if TYPE_CHECKING:
    from scipy.interpolate import BSpline

MAX_DEGREE = 50
MAX_KNOTS = 1000

Ties: TypeAlias = Literal["keep", "inward", "even"]
"""What to do with quantile knots that meet the boundary: leave them, move them an eighth of the
way to the next knot, or space all knots evenly (which repeated knots also bring about)."""


@frozen
class Polynomial:
    """R's `poly`. With no `centers`, the columns are plain powers."""

    width: int
    centers: Floats | None = None
    norms: Floats | None = None

    def __call__(self, x: Floats) -> Floats:
        out = _empty(len(x), self.width)
        with np.errstate(over="ignore", invalid="ignore"):
            if self.centers is None or self.norms is None:
                np.power(x, np.arange(1.0, self.width + 1)[:, None], out=out.T)
                return out
            before: Floats | float = 0.0
            last: Floats | float = 1 / self.norms[0]
            for degree, center in enumerate(self.centers):
                column = out[:, degree]
                np.subtract(x, center, out=column)
                column *= last
                column -= self.norms[degree] * before
                column /= self.norms[degree + 1]
                before, last = last, column
        return out


@frozen
class Spline:
    """B-splines on `knots`, which repeat each boundary, mixed into columns by `mixture`.

    Past the boundary, a natural spline goes on in a straight line, and any other as a polynomial.
    """

    knots: Floats
    degree: int
    mixture: Floats
    natural: bool = False

    @property
    def width(self) -> int:
        return int(self.mixture.shape[1])

    def __call__(self, x: Floats) -> Floats:
        out = _empty(len(x), self.width)
        spline = _spline(self.knots, self.mixture, self.degree)
        low, high = self.knots[0], self.knots[-1]
        # In pieces that fit the cache, since scipy's result is row-major.
        for start in range(0, len(x), 8192):
            piece = x[start : start + 8192]
            out[start : start + 8192] = spline(piece.clip(low, high) if self.natural else piece)
        for edge, beyond in ((low, x < low), (high, x > high)) if self.natural else ():
            if beyond.any():
                with np.errstate(invalid="ignore"):
                    out[beyond] += np.outer(x[beyond] - edge, spline(edge, 1))
        return out


Basis: TypeAlias = Polynomial | Spline


def _empty(rows: int, width: int) -> Floats:
    check_cells(rows, width, "The basis", "Lower its degrees of freedom.")
    return np.empty((rows, width), order="F")


def _spline(knots: Floats, mixture: Floats, degree: int) -> "BSpline[np.float64]":
    from scipy.interpolate import BSpline

    # An interior knot on the boundary only adds a function that is zero everywhere.
    first = int(np.searchsorted(knots, knots[0], "right")) - degree - 1
    end = int(np.searchsorted(knots, knots[-1], "left"))
    coefficients = np.ascontiguousarray(mixture[first:end])
    return BSpline.construct_fast(knots[first : end + degree + 1], coefficients, degree)


def _known(x: Floats, name: str) -> Floats:
    known = x if np.isfinite(x).all() else x[~np.isnan(x)]
    if known is not x and np.isinf(known).any():
        raise DataError(f"{name!r} has infinite values. Remove or replace them first.")
    if not known.size:
        raise DataError(f"{name!r} has only missing values. Leave it out.")
    return known


def learn_polynomial(x: Floats, name: str, degree: int, raw: bool = False) -> Polynomial:
    """Polynomials that are orthonormal on these values, by their three-term recurrence."""
    if raw:
        return Polynomial(degree)
    x = _known(x, name)
    if np.unique(x[:1000]).size <= degree and (distinct := np.unique(x).size) <= degree:
        raise DataError(
            f"A polynomial of degree {degree} needs more than {degree} distinct values, but "
            f"{name!r} has {distinct}. Lower the degree, or leave it out."
        )
    middle = x.min() / 2 + x.max() / 2
    radius = x.max() - middle
    z = (x - middle) / radius
    centers, norms = np.empty(degree), np.full(degree + 1, np.sqrt(x.size))
    before, last = np.zeros(x.size), np.full(x.size, 1 / norms[0])
    for at in range(degree):
        column = z * last
        centers[at] = column @ last
        column -= centers[at] * last + norms[at] * before
        norms[at + 1] = np.linalg.norm(column)
        before, last = last, column / norms[at + 1]
    norms[1:] *= radius
    return Polynomial(degree, middle + radius * centers, norms)


def place_knots(
    x: Floats, name: str, count: int, ties: Ties, knots: Floats | None, boundary: Floats | None
) -> Floats:
    """The boundary, with `knots` or else `count` quantiles of the values in between."""
    x = _known(x, name)
    if boundary is None:
        low, high = x.min(), x.max()
        if low == high:
            raise DataError(f"{name!r} is constant, so it has no spline. Leave it out.")
    elif len(boundary) == 2 and np.isfinite(boundary).all() and boundary[0] != boundary[1]:
        low, high = np.sort(boundary)
        x = x[(x >= low) & (x <= high)]
    else:
        raise ArgumentError("`Boundary.knots` must be two different, finite numbers.")
    if knots is None and count > 0:
        if not x.size:
            raise DataError(f"{name!r} has no values within `Boundary.knots`. Widen them.")
        knots = np.quantile(np.sort(x), np.arange(1, count + 1) / (count + 1))
        knots = _untied(knots, low, high, ties, name)
    inner = np.sort(knots) if knots is not None else np.empty(0)
    if len(inner) > MAX_KNOTS or not ((inner >= low) & (inner <= high)).all():
        raise DataError(
            f"The knots for {name!r} must be at most {MAX_KNOTS} numbers between {low:g} and "
            f"{high:g}. Change them, or set `Boundary.knots`."
        )
    breaks = np.concatenate([[low], inner, [high]])
    if ties == "even" and (breaks[1:] == breaks[:-1]).any():
        raise DataError(f"The knots for {name!r} must differ from each other and the boundary.")
    return breaks


def _untied(knots: Floats, low: float, high: float, ties: Ties, name: str) -> Floats:
    on_boundary = knots[0] == low or knots[-1] == high
    if ties == "even" and (on_boundary or (knots[1:] == knots[:-1]).any()):
        warn(f"{name!r} has too many ties for knots at its quantiles, so they are evenly spaced.")
        return np.linspace(low, high, len(knots) + 2)[1:-1]
    if ties == "inward" and on_boundary:
        if (knots == low).all() or (knots == high).all():
            raise DataError(
                f"Every knot of {name!r} lies on its boundary, as most of its values are equal. "
                "Give `knots`, or leave the spline out."
            )
        warn(f"Some knots of {name!r} lay on its boundary, and were moved inside.")
        knots[knots == low] += (knots[knots > low].min() - low) / 8
        knots[knots == high] -= (high - knots[knots < high].max()) / 8
    return knots


def _padded(breaks: Floats, degree: int) -> Floats:
    return np.concatenate([[breaks[0]] * degree, breaks, [breaks[-1]] * degree])


def b_spline(breaks: Floats, degree: int, intercept: bool) -> Spline:
    """R's `bs`. Without an intercept, the first B-spline is left out."""
    mixture = np.eye(len(breaks) + degree - 1)[:, int(not intercept) :]
    return Spline(_padded(breaks, degree), degree, mixture)


def natural_spline(breaks: Floats, intercept: bool) -> Spline:
    """R's `ns`: an orthonormal mixture of cubic B-splines with no curvature at the boundary."""
    knots, splines = _padded(breaks, 3), b_spline(breaks, 3, intercept).mixture
    # On the unit interval, so that the curvature can neither overflow nor vanish.
    unit = (knots - knots[0]) / (knots[-1] - knots[0])
    curvature = _spline(unit, splines, 3)([0.0, 1.0], 2)
    return Spline(knots, 3, splines @ _null_space(curvature.T), natural=True)


def _null_space(columns: Floats) -> Floats:
    """What is orthogonal to two columns, with the signs that R's Householder QR gives it."""
    size = len(columns)
    rotation = np.eye(size)
    for at in range(2):
        axis = rotation.T[at:] @ columns[:, at]
        axis /= np.linalg.norm(axis) * (-1 if axis[0] < 0 else 1)
        axis[0] += 1
        rotation[:, at:] -= np.outer(rotation[:, at:] @ axis, axis / axis[0])
    return rotation[:, 2:]


def nonnegative_natural_spline(breaks: Floats, intercept: bool) -> Spline:
    """The natural splines of Wang and Yan (2021), which the splines2 package uses."""
    count = len(breaks)
    mixture = np.zeros((count + 2, count))
    # The ratio of the second gap to the first, measured from each boundary.
    left = (breaks[min(2, count - 1)] - breaks[0]) / (breaks[1] - breaks[0])
    right = (breaks[-1] - breaks[max(count - 3, 0)]) / (breaks[-1] - breaks[-2])
    if count == 2:
        mixture[:] = [[3, 0], [2, 1], [1, 2], [0, 3]]
    elif count == 3:
        mixture[:2, 0] = 1 + 1 / left, 1
        mixture[1:4, 1] = 1 / (1 + left), 1, 1 / (1 + right)
        mixture[3:, 2] = 1, 1 + 1 / right
    else:
        mixture[3:-3, 2:-2] = np.eye(count - 4)
        mixture[:3, 0] = mixture[-3:, -1] = 1
        mixture[1:3, 1] = 1, 1 + left
        mixture[-3:-1, -2] = 1 + right, 1
    mixture /= mixture.sum(axis=0)
    return Spline(_padded(breaks, 3), 3, mixture[:, int(not intercept) :], natural=True)
