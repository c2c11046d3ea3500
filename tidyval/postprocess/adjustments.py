"""Making a tailor. Each verb returns a new one, which is not trained."""

import math

import polars as pl

from tidyval.core.arguments import check_number
from tidyval.core.errors import ArgumentError
from tidyval.postprocess.specification import Tailor
from tidyval.verbs.decorator import verb
from tidyval.verbs.placeholders import Tune


@verb("tailor")
def tailor() -> Tailor:
    """Start a postprocessor: adjustments to predictions, which `add_tailor` puts in a workflow.

    >>> tv.tailor().adjust_probability_calibration("isotonic").adjust_probability_threshold(0.2)
    A postprocessor with 2 adjustments
    • Re-calibrate probabilities (method = isotonic)
    • Adjust probability threshold (threshold = 0.2)
    """
    return Tailor()


def _calibration(x: Tailor, name: str, method: str | Tune | None, smooth: bool | None) -> Tailor:
    if smooth is None:
        return x.adding(name, method=method)
    if method in ("isotonic", "none"):
        raise ArgumentError(f"`smooth` does not apply to the method {method!r}. Leave it out.")
    return x.adding(name, method=method, smooth=smooth)


@verb("tailor", needs="probably")
def adjust_probability_calibration(
    x: Tailor, method: str | Tune | None = None, *, smooth: bool | None = None
) -> Tailor:
    """Recalibrate probabilities on rows that the model did not train on; predict the likeliest.

    `method` is "logistic" (the default, for two classes), "isotonic" or "none". The logistic curve
    is a spline unless `smooth=False`, which gives Platt scaling.
    """
    return _calibration(x, "probability_calibration", method, smooth)


@verb("tailor", needs="probably")
def adjust_numeric_calibration(
    x: Tailor, method: str | Tune | None = None, *, smooth: bool | None = None
) -> Tailor:
    """Recalibrate a regression on rows that the model did not train on.

    `method` is "linear" (the default; a spline unless `smooth=False`), "isotonic" or "none".
    """
    return _calibration(x, "numeric_calibration", method, smooth)


@verb("tailor")
def adjust_probability_threshold(x: Tailor, threshold: float | Tune = 0.5) -> Tailor:
    """Predict the first of two levels when its probability is at least `threshold`.

    It is the first level, or True, whatever `event_level` the metrics use. See `cost_threshold`.
    """
    return x.adding("probability_threshold", threshold=threshold)


@verb("tailor", needs="probably")
def adjust_equivocal_zone(
    x: Tailor, value: float | Tune = 0.1, threshold: float | Tune | None = None
) -> Tailor:
    """Predict no class (null) when the first level's probability is within `value` of `threshold`.

    That is by default the one of `adjust_probability_threshold`, or else a half.
    """
    own = {} if threshold is None else {"threshold": threshold}
    return x.adding("equivocal_zone", value=value, **own)


@verb("tailor", needs="probably")
def adjust_numeric_range(
    x: Tailor, lower_limit: float | Tune = -math.inf, upper_limit: float | Tune = math.inf
) -> Tailor:
    """Move predictions that lie beyond a limit to that limit, on the scale the model predicts."""
    return x.adding("numeric_range", lower_limit=lower_limit, upper_limit=upper_limit)


@verb("tailor", expressions="commands")
def adjust_predictions_custom(x: Tailor, /, **commands: pl.Expr | str) -> Tailor:
    """Compute columns by polars expressions or strings of R, as in `**{".pred": "exp(.pred)"}`.

    In a workflow, the expressions read and change the prediction columns only.
    """
    if not commands or not all(isinstance(each, pl.Expr | str) for each in commands.values()):
        raise ArgumentError("Name each column, and give it a polars expression or a string of R.")
    return x.adding("predictions_custom", **commands)


def cost_threshold(false_positive: float, false_negative: float) -> float:
    """The event's probability from which predicting the event has the lower expected cost.

    It presumes calibrated probabilities. Pass it to `adjust_probability_threshold`.

    >>> tv.cost_threshold(false_positive=1, false_negative=4)
    0.2
    """
    alarm = check_number(false_positive, "false_positive", 0, exclusive=True)
    miss = check_number(false_negative, "false_negative", 0, exclusive=True)
    return 1 / (1 + miss / alarm)
