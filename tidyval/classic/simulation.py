"""MASS's draws from a multivariate normal distribution."""

import numpy as np

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import Table
from tidyval.classic.inputs import numeric_matrix
from tidyval.core.arguments import check_flag, check_number, check_whole
from tidyval.core.arrays import Floats, check_cells
from tidyval.core.errors import ArgumentError
from tidyval.core.frames import to_floats
from tidyval.core.intake import Vector, as_column
from tidyval.core.threads import limit_blas
from tidyval.random.draws import rnorm


@verb("MASS")
def mvrnorm(n: int, mu: Vector, Sigma: Table, tol: float = 1e-6, empirical: bool = False) -> Floats:
    """Draw `n` rows with the means `mu` and the covariance matrix `Sigma`, as MASS does.

    With `empirical`, the rows have exactly those means and covariances. An eigenvalue may be
    negative by the share `tol` of the largest. One draw is a vector.

    >>> tv.set_seed(1)
    >>> tv.classic.mvrnorm(2, [0, 10], np.array([[2, 1], [1, 2]])).shape
    (2, 2)
    """
    from scipy.linalg import eigh

    rows, means = check_whole(n, "n", 0), to_floats(as_column(mu, "mu"))
    is_nested = isinstance(Sigma, list | tuple) and all(isinstance(r, list | tuple) for r in Sigma)
    if is_nested and {len(row) for row in Sigma} != {len(means)}:  # type: ignore[union-attr,arg-type]
        raise ArgumentError(f"Each row of `Sigma` must have {len(means)} numbers, as `mu` has.")
    covariances = numeric_matrix(np.array(Sigma) if is_nested else Sigma, "Sigma").values
    if covariances.shape != (len(means), len(means)) or not np.isfinite(means).all():
        raise ArgumentError(
            "`mu` must be finite, with a row and a column of `Sigma` for each value."
        )
    if not np.allclose(covariances, covariances.T, atol=1e-8 * abs(covariances).max()):
        raise ArgumentError("`Sigma` must be symmetric. Check the entries above its diagonal.")
    if check_flag(empirical, "empirical") and rows <= len(means):
        raise ArgumentError(f"With `empirical`, `n` must be more than the {len(means)} columns.")
    check_cells(rows, len(means), "The draws", "Lower `n`.")
    # R's `eigen` calls this routine, which settles the vectors' signs.
    variances, axes = (part[..., ::-1] for part in eigh(covariances, driver="evr"))
    if variances[-1] < -check_number(tol, "tol", 0) * abs(variances[0]):
        raise ArgumentError("`Sigma` is not positive definite. Lower its correlations.")
    standard = rnorm(rows * len(means)).reshape(len(means), rows).T
    if empirical:
        standard = standard - standard.mean(axis=0)
        standard = standard @ np.linalg.svd(standard, full_matrices=False)[2].T
        standard /= standard.std(axis=0, ddof=1)
    with limit_blas(1):
        drawn: Floats = standard @ (axes * np.sqrt(variances.clip(0))).T
    drawn += means
    return drawn[0] if rows == 1 else drawn
