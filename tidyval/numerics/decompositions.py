"""Decompositions of finite matrices. On small ones, numpy's wrappers cost more than LAPACK does."""

import numpy as np
from scipy.linalg import lapack

from tidyval.core.arrays import Floats
from tidyval.core.errors import FitError

OUT_OF_RANGE = "The values are too large or too small to fit. Rescale the columns."


def singular_vectors(x: Floats) -> tuple[Floats, Floats, Floats]:
    """The thin SVD."""
    left, sizes, right, failed = lapack.dgesdd(x, full_matrices=False)
    if failed:
        raise FitError(OUT_OF_RANGE)
    return left, sizes, right


def pseudo_inverse(x: Floats, tolerance: float) -> Floats:
    """Singular values up to `tolerance` times the largest count as zero."""
    left, sizes, right = singular_vectors(x)
    rank = np.count_nonzero(sizes > tolerance * sizes[0])
    return (right[:rank].T / sizes[:rank]) @ left[:, :rank].T


def eigenpairs(symmetric: Floats) -> tuple[Floats, Floats]:
    """The values, ascending, and a column for each one's vector."""
    values, vectors, failed = lapack.dsyevd(symmetric, lower=True)
    if failed:
        raise FitError(OUT_OF_RANGE)
    return values, vectors


def complement(x: Floats) -> Floats:
    """The columns of the complete QR decomposition's Q that are orthogonal to those of `x`."""
    mirrors, scales = lapack.dgeqrf(x)[:2]
    whole = np.zeros((len(x), len(x)), order="F")
    whole[:, : x.shape[1]] = mirrors
    others: Floats = lapack.dorgqr(whole, scales, overwrite_a=True)[0][:, x.shape[1] :]
    return others
