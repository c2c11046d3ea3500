"""Pictures of tidyval's objects. plotnine is imported only when one is drawn."""

from tidyval.plots import metrics as metrics
from tidyval.plots import resamples as resamples
from tidyval.plots.generic import autoplot
from tidyval.plots.models import vip
from tidyval.plots.trees import rpart_plot

__all__ = ["autoplot", "rpart_plot", "vip"]
