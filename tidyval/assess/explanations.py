"""How a model's predictions depend on the columns that it was given, before any preprocessing."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_strings, check_whole
from tidyval.core.arrays import Floats, check_cells
from tidyval.core.errors import ArgumentError, DataError, import_extra
from tidyval.core.factors import as_labels
from tidyval.core.frames import check_rows, frame_of, from_floats, get_column, to_floats
from tidyval.core.intake import Data, Vector, as_column, as_frame
from tidyval.core.series import unnamed
from tidyval.outcomes.outcome import Outcome
from tidyval.parsnip.training import ModelFit
from tidyval.random.stream import drawn_random_state
from tidyval.verbs.decorator import verb
from tidyval.workflows.bundle import Workflow

_ROWS_AT_ONCE = 200_000
_MOST_BACKGROUND_ROWS = 1000


def _predictor(object: Any, level: str | None) -> Callable[[pl.DataFrame], Floats]:
    """What is explained: the predicted number, or the probability of `level` or of the event."""
    model = (
        object.fitted.model if isinstance(object, Workflow) else getattr(object, "coefs", object)
    )
    if not isinstance(model, ModelFit):
        raise ArgumentError("`object` must be a fitted model, workflow or stack.")
    target: Outcome = model.target
    if not target.levels:
        if level is not None:
            raise ArgumentError("`level` is for a classifier. Leave it out.")
        return lambda rows: to_floats(object.predict(rows).to_series())
    at = target.event
    if level is not None:
        at = target.levels.index(check_choice(level, "level", target.levels))
    return lambda rows: to_floats(object.predict(rows, "prob").to_series(at))


def _grid(column: pl.Series, points: int) -> pl.Series:
    known = unnamed(column).drop_nulls()
    known = known.drop_nans() if known.dtype.is_float() else known
    if known.is_empty():
        raise DataError(f"Column {column.name!r} has no values. Give them as `values`.")
    if known.n_unique() <= points or not (known.dtype.is_numeric() or known.dtype.is_temporal()):
        return known.unique().sort()
    places = np.linspace(0, len(known) - 1, points).round().astype(np.int64)
    return known.sort()[places].unique(maintain_order=True)


def _profiles(
    object: Any,
    frame: pl.DataFrame,
    variable: str,
    values: Vector | None,
    points: int,
    level: str | None,
) -> tuple[pl.Series, Floats]:
    """The values that are tried, and for each the prediction of every row."""
    check_rows(frame)
    column, predict = get_column(frame, variable, "variable"), _predictor(object, level)
    points = check_whole(points, "grid_points", 2)
    grid = (_grid(column, points) if values is None else as_column(values, "values")).alias(
        variable
    )
    if grid.is_empty():
        raise ArgumentError("`values` is empty. Give at least one.")
    check_cells(frame.height, len(grid), "The profiles", "Use fewer rows or values.")
    step, parts = max(_ROWS_AT_ONCE // frame.height, 1), []
    for start in range(0, len(grid), step):
        tried = grid.slice(start, step)
        which, rows = np.divmod(np.arange(len(tried) * frame.height), frame.height)
        changed = frame[rows]
        changed.replace_column(frame.get_column_index(variable), tried[which])
        parts.append(predict(changed))
    return grid, np.concatenate(parts).reshape(len(grid), frame.height)


@verb("tidyval", replay="never")
def individual_profiles(
    object: Any,
    data: Data,
    variable: str,
    *,
    values: Vector | None = None,
    grid_points: int = 25,
    level: str | None = None,
) -> pl.DataFrame:
    """Each row's prediction, as `.profile`, while one `variable` changes and the others stay.

    `object` is a fitted model, workflow or stack. The variable takes the given `values`, or its
    levels, or up to `grid_points` of its quantiles. A classifier gives the probability of `level`:
    by default, of the event. Draw the result with `autoplot`.
    """
    frame = as_frame(data)
    grid, made = _profiles(object, frame, variable, values, grid_points, level)
    rows, which = np.divmod(np.arange(made.size), len(grid))
    profile = from_floats(".profile", made.T.ravel())
    return frame_of([grid[which], pl.Series(".row", rows), profile])


@verb("tidyval", replay="never")
def partial_dependence(
    object: Any,
    data: Data,
    variable: str,
    *,
    values: Vector | None = None,
    grid_points: int = 25,
    level: str | None = None,
    by: str | None = None,
) -> pl.DataFrame:
    """The mean of `individual_profiles` over the rows, or over each group of the column `by`.

    `n` counts the rows that have a prediction.

    >>> cars = tv.data("mtcars")
    >>> fit = tv.linear_reg().fit("mpg ~ wt + hp", cars)
    >>> tv.partial_dependence(fit, cars, "wt", values=[2, 3])[".dependence"].round(1).to_list()
    [24.8, 20.9]
    """
    frame = as_frame(data)
    if by == variable:
        raise ArgumentError("`by` must be another column than `variable`.")
    groups = pl.zeros(frame.height, eager=True) if by is None else get_column(frame, by, "by")
    grid, made = _profiles(object, frame, variable, values, grid_points, level)
    which, rows = np.divmod(np.arange(made.size), frame.height)
    long = pl.DataFrame({"group": groups[rows], "at": which, "y": from_floats("", made.ravel())})
    means = (
        long.group_by("group", "at").agg(pl.col.y.mean(), n=pl.col.y.count()).sort("group", "at")
    )
    keys = [grid.gather(means["at"]), *([] if by is None else [means["group"].alias(by)])]
    return frame_of([*keys, means["y"].alias(".dependence"), means["n"].cast(pl.Int64)])


@verb("tidyval", replay="never")
def shap_values(
    object: Any,
    new_data: Data,
    background: Data,
    *,
    variables: Sequence[str] | None = None,
    level: str | None = None,
    nsamples: int = 2048,
) -> pl.DataFrame:
    """Share each row's prediction out among its columns, by the shap library's kernel method.

    A row's `.shap` values add up to its prediction less `.baseline`, the mean prediction of
    `background`: up to 1,000 training rows, of which 100 are usually enough. `variables` are the
    columns that the model reads, by default all those that the two frames share. The values are
    exact if `nsamples` covers every subset of them, as it does for up to 11. See
    `individual_profiles` for `object` and `level`. It needs the `shap` extra.
    """
    shap, predict = import_extra("shap", "shap", "SHAP values"), _predictor(object, level)
    new, others = as_frame(new_data, "new_data"), as_frame(background, "background")
    check_rows(new, "new_data")
    if not 0 < others.height <= _MOST_BACKGROUND_ROWS:
        raise DataError(f"`background` must have 1 to {_MOST_BACKGROUND_ROWS:,} rows. Sample some.")
    names = [name for name in new.columns if name in others.columns]
    names = names if variables is None else list(check_strings(variables, "variables"))
    pool = pl.concat(
        [frame_of(get_column(part, name, "variables") for name in names) for part in (others, new)],
        how="vertical_relaxed",
    )
    samples = check_whole(nsamples, "nsamples", 2 * len(names))
    check_cells(samples * others.height, len(names), "The trial rows", "Use a smaller background.")

    # shap sees the number of the row that each cell comes from, so columns keep their types.
    def of_cells(cells: Floats) -> Floats:
        sources = zip(pool, cells.T.astype(np.int64), strict=True)
        made = predict(frame_of(column[rows] for column, rows in sources))
        if np.isnan(made).any():
            raise DataError("Some rows have no prediction. Fill or drop their missing values.")
        return made.copy()

    cells = np.repeat(np.arange(pool.height, dtype=np.float64)[:, None], len(names), axis=1)
    # shap draws from numpy's global generator, which is the user's.
    state = np.random.get_state()  # noqa: NPY002
    try:
        np.random.seed(drawn_random_state())  # noqa: NPY002
        explainer = shap.KernelExplainer(of_cells, cells[: others.height])
        shares = explainer.shap_values(
            cells[others.height :], nsamples=samples, l1_reg=False, silent=True
        )
    finally:
        np.random.set_state(state)  # noqa: NPY002
    rows, columns = np.divmod(np.arange(shares.size), len(names))
    labels = pl.concat(as_labels(unnamed(new.get_column(name))) for name in names)
    return pl.DataFrame(
        {
            ".row": rows,
            "variable": pl.Series(names).gather(columns),
            "value": labels[columns * new.height + rows],
            ".shap": shares.ravel(),
            ".baseline": float(explainer.expected_value),
        }
    )
