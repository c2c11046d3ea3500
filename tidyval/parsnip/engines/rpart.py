"""The rpart engine of `decision_tree`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_whole
from tidyval.core.arrays import Floats, Ints
from tidyval.core.collation import collation_key
from tidyval.core.corrections import corrects, note_correction
from tidyval.core.errors import ArgumentError, DataError, listing, warn
from tidyval.core.frozen import frozen
from tidyval.numerics.cart.layout import RankedColumns, Rules, TreeOutcome, blank_memory
from tidyval.numerics.sums import precise_sum
from tidyval.outcomes.numeric import NumericOutcome
from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Encoding, Engine, EngineFit, Takes, Task
from tidyval.parsnip.engines.rpart_text import node_table, printout
from tidyval.parsnip.engines.tree_arguments import (
    MAX_DEPTH,
    checked_cp,
    checked_depth,
    rpart_rules,
)
from tidyval.parsnip.training import ModelFit
from tidyval.random.stream import current_stream
from tidyval.verbs.generics import dispatch
from tidyval.verbs.methods import RpartFitVerbs

if TYPE_CHECKING:
    from tidyval.numerics.cart.pruned import PrunedTree


@frozen
class RpartFit(RpartFitVerbs, EngineFit):
    """A classification or regression tree. `folds` numbers the rows for its cross-validation.

    A class's total weight counts as at least `least_total`, which in R is 1.
    """

    row_data: ClassVar = ("x.matrix", "folds")
    row_summaries: ClassVar = ("held_out_errors",)

    tree: "PrunedTree"
    x: Predictors
    levels: tuple[str, ...]
    folds: Ints | None
    least_total: float = 0

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        from tidyval.numerics.cart.tally import by_column

        settings = [self._settings(values) for values in submodels]
        cps, depths = zip(*settings, strict=True)
        widest = self._submodel(min(cps), max(depths))
        leaves = widest.tree.leaves_under(by_column(x.values), settings)
        if not self.levels:
            return Predictions(numeric=widest.tree.values[:, 0].take(leaves))
        classes = widest.tree.grown.sums.argmax(axis=1)
        return Predictions(
            classes=classes.take(leaves), probabilities=widest.probabilities.take(leaves, axis=0)
        )

    def _settings(self, values: Arguments) -> tuple[float, int]:
        cp, depth = self.tree.cp, self.tree.rules.max_depth
        if "cost_complexity" in values:
            cp = checked_cp(values["cost_complexity"])
        return cp, checked_depth(values["tree_depth"]) if "tree_depth" in values else depth

    def _submodel(self, cp: float, depth: int) -> "RpartFit":
        if (cp, depth) == (self.tree.cp, self.tree.rules.max_depth):
            return self
        return replace(self, tree=self.tree.refitted(cp, depth))

    @cached_property
    def probabilities(self) -> Floats:
        """Each grown node's class shares.

        They are rounded as rpart's are, since ties between leaves decide the ROC curve.
        """
        sums = self.tree.grown.sums
        totals = [total or 1.0 for total in sums[0].tolist()]
        whole = float(np.add.reduce(totals))
        scaled = sums * [total / whole / max(total, self.least_total) for total in totals]
        shares: Floats = scaled / precise_sum(scaled.T)[:, None]
        return shares

    def prune(self, cp: float) -> "RpartFit":
        """Cut the tree back to the row of its `cptable` that holds at `cp`, as R's `prune` does."""
        pruned = replace(self, tree=self.tree.pruned(checked_cp(cp)))
        if "held_out_errors" in vars(self):
            vars(pruned)["held_out_errors"] = self.held_out_errors
        return pruned

    @cached_property
    def held_out_errors(self) -> tuple[Floats, Floats] | None:
        """`xerror` and `xstd` for the tree before any pruning."""
        whole = replace(self.tree, cp=self.tree.rules.cp)
        if self.folds is None or not len(whole.kept_splits):
            return None
        return whole.cross_validated(self.folds)

    @property
    def frame(self) -> pl.DataFrame:
        """One row for each node, in the order and with the numbers of the printout."""
        return node_table(self).frame

    @property
    def cptable(self) -> pl.DataFrame:
        """R's table of the subtrees. The cross-validation runs when this is asked for."""
        cps, splits, errors = self.tree.path()
        table = {"CP": cps, "nsplit": splits, "rel error": errors}
        if len(cps) > 1 and self.held_out_errors is not None:
            xerror, xstd = self.held_out_errors
            table |= {"xerror": xerror[: len(cps)], "xstd": xstd[: len(cps)]}
        return pl.DataFrame([*map(pl.Series, table, table.values())])

    def importance(self) -> pl.DataFrame:
        """As in R, equals come in the order of their names."""
        order = sorted(range(len(self.x.names)), key=lambda at: collation_key(self.x.names[at]))
        return importance_frame([self.x.names[at] for at in order], self.tree.importance()[order])

    def __repr__(self) -> str:
        return printout(self)


