"""Summaries and comparisons of `lm` and `glm` fits."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError
from tidyval.core.frames import from_floats, to_floats
from tidyval.core.frozen import frozen
from tidyval.core.printing import format_numbers, table_lines
from tidyval.parsnip.engines.linear_fit import LinearFit
from tidyval.parsnip.engines.linear_tables import deviance_of_first
from tidyval.parsnip.stats import LinearModel
from tidyval.verbs.decorator import verb
from tidyval.verbs.record import Recorded

_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))


def _shown(value: float | None, digits: int = 4) -> str:
    return "NA" if value is None else f"{value:.{digits}g}"


def _chance(p: float | None) -> str:
    """Eight characters, so that the points of both notations stand under each other."""
    return "NA" if p is None else f"{p:.6f}" if p >= 1e-4 else f"{p:.2e}"


@frozen
class LinearSummary(Recorded):
    """`coefficients` is the table of `tidy`, and `statistics` the row of `glance`."""

    fit: LinearFit
    coefficients: pl.DataFrame
    statistics: Mapping[str, Any]

    @property
    def r_squared(self) -> float | None:
        return self.statistics.get("r.squared")

    @property
    def adj_r_squared(self) -> float | None:
        return self.statistics.get("adj.r.squared")

    @property
    def sigma(self) -> float | None:
        return self.statistics.get("sigma")

    @property
    def dispersion(self) -> float:
        return self.fit.dispersion

    def __repr__(self) -> str:
        fit, table = self.fit, self.coefficients
        test = "t" if fit.family.estimates_dispersion else "z"
        terms, estimates, errors, statistics, chances = table.get_columns()
        stars = [next((m for top, m in _STARS if p is not None and p < top), "") for p in chances]
        columns = [
            ["", *terms],
            ["Estimate", *format_numbers(to_floats(estimates).tolist(), 4)],
            ["Std. Error", *format_numbers(to_floats(errors).tolist(), 4)],
            [f"{test} value", *("NA" if each is None else f"{each:.3f}" for each in statistics)],
            [f"Pr(>|{test}|)", *map(_chance, chances)],
            [f"{mark:<3}" for mark in ("", *stars)],
        ]
        quartiles = format_numbers(list(fit.residual_quartiles), 4)
        spread = list(zip(("Min", "1Q", "Median", "3Q", "Max"), quartiles, strict=True))
        residuals = ["Residuals:", *table_lines(spread, left=0, gap=2)]
        coefficients = ["Coefficients:", *table_lines(columns, gap=2)]
        return "\n".join([fit.heading, "", *residuals, "", *coefficients, "", *self._footer()])

    def _footer(self) -> list[str]:
        fit, shown = self.fit, {name: _shown(one) for name, one in self.statistics.items()}
        df = f"on {fit.df_residual} degrees of freedom"
        if fit.function == "lm":
            return [
                f"Residual standard error: {shown['sigma']} {df}",
                f"R-squared: {shown['r.squared']}, adjusted: {shown['adj.r.squared']}",
                f"F-statistic: {shown['statistic']} on {shown['df']} and {fit.df_residual} degrees "
                f"of freedom, p-value: {shown['p.value']}",
            ]
        return [
            f"Dispersion: {_shown(fit.dispersion)}",
            f"Null deviance: {shown['null.deviance']} on {self.statistics['df.null']} degrees of "
            "freedom",
            f"Residual deviance: {shown['deviance']} {df}",
            f"AIC: {shown['AIC']}, after {fit.scored.iterations} iterations",
        ]


@verb("stats")
def summary(object: LinearModel) -> LinearSummary:
    """The residuals' quartiles, the coefficients with their tests, and measures of fit."""
    return LinearSummary(object.fit, object.fit.tidy(), object.fit.glance().row(0, named=True))


@verb("stats")
def AIC(object: LinearModel) -> float:
    """Akaike's criterion; as in R, an estimated variance counts as a parameter.

    >>> line = tv.lm("mpg ~ wt", tv.data("mtcars"))
    >>> round(tv.AIC(line), 1)
    166.0
    """
    return float(object.fit.glance()["AIC"].to_numpy()[0])


@verb("stats")
def BIC(object: LinearModel) -> float:
    """Schwarz's criterion, which charges log(n) for each parameter.

    >>> line = tv.lm("mpg ~ wt", tv.data("mtcars"))
    >>> round(tv.BIC(line), 1)
    170.4
    """
    return float(object.fit.glance()["BIC"].to_numpy()[0])


