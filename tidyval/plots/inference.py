"""The picture of simulated statistics."""

from typing import TYPE_CHECKING

from tidyval.core.arguments import check_whole
from tidyval.core.intake import Data
from tidyval.inference.statistics import simulated
from tidyval.plots.style import COLOURS, house_theme

if TYPE_CHECKING:
    from plotnine import ggplot


def visualize(data: Data, bins: int = 15) -> "ggplot":
    """Draw the statistics from `calculate` as a histogram with this many `bins`."""
    import pandas as pd
    import plotnine as p9

    return (
        p9.ggplot(pd.DataFrame({"stat": simulated(data)}), p9.aes("stat"))
        + p9.geom_histogram(
            bins=check_whole(bins, "bins", 1, 1000), fill=COLOURS[0], colour="white"
        )
        + house_theme()
    )
