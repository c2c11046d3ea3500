"""First looks at a frame, for which R's courses use naniar, DataExplorer, corrr and the like."""

from typing import Any

import numpy as np
import polars as pl

from tidyval.classic import Pam, prcomp
from tidyval.core.factors import as_factor, as_labels, factor_dtype
from tidyval.core.pandas_frames import to_pandas
from tidyval.rbase.frames import as_tibble
from tidyval.rbase.indexing import element
from tidyval.rbase.tabulating import correlate
from tidyval.rbase.values import is_matrix, labels_of, vector

__all__ = [
    "bars", "boxes", "cluster_map", "correlation_tiles", "densities", "histograms",
    "missing_counts", "missing_map", "scree", "whiskers",
]  # fmt: skip

_MOST_ROWS, _MOST_LEVELS = 500, 50


def _long(data: pl.DataFrame, by: str | None = None) -> Any:
    """A row for each cell, with the columns in their own order."""
    long = data.unpivot(index=by, variable_name=".column", value_name=".value")
    names = [name for name in data.columns if name != by]
    return to_pandas(long.cast({".column": factor_dtype(names)}))


def missing_map(x: Any) -> Any:
    """Where values are missing. A long frame is shown in bands of rows."""
    import plotnine as p9

    data = as_tibble(x)
    size = -(-data.height // _MOST_ROWS)
    bands = data.select(pl.all().is_null()).group_by(
        (pl.int_range(pl.len()) // size * size + 1).alias(".row"), maintain_order=True
    )
    return (
        p9.ggplot(_long(bands.mean(), ".row"), p9.aes(".column", ".row", fill=".value"))
        + p9.geom_tile()
        + p9.scale_y_reverse()
        + p9.scale_fill_gradient(low="#d9d9d9", high="#252525", limits=(0, 1))
        + p9.labs(x="", y="Row", fill="Missing")
        + p9.theme(axis_text_x=p9.element_text(angle=90))
    )


def missing_counts(x: Any) -> Any:
    """How many values each column lacks, with the most on top."""
    import plotnine as p9

    counts = as_tibble(x).null_count()
    rising = sorted(counts.columns, key=lambda name: counts[name][0])
    plot = p9.ggplot(_long(counts[rising]), p9.aes(".column", ".value")) + p9.geom_col()
    return plot + p9.coord_flip() + p9.labs(x="", y="Missing values")


def _panels(long: Any, mapping: Any, layer: Any) -> Any:
    import plotnine as p9

    return p9.ggplot(long, mapping) + layer + p9.facet_wrap(".column", scales="free") + p9.xlab("")


def _numbers(x: Any, by: str | None = None) -> pl.DataFrame:
    data = as_tibble(x)
    numbers = data.drop(by or []).select(pl.selectors.numeric().cast(pl.Float64))
    return numbers if by is None else numbers.with_columns(as_labels(data[by]).alias(by))


def histograms(x: Any) -> Any:
    """A histogram of each column of numbers."""
    import plotnine as p9

    return _panels(_long(_numbers(x)), p9.aes(".value"), p9.geom_histogram(bins=30, na_rm=True))


def densities(x: Any) -> Any:
    """A density of each column of numbers."""
    import plotnine as p9

    return _panels(_long(_numbers(x)), p9.aes(".value"), p9.geom_density(na_rm=True))


def boxes(x: Any, by: str) -> Any:
    """Each column of numbers, in a box for each value of the column `by`."""
    import plotnine as p9

    return _panels(_long(_numbers(x, by), by), p9.aes(by, ".value"), p9.geom_boxplot(na_rm=True))


def bars(x: Any) -> Any:
    """The counts in each column of labels, unless it has over fifty."""
    import plotnine as p9

    columns = (c for c in as_tibble(x) if not c.dtype.is_numeric() and c.n_unique() <= _MOST_LEVELS)
    labels = pl.DataFrame([as_labels(c).fill_null("NA").alias(c.name) for c in columns])
    return _panels(_long(labels), p9.aes(".value"), p9.geom_bar())


def correlation_tiles(x: Any, lab: bool = False) -> Any:
    """Correlations as colours: those of a matrix, of corrr's frame, or of a frame's numbers."""
    import plotnine as p9

    if is_matrix(x):
        cells = as_tibble(x)
        x = cells.insert_column(0, pl.Series("term", labels_of(x)[0] or cells.columns))
    elif x.columns[0] != "term":
        x = correlate(x, diagonal=1, quiet=True)
    rows = x.cast({"term": factor_dtype(x["term"].reverse().to_list())})
    long = _long(rows, "term").dropna()
    plot = (
        p9.ggplot(long.assign(label=np.round(long[".value"], 2)), p9.aes(".column", "term"))
        + p9.geom_tile(p9.aes(fill=".value"))
        + p9.scale_fill_gradient2(low="#b2182b", high="#2166ac", limits=(-1, 1))
        + p9.labs(x="", y="", fill="r")
        + p9.theme(axis_text_x=p9.element_text(angle=90))
    )
    return plot + p9.geom_text(p9.aes(label="label"), size=7) if lab else plot


def whiskers(x: pl.DataFrame) -> Any:
    """Each estimate of a tidy frame but the intercept, with its 95% interval."""
    import plotnine as p9

    terms = x.filter(pl.col("term") != "(Intercept)")
    if "conf.low" not in terms:
        margin = 1.959964 * pl.col("std.error")
        ends = {"conf.low": pl.col("estimate") - margin, "conf.high": pl.col("estimate") + margin}
        terms = terms.with_columns(**ends)
    order = factor_dtype(terms["term"].unique(maintain_order=True).reverse().to_list())
    mapping = p9.aes("term", "estimate", ymin="conf.low", ymax="conf.high")
    plot = p9.ggplot(to_pandas(terms.cast({"term": order})), mapping) + p9.geom_pointrange()
    return plot + p9.geom_hline(yintercept=0, linetype="dashed") + p9.coord_flip() + p9.xlab("")


def scree(x: Any) -> Any:
    """The share of the variance that each principal component has."""
    import plotnine as p9

    variances = np.asarray(x.sdev) ** 2
    shares = pl.DataFrame({"share": variances / variances.sum()}).with_row_index("at", offset=1)
    plot = p9.ggplot(to_pandas(shares), p9.aes("factor(at)", "share")) + p9.geom_col()
    return plot + p9.labs(x="Component", y="Share of the variance")


def cluster_map(x: Any, data: Any) -> Any:
    """The rows, coloured by the clusters in `x`, on two columns or the first two components."""
    import plotnine as p9

    places = as_tibble(data)
    places = places if places.width == 2 else prcomp(places, scale=True).x[:, :2]
    found = element(x, "clustering" if isinstance(x, Pam) else "cluster")
    rows = places.with_columns(cluster=as_factor(vector(found)))
    return p9.ggplot(to_pandas(rows), p9.aes(*places.columns, color="cluster")) + p9.geom_point()
