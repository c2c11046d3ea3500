"""The forests of tidyval 0.1.0, which kept their training rows and a seed for each tree.

Their trees are kept as they are. What they worked out on request is worked out here, once.
"""

from types import SimpleNamespace
from typing import Any

import numpy as np

from tidyval.core.arrays import Floats
from tidyval.numerics.cart.layout import Rules
from tidyval.numerics.forests.forest import Counts, Forest
from tidyval.parsnip.engines.forest_fit import ForestFit, RandomForestFit, RangerFit
from tidyval.parsnip.engines.forest_inputs import explained, known_mean


def released_rules(*old: Any) -> Any:
    """Trees and forests shared their `Rules`, whose fifth field was a forest's `mtry`."""
    *limits, tried, entropy, random_cuts, exhaustive_levels, surrogates, majority, _ = old
    if tried:
        return SimpleNamespace(min_split=limits[0], tried=tried, random_cuts=random_cuts)
    return Rules._make([*limits, entropy, exhaustive_levels, surrogates, majority])


def _uniforms(seed: np.uint64, size: int) -> Floats:
    """SplitMix64's draws."""
    words = seed + np.arange(1, size + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    words = (words ^ (words >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ (words >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(((words ^ (words >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53)


def _sample(seed: np.uint64, rows: int, size: int, replace: bool, chances: Floats) -> Counts:
    if replace and len(chances):
        drawn = chances.cumsum()[:-1].searchsorted(_uniforms(seed, size) * chances.sum(), "right")
    elif replace:
        drawn = (_uniforms(seed, size) * rows).astype(np.int64)
    else:
        keys = np.log1p(-_uniforms(seed, rows))
        if len(chances):
            keys = np.divide(keys, chances, np.full(rows, -np.inf), where=chances > 0)
        drawn = np.argpartition(keys, rows - size)[rows - size :]
    return np.bincount(drawn, minlength=rows).astype(np.uint32)


def _errors(values: Floats, y: Floats) -> Floats:
    if values.shape[1] > 1:
        return (1 - values[np.arange(len(y)), y.astype(np.int64)]) ** 2
    return (values[:, 0] - y) ** 2


def _rises(tree: Forest, gains: Floats, x: Floats, y: Floats, seed: np.uint64) -> Floats:
    rises, random = np.zeros(len(gains)), np.random.default_rng(seed)
    for column in np.flatnonzero(gains * len(y)):
        shuffled = x.copy()
        random.shuffle(shuffled[:, column])
        rises[column] = (_errors(tree.mean(shuffled, 1), y) - _errors(tree.mean(x, 1), y)).mean()
    return rises


def forest_fit(old: dict[str, Any]) -> ForestFit:
    """From the fields of a `RangerFit` or a `RandomForestFit`."""
    held, rules, mode = old["forest"], old["rules"], old["importance_mode"]
    x, y = held.x.T, held.target.y
    trees, gains = [], []
    for splits, fallback, levels, values, own_gains in held.members:
        starts = np.array([[0, len(splits)], [0, len(levels)]])
        trees.append(
            Forest(splits, fallback, fallback, values, levels, starts[0], starts[1], held.nominal)
        )
        gains.append(own_gains)
    forest = Forest.joined(trees)
    in_bag = np.array([_sample(seed, len(y), *held.sampling) for seed in held.seeds])
    predictions, mean_gains = forest.mean(x, 1, in_bag), np.mean(gains, axis=0)
    errors = _errors(predictions, y)
    if old["votes"]:
        errors = np.where(np.isnan(errors), np.nan, predictions.argmax(axis=1) != y)
    error = known_mean(errors) if old.get("oob_error", True) else np.nan
    importances = mean_gains if mode == "impurity" else None
    if mode == "permutation":
        each = zip(trees, gains, in_bag == 0, held.seeds, strict=True)
        rises = np.array([_rises(tree, own, x[out], y[out], seed) for tree, own, out, seed in each])
        spread = rises.std(axis=0) / np.sqrt(len(rises)) * old["scaled_importance"]
        importances = rises.mean(axis=0) / np.where(spread > 0, spread, 1)

    is_ranger = "oob_error" in old
    shared = (
        forest, old["names"], old["levels"] or (), old["votes"], len(y), rules.tried, mode,
        importances, error, explained(error, held.target, int(is_ranger)), predictions, in_bag,
    )  # fmt: skip
    if not is_ranger:
        return RandomForestFit(*shared, mean_gains, draws_ties=False)
    rule = "extratrees" if rules.random_cuts else "gini" if old["levels"] else "variance"
    size = rules.min_split - 1
    return RangerFit(
        *shared, size, rule, old["oob_error"], old["places"], old["threads"], draws_ties=False
    )
