"""Polynomial and spline bases: learned from training values, then evaluated anywhere."""

from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np

from tidyval.core.arrays import Floats, check_cells
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, DataError, warn
from tidyval.core.frozen import frozen
from tidyval.core.quantiles import quantiles

MAX_DEGREE = 50
MAX_KNOTS = 1000
_LEAST_SCALE = 1e-290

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

    Past the boundary, they go on in a straight line if they have `slopes` there, and otherwise as
    polynomials.
    """

    knots: Floats
    mixture: Floats
    slopes: Floats | None = None

    @property
    def width(self) -> int:
        return int(self.mixture.shape[1])

    @property
    def ends(self) -> Floats:
        return self.knots[[0, -1]]

    def __call__(self, x: Floats) -> Floats:
        from tidyval.numerics.spline_kernels import evaluate

        out, (low, high) = _empty(len(x), self.width), self.ends
        inside = x.copy() if self.slopes is None else x.clip(low, high)
        evaluate(self.knots, np.ascontiguousarray(self.mixture), inside, out.T)
        if self.slopes is not None and (beyond := np.flatnonzero((x < low) | (x > high))).size:
            with np.errstate(invalid="ignore"):
                slopes = self.slopes[(x[beyond] > high).astype(int)]
                out[beyond] += (x[beyond] - inside[beyond])[:, None] * slopes
        return out

    def derivative(self) -> "Spline":
        count = len(self.mixture)
        degree = len(self.knots) - count - 1
        widths = self.knots[degree + 1 : -1] - self.knots[1:count]
        # A B-spline with no width, between repeated knots, is never evaluated.
        rates = np.divide(degree, widths, out=np.zeros(count - 1), where=widths > 0)
        return Spline(self.knots[1:-1], np.diff(self.mixture, axis=0) * rates[:, None])


Basis: TypeAlias = Polynomial | Spline


def _empty(rows: int, width: int) -> Floats:
    check_cells(rows, width, "The basis", "Lower its degrees of freedom.")
    return np.empty((rows, width), order="F")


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
    rows, x = x.size, _known(x, name)
    if x.size < rows:
        note_correction("a basis is learned from the known values")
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
        if max(-low, high) < _LEAST_SCALE:
            raise DataError(f"The values of {name!r} are too small for a spline. Rescale them.")
    elif len(boundary) == 2 and np.isfinite(boundary).all() and boundary[0] != boundary[1]:
        low, high = np.sort(boundary)
        x = x[(x >= low) & (x <= high)]
    else:
        raise ArgumentError("`Boundary.knots` must be two different, finite numbers.")
    if knots is None and count > 0:
        if not x.size:
            raise DataError(f"{name!r} has no values within `Boundary.knots`. Widen them.")
        knots = quantiles(np.sort(x), np.arange(1, count + 1) / (count + 1))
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


def _mixed(breaks: Floats, degree: int, mixture: Floats) -> Spline:
    knots = np.concatenate([[breaks[0]] * degree, breaks, [breaks[-1]] * degree])
    # An interior knot on the boundary only adds a B-spline that is zero everywhere.
    first = np.count_nonzero(breaks == breaks[0]) - 1
    end = len(mixture) - np.count_nonzero(breaks == breaks[-1]) + 1
    return Spline(knots[first : end + degree + 1], mixture[first:end])


def _natural(breaks: Floats, mixture: Floats) -> Spline:
    spline = _mixed(breaks, 3, mixture)
    return replace(spline, slopes=spline.derivative()(spline.ends))


def b_spline(breaks: Floats, degree: int, intercept: bool) -> Spline:
    """R's `bs`. Without an intercept, the first B-spline is left out."""
    return _mixed(breaks, degree, np.eye(len(breaks) + degree - 1)[:, int(not intercept) :])


def natural_spline(breaks: Floats, intercept: bool) -> Spline:
    """R's `ns`: an orthonormal mixture of cubic B-splines with no curvature at the boundary."""
    # On the unit interval, so that the curvature can neither overflow nor vanish.
    unit = b_spline((breaks - breaks[0]) / (breaks[-1] - breaks[0]), 3, intercept)
    straight = _null_space(unit.derivative().derivative()(unit.ends).T)
    return _natural(breaks, np.pad(straight, ((int(not intercept), 0), (0, 0))))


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
    return _natural(breaks, mixture[:, int(not intercept) :])
