"""The picture of a forest from `tidyval.classic`. This module loads with that package."""

from typing import TYPE_CHECKING

from tidyval.classic.forests import RandomForest
from tidyval.core.errors import ArgumentError
from tidyval.plots.style import house_theme
from tidyval.verbs.decorator import verb

if TYPE_CHECKING:
    from plotnine import ggplot


@verb("randomForest")
def autoplot(object: RandomForest) -> "ggplot":
    """Draw the out-of-bag error rate as trees are added, over all rows and in each class."""
    import plotnine as p9

    if object.err_rate is None:
        raise ArgumentError("Only a forest of classes keeps its error after each tree.")
    rates = object.err_rate.with_row_index("trees", 1)
    data = rates.unpivot(index="trees", variable_name="rows", value_name="Error")
    plot = p9.ggplot(data.drop_nulls(), p9.aes("trees", "Error", color="rows")) + p9.geom_line()
    return plot + p9.labs(color="") + house_theme()
