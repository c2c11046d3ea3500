"""R's stacks: a weighted blend of the candidates of several searches."""

from tidyval.stacking.blend import ModelStack, blend_predictions, collect_parameters, fit_members
from tidyval.stacking.candidates import (
    DataStack,
    add_candidates,
    control_stack_bayes,
    control_stack_grid,
    control_stack_resamples,
    stacks,
)

__all__ = [
    "DataStack",
    "ModelStack",
    "add_candidates",
    "blend_predictions",
    "collect_parameters",
    "control_stack_bayes",
    "control_stack_grid",
    "control_stack_resamples",
    "fit_members",
    "stacks",
]
