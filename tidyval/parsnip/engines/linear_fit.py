"""A fitted linear or generalised linear model, and the inference that follows from it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, listing, warn
from tidyval.core.frozen import frozen
from tidyval.core.printing import by_points, table_lines
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, EngineFit, Interval, Task
from tidyval.parsnip.engines import linear_tables
from tidyval.parsnip.engines.irls import Control, Scored, combine
from tidyval.parsnip.families import LINKS, Family

INTERCEPT = "(Intercept)"
_CELLS_AT_ONCE = 2**22


def model_terms(task: Task) -> tuple[str, ...]:
    terms = (INTERCEPT,) * task.intercept + task.x.names
    if not terms:
        raise ArgumentError("The model has neither an intercept nor a predictor. Add one.")
    return terms


def model_matrix(x: Predictors, intercept: bool) -> Floats:
    return _after_ones(x.values, intercept)


def _after_ones(values: Floats, intercept: bool) -> Floats:
    return np.column_stack([np.ones(len(values)), values]) if intercept else values


def _column_lengths(matrix: Floats) -> Floats:
    largest = np.abs(matrix).max(axis=0, initial=np.finfo(float).tiny)
    lengths: Floats = largest * np.linalg.norm(matrix / largest, axis=0)
    return lengths


def two_classes(second: Floats) -> Predictions:
    """Predictions from the second class's probability. As in R, that class wins at one half."""
    return Predictions(
        classes=(second >= 0.5).astype(np.int64), probabilities=np.stack([1 - second, second], -1)
    )


def coefficient_importance(terms: Sequence[str], values: Floats) -> pl.DataFrame:
    """The size and the sign of each value, for `vi`."""
    return pl.DataFrame(
        {
            "Variable": pl.Series(terms, dtype=pl.String),
            "Importance": np.abs(values),
            "Sign": pl.Series(np.where(values > 0, "POS", "NEG").tolist(), dtype=pl.String),
        }
    ).filter(pl.Series(~np.isnan(values)))


