"""Cleveland's local regression, fitted at the corners of cells and blended between them.

The cells and the blending are those of Cleveland and Grosse (1991).
"""

from collections.abc import Iterator
from itertools import combinations_with_replacement, product
from typing import NamedTuple

import numpy as np

from tidyval.core.arrays import Floats, Ints, check_cells
from tidyval.core.errors import DataError

_NUMBERS_AT_ONCE = 2**17
_CELL = 0.2
_LEAF = -1


def polynomial_terms(columns: list[Floats], degree: int) -> list[Floats]:
    """The columns, and for degree 2 their squares and products."""
    pairs = combinations_with_replacement(columns, 2) if degree == 2 else ()
    return [*columns, *(a * b for a, b in pairs)]


def local_weights(x: Floats, weights: Floats, at: Floats, span: float, degree: int) -> Floats:
    """What each row's outcome adds to the fit at each row of `at`, and to each of its slopes.

    The fit is a polynomial, with tricube weights on the nearest `span` of the rows.
    """
    gaps = [own - centre[:, None] for own, centre in zip(x.T, at.T, strict=True)]
    squares = sum((gap * gap for gap in gaps[1:]), gaps[0] * gaps[0])
    nearest = min(len(x), int(len(x) * span + 1e-5))
    if nearest < 1 or not (reach := np.partition(squares, nearest - 1)[:, nearest - 1]).all():
        raise DataError("A neighbourhood has no width. Raise `span`.")
    reach = reach[:, None] * max(span, 1)
    shares, radius = np.minimum(squares / reach, 1), np.sqrt(reach)
    closeness = 1 - shares * np.sqrt(shares)
    columns = polynomial_terms([gap / radius for gap in gaps], degree)
    terms = np.stack([np.ones(squares.shape), *columns], axis=1)
    weighted = terms * (closeness * closeness * closeness * weights)[:, None]
    gram = weighted @ terms.transpose(0, 2, 1)
    sizes = np.sqrt(np.einsum("ijj->ij", gram))[..., None]
    sizes[sizes == 0] = 1
    scale = sizes * sizes.transpose(0, 2, 1)
    values, axes = np.linalg.eigh(gram / scale)
    values[values <= 1e-13 * values[:, -1:]] = np.inf
    inverse = ((axes / values[:, None]) @ axes.transpose(0, 2, 1) / scale)[:, : len(gaps) + 1]
    inverse[:, 1:] /= radius[..., None]
    return np.asarray(inverse @ weighted)


