"""The C50 package's `C5.0`, `C5.0Control` and `C5imp`."""

from collections.abc import Mapping
from typing import Any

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
)
from tidyval.core.arguments import check_choice, check_flag, check_options, check_whole
from tidyval.core.collation import sort_strings
from tidyval.core.errors import ArgumentError, warn
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector
from tidyval.core.printing import table_lines
from tidyval.parsnip.engines.c5 import CONTROLS, MOST_TRIALS, C5Boosting, C5Fit, draw_seed
from tidyval.parsnip.models import boost_tree
from tidyval.parsnip.spec import set_engine
from tidyval.parsnip.stats_subset import Subset
from tidyval.parsnip.training import ModelFit, predict_arrays
from tidyval.verbs.generics import dispatch
from tidyval.verbs.methods import C5Verbs
from tidyval.verbs.record import Recorded


class C5WithGaps(Unlisted, C5Boosting):
    """Only parsnip's formula leaves out the incomplete rows."""

    missing = "taken"


@frozen
class C5(C5Verbs, Fit):
    """`size` has each tree's number of leaves, and `trials` how many trees were wanted and kept."""

    parity = "C5.0"

    @property
    def size(self) -> list[int]:
        return _engine_fit(self).size

    @property
    def trials(self) -> dict[str, float]:
        fit = _engine_fit(self)
        return {"Requested": fit.requested, "Actual": len(fit.boosted.trees)}


@frozen
class C5Summary(Recorded):
    """`output` is the report: the trees, their training errors, and the use of the predictors."""

    output: str

    def __repr__(self) -> str:
        return self.output


def _engine_fit(object: object) -> C5Fit:
    if isinstance(object, Fit):
        object = object.model
    if isinstance(object, ModelFit):
        object = object.fit
    elif hasattr(object, "extract_fit_engine"):
        object = dispatch("extract_fit_engine", object)
    if not isinstance(object, C5Fit):
        raise ArgumentError(f"This needs a fitted C5.0 model, not a {type(object).__name__}.")
    return object


@verb("C50", name="C5.0Control")
def C5_0Control(
    *,
    noGlobalPruning: bool = False,
    CF: float = 0.25,
    minCases: int = 2,
    seed: int | None = None,
    earlyStopping: bool = True,
) -> dict[str, Any]:
    """How `C5_0` grows its trees.

    A test must leave `minCases` rows in two branches. A lower confidence factor `CF` prunes more,
    and `noGlobalPruning` skips the last round of pruning. With `earlyStopping`, boosting ends once
    a tree is nearly perfect or useless. The trees do not depend on `seed`; without one, R's draw
    of it moves the stream.

    >>> tv.classic.C5_0Control(minCases=10)["minCases"]
    10
    """
    return {
        "noGlobalPruning": noGlobalPruning, "CF": CF, "minCases": minCases,
        "seed": draw_seed() if seed is None else seed, "earlyStopping": earlyStopping,
    }  # fmt: skip


@verb("C50", name="C5.0", formulas=("x", "formula"), rows="subset")
def C5_0(
    x: str | Table | None = None,
    y: Table | None = None,
    *,
    formula: str | None = None,
    data: Data | None = None,
    trials: int = 1,
    weights: str | Vector | None = None,
    subset: Subset | None = None,
    control: Mapping[str, Any] | None = None,
) -> C5:
    """Quinlan's classification tree of `formula` and `data`, or of predictors `x` and classes `y`.

    More than one of `trials` boosts it. `control` is from `C5_0Control`. Predictors may be missing.
    `weights` and `subset` are those of `tv.lm`.

    >>> tv.classic.C5_0("Species ~ .", tv.data("iris")).size
    [4]
    """
    given = read_given(x, y, formula, data, subset, weights)
    spec = boost_tree("classification", trees=check_whole(trials, "trials", 1, MOST_TRIALS))
    settings = check_options(control, {**CONTROLS, "minCases": 2}, "control")
    return C5(*given.fit(set_engine(spec, C5WithGaps(), control=settings)))


