"""leaps' `regsubsets`."""

from collections.abc import Sequence
from itertools import compress
from types import MappingProxyType
from typing import Any

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import Table, Unlisted, read_given, unlisted_spec
from tidyval.classic.inputs import as_table
from tidyval.core.arguments import check_choice, check_flag, check_whole, one_or_more
from tidyval.core.arrays import Bools, Floats
from tidyval.core.corrections import corrects
from tidyval.core.errors import ArgumentError, DataError, listing, warn
from tidyval.core.frames import frame_of, from_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector
from tidyval.core.names import make_unique
from tidyval.core.printing import table_lines
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, EngineFit, Takes, Task
from tidyval.parsnip.engines.linear_fit import INTERCEPT
from tidyval.parsnip.stats_subset import Subset
from tidyval.parsnip.training import ModelFit, predict_arrays
from tidyval.verbs.methods import RegsubsetsVerbs
from tidyval.verbs.record import Recorded

_MOST_FOR_EXHAUSTIVE = 50
_MOST_OF_A_SIZE = 1000
_METHODS = ("exhaustive", "backward", "forward", "seqrep")


@frozen
class SubsetsFit(EngineFit):
    """For each model, the chosen columns, the coefficients after an intercept, and the loss."""

    names: tuple[str, ...]
    method: str
    chosen: Bools
    coefficients: Floats
    rss: Floats
    total: float
    variance: float
    rows: int

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        most = len(self.rss)
        b = self.coefficients[[min(int(each.get("nvmax", most)), most) - 1 for each in submodels]]
        return Predictions(numeric=b[:, 1:] @ x.values.T + b[:, :1])

    def unused(self, submodels: Sequence[Arguments]) -> list[int]:
        most = len(self.rss)
        sizes = [min(int(each.get("nvmax", most)), most) - 1 for each in submodels]
        return np.flatnonzero(~self.chosen[sizes].any(axis=0)).tolist()

    def __repr__(self) -> str:
        sizes = ["", *map(str, self.chosen.sum(axis=1))]
        marks = [
            [name, *("*" if taken else "" for taken in column)]
            for name, column in zip(self.names, self.chosen.T, strict=True)
        ]
        return "\n".join([f"Selection Algorithm: {self.method}", *table_lines([sizes, *marks])])


def _replaced(triangle: Floats, most: int) -> Bools:
    from tidyval.numerics.subsets import sequential_replacement

    chosen, is_unswapped = sequential_replacement(triangle, most)
    firsts = np.tri(*chosen.shape, dtype=np.bool_)
    if (chosen != firsts)[is_unswapped].any() and not corrects(
        "seqrep reports the subset it found"
    ):
        chosen[is_unswapped] = firsts[is_unswapped]
    return chosen


def _searched(triangle: Floats, method: str, most: int, count: int) -> Bools:
    from tidyval.numerics import subsets

    if method == "exhaustive":
        return subsets.exhaustive(triangle, most, count)
    if method == "seqrep":
        if count > 1:
            raise ArgumentError("method='seqrep' finds one model of each size. Leave `nbest` out.")
        return _replaced(triangle, most)
    if count > 1:
        return subsets.best_on_the_way(triangle, most, count, method == "forward")
    return (subsets.forward if method == "forward" else subsets.backward)(triangle, most)


class Subsets(Unlisted):
    model = "regsubsets"
    name = "leaps"
    modes = ("regression",)
    engine_arguments = MappingProxyType(
        {"nbest": 1, "nvmax": 8, "method": "exhaustive", "really_big": False}
    )
    submodels = ("nvmax",)
    takes = Takes.WEIGHTS
    missing = "omitted"

    def fit(self, task: Task, arguments: Arguments) -> SubsetsFit:
        from tidyval.numerics.least_squares import LeastSquares
        from tidyval.numerics.subsets import coefficients_of

        method = check_choice(arguments["method"], "method", _METHODS)
        (rows, width), y = task.x.values.shape, task.y.values
        most = width if arguments["nvmax"] is None else check_whole(arguments["nvmax"], "nvmax")
        is_allowed = check_flag(arguments["really_big"], "really_big") or method != "exhaustive"
        if width > _MOST_FOR_EXHAUSTIVE and not is_allowed:
            raise ArgumentError(
                f"An exhaustive search of {width} columns can take days. Use method='forward', "
                "or really_big=True."
            )
        if not task.intercept:
            raise ArgumentError("regsubsets() always fits an intercept. Take `- 1` out.")
        whole = LeastSquares(task.x.values, True, 1e-7).solve(y, task.weights)
        errors = y - task.x.values @ whole.coefficients[1:] - whole.coefficients[0]
        rss = float(errors**2 @ task.weights if task.weights is not None else errors @ errors)
        kept, others = whole.kept[1:] - 1, np.delete(np.arange(-1, width), whole.kept)
        if not (len(kept) and np.ptp(y)):
            raise DataError("The outcome or every predictor is constant, so there is no choice.")
        table = np.empty((len(whole.kept), width + 2))
        table[:, whole.kept], table[:, -1] = whole.triangle, whole.effects
        table[:, others + 1] = whole.triangle @ whole.aliases
        count = check_whole(arguments["nbest"], "nbest", 1, _MOST_OF_A_SIZE)
        used = np.arange(width) if method == "forward" and count == 1 else kept
        if len(used) < width:
            aliased = listing(task.x.names[at] for at in others)
            warn(f"{aliased} is left out, as a combination of earlier columns.")
        found = _searched(table[1:, [*(used + 1), -1]], method, min(most, len(kept)), count)
        chosen, b = np.zeros((len(found), width), np.bool_), np.zeros((len(found), width + 1))
        chosen[:, used] = found
        for row, marks in zip(b, chosen.tolist(), strict=True):
            own = [0, *compress(range(1, width + 1), marks)]
            row[own] = coefficients_of(table, own)
        losses = rss + ((whole.effects - b @ table[:, :-1].T) ** 2).sum(axis=1)
        total = rss + float(whole.effects[1:] @ whole.effects[1:])
        variance = rss / (rows - len(whole.kept) or np.nan)
        return SubsetsFit(task.x.names, method, chosen, b, losses, total, variance, rows)


