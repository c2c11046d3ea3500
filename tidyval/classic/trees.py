"""The tree package's `tree`, which splits by deviance."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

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
    read_given,
    training_errors,
    unlisted_spec,
)
from tidyval.classic.neighbors import break_ties
from tidyval.classic.text import short
from tidyval.core.arguments import check_choice, check_number, check_whole
from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.factors import from_codes
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data
from tidyval.core.row_data import required
from tidyval.numerics.cart.layout import HIGH, LEAF, LOW, SPLIT, UNDECIDED, Records
from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Encoding, EngineFit, Task
from tidyval.parsnip.stats_subset import Subset
from tidyval.parsnip.training import fit_training
from tidyval.random.stream import current_stream
from tidyval.verbs.methods import TreeVerbs
from tidyval.verbs.record import Recorded

_DEEPEST = 31
_MOST_LEVELS = 24


def _level_counts(x: Predictors) -> Ints:
    """As in R, an ordered factor is split into any two sets of levels too."""
    return np.array([len(x.levels.get(at, ())) for at in range(len(x.names))], np.int64)


@frozen
class DevianceTree(EngineFit):
    """Each array has a value for each node. `values` holds its mean, or its shares of the classes.

    `x` has the predictors' names and levels, and no rows.
    """

    x: Predictors
    splits: Records
    runs: Ints
    counts: Ints
    deviances: Floats
    values: Floats
    classes: Ints

    def walk(self) -> list[tuple[int, int, int]]:
        """Each node with its number and its parent, depth first and left first."""
        found, waiting = [], [(0, 1, -1)]
        while waiting:
            found.append(waiting.pop())
            node, number, _ = found[-1]
            if self.splits["column"][node] != LEAF:
                child = int(self.splits["child"][node])
                waiting += [(child + HIGH, 2 * number + 1, node), (child + LOW, 2 * number, node)]
        return found

    def parents(self) -> Ints:
        """Each node's parent, and -1 for the root."""
        inner, found = np.flatnonzero(self.splits["column"] != LEAF), np.full(len(self.splits), -1)
        found[self.splits["child"][inner] + [[LOW], [HIGH]]] = inner
        return found

    def reached(self, x: Floats) -> Ints:
        """Each row's leaf, or the node whose question it cannot answer."""
        from tidyval.numerics.cart.routing import descend

        nominal = _level_counts(self.x) > 0
        stop = np.full(len(self.splits), UNDECIDED, np.int8)
        return descend(self.splits, stop, self.runs, nominal, np.array(x.T, order="C")).astype(
            np.int64
        )

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        nodes = self.reached(x.values)
        if self.values.shape[1] == 1:
            return Predictions(numeric=self.values[nodes].T)
        return Predictions(
            classes=self.classes[nodes][None], probabilities=self.values[nodes][None]
        )

    def condition(self, node: int, parent: int) -> str:
        if parent < 0:
            return "root"
        cut, column, child = self.splits[parent].item()
        name, side, levels = self.x.names[column], node - child, self.x.levels.get(column)
        if levels is None:
            return f"{name} {'>' if side == HIGH else '<'} {cut:g}"
        run = self.runs[int(cut) :]
        taken = [levels[entry >> 1] for entry in run[1 : run[0] + 1] if entry & 1 == side]
        return f"{name}: {','.join(taken)}"


class _Node(NamedTuple):
    size: int
    deviance: float
    values: list[float]
    winner: int


def _winner(shares: list[float], favoured: int) -> int:
    return favoured if shares[favoured] == max(shares) else shares.index(max(shares))


