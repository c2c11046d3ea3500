"""`varImp`: how much each predictor matters to a model from `train`."""

from collections.abc import Sequence
from itertools import combinations, compress
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from tidyval.caret.elimination import Rfe
from tidyval.caret.result import Train
from tidyval.classic.adopting import as_classic
from tidyval.classic.boosting_engine import BoostedTrees
from tidyval.classic.bootstrap_trees import VotingBagFit
from tidyval.classic.components import ComponentsFit
from tidyval.classic.forests import RandomForest, importance
from tidyval.classic.inputs import numeric_matrix
from tidyval.classic.local import interpolated
from tidyval.classic.text import frame_lines, labelled
from tidyval.core.arguments import check_flag
from tidyval.core.arrays import Floats, Ints
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.frames import from_floats, pick
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector, as_column
from tidyval.outcomes.classes import ClassOutcome
from tidyval.outcomes.outcome import Outcome, to_outcome
from tidyval.parsnip.engines.earth import MarsFit
from tidyval.parsnip.engines.forest_fit import ForestFit, RandomForestFit
from tidyval.parsnip.engines.glmnet.fitted import GlmnetFit
from tidyval.parsnip.engines.linear_fit import LinearFit
from tidyval.parsnip.engines.nnet import MultinomFit, NetworkFit
from tidyval.parsnip.engines.rpart import RpartFit
from tidyval.parsnip.training import ModelFit
from tidyval.recipes.redundancy import correlations
from tidyval.rlang.formula import learn_predictors
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import VarImpVerbs
from tidyval.yardstick.ranking import rank

if TYPE_CHECKING:
    from tidyval.numerics.cart.pruned import PrunedTree

_WITHOUT_THEIR_OWN = (
    *("knn", "lda", "qda", "nb", "rda", "svmLinear", "svmRadial"),
    *("pcr", "ridge", "lasso", "leapForward", "leapBackward", "leapSeq", "glmStepAIC", "lmStepAIC"),
)
_SPLITS_CREDITED = 5
_MOST_SHOWN = 20
_FEWEST_FOR_LOESS = 20


@frozen
class VarImp(VarImpVerbs):
    """`importance` has a row for each `Variable`, and `Overall` or a column for each class."""

    importance: pl.DataFrame
    model: str

    @property
    def largest(self) -> pl.Series:
        """Each variable's highest score, by which it is ranked."""
        return self.importance[:, 1:].max_horizontal()

    def ranked(self) -> pl.DataFrame:
        """The rows of `importance`, from the most important on."""
        return self.importance.sort(
            self.largest, descending=True, nulls_last=True, maintain_order=True
        )

    def __repr__(self) -> str:
        lines, count = [f"{self.model} variable importance", ""], self.importance.height
        if count > _MOST_SHOWN:
            lines += [f"  only {_MOST_SHOWN} most important variables shown (out of {count})", ""]
        return "\n".join(lines + frame_lines(self.ranked().head(_MOST_SHOWN), 4))


def _split_improvements(tree: "PrunedTree") -> Floats:
    """For each column, the gains of its best split at the nodes where it is in the top five."""
    data, target, grown = tree.data, tree.target, tree.grown
    rules = tree.rules._replace(max_depth=1, cp=-1.0, surrogates=0)
    totals, width = np.zeros(len(data.x)), len(data.x)
    for node in grown.nodes[tree.kept_splits]:
        rows = grown.rows[node["start"] : node["end"]]
        part = target._replace(y=target.y[rows], weights=target.weights[rows])
        gains = np.zeros(width)
        for at in range(width):
            column = data._replace(
                x=data.x[at, rows][None],
                ranks=data.ranks[at, rows][None],
                offsets=data.offsets[at : at + 2],
                nominal=data.nominal[at : at + 1],
                closed=data.closed[at : at + 1],
            )
            gains[at] = tree.fitted(column, part, rules, tree.counts[rows]).grown.nodes["gain"][0]
        top = np.argsort(-gains, kind="stable")[:_SPLITS_CREDITED]
        totals[top] += gains[top] / (1 if target.classes else node["risk"])
    return totals


def _of_forest(forest: RandomForest) -> dict[str, Floats]:
    """By shuffling, if that was measured: for each class, of which two share their mean."""
    table, levels = importance(forest), forest.levels
    assert isinstance(table, pl.DataFrame)
    if forest.fit.rises is None or not levels:
        return {"Overall": table.to_series(1).to_numpy()}
    scores = table.select(pl.nth(range(1, len(levels) + 1))).to_numpy().T
    return dict(zip(levels, [scores.mean(axis=0)] * 2 if len(levels) == 2 else scores, strict=True))


def _of_network(engine: NetworkFit, levels: Sequence[str]) -> dict[str, Floats]:
    """Garson's (1991) measure: each input's share of the weights into each hidden unit."""
    sizes = abs(engine.hidden[:, 1:])
    shares = (sizes / sizes.sum(axis=1, keepdims=True)).sum(axis=0)
    return dict.fromkeys(
        ["Overall", *(levels if len(levels) > 2 else ())], 100 * shares / shares.sum()
    )