@frozen
class Regsubsets(RegsubsetsVerbs):
    """The best model of each size. See `summary`, `coef` and `predict`."""

    model: ModelFit
    fit: SubsetsFit

    def __repr__(self) -> str:
        return repr(self.fit)


@frozen
class SubsetsSummary(Recorded):
    """A row of `which`, and a value of each measure, for each model, from the smallest up."""

    fit: SubsetsFit
    which: pl.DataFrame
    rsq: pl.Series
    rss: pl.Series
    adjr2: pl.Series
    cp: pl.Series
    bic: pl.Series

    def __repr__(self) -> str:
        return repr(self.fit)


@verb("leaps", formulas="x", rows="subset", dotted="really_big")
def regsubsets(
    x: str | Table,
    y: Table | None = None,
    weights: str | Vector | None = None,
    *,
    data: Data | None = None,
    nbest: int = 1,
    nvmax: int | None = 8,
    method: str = "exhaustive",
    really_big: bool = False,
    subset: Subset | None = None,
) -> Regsubsets:
    """Find the `nbest` linear models of each size up to `nvmax`, by a formula or by `x` and `y`.

    `method` is "exhaustive", "forward", "backward", or "seqrep" for sequential replacement. An
    exhaustive search of over 50 columns needs `really_big`.

    >>> list(tv.classic.regsubsets("mpg ~ .", tv.data("mtcars")).coef(2))
    ['(Intercept)', 'cyl', 'wt']
    """
    settings = {"nbest": nbest, "nvmax": nvmax, "method": method, "really_big": really_big}
    spec = unlisted_spec(Subsets(), "regression", **settings)
    model, _ = read_given(x, y, None, data, subset, weights).fit(spec)
    assert isinstance(model.fit, SubsetsFit)
    return Regsubsets(model, model.fit)


@verb("stats")
def summary(object: Regsubsets) -> SubsetsSummary:
    """For each model, `which` columns are in, with `rsq`, `rss`, `adjr2`, `cp` and `bic`."""
    fit = object.fit
    rows, counts, left = fit.rows, fit.chosen.sum(axis=1) + 1, fit.rss / fit.total
    marks = [np.ones(len(counts), np.bool_), *fit.chosen.T]
    with np.errstate(divide="ignore", invalid="ignore"):
        measures = {
            "rsq": 1 - left,
            "rss": fit.rss,
            "adjr2": 1 - left * (rows - 1) / (rows - counts),
            "cp": fit.rss / fit.variance - rows + 2 * counts,
            "bic": rows * np.log(left) + counts * np.log(rows),
        }
    which = frame_of(map(pl.Series, make_unique([INTERCEPT, *fit.names]), marks))
    return SubsetsSummary(fit, which, *map(from_floats, measures, measures.values()))


@verb("stats")
def coef(object: Regsubsets, id: int | Sequence[int]) -> Any:
    """The coefficients of the model in row `id` of `summary`, from 1; for several, a list of those.

    With one model of each size, that is the model with `id` predictors.
    """
    fit, found = object.fit, []
    for size in one_or_more(id):
        at = check_whole(size, "id", 1, len(fit.rss)) - 1
        named = zip(
            make_unique([INTERCEPT, *fit.names]), fit.coefficients[at].tolist(), strict=True
        )
        found.append(dict(compress(named, [True, *fit.chosen[at]])))
    return found[0] if len(found) == 1 else found


@verb("stats", replay="never")
def predict(object: Regsubsets, newdata: Table, id: int) -> pl.Series:
    """Predict by the model `id`, as in `coef`. In R, users write this method themselves."""
    size = check_whole(id, "id", 1, len(object.fit.rss))
    x = object.model.encoder.encode(as_table(newdata, "newdata"))
    return from_floats("pred", predict_arrays(object.model, x, [{"nvmax": size}])["numeric"][0])


@verb("broom")
def tidy(x: Regsubsets) -> pl.DataFrame:
    """For each model, which columns are in, and the measures of `summary`."""
    found = summary(x)
    measures = {"r.squared": found.rsq, "adj.r.squared": found.adjr2, "BIC": found.bic}
    named = (values.alias(name) for name, values in (measures | {"mallows_cp": found.cp}).items())
    return frame_of([*found.which, *named])