class Rpart(Engine):
    model = "decision_tree"
    name = "rpart"
    function = "rpart::rpart"
    modes = ("classification", "regression")
    main_arguments = MappingProxyType(
        {
            "cost_complexity": ("cp", 0.01),
            "tree_depth": ("maxdepth", MAX_DEPTH),
            "min_n": ("minsplit", None),
        }
    )
    engine_arguments = MappingProxyType(
        {
            "minbucket": None,
            "maxsurrogate": 5,
            "usesurrogate": 2,
            "xval": 10,
            "parms": None,
            "model": None,
        }
    )
    submodels = ("cost_complexity", "tree_depth")
    encoding = Encoding("none")
    takes = Takes.WEIGHTS
    missing = "taken"

    def fit(self, task: Task, arguments: Arguments) -> RpartFit:
        return self._fitted(task, arguments, with_folds=True)

    def fit_for(
        self, task: Task, arguments: Arguments, submodels: Sequence[Arguments]
    ) -> EngineFit:
        return self._fitted(task, arguments, with_folds=False)

    def _fitted(self, task: Task, arguments: Arguments, *, with_folds: bool) -> RpartFit:
        from tidyval.numerics.cart.pruned import PrunedTree

        if arguments["model"] not in (None, True):
            raise ArgumentError(
                "`model` can only be True: a tree keeps its rows until it is stored."
            )
        surrogates = check_whole(arguments["maxsurrogate"], "maxsurrogate", 0, 2**31)
        use = check_whole(arguments["usesurrogate"], "usesurrogate", 0, 2)
        xval = check_whole(arguments["xval"], "xval", 0, 2**31)
        if xval == 1:
            raise ArgumentError("`xval` must be 0, for no cross-validation, or at least 2.")
        rules = rpart_rules(arguments, len(task.y.values))._replace(
            entropy=_uses_entropy(arguments["parms"], task.y),
            surrogates=surrogates if use else 0,
            majority=use == 2,
        )
        if task.route == "formula" and any(len(block.parts) > 1 for block in task.blocks):
            note_correction("a tree splits on an interaction's columns")
        if task.route == "xy" and any(name.startswith("`") for name in task.x.names):
            note_correction("a tree takes odd names from a workflow's formula")
        data, target = rpart_arrays(task)
        _check_subsets(task.x, data, target, rules)
        folds = current_stream().indices(len(target.y)) % xval if xval and with_folds else None
        if xval and not with_folds:
            current_stream().skip_permutation(len(target.y))
        if (key := ("rpart memory", rules.entropy)) not in task.cache:
            task.cache[key] = blank_memory(data, notes=True)
        tree = PrunedTree.fitted(data, target, rules, None, task.cache[key], surrogates)
        is_light = target.classes and any(0 < total < 1 for total in tree.grown.sums[0].tolist())
        least = float(is_light and not corrects("tree probabilities with small weights"))
        return RpartFit(tree, replace(task.x, matrix=data.x.T), task.y.levels, folds, least)

    def covering(self, submodels: Sequence[Arguments]) -> Arguments:
        widest = {"cost_complexity": (min, checked_cp), "tree_depth": (max, checked_depth)}
        return {
            name: pick(check(values[name]) for values in submodels)
            for name, (pick, check) in widest.items()
            if name in submodels[0]
        }


