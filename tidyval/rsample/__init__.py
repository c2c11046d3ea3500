"""Splitting and resampling data, row for row as rsample does."""

from tidyval.rsample.manual import make_splits, manual_rset
from tidyval.rsample.random_rows import apparent, bootstraps, initial_split, loo_cv, mc_cv, vfold_cv
from tidyval.rsample.rset import Rset, get_rsplit
from tidyval.rsample.split import (
    Split,
    ThreeWaySplit,
    analysis,
    assessment,
    complement,
    testing,
    training,
    validation,
)

__all__ = [
    "Rset",
    "Split",
    "ThreeWaySplit",
    "analysis",
    "apparent",
    "assessment",
    "bootstraps",
    "complement",
    "get_rsplit",
    "initial_split",
    "loo_cv",
    "make_splits",
    "manual_rset",
    "mc_cv",
    "testing",
    "training",
    "validation",
    "vfold_cv",
]
