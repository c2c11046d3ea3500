"""R's syntax, its formulas, and its functions."""

from tidyval.rlang.formula.public import model_matrix

__all__ = ["model_matrix"]
