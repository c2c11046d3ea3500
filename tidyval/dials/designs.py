"""Points that fill the unit cube."""

from functools import cache
from importlib.resources import files

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats, Ints
from tidyval.random.stream import current_stream, seed_or_drawn, set_seed

TABLE_TYPES = ("audze_eglais", "max_min_l1", "max_min_l2", "uniform")
# The search for maximum entropy takes a determinant in each step.
MAX_ENTROPY_POINTS = 200
MAX_STEPS = 1_000_000


@cache
def _tables() -> pl.DataFrame:
    return pl.read_csv((files("tidyval.dials") / "space_filling.csv.gz").read_bytes())


def tabled_ranks(width: int, size: int, type: str) -> Ints | None:
    """A published design, as each point's zero-based rank in each dimension."""
    designs = _tables().filter(width=width, size=size)
    for candidate in TABLE_TYPES if type == "any" else (type,):
        columns = designs.filter(type=candidate)["ranks"]
        if len(columns):
            return np.array([column.split() for column in columns], dtype=np.int64).T - 1
    return None


def _reseed() -> None:
    # R's designs draw a seed and then restart the user's stream from it.
    set_seed(seed_or_drawn(None))


def latin_hypercube(width: int, size: int) -> Floats:
    _reseed()
    stream = current_stream()
    offsets = stream.uniforms(size * width).reshape(width, size)
    slots = np.array([stream.indices(size) + 1 for _ in range(width)])
    return np.asarray((slots - offsets).T / size)


def max_entropy(width: int, size: int, reach: float, iterations: int) -> Floats:
    """Shewry and Wynn's design: move one point at a time, and keep moves that raise the
    determinant of the points' correlations under a spherical variogram."""
    _reseed()
    stream = current_stream()
    points = stream.uniforms(size * width).reshape(width, size).T.copy()

    def correlations(point: Floats) -> Floats:
        distance = np.sqrt(((points - point) ** 2).sum(axis=1)) / reach
        return np.where(distance <= 1, 1 - (1.5 * distance - 0.5 * distance**3), np.nan)

    matrix = np.nan_to_num([correlations(point) for point in points])
    best = np.linalg.det(matrix)
    for pick, *place in stream.uniforms((iterations - 1) * (width + 1)).reshape(-1, width + 1):
        moved, near = int(pick * size), correlations(np.array(place))
        # To give R's points, a pair that moves out of reach keeps its earlier correlation.
        row = np.where(np.isnan(near), matrix[moved], near)
        row[moved] = 1
        trial = matrix.copy()
        trial[moved] = trial[:, moved] = row
        if (determinant := np.linalg.det(trial)) >= best:
            best, matrix, points[moved] = determinant, trial, place
    return points


def low_discrepancy(width: int, size: int) -> Floats:
    """Scrambled Halton points, for sizes beyond the tables."""
    from scipy.stats import qmc

    return qmc.Halton(width, rng=seed_or_drawn(None)).random(size)