class Deviance(Unlisted):
    model = "tree"
    name = "tree"
    modes = ("regression", "classification")
    engine_arguments = MappingProxyType({"mincut": 5, "minsize": 10, "mindev": 0.01})
    encoding = Encoding("none")
    missing = "omitted"

    def fit(self, task: Task, arguments: Arguments) -> DevianceTree:
        from tidyval.numerics.deviance_splits import NO_SPLIT, grower_for, split, summarise
        from tidyval.outcomes.tree_inputs import target_of

        x, (y, _, classes) = np.array(task.x.values.T, order="C"), target_of(task.y)
        levels = _level_counts(task.x)
        if classes > 2 and levels.max() > _MOST_LEVELS:
            raise DataError(
                f"With over two classes, a factor can have {_MOST_LEVELS} levels, but "
                f"{task.x.names[levels.argmax()]!r} has {levels.max()}. Pool the rare ones."
            )
        grower = grower_for(x, levels, y, classes, arguments["mincut"])
        values = np.empty(max(classes, 1))
        splits, runs, nodes = [(0.0, LEAF, 0)], list[int](), dict[int, _Node]()
        waiting, least_gain = [(0, 0, len(y), 0, 0)], 0.0
        while waiting:
            node, start, end, depth, favoured = waiting.pop()
            rows = grower.order[-1, start:end]
            deviance, found = summarise(y, rows, values), values.tolist()
            own = nodes[node] = _Node(end - start, deviance, found, _winner(found, favoured))
            least_gain = least_gain or max(arguments["mindev"], 1e-12) * own.deviance
            if own.size < arguments["minsize"] or own.deviance <= least_gain or depth == _DEEPEST:
                continue
            centre = 0.0 if classes else own.values[0]
            column, cut, middle = split(
                grower, start, end, centre, own.deviance, own.deviance - least_gain
            )
            if column == NO_SPLIT:
                continue
            if levels[column]:
                seen = np.unique(x[column, rows]).astype(np.int64)
                cut = len(runs)
                runs += [len(seen), *(2 * seen + ~grower.low_levels[seen])]
            elif (printed := float(f"{cut:g}")) != cut:
                # R predicts from its printed cuts. That is kept where no training row changes side.
                below, above = x[column, grower.order[column, middle - 1 : middle + 1]]
                cut = printed if below < printed <= above else cut
            splits[node] = cut, column, len(splits)
            # R gives an even vote to the class of the row that has the parent's place in `frame`.
            favoured = int(y[(len(nodes) - 1) % len(y)]) if classes else 0
            waiting.append((len(splits) + HIGH, middle, end, depth + 1, favoured))
            waiting.append((len(splits) + LOW, start, middle, depth + 1, favoured))
            splits += [(0.0, LEAF, 0)] * 2
        columns = map(np.array, zip(*(nodes[at] for at in range(len(nodes))), strict=True))
        template = task.x.rows(np.zeros(task.x.height, np.bool_))
        return DevianceTree(template, np.array(splits, SPLIT), np.array(runs, np.int64), *columns)


@frozen
class Tree(TreeVerbs, Fit):
    """A tree. `frame` has a row for each node, in the order of the printout."""

    row_data = ("rows", "y")

    y: Outcome
    control: Mapping[str, Any]

    @property
    def fit(self) -> DevianceTree:
        assert isinstance(self.model.fit, DevianceTree)
        return self.model.fit

    @property
    def frame(self) -> pl.DataFrame:
        fit, walked = self.fit, self.fit.walk()
        nodes, levels = [node for node, _, _ in walked], self.y_levels
        table = {
            "node": [number for _, number, _ in walked],
            "split": [fit.condition(node, parent) for node, _, parent in walked],
            "var": [(*fit.x.names, "<leaf>")[column] for column in fit.splits["column"][nodes]],
            "n": fit.counts[nodes],
            "dev": fit.deviances[nodes],
            "yval": from_codes("", fit.classes[nodes], levels) if levels else fit.values[nodes, 0],
        }
        shares = {f".pred_{level}": fit.values[nodes, at] for at, level in enumerate(levels)}
        return pl.DataFrame(table | shares)

    def __repr__(self) -> str:
        frame = self.frame
        lines = ["node), split, n, deviance, yval" + (", (yprob)" if self.levels else "")]
        lines += ["      * denotes terminal node", ""]
        width = len(str(frame["node"].max()))
        for node, split, var, n, dev, value, *shares in frame.rows():
            fitted = (
                f"{value} ( {' '.join(f'{s:.5f}' for s in shares)} )" if shares else short(value, 4)
            )
            start = f"{'  ' * (node.bit_length() - 1)}{node:>{width}})"
            lines.append(
                f"{start} {split} {n} {short(dev, 4)} {fitted}" + (" *" if var == "<leaf>" else "")
            )
        return "\n".join(lines)


