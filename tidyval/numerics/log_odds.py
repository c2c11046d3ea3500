"""Between probabilities and log odds."""

import numpy as np

from tidyval.core.arrays import Floats


def logit(chances: Floats) -> Floats:
    return np.log(chances / (1 - chances))


def logistic(log_odds: Floats) -> Floats:
    # Odds that overflow give a chance of exactly 0, which is right.
    with np.errstate(over="ignore"):
        return logistic_into(log_odds, None)


def logistic_into(log_odds: Floats, out: Floats | None) -> Floats:
    """For a loop that has silenced overflow itself."""
    chances: Floats = np.reciprocal(np.exp(-log_odds) + 1.0, out)
    return chances
