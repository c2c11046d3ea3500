"""Pictures of what the models of `tidyval.classic` predict. This module loads with that package."""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import or_, truediv
from typing import TYPE_CHECKING, Any

import polars as pl

from tidyval.classic import additive, discriminant
from tidyval.classic.additive import Gam, TermEffects
from tidyval.classic.boosting import Gbm, partial_dependence
from tidyval.classic.discriminant import Discriminant
from tidyval.classic.inference import formula_columns
from tidyval.classic.support_vectors import Ksvm, Svm
from tidyval.core.arguments import check_choice, check_flag, check_strings, check_whole
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import as_factor
from tidyval.core.intake import Data, as_frame
from tidyval.core.row_data import required
from tidyval.parsnip.stats import LinearModel
from tidyval.plots.boundaries import plot_boundary
from tidyval.plots.labels import literal
from tidyval.plots.style import COLOURS, house_theme
from tidyval.rlang.formula import parse_formula
from tidyval.verbs.calling import call_checker
from tidyval.verbs.decorator import verb

if TYPE_CHECKING:
    from plotnine import ggplot

_PANELS_IN_A_ROW = 3


def _effect(axes: Sequence[pl.Series], effect: pl.Series, error: pl.Series | None) -> "ggplot":
    """An effect along one predictor, with a band of two standard errors; or over two of them."""
    import plotnine as p9

    data = pl.DataFrame({"x": axes[0], "y": effect})
    if len(axes) == 2:
        data = data.with_columns(z=axes[1]).unique(["x", "z"], maintain_order=True)
        names = p9.labs(
            x=literal(axes[0].name), y=literal(axes[1].name), color=literal(effect.name)
        )
        return p9.ggplot(data, p9.aes("x", "z", color="y")) + p9.geom_point(size=3) + names
    if error is not None:
        data = data.with_columns(low=effect - 2 * error, high=effect + 2 * error)
    is_numeric, bounds = axes[0].dtype.is_numeric(), p9.aes(ymin="low", ymax="high")
    data = data if is_numeric else data.with_columns(x=as_factor(axes[0]))
    plot = p9.ggplot(data.unique("x").sort("x"), p9.aes("x", "y"))
    if error is not None:
        plot += p9.geom_ribbon(bounds, alpha=0.2) if is_numeric else p9.geom_errorbar(bounds)
    plot += (
        p9.geom_line(color=COLOURS[0]) if is_numeric else p9.geom_point(color=COLOURS[0], size=3)
    )
    return plot + p9.labs(x=literal(axes[0].name), y=literal(effect.name))


@verb("gam", name="plot.Gam", replay="never")
def plot_Gam(x: Gam | LinearModel, *, se: bool = False, terms: str | Sequence[str] = ()) -> Any:
    """Draw each term's effect in a `gam`, `lm` or `glm`; with `se`, between two standard errors.

    `terms` picks some of them. Several make a plotnine composition.

    >>> tv.classic.plot_Gam(tv.lm("mpg ~ poly(wt, 2)", tv.data("mtcars"))).labels.x
    'wt'
    """
    import plotnine as p9

    model = x if isinstance(x, Gam) else additive.as_additive(x, {})
    effects, data = additive.predict(model, type="terms", se_fit=True), required(model.data)
    assert isinstance(effects, TermEffects)
    plots, se = [], check_flag(se, "se")
    for label in check_strings(terms, "terms") if terms else model.terms:
        check_choice(label, "terms", model.terms)
        names = [name for name in parse_formula(f"~ {label}").names if name in data]
        axes = [data.get_column(name) for name in names]
        if len(axes) == 1 and label.startswith(("factor(", "as.factor(", "cut(")):
            axes = formula_columns(f"~ {label}", data, 1)
        if len(axes) not in (1, 2):
            raise ArgumentError(f"{label} has {len(axes)} variables. Draw other `terms`.")
        effect = _effect(axes, effects.fit[label], effects.se_fit[label] if se else None)
        plots.append(effect + house_theme())
    if not plots:
        raise ArgumentError("The model has no term to draw.")
    size = _PANELS_IN_A_ROW
    rows: list[Any] = [reduce(or_, plots[at : at + size]) for at in range(0, len(plots), size)]
    page = p9.theme(figure_size=(3.2 * min(len(plots), size), 3.2 * len(rows)))
    return plots[0] if len(plots) == 1 else reduce(truediv, rows) & page


