"""Between probabilities and log odds."""

import numpy as np

from tidyval.core.arrays import Floats


def logit(chances: Floats) -> Floats:
    return np.log(chances / (1 - chances))


def logistic(log_odds: Floats) -> Floats:
    # Odds that overflow give a chance of exactly 0, which is right.
    with np.errstate(over="ignore"):
        chances: Floats = 1 / (1 + np.exp(-log_odds))
    return chances
