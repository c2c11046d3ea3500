"""R's `aov` and `TukeyHSD`."""

from itertools import combinations

import numpy as np
import polars as pl

from tidyval.classic.inference import formula_columns
from tidyval.classic.text import frame_lines
from tidyval.core.arguments import check_number
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import as_factor, codes, is_nominal, levels_of
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector
from tidyval.parsnip.stats import LinearModel, lm
from tidyval.parsnip.stats_subset import Subset
from tidyval.parsnip.stats_tables import anova
from tidyval.verbs.decorator import verb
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
def TukeyHSD(x: Aov, *, conf_level: float = 0.95) -> pl.DataFrame:
    """Compare every pair of groups in a one-way `aov`, by Tukey's studentised range.

    >>> tv.classic.aov("Sepal.Width ~ Species", tv.data("iris")).TukeyHSD()["contrast"][0]
    'versicolor-setosa'
    """
    from scipy.stats import studentized_range

    level, fit = check_number(conf_level, "conf_level", 0, 1, exclusive=True), x.fit
    design = x.model.encoder.design
    assert design is not None
    is_one_way = len(design.terms) == 1 and all(len(each.parts) == 1 for each in design.blocks)
    group = formula_columns(f"~ {design.terms[0]}", x.data, 1)[0] if is_one_way else None
    if group is None or not is_nominal(group.dtype) or (fit.prior != 1).any():
        raise ArgumentError("TukeyHSD() needs a model of one factor, with no weights.")
    group = as_factor(group)
    seen, which, sizes = np.unique(codes(group), return_inverse=True, return_counts=True)
    means, levels = np.bincount(which, fit.y) / sizes, [levels_of(group.dtype)[at] for at in seen]
    first, second = np.array(list(combinations(range(len(seen)), 2))).T
    gaps = means[second] - means[first]
    errors = np.sqrt(fit.dispersion / 2 * (1 / sizes[first] + 1 / sizes[second]))
    margins = errors * studentized_range.ppf(level, len(seen), fit.df_residual)
    return pl.DataFrame(
        {
            "contrast": [f"{levels[j]}-{levels[i]}" for i, j in zip(first, second, strict=True)],
            "diff": gaps,
            "lwr": gaps - margins,
            "upr": gaps + margins,
            "p adj": studentized_range.sf(abs(gaps) / errors, len(seen), fit.df_residual),
        }
    )
