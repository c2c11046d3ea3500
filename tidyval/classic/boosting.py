"""The gbm package's `gbm`."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from tidyval.classic.fitting import Fit, Table, Unlisted, encoded, read_given, unlisted_spec
from tidyval.core.arguments import check_choice, check_flag, check_number, check_whole, one_or_more
from tidyval.core.arrays import Floats, Ints, check_cells
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.frames import frame_of, from_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector
from tidyval.core.threads import available_threads, run_parts
from tidyval.numerics.log_odds import logistic
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Encoding, EngineFit, Takes, Task
from tidyval.parsnip.engines.linear_fit import two_classes
from tidyval.parsnip.training import fit_training
from tidyval.random.stream import LARGEST_SEED, Stream, current_stream, use_stream
from tidyval.rlang.formula import parse_formula
from tidyval.rlang.syntax.deparse import deparse
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import GbmVerbs

if TYPE_CHECKING:
    from tidyval.numerics.boosting import Trees

_CELLS_AT_ONCE = 2**18


def _deviances(f: Floats, y: Floats, weights: Floats, is_logistic: bool) -> Floats:
    """The mean deviance of each row of fits."""
    losses = 2 * (np.logaddexp(0, f) - y * f) if is_logistic else (y - f) ** 2
    return np.asarray(losses @ weights / weights.sum())


@frozen
class BoostedTrees(EngineFit):
    """`classes` says that the outcome was a factor, whose first level was boosted as the 1."""

    trees: "Trees"
    levels: Ints
    names: tuple[str, ...]
    start: float
    is_logistic: bool
    classes: bool
    train_error: Floats

    def links(self, x: Floats, counts: Sequence[int]) -> Floats:
        """For each count, the sum of that many trees."""
        from tidyval.numerics.boosting import add_trees

        columns, done = np.array(x.T, order="C"), 0
        sums, found = np.full(len(x), self.start), np.empty((len(counts), len(x)))
        for at in np.argsort(counts):
            add_trees(self.trees, done, counts[at], columns, self.levels, sums)
            found[at], done = sums, counts[at]
        return found

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        most = len(self.train_error)
        counts = [check_whole(each.get("n_trees", most), "n_trees", 1, most) for each in submodels]
        links = self.links(x.values, counts)
        if self.classes:
            return two_classes(logistic(-links))
        return Predictions(numeric=logistic(links) if self.is_logistic else links)

    def gains(self, count: int | None = None) -> Floats:
        columns, gains = self.trees.column[:count].ravel(), self.trees.gain[:count].ravel()
        return np.asarray(np.bincount(columns + 1, gains, len(self.names) + 1)[1:], np.float64)

    def importance(self) -> pl.DataFrame:
        return pl.DataFrame({"Variable": self.names, "Importance": self.gains()})

    def __repr__(self) -> str:
        return (
            f"A gradient boosted model with {'bernoulli' if self.is_logistic else 'gaussian'} loss "
            f"function.\n{len(self.train_error)} iterations were performed.\nThere were "
            f"{len(self.names)} predictors of which {np.count_nonzero(self.gains())} had non-zero "
            "influence."
        )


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

        if len(task.y.levels) > 2:
            raise DataError("gbm tells only two classes apart. For more, use method='xgbTree'.")
        count, least = (check_whole(arguments[n], n) for n in ("n_trees", "n_minobsinnode"))
        depth = check_whole(arguments["interaction_depth"], "interaction_depth", 1, 49)
        shrinkage = check_number(arguments["shrinkage"], "shrinkage", 0, 1)
        share = check_number(arguments["bag_fraction"], "bag_fraction", 0, 1)
        y = np.array(1 - task.y.values if task.y.levels else task.y.values, np.float64)
        rows, is_binary = len(y), bool(np.isin(y, (0, 1)).all() and np.ptp(y))
        known = ("gaussian", "bernoulli")[bool(task.y.levels) :]
        given = arguments["distribution"]
        is_logistic = (
            is_binary
            if given is None
            else check_choice(given, "distribution", known) == "bernoulli"
        )
        if is_logistic and not is_binary:
            raise DataError("The bernoulli distribution needs an outcome of zeros and ones.")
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
        check_cells(count, (3 * depth + 1) * (5 + levels.max() // 8), "The trees", "Use fewer.")
        if "gbm" not in task.cache:
            task.cache["gbm"] = np.where(np.isnan(x), -np.inf, x).argsort(kind="stable")
        sample = boosting.Sample(x, task.cache["gbm"].astype(np.int32), levels, y, weights)
        trees = boosting.blank_trees(count, depth, levels)
        # Running sums add in R's order. Their last digits decide between splits of equal gain.
        hits, total = (weights * y).cumsum()[-1], weights.cumsum()[-1]
        start = float(np.log(hits / (total - hits)) if is_logistic else hits / total)
        work, f, errors = boosting.work_for(sample, trees), np.full(rows, start), []
        step, settings = max(_CELLS_AT_ONCE // rows, 1), (int(share * rows), least, shrinkage)
        for first in range(0, count, step):
            draws = current_stream().uniforms(min(step, count - first) * rows).reshape(-1, rows)
            boosting.boost(sample, work, trees, first, draws, f, is_logistic, *settings)
            errors.append(_deviances(draws, y, weights, is_logistic))
        return BoostedTrees(
            trees, levels, task.x.names, start, is_logistic, bool(task.y.levels),
            np.concatenate(errors),
        )  # fmt: skip


@frozen
class Gbm(GbmVerbs, Fit):
    """`train_error` and `cv_error` hold the mean deviance after each tree."""

    boosted: BoostedTrees
    cv_error: pl.Series | None

    @property
    def initF(self) -> float:
        return self.boosted.start

    @property
    def n_trees(self) -> int:
        return len(self.boosted.train_error)

    @property
    def train_error(self) -> pl.Series:
        return pl.Series("train.error", self.boosted.train_error)


def _cross_validated(task: Task, arguments: Arguments, count: int) -> Floats:
    from tidyval.numerics.boosting import add_trees

    stream, rows = current_stream(), task.x.height
    folds = stream.indices(rows) % count
    seeds = ((2 * LARGEST_SEED + 1) * stream.uniforms(count) - LARGEST_SEED).astype(np.int64)
    weights = np.ones(rows) if task.weights is None else task.weights
    errors = np.empty((count, check_whole(arguments["n_trees"], "n_trees")))

    def score(fold: int) -> None:
        held = folds == fold
        kept = None if task.weights is None else weights[~held]
        with use_stream(Stream.seeded(int(seeds[fold]))):
            fit = Boosting().fit(Task(task.x.rows(~held), task.y.rows(~held), kept), arguments)
        x, f = np.array(task.x.values[held].T, order="C"), np.full(held.sum(), fit.start)
        y, own = task.y.values[held], weights[held]
        for tree in range(errors.shape[1]):
            add_trees(fit.trees, tree, tree + 1, x, fit.levels, f)
            errors[fold, tree] = _deviances(f, y, own, fit.is_logistic) * len(y) / rows

    run_parts(score, range(count), available_threads())
    return np.asarray(errors.sum(axis=0))


_DOTTED = ("n_trees", "interaction_depth", "n_minobsinnode", "bag_fraction", "cv_folds")


@verb("gbm", formulas="formula", dotted=_DOTTED)
def gbm(
    formula: str,
    distribution: str | None = None,
    data: Data | None = None,
    weights: str | Vector | None = None,
    *,
    n_trees: int = 100,
    interaction_depth: int = 1,
    n_minobsinnode: int = 10,
    shrinkage: float = 0.1,
    bag_fraction: float = 0.5,
    cv_folds: int = 0,
    verbose: bool = False,
) -> Gbm:
    """Boost `n_trees` trees of `interaction_depth` splits, each on a random `bag_fraction` of rows.

    `distribution` is "gaussian", or "bernoulli" for zeros and ones; by default it follows the
    outcome. A leaf has at least `n_minobsinnode` rows, and each tree is scaled by `shrinkage`.
    `cv_folds` adds a cross-validation. `verbose` prints the last deviance.

    >>> fit = tv.classic.gbm("Sepal.Length ~ .", "gaussian", tv.data("iris"), interaction_depth=2)
    >>> fit.summary()["var"][0]
    'Petal.Length'
    """
    given = read_given(None, None, formula, data, None, weights)
    if given.y.dtype == pl.Boolean:
        left, right = parse_formula(formula).left, parse_formula(formula).right
        assert left is not None
        given = given._replace(formula=f"as.numeric({deparse(left)}) ~ {deparse(right)}")
    elif given.mode != "regression":
        raise DataError(f"gbm() needs numbers as the outcome. Write `{given.y.name} == 'Yes' ~ .`.")
    spec = unlisted_spec(
        Boosting(), "regression", distribution=distribution, n_trees=n_trees, shrinkage=shrinkage,
        interaction_depth=interaction_depth, n_minobsinnode=n_minobsinnode,
        bag_fraction=bag_fraction,
    )  # fmt: skip
    training, errors = given.training(spec), None
    if check_whole(cv_folds, "cv_folds", 0, training.task.x.height) > 1:
        found = _cross_validated(training.task, spec.arguments(Boosting()), int(cv_folds))
        errors = pl.Series("cv.error", found)
    model = fit_training(spec, training)
    assert isinstance(model.fit, BoostedTrees)
    if check_flag(verbose, "verbose"):
        print(f"Training deviance after {n_trees} trees: {model.fit.train_error[-1]:.4f}")
    return Gbm(model, training.task.x, model.fit, errors)


@verb("gbm", name="gbm.perf")
def gbm_perf(object: Gbm, *, method: str = "cv") -> int:
    """The number of trees with the lowest cross-validated error. `method` can only be "cv".

    >>> 1 <= tv.classic.gbm("Sepal.Length ~ .", data=tv.data("iris"), cv_folds=3).gbm_perf() <= 100
    True
    """
    check_choice(method, "method", ["cv"])
    if object.cv_error is None:
        raise ArgumentError("The model was not cross-validated. Give gbm() `cv_folds`.")
    return int(object.cv_error.to_numpy().argmin()) + 1


@verb("stats", dotted="n_trees")
def predict(
    object: Gbm,
    newdata: Table | None = None,
    n_trees: int | Sequence[int] | None = None,
    type: str = "link",
) -> pl.Series | pl.DataFrame:
    """Predict with `n_trees` trees; for several numbers, a column each.

    By default they are those of `gbm_perf`, or else all. `type` is "link" or "response".
    """
    if n_trees is None:
        n_trees = object.n_trees if object.cv_error is None else gbm_perf(object)
    wanted = (check_whole(each, "n_trees", 1, object.n_trees) for each in one_or_more(n_trees))
    counts = list(dict.fromkeys(wanted))
    values = object.boosted.links(encoded(object, newdata).values, counts)
    if (
        check_choice(type, "type", ("link", "response")) == "response"
        and object.boosted.is_logistic
    ):
        values = logistic(values)
    columns = list(map(from_floats, map(str, counts), values))
    return columns[0].alias("pred") if len(columns) == 1 else frame_of(columns)


@verb("stats", dotted="n_trees")
def summary(object: Gbm, *, n_trees: int | None = None, normalize: bool = True) -> pl.DataFrame:
    """Each predictor's gains in the first `n_trees` trees: in percent, unless not `normalize`."""
    gains = object.boosted.gains(None if n_trees is None else check_whole(n_trees, "n_trees"))
    gains = 100 * gains / (gains.sum() or 1) if check_flag(normalize, "normalize") else gains
    table = pl.DataFrame({"var": object.boosted.names, "rel.inf": gains})
    return table.sort("rel.inf", descending=True, maintain_order=True)
