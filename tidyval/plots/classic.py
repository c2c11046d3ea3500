"""Pictures of the objects of `tidyval.classic`. This module loads with that package."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from tidyval.classic.clusters import Hclust
from tidyval.classic.components import MSEP, R2, RMSEP, Mvr
from tidyval.classic.curves import Roc, coords
from tidyval.classic.cutoffs import Performance
from tidyval.classic.elastic_net import CvGlmnet, Glmnet
from tidyval.classic.forests import RandomForest, importance
from tidyval.classic.partitioning import Rpart
from tidyval.classic.principal import Prcomp
from tidyval.classic.resampling import Boot
from tidyval.classic.subsets import Regsubsets, summary
from tidyval.classic.trees import Tree
from tidyval.core.arguments import check_choice, check_number, check_whole
from tidyval.core.errors import ArgumentError
from tidyval.plots.clusters import dendrogram
from tidyval.plots.labels import literal
from tidyval.plots.style import COLOURS, GUIDE, house_theme
from tidyval.plots.trees import rpart_plot
from tidyval.verbs.decorator import verb
from tidyval.verbs.generics import dispatch

if TYPE_CHECKING:
    from plotnine import ggplot


@verb("ggplot2", replay="never")
def autoplot(
    object: Glmnet
    | CvGlmnet
    | Rpart
    | Tree
    | Regsubsets
    | Prcomp
    | Hclust
    | Roc
    | Boot
    | Performance,
    *,
    scale: str | None = None,
    labels: Sequence[str] | None = None,
    xvar: str = "lambda",
) -> "ggplot":
    """Draw what R's `plot` draws of the object.

    For `regsubsets`, `scale` is "bic", "Cp", "adjr2" or "r2". `labels` names a dendrogram's leaves.
    glmnet's path is drawn along the `xvar` "lambda".
    """
    import plotnine as p9

    if (scale is not None and not isinstance(object, Regsubsets)) or (
        labels is not None and not isinstance(object, Hclust)
    ):
        raise ArgumentError("`scale` is for regsubsets(), and `labels` for hclust().")
    check_choice(xvar, "xvar", ["lambda"])
    if isinstance(object, Glmnet):
        path: ggplot = dispatch("autoplot", object.fit)
        return path
    if isinstance(object, Hclust):
        return dendrogram(object.hierarchy, object.labels if labels is None else list(labels))
    if isinstance(object, Rpart):
        return rpart_plot(object)
    if isinstance(object, Tree):
        return _tree(object)
    if isinstance(object, CvGlmnet):
        data = pl.DataFrame({"x": object.lambda_.log(), "y": object.cvm, "error": object.cvsd})
        chosen = p9.geom_vline(
            xintercept=np.log([object.lambda_min, object.lambda_1se]), linetype="dotted"
        )
        return _with_bars(data) + chosen + p9.labs(x="log(lambda)", y=object.name)
    if isinstance(object, Regsubsets):
        plot = _subsets(object, scale or "bic")
    elif isinstance(object, Prcomp):
        data = pl.DataFrame(
            {"Component": np.arange(len(object.sdev)) + 1, "Variance": object.sdev**2}
        )
        plot = p9.ggplot(data, p9.aes("Component", "Variance")) + p9.geom_col(fill=COLOURS[0])
    elif isinstance(object, Performance):
        if not object.x_values:
            raise ArgumentError("An area is one number. Draw performance(x, 'tpr', 'fpr').")
        data = pl.DataFrame({"x": object.x_values[0], "y": object.y_values[0]}).drop_nulls()
        plot = p9.ggplot(data.filter(pl.col("x").is_finite()), p9.aes("x", "y"))
        plot += [p9.geom_path(color=COLOURS[0]), p9.labs(x=object.x_name, y=object.y_name)]
    elif isinstance(object, Roc):
        plot = (
            p9.ggplot(coords(object), p9.aes("specificity", "sensitivity")) + p9.scale_x_reverse()
        )
        plot += [
            p9.geom_path(color=COLOURS[0]),
            p9.annotate("segment", x=1, y=0, xend=0, yend=1, color=GUIDE),
        ]
    else:
        plot = p9.ggplot(pl.DataFrame({"t": object.t[:, 0]}).drop_nans(), p9.aes("t"))
        plot += [
            p9.geom_histogram(bins=30, fill=COLOURS[0]),
            p9.geom_vline(xintercept=object.t0[0]),
        ]
    return plot + house_theme()


def _with_bars(data: pl.DataFrame) -> "ggplot":
    import plotnine as p9

    bars = p9.geom_linerange(p9.aes(ymin="y - error", ymax="y + error"), color=GUIDE)
    return (
        p9.ggplot(data, p9.aes("x", "y")) + bars + p9.geom_point(color=COLOURS[3]) + house_theme()
    )


def _tree(tree: Tree) -> "ggplot":
    import plotnine as p9

    rows = {row["node"]: row for row in tree.frame.rows(named=True)}
    leaves = (node for node in rows if 2 * node not in rows)
    places = {node: float(at) for at, node in enumerate(leaves)}
    labels = {node: f"{rows[node]['yval']:{'' if tree.levels else '.4g'}}" for node in places}
    for node in reversed(rows):
        if node not in places:
            places[node] = (places[2 * node] + places[2 * node + 1]) / 2
            labels[node] = rows[2 * node]["split"]
    data = pl.DataFrame(
        [(places[n], -n.bit_length(), places.get(n // 2), literal(labels[n])) for n in rows],
        ["x", "y", "parent", "label"], orient="row", infer_schema_length=None,
    )  # fmt: skip
    plot, edges = p9.ggplot(data, p9.aes("x", "y")), data.drop_nulls().to_pandas()
    if len(edges):
        plot += p9.geom_segment(p9.aes(xend="x", yend="y + 1"), edges, color=GUIDE)
        plot += p9.geom_segment(p9.aes(y="y + 1", xend="parent", yend="y + 1"), edges, color=GUIDE)
    return (
        plot
        + p9.geom_label(p9.aes(label="label"), size=7, label_size=0)
        + p9.labs(caption="Left where the condition holds.")
        + p9.theme_void()
    )


def _subsets(fit: Regsubsets, scale: str) -> "ggplot":
    import plotnine as p9

    found = summary(fit)
    measures = {"bic": found.bic, "Cp": found.cp, "adjr2": found.adjr2, "r2": found.rsq}
    values = measures[check_choice(scale, "scale", measures)]
    order = values.arg_sort(descending=scale in ("bic", "Cp")).to_numpy()
    rows, columns = np.nonzero(found.which.to_numpy()[order])
    terms = pl.Series(found.which.columns, dtype=pl.Enum(found.which.columns))
    return (
        p9.ggplot(pl.DataFrame({"x": terms.gather(columns), "y": rows}), p9.aes("x", "y"))
        + p9.geom_tile(fill=COLOURS[0], color="white")
        + p9.scale_y_continuous(
            breaks=range(len(order)), labels=[f"{v:.3g}" for v in values.to_numpy()[order]]
        )
        + p9.labs(x="", y=scale)
        + p9.coord_flip()
    )


@verb("rpart", replay="never")
def plotcp(x: Rpart) -> "ggplot":
    """Draw each subtree's cross-validated error, and a line one standard error above the least.

    >>> plot = tv.classic.rpart("Species ~ .", tv.data("iris")).plotcp()
    >>> plot.labels.x
    'Leaves and cp'
    """
    import plotnine as p9

    if "xerror" not in x.cptable:
        raise ArgumentError("The tree has no split, or was not cross-validated. Raise `xval`.")
    data = x.cptable.select(x=pl.col("nsplit") + 1, y="xerror", error="xstd")
    best = data.sort("y").row(0, named=True)
    line = p9.geom_hline(yintercept=best["y"] + best["error"], linetype="dotted")
    named = x.cptable.gather_every(x.cptable.height // 10 + 1)
    labels = [f"{splits + 1:g}\n{cp:.2g}" for splits, cp in named.select("nsplit", "CP").rows()]
    return (
        _with_bars(data)
        + p9.geom_line(color=COLOURS[3])
        + line
        + p9.scale_x_continuous(breaks=(named["nsplit"] + 1).to_list(), labels=labels)
        + p9.labs(x="Leaves and cp", y="Cross-validated relative error")
    )


@verb("randomForest", dotted="n_var", replay="never")
def varImpPlot(x: RandomForest, *, n_var: int = 30, type: int | None = None) -> "ggplot":
    """Draw the `n_var` most important predictors, by each `type` of `importance`.

    >>> tv.classic.randomForest("mpg ~ .", tv.data("mtcars"), ntree=9).varImpPlot().labels.x
    'Importance'
    """
    import plotnine as p9

    table = importance(x, type)
    assert isinstance(table, pl.DataFrame)
    measures = table.columns[1:][-2:]
    table = table.sort(measures[0]).tail(check_whole(n_var, "n_var"))
    data = table.cast({"Variable": pl.Enum(table["Variable"])}).unpivot(measures, index="Variable")
    return (
        p9.ggplot(data, p9.aes("value", "Variable"))
        + p9.geom_point(color=COLOURS[0], size=2)
        + p9.facet_wrap("variable", scales="free_x")
        + p9.labs(x="Importance", y="")
        + house_theme()
    )


@verb("pls", dotted="val_type", replay="never")
def validationplot(object: Mvr, val_type: str = "RMSEP") -> "ggplot":
    """Draw the "RMSEP", "MSEP" or "R2" along the number of components.

    >>> tv.classic.pcr("mpg ~ .", data=tv.data("mtcars")).validationplot("MSEP").labels.y
    'MSEP'
    """
    import plotnine as p9

    tables = {"RMSEP": RMSEP(object), "MSEP": MSEP(object), "R2": R2(object)}
    data = tables[check_choice(val_type, "val_type", tables)].unpivot(index="comps")
    return (
        p9.ggplot(data, p9.aes("comps", "value", linetype="variable"))
        + p9.geom_line(color=COLOURS[0])
        + p9.labs(x="Number of components", y=val_type, linetype="")
        + house_theme()
    )


@verb("stats", replay="never")
def biplot(x: Prcomp, choices: Sequence[int] = (1, 2), scale: float = 1) -> "ggplot":
    """Draw the rows as points and the columns as arrows, on the two components in `choices`.

    With `scale=0` the points are the scores; with 1, they are standardised.

    >>> tv.classic.prcomp(tv.data("iris")[:, :4]).biplot(scale=0).labels.x
    'PC1'
    """
    import plotnine as p9

    pair = [check_whole(each, "choices", 1, x.x.width) - 1 for each in choices]
    if len(pair) != 2:
        raise ArgumentError("`choices` must name two components, such as (1, 2).")
    sizes = (x.sdev.to_numpy()[pair] * np.sqrt(x.x.height)) ** check_number(scale, "scale", 0, 1)
    points, tips = x.x.to_numpy()[:, pair] / sizes, x.projection.loadings[:, pair] * sizes
    tips *= 0.8 * abs(points).max() / abs(tips).max()
    arrows = (
        pl.DataFrame(tips, ["x", "y"], orient="row")
        .with_columns(name=pl.Series(list(map(literal, x.names))))
        .to_pandas()
    )
    return (
        p9.ggplot(pl.DataFrame(points, ["x", "y"], orient="row"), p9.aes("x", "y"))
        + p9.geom_point(color=GUIDE)
        + p9.geom_segment(
            p9.aes(x=0, y=0, xend="x", yend="y"),
            arrows,
            color=COLOURS[3],
            arrow=p9.arrow(length=0.08),
        )
        + p9.geom_text(p9.aes("1.1 * x", "1.1 * y", label="name"), arrows, color=COLOURS[3], size=8)
        + p9.labs(x=f"PC{pair[0] + 1}", y=f"PC{pair[1] + 1}")
        + house_theme()
    )
