"""Learning a correction of predictions from held-out rows, and applying it."""

import numpy as np

from tidyval.core.arrays import MISSING_CODE, Floats, Ints
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.frozen import frozen
from tidyval.outcomes.outcome import Outcome
from tidyval.postprocess.curves import Curve, fit_isotonic, fit_regression
from tidyval.random.stream import current_stream

# Probabilities may have passed through single precision.
_RANGE_SLACK = 1e-6


@frozen
class Calibrator:
    """One curve for numbers or for the first of two classes, and else one for each class."""

    curves: tuple[Curve, ...]

    def __call__(self, values: Floats) -> Floats:
        """Correct a vector of numbers, or a matrix with a column for each class."""
        if values.ndim == 1:
            return self.curves[0](values)
        if len(self.curves) == 1:
            first = self.curves[0](values[:, 0])
            return np.column_stack([first, 1 - first])
        shares = np.column_stack([curve(values[:, at]) for at, curve in enumerate(self.curves)])
        shares[shares.sum(axis=1) == 0] = 1
        normalised: Floats = shares / shares.sum(axis=1, keepdims=True)
        return normalised


def likeliest(probabilities: Floats) -> Ints:
    """The most probable class of each row; the first, in a tie."""
    return np.where(np.isnan(probabilities[..., 0]), MISSING_CODE, probabilities.argmax(axis=-1))


def check_probabilities(values: Floats) -> Floats:
    if (values < -_RANGE_SLACK).any() or (values > 1 + _RANGE_SLACK).any():
        raise DataError(
            f"Probabilities must lie between 0 and 1, but these run from {np.nanmin(values):g} "
            f"to {np.nanmax(values):g}. Pass the columns that predict(type='prob') gives."
        )
    return values


def learn_calibrator(
    method: str, truth: Outcome, values: Floats, weights: Floats | None = None, smooth: bool = True
) -> Calibrator:
    """Fit by "logistic", "linear" or "isotonic" regression, on the rows that are complete."""
    levels = truth.levels
    if method == ("linear" if levels else "logistic"):
        held, other = ("classes", "logistic") if levels else ("numbers", "linear")
        raise ArgumentError(f"{truth.name!r} holds {held}, so use {other} or isotonic calibration.")
    if method == "logistic" and len(levels) != 2:
        raise ArgumentError(
            f"Logistic calibration needs two classes, but {truth.name!r} has "
            f"{listing(levels)}. Use the isotonic method."
        )
    scores = values if levels else values[:, None]
    weights = np.ones(len(scores)) if weights is None else weights
    known = ~truth.missing & ~np.isnan(scores).any(axis=1) & (weights > 0)
    y = truth.values
    if not known.all():
        scores, y, weights = scores[known], y[known], weights[known]
    if len(y) < 2 or (levels and y.min() == y.max()):
        lack = "fewer than two complete rows" if len(y) < 2 else "only one class"
        raise DataError(f"The calibration rows have {lack}. Calibrate on more rows.")
    if max(abs(scores).max(), abs(y).max()) > 1e150:
        raise DataError(
            "The calibration rows hold infinite or huge values. Remove or rescale them."
        )

    if method == "isotonic":
        # probably draws a seed, which only its bootstrapped fits use.
        current_stream().indices(10_000, 1)

    def curve(at: int) -> Curve:
        x, target = scores[:, at], (y == at).astype(np.float64) if levels else y
        if method == "isotonic":
            return fit_isotonic(x, target, weights)
        return fit_regression(x, target, weights, bool(levels), smooth)

    return Calibrator(tuple(map(curve, range(scores.shape[1] if scores.shape[1] > 2 else 1))))
