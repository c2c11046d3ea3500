"""The tests of an additive model's terms, and of nested models."""

from typing import Any

import numpy as np
import polars as pl

from tidyval.classic.additive import Gam
from tidyval.classic.declaring import verb
from tidyval.classic.text import frame_lines, short
from tidyval.core.arguments import check_choice
from tidyval.core.errors import ArgumentError
from tidyval.core.frames import from_floats
from tidyval.core.frozen import frozen
from tidyval.core.row_data import required
from tidyval.verbs.record import Recorded


def _table(terms: list[str], columns: dict[str, Any]) -> pl.DataFrame:
    first = pl.Series("term", terms, pl.String)
    return pl.DataFrame([first, *map(from_floats, columns, columns.values())])


def _parametric(object: Gam) -> pl.DataFrame:
    """The linear part's sums of squares, as each term is added."""
    from scipy.special import fdtrc

    solution, first = object.linear.scored.solution, int(object.linear.intercept)
    owned = {label: np.isin(solution.kept - first, own) for label, own in object.terms.items()}
    owned = {label: marks for label, marks in owned.items() if marks.any()}
    df = np.array([*(marks.sum() for marks in owned.values()), object.df_residual])
    squares = np.array([*(solution.effects**2 @ marks for marks in owned.values()), object.pearson])
    ratios = np.append((squares / df)[:-1] / (squares / df)[-1], np.nan)
    columns = {"Df": df, "Sum Sq": squares, "Mean Sq": squares / df, "F value": ratios}
    return _table([*owned, "Residuals"], columns | {"Pr(>F)": fdtrc(df, df[-1], ratios)})


def _nonparametric(object: Gam, test: str | None) -> pl.DataFrame:
    """Score tests of what each curve adds to its polynomial."""
    from scipy.special import chdtrc, fdtrc

    from tidyval.numerics.least_squares import LeastSquares

    fit, df, scores = object.linear, np.array([*object.nl_df.values()]), []
    smooths, weights = required(object.smooths), fit.scored.weights
    solver = LeastSquares(fit.x.values, fit.intercept, 1e-7)
    for smooth in smooths:
        linear = solver.solve(smooth, weights).effects
        scores.append(weights @ (smooth * (smooth + 2 * fit.working_residuals)) - linear @ linear)
    scaled = np.array(scores) / object.dispersion
    if test == "F" or (test is None and fit.family.estimates_dispersion):
        ratios = np.array(scores) / df / (object.pearson / object.df_residual)
        tests = {"Npar F": ratios, "Pr(F)": fdtrc(df, object.df_residual, ratios)}
    else:
        tests = {"Npar Chisq": scaled, "P(Chi)": chdtrc(df, scaled)}
    return _table([*object.curves], {"Npar Df": df} | tests)


@frozen
class GamSummary(Recorded):
    """`parametric_anova` tests each term's linear part, and `anova` what each curve adds to it."""

    family: str
    dispersion: float
    null_deviance: float
    deviance: float
    df_residual: float
    aic: float
    parametric_anova: pl.DataFrame
    anova: pl.DataFrame

    def __repr__(self) -> str:
        lines = [
            f"(Dispersion Parameter for {self.family} family taken to be "
            f"{short(self.dispersion)})", "",
            f"    Null Deviance: {short(self.null_deviance)}",
            f"Residual Deviance: {short(self.deviance)} on {short(self.df_residual)} degrees of "
            "freedom",
            f"AIC: {short(self.aic)}", "",
            "Anova for Parametric Effects", *frame_lines(self.parametric_anova, 5),
        ]  # fmt: skip
        if self.anova.height:
            lines += ["", "Anova for Nonparametric Effects", *frame_lines(self.anova, 4)]
        return "\n".join(lines)


@verb("stats")
def summary(object: Gam) -> GamSummary:
    """The deviances, and tests of each term's linear part and of each curve."""
    return GamSummary(
        object.family.family, object.dispersion, object.null_deviance, object.deviance,
        object.df_residual, object.aic, _parametric(object), _nonparametric(object, None),
    )  # fmt: skip


@verb("stats")
def anova(object: Gam, *others: Gam, test: str | None = None) -> pl.DataFrame:
    """Test each of several nested models against the one before, or one model's curves.

    `test` is "F" or "Chisq". By default it is "Chisq", but "F" for the curves of a model whose
    dispersion is estimated.
    """
    from scipy.special import chdtrc, fdtrc

    check_choice(test, "test", (None, "Chisq", "F"))
    if not others:
        return _nonparametric(object, test)
    y = required(object.linear.y)
    if not all(isinstance(each, Gam) and np.array_equal(each.linear.y, y) for each in others):
        raise ArgumentError("anova() compares gam() fits of the same outcome and rows.")
    fits = [object, *others]
    free, deviances = np.array([(fit.df_residual, fit.deviance) for fit in fits]).T
    df, gains = (-np.diff(each, prepend=np.nan) for each in (free, deviances))
    largest = fits[free.argmin()]
    ratios = gains / np.where(df == 0, np.nan, df) / largest.dispersion
    columns = {"Resid. Df": free, "Resid. Dev": deviances, "Df": df, "Deviance": gains}
    chances = chdtrc(abs(df), ratios * abs(df))
    if test != "F":
        columns["Pr(>Chi)"] = chances
    else:
        is_estimated = largest.family.estimates_dispersion
        columns |= {
            "F": ratios,
            "Pr(>F)": fdtrc(abs(df), free.min(), ratios) if is_estimated else chances,
        }
    return pl.DataFrame(list(map(from_floats, columns, columns.values())))
