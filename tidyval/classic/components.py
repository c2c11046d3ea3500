"""The pls package's `pcr` and `plsr`."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import Fit, Table, Unlisted, encoded, read_given, unlisted_spec
from tidyval.classic.inputs import matrix_like
from tidyval.classic.text import frame_lines, labelled, numbered_columns
from tidyval.core.arguments import check_choice, check_flag, check_whole, one_or_more
from tidyval.core.arrays import Floats
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.frames import frame_of, from_floats, to_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, as_frame
from tidyval.core.names import make_unique
from tidyval.core.threads import blas_for
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, EngineFit, Task
from tidyval.parsnip.engines.classes import softmax
from tidyval.parsnip.engines.columns import variances
from tidyval.parsnip.engines.linear_fit import INTERCEPT
from tidyval.parsnip.stats_subset import Subset
from tidyval.parsnip.training import fit_training, predict_arrays
from tidyval.random.stream import current_stream
from tidyval.recipes.projections import covarying_axes, principal_axes
from tidyval.recipes.redundancy import centred
from tidyval.verbs.methods import MvrVerbs

_CELLS_AT_ONCE = 2**15


@frozen
class ComponentsFit(EngineFit):
    """Components are `(x - center) / scale @ projection`, and `slopes` turns them into outcomes.

    `explained` has, for each component, its shares of the predictors' and the outcome's variance.
    """

    names: tuple[str, ...]
    center: Floats
    scale: Floats
    projection: Floats
    slopes: Floats
    means: Floats
    explained: Floats

    def scores(self, x: Floats) -> Floats:
        return (x - self.center) @ (self.projection / self.scale[:, None])

    def path(self, x: Floats) -> Floats:
        """The predictions of one outcome with one component, two and so on, a row for each."""
        slopes = np.cumsum(self.projection.T * self.slopes, axis=0) / self.scale
        return np.asarray(slopes @ (x - self.center).T + self.means)

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        scores, counts = self.scores(x.values), [each.get("ncomp") for each in submodels]
        cuts = [slice(None if count is None else int(count)) for count in counts]
        values = np.array([scores[:, cut] @ self.slopes[cut] + self.means for cut in cuts])
        if len(self.means) == 1:
            return Predictions(numeric=values[..., 0])
        return Predictions(classes=values.argmax(axis=2), probabilities=softmax(values))

    def __repr__(self) -> str:
        return f"Regression on {len(self.slopes)} components of {len(self.names)} columns"


class _Reduced(NamedTuple):
    """`table` has the cross-products of the standardised predictors and the centred outcomes."""

    center: Floats
    spreads: Floats
    means: Floats
    table: Floats


def _reduced(x: Floats, y: Floats, names: tuple[str, ...], scale: bool) -> _Reduced:
    from tidyval.numerics.least_squares import upper_triangle

    width, table = len(names), np.empty((len(x), x.shape[1] + y.shape[1]), order="F")
    table[:, :width], table[:, width:] = x, y
    table, means = centred(table)
    spreads = np.sqrt(variances(x, names)) if scale else np.ones(width)
    if not spreads.all():
        constant = listing(names[at] for at in np.flatnonzero(spreads == 0))
        raise DataError(f"{constant} is constant, so it cannot be scaled. Drop it.")
    if scale:
        table[:, :width] /= spreads
    table = upper_triangle(table) if len(table) > 4 * table.shape[1] else table
    if not (table[:, :width].any() and table[:, width:].any()):
        raise DataError("The outcome or every predictor is constant, so there is nothing to fit.")
    return _Reduced(means[:width], spreads, means[width:], table)


def _regressed(
    parts: Sequence[_Reduced], names: tuple[str, ...], method: str, count: int
) -> list[ComponentsFit]:
    """A fit to each part. Those of a cross-validation are small, so they are made together."""
    tables = np.zeros((len(parts), *max(part.table.shape for part in parts)))
    for table, part in zip(tables, parts, strict=True):
        table[: len(part.table)] = part.table
    x, y = tables[..., : len(names)], tables[..., len(names) :]
    # Components past the rank of the data, or past a perfect fit, are zero and add nothing.
    if method == "pcr":
        projections = np.zeros((len(parts), len(names), count))
        for projection, (axes, sizes) in zip(projections, map(principal_axes, x), strict=True):
            found = min(count, int((sizes > 1e-12 * sizes[0]).sum()))
            projection[:, :found] = axes[:, :found]
            if found < count:
                note_correction("a component with no variance adds nothing")
    else:
        projections = covarying_axes(x, y, count, len(names))
    scores = (x @ projections).mT
    squares = np.where(projections.any(axis=1), np.vecdot(scores, scores), 1)[..., None]
    on_x, on_y = scores @ x, scores @ y
    shares = [
        (on**2 / squares).sum(axis=2) / (v**2).sum(axis=(1, 2))[:, None]
        for on, v in ((on_x, x), (on_y, y))
    ]
    each = zip(parts, projections, on_y / squares, np.stack(shares, axis=1), strict=True)
    return [
        ComponentsFit(names, part.center, part.spreads, projection, slopes, part.means, explained)
        for part, projection, slopes, explained in each
    ]


class Components(Unlisted):
    """Classes are fitted as indicators, whose softmax gives their probabilities, as in caret."""

    model = "mvr"
    name = "pls"
    modes = ("regression", "classification")
    engine_arguments = MappingProxyType({"method": "plsr", "ncomp": None, "scale": False})
    submodels = ("ncomp",)
    missing = "omitted"

    def fit(self, task: Task, arguments: Arguments) -> ComponentsFit:
        x, y = task.x, task.y.values[:, None]
        most, count = max(min(x.height - 1, len(x.names)), 1), arguments["ncomp"]
        count = most if count is None else check_whole(count, "ncomp", 1, most)
        y = (y == np.arange(len(task.y.levels))).astype(np.float64) if task.y.levels else y
        scale = check_flag(arguments["scale"], "scale")
        whole = _reduced(x.values, y, x.names, scale)
        return _regressed([whole], x.names, arguments["method"], count)[0]


@frozen
class Mvr(MvrVerbs, Fit):
    """A regression on components. `errors` has the mean squared errors with 0, 1, 2... of them."""

    fit: ComponentsFit
    errors: dict[str, Floats]

    @property
    def ncomp(self) -> int:
        return len(self.fit.slopes)

    @property
    def scores(self) -> pl.DataFrame:
        return numbered_columns("Comp ", self.fit.scores(self.rows.values))

    def __repr__(self) -> str:
        lines = []
        if "CV" in self.errors:
            lines += ["VALIDATION: RMSEP", *frame_lines(RMSEP(self), 4), ""]
        shares = (100 * self.fit.explained.cumsum(axis=1)).T.round(2)
        counts = [f"{at + 1} comps" for at in range(self.ncomp)]
        table = labelled("", counts, ["X", self.model.target.name], shares)
        return "\n".join([*lines, "TRAINING: % variance explained", *frame_lines(table)])


def _mvr(
    method: str, formula: str, ncomp: Any, data: Any, subset: Any, scale: bool, validation: str,
    segments: int | None,
) -> Mvr:  # fmt: skip
    check_choice(validation, "validation", ("none", "CV", "LOO"))
    if segments is not None and validation != "CV":
        raise ArgumentError("`segments` goes with validation='CV'.")
    spec = unlisted_spec(Components(), "regression", method=method, ncomp=ncomp, scale=scale)
    training = read_given(None, None, formula, data, subset).training(spec)
    x, y = training.task.x, training.task.y.values
    rows, folds = len(y), np.arange(len(y))
    if validation == "CV":
        count = check_whole(10 if segments is None else segments, "segments", 2, rows)
        folds[current_stream().indices(rows)] = np.arange(rows) % count
    if validation != "none":
        most = max(min(rows - np.bincount(folds).max() - 1, len(x.names)), 1)
        ncomp = most if ncomp is None else min(check_whole(ncomp, "ncomp"), most)
        spec = unlisted_spec(Components(), "regression", method=method, ncomp=ncomp, scale=scale)
    model = fit_training(spec, training)
    fit = model.fit
    assert isinstance(fit, ComponentsFit)
    with blas_for(*x.matrix.shape):
        errors = {"train": np.append(y.var(), ((fit.path(x.values) - y) ** 2).mean(axis=1))}
    if validation != "none":
        held_out, everywhere = np.zeros((2, ncomp))
        numbers = range(folds.max() + 1)
        step = _CELLS_AT_ONCE // (min(rows, 4 * len(x.names) + 4) * (len(x.names) + 1)) + 1
        with blas_for(*x.matrix.shape):
            for start in numbers[::step]:
                helds = [folds == fold for fold in numbers[start : start + step]]
                parts = [_reduced(x.values[~h], y[~h, None], x.names, scale) for h in helds]
                for held, part in zip(
                    helds, _regressed(parts, x.names, method, ncomp), strict=True
                ):
                    squares = (part.path(x.values) - y) ** 2
                    held_out += squares @ held / rows
                    everywhere += squares.sum(axis=1) * (np.count_nonzero(held) / rows**2)
        of_mean = y.var() * (rows / (rows - 1)) ** 2
        errors["CV"] = np.append(of_mean, held_out)
        errors["adjCV"] = np.append(of_mean, held_out + errors["train"][1:] - everywhere)
    return Mvr(model, x, fit, errors)


@verb("pls", formulas="formula", rows="subset")
def pcr(
    formula: str,
    ncomp: int | None = None,
    *,
    data: Data,
    subset: Subset | None = None,
    scale: bool = False,
    validation: str = "none",
    segments: int | None = None,
) -> Mvr:
    """Regress on the first `ncomp` principal components of the predictors, by default on all.

    `scale` standardises the predictors. `validation` is "none", "LOO", or "CV" with 10 random
    `segments` by default. The sign of a component is arbitrary.

    >>> fit = tv.classic.pcr("mpg ~ .", data=tv.data("mtcars"), scale=True, validation="LOO")
    >>> fit.RMSEP()["CV"].arg_min()
    3
    """
    return _mvr("pcr", formula, ncomp, data, subset, scale, validation, segments)


@verb("pls", formulas="formula", rows="subset")
def plsr(
    formula: str,
    ncomp: int | None = None,
    *,
    data: Data,
    subset: Subset | None = None,
    scale: bool = False,
    validation: str = "none",
    segments: int | None = None,
) -> Mvr:
    """Regress on partial least squares components, which follow the outcome. See `pcr`.

    >>> tv.classic.plsr("mpg ~ .", 2, data=tv.data("mtcars")).scores.shape
    (32, 2)
    """
    return _mvr("plsr", formula, ncomp, data, subset, scale, validation, segments)


@verb("pls")
def MSEP(object: Mvr, estimate: str | None = None, newdata: Data | None = None) -> pl.DataFrame:
    """The mean squared error with each number of components, `comps`, from none up.

    `estimate` is "train", "CV", "adjCV" or, with `newdata`, "test". By default it is the last of
    those that can be had, and "CV" comes with "adjCV".

    >>> tv.classic.pcr("mpg ~ .", 2, data=tv.data("mtcars")).MSEP().columns
    ['comps', 'train']
    """
    errors, design = dict(object.errors), object.model.encoder.design
    if newdata is not None:
        assert design is not None
        path = object.fit.path(encoded(object, newdata).values)
        y = to_floats(design.outcome(as_frame(newdata, "newdata")))
        squares = (np.vstack([np.broadcast_to(object.fit.means, len(y)), path]) - y) ** 2
        errors["test"] = squares[:, ~np.isnan(squares).any(axis=0)].mean(axis=1)
    names = [[*errors][-1] if estimate is None else check_choice(estimate, "estimate", errors)]
    names = ["CV", "adjCV"] if estimate is None and names == ["adjCV"] else names
    return pl.DataFrame({"comps": range(object.ncomp + 1)} | {name: errors[name] for name in names})


@verb("pls")
def RMSEP(object: Mvr, estimate: str | None = None, newdata: Data | None = None) -> pl.DataFrame:
    """The square root of `MSEP`.

    >>> round(tv.classic.pcr("mpg ~ .", 2, data=tv.data("mtcars")).RMSEP()["train"][0], 3)
    5.932
    """
    return MSEP(object, estimate, newdata).with_columns(pl.exclude("comps").sqrt())


@verb("pls")
def R2(object: Mvr, estimate: str | None = None) -> pl.DataFrame:
    """The share of the outcome's variance that is explained, by the `estimate` "train" or "CV".

    >>> tv.classic.pcr("mpg ~ .", 2, data=tv.data("mtcars")).R2()["train"][0]
    0.0
    """
    known = [name for name in ("train", "CV") if name in object.errors]
    name = known[-1] if estimate is None else check_choice(estimate, "estimate", known)
    shares = 1 - object.errors[name] / object.errors["train"][0]
    return pl.DataFrame({"comps": range(object.ncomp + 1), name: shares})


@verb("pls")
def explvar(object: Mvr) -> dict[str, float]:
    """The percentage of the predictors' variance that each component holds.

    >>> round(tv.classic.pcr("mpg ~ .", data=tv.data("mtcars"), scale=True).explvar()["Comp 1"], 1)
    57.6
    """
    return {f"Comp {at + 1}": 100 * float(one) for at, one in enumerate(object.fit.explained[0])}


@verb("stats")
def predict(
    object: Mvr, newdata: Table | None = None, ncomp: int | Sequence[int] | None = None
) -> pl.Series | pl.DataFrame:
    """Predict with `ncomp` components; for several numbers, or by default all, a column each.

    `newdata` may also be a matrix of the model's own columns, dummies included.
    """
    given = range(1, object.ncomp + 1) if ncomp is None else one_or_more(ncomp)
    counts = list(dict.fromkeys(check_whole(each, "ncomp", 1, object.ncomp) for each in given))
    names = object.fit.names
    if isinstance(newdata, np.ndarray) or tuple(getattr(newdata, "columns", ())) == names:
        x = Predictors(matrix_like(names, newdata, "newdata", missing=True), names)
    else:
        x = encoded(object, newdata)
    made = predict_arrays(object.model, x, [{"ncomp": n} for n in counts])
    columns = list(map(from_floats, (f"{count} comps" for count in counts), made["numeric"]))
    return columns[0] if len(columns) == 1 else frame_of(columns)


@verb("stats")
def coef(object: Mvr, ncomp: int | None = None, intercept: bool = False) -> dict[str, float]:
    """The coefficients with `ncomp` components. As in R, they are for the scaled predictors."""
    fit = object.fit
    count = object.ncomp if ncomp is None else check_whole(ncomp, "ncomp", 1, object.ncomp)
    slopes = fit.projection[:, :count] @ fit.slopes[:count, 0]
    level = {INTERCEPT: float(fit.means[0] - fit.center / fit.scale @ slopes)}
    named = dict(zip(make_unique(fit.names), slopes.tolist(), strict=True))
    return level | named if check_flag(intercept, "intercept") else named


@verb("stats")
def summary(object: Mvr) -> Mvr:
    """The model itself, which prints its errors and the variance that it explains."""
    return object
