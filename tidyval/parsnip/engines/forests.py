"""The ranger and randomForest engines of `rand_forest`."""

import math
from collections.abc import Sequence
from types import MappingProxyType

import numpy as np

from tidyval.core.arguments import check_choice, check_flag, check_number, check_whole
from tidyval.core.arrays import Floats
from tidyval.core.corrections import corrects, note_correction
from tidyval.core.errors import ArgumentError
from tidyval.numerics.forests.forest import Forest
from tidyval.numerics.forests.settings import BreimanRules, RangerRules
from tidyval.parsnip.engine import Arguments, Encoding, Engine, EngineFit, Takes, Task
from tidyval.parsnip.engines.forest_fit import (
    MISSING_VALUES,
    RandomForestFit,
    RangerFit,
    drawn_seed,
)
from tidyval.parsnip.engines.forest_inputs import (
    SUBSAMPLE,
    UNLIMITED,
    explained,
    forest_arrays,
    forest_sizes,
    known_mean,
)
from tidyval.parsnip.engines.tree_arguments import thread_count
from tidyval.random.stream import current_stream

_MOST_RANDOM_SPLITS = 10**4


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
            "num_random_splits": 1,
            "respect_unordered_factors": None,
            "regularization_factor": 1,
            "regularization_usedepth": False,
            "quantreg": False,
            "oob_error": True,
            "keep_inbag": None,
            "num_threads": None,
            "seed": None,
        }
    )
    encoding = Encoding("none", by="variables")
    takes = Takes.WEIGHTS | Takes.SPARSE
    missing = "omitted by formula"

    draws_own_seeds = False
    """Whether seeds are drawn as by ranger when it is called directly, and not as by parsnip."""

    def fit_for(
        self, task: Task, arguments: Arguments, submodels: Sequence[Arguments]
    ) -> EngineFit:
        check_flag(arguments["oob_error"], "oob_error")
        return self.fit(task, {**arguments, "oob_error": False})

    def fit(self, task: Task, arguments: Arguments) -> RangerFit:
        from tidyval.numerics.forests.ranger import grow_forest, permutation_rises
        from tidyval.numerics.forests.votes import winners

        trees, rules, splitrule = _ranger_rules(task, arguments)
        factors = _factor_mode(arguments["respect_unordered_factors"], splitrule == "extratrees")
        modes = ("none", "impurity", "permutation")
        mode = check_choice(arguments["importance"], "importance", modes)
        scaled, oob_error, quantreg = (
            check_flag(arguments[name], name)
            for name in ("scale_permutation_importance", "oob_error", "quantreg")
        )
        if quantreg and not rules.regression:
            raise ArgumentError("`quantreg` is for regression only.")
        if arguments["keep_inbag"] not in (None, True):
            raise ArgumentError("`keep_inbag` can only be True: a forest always has the counts.")
        wanted_threads = check_whole(arguments["num_threads"] or 0, "num_threads", 0) or None
        penalties = _penalties(arguments["regularization_factor"], len(task.x.names))
        threads, weights = thread_count(wanted_threads), _chances(task, rules)
        seed = arguments["seed"]
        if seed is None:
            seed = drawn_seed(self.draws_own_seeds)
        seed = check_whole(seed, "seed", 0, 2**32 - 1)
        # To ranger, 0 asks for a seed from the system.
        seed = seed or int(np.random.default_rng().integers(1, 2**32))
        if not rules.regression and rules.min_bucket > 1 and not rules.random_splits:
            note_correction("best split under min_bucket")
        data, target, places = forest_arrays(task, factors)
        if (rules.regression or mode == "permutation") and np.isnan(data.x).any():
            mends = corrects(MISSING_VALUES)
            rules = rules._replace(mends_missing=mends and rules.regression, mends_shuffles=mends)
        grown = grow_forest(
            data, target, rules,
            trees=trees, seed=seed, weights=weights, factors=penalties, threads=threads,
        )  # fmt: skip
        forest, values, y = grown.forest, data.x.T, target.y

        importances = grown.gains if mode == "impurity" else None
        if mode == "permutation":
            rises = permutation_rises(grown, data, target, rules, weights is not None)
            spread = rises.std(axis=0) / math.sqrt(trees)
            importances = rises.mean(axis=0) / np.where(scaled & (spread > 0), spread, 1)
        predictions, error = np.full((len(y), forest.values.shape[1]), np.nan), np.nan
        if oob_error:
            predictions = forest.mean(values, threads, grown.in_bag)
            if rules.votes:
                classes = winners(forest, values, predictions, seed, rules.libcxx, grown.in_bag)
                error = known_mean(np.where(np.isnan(predictions[:, 0]), np.nan, classes != y))
            elif rules.regression:
                error = known_mean((predictions[:, 0] - y) ** 2)
            else:
                error = known_mean((1 - predictions[np.arange(len(y)), task.y.values]) ** 2)
        return RangerFit(
            forest, task.x.names, task.y.levels, rules.votes, len(y), rules.mtry, mode, importances,
            error, explained(error, target, ddof=1), predictions, grown.in_bag,
            rules.min_node_size, splitrule, oob_error, places, wanted_threads, rules.libcxx,
            _leaf_outcomes(forest, values, y) if quantreg else None, self.draws_own_seeds,
        )  # fmt: skip


