"""Splitting and resampling data, row for row as rsample does."""

from tidyval.rsample.clustering import clustering_cv
from tidyval.rsample.generics import int_pctl
from tidyval.rsample.groups import (
    group_bootstraps,
    group_initial_split,
    group_mc_cv,
    group_vfold_cv,
)
from tidyval.rsample.inspection import add_resample_id, reshuffle_rset, reverse_splits
from tidyval.rsample.intervals import int_bca, int_t
from tidyval.rsample.manual import make_splits, manual_rset, sklearn_cv
from tidyval.rsample.mapping import map_splits
from tidyval.rsample.nested import NestedRset, nested_cv
from tidyval.rsample.random_rows import (
    apparent,
    bootstraps,
    initial_split,
    loo_cv,
    mc_cv,
    permutations,
    vfold_cv,
)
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
from tidyval.rsample.time_slices import (
    initial_time_split,
    rolling_origin,
    sliding_index,
    sliding_period,
    sliding_window,
    validation_time_split,
)
from tidyval.rsample.validation_sets import (
    group_initial_validation_split,
    group_validation_split,
    initial_validation_split,
    initial_validation_time_split,
    validation_set,
    validation_split,
)

__all__ = [
    "NestedRset",
    "Rset",
    "Split",
    "ThreeWaySplit",
    "add_resample_id",
    "analysis",
    "apparent",
    "assessment",
    "bootstraps",
    "clustering_cv",
    "complement",
    "get_rsplit",
    "group_bootstraps",
    "group_initial_split",
    "group_initial_validation_split",
    "group_mc_cv",
    "group_validation_split",
    "group_vfold_cv",
    "initial_split",
    "initial_time_split",
    "initial_validation_split",
    "initial_validation_time_split",
    "int_bca",
    "int_pctl",
    "int_t",
    "loo_cv",
    "make_splits",
    "manual_rset",
    "map_splits",
    "mc_cv",
    "nested_cv",
    "permutations",
    "reshuffle_rset",
    "reverse_splits",
    "rolling_origin",
    "sklearn_cv",
    "sliding_index",
    "sliding_period",
    "sliding_window",
    "testing",
    "training",
    "validation",
    "validation_set",
    "validation_split",
    "validation_time_split",
    "vfold_cv",
]