@verb("tree", name="tree.control")
def tree_control(
    nobs: int | None = None,
    mincut: int | None = None,
    minsize: int | None = None,
    mindev: float = 0.01,
) -> dict[str, Any]:
    """How `tree` grows: a leaf needs `mincut` rows (5), and a node `minsize` (10) to split.

    A split must lower the deviance by the share `mindev` of the root's. `nobs`, the number of rows,
    is checked against the data.

    >>> tv.classic.tree_control(minsize=2)["mincut"]
    1
    """
    least = None if mincut is None else check_whole(mincut, "mincut", 1, 2**30)
    size = (
        max(10, 2 * (least or 0)) if minsize is None else check_whole(minsize, "minsize", 2, 2**31)
    )
    if least is not None and 2 * least > size:
        raise ArgumentError("`mincut` cannot be more than half of `minsize`.")
    return {
        "nobs": None if nobs is None else check_whole(nobs, "nobs"),
        "mincut": least or min(5, size // 2),
        "minsize": size,
        "mindev": check_number(mindev, "mindev", 0),
    }


@verb("tree", formulas="formula", rows="subset", options=True)
def tree(
    formula: str,
    data: Data,
    *,
    subset: Subset | None = None,
    control: Mapping[str, Any] | None = None,
    **options: Any,
) -> Tree:
    """Grow a tree by deviance. `control`, or further arguments, are those of `tree_control`.

    >>> tv.classic.tree("Species ~ .", tv.data("iris")).summary().size
    6
    """
    if not isinstance(control, Mapping | None) or (control and options):
        raise ArgumentError("Give the settings either in `control`, or as further arguments.")
    for name in control or options:
        check_choice(name, "control", ("nobs", "mincut", "minsize", "mindev"))
    settings, given = (
        tree_control(**(control or options)),
        read_given(None, None, formula, data, subset),
    )
    if (nobs := settings.pop("nobs")) is not None and nobs < given.frame.height:
        raise ArgumentError(f"`nobs` is {nobs}, but there are {given.frame.height} rows.")
    spec = unlisted_spec(Deviance(), given.mode, **settings)
    training = given.training(spec)
    return Tree(fit_training(spec, training), training.task.x, training.task.y, settings)


@verb("stats")
def predict(
    object: Tree, newdata: Table | None = None, type: str = "vector"
) -> pl.Series | pl.DataFrame:
    """Numbers, or a frame of probabilities; with `type="class"`, classes, with R's ties."""
    check_choice(type, "type", ("vector", "class")[: 1 + bool(object.levels)])
    x = encoded(object, newdata)
    made = object.model.target.completed(object.fit.predict(x, [{}]))
    if type == "class":
        made = Predictions(classes=break_ties(made["probabilities"][0], current_stream())[None])
    return (class_chances if object.levels and type == "vector" else best_guess)(object, made)


@frozen
class TreeSummary(Recorded):
    """The variables `used`, the number of leaves `size`, and their deviance `dev` on `df`."""

    used: list[str]
    size: int
    df: int
    dev: float
    misclass: tuple[int, int] | None

    def __repr__(self) -> str:
        mean = short(self.dev / (self.df or np.nan), 4)
        lines = [
            f"{'Regression' if self.misclass is None else 'Classification'} tree:",
            f"Variables actually used in tree construction: {' '.join(self.used)}",
            f"Number of terminal nodes:  {self.size}",
            f"Residual mean deviance:  {mean} = {short(self.dev, 4)} / {self.df}",
        ]
        if self.misclass is not None:
            wrong, rows = self.misclass
            lines.append(
                f"Misclassification error rate: {short(wrong / rows, 4)} = {wrong} / {rows}"
            )
        return "\n".join(lines)


@verb("stats")
def summary(object: Tree) -> TreeSummary:
    """The variables in use, the size, the deviance, and the training error of classes."""
    fit, frame = object.fit, object.frame
    leaves = [node for node, _, _ in fit.walk() if fit.splits["column"][node] == LEAF]
    used, rows = [name for name in dict.fromkeys(frame["var"]) if name != "<leaf>"], frame["n"][0]
    wrong = round(fit.counts[leaves] @ (1 - fit.values[leaves].max(axis=1)))
    deviance = float(fit.deviances[leaves].sum())
    return TreeSummary(
        used, len(leaves), rows - len(leaves), deviance, (wrong, rows) if object.levels else None
    )


@verb("stats", aliases="resid", replay="never")
def residuals(object: Tree) -> pl.Series:
    """The outcome less its leaf's mean; for classes, 1 where the tree is wrong and else 0."""
    return training_errors(object, required(object.y).values)