@frozen
class LinearFit(EngineFit):
    """What lm and glm fit. Arrays have one value for each training row, or for each term.

    Leaving row i out of an lm would give it the residual `residuals[i] / (1 - leverages[i])`.
    """

    row_data = ("x.matrix", "x.offset", "x.frame", "y", "prior", "scored.eta", "scored.weights")
    row_summaries = ("nobs", "dispersion", "total_weight", "residual_quartiles", "_glanced")

    function: str
    family: Family
    x: Predictors
    y: Floats
    prior: Floats
    intercept: bool
    terms: tuple[str, ...]
    scored: Scored
    control: Control
    classifies: bool = False

    @property
    def coefficients(self) -> Floats:
        """NaN for an aliased term."""
        return self._by_term(self.scored.solution.coefficients[self.scored.solution.kept])

    @property
    def rank(self) -> int:
        return len(self.scored.solution.kept)

    @property
    def aliased(self) -> list[str]:
        return [self.terms[at] for at in np.flatnonzero(np.isnan(self.coefficients))]

    def unused(self, submodels: Sequence[Arguments]) -> list[int]:
        return np.flatnonzero(np.isnan(self.coefficients[int(self.intercept) :])).tolist()

    @cached_property
    def total_weight(self) -> float:
        return float(self.scored.weights.sum())

    @cached_property
    def nobs(self) -> int:
        return int(np.count_nonzero(self.prior))

    @property
    def df_residual(self) -> int:
        return self.nobs - self.rank

    @cached_property
    def fitted(self) -> Floats:
        return self.mean(self.scored.eta)

    @property
    def residuals(self) -> Floats:
        """The outcome less its fitted mean."""
        return self.y - self.fitted

    @cached_property
    def leverages(self) -> Floats:
        """The diagonal of the hat matrix."""
        hat = self.scored.weights * self._unscaled_variances(self.x)
        return np.where(hat > 1 - 1e-10, 1, hat)

    @property
    def working_residuals(self) -> Floats:
        return self.residuals / LINKS[self.family.link].slope(self.scored.eta, self.fitted)

    @cached_property
    def dispersion(self) -> float:
        if not self.family.estimates_dispersion:
            return 1.0
        squares = float(self.scored.weights @ self.working_residuals**2)
        return squares / self.df_residual if self.df_residual else np.nan

    @cached_property
    def _inverse_triangle(self) -> Floats:
        from scipy.linalg import lapack

        triangle = self.scored.solution.triangle
        inverse: Floats = lapack.dtrtri(triangle)[0] if self.rank else triangle
        return inverse

    @property
    def std_errors(self) -> Floats:
        lengths = np.hypot.reduce(self._inverse_triangle, axis=1, initial=0)
        return self._by_term(lengths * np.sqrt(self.dispersion))

    @property
    def statistics(self) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.coefficients / self.std_errors

    @property
    def heading(self) -> str:
        method = "least squares" if self.function == "lm" else repr(self.family)
        return f"{self.function}: {method}, on {self.nobs:,} rows"

    def design(self, x: Predictors) -> Floats:
        """The columns of the terms that are not aliased."""
        return model_matrix(x, self.intercept)[:, self.scored.solution.kept]

    def raw(self, x: Predictors) -> Floats:
        if self.rank < len(self.terms):
            self._flag_inestimable(x)
        eta = combine(x.matrix, self.scored.solution.coefficients, self.intercept)
        return eta if x.offset is None else eta + x.offset

    def mean(self, eta: Floats) -> Floats:
        with np.errstate(over="ignore", divide="ignore"):
            return LINKS[self.family.link].inverse(eta)

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        mean = np.tile(self.mean(self.raw(x)), (len(submodels), 1))
        return two_classes(mean) if self.classifies else Predictions(numeric=mean)

    def interval(self, x: Predictors, type: str, level: float) -> Interval:
        eta = self.raw(x)
        variances = self._unscaled_variances(x) * self.dispersion
        if type == "pred_int" and self.function != "lm":
            raise ArgumentError("glm has no prediction intervals. Use type='conf_int'.")
        spread = np.sqrt(variances + self.dispersion * (type == "pred_int"))
        margin = spread * self.quantile(level, student=True)
        ends = self.mean(eta - margin), self.mean(eta + margin)
        return Interval(np.minimum(*ends), np.maximum(*ends), np.sqrt(variances))

    def quantile(self, level: float, *, student: bool) -> float:
        """How many standard errors a two-sided interval reaches."""
        from scipy import special

        tail = (1 + level) / 2
        return float(special.stdtrit(self.df_residual, tail) if student else special.ndtri(tail))

    def importance(self) -> pl.DataFrame:
        first = int(self.intercept)
        return coefficient_importance(self.terms[first:], self.statistics[first:])

    def tidy(
        self, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
    ) -> pl.DataFrame:
        return linear_tables.coefficient_table(self, conf_int, conf_level, exponentiate)

    def glance(self) -> pl.DataFrame:
        return self._glanced.clone()

    @cached_property
    def _glanced(self) -> pl.DataFrame:
        return linear_tables.model_table(self)

    @cached_property
    def residual_quartiles(self) -> Floats:
        return np.quantile(linear_tables.deviance_residuals(self), np.linspace(0, 1, 5))

    def _by_term(self, values: Floats) -> Floats:
        spread = np.full(len(self.terms), np.nan)
        spread[self.scored.solution.kept] = values
        return spread

    def _unscaled_variances(self, x: Predictors) -> Floats:
        kept, inverse = self.scored.solution.kept, self._inverse_triangle
        lots = (_after_ones(each, self.intercept)[:, kept] @ inverse for each in x.dense_batches())
        return np.concatenate([np.einsum("ij,ij->i", rotated, rotated) for rotated in lots])

    def _flag_inestimable(self, x: Predictors) -> None:
        """Warn of rows that break the relation by which the training columns were aliased."""
        solution = self.scored.solution
        typical = _column_lengths(solution.triangle)
        size = typical @ np.abs(solution.aliases)
        others = np.flatnonzero(np.isnan(self.coefficients))
        rows, hit = np.zeros(x.height, np.bool_), np.zeros(len(others), np.bool_)
        step = _CELLS_AT_ONCE // max(x.height, len(self.terms)) + 1
        for part in (slice(start, start + step) for start in range(0, len(others), step)):
            relations = (np.arange(len(self.terms))[:, None] == others[part]) * 1.0
            relations[solution.kept] = -solution.aliases[:, part]
            gaps = np.abs(combine(x.matrix, relations, self.intercept))
            broken = gaps * np.sqrt(self.total_weight) > 1e-5 * size[part]
            rows, hit[part] = rows | broken.any(axis=1), broken.any(axis=0)
        if rows.any():
            warn(
                f"The predictions of {rows.sum()} rows are doubtful: they depend on "
                f"{listing(self.terms[at] for at in others[hit])}, which the training data could "
                "not estimate."
            )

    def __repr__(self) -> str:
        numbers = by_points(["NA" if np.isnan(x) else f"{x:.5g}" for x in self.coefficients])
        lines = [f"  {line}" for line in table_lines([self.terms, numbers], gap=2)]
        footer = f"Residual deviance: {self.scored.deviance:.5g} on {self.df_residual} df"
        return "\n".join([self.heading, "", "Coefficients:", *lines, "", footer])
