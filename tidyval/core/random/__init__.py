"""R's random stream, and R's ways of drawing from it."""

from tidyval.core.random.draws import runif, sample
from tidyval.core.random.stream import set_seed

__all__ = ["runif", "sample", "set_seed"]
