"""A fitted generalised additive model, and its tables."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag, check_number
from tidyval.core.arrays import Bools, Floats, check_cells
from tidyval.core.errors import ArgumentError
from tidyval.core.frames import from_floats
from tidyval.core.frozen import frozen
from tidyval.core.printing import table_lines
from tidyval.numerics.additive.splines import Smooth
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, EngineFit, Interval
from tidyval.parsnip.engines.irls import Control, reweighted
from tidyval.parsnip.engines.linear_fit import two_classes
from tidyval.parsnip.families import LINKS, Family
from tidyval.verbs.record import Recorded

if TYPE_CHECKING:
    from tidyval.numerics.additive.penalised import PenalisedFit, PenalisedRegression


class PlacedSmooth(NamedTuple):
    """A smooth of some `columns`, times the column `by`, or only where that has this `level`."""

    label: str
    smooth: Smooth
    columns: tuple[int, ...]
    by: int | None
    level: int | None
    sp: float | None

    def weighted(self, values: Floats, x: Floats) -> Floats:
        if self.by is None:
            return values
        by = x[:, self.by, None]
        return values * (by if self.level is None else by == self.level)

    def __call__(self, x: Floats, mixture: Floats) -> Floats:
        return self.weighted(self.smooth.basis.mixed(mixture)(x[:, self.columns]), x)


def fit_statistics(
    problem: "PenalisedRegression", fit: "PenalisedFit", family: Family, intercept: bool
) -> dict[str, float]:
    """What needs the training rows: the columns of `glance`, `scale` and `null.deviance`."""
    y, weights, rows, df = problem.y, problem.weights, len(problem.y), fit.total_edf
    inverse, distribution, counted = LINKS[family.link].inverse, family.distribution, weights > 0
    with np.errstate(over="ignore"):
        mean = inverse(problem.x @ fit.coefficients + problem.offset)
    level = np.full(rows, weights @ y / weights.sum())
    null = level if intercept else inverse(problem.offset)
    if intercept and problem.offset.any():
        flat = reweighted(np.empty((rows, 0)), True, y, weights, problem.offset, family, Control())
        null = inverse(flat.eta)
    left = rows - df if rows - df > 1e-8 else np.nan
    with np.errstate(all="ignore"):
        likelihood = distribution.log_likelihood(
            y[counted], mean[counted], weights[counted], fit.deviance
        )
        spreads = [np.var(np.sqrt(weights) * (y - each)) for each in (mean, level * intercept)]
        parameters = df + family.estimates_dispersion
        return {
            "df": df,
            "logLik": likelihood,
            "AIC": 2 * parameters - 2 * likelihood,
            "BIC": float(np.log(rows) * parameters - 2 * likelihood),
            "deviance": fit.deviance,
            "df.residual": rows - df,
            "nobs": rows,
            "adj.r.squared": float(1 - spreads[0] / spreads[1] * (rows - 1) / left),
            "scale": fit.deviance / left if family.estimates_dispersion else 1.0,
            "null.deviance": float(weights @ distribution.deviances(y, null)),
        }


@frozen
class AdditiveFit(EngineFit):
    """The parametric `terms`, less their `centres`, and then the `smooths`.

    `solved` has the columns that are `kept`. `sp` holds the penalties' weights, at which the
    `method`'s criterion came to `score`.
    """

    family: Family
    classifies: bool
    terms: tuple[str, ...]
    centres: Floats
    smooths: tuple[PlacedSmooth, ...]
    kept: Bools
    solved: "PenalisedFit"
    sp: Mapping[str, float]
    method: str
    score: float
    statistics: Mapping[str, float]

    def _spans(self) -> Iterator[tuple[PlacedSmooth, slice]]:
        start = len(self.terms)
        for one in self.smooths:
            yield one, slice(start, start := start + len(one.smooth.roughness))

    def _spread(self, rows: Floats) -> Floats:
        """A row for each column of the model, from those for the kept ones."""
        every = np.zeros((len(self.kept), *rows.shape[1:]))
        every[self.kept] = rows
        return every

    def _times(self, x: Predictors, mixture: Floats) -> Floats:
        """The model matrix times a matrix that has a row for each kept column."""
        check_cells(x.height, mixture.shape[1], "The model matrix", "Use fewer rows at a time.")
        mixture, width = self._spread(mixture), len(self.centres)
        first = len(self.terms) - width
        total: Floats = (x.values[:, :width] - self.centres) @ mixture[first : len(self.terms)]
        total += mixture[:first].sum(axis=0)
        with np.errstate(over="ignore", invalid="ignore"):
            for one, span in self._spans():
                total += one(x.values, mixture[span])
        return total

    def raw(self, x: Predictors) -> Floats:
        link = self._times(x, self.solved.coefficients[:, None])[:, 0]
        return link if x.offset is None else link + x.offset

    def _mean(self, link: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return LINKS[self.family.link].inverse(link)

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        mean = self._mean(self.raw(x))[None]
        return two_classes(mean) if self.classifies else Predictions(numeric=mean)

    def interval(self, x: Predictors, type: str, level: float) -> Interval:
        from scipy.special import stdtrit

        if type == "pred_int":
            raise ArgumentError("A GAM has no prediction intervals. Use type='conf_int'.")
        link, rows = self.raw(x), self._times(x, np.eye(len(self.solved.coefficients)))
        variances = np.einsum("ij,ij->i", rows @ self.solved.inverse, rows)
        errors = np.sqrt(np.maximum(variances, 0) * self.statistics["scale"])
        margin = errors * stdtrit(self.statistics["df.residual"], (1 + level) / 2)
        return Interval(self._mean(link - margin), self._mean(link + margin), errors)

    def tidy(
        self,
        parametric: bool = False,
        conf_int: bool = False,
        conf_level: float = 0.95,
        exponentiate: bool = False,
    ) -> pl.DataFrame:
        """A test of each smooth term, or with `parametric` the other terms' coefficients."""
        if check_flag(parametric, "parametric"):
            level = check_number(conf_level, "conf_level", 0, 1, exclusive=True)
            return self._parametric(
                level if check_flag(conf_int, "conf_int") else None,
                check_flag(exponentiate, "exponentiate"),
            )
        if conf_int or exponentiate:
            raise ArgumentError("`conf_int` and `exponentiate` need parametric=True.")
        return self._smooth_tests()

    def _parametric(self, level: float | None, exponentiate: bool) -> pl.DataFrame:
        from scipy.special import ndtr, ndtri, stdtr

        uncentre = self._spread(np.eye(len(self.solved.coefficients)))[: len(self.terms)]
        if len(self.terms) > len(self.centres):
            uncentre[0] -= self.centres @ uncentre[1:]
        estimates = np.where(
            self.kept[: len(self.terms)], uncentre @ self.solved.coefficients, np.nan
        )
        variances = (uncentre @ self.solved.inverse * uncentre).sum(axis=1)
        errors = np.sqrt(variances * self.statistics["scale"]) + 0 * estimates
        with np.errstate(all="ignore"):
            ratios, df = estimates / errors, self._residual_df
            tails = ndtr(-abs(ratios)) if df is None else stdtr(df, -abs(ratios))
            shown = np.exp if exponentiate else np.asarray
            columns = {"estimate": shown(estimates), "std.error": errors, "statistic": ratios}
            columns["p.value"] = 2 * tails
            if level is not None:
                margin = errors * ndtri((1 + level) / 2)
                columns |= {
                    "conf.low": shown(estimates - margin),
                    "conf.high": shown(estimates + margin),
                }
        return _table(self.terms, columns)

    @property
    def _residual_df(self) -> float | None:
        return self.statistics["df.residual"] if self.family.estimates_dispersion else None

    def _smooth_tests(self) -> pl.DataFrame:
        from tidyval.numerics.additive.significance import random_effect_test, wald_test

        fit, scale, df = self.solved, self.statistics["scale"], self._residual_df
        places = np.flatnonzero(self.kept)
        owns = [(places >= span.start) & (places < span.stop) for _, span in self._spans()]
        shrinking = [own for own in owns if own.any() and fit.ridge[own].all()]
        random = np.any([np.zeros(len(places), np.bool_), *shrinking], axis=0)
        found = np.full((len(owns), 4), np.nan)
        for row, own, (one, span) in zip(found, owns, self._spans(), strict=True):
            row[0] = fit.edf[own].sum()
            if not (own.any() and scale > 0):
                continue
            if random[own].all():
                row[1:] = random_effect_test(fit, own, random & ~own, scale, df)
            else:
                row[1:] = wald_test(fit, own, one.smooth.rotation[0, self.kept[span]], scale, df)
            row[2] /= 1 if df is None else row[1] or np.nan
        names = ("edf", "ref.df", "statistic", "p.value")
        return _table([one.label for one in self.smooths], dict(zip(names, found.T, strict=True)))

    def glance(self) -> pl.DataFrame:
        shown = {k: v for k, v in self.statistics.items() if k not in ("scale", "null.deviance")}
        return pl.DataFrame([shown | {"npar": len(self.kept)}]).fill_nan(None)

    def summary(self) -> "AdditiveSummary":
        """The tests of the parametric and the smooth terms, and measures of fit."""
        explained = 1 - self.solved.deviance / (self.statistics["null.deviance"] or np.nan)
        return AdditiveSummary(self, self.tidy(parametric=True), self.tidy(), explained)

    @property
    def criterion(self) -> str:
        if self.method != "GCV.Cp":
            return self.method
        return "GCV" if self.family.estimates_dispersion else "UBRE"

    def __repr__(self) -> str:
        edf = self._spread(self.solved.edf)
        cells = [(one.label, f"{edf[span].sum():.2f}") for one, span in self._spans()]
        lines = table_lines(list(zip(*cells, ("total", f"{edf.sum():.2f}"), strict=True)))
        return "\n".join([
            f"Additive model: {self.family!r}, on {self.statistics['nobs']:,} rows",
            "",
            "Estimated degrees of freedom:",
            *(f"  {line}" for line in lines),
            "",
            f"{self.criterion} score: {self.score:.7g}",
        ])  # fmt: skip


