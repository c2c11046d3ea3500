"""Exact nearest neighbours by Minkowski's distance, in memory that grows only with the answer."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tidyval.core.arrays import Bools, Floats, Ints, check_cells
from tidyval.core.errors import DataError
from tidyval.core.frozen import frozen
from tidyval.core.threads import available_threads, run_parts

# With more columns a k-d tree prunes too little to beat matrix products.
_WIDEST_FOR_TREE = 12
_QUERIES_PER_PRODUCT = 256
_MOST_WORK_AT_ONCE = 2**29
_POINTS_AT_ONCE = 1024
_FEWEST_FOR_THREADS, _LEAST_WORK_FOR_THREADS = 1024, 2**27
_MOST_CELLS_AT_ONCE = 2**22
_SPARE_FOR_TIES = 3
_FEWEST_GROUPS = 128


@frozen
class NeighborSearch:
    """Finite points, one in each row, among which to search. Of tied rows the earlier is nearer.

    >>> search = NeighborSearch(np.array([[0.0], [4.0], [2.0]]))
    >>> search.nearest(np.array([[3.0]]), 2)
    (array([[1, 2]]), array([[1., 1.]]))
    """

    points: Floats

    def nearest(self, queries: Floats, count: int, power: float = 2) -> tuple[Ints, Floats]:
        """For each query, the numbers of its `count` nearest rows and their distances, in order."""
        rows, sums = self._search(queries, count, float(power))
        with np.errstate(over="ignore"):
            return rows, _checked(sums ** (1 / power))

    def sum_nearest(
        self, queries: Floats | None, counts: Sequence[int], values: Floats, slack: float
    ) -> Floats:
        """For each count and query, the sum of the rows of `values` at the nearest points.

        A point counts if its squared distance is at most `1 + slack` times the count-th smallest,
        as far as R has room for it. Given class indicators, the sums are votes. With no `queries`,
        each point asks for the others.
        """
        own = int(queries is None)
        queries, height = self.points if queries is None else queries, len(self.points)
        sizes = np.array(counts)
        totals = np.empty((len(queries), len(sizes), values.shape[1]))
        is_crowded = np.zeros(totals.shape[:2], np.bool_)
        pending, wanted = np.arange(len(queries)), max(counts) + own + _SPARE_FOR_TIES
        while len(pending):
            wanted, unsettled = min(wanted, height), []
            step = max(_MOST_CELLS_AT_ONCE // (wanted * max(totals.shape[1:])), 1)
            for start in range(0, len(pending), step):
                chunk = pending[start : start + step]
                rows, sums = self._search(queries[chunk], wanted, 2.0)
                last = sums[:, sizes + own - 1]
                counted = sums[:, None] <= (last * (1 + slack))[..., None]
                totals[chunk] = counted @ values[rows]
                if wanted >= 2 * min(counts) + own:
                    found = counted.sum(axis=2)
                    is_inexact = np.take_along_axis(sums, found - 1, axis=1) > last
                    is_crowded[chunk] = is_inexact & (found - own >= 2 * sizes)
                unsettled.append(chunk[counted[..., -1].any(axis=1) & (wanted < height)])
            pending, wanted = np.concatenate(unsettled), 4 * wanted
        if own:
            totals -= values[:, None]
        if is_crowded.any():
            self._sum_in_turn(queries, sizes, values, slack, is_crowded, totals, bool(own))
        return totals.transpose(1, 0, 2)

    def _sum_in_turn(
        self,
        queries: Floats,
        counts: Ints,
        values: Floats,
        slack: float,
        is_crowded: Bools,
        totals: Floats,
        are_own: bool,
    ) -> None:
        """Mend the `totals` where near ties may not all fit, and so the rows' order decides."""
        from tidyval.numerics.neighbor_ties import sum_in_turn

        columns, weights = (np.array(x, np.float64, order="C") for x in (self.points.T, values))
        places = np.flatnonzero(is_crowded.any(axis=1))
        step = max(_MOST_WORK_AT_ONCE // columns.size, 1)

        def mend(start: int) -> None:
            part = places[start : start + step]
            asked, found = np.array(queries[part], np.float64, order="C"), totals[part]
            skipped = part if are_own else np.full(len(part), -1)
            sum_in_turn(columns, weights, asked, skipped, counts, slack, is_crowded[part], found)
            totals[part] = found

        run_parts(mend, range(0, len(places), step), available_threads())

    def _search(self, queries: Floats, count: int, power: float) -> tuple[Ints, Floats]:
        from tidyval.numerics import neighbor_kernels as kernels

        height, width = self.points.shape
        if not (0 < count <= height and 0 < width == queries.shape[1]):
            raise DataError(
                f"Cannot find {count} neighbours for rows of {queries.shape[1]} columns among "
                f"{height} rows of {width}."
            )
        check_cells(len(queries), count, "The neighbours", "Use fewer rows at a time.")
        queries = np.array(queries, np.float64, order="C")
        sums, rows = np.full((len(queries), count), np.inf), np.full((len(queries), count), height)
        tree = None if power == 2 and width > _WIDEST_FOR_TREE else self._tree
        is_long = len(queries) * height * width >= _LEAST_WORK_FOR_THREADS
        threads = available_threads() if is_long or len(queries) >= _FEWEST_FOR_THREADS else 1

        # Python sees Ctrl-C only between parts, so each is a bounded amount of work.
        step = max(_MOST_WORK_AT_ONCE // (height * width), 1) if tree else _QUERIES_PER_PRODUCT
        step = min(step, -(-len(queries) // threads)) or 1
        bounds = self._product_terms(queries) if tree is None else None

        def search(start: int) -> None:
            part = slice(start, start + step)
            if bounds is not None:
                bounds.search(part, queries[part], sums[part], rows[part])
            elif tree is not None:
                kernels.search_tree(*tree, power, queries[part], sums[part], rows[part])
            kernels.sort_heaps(sums[part], rows[part])

        run_parts(search, range(0, len(queries), step), threads)
        return rows, _checked(sums)

    @cached_property
    def _tree(self) -> tuple[Floats, Ints, Ints, Floats]:
        from tidyval.numerics.neighbor_kernels import build_tree

        columns = np.array(self.points.T, np.float64, order="C")
        order, spans, boxes = build_tree(columns)
        return np.take(columns, order, axis=1), order, spans, boxes

    def _product_terms(self, queries: Floats) -> "_ProductBounds":
        from tidyval.numerics.neighbor_kernels import bound_terms

        points = np.require(self.points, np.float64, ["C", "W"])
        with np.errstate(over="ignore", invalid="ignore"):
            centre = self.points[:_POINTS_AT_ONCE].mean(axis=0)
            highest = np.maximum(self.points.max(axis=0), queries.max(axis=0, initial=-np.inf))
            lowest = np.minimum(self.points.min(axis=0), queries.min(axis=0, initial=np.inf))
            reach = float(np.maximum(highest - centre, centre - lowest).max(initial=1e-100))
            unit = float(_checked(np.square(reach)))
        left, right = (np.empty((len(x), len(centre) + 2), np.float32) for x in (queries, points))
        bound_terms(queries, centre, reach, left, True)
        bound_terms(points, centre, reach, right, False)
        return _ProductBounds(left, right, unit, points)


class _ProductBounds(NamedTuple):
    """Bounds |q - p|^2 = |q|^2 + |p|^2 - 2 q.p from below in single precision, then measures."""

    left: NDArray[np.float32]
    right: NDArray[np.float32]
    unit: float
    points: Floats

    def search(self, part: slice, queries: Floats, sums: Floats, rows: Ints) -> None:
        from tidyval.numerics.neighbor_kernels import search_bounded

        no_caps = np.full(len(queries), np.inf, np.float32)
        for first in range(0, len(self.points), _POINTS_AT_ONCE):
            floors = self.left[part] @ self.right[first : first + _POINTS_AT_ONCE].T
            likely = [] if first else _likely_caps(floors, sums.shape[1])
            for caps in (*likely, no_caps):
                search_bounded(floors, caps, self.unit, self.points, first, queries, sums, rows)


def _likely_caps(floors: NDArray[np.float32], count: int) -> list[NDArray[np.float32]]:
    """A cap on each row with a few more than `count` floors under it, unless the rows are short.

    Heaps that start with those points are seldom changed by the others.
    """
    groups = max(4 * count, _FEWEST_GROUPS)
    size = floors.shape[1] // groups
    if not size:
        return []
    least = floors[:, : size * groups].reshape(len(floors), size, groups).min(axis=1)
    return [np.partition(least, count - 1)[:, count - 1].copy()]


def _checked(distances: Floats) -> Floats:
    if not np.isfinite(distances).all():
        raise DataError(
            "The distances between rows are too large to compute. Rescale the predictors, or use "
            "a distance power nearer to 2."
        )
    return distances
