"""The gbm package's `gbm`."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from tidyval.classic.boosting_engine import BoostedTrees, Boosting, deviances
from tidyval.classic.declaring import verb
from tidyval.classic.fitting import (
    Fit,
    Table,
    class_chances,
    encoded,
    read_given,
    unlisted_spec,
)
from tidyval.core.arguments import check_choice, check_flag, check_whole, one_or_more
from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.factors import from_codes
from tidyval.core.frames import frame_of, from_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector
from tidyval.core.names import make_unique
from tidyval.core.row_data import required
from tidyval.core.threads import available_threads, run_parts
from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictions import Predictions
from tidyval.parsnip.engine import Arguments, Task
from tidyval.parsnip.engines.classes import class_rows
from tidyval.parsnip.training import fit_training
from tidyval.random.stream import LARGEST_SEED, Stream, current_stream, use_stream
from tidyval.rlang.formula import parse_formula
from tidyval.rlang.syntax.deparse import deparse
from tidyval.verbs.methods import GbmVerbs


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


def _folds(y: Outcome, count: int, by_class: bool) -> Ints:
    groups = class_rows(y) if by_class else [np.arange(len(y.values))]
    if by_class and min(map(len, groups)) < count:
        raise DataError(f"A class has fewer rows than the {count} `cv_folds`. Use fewer folds.")
    folds = np.empty(len(y.values), np.int64)
    for rows in groups:
        folds[rows] = current_stream().indices(len(rows)) % count
    return folds


def _cross_validated(task: Task, arguments: Arguments, count: int, in_turn: bool) -> Floats:
    from tidyval.numerics.boosting import add_trees

    stream, rows = current_stream(), task.x.height
    folds = _folds(task.y, count, by_class=bool(task.y.levels))
    seeds = ((2 * LARGEST_SEED + 1) * stream.uniforms(count) - LARGEST_SEED).astype(np.int64)
    weights = np.ones(rows) if task.weights is None else task.weights
    errors = np.empty((count, check_whole(arguments["n_trees"], "n_trees")))

    def score(fold: int) -> None:
        held = folds == fold
        kept = None if task.weights is None else weights[~held]
        if in_turn:
            stream.reseed(int(seeds[fold]))
        with use_stream(stream if in_turn else Stream.seeded(int(seeds[fold]))):
            fit = Boosting().fit(Task(task.x.rows(~held), task.y.rows(~held), kept), arguments)
        x, f = (
            np.array(task.x.values[held].T, order="C"),
            np.full((fit.width, held.sum()), fit.start),
        )
        y, own, is_logistic = task.y.values[held], weights[held], fit.distribution == "bernoulli"
        for tree in range(errors.shape[1]):
            if fit.width > 1:
                # As in R, the deviance of a round of classes is that before it.
                loss = -np.log(fit.responses(f)[y, np.arange(len(y))]) @ own / own.sum()
            add_trees(fit.trees, tree, tree + 1, x, fit.levels, f)
            if fit.width == 1:
                loss = deviances(f[0], y, own, is_logistic)
            errors[fold, tree] = loss * len(y) / rows

    run_parts(score, range(count), 1 if in_turn else available_threads())
    return np.asarray(errors.sum(axis=0))


_DOTTED = ("n_trees", "interaction_depth", "n_minobsinnode", "bag_fraction", "cv_folds", "n_cores")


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
    n_cores: int | None = None,
) -> Gbm:
    """Boost `n_trees` trees of `interaction_depth` splits, each on a random `bag_fraction` of rows.

    `distribution` is "gaussian", "bernoulli" for zeros and ones, or "multinomial" for classes; by
    default it follows the outcome. A leaf has at least `n_minobsinnode` rows, and each tree is
    scaled by `shrinkage`. `cv_folds` adds a cross-validation. `verbose` prints the last deviance.
    As in R, `n_cores=1` fits the folds on the caller's random stream, and so changes the trees.

    >>> fit = tv.classic.gbm("Sepal.Length ~ .", "gaussian", tv.data("iris"), interaction_depth=2)
    >>> fit.summary()["var"][0]
    'Petal.Length'
    """
    given = read_given(None, None, formula, data, None, weights)
    mode, has_many = (
        "regression",
        given.mode != "regression" and given.y.drop_nulls().n_unique() > 2,
    )
    if distribution == "multinomial" or (distribution is None and has_many):
        given, mode = given.with_classes(), "classification"
    elif given.y.dtype == pl.Boolean:
        left, right = parse_formula(formula).left, parse_formula(formula).right
        assert left is not None
        given = given._replace(formula=f"as.numeric({deparse(left)}) ~ {deparse(right)}")
    elif given.mode != "regression":
        raise DataError(
            f"gbm() needs numbers as the outcome, as in `{given.y.name} == 'Yes' ~ .`, or else "
            "distribution='multinomial'."
        )
    spec = unlisted_spec(
        Boosting(), mode, distribution=distribution, n_trees=n_trees, shrinkage=shrinkage,
        interaction_depth=interaction_depth, n_minobsinnode=n_minobsinnode,
        bag_fraction=bag_fraction,
    )  # fmt: skip
    in_turn = n_cores is not None and check_whole(n_cores, "n_cores") == 1
    training, errors = given.training(spec), None
    if check_whole(cv_folds, "cv_folds", 0, training.task.x.height) > 1:
        found = _cross_validated(training.task, spec.arguments(Boosting()), int(cv_folds), in_turn)
        errors = pl.Series("cv.error", found)
    model = fit_training(spec, training)
    assert isinstance(model.fit, BoostedTrees)
    if check_flag(verbose, "verbose"):
        print(f"Training deviance after {n_trees} trees: {model.fit.train_error[-1]:.4f}")
    return Gbm(model, training.task.x, model.fit, errors)


@verb("gbm", name="gbm.perf", dotted="plot_it")
def gbm_perf(object: Gbm, plot_it: bool = False, *, method: str = "cv") -> int:
    """The number of trees with the lowest cross-validated error.

    `method` can only be "cv", and `plot_it` only False.

    >>> 1 <= tv.classic.gbm("Sepal.Length ~ .", data=tv.data("iris"), cv_folds=3).gbm_perf() <= 100
    True
    """
    check_choice(method, "method", ["cv"])
    check_choice(plot_it, "plot_it", [False])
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

    By default they are those of `gbm_perf`, or else all. `type` is "link" or "response". Classes
    have a column each, for one number of trees.
    """
    if n_trees is None:
        n_trees = object.n_trees if object.cv_error is None else gbm_perf(object)
    wanted = (check_whole(each, "n_trees", 1, object.n_trees) for each in one_or_more(n_trees))
    counts = list(dict.fromkeys(wanted))
    values = object.boosted.links(encoded(object, newdata).values, counts)
    if check_choice(type, "type", ("link", "response")) == "response":
        values = object.boosted.responses(values)
    if object.levels:
        if len(counts) > 1:
            raise ArgumentError("For classes, `n_trees` must be one number.")
        made = object.model.target.completed(Predictions(probabilities=values.swapaxes(1, 2)))
        return class_chances(object, made)
    columns = list(map(from_floats, map(str, counts), values[:, 0]))
    return columns[0].alias("pred") if len(columns) == 1 else frame_of(columns)


