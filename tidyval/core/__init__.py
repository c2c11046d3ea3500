"""What every layer shares: frames, factors, R's random stream and syntax, recorded calls."""

from tidyval.core.errors import (
    ArgumentError,
    DataError,
    FitError,
    MissingPackageError,
    TidyvalError,
    TidyvalWarning,
)
from tidyval.core.generics import augment, fit, glance, predict, summary, tidy, update
from tidyval.core.placeholders import tune
from tidyval.core.selectors import (
    all_of,
    any_of,
    contains,
    ends_with,
    everything,
    last_col,
    matches,
    num_range,
    one_of,
    starts_with,
    where,
)
from tidyval.core.weights import frequency_weights, importance_weights

__all__ = [
    "ArgumentError",
    "DataError",
    "FitError",
    "MissingPackageError",
    "TidyvalError",
    "TidyvalWarning",
    "all_of",
    "any_of",
    "augment",
    "contains",
    "ends_with",
    "everything",
    "fit",
    "frequency_weights",
    "glance",
    "importance_weights",
    "last_col",
    "matches",
    "num_range",
    "one_of",
    "predict",
    "starts_with",
    "summary",
    "tidy",
    "tune",
    "update",
    "where",
]
