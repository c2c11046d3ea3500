"""The arithmetic of principal, partial least squares, independent and kernel components.

Each function takes a finite matrix with one row for each observation, and leaves it unchanged.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tidyval.core.arrays import Floats, check_cells
from tidyval.core.corrections import note_correction, note_tie
from tidyval.core.errors import DataError
from tidyval.recipes.redundancy import centred, largest_sizes

_BLOCK_CELLS = 2**18
# Cross-products square the condition number; above this ratio of variances ten digits are left.
_LEAST_VARIANCE_RATIO = 1e-6
_MOST_DENSE_ROWS = 150
# R squares rows as they are, and past this its kernel is left with under nine digits.
_MOST_KERNEL_OFFSET = 1e7
# Scores are divided by the variance, and the kernel's rounding with them.
_LEAST_KERNEL_VARIANCE = 1e-8
_EQUAL_VARIANCES = 1e-6
_MOST_COVARIANCE_COLUMNS = 500


@dataclass(frozen=True, eq=False)
class Projection:
    """Components that are `(x - center) / scale @ loadings`."""

    loadings: Floats
    center: Floats | None = None
    scale: Floats | None = None

    def scores(self, x: Floats, count: int) -> Floats:
        """The first `count` components of each row, column-major."""
        weights = self.loadings[:, :count].T
        if self.scale is not None:
            weights = weights / self.scale
        scores = np.empty((count, len(x)))
        for rows in _blocks(*x.shape):
            block = x[rows] if self.center is None else x[rows] - self.center
            scores[:, rows] = weights @ block.T
        return scores.T


def _blocks(rows: int, width: int) -> list[slice]:
    size = max(64, _BLOCK_CELLS // width)
    return [slice(start, start + size) for start in range(0, rows, size)]


def with_fixed_signs(vectors: Floats) -> Floats:
    """Turn each column so that its largest entry is positive: the first such, on a tie."""
    sizes = np.abs(vectors)
    leading = (sizes >= sizes.max(axis=-2, keepdims=True) * (1 - 1e-8)).argmax(-2, keepdims=True)
    return vectors * np.where(np.take_along_axis(vectors, leading, -2) < 0, -1.0, 1.0)


def root_mean_squares(x: Floats) -> Floats:
    """What R's `scale` divides by: the standard deviation, if the columns are centred."""
    sizes = largest_sizes(x)
    shrunk = (x[rows] / sizes for rows in _blocks(*x.shape))
    squares = sum(np.einsum("ij,ij->j", block, block) for block in shrunk)
    spreads: Floats = sizes * np.sqrt(squares / max(1, len(x) - 1))
    return spreads


def principal_axes(x: Floats) -> tuple[Floats, Floats]:
    """R's `prcomp` without centring: the rotation, with LAPACK's signs, and standard deviations."""
    rows, columns = x.shape
    divisor = np.sqrt(max(1, rows - 1))
    if rows <= 4 * columns:
        _, lengths, axes = np.linalg.svd(x, full_matrices=False)
        return axes.T, lengths / divisor
    # LAPACK starts from a QR decomposition, whose signs depend on the first rows one by one, and on
    # the others only through their cross-products.
    first, rest = x[:columns], x[columns:]
    with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError):
        products = rest.T @ rest
        if 1e-200 < products.trace() < 1e200:
            stacked = np.vstack([first, np.linalg.cholesky(products).T])
            _, lengths, axes = np.linalg.svd(stacked, full_matrices=False)
            if lengths[-1] > _LEAST_VARIANCE_RATIO**0.5 * lengths[0]:
                return axes.T, lengths / divisor
    parts = (np.linalg.qr(rest[b], "r") for b in _blocks(len(rest), min(columns, 32)))
    _, lengths, axes = np.linalg.svd(np.vstack([first, *parts]), full_matrices=False)
    return axes.T, lengths / divisor


def partial_least_squares(x: Floats, y: Floats, count: int, kept: int, scale: bool) -> Projection:
    """Up to `count` uncorrelated components, each covarying most with what is left of `y`.

    Each has weights on `kept` columns only. They stop when nothing of `y` is left to explain.
    """
    (x, center), y = centred(x), centred(y)[0]
    spreads = None
    if scale:
        spreads, y_spreads = (np.where(s > 0, s, 1) for s in map(root_mean_squares, (x, y)))
        x /= spreads
        y /= y_spreads
    (rotation,) = covarying_axes(x[None], y[None], min(count, x.shape[1]), kept)
    return Projection(rotation[:, rotation.any(axis=0)], center, spreads)


