"""The ranger and randomForest engines of `rand_forest`."""

import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tidyval.core.arguments import check_choice, check_flag, check_number, check_whole
from tidyval.core.arrays import MAX_CELLS, Floats, Ints
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError
from tidyval.numerics.cart.layout import MOST_TREES, Rules
from tidyval.outcomes.classes import ClassOutcome
from tidyval.outcomes.outcome import Outcome
from tidyval.parsnip.engine import Arguments, Encoding, Engine, Takes, Task
from tidyval.parsnip.engines.forest_fit import (
    MISSING_VALUES,
    RANGER_SEEDS,
    RandomForestFit,
    RangerFit,
    recoded,
)
from tidyval.parsnip.engines.tree_arguments import at_most, thread_count
from tidyval.random.stream import seed_or_drawn

if TYPE_CHECKING:
    from tidyval.numerics.cart.forest import Forest

_UNLIMITED = 2**31 - 1
_MOST_ATTEMPTS = 30
_SUBSAMPLE = 0.632


class Ranger(Engine):
    model = "rand_forest"
    name = "ranger"
    function = "ranger::ranger"
    modes = ("classification", "regression")
    main_arguments = MappingProxyType(
        {"mtry": ("mtry", None), "trees": ("num.trees", 500), "min_n": ("min.node.size", None)}
    )
    engine_arguments = MappingProxyType(
        {
            "importance": "none",
            "scale_permutation_importance": False,
            "probability": None,
            "min_bucket": 1,
            "max_depth": None,
            "replace": True,
            "sample_fraction": None,
            "splitrule": None,
            "respect_unordered_factors": None,
            "oob_error": True,
            "keep_inbag": None,
            "num_threads": None,
            "seed": None,
        }
    )
    encoding = Encoding("none", by="variables")
    takes = Takes.WEIGHTS | Takes.SPARSE
    missing = "omitted by formula"
    parity = "statistical"

    def fit(self, task: Task, arguments: Arguments) -> RangerFit:
        rows, columns = task.x.values.shape
        classify = isinstance(task.y, ClassOutcome)
        probability = classify
        if arguments["probability"] is not None:
            probability = check_flag(arguments["probability"], "probability")
        if probability and not classify:
            raise ArgumentError("`probability` is for classification only.")
        if arguments["keep_inbag"] not in (None, True):
            raise ArgumentError("`keep_inbag` can only be True: a forest always has the counts.")
        votes, usual_rule = classify and not probability, "gini" if classify else "variance"
        rule = arguments["splitrule"] or usual_rule
        random_cuts = check_choice(rule, "splitrule", (usual_rule, "extratrees")) == "extratrees"
        rules = _rules(task, arguments, math.isqrt(columns), 1 if votes else 10 if classify else 5)
        rules = rules._replace(
            min_leaf=check_whole(arguments["min_bucket"], "min_bucket", 1, _UNLIMITED),
            max_depth=check_whole(arguments["max_depth"] or _UNLIMITED, "max_depth", 1, _UNLIMITED),
            random_cuts=random_cuts,
        )
        replace = check_flag(arguments["replace"], "replace")
        fraction = arguments["sample_fraction"]
        fraction = (1 if replace else _SUBSAMPLE) if fraction is None else fraction
        size = max(int(rows * check_number(fraction, "sample_fraction", 1e-12, 1)), 1)
        factors = _factor_mode(arguments["respect_unordered_factors"], random_cuts)
        modes = ("none", "impurity", "permutation")
        importance = check_choice(arguments["importance"], "importance", modes)
        scaled = arguments["scale_permutation_importance"]
        scaled = check_flag(scaled, "scale_permutation_importance")
        oob_error = check_flag(arguments["oob_error"], "oob_error")
        threads = check_whole(arguments["num_threads"] or 0, "num_threads", 0) or None
        seed = arguments["seed"]
        seed = seed_or_drawn(None, RANGER_SEEDS) if seed is None else check_whole(seed, "seed", 0)
        if classify and rules.min_leaf > 1:
            note_correction("best split under min_bucket")
        if not classify and np.isnan(task.x.values).any():
            note_correction(MISSING_VALUES)
        places = _level_places(task) if factors == "order" else {}
        forest = _grow(task, arguments, rules, factors, places, size, seed, votes, threads)
        return RangerFit(
            forest, rules, task.x.names, task.y.levels, votes, importance, scaled, threads, places,
            oob_error,
        )  # fmt: skip


