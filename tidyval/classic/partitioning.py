"""The rpart package's `rpart`, `prune` and `printcp`."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import (
    Fit,
    Table,
    best_guess,
    class_chances,
    predicted,
    read_given,
    training_errors,
)
from tidyval.classic.text import frame_lines, short
from tidyval.core.arguments import check_choice
from tidyval.core.errors import ArgumentError
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector
from tidyval.core.row_data import required
from tidyval.parsnip.engines.rpart import RpartFit
from tidyval.parsnip.models import decision_tree
from tidyval.parsnip.spec import set_args
from tidyval.parsnip.stats_subset import Subset
from tidyval.verbs.methods import RpartVerbs

_ENGINE_NAMES = {"minsplit": "min_n", "cp": "cost_complexity", "maxdepth": "tree_depth"}
_CONTROLS = ("minsplit", "minbucket", "cp", "maxsurrogate", "usesurrogate", "xval", "maxdepth")


@frozen
class Rpart(RpartVerbs, Fit):
    """A tree. `frame` has its nodes, and `cptable` its subtrees with their errors."""

    row_summaries = ("cptable", "variable_importance")

    @property
    def frame(self) -> pl.DataFrame:
        return extract_fit_engine(self).frame

    @cached_property
    def cptable(self) -> pl.DataFrame:
        return extract_fit_engine(self).cptable

    @cached_property
    def variable_importance(self) -> dict[str, float]:
        return dict(self.model.fit.importance().iter_rows())


@verb("rpart", name="rpart.control")
def rpart_control(
    minsplit: int | None = None,
    minbucket: int | None = None,
    cp: float = 0.01,
    *,
    maxsurrogate: int = 5,
    usesurrogate: int = 2,
    xval: int = 10,
    maxdepth: int = 30,
) -> dict[str, Any]:
    """How `rpart` grows a tree.

    A node needs `minsplit` rows to split, 20 by default, and a leaf `minbucket`, a third of that. A
    split must lower the error by the share `cp`. `xval` is the number of folds for `cptable`.

    >>> tv.classic.rpart_control(cp=0)["cp"]
    0
    """
    values = (minsplit, minbucket, cp, maxsurrogate, usesurrogate, xval, maxdepth)
    return {name: one for name, one in zip(_CONTROLS, values, strict=True) if one is not None}


@verb("rpart", formulas="formula", rows="subset", options=True)
def rpart(
    formula: str,
    data: Data,
    weights: str | Vector | None = None,
    subset: Subset | None = None,
    *,
    method: str | None = None,
    parms: Mapping[str, str] | None = None,
    control: Mapping[str, Any] | None = None,
    **options: Any,
) -> Rpart:
    """Grow a classification (`method="class"`) or regression ("anova") tree.

    `control`, or further arguments, are those of `rpart_control`. `parms={"split": "information"}`
    splits by entropy. Rows with missing predictors follow surrogate splits.

    >>> tv.classic.rpart("Species ~ .", tv.data("iris")).cptable["nsplit"].to_list()
    [0, 1, 2]
    """
    given = read_given(None, None, formula, data, subset, weights)
    methods = ("class", "anova") if given.mode == "regression" else ("class",)
    if method is not None and check_choice(method, "method", methods) == "class":
        given = given.with_classes()
    if not isinstance(control, Mapping | None) or (control and options):
        raise ArgumentError("Give the settings either in `control`, or as further arguments.")
    settings = {
        _ENGINE_NAMES.get(check_choice(name, "control", _CONTROLS), name): value
        for name, value in (control or options).items()
    }
    return Rpart(*given.fit(set_args(decision_tree(given.mode), parms=parms, **settings)))


@verb("tidyval")
def extract_fit_engine(x: Rpart) -> RpartFit:
    """The engine's own tree, which `rpart_plot` draws."""
    assert isinstance(x.model.fit, RpartFit)
    return x.model.fit


@verb("rpart")
def prune(tree: Rpart, cp: float) -> Rpart:
    """Cut the tree back to the row of its `cptable` that holds at `cp`."""
    return Rpart(replace(tree.model, fit=extract_fit_engine(tree).prune(cp)), tree.rows)


@verb("rpart")
def printcp(x: Rpart) -> pl.DataFrame:
    """Print the tree's `cptable`, with its variables and the error at its root, and return it.

    >>> table = tv.classic.rpart("mpg ~ wt", tv.data("mtcars"), xval=0).printcp()
    Regression tree:
    Variables actually used in tree construction: wt
    ...
    """
    frame, table = x.frame, x.cptable
    risk, rows = frame["dev"][0], frame["n"][0]
    used = " ".join(sorted({*frame["var"]} - {"<leaf>"}))
    numbers = pl.Series("", [str(at + 1) for at in range(table.height)])
    lines = [
        f"{'Classification' if x.levels else 'Regression'} tree:",
        f"Variables actually used in tree construction: {used}",
        "", f"Root node error: {short(risk, 5)}/{rows} = {short(risk / rows, 5)}", "", f"n= {rows}",
        "", *frame_lines(table.clone().insert_column(0, numbers), 5),
    ]  # fmt: skip
    print("\n".join(lines))
    return table


@verb("stats")
def predict(
    object: Rpart, newdata: Table | None = None, type: str | None = None
) -> pl.Series | pl.DataFrame:
    """Numbers; or for classes a frame of probabilities, and with `type="class"` the classes."""
    types = ("prob", "class") if object.levels else ("vector",)
    type = types[0] if type is None else check_choice(type, "type", types)
    return (class_chances if type == "prob" else best_guess)(object, predicted(object, newdata))


@verb("stats", aliases="resid", replay="never")
def residuals(object: Rpart) -> pl.Series:
    """The outcome less its leaf's mean; for classes, 1 where the tree is wrong and else 0."""
    return training_errors(object, required(extract_fit_engine(object).tree.target.y))