def _of_components(engine: ComponentsFit) -> Floats:
    """The sizes of each component's part in the slopes, weighed by what it explains."""
    slopes = engine.projection.T * engine.slopes[:, :1]
    return np.asarray(np.average(abs(slopes), axis=0, weights=engine.explained[1]))


def _of_model(model: ModelFit) -> tuple[Sequence[str], dict[str, Floats]]:
    engine, levels = model.fit, model.target.levels
    names = model.encoder.design.names if model.encoder.design else model.encoder.columns
    if isinstance(engine, RandomForestFit):
        return names, _of_forest(as_classic(model))
    if isinstance(engine, NetworkFit):
        return names, _of_network(engine, levels)
    if isinstance(engine, ComponentsFit):
        if len(levels) > 2:
            raise ArgumentError("For more than two classes, 'pls' needs useModel=False.")
        return names, {"Overall": _of_components(engine)}
    if isinstance(engine, GlmnetFit):
        sizes = np.abs(engine.coefficients([engine.penalty])[0, :, 1:])
        return names, dict(zip(levels if len(sizes) > 1 else ["Overall"], sizes, strict=True))
    if isinstance(engine, MarsFit):
        used = engine.evimp().filter(pl.col("nsubsets") > 0)
        return used["Variable"].to_list(), {"Overall": used["gcv"].to_numpy()}
    if isinstance(engine, MultinomFit):
        return names, {"Overall": np.abs(engine.coefficients[:, 1:]).sum(axis=0)}
    if isinstance(engine, RpartFit | VotingBagFit):
        trees = [engine.tree] if isinstance(engine, RpartFit) else engine.bag.trees
        return names, {"Overall": np.mean([_split_improvements(tree) for tree in trees], axis=0)}
    if isinstance(engine, ForestFit) and engine.importance_mode == "none":
        raise ArgumentError("Give train() importance='impurity' or importance='permutation'.")
    found = dict(engine.importance().select("Variable", "Importance").iter_rows())
    if isinstance(engine, LinearFit):
        names = tuple(
            name for name, size in found.items() if size is not None and np.isfinite(size)
        )
    return names, {"Overall": np.array([found.get(name, 0.0) for name in names])}


def _areas(x: Floats, y: Outcome) -> dict[str, Floats]:
    """For each class, each column's largest area under the ROC curve against one other class."""
    levels = y.levels
    if len(levels) > 3:
        note_correction("each class's importance comes from its own pairs")
    best = np.zeros((len(levels), x.shape[1]))
    for first, second in combinations(range(len(levels)), 2):
        for at, column in enumerate(x.T):
            rows = ((y.values == first) | (y.values == second)) & ~np.isnan(column)
            area = rank(column[None, rows], y.values[None, rows] == first, None).roc_area()[0]
            best[[first, second], at] = np.fmax(best[[first, second], at], max(area, 1 - area))
    return dict(zip(levels, best, strict=True))


def _t_statistic(column: Floats, y: Floats) -> float:
    pair = np.column_stack([column, y])[~np.isnan(column)]
    correlation = correlations(pair)[0, 1]
    return float(abs(correlation) * np.sqrt((len(pair) - 2) / (1 - correlation**2)))


def _smooth_r_squared(column: Floats, y: Floats) -> float:
    """The share of the variance that loess explains; or a line, for a column of few values."""
    x, y = column[~np.isnan(column)], y[~np.isnan(column)]
    if len(np.unique(x)) < _FEWEST_FOR_LOESS:
        return float(np.nan_to_num(correlations(np.column_stack([x, y]))[0, 1] ** 2))
    if np.unique(x, return_counts=True)[1].max() >= int(0.75 * len(x)):
        return np.nan
    errors = y - interpolated(x[:, None], y, np.ones(len(x)), np.ones(1), 0.75, 2).at(x[:, None])
    return max(float(1 - errors @ errors / (len(y) * y.var())), 0)


def _one_at_a_time(fit: Train, nonpara: bool) -> tuple[Sequence[str], dict[str, Floats]]:
    problem, recipe = fit.problem, fit.workflow.fitted.mold.recipe
    data, names = problem.data, problem.predictors
    if problem.is_recipe and recipe is not None:
        data, names = recipe.training, list(recipe.predictors)
    given, y = pick(data, names), to_outcome(data.get_column(problem.outcome))
    matrix = learn_predictors(given, "traditional").predictors(given)
    x, raw = matrix.values, names if problem.design is None else problem.design.predictor_columns
    names = names if len(names) == len(matrix.names) else list(matrix.names)
    if list(raw) != names:
        note_correction("importance of each column of the model matrix")
    return names, _alone(x, y, nonpara)


