"""The arithmetic of k-means and of agglomeration, against R's own."""

import numpy as np
import pytest

import tidyval as tv
from tidyval.numerics.hierarchy import LINKAGES, agglomerate, pairwise_distances
from tidyval.numerics.k_means import k_means
from tidyval.testing import assert_same_as_r

DATA = {
    "clean": tv.data("two_class_dat").select("A", "B").head(120),
    # Has repeated rows, and many equal distances.
    "tied": tv.data("mtcars").select("cyl", "gear", "carb", "am"),
}


@pytest.mark.parametrize("name", DATA)
@pytest.mark.parametrize("algorithm", ["Hartigan-Wong", "Lloyd", "MacQueen"])
@pytest.mark.parametrize(("count", "starts"), [(1, 1), (2, 1), (6, 1), (4, 5)])
def test_k_means_gives_the_clusters_and_draws_of_r(name, algorithm, count, starts):
    tv.set_seed(3)
    found = k_means(DATA[name].to_numpy(), count, 50, starts, algorithm)
    assert_same_as_r(
        [found.cluster + 1, found.within, found.rounds, tv.runif(1)[0]],
        f"""set.seed(3); k <- kmeans(x, {count}, 50, {starts}, "{algorithm}")
        list(unname(k$cluster), k$withinss, k$iter, runif(1))""",
        x=DATA[name],
    )


@pytest.mark.parametrize("name", DATA)
@pytest.mark.parametrize("linkage", LINKAGES)
def test_trees_are_those_of_r_even_among_ties(name, linkage):
    data = DATA[name].head(40)
    tree = agglomerate(pairwise_distances(data.to_numpy().astype(np.float64)), linkage)
    assert_same_as_r(
        [tree.merge.T.ravel(), tree.height, tree.order + 1, tree.cut(5) + 1],
        f"""h <- hclust(dist(x), "{linkage}")
        list(c(h$merge), h$height, h$order, unname(cutree(h, 5)))""",
        x=data,
    )


@pytest.mark.parametrize("power", [1, 5])
def test_k_means_passes_over_no_row_that_would_gain_by_moving(power):
    points = np.random.default_rng(1).standard_t(3, size=(5000, 3)) ** power
    tv.set_seed(1)
    found = k_means(points, 2 + power, 100)
    squares = ((points[:, None] - found.centers) ** 2).sum(axis=2)
    own, sizes = (np.arange(len(points)), found.cluster), found.sizes[found.cluster]
    gains = squares[own] * sizes / np.maximum(sizes - 1, 1)
    costs = squares * found.sizes / (found.sizes + 1)
    costs[own] = np.inf
    assert (gains <= costs.min(axis=1) * (1 + 1e-9)).all()
