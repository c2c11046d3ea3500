"""A picture of what a fitted model predicts over the plane of two predictors."""

from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_whole
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.factors import as_labels
from tidyval.core.frames import check_rows, get_column, is_missing
from tidyval.core.intake import Data, as_frame
from tidyval.parsnip.engines.kernlab import SvmFit
from tidyval.parsnip.training import ModelFit
from tidyval.plots.labels import literal
from tidyval.plots.style import COLOURS, GUIDE, colours, house_theme
from tidyval.recipes.reports import summary
from tidyval.verbs.decorator import verb
from tidyval.verbs.generics import dispatch
from tidyval.workflows.bundle import Workflow

if TYPE_CHECKING:
    from plotnine import ggplot

_MARGIN = 0.04


@verb("tidyval", replay="never")
def plot_boundary(
    object: ModelFit | Workflow,
    data: Data,
    x: str | None = None,
    y: str | None = None,
    *,
    resolution: int = 200,
) -> "ggplot":
    """Draw the regions that a fitted model gives to each class, under the rows of `data`.

    `x` and `y` name two numeric predictors, by default the first two. Any others are held at their
    median or their commonest level in `data`. The model predicts on a grid of `resolution` points
    a side. A regression is shaded by its prediction, and an SVM has its support vectors ringed.

    >>> iris = tv.data("iris")
    >>> model = tv.discrim_linear().fit("Species ~ Petal.Length + Petal.Width", iris)
    >>> tv.plot_boundary(model, iris, resolution=50).data["fill"].unique().tolist()
    ['setosa', 'versicolor', 'virginica']
    """
    import plotnine as p9

    fit = object if isinstance(object, ModelFit) else object.fitted.model
    rows = as_frame(data, "data")
    check_rows(rows)
    predictors = _predictors(object)
    x, y = _axes(rows, predictors, x, y)
    rows = rows.filter(get_column(rows, x, "x").is_finite() & get_column(rows, y, "y").is_finite())
    side = check_whole(resolution, "resolution", 2, 1000)
    across, up = np.meshgrid(_ticks(rows[x], side), _ticks(rows[y], side))
    typical = pl.DataFrame([_typical(column) for column in rows if column.name not in (x, y)])
    grid = pl.DataFrame({x: across.ravel(), y: up.ravel()})
    grid = grid.join(typical, how="cross") if typical.width else grid
    predicted = dispatch("predict", object, grid).to_series()
    surface = pl.DataFrame({"x": grid[x], "y": grid[y], "fill": predicted})
    points = pl.DataFrame({"x": rows[x], "y": rows[y]})
    truth, title, notes = _truth(object, rows), literal(fit.target.name), []
    if truth is None:
        truth, title = dispatch("predict", object, rows).to_series(), "Predicted"
    parts: list[Any]
    if predicted.dtype.is_numeric():
        parts = [p9.geom_raster(), p9.scale_fill_gradient("#FFFFFF", COLOURS[0], name=title)]
    else:
        levels = predicted.dtype.categories.to_list()
        palette = dict(zip(levels, colours(len(levels)), strict=True))
        labels = list(map(literal, levels))
        parts = [
            p9.geom_raster(alpha=0.25, show_legend=False),
            p9.scale_fill_manual(palette, limits=levels, labels=labels, name=title, na_value=GUIDE),
        ]
        truth = as_labels(truth).cast(predicted.dtype, strict=False)
    seen = points.with_columns(fill=truth).to_pandas()
    parts.append(p9.geom_point(data=seen, colour="#333333", size=2, stroke=0.2))
    if held := [name for name in predictors if name not in (x, y)]:
        notes.append(_held_note(typical, held))
    if isinstance(fit.fit, SvmFit) and (ringed := _is_support(object, fit.fit, rows)).any():
        rings = points.filter(ringed).to_pandas()
        parts.append(p9.geom_point(data=rings, fill="none", size=3.5, stroke=0.4))
        notes.append("Ringed: support vectors.")
    return (
        p9.ggplot(surface.to_pandas(), p9.aes("x", "y", fill="fill"))
        + parts
        + p9.coord_cartesian(expand=False)
        + p9.labs(x=literal(x), y=literal(y), caption=literal("\n".join(notes)))
        + house_theme()
        + p9.theme(panel_grid=p9.element_blank())
    )