def _alone(x: Floats, y: Outcome, nonpara: bool) -> dict[str, Floats]:
    with np.errstate(all="ignore"):
        if isinstance(y, ClassOutcome):
            return _areas(x, y)
        measure = _smooth_r_squared if nonpara else _t_statistic
        return {"Overall": np.array([measure(column, y.values) for column in x.T])}


@verb("caret")
def varImp(
    object: "Train | Any", useModel: bool = True, nonpara: bool = True, scale: bool = True
) -> VarImp:
    """Each predictor's importance, by default stretched to run from 0 to 100.

    It is the size of the t statistic (lm, glm) or of the coefficient (glmnet, multinom), the gain
    of splits (trees), or what a forest was asked to measure. For any other method, or with
    `useModel=False`, it is each predictor's own area under the ROC curve; in regression, the R
    squared of its own loess curve, or with `nonpara=False` its t statistic.

    `scale=False` leaves the scores as they are. So they are for a model from `lm`, `glm`, `rpart`
    or `randomForest`, which `object` may be too.

    >>> from tidyval import caret
    >>> cars = tv.data("mtcars")
    >>> tv.set_seed(1)
    >>> control = caret.trainControl("cv", number=4)
    >>> line = caret.train("mpg ~ wt + hp", data=cars, method="lm", trControl=control)
    >>> caret.varImp(line)
    lm variable importance
    <BLANKLINE>
       Overall
    wt     100
    hp       0
    """
    if not isinstance(object, Train):
        model = getattr(object, "model", None)
        if not isinstance(model, ModelFit):
            raise ArgumentError(f"varImp() needs a fitted model, not {type(object).__name__}.")
        names, columns = _of_model(model)
        return VarImp(
            labelled("Variable", names, list(columns), np.array([*columns.values()]).T),
            model.spec.model,
        )
    if object.method in ("rlm", "gamLoess") and useModel is not False:
        raise ArgumentError(
            f"caret's measure for {object.method!r} is missing. Use useModel=False."
        )
    has_own = object.modelInfo.has_importance and object.method not in _WITHOUT_THEIR_OWN
    if check_flag(useModel, "useModel") and has_own:
        (names, columns), title = _of_model(object.extract_fit_parsnip()), object.method
    else:
        names, columns = _one_at_a_time(object, check_flag(nonpara, "nonpara"))
        title = "ROC curve" if object.levels else "loess r-squared" if nonpara else "Linear model"
    values = np.array(list(columns.values()))
    if check_flag(scale, "scale") and np.isfinite(values).any():
        values = values - np.nanmin(values)
        with np.errstate(invalid="ignore"):
            values = values / np.nanmax(values) * 100
    variables = pl.Series("Variable", names, dtype=pl.String)
    return VarImp(pl.DataFrame([variables, *map(from_floats, columns, values)]), title)


@verb("caret", replay="never")
def filterVarImp(x: Data | Vector, y: Vector, nonpara: bool = False) -> pl.DataFrame:
    """How much each numeric column of `x` tells of `y`, taken alone. See `varImp`.

    >>> cars = tv.data("mtcars")
    >>> tv.caret.filterVarImp(cars.select("wt"), cars["mpg"])["Overall"].round(2).item()
    9.56
    """
    given, outcome = numeric_matrix(x, "x", missing=True), to_outcome(as_column(y, "y"))
    if len(outcome.values) != given.height:
        raise DataError(f"`y` has {len(outcome.values)} values for {given.height} rows.")
    columns = _alone(given.values, outcome, check_flag(nonpara, "nonpara"))
    return labelled("Variable", given.names, list(columns), np.array([*columns.values()]).T)


@verb("caret")
def predictors(x: Train | Rfe) -> list[str]:
    """The columns that the final model uses.

    >>> none = tv.caret.trainControl("none")
    >>> fit = tv.caret.train("mpg ~ .", tv.data("mtcars"), "leapForward", trControl=none)
    >>> tv.caret.predictors(fit)
    ['cyl', 'wt']
    """
    if isinstance(x, Rfe):
        return list(x.optVariables)
    model = x.workflow.fitted.model
    engine, design = model.fit, model.encoder.design
    names = model.encoder.columns if design is None else design.names
    if isinstance(engine, RpartFit):
        return [name for name in dict.fromkeys(engine.frame["var"]) if name != "<leaf>"]
    if isinstance(engine, VotingBagFit | ForestFit):
        used = np.isin(np.arange(len(names)), _split_columns(engine))
    elif isinstance(engine, BoostedTrees):
        used = engine.gains() > 0
    else:
        used = ~np.isin(np.arange(len(names)), engine.unused([{}]))
    return list(compress(names, used))


def _split_columns(engine: VotingBagFit | ForestFit) -> Ints:
    if isinstance(engine, ForestFit):
        return np.asarray(engine.forest.splits["column"], np.int64)
    return np.concatenate(
        [tree.grown.splits["column"][tree.kept_splits] for tree in engine.bag.trees]
    )
