"""The kinds of outcome, their predictions, and the predictors that an engine reads."""

from tidyval.outcomes.absent import NoOutcome
from tidyval.outcomes.censored import CensoredOutcome
from tidyval.outcomes.classes import ClassOutcome
from tidyval.outcomes.numeric import NumericOutcome
from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors

__all__ = [
    "CensoredOutcome",
    "ClassOutcome",
    "NoOutcome",
    "NumericOutcome",
    "Outcome",
    "Predictions",
    "Predictors",
]
