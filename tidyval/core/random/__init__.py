"""R's random stream, and R's ways of drawing from it."""

from tidyval.core.random.draws import rbinom, rexp, rnorm, rpois, runif, sample, sample_int
from tidyval.core.random.stream import set_seed

__all__ = ["rbinom", "rexp", "rnorm", "rpois", "runif", "sample", "sample_int", "set_seed"]
