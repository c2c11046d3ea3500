"""`preProcess`: caret's methods as a recipe, in caret's fixed order."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tidyval.caret.steps import Components, ImputeNearest, RoundedBoxCox, Uncorrelated, VaryingRange
from tidyval.core.arguments import check_choice, check_number, check_numbers, check_whole
from tidyval.core.arrays import Bools, Floats
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.frames import check_rows, pick
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector
from tidyval.core.printing import format_numbers
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.fitting import matrix_as_frame
from tidyval.recipes.selectors import all_numeric_predictors
from tidyval.recipes.shapes import replace_columns
from tidyval.recipes.specification import Recipe
from tidyval.recipes.step import Step
from tidyval.recipes.steps.distribution import YeoJohnson
from tidyval.recipes.steps.filters import NearZeroVariance, ZeroVariance
from tidyval.recipes.steps.impute import ImputeMedian
from tidyval.recipes.steps.impute_bag import ImputeBag
from tidyval.recipes.steps.scale import Center, Normalize, Scale
from tidyval.recipes.steps.transform import SpatialSign
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import PreProcessVerbs

_FILTERS = ("zv", "nzv", "corr")
_TITLES = {
    "BoxCox": "Box-Cox transformation",
    "YeoJohnson": "Yeo-Johnson transformation",
    "center": "centered",
    "scale": "scaled",
    "range": "re-scaling",
    "knnImpute": "nearest neighbor imputation",
    "bagImpute": "bagged tree imputation",
    "medianImpute": "median imputation",
    "pca": "principal component signal extraction",
    "spatialSign": "spatial sign transformation",
}
_BAGGED_TREES = 10


@frozen
class _BagImpute(ImputeBag):
    def start_sampling(self, known: Bools, x: Predictors) -> tuple[Bools, int]:
        """caret draws from the running stream, and only complete rows, where there are any."""
        complete = known & ~np.isnan(x.values).any(axis=1)
        rows = complete if complete.any() else known
        return rows, int(rows.sum())


class Options(NamedTuple):
    """The arguments of `preProcess` that tune its methods."""

    thresh: float = 0.95
    pcaComp: int | None = None
    k: int = 5
    freqCut: float = 95 / 5
    uniqueCut: float = 10
    cutoff: float = 0.9
    rangeBounds: Sequence[float] = (0, 1)


def checked_methods(method: object, name: str) -> tuple[str, ...]:
    """The methods that were named, and then those that they imply."""
    named = method if isinstance(method, list | tuple) else [method]
    methods = [check_choice(each, name, (*_FILTERS, *_TITLES)) for each in named]
    if len(imputations := {each for each in methods if each.endswith("Impute")}) > 1:
        raise ArgumentError(f"`{name}` has {listing(sorted(imputations))}. Choose one of them.")
    if "range" in methods:
        if clashing := [each for each in methods if each in ("center", "scale", "BoxCox")]:
            raise ArgumentError(f"`{name}` cannot have both 'range' and {listing(clashing)}.")
    elif {"pca", "spatialSign", "knnImpute"} & {*methods}:
        methods += ["center", "scale"]
    return tuple(dict.fromkeys(methods))


def steps_for(methods: Sequence[str], options: Options) -> tuple[Step[Any], ...]:
    """The steps, which work on numeric predictors alone. Making them draws no random number."""
    numbers = all_numeric_predictors()

    def on(id: str) -> dict[str, Any]:
        return {"terms": (numbers,), "id": id, "role": "predictor"}

    bounds = check_numbers(options.rangeBounds, "rangeBounds")
    if len(bounds) != 2 or bounds[0] >= bounds[1]:
        raise ArgumentError("`rangeBounds` must be a lower and a higher number.")
    cuts = (
        check_number(options.freqCut, "freqCut", 0),
        check_number(options.uniqueCut, "uniqueCut", 0, 100),
    )
    available: list[Step[Any]] = [
        ZeroVariance(None, **on("zv")),
        NearZeroVariance(*cuts, **on("nzv")),
        Uncorrelated(check_number(options.cutoff, "cutoff", 0, 1), **on("corr")),
        RoundedBoxCox((-2, 2), 3, **on("BoxCox")),
        YeoJohnson((-3, 3), 3, True, **on("YeoJohnson")),
        Center(True, **on("center")),
        Scale(True, 1, **on("scale")),
        Normalize(True, **on("normalize")),
        VaryingRange(bounds[0], bounds[1], False, **on("range")),
        ImputeNearest(check_whole(options.k, "k"), **on("knnImpute")),
        _BagImpute(numbers, _BAGGED_TREES, 1, **on("bagImpute")),
        ImputeMedian(**on("medianImpute")),
    ]
    wanted = set(methods)
    if {"center", "scale"} <= wanted:
        wanted ^= {"center", "scale", "normalize"}
    steps = [step for step in available if step.id in wanted]
    if "pca" in wanted:
        imputation = steps.pop() if any(each.endswith("Impute") for each in wanted) else None
        count = None if options.pcaComp is None else check_whole(options.pcaComp, "pcaComp")
        threshold = check_number(options.thresh, "thresh", 0, 1)
        steps.append(Components(threshold, count, imputation, **on("pca")))
    if "spatialSign" in wanted:
        if "pca" in wanted:
            raise ArgumentError("For the spatial sign of principal components, use a recipe.")
        steps.append(SpatialSign(False, **on("spatialSign")))
    return tuple(steps)


@frozen
class PreProcess(PreProcessVerbs):
    """What `preProcess` learned. `recipe` is the trained recipe behind it."""

    recipe: Recipe
    methods: tuple[str, ...]
    options: Options

    def _learned(self, *ids: str) -> Any:
        steps = self.recipe.require_trained().progress.steps
        return next((each.learned for each in steps if each.step.id in ids), None)

    def powers(self, method: str) -> dict[str, float]:
        """Each column's power in the `method` "BoxCox" or "YeoJohnson"."""
        return dict(self._learned(check_choice(method, "method", ("BoxCox", "YeoJohnson"))) or {})

    @property
    def columns(self) -> list[str]:
        """The columns that it was given."""
        return [name for name, roles in self.recipe.roles.items() if "predictor" in roles]

    @property
    def method(self) -> dict[str, list[str]]:
        """The columns that each method works on, and those that are ignored or removed."""
        inputs = self.recipe.require_trained().progress.inputs
        names = self.columns
        removed = [name for id in _FILTERS for name in self._learned(id) or ()]
        left_out = {*removed}
        used = [name for name in names if inputs[name].is_numeric() and name not in left_out]
        columns = {
            each: list(self._learned(each) if each in ("BoxCox", "YeoJohnson") else used)
            for each in self.methods
            if each not in _FILTERS
        }
        columns["ignore"] = [name for name in names if not inputs[name].is_numeric()]
        return columns | ({"remove": removed} if removed else {})

    @property
    def mean(self) -> dict[str, float] | None:
        lines = self._learned("center", "normalize")
        return lines and {name: line.center for name, line in lines.items()}

    @property
    def std(self) -> dict[str, float] | None:
        lines = self._learned("scale", "normalize")
        return lines and {name: line.divisor for name, line in lines.items()}

    @property
    def rotation(self) -> Floats | None:
        """The loadings, with a row for each column and a column for each component."""
        learned = self._learned("pca")
        return None if learned is None else learned.loadings

    @property
    def numComp(self) -> int | None:
        return None if self.rotation is None else self.rotation.shape[1]

    @property
    def parity(self) -> str:
        steps = (step.parity for step in self.recipe.steps if step.parity != "equal")
        return next(steps, "equal")

    def counts(self) -> dict[str, int]:
        """How many columns each method has, under the title that caret prints."""
        bounds = ", ".join(format_numbers([bound])[0] for bound in self.options.rangeBounds)
        titles = _TITLES | {"range": f"re-scaling to [{bounds}]"}
        return {titles.get(name, name): len(columns) for name, columns in self.method.items()}

    def __repr__(self) -> str:
        total, incomplete = self.recipe.require_trained().sizes
        names, rows = self.columns, total - incomplete
        past = {"ignore": "ignored", "remove": "removed"}
        counts = sorted(self.counts().items(), key=lambda item: item[0].lower())
        lines = [f"Created from {rows} samples and {len(names)} variables", "", "Pre-processing:"]
        lines += [f"  - {past.get(title, title)} ({count})" for title, count in counts]
        for id in ("BoxCox", "YeoJohnson"):
            if powers := self._learned(id):
                shown = ", ".join(f"{round(power, 2) + 0:g}" for power in powers.values())
                lines += ["", f"Lambda estimates for {_TITLES[id]}:", shown]
        if self.numComp is not None:
            percent = f"{100 * self.options.thresh:g} percent of the variance"
            needed = f"PCA needed {self.numComp} components to capture {percent}"
            given = f"PCA used {self.numComp} components as specified"
            lines += ["", needed if self.options.pcaComp is None else given]
        return "\n".join(lines)