def _predictors(object: ModelFit | Workflow) -> list[str]:
    """The columns of raw data that the model predicts from."""
    if isinstance(object, ModelFit):
        return list(object.encoder.columns)
    mold = object.fitted.mold
    if mold.recipe is not None:
        roles = summary(mold.recipe, original=True)
        return roles.filter(role="predictor")["variable"].to_list()
    return list(mold.encoder.columns if mold.design is None else mold.design.predictor_columns)


def _axes(
    rows: pl.DataFrame, predictors: list[str], x: str | None, y: str | None
) -> tuple[str, str]:
    numeric = [name for name in predictors if get_column(rows, name, "data").dtype.is_numeric()]
    if len(numeric) < 2:
        raise ArgumentError(
            f"plot_boundary() needs two numeric predictors, and the model has {len(numeric)}. "
            "Draw the result of augment() with plotnine instead."
        )
    for argument, name in (("x", x), ("y", y)):
        if name is not None and name not in numeric:
            raise ArgumentError(
                f"`{argument}` must be one of the numeric predictors {listing(numeric)}, "
                f"not {name!r}."
            )
    if x is not None and x == y:
        raise ArgumentError(f"`x` and `y` are both {x!r}. Name two different predictors.")
    spare = (name for name in numeric if name not in (x, y))
    return x or next(spare), y or next(spare)


def _ticks(column: pl.Series, count: int) -> Floats:
    if column.n_unique() < 2:
        raise DataError(f"{column.name!r} needs two different values in `data` to be an axis.")
    values = column.cast(pl.Float64).to_numpy()
    low, high = values.min(), values.max()
    margin = _MARGIN * (high - low)
    # A predictor that keeps its sign may go through a logarithm or a root.
    start = low - margin if low < 0 else max(low - margin, low / 2)
    return np.linspace(start, high + margin, count)


def _typical(column: pl.Series) -> pl.Series:
    """A value that the column has: its lower median, or its commonest level."""
    known = column.filter(~is_missing(column))
    if known.is_empty() or column.dtype.is_nested() or column.dtype == pl.Object:
        return column.head(1)
    if column.dtype.is_numeric() or column.dtype.is_temporal():
        return known.sort().slice((len(known) - 1) // 2, 1)
    return known.mode().sort().head(1)


def _held_note(typical: pl.DataFrame, held: list[str]) -> str:
    if len(held) > 2:
        return f"The other {len(held)} predictors are held at their median or commonest level."
    shown = typical.with_columns(pl.selectors.float().round_sig_figs(4))
    return "At " + " and ".join(f"{name} = {shown[name].item()}" for name in held) + "."


def _truth(object: ModelFit | Workflow, rows: pl.DataFrame) -> pl.Series | None:
    if isinstance(object, Workflow):
        mold = object.fitted.mold
        return mold.truth(mold.processed(rows)) if mold.outcome else None
    design = object.encoder.design
    if design is not None and design.response is not None:
        return design.known_outcome(rows)
    return rows.get_column(object.target.name) if object.target.name in rows else None


def _is_support(object: ModelFit | Workflow, svm: SvmFit, rows: pl.DataFrame) -> pl.Series:
    """Rows are matched by their values, since `data` need not be the training rows."""
    encode = (
        object.encoder.encode if isinstance(object, ModelFit) else object.fitted.mold.predictors
    )
    scaled = svm.scaling.applied(encode(rows).values).round(9)
    vectors = {tuple(row) for machine in svm.machines for row in machine.vectors.round(9).tolist()}
    return pl.Series([tuple(row) in vectors for row in scaled.tolist()])
