"""How each kind of forest is told to grow. This module does not load numba."""

from typing import NamedTuple


class RangerRules(NamedTuple):
    mtry: int
    min_node_size: int
    """A node is split while it has more rows than this, counting repeats."""
    size: int
    """How many rows each tree draws."""
    replace: bool = True
    regression: bool = False
    votes: bool = False
    """Whether a leaf names one class, or gives the share of each."""
    min_bucket: int = 1
    max_depth: int = 0
    """0 is no limit."""
    random_splits: int = 0
    """How many splits are drawn for each column; 0 tries them all."""
    penalise_depth: bool = False
    mends_missing: bool = False
    """Whether missing values are scored on one side only, which ranger's regression fails to do."""
    mends_shuffles: bool = False
    """Whether missing values keep their sides when a column is shuffled; ranger sends them high."""
    libcxx: bool = False


class BreimanRules(NamedTuple):
    mtry: int
    node_size: int
    """A node other than the root is split while it has more rows than this.

    Repeats count in regression only.
    """
    size: int
    replace: bool
    most_nodes: int
