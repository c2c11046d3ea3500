"""The scales on which a parameter's range is stated."""

import math

import numpy as np

from tidyval.core.arguments import check_number
from tidyval.core.arrays import Floats
from tidyval.core.frozen import frozen
from tidyval.verbs.decorator import verb
from tidyval.verbs.record import Recorded


@frozen
class Transform(Recorded):
    """A logarithm, or the identity when there is no base."""

    base: float | None

    def forward(self, values: Floats) -> Floats:
        return values if self.base is None else np.log(values) / np.log(self.base)

    def inverse(self, values: Floats) -> Floats:
        return values if self.base is None else np.power(self.base, values)

    def __repr__(self) -> str:
        return "identity" if self.base is None else f"log-{self.base:g}"


@verb("scales")
def transform_log(base: float = math.e) -> Transform:
    """State a range in logarithms to a base."""
    return Transform(check_number(base, "base", 1, exclusive=True))


@verb("scales")
def transform_log10() -> Transform:
    """State a range in powers of ten."""
    return Transform(10.0)


@verb("scales")
def transform_log2() -> Transform:
    """State a range in powers of two."""
    return Transform(2.0)


@verb("scales")
def transform_identity() -> Transform:
    """State a range in the parameter's own units."""
    return Transform(None)


LOG10, LOG2 = transform_log10(), transform_log2()
