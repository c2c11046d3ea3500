"""Model formulas in R's meaning, and the matrices that they describe."""

from tidyval.core.formula.design import Design, Indicators
from tidyval.core.formula.formula import Formula, learn_predictors, parse_formula

__all__ = ["Design", "Formula", "Indicators", "learn_predictors", "parse_formula"]
