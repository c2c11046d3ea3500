"""R's `aov` and `TukeyHSD`."""

from itertools import combinations

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.inference import formula_columns
from tidyval.classic.text import frame_lines
from tidyval.core.arguments import check_choice, check_number
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.factors import as_factor, codes, is_nominal, levels_of
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector
from tidyval.core.threads import blas_for
from tidyval.parsnip.stats import LinearModel, lm
from tidyval.parsnip.stats_subset import Subset
from tidyval.parsnip.stats_tables import anova
from tidyval.rlang.formula import parse_formula
from tidyval.rlang.formula.terms import expand_terms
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
    is_alone = len(expand_terms(parse_formula(f"~ {label}").right, lambda _: None).variables) == 1
    group = formula_columns(f"~ {label}", x.data, 1)[0] if is_alone else None
    if group is None or not is_nominal(group.dtype) or (fit.prior != 1).any():
        raise ArgumentError("TukeyHSD() needs a single factor as `which`, and no weights.")
    group = as_factor(group)
    seen, places, sizes = np.unique(codes(group), return_inverse=True, return_counts=True)
    if len(seen) < 2 or not fit.dispersion > 0:
        raise DataError("TukeyHSD() needs two groups or more, and residuals that vary.")
    owners = np.array([-1] * fit.intercept + [*design.assign])[solution.kept]
    own = np.where(owners == design.terms.index(label), solution.effects, 0)
    with blas_for(*fit.x.matrix.shape):
        added = fit.design(fit.x) @ np.linalg.solve(solution.triangle, own)
    means, levels = np.bincount(places, added) / sizes, [levels_of(group.dtype)[at] for at in seen]
    first, second = np.array(list(combinations(range(len(seen)), 2))).T
    gaps = means[second] - means[first]
    errors = np.sqrt(fit.dispersion / 2 * (1 / sizes[first] + 1 / sizes[second]))
    distribution = StudentisedRange(len(seen), fit.df_residual)
    margins = errors * distribution.quantile(level)
    return pl.DataFrame(
        {
            "contrast": [f"{levels[j]}-{levels[i]}" for i, j in zip(first, second, strict=True)],
            "diff": gaps,
            "lwr": gaps - margins,
            "upr": gaps + margins,
            "p adj": list(map(distribution.above, abs(gaps) / errors)),
        }
    )
