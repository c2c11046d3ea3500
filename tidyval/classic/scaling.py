"""R's `princomp` and `cmdscale`."""

from dataclasses import astuple

import numpy as np
import polars as pl

from tidyval.classic.clusters import Dist, as_dist
from tidyval.classic.declaring import verb
from tidyval.classic.fitting import Table
from tidyval.classic.principal import Prcomp, prcomp
from tidyval.classic.text import frame_lines, labelled, numbered_columns
from tidyval.core.arguments import check_flag, check_whole
from tidyval.core.arrays import Floats, check_cells
from tidyval.core.errors import ArgumentError, DataError, warn
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data
from tidyval.core.threads import limit_blas
from tidyval.recipes.projections import Projection
from tidyval.verbs.methods import PrincompVerbs


@frozen
class Princomp(PrincompVerbs, Prcomp):  # type: ignore[misc]
    """Principal components whose variances divide by `n_obs`."""

    prefix = "Comp."

    n_obs: int

    @property
    def loadings(self) -> pl.DataFrame:
        return self.rotation

    @property
    def scores(self) -> pl.DataFrame:
        return self.x

    def __repr__(self) -> str:
        sizes = self.sdev.to_numpy()
        shares = sizes**2 / (sizes @ sizes or np.nan)
        rows = ("Standard deviation", "Proportion of Variance", "Cumulative Proportion")
        table = labelled("", rows, self.labels, np.array([sizes, shares, shares.cumsum()]))
        return "\n".join(["Importance of components:", *frame_lines(table)])


@verb("stats", formulas="x")
def princomp(x: str | Table, data: Data | None = None, *, cor: bool = False) -> Princomp:
    """As `prcomp`, of the covariances or with `cor` the correlations, but dividing by the rows.

    Each component's first loading is positive. The fit has `sdev`, `loadings` and `scores`.

    >>> tv.classic.princomp(tv.data("iris")[:, :4], cor=True).scores.columns[0]
    'Comp.1'
    """
    fit = prcomp(x, data, scale_=check_flag(cor, "cor"))
    rows, (axes, center, scale) = fit.x.height, astuple(fit.projection)
    if rows < len(fit.names):
        raise DataError("princomp() needs more rows than columns. Use prcomp().")
    signs, shrink = np.where(axes[0] < 0, -1.0, 1.0), np.sqrt((rows - 1) / rows)
    projection = Projection(axes * signs, center, None if scale is None else scale * shrink)
    scores = numbered_columns(Princomp.prefix, fit.x.to_numpy() * signs / (shrink if cor else 1))
    sizes = fit.sdev if cor else fit.sdev * shrink
    return Princomp(fit.names, projection, sizes, scores, fit.design, rows)


@verb("stats")
def loadings(x: object) -> pl.DataFrame:
    """The weight of each column in each component of a fit from `princomp`.

    >>> tv.classic.loadings(tv.classic.princomp(tv.data("iris")[:, :4])).shape
    (4, 5)
    """
    if not isinstance(x, Princomp):
        raise ArgumentError("loadings() needs a fit from princomp(). For prcomp(), use `rotation`.")
    return x.loadings


@verb("stats")
def summary(object: Princomp) -> Princomp:
    """The fit itself, which prints each component's share of the variance."""
    return object


def _largest_eigenvectors(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    from scipy.sparse.linalg import eigsh

    if len(matrix) < 50 * count or not matrix.any():
        values, axes = np.linalg.eigh(matrix)
        return values[-count:], axes[:, -count:]
    # numpy's and scipy's threads would wait on each other.
    with limit_blas(1):
        return eigsh(matrix, count, which="LA", v0=np.cos(np.arange(len(matrix))))


@verb("stats")
def cmdscale(d: Dist | Table, k: int = 2) -> pl.DataFrame:
    """Points in `k` dimensions whose distances are nearest to `d`: a `dist`, or a square matrix.

    The sign of a dimension is arbitrary.

    >>> tv.classic.cmdscale(tv.classic.dist([0, 1, 5]), 1)["V1"].abs().round(9).to_list()
    [2.0, 1.0, 3.0]
    """
    distances = d if isinstance(d, Dist) else as_dist(d)
    size, k = distances.Size, check_whole(k, "k", 1, distances.Size - 1)
    check_cells(size, 2 * size, "The distances", "Use a sample of the rows.")
    products = np.asarray(distances) ** 2 / -2
    products -= products.mean(axis=0)
    products -= products.mean(axis=1)[:, None]
    values, axes = (part[..., ::-1] for part in _largest_eigenvectors(products, k))
    if not (used := values > 0).all():
        warn(f"The distances span only {used.sum()} of the {k} dimensions.")
    return numbered_columns("V", axes[:, used] * np.sqrt(values[used]))
