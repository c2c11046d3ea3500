"""Pictures of tidyval's objects. plotnine is imported only when one is drawn."""

from tidyval.plots import assessments as assessments
from tidyval.plots import clusters as clusters
from tidyval.plots import diagnostics as diagnostics
from tidyval.plots import ensembles as ensembles
from tidyval.plots import explanations as explanations
from tidyval.plots import metrics as metrics
from tidyval.plots import resamples as resamples
from tidyval.plots import searches as searches
from tidyval.plots.boundaries import plot_boundary
from tidyval.plots.calibration import (
    cal_plot_breaks,
    cal_plot_logistic,
    cal_plot_regression,
    cal_plot_windowed,
)
from tidyval.plots.comparisons import plot_race
from tidyval.plots.generic import autoplot
from tidyval.plots.inference import shade_confidence_interval, shade_p_value, visualize
from tidyval.plots.models import vip
from tidyval.plots.observed import coord_obs_pred
from tidyval.plots.trees import rpart_plot

__all__ = [
    "autoplot",
    "cal_plot_breaks",
    "cal_plot_logistic",
    "cal_plot_regression",
    "cal_plot_windowed",
    "coord_obs_pred",
    "plot_boundary",
    "plot_race",
    "rpart_plot",
    "shade_confidence_interval",
    "shade_p_value",
    "vip",
    "visualize",
]
