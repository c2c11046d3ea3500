"""Sparse predictors for xgboost, which reads a value that is left out as missing, not as zero.

A column with two values divides the rows alike either way, so its commoner value is left out, and
its splits are rewritten afterwards. Other columns are written out in full.
"""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from tidyval.core.arrays import MAX_CELLS
from tidyval.core.errors import warn
from tidyval.numerics.sparse import SparseColumns, SparseMatrix
from tidyval.outcomes.predictors import Predictors

_MOST_DENSE_CELLS = 2**24
_MOST_WRITTEN_OUT = 2**27
# A value that is written out takes several times the room in a sparse matrix.
_LEAST_SHARE_OF_PAIRS = 0.8
_OF_A_NODE = (
    *("base_weights", "default_left", "left_children", "right_children", "loss_changes"),
    *("split_conditions", "split_indices", "split_type", "sum_hessian"),
)


class Input(NamedTuple):
    """`indicators` has the value that is left out, and the other one, by column."""

    values: Any
    indicators: Mapping[int, tuple[float, float]]
    drops_zeros: bool


def sparse_input(x: Predictors, drops_zeros: bool, follows_node_order: bool) -> Input | None:
    """None for predictors that are to go densely, as all do that fit and would grow other trees.

    Sparse input makes some nodes in another order, which a draw of columns for each follows.
    """
    matrix, cells = x.matrix, x.height * len(x.names)
    fits = cells <= MAX_CELLS
    if (
        isinstance(matrix, np.ndarray)
        or cells <= _MOST_DENSE_CELLS
        or (fits and follows_node_order)
    ):
        return None
    sparse = matrix.sparse
    entries, other = sparse.entries.data, sparse.fills + 1
    other[sparse.owners] = entries
    is_pair = (sparse.sums(entries != other[sparse.owners]) == 0) & (other != sparse.fills)
    too_many = not fits and x.height * np.count_nonzero(~is_pair) > _MOST_WRITTEN_OUT
    if x.has_sparse_zeros and (drops_zeros or too_many):
        if not drops_zeros:
            warn(
                "There are too many counts to write their zeros out, so xgboost reads every zero "
                "as missing, as it does in R's sparse matrices. lightgbm has no need to."
            )
        values = matrix.tocsr()
        values.eliminate_zeros()
        return Input(values, {}, True)
    if drops_zeros or np.count_nonzero(is_pair) < _LEAST_SHARE_OF_PAIRS * len(x.names):
        return None
    pairs, rest = np.flatnonzero(is_pair), np.flatnonzero(~is_pair)
    dense = np.hstack([matrix.dense, sparse.take(rest).toarray()])
    dense_at, sparse_at = (
        np.append(matrix.dense_at, matrix.sparse_at[rest]),
        matrix.sparse_at[pairs],
    )
    thin = SparseMatrix(dense, SparseColumns.of(sparse.take(pairs).entries), dense_at, sparse_at)
    both = zip(sparse.fills[pairs].tolist(), other[pairs].tolist(), strict=True)
    return Input(thin.tocsr(), dict(zip(sparse_at.tolist(), both, strict=True)), False)


def as_if_dense(booster: Any, indicators: Mapping[int, tuple[float, float]]) -> None:
    """Make each split on whether a value is there into one between the column's two values."""
    if not indicators:
        return
    model = json.loads(booster.save_raw("json"))
    for tree in model["learner"]["gradient_booster"]["model"]["trees"]:
        lefts, rights = tree["left_children"], tree["right_children"]
        # Children come after their parents, and swap places with all that hangs from them.
        for node in range(len(lefts)):
            left, right = lefts[node], rights[node]
            if left < 0:
                continue
            tree["parents"][left] = tree["parents"][right] = node
            if (values := indicators.get(tree["split_indices"][node])) is None:
                continue
            if bool(tree["default_left"][node]) != (values[0] < values[1]):
                for field in map(tree.__getitem__, _OF_A_NODE):
                    field[left], field[right] = field[right], field[left]
            tree["split_conditions"][node] = float(np.float32(max(values)))
            tree["default_left"][node] = 0
    booster.load_model(bytearray(json.dumps(model), "ascii"))
