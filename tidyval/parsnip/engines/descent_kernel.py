"""One pass of mini-batch gradient descent on squared error."""

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import vector_kernel


@vector_kernel
def run_epoch(
    design: Floats,
    y: Floats,
    weights: Floats,
    order: Ints,
    batch_size: int,
    rates: Floats,
    coefficients: Floats,
) -> None:
    """Take one step for each batch of the rows in `order`, at that batch's rate."""
    gradient = np.zeros(len(coefficients))
    for batch in range(len(rates)):
        rows = order[batch * batch_size : (batch + 1) * batch_size]
        for i in rows:
            error = -y[i]
            for j in range(len(gradient)):
                error += design[i, j] * coefficients[j]
            for j in range(len(gradient)):
                gradient[j] += weights[i] * error * design[i, j]
        for j in range(len(gradient)):
            coefficients[j] -= rates[batch] * gradient[j] / len(rows)
            gradient[j] = 0.0