def covarying_axes(x: Floats, y: Floats, count: int, kept: int) -> Floats:
    """The loadings of `partial_least_squares` for each of a stack of centred tables.

    Those of the components that a table lacks are zero.
    """
    covariances = x.mT @ y
    negligible = 1e-12 * abs(covariances).max(axis=(1, 2))
    rotation, slopes = np.zeros((2, len(x), count, x.shape[2]))
    for at in range(count):
        goes_on = abs(covariances).max(axis=(1, 2)) > negligible
        if not goes_on.any():
            break
        weights = np.zeros((len(x), x.shape[2], 1))
        weights[goes_on, :, 0] = _covarying_directions(covariances[goes_on], kept)
        # Applied to `x` itself, this gives what `weights` would on its unexplained part.
        weights -= rotation.mT @ (slopes @ weights)
        scores = (x @ weights).mT
        slope = scores @ x / np.where(goes_on[:, None, None], scores @ scores.mT, 1)
        covariances -= slope.mT * (scores @ y)
        rotation[:, at], slopes[:, at] = weights[..., 0], slope[:, 0]
    return with_fixed_signs(rotation.mT)


def _covarying_directions(covariances: Floats, kept: int) -> Floats:
    if covariances.shape[2] == 1:
        weights: Floats = covariances[..., 0] / np.hypot.reduce(covariances, axis=1, initial=0)
    else:
        weights = np.linalg.svd(covariances, full_matrices=False)[0][..., 0]
    if kept >= weights.shape[1]:
        return weights
    return np.array([_thinned(*each, kept) for each in zip(weights, covariances, strict=True)])


def _thinned(weights: Floats, covariances: Floats, kept: int) -> Floats:
    for _ in range(100):
        dense = covariances @ (weights @ covariances)
        sizes = np.abs(dense)
        smaller = sizes[sizes < np.partition(sizes, -kept)[-kept]]
        sparse = np.sign(dense) * np.maximum(sizes - smaller.max(initial=0), 0)
        earlier, weights = weights, sparse / np.linalg.norm(sparse)
        if np.abs(weights - earlier).max() < 1e-10:
            break
    return weights


class IcaSettings(NamedTuple):
    """The settings of FastICA. `fun` is "logcosh", whose steepness is `alpha`, or "exp"."""

    fun: str = "logcosh"
    alpha: float = 1
    maxit: int = 200
    tol: float = 1e-4


def independent_components(x: Floats, start: Floats, search: IcaSettings) -> Projection:
    """FastICA (Hyvärinen and Oja, 2000) on all components at once, from a square `start`.

    There are fewer components than `start` has rows if the data span fewer dimensions.
    """
    x, center = centred(x)
    whitening = _whitening(x)[:, : len(start)]
    count = whitening.shape[1]
    white = whitening.T @ x.T
    unmixing = _nearest_rotation(start[:count, :count])
    for _ in range(search.maxit if count else 0):
        pull, slopes = np.zeros((count, count)), np.zeros(count)
        for rows in _blocks(len(x), 8 * count):
            bent, slope = _contrast(unmixing @ white[:, rows], search)
            pull += bent @ white[:, rows].T
            slopes += slope
        earlier, unmixing = unmixing, _nearest_rotation(pull - slopes[:, None] * unmixing)
        if np.abs(np.abs((unmixing * earlier).sum(axis=1)) - 1).max() <= search.tol:
            break
    else:
        note_tie("the search does not settle, so rounding decides where it ends")
    return Projection(with_fixed_signs(whitening @ unmixing.T), center)


def _whitening(x: Floats) -> Floats:
    if x.shape[1] <= _MOST_COVARIANCE_COLUMNS:
        # The search starts from these axes, so LAPACK's own signs keep it on R's path.
        covariances = x.T @ x / len(x)
        axes, variances, _ = np.linalg.svd(covariances)
        sizes = np.sqrt(covariances.diagonal())
        if ((abs(covariances) > 1e-10 * np.outer(sizes, sizes)).sum(axis=1) < 2).any():
            note_tie("a column unrelated to the rest leaves the signs of the starting axes open")
    else:
        axes, deviations = principal_axes(x)
        axes, variances = with_fixed_signs(axes), deviations**2 * (1 - 1 / len(x))
    spanned = variances > 1e-14 * variances[0]
    whitening: Floats = axes[:, spanned] / np.sqrt(variances[spanned])
    return whitening


