"""Base R's readers of a model, for the objects that wrap an engine's fit."""

from typing import TYPE_CHECKING, Any

import polars as pl

from tidyval.core.errors import ArgumentError
from tidyval.verbs.generics import dispatch

if TYPE_CHECKING:
    from tidyval.parsnip.stats import LinearModel
    from tidyval.parsnip.stats_tables import LinearSummary


def _linear(fit: object, name: str) -> "LinearModel":
    inner: LinearModel = dispatch("extract_fit_engine", fit)
    if not hasattr(inner, name):
        raise ArgumentError(
            f"{name}() is for the lm and glm engines. Print this fit to see what it learned."
        )
    return inner


class Inference:
    """Each method is that of `extract_fit_engine(fit)`, which is how R reaches it."""

    def summary(self) -> "LinearSummary":
        """The coefficients with their tests, and measures of fit."""
        return _linear(self, "summary").summary()

    def coef(self) -> dict[str, float]:
        """The coefficients by term."""
        if hasattr(inner := dispatch("extract_fit_engine", self), "coef"):
            found: dict[str, float] = inner.coef()
            return found
        table: pl.DataFrame = dispatch("tidy", self)
        if not {"term", "estimate"} <= set(table.columns) or table["term"].is_duplicated().any():
            raise ArgumentError("This model has no single coefficient for each term. Use tidy().")
        return dict(table.select("term", "estimate").iter_rows())

    def confint(self, *, level: float = 0.95) -> pl.DataFrame:
        """Confidence intervals for the coefficients."""
        return _linear(self, "confint").confint(level=level)

    def AIC(self) -> float:
        """Akaike's criterion."""
        return _linear(self, "AIC").AIC()

    def BIC(self) -> float:
        """Schwarz's criterion."""
        return _linear(self, "BIC").BIC()

    def anova(self, *others: Any, test: str | None = None) -> pl.DataFrame:
        """Test each term as it is added, or each of several nested models against the last."""
        models = (
            _linear(each, "anova") if isinstance(each, Inference) else each for each in others
        )
        return _linear(self, "anova").anova(*models, test=test)
