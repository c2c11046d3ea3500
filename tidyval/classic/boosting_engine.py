"""The engine of `gbm`, for `classic` and for caret."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from tidyval.classic.fitting import (
    Unlisted,
)
from tidyval.core.arguments import check_choice, check_number, check_whole
from tidyval.core.arrays import Floats, Ints, check_cells
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.frozen import frozen
from tidyval.numerics.log_odds import logistic
from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Encoding, EngineFit, Takes, Task
from tidyval.parsnip.engines.classes import softmax
from tidyval.parsnip.engines.linear_fit import two_classes
from tidyval.random.stream import current_stream

if TYPE_CHECKING:
    from tidyval.numerics.boosting import Sample, Trees

_CELLS_AT_ONCE = 2**18
_Settings = tuple[int, int, float]
"""The rows in a bag, the fewest in a leaf, and the shrinkage."""


def deviances(f: Floats, y: Floats, weights: Floats, is_logistic: bool) -> Floats:
    """The mean deviance of each row of fits."""
    losses = 2 * (np.logaddexp(0, f) - y * f) if is_logistic else (y - f) ** 2
    return np.asarray(losses @ weights / weights.sum())


@frozen
class BoostedTrees(EngineFit):
    """Each round has one tree, or for the multinomial `distribution` one for each class.

    `classes` counts a factor's. Of two, the first was boosted as the 1.
    """

    trees: "Trees"
    levels: Ints
    names: tuple[str, ...]
    start: float
    distribution: str
    classes: int
    train_error: Floats

    @property
    def width(self) -> int:
        return self.classes if self.distribution == "multinomial" else 1

    def links(self, x: Floats, counts: Sequence[int]) -> Floats:
        """The sums of so many rounds, as (counts, trees of a round, rows)."""
        from tidyval.numerics.boosting import add_trees

        columns, done = np.array(x.T, order="C"), 0
        sums = np.full((self.width, len(x)), self.start)
        found = np.empty((len(counts), *sums.shape))
        for at in np.argsort(counts):
            add_trees(self.trees, done, counts[at], columns, self.levels, sums)
            found[at], done = sums, counts[at]
        return found

    def responses(self, links: Floats) -> Floats:
        if self.distribution == "multinomial":
            return softmax(links.swapaxes(-1, -2)).swapaxes(-1, -2)
        return logistic(links) if self.distribution == "bernoulli" else links

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        most = len(self.train_error)
        counts = [check_whole(each.get("n_trees", most), "n_trees", 1, most) for each in submodels]
        links = self.links(x.values, counts)
        if self.distribution == "multinomial":
            chances = self.responses(links).swapaxes(1, 2)
            return Predictions(classes=chances.argmax(axis=2), probabilities=chances)
        if self.classes:
            return two_classes(logistic(-links[:, 0]))
        return Predictions(numeric=self.responses(links)[:, 0])

    def gains(self, count: int | None = None) -> Floats:
        first = slice(None if count is None else count * self.width)
        columns, gains = self.trees.column[first].ravel(), self.trees.gain[first].ravel()
        return np.asarray(np.bincount(columns + 1, gains, len(self.names) + 1)[1:], np.float64)

    def importance(self) -> pl.DataFrame:
        return pl.DataFrame({"Variable": self.names, "Importance": self.gains()})

    def __repr__(self) -> str:
        return (
            f"A gradient boosted model with {self.distribution} loss function.\n"
            f"{len(self.train_error)} iterations were performed.\nThere were {len(self.names)} "
            f"predictors of which {np.count_nonzero(self.gains())} had non-zero influence."
        )


def _distribution(given: object, y: Outcome) -> str:
    if len(y.levels) > 2:
        known = ["multinomial"]
    elif y.levels:
        known = ["bernoulli", "multinomial"]
    else:
        is_binary = ((y.values == 0) | (y.values == 1)).all() and np.ptp(y.values)
        if given == "bernoulli" and not is_binary:
            raise DataError("The bernoulli distribution needs an outcome of zeros and ones.")
        known = ["bernoulli", "gaussian"] if is_binary else ["gaussian"]
    return known[0] if given is None else check_choice(given, "distribution", known)


def _boosted(
    sample: "Sample", trees: "Trees", is_logistic: bool, settings: _Settings
) -> tuple[float, Floats]:
    """Fill the trees. Returns the fit before the first, and the deviance after each."""
    from tidyval.numerics import boosting

    y, weights, count, rows = sample.y, sample.weights, len(trees.cut), len(sample.y)
    # Running sums add in R's order. Their last digits decide between splits of equal gain.
    hits, total = (weights * y).cumsum()[-1], weights.cumsum()[-1]
    start = float(np.log(hits / (total - hits)) if is_logistic else hits / total)
    work, f, errors = boosting.work_for(sample, trees), np.full(rows, start), []
    step = max(_CELLS_AT_ONCE // rows, 1)
    loss = boosting.BERNOULLI if is_logistic else boosting.GAUSSIAN
    for first in range(0, count, step):
        draws = current_stream().uniforms(min(step, count - first) * rows).reshape(-1, rows)
        boosting.boost(sample, work, trees, first, draws, f, loss, *settings)
        errors.append(deviances(draws, y, weights, is_logistic))
    return start, np.concatenate(errors)


def _boosted_classes(sample: "Sample", trees: "Trees", classes: int, settings: _Settings) -> Floats:
    """Fill the trees. As in R, the deviance of a round is that before it."""
    from tidyval.numerics import boosting

    rows, codes = np.arange(len(sample.y)), sample.y.astype(np.int64)
    samples = [sample._replace(y=(codes == k).astype(np.float64)) for k in range(classes)]
    work, errors = boosting.work_for(sample, trees), np.empty(len(trees.cut) // classes)
    f, shares = np.zeros((2, classes, len(rows)))
    for step in range(len(errors)):
        draws = current_stream().uniforms(len(rows))[None]
        boosting.class_shares(f, shares)
        with np.errstate(divide="ignore"):
            errors[step] = -np.log(shares[codes, rows]) @ sample.weights / len(rows)
        for k, own in enumerate(samples):
            tree, loss = step * classes + k, boosting.MULTINOMIAL
            boosting.boost(own, work, trees, tree, draws.copy(), shares[k], loss, *settings)
            f[k] += trees.value[tree, work.nodes]
    return errors


class Boosting(Unlisted):
    model = "gbm"
    name = "gbm"
    modes = ("regression", "classification")
    engine_arguments = MappingProxyType(
        {"distribution": None, "n_trees": 100, "interaction_depth": 1, "n_minobsinnode": 10}
        | {"shrinkage": 0.1, "bag_fraction": 0.5}
    )
    submodels = ("n_trees",)
    encoding = Encoding("none", "variables")
    takes = Takes.WEIGHTS
    missing = "taken"

    def fit(self, task: Task, arguments: Arguments) -> BoostedTrees:
        from tidyval.numerics import boosting

        count, least = (check_whole(arguments[n], n) for n in ("n_trees", "n_minobsinnode"))
        depth = check_whole(arguments["interaction_depth"], "interaction_depth", 1, 49)
        shrinkage = check_number(arguments["shrinkage"], "shrinkage", 0, 1)
        share = check_number(arguments["bag_fraction"], "bag_fraction", 0, 1)
        distribution, classes = _distribution(arguments["distribution"], task.y), len(task.y.levels)
        width, rows = classes if distribution == "multinomial" else 1, task.x.height
        y = np.array(1 - task.y.values if width < classes else task.y.values, np.float64)
        if rows * share <= 2 * least + 1:
            raise ArgumentError(
                f"A bag of {rows * share:g} rows is too small for two leaves of {least}. Lower "
                "`n_minobsinnode`, or raise `bag_fraction`."
            )
        weights = (
            np.ones(rows) if task.weights is None else task.weights * rows / task.weights.sum()
        )
        x, levels = np.array(task.x.values.T, order="C"), np.zeros(len(task.x.names), np.int64)
        for at in task.x.levels.keys() - task.x.ordered:
            levels[at] = len(task.x.levels[at])
        size = (3 * depth + 1) * (6 + levels.max() // 8)
        check_cells(count * width, size, "The trees", "Use fewer.")
        if width > 1:
            # R draws its bags with the first row of each class moved to the top.
            firsts = np.unique(y, return_index=True)[1]
            order = np.append(firsts, np.delete(np.arange(rows), firsts))
            x, y, weights = np.ascontiguousarray(x[:, order]), y[order], weights[order]
        if (key := f"gbm {width}") not in task.cache:
            task.cache[key] = np.where(np.isnan(x), -np.inf, x).argsort(kind="stable")
        sample = boosting.Sample(x, task.cache[key].astype(np.int32), levels, y, weights)
        trees = boosting.blank_trees(count * width, depth, levels)
        settings = int(share * rows), least, shrinkage
        if width > 1:
            start, errors = 0.0, _boosted_classes(sample, trees, width, settings)
        else:
            start, errors = _boosted(sample, trees, distribution == "bernoulli", settings)
        return BoostedTrees(trees, levels, task.x.names, start, distribution, classes, errors)
