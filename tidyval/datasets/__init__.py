"""Example data sets, and factors."""

from tidyval.datasets.factors import factor, levels
from tidyval.datasets.load import data

__all__ = ["data", "factor", "levels"]
