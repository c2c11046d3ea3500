"""The interval of a proportion."""

import numpy as np

from tidyval.core.arrays import Floats


def wilson_interval(
    events: Floats, total: Floats, z: float, correct: bool = True
) -> tuple[Floats, Floats]:
    """The interval of R's `prop.test`, whose continuity correction stops at a rate of a half."""
    correction = np.minimum(0.5 if correct else 0, abs(events - total / 2))

    def bound(sign: int) -> Floats:
        rate, shift = ((events + sign * correction) / total).clip(0, 1), z * z / (2 * total)
        margin = z * np.sqrt((rate * (1 - rate) + shift / 2) / total)
        return np.asarray((rate + shift + sign * margin) / (1 + 2 * shift)).clip(0, 1)

    return bound(-1), bound(1)