def _ranger_rules(task: Task, arguments: Arguments) -> tuple[int, RangerRules, str]:
    """The number of trees, how each grows, and the name of the rule for splits."""
    (rows, columns), classify = task.x.values.shape, bool(task.y.levels)
    probability = classify
    if arguments["probability"] is not None:
        probability = check_flag(arguments["probability"], "probability")
    if probability and not classify:
        raise ArgumentError("`probability` is for classification only.")
    votes, usual_rule = classify and not probability, "gini" if classify else "variance"
    splitrule = arguments["splitrule"] or usual_rule
    splitrule = check_choice(splitrule, "splitrule", (usual_rule, "extratrees"))
    draws = check_whole(arguments["num_random_splits"], "num_random_splits", 1, _MOST_RANDOM_SPLITS)
    if draws > 1 and splitrule != "extratrees":
        raise ArgumentError("`num_random_splits` needs `splitrule='extratrees'`.")
    replace, fraction = check_flag(arguments["replace"], "replace"), arguments["sample_fraction"]
    fraction = (1 if replace else SUBSAMPLE) if fraction is None else fraction
    size = max(int(rows * check_number(fraction, "sample_fraction", 1e-12, 1)), 1)
    usual_min_n = 1 if votes else 10 if classify else 5
    trees, mtry, min_n = forest_sizes(task, arguments, math.isqrt(columns), usual_min_n, size)
    rules = RangerRules(
        mtry,
        min_n,
        size,
        replace,
        regression=not classify,
        votes=votes,
        min_bucket=check_whole(arguments["min_bucket"], "min_bucket", 1, UNLIMITED),
        max_depth=check_whole(arguments["max_depth"] or 0, "max_depth", 0, UNLIMITED),
        random_splits=draws if splitrule == "extratrees" else 0,
        penalise_depth=check_flag(arguments["regularization_usedepth"], "regularization_usedepth"),
        libcxx=current_stream().habits.mac,
    )
    return trees, rules, splitrule


def _factor_mode(given: object, random_cuts: bool) -> str:
    if given is None:
        return "partition" if random_cuts else "ignore"
    if isinstance(given, bool):
        return "order" if given else "ignore"
    return check_choice(given, "respect_unordered_factors", ("ignore", "order", "partition"))


def _penalties(given: object, columns: int) -> Floats:
    each = list(given) if isinstance(given, list | tuple | np.ndarray) else [given]
    if len(each) not in (1, columns):
        raise ArgumentError(f"`regularization_factor` must be 1 number, or {columns}.")
    factors = [check_number(factor, "regularization_factor", 0, 1) for factor in each]
    return np.resize(np.array(factors, np.float64), columns)


