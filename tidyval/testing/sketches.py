"""A few numbers that stand for a value of any size, and show whether it has changed.

Names, types, labels and the places of missing values go into a digest. The numbers are put on the
scale that tolerances use, and summed with fixed weights whose sizes lie between one and two. So a
change in a single row moves every sum by at least as much.
"""

import hashlib
import json
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats
from tidyval.core.factors import levels_of
from tidyval.core.tolerances import ROUNDING_NOISE
from tidyval.r.compare import numbers, pairs
from tidyval.r.labels import labels_in

_MOST_SUMS = 8
# There are always too few sums to solve for the values.
_VALUES_FOR_A_SUM = 4


class Sketch(NamedTuple):
    """`tolerance` is that within which R agreed with the value."""

    digest: str
    tolerance: float
    sums: list[float]

    def vouches_for(self, other: "Sketch") -> bool:
        """Whether `other` is of the same value, and asks for no closer agreement."""
        if self.digest != other.digest or self.tolerance > other.tolerance:
            return False
        mine, theirs = np.array(self.sums), np.array(other.sums)
        allowed = other.tolerance / 2 + 1e-14 * np.abs(mine).max(initial=1)
        return bool(np.sqrt(np.mean((mine - theirs) ** 2)) <= allowed)


def sketch_of(value: Any, tolerance: float) -> Sketch:
    digest, parts = hashlib.sha256(), [np.zeros(0)]
    digest.update("\0".join(labels_in(value)).encode())
    for pair in pairs(value, value):
        assert not isinstance(pair, str)
        column = pair.ours
        digest.update(json.dumps([pair.path, len(column)]).encode())
        if pair.is_numeric:
            values = numbers(column)
            kinds = np.isnan(values) + 2 * np.isposinf(values) + 3 * np.isneginf(values)
            digest.update(kinds.astype(np.uint8).tobytes())
            parts.append(_relative(values[kinds == 0]))
        else:
            levels = levels_of(column.dtype) if isinstance(column.dtype, pl.Enum) else None
            digest.update(json.dumps([levels, column.to_list()], default=str).encode())
    scaled = np.concatenate(parts)
    count = int(np.clip(len(scaled) // _VALUES_FOR_A_SUM, 1, _MOST_SUMS))
    sums = [float(np.sum(scaled * _weights(len(scaled), at))) for at in range(count)]
    return Sketch(digest.hexdigest()[:32], tolerance, sums)


def _relative(values: Floats) -> Floats:
    """A step of d on this scale is a change by about d of the size that `Pair.distances` uses."""
    largest = np.abs(values).max(initial=0)
    least = 1.0 if largest < ROUNDING_NOISE else min(largest, 1.0)
    scaled = np.arcsinh(values / least)
    # Centred, so that long sums of large values keep their last digits.
    centre = scaled.mean() if len(scaled) > _MOST_SUMS * _VALUES_FOR_A_SUM else 0.0
    return np.append(scaled - centre, [centre, np.log(least)])


def _weights(count: int, number: int) -> Floats:
    """From a hash, since no library promises the same random numbers in every version."""
    bits = np.frombuffer(hashlib.shake_128(bytes([number])).digest(4 * count), "<i4") / 2**31
    weights: Floats = bits + np.copysign(1, bits)
    return weights