def _nearest_rotation(matrix: Floats) -> Floats:
    left, _, right = np.linalg.svd(matrix)
    rotation: Floats = left @ right
    return rotation


def _contrast(sources: Floats, search: IcaSettings) -> tuple[Floats, Floats]:
    """The contrast function's derivative, and the sums of its second derivative."""
    if search.fun == "exp":
        bell = np.exp(-(sources**2) / 2)
        return sources * bell, ((1 - sources**2) * bell).sum(axis=1)
    bent = np.tanh(search.alpha * sources)
    return bent, search.alpha * (bent.shape[1] - np.einsum("ij,ij->i", bent, bent))


@dataclass(frozen=True, eq=False)
class KernelProjection:
    """Components that are weighted sums of a row's similarities to the centred training `rows`."""

    rows: Floats
    center: Floats
    sigma: float
    loadings: Floats
    offsets: Floats
    variances: Floats

    def scores(self, x: Floats, count: int) -> Floats:
        """The first `count` components of each row, column-major."""
        scores, squares = np.empty((len(x), count), order="F"), (self.rows**2).sum(axis=1)
        for block in _blocks(len(x), len(self.rows)):
            kernel = _radial(x[block] - self.center, self.rows, squares, self.sigma)
            scores[block] = kernel @ self.loadings[:, :count] - self.offsets[:count]
        return scores


def _radial(x: Floats, rows: Floats, squares: Floats, sigma: float) -> Floats:
    """The radial basis kernel less 1, which centring removes; a tiny sigma so keeps its digits."""
    exponents = x @ rows.T
    exponents *= 2
    exponents -= squares
    exponents -= (x**2).sum(axis=1)[:, None]
    np.minimum(exponents, 0, out=exponents)
    exponents *= sigma
    return np.expm1(exponents, out=exponents)


def note_equal_variances(variances: Floats) -> None:
    """Components of one variance can be turned into each other. Give one more than are kept."""
    if (-np.diff(variances) <= _EQUAL_VARIANCES * variances[1:]).any():
        note_tie("two components have the same variance")


def kernel_components(x: Floats, count: int, sigma: float) -> KernelProjection:
    """Up to `count` principal components under the radial basis kernel, scaled as in kernlab."""
    size = len(x)
    check_cells(size, size, "The kernel matrix", "Train on fewer rows, or use step_pca().")
    rows, center = centred(x)
    kernel = _radial(rows, rows, (rows**2).sum(axis=1), sigma)
    means = kernel.mean(axis=0)
    kernel -= means
    kernel -= (means - means.mean())[:, None]
    values, vectors = _leading_eigenpairs(kernel, min(count + 1, size))
    note_equal_variances(values)
    # Close eigenvalues magnify the rounding in the kernel.
    gaps = -np.diff(values)
    closest = gaps.min(
        initial=1, where=gaps > max(_EQUAL_VARIANCES * values[0], _LEAST_KERNEL_VARIANCE * size)
    )
    if sigma * (center @ center) > _MOST_KERNEL_OFFSET * closest:
        note_correction("kernel distances keep their digits far from the origin")
    values, vectors = values[:count], vectors[:, :count]
    spanned = values > max(0, 1e-13 * values[0])
    variances = values[spanned] / size
    if (variances < _LEAST_KERNEL_VARIANCE).any():
        note_tie("a component has next to no variance")
    loadings = with_fixed_signs(vectors[:, spanned]) / np.sqrt(variances)
    loadings -= loadings.mean(axis=0)
    return KernelProjection(rows, center, sigma, loadings, means @ loadings, variances)


def _leading_eigenpairs(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    from scipy.sparse.linalg import ArpackError, eigsh

    size = len(matrix)
    if size <= max(_MOST_DENSE_ROWS, 10 * count) or not matrix.any():
        values, vectors = np.linalg.eigh(matrix)
    else:
        try:
            values, vectors = eigsh(matrix, count, which="LA", v0=np.sin(np.arange(size) + 1.0))
        except ArpackError as error:
            raise DataError("No component stands out from the rest. Lower `sigma`.") from error
    return values[::-1][:count], vectors[:, ::-1][:, :count]
