"""e1071's `tune`."""

from collections.abc import Callable, Mapping
from inspect import signature
from itertools import product
from typing import Any

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import Given, Table, read_given
from tidyval.classic.text import frame_lines, short
from tidyval.core.arguments import check_choice, check_function, check_whole, one_or_more
from tidyval.core.arrays import Ints
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.factors import as_labels
from tidyval.core.frames import to_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data
from tidyval.random.stream import current_stream
from tidyval.verbs.generics import dispatch
from tidyval.verbs.methods import TunedVerbs

_MOST_CANDIDATES = 100_000


@frozen
class Tuned(TunedVerbs):
    """`performances` has each candidate's mean `error` over the folds, and its `dispersion`."""

    best_parameters: pl.DataFrame
    best_performance: float
    performances: pl.DataFrame
    best_model: Any
    cross: int

    def __repr__(self) -> str:
        def lines(frame: pl.DataFrame) -> list[str]:
            numbers = pl.Series("", [str(at + 1) for at in range(frame.height)])
            return frame_lines(frame.clone().insert_column(0, numbers))

        return "\n".join([
            f"- sampling method: {self.cross}-fold cross validation", "",
            "- best parameters:", *lines(self.best_parameters), "",
            f"- best performance: {short(self.best_performance)}", "",
            "- Detailed performance results:", *lines(self.performances),
        ])  # fmt: skip


@verb("e1071", name="tune.control")
def tune_control(*, sampling: str = "cross", cross: int = 10) -> dict[str, Any]:
    """How `tune` resamples: by cross-validation with `cross` folds.

    >>> tv.classic.tune_control(cross=5)["cross"]
    5
    """
    return {
        "sampling": check_choice(sampling, "sampling", ["cross"]),
        "cross": check_whole(cross, "cross", 2),
    }


def _error(model: Any, held: Given) -> float:
    guess = dispatch("predict", model, held.frame)
    guess = getattr(guess, "class_", guess)
    is_classes = isinstance(guess, pl.Series) and not guess.dtype.is_numeric()
    if is_classes:
        errors = to_floats(as_labels(guess) != as_labels(held.y))
    elif isinstance(guess, pl.Series) and held.mode == "regression":
        errors = (to_floats(guess) - to_floats(held.y)) ** 2
    else:
        raise ArgumentError("tune() needs a model that predicts classes or numbers by default.")
    if np.isnan(errors).all():
        raise DataError("A fold has no complete row. Drop the rows with missing values.")
    return float(np.nanmean(errors))


@verb("e1071", formulas="train_x", dotted=("train_x", "train_y"), options=True)
def tune(
    METHOD: Callable[..., Any],
    train_x: str | Table,
    train_y: Table | None = None,
    data: Data | None = None,
    *,
    ranges: Mapping[str, Any] | None = None,
    tunecontrol: Mapping[str, Any] | None = None,
    **options: Any,
) -> Tuned:
    """Cross-validate `METHOD`, such as `svm`, on every combination of the values in `ranges`.

    Give as `train_x` a formula with `data`, or predictors with `train_y`. Further arguments go to
    `METHOD`. The error is the share of wrong classes, or the mean squared error.

    `tunecontrol` says how to resample.

    >>> iris = tv.data("iris")
    >>> found = tv.classic.tune(tv.classic.svm, "Species ~ .", iris, ranges={"cost": [0.01, 1]})
    >>> found.best_model.cost
    1.0
    """
    method, given = check_function(METHOD, "METHOD"), read_given(train_x, train_y, None, data)
    if not isinstance(ranges, Mapping | None) or not isinstance(tunecontrol, Mapping | None):
        raise ArgumentError("`ranges` must be a dict, and `tunecontrol` come from tune_control().")
    values = {name: one_or_more(each) for name, each in (ranges or {}).items()}
    if not 0 < np.prod([float(len(each)) for each in values.values()]) <= _MOST_CANDIDATES:
        raise ArgumentError(f"`ranges` must give from 1 to {_MOST_CANDIDATES:,} combinations.")
    rows = given.frame.height
    cross = check_whole(tune_control(**(tunecontrol or {}))["cross"], "cross", 2, rows)
    grid = [
        dict(zip(values, each[::-1], strict=True)) for each in product(*reversed(values.values()))
    ]

    try:
        inputs, data_given = ((0, 0), {}) if given.formula is None else ((0,), {"data": 0})
        signature(method).bind(*inputs, **data_given, **options, **grid[0])
    except TypeError as error:
        raise ArgumentError(f"`METHOD` cannot be fitted with these arguments: {error}.") from None

    def fitted(part: Given, candidate: Mapping[str, Any]) -> Any:
        if part.formula is None:
            return method(part.frame, part.y, **options, **candidate)
        return method(part.formula, data=part.frame, **options, **candidate)

    shuffled = current_stream().indices(rows)
    folds: Ints = np.searchsorted(np.linspace(1, rows, cross + 1)[1:-1], np.arange(1, rows + 1))
    parts = [
        (given.rows(shuffled[folds != fold]), given.rows(np.sort(shuffled[folds == fold])))
        for fold in range(cross)
    ]
    errors = np.array([[_error(fitted(kept, one), held) for kept, held in parts] for one in grid])
    means = errors.mean(axis=1)
    best = int((means <= means.min() * (1 + 1e-14)).argmax())
    columns = {name: pl.Series([each[name] for each in grid], strict=False) for name in values}
    table = pl.DataFrame(columns | {"error": means, "dispersion": errors.std(axis=1, ddof=1)})
    chosen = table.slice(best, 1).select(list(values))
    return Tuned(chosen, float(means[best]), table, fitted(given, grid[best]), cross)


@verb("stats")
def summary(object: Tuned) -> Tuned:
    """The result itself, which prints every candidate's error."""
    return object