def _of_gbm(
    object: Gbm,
    i_var: int | str | Sequence[int | str] = 0,
    n_trees: int | None = None,
    continuous_resolution: int = 100,
    return_grid: bool = False,
    type: str = "link",
    i: int | str | Sequence[int | str] | None = None,
) -> Any:
    import plotnine as p9

    points = check_whole(continuous_resolution, "continuous_resolution", 2, 1000)
    grid = partial_dependence(object, i_var if i is None else i, n_trees, points, type)
    if check_flag(return_grid, "return_grid"):
        return grid
    columns, width = grid.get_columns(), object.boosted.width
    plots: list[Any] = [
        _effect(columns[:-width], one, None) + house_theme() for one in columns[-width:]
    ]
    page = p9.theme(figure_size=(3.2 * width, 3.2))
    return plots[0] if width == 1 else reduce(or_, plots) & page


def _of_svm(
    object: Svm | Ksvm,
    data: Data,
    formula: str | None = None,
    grid: int = 200,
    slice: Mapping[str, Any] | None = None,
) -> "ggplot":
    rows = as_frame(data)
    across = up = None
    if formula is not None:
        up, across = (column.name for column in formula_columns(formula, rows, 2))
    for name, value in (slice or {}).items():
        check_choice(
            name, "slice", [c for c in object.model.encoder.columns if c not in (up, across)]
        )
        rows = rows.with_columns(pl.lit(value).alias(name))
    return plot_boundary(object.model, rows, across, up, resolution=grid)


def _of_lda(object: Discriminant) -> "ggplot":
    import plotnine as p9

    scores = discriminant.predict(object).x
    if scores is None:
        raise ArgumentError("Only lda() has discriminants to draw.")
    data = scores.with_columns(group=required(object.y))
    if scores.width > 1:
        plot = p9.ggplot(data, p9.aes("LD1", "LD2", color="group")) + p9.geom_point()
    else:
        plot = p9.ggplot(data, p9.aes("LD1")) + p9.geom_histogram(bins=20, fill=COLOURS[0])
        plot += p9.facet_wrap("group", ncol=1)
    return plot + house_theme()


_DRAWERS: dict[type, Any] = {
    Gam: plot_Gam, Gbm: _of_gbm, Svm: _of_svm, Ksvm: _of_svm, Discriminant: _of_lda,
}  # fmt: skip


@verb(
    "ggplot2",
    formulas="formula",
    rows=("i_var", "i"),
    dotted=("i_var", "n_trees", "continuous_resolution", "return_grid"),
    options=True,
    replay="never",
)
def autoplot(object: Gam | Gbm | Svm | Ksvm | Discriminant, *args: Any, **options: Any) -> Any:
    """Draw what R's `plot` draws of the model.

    - `gam`: each term's effect. See `plot_Gam`.
    - `gbm`: the mean prediction along `i_var`, or `i`: one or two predictors, by name or zero-based
      number. It takes `n_trees`, `type` and `continuous_resolution`, and `return_grid` gives the
      numbers instead.
    - `svm`, `ksvm`: the classes' regions under the rows of `data`, with support vectors ringed. A
      `formula` such as "b ~ a" picks the axes, `slice` has values for the other predictors, and
      `grid` is the number of points a side.
    - `lda`: the training rows along the first discriminants.
    """
    draw = _DRAWERS[type(object)]
    call_checker(getattr(draw, "__wrapped__", draw))((object, *args), options)
    return draw(object, *args, **options)
