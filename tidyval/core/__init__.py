"""What every layer shares: errors, arguments, frames, factors, weights and the run's context."""

from tidyval.core.corrections import set_corrections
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
    "set_corrections",
    "to_pandas",
]
