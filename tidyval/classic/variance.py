"""R's `aov` and `TukeyHSD`."""

from itertools import combinations

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.text import frame_lines, labelled
from tidyval.core.arguments import check_choice, check_number
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.factors import is_nominal, levels_of
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector
from tidyval.core.row_data import LEFT_OUT, required
from tidyval.core.threads import blas_for
from tidyval.parsnip.stats import LinearModel, lm
from tidyval.parsnip.stats_subset import Subset
from tidyval.parsnip.stats_tables import anova
from tidyval.rlang.formula.variables import FrameColumns
from tidyval.verbs.methods import AovVerbs


@frozen
class Aov(AovVerbs, LinearModel):  # type: ignore[misc]
    """A linear model whose `summary` and `tidy` are its analysis of variance."""

    def __repr__(self) -> str:
        return "\n".join(frame_lines(anova(self), 4))


@verb("stats", formulas="formula", rows="subset")
def aov(
    formula: str, data: Data, *, subset: Subset | None = None, weights: str | Vector | None = None
) -> Aov:
    """Fit a linear model, as `lm` does, for an analysis of variance with no `Error()` strata.

    >>> tv.classic.aov("Sepal.Width ~ Species", tv.data("iris")).summary()["Df"].to_list()
    [2.0, 147.0]
    """
    fitted = lm(formula, data, subset, weights)
    return Aov(fitted.model, fitted.fit, fitted.data, fitted.source)


@verb("stats")
def summary(object: Aov) -> pl.DataFrame:
    """The sum of squares of each term as it is added, with its F test."""
    return anova(object)


@verb("broom")
def tidy(x: Aov) -> pl.DataFrame:
    """The table of `summary`, with broom's column names."""
    table = anova(x)
    names = ("term", "df", "sumsq", "meansq", "statistic", "p.value")
    return table.rename(dict(zip(table.columns, names, strict=True)))


@verb("stats", dotted="conf_level")
def TukeyHSD(x: Aov, which: str | None = None, *, conf_level: float = 0.95) -> pl.DataFrame:
    """Compare every pair of a factor's groups by Tukey's studentised range.

    `which` names the factor, if the model has several terms. The groups' means are those of what
    it adds to the earlier terms, as in R.

    >>> tv.classic.aov("Sepal.Width ~ Species", tv.data("iris")).TukeyHSD()["contrast"][0]
    'versicolor-setosa'
    """
    from tidyval.numerics.studentised_range import StudentisedRange

    level, fit = check_number(conf_level, "conf_level", 0, 1, exclusive=True), x.fit
    design, solution = x.model.encoder.design, fit.scored.solution
    assert design is not None
    if which is None and len(design.terms) == 1:
        which = design.terms[0]
    label = check_choice(which, "which", design.terms)
    data = required(LEFT_OUT if x.data is None else x.data)
    parts = [part for block in design.blocks if block.label == label for part in block.parts]
    if len(parts) != 1 or not is_nominal(parts[0].reader.dtype) or (fit.prior != 1).any():
        raise ArgumentError("TukeyHSD() needs a single factor as `which`, and no weights.")
    # The fit has only the levels that its rows have.
    places, levels = parts[0].reader.array(FrameColumns(data)), levels_of(parts[0].reader.dtype)
    if not fit.dispersion > 0:
        raise DataError("TukeyHSD() needs residuals that vary.")
    owners = np.array([-1] * fit.intercept + [*design.assign])[solution.kept]
    own = np.where(owners == design.terms.index(label), solution.effects, 0)
    with blas_for(*fit.x.matrix.shape):
        added = fit.design(fit.x) @ np.linalg.solve(solution.triangle, own)
    sizes = np.bincount(places)
    means = np.bincount(places, added) / sizes
    first, second = np.array(list(combinations(range(len(levels)), 2))).T
    gaps = means[second] - means[first]
    errors = np.sqrt(fit.dispersion / 2 * (1 / sizes[first] + 1 / sizes[second]))
    distribution = StudentisedRange(len(levels), fit.df_residual)
    margins = errors * distribution.quantile(level)
    chances = [*map(distribution.above, abs(gaps) / errors)]
    contrasts = [f"{levels[j]}-{levels[i]}" for i, j in zip(first, second, strict=True)]
    table = np.array([gaps, gaps - margins, gaps + margins, chances]).T
    return labelled("contrast", contrasts, ("diff", "lwr", "upr", "p adj"), table)