@verb("stats", dotted="n_trees")
def summary(
    object: Gbm, *, n_trees: int | None = None, plotit: bool = False, normalize: bool = True
) -> pl.DataFrame:
    """Each predictor's gains in the first `n_trees` trees: in percent, unless not `normalize`.

    `plotit` can only be False. For a picture, use `tv.vip(fit.model)`.
    """
    check_choice(plotit, "plotit", [False])
    gains = object.boosted.gains(None if n_trees is None else check_whole(n_trees, "n_trees"))
    gains = 100 * gains / (gains.sum() or 1) if check_flag(normalize, "normalize") else gains
    table = pl.DataFrame({"var": object.boosted.names, "rel.inf": gains})
    return table.sort("rel.inf", descending=True, maintain_order=True)


def partial_dependence(
    object: Gbm, i_var: int | str | Sequence[int | str], n_trees: int | None, points: int, type: str
) -> pl.DataFrame:
    """The mean prediction on a grid of one or two predictors: `y`, or a column for each class."""
    from tidyval.numerics.boosting import add_averaged_trees

    fit, x = object.boosted, required(object.rows)
    columns = [
        fit.names.index(check_choice(each, "i_var", fit.names))
        if isinstance(each, str)
        else check_whole(each, "i_var", 0, len(fit.names) - 1)
        for each in one_or_more(i_var)
    ]
    if not 1 <= len(set(columns)) == len(columns) <= 2:
        raise ArgumentError("`i_var` must name one predictor, or two different ones.")
    axes = [
        np.arange(len(x.levels[at]))
        if at in x.levels
        else np.linspace(np.nanmin(x.values[:, at]), np.nanmax(x.values[:, at]), points)
        for at in columns
    ]
    grid = np.full((len(fit.names), np.prod([len(axis) for axis in axes])), np.nan)
    grid[columns] = [each.ravel() for each in np.meshgrid(*axes)]
    sums = np.full((fit.width, grid.shape[1]), fit.start)
    count = (
        object.n_trees if n_trees is None else check_whole(n_trees, "n_trees", 1, object.n_trees)
    )
    add_averaged_trees(fit.trees, count, grid, fit.levels, sums)
    if check_choice(type, "type", ("link", "response")) == "response":
        sums = fit.responses(sums)
    found = [
        from_codes(fit.names[at], grid[at].astype(np.int64), x.levels[at])
        if at in x.levels
        else from_floats(fit.names[at], grid[at])
        for at in columns
    ]
    names = make_unique([*(each.name for each in found), *(object.y_levels or ["y"])])
    return frame_of([*found, *map(from_floats, names[len(found) :], sums)])