class RandomForest(Engine):
    model = "rand_forest"
    name = "randomForest"
    function = "randomForest::randomForest"
    modes = ("classification", "regression")
    main_arguments = MappingProxyType(
        {"mtry": ("mtry", None), "trees": ("ntree", 500), "min_n": ("nodesize", None)}
    )
    engine_arguments = MappingProxyType({"importance": False, "replace": True, "sampsize": None})
    encoding = Encoding("none", by="variables")
    parity = "statistical"

    def fit(self, task: Task, arguments: Arguments) -> RandomForestFit:
        rows, columns = task.x.values.shape
        votes = isinstance(task.y, ClassOutcome)
        usual = (math.isqrt(columns), 1) if votes else (max(columns // 3, 1), 5)
        rules = _rules(task, arguments, *usual)
        size = rows if check_flag(arguments["replace"], "replace") else math.ceil(_SUBSAMPLE * rows)
        if arguments["sampsize"] is not None:
            size = check_whole(arguments["sampsize"], "sampsize", 1, rows)
        mode = "permutation" if check_flag(arguments["importance"], "importance") else "impurity"
        seed = seed_or_drawn(None, _UNLIMITED)
        # randomForest keeps no classification tree that is only a root.
        attempts = _MOST_ATTEMPTS if votes else 1
        forest = _grow(task, arguments, rules, "partition", {}, size, seed, votes, None, attempts)
        return RandomForestFit(
            forest, rules, task.x.names, task.y.levels, votes, mode, True, None, {}
        )


def _rules(task: Task, arguments: Arguments, usual_mtry: int, usual_size: int) -> Rules:
    """A node is split while it has more than `min_n` rows, counting repeats."""
    (rows, columns), mtry, size = task.x.values.shape, arguments["mtry"], arguments["min_n"]
    return Rules(
        min_split=1 + (usual_size if size is None else at_most(size, "min_n", rows, "rows")),
        min_leaf=1,
        max_depth=_UNLIMITED,
        cp=0.0,
        tried=usual_mtry if mtry is None else at_most(mtry, "mtry", columns, "predictors"),
        exhaustive_levels=10,
        surrogates=0,
        learn_missing=True,
    )


def _factor_mode(given: object, random_cuts: bool) -> str:
    if given is None:
        return "partition" if random_cuts else "ignore"
    if isinstance(given, bool):
        return "order" if given else "ignore"
    return check_choice(given, "respect_unordered_factors", ("ignore", "order", "partition"))


def _grow(
    task: Task,
    arguments: Arguments,
    rules: Rules,
    factors: str,
    places: Mapping[int, Floats],
    size: int,
    seed: int,
    votes: bool,
    threads: int | None,
    attempts: int = 1,
) -> "Forest":
    from tidyval.numerics.cart.forest import Forest, Sampling
    from tidyval.numerics.cart.tally import ranked
    from tidyval.outcomes.tree_inputs import target_of

    trees, x = check_whole(arguments["trees"], "trees", 1, MOST_TREES), task.x
    if task.route == "formula" and any(block.width > 1 for block in task.blocks):
        note_correction("a forest splits on the columns of a basis")
    nodes = trees * (1 + size // rules.min_split)
    if nodes * (len(task.y.levels) + 3) > MAX_CELLS:
        raise ArgumentError(
            f"A forest of about {nodes:,} nodes would take more than 8 GB. Lower `trees`, or "
            "raise `min_n`."
        )
    # Case weights are each row's chance of being drawn.
    chances = np.empty(0) if task.weights is None else task.weights / task.weights.max()
    if not arguments["replace"] and len(chances) and np.count_nonzero(chances) < size:
        raise ArgumentError(
            f"Each tree draws {size} distinct rows, but only {np.count_nonzero(chances)} have "
            "weight. Lower `sample_fraction`, or set `replace=True`."
        )
    if ("forest", factors) not in task.cache:
        nominal = set(x.levels) - x.ordered if factors == "partition" else set()
        data = ranked(recoded(x.values, places), nominal, range(len(x.names)))
        task.cache["forest", factors] = data, target_of(task.y)
    data, target = task.cache["forest", factors]
    sampling = Sampling(size, bool(arguments["replace"]), chances)
    return Forest.fitted(
        data, target, rules, sampling,
        trees=trees, seed=seed, votes=votes, threads=thread_count(threads), attempts=attempts,
    )  # fmt: skip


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
    centred = table / counts[:, None] - table.sum(axis=0) / counts.sum()
    scores: Floats = centred @ np.linalg.eigh((centred.T * counts) @ centred)[1][:, -1]
    return scores
