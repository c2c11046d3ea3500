import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tidyval.numerics.cart.layout import Rules, TreeOutcome
from tidyval.numerics.cart.pruned import PrunedTree
from tidyval.numerics.cart.tally import ranked


def squared_error(y):
    return ((y - y.mean(axis=0)) ** 2).sum()


def best_gain(x, y, min_leaf):
    """By trying every cut. On indicators of the classes, squared error is the Gini index."""
    gains = [0.0]
    for column in x.T:
        known = ~np.isnan(column)
        for cut in np.unique(column[known]):
            low, high = y[column < cut], y[column >= cut]
            if min(len(low), len(high)) >= min_leaf:
                gains.append(squared_error(y[known]) - squared_error(low) - squared_error(high))
    return max(gains)


@given(st.integers(0, 2**32), st.sampled_from([0, 2, 4]), st.integers(1, 5), st.integers(0, 3))
def test_every_node_takes_its_best_cut(seed, classes, min_leaf, decimals):
    random = np.random.default_rng(seed)
    x = random.normal(size=(70, 3)).round(decimals)
    x[random.random(x.shape) < 0.1] = np.nan
    y = random.integers(0, classes or 100, len(x))
    target = TreeOutcome(y.astype(float), np.ones(len(y)), classes)
    tree = PrunedTree.fitted(ranked(x, (), ()), target, Rules(2, min_leaf, 3, 0.0)).grown
    outcome = np.eye(classes)[y] if classes else y
    for node in tree.nodes[tree.nodes["depth"] < 3]:
        rows = tree.rows[node["start"] : node["end"]]
        assert node["gain"] == pytest.approx(best_gain(x[rows], outcome[rows], min_leaf), abs=1e-6)


@pytest.mark.parametrize("rows", [63, 64, 4095, 4096, 4097, 9000])
def test_a_full_tree_reproduces_the_outcome_at_the_edges_of_the_bitmap(rows):
    x = np.random.default_rng(rows).permutation(rows + 1).astype(float)[:, None]
    y = x[:, 0].copy()
    x[x == rows] = np.nan
    data = ranked(x, (), ())
    tree = PrunedTree.fitted(data, TreeOutcome(y, np.ones(len(y)), 0), Rules(2, 1, 30, 0.0))
    assert (tree.values[tree.leaf_of(data.x), 0] == y).sum() >= rows - 1


def test_counts_are_repeated_rows():
    random = np.random.default_rng(1)
    x, y = random.normal(size=(200, 4)), random.integers(0, 3, 200).astype(float)
    counts, rules = random.integers(0, 4, 200), Rules(10, 3, 30, 0.0)
    data = ranked(x, (), ())
    counted = PrunedTree.fitted(data, TreeOutcome(y, np.ones(200), 3), rules, counts.astype(float))
    target = TreeOutcome(y.repeat(counts), np.ones(counts.sum()), 3)
    repeated = PrunedTree.fitted(ranked(x.repeat(counts, axis=0), (), ()), target, rules)
    assert np.array_equal(*(one.values[one.leaf_of(data.x)] for one in (counted, repeated)))
