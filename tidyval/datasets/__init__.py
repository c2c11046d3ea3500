"""Example data sets, and factors."""

from tidyval.datasets.factors import factor, levels
from tidyval.datasets.load import data
from tidyval.datasets.readers import (
    read_csv,
    read_csv2,
    read_delim,
    read_dot_csv,
    read_tsv,
)

__all__ = [
    "data",
    "factor",
    "levels",
    "read_csv",
    "read_csv2",
    "read_delim",
    "read_dot_csv",
    "read_tsv",
]