@verb("stats")
def anova(object: LinearModel, *others: LinearModel, test: str | None = None) -> pl.DataFrame:
    """Test each term of a model as it is added, or each of several nested models against the last.

    `test` is "F" or "Chisq" ("LRT"); by default, F where the dispersion is estimated.

    >>> cars = tv.data("mtcars")
    >>> tv.anova(tv.lm("mpg ~ wt", cars), tv.lm("mpg ~ wt + hp", cars))["F"].round(2).to_list()
    [None, 12.38]
    """
    fit = object.fit
    is_lm = fit.function == "lm"
    tests = ("F",) if is_lm else ("F", "Chisq", "LRT")
    by_f = fit.family.estimates_dispersion
    if test is not None:
        by_f = check_choice(test, "test", tests) == "F"
    if not others:
        return _by_term(object, by_f)
    for other in others:
        if not (isinstance(other, LinearModel) and _are_comparable(fit, other.fit)):
            raise ArgumentError("anova() compares models of one family, outcome and set of rows.")
    fits = [fit, *(other.fit for other in others)]
    df = np.array([one.df_residual for one in fits], dtype=np.float64)
    deviance = np.array([one.scored.deviance for one in fits])
    names = ("Res.Df", "RSS", "Sum of Sq") if is_lm else ("Resid. Df", "Resid. Dev", "Deviance")
    columns = {names[0]: df, names[1]: deviance, "Df": _drops(df), names[2]: _drops(deviance)}
    return _table(columns | _tests(fits[df.argmin()], _drops(df), _drops(deviance), by_f))


def _are_comparable(a: LinearFit, b: LinearFit) -> bool:
    same_kind = (a.function, a.family.family) == (b.function, b.family.family)
    return same_kind and np.array_equal(a.y, b.y) and np.array_equal(a.prior, b.prior)


def _drops(values: Floats) -> Floats:
    return -np.diff(values, prepend=np.nan)


def _tests(largest: LinearFit, df: Floats, gains: Floats, by_f: bool) -> dict[str, Floats]:
    from scipy import special

    df = np.where(df == 0, np.nan, df)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = gains / df / largest.dispersion
    ratio[ratio < 0] = np.nan
    chi = special.chdtrc(abs(df), ratio * abs(df))
    if not by_f:
        return {"Pr(>Chi)": chi.astype(np.float64)}
    is_estimated = largest.family.estimates_dispersion
    p = special.fdtrc(abs(df), largest.df_residual, ratio) if is_estimated else chi
    return {"F": ratio, "Pr(>F)": p.astype(np.float64)}


def _by_term(model: LinearModel, by_f: bool) -> pl.DataFrame:
    fit, design = model.fit, model.model.encoder.design
    assert design is not None
    if fit.function == "lm":
        return _sums_of_squares(fit, design.terms, design.assign)
    ends = np.searchsorted(design.assign, range(len(design.terms) + 1))
    deviance, rank = np.array([deviance_of_first(fit, int(end)) for end in ends]).T
    df, gains = _drops(-rank), _drops(deviance)
    columns = {"Df": df, "Deviance": gains, "Resid. Df": fit.nobs - rank, "Resid. Dev": deviance}
    return _table(columns | _tests(fit, df, gains, by_f), ["NULL", *design.terms])


def _sums_of_squares(fit: LinearFit, terms: Sequence[str], assign: Sequence[int]) -> pl.DataFrame:
    solution, first = fit.scored.solution, int(fit.intercept)
    owners = np.array(assign, dtype=np.int64)[solution.kept[first:] - first]
    present = np.unique(owners)
    df = np.append(np.bincount(owners)[present], fit.df_residual).astype(np.float64)
    squares = np.bincount(owners, solution.effects[first:] ** 2)[present].astype(np.float64)
    tests = _tests(fit, df, np.append(squares, np.nan), by_f=True)
    squares = np.append(squares, fit.scored.deviance)
    columns = {
        "Df": df,
        "Sum Sq": squares,
        "Mean Sq": squares / np.where(df == 0, np.nan, df),
        "F value": tests["F"],
        "Pr(>F)": tests["Pr(>F)"],
    }
    return _table(columns, [*(terms[at] for at in present), "Residuals"])


def _table(columns: Mapping[str, Floats], terms: Sequence[str] | None = None) -> pl.DataFrame:
    first = [] if terms is None else [pl.Series("term", terms)]
    return pl.DataFrame([*first, *map(from_floats, columns, columns.values())])