def _chances(task: Task, rules: RangerRules) -> Floats | None:
    """Case weights are each row's chance of being drawn. Equal ones are as none."""
    if task.weights is None or not np.ptp(task.weights):
        return None
    drawable = np.count_nonzero(task.weights)
    if not rules.replace and drawable < rules.size:
        raise ArgumentError(
            f"Each tree draws {rules.size} distinct rows, but only {drawable} have weight. "
            "Lower `sample_fraction`, or set `replace=True`."
        )
    # The power of two only keeps their sum from overflowing.
    return np.asarray(np.ldexp(task.weights, -np.frexp(task.weights.max())[1]))


def _leaf_outcomes(forest: Forest, values: Floats, y: Floats) -> Floats:
    """For each node, the outcome of the last of its training rows in a shuffle."""
    drawn_seed(by_ranger=True)
    outcomes = np.full(len(forest.splits), np.nan)
    for start, leaves in zip(forest.starts, forest.leaves(values), strict=False):
        order = current_stream().indices(len(y))
        outcomes[start + leaves[order]] = y[order]
    return outcomes


class RandomForest(Engine):
    model = "rand_forest"
    name = "randomForest"
    function = "randomForest::randomForest"
    modes = ("classification", "regression")
    main_arguments = MappingProxyType(
        {"mtry": ("mtry", None), "trees": ("ntree", 500), "min_n": ("nodesize", None)}
    )
    engine_arguments = MappingProxyType(
        {"importance": False, "replace": True, "sampsize": None, "maxnodes": None}
    )
    encoding = Encoding("none", by="variables")

    def fit(self, task: Task, arguments: Arguments) -> RandomForestFit:
        from tidyval.numerics.forests.breiman import grow_forest

        trees, rules = _breiman_rules(task, arguments)
        permutes = check_flag(arguments["importance"], "importance")
        data, target, _ = forest_arrays(task, "partition")
        levels = np.zeros(len(data.x), np.int64)
        for column in np.flatnonzero(data.nominal):
            levels[column] = len(task.x.levels[int(column)])
        grown = grow_forest(data, target, levels, rules, trees, permutes, current_stream())

        importances, rises, rise_errors = grown.gains, None, None
        if permutes:
            rises, rise_errors = grown.rises.mean(axis=0), grown.rises.std(axis=0) / trees**0.5
            importances = rises[:, -1] / np.where(rise_errors[:, -1] > 0, rise_errors[:, -1], 1)
        rates = confusion = predicted = None
        if target.classes:
            votes, predicted, judged, wrong = grown.poll
            with np.errstate(invalid="ignore"):
                predictions = votes / votes.sum(axis=1, keepdims=True)
                rates = np.column_stack([wrong.sum(axis=1) / judged.sum(axis=1), wrong / judged])
            confusion = np.zeros((target.classes, target.classes), np.int64)
            np.add.at(confusion, (task.y.values[predicted >= 0], predicted[predicted >= 0]), 1)
            error = float(rates[-1, 0])
        else:
            predictions = grown.forest.mean(data.x.T, thread_count(None), grown.in_bag)
            error = known_mean((predictions[:, 0] - target.y) ** 2)
        return RandomForestFit(
            grown.forest, task.x.names, task.y.levels, bool(target.classes), len(target.y),
            rules.mtry, "permutation" if permutes else "impurity", importances,
            error, explained(error, target, ddof=0), predictions, grown.in_bag,
            grown.gains, rises, rise_errors, rates, confusion, predicted,
        )  # fmt: skip


def _breiman_rules(task: Task, arguments: Arguments) -> tuple[int, BreimanRules]:
    (rows, columns), classify = task.x.values.shape, bool(task.y.levels)
    replace = check_flag(arguments["replace"], "replace")
    size = rows if replace else math.ceil(SUBSAMPLE * rows)
    if arguments["sampsize"] is not None:
        size = check_whole(arguments["sampsize"], "sampsize", 1, rows)
    usual = (math.isqrt(columns), 1) if classify else (max(columns // 3, 1), 5)
    trees, mtry, min_n = forest_sizes(task, arguments, *usual, size)
    leaves = arguments["maxnodes"]
    leaves = UNLIMITED if leaves is None else check_whole(leaves, "maxnodes", 1, UNLIMITED)
    return trees, BreimanRules(mtry, min_n, size, replace, 2 * leaves - 1)
