"""Model formulas in R's meaning, and the matrices that they describe."""

from tidyval.core.formula.design import Design, Indicators
from tidyval.core.formula.formula import Formula, learn_predictors, parse_formula
from tidyval.core.formula.interactions import learn_interactions

__all__ = [
    "Design",
    "Formula",
    "Indicators",
    "learn_interactions",
    "learn_predictors",
    "parse_formula",
]
