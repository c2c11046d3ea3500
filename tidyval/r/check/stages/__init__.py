"""The stages of each layer. Importing a module here registers its probes."""

from tidyval.r.check.stages import caret, recipes, tuning
from tidyval.r.check.stages.frames import stage_of
from tidyval.r.check.stages.models import meets_ties
from tidyval.r.check.stages.resamples import is_seen_whole

__all__ = ["caret", "is_seen_whole", "meets_ties", "recipes", "stage_of", "tuning"]
