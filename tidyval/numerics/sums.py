"""Sums and means in twice a double's precision, with the same result on every machine.

R adds in extended precision, and the last digit decides which candidates tie. numpy's
`longdouble` is a plain double on Windows and Apple silicon, so it cannot stand in.
"""

import numpy as np

from tidyval.core.arrays import Floats, Ints, line_by_line


def precise_sum(values: Floats) -> Floats:
    """The sums along the first axis, rounded once."""
    if len(values) <= 2:
        return np.asarray(values.sum(axis=0))
    coarse, fine = _parts(values, _pivot(values))
    total: Floats = coarse.sum(axis=0) + fine.sum(axis=0)
    return total


def precise_mean(values: Floats, counts: Ints | int) -> Floats:
    """The sums along the first axis over `counts`, rounded once. NaN where a count is zero."""
    pivot = _pivot(values)
    with np.errstate(invalid="ignore", divide="ignore"):
        coarse, fine = (part.sum(axis=0) for part in _parts(values, pivot))
        rough = (coarse + fine) / counts
        rough_coarse, rough_fine = _parts(rough, pivot)
        remainder = (coarse - counts * rough_coarse) + (fine - counts * rough_fine)
        return np.asarray(np.where(np.isfinite(remainder), rough + remainder / counts, rough))


def precise_moments(rows: Floats, means: Floats, spreads: Floats) -> tuple[Floats, Floats]:
    """Each row's mean and standard deviation to the last digit, given both up to rounding."""
    count = rows.shape[1]
    with line_by_line():
        # On this grid, the squared deviations add up without rounding.
        pivot = np.ldexp(1.5, np.frexp(spreads * count**0.5)[1] + 27)
        center = (means + pivot) - pivot
        coarse = rows + pivot[:, None]
        coarse -= pivot[:, None]
        fine = rows - coarse
        coarse -= center[:, None]
        shift = (coarse.sum(axis=1) + fine.sum(axis=1)) / count
        most = np.vecdot(coarse, coarse)
        rest = 2 * np.vecdot(coarse, fine) + np.vecdot(fine, fine) - count * shift**2
        digits, power = np.frexp(most / (count - 1))
        rough = np.ldexp(np.rint(digits * 2**24), power - 24)
        exact = np.sqrt(rough + (most - rough * (count - 1) + rest) / (count - 1))
    is_sound = np.abs(exact - spreads) < 1e-9 * spreads
    return np.where(is_sound, center + shift, means), np.where(is_sound, exact, spreads)


def _pivot(values: Floats) -> Floats:
    """A power of two that exceeds any sum of the finite values."""
    largest = np.abs(values).max(axis=0, initial=0, where=np.isfinite(values))
    exponent = np.frexp(largest)[1] + len(values).bit_length() + 1
    return np.asarray(np.ldexp(1.0, np.minimum(exponent, 1022)))


def _parts(values: Floats, pivot: Floats) -> tuple[Floats, Floats]:
    """Leading digits that add up without rounding, and the rest (Rump, Ogita and Oishi, 2008)."""
    coarse = (values + pivot) - pivot
    return coarse, np.subtract(values, coarse, np.zeros_like(values), where=np.isfinite(values))


def inner(x: Floats, y: Floats) -> float:
    """`x @ y` of two vectors would wake BLAS's threads, which takes longer than the sum."""
    return float(np.einsum("i,i", x, y))
