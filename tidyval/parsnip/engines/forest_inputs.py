"""From a fit's rows and arguments to what a forest is grown from."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tidyval.core.arguments import check_whole
from tidyval.core.arrays import MAX_CELLS, Floats, Ints
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError
from tidyval.numerics.cart.layout import MOST_TREES, RankedColumns, TreeOutcome
from tidyval.outcomes.outcome import Outcome
from tidyval.parsnip.engine import Arguments, Task
from tidyval.parsnip.engines.forest_fit import recoded
from tidyval.parsnip.engines.tree_arguments import at_most

SUBSAMPLE = 0.632
UNLIMITED = 2**31 - 1


def forest_sizes(
    task: Task, arguments: Arguments, usual_mtry: int, usual_min_n: int, size: int
) -> tuple[int, int, int]:
    """`trees`, `mtry` and `min_n`, checked, for trees that draw `size` rows."""
    (rows, columns), mtry, min_n = task.x.values.shape, arguments["mtry"], arguments["min_n"]
    min_n = usual_min_n if min_n is None else at_most(min_n, "min_n", rows, "rows")
    mtry = usual_mtry if mtry is None else at_most(mtry, "mtry", columns, "predictors")
    trees = check_whole(arguments["trees"], "trees", 1, MOST_TREES)
    nodes = trees * (1 + size // (min_n + 1))
    if nodes * (len(task.y.levels) + 3) + trees * rows // 4 > MAX_CELLS:
        raise ArgumentError(
            f"A forest of about {nodes:,} nodes would take more than 8 GB. Lower `trees`, or "
            "raise `min_n`."
        )
    return trees, mtry, min_n


def forest_arrays(task: Task, factors: str) -> tuple[RankedColumns, TreeOutcome, dict[int, Floats]]:
    """The ranked columns, the outcome, and the new order of the levels if `factors` is "order"."""
    from tidyval.numerics.cart.tally import ranked
    from tidyval.outcomes.tree_inputs import target_of

    if task.route == "formula" and any(block.width > 1 for block in task.blocks):
        note_correction("a forest splits on the columns of a basis")
    if ("forest", factors) not in task.cache:
        x, places = task.x, _level_places(task) if factors == "order" else {}
        nominal = set(x.levels) - x.ordered if factors == "partition" else set()
        data = ranked(recoded(x.values, places), nominal, ())
        task.cache["forest", factors] = data, target_of(task.y), places
    arrays: tuple[RankedColumns, TreeOutcome, dict[int, Floats]] = task.cache["forest", factors]
    return arrays


def known_mean(values: Floats) -> float:
    """The mean of those that are not NaN, or NaN."""
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else np.nan


def explained(error: float, target: TreeOutcome, ddof: int) -> float:
    if target.classes or not np.ptp(target.y):
        return np.nan
    return 1 - error / float(target.y.var(ddof=ddof))


def _level_places(task: Task) -> dict[int, Floats]:
    """Each unordered factor's levels ranked by the outcome, with the unseen ones last."""
    x, places = task.x, {}
    for column in set(x.levels) - x.ordered:
        known = ~np.isnan(x.values[:, column])
        seen, codes = np.unique(x.values[known, column].astype(np.int64), return_inverse=True)
        scores = np.full(len(x.levels[column]), np.inf)
        if len(seen):
            scores[seen] = _level_scores(codes, task.y.values[known], task.y)
        places[column] = scores.argsort(kind="stable").argsort().astype(np.float64)
    return places


def _level_scores(codes: Ints, values: NDArray[Any], y: Outcome) -> Floats:
    """The mean outcome, or with 3 or more classes the first component of the class shares."""
    counts, classes = np.bincount(codes), len(y.levels)
    if classes <= 2:
        return np.bincount(codes, values) / counts
    table = np.bincount(codes * classes + values, minlength=len(counts) * classes)
    table = table.reshape(-1, classes)
    shares, weights = table / counts[:, None], counts / counts.sum()
    centred = np.sqrt(weights)[:, None] * (shares - weights @ shares)
    covariance = centred.T @ centred
    # ranger takes the components of the covariance matrix as if that were the data.
    scores: Floats = shares @ np.linalg.svd(covariance - covariance.mean(axis=0))[2][0]
    return scores
