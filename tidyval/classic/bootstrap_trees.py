"""ipred's `bagging`."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import (
    Fit,
    Table,
    Unlisted,
    best_guess,
    class_chances,
    encoded,
    predicted,
    read_given,
)
from tidyval.classic.neighbors import break_ties
from tidyval.core.arguments import check_choice, check_flag, check_options, check_whole
from tidyval.core.arrays import MISSING_CODE, Floats
from tidyval.core.errors import ArgumentError
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data
from tidyval.numerics.cart.layout import MOST_TREES
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Task
from tidyval.parsnip.engines.bagged import BaggedFit, BaggedRpart
from tidyval.parsnip.models import bag_tree
from tidyval.parsnip.spec import set_engine
from tidyval.parsnip.stats_subset import Subset
from tidyval.random.stream import current_stream
from tidyval.verbs.methods import IpredBagVerbs

_CONTROL = {
    "minsplit": None, "minbucket": None, "cp": 0.01, "maxdepth": 30, "xval": 10, "maxsurrogate": 5,
    "usesurrogate": 2,
}  # fmt: skip


@frozen
class VotingBagFit(BaggedFit):
    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        if self.costs is None:
            return super().predict(x, submodels)
        votes = self.bag.votes(x.values)
        return Predictions(
            classes=break_ties(votes, current_stream())[None], probabilities=votes[None]
        )


class VotingBag(Unlisted, BaggedRpart):
    """ipred's bagging, in which each tree names one class."""

    puts_factors_last = False

    def drawing(self, times: int) -> AbstractContextManager[None]:
        return nullcontext()

    def fit(self, task: Task, arguments: Arguments) -> BaggedFit:
        fitted = super().fit(task, arguments)
        return VotingBagFit(fitted.bag, fitted.names, fitted.costs)


@frozen
class IpredBag(IpredBagVerbs, Fit):
    """`err` is the out-of-bag share of errors or root mean squared error, if it was asked for."""

    err: float | None

    def __repr__(self) -> str:
        fit, kind = self.model.fit, "classification" if self.levels else "regression"
        assert isinstance(fit, BaggedFit)
        text = f"Bagging {kind} trees with {len(fit.bag.trees)} bootstrap replications"
        if self.err is None:
            return text
        measure = "misclassification" if self.levels else "root mean squared"
        return f"{text}\n\nOut-of-bag estimate of {measure} error: {round(self.err, 4)}"


def _out_of_bag(fit: BaggedFit) -> Floats:
    """The mean, or the class with most votes, of the trees that did not draw each row."""
    first = fit.bag.trees[0]
    classes, x = first.target.classes, first.data.x
    totals, counts = np.zeros((x.shape[1], classes or 1)), np.zeros(x.shape[1])
    for tree in fit.bag.trees:
        rows = np.flatnonzero(tree.counts == 0)
        leaves = tree.leaf_of(x)[rows]
        counts[rows] += 1
        if classes:
            totals[rows, tree.grown.sums.argmax(axis=1)[leaves]] += 1
        else:
            totals[rows] += tree.values[leaves]
    made, seen = np.full(len(counts), np.nan), counts > 0
    votes = totals[seen]
    made[seen] = break_ties(votes, current_stream()) if classes else votes[:, 0] / counts[seen]
    return made


@verb("ipred", name="bagging", formulas="formula", rows="subset")
def ipred_bagging(
    formula: str,
    data: Data,
    subset: Subset | None = None,
    *,
    nbagg: int = 25,
    coob: bool = False,
    control: Mapping[str, Any] | None = None,
) -> IpredBag:
    """ipred's `bagging`: `nbagg` trees of `formula`, each on a bootstrap sample of `data`.

    `coob` measures the error out of bag. `control` is from `rpart_control`, with `xval=0`; without
    it, classification trees are grown in full. `subset` picks the rows.

    >>> tv.set_seed(1)
    >>> tv.classic.ipred_bagging("Species ~ .", tv.data("iris"), coob=True).err
    0.06
    """
    given = read_given(None, None, formula, data, subset)
    if control is None:
        control = {"xval": 0} | ({} if given.mode == "regression" else {"minsplit": 2, "cp": 0})
    rules = check_options(control, _CONTROL, "control")
    if (rules["xval"], rules["maxsurrogate"], rules["usesurrogate"]) != (0, 5, 2):
        raise ArgumentError("`control` needs xval=0, and takes no setting of the surrogates.")
    main = {"cost_complexity": rules["cp"], "tree_depth": rules["maxdepth"]}
    least = rules["minbucket"]
    by_default = 20 if least is None else 3 * check_whole(least, "minbucket")
    spec = bag_tree(given.mode, min_n=rules["minsplit"] or by_default, **main)
    times = check_whole(nbagg, "nbagg", 1, MOST_TREES)
    model, rows = given.fit(set_engine(spec, VotingBag(), times=times, minbucket=least))
    if not check_flag(coob, "coob"):
        return IpredBag(model, rows, None)
    assert isinstance(model.fit, BaggedFit)
    misses = _out_of_bag(model.fit) - model.fit.bag.trees[0].target.y
    misses = misses[~np.isnan(misses)]
    error = np.sqrt(np.mean(misses**2)) if given.mode == "regression" else np.mean(misses != 0)
    return IpredBag(model, rows, float(error))


@verb("stats")
def predict(
    object: IpredBag, newdata: Table | None = None, type: str = "class"
) -> pl.Series | pl.DataFrame:
    """The trees' mean or vote, or with `type="prob"` the shares of the votes.

    With no `newdata`, the mean or vote is that of the trees that did not draw the training row.
    """
    fit = object.model.fit
    assert isinstance(fit, BaggedFit)
    if check_choice(type, "type", ("class", "prob") if object.levels else ["class"]) == "prob":
        if newdata is None:
            raise ArgumentError("type='prob' needs `newdata`.")
        # No tie is settled, so nothing is drawn.
        shares = Predictions(probabilities=fit.bag.votes(encoded(object, newdata).values)[None])
        return class_chances(object, object.model.target.completed(shares))
    if newdata is not None:
        return best_guess(object, predicted(object, newdata))
    made = _out_of_bag(fit)[None]
    if not object.levels:
        return best_guess(object, Predictions(numeric=made))
    classes = Predictions(classes=np.nan_to_num(made, nan=MISSING_CODE).astype(np.int64))
    return best_guess(object, object.model.target.completed(classes))
