"""The C5.0 engine of `decision_tree` and `boost_tree`."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag, check_number, check_options, check_whole
from tidyval.core.arrays import Ints
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.frozen import frozen
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Encoding, Engine, EngineFit, Missing, Takes, Task
from tidyval.parsnip.engines.tree_arguments import at_most
from tidyval.random.stream import current_stream
from tidyval.verbs.methods import C5FitVerbs

if TYPE_CHECKING:
    from tidyval.numerics.c5.boosting import Boosted
    from tidyval.numerics.c5.layout import Cases

MOST_TRIALS = 100
_MOST_LEVELS = 1000
_SEEDS = 4096
_LARGEST = float(np.finfo(np.float32).max) / 2
CONTROLS = MappingProxyType(
    {"CF": 0.25, "noGlobalPruning": False, "earlyStopping": True, "seed": None}
)


@frozen
class C5Fit(C5FitVerbs, EngineFit):
    """One tree or several that vote. `x` has the predictors' names and levels, and no rows."""

    boosted: "Boosted"
    x: Predictors
    levels: tuple[str, ...]
    requested: int

    @property
    def rows(self) -> int:
        return int(self.boosted.confusion.sum())

    @property
    def size(self) -> list[int]:
        """Each tree's leaves. As in R, the empty ones count only if one tree was asked for."""
        from tidyval.numerics.c5.boosting import leaves_of

        if self.requested == 1:
            return [int((self.boosted.trees[0].nodes[:, 0] < 0).sum())]
        return list(map(leaves_of, self.boosted.trees))

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        from tidyval.numerics.c5.boosting import vote

        trees = self.boosted.trees
        asked = (check_whole(each.get("trees", len(trees)), "trees") for each in submodels)
        classes, chances = vote(trees, x.values, [min(size, len(trees)) for size in asked])
        return Predictions(classes=classes, probabilities=chances[..., : len(self.levels)])

    def splits(self) -> Ints:
        """How many tests there are of each predictor."""
        columns = np.concatenate([tree.nodes[:, 0] for tree in self.boosted.trees])
        return np.bincount(columns[columns >= 0], minlength=len(self.x.names))

    def importance(self) -> pl.DataFrame:
        """The percentage of the training rows whose value of each predictor is tested."""
        usage = [float(f"{100 * count / self.rows:.2f}") for count in self.boosted.usage]
        return pl.DataFrame({"Variable": self.x.names, "Importance": usage})

    def __repr__(self) -> str:
        sizes, count = self.size, len(self.boosted.trees)
        lines = ["Classification Tree", f"Number of samples: {self.rows}"]
        lines += [f"Number of predictors: {len(self.x.names)}", ""]
        if self.requested > 1:
            cut_short = f" requested; {count} used due to early stopping"
            ending = cut_short if count < self.requested else ""
            lines.append(f"Number of boosting iterations: {self.requested}{ending}")
        title = "Tree size" if count == 1 else "Average tree size"
        return "\n".join([*lines, f"{title}: {round(sum(sizes) / count, 1):g}"])


def _cases(task: Task) -> "Cases":
    from tidyval.numerics.c5.boosting import cases_of

    x, places = task.x, range(len(task.x.names))
    levels = np.array([len(x.levels.get(at, ())) for at in places])
    if (levels > _MOST_LEVELS).any():
        many = listing(x.names[at] for at in np.flatnonzero(levels > _MOST_LEVELS))
        raise DataError(f"{many} has over {_MOST_LEVELS} levels. Pool them with step_other().")
    if (is_huge := abs(x.values) > _LARGEST).any():
        raise DataError(f"{x.named(is_huge)} is too large for single precision. Rescale it.")
    return cases_of(x.values, levels, np.array([at in x.ordered for at in places]), task.y.values)


def draw_seed() -> int:
    """R draws a seed for the sampling of rows, whether or not it samples."""
    return int(current_stream().indices(_SEEDS, 1)[0])


class C5Tree(Engine):
    model = "decision_tree"
    name = "C5.0"
    function = "parsnip::C5.0_train"
    modes = ("classification",)
    main_arguments = MappingProxyType({"min_n": ("minCases", None)})
    engine_arguments = MappingProxyType({**CONTROLS, "control": None})
    encoding = Encoding("none", "variables")
    takes = Takes.WEIGHTS
    missing: Missing = "omitted by formula"
    parity = "C5.0"

    def fit(self, task: Task, arguments: Arguments) -> C5Fit:
        from tidyval.numerics.c5.boosting import Settings, boost

        # As in R, `min_n` goes before the `minCases` of a `control`.
        least, rows = arguments["min_n"], len(task.y.values)
        given = {name: arguments[name] for name in CONTROLS} | {"minCases": 2}
        control = check_options(arguments["control"], given, "control")
        settings = Settings(
            check_whole(arguments.get("trees", 1), "trees", 1, MOST_TRIALS),
            at_most(control["minCases"] if least is None else least, "min_n", rows, "rows"),
            check_number(control["CF"], "CF", 0, 1),
            not check_flag(control["noGlobalPruning"], "noGlobalPruning"),
            check_flag(control["earlyStopping"], "earlyStopping"),
        )
        if arguments.get("sample_size"):
            raise ArgumentError("C5.0 samples rows only in R. Add backend='r' to set_engine().")
        weights = np.ones(rows) if task.weights is None else task.weights / task.weights.mean()
        if not (weights > 1e-30).all():
            raise DataError("C5.0 needs case weights above zero. Drop the rows that have none.")
        if control["seed"] is None:
            draw_seed()
        if "C5.0" not in task.cache:
            task.cache["C5.0"] = _cases(task)
        classes = max(len(task.all_levels), len(task.y.levels))
        boosted = boost(task.cache["C5.0"], weights, classes, settings)
        x = Predictors(
            np.zeros((0, len(task.x.names))), task.x.names, task.x.levels, task.x.ordered
        )
        return C5Fit(boosted, x, task.y.levels, settings.trials)


class C5Boosting(C5Tree):
    model = "boost_tree"
    main_arguments = MappingProxyType(
        {"trees": ("trials", 15), "min_n": ("minCases", None), "sample_size": ("sample", 0)}
    )
    submodels = ("trees",)
