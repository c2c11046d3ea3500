"""Adjusting a model's predictions, as R's tailor does: calibration, thresholds and limits."""

from tidyval.postprocess import running as running
from tidyval.postprocess.adjustments import (
    adjust_equivocal_zone,
    adjust_numeric_calibration,
    adjust_numeric_range,
    adjust_predictions_custom,
    adjust_probability_calibration,
    adjust_probability_threshold,
    cost_threshold,
    tailor,
)
from tidyval.postprocess.specification import Tailor

__all__ = [
    "Tailor",
    "adjust_equivocal_zone",
    "adjust_numeric_calibration",
    "adjust_numeric_range",
    "adjust_predictions_custom",
    "adjust_probability_calibration",
    "adjust_probability_threshold",
    "cost_threshold",
    "tailor",
]
