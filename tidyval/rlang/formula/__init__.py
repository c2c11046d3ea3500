"""Model formulas in R's meaning, and the matrices that they describe."""

from tidyval.rlang.formula.design import Design, Indicators
from tidyval.rlang.formula.formula import Formula, learn_predictors, parse_formula
from tidyval.rlang.formula.interactions import learn_interactions

__all__ = [
    "Design",
    "Formula",
    "Indicators",
    "learn_interactions",
    "learn_predictors",
    "parse_formula",
]
