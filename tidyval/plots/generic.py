"""`autoplot`, for tidyval objects and for the frames that tidyval returns."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from tidyval.core.errors import ArgumentError, listing
from tidyval.core.intake import as_frame, is_frame
from tidyval.verbs.generics import dispatch

if TYPE_CHECKING:
    from plotnine import ggplot

FRAME_PLOTS: dict[frozenset[str], Callable[..., "ggplot"]] = {}
"""How to draw a frame that has these columns. Columns, unlike a class, survive `pl.concat`."""


def autoplot(object: object, /, *args: Any, **kwargs: Any) -> "ggplot":
    """Draw the usual picture of an object, or of a frame such as a ROC curve, with plotnine.

    It draws searches, workflow sets, resamples, confusion matrices, curves, trees, glmnet paths and
    clusterings. `autoplot(fitted, data)` draws a model's decision boundary. Each has its own
    options: see `help(object.autoplot)`. Add plotnine's layers to the result, or `save` it.

    >>> curve = tv.roc_curve(tv.data("two_class_example"), "truth", "Class1")
    >>> tv.autoplot(curve).data.columns.tolist()
    ['x', 'y']
    """
    if not is_frame(object):
        plot: ggplot = dispatch("autoplot", object, *args, **kwargs)
        return plot
    frame = as_frame(object, "object")
    known = [columns for columns in FRAME_PLOTS if columns <= set(frame.columns)]
    if not known:
        raise ArgumentError(
            f"autoplot() knows no picture of a frame with the columns {listing(frame.columns)}. "
            "Pass the result of a function such as roc_curve(), or draw it with plotnine."
        )
    return FRAME_PLOTS[max(known, key=len)](frame, *args, **kwargs)
