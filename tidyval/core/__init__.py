"""What every layer shares: errors, arguments, frames, factors, weights and the run's context."""

from tidyval.core.errors import (
    ArgumentError,
    DataError,
    FitError,
    MissingPackageError,
    TidyvalError,
    TidyvalWarning,
)
from tidyval.core.pandas_frames import to_pandas
from tidyval.core.weights import frequency_weights, importance_weights

__all__ = [
    "ArgumentError",
    "DataError",
    "FitError",
    "MissingPackageError",
    "TidyvalError",
    "TidyvalWarning",
    "frequency_weights",
    "importance_weights",
    "to_pandas",
]