def rpart_arrays(task: Task) -> tuple[RankedColumns, TreeOutcome]:
    """The task's ranked rows, without those in which every predictor is missing."""
    from tidyval.outcomes.tree_inputs import rpart_columns, target_of

    if "rpart" not in task.cache:
        x, y, weights = task.x, task.y, task.weights
        # Most often the first column alone shows that every row has a predictor.
        if np.count_nonzero(np.isnan(x.values[:, 0])):
            keep = ~np.asarray(np.isnan(x.values).all(axis=1))
            if not (keep if weights is None else weights[keep]).any():
                raise DataError(
                    "Every predictor is missing in every row, so there is nothing to fit."
                )
            if not keep.all():
                warn(f"{(~keep).sum()} of {len(keep)} rows have no predictor, and are left out.")
                x, y = x.rows(keep), replace(y, values=y.values[keep])
                weights = None if weights is None else weights[keep]
        task.cache["rpart"] = rpart_columns(x), target_of(y, weights)
    arrays: tuple[RankedColumns, TreeOutcome] = task.cache["rpart"]
    return arrays


def importance_frame(names: Sequence[str], values: Floats) -> pl.DataFrame:
    """The predictors that were used, the most important first."""
    frame = pl.DataFrame({"Variable": names, "Importance": values}).filter(pl.col("Importance") > 0)
    return frame.sort("Importance", descending=True, maintain_order=True)


def _uses_entropy(parms: object, y: Outcome) -> bool:
    if parms is None:
        return False
    if not isinstance(parms, Mapping) or list(parms) != ["split"] or isinstance(y, NumericOutcome):
        raise ArgumentError(
            "`parms` can only be {'split': 'gini'} or {'split': 'information'}, for "
            "classification. For priors or losses, use case weights."
        )
    return check_choice(parms["split"], "split", ("gini", "information")) == "information"


def _check_subsets(x: Predictors, data: RankedColumns, target: TreeOutcome, rules: Rules) -> None:
    if target.classes <= 2:
        return
    large = np.flatnonzero(data.nominal & (np.diff(data.offsets) > rules.exhaustive_levels))
    if len(large):
        raise DataError(
            f"With more than two classes a tree tries every subset of a factor's levels, and "
            f"{listing(x.names[at] for at in large)} has more than {rules.exhaustive_levels}. "
            "Pool them with step_other(), or use step_dummy()."
        )


def tree_of(object: object, function: str) -> RpartFit:
    """The tree inside a fitted model or workflow."""
    if hasattr(object, "extract_fit_engine"):
        object = dispatch("extract_fit_engine", object)
    if isinstance(object, ModelFit):
        object = object.fit
    if not isinstance(object, RpartFit):
        raise ArgumentError(
            f"{function}() needs a fitted decision_tree(), not a {type(object).__name__}."
        )
    return object


def pruning_path(object: object) -> pl.DataFrame:
    """The subtrees of a fitted `decision_tree`, from the root alone up to the tree itself.

    A row's tree is the best from its `cost_complexity` up to that of the row before. `rel_error`
    is its training error as a share of the root's; `xerror` and `xstd` are that error under the
    engine's own cross-validation, and its standard error.

    >>> fit = tv.decision_tree("classification").fit("Species ~ .", tv.data("iris"))
    >>> tv.pruning_path(fit).select("cost_complexity", "leaves").rows()
    [(0.5, 1), (0.44, 2), (0.01, 3)]
    """
    table = tree_of(object, "pruning_path").cptable
    names = {"CP": "cost_complexity", "nsplit": "leaves", "rel error": "rel_error"}
    return table.with_columns(pl.col("nsplit") + 1).rename(names)
