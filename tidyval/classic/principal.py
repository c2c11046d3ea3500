"""R's `prcomp`."""

from typing import ClassVar

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import Table
from tidyval.classic.inputs import as_table, matrix_like, numeric_matrix
from tidyval.classic.text import frame_lines, labelled, numbered_columns
from tidyval.core.arguments import check_choice, check_flag, check_whole
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.frames import frame_of
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, as_frame
from tidyval.core.printing import format_numbers
from tidyval.core.threads import blas_for
from tidyval.recipes.projections import Projection, root_mean_squares
from tidyval.rlang.formula import Design, parse_formula
from tidyval.verbs.methods import PrcompVerbs
from tidyval.verbs.record import Recorded


@frozen
class Prcomp(PrcompVerbs):
    """`sdev` has each component's standard deviation, and `x` its scores for the fitted rows."""

    row_data: ClassVar[tuple[str, ...]] = ("x",)
    prefix: ClassVar[str] = "PC"

    names: tuple[str, ...]
    projection: Projection
    sdev: pl.Series
    x: pl.DataFrame
    design: Design | None

    @property
    def labels(self) -> list[str]:
        return [f"{self.prefix}{at + 1}" for at in range(len(self.sdev))]

    @property
    def rotation(self) -> pl.DataFrame:
        loadings = self.projection.loadings
        return labelled("term", self.names, self.labels[: loadings.shape[1]], loadings)

    @property
    def center(self) -> dict[str, float] | None:
        return self._by_name(self.projection.center)

    @property
    def scale(self) -> dict[str, float] | None:
        return self._by_name(self.projection.scale)

    def _by_name(self, values: Floats | None) -> dict[str, float] | None:
        return None if values is None else dict(zip(self.names, values.tolist(), strict=True))

    def __repr__(self) -> str:
        lines = ["Standard deviations:", " ".join(format_numbers(self.sdev.to_list())), ""]
        return "\n".join([*lines, "Rotation:", *frame_lines(self.rotation)])


@verb("stats", formulas="x")
def prcomp(
    x: str | Table,
    data: Data | None = None,
    *,
    center: bool = True,
    scale_: bool = False,
    scale: bool = False,
    rank_: int | None = None,
) -> Prcomp:
    """The principal components of a numeric frame or matrix, or of "~ a + b" in `data`.

    `scale_`, which is R's `scale.`, or `scale` for short, gives each column unit variance first.
    `rank_` keeps that many components. Signs are LAPACK's, as in R.

    >>> tv.classic.prcomp(tv.data("iris")[:, :4], scale=True).sdev.round(2).to_list()
    [1.71, 0.96, 0.38, 0.14]
    """
    design = None
    if isinstance(x, str):
        frame = as_frame(data)
        design = parse_formula(x).learn(frame)
        if design.response is not None:
            raise ArgumentError("prcomp() takes a formula with no outcome, such as '~ a + b'.")
        x = design.predictors(frame).to_frame()
    elif data is not None:
        raise ArgumentError("`data` goes with a formula.")
    matrix = numeric_matrix(x, "x")
    (rows, width), spreads = matrix.values.shape, None
    means = matrix.values.mean(axis=0) if check_flag(center, "center") else None
    values = matrix.values if means is None else matrix.values - means
    if check_flag(scale_, "scale_") | check_flag(scale, "scale"):
        spreads = root_mean_squares(values)
        is_flat = spreads == 0 if means is None else np.ptp(values, axis=0) == 0
        if constant := [matrix.names[at] for at in np.flatnonzero(is_flat)]:
            raise DataError(f"{listing(constant)} is constant, so it cannot be scaled. Drop it.")
        values = values / spreads
    with blas_for(rows, width):
        # LAPACK starts a tall matrix with the same QR step, so its signs are kept.
        reduced = np.linalg.qr(values, "r") if rows >= 2 * width else values
        _, sizes, axes = np.linalg.svd(reduced, full_matrices=False)
        loadings = axes[: None if rank_ is None else check_whole(rank_, "rank_")].T
        scores = (loadings.T @ values.T).T
    return Prcomp(
        matrix.names, Projection(loadings, means, spreads),
        pl.Series("sdev", sizes / np.sqrt(max(rows - 1, 1))),
        numbered_columns("PC", scores), design,
    )  # fmt: skip


@verb("stats")
def predict(object: Prcomp, newdata: Table | None = None) -> pl.DataFrame:
    """The scores of new rows."""
    if newdata is None:
        return object.x
    if object.design is None:
        values = matrix_like(object.names, newdata, "newdata", missing=True)
    else:
        values = object.design.predictors(as_table(newdata, "newdata")).values
    projection = object.projection
    return numbered_columns(object.prefix, projection.scores(values, projection.loadings.shape[1]))


@frozen
class PrcompSummary(Recorded):
    """`importance` has each component's standard deviation and its shares of the variance."""

    importance: pl.DataFrame

    def __repr__(self) -> str:
        return "\n".join(["Importance of components:", *frame_lines(self.importance, 4)])


def _shares(fit: Prcomp) -> Floats:
    sizes = fit.sdev.to_numpy()
    shares = sizes**2 / (sizes @ sizes or np.nan)
    return np.array([sizes, shares.round(5), shares.cumsum().round(5)])


@verb("stats")
def summary(object: Prcomp) -> PrcompSummary:
    """How much of the variance each component holds, rounded as in R."""
    rows = ("Standard deviation", "Proportion of Variance", "Cumulative Proportion")
    return PrcompSummary(labelled("measure", rows, object.labels, _shares(object)))


@verb("broom")
def tidy(x: Prcomp, matrix: str = "u") -> pl.DataFrame:
    """In long form, the `matrix` of "scores", of "loadings" or of "eigenvalues"."""
    scores, loadings = ("u", "samples", "scores", "x"), ("v", "rotation", "loadings", "variables")
    check_choice(matrix, "matrix", (*scores, *loadings, "d", "pcs", "eigenvalues"))
    if matrix not in (*scores, *loadings):
        named = dict(zip(("std.dev", "percent", "cumulative"), _shares(x), strict=True))
        return pl.DataFrame({"PC": np.arange(len(x.sdev)) + 1} | named)
    values = x.x.to_numpy() if matrix in scores else x.projection.loadings
    rows, components = np.indices(values.shape).reshape(2, -1)
    # `row` is a label, as `PC` is, and so counts from one.
    first = pl.Series("row", rows + 1) if matrix in scores else pl.Series("column", x.names)[rows]
    return pl.DataFrame(
        [first, pl.Series("PC", components + 1), pl.Series("value", values.ravel())]
    )


@verb("broom")
def augment(x: Prcomp, data: Table | None = None, newdata: Table | None = None) -> pl.DataFrame:
    """The scores, as `.fittedPC1` and so on, after the fitted rows `data` or after `newdata`."""
    if data is not None and newdata is not None:
        raise ArgumentError("Give either the fitted rows as `data`, or other rows as `newdata`.")
    scores, given = predict(x, newdata), newdata if data is None else data
    frame = pl.DataFrame(height=scores.height) if given is None else as_table(given, "data")
    if frame.height != scores.height:
        raise DataError(f"`data` must be the {scores.height} fitted rows. Or use `newdata`.")
    labels = pl.Series(".rownames", np.arange(1, frame.height + 1)).cast(pl.String)
    return frame_of([labels, *frame, *(one.alias(f".fitted{one.name}") for one in scores)])
