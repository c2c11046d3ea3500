"""Bias and variance, by simulation from a known function."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import polars as pl

from tidyval.assess.losses import MSE
from tidyval.core.arguments import check_flag, check_number, check_string, check_whole
from tidyval.core.arrays import Floats, check_cells
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.frames import check_rows, from_floats, pick, to_floats
from tidyval.core.intake import Data, Vector, as_column, as_frame
from tidyval.random.draws import rnorm
from tidyval.rsample.rset import Rset, numbered_ids
from tidyval.rsample.split import Split
from tidyval.tuning.collect import labelled
from tidyval.tuning.control import Control
from tidyval.tuning.evaluate import evaluate, gather
from tidyval.tuning.grid import candidates_of, untuned_candidate
from tidyval.tuning.results import TuneResults
from tidyval.tuning.search import new_search
from tidyval.verbs.decorator import verb
from tidyval.workflows.bundle import Workflow
from tidyval.yardstick.sets import MetricSet

TrueFunction: TypeAlias = pl.Expr | Callable[[pl.DataFrame], Vector]


@verb("tidyval")
def bias_variance(
    object: Workflow,
    f: TrueFunction,
    data: Data | Callable[[], Data],
    sigma: float,
    *,
    new_data: Data | None = None,
    outcome: str = "y",
    times: int = 200,
    grid: int | Data | None = None,
    summarize: bool = True,
) -> pl.DataFrame:
    """Split a regression's expected squared `error` into `bias_squared`, `variance` and `noise`.

    The workflow is fitted to `times` simulated training sets. Their predictors are `data`: a frame,
    or a function that draws a new one each time. Their `outcome` is `f`, a polars expression or a
    function of the frame, plus normal noise of standard deviation `sigma`. The parts are averaged
    over the rows of `new_data` (by default `data`, or one more draw of it); `summarize=False` keeps
    each row. `grid` is as in `tune_grid`, and `n` counts the fits that succeeded.

    >>> tv.set_seed(1)
    >>> line, points = tv.workflow("y ~ x", tv.linear_reg()), pl.DataFrame({"x": [-1.0, 0, 1]})
    >>> parts = tv.bias_variance(line, pl.col("x") ** 2, points, sigma=0, times=2)
    >>> round(parts["bias_squared"].item(), 3), parts["variance"].item()
    (0.222, 0.0)
    """
    check_number(sigma, "sigma", 0, 1e150)
    times, outcome = check_whole(times, "times", 2, 10**6), check_string(outcome, "outcome")
    check_flag(summarize, "summarize")
    if object.model.mode != "regression":
        raise ArgumentError("Squared error is split only for a model that does regression.")

    def draw() -> pl.DataFrame:
        return _with_truth(data() if callable(data) else data, f, outcome, "data")

    points = draw() if new_data is None else _with_truth(new_data, f, outcome, "new_data")
    resamples = _simulated(draw, points, outcome, sigma, times)
    search = new_search(object, resamples, MetricSet((MSE,)), None)
    search = replace(search, control=Control(save_pred=True))
    if search.parameters or grid is not None:
        candidates, order = candidates_of(search, 10 if grid is None else grid)
    else:
        candidates, order = untuned_candidate(), [0]
    check_cells(times * candidates.height, points.height, "The predictions", "Lower `times`.")
    results = gather(search, candidates, evaluate(search, candidates, order))
    return _parts(results, to_floats(points.get_column(outcome)), sigma, summarize)


def _with_truth(data: Data, f: TrueFunction, outcome: str, name: str) -> pl.DataFrame:
    frame = as_frame(data, name)
    check_rows(frame, name)
    if isinstance(f, pl.Expr):
        try:
            column = frame.with_columns(f.alias(outcome)).get_column(outcome)
        except pl.exceptions.PolarsError as error:
            raise DataError(f"`f` fails on `{name}`: {str(error).splitlines()[0]}") from error
    elif callable(f):
        column = as_column(f(frame.clone()), "f")
    else:
        raise ArgumentError("`f` must be a polars expression, or a function of a frame.")
    values = to_floats(column)
    if len(values) != frame.height or not np.isfinite(values).all():
        raise DataError(f"`f` must give one finite number for each row of `{name}`.")
    return frame.with_columns(from_floats(outcome, values))


def _simulated(
    draw: Callable[[], pl.DataFrame], points: pl.DataFrame, outcome: str, sigma: float, times: int
) -> Rset:
    """Splits that each have a noisy training set, followed by the points without noise."""
    splits = []
    for id in numbered_ids("Simulation", times):
        frame = draw()
        rows = frame.height + points.height
        check_cells(times * rows, frame.width, "The simulated data", "Lower `times`.")
        if absent := [name for name in frame.columns if name not in points]:
            raise DataError(f"`new_data` lacks the columns {listing(absent)} of `data`.")
        noisy = frame.with_columns(frame.get_column(outcome) + rnorm(frame.height, 0, sigma))
        both = pl.concat([noisy, pick(points, frame.columns)], how="vertical_relaxed")
        splits.append(Split(both, range(frame.height), range(frame.height, rows), id))
    return Rset(tuple(splits), "manual_rset")


def _parts(results: TuneResults, truth: Floats, sigma: float, summarize: bool) -> pl.DataFrame:
    count = results.candidates.height
    errors = np.full((len(results.resamples), count, len(truth)), np.nan)
    for batch in results.batches:
        resample, candidates, held = batch.resample, batch.candidates, batch.held_out
        if held is not None and "numeric" in held.predictions:
            if not np.array_equal(held.truth.values, truth):
                raise ArgumentError(
                    f"The workflow predicts {held.truth.name!r}, which is not `f` on its own "
                    "scale. Name that column in `outcome`, and leave it untransformed."
                )
            errors[resample, candidates] = held.predictions["numeric"] - truth
    fits = (~np.isnan(errors)).sum(axis=0)
    with np.errstate(invalid="ignore"):
        bias = np.nansum(errors, axis=0) / fits
        variance = np.nansum((errors - bias) ** 2, axis=0) / fits
    squared, front = bias**2, []
    if summarize:
        squared, variance, fits = squared.mean(axis=1), variance.mean(axis=1), fits.min(axis=1)
    else:
        rows = pl.Series(".row", np.tile(np.arange(len(truth)), count))
        front = [rows, from_floats("bias", bias.ravel())]
    parts = {
        "bias_squared": squared,
        "variance": variance,
        "noise": np.full(squared.shape, float(sigma) ** 2),
        "error": squared + variance + sigma**2,
    }
    columns = [from_floats(name, values.ravel()) for name, values in parts.items()]
    numbers = np.repeat(np.arange(count), fits.size // count)
    return labelled(results, numbers, after=[*front, *columns, pl.Series("n", fits.ravel())])
