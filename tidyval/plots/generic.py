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
    """Draw the usual picture of an object, or of a frame such as a ROC curve, with plotnine."""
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
