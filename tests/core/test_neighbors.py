import numpy as np
import pytest

import tidyval as tv
from tidyval.numerics.neighbors import NeighborSearch


def sums_of_powers(points, queries, power):
    return sum(abs(q[:, None] - p) ** power for p, q in zip(points.T, queries.T, strict=True))


@pytest.mark.parametrize("width", [1, 3, 20])
@pytest.mark.parametrize("power", [1, 2, 3])
@pytest.mark.parametrize("outlier", [0, 10**5])
def test_the_search_is_a_stable_sort_of_all_distances(width, power, outlier):
    points, queries = np.split(np.random.default_rng(1).integers(4, size=(1600, width)), [1300])
    points[0] += outlier
    rows, distances = NeighborSearch(points).nearest(queries, 9, power)
    sums = sums_of_powers(points, queries, power)
    assert np.array_equal(rows, sums.argsort(axis=1, kind="stable")[:, :9])
    assert np.allclose(distances**power, np.sort(sums)[:, :9])


@pytest.mark.parametrize("width", [2, 14])
def test_all_tied_points_are_summed(width):
    generator = np.random.default_rng(2)
    points, queries = np.split(generator.integers(2, size=(4400, width)).astype(float), [200])
    values, sums = generator.random((200, 2)), sums_of_powers(points, queries, 2)
    counted = sums <= np.sort(sums)[:, 2, None] * (1 + 1e-4)
    assert np.allclose(
        NeighborSearch(points).sum_nearest(queries, [1, 3], values, 1e-4)[1], counted @ values
    )


@pytest.mark.parametrize("width", [2, 14])
def test_impossible_searches_are_refused(width):
    search = NeighborSearch(np.eye(width) * 1e300)
    with pytest.raises(tv.DataError, match="too large"):
        search.nearest(np.zeros((1, width)), 1)
    with pytest.raises(tv.DataError, match="Cannot find 15"):
        search.nearest(np.zeros((1, width)), 15)
