import numpy as np
import pytest

import tidyval as tv
from tidyval.core.errors import ArgumentError
from tidyval.testing import assert_same_as_r


@pytest.mark.parametrize(("n", "empirical"), [(1, False), (7, False), (7, True)])
@pytest.mark.parametrize(
    "sigma", [[[1, 0.6], [0.6, 1]], [[4, -1, 0.5], [-1, 2, 0.3], [0.5, 0.3, 1]], np.eye(3)]
)
def test_mvrnorm_draws_as_mass_does(n, empirical, sigma):
    tv.set_seed(1)
    drawn = tv.classic.mvrnorm(n, range(len(sigma)), sigma, empirical=empirical)
    assert_same_as_r(
        [*drawn.ravel("F"), *tv.runif(1)],
        """set.seed(1); p <- sqrt(length(sigma))
        c(MASS::mvrnorm(n, 1:p - 1, matrix(sigma, p), empirical = empirical), runif(1))""",
        n=n,
        empirical=empirical,
        sigma=np.ravel(sigma) * 1.0,
    )


@pytest.mark.parametrize("sigma", [[[1, 2], [2, 1]], [[1, 0], [0.5, 1]], [[1, 0], [0]], np.eye(3)])
def test_a_bad_covariance_matrix_is_named(sigma):
    with pytest.raises(ArgumentError, match="`Sigma`"):
        tv.classic.mvrnorm(3, [0, 0], sigma)
