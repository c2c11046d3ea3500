"""The two losses of learning theory, as metrics."""

import numpy as np

from tidyval.core.arrays import Floats
from tidyval.yardstick.cases import Cases
from tidyval.yardstick.metric import Metric


def _share_wrong(cases: Cases) -> Floats:
    return cases.mean(np.not_equal)


def _mean_square(cases: Cases) -> Floats:
    return cases.mean(lambda truth, estimate: (truth - estimate) ** 2)


ERROR_RATE = Metric("error_rate", "class", "minimize", (0, 1), _share_wrong)
MSE = Metric("mse", "numeric", "minimize", (0, np.inf), _mean_square)
