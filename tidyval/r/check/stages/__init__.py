"""The stages of each layer. Importing a module here registers its probes."""

from tidyval.r.check.stages import recipes, tuning
from tidyval.r.check.stages.frames import stage_of
from tidyval.r.check.stages.models import breaks_ties_by_row
from tidyval.r.check.stages.resamples import is_seen_whole

__all__ = ["breaks_ties_by_row", "is_seen_whole", "recipes", "stage_of", "tuning"]
