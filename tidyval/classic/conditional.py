"""partykit's `ctree`."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import (
    Fit,
    Table,
    best_guess,
    class_chances,
    encoded,
    predicted,
    read_given,
)
from tidyval.core.arguments import check_choice
from tidyval.core.errors import ArgumentError
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data
from tidyval.parsnip.engines.ctree import ConditionalTree
from tidyval.parsnip.models import decision_tree
from tidyval.parsnip.spec import set_args
from tidyval.parsnip.stats_subset import Subset
from tidyval.verbs.methods import CtreeVerbs

_ENGINE_NAMES = {"minsplit": "min_n", "maxdepth": "tree_depth"}


@frozen
class Ctree(CtreeVerbs, Fit):
    """A conditional inference tree. Print it to see its splits."""


@verb("partykit", replay="never")
def ctree_control(
    *,
    mincriterion: float = 0.95,
    minsplit: int = 20,
    minbucket: int = 7,
    maxdepth: int = 0,
    testtype: str = "Bonferroni",
    splitstat: str = "quadratic",
) -> dict[str, Any]:
    """How `ctree` grows a tree.

    A node splits if one less its p-value is above `mincriterion`; `testtype="Univariate"` leaves
    that unadjusted. It needs `minsplit` rows, and a leaf `minbucket`. A `maxdepth` of 0 is no
    limit. `splitstat="maximum"` cuts by the clearest class alone, as the party package does.

    >>> tv.classic.ctree_control(maxdepth=2)["minsplit"]
    20
    """
    sizes = {"minsplit": minsplit, "minbucket": minbucket, "maxdepth": maxdepth}
    return sizes | {"mincriterion": mincriterion, "testtype": testtype, "splitstat": splitstat}


@verb("partykit", formulas="formula", rows="subset", replay="never")
def ctree(
    formula: str,
    data: Data,
    subset: Subset | None = None,
    *,
    control: Mapping[str, Any] | None = None,
) -> Ctree:
    """Grow a tree for as long as some predictor in `formula` is clearly related to the outcome.

    `subset` picks rows of `data`, and `control` comes from `ctree_control`.

    >>> tree = tv.classic.ctree("Species ~ .", tv.data("iris"))
    >>> tree.predict(type="node").unique().to_list()
    [2, 5, 6, 7]
    """
    given = read_given(None, None, formula, data, subset)
    if not isinstance(control, Mapping | None):
        raise ArgumentError("`control` must come from ctree_control().")
    settings = {_ENGINE_NAMES.get(k, k): v for k, v in (control or ctree_control()).items()}
    return Ctree(*given.fit(set_args(decision_tree(given.mode, "partykit"), **settings)))


@verb("stats", replay="never")
def predict(
    object: Ctree, newdata: Table | None = None, type: str = "response"
) -> pl.Series | pl.DataFrame:
    """Numbers or classes; a frame of their chances for "prob"; or each row's printed "node"."""
    check_choice(type, "type", ("response", "node", *["prob"] * bool(object.levels)))
    if type == "node":
        tree = object.model.fit
        assert isinstance(tree, ConditionalTree)
        return pl.Series("node", tree.leaves(encoded(object, newdata)) + 1)
    return (class_chances if type == "prob" else best_guess)(object, predicted(object, newdata))