def learn(x: pl.DataFrame, methods: tuple[str, ...], options: Options) -> PreProcess:
    check_rows(x, "x")
    if not any(dtype.is_numeric() for dtype in x.dtypes):
        raise DataError("`x` has no numeric column to process. See dummyVars() for factors.")
    roles = dict.fromkeys(x.columns, ("predictor",))
    recipe = Recipe(x, roles, steps_for(methods, options), strings_as_factors=False)
    return PreProcess(recipe.trained_on(x), methods, options)


@verb("caret")
def preProcess(
    x: Data | Vector,
    method: str | Sequence[str] = ("center", "scale"),
    thresh: float = 0.95,
    pcaComp: int | None = None,
    *,
    k: int = 5,
    freqCut: float = 95 / 5,
    uniqueCut: float = 10,
    cutoff: float = 0.9,
    rangeBounds: Sequence[float] = (0, 1),
) -> PreProcess:
    """Learn a transformation of the numeric columns, which `predict` then applies to any rows.

    Whatever their order in `method`, these run as: "zv", "nzv", "corr"; "BoxCox", "YeoJohnson";
    "center", "scale", "range"; "knnImpute", "bagImpute", "medianImpute"; "pca", "spatialSign".
    The last two and "knnImpute" centre and scale as well. Before resampling, pass the methods to
    `train` instead, which learns them anew in each resample.

    PCA keeps `pcaComp` components, or as many as hold the share `thresh` of the variance. `k` is
    for "knnImpute", `freqCut` and `uniqueCut` for "nzv", `cutoff` for "corr", and `rangeBounds` for
    "range".

    >>> data = pl.DataFrame({"a": [1, 2, 3]})
    >>> tv.caret.preProcess(data).predict(data)["a"].to_list()
    [-1.0, 0.0, 1.0]
    """
    options = Options(thresh, pcaComp, k, freqCut, uniqueCut, cutoff, rangeBounds)
    return learn(matrix_as_frame(x, "x"), checked_methods(method, "method"), options)


@verb("caret")
def predict(object: PreProcess, newdata: Data | Vector) -> pl.DataFrame:
    """Transform the columns that were learned from. Any others pass through."""
    frame, inputs = (
        matrix_as_frame(newdata, "newdata"),
        object.recipe.require_trained().progress.inputs,
    )
    columns = object.method
    unused = {*columns["ignore"], *columns.get("remove", ())}
    # The recipe wants every column that it was trained on, even one that no step reads.
    blanks = (
        pl.Series(name, dtype=inputs[name]).extend_constant(None, frame.height) for name in unused
    )
    made = object.recipe.applied_to(replace_columns(frame, blanks), for_prediction=True)
    if not unused and made.columns == frame.columns:
        return made
    ignored = set(columns["ignore"])
    changed = [made.get_column(name) for name in object.recipe.predictors if name not in ignored]
    gone = {*object.columns} - {*object.recipe.predictors}
    return replace_columns(pick(frame, (n for n in frame.columns if n not in gone)), changed)
