"""The bases of smooth terms, and their penalties."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tidyval.core.arrays import Floats
from tidyval.core.frozen import frozen
from tidyval.random.stream import current_stream, with_seed

MOST_KNOTS = 2000
_BLOCK = 512
_FEW_KNOTS = 450
# The coefficients of (x - knot)^3 / 6, by rising powers of the knot.
_CUBIC = np.array([[1], [-3], [3], [-1]]) / 6


def _radial_sums(knots: Floats, weights: Floats, x: Floats) -> Floats:
    """At each point, the sum over the knots of their weights times the radial function."""
    if knots.shape[1] == 2:
        blocks = (_plate(knots, x[at : at + _BLOCK]) @ weights for at in range(0, len(x), _BLOCK))
        return np.concatenate([np.empty((0, weights.shape[1])), *blocks])
    # On a line the function is |x - knot|^3 / 12. Between sorted knots the sum is one cubic.
    places, squares = knots[:, 0], np.square(knots[:, 0])
    powers = np.array([np.ones(len(places)), places, squares, squares * places]) * _CUBIC
    below = np.zeros((4, weights.shape[1], len(places) + 1))
    np.multiply(powers[:, None], weights.T, out=below[..., 1:])
    np.add.accumulate(below, axis=2, out=below)
    below -= below[..., -1:] / 2
    piece = places.searchsorted(x[:, 0])
    total: Floats = below[0].take(piece, axis=1)
    for coefficients in below[1:]:
        total *= x[:, 0]
        total += coefficients.take(piece, axis=1)
    return total.T


def _plate(knots: Floats, x: Floats) -> Floats:
    from scipy.spatial.distance import cdist

    squares = cdist(x, knots, "sqeuclidean")
    values: Floats = np.log(np.maximum(squares, np.finfo(float).tiny))
    values *= squares
    values *= 1 / (16 * np.pi)
    return values


def _energy(knots: Floats) -> Floats:
    if knots.shape[1] == 2:
        return _plate(knots, knots)
    gaps: Floats = knots - knots.T
    cubes = np.square(gaps)
    cubes *= np.abs(gaps, out=gaps)
    cubes *= 1 / 12
    return cubes


def _plane(x: Floats) -> Floats:
    return np.concatenate([np.ones((len(x), 1)), x], axis=1)


@frozen
class RadialBasis:
    """Thin plates in `(x - shift) / scale`. `weights` has the knots' rows, then a plane's."""

    shift: Floats
    scale: float
    knots: Floats
    weights: Floats

    def __call__(self, x: Floats) -> Floats:
        z, count = (x - self.shift) / self.scale, len(self.knots)
        values = _radial_sums(self.knots, self.weights[:count], z)
        values += (self.weights[count:].T @ _plane(z).T).T
        return values

    def mixed(self, mixture: Floats) -> "RadialBasis":
        return replace(self, weights=self.weights @ mixture)


def natural_interpolant(knots: Floats, heights: Floats, x: Floats) -> Floats:
    """The natural cubic splines with these heights at the knots, and straight beyond them."""
    from scipy.interpolate import CubicSpline

    spline, inside = CubicSpline(knots, heights, bc_type="natural"), x.clip(knots[0], knots[-1])
    values: Floats = spline(inside)
    beyond = np.flatnonzero(x != inside)
    values[beyond] += (spline(inside[beyond], 1).T * (x - inside)[beyond]).T
    return values


@frozen
class CubicBasis:
    """Natural cubic splines of `(x - shift) / scale`, with these `heights` at the `knots`."""

    shift: Floats
    scale: float
    knots: Floats
    heights: Floats

    def __call__(self, x: Floats) -> Floats:
        z = (x - self.shift) / self.scale
        return natural_interpolant(self.knots[:, 0], self.heights, z[:, 0])

    def mixed(self, mixture: Floats) -> "CubicBasis":
        return replace(self, heights=self.heights @ mixture)


class PenalisedBasis(NamedTuple):
    """A basis, its values at the training rows, and the penalty on its coefficients."""

    basis: RadialBasis | CubicBasis
    values: Floats
    penalty: Floats


def _standardised(x: Floats) -> tuple[Floats, float]:
    # Only on a line is the basis the same at every scale.
    return x.sum(axis=0) / len(x), float(x.max() - x.min()) if x.shape[1] == 1 else 1.0


def distinct_rows(x: Floats) -> Floats:
    return np.unique(x)[:, None] if x.shape[1] == 1 else np.unique(x, axis=0)


def _thinned(distinct: Floats) -> Floats:
    """As in mgcv, too many knots are sampled, always with the same seed. Pairs sort as text."""
    if len(distinct) <= MOST_KNOTS:
        return distinct
    if distinct.shape[1] > 1:
        distinct = distinct[np.argsort(["{:.15g}*{:.15g}".format(*row) for row in distinct])]
    with with_seed(1):
        return distinct_rows(distinct[current_stream().indices(len(distinct), MOST_KNOTS)])


def _leading_eigenvectors(knots: Floats, size: int) -> tuple[Floats, Floats]:
    """Those of the knots' energy with the largest absolute values, from the highest value down."""
    from tidyval.numerics.lanczos import largest_eigenpairs

    count = len(knots)
    if count <= 5 * size:
        values, vectors = np.linalg.eigh(_energy(knots))
    else:
        energy = _energy(knots) if knots.shape[1] == 2 or count <= _FEW_KNOTS else None

        def times(vector: Floats) -> Floats:
            if energy is None:
                return _radial_sums(knots, vector[:, None], knots)[:, 0]
            return np.asarray(energy.dot(vector))

        values, vectors = largest_eigenpairs(times, np.cos(np.arange(count)), size)
    # Beside a far outlier, the finer functions are lost in rounding.
    sizes = abs(values)
    order = (-sizes).argsort()
    usable = max(np.count_nonzero(sizes > 1e-14 * sizes[order[0]]), knots.shape[1] + 1)
    top = np.sort(order[: min(size, int(usable))])[::-1]
    return values[top], vectors[:, top]