@verb("stats")
def predict(
    object: C5, newdata: Table | None = None, trials: int | None = None, type: str = "class"
) -> pl.Series | pl.DataFrame:
    """The classes, or with `type="prob"` their probabilities, from the first `trials` trees."""
    kept = len(_engine_fit(object).boosted.trees)
    trees = kept if trials is None else check_whole(trials, "trials")
    if trees > kept:
        warn(f"`trials` is {trees}, but the model has {kept}, so {kept} is used.")
    shaped = (
        class_chances if check_choice(type, "type", ("class", "prob")) == "prob" else best_guess
    )
    return shaped(
        object, predict_arrays(object.model, encoded(object, newdata), [{"trees": trees}])
    )


@verb("C50")
def C5imp(object: C5 | Any, metric: str = "usage", pct: bool = True) -> pl.DataFrame:
    """Each predictor's importance in a fit of `C5_0` or of the engine, the greatest first.

    The `metric` "usage" is the percentage of training rows whose value is tested. "splits" counts
    the tests, with `pct` as a percentage.

    >>> tv.classic.C5imp(tv.classic.C5_0("Species ~ .", tv.data("iris"))).row(1)
    ('Petal.Width', 66.67)
    """
    fit = _engine_fit(object)
    table = fit.importance().rename({"Importance": "Overall"})
    if check_choice(metric, "metric", ("usage", "splits")) == "splits":
        counts = fit.splits()
        scores = counts * (100 / max(counts.sum(), 1) if check_flag(pct, "pct") else 1.0)
        names = table["Variable"]
        order = [*sort_strings(names.filter(counts > 0)), *names.filter(counts == 0)]
        table = table.with_columns(Overall=scores)[[fit.x.names.index(name) for name in order]]
    return table.sort("Overall", descending=True, maintain_order=True)


def _evaluation(fit: C5Fit) -> list[str]:
    from tidyval.numerics.c5.boosting import leaves_of

    trees, errors, confusion = fit.boosted.trees, fit.boosted.errors, fit.boosted.confusion
    trials, sizes = [*map(str, range(len(trees)))], [str(leaves_of(tree)) for tree in trees]
    if len(trees) > 1:
        trials, sizes, errors = (
            [*trials, "boost"],
            [*sizes, ""],
            (*errors, fit.rows - confusion.trace()),
        )
    shares = [f"{count}({100 * count / fit.rows:4.1f}%)" for count in errors]
    table = [["Trial", *trials], ["Size", *sizes], ["Errors", *shares]]
    counts = confusion[: len(fit.levels), : len(fit.levels)].T
    classified = (
        [level, *map(str, column)] for level, column in zip(fit.levels, counts, strict=True)
    )
    return [
        f"Evaluation on training data ({fit.rows} cases):", "",
        *table_lines(table if len(trees) > 1 else table[1:], left=0, gap=3), "",
        *table_lines([["classified as", *fit.levels], *classified], gap=3),
    ]  # fmt: skip


@verb("stats", replay="never")
def summary(object: C5 | C5Fit) -> C5Summary:
    """The trees, with each leaf's weight and errors, and how they do on the training rows."""
    from tidyval.parsnip.engines.c5_text import tree_lines

    fit, lines = _engine_fit(object), list[str]()
    for trial, tree in enumerate(fit.boosted.trees):
        lines += [f"-----  Trial {trial}:  -----", ""] if len(fit.boosted.trees) > 1 else []
        lines += ["Decision tree:", "", *tree_lines(tree, fit.x, fit.levels), ""]
    usage = [f"{share:6.2f}%  {name}" for name, share in C5imp(fit).rows() if share]
    return C5Summary("\n".join([*lines, *_evaluation(fit), "", "Attribute usage:", "", *usage]))