def _table(terms: Sequence[str], columns: Mapping[str, Floats]) -> pl.DataFrame:
    labels = pl.Series("term", terms, dtype=pl.String)
    return pl.DataFrame([labels, *(from_floats(name, one) for name, one in columns.items())])


@frozen
class AdditiveSummary(Recorded):
    """`p_table` has the parametric terms, and `s_table` the smooths, as `tidy` gives them."""

    fit: AdditiveFit
    p_table: pl.DataFrame
    s_table: pl.DataFrame
    dev_expl: float

    @property
    def r_sq(self) -> float:
        return self.fit.statistics["adj.r.squared"]

    def __repr__(self) -> str:
        fit = self.fit
        test, ratio = ("t", "F") if fit.family.estimates_dispersion else ("z", "Chi.sq")
        for_terms = ("Estimate", "Std. Error", f"{test} value", f"Pr(>|{test}|)")
        for_smooths = ("edf", "Ref.df", ratio, "p-value")
        parts = (
            ("Parametric coefficients:", self.p_table, for_terms),
            ("Approximate significance of smooth terms:", self.s_table, for_smooths),
        )
        lines = [f"Additive model: {fit.family!r}", ""]
        for title, table, headings in parts:
            numbers = [
                [heading, *("NA" if value is None else f"{value:.4g}" for value in column)]
                for heading, column in zip(headings, table.drop("term"), strict=True)
            ]
            if table.height:
                lines += [title, *table_lines([["", *table["term"]], *numbers], gap=2), ""]
        return "\n".join([
            *lines,
            f"R-sq.(adj) = {self.r_sq:.3g}   Deviance explained = {self.dev_expl:.1%}",
            f"{fit.criterion} = {fit.score:.5g}   Scale est. = {fit.statistics['scale']:.5g}   "
            f"n = {fit.statistics['nobs']}",
        ])  # fmt: skip