def thin_plate(x: Floats, distinct: Floats, size: int) -> PenalisedBasis:
    """The thin plate regression spline of Wood (2003), in one or two dimensions."""
    from tidyval.numerics.decompositions import complement

    shift, scale = _standardised(x)
    knots = _thinned(distinct - shift) / scale
    values, vectors = _leading_eigenvectors(knots, size)
    size, flat = len(values), x.shape[1] + 1
    # The reflections start from the last eigenvector, which gives mgcv's columns, and so its `sp`.
    free = complement((vectors.T @ _plane(knots))[::-1])[::-1, ::-1]
    weights, penalty = np.zeros((len(knots) + flat, size)), np.zeros((size, size))
    weights[:-flat, :-flat], weights[-flat:, -flat:] = vectors @ free, np.eye(flat)
    penalty[:-flat, :-flat] = free.T * values @ free
    basis = RadialBasis(shift, scale, knots, weights)
    columns = basis(x)
    sizes = np.sqrt(np.vecdot(columns.T, columns.T) / len(x))
    sizes[sizes == 0] = 1
    return PenalisedBasis(
        basis.mixed(np.diag(1 / sizes)), columns / sizes, penalty / sizes / sizes[:, None]
    )


def cubic_regression(x: Floats, distinct: Floats, size: int) -> PenalisedBasis:
    """The natural cubic spline whose coefficients are its values at quantiles of `distinct`."""
    shift, scale = _standardised(x)
    knots = (np.quantile(distinct, np.linspace(0, 1, size))[:, None] - shift) / scale
    gaps = np.diff(knots[:, 0])
    bends = np.diff(np.diff(np.eye(size), axis=0) / gaps[:, None], axis=0)
    beside = np.diag(gaps[1:-1] / 6, 1)
    overlaps = np.diag((gaps[:-1] + gaps[1:]) / 3) + beside + beside.T
    basis = CubicBasis(shift, scale, knots, np.eye(size))
    return PenalisedBasis(basis, basis(x), bends.T @ np.linalg.solve(overlaps, bends))


class Smooth(NamedTuple):
    """A basis in which the penalty is the diagonal `roughness`, zero for the straight columns.

    `rotation` leads to it from mgcv's own columns.
    """

    basis: RadialBasis | CubicBasis
    roughness: Floats
    rotation: Floats


def as_smooth(spline: PenalisedBasis, centred: bool) -> tuple[Smooth, Floats]:
    """The smooth and its training values. A `centred` one sums to zero over the training rows."""
    from tidyval.numerics.decompositions import complement, eigenpairs

    basis, values, penalty = spline
    penalty = penalty * abs(values).sum(axis=1).max() ** 2 / (abs(penalty).sum(axis=0).max() or 1)
    free = complement(np.add.reduce(values)[:, None]) if centred else np.eye(len(penalty))
    roughness, rotation = eigenpairs(free.T @ penalty @ free)
    straight = basis.knots.shape[1] + (not centred)
    roughness[:straight], roughness[straight:] = 0, np.maximum(roughness[straight:], 1e-300)
    mixture = free @ rotation
    return Smooth(basis.mixed(mixture), roughness, rotation), values @ mixture
