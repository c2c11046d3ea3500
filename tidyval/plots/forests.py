"""The picture of a forest from `tidyval.classic`. This module loads with that package."""

from typing import TYPE_CHECKING

import polars as pl

from tidyval.classic.forests import RandomForest
from tidyval.plots.style import house_theme
from tidyval.verbs.decorator import verb

if TYPE_CHECKING:
    from plotnine import ggplot


@verb("randomForest")
def autoplot(object: RandomForest) -> "ggplot":
    """Draw the out-of-bag error as trees are added: over all rows, and in each class if any."""
    import plotnine as p9

    if object.err_rate is None:
        errors = pl.DataFrame({"Error": object.mse}).with_row_index("trees", 1).drop_nulls()
        return p9.ggplot(errors, p9.aes("trees", "Error")) + p9.geom_line() + house_theme()
    rates = object.err_rate.with_row_index("trees", 1)
    data = rates.unpivot(index="trees", variable_name="rows", value_name="Error")
    plot = p9.ggplot(data.drop_nulls(), p9.aes("trees", "Error", color="rows")) + p9.geom_line()
    return plot + p9.labs(color="") + house_theme()