def local_fits(
    x: Floats, y: Floats, weights: Floats, at: Floats, span: float, degree: int
) -> Floats:
    """For each row of `at`, the value of the local fit and its slopes."""
    step, found = max(_NUMBERS_AT_ONCE // x.size, 1), np.empty((len(at), x.shape[1] + 1))
    for start in range(0, len(at), step):
        part = slice(start, start + step)
        found[part] = local_weights(x, weights, at[part], span, degree) @ y
    return found


class Cells(NamedTuple):
    """A tree of boxes. A box's `corners` number its `vertices`, the last column fastest."""

    column: Ints
    cut: Floats
    child: Ints
    corners: Ints
    vertices: Floats

    def holding(self, x: Floats, above: int = _LEAF) -> Ints:
        """The corners of each row's cell. On a cut it goes low, but in the column `above`."""
        cell, rows = np.zeros(len(x), np.int64), np.arange(len(x))
        while ((column := self.column[cell]) != _LEAF).any():
            value, cut = x[rows, column], self.cut[cell]
            cell = self.child[cell] + ((value > cut) | (value == cut) & (column == above))
        return self.corners[cell]

    def blend(self, x: Floats) -> "Blend":
        """How the values and slopes at the vertices make the fit at each row."""
        width, corners = x.shape[1], self.holding(x)
        low, high = self.vertices[corners[:, 0]], self.vertices[corners[:, -1]]
        bases = [_hermite(x[:, k], low[:, k], high[:, k]) for k in range(width)]
        places, shares = [], []
        for corner, sides in zip(corners.T, product((0, 1), repeat=width), strict=True):
            for slope in range(width + 1):
                places.append(corner * (width + 1) + slope)
                factors = [bases[k][slope == k + 1][side] for k, side in enumerate(sides)]
                shares.append(np.prod(factors, axis=0) * (-1 if width == 2 else 1))
        # In a plane, the fit also follows each edge between its nearest vertices, of either cell.
        for across, side in product((0, 1), repeat=2) if width == 2 else ():
            along, edge = 1 - across, x.copy()
            edge[:, across] = (low, high)[side][:, across]
            beyond = self.holding(edge, across if side else _LEAF)
            own, other = (
                np.take(each.reshape(-1, 2, 2), face, axis=1 + across)
                for each, face in ((corners, side), (beyond, 1 - side))
            )
            spot = self.vertices[:, along]
            is_inner = self.vertices[other[:, :1], across] == edge[:, across, None]
            ends = np.where(is_inner & ((spot[other] - spot[own]) * [1, -1] > 0), other, own)
            values, slopes = _hermite(x[:, along], *spot[ends].T)
            level, tilt = (each[side] for each in bases[across])
            for end, vertex in enumerate(ends.T):
                places += [3 * vertex, 3 * vertex + 1 + along, 3 * vertex + 1 + across]
                shares += [level * values[end], level * slopes[end], tilt * values[end]]
        return Blend(np.array(places), np.array(shares))


class Blend(NamedTuple):
    """A column for each row: `places` in the flattened fits at the vertices, and their `shares`."""

    places: Ints
    shares: Floats

    def of(self, fits: Floats) -> Floats:
        return np.asarray(np.einsum("ij,ij->j", self.shares, fits.take(self.places)))

    def leverages(self, weights: Floats) -> Floats:
        """Each row's part in its own fit, from the `local_weights` at the vertices."""
        own = weights.reshape(-1, weights.shape[2])[self.places, np.arange(weights.shape[2])]
        return np.asarray(np.einsum("ij,ij->j", self.shares, own))


class Operator(NamedTuple):
    """What each row's outcome adds to a fit. With no `cells`, each point has its own fit."""

    x: Floats
    weights: Floats
    span: float
    degree: int
    cells: Cells | None

    def _weights_at(self, at: Floats) -> Iterator[tuple[int, Floats]]:
        step = max(_NUMBERS_AT_ONCE // self.x.size, 1)
        for start in range(0, len(at), step):
            part = at[start : start + step]
            yield start, local_weights(self.x, self.weights, part, self.span, self.degree)

    def _at_vertices(self, cells: Cells) -> Floats:
        check_cells(len(self.x), 2 * cells.vertices.size, "The local fits", "Raise `span`.")
        return np.concatenate([each for _, each in self._weights_at(cells.vertices)])

    def trace(self) -> float:
        if self.cells is None:
            return float(sum(each[:, 0].trace(start) for start, each in self._weights_at(self.x)))
        return float(self.cells.blend(self.x).leverages(self._at_vertices(self.cells)).sum())

    def variances(self, at: Floats) -> Floats:
        """Those of the fits at these points, over that of an outcome of weight 1."""
        spreads = 1 / np.where(self.weights > 0, self.weights, np.inf)
        if self.cells is None:
            found = (each[:, 0] ** 2 @ spreads for _, each in self._weights_at(at))
            return np.concatenate([np.empty(0), *found])
        operator = self._at_vertices(self.cells).reshape(-1, len(self.x))
        covariance, (places, shares) = operator * spreads @ operator.T, self.cells.blend(at)
        terms = ((covariance[own, places] * shares).sum(axis=0) for own in places)
        return np.asarray(sum(map(np.multiply, shares, terms)))


def _hermite(x: Floats, low: Floats, high: Floats) -> tuple[list[Floats], list[Floats]]:
    """The cubics that carry the value at each end, and those that carry the slope."""
    u = (x - low) / (high - low)
    rise, bend = u * u * (3 - 2 * u), u * (1 - u) * (high - low)
    return [1 - rise, rise], [bend * (1 - u), -bend * u]


def cells_for(x: Floats, span: float, *, parts_ties: bool = False) -> Cells:
    """Halve the widest column at its median, until a cell has a fifth of a neighbourhood.

    With `parts_ties`, as in the gam package, rows that equal the median may go to either half.
    """
    least, most = x.min(axis=0), x.max(axis=0)
    margin = 0.005 * np.maximum(most - least, np.maximum(abs(least), abs(most)) * 1e-10 + 1e-30)
    boxes = [(np.array(x.T), (least - margin).tolist(), (most + margin).tolist())]
    splits, corners, vertices = [], [], dict[tuple[float, ...], int]()
    for at, (points, low, high) in enumerate(boxes):
        each = product(*zip(low, high, strict=True))
        corners.append([vertices.setdefault(corner, len(vertices)) for corner in each])
        splits.append((_LEAF, np.inf, at))
        if points.shape[1] <= max(int(len(x) * span * _CELL), 1):
            continue
        column = int(np.ptp(points, axis=1).argmax()) if len(points) > 1 else 0
        if parts_ties:
            from tidyval.numerics.selection import select_median

            order = np.arange(points.shape[1])
            middle = select_median(np.ascontiguousarray(points[column]), order)
            points = points[:, order]
        else:
            if len(points) > 1 or not at:
                points = points[:, points[column].argsort()]
            middle = _middle(points[column])
        cut = float(points[column, middle])
        if cut not in (low[column], high[column]):
            splits[at] = column, cut, len(boxes)
            boxes += [
                (points[:, : middle + 1], low, [*high[:column], cut, *high[column + 1 :]]),
                (points[:, middle + 1 :], [*low[:column], cut, *low[column + 1 :]], high),
            ]
    column_of, cuts, children = map(np.array, zip(*splits, strict=True))
    return Cells(column_of, cuts, children, np.array(corners), np.array(list(vertices)))


def _middle(ordered: Floats) -> int:
    """The last point of the low half. Tied points stay together, so it moves to the nearest gap."""
    last = len(ordered) - 1
    middle = last // 2
    down = middle + 1 - int(ordered.searchsorted(ordered[middle], "left"))
    up = int(ordered.searchsorted(ordered[middle], "right")) - 1 - middle
    if min(up, down) >= last - middle:
        return middle
    return middle + (up if up <= down else -down)
